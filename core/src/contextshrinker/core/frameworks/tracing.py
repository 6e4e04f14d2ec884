"""Follows an expression back to where its value is written.

The evaluator tells the type of `url` in `fetch(url)`. A framework wants its text, so this goes one
`step` at a time: from a name to its declaration, from a variable to what it was given, from a call
of ours to what that function returns, and from a parameter to its argument. All the places on the
way are the expression's `trail`, and each reader picks from it what it wants.

    BASE = "/api"                  The trail of `item_url(4)` is that call, then the sum, with `id`
    def item_url(id):              bound to the call. The trail of the sum's first part is the
        return BASE + f"/{id}"     name, the variable, and then the string.

Every step goes through the resolver's questions, so it is recorded like any other lookup.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from msgspec import Struct

from contextshrinker.core.facts import (
    CALLABLE_KINDS,
    HOLDER_KINDS,
    TYPE_KINDS,
    UNKNOWN,
    Expression,
    Kind,
    Op,
    Ref,
    plain,
    unmarked,
)
from contextshrinker.core.resolve.frame import Call, Frame
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.resolver import Resolver
from contextshrinker.core.resolve.values import (
    Entity,
    External,
    Module,
    Record,
    Symbol,
    Unit,
    Value,
    alternatives,
)

MAX_TRAIL = 48
MAX_BOUND_CALLS = 8
CALLS = (Op.CALL, Op.NEW)
_RECEIVER = "receiver"
_FIRST_OPERAND = frozenset({Op.NAMED, Op.SPREAD, Op.APPLY, Op.NARROW, Op.EXCLUDE, Op.LAMBDA})
_FOLLOWED_KINDS = HOLDER_KINDS | {Kind.ALIAS}
_FUNCTIONS = CALLABLE_KINDS - HOLDER_KINDS
_NAMES = frozenset({Op.NAME, Op.MEMBER})
_AROUND_NAMES = {Op.APPLY, Op.CUSTOM, *range(Op.STRING, Op.LAMBDA + 1)} - {Op.ARGUMENT}
# Most trails end in one of these, which is quicker to see than to remember.
_ENDS = frozenset(
    {
        Op.UNKNOWN,
        Op.NULL,
        Op.BUILTIN,
        Op.INSTANCE,
        Op.FUNCTION,
        Op.OBJECT,
        Op.STRING,
        Op.CONCAT,
        Op.LIST,
    }
)

Scope: TypeAlias = "tuple[tuple[str, Place], ...]"
"""The call that each function, by its ID, is being followed for."""


class Place(Struct, frozen=True, cache_hash=True):
    """An expression of a file. In its place may be `given` a declaration, or a text."""

    unit: Unit
    ref: Ref
    scope: Scope = ()
    given: Symbol | str | None = None

    @property
    def expression(self) -> Expression:
        return self.unit.expressions[self.ref]

    @property
    def op(self) -> int:
        return self.unit.expressions[self.ref][0]

    @property
    def symbol(self) -> Symbol | None:
        return self.given if type(self.given) is Symbol else None

    def at(self, ref: Ref) -> Place:
        return Place(self.unit, ref, self.scope)

    def operand(self, index: int) -> Place:
        return Place(self.unit, self.unit.expressions[self.ref][2][index], self.scope)

    def named(self) -> Value:
        """What the evaluator says that it names."""
        if type(self.given) is Symbol:
            return Entity((self.given,))
        return self.unit.resolver.evaluate(self.unit, self.ref, ()) if self.ref else None

    def bound(self, key: str) -> Place | None:
        return next((place for name, place in reversed(self.scope) if name == key), None)


def declaration(symbol: Symbol, scope: Scope = ()) -> Place:
    return Place(symbol.unit, UNKNOWN, scope, symbol)


def trail(place: Place) -> Sequence[Place]:
    """A place and all that it leads to, depth first."""
    if type(place.given) is Symbol:
        is_end = place.given.kind not in _FOLLOWED_KINDS
    else:
        is_end = place.unit.expressions[place.ref][0] in _ENDS
    if is_end:
        return (place,)
    return _trail(place.unit.resolver, place) or (place,)


@remembered
def _trail(resolver: Resolver, place: Place) -> tuple[Place, ...]:
    steps = step(place)
    if len(steps) == 1:
        return (place, *trail(steps[0])[: MAX_TRAIL - 1])
    found = {place: None}
    for following in steps:
        found |= dict.fromkeys(trail(following))
    return tuple(found)[:MAX_TRAIL]


def step(place: Place) -> Sequence[Place]:
    """What a place is defined as. There are several where it may be any of them."""
    if symbol := place.symbol:
        return [place.at(symbol.declaration.type)] if symbol.kind in _FOLLOWED_KINDS else []
    op, text, operands = place.expression
    if op in _FIRST_OPERAND:
        return [place.operand(0)]
    match op:
        case Op.EITHER | Op.BOTH:
            return [place.at(ref) for ref in operands]
        case Op.GIVEN:
            return [place.operand(1), place.operand(0)]
        case Op.NAME | Op.DECLARED | Op.MODULE:
            return _named(place)
        case Op.MEMBER:
            return _member(place, text)
        case Op.ARGUMENT:
            return _passed(place)
        case Op.THIS:
            return list(filter(None, [place.bound(_RECEIVER)]))
        case Op.CALL | Op.NEW:
            return _result(place)
        case Op.AWAIT:
            return _unwrapped(place.operand(0))
        case Op.ITEM:
            return _item(place, int(text))
        case Op.CUSTOM if operands:
            return places_of(place.named(), place.scope) or _unwrapped(place.operand(0))
    return []


def places_of(named: Value, scope: Scope = ()) -> list[Place]:
    """The declarations of ours, or the object literals, that the evaluator has found."""
    found = []
    for option in alternatives(named):
        if type(option) is Entity:
            ours = [symbol for symbol in option.symbols if not symbol.unit.is_builtin]
            found += [declaration(symbol, scope) for symbol in ours]
        elif type(option) is Record and not option.unit.is_builtin:
            found.append(Place(option.unit, option.ref, scope))
    return found


def _named(place: Place) -> list[Place]:
    named, resolver = place.named(), place.unit.resolver
    if type(named) is Module and resolver.is_file(named.key):
        for name in resolver.whole_exports:
            if whole := resolver.exported(named.key, name):
                return places_of(whole)
    if found := places_of(named, place.scope):
        return found
    imported = (
        resolver.imported(place.unit, place.expression[1]) if place.op == Op.NAME else UNKNOWN
    )
    return [place.at(imported)] if imported else []


def _member(place: Place, name: str) -> list[Place]:
    """A member of a module is what the evaluator says. Of an object, it may depend on a call."""
    owner, named = place.operand(0), place.named()
    found = places_of(named)
    if not found:
        is_foreign = isinstance(named, Entity | External) and not place.scope
        return [] if is_foreign else member(owner, name)
    if type(owner.named()) is Module:
        return found
    if literal := _entries(owner, name):
        return literal
    scope = _scope_inside(owner)
    return [Place(declared.unit, declared.ref, scope, declared.given) for declared in found]


def member(owner: Place, name: str) -> list[Place]:
    """An entry of an object or a map, or else a declared member of what the owner is."""
    if literal := _entries(owner, name):
        return literal
    for candidate in trail(owner):
        resolver = candidate.unit.resolver
        value = resolver.settle(candidate.named())
        if value and places_of(named := resolver.member(value, name)):
            return places_of(named, _scope_inside(owner))
    return []


def _entries(owner: Place, name: str) -> list[Place]:
    """Many owners lead to one literal, whose entries are sorted by key once for them all."""
    return [
        value
        for place in trail(owner)
        if place.op in (Op.OBJECT, Op.LIST)
        for value in (_entries_by_key(place.unit.resolver, place) or {}).get(name, ())
    ]


@remembered
def _entries_by_key(resolver: Resolver, literal: Place) -> dict[str, list[Place]]:
    found: dict[str, list[Place]] = {}
    for key, value in entries(literal):
        found.setdefault(key, []).append(value)
    return found


def entries(owner: Place) -> Iterator[tuple[str, Place]]:
    """The keys and values of the object literals and the maps that a place leads to."""
    for place in trail(owner):
        op, text, operands = place.expression
        if op == Op.OBJECT:
            yield from zip(text.split("\n"), map(place.at, operands), strict=False)
        elif op == Op.LIST:
            listed = map(place.at, operands[1:])
            yield from ((item.expression[1], item) for item in listed if item.op == Op.NAMED)


def _scope_inside(owner: Place) -> Scope:
    """In the members of an object, its constructor's parameters are bound, and its receiver."""
    for place in trail(owner):
        named = place.operand(0).named() if place.op in CALLS else None
        if type(named) is Entity and named.symbols[0].kind in TYPE_KINDS:
            constructors = named.symbols[0].unit.resolver.constructors(named)
            calls = [(symbol.id, place) for symbol in constructors.symbols] if constructors else []
            return (*calls, (_RECEIVER, place)) if _depth(place) < MAX_BOUND_CALLS else ()
    return owner.scope


def _depth(place: Place) -> int:
    """How many calls are bound, one within another. A recursive function would never end."""
    return 1 + _depth(place.scope[-1][1]) if place.scope else 0


def parameter_of(place: Place) -> tuple[str, int, str]:
    """The ID of the function of an `Op.ARGUMENT`, and the parameter's position and name."""
    function, index, name = place.expression[1].split("\n")
    return f"{place.unit.path}::{function}", int(index), name


def _passed(place: Place) -> list[Place]:
    function, index, name = parameter_of(place)
    call = place.bound(function)
    if call and (given := argument(call, index, name)):
        return [given, place.operand(0)]
    return [*_supplied(place), place.operand(1), place.operand(0)]


def _supplied(place: Place) -> list[Place]:
    """What a framework says that a call or a parameter stands for."""
    stands_for = place.unit.resolver.supplements.stands_for
    return list(filter(None, [stands_for and stands_for(place)]))


def arguments(call: Place) -> list[Place]:
    """The positional arguments of a call. A spread is replaced by its items, if they are known."""
    found = []
    for given in map(call.at, call.expression[2][1:]):
        if given.op == Op.SPREAD:
            found += _spread(given.operand(0)) or [given]
        elif given.op != Op.NAMED:
            found.append(given)
    return found


def _spread(place: Place) -> list[Place]:
    if place.op == Op.ARGUMENT:
        function, index, _ = parameter_of(place)
        if call := place.bound(function):
            return arguments(call)[index:]
    return items(place)


def argument(call: Place, index: int | None, *names: str) -> Place | None:
    for given in map(call.at, call.expression[2][1:]):
        if given.op == Op.NAMED and given.expression[1] in names:
            return given
    positional = arguments(call)
    if index is None or not -len(positional) <= index < len(positional):
        return None
    return positional[index]


def items(owner: Place) -> list[Place]:
    """The items of the lists that a place leads to, also of lists that are added together."""
    return _items(owner.unit.resolver, owner) or []


@remembered
def _items(resolver: Resolver, owner: Place) -> list[Place]:
    found: list[Place] = []
    for place in trail(owner):
        op, _, operands = place.expression
        if op == Op.CONCAT:
            found += [item for part in operands[1:] for item in items(place.at(part))]
        elif op in (Op.LIST, Op.TUPLE):
            for item in map(place.at, operands[1:] if op == Op.LIST else operands):
                found += items(item.operand(0)) if item.op == Op.SPREAD else [item]
    return list(dict.fromkeys(found))


def _item(place: Place, index: int) -> list[Place]:
    """The first of several results stands for the call, as in Go's `router, err := New()`."""
    for source in trail(place.operand(0)):
        op, _, operands = source.expression
        listed = operands[1:] if op == Op.LIST else operands
        if op in (Op.LIST, Op.TUPLE) and -len(listed) <= index < len(listed):
            return [source.at(listed[index])]
    return [place.operand(1), place.operand(0)] if index == 0 else [place.operand(1)]


def _unwrapped(place: Place) -> list[Place]:
    """A value, and what it yields or promises if it is a generator or a future of the stubs."""
    inner = [
        wrapper.operand(1)
        for wrapper in trail(place)
        if wrapper.op == Op.INSTANCE
        and wrapper.expression[2][1:]
        and wrapper.operand(0).op == Op.BUILTIN
    ]
    return [place, *inner]


def function_of(callee: Place) -> tuple[str, Place] | None:
    """The ID and the place of the function of ours, or the lambda, that a place leads to."""
    for place in trail(callee):
        if (symbol := place.symbol) and symbol.kind in _FUNCTIONS:
            return symbol.id, place
        if place.op == Op.LAMBDA:
            return f"{place.unit.path}::{place.expression[1]}", place
    return None


def _function_called(call: Place) -> tuple[str, Place] | None:
    """Where overloads are separate declarations, the arguments choose one."""
    callee = call.operand(0)
    found = function_of(callee)
    if found is None or not found[0].endswith(")"):
        return found
    named = callee.named()
    if type(named) is not Entity or len(named.symbols) == 1:
        return found
    arguments = Call(Frame(call.unit), call.expression[2])
    for chosen in filter(None, call.unit.resolver.overloads_called(named, arguments)):
        return chosen.id, declaration(chosen, found[1].scope)
    return None


def entered(call: Place) -> tuple[str, Place] | None:
    """The function that a call runs, with that call bound in it."""
    found = _function_called(call) if _depth(call) < MAX_BOUND_CALLS else None
    if found is None or call.bound(found[0]):
        return None
    function_id, function = found
    scope = (*function.scope, (function_id, call))
    return function_id, Place(function.unit, function.ref, scope, function.given)


def _result(call: Place) -> list[Place]:
    if supplied := _supplied(call):
        return supplied
    if (found := entered(call)) is None:
        return []
    return list(filter(None, [returned(found[1])]))


def returned(function: Place) -> Place | None:
    expressions = function.unit.expressions
    written = function.symbol.declaration.type if function.symbol else function.ref
    op, _, operands = expressions[plain(expressions, written)]
    return function.at(operands[0]) if op == Op.FUNCTION else None


def written_name(unit: Unit, callee: Ref) -> tuple[str, Ref]:
    """The last name of a callee as it is spelt, and its expression without what wraps it."""
    op, text, operands = unit.expressions[callee]
    while operands and op in _AROUND_NAMES:
        callee = operands[0]
        op, text, operands = unit.expressions[callee]
    return unmarked(text) if op in _NAMES else "", callee
