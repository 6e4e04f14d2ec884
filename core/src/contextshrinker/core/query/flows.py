"""The chain of calls behind a feature that is described in words.

Search gives the functions that bear on the words, each with a weight. They are joined as in a
prize-collecting Steiner tree, greedily. A tree starts as the heaviest hit. It then takes in the hit
that gains most: its weight, less a cost for each call on the way to it. That way may first climb
from the root, which is how `Import.post` joins `create_job` to `start_job`. A step through a
function that calls many things, such as `main`, costs more, because it joins anything to anything.
"""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from attrs import evolve

from contextshrinker.core.facts import CALLABLE_KINDS, Kind
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import CallChain, CallNode, CallTree, Neighbor, Symbol
from contextshrinker.core.query.calls import RUNNING
from contextshrinker.core.query.edges import neighbors, routes_of
from contextshrinker.core.query.routes import is_route
from contextshrinker.core.query.symbols import columns, to_symbol
from contextshrinker.core.query.walk import Walk
from contextshrinker.core.search.results import CodeHit

MOST_HITS = 50
_FEWEST_WORDS = 3
_NOT_WORDS = re.compile(r"""\w\(.*\)[\s:;{]*$|\w:\d|, line \d|::.*["']|\.["']""")
_SAYS_ONLY = re.compile(r"(?i)^(#|//|\*)|\blog|console\.|print|error|exception")
_BY_NAME = f"MATCH (s:Symbol)-[:NAMED]->(:Name {{id: $name}}) RETURN {columns('s')}"
_NAMED_WEIGHT, _MOST_NAMESAKES, _MOST_QUOTES = 0.8, 3, 4
_SIBLING_COST = 0.5  # for one more override of a method that already has one in the tree
_TITLED = "MATCH (s:Symbol {is_runnable: true}) WHERE contains(s.name, $name) RETURN s.id LIMIT 1"
_DEEPEST, _MOST_VISITS = 8, 800
_STEP_COST, _BRANCH_COST = 0.05, 0.012  # for a call, and for each other call that its caller makes
_MOST_JOINED = 11  # hits in one tree
_MOST_TREES = 3
_FAINT = 0.55  # a lighter hit starts no tree of its own
_MOST_ENTRIES = 3
_MOST_ABOVE = 3  # callers above a root, or above the request that leads to it
_MOST_SIDE_CALLS, _SIDE_CALLS_EACH = 9, 4
_TRIVIAL_LINES = 4
_COMMON = 25  # callers of a function that is plumbing, such as a logger
_CALLERS = "(s:Symbol)<-[:CALLS]-(o:Symbol {is_test: false})", "DISTINCT s.id, o.id"


class _Way(NamedTuple):
    cost: float
    functions: tuple[Symbol, ...]  # from caller to callee


def is_description(snapshot: Snapshot, text: str) -> bool:
    """Whether a text is words, and no signature, frame, route or title of a test."""
    if len(text.split()) < _FEWEST_WORDS or is_route(text) or _NOT_WORDS.search(text):
        return False
    return not snapshot.graph().run(_TITLED, name=text.strip())


def flow(snapshot: Snapshot, words: str, hits: Sequence[CodeHit]) -> CallChain:
    by_id = {hit.symbol: hit for hit in hits if hit.symbol}
    rows = snapshot.graph().for_each("(s:Symbol)", columns("s"), by_id)
    found = [symbol for symbol in map(to_symbol, rows) if _runs(symbol)]
    weights = _weights({symbol: by_id[symbol.id] for symbol in found})
    for symbol in _named_in(snapshot, words):
        weights[symbol] = max(weights.get(symbol, 0), _NAMED_WEIGHT)
    graph = _Ways(snapshot, sorted(weights, key=lambda symbol: (-weights[symbol], symbol.id)))
    forest = _Forest(snapshot, graph, weights)
    while len(forest.roots) < _MOST_TREES and forest.grow():
        pass
    forest.add_side_calls(words)
    trees = tuple(
        CallTree(root, forest.nodes(root), (), (), (), 0, False, routes=routes_of(snapshot, root))
        for root in forest.roots
        if forest.nodes(root) or root == forest.roots[0]
    )
    ends = sorted(forest.ends() & set(found), key=lambda symbol: (-weights[symbol], symbol.id))
    ours = neighbors(snapshot, ends := ends[:_MOST_QUOTES], RUNNING, incoming=False)
    quotes = {s.id: line for s in ends if (line := _telling_line(by_id[s.id], ours[s.id]))}
    return CallChain("callees", _DEEPEST, trees, False, words, quotes)


def _named_in(snapshot: Snapshot, words: str) -> list[Symbol]:
    """The functions that some of the words name, where a name is too rare to be a mere word."""
    named = []
    for name in dict.fromkeys(re.findall(r"\w*(?:[a-z][A-Z]|[a-z]_[a-z])\w*", words)):
        namesakes = [
            s for s in map(to_symbol, snapshot.graph().run(_BY_NAME, name=name)) if _runs(s)
        ]
        named += namesakes if len(namesakes) <= _MOST_NAMESAKES else []
    return named


def _telling_line(hit: CodeHit, calls: list[Neighbor]) -> str:
    """The call of a library that best fits the words: at the end of a chain, the work leaves us."""
    ours = {line for call in calls for line in call.lines}
    lines = hit.source.split("\n")
    for number in hit.matched_lines:
        text = lines[number - hit.start_line].strip()
        if number in ours or number <= hit.line:
            continue
        if re.search(r"\w\(", text) and not _SAYS_ONLY.search(text):
            return f"{number} {text}"
    return ""


def _weights(hits: dict[Symbol, CodeHit]) -> dict[Symbol, float]:
    """Ranks are spread over files, but a chain often stays in one. So evidence counts too."""
    surest = max((hit.score for hit in hits.values()), default=0) or 1
    blends = {symbol: 2 * hit.strength + hit.score / surest for symbol, hit in hits.items()}
    best = max(blends.values(), default=1)
    return {symbol: (blend / best) ** 2.5 for symbol, blend in blends.items()}


class _Ways:
    """The production code that leads to some functions."""

    def __init__(self, snapshot: Snapshot, goals: Iterable[Symbol]) -> None:
        walk = Walk(snapshot, goals, upward=True, limit=_MOST_VISITS)
        while walk.depth < _DEEPEST and walk.advance(RUNNING):
            walk.frontier = [visit for visit in walk.frontier if _runs(visit.symbol)]
        self.callees: defaultdict[Symbol, dict[Symbol, Neighbor]] = defaultdict(dict)
        self.callers: defaultdict[Symbol, list[Symbol]] = defaultdict(list)
        for visit in walk.visits:
            if not visit.parent or not _runs(visit.symbol):
                continue
            caller, callee = visit.symbol, visit.parent.symbol
            if callee not in self.callees[caller]:
                self.callees[caller][callee] = evolve(visit.step, symbol=callee)
                self.callers[callee].append(caller)

    def cheapest(self, starts: dict[Symbol, float], *, upward: bool) -> dict[Symbol, _Way]:
        """Dijkstra's search from several functions at once, each with a cost of its own."""
        found: dict[Symbol, _Way] = {}
        pending: list[tuple[float, tuple[str, ...], tuple[Symbol, ...]]]
        pending = [(cost, (s.id,), (s,)) for s, cost in starts.items()]
        heapq.heapify(pending)
        while pending:
            cost, ids, way = heapq.heappop(pending)
            if (last := way[-1]) in found:
                continue
            found[last] = _Way(cost, way[::-1] if upward else way)
            for other in self.callers[last] if upward else self.callees[last]:
                step = self._cost(other, last) if upward else self._cost(last, other)
                heapq.heappush(pending, (cost + step, (*ids, other.id), (*way, other)))
        return found

    def _cost(self, caller: Symbol, callee: Symbol) -> float:
        step = self.step(caller, callee)
        if step.relation == EdgeKind.OVERRIDES:
            return _BRANCH_COST * len(self.callees[caller])
        doubt = 3 if step.is_by_name else 1
        return doubt * _STEP_COST + _BRANCH_COST * len(self.callees[caller])

    def step(self, caller: Symbol, callee: Symbol) -> Neighbor:
        return self.callees[caller][callee]


class _Forest:
    """The trees that are shown. A function has one place in them, and is repeated elsewhere."""

    def __init__(self, snapshot: Snapshot, ways: _Ways, weights: dict[Symbol, float]) -> None:
        self._snapshot, self._ways, self._weights = snapshot, ways, weights
        self._steps: dict[Symbol, list[Neighbor]] = {}
        self._parents: dict[Symbol, Symbol] = {}
        self.roots: list[Symbol] = []

    def grow(self) -> bool:
        """Add a tree around the heaviest hit that is not shown yet. False if that is light."""
        left = [hit for hit in self._weights if hit not in self._steps]
        root = max(left, key=lambda hit: (self._weights[hit], hit.id), default=None)
        if root is None or self._weights[root] < _FAINT:
            return False
        earlier = set(self._steps)
        self._steps[root] = []
        for _ in range(_MOST_JOINED):
            climb, descent = self._best_addition(root, earlier)
            if not descent:
                break
            self._add_way(climb)
            self._add_way(descent)
            root = climb[0] if climb else root
        self._enter(root)
        return True

    def _best_addition(
        self, root: Symbol, earlier: set[Symbol]
    ) -> tuple[tuple[Symbol, ...], tuple[Symbol, ...]]:
        """The way from a new root to the old one, if any, and the way from the tree to a hit."""
        climbs = self._ways.cheapest({root: 0}, upward=True)
        starts = {
            top: way.cost
            for top, way in climbs.items()
            if not any(function in self._steps for function in way.functions[:-1])
        }
        starts |= dict.fromkeys(self._steps.keys() - earlier, 0)
        best = 0.0
        choice: tuple[tuple[Symbol, ...], tuple[Symbol, ...]] = ((), ())
        for hit, way in self._ways.cheapest(starts, upward=False).items():
            top = way.functions[0]
            climb = () if top in self._steps else climbs[top].functions
            new = [*climb[:-1], *way.functions[1:]]
            is_new = len(way.functions) > 1 and len(set(new) - self._steps.keys()) == len(new)
            if hit in self._weights and is_new:
                gain = sum(self._weights.get(function, 0) for function in new) - way.cost
                gain -= _SIBLING_COST * self._is_second_override(*way.functions[:2])
                if gain > best + _STEP_COST:
                    best, choice = gain, (climb, way.functions)
        return choice

    def _is_second_override(self, method: Symbol, other: Symbol) -> bool:
        shown = any(step.relation == EdgeKind.OVERRIDES for step in self._steps.get(method, ()))
        return shown and self._ways.step(method, other).relation == EdgeKind.OVERRIDES

    def ends(self) -> set[Symbol]:
        """The hits that lead to no other hit."""
        return {
            function
            for function, steps in self._steps.items()
            if not any(self._weights.get(step.symbol, 0) >= _FAINT for step in steps)
        }

    def _add_way(self, functions: Sequence[Symbol]) -> None:
        for caller, callee in pairwise(functions):
            self._add(caller, self._ways.step(caller, callee))

    def _enter(self, root: Symbol) -> None:
        """Put the likeliest line of callers above a root, up to an entry or an earlier tree."""
        room = _MOST_ABOVE
        while (room and not self._routes(root)) or self._senders(root):
            callers = self._senders(root) or self._ways.callers[root]
            callers = [caller for caller in callers if not self._is_under(caller, root)]
            if not 0 < len(callers) <= _MOST_ENTRIES:
                break  # among many, any one would mislead
            caller = max(callers, key=lambda s: (self._weights.get(s, 0), s.line, s.id))
            step, is_shown = self._ways.step(caller, root), caller in self._steps
            self._add(caller, step)
            if is_shown:
                return
            room = _MOST_ABOVE if step.relation == EdgeKind.SENDS else max(room - 1, 0)
            root = caller
        self.roots.append(root)

    def _routes(self, function: Symbol) -> tuple[str, ...]:
        return routes_of(self._snapshot, function)

    def _senders(self, handler: Symbol) -> list[Symbol]:
        ways = self._ways
        return [
            s for s in ways.callers[handler] if ways.step(s, handler).relation == EdgeKind.SENDS
        ]

    def _is_under(self, symbol: Symbol, top: Symbol) -> bool:
        while symbol != top and symbol in self._parents:
            symbol = self._parents[symbol]
        return symbol == top

    def _add(self, caller: Symbol, step: Neighbor) -> None:
        self._steps.setdefault(caller, []).append(step)
        self._steps.setdefault(step.symbol, [])
        self._parents[step.symbol] = caller

    def add_side_calls(self, words: str) -> None:
        """What the hits also call: no word names the function that stores or sends in the end."""
        hits = sorted(self._steps, key=lambda s: s.id)
        steps = neighbors(self._snapshot, hits, RUNNING, incoming=False)
        callees = {step.symbol.id for listed in steps.values() for step in listed}
        callers = Counter(id for id, _ in self._snapshot.graph().for_each(*_CALLERS, callees))
        asked = set(re.findall(r"\w+", words.lower()))

        def is_asked(step: Neighbor) -> bool:
            return step.symbol.name.rpartition(".")[2].lower() in asked

        offered = []
        for hit in hits:
            others = [step for step in steps[hit.id] if self._is_side_call(step)]
            others = [step for step in others if callers[step.symbol.id] < _COMMON]
            others.sort(key=lambda step: (not is_asked(step), -len(step.lines)))
            for place, step in enumerate(others[:_SIDE_CALLS_EACH], 1):
                # A link of the chain that makes few calls is not understood without them.
                is_link = (
                    hit in self._parents
                    and bool(self._steps[hit])
                    and len(others) <= _SIDE_CALLS_EACH // 2
                )
                weight = max(self._weights.get(hit, _FAINT / 2), is_link, 2 * is_asked(step))
                offered.append((weight / place**0.5, hit, step))
        offered.sort(key=lambda row: -row[0])
        for _, hit, step in offered[:_MOST_SIDE_CALLS]:
            if step.symbol not in self._steps:
                self._add(hit, step)
        leaves = [symbol for symbol, below in self._steps.items() if not below]
        overrides = neighbors(self._snapshot, leaves, [EdgeKind.OVERRIDES], incoming=True)
        for leaf in leaves:
            real = [step for step in overrides[leaf.id] if _runs(step.symbol)]
            if len(real) == 1 and real[0].symbol not in self._steps and _is_abstract(leaf):
                self._add(leaf, real[0])

    def _is_side_call(self, step: Neighbor) -> bool:
        callee = step.symbol
        if callee in self._steps or step.is_by_name or not _runs(callee):
            return False
        if callee.kind not in (Kind.FUNCTION, Kind.METHOD):
            return False
        return _is_abstract(callee) or callee.end_line - callee.line >= _TRIVIAL_LINES

    def nodes(self, caller: Symbol) -> tuple[CallNode, ...]:
        """An abstract method gives its place to the overrides that are shown."""
        nodes = []
        for step in sorted(self._steps[caller], key=lambda step: step.lines[:1]):
            below = self.nodes(step.symbol)
            if (
                _is_abstract(step.symbol)
                and below
                and all(node.relation == EdgeKind.OVERRIDES for node in below)
            ):
                for node in below:
                    nodes.append(
                        evolve(node, relation=step.relation, lines=step.lines, via="dispatch")
                    )
            else:
                own = step.symbol, step.relation, step.lines, step.evidence
                nodes.append(CallNode(*own, children=below, repeated=False, via=step.via))
        return tuple(nodes)


def _is_abstract(symbol: Symbol) -> bool:
    return symbol.kind == Kind.METHOD and symbol.end_line == symbol.line


def _runs(symbol: Symbol) -> bool:
    is_mock = re.search(r"(^|/)(mocks?|fakes?)/", symbol.file)
    return symbol.kind in CALLABLE_KINDS and not symbol.is_test and not is_mock
