"""Keeps a tags query from proving more than it can."""

from contextshrinker.core import CALLABLE_KINDS, Call, Kind, Resolver, Targets
from contextshrinker.core import values as v


class TagsResolver(Resolver):
    def own_name(self, unit: v.Unit, name: str) -> v.Value:
        """A method at the top level, such as Lua's `function M.run`, needs its receiver."""
        found = super().own_name(unit, name)
        symbols = found.symbols if isinstance(found, v.Entity) else ()
        bare = tuple([symbol for symbol in symbols if symbol.kind != Kind.METHOD])
        return v.Entity(bare) if bare else None

    def overloads_called(self, callee: v.Entity, call: Call | None) -> Targets:
        """Nothing is known of the arguments, so a call of one of several is only possible."""
        functions = [symbol for symbol in callee.symbols if symbol.kind in CALLABLE_KINDS]
        return functions if len(functions) == 1 else [None]
