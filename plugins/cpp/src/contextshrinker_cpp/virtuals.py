"""The `overrides` edges. Like calls, they lead from definition to definition."""

from collections.abc import Iterator

from contextshrinker.core import EdgeKind, Kind, Link, Resolver
from contextshrinker.core import values as v
from contextshrinker_cpp import prototypes
from contextshrinker_cpp.names import has
from contextshrinker_cpp.terms import Flag


def overrides(resolver: Resolver, unit: v.Unit) -> Iterator[Link]:
    for method in unit.symbols.values():
        if has(method, Flag.PURE):  # it may have a body all the same, for overrides to call
            for body in prototypes.twins(resolver, method) or ():
                yield Link(EdgeKind.OVERRIDES, body.id, method.id)
        owner = prototypes.owner(resolver, method) if method.kind is Kind.METHOD else None
        if not isinstance(owner, v.Symbol) or not owner.declaration.bases:
            continue
        own = resolver.own_instance(owner)
        if isinstance(own, v.Instance) and method in prototypes.definitions(resolver, method):
            for base in resolver.bases(own):
                for target in _overridden(resolver, method, base):
                    yield Link(EdgeKind.OVERRIDES, method.id, target.id)


def _overridden(resolver: Resolver, method: v.Symbol, base: v.Value) -> list[v.Symbol]:
    """The nearest method like this one, if it or any behind it is virtual."""
    found: list[v.Symbol] = []
    for ancestor in resolver.lineage(base) if isinstance(base, v.Instance) else ():
        if isinstance(ancestor, v.Instance) and not ancestor.symbol.unit.is_builtin:
            members = resolver.own_members(ancestor.symbol, method.name)
            same = prototypes.alike(resolver, method, members)
            if not same and len(members) == 1 and ancestor.arguments:
                same = list(members)  # its parameters are in terms of a template's
            found += same
    if not any(has(member, Flag.VIRTUAL) for member in found):
        return []
    return prototypes.definitions(resolver, found[0])
