"""Callbacks: functions that are declared inside another, or in an object, and that nothing calls.

In `useMutation({ mutationFn: () => save() })`, only a library calls `mutationFn`. So the way from
the component to `save` leads through the place where the callback is declared.
"""

from collections import defaultdict
from collections.abc import Collection

from contextshrinker.core.facts import CALLABLE_KINDS, Kind
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Symbol
from contextshrinker.core.query.symbols import columns, enclosing_ids, symbols_within, to_symbol

HOLDERS = CALLABLE_KINDS | {Kind.VARIABLE, Kind.FIELD}


def declarers(snapshot: Snapshot, symbols: Collection[Symbol]) -> dict[Symbol, list[Symbol]]:
    """For those that are callbacks, the nearest function or object around each."""
    nested = [each for each in symbols if each.kind in HOLDERS and "." in each.name]
    ids = {id for symbol in nested for id in enclosing_ids(symbol.id, symbol.file)}
    kinds = snapshot.graph().for_each("(s:Symbol)", "s.id, s.kind", ids)
    ids = {id for id, kind in kinds if kind in HOLDERS}
    rows = snapshot.graph().for_each("(s:Symbol)", columns("s"), ids)
    holders = {holder.id: holder for holder in map(to_symbol, rows)}
    return {callback: [holder] for callback, holder in _callbacks(snapshot, nested, holders)}


def declared_by(snapshot: Snapshot, symbols: Collection[Symbol]) -> dict[Symbol, list[Symbol]]:
    """The callbacks that each symbol declares."""
    holders = {symbol.id: symbol for symbol in symbols if symbol.kind in HOLDERS}
    nested = [
        inner for inner in symbols_within(snapshot, holders.values()) if inner.kind in HOLDERS
    ]
    holders |= {inner.id: inner for inner in nested}
    with_functions = {id for inner in nested for id in enclosing_ids(inner.id, inner.file)}
    found = defaultdict(list)
    for callback, holder in _callbacks(snapshot, nested, holders):
        if callback.kind in CALLABLE_KINDS or callback.id in with_functions:
            found[holder].append(callback)
    return found


def _callbacks(
    snapshot: Snapshot, nested: list[Symbol], holders: dict[str, Symbol]
) -> list[tuple[Symbol, Symbol]]:
    held = {}
    for symbol in nested:
        around = enclosing_ids(symbol.id, symbol.file)
        holder = next((holders[id] for id in around if id in holders), None)
        if holder and holder.start_line <= symbol.line <= holder.end_line:
            held[symbol.id] = symbol, holder
    calls = "(s:Symbol)<-[:CALLS]-(o:Symbol)", "DISTINCT s.id, o.id"
    called = {id for id, caller in snapshot.graph().for_each(*calls, held) if caller != id}
    return [pair for id, pair in held.items() if id not in called]
