"""The declaration that a walk is inside, and the bodies that wait for their block to end."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from contextshrinker.core.extract.flow import Flow
from contextshrinker.core.extract.states import Locals
from contextshrinker.core.facts import NULL, TYPE_KINDS, UNKNOWN, Declaration, Ref

if TYPE_CHECKING:
    from contextshrinker.core.extract.lowering import Lowering


class Scope:
    """The declaration that the walk is inside. `with lowering.inside(...)` enters one."""

    __slots__ = (
        "_saved",
        "_walk",
        "caller",
        "context",
        "declaration",
        "enclosing_type",
        "id",
        "outer",
        "result",
        "returns",
        "yields",
    )

    def __init__(
        self, walk: Lowering, outer: Scope | None, declaration: Declaration | None, caller: str
    ) -> None:
        self._walk = walk
        self.outer = outer
        self.declaration = declaration
        self.id = declaration.id if declaration else ""
        self.caller = caller  # the nearest named function, which calls belong to
        self.enclosing_type: Ref = outer.enclosing_type if outer else UNKNOWN
        if declaration and declaration.kind in TYPE_KINDS:
            self.enclosing_type = walk.declared(self.id)
        # The language's own. Inner scopes start with it, and it is put back when they end.
        self.context: Any = outer.context if outer else None
        self.result = UNKNOWN  # the declared result, which types a returned lambda
        self.returns: list[Ref] = []
        self.yields: list[Ref] = []

    def __enter__(self) -> Scope:
        walk = self._walk
        self._saved = walk.scope, walk.locals, walk.flow
        walk.scope, walk.locals, walk.flow = self, walk.locals.copy(), Flow(walk)
        return self

    def __exit__(self, *_: object) -> None:
        walk = self._walk
        walk.scope, walk.locals, walk.flow = self._saved


class Deferred:
    """Bodies that are walked when a block ends, as they may use names that it binds below them."""

    __slots__ = ("_bodies", "_outer", "_walk")

    def __init__(self, walk: Lowering) -> None:
        self._walk = walk
        self._bodies: list[tuple[Callable[[], object], Scope, Locals]] = []

    def add(self, body: Callable[[], object], known: Locals) -> None:
        self._bodies.append((body, self._walk.scope, known.copy()))

    def __enter__(self) -> None:
        self._outer, self._walk.deferred = self._walk.deferred, self

    def __exit__(self, error: object, *_: object) -> None:
        walk = self._walk
        scope, final = walk.scope, walk.locals
        for body, walk.scope, known in self._bodies if error is None else ():
            walk.locals = _as_seen_later(known, final)
            body()
        walk.scope, walk.locals, walk.deferred = scope, final, self._outer


def _as_seen_later(known: Locals, final: Locals) -> Locals:
    """A variable that held nothing yet where a body was written has what the block gave it."""
    seen = final | known
    for name, value in final.items():
        if seen[name] in (UNKNOWN, NULL) and isinstance(name, str):
            seen[name] = value
    return seen
