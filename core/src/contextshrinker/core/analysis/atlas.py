"""The whole graph, packed in columns for a page to draw, and the files as search cuts them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from attrs import frozen

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.facts import Kind
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.workspace.root import relative_path

if TYPE_CHECKING:
    from contextshrinker.core.search.index import SearchIndex

_LONGEST_TEXT = 240


@frozen
class IndexedFile:
    file: str
    language: str  # empty for one that is only searched
    lines: int
    is_test: bool


@frozen
class Chunk:
    start_line: int
    end_line: int
    name: str  # of the definition that it is part of, if any
    source: str


@frozen
class Atlas:
    """Files are numbered from 0, and the symbols after them. Fields are left out."""

    files: tuple[IndexedFile, ...]
    symbols: tuple[tuple[int, str, str, int, int, str, str], ...]
    """The number of its file, its ID in there, its kind, line, last line, signature and doc."""
    edges: dict[str, tuple[int, ...]]  # for each kind: source, target, source, target...


def indexed_files(snapshot: Snapshot) -> list[IndexedFile]:
    return [
        IndexedFile(path, entry.language if entry.is_source else "", entry.lines, entry.is_test)
        for path, entry in sorted(snapshot.entries.items())
        if not entry.skipped
    ]


def chunks(snapshot: Snapshot, index: SearchIndex, path: str) -> list[Chunk]:
    path = relative_path(snapshot.folder.root, path)
    if path not in index.paths:
        raise ContextShrinkerError(f"{path or '.'} is not an indexed file.")
    number, lines = index.paths.index(path), snapshot.text(path).split("\n")
    found = []
    for chunk in range(*index.first_chunks[number : number + 2]):
        first, last = map(int, index.spans[chunk])
        found.append(Chunk(first, last, index.name_of(chunk), "\n".join(lines[first - 1 : last])))
    return found


def atlas(snapshot: Snapshot) -> Atlas:
    files = [each for each in indexed_files(snapshot) if each.language]
    numbers = {each.file: number for number, each in enumerate(files)}
    outlines = snapshot.outlines(numbers)
    symbols = []
    for number, file in enumerate(files):
        drawn = [each for each in outlines[file.file].declarations if each.kind is not Kind.FIELD]
        lines = (text.replace("\n", " ") for each in drawn for text in (each.signature, each.doc))
        texts = map(_short, lines)
        for each in drawn:
            numbers[f"{file.file}::{each.id}"] = len(numbers)
            place = number, each.id, each.kind.value, each.line, each.end_line
            symbols.append((*place, next(texts), next(texts)))
    edges = {}
    for kind in EdgeKind:
        query = f"MATCH (a:Symbol)-[:{kind.name}]->(b:Symbol) RETURN DISTINCT a.id, b.id"
        pairs = sorted(
            (numbers[source], numbers[target])
            for source, target in snapshot.graph().stream(query)
            if source in numbers and target in numbers
        )
        edges[kind.value] = tuple(number for pair in pairs for number in pair)
    return Atlas(tuple(files), tuple(symbols), edges)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
