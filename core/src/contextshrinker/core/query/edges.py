"""One step in the graph, and the uses that only a name ties to a symbol."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from contextshrinker.core.facts import TYPE_KINDS, Trait
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind, is_frameworks_reference
from contextshrinker.core.model import Edge, Neighbor, Symbol
from contextshrinker.core.query.symbols import (
    columns,
    declaration_of,
    in_order,
    to_symbol,
)

_MAY_SEND = "MAY_SEND"  # the table of requests that fit several handlers alike
_UNRESOLVED_CALLS = "(s:Symbol)-[:UNRESOLVED {role: 'call'}]->(o:Name)", "DISTINCT s.id, o.id"
_PARENTS = "MATCH (:Symbol {id: $id})-[:EXTENDS|IMPLEMENTS]->(p) RETURN DISTINCT p.id, p.file"
_ROUTES = "MATCH (:Symbol)-[r:ROUTES]->(:Symbol {id: $id}) RETURN DISTINCT r.route ORDER BY r.route"


def neighbors(
    snapshot: Snapshot, symbols: Collection[Symbol], kinds: Iterable[EdgeKind], *, incoming: bool
) -> defaultdict[str, list[Neighbor]]:
    """For each symbol's ID, the other ends of its edges, production code first."""
    tables = [kind.name for kind in kinds]
    via = "''"
    if EdgeKind.SENDS.name in tables:
        tables, via = [*tables, _MAY_SEND], "r.via"
    edge = f"-[r:{'|'.join(tables)}]-"
    step = f"<{edge}" if incoming else f"{edge}>"
    starts = {symbol.id: symbol for symbol in symbols}
    returns = f"r.line_offset, s.id, label(r), r.evidence, {via}, {columns('o')}"
    rows = snapshot.graph().for_each(f"(s:Symbol){step}(o:Symbol)", returns, starts)

    found: defaultdict[str, list[Neighbor]] = defaultdict(list)
    for (id, label, evidence, key, *other), offsets in _gathered(rows):
        symbol = to_symbol(other)
        lines = _lines(symbol if incoming else starts[id], offsets)
        if label == _MAY_SEND:
            label, evidence = EdgeKind.SENDS, "name"
        found[id].append(Neighbor(symbol, label.lower(), lines, evidence, via=key or ""))
    for each in found.values():
        each.sort(key=_by_place if incoming else _by_line)
    return found


def unresolved_calls(snapshot: Snapshot, symbols: Iterable[Symbol]) -> defaultdict[str, list[str]]:
    """For each symbol's ID, the names that it calls on unknown receivers."""
    names = defaultdict(list)
    rows = snapshot.graph().for_each(*_UNRESOLVED_CALLS, {symbol.id for symbol in symbols})
    for id, name in sorted(map(tuple, rows)):
        names[id].append(name)
    return names


def routes_of(snapshot: Snapshot, symbol: Symbol) -> tuple[str, ...]:
    return tuple(route for (route,) in snapshot.graph().run(_ROUTES, id=symbol.id))


def may_be_called_unseen(snapshot: Snapshot, symbol: Symbol, users: Iterable[Neighbor]) -> bool:
    """An entry point, a special method, or one that a framework or a library's base may call."""
    own = declaration_of(snapshot, symbol.file, symbol.id)
    if own is None or Trait.ENTRY in own.traits:
        return own is not None
    if any(is_frameworks_reference(user.relation, user.evidence) for user in users):
        return True
    if Trait.PRIVATE in own.traits or Trait.STATIC in own.traits:
        return False
    heirs, seen = {f"{symbol.file}::{own.owner}": symbol.file}, set()
    while heirs:
        id, file = heirs.popitem()
        seen.add(id)
        if (heir := declaration_of(snapshot, file, id)) and heir.kind in TYPE_KINDS and heir.bases:
            parents = snapshot.graph().run(_PARENTS, id=id)
            if len(parents) < len(heir.bases):
                return True
            heirs |= {parent: file for parent, file in parents if parent not in seen}
    return False


def all_symbols(snapshot: Snapshot) -> list[Symbol]:
    rows = snapshot.graph().stream(f"MATCH (s:Symbol) RETURN {columns('s')}")
    return sorted(map(to_symbol, rows), key=lambda each: (each.file, each.line, each.id))


def all_edges(snapshot: Snapshot) -> Iterator[Edge]:
    symbols = {symbol.id: symbol for symbol in all_symbols(snapshot)}
    for kind in EdgeKind:
        pattern = f"(a:Symbol)-[r:{kind.name}]->(b:Symbol)"
        via = "coalesce(r.via, '')" if kind is EdgeKind.SENDS else "''"
        query = f"MATCH {pattern} RETURN r.line_offset, a.id, b.id, r.evidence, {via}"
        for (source, target, evidence, key), offsets in sorted(
            _gathered(snapshot.graph().stream(query))
        ):
            start = symbols[source]
            yield Edge(kind.value, start, symbols[target], _lines(start, offsets), evidence, key)


def _gathered(rows: Iterable[Sequence[Any]]) -> Iterable[tuple[tuple[Any, ...], set[int]]]:
    """Rows that begin with a line's offset, and differ only in that, as one."""
    offsets = defaultdict(set)
    for row in rows:
        offsets[tuple(row[1:])].add(row[0])
    return offsets.items()


def _lines(source: Symbol, offsets: set[int]) -> tuple[int, ...]:
    return tuple([source.line + offset for offset in sorted(offsets)])


def _by_place(each: Neighbor) -> tuple[object, ...]:
    return *in_order(each.symbol), each.relation, each.lines, each.via


def _by_line(each: Neighbor) -> tuple[object, ...]:
    return each.lines[:1], *_by_place(each)
