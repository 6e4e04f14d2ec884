"""Which overrides a call can run.

`Circle` and `Square` extend `Shape`, and only `Square` overrides `draw`. The edge of
`circle.draw()` leads to `Shape.draw`, and notes that the receiver is a `Circle`. No type is both a
`Circle` and a `Square`, so that call never runs `Square.draw`.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache

from contextshrinker.core.facts import TYPE_KINDS
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Symbol
from contextshrinker.core.query.per_graph import per_graph
from contextshrinker.core.query.symbols import declaration_of
from contextshrinker.core.store.graph import Graph

_RECEIVERS = "(s:Symbol)<-[r:CALLS]-(o:Symbol)", "s.id, o.id, r.receiver"
_CHILDREN = "MATCH (s:Symbol)<-[:EXTENDS|IMPLEMENTS]-(child:Symbol) RETURN s.id, child.id"


class Dispatch:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._receivers: dict[str, dict[str, set[str | None]]] = {}
        self._expected: set[str] = set()
        self._heirs: dict[str, set[str]] = {}

    def expect(self, methods: Iterable[Symbol]) -> None:
        """Name those that `reach` may be given next, so that the graph is asked once for all."""
        self._expected = {method.id for method in methods}

    def reach(
        self, method: Symbol, overrides: Collection[Symbol]
    ) -> Callable[[Iterable[Symbol]], bool]:
        """Tells whether some callers of a method may run one of these overrides, as in doubt."""

        @cache
        def holders() -> set[str] | None:
            """The types that have one of the overrides. None if that may be any."""
            owners = set(map(self._owner, overrides))
            return None if "" in owners else set().union(*map(self._heirs_of, owners))

        def reaches(callers: Iterable[Symbol]) -> bool:
            known = self._receivers_of(method)
            receivers = {found for caller in callers for found in known.get(caller.id, [None])}
            if not receivers or None in receivers or (types := holders()) is None:
                return True
            return any(not types.isdisjoint(self._heirs_of(r)) for r in receivers if r)

        return reaches

    def _receivers_of(self, method: Symbol) -> dict[str, set[str | None]]:
        if method.id not in self._receivers:
            ids = {method.id, *self._expected}.difference(self._receivers)
            self._receivers |= {id: defaultdict(set) for id in ids}
            for id, caller, receiver in self._snapshot.graph().for_each(*_RECEIVERS, ids):
                self._receivers[id][caller].add(receiver)
        return self._receivers[method.id]

    def _heirs_of(self, id: str) -> set[str]:
        """A type and all its subtypes."""
        if id not in self._heirs:
            heirs = self._heirs[id] = set()
            children, level = _children_in(self._snapshot.graph()), {id}
            while level:
                heirs |= level
                level = {child for parent in level for child in children.get(parent, ())} - heirs
        return self._heirs[id]

    def _owner(self, method: Symbol) -> str:
        """The ID of the type in whose body a method is declared, if it is."""
        own = declaration_of(self._snapshot, method.file, method.id)
        id = f"{method.file}::{own.owner if own else ''}"
        owner = declaration_of(self._snapshot, method.file, id)
        return id if owner and owner.kind in TYPE_KINDS else ""


@per_graph
def _children_in(graph: Graph) -> dict[str, list[str]]:
    """One scan is quicker than the many small steps that a deep hierarchy takes."""
    children = defaultdict(list)
    for parent, child in graph.stream(_CHILDREN):
        children[parent].append(child)
    return dict(children)
