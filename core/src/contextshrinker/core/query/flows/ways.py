"""The production code that leads to some functions, and the cheapest ways through it.

A step through a function that calls many things, such as `main`, costs more, because it joins
anything to anything. A step through a function that bears on the words costs less.
"""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from attrs import evolve

from contextshrinker.core.facts import CALLABLE_KINDS
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import DECLARES, Neighbor, Symbol
from contextshrinker.core.query.calls import RUNNING
from contextshrinker.core.query.walk import Walk
from contextshrinker.core.roles import lies_among_mocks

DEEPEST = 8
STEP_COST = 0.05
_BRANCH_COST = 0.012  # for each other call that a caller makes
_DOUBT = 3  # times the cost of a step, where only a name or a declaration suggests it
_APPEAL = 0.6  # the share of its cost that a step from the best of functions saves
_MOST_VISITS = 800
_HANDLERS = "(s:Symbol)<-[:ROUTES]-(o:Symbol)", "DISTINCT s.id, o.id"


class Way(NamedTuple):
    cost: float
    ids: tuple[str, ...]  # from caller to callee


def runs(symbol: Symbol) -> bool:
    """Whether it is a function of the application itself."""
    is_double = symbol.is_test or lies_among_mocks(symbol.file)
    return symbol.kind in CALLABLE_KINDS and not is_double


class Ways:
    """Functions go by their IDs here, which are quicker to compare."""

    def __init__(self, snapshot: Snapshot, goals: Mapping[Symbol, float]) -> None:
        """Each goal has its interest, which is about 1 for a function that the words name."""
        self._appeal = {goal.id: min(interest, 1) for goal, interest in goals.items()}
        walk = Walk(snapshot, goals, upward=True, limit=_MOST_VISITS)
        while walk.depth < DEEPEST and walk.advance(RUNNING):
            walk.frontier = [visit for visit in walk.frontier if runs(visit.symbol)]
        self.symbols = {visit.symbol.id: visit.symbol for visit in walk.visits}
        # A router stands in for those of its handlers that are a library's, and starts no feature.
        routed = snapshot.graph().for_each(*_HANDLERS, self.symbols)
        self.handlers = {handler for handler, router in routed if handler != router}
        self.callees: defaultdict[str, dict[str, Neighbor]] = defaultdict(dict)
        self.callers: defaultdict[str, list[str]] = defaultdict(list)
        for visit in walk.visits:
            if not visit.parent or not runs(visit.symbol):
                continue
            caller, callee = visit.symbol.id, visit.parent.symbol
            is_mounted = callee.id in self.handlers and visit.step.relation == EdgeKind.REFERENCES
            if callee.id not in self.callees[caller] and not is_mounted:
                self.callees[caller][callee.id] = evolve(visit.step, symbol=callee)
                self.callers[callee.id].append(caller)

    def cheapest(self, starts: Mapping[str, float], *, upward: bool) -> dict[str, Way]:
        """Dijkstra's search from several functions at once, each with a cost of its own."""
        found: dict[str, Way] = {}
        pending = [Way(cost, (id,)) for id, cost in starts.items()]
        heapq.heapify(pending)
        while pending:
            cost, ids = heapq.heappop(pending)
            if (last := ids[-1]) in found:
                continue
            found[last] = Way(cost, ids[::-1] if upward else ids)
            for other in self.callers[last] if upward else self.callees[last]:
                if other not in found:
                    step = self._cost(other, last) if upward else self._cost(last, other)
                    heapq.heappush(pending, Way(cost + step, (*ids, other)))
        return found

    def _cost(self, caller: str, callee: str) -> float:
        step, branching = self.callees[caller][callee], _BRANCH_COST * len(self.callees[caller])
        if step.relation == EdgeKind.OVERRIDES:
            return branching
        doubt = _DOUBT if step.is_by_name or step.relation == DECLARES else 1
        return (branching + STEP_COST * doubt) * (1 - _APPEAL * self._appeal.get(caller, 0))
