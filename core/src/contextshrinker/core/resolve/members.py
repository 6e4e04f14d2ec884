"""What `owner.name` means. A declared type's members follow the rules of its own language."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS, Kind, Namespace, Trait
from contextshrinker.core.resolve import extensions, types
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.values import (
    NULL,
    OUTSIDE,
    ClassOf,
    Distance,
    Entity,
    External,
    Instance,
    Intersection,
    Module,
    Record,
    Super,
    Symbol,
    Union,
    Value,
    Variable,
    either,
)

if TYPE_CHECKING:
    from contextshrinker.core.resolve.resolver import Resolver

_NAME, _VALUE, _OPAQUE = Distance
_BEYOND = External(OUTSIDE.name, (), _OPAQUE)
_KINDS = {Namespace.CALLABLE: CALLABLE_KINDS, Namespace.TYPE: TYPE_KINDS}


@remembered
def member(resolver: Resolver, owner: Value, name: str) -> Value:
    """A member of a value: found, known to be external, or None for unknown."""
    if type(owner) is Union:
        return either([item and member(resolver, item, name) for item in owner.items])
    if type(owner) is External:
        return _external_member(resolver, owner, name)
    if type(owner) is Instance:
        resolver = owner.symbol.unit.resolver
    elif type(owner) is Entity:
        resolver = owner.symbols[0].unit.resolver
    return (
        resolver.find_member(owner, name)
        or supplied_member(resolver, owner, name)
        or resolver.missing_member(owner, name)
    )


def supplied_member(resolver: Resolver, owner: Value, name: str) -> Value:
    """A member that nothing declares, and a framework gives."""
    for supply in resolver.supplements.members:
        if found := supply(resolver, owner, name):
            return found
    return None


def _external_member(resolver: Resolver, owner: External, name: str) -> Value:
    if found := resolver.library(owner.name, name) or supplied_member(resolver, owner, name):
        return found
    # Far from an import, or on a generic type, the value may well be one of ours.
    may_be_ours = owner.distance is _OPAQUE and (resolver.is_dynamic or bool(owner.arguments))
    if may_be_ours or owner == NULL:
        return None
    distance = _VALUE if owner.distance is _NAME else _OPAQUE
    found = resolver.external(f"{owner.name}.{name}", distance)
    if type(found) is External:
        return External(found.name, owner.arguments, found.distance)
    return found


def find_member(resolver: Resolver, owner: Value, name: str) -> Value:
    owner = types.widen(resolver, owner)
    if type(owner) is Instance:
        return resolver.inherited(resolver.lineage(owner), name, owner)
    if type(owner) is Module:
        return resolver.exported(owner.key, name)
    if type(owner) is Entity:
        return resolver.static_member(owner, name)
    if type(owner) is Super:
        return resolver.inherited(resolver.lineage(owner.instance)[1:], name, owner.instance)
    if type(owner) is Record:
        ref = owner.members.get(name)
        return resolver.evaluate(owner.unit, ref, owner.bindings) if ref else None
    if type(owner) is Intersection:
        return next(filter(None, (resolver.find_member(part, name) for part in owner.items)), None)
    if type(owner) is Variable:
        return _bound_member(resolver, owner, name)
    if type(owner) is ClassOf:
        return _bound_member(resolver, owner.variable, name)
    if type(owner) is Union:
        return either([resolver.find_member(item, name) for item in owner.items])
    return None


@remembered
def _bound_member(resolver: Resolver, variable: Variable, name: str) -> Value:
    return resolver.find_member(types.bound(resolver, variable), name)


def inherited(resolver: Resolver, lineage: Sequence[Value], name: str, receiver: Value) -> Value:
    for ancestor in lineage:
        found = None
        if type(ancestor) is not Instance:
            found = resolver.find_member(ancestor, name)
        elif symbols := ancestor.symbol.unit.resolver.own_members(ancestor.symbol, name):
            if len(symbols) > 1:
                symbols = _sided(symbols, static=False)
            bindings = types.bindings(resolver, ancestor)
            return Entity(symbols, (*bindings, (ancestor.symbol, receiver)))
        elif resolver.has_extensions:
            found = extensions.inherent_member(resolver, ancestor, name, receiver)
        if found:
            return found
    return None


def static_member(resolver: Resolver, owner: Entity, name: str) -> Value:
    for symbol in owner.symbols:
        if symbol.kind == Kind.ALIAS:
            if found := resolver.find_member(resolver.instantiate(Entity((symbol,))), name):
                return found
        elif symbol.kind in TYPE_KINDS:
            instance = resolver.instantiate(Entity((symbol,), owner.bindings))
            if isinstance(found := resolver.find_member(instance, name), Entity):
                both_sides = resolver.own_members(symbol, name)
                if len(both_sides) > len(found.symbols):
                    return Entity(_sided(both_sides, static=True), found.bindings)
                return found
        elif symbols := resolver.own_members(symbol, name):
            return Entity(symbols, owner.bindings)
    return None


def own_members(resolver: Resolver, owner: Symbol, name: str) -> tuple[Symbol, ...]:
    if resolver.namespaces:
        symbols = declared(resolver, owner.unit.module, owner.declaration.id, name)
    else:
        symbols = resolver.catalog.declared(owner.unit.module, owner.declaration.id, name)
    return resolver.nearest(symbols, owner.unit) if len(symbols) > 1 else symbols


def declared(resolver: Resolver, module: str, owner: str, name: str) -> tuple[Symbol, ...]:
    """The declarations of a name in a module: at its top level, or as members of `owner`.

    Where the language keeps namespaces apart, a marked name finds only what is in its own, and a
    plain name only what is in none of them.
    """
    if not resolver.namespaces:
        return resolver.catalog.declared(module, owner, name)
    for namespace in resolver.namespaces:
        if name.endswith(namespace):
            symbols = resolver.catalog.declared(module, owner, name.removesuffix(namespace))
            return tuple([symbol for symbol in symbols if symbol.kind in _KINDS[namespace]])
    symbols = resolver.catalog.declared(module, owner, name)
    for namespace in resolver.namespaces:
        symbols = tuple([symbol for symbol in symbols if symbol.kind not in _KINDS[namespace]])
    return symbols


def missing_member(resolver: Resolver, owner: Value) -> Value:
    if type(owner) is Entity:
        owner = resolver.instantiate(owner)
    owner = types.widen(resolver, owner)
    if type(owner) is Super:
        ancestors = resolver.lineage(owner.instance)[1:]
        return _BEYOND if None not in ancestors and any(map(_is_outside, ancestors)) else None
    if type(owner) is not Instance:
        return None
    if owner.symbol.unit.is_builtin:
        return External(_BEYOND.name, owner.arguments, _OPAQUE)
    return None if resolver.is_dynamic or None in resolver.lineage(owner) else _BEYOND


def _is_outside(value: Value) -> bool:
    if type(value) is Instance:
        return value.symbol.unit.is_builtin
    return type(value) is External


def _sided(symbols: tuple[Symbol, ...], *, static: bool) -> tuple[Symbol, ...]:
    """Tell a static member from an instance member of the same name."""
    kept = [symbol for symbol in symbols if (Trait.STATIC in symbol.declaration.traits) == static]
    return tuple(kept) or symbols
