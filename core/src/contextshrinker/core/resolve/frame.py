"""Evaluates one file's expressions, lazily, under one set of bindings."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from contextshrinker.core.facts import Op, Ref
from contextshrinker.core.resolve.values import (
    NULL,
    Bindings,
    Entity,
    External,
    Instance,
    Literal,
    Record,
    Signature,
    Super,
    Tuple,
    Union,
    Unit,
    Value,
    Variable,
    alternatives,
    both,
    either,
)

if TYPE_CHECKING:
    from contextshrinker.core.resolve.resolver import Resolver

Refs = tuple[Ref, ...]


class Frame:
    __slots__ = ("_seen", "bindings", "resolver", "unit")

    def __init__(self, resolver: Resolver, unit: Unit, bindings: Bindings = ()) -> None:
        self.resolver = resolver
        self.unit = unit
        self.bindings = bindings
        self._seen: dict[Ref, Value] = {0: None, 1: NULL}

    def lookup(self, ref: Ref) -> Value:
        """What an expression names: a variable stays itself."""
        if ref in self._seen:
            return self._seen[ref]
        op, text, operands = self.unit.expressions[ref]
        if op == Op.FUNCTION:
            value: Value = Signature(self.unit, ref, self.bindings)
        elif op == Op.OBJECT:
            value = Record(self.unit, ref, self.bindings)
        elif op >= Op.STRING:
            value = self.lookup(operands[0])
        else:
            value = _OPERATIONS[op](self, text, operands)
        self._seen[ref] = value
        return value

    def value(self, ref: Ref) -> Value:
        """What an expression holds."""
        value = self.lookup(ref)
        return self.resolver.settle(value) if type(value) in (Entity, Union) else value

    def values(self, refs: Refs) -> tuple[Value, ...]:
        return tuple([self.value(ref) for ref in refs]) if refs else ()

    def binding(self, more: Sequence[tuple[Variable, Value]]) -> Frame:
        """The frame in which some more type variables are bound."""
        return Frame(self.resolver, self.unit, (*self.bindings, *more)) if more else self

    def bound(self, key: object, otherwise: Value) -> Value:
        for name, value in reversed(self.bindings):
            if name == key:
                return value
        return otherwise

    def _name(self, text: str, operands: Refs) -> Value:
        scope = self.lookup(operands[0]) if operands else None
        if isinstance(scope, Entity):
            return self.resolver.scoped_name(scope.symbols[0], text)
        return self.resolver.file_name(self.unit, text)

    def _declared(self, text: str, _: Refs) -> Value:
        return Entity((self.resolver.symbol(self.unit, text),), self.bindings)

    def _member(self, text: str, operands: Refs) -> Value:
        owner = self.value(operands[0])
        return None if owner is None else self.resolver.member(owner, text)

    def _call(self, _: str, operands: Refs) -> Value:
        return self.resolver.result(Call(self, operands, is_new=False))

    def _new(self, _: str, operands: Refs) -> Value:
        return self.resolver.result(Call(self, operands, is_new=True))

    def _expected(self, text: str, operands: Refs) -> Value:
        op, _, call = self.unit.expressions[operands[0]]
        return self.resolver.expected(Call(self, call, is_new=op == Op.NEW), int(text))

    def _parameter(self, text: str, operands: Refs) -> Value:
        signatures = self.resolver.signatures(self.value(operands[0]))
        return self.resolver.parameter(signatures[0], int(text)) if signatures else None

    def _instance(self, _: str, operands: Refs) -> Value:
        value = self.resolver.instantiate(self.lookup(operands[0]), self.values(operands[1:]))
        return self.bound(value, value) if isinstance(value, Variable) else value

    def _type_variable(self, text: str, _: Refs) -> Value:
        variable = Variable(self.unit, text)
        return self.bound(variable, variable)

    def _type_argument(self, text: str, operands: Refs) -> Value:
        owner = self.lookup(operands[0])
        variables = (
            self.resolver.type_parameters(owner.symbols[0]) if isinstance(owner, Entity) else ()
        )
        variable = _nth(variables, int(text))
        return self.bound(variable, variable)

    def _this(self, _: str, operands: Refs) -> Value:
        owner = self.lookup(operands[0])
        if not isinstance(owner, Entity):
            return None
        return self.bound(owner.symbols[0], None) or self.resolver.own_instance(owner.symbols[0])

    def _super(self, _: str, operands: Refs) -> Value:
        owner = self.lookup(operands[0])
        own = self.resolver.own_instance(owner.symbols[0]) if isinstance(owner, Entity) else None
        return Super(own) if isinstance(own, Instance) else None

    def _item(self, text: str, operands: Refs) -> Value:
        tuples = [self.resolver.as_tuple(each) for each in alternatives(self.value(operands[0]))]
        return either(
            [_nth(each.items, int(text)) if each else self.value(operands[1]) for each in tuples]
        )


class Call:
    """A call whose arguments are evaluated only if an overload or a type variable needs them."""

    __slots__ = ("_operands", "count", "frame", "is_new")

    def __init__(self, frame: Frame, operands: Refs, *, is_new: bool) -> None:
        self.frame = frame
        self.is_new = is_new
        self.count = len(operands) - 1
        while frame.unit.expressions[operands[self.count]][0] == Op.NAMED:
            self.count -= 1
        self._operands = operands

    def callee(self) -> Value:
        return self.frame.value(self._operands[0])

    def named(self) -> Value:
        return self.frame.lookup(self._operands[0])

    def argument(self, index: int) -> Value:
        return self.frame.value(self._operands[index + 1])


def _nth(items: tuple[Value, ...], index: int) -> Value:
    return items[index] if -len(items) <= index < len(items) else None


_OPERATIONS: dict[int, Callable[[Frame, str, Refs], Value]] = {
    Op.NAME: Frame._name,
    Op.BUILTIN: lambda frame, text, _: frame.resolver.builtin(text),
    Op.DECLARED: Frame._declared,
    Op.MODULE: lambda frame, text, _: frame.resolver.import_module(frame.unit, text),
    Op.EXTERNAL: lambda frame, text, refs: External(text, frame.values(refs), 1),
    Op.LITERAL: lambda frame, text, _: Literal(text),
    Op.MEMBER: Frame._member,
    Op.CALL: Frame._call,
    Op.NEW: Frame._new,
    Op.APPLY: lambda frame, _, refs: frame.resolver.apply(
        frame.value(refs[0]), frame.values(refs[1:])
    ),
    Op.INSTANCE: Frame._instance,
    Op.CLASS_OF: lambda frame, _, refs: frame.resolver.class_of(frame.value(refs[0])),
    Op.THIS: Frame._this,
    Op.SUPER: Frame._super,
    Op.TYPE_VARIABLE: Frame._type_variable,
    Op.TYPE_ARGUMENT: Frame._type_argument,
    Op.EITHER: lambda frame, _, refs: either([frame.lookup(ref) for ref in refs]),
    Op.BOTH: lambda frame, _, refs: both(frame.values(refs)),
    Op.NARROW: lambda frame, _, refs: frame.resolver.narrow(*frame.values(refs)),
    Op.EXCLUDE: lambda frame, _, refs: frame.resolver.exclude(*frame.values(refs)),
    Op.TUPLE: lambda frame, _, refs: Tuple(frame.values(refs)),
    Op.ITEM: Frame._item,
    Op.AWAIT: lambda frame, _, refs: frame.resolver.awaited(frame.value(refs[0])),
    Op.EXPECTED: Frame._expected,
    Op.PARAMETER: Frame._parameter,
    Op.CUSTOM: lambda frame, text, refs: frame.resolver.operate(text, frame, refs),
}
