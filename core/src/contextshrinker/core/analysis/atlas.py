"""The whole graph, packed in columns for a page to draw, and the files as search cuts them."""

from __future__ import annotations

from collections import defaultdict
from itertools import chain
from typing import TYPE_CHECKING

from attrs import frozen

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.facts import Kind
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import SUPER, EdgeKind
from contextshrinker.core.query.routes import routes_for
from contextshrinker.core.query.symbols import symbols_in
from contextshrinker.core.workspace.root import relative_path

if TYPE_CHECKING:
    from contextshrinker.core.search.index import SearchIndex

_LONGEST_TEXT = 240
_RUNNING = EdgeKind.CALLS, EdgeKind.SENDS, EdgeKind.OVERRIDES
_EDGES = "MATCH (a:Symbol)-[:{}]->(b:Symbol) RETURN DISTINCT a.id, b.id"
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
    """Files are numbered from 0, and the symbols after them.

    A field is left out unless it uses something, or is called.
    """

    files: tuple[IndexedFile, ...]
    symbols: tuple[tuple[int, str, str, int, int, str, str], ...]
    """The number of its file, its ID in there, its kind, line, last line, signature and doc."""
    edges: dict[str, tuple[int, ...]]  # for each kind: source, target, source, target...
    routes: tuple[tuple[str, int], ...] = ()  # each with its handler
    fixed_calls: tuple[tuple[int, int, int], ...] = ()
    """The caller and callee of a call that not every override can take, and its receiver's type.

    That is -1 for a call of `super`.
    """
    test_code: tuple[int, ...] = ()  # the symbols that are for tests, in a file that is not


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
    files = [file for file in indexed_files(snapshot) if file.language]
    numbers = {file.file: number for number, file in enumerate(files)}
    graph = snapshot.graph()
    pairs = {kind: list(graph.stream(_EDGES.format(kind.name))) for kind in EdgeKind}
    active = {source for found in pairs.values() for source, _ in found}
    active |= {target for kind in _RUNNING for _, target in pairs[kind]}
    symbols, test_code = [], []
    for number, file in enumerate(files):
        outline = snapshot.outlines([file.file])[file.file]
        docs = {declared.id: declared.doc for declared in outline.declarations}
        for symbol in symbols_in(snapshot, file.file):  # an outline lacks the inline handlers
            if symbol.kind == Kind.FIELD and symbol.id not in active:
                continue
            if symbol.is_test and not file.is_test:
                test_code.append(len(numbers))
            numbers[symbol.id] = len(numbers)
            own = symbol.id.removeprefix(f"{file.file}::")
            texts = _short(symbol.signature), _short(docs.get(own, ""))
            symbols.append((number, own, symbol.kind, symbol.line, symbol.end_line, *texts))
    edges = {}
    for kind, found in pairs.items():
        numbered = sorted(
            (numbers[source], numbers[target])
            for source, target in found
            if source in numbers and target in numbers
        )
        edges[kind.value] = tuple(chain.from_iterable(numbered))
    routes = sorted(
        (f"{route.method} {route.path}".lstrip(), numbers[route.handler.id])
        for route in routes_for(snapshot, "")
        if route.handler.id in numbers
    )
    fixed_calls = _fixed_calls(snapshot, numbers)
    return Atlas(tuple(files), tuple(symbols), edges, tuple(routes), fixed_calls, tuple(test_code))


def _fixed_calls(snapshot: Snapshot, numbers: dict[str, int]) -> tuple[tuple[int, int, int], ...]:
    ways = defaultdict(set)
    for caller, callee, evidence, receiver in snapshot.graph().stream(_OVERRIDDEN_CALLS):
        if caller in numbers and callee in numbers:
            way = -1 if evidence == SUPER else numbers.get(receiver)
            ways[numbers[caller], numbers[callee]].add(way)
    fixed = {pair: found for pair, found in ways.items() if None not in found}
    return tuple(sorted((*pair, way) for pair in fixed for way in fixed[pair] if way is not None))


def _short(text: str) -> str:
    text = text.replace("\n", " ")
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
