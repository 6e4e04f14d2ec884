"""One declaration: its source, and all that is one edge away."""

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import Neighbor, Symbol, SymbolDetail, SymbolReport
from contextshrinker.core.query.edges import (
    may_be_called_unseen,
    neighbors,
    possible_uses,
    routes_of,
    unread_files,
)
from contextshrinker.core.query.lookup import find
from contextshrinker.core.query.symbols import (
    columns,
    declaration_of,
    in_order,
    symbols_in,
    to_symbol,
)
from contextshrinker.core.store.schema import FILE

_INHERITANCE = EdgeKind.EXTENDS, EdgeKind.IMPLEMENTS, EdgeKind.OVERRIDES
_METHODS_ELSEWHERE = f"""
MATCH (s:Symbol) WHERE s.qualified_name STARTS WITH $prefix AND s.file <> $file
RETURN {columns("s")}
"""


def symbol_report(snapshot: Snapshot, name: str, limit: int | None) -> SymbolReport:
    """Of more namesakes than the limit, the few likeliest are detailed, and the rest listed."""
    found = find(snapshot, name)
    chosen = found
    if limit is not None and len(found) > 1:
        production = [each for each in found if not each.is_test] or found
        exact = [each for each in production if each.name == name]
        chosen = next((few for few in (production, exact) if len(few) <= limit), [])
    matches = tuple(_detail(snapshot, symbol) for symbol in chosen)
    return SymbolReport(name, matches, tuple(sorted(set(found) - set(chosen), key=in_order)))


def _detail(snapshot: Snapshot, symbol: Symbol) -> SymbolDetail:
    incoming = neighbors(snapshot, [symbol], EdgeKind, incoming=True)[symbol.id]
    outgoing = neighbors(snapshot, [symbol], [EdgeKind.CALLS, *_INHERITANCE], incoming=False)
    own = declaration_of(snapshot, symbol.file, symbol.id)
    callers = _of(incoming, EdgeKind.CALLS)
    lines = snapshot.text(symbol.file).split("\n")
    return SymbolDetail(
        symbol,
        doc=own.doc if own else "",
        source="\n".join(lines[symbol.start_line - 1 : symbol.end_line]),
        routes=routes_of(snapshot, symbol),
        members=tuple(members(snapshot, symbol)),
        callers=callers,
        possible_callers=tuple(possible_uses(snapshot, symbol)),
        callees=_of(outgoing[symbol.id], EdgeKind.CALLS),
        references=_of(incoming, EdgeKind.REFERENCES, EdgeKind.IMPORTS),
        supertypes=_of(outgoing[symbol.id], *_INHERITANCE),
        subtypes=_of(incoming, *_INHERITANCE),
        unread_files=unread_files(snapshot, symbol, is_used=bool(callers)),
        called_unseen=not callers and may_be_called_unseen(snapshot, symbol),
    )


def members(snapshot: Snapshot, symbol: Symbol) -> list[Symbol]:
    """What a file, type or namespace holds. Other files of its module may add methods to a type."""
    if symbol.kind in CALLABLE_KINDS:
        return []
    inside = symbols_in(snapshot, symbol.file)
    if symbol.kind == FILE:
        return inside
    prefix = f"{symbol.name}."
    found = [each for each in inside if each.id.startswith(f"{symbol.id}.")]
    module = snapshot.outlines([symbol.file])[symbol.file].module
    if symbol.kind in TYPE_KINDS and module in snapshot.entries[symbol.file].labels:
        rows = snapshot.graph().run(_METHODS_ELSEWHERE, prefix=prefix, file=symbol.file)
        others = (e for e in map(to_symbol, rows) if module in snapshot.entries[e.file].labels)
        found += sorted(others, key=in_order)
    return found


def _of(found: list[Neighbor], *kinds: EdgeKind) -> tuple[Neighbor, ...]:
    return tuple(each for each in found if each.relation in kinds)
