"""What a bare name means: in a scope, at a file's top level, or among a module's exports."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from contextshrinker.core.facts import TYPE_KINDS, Ref
from contextshrinker.core.resolve import lookups, members
from contextshrinker.core.resolve.lookups import WILDCARDS
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.values import Entity, Module, Symbol, Unit, Value

if TYPE_CHECKING:
    from contextshrinker.core.resolve.resolver import Resolver

_FEW_WILDCARDS = 8  # so many are quicker to try than to index

_Offers: TypeAlias = dict[str | None, list[int]]
"""For each name, the positions of the modules that may offer it. Those under None may offer any."""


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
    positions: Sequence[int] = range(len(sources))
    if len(sources) > _FEW_WILDCARDS and (offers := _by_name(resolver, unit, tuple(sources))):
        resolver.memo.record(lookups.of_top_level(name))
        positions = _positions(offers, name)
    for position in reversed(positions):
        source = resolver.content(unit, sources[position], ())
        if found := resolver.through_wildcard(source, name):
            return found
    return None


@remembered
def _by_name(resolver: Resolver, unit: Unit, sources: tuple[Ref, ...]) -> _Offers:
    return _offers(resolver, [resolver.content(unit, ref, ()) for ref in sources])


def may_export(resolver: Resolver, paths: tuple[str, ...], name: str) -> list[str]:
    resolver.memo.record(lookups.of_top_level(name))
    offers = _offers_of_files(resolver, paths)
    return list(paths) if offers is None else [paths[at] for at in _positions(offers, name)]


@remembered
def _offers_of_files(resolver: Resolver, paths: tuple[str, ...]) -> _Offers:
    return _offers(resolver, map(Module, paths))


def _offers(resolver: Resolver, modules: Iterable[Value]) -> _Offers:
    """Trying each module of a barrel for each name would be quadratic.

    The names are read with no lookup, as whoever uses this records one for the name that it
    wants, in all files at once.
    """
    offers: _Offers = {}
    for position, module in enumerate(modules):
        offered: Iterable[str | None] = [None]
        if type(module) is Module and resolver.is_file(module.key):
            unit = resolver.unit(module.key)
            file = unit.file
            resolver.catalog.record(file.module, "", WILDCARDS)
            is_alone = file.module == file.path and not resolver.namespaces
            if is_alone and not resolver.passes_on(unit) and resolver.has_only_its_names(module):
                offered = lookups.top_level_names(file)
        for name in offered:
            offers.setdefault(name, []).append(position)
    return offers


def _positions(offers: _Offers, name: str) -> list[int]:
    return sorted([*offers.get(None, ()), *offers.get(name, ())])


def closest(symbols: Sequence[Symbol], unit: Unit) -> tuple[Symbol, ...]:
    if len(symbols) < 2:
        return tuple(symbols)
    within = _by_place(unit.resolver, tuple(symbols)) or {}
    places = unit.path, *lookups.folders(unit.path)
    return next((tuple(within[place]) for place in places if place in within), ())


@remembered
def _by_place(resolver: Resolver, symbols: tuple[Symbol, ...]) -> dict[str, list[Symbol]]:
    """Each under its file, and under every folder around that."""
    within: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        for place in (symbol.unit.path, *lookups.folders(symbol.unit.path)):
            within.setdefault(place, []).append(symbol)
    return within
