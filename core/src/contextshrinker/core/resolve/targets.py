"""The declarations that a use reaches: what a call runs, a base names, or a method overrides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from contextshrinker.core.facts import HOLDER_KINDS, Kind, Op, Ref, Trait, plain
from contextshrinker.core.resolve import hierarchy, types
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.signatures import is_class
from contextshrinker.core.resolve.values import (
    NULL,
    Bindings,
    ClassOf,
    Entity,
    Instance,
    Super,
    Symbol,
    Unit,
    Value,
    alternatives,
)

if TYPE_CHECKING:
    from contextshrinker.core.resolve.frame import Call
    from contextshrinker.core.resolve.resolver import Resolver

Targets = Sequence[Symbol | None]
"""Declarations that a use reaches. A None among them says that it may reach others too."""

_OVERRIDING = frozenset({Kind.METHOD, Kind.PROPERTY})


def called(resolver: Resolver, callee: Value, call: Call | None) -> Targets:
    found: list[Symbol | None] = []
    for option in alternatives(callee):
        if type(option) is Entity:
            found += _run(resolver, option, call)
        elif type(option) is Super:
            base = next(iter(hierarchy.bases(resolver, option.instance)), None)
            found += resolver.called(types.class_of(resolver, base), call)
        elif type(option) is ClassOf:
            limit = types.bound(resolver, option.variable)
            found += resolver.called(types.class_of(resolver, limit), call)
        elif option is None or option == NULL:
            found.append(None)
    return found


def _run(resolver: Resolver, callee: Entity, call: Call | None) -> Targets:
    if is_class(callee) and not any(symbol.kind in HOLDER_KINDS for symbol in callee.symbols):
        constructors = callee.symbols[0].unit.resolver.constructors(callee)
        chosen = resolver.overloads_called(constructors, call) if constructors else ()
        return [types.type_of(callee), *chosen]
    found = list(resolver.overloads_called(callee, call))
    for symbol in callee.symbols:
        if symbol.kind in HOLDER_KINDS and resolver.is_alias(symbol):
            found += _origins(resolver, symbol, callee.bindings) or ()
    return found


@remembered
def _origins(resolver: Resolver, alias: Symbol, bindings: Bindings) -> list[Symbol]:
    origin = resolver.evaluate(alias.unit, alias.declaration.type, bindings)
    return [symbol for symbol in resolver.called(origin, None) if symbol]


def is_name(unit: Unit, ref: Ref) -> bool:
    """Whether an expression only names something, and computes nothing."""
    op, _, operands = unit.expressions[plain(unit.expressions, ref)]
    if op == Op.EITHER:
        return any(is_name(unit, operand) for operand in operands)
    return op in (Op.NAME, Op.MEMBER, Op.DECLARED, Op.MODULE)


def parents(resolver: Resolver, named: Value) -> Targets:
    found: list[Symbol | None] = []
    for option in alternatives(named):
        if option is None:
            found.append(None)
        elif type(option) is not Entity:
            continue
        elif named_type := types.type_of(option):
            found.append(named_type)
        else:
            held = resolver.instantiate(option)
            found.append(held.symbol if type(held) is Instance else option.symbols[0])
    return found


def overrides(resolver: Resolver, of: Symbol) -> Iterator[tuple[Symbol, Symbol]]:
    """Each method that a type or an extension holds, with a base's method that it stands in for."""
    own = resolver.own_instance(of)
    if type(own) is not Instance:
        return
    bases = hierarchy.bases(resolver, own)
    for method in _methods(resolver, of) or ():
        for base in bases:
            yield from ((method, target) for target in resolver.overridden(method, base))
    # A method that is inherited from one base also stands in for one of its name in a later base.
    for index, base in enumerate(bases[:-1]):
        ancestors = resolver.lineage(base) if type(base) is Instance else ()
        for mixin in ancestors:
            if type(mixin) is Instance and not mixin.symbol.unit.is_builtin:
                for later in bases[index + 1 :]:
                    if not hierarchy.is_a(resolver, later, mixin):
                        yield from _mixed(resolver, mixin.symbol, later) or ()


@remembered
def _mixed(resolver: Resolver, mixin: Symbol, base: Value) -> list[tuple[Symbol, Symbol]]:
    return [
        (method, target)
        for method in _methods(resolver, mixin) or ()
        if Trait.ABSTRACT not in method.declaration.traits
        for target in resolver.overridden(method, base)
        if target is not method
    ]


@remembered
def _methods(resolver: Resolver, of: Symbol) -> list[Symbol]:
    catalog, module, owner = resolver.catalog, of.unit.module, of.declaration.id
    return [
        member
        for name in catalog.declared_names(module, owner)
        for member in catalog.declared(module, owner, name)
        if member.kind in _OVERRIDING and member.unit is of.unit
    ]
