"""Calls: which signature one takes, what its type variables stand for, and what it gives."""

from __future__ import annotations

from collections.abc import Sequence

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS, Arity, Kind, Op, plain
from contextshrinker.core.resolve.frame import Call
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.names import Names
from contextshrinker.core.resolve.types import type_of
from contextshrinker.core.resolve.values import (
    NULL,
    Bindings,
    ClassOf,
    Entity,
    External,
    Instance,
    Intersection,
    Literal,
    Record,
    Signature,
    Symbol,
    Tuple,
    Union,
    Value,
    Variable,
    alternatives,
    either,
    is_open,
)

MAX_UNIFY_DEPTH = 5
MAX_STRUCTURAL_MEMBERS = 8
Solved = dict[Variable | Symbol, Value]


class Calls(Names):
    """The layer of `Resolver` that knows functions."""

    constructor_names: tuple[str, ...] = ()
    call_member = ""
    """The member that runs when an object is called."""
    new_member = ""
    """The member that runs when an object that is no class is constructed."""

    def signatures(self, value: Value, *, is_new: bool = False) -> list[Signature]:
        """The ways in which a value can be called."""
        if isinstance(value, Signature):
            return [value]
        if isinstance(value, Entity):
            if is_class(value):
                return self.signatures(self.constructors(value))
            return _declared_signatures(value)
        if isinstance(value, Intersection | Union):
            return [each for item in value.items for each in self.signatures(item, is_new=is_new)]
        return (value and self._object_signatures(value, is_new)) or []

    @remembered
    def _object_signatures(self, value: Value, is_new: bool) -> list[Signature]:
        if isinstance(value, Variable):
            return self.signatures(self.bound(value), is_new=is_new)
        return self.signatures(self.settle(self.called_member(value, is_new)))

    def called_member(self, value: Value, is_new: bool) -> Value:
        return self.find_member(value, self.new_member if is_new else self.call_member)

    def constructors(self, of: Entity) -> Entity | None:
        """The constructors that can run when a class is constructed."""
        own = self.own_instance(type_of(of) or of.symbols[0])
        for name in self.constructor_names:
            if isinstance(found := self.find_member(own, name), Entity):
                return found
        return None

    def parameter(self, signature: Signature, index: int) -> Value:
        _, arities, operands = signature.unit.expressions[signature.ref]
        if index >= len(arities):
            if not arities.endswith(Arity.VARIADIC):
                return None
            index = len(arities) - 1
        return self.content(signature.unit, operands[index + 1], signature.bindings)

    def returned(self, signature: Signature) -> Value:
        result = signature.unit.expressions[signature.ref][2][0]
        return self.content(signature.unit, result, signature.bindings)

    def variables(self, signature: Signature) -> list[Variable]:
        """The type variables that a signature declares."""
        expressions = signature.unit.expressions
        _, arities, operands = expressions[signature.ref]
        return [
            Variable(signature.unit, expressions[ref][1]) for ref in operands[len(arities) + 1 :]
        ]

    # Overloads

    def choose(self, signatures: Sequence[Signature], call: Call) -> Sequence[Signature]:
        """The signatures that a call may take: by default the first that its arguments fit."""
        fitting = [each for each in signatures if takes(each, call.count)]
        for signature in fitting if len(fitting) > 1 else ():
            pairs = [(self.parameter(signature, i), call.argument(i)) for i in range(call.count)]
            if all(self.may_accept(wanted, given) for wanted, given in pairs):
                return [signature]
        return fitting[:1] or signatures[-1:]

    def may_accept(self, wanted: Value, given: Value) -> bool:
        """False only where an argument plainly does not fit a parameter."""
        if isinstance(wanted, Union):
            return any(self.may_accept(item, given) for item in wanted.items)
        if isinstance(wanted, Intersection):
            return all(self.may_accept(item, given) for item in wanted.items)
        if isinstance(wanted, Variable):
            return self.may_accept(self.bound(wanted, ((wanted, None),)), given)
        if isinstance(wanted, Literal) and isinstance(given, Literal):
            return wanted == given
        wanted, given = self.widen(wanted), self.widen(given)
        if given is None or given == NULL:
            return True
        if isinstance(wanted, Signature) and isinstance(given, Instance | Record):
            return bool(self.signatures(given))
        if not isinstance(wanted, Instance):
            return wanted != NULL
        if isinstance(given, Instance):
            is_structural = (
                wanted.symbol.kind == Kind.INTERFACE and not given.symbol.unit.is_builtin
            )
            return is_structural or self.is_a(given, wanted) or None in self.lineage(given)
        if isinstance(given, Union):
            return any(self.may_accept(wanted, item) for item in given.items)
        return wanted.symbol.kind == Kind.INTERFACE or not isinstance(given, Signature | Record)

    def _chosen(self, callee: Value, call: Call) -> Sequence[Signature]:
        signatures = self.signatures(callee, is_new=call.is_new)
        return signatures if len(signatures) < 2 else self.choose(signatures, call)

    # Results

    def result(self, call: Call) -> Value:
        callee = call.callee()
        if isinstance(callee, Union):
            return either([self._result(each, call) for each in callee.items])
        return callee and self._result(callee, call)

    def _result(self, callee: Value, call: Call) -> Value:
        if isinstance(callee, External):
            return self.external_result(callee, call)
        if isinstance(callee, ClassOf):
            return callee.variable
        if isinstance(callee, Entity) and is_class(callee):
            return self._constructed(callee, call)
        results = {self._returned_to(each, call): None for each in self._chosen(callee, call)}
        return next(iter(results)) if len(results) == 1 else None

    def external_result(self, callee: External, call: Call) -> Value:
        """What calling something outside gives. A generic function may hand back one of ours."""
        return self.instantiate(callee, callee.arguments) if call.is_new else None

    def _returned_to(self, signature: Signature, call: Call) -> Value:
        if not self.variables(signature):
            result = self.returned(signature)
            if not is_open(result):
                return result
        return self.returned(self._solved(signature, call))

    def _constructed(self, of: Entity, call: Call) -> Value:
        symbol = type_of(of) or of.symbols[0]
        given = dict(of.bindings)
        if any(each not in given for each in self.type_parameters(symbol)):
            for signature in self._chosen(of, call)[:1]:
                of = Entity(of.symbols, (*self.infer(signature, call).items(), *of.bindings))
        return self.instantiate(of)

    def expected(self, call: Call, index: int) -> Value:
        """The type that an argument should have, given the others."""
        callees = alternatives(call.callee())
        chosen = [each for callee in callees for each in self._chosen(callee, call)[:1]]
        return self.parameter(self._solved(chosen[0], call), index) if chosen else None

    def apply(self, generic: Value, arguments: tuple[Value, ...]) -> Value:
        """A generic function or class with its type arguments written out."""
        if isinstance(generic, External):
            return External(generic.name, arguments, generic.hops)
        if isinstance(generic, Entity) and is_class(generic):
            return self.class_of(self.instantiate(generic, arguments))
        applied = [
            rebound(each, tuple(zip(self.variables(each), arguments, strict=False)))
            for each in self.signatures(generic) or self.signatures(generic, is_new=True)
        ]
        return Intersection(tuple(applied)) if applied else None

    # Type variables

    def _solved(self, signature: Signature, call: Call) -> Signature:
        solved = self.infer(signature, call)
        given = dict(signature.bindings)
        for variable in self.variables(signature):
            if variable not in solved and variable not in given:
                solved[variable] = self.default(variable, (*signature.bindings, *solved.items()))
        return rebound(signature, tuple([pair for pair in solved.items() if pair[0] not in given]))

    def infer(self, signature: Signature, call: Call) -> Solved:
        """What the arguments of a call show its type variables to be."""
        solved: Solved = {}
        for index in range(call.count):
            pattern = self.parameter(signature, index)
            if isinstance(pattern, Signature | Record | Union | Intersection) or is_open(pattern):
                self.unify(pattern, call.argument(index), solved)
        return solved

    def unify(self, pattern: Value, actual: Value, solved: Solved, depth: int = 0) -> None:
        """Add to `solved` what the variables in a pattern must be for a value to match it."""
        if pattern is None or actual is None or actual == NULL or depth > MAX_UNIFY_DEPTH:
            return
        if isinstance(pattern, Variable):
            solved.setdefault(pattern, actual)
            return
        for inner, value in self._counterparts(pattern, actual, solved, depth):
            self.unify(inner, value, solved, depth + 1)

    def _counterparts(
        self, pattern: Value, actual: Value, solved: Solved, depth: int
    ) -> Sequence[tuple[Value, Value]]:
        if isinstance(pattern, Union | Intersection):  # a bare variable takes what is left
            items = sorted(pattern.items, key=lambda item: isinstance(item, Variable))
            return [(item, actual) for item in items]
        if isinstance(actual, Union):
            return [(pattern, item) for item in actual.items]
        if isinstance(pattern, ClassOf):
            return [(pattern.variable, self.instantiate(actual))]
        if isinstance(pattern, Tuple) and isinstance(actual, Tuple):
            return list(zip(pattern.items, actual.items, strict=False))
        if isinstance(pattern, External) and isinstance(actual, External):
            return list(zip(pattern.arguments, actual.arguments, strict=False))
        if isinstance(pattern, Record):
            return self._member_pairs(pattern, actual, list(pattern.members))
        is_made = isinstance(actual, Entity) and is_class(actual)
        if isinstance(pattern, Instance):
            if not is_open(pattern):
                return []
            if same := self.ancestor(actual, pattern.symbol):
                return list(zip(pattern.arguments, same.arguments, strict=False))
            if isinstance(actual, Record):
                return self._member_pairs(pattern, actual, list(actual.members))
            is_object = is_made or isinstance(actual, Instance)
            if is_object and self.is_dynamic and pattern.symbol.kind == Kind.INTERFACE:
                names = self.member_names(pattern.symbol)[:MAX_STRUCTURAL_MEMBERS]
                if depth < 2 and (pairs := self._member_pairs(pattern, actual, names)):
                    return pairs
        wanted = self.signatures(pattern) or (is_made and self.signatures(pattern, is_new=True))
        if not wanted:
            return []
        if is_made:
            return [(self.returned(wanted[0]), self.instantiate(actual))]
        given = self.signatures(actual)
        return [(self.returned(wanted[0]), self.returned(given[0]))] if given else []

    def _member_pairs(
        self, pattern: Value, actual: Value, names: list[str]
    ) -> list[tuple[Value, Value]]:
        wanted = [(self.settle(self.find_member(pattern, name)), name) for name in names]
        return [
            (each, self.settle(self.find_member(actual, name)))
            for each, name in wanted
            if is_open(each) or isinstance(each, Signature | Record | Entity)
        ]


def is_class(entity: Entity) -> bool:
    """Whether calling the name constructs something. A function of the same name comes first."""
    is_type = False
    for symbol in entity.symbols:
        if symbol.kind in CALLABLE_KINDS:
            return False
        is_type = is_type or symbol.kind in TYPE_KINDS
    return is_type


def takes(signature: Signature, count: int) -> bool:
    arities = signature.arities
    return arities.count(Arity.REQUIRED) <= count and (
        count <= len(arities) or Arity.VARIADIC in arities
    )


def rebound(signature: Signature, more: Bindings) -> Signature:
    return Signature(signature.unit, signature.ref, signature.bindings + more, signature.symbol)


def _declared_signatures(named: Entity) -> list[Signature]:
    found = []
    for symbol in named.symbols:
        if symbol.kind in CALLABLE_KINDS:
            ref = plain(symbol.unit.expressions, symbol.declaration.type)
            op, _, overloads = symbol.unit.expressions[ref]
            for each in overloads if op == Op.BOTH else (ref,) if op == Op.FUNCTION else ():
                found.append(Signature(symbol.unit, each, named.bindings, symbol))
    return found
