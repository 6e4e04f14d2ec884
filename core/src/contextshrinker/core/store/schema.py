"""The graph's tables, and the rows that one file gives them.

There is an edge for each line on which one symbol uses another. It holds that line as an offset
from the line of its source, so that inserting a line above a function rewrites none of its edges.
(A list of lines would be smaller, but Kùzu mixes up the lists of a table that it has deleted from.)
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contextshrinker.core.facts import FileFacts, Role, Trait
from contextshrinker.core.links import (
    STATIC,
    EdgeKind,
    Link,
    Naming,
    Unresolved,
    is_frameworks_reference,
)
from contextshrinker.core.ports import Joined

FILE = "file"  # the kind of the symbol that stands for a file's top level
_LONGEST_SIGNATURE = 2000  # Kùzu refuses a string of 256 kB


class SymbolRow(NamedTuple):
    id: str
    name: str
    qualified_name: str
    kind: str
    file: str
    language: str
    line: int
    start_line: int
    end_line: int
    signature: str
    is_test: bool
    is_generated: bool
    is_private: bool = False
    is_entry: bool = False
    is_runnable: bool = False  # a test that a runner can run by itself


class Relation(NamedTuple):
    """A table of edges that start at a symbol."""

    target: str
    columns: dict[str, str]


_EDGE = Relation("Symbol", {"line_offset": "INT32", "evidence": "STRING"})
_TYPES = {str: "STRING", int: "INT32", bool: "BOOLEAN"}

INHERITANCE = ("EXTENDS", "IMPLEMENTS", "OVERRIDES")
"""Files other than that of its source can give such an edge, so each gives a row of its own."""
_SENT = ("SENDS", "MAY_SEND")
NODES = {
    "Symbol": {column: _TYPES[kind] for column, kind in SymbolRow.__annotations__.items()},
    "Name": {"id": "STRING"},
}
RELATIONS = {
    **{kind.name: _EDGE for kind in EdgeKind},
    "CALLS": Relation("Symbol", _EDGE.columns | {"receiver": "STRING"}),
    **dict.fromkeys(INHERITANCE, Relation("Symbol", _EDGE.columns | {"file": "STRING"})),
    **dict.fromkeys(_SENT, Relation("Symbol", _EDGE.columns | {"via": "STRING"})),
    "ROUTES": Relation("Symbol", {"line_offset": "INT32", "route": "STRING"}),
    "NAMED": Relation("Name", {}),
    "UNRESOLVED": Relation(
        "Name",
        {"line_offset": "INT32", "role": "STRING", "arguments": "INT32", "is_member": "BOOLEAN"},
    ),
}

Row: TypeAlias = tuple[Any, ...]
Rows: TypeAlias = defaultdict[str, list[Row]]
"""Rows by table. Those of `Name` are left out: they are the targets of the edges that need them."""


class FileGraph(Struct, array_like=True, gc=False):
    """One file's share of the graph. The first symbol is the file itself."""

    symbols: list[SymbolRow]
    links: list[Link] = []
    unresolved: list[Unresolved] = []
    namings: list[Naming] = []  # they have no rows


class Settled(Struct, frozen=True, array_like=True, gc=False):
    """A language server's answer for one site. With no link, and not external, it did not know."""

    site: Unresolved
    links: tuple[Link, ...] = ()
    external: bool = False  # it means none of our declarations


def symbol_rows(facts: FileFacts, lines: int) -> list[SymbolRow]:
    path, language = facts.path, facts.language
    flags = facts.is_test, facts.is_generated
    name = path.rpartition("/")[2]
    rows = {"": SymbolRow(path, name, "", FILE, path, language, 0, 1, lines, "", *flags)}
    test_code, private, entry, test = Trait.TEST_CODE, Trait.PRIVATE, Trait.ENTRY, Trait.TEST
    for declared in facts.declarations:
        traits = declared.traits
        rows[declared.id] = SymbolRow(
            f"{path}::{declared.id}",
            declared.name,
            declared.qualified_name,
            declared.kind,
            path,
            language,
            declared.line,
            declared.start_line,
            declared.end_line,
            declared.signature[:_LONGEST_SIGNATURE],
            facts.is_test or test_code in traits,
            facts.is_generated,
            private in traits,
            entry in traits,
            test in traits,
        )
    return list(rows.values())


def add_rows(rows: Rows, graph: FileGraph, answers: Sequence[Settled], joined: Joined) -> None:
    """Add one file's rows: its links, a language server's answers, and its share of the join."""
    path = graph.symbols[0].id
    line_of = {symbol.id: symbol.line for symbol in graph.symbols}
    rows["Symbol"] += graph.symbols
    rows["NAMED"] += [(symbol.id, symbol.name) for symbol in graph.symbols[1:] if symbol.name]
    rows["ROUTES"] += {(path, route.handler, route.line, route.route) for route in joined.routes}

    answered = [link for answer in answers for link in answer.links]
    tables = [(_TABLES[link.kind], link) for link in (*answered, *joined.links, *graph.links)]
    tables += [("MAY_SEND", link) for link in joined.possible]
    edges: defaultdict[str, dict[Row, Link]] = defaultdict(dict)
    for table, link in tables:
        known, start = edges[table], line_of.get(link.source, 0)
        for line in link.lines or (start,):
            edge = link.source, link.target, line - start
            if (earlier := known.setdefault(edge, link)) is not link:
                known[edge] = _wider(earlier, link)
    for table, known in edges.items():
        rows[table] += _edge_rows(table, known, path)

    settled = {answer.site for answer in answers if answer.links or answer.external}
    rows["UNRESOLVED"] += {
        (
            site.source,
            site.name,
            site.line - line_of.get(site.source, 0),
            _ROLES[site.role],
            site.arguments,
            site.is_member,
        )
        for site in graph.unresolved
        if site.name and site not in settled
    }


def _edge_rows(table: str, edges: dict[Row, Link], path: str) -> list[Row]:
    """Each edge's source, target and offset, followed by the other columns of its table."""
    if table == "CALLS":
        return [(*edge, link.evidence, link.receiver) for edge, link in edges.items()]
    if table in INHERITANCE:
        return [(*edge, link.evidence, path) for edge, link in edges.items()]
    if table in _SENT:
        return [(*edge, link.evidence, link.via) for edge, link in edges.items()]
    return [(*edge, link.evidence) for edge, link in edges.items()]


def _wider(one: Link, other: Link) -> Link:
    """One row for two uses on one line. It must let dispatch reach all that either can."""
    if is_frameworks_reference(other.kind, other.evidence):
        return other
    link = other if other.evidence == STATIC else one
    return link if one.receiver == other.receiver else replace(link, receiver="")


def names_in(rows: Rows) -> set[str]:
    return {row[1] for table in ("NAMED", "UNRESOLVED") for row in rows[table]}


_TABLES = {kind: kind.name for kind in EdgeKind}
_ROLES = {role: role.name.lower() for role in Role}
