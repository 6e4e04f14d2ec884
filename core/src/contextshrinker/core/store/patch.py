"""Makes the next graph from a copy of the last, by writing only the rows that differ."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from contextshrinker.core.store.errors import DamagedIndexError
from contextshrinker.core.store.graph import Graph
from contextshrinker.core.store.schema import INHERITANCE, NODES, RELATIONS, Row, Rows, names_in

Statement: TypeAlias = tuple[str, dict[str, Any]]

_COLUMNS = NODES["Symbol"]
_ABOVE_ALL = -(1 << 30)
_ROWS_PER_SCAN = 16  # one scan of the symbols costs about as much as this many lookups


class Difference(NamedTuple):
    statements: list[Statement]
    thinned: list[str]  # the tables that lose edges


def difference(old: Rows, new: Rows) -> Difference:
    """What turns some files' old rows into their new ones."""
    before = {row[0]: row for row in old["Symbol"]}
    after = {row[0]: row for row in new["Symbol"]}
    gone = before.keys() - after.keys()
    old_names, new_names = names_in(old), names_in(new)

    statements: list[Statement] = []
    statements += [("MATCH (s:Symbol {id: $id}) DETACH DELETE s", {"id": id}) for id in gone]
    statements += [_create(row) for id, row in after.items() if id not in before]
    statements += _updates(before, after)
    statements += [("MERGE (:Name {id: $id})", {"id": name}) for name in new_names - old_names]
    for table in RELATIONS:
        was, now = _by_source(old[table]), _by_source(new[table])
        for source in (was.keys() | now.keys()) - gone:
            if was[source] != now[source]:
                statements += _edges(table, was[source], now[source])
    orphan = "MATCH (n:Name {id: $id}) WHERE NOT EXISTS { MATCH (n)<-[]-() } DELETE n"
    statements += [(orphan, {"id": name}) for name in old_names - new_names]
    return Difference(
        statements, [table for table in RELATIONS if set(old[table]) - set(new[table])]
    )


def apply(change: Difference, graph: Graph) -> None:
    """Write to a graph that is in a transaction, and close it.

    Raises `DamagedIndexError` if Kùzu loses edges.

    Kùzu keeps a table's edges in regions of 1,024 nodes. When all the regions that a checkpoint
    rewrites end up empty, it drops those around them too. Touching an edge that stays nearly always
    prevents that, and counting catches the rest.
    """
    with graph:
        for cypher, parameters in change.statements:
            graph.run(cypher, **parameters)
        for table in set(change.thinned) - {"NAMED"}:
            graph.run(f"MATCH ()-[r:{table}]->() WITH r LIMIT 1 SET r.line_offset = r.line_offset")
        expected = [_count(graph, table, "a") for table in change.thinned]
        graph.commit()
        for start in "ab":
            if [_count(graph, table, start) for table in change.thinned] != expected:
                raise DamagedIndexError("A patch has lost some of the graph's edges.")


def _count(graph: Graph, table: str, start: str) -> int:
    """Each edge is stored twice, and is counted from its source `a` or from its target `b`."""
    edge = f"(a:Symbol)-[r:{table}]->(b:{RELATIONS[table].target})"
    order = "(a JOIN r) JOIN b" if start == "a" else "(b JOIN r) JOIN a"
    return int(graph.run(f"MATCH {edge} HINT {order} RETURN count(*)")[0][0])


def _create(row: Row) -> Statement:
    values = _values(_COLUMNS, row)
    return f"CREATE (:Symbol {_properties(values)})", values


def _updates(before: dict[str, Row], after: dict[str, Row]) -> Iterator[Statement]:
    """Symbols that moved by the same number of lines are updated together."""
    groups: defaultdict[tuple[str, tuple[tuple[str, Any], ...]], list[str]] = defaultdict(list)
    for id, row in after.items():
        if before.get(id, row) != row:
            changes = tuple(
                (column, new - old if kind == "INT32" else new)
                for (column, kind), old, new in zip(_COLUMNS.items(), before[id], row, strict=True)
                if old != new
            )
            groups[row.file, changes].append(id)  # type: ignore[attr-defined]
    for (file, changes), ids in groups.items():
        values = {column: value for column, value in changes if value != ""}
        assignments = ", ".join(_assignment(column, value) for column, value in changes)
        if len(ids) < _ROWS_PER_SCAN:
            for id in ids:
                yield f"MATCH (s:Symbol {{id: $id}}) SET {assignments}", values | {"id": id}
        else:
            match = "MATCH (s:Symbol) WHERE s.file = $file AND s.id IN $ids"
            yield f"{match} SET {assignments}", values | {"file": file, "ids": ids}


def _assignment(column: str, value: object) -> str:
    if _COLUMNS[column] == "INT32":
        return f"s.{column} = s.{column} + ${column}"
    return f"s.{column} = NULL" if value == "" else f"s.{column} = ${column}"


def _by_source(rows: list[Row]) -> defaultdict[str, set[Row]]:
    found = defaultdict(set)
    for row in rows:
        found[row[0]].add(row)
    return found


def _edges(table: str, old: set[Row], new: set[Row]) -> list[Statement]:
    """Change one symbol's edges. Those below an edit have all moved alike, and move in one step."""
    shift: list[Statement] = []
    # Other files may give a symbol edges of inheritance too, and `NAMED` has no line.
    if old and new and table not in (*INHERITANCE, "NAMED"):
        lines = max(row[2] for row in new) - max(row[2] for row in old)
        moved = {row: (*row[:2], row[2] + lines, *row[3:]) for row in old}
        edit = max((row[2] for row in old if moved[row] not in new), default=_ABOVE_ALL)
        if lines and (below := {row for row in old if row[2] > edit}):
            old, new = old - below, new - {moved[row] for row in below}
            edge = f"(:Symbol {{id: $id}})-[r:{table}]->() WHERE r.line_offset > $edit"
            values = {"id": min(below)[0], "edit": edit, "lines": lines}
            shift = [(f"MATCH {edge} SET r.line_offset = r.line_offset + $lines", values)]
    dropped = [_unlink(table, row) for row in old - new]
    return [*dropped, *shift, *(_link(table, row) for row in new - old)]


def _link(table: str, row: Row) -> Statement:
    end, columns = RELATIONS[table]
    values = _values(columns, row[2:])
    ends = f"(a:Symbol {{id: $source}}), (b:{end} {{id: $target}})"
    cypher = f"MATCH {ends} CREATE (a)-[:{table} {_properties(values)}]->(b)"
    return cypher, values | {"source": row[0], "target": row[1]}


def _unlink(table: str, row: Row) -> Statement:
    end, columns = RELATIONS[table]
    values = _values(columns, row[2:])
    edge = f"[r:{table} {_properties(values)}]"
    cypher = f"MATCH (:Symbol {{id: $source}})-{edge}->(:{end} {{id: $target}}) DELETE r"
    return cypher, values | {"source": row[0], "target": row[1]}


def _values(columns: dict[str, str], row: Row) -> dict[str, Any]:
    """A bulk load reads an empty string as NULL, so it is left out here too."""
    return {column: value for column, value in zip(columns, row, strict=True) if value != ""}


def _properties(values: dict[str, Any]) -> str:
    return f"{{{', '.join(f'{column}: ${column}' for column in values)}}}"
