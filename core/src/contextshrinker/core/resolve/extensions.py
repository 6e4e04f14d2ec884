"""Members that a type gets from outside its own declaration. See `facts.Extension`.

An extension is found by the name of the wanted member, so its target may be spelt in any way. One
that is not scoped counts as part of its type. The rest are tried only after all the ancestors, and
for the file that asks, because what they add depends on what that file imports.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

from contextshrinker.core.facts import ADDS_MEMBER, unmarked
from contextshrinker.core.resolve import hierarchy, types
from contextshrinker.core.resolve.inference import Solved
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.values import (
    Entity,
    External,
    Instance,
    Symbol,
    Unit,
    Value,
    Variable,
)

if TYPE_CHECKING:
    from contextshrinker.core.resolve.resolver import Resolver


class _Addition(Struct):
    target: Value
    holder: Symbol
    members: tuple[Symbol, ...]
    is_scoped: bool


def inherent_member(resolver: Resolver, owner: Instance, name: str, receiver: Value) -> Value:
    """A member that counts as the type's own, such as one from another part of a partial class."""
    found = [
        addition
        for addition in _additions(resolver, name) or ()
        if not addition.is_scoped
        and type(addition.target) is Instance
        and addition.target.symbol is owner.symbol
    ]
    return _bound(resolver, found, owner, receiver)


def visible_member(resolver: Resolver, unit: Unit, owner: Value, name: str) -> Value:
    """A member that any extension in sight of a file adds to a value."""
    owner = types.widen(resolver, owner)
    found = [
        addition
        for addition in _additions(resolver, name) or ()
        if _extends(resolver, addition.target, owner)
        and (not addition.is_scoped or resolver.sees_extension(unit, addition.holder))
    ]
    return _bound(resolver, found, owner, owner)


@remembered
def _additions(resolver: Resolver, name: str) -> list[_Addition]:
    found = []
    for unit, extension in resolver.catalog.extensions(ADDS_MEMBER + unmarked(name)):
        holder = resolver.catalog.symbol(unit, extension.members)
        members = unit.resolver.own_members(holder, name)
        if members := tuple([member for member in members if member.unit is unit]):
            target = resolver.content(unit, extension.target, ())
            found.append(_Addition(target, holder, members, extension.is_scoped))
    return found


def _extends(resolver: Resolver, target: Value, owner: Value) -> bool:
    if type(target) is Variable:
        has_bound, _ = target.unit.type_variables[target.name]
        return not has_bound or hierarchy.is_a(resolver, owner, types.bound(resolver, target))
    if type(target) is External:
        ancestors = resolver.lineage(owner) if type(owner) is Instance else (owner,)
        return any(type(a) is External and a.name == target.name for a in ancestors)
    return hierarchy.is_a(resolver, owner, target)


def _bound(
    resolver: Resolver, additions: Iterable[_Addition], owner: Value, receiver: Value
) -> Value:
    """The added members as overloads of each other, with their extensions' type variables bound."""
    members: list[Symbol] = []
    solved: Solved = {}
    for addition in additions:
        members += addition.members
        resolver.unify(addition.target, owner, solved)
        solved[addition.holder] = receiver
    return Entity(tuple(members), tuple(solved.items())) if members else None
