"""Infers what the type variables of a call stand for, by unification.

For `first<T>(items: List<T>): T` and an argument of type `ArrayList<Door>`, the parameter's type is
the *pattern*. The argument is viewed as a `List<Door>`, their type arguments are paired, and so
`T` is `Door`. The first value found for a variable stands.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from contextshrinker.core.facts import Kind
from contextshrinker.core.resolve import hierarchy
from contextshrinker.core.resolve.signatures import (
    is_class,
    parameter,
    parameter_names,
    rebound,
    returned,
)
from contextshrinker.core.resolve.values import (
    NULL,
    ClassOf,
    Entity,
    External,
    Instance,
    Intersection,
    Record,
    Signature,
    Symbol,
    Tuple,
    Union,
    Value,
    Variable,
    is_open,
)

if TYPE_CHECKING:
    from contextshrinker.core.resolve.frame import Call
    from contextshrinker.core.resolve.resolver import Resolver

MAX_UNIFY_DEPTH = 5
MAX_STRUCTURAL_MEMBERS = 8
Solved: TypeAlias = dict[Variable | Symbol, Value]
Pairs: TypeAlias = Sequence[tuple[Value, Value]]
_MAY_HIDE_VARIABLES = (Signature, Record, Union, Intersection)


def specialised(resolver: Resolver, signature: Signature, call: Call) -> Signature:
    """A signature with each of its type variables bound: by the call, or else by default."""
    solved = resolver.infer(signature, call)
    given = dict(signature.bindings)
    for variable in resolver.variables(signature):
        if variable not in solved and variable not in given:
            solved[variable] = resolver.default(variable, (*signature.bindings, *solved.items()))
    return rebound(signature, tuple([pair for pair in solved.items() if pair[0] not in given]))


def infer(resolver: Resolver, signature: Signature, call: Call) -> Solved:
    solved: Solved = {}
    positions = list(range(call.count))
    if call.names:
        names = parameter_names(signature)
        positions += [names.index(name) if name in names else -1 for name in call.names]
    for index, position in enumerate(positions):
        pattern = parameter(resolver, signature, position) if position >= 0 else None
        if isinstance(pattern, _MAY_HIDE_VARIABLES) or is_open(pattern):
            resolver.unify(pattern, call.argument(index), solved)
    return solved


def unify(resolver: Resolver, pattern: Value, actual: Value, solved: Solved, depth: int) -> None:
    if pattern is None or actual is None or actual == NULL or depth > MAX_UNIFY_DEPTH:
        return
    if type(pattern) is Variable:
        solved.setdefault(pattern, actual)
        return
    for inner, value in _counterparts(resolver, pattern, actual, depth):
        resolver.unify(inner, value, solved, depth + 1)


def _counterparts(resolver: Resolver, pattern: Value, actual: Value, depth: int) -> Pairs:
    """The parts of a pattern, each with the part of a value that must match it."""
    if isinstance(pattern, Union | Intersection):  # a bare variable takes what is left
        items = sorted(pattern.items, key=lambda item: type(item) is Variable)
        return [(item, actual) for item in items]
    if type(actual) is Union:
        return [(pattern, item) for item in actual.items]
    if type(pattern) is ClassOf:
        return [(pattern.variable, resolver.instantiate(actual))]
    if type(pattern) is Tuple and type(actual) is Tuple:
        return list(zip(pattern.items, actual.items, strict=False))
    if type(pattern) is External and type(actual) is External:
        return list(zip(pattern.arguments, actual.arguments, strict=False))
    if type(pattern) is Record:
        return _member_pairs(resolver, pattern, actual, list(pattern.members))
    if type(pattern) is Instance:
        if not is_open(pattern):
            return []
        if same := hierarchy.ancestor(resolver, actual, pattern.symbol):
            return list(zip(pattern.arguments, same.arguments, strict=False))
        if type(actual) is Record:
            return _member_pairs(resolver, pattern, actual, list(actual.members))
        if depth < 2 and (pairs := _structural_pairs(resolver, pattern, actual)):
            return pairs
    return _result_pairs(resolver, pattern, actual)


def _is_constructor(value: Value) -> bool:
    return type(value) is Entity and is_class(value)


def _structural_pairs(resolver: Resolver, pattern: Instance, actual: Value) -> Pairs:
    """In a dynamic language, an object matches an interface by its members."""
    is_object = type(actual) is Instance or _is_constructor(actual)
    if not (is_object and resolver.is_dynamic and pattern.symbol.kind == Kind.INTERFACE):
        return []
    names = resolver.member_names(pattern.symbol)[:MAX_STRUCTURAL_MEMBERS]
    return _member_pairs(resolver, pattern, actual, names)


def _member_pairs(resolver: Resolver, pattern: Value, actual: Value, names: list[str]) -> Pairs:
    pairs = []
    for name in names:
        wanted = resolver.settle(resolver.find_member(pattern, name))
        if is_open(wanted) or isinstance(wanted, Signature | Record | Entity):
            pairs.append((wanted, resolver.settle(resolver.find_member(actual, name))))
    return pairs


def _result_pairs(resolver: Resolver, pattern: Value, actual: Value) -> Pairs:
    """Of two functions only the results are matched. A class is a function that gives one."""
    wanted = resolver.signatures(pattern)
    if _is_constructor(actual):
        wanted = wanted or resolver.signatures(pattern, is_new=True)
        return [(returned(resolver, wanted[0]), resolver.instantiate(actual))] if wanted else []
    given = resolver.signatures(actual) if wanted else []
    return [(returned(resolver, wanted[0]), returned(resolver, given[0]))] if given else []
