"""The part of the graph that is neither a test nor generated, loaded once for all the findings."""

import re
from collections import defaultdict
from typing import NamedTuple

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS, Declaration, Trait
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import Symbol
from contextshrinker.core.query.symbols import declared, top_level

_BOILERPLATE = re.compile(
    r"(?i)(^|/)(migrations?|migrate|alembic|icons?|components/ui)/|icons?\.\w+x$"
)
_FILES = "MATCH (s:Symbol) WHERE s.line = 0 AND NOT s.is_test AND NOT s.is_generated RETURN s.id"
_EDGES = """
MATCH (a:Symbol)-[r:{}]->(b:Symbol) WHERE NOT a.is_test AND NOT a.is_generated AND a.id <> b.id
RETURN a.id, b.id, b.file, min(a.line + r.line_offset), r.evidence
"""


class Dependency(NamedTuple):
    """An edge that leaves production code. Its target may be a test's, or generated."""

    source: str
    target: str
    target_file: str
    line: int  # the first
    evidence: str


class Production:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        graph = snapshot.graph()
        self.files: list[str] = sorted(path for (path,) in graph.run(_FILES))
        self.edges = {
            kind: sorted(map(Dependency._make, graph.stream(_EDGES.format(kind.name))))
            for kind in EdgeKind
        }
        self.file_of = {path: path for path in self.files}
        self.declarations: dict[str, Declaration] = {}
        outlines = snapshot.outlines(self.files)
        self.modules = {path: outlines[path].module for path in self.files}
        for path in self.files:
            for each in outlines[path].declarations:
                if Trait.TEST_CODE not in each.traits:
                    self.file_of[f"{path}::{each.id}"] = path
                    self.declarations[f"{path}::{each.id}"] = each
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
        """Migrations, icons and a copied UI kit repeat themselves by design, and are not edited."""
        return _BOILERPLATE.search(self.file_of[id]) is not None

    def within(self, *kinds: EdgeKind) -> list[tuple[str, str]]:
        """The distinct edges that also end in production code, in a fixed order."""
        pairs = (each[:2] for kind in kinds for each in self.edges[kind])
        return [pair for pair in dict.fromkeys(pairs) if pair[1] in self.file_of]

    def symbol(self, id: str) -> Symbol:
        if id in self.declarations:
            return declared(self.snapshot, self.file_of[id], self.declarations[id])
        return top_level(self.snapshot, id)
