"""The files of one platform, and their declarations. Every question here records its lookup."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import itemgetter

from contextshrinker.core.facts import Extension, Trait
from contextshrinker.core.resolve import lookups
from contextshrinker.core.resolve.memo import Memo
from contextshrinker.core.resolve.values import Symbol, Unit

_Members = dict[str, tuple[Symbol, ...]]
_Table = dict[str, _Members]  # by owner
_LOCAL = Trait.LOCAL


class Catalog:
    """`files` maps each path to its labels. A file is loaded when a question first reaches it."""

    def __init__(
        self, memo: Memo, files: Mapping[str, Sequence[str]], load: Callable[[str], Unit]
    ) -> None:
        self._record = memo.record
        self._files = files
        self._load = load
        self._units: dict[str, Unit] = {}
        self._stubs: set[str] = set()  # they never change, so no lookup in them is recorded
        self._owners: dict[tuple[str, str], tuple[int | None, _Members]] = {}
        self._tables: dict[str, _Table] = {}

    def add_stub(self, unit: Unit) -> None:
        self._units[unit.path] = unit
        self._stubs.add(unit.path)

    def clear(self) -> None:
        for unit in self._units.values():
            unit.by_id.clear()
            unit.expressions = ()
        vars(self).clear()

    # Paths

    def exists(self, path: str) -> bool:
        self._record(lookups.of_path(path))
        return path in self._files

    def has_folder(self, folder: str) -> bool:
        self._record(lookups.of_path(folder))
        return folder in self._folders

    def folders_named(self, name: str) -> Sequence[str]:
        self._record(lookups.of_folders(name))
        return self._folders_by_name.get(name, ())

    def paths_under(self, folder: str) -> Sequence[str]:
        if not self.has_folder(folder):
            return ()
        paths, prefix = self._sorted_paths, itemgetter(slice(len(folder)))
        return paths[bisect_left(paths, folder) : bisect_right(paths, folder, key=prefix)]

    def paths_ending(self, ending: str) -> Sequence[str]:
        self._record(lookups.of_path(ending))
        return self._by_ending.get(ending, ())

    def manifest(self, path: str) -> str | None:
        self._record(lookups.of_manifest(path))
        return self.unit(path).file.manifest if path in self._files else None

    def is_file(self, module: str) -> bool:
        return module in self._files

    def paths_of(self, label: str) -> Sequence[str]:
        self._record(lookups.of_label(label))
        return self._paths(label)

    # Declarations

    def unit(self, path: str) -> Unit:
        if path not in self._units:
            self._units[path] = self._load(path)
        return self._units[path]

    def declared(self, module: str, owner: str, name: str) -> tuple[Symbol, ...]:
        owner_key, members = self._owners.get((module, owner)) or self._owner(module, owner)
        if owner_key is not None:
            self._record(owner_key ^ lookups.of_word(name))
        return members.get(name, ())

    def declared_names(self, module: str, owner: str) -> list[str]:
        self.record(module, owner, lookups.ALL_MEMBERS)
        return list(self._table(module).get(owner, ()))

    def symbol(self, unit: Unit, declaration_id: str) -> Symbol:
        symbol = unit.by_id[declaration_id]
        self.record(unit.module, symbol.declaration.owner, symbol.name)
        return symbol

    def labelled(self, label: str, path: str = "") -> list[Symbol]:
        self._record(lookups.of_bearers(label))
        paths = self.paths_of(label)
        return [
            unit.by_id[declaration_id]
            for unit in map(self.unit, [path] if path else paths)
            for declaration_id in unit.by_label.get(label, ())
        ]

    def extensions(self, label: str) -> Iterator[tuple[Unit, Extension]]:
        self._record(lookups.of_bearers(label))
        for unit in map(self.unit, self.paths_of(label)):
            yield from ((unit, extension) for extension in unit.extensions[label])

    def record(self, module: str, owner: str, name: str) -> None:
        """Record that the answer being worked out depends on what a name means."""
        if module not in self._stubs:
            self._record(lookups.of_owner(module, owner) ^ lookups.of_word(name))

    def _owner(self, module: str, owner: str) -> tuple[int | None, _Members]:
        key = None if module in self._stubs else lookups.of_owner(module, owner)
        found = self._owners[module, owner] = key, self._table(module).get(owner, {})
        return found

    def _paths(self, module: str) -> Sequence[str]:
        if module in self._files or module in self._stubs:
            return (module,)
        return self._by_label.get(module, ())

    def _table(self, module: str) -> _Table:
        table = self._tables.get(module)
        if table is None:
            table = self._tables[module] = {}
            for path in self._paths(module):
                for symbol in self.unit(path).by_id.values():
                    if _LOCAL not in symbol.declaration.traits:
                        members = table.setdefault(symbol.declaration.owner, {})
                        members[symbol.name] = (*members.get(symbol.name, ()), symbol)
        return table

    @cached_property
    def _sorted_paths(self) -> list[str]:
        return sorted(self._files)

    @cached_property
    def _by_label(self) -> dict[str, list[str]]:
        return self._group(self._files.__getitem__)

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        return self._group(lookups.endings)

    @cached_property
    def _folders(self) -> set[str]:
        innermost = {path[: path.rfind("/") + 1] for path in self._files}
        return {folder for inner in innermost for folder in lookups.folders(inner)}

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for folder in sorted(self._folders - {""}):
            by_name[folder.split("/")[-2]].append(folder)
        return by_name

    def _group(self, keys: Callable[[str], Iterable[str]]) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for path in self._sorted_paths:
            for key in keys(path):
                groups[key].append(path)
        return groups
