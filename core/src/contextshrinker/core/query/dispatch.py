"""Which overrides a call can run.

`Circle` and `Square` extend `Shape`, and only `Square` overrides `draw`. The edge of
`circle.draw()` leads to `Shape.draw`, and notes that the receiver is a `Circle`. No type is both a
`Circle` and a `Square`, so that call never runs `Square.draw`.
"""

from collections import defaultdict
from collections.abc import Collection

from contextshrinker.core.facts import TYPE_KINDS
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Symbol
from contextshrinker.core.query.symbols import declaration_of

_RECEIVERS = "MATCH (s:Symbol)-[r:CALLS]->(:Symbol {id: $id}) RETURN DISTINCT s.id, r.receiver"
_CHILDREN = "(s:Symbol)<-[:EXTENDS|IMPLEMENTS]-(child:Symbol)"


class Dispatch:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._receivers: dict[str, dict[str, set[str | None]]] = {}
        self._heirs: dict[str, set[str]] = {}

    def can_run(
        self, callers: Collection[Symbol], method: Symbol, overrides: Collection[Symbol]
    ) -> bool:
        """Whether any caller of a method may run any of these overrides. In doubt, it may."""
        known = self._receivers_of(method)
        receivers = {found for caller in callers for found in known.get(caller.id, [None])}
        if not receivers or None in receivers:
            return True
        possible = {heir for receiver in receivers if receiver for heir in self._heirs_of(receiver)}
        owners = (self._owner(override) for override in overrides)
        return any(not owner or possible & self._heirs_of(owner) for owner in owners)

    def _receivers_of(self, method: Symbol) -> dict[str, set[str | None]]:
        if method.id not in self._receivers:
            by_caller = self._receivers[method.id] = defaultdict(set)
            for caller, receiver in self._snapshot.graph().stream(_RECEIVERS, id=method.id):
                by_caller[caller].add(receiver)
        return self._receivers[method.id]

    def _heirs_of(self, id: str) -> set[str]:
        """A type and all its subtypes."""
        if id not in self._heirs:
            heirs = self._heirs[id] = set()
            level = {id}
            while level:
                heirs |= level
                rows = self._snapshot.graph().for_each(_CHILDREN, "child.id", level)
                level = {child for (child,) in rows} - heirs
        return self._heirs[id]

    def _owner(self, method: Symbol) -> str:
        """The ID of the type in whose body a method is declared, if it is."""
        own = declaration_of(self._snapshot, method.file, method.id)
        id = f"{method.file}::{own.owner if own else ''}"
        owner = declaration_of(self._snapshot, method.file, id)
        return id if owner and owner.kind in TYPE_KINDS else ""
