"""What a fault often lies in, just outside a hit: the line that calls it, and its constants."""

import re
from collections import defaultdict
from functools import cache

from attrs import evolve

from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.search.results import CodeSearch, HitCall
from contextshrinker.core.search.terms import parts_of, term

_LEADING_HITS = 3
_LIMIT = re.compile(r"[ (-]*\d(?![\s;,]*$)")  # a lone digit is rather one of an enumeration
_FEW, _MOST_CALLERS = 2, 30
_CALLERS = """
MATCH (s:Symbol {is_test: false})-[r:CALLS]->(:Symbol {id: $id}) WHERE s.id <> $id
RETURN s.id, s.file, s.line + r.line_offset AS line ORDER BY s.id, line LIMIT $most
"""
_CONSTANTS = (
    "(s:Symbol)-[:REFERENCES]->(o:Symbol)",
    "DISTINCT s.id, o.id, o.file, o.line, o.end_line, o.kind",
)


def with_surroundings(snapshot: Snapshot, found: CodeSearch) -> CodeSearch:
    if not found.results:
        return found

    lines_of = cache(lambda file: snapshot.text(file).split("\n"))

    def source(file: str, line: int) -> str:
        return lines_of(file)[line - 1].strip()

    best = found.results[0]
    rows = snapshot.graph().run(_CALLERS, id=best.symbol, most=_MOST_CALLERS)
    wanted = _terms(found.query) - _terms(best.name)
    # Of several callers, those count whose names the query speaks of.
    shared = {id: len(wanted & _terms(id.partition("::")[2])) for id, _, _ in rows}
    if len(rows) > _FEW:
        rows = [row for row in rows if shared[row[0]] == max(1, *shared.values())]
    callers = tuple(HitCall(id, best.symbol, line, source(file, line)) for id, file, line in rows)

    readers = [hit.symbol for hit in (*found.results[:_LEADING_HITS], *found.helpers)]
    constants = defaultdict(list)
    for reader, id, file, line, last, kind in snapshot.graph().for_each(*_CONSTANTS, readers):
        if kind in ("variable", "field") and line == last and _holds_number(source(file, line)):
            constants[reader].append(HitCall(reader, id, line, source(file, line)))
    # A function that reads many has an enumeration before it, and no limit.
    few = {c.callee: c for r in readers if len(constants[r]) <= _FEW for c in constants[r]}
    return evolve(found, callers=callers, constants=tuple(few[id] for id in sorted(few)))


def _terms(text: str) -> set[int]:
    return {term(part) for word in re.findall(r"\w+", text) for part in parts_of(word)}


def _holds_number(declaration: str) -> bool:
    """A limit or a size, which its name does not give away as it does a string's text."""
    name, _, value = declaration.partition("=")
    return '"' not in name and _LIMIT.match(value) is not None
