"""Callbacks: functions that are declared inside another, or in an object, and that nothing calls.

In `useMutation({ mutationFn: () => save() })`, only a library calls `mutationFn`. So the way from
the component to `save` leads through the place where the callback is declared.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator

from contextshrinker.core.facts import CALLABLE_KINDS, Kind
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Symbol
from contextshrinker.core.query.symbols import columns, symbols_in, to_symbol

_HOLDERS = CALLABLE_KINDS | {Kind.VARIABLE, Kind.FIELD}


def declarers(snapshot: Snapshot, symbols: Collection[Symbol]) -> dict[Symbol, list[Symbol]]:
    """For those that are callbacks, the nearest function or object around each."""
    nested = [each for each in symbols if each.kind in _HOLDERS and "." in each.name]
    ids = {id for symbol in nested for id in _enclosing_ids(symbol)}
    rows = snapshot.graph().for_each("(s:Symbol)", columns("s"), ids)
    holders = {holder.id: holder for holder in map(to_symbol, rows) if holder.kind in _HOLDERS}
    return {callback: [holder] for callback, holder in _callbacks(snapshot, nested, holders)}


def declared_by(snapshot: Snapshot, symbols: Collection[Symbol]) -> dict[Symbol, list[Symbol]]:
    """The callbacks that each symbol declares."""
    asked = {each for each in symbols if each.kind in _HOLDERS}
    inside = [each for path in {s.file for s in asked} for each in symbols_in(snapshot, path)]
    holders = {each.id: each for each in inside if each.kind in _HOLDERS}
    prefixes = tuple(f"{each.id}." for each in asked)
    nested = [each for each in holders.values() if each.id.startswith(prefixes)]
    found = defaultdict(list)
    for callback, holder in _callbacks(snapshot, nested, holders):
        has_functions = any(each.id.startswith(f"{callback.id}.") for each in nested)
        if callback.kind in CALLABLE_KINDS or has_functions:
            found[holder].append(callback)
    return found


def _callbacks(
    snapshot: Snapshot, nested: list[Symbol], holders: dict[str, Symbol]
) -> list[tuple[Symbol, Symbol]]:
    held = {}
    for symbol in nested:
        holder = next((holders[id] for id in _enclosing_ids(symbol) if id in holders), None)
        if holder and holder.start_line <= symbol.line <= holder.end_line:
            held[symbol.id] = symbol, holder
    calls = "(s:Symbol)<-[:CALLS]-(o:Symbol)", "DISTINCT s.id, o.id"
    called = {id for id, caller in snapshot.graph().for_each(*calls, held) if caller != id}
    return [pair for id, pair in held.items() if id not in called]


def _enclosing_ids(symbol: Symbol) -> Iterator[str]:
    """The nearest first. A few may be cut inside a parameter's type, and are the ID of nothing."""
    own = symbol.id[len(symbol.file) + 2 :]
    while own := own.rpartition(".")[0]:
        yield f"{symbol.file}::{own}"
