"""What a plugin's rules may ask. Each question records what its answer depends on.

The longer ones are the functions of the other modules here, whose first argument is the resolver.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from attrs import Factory, frozen

from contextshrinker.core.facts import UNKNOWN, Ref
from contextshrinker.core.resolve import lookups, names
from contextshrinker.core.resolve.catalog import Catalog
from contextshrinker.core.resolve.memo import Memo, remembered
from contextshrinker.core.resolve.values import External, Symbol, Unit, Value

if TYPE_CHECKING:
    from contextshrinker.core.resolve.frame import Call
    from contextshrinker.core.resolve.resolver import Resolver

_FEW_OWNERS = 256  # more are indexed by their members
BUILTINS = ""


@frozen
class Supplements:
    """What frameworks add to a language: stubs by module, and values for what has none."""

    libraries: Mapping[str, Path] = Factory(dict)
    members: Sequence[Callable[[Resolver, Value, str], Value]] = ()
    names: Sequence[Callable[[Resolver, Unit, str], Value]] = ()
    results: Sequence[Callable[[Resolver, External, Call], Value]] = ()
    arguments: Sequence[Callable[[Resolver, Symbol, str, Ref], Value]] = ()
    stands_for: Callable[[Any], Any] | None = None  # for `frameworks.tracing` alone


class Questions:
    """The half of `Resolver` that reads files, and that no plugin overrides."""

    def __init__(
        self, memo: Memo, catalog: Catalog, stub: Callable[[str], Unit], supplements: Supplements
    ) -> None:
        self.memo = memo
        self.catalog = catalog
        self.supplements = supplements
        self._stub = stub

    @cached_property
    def builtins(self) -> Unit:
        return self._stub(BUILTINS)

    def exists(self, path: str) -> bool:
        """Whether the platform has a source file or a manifest at a path."""
        return self.catalog.exists(path)

    def has_folder(self, folder: str) -> bool:
        """Whether a folder, given with its final slash, holds any such file."""
        return self.catalog.has_folder(folder)

    def folders_named(self, name: str) -> Sequence[str]:
        """All those folders whose last part is this, each with its final slash."""
        return self.catalog.folders_named(name)

    def paths_under(self, folder: str) -> Sequence[str]:
        """All such files in a folder and below it."""
        return self.catalog.paths_under(folder)

    def paths_ending(self, ending: str) -> Sequence[str]:
        """The paths whose last part, or last two, are these."""
        return self.catalog.paths_ending(ending)

    def paths_of(self, module: str) -> Sequence[str]:
        """The files of a module."""
        return self.catalog.paths_of(module)

    def manifest(self, path: str) -> str | None:
        """The text of a manifest."""
        return self.catalog.manifest(path)

    def is_file(self, module: str) -> bool:
        """Whether a module that was found is one file, and not a package of several."""
        return self.catalog.is_file(module)

    def unit(self, path: str) -> Unit:
        """A file that is known to exist."""
        return self.catalog.unit(path)

    def imported(self, unit: Unit, name: str) -> Ref:
        """The expression that a file imports under a name, or `UNKNOWN`."""
        self.catalog.record(unit.module, "", name)
        return unit.file.imports.get(name, UNKNOWN)

    def imports_of(self, unit: Unit) -> Mapping[str, Ref]:
        """All that a file imports by name."""
        self.catalog.record(unit.module, "", lookups.ALL_IMPORTS)
        return unit.file.imports

    def wildcards_of(self, unit: Unit) -> Sequence[Ref]:
        """The modules from which a file imports everything."""
        self.catalog.record(unit.module, "", lookups.WILDCARDS)
        return unit.file.wildcard_imports

    def noted(self, unit: Unit, key: str) -> Ref:
        """One of a file's `FileFacts.notes`, or `UNKNOWN`."""
        self.catalog.record(unit.module, lookups.NOTES, key)
        return unit.file.notes.get(key, UNKNOWN)

    def labelled(self, label: str, path: str = "") -> list[Symbol]:
        """The declarations that bear a label, in any file or in one."""
        return self.catalog.labelled(label, path)

    def nearest_labelled(self, label: str, unit: Unit) -> tuple[Symbol, ...]:
        """Of those, the ones in the file itself or in the closest folder."""
        return names.closest(self.catalog.labelled(label), unit)

    def closest(self, symbols: Sequence[Symbol], unit: Unit) -> tuple[Symbol, ...]:
        """Of some declarations, those in the file itself or in the closest folder."""
        return names.closest(symbols, unit)

    def declared(self, module: str, owner: str, name: str) -> tuple[Symbol, ...]:
        """The declarations of a plain name in a module: at its top level, or inside `owner`."""
        return self.catalog.declared(module, owner, name)

    def top_level(self, unit: Unit) -> list[Symbol]:
        """What a file's module declares at its top level."""
        names = self.catalog.declared_names(unit.module, "")
        return [symbol for name in names for symbol in self.declared(unit.module, "", name)]

    def member_names(self, owner: Symbol) -> list[str]:
        """The names of what a declaration holds, without what it inherits."""
        return self.catalog.declared_names(owner.unit.module, owner.declaration.id)

    def may_hold(self, owners: Iterable[Symbol], name: str) -> list[Symbol]:
        """Those of some declarations whose files give them a member, for one lookup in all."""
        self.memo.record(lookups.of_member(name))
        owners = tuple(owners)
        if len(owners) > _FEW_OWNERS:
            return list((self._by_member(owners) or {}).get(name, ()))
        return [o for o in owners if name in o.unit.members.get(o.declaration.id, ())]

    @remembered
    def _by_member(self, owners: tuple[Symbol, ...]) -> dict[str, list[Symbol]]:
        found: dict[str, list[Symbol]] = {}
        for owner in owners:
            for name in owner.unit.members.get(owner.declaration.id, ()):
                found.setdefault(name, []).append(owner)
        return found

    def library(self, module: str, name: str) -> Value:
        """What a framework's stub for a library's module declares under a name."""
        if module not in self.supplements.libraries:
            return None
        return names.offered(self._stub(module), name)
