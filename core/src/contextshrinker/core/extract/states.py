"""States of local variables, and what is left of several where control flow meets again."""

from collections.abc import Mapping, Sequence

from contextshrinker.core.extract.expressions import Expressions
from contextshrinker.core.facts import Ref

Locals = dict[str | Ref, Ref]
"""What each variable holds. A key that is a `Ref` is a member that a test has narrowed."""
Proof = Mapping[str | Ref, Ref]
"""What some variables hold, given the outcome of a test."""


class States:
    """Narrows and joins the states of one function."""

    __slots__ = ("_expressions", "_wider")

    def __init__(self, expressions: Expressions) -> None:
        self._expressions = expressions
        self._wider: dict[Ref, Ref] = {}  # from a narrowed value to the value before the test

    def narrow(self, state: Locals, proof: Proof) -> None:
        for key, narrowed in proof.items():
            operands = self._expressions.table[narrowed][2]
            if operands and operands[0] == state.get(key):
                self._wider[narrowed] = operands[0]
            state[key] = narrowed

    def join(self, states: Sequence[Locals]) -> Locals:
        """The state in which each variable holds what any of these states has in it."""
        first = states[0]
        differing: set[str | Ref] = set()
        for state in states[1:]:
            if state != first:
                differing.update([key for key, _ in state.items() ^ first.items()])
        if not differing:
            return first
        joined = first.copy()
        for key in sorted(differing, key=str):  # so that the facts are the same on each run
            held = [state[key] for state in states if key in state]
            if isinstance(key, int) and len(held) < len(states):
                held.append(key)  # a member that is not narrowed everywhere
            joined[key] = self._union(held)
        return joined

    def _union(self, values: list[Ref]) -> Ref:
        """A value that a test has narrowed adds nothing to the value from which it came."""
        kept, present = [], set(values)
        for value in values:
            wider = self._wider.get(value)
            while wider is not None and wider not in present:
                wider = self._wider.get(wider)
            if wider is None:
                kept.append(value)
        return self._expressions.either(kept)


def changes(start: Locals, end: Locals) -> Locals:
    """What was assigned between two states."""
    if start == end:
        return {}
    return {key: value for key, value in end.items() if start.get(key) != value}


def restore(state: Locals, earlier: Mapping[str | Ref, Ref | None]) -> None:
    """Give some variables their earlier values. None is for one that did not exist."""
    for key, value in earlier.items():
        if value is None:
            state.pop(key, None)
        else:
            state[key] = value
