"""Matches one pattern at many nodes, without reading every edge and every node's text each time.

Given a list of IDs, Kùzu reads all that and filters afterwards. So it is given a bit for each node,
which it tests as it scans, and it gives back the nodes' offsets in their table:

    asked   (s:Symbol)<-[r:CALLS]-(o:Symbol)   s.id, r.evidence, o.file
    run     the same, where s is marked        offset(id(s)), offset(id(o)), r.evidence

The nodes' columns are then filled in from memory, which holds every ID, and the other columns of
the nodes that have been asked for. A published graph never changes, so these stay right.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, TypeAlias

Run: TypeAlias = Callable[..., list[list[Any]]]

_NODES_PER_LOOKUP = 750  # a scan of so many takes as long as one lookup by ID
_BITS = 63  # in each number of a bit set, which Kùzu takes as signed
_MARKED = (
    f"bitwise_and(bitshift_right(list_extract($marks, offset(id(s)) / {_BITS} + 1), "
    f"offset(id(s)) % {_BITS}), 1) = 1"
)
_NODE = re.compile(r"\(([so]):(\w+)")
_COLUMN = re.compile(r"([so])\.(\w+)")
_COMMA = re.compile(r", (?![^(]*\))")
_DISTINCT = "DISTINCT "


class _Table:
    """What is in memory of one table's nodes."""

    def __init__(self, run: Run, name: str) -> None:
        self._name = name
        [(ids, offsets)] = run(f"MATCH (s:{name}) RETURN collect(s.id), collect(offset(id(s)))")
        self.offsets: dict[str, int] = dict(zip(ids or (), offsets or (), strict=True))
        self._ids = [""] * (max(offsets or [0]) + 1)  # a deleted node leaves a gap
        for id, offset in self.offsets.items():
            self._ids[offset] = id
        self._columns: defaultdict[str, dict[int, Any]] = defaultdict(dict)

    def marks(self, offsets: Iterable[int]) -> list[int]:
        marks = [0] * (len(self._ids) // _BITS + 1)
        for offset in offsets:
            marks[offset // _BITS] |= 1 << offset % _BITS
        return marks

    def columns(self, run: Run, names: list[str], offsets: Sequence[int]) -> list[list[Any]]:
        stored = [name for name in names if name != "id"]
        wanted = set(offsets)
        if missing := set().union(*(wanted.difference(self._columns[name]) for name in stored)):
            found, *values = zip(*self._fetch(run, stored, missing), strict=True)
            for name, column in zip(stored, values, strict=True):
                self._columns[name].update(zip(found, column, strict=True))
        sources = [self._ids if name == "id" else self._columns[name] for name in names]
        return [[source[offset] for offset in offsets] for source in sources]

    def _fetch(self, run: Run, names: list[str], offsets: set[int]) -> list[list[Any]]:
        match = f"MATCH (s:{self._name}) WHERE"
        returns = "RETURN offset(id(s)), " + ", ".join(f"s.{name}" for name in names)
        if len(offsets) * _NODES_PER_LOOKUP > len(self._ids):
            return run(f"{match} {_MARKED} {returns}", marks=self.marks(offsets))
        lookup = f"{match} s.id = $id {returns}"
        return [row for offset in offsets for row in run(lookup, id=self._ids[offset])]


class Batches:
    """It is handed its graph's `run` each time, as holding that would keep the file open."""

    def __init__(self) -> None:
        self._tables: dict[str, _Table] = {}

    def match(
        self, run: Run, pattern: str, returns: str, ids: Collection[str]
    ) -> list[Sequence[Any]]:
        tables = {node: self._table(run, name) for node, name in _NODE.findall(pattern)}
        items = _COMMA.split(returns.removeprefix(_DISTINCT))
        computed = [item for item in items if not _COLUMN.fullmatch(item)]
        asked = [*(f"offset(id({node}))" for node in tables), *computed]
        known = tables["s"].offsets
        rows = [[known[id]] for id in ids if id in known]
        if rows and len(asked) > 1:
            order = "HINT (s JOIN r) JOIN o" if "o" in tables else ""
            pattern = pattern.replace("[:", "[r:")
            query = f"MATCH {pattern} WHERE {_MARKED} {order} RETURN {', '.join(asked)}"
            rows = run(query, marks=tables["s"].marks(offset for (offset,) in rows))
        if not rows:
            return []

        given = list(zip(*rows, strict=True))
        columns: dict[str, Iterable[Any]] = dict(zip(asked, given, strict=True))
        for (node, table), offsets in zip(tables.items(), given, strict=False):
            own = [item for item in items if item not in computed and item[0] == node]
            names = [item.partition(".")[2] for item in own]
            columns.update(zip(own, table.columns(run, names, offsets), strict=True))
        found = zip(*(columns[item] for item in items), strict=True)
        return list(dict.fromkeys(found) if returns.startswith(_DISTINCT) else found)

    def _table(self, run: Run, name: str) -> _Table:
        if name not in self._tables:
            self._tables[name] = _Table(run, name)
        return self._tables[name]
