"""Joins functions into trees of calls, greedily, as in a prize-collecting Steiner tree.

A tree starts as one function. It then takes in the way that gains most: the interest of the
functions on it, less the cost of its steps. That way may first climb from the root, which is how
`Import.post` joins `create_job` to `start_job`. Last, the tree climbs to where a run begins.
Several starts are tried, because the best hit may be a namesake that leads nowhere.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import DECLARES, Neighbor, Symbol
from contextshrinker.core.query.flows.interest import Interest
from contextshrinker.core.query.flows.ways import STEP_COST, Ways
from contextshrinker.core.query.symbols import word_of

_MOST_TREES, _MOST_STARTS, _MOST_ADDITIONS = 3, 4, 11
_READABLE = 6  # functions; a longer chain asks more of each further one
_DULL, _MOST_DULL = 0.35, 2  # an interest, and how many such functions a new branch may pass
_LEAST_NOVELTY = 0.1  # the least that a new branch must answer
_FAINT = 0.6  # a tree that answers less of what is still open is left out
_CORE = 1  # the interest of a function that the words are plainly about
# For a climb to a route's handler, to a client's request of it, and to what nothing calls.
_HANDLER_PRIZE, _SENDER_PRIZE, _TOP_PRIZE = 0.5, 0.1, 0.15
_SIBLING_COST = 0.4
_RIVAL_COST = 0.05  # for each other caller that a climb passes by: among many, one would mislead


class _Addition(NamedTuple):
    gain: float
    climb: tuple[str, ...] = ()  # from a new root to the old one
    descent: tuple[str, ...] = ()


class Tree:
    """A function has one place in it, and none if an earlier tree holds it."""

    def __init__(
        self, start: Symbol, ways: Ways, interest: Interest, earlier: list[Symbol]
    ) -> None:
        self.root = start
        self.steps: dict[str, list[Neighbor]] = {start.id: []}
        self._ways, self._interest, self._earlier = ways, interest, earlier
        self._taken = {start.id, *(symbol.id for symbol in earlier)}
        self.worth = interest.gain([start], interest.answered(earlier))

    def functions(self) -> list[Symbol]:
        return [self._ways.symbols[id] for id in self.steps]

    def ends(self) -> list[Symbol]:
        return [function for function in self.functions() if not self.steps[function.id]]

    def grow(self, goals: set[str]) -> None:
        for _ in range(_MOST_ADDITIONS):
            best = max(self._ways_to(goals), default=_Addition(0))
            if best.gain <= STEP_COST * (1 + len(self._taken) / _READABLE):
                break
            self._add(best)
        best = max(self._entries(), default=_Addition(0))
        if best.gain > 0:
            self._add(best)

    def _ways_to(self, goals: set[str]) -> Iterator[_Addition]:
        climbs = self._ways.cheapest({self.root.id: 0}, upward=True)
        starts = {top: way.cost for top, way in climbs.items() if self._are_new(way.ids[:-1])}
        starts |= dict.fromkeys(self.steps, 0)
        answered = self._interest.answered([*self._earlier, *self.functions()])
        for goal, (cost, descent) in self._ways.cheapest(starts, upward=False).items():
            climb = () if descent[0] in self.steps else climbs[descent[0]].ids
            new = [*climb[:-1], *descent[1:]]
            if goal in goals and new and self._are_new(new):
                functions = [self._ways.symbols[id] for id in new]
                # To be a good hit is enough for a neighbour, but opens no further branch.
                if len(new) > 1 and self._interest.novelty(functions, answered) < _LEAST_NOVELTY:
                    continue
                # Any two functions meet somewhere. The ends of an unknown queue are better apart.
                dull = sum(self._interest.alone(function) < _DULL for function in functions)
                is_fork = bool(climb or self.steps[descent[0]])
                if dull > (_MOST_DULL if is_fork else 2 * _MOST_DULL):
                    continue
                gain = self._interest.gain(functions, answered)
                cost += self._sibling_cost(descent)
                yield _Addition(gain - cost, climb, descent)

    def _sibling_cost(self, descent: tuple[str, ...]) -> float:
        """One override or namesake stands for all, unless the words ask for another too."""
        if len(descent) < 2:
            return 0
        step = self._ways.callees[descent[0]][descent[1]]
        shown = self.steps.get(descent[0], ())
        is_repeat = any(word_of(other.symbol) == word_of(step.symbol) for other in shown)
        is_end = step.relation == EdgeKind.OVERRIDES or not descent[2:]
        return _SIBLING_COST if is_repeat and is_end else 0

    def _entries(self) -> Iterator[_Addition]:
        ways = self._ways
        answered = self._interest.answered([*self._earlier, *self.functions()])
        for top, (cost, climb) in ways.cheapest({self.root.id: 0}, upward=True).items():
            relations = [ways.callees[a][b].relation for a, b in pairwise(climb)]
            # What declares a callback is not what makes it run.
            if not relations or DECLARES in relations or not self._are_new(climb[:-1]):
                continue
            prize = _TOP_PRIZE if not ways.callers[top] else 0
            if not ways.handlers.isdisjoint(climb):
                prize = _HANDLER_PRIZE if self.root.id not in ways.handlers else 0
                if relations[0] == EdgeKind.SENDS and climb[1] in ways.handlers:
                    prize += _SENDER_PRIZE
            cost += self._rival_cost(climb)
            gain = self._interest.gain([ways.symbols[id] for id in climb[:-1]], answered)
            yield _Addition(prize + gain - cost, climb)

    def other_entry(self) -> "Tree | None":
        """The way from another route to a function that matters here, if it is a likely one."""
        ways, interest, shown = self._ways, self._interest, [*self._earlier, *self.functions()]
        core = [function.id for function in self.functions() if interest.alone(function) >= _CORE]
        answered = interest.answered(shown)
        prize = _HANDLER_PRIZE if ways.handlers.isdisjoint(self.steps) else -_TOP_PRIZE
        best = _Addition(0)
        for top, (cost, climb) in ways.cheapest(dict.fromkeys(core, 0), upward=True).items():
            is_entry = top in ways.handlers and interest.alone(ways.symbols[top]) >= _DULL
            if is_entry and len(climb) > 1 and self._are_new(climb[:-1]):
                gain = interest.gain([ways.symbols[id] for id in climb[:-1]], answered) - cost
                best = max(best, _Addition(prize + gain - self._rival_cost(climb), climb))
        if not best.climb:
            return None
        # Its last call is to a function that is shown, which `asides` tells of.
        tree = Tree(ways.symbols[best.climb[-2]], ways, interest, shown)
        tree._add(_Addition(best.gain, best.climb[:-1]))
        return tree

    def _rival_cost(self, climb: Sequence[str]) -> float:
        return _RIVAL_COST * sum(len(self._ways.callers[id]) - 1 for id in climb[1:])

    def _are_new(self, ids: Sequence[str]) -> bool:
        return len(set(ids) - self._taken) == len(ids)

    def _add(self, addition: _Addition) -> None:
        for caller, callee in (*pairwise(addition.climb), *pairwise(addition.descent)):
            self.steps.setdefault(caller, []).append(self._ways.callees[caller][callee])
            self.steps.setdefault(callee, [])
        self._taken.update(self.steps)
        self.worth += addition.gain
        if addition.climb:
            self.root = self._ways.symbols[addition.climb[0]]


def grow_trees(goals: list[Symbol], ways: Ways, interest: Interest) -> list[Tree]:
    """The best tree, and others for the words that it leaves open, or for another way in."""
    trees: list[Tree] = []
    while len(trees) < _MOST_TREES:
        shown = [function for tree in trees for function in tree.functions()]
        answered = interest.answered(shown)
        left = [goal for goal in goals if goal not in shown]
        left.sort(key=lambda goal: -interest.gain([goal], answered))
        tried: list[Tree] = []
        for start in left[:_MOST_STARTS]:
            if not any(start.id in tree.steps for tree in tried):
                tried.append(Tree(start, ways, interest, shown))
                tried[-1].grow({goal.id for goal in goals})
        best = max(tried, key=lambda tree: tree.worth, default=None)
        if best is None or (trees and interest.novelty(best.functions(), answered) < _FAINT):
            break
        trees.append(best)
    if len(trees) == 1 and (entry := trees[0].other_entry()):
        trees.append(entry)
    return trees
