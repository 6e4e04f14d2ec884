"""The fewest calls that can lie between each symbol and some others, to steer a long `Walk`.

Twelve steps from one function of a large project reach most of it, and a `Walk` takes seconds to
weigh them all. This keeps every step that a walk might take, as arrays of numbers, and rules none
out. So its distances are never too long, and a walk that drops what is too far loses no way.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeAlias
from weakref import proxy

import numpy as np
from numpy.typing import NDArray

from contextshrinker.core.model import Symbol
from contextshrinker.core.query.callbacks import HOLDERS
from contextshrinker.core.query.per_graph import per_graph
from contextshrinker.core.store.graph import Graph

Steps: TypeAlias = NDArray[np.int64]  # two rows: the numbers of the callers, and of the callees

_SYMBOLS = "MATCH (s:Symbol) RETURN collect(s.id), collect(offset(id(s))), collect(s.kind)"
_STEPS = "MATCH {} RETURN collect(offset(id(a))), collect(offset(id(b)))"


class Distances:
    def __init__(self, graph: Graph) -> None:
        self._graph = proxy(graph)  # which must be free to close
        [(ids, numbers, kinds)] = graph.run(_SYMBOLS)
        self._numbers: dict[str, int] = dict(zip(ids, numbers, strict=True))
        self._count = max(numbers) + 1
        holders = {id for id, kind in zip(ids, kinds, strict=True) if kind in HOLDERS}
        dispatches = self._steps("(a:Symbol)<-[:OVERRIDES]-(b:Symbol)")
        self._free = np.hstack([dispatches, self._callbacks(holders)])
        self._calls = self._steps("(a:Symbol)-[:CALLS|SENDS|MAY_SEND]->(b:Symbol)")

    def to(self, goals: Iterable[Symbol], most: int, *, upward: bool) -> Callable[[Symbol], int]:
        """The fewest levels that a walk takes from a symbol to a goal, or else `most` + 1."""
        costly, free = self._upward if upward else self._downward
        size = max(self._count, int(costly.max(initial=0)) + 1, int(free.max(initial=0)) + 1)
        distance, reached = np.full(size, most + 1), np.zeros(size, bool)
        reached[[self._numbers[goal.id] for goal in goals if goal.id in self._numbers]] = True
        for level in range(most + 1):
            while len(fresh := free[0][reached[free[1]] & ~reached[free[0]]]):
                reached[fresh] = True
            distance[reached & (distance > level)] = level
            reached[costly[0][reached[costly[1]]]] = True
        return lambda symbol: (
            int(distance[self._numbers[symbol.id]]) if symbol.id in self._numbers else most + 1
        )

    @cached_property
    def _downward(self) -> tuple[Steps, Steps]:
        """The steps that cost a level, and those that do not."""
        passes = self._steps(
            "(a:Symbol)-[r:REFERENCES]->(b:Symbol) "
            "WHERE r.evidence <> 'static' OR b.kind = 'function' OR b.kind = 'method'"
        )
        return np.hstack([self._calls, passes]), self._free

    @cached_property
    def _upward(self) -> tuple[Steps, Steps]:
        """The same, each turned round. A possible call goes through a number for its name."""
        references = self._steps("(a:Symbol)-[:REFERENCES]->(b:Symbol)")
        uses = self._steps("(a:Symbol)-[:UNRESOLVED]->(b:Name)")
        bearers = self._steps("(a:Name)<-[:NAMED]-(b:Symbol)")
        uses[1] += self._count
        bearers[0] += self._count
        costly, free = np.hstack([self._calls, references, uses]), np.hstack([self._free, bearers])
        return costly[::-1], free[::-1]

    def _steps(self, pattern: str) -> Steps:
        [(callers, callees)] = self._graph.run(_STEPS.format(pattern))
        return np.array([callers or [], callees or []], np.int64)

    def _callbacks(self, holders: set[str]) -> Steps:
        """From each function or object to those that it declares."""
        pairs = []
        for id in holders:
            outer = id
            while "::" in (outer := outer.rpartition(".")[0]):
                if outer in holders:
                    pairs.append((self._numbers[outer], self._numbers[id]))
        return np.array(pairs, np.int64).reshape(-1, 2).T


@per_graph
def distances_in(graph: Graph) -> Distances:
    return Distances(graph)
