"""Inheritance: a type's parents, the order of its ancestors, and narrowing by type tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from contextshrinker.core.facts import ADDS_PARENTS
from contextshrinker.core.resolve import types
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.values import (
    Entity,
    Instance,
    Intersection,
    Symbol,
    Union,
    Value,
    Variable,
    alternatives,
    both,
    either,
    parts,
)

if TYPE_CHECKING:
    from contextshrinker.core.resolve.resolver import Resolver


def bases(resolver: Resolver, instance: Instance) -> list[Value]:
    """The direct parents of a type: those that it lists, then those that extensions add."""
    symbol, bindings = instance.symbol, types.bindings(resolver, instance)
    written = [resolver.content(symbol.unit, ref, bindings) for ref in symbol.declaration.bases]
    if resolver.has_extensions:
        written += _added_bases(resolver, instance)
    return [
        types.widen(resolver, part)
        for base in written
        for alternative in alternatives(base)
        for part in parts(alternative)
    ]


def _added_bases(resolver: Resolver, instance: Instance) -> Iterator[Value]:
    for unit, extension in resolver.catalog.extensions(ADDS_PARENTS + instance.symbol.name):
        target = resolver.content(unit, extension.target, ())
        if type(target) is Instance and target.symbol is instance.symbol:
            pairs = zip(target.arguments, instance.arguments, strict=False)
            bindings = tuple([(key, value) for key, value in pairs if type(key) is Variable])
            yield from (resolver.content(unit, ref, bindings) for ref in extension.bases)


def lineage(resolver: Resolver, instance: Instance) -> Sequence[Value]:
    home = instance.symbol.unit.resolver
    if home is not resolver:
        return home.lineage(instance)
    symbol = instance.symbol
    if symbol.declaration.bases or (
        resolver.has_extensions and resolver.paths_of(ADDS_PARENTS + symbol.name)
    ):
        return _lineage(resolver, instance) or (instance,)
    return (instance,)


@remembered
def _lineage(resolver: Resolver, instance: Instance) -> tuple[Value, ...]:
    lines = [
        resolver.lineage(base) if type(base) is Instance else (base,)
        for base in bases(resolver, instance)
    ]
    return (instance, *resolver.linearise(lines))


def c3(lines: Sequence[Sequence[Value]]) -> Sequence[Value]:
    """Merge the lineages of a type's bases, keeping the order within each and among the bases.

    The next ancestor is the first head of a line that stands in no line's tail. Where the lines
    disagree, which Python forbids and other languages allow, a shared ancestor comes last.
    """
    if len(lines) == 1:
        return lines[0]
    values: dict[object, Value] = {}
    for line in lines:
        for ancestor in line:
            key = _identity(ancestor)
            values[key] = values.pop(key, ancestor)
    queues = [list(dict.fromkeys(map(_identity, line)))[::-1] for line in lines]
    in_tails = Counter(key for queue in queues for key in queue[:-1])
    merged = []
    while queues := [queue for queue in queues if queue]:
        free = [queue[-1] for queue in queues if not in_tails[queue[-1]]]
        if not free:
            return list(values.values())
        merged.append(values[free[0]])
        for queue in queues:
            if queue[-1] == free[0]:
                queue.pop()
                in_tails.subtract(queue[-1:])
    return merged


def _identity(ancestor: Value) -> object:
    return ancestor.symbol if type(ancestor) is Instance else ancestor


def ancestor(resolver: Resolver, value: Value, symbol: Symbol) -> Instance | None:
    """The value as an instance of one of the types that it inherits from."""
    if type(value) is Variable:
        value = types.bound(resolver, value)
    value = types.widen(resolver, value)
    if type(value) is Intersection:
        views = [ancestor(resolver, item, symbol) for item in value.items]
        return next(filter(None, views), None)
    if type(value) is Instance:
        for candidate in resolver.lineage(value):
            if type(candidate) is Instance and candidate.symbol is symbol:
                return candidate
    return None


def is_a(resolver: Resolver, value: Value, target: Value) -> bool:
    """Whether a value is known to be of a named type, or of one of several."""
    for wanted in alternatives(target):
        if type(wanted) is Instance:
            if ancestor(resolver, value, wanted.symbol):
                return True
        elif wanted is not None and wanted == value:
            return True
    return False


def narrow(resolver: Resolver, value: Value, target: Value) -> Value:
    """What a value is, once a test has shown it to be of a type."""
    kept = [option for option in alternatives(value) if is_a(resolver, option, target)]
    if None in alternatives(value):  # what is unknown may be of any of the target's types
        return either([*kept, target])
    if kept:
        return either(kept)
    if type(value) is Union or type(target) is Union or is_a(resolver, target, value):
        return target
    return both((target, value))


def exclude(resolver: Resolver, value: Value, target: Value) -> Value:
    """What a value is, once a test has shown it not to be of a type."""
    kept = [option for option in alternatives(value) if not is_a(resolver, option, target)]
    return either(kept) or value


def awaited(resolver: Resolver, value: Value) -> Value:
    if type(value) is Union:
        return either([resolver.awaited(item) for item in value.items])
    future = types.builtin(resolver, resolver.future_type)
    found = ancestor(resolver, value, future.symbols[0]) if type(future) is Entity else None
    return resolver.awaited(found.arguments[0]) if found else value
