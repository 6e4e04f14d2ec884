"""The whole graph, packed in columns for a page to draw, and the files as search cuts them."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from attrs import frozen

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.facts import Kind
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import SUPER, EdgeKind
from contextshrinker.core.query.routes import routes_for
from contextshrinker.core.workspace.root import relative_path

if TYPE_CHECKING:
    from contextshrinker.core.search.index import SearchIndex

_LONGEST_TEXT = 240
_OVERRIDDEN_CALLS = """
MATCH (a:Symbol)-[r:CALLS]->(b:Symbol) WHERE EXISTS { MATCH (:Symbol)-[:OVERRIDES]->(b) }
RETURN DISTINCT a.id, b.id, r.evidence, r.receiver
"""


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
    routes: tuple[tuple[str, int], ...] = ()  # each with its handler
    fixed_calls: tuple[tuple[int, int, int], ...] = ()
    """The caller and callee of a call that not every override can take, and its receiver's type.

    That is -1 for a call of `super`.
    """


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
    routes = sorted(
        (f"{route.method} {route.path}".lstrip(), numbers[route.handler.id])
        for route in routes_for(snapshot, "")
        if route.handler.id in numbers
    )
    return Atlas(
        tuple(files), tuple(symbols), edges, tuple(routes), _fixed_calls(snapshot, numbers)
    )


def _fixed_calls(snapshot: Snapshot, numbers: dict[str, int]) -> tuple[tuple[int, int, int], ...]:
    ways = defaultdict(set)
    for caller, callee, evidence, receiver in snapshot.graph().stream(_OVERRIDDEN_CALLS):
        if caller in numbers and callee in numbers:
            way = -1 if evidence == SUPER else numbers.get(receiver)
            ways[numbers[caller], numbers[callee]].add(way)
    fixed = {pair: found for pair, found in ways.items() if None not in found}
    return tuple(sorted((*pair, way) for pair in fixed for way in fixed[pair] if way is not None))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
