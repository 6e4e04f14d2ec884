"""A breadth-first walk over the ways in which one function comes to run another.

Beside calls and `sends` edges, it takes these steps. Going up, from a function to what runs it:

    dispatch   from a method to those that it overrides, or to a field that is given it; no depth
    passing    to the code that names it as a value, if only tests call it, or nothing;
               and always to the code for which a framework runs it
    declaring  from a callback to the function or object around it; it costs no depth
    possible   to a likely caller that only shares the name; all beyond is possible too

Going down, it takes the first three in reverse. Each symbol is expanded once, or twice if a proven
way to it turns up after a possible one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from attrs import Factory, define

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS, Kind
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import ASSIGNED, STATIC, SUPER, EdgeKind, is_frameworks_reference
from contextshrinker.core.model import DECLARES, Neighbor, Symbol
from contextshrinker.core.query import callbacks
from contextshrinker.core.query.dispatch import Dispatch
from contextshrinker.core.query.edges import neighbors
from contextshrinker.core.query.factories import Factories
from contextshrinker.core.query.possible import PossibleUses

_ONLY_TYPES = (Kind.ALIAS, Kind.TYPE, Kind.INTERFACE)
_OVERRIDABLE = (Kind.METHOD, Kind.PROPERTY, Kind.FUNCTION, Kind.FIELD, Kind.VARIABLE)


@define(eq=False)
class Visit:
    step: Neighbor
    parent: Visit | None = None
    depth: int = 0
    repeated: bool = False
    is_possible: bool = False  # a step on the way here is not proven
    children: list[Visit] = Factory(list)
    unlikely: Sequence[Neighbor] = ()  # possible callers that were not followed

    @property
    def symbol(self) -> Symbol:
        return self.step.symbol

    @property
    def is_dispatch(self) -> bool:
        """Whether the walk only passes through here, on its way to or from an override."""
        is_level = self.parent is not None and self.depth == self.parent.depth
        return is_level and self.step.relation == EdgeKind.OVERRIDES


class Walk:
    """Visits the users of some symbols, or what they use."""

    def __init__(
        self,
        snapshot: Snapshot,
        roots: Iterable[Symbol],
        *,
        upward: bool,
        limit: int | None,
        deadline: Callable[[Symbol], int] | None = None,
    ) -> None:
        """`deadline` gives the greatest depth at which a symbol is worth a visit."""
        self._deadline = deadline
        self._snapshot = snapshot
        self._upward = upward
        self._limit = limit
        self.roots = [Visit(Neighbor(symbol, "")) for symbol in roots]
        self.visits = list(self.roots)
        self.first = {visit.symbol.id: visit for visit in self.roots}
        self.frontier = list(self.roots)
        self.depth = 0
        self.complete = True
        self._dispatch = Dispatch(snapshot)
        self._factories = Factories(snapshot)
        self._possible = PossibleUses(snapshot)
        self._came_from: defaultdict[str, list[Symbol]] = defaultdict(list)
        self._narrowed: set[str] = set()  # methods where a receiver has ruled something out
        self.has_left_tests = False  # the limit has kept the walk from going on among tests
        if not upward:
            self._take_free_steps()

    def advance(self, kinds: Sequence[EdgeKind]) -> bool:
        """Go one level further. False if there is nowhere to go, or the limit has been reached."""
        if self._limit is not None and len(self.visits) > self._limit:
            # Tests never keep the walk from the production code that lies further on.
            self.has_left_tests |= any(visit.symbol.is_test for visit in self.frontier)
            self.frontier = [visit for visit in self.frontier if not visit.symbol.is_test]
            production = sum(not visit.symbol.is_test for visit in self.visits)
            self.complete = not self.frontier or production <= self._limit
        if not self.frontier or not self.complete:
            return False
        if self._upward:
            self._take_free_steps()
        self.depth += 1
        level = sorted(self.frontier, key=lambda visit: visit.is_possible)
        if self._upward:
            self.frontier = self._users(level, kinds) + self._possible_users(level)
        else:
            self.frontier = self._callees(level, kinds)
            self._take_free_steps()
        return True

    def step(self, parent: Visit, step: Neighbor) -> list[Visit]:
        """Visit a neighbour. Gives the visit if it is one to go on from."""
        if self._deadline and self._deadline(step.symbol) < self.depth:
            return []
        is_possible = step.is_by_name or parent.is_possible
        visit = Visit(step, parent, self.depth, self._is_repeated(step, is_possible), is_possible)
        parent.children.append(visit)
        self._came_from[step.symbol.id].append(parent.symbol)
        self.visits.append(visit)
        if visit.repeated:
            return []
        self.first[step.symbol.id] = visit
        return [visit]

    def _is_repeated(self, step: Neighbor, is_possible: bool) -> bool:
        first = self.first.get(step.symbol.id)
        if first is None or (first.is_possible and not is_possible):
            return False
        if step.symbol.id in self._narrowed:
            self._narrowed.remove(step.symbol.id)  # what was ruled out may hold on this way
            return False
        # A method that was only reached through `super` has not yet led to its overrides.
        if not self._upward and first.step.evidence == SUPER:
            return step.evidence == SUPER
        return True

    def _users(self, level: list[Visit], kinds: Sequence[EdgeKind]) -> list[Visit]:
        wanted = list(dict.fromkeys([*kinds, EdgeKind.REFERENCES]))
        steps = neighbors(self._snapshot, [v.symbol for v in level], wanted, incoming=True)
        self._dispatch.expect(visit.symbol for visit in level if visit.is_dispatch)
        idle = self._factories.idle(
            (step.symbol, parent.symbol)
            for parent in level
            for step in steps[parent.symbol.id]
            if step.relation == EdgeKind.REFERENCES
        )
        reached = []
        for parent in level:
            users = [step for step in steps[parent.symbol.id] if not _is_link(step)]
            found = [s for s in users if s.relation in kinds or _is_run_for(s, parent.symbol)]
            if parent.symbol.kind == "file" and parent.step.relation == EdgeKind.REFERENCES:
                # A table of routes stands in for those of its handlers that are a library's.
                found = [step for step in found if step.relation != EdgeKind.SENDS]
            elif parent.is_dispatch:
                # `super` runs the overridden method itself, and its other overrides are not ours.
                found = [
                    step
                    for step in found
                    if step.evidence != SUPER
                    and step.relation != EdgeKind.OVERRIDES
                    and not _is_hook(step)
                ]
                if parent.step.evidence != ASSIGNED:
                    found = self._reaching_our_overrides(parent.symbol, found)
            elif not found and (parent.parent or parent.symbol.kind in CALLABLE_KINDS):
                # A type that names a value, as `typeof router` does, passes it to nothing.
                others = (step for step in users if step.symbol != parent.symbol)
                found = [step for step in others if step.symbol.kind not in _ONLY_TYPES]
            elif parent.symbol.kind in CALLABLE_KINDS and all(e.symbol.is_test for e in found):
                # That a test calls a task does not make its queue any less the way to it.
                found += [e for e in users if not e.symbol.is_test and e.symbol != parent.symbol]
            for step in found:
                if (step.symbol.id, parent.symbol.id) not in idle:
                    reached += self.step(parent, step)
                elif step.relation in kinds:  # a change concerns the factory, and not its users
                    self.step(parent, step)
        return reached

    def _possible_users(self, level: list[Visit]) -> list[Visit]:
        by_symbol = {visit.symbol: visit for visit in reversed(level) if not visit.is_dispatch}
        reached = []
        for symbol, (likely, unlikely) in self._possible.weigh(list(by_symbol)[::-1]).items():
            by_symbol[symbol].unlikely = unlikely
            for use in likely:
                reached += self.step(by_symbol[symbol], use)
        return reached

    def _callees(self, level: list[Visit], kinds: Sequence[EdgeKind]) -> list[Visit]:
        wanted = [*kinds, EdgeKind.REFERENCES]
        steps = neighbors(self._snapshot, [v.symbol for v in level], wanted, incoming=False)
        idle = self._factories.idle(
            (parent.symbol, step.symbol)
            for parent in level
            for step in steps[parent.symbol.id]
            if parent.parent and _is_passed(step)
        )
        reached = []
        for parent in level:
            declared = {child.symbol for child in parent.children}
            for step in steps[parent.symbol.id]:
                is_passed = _is_passed(step) or _is_run_for(step, step.symbol)
                is_passed = is_passed and (parent.symbol.id, step.symbol.id) not in idle
                if step.relation in kinds or (is_passed and step.symbol not in declared):
                    reached += self.step(parent, step)
        return reached

    def _take_free_steps(self) -> None:
        reached = self.frontier
        while reached:
            reached = self._declarations(reached) + self._dispatches(reached)
            self.frontier = self.frontier + reached

    def _dispatches(self, level: list[Visit]) -> list[Visit]:
        methods = [
            visit
            for visit in level
            if visit.symbol.kind in _OVERRIDABLE and (self._upward or visit.step.evidence != SUPER)
        ]
        symbols = [visit.symbol for visit in methods]
        steps = neighbors(self._snapshot, symbols, [EdgeKind.OVERRIDES], incoming=not self._upward)
        self._dispatch.expect(symbol for symbol in symbols if steps[symbol.id])
        return [
            visit
            for parent in methods
            for step in self._runnable(parent.symbol, steps[parent.symbol.id])
            for visit in self.step(parent, step)
        ]

    def _runnable(self, method: Symbol, overrides: list[Neighbor]) -> list[Neighbor]:
        """Going down, the overrides that some call on our way to the method can run."""
        if self._upward or not overrides:
            return overrides
        callers = self._came_from[method.id]
        kept = [
            override
            for override in overrides
            if override.evidence == ASSIGNED
            or self._dispatch.reach(method, [override.symbol])(callers)
        ]
        if len(kept) < len(overrides):
            self._narrowed.add(method.id)
        return kept

    def _reaching_our_overrides(self, method: Symbol, users: list[Neighbor]) -> list[Neighbor]:
        """Going up, the users of a method that can run an override by which we came to it."""
        reaches = self._dispatch.reach(method, self._came_from[method.id])
        kept = [user for user in users if reaches([user.symbol])]
        if len(kept) < len(users):
            self._narrowed.add(method.id)
        return kept

    def _declarations(self, level: list[Visit]) -> list[Visit]:
        level = [visit for visit in level if not _serves_many_callbacks(visit)]
        symbols = [visit.symbol for visit in level]
        find = callbacks.declarers if self._upward else callbacks.declared_by
        others = find(self._snapshot, symbols)
        reached = []
        for parent in level:
            for other in others.get(parent.symbol, ()):
                line = parent.symbol.line if self._upward else other.line
                reached += self.step(parent, Neighbor(other, DECLARES, (line,)))
        return reached


def _is_passed(step: Neighbor) -> bool:
    is_function = step.symbol.kind in (Kind.FUNCTION, Kind.METHOD)
    return is_function and step.relation == EdgeKind.REFERENCES


def _is_run_for(step: Neighbor, target: Symbol) -> bool:
    """Whether a framework runs the target on behalf of what refers to it, as with `Depends`."""
    is_runnable = target.kind in CALLABLE_KINDS or target.kind == Kind.CLASS
    return is_runnable and is_frameworks_reference(step.relation, step.evidence)


def _is_hook(step: Neighbor) -> bool:
    """Whether a framework runs this very method for a class, as `setUp`, and so no override."""
    return step.symbol.kind in TYPE_KINDS and step.evidence != STATIC


def _is_link(step: Neighbor) -> bool:
    """Whether this only spells a handler's URL, as a page's link does, and so never runs it."""
    return step.relation == EdgeKind.REFERENCES and step.evidence == "http"


def _serves_many_callbacks(visit: Visit) -> bool:
    """Whether this code runs a callback by its type, as a form runs whichever `onSubmit` it has.

    What declares that code is used with other callbacks too, which have nothing to do with ours.
    """
    through = visit.parent
    if through is None or not through.is_dispatch or through.parent is None:
        return False
    return any(child.step.relation == DECLARES for child in through.parent.children)
