"""The tests that a runner must run for a change.

A walk from the change reaches tests, but also helpers, fixtures, fakes and the top levels of
files. Most of those lead on to tests by their callers. One that nothing calls, such as `setUp`,
stands for its class or file, and that for the tests which it holds.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve

from contextshrinker.core.facts import CALLABLE_KINDS, Trait
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import DECLARES, AffectedSymbol, Neighbor, Symbol
from contextshrinker.core.query.edges import neighbors
from contextshrinker.core.query.symbols import declared, in_order, top_level
from contextshrinker.core.query.walk import Visit, Walk

_NAMED_AS_A_TEST = re.compile(r"(^|/)test_[^/]*$|([._-](test|spec)|[a-z]Tests?)\.\w+$")


class TestSearch:
    """Goes on with a walk until it has nowhere left to go, however far the tests are."""

    def __init__(self, snapshot: Snapshot, walk: Walk, kinds: Sequence[EdgeKind]) -> None:
        self._snapshot, self._walk, self._kinds = snapshot, walk, kinds
        self._symbols: dict[str, dict[str, Symbol]] = {}  # of each test file, by ID
        self._held: defaultdict[str, list[Symbol]] = defaultdict(list)  # tests, by what holds them
        self._runnable: set[str] = set()

    def run(self) -> list[AffectedSymbol]:
        walk, looked_at = self._walk, 0
        while looked_at < len(walk.visits):
            while walk.advance(self._kinds):
                pass
            fresh, looked_at = walk.visits[looked_at:], len(walk.visits)
            fresh = [visit for visit in fresh if visit.symbol.is_test and not visit.repeated]
            self._read({visit.symbol.file for visit in fresh})
            walk.frontier = [outer for visit in fresh for outer in self._step_out(visit)]
        found: dict[Symbol, AffectedSymbol] = {}
        for visit in sorted(walk.visits, key=lambda each: (each.is_possible, each.depth)):
            if visit.symbol.is_test and not visit.is_dispatch:
                for test in self._tests_at(visit):
                    found.setdefault(test.symbol, test)
        for heir in self._heirs(list(found.values())):
            found.setdefault(heir.symbol, heir)
        return sorted(
            found.values(), key=lambda t: (t.is_possible, t.distance, *in_order(t.symbol))
        )

    def untested(self, changed: Iterable[Symbol]) -> list[Symbol]:
        """The changed functions of production code from which the walk came to no test."""
        runs = defaultdict(list)
        for visit in self._walk.visits:
            if visit.parent:
                runs[visit.symbol].append(visit.parent.symbol)
        pending = [
            v.symbol for v in self._walk.visits if v.symbol.is_test and any(self._tests_at(v))
        ]
        tested = set(pending)
        while pending:
            further = set(runs[pending.pop()]) - tested
            tested |= further
            pending += further
        functions = (each for each in changed if each.kind in CALLABLE_KINDS and not each.is_test)
        return [each for each in functions if each not in tested]

    def is_runnable(self, symbol: Symbol) -> bool:
        return symbol.id in self._runnable

    def _read(self, paths: set[str]) -> None:
        for path, outline in self._snapshot.outlines(paths - self._symbols.keys()).items():
            owners = {each.id: each.owner for each in outline.declarations}
            self._symbols[path] = {}
            for declaration in outline.declarations:
                symbol = declared(self._snapshot, path, declaration)
                self._symbols[path][symbol.id] = symbol
                if Trait.TEST in declaration.traits and declaration.kind in CALLABLE_KINDS:
                    self._runnable.add(symbol.id)
                    self._held[path].append(symbol)
                    owner = declaration.owner
                    while owner:
                        self._held[f"{path}::{owner}"].append(symbol)
                        owner = owners.get(owner, "")

    def _step_out(self, visit: Visit) -> list[Visit]:
        """From what nothing calls, to the class around it. From a module, to its importers."""
        symbol = visit.symbol
        is_called = any(not child.is_dispatch for child in visit.children)
        if is_called or visit.is_dispatch or self.is_runnable(symbol) or self._held[symbol.id]:
            return []
        owner = self._symbols[symbol.file].get(symbol.id.rpartition(".")[0])
        if symbol.line and not (owner or self._held[symbol.file]):
            return []  # an unused helper in a module of helpers
        outer = owner or top_level(self._snapshot, symbol.file)
        return self._walk.step(visit, Neighbor(outer, DECLARES, (symbol.line,)))

    def _heirs(self, tests: list[AffectedSymbol]) -> Iterator[AffectedSymbol]:
        """A class that inherits a test runs it too, and a mixin's tests run in no other way."""
        level = {
            owner: test
            for test in reversed(tests)
            if (owner := self._symbols[test.symbol.file].get(test.symbol.id.rpartition(".")[0]))
        }
        seen = set(level)
        while level:
            steps = neighbors(self._snapshot, level, [EdgeKind.EXTENDS], incoming=True)
            level = {
                step.symbol: evolve(
                    test,
                    symbol=step.symbol,
                    relation=step.relation,
                    through=parent,
                    lines=step.lines,
                )
                for parent, test in level.items()
                for step in steps[parent.id]
                if step.symbol not in seen and step.symbol.is_test
            }
            seen.update(level)
            yield from level.values()

    def _tests_at(self, visit: Visit) -> Iterator[AffectedSymbol]:
        symbol = visit.symbol
        through = visit.parent.symbol if visit.parent else symbol
        tests = [symbol] if self.is_runnable(symbol) else self._held[symbol.id]
        # A file in which no plugin marks tests, such as a script of assertions, is run whole.
        if not self._held[symbol.file] and _NAMED_AS_A_TEST.search(symbol.file):
            tests = [top_level(self._snapshot, symbol.file)]
        entry = _entry(visit)
        for test in tests:
            relation, lines = visit.step.relation or "changed", visit.step.lines
            if test != symbol:
                relation, lines, through = DECLARES, (test.line,), symbol
            way = relation, through, lines, visit.is_possible
            yield AffectedSymbol(test, visit.depth, *way, entry=entry)


def _entry(visit: Visit) -> Symbol | None:
    """Where the way from a test to the change leaves the test's file, if it does."""
    step = visit.parent
    while step and step.symbol.file == visit.symbol.file:
        step = step.parent
    return step.symbol if step else None
