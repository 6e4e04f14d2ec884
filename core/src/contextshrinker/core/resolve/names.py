"""What a bare name means: in a scope, at a file's top level, or among a module's exports."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from contextshrinker.core.facts import TYPE_KINDS, Ref
from contextshrinker.core.resolve import lookups, members
from contextshrinker.core.resolve.lookups import WILDCARDS, shared_depth
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.values import Entity, Module, Symbol, Unit, Value

if TYPE_CHECKING:
    from contextshrinker.core.resolve.resolver import Resolver

_FEW_WILDCARDS = 8  # so many are quicker to try than to index


@remembered
def scoped_name(resolver: Resolver, scope: Symbol, name: str) -> Value:
    """What a name means inside a declaration whose members need no qualifier."""
    if scope.kind in TYPE_KINDS:
        receiver = resolver.own_instance(scope)
        found = resolver.find_member(receiver, name)
        if found := found or members.supplied_member(resolver, receiver, name):
            return found
    elif symbols := resolver.own_members(scope, name):
        return Entity(symbols)
    if outer := owner_of(resolver, scope):
        return scoped_name(resolver, outer, name)
    return file_name(resolver, scope.unit, name)


def owner_of(resolver: Resolver, symbol: Symbol) -> Symbol | None:
    """The declaration in the same file that a symbol is a member of."""
    if symbol.declaration.owner in symbol.unit.by_id:
        return resolver.catalog.symbol(symbol.unit, symbol.declaration.owner)
    return None


@remembered
def file_name(resolver: Resolver, unit: Unit, name: str) -> Value:
    """What a name means at the top level of a file."""
    if found := resolver.own_name(unit, name) or resolver.free_name(unit, name):
        return found
    for supply in resolver.supplements.names:
        if found := supply(resolver, unit, name):
            return found
    return None


def own_name(resolver: Resolver, unit: Unit, name: str) -> Value:
    imports = unit.file.imports
    symbols = members.declared(resolver, unit.module, "", name)
    if name in imports and not any(symbol.unit is unit for symbol in symbols):
        return resolver.evaluate(unit, imports[name], ())
    if symbols:
        return Entity(resolver.nearest(symbols, unit))
    resolver.catalog.record(unit.module, "", WILDCARDS)
    return _through_wildcards(resolver, unit, unit.file.wildcard_imports, name)


@remembered
def exported(resolver: Resolver, module: str, name: str) -> Value:
    """What a module offers under a name."""
    if resolver.catalog.is_file(module):
        return offered(resolver.catalog.unit(module), name)
    symbols = members.declared(resolver, module, "", name)
    return Entity(symbols) if symbols else None


def offered(unit: Unit, name: str) -> Value:
    """What one file, or one stub, offers under a name."""
    resolver, exports = unit.resolver, unit.file.exports
    resolver.catalog.record(unit.module, "", name)
    resolver.catalog.record(unit.module, "", WILDCARDS)
    if exports is None:
        return resolver.own_name(unit, name)
    if name in exports:
        return resolver.evaluate(unit, exports[name], ())
    return _through_wildcards(resolver, unit, unit.file.wildcard_exports, name)


def _through_wildcards(resolver: Resolver, unit: Unit, sources: Sequence[Ref], name: str) -> Value:
    positions: Iterable[int] = range(len(sources))
    if len(sources) > _FEW_WILDCARDS and (index := _by_name(resolver, unit, tuple(sources))):
        resolver.memo.record(lookups.of_top_level(name))
        positions = [*index.get(None, ()), *index.get(name, ())]
    for position in sorted(positions, reverse=True):
        source = resolver.content(unit, sources[position], ())
        if found := resolver.through_wildcard(source, name):
            return found
    return None


@remembered
def _by_name(
    resolver: Resolver, unit: Unit, sources: tuple[Ref, ...]
) -> dict[str | None, list[int]]:
    """For each name, the wildcards that may bring it in. Those under None may bring in any.

    Trying each module of a barrel for each name would be quadratic. The names are read with no
    lookup, as whoever uses this records one for the name that it wants, in all files at once.
    """
    index: dict[str | None, list[int]] = {}
    for position, ref in enumerate(sources):
        offered: Iterable[str | None] = [None]
        source = resolver.content(unit, ref, ())
        if type(source) is Module and resolver.is_file(source.key):
            file = resolver.unit(source.key).file
            resolver.catalog.record(file.module, "", WILDCARDS)
            is_alone = file.module == file.path and not resolver.namespaces
            passes_on = file.wildcard_imports or file.wildcard_exports
            if is_alone and not passes_on and resolver.has_only_its_names(source):
                offered = lookups.top_level_names(file)
        for name in offered:
            index.setdefault(name, []).append(position)
    return index


def closest(symbols: Sequence[Symbol], unit: Unit) -> tuple[Symbol, ...]:
    if len(symbols) < 2:
        return tuple(symbols)
    ranks = [(symbol.unit is unit, shared_depth(symbol.unit.path, unit.path)) for symbol in symbols]
    best = max(ranks)
    return tuple([symbol for symbol, rank in zip(symbols, ranks, strict=True) if rank == best])
