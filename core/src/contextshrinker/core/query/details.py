"""One declaration: its source, and all that is one edge away."""

from collections.abc import Sequence

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import Neighbor, Symbol, SymbolDetail, SymbolReport
from contextshrinker.core.query.account import account
from contextshrinker.core.query.edges import (
    may_be_called_unseen,
    neighbors,
    routes_of,
)
from contextshrinker.core.query.libraries import Libraries
from contextshrinker.core.query.lookup import UnknownNameError, find, lines_asked
from contextshrinker.core.query.possible import possible_uses
from contextshrinker.core.query.symbols import (
    columns,
    declaration_of,
    in_order,
    symbols_in,
    to_symbol,
)
from contextshrinker.core.store.schema import FILE

_RUNNING = EdgeKind.CALLS, EdgeKind.SENDS
_INHERITANCE = EdgeKind.EXTENDS, EdgeKind.IMPLEMENTS, EdgeKind.OVERRIDES
_METHODS_ELSEWHERE = f"""
MATCH (s:Symbol) WHERE s.qualified_name STARTS WITH $prefix AND s.file <> $file
RETURN {columns("s")}
"""


def symbol_report(
    snapshot: Snapshot, libraries: Libraries, names: Sequence[str], limit: int | None
) -> SymbolReport:
    """Of more namesakes than the limit, the few likeliest are detailed, and the rest listed."""
    matches: list[SymbolDetail] = []
    namesakes: list[Symbol] = []
    unknown: list[UnknownNameError] = []
    for name in dict.fromkeys(names or [""]):
        try:
            found = find(snapshot, name)
        except UnknownNameError as error:
            foreign = libraries.details(name)
            matches += foreign
            unknown += [] if foreign else [libraries.explained(name, error)]
            continue
        chosen = _likeliest(found, name, limit)
        matches += [_detail(snapshot, symbol, lines_asked(snapshot, name)) for symbol in chosen]
        namesakes += [symbol for symbol in found if symbol not in chosen]
    if not matches and not namesakes:
        raise unknown[0]
    return SymbolReport(
        ", ".join(names), tuple(matches), tuple(namesakes), tuple(map(str, unknown))
    )


def _likeliest(found: list[Symbol], name: str, limit: int | None) -> list[Symbol]:
    if limit is None or len(found) == 1:
        return found
    production = [each for each in found if not each.is_test] or found
    exact = [each for each in production if each.name == name]
    return next((few for few in (production, exact) if len(few) <= limit), [])


def _detail(snapshot: Snapshot, symbol: Symbol, asked: tuple[int, ...]) -> SymbolDetail:
    incoming = neighbors(snapshot, [symbol], EdgeKind, incoming=True)[symbol.id]
    outgoing = neighbors(snapshot, [symbol], [*_RUNNING, *_INHERITANCE], incoming=False)
    own = declaration_of(snapshot, symbol.file, symbol.id) if symbol.line else None
    callers = tuple(each for each in _of(incoming, *_RUNNING) if not each.is_by_name)
    lines = snapshot.text(symbol.file).split("\n")
    possible = (*(each for each in incoming if each.is_by_name), *possible_uses(snapshot, symbol))
    elsewhere = account(snapshot, symbol, possible)
    return SymbolDetail(
        symbol,
        doc=own.doc if own else "",
        source="\n".join(lines[symbol.start_line - 1 : symbol.end_line]),
        routes=routes_of(snapshot, symbol),
        members=tuple(members(snapshot, symbol)),
        callers=callers,
        possible_callers=possible,
        callees=tuple(e for e in _of(outgoing[symbol.id], *_RUNNING) if not e.is_by_name),
        references=_of(incoming, EdgeKind.REFERENCES, EdgeKind.IMPORTS),
        supertypes=_of(outgoing[symbol.id], *_INHERITANCE),
        subtypes=_of(incoming, *_INHERITANCE),
        unread_files=len(elsewhere.unread),
        called_unseen=bool(own)
        and not callers
        and may_be_called_unseen(snapshot, symbol, incoming),
        account=elsewhere,
        asked_lines=asked,
    )


def members(snapshot: Snapshot, symbol: Symbol) -> list[Symbol]:
    """What a file, type or namespace holds. Other files of its module may add methods to a type."""
    if symbol.kind in CALLABLE_KINDS or not snapshot.entries[symbol.file].is_source:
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
