"""Turns rows of the graph, and cached declarations, into symbols."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from contextshrinker.core.facts import Declaration, Trait
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Symbol
from contextshrinker.core.registry import installed
from contextshrinker.core.store.records import load_symbols
from contextshrinker.core.store.schema import FILE, SymbolRow

_COLUMNS = "id", "qualified_name", "kind", "file", "line", "start_line", "end_line", "signature"
_of_row = attrgetter(*_COLUMNS, "is_test")


def columns(node: str) -> str:
    """What a query must return of a node for `to_symbol`."""
    return ", ".join(f"{node}.{column}" for column in (*_COLUMNS, "is_test"))


def to_symbol(row: Sequence[Any]) -> Symbol:
    id, name, kind, file, line, start, end, signature, is_test = row
    return Symbol(id, name or "", kind, file, line, start, end, signature or "", is_test)


def declared(snapshot: Snapshot, path: str, each: Declaration) -> Symbol:
    return Symbol(
        f"{path}::{each.id}",
        each.qualified_name,
        each.kind.value,
        path,
        each.line,
        each.start_line,
        each.end_line,
        each.signature,
        snapshot.entries[path].is_test or Trait.TEST_CODE in each.traits,
    )


def declaration_of(snapshot: Snapshot, path: str, id: str) -> Declaration | None:
    return snapshot.declarations(path).get(id[len(path) + 2 :])


def bearing(snapshot: Snapshot, name: str) -> list[Symbol]:
    """The declarations with a bare name."""
    rows = snapshot.graph().for_each("(o:Symbol)-[:NAMED]->(s:Name)", columns("o"), [name])
    return list(map(to_symbol, rows))


def symbols_in(snapshot: Snapshot, path: str) -> list[Symbol]:
    """A file's declarations in order, each before those that it encloses."""
    with snapshot.folder.blobs() as blobs:
        rows = load_symbols(blobs, snapshot.entries[path].graph)
    return _outermost_first(rows)


def symbols_within(snapshot: Snapshot, outer: Collection[Symbol]) -> list[Symbol]:
    """What some declarations enclose, at any depth."""
    ids, inner = {symbol.id for symbol in outer}, []
    with snapshot.folder.blobs() as blobs, blobs.reading():
        for path in {symbol.file for symbol in outer}:
            rows = load_symbols(blobs, snapshot.entries[path].graph)
            inner += [row for row in rows if not ids.isdisjoint(enclosing_ids(row.id, path))]
    return _outermost_first(inner)


def _outermost_first(rows: Iterable[SymbolRow]) -> list[Symbol]:
    found = (to_symbol(_of_row(row)) for row in rows)
    return sorted(found, key=lambda symbol: (symbol.start_line, -symbol.end_line, symbol.line))


def enclosing_ids(id: str, path: str) -> Iterator[str]:
    """The nearest first. A few may be cut inside a parameter's type, and are the ID of nothing."""
    while len(id := id.rpartition(".")[0]) > len(path) + 2:
        yield id


def top_level(snapshot: Snapshot, path: str) -> Symbol:
    entry = snapshot.entries[path]
    return Symbol(path, "", FILE, path, 0, 1, entry.lines, "", entry.is_test)


def innermost(symbols: Iterable[Symbol], line: int) -> Symbol | None:
    around = (each for each in symbols if each.start_line <= line <= each.end_line)
    return min(around, key=lambda each: each.end_line - each.start_line, default=None)


def bare_name(symbol: Symbol) -> str:
    return symbol.name.rpartition(".")[2]


def word_of(symbol: Symbol) -> str:
    """What grep would be given to find it: its name without a sigil, or a file's stem."""
    if symbol.kind == FILE:
        return symbol.file.rpartition("/")[2].partition(".")[0]
    return bare_name(symbol).lstrip("#$")


def same_platform(language: str, other: str) -> bool:
    """Whether code in one language can name the declarations of the other."""
    languages = installed().languages
    return language == other or languages[language].platform == languages[other].platform


def in_order(symbol: Symbol) -> tuple[bool, str, int, str]:
    """Production code first, then by place."""
    return symbol.is_test, symbol.file, symbol.line, symbol.id
