"""The class, such as `DoorsKt`, in which Java finds the top-level functions of a Kotlin file."""

from contextshrinker.core import Framework, Kind, Resolver
from contextshrinker.core import values as v
from contextshrinker_kotlin.java_types import accessed_property
from contextshrinker_kotlin.terms import CALLABLE_MARK, FACADE_PREFIX, PACKAGE_PREFIX, facade_label


class Facades(Framework):
    name = "kotlin-facades"
    languages = ("java",)

    def free_name(self, resolver: Resolver, unit: v.Unit, name: str) -> v.Value:
        return self.member(resolver, v.Module(unit.module), name)

    def member(self, resolver: Resolver, owner: v.Value, name: str) -> v.Value:
        if not isinstance(owner, v.Module):
            return None
        if owner.key.startswith(FACADE_PREFIX):
            bare = name.removesuffix(CALLABLE_MARK)
            held = accessed_property(bare) if bare != name else name
            found = [
                symbol
                for symbol in resolver.labelled(owner.key)
                if symbol.name == (bare if symbol.kind is Kind.FUNCTION else held)
            ]
            return v.Entity(tuple(found)) if found else None
        label = facade_label(owner.key.removeprefix(PACKAGE_PREFIX), name)
        return v.Module(label) if name[:1].isupper() and resolver.paths_of(label) else None
