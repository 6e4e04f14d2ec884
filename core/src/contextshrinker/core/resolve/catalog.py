"""One language's files and their declarations. Every question here is noted as a lookup."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from contextshrinker.core.facts import FileFacts, Ref, Trait
from contextshrinker.core.resolve import lookups
from contextshrinker.core.resolve.memo import Memo
from contextshrinker.core.resolve.values import Symbol, Unit

BUILTINS = "<builtins>"
_Members = dict[str, tuple[Symbol, ...]]
_Table = dict[str, _Members]  # by owner


class Catalog:
    def __init__(
        self,
        files: Mapping[str, Sequence[str]],
        load: Callable[[str], FileFacts],
        builtins: Callable[[], FileFacts],
    ) -> None:
        self.memo = Memo()
        self._files = files
        self._load = load
        self._builtins = builtins
        self._units: dict[str, Unit] = {}
        self._owners: dict[tuple[str, str], tuple[int, _Members]] = {}
        self._tables: dict[str, _Table] = {}

    # Paths

    def exists(self, path: str) -> bool:
        self.memo.basis.add(lookups.of_path(path))
        return path in self._files

    def has_folder(self, folder: str) -> bool:
        """Whether a folder, given with its final slash, holds any file of the language."""
        self.memo.basis.add(lookups.of_path(folder))
        return folder in self._folders

    def paths_ending(self, ending: str) -> Sequence[str]:
        """The paths whose last part, or last two, are these."""
        self.memo.basis.add(lookups.of_path(ending))
        return self._by_ending.get(ending, ())

    def manifest(self, path: str) -> str | None:
        self.memo.basis.add(lookups.of_manifest(path))
        return self.unit(path).facts.manifest if path in self._files else None

    def is_file(self, module: str) -> bool:
        """Whether a module that was found is one file, and not a package of several."""
        return module in self._files

    def paths_of(self, module: str) -> Sequence[str]:
        self.memo.basis.add(lookups.of_label(module))
        return self._paths(module)

    # Declarations

    def unit(self, path: str) -> Unit:
        if path not in self._units:
            is_builtin = path == BUILTINS
            facts = self._builtins() if is_builtin else self._load(path)
            self._units[path] = Unit(facts, is_builtin=is_builtin)
        return self._units[path]

    def declared(self, module: str, owner: str, name: str) -> tuple[Symbol, ...]:
        """The declarations of a name in a module: at its top level, or as members of `owner`."""
        shared, members = self._owners.get((module, owner)) or self._owner(module, owner)
        if module != BUILTINS:  # which never change
            self.memo.basis.add(shared ^ lookups.key_of(name))
        return members.get(name, ())

    def declared_names(self, module: str, owner: str) -> list[str]:
        self.note(module, owner, lookups.ALL_MEMBERS)
        return list(self._table(module).get(owner, ()))

    def imports_of(self, unit: Unit) -> Mapping[str, Ref]:
        self.note(unit.facts.module, "", lookups.ALL_IMPORTS)
        return unit.facts.imports

    def noted(self, unit: Unit, key: str) -> Ref:
        """One of a file's `FileFacts.notes`, or `UNKNOWN`."""
        self.note(unit.facts.module, lookups.NOTES, key)
        return unit.facts.notes.get(key, 0)

    def symbol(self, unit: Unit, declaration_id: str) -> Symbol:
        symbol = unit.symbols[declaration_id]
        self.note(unit.facts.module, symbol.declaration.owner, symbol.name)
        return symbol

    def labelled(self, label: str) -> list[Symbol]:
        """The declarations, in any file, that bear a label."""
        return [
            self.symbol(unit, each.id)
            for unit in map(self.unit, self.paths_of(label))
            for each in unit.facts.declarations
            if label in each.labels
        ]

    def nearest_labelled(self, label: str, unit: Unit) -> tuple[Symbol, ...]:
        """Of the declarations with a label, those in the file itself or in the closest folder."""
        return self.closest(self.labelled(label), unit)

    def closest(self, symbols: Sequence[Symbol], unit: Unit) -> tuple[Symbol, ...]:
        """Of some namesakes, those in the file itself or in the closest folder."""
        ranks = [(each.unit is unit, shared_depth(each.unit.path, unit.path)) for each in symbols]
        best = max(ranks, default=None)
        return tuple([each for each, rank in zip(symbols, ranks, strict=True) if rank == best])

    def note(self, module: str, owner: str, name: str) -> None:
        """Record that the answer being worked out depends on what a name means."""
        if module != BUILTINS:
            self.memo.basis.add(lookups.of_name(module, owner, name))

    def _owner(self, module: str, owner: str) -> tuple[int, _Members]:
        found = lookups.of_owner(module, owner), self._table(module).get(owner, {})
        self._owners[module, owner] = found
        return found

    def _paths(self, module: str) -> Sequence[str]:
        if module in self._files or module == BUILTINS:
            return (module,)
        return self._by_label.get(module, ())

    def _table(self, module: str) -> _Table:
        table = self._tables.get(module)
        if table is None:
            table = self._tables[module] = {}
            for path in self._paths(module):
                for symbol in self.unit(path).symbols.values():
                    if Trait.LOCAL not in symbol.declaration.traits:
                        members = table.setdefault(symbol.declaration.owner, {})
                        members[symbol.name] = (*members.get(symbol.name, ()), symbol)
        return table

    @cached_property
    def _by_label(self) -> dict[str, list[str]]:
        return self._group(self._files.__getitem__)

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        return self._group(lambda path: list(lookups.endings(path)))

    @cached_property
    def _folders(self) -> set[str]:
        innermost = {path[: path.rfind("/") + 1] for path in self._files}
        return {folder for each in innermost for folder in lookups.folders(each)}

    def _group(self, keys: Callable[[str], Sequence[str]]) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for path in sorted(self._files):
            for key in keys(path):
                groups[key].append(path)
        return groups


def shared_depth(path: str, other: str) -> int:
    """How many folders two paths have in common, to choose the nearer of two namesakes."""
    return len(set(lookups.folders(path)) & set(lookups.folders(other)))
