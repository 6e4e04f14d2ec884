"""Evaluates expressions, lazily, by the rules of the language that they are written in.

An expression has two readings. `lookup` gives what it *names*, so a variable stays that variable
and can be the end of an edge. `value` gives what it *holds*, which is what has members.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from contextshrinker.core.facts import HOLDER_KINDS, Kind, Op, Ref, Trait
from contextshrinker.core.resolve import extensions, hierarchy, members, names, types
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.signatures import parameter
from contextshrinker.core.resolve.values import (
    NULL,
    Bindings,
    Distance,
    Entity,
    External,
    Instance,
    Literal,
    Record,
    Signature,
    Super,
    Symbol,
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
# These ask nothing further, so they are quicker to evaluate than to remember.
_IMMEDIATE = frozenset({Op.UNKNOWN, Op.NULL, Op.LITERAL, Op.TYPE_VARIABLE, Op.FUNCTION, Op.OBJECT})
_UNBOUND = frozenset({Op.MODULE, Op.BUILTIN})
_ONLY_TYPES = frozenset({Kind.INTERFACE, Kind.ALIAS, Kind.NAMESPACE})
_SETTER, _FUNCTION = Trait.SETTER, Op.FUNCTION


def evaluate(resolver: Resolver, unit: Unit, ref: Ref, bindings: Bindings = ()) -> Value:
    """What an expression of any file names."""
    op, text, operands = unit.expressions[ref]
    if op >= Op.STRING and op != Op.ARGUMENT:  # many wrappers share one answer
        return evaluate(resolver, unit, operands[0], bindings)
    if op in _IMMEDIATE:
        return Frame(unit, bindings).lookup(ref)
    if op == Op.NAME and not operands:  # which is remembered by itself, whatever is bound
        return names.file_name(unit.resolver, unit, text)
    return _evaluate(unit.resolver, unit, ref, () if op in _UNBOUND else bindings)


@remembered
def _evaluate(resolver: Resolver, unit: Unit, ref: Ref, bindings: Bindings) -> Value:
    return Frame(unit, bindings).lookup(ref)


def content(resolver: Resolver, unit: Unit, ref: Ref, bindings: Bindings = ()) -> Value:
    """What an expression of any file holds."""
    if not ref:
        return None
    value = evaluate(resolver, unit, ref, bindings)
    return unit.resolver.settle(value) if type(value) in (Entity, Union) else value


def settle(resolver: Resolver, value: Value) -> Value:
    if type(value) is Entity:
        for symbol in value.symbols:
            if symbol.kind in HOLDER_KINDS:
                if _SETTER not in symbol.declaration.traits or symbol is value.symbols[-1]:
                    held = _held(resolver, symbol, value.bindings)
                    return held if len(value.symbols) == 1 else _with_namespace(held, value)
            elif symbol.kind not in _ONLY_TYPES:
                break
    elif type(value) is Union:
        return either([resolver.settle(item) for item in value.items])
    return value


def _with_namespace(held: Value, named: Entity) -> Value:
    """A variable may share its name with a namespace, whose members it then has too."""
    namespaces = tuple([symbol for symbol in named.symbols if symbol.kind is Kind.NAMESPACE])
    return both(filter(None, (held, Entity(namespaces)))) if namespaces else held


@remembered
def _held(resolver: Resolver, symbol: Symbol, bindings: Bindings) -> Value:
    value = Frame(symbol.unit, bindings).value(symbol.declaration.type)
    return None if value == NULL else value  # whatever is put there later


class Frame:
    """One file's expressions under one set of bindings. It evaluates each at most once."""

    __slots__ = ("_held", "_seen", "bindings", "resolver", "unit")

    def __init__(self, unit: Unit, bindings: Bindings = ()) -> None:
        self.resolver = unit.resolver
        self.unit = unit
        self.bindings = bindings
        self._seen: dict[Ref, Value] = {0: None, 1: NULL}
        self._held: dict[Ref, Value] = {}

    def lookup(self, ref: Ref) -> Value:
        """What an expression names: a variable stays itself."""
        if ref in self._seen:
            return self._seen[ref]
        op, text, operands = self.unit.expressions[ref]
        if op < _FUNCTION:
            value = _OPERATIONS[op](self, text, operands)
        elif op >= Op.STRING:
            value = self.lookup(operands[0])
            if value is None and op == Op.ARGUMENT and self.resolver.supplements.arguments:
                value = _supplied_argument(self.resolver, self.unit, text, operands[1])
        elif op == Op.FUNCTION:
            value = Signature(self.unit, ref, self.bindings)
        elif op == Op.OBJECT:
            value = Record(self.unit, ref, self.bindings)
        else:
            value = _OPERATIONS[op](self, text, operands)
        self._seen[ref] = value
        return value

    def value(self, ref: Ref) -> Value:
        """What an expression holds."""
        if ref in self._held:
            return self._held[ref]
        value = self.lookup(ref)
        if type(value) in (Entity, Union):
            value = self.resolver.settle(value)
        self._held[ref] = value
        return value

    def values(self, refs: Refs) -> tuple[Value, ...]:
        return tuple([self.value(ref) for ref in refs]) if refs else ()

    def binding(self, more: Sequence[tuple[Variable, Value]]) -> Frame:
        """The frame in which some more type variables are bound."""
        return Frame(self.unit, (*self.bindings, *more)) if more else self

    def _bound(self, key: object, otherwise: Value) -> Value:
        for name, value in reversed(self.bindings):
            if name == key:
                return value
        return otherwise

    def _name(self, text: str, operands: Refs) -> Value:
        scope = self.lookup(operands[0]) if operands else None
        if type(scope) is Entity:
            return names.scoped_name(self.resolver, scope.symbols[0], text)
        return names.file_name(self.resolver, self.unit, text)

    def _declared(self, text: str, _: Refs) -> Value:
        return Entity((self.resolver.catalog.symbol(self.unit, text),), self.bindings)

    def _member(self, text: str, operands: Refs) -> Value:
        owner, resolver = self.value(operands[0]), self.resolver
        if owner is None:
            return None
        found = members.member(resolver, owner, text)
        if resolver.has_extensions and type(found) is not Entity:
            return extensions.visible_member(resolver, self.unit, owner, text) or found
        return found

    def _call(self, _: str, operands: Refs) -> Value:
        return self.resolver.result(Call(self, operands))

    def _new(self, _: str, operands: Refs) -> Value:
        return self.resolver.result(Call(self, operands, is_new=True))

    def _apply(self, _: str, operands: Refs) -> Value:
        return self.resolver.apply(self.value(operands[0]), self.values(operands[1:]))

    def _expected(self, text: str, operands: Refs) -> Value:
        op, _, call = self.unit.expressions[operands[0]]
        return self.resolver.expected(Call(self, call, op == Op.NEW), int(text))

    def _parameter(self, text: str, operands: Refs) -> Value:
        signatures = self.resolver.signatures(self.value(operands[0]))
        return parameter(self.resolver, signatures[0], int(text)) if signatures else None

    def _instance(self, _: str, operands: Refs) -> Value:
        arguments = self.values(operands[1:]) if len(operands) > 1 else ()
        value = self.resolver.instantiate(self.lookup(operands[0]), arguments)
        return self._bound(value, value) if type(value) is Variable else value

    def _type_variable(self, text: str, _: Refs) -> Value:
        variable = Variable(self.unit, text)
        return self._bound(variable, variable)

    def _type_argument(self, text: str, operands: Refs) -> Value:
        owner = self.lookup(operands[0])
        if type(owner) is not Entity:
            return None
        variable = _nth(types.type_parameters(self.resolver, owner.symbols[0]), int(text))
        return self._bound(variable, variable)

    def _this(self, _: str, operands: Refs) -> Value:
        owner = self.lookup(operands[0])
        if type(owner) is not Entity:
            return None
        return self._bound(owner.symbols[0], None) or self.resolver.own_instance(owner.symbols[0])

    def _super(self, _: str, operands: Refs) -> Value:
        owner = self.lookup(operands[0])
        own = self.resolver.own_instance(owner.symbols[0]) if type(owner) is Entity else None
        return Super(own) if type(own) is Instance else None

    def _item(self, text: str, operands: Refs) -> Value:
        items = []
        for option in alternatives(self.value(operands[0])):
            if unpacked := types.as_tuple(self.resolver, option):
                items.append(_nth(unpacked.items, int(text)))
            else:
                items.append(self.value(operands[1]))
        return either(items)


class Call:
    """A call whose arguments are evaluated only if an overload or a type variable needs them.

    `count` is the number of positional arguments. The named ones follow, in the order of `names`.
    """

    __slots__ = ("count", "frame", "is_new", "names", "operands")

    def __init__(self, frame: Frame, operands: Refs, is_new: bool = False) -> None:
        self.frame = frame
        self.is_new = is_new
        self.operands = operands
        self.count = len(operands) - 1
        self.names: tuple[str, ...] = ()
        while (last := frame.unit.expressions[operands[self.count]])[0] == Op.NAMED:
            self.names = (last[1], *self.names)
            self.count -= 1

    def callee(self) -> Value:
        return self.frame.value(self.operands[0])

    def named(self) -> Value:
        """What the callee names, such as the variable that holds the function."""
        return self.frame.lookup(self.operands[0])

    def argument(self, index: int) -> Value:
        return self.frame.value(self.operands[index + 1])


@remembered
def _supplied_argument(resolver: Resolver, unit: Unit, text: str, default: Ref) -> Value:
    """What a framework passes for a parameter whose type is not known."""
    function_id, _, name = text.split("\n")
    if function_id in unit.by_id:
        function = resolver.catalog.symbol(unit, function_id)
        for supply in resolver.supplements.arguments:
            if found := supply(resolver, function, name, default):
                return found
    return None


def _nth(items: tuple[Value, ...], index: int) -> Value:
    return items[index] if -len(items) <= index < len(items) else None


_OPERATIONS: dict[int, Callable[[Frame, str, Refs], Value]] = {
    Op.NAME: Frame._name,
    Op.BUILTIN: lambda frame, text, _: types.builtin(frame.resolver, text),
    Op.DECLARED: Frame._declared,
    Op.MODULE: lambda frame, text, _: frame.resolver.import_module(frame.unit, text),
    Op.EXTERNAL: lambda frame, text, refs: External(text, frame.values(refs), Distance.VALUE),
    Op.LITERAL: lambda frame, text, _: Literal(text),
    Op.MEMBER: Frame._member,
    Op.CALL: Frame._call,
    Op.NEW: Frame._new,
    Op.APPLY: Frame._apply,
    Op.INSTANCE: Frame._instance,
    Op.CLASS_OF: lambda frame, _, refs: types.class_of(frame.resolver, frame.value(refs[0])),
    Op.THIS: Frame._this,
    Op.SUPER: Frame._super,
    Op.TYPE_VARIABLE: Frame._type_variable,
    Op.TYPE_ARGUMENT: Frame._type_argument,
    Op.EITHER: lambda frame, _, refs: either([frame.lookup(ref) for ref in refs]),
    Op.BOTH: lambda frame, _, refs: both(frame.values(refs)),
    Op.NARROW: lambda frame, _, refs: hierarchy.narrow(frame.resolver, *frame.values(refs)),
    Op.EXCLUDE: lambda frame, _, refs: hierarchy.exclude(frame.resolver, *frame.values(refs)),
    Op.TUPLE: lambda frame, _, refs: Tuple(frame.values(refs)),
    Op.ITEM: Frame._item,
    Op.AWAIT: lambda frame, _, refs: frame.resolver.awaited(frame.value(refs[0])),
    Op.EXPECTED: Frame._expected,
    Op.PARAMETER: Frame._parameter,
    Op.CUSTOM: lambda frame, text, refs: frame.resolver.operate(text, frame, refs),
}
