"""What a chain's functions also call, since no word names the one that stores or sends at last."""

from collections import Counter

from attrs import evolve

from contextshrinker.core.facts import Kind
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import CallNode, Neighbor, Symbol
from contextshrinker.core.query.calls import RUNNING
from contextshrinker.core.query.edges import neighbors
from contextshrinker.core.query.flows.interest import Interest
from contextshrinker.core.query.flows.trees import Tree
from contextshrinker.core.query.flows.ways import runs

_MOST, _MOST_EACH = 11, 4
_FAINT = 0.3  # a call that is worth less is left out
_FEW_OVERRIDES, _MOST_OVERRIDES = 3, 8  # up to which all are shown, and all are named
_TRIVIAL_LINES, _LONG_LINES = 4, 50
_MOST_TAILS, _LONGEST_TAIL, _THIN_LINES = 2, 3, 20
_PLUMBING = 25  # callers of a function such as a logger
_CALLERS = "(s:Symbol)<-[:CALLS]-(o:Symbol {is_test: false})", "DISTINCT s.id, o.id"


class Asides:
    """Adds the best other calls to some trees, and gives the whole as nodes."""

    def __init__(self, snapshot: Snapshot, trees: list[Tree], interest: Interest) -> None:
        self._snapshot, self._interest = snapshot, interest
        self._steps = {id: list(steps) for tree in trees for id, steps in tree.steps.items()}
        self._asides: set[str] = set()
        chain = [function for tree in trees for function in tree.functions()]
        for end in interest.best_first(end for tree in trees for end in tree.ends())[:_MOST_TAILS]:
            chain += self._tail(end)
        calls = neighbors(snapshot, chain, RUNNING, incoming=False)
        # A tree gives each function one caller, and must not seem to say that it has no other.
        self._repeats = {
            id: {step.symbol.id: step for step in calls[id] if self._is_repeat(id, step)}
            for id in self._steps
        }
        for caller, step in self._best_calls(chain, calls):
            if step.symbol.id not in self._steps and len(self._asides) < _MOST:
                self._add(caller, step, is_aside=True)
        self._add_overrides()

    def nodes(self, caller: Symbol) -> tuple[CallNode, ...]:
        """An abstract method gives its place to the overrides that are shown."""
        nodes = []
        for step in sorted(self._steps[caller.id], key=lambda step: step.lines[:1]):
            below = self.nodes(step.symbol)
            if _is_abstract(step.symbol) and {n.relation for n in below} == {EdgeKind.OVERRIDES}:
                nodes += [
                    evolve(node, relation=step.relation, lines=step.lines, via="dispatch")
                    for node in below
                ]
            else:
                own = step.symbol, step.relation, step.lines, step.evidence
                is_aside = step.symbol.id in self._asides
                nodes.append(CallNode(*own, below, repeated=False, via=step.via, is_aside=is_aside))
        for step in self._repeats.get(caller.id, {}).values():
            own = step.symbol, step.relation, step.lines, step.evidence
            nodes.append(CallNode(*own, (), repeated=True, via=step.via, is_aside=True))
        return tuple(nodes)

    def _tail(self, end: Symbol) -> list[Symbol]:
        """A function that only hands the work on is not where a chain ends."""
        tail: list[Symbol] = []
        while len(tail) < _LONGEST_TAIL and end.end_line - end.line < _THIN_LINES:
            calls = neighbors(self._snapshot, [end], RUNNING, incoming=False)
            if len(steps := self._telling([end], calls)[end.id]) != 1:
                break
            self._add(end, steps[0], is_aside=False)
            tail.append(end := steps[0].symbol)
        return tail

    def _is_repeat(self, caller: str, step: Neighbor) -> bool:
        shown = {caller, *(child.symbol.id for child in self._steps[caller])}
        return step.symbol.id in self._steps and step.symbol.id not in shown and not step.is_by_name

    def _best_calls(
        self, chain: list[Symbol], calls: dict[str, list[Neighbor]]
    ) -> list[tuple[Symbol, Neighbor]]:
        telling = self._telling(chain, calls)
        interest = self._interest
        answered = interest.answered(chain)
        offered = []
        for caller in chain:
            steps = telling[caller.id]
            # The fewer calls a function makes, the less it is understood without them.
            share = (0.3 + interest.weight(caller)) / max(len(steps), 1) ** 0.5
            worths = {
                step: share + 2 * interest.gain([step.symbol], answered) + _bulk(step.symbol)
                for step in steps
            }
            steps.sort(key=lambda step: -worths[step])
            offered += [(worths[step], caller, step) for step in steps[:_MOST_EACH]]
        offered.sort(key=lambda offer: -offer[0])
        return [(caller, step) for worth, caller, step in offered if worth >= _FAINT]

    def _add_overrides(self) -> None:
        """Which override runs is a matter of settings, so each of a few is an answer."""
        methods = [step.symbol for steps in self._steps.values() for step in steps]
        overrides = neighbors(self._snapshot, methods, [EdgeKind.OVERRIDES], incoming=True)
        for method in methods:
            real = [step for step in overrides[method.id] if runs(step.symbol)]
            is_dispatched = any(s.relation == EdgeKind.OVERRIDES for s in self._steps[method.id])
            is_few = len(real) <= _FEW_OVERRIDES and _is_abstract(method)
            if len(real) <= _MOST_OVERRIDES and (is_dispatched or is_few):
                self._add_others(method, real, is_few and method.id not in self._asides)

    def _add_others(self, method: Symbol, overrides: list[Neighbor], in_full: bool) -> None:
        """An override that calls the method again chooses among the rest, and is on the way."""
        shown = {step.symbol.id: step for step in overrides if self._is_repeat(method.id, step)}
        self._repeats.setdefault(method.id, {}).update(shown)
        others = [step for step in overrides if step.symbol.id not in self._steps]
        calls = neighbors(self._snapshot, [s.symbol for s in others], RUNNING, incoming=False)
        for step in others:
            again = {
                call.symbol.id: call for call in calls[step.symbol.id] if call.symbol == method
            }
            self._repeats[step.symbol.id] = again
            self._add(method, step, is_aside=not (in_full or again))

    def _telling(
        self, functions: list[Symbol], calls: dict[str, list[Neighbor]]
    ) -> dict[str, list[Neighbor]]:
        """Each function's calls, without those that are shown, trivial, or made from all over."""
        callees = {step.symbol.id for steps in calls.values() for step in steps}
        callers = Counter(id for id, _ in self._snapshot.graph().for_each(*_CALLERS, callees))
        return {
            function.id: [
                step
                for step in calls[function.id]
                if self._is_telling(step) and callers[step.symbol.id] < _PLUMBING
            ]
            for function in functions
        }

    def _is_telling(self, step: Neighbor) -> bool:
        callee = step.symbol
        if callee.id in self._steps or step.is_by_name or not runs(callee):
            return False
        if callee.kind not in (Kind.FUNCTION, Kind.METHOD):
            return False
        is_long = callee.end_line - callee.line >= _TRIVIAL_LINES
        return is_long or _is_abstract(callee) or step.relation == EdgeKind.SENDS

    def _add(self, caller: Symbol, step: Neighbor, *, is_aside: bool) -> None:
        self._steps[caller.id].append(step)
        self._steps[step.symbol.id] = []
        if is_aside:
            self._asides.add(step.symbol.id)


def _bulk(function: Symbol) -> float:
    """A long function does a part of the work, and a short one a chore."""
    return min(function.end_line - function.line, _LONG_LINES) / _LONG_LINES / 3


def _is_abstract(symbol: Symbol) -> bool:
    return symbol.kind == Kind.METHOD and symbol.end_line == symbol.line
