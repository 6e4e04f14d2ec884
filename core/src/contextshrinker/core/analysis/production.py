"""The part of the graph that is not a test, generated or vendored, loaded once for all findings."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS, Declaration, Kind, Trait
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import Symbol
from contextshrinker.core.query.symbols import declared, top_level
from contextshrinker.core.store.graph import Graph

_BOILERPLATE = re.compile(
    r"(?i)(^|/)(migrations?|migrate|alembic|icons?|components/ui|ui/components)/|icons?\.\w+x$"
    r"|(^|/)(database/factories|seeders|seeds|mysql|postgres(ql)?|sqlite3?)/|\.sql$"
)
_VENDORED = re.compile(
    r"(?i)(^|/)(vendor(ed)?|third[_-]?party|bower_components|_static|_site)/"
    r"|(^|/)(static|public|wwwroot)/(.*/)?(libs?|vendors|plugins)/.*\.js$"
)
_BUNDLE_LINES, _BUNDLE_WIDTH = 1000, 80
_BANNER = re.compile(r"/\*!|@license|@preserve")
_LICENCE = re.compile(r"\b(LICEN[CS]E|COPYING)\b")
_BUNDLER = re.compile(r"__webpack_require__|define\.amd|//# sourceMappingURL=")
_SERVED = re.compile(r"(^|/)(static|public|assets|wwwroot|webapp)/")
_FILES = "MATCH (s:Symbol) WHERE s.line = 0 AND NOT s.is_test AND NOT s.is_generated RETURN s.id"
_ENTRIES = """
MATCH (s:Symbol) WHERE s.is_entry AND NOT s.is_test AND NOT s.is_generated
RETURN s.id, s.file, s.name, s.line, s.end_line ORDER BY s.id
"""
_EDGES = (
    "(s:Symbol)-[r:{}]->(o:Symbol)",
    "s.id, o.id, o.file, s.line + r.line_offset, r.evidence",
)


class Dependency(NamedTuple):
    """An edge that leaves production code. Its target may be a test's, or generated."""

    source: str
    target: str
    target_file: str
    line: int  # the first
    evidence: str


def _dependencies(graph: Graph, kind: EdgeKind, sources: Collection[str]) -> list[Dependency]:
    pattern, returns = _EDGES
    rows = graph.for_each(pattern.format(kind.name), returns, sources)
    first: dict[tuple[str, str, str], Dependency] = {}
    for edge in sorted(map(Dependency._make, rows)):
        if edge.source != edge.target:
            first.setdefault((edge.source, edge.target, edge.evidence), edge)
    return list(first.values())


class _Edges(dict[EdgeKind, list[Dependency]]):
    """Loads each kind when it is first read, so that workers need not wait for the calls."""

    def __init__(self, graph: Graph, sources: Collection[str]) -> None:
        self._graph, self._sources = graph, sources

    def __missing__(self, kind: EdgeKind) -> list[Dependency]:
        return self.setdefault(kind, _dependencies(self._graph, kind, self._sources))


def _is_vendored(snapshot: Snapshot, path: str, forks: tuple[str, ...]) -> bool:
    """By its folder, or as a script with a library's banner or a bundler's marks or full lines."""
    if _VENDORED.search(path):
        return True
    if path.startswith(forks) and "Copyright" in snapshot.text(path)[:500]:
        return True
    lines = snapshot.entries[path].lines
    is_long = lines >= _BUNDLE_LINES
    if not path.endswith(".js") or not (is_long or _SERVED.search(path)):
        return False
    text = snapshot.text(path)
    is_bundle = _BUNDLER.search(text) or (is_long and len(text) > lines * _BUNDLE_WIDTH)
    return bool(is_bundle or _BANNER.search(text, 0, 500))


def _forks(snapshot: Snapshot) -> tuple[str, ...]:
    """The inner folders that have a licence of their own, and are no package of the project."""
    licensed, packages = set(), {""}
    for path, entry in snapshot.entries.items():
        folder, _, name = path.rpartition("/")
        if entry.language and not entry.is_source:
            packages.add(folder)
        elif not entry.is_source and _LICENCE.search(name):
            licensed.add(folder)
    return tuple(f"{folder}/" for folder in licensed - packages if "/" in folder)


class Production:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        graph = snapshot.graph()
        paths = (path for (path,) in graph.run(_FILES))
        forks = _forks(snapshot)
        self.files: list[str] = sorted(p for p in paths if not _is_vendored(snapshot, p, forks))
        self.file_of = {path: path for path in self.files}
        self.declarations: dict[str, Declaration] = {}
        outlines = snapshot.outlines(self.files)
        self.modules = {path: outlines[path].module for path in self.files}
        for path in self.files:
            for each in outlines[path].declarations:
                if Trait.TEST_CODE not in each.traits:
                    self.file_of[f"{path}::{each.id}"] = path
                    self.declarations[f"{path}::{each.id}"] = each
        # An inline handler, as in `app.get("/", () => ...)`, is in the graph but in no outline.
        for id, path, name, first, last in graph.stream(_ENTRIES):
            if id not in self.file_of and path in self.file_of:
                own = id.removeprefix(f"{path}::")
                self.file_of[id] = path
                self.declarations[id] = Declaration(
                    own, name, "", Kind.FUNCTION, first, first, last, traits=(Trait.ENTRY,)
                )
        self.edges = _Edges(graph, self.file_of)
        self._within: dict[tuple[EdgeKind, ...], list[tuple[str, str]]] = {}
        self.functions = {
            id: each
            for id, each in self.declarations.items()
            if each.kind in CALLABLE_KINDS and Trait.ABSTRACT not in each.traits
        }

        types = {
            (self.modules[self.file_of[id]], each.id): id
            for id, each in self.declarations.items()
            if each.kind in TYPE_KINDS
        }
        self.owners: dict[str, str] = {}
        self.members: defaultdict[str, list[Declaration]] = defaultdict(list)
        for id, each in self.declarations.items():
            path = self.file_of[id]
            owner: str | None = f"{path}::{each.owner}"
            if owner not in self.declarations:  # a method may be apart from its type
                owner = types.get((self.modules[path], each.owner))
            if owner and owner != id:
                self.owners[id] = owner
                if Trait.LOCAL not in each.traits:
                    self.members[owner].append(each)

    def is_boilerplate(self, id: str) -> bool:
        """Constructors, migrations, seeds, SQL dialects, icons and a UI kit repeat by design."""
        is_constructor = self.declarations[id].kind is Kind.CONSTRUCTOR
        return is_constructor or self.file_of[id] in self._boilerplate_files

    @cached_property
    def _boilerplate_files(self) -> set[str]:
        return set(filter(_BOILERPLATE.search, self.files))

    def heading(self, id: str) -> str:
        """A declaration's comment and annotations, and the line of its name."""
        declaration, lines = self.declarations[id], self.snapshot.text(self.file_of[id]).split("\n")
        return "\n".join(lines[declaration.start_line - 1 : declaration.line])

    def within(self, *kinds: EdgeKind) -> list[tuple[str, str]]:
        """The distinct edges that also end in production code, in a fixed order."""
        if kinds not in self._within:
            pairs = [edge[:2] for kind in kinds for edge in self.edges[kind]]
            self._within[kinds] = [pair for pair in dict.fromkeys(pairs) if pair[1] in self.file_of]
        return self._within[kinds]

    def symbol(self, id: str) -> Symbol:
        if id in self.declarations:
            return declared(self.snapshot, self.file_of[id], self.declarations[id])
        return top_level(self.snapshot, id)
