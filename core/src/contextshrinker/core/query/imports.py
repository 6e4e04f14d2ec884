"""Finds the code that may use a dependency's name, by following our own imports alone."""

import re
from collections import defaultdict
from collections.abc import Collection, Container
from itertools import islice

from msgspec.msgpack import encode

from contextshrinker.core.facts import (
    UNKNOWN,
    FileFacts,
    Kind,
    Op,
)
from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.index.jobs.libraries import UNNAMED, FileUses, LibraryUse, LibraryUses
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import Neighbor, Symbol
from contextshrinker.core.query.lines import lines_with
from contextshrinker.core.query.packages import dotted
from contextshrinker.core.query.symbols import columns, in_order, to_symbol
from contextshrinker.core.registry import installed
from contextshrinker.core.store.records import load_facts

_FILES_SAMPLED = 20  # to see where a short name is imported from
_MOST_NAMES = 100  # handed on, past which a file is sooner followed whole than again for each
_IMPORTING = re.compile(r"\b(?:import|use)\b").search
_DEPENDENTS = (
    "MATCH (o:Symbol)-[:IMPORTS|CALLS|REFERENCES|EXTENDS]->(s:Symbol) "
    "WHERE s.file IN $files RETURN DISTINCT o.file"
)


class Imports:
    def __init__(self, indexer: Indexer, snapshot: Snapshot) -> None:
        self._indexer, self._snapshot = indexer, snapshot

    def is_package_of(self, name: str, ours: Collection[Symbol]) -> bool:
        """Whether a file that has a variable of this name also imports a package of it."""
        snapshot = self._snapshot
        paths = {symbol.file for symbol in ours if symbol.kind == Kind.VARIABLE}
        if not (paths and _is_package(name)):
            return False
        with snapshot.folder.blobs() as blobs:
            files = (load_facts(blobs, snapshot.entries[path]) for path in paths)
            return any(_imports_package(name, facts) for facts in files)

    def unaliased(self, name: str) -> str:
        """`np.array` is `numpy.array` where our code has `import numpy as np`."""
        first, dot, rest = name.partition(".")
        snapshot = self._snapshot
        paths = snapshot.holders([first])[first] if dot and first.isidentifier() else ()
        entries = [entry for path in paths if (entry := snapshot.entries[path]).has_facts]
        with snapshot.folder.blobs() as blobs:
            for entry in entries[:_FILES_SAMPLED]:
                if module := _module_called(first, load_facts(blobs, entry)):
                    return f"{module}.{rest}"
        return name

    def uses(self, name: str, settled: Container[str] = ()) -> list[LibraryUse]:
        """In the files that spell its last word, and in those that get it from another of ours.

        They may do so under a new name, or as a value that a package made, as in `db = Database()`.
        """
        spellers = [path for path in self._spellers(name) if path not in settled]
        files = self._read(spellers, name, set())
        uses = {file.path: file.uses for file in files}
        handed: defaultdict[str, set[str]] = defaultdict(set)
        read_whole: set[str] = set()
        while givers := {f.path: f.handed for f in files if not f.handed <= handed[f.path]}:
            for path, names in givers.items():
                handed[path] |= names
            read_whole.update(file.path for file in files if file.is_whole)
            rows = self._snapshot.graph().run(_DEPENDENTS, files=sorted(givers))
            takers, taken = {path for (path,) in rows} - read_whole, set().union(*handed.values())
            if UNNAMED in taken or len(taken) > _MOST_NAMES:
                taken = {UNNAMED}
            files = self._read(sorted(takers), name, taken)
            uses |= {file.path: file.uses for file in files}
        return [use for path in sorted(uses) for use in uses[path]]

    def sampled_uses(self, name: str) -> list[LibraryUse]:
        """In a few files, of which those that import the name come first."""
        word, text_of = last_word(name), self._snapshot.text
        spellers = self._spellers(name)
        importers = (path for path in spellers if _imports(word, text_of(path)))
        paths = list(dict.fromkeys([*islice(importers, _FILES_SAMPLED), *spellers]))
        files = self._read(paths[:_FILES_SAMPLED], name, set())
        return [use for file in files for use in file.uses]

    def _spellers(self, name: str) -> list[str]:
        snapshot, word = self._snapshot, last_word(name)
        paths = snapshot.holders([word])[word] if word else ()
        return [path for path in paths if snapshot.entries[path].graph]

    def _read(self, paths: list[str], name: str, taken: set[str]) -> list[FileUses]:
        if not paths:
            return []
        snapshot = self._snapshot
        entries = encode({p: entry for p, entry in snapshot.entries.items() if entry.has_facts})
        languages = installed().languages.items()
        patterns = {key: origin_pattern(name, language.prelude) for key, language in languages}
        asked = patterns, last_word(name), _is_package(name)
        job = LibraryUses(snapshot.folder, entries, *asked, taken)
        return [file for batch in self._indexer.spread(job, paths) for file in batch]

    def neighbors(self, uses: list[LibraryUse]) -> list[Neighbor]:
        lines = defaultdict(set)
        for use in uses:
            lines[use.source, EdgeKind.CALLS if use.is_call else EdgeKind.REFERENCES].add(use.line)
        rows = self._snapshot.graph().for_each("(s:Symbol)", columns("s"), {id for id, _ in lines})
        symbols = {symbol.id: symbol for symbol in map(to_symbol, rows)}
        users = [
            Neighbor(symbols[id], kind.value, tuple(sorted(numbers)))
            for (id, kind), numbers in lines.items()
            if id in symbols
        ]
        return sorted(users, key=lambda user: (*in_order(user.symbol), user.relation))


def origin_pattern(name: str, prelude: Collection[str] = ()) -> str:
    """Fits the origins that spell a name, or something under it. A call's result is not.

    A name in a module of the prelude is spelt without it too, as `String` for `java.lang.String`.
    """
    full = dotted(name)
    first = full.partition(".")[0]
    # `mux.Router` is short for `example.org/mux.Router`, and `Parser` has a package.
    before = r"(?:[^?@].*/|\w+:)?" if first.islower() else r"(?:[^?].*\.)?"
    short = [full.removeprefix(f"{module}.") for module in prelude if full.startswith(f"{module}.")]
    return "|".join([before + _spelling(full), *map(_spelling, short)])


def _spelling(name: str) -> str:
    first, *steps = name.split(".")
    rest = "".join(rf"(?:\(\))?[./]{re.escape(step)}" for step in steps)
    instance = r"(?:\(\))?" if first.islower() and not steps else ""  # a package may be called
    return rf"{re.escape(first)}(?:[./]v\d+|\.default)?{rest}(?:{instance}[./].*)?"


def last_word(name: str) -> str:
    return re.split(r"\W", dotted(name))[-1]


def _imports(word: str, text: str) -> bool:
    return any(_IMPORTING(line.text) for line in lines_with(word, text).values())


def _is_package(name: str) -> bool:
    """Whether it reads as a whole one, such as `flask` or `@scope/kit`, and no name in it."""
    return name.islower() and "." not in dotted(name).rpartition("/")[2]


def _imports_package(name: str, facts: FileFacts) -> bool:
    modules = (text for op, text, _ in facts.expressions if op == Op.MODULE)
    return any(re.split("[./]", module)[0] == name for module in modules)


def _module_called(alias: str, facts: FileFacts) -> str:
    """The package that a file imports whole, or by its default, under another name."""
    op, text, operands = facts.expressions[facts.imports.get(alias, UNKNOWN)]
    if op == Op.MEMBER and text == "default":
        op, text, _ = facts.expressions[operands[0]]
    return text if op == Op.MODULE and re.match(r"[\w@]", text) else ""
