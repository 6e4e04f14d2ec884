"""The uses that only a name ties to a symbol.

No use is dropped. Replies show and follow the likely ones, and count the rest.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from contextshrinker.core.facts import TYPE_KINDS
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Neighbor, Symbol
from contextshrinker.core.query.likelihood import Judge, Site, Usage, find_bearers
from contextshrinker.core.query.symbols import (
    bare_name,
    columns,
    in_order,
    same_platform,
    to_symbol,
)
from contextshrinker.core.resolve.lookups import shared_depth

_SITES = (
    "(o:Symbol)-[r:UNRESOLVED]->(s:Name)",
    f"s.id, r.line_offset, r.role, r.arguments, r.is_member, {columns('o')}",
)
_PROVEN = "(s:Symbol)<-[r:CALLS|REFERENCES]-(o:Symbol)", "s.id, o.id, r.line_offset"
_MOST_JUDGED = 300  # sites of one name; a name with more is too common to mean anything


class Weighed(NamedTuple):
    likely: list[Neighbor]  # the likeliest first
    unlikely: Sequence[Neighbor]  # by place; most namesakes share this very list


class _Pool:
    """The sites that may concern some namesakes."""

    def __init__(self, usage: Usage) -> None:
        self.usage = usage
        self.by_place: defaultdict[tuple[str, int], list[Site]] = defaultdict(list)
        for site in usage.sites:
            self.by_place[site.user.id, site.line - site.user.line].append(site)
        self.unweighed = _gathered(usage.snapshot, usage.sites, is_likely=False)


class PossibleUses:
    """Serves one question, and asks the graph about many symbols at once."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._sites: dict[str, list[Site]] = {}  # by name
        self._pools: dict[tuple[str, str, bool], _Pool] = {}
        self._lines_of = cache(lambda path: snapshot.text(path).split("\n"))

    def weigh(self, symbols: Collection[Symbol]) -> dict[Symbol, Weighed]:
        """The unproved uses of each symbol's name on its platform, if there are any."""
        names = set(map(bare_name, symbols)) - self._sites.keys()
        self._sites |= _sites(self._snapshot, names)
        pools = {symbol: pool for symbol in symbols if (pool := self._pool(symbol)).by_place}
        by_id = {symbol.id: pool for symbol, pool in pools.items()}
        proven: defaultdict[str, set[Site]] = defaultdict(set)
        for id, user, offset in self._snapshot.graph().for_each(*_PROVEN, by_id):
            proven[id].update(by_id[id].by_place.get((user, offset), ()))
        judged = {
            symbol: pool.usage
            for symbol, pool in pools.items()
            if len(pool.usage.sites) - len(proven[symbol.id]) <= _MOST_JUDGED
        }
        find_bearers(self._snapshot, {usage for usage in judged.values() if not usage.bearers})
        likely = {
            symbol: Judge(usage, symbol).likely_sites()
            for symbol, usage in judged.items()
            if not symbol.is_test or symbol in usage.bearers  # a test's title is no name to call
        }
        return {
            symbol: self._weighed(symbol, pool, likely.get(symbol, set()), proven[symbol.id])
            for symbol, pool in pools.items()
        }

    def listed(self, symbols: Collection[Symbol]) -> list[list[Neighbor]]:
        """All the uses of each symbol, the likeliest first."""
        found = {
            symbol: likely + ranked(unlikely, symbol)
            for symbol, (likely, unlikely) in self.weigh(symbols).items()
        }
        return [found.get(symbol, []) for symbol in symbols]

    def _pool(self, symbol: Symbol) -> _Pool:
        name, language = bare_name(symbol), self._snapshot.entries[symbol.file].language
        is_type = symbol.kind in TYPE_KINDS
        if (name, language, is_type) not in self._pools:
            sites = _on_platform(self._snapshot, self._sites[name], language)
            sites = [site for site in sites if is_type or site.role != "base"]
            usage = Usage(self._snapshot, name, language, sites, self._lines_of)
            self._pools[name, language, is_type] = _Pool(usage)
        return self._pools[name, language, is_type]

    def _weighed(
        self, symbol: Symbol, pool: _Pool, likely: set[Site], proven: set[Site]
    ) -> Weighed:
        if not likely and not proven:
            return Weighed([], pool.unweighed)
        rest = set(pool.usage.sites) - likely - proven
        return Weighed(
            ranked(_gathered(self._snapshot, likely - proven, is_likely=True), symbol),
            _gathered(self._snapshot, rest, is_likely=False),
        )


def possible_uses(snapshot: Snapshot, symbol: Symbol) -> list[Neighbor]:
    """Unproved uses of one symbol's name, the likeliest first."""
    return PossibleUses(snapshot).listed([symbol])[0]


def unproved(snapshot: Snapshot, name: str, language: str) -> list[Neighbor]:
    """Every unresolved use of a name, as for a declaration that has been removed."""
    sites = _on_platform(snapshot, _sites(snapshot, [name])[name], language)
    return _gathered(snapshot, sites, is_likely=True)


def ranked(uses: Iterable[Neighbor], symbol: Symbol) -> list[Neighbor]:
    """Production code first, then calls, then what lies nearest to the symbol."""

    def rank(use: Neighbor) -> tuple[bool, bool, int]:
        nearness = shared_depth(use.symbol.file, symbol.file)
        return use.symbol.is_test, use.relation != "call", -nearness

    return sorted(uses, key=rank)


def _sites(snapshot: Snapshot, names: Collection[str]) -> dict[str, list[Site]]:
    found: dict[str, list[Site]] = {name: [] for name in names}
    rows = snapshot.graph().for_each(*_SITES, names)
    for name, offset, role, arguments, is_member, *row in rows:
        user = to_symbol(row)
        found[name].append(Site(user, user.line + offset, role, arguments, is_member))
    return found


def _on_platform(snapshot: Snapshot, sites: list[Site], language: str) -> list[Site]:
    entries = snapshot.entries
    return [site for site in sites if same_platform(entries[site.user.file].language, language)]


def _gathered(snapshot: Snapshot, sites: Iterable[Site], *, is_likely: bool) -> list[Neighbor]:
    lines = defaultdict(set)
    for site in sites:
        lines[site.user, site.role].add(site.line)
    found = []
    for (user, role), numbers in lines.items():
        entry = snapshot.entries[user.file]
        is_pending = not entry.overlay and snapshot.manifest.has_server[entry.language]
        evidence = "pending" if is_pending else "name"
        found.append(Neighbor(user, role, tuple(sorted(numbers)), evidence, is_likely))
    return sorted(found, key=lambda use: (*in_order(use.symbol), use.relation, use.lines))
