"""Matches one pattern at many nodes, without reading every edge and every node's text each time.

Given a list of IDs, Kùzu reads all that and filters afterwards. So it is given a bit for each node,
which it tests as it scans, and it gives back the nodes' offsets in their table:

    asked   (s:Symbol)<-[r:CALLS]-(o:Symbol)   s.id, r.evidence, o.file
    run     the same, where s is marked        offset(id(s)), offset(id(o)), r.evidence

The nodes' columns are then filled in from memory, which holds every ID, and the other columns of
the nodes that have been asked for, or in time of all. A published graph never changes, so these
stay right.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, TypeAlias

from contextshrinker.core.store.schema import NODES

Run: TypeAlias = Callable[..., list[list[Any]]]

FEW_NODES = 6  # so many are matched one by one as soon as all at once
_NODES_PER_LOOKUP = 1200  # a scan of so many takes as long as one lookup by ID
_SCANS_PER_LOAD = 8  # for some nodes' values; so many take as long as loading those of all
_BITS = 63  # in each number of a bit set, which Kùzu takes as signed
_MARKED = (
    f"bitwise_and(bitshift_right(list_extract($marks, offset(id(s)) / {_BITS} + 1), "
    f"offset(id(s)) % {_BITS}), 1) = 1"
)
_REPEATED = {"file", "kind"}  # columns whose values are worth sharing among nodes
_NODE = re.compile(r"\(([so]):(\w+)")
_COLUMN = re.compile(r"([so])\.(\w+)")
_COMMA = re.compile(r", (?![^(]*\))")
_DISTINCT = "DISTINCT "


class _Table:
    """What is in memory of one table's nodes."""

    def __init__(self, run: Run, name: str) -> None:
        self._name = name
        offsets, self._whole = self._load(run, ["id"])
        ids = self._whole["id"]
        self.offsets: dict[str, int] = {ids[offset]: offset for offset in offsets}
        self._partial: defaultdict[str, dict[int, Any]] = defaultdict(dict)
        self._scans = 0.0  # what the partial columns have cost

    def marks(self, offsets: Iterable[int]) -> list[int]:
        marks = [0] * (len(self._whole["id"]) // _BITS + 1)
        for offset in offsets:
            marks[offset // _BITS] |= 1 << offset % _BITS
        return marks

    def columns(self, run: Run, names: list[str], offsets: Sequence[int]) -> list[list[Any]]:
        partial = [name for name in names if name not in self._whole]
        wanted = set(offsets)
        if missing := set().union(*(wanted.difference(self._partial[name]) for name in partial)):
            self._fetch(run, partial, missing)
        sources = [self._whole.get(name) or self._partial[name] for name in names]
        return [[source[offset] for offset in offsets] for source in sources]

    def _fetch(self, run: Run, names: list[str], offsets: set[int]) -> None:
        """Only these nodes' values, until that has cost as much as taking whole columns does."""
        ids = self._whole["id"]
        scans = len(offsets) * _NODES_PER_LOOKUP / len(ids)
        self._scans += min(scans, 1)
        if self._scans > _SCANS_PER_LOAD:
            self._whole |= self._load(run, names)[1]
            return
        match = f"MATCH (s:{self._name}) WHERE"
        returns = "RETURN offset(id(s)), " + ", ".join(f"s.{name}" for name in names)
        if scans > 1:
            rows = run(f"{match} {_MARKED} {returns}", marks=self.marks(offsets))
        else:
            lookup = f"{match} s.id = $id {returns}"
            rows = [row for offset in offsets for row in run(lookup, id=ids[offset])]
        found, *values = zip(*rows, strict=True)
        for name, column in zip(names, values, strict=True):
            self._partial[name].update(zip(found, column, strict=True))

    def _load(self, run: Run, names: list[str]) -> tuple[list[int], dict[str, list[Any]]]:
        """The offsets of all nodes, and some columns by offset. A deleted node leaves a gap."""
        types = NODES[self._name]
        # An empty string is stored as NULL, which `collect` would skip.
        values = [f"coalesce(s.{n}, '')" if types[n] == "STRING" else f"s.{n}" for n in names]
        lists = ", ".join(f"collect({value})" for value in ["offset(id(s))", *values])
        [row] = run(f"MATCH (s:{self._name}) RETURN {lists}")
        offsets, *collected = (each or [] for each in row)
        size = max(offsets, default=0) + 1
        columns: dict[str, list[Any]] = {name: [None] * size for name in names}
        for (name, column), listed in zip(columns.items(), collected, strict=True):
            shared = map(sys.intern, listed) if name in _REPEATED else listed
            for offset, value in zip(offsets, shared, strict=True):
                column[offset] = value
        return offsets, columns


class Batches:
    """It is handed its graph's `run` each time, as holding that would keep the file open."""

    def __init__(self) -> None:
        self._tables: dict[str, _Table] = {}

    def is_ready_for(self, pattern: str) -> bool:
        """Whether the IDs that it needs are in memory. Then it is quicker for a few nodes too."""
        return all(name in self._tables for _, name in _NODE.findall(pattern))

    def match(
        self, run: Run, pattern: str, returns: str, ids: Collection[str]
    ) -> list[Sequence[Any]]:
        tables = {node: self._table(run, name) for node, name in _NODE.findall(pattern)}
        items = _COMMA.split(returns.removeprefix(_DISTINCT))
        computed = [item for item in items if not _COLUMN.fullmatch(item)]
        asked = [*(f"offset(id({node}))" for node in tables), *computed]
        known = tables["s"].offsets
        ids = [id for id in ids if id in known]
        match, listed = f"MATCH {pattern.replace('[:', '[r:')} WHERE", ", ".join(asked)
        if len(asked) == 1:
            rows = [[known[id]] for id in ids]
        elif len(ids) <= FEW_NODES:
            rows = [row for id in ids for row in run(f"{match} s.id = $id RETURN {listed}", id=id)]
        else:
            order = "HINT (s JOIN r) JOIN o" if "o" in tables else ""
            marks = tables["s"].marks(known[id] for id in ids)
            rows = run(f"{match} {_MARKED} {order} RETURN {listed}", marks=marks)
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
