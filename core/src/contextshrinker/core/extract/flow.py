"""Control flow, for every language: what each local variable holds at each point of a walk.

The *state* is `Lowering.locals`. A branch walks each arm on a copy of it, and *joins* the arms that
reach their end: a variable then holds the union of what they left in it. A jump hands its state to
the loop, switch or `try` that it goes to, which joins it with the rest.

    job = Slow()            job: Slow
    for item in items:
        if item:
            job = Fast()    job: Fast
            break           the loop keeps this state, and the arm does not reach its end
        job.run()           job: Slow
    job.run()               job: Slow | Fast

A language says only which node is which part. Its `Lowering.condition` says what a test proves.

Invariants:
- Each node is visited once. What a loop's body does with the value of a previous round is found
  afterwards, from the uses that it recorded.
- Code after a jump is still walked, as it has uses, but its state is joined with nothing.
- Where both outcomes of a test meet again, what it proved is forgotten.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from msgspec.structs import replace

from contextshrinker.core.extract.states import Locals, Proof, States, changes, restore
from contextshrinker.core.facts import UNKNOWN, Op, Ref

if TYPE_CHECKING:
    from tree_sitter import Node

    from contextshrinker.core.extract.lowering import Lowering

Body: TypeAlias = "Node | Sequence[Node] | Callable[[], Ref | None] | None"
"""What to walk: a node, several nodes, a function that does the walking, or nothing."""

_NOTHING: Proof = MappingProxyType({})
# The expressions that stand for one variable's value, unlike a name or a type, which others share.
_OWN_VALUES = frozenset({Op.CALL, Op.NEW, Op.ARGUMENT})


class Condition(NamedTuple):
    """A test that has been visited: its value, and what variables hold if it is true or false."""

    value: Ref = UNKNOWN
    if_true: Proof = _NOTHING
    if_false: Proof = _NOTHING

    def proof(self, outcome: bool) -> Proof:
        return self.if_true if outcome else self.if_false

    def negated(self) -> Condition:
        return Condition(UNKNOWN, self.if_false, self.if_true)


class Case(NamedTuple):
    """An arm of a switch or a match. `test` visits its label or pattern; a default has none."""

    test: Callable[[], Condition] | None
    body: Body


class _Target:
    """A statement that jumps go to, with the states that they bring."""

    __slots__ = ("breaks", "continues", "depth", "is_loop", "label")

    def __init__(self, label: str, depth: int, *, is_loop: bool = False) -> None:
        self.label = label
        self.depth = depth  # how many blocks are open around it
        self.is_loop = is_loop
        self.breaks: list[Locals] = []
        self.continues: list[Locals] = []


class Flow:
    """The control flow of one function, as `Lowering.flow`."""

    __slots__ = ("_blocks", "_handlers", "_labels", "_states", "_targets", "_walk", "is_reachable")

    def __init__(self, walk: Lowering) -> None:
        self._walk = walk
        self.is_reachable = True  # false after a jump
        self._targets: list[_Target] = []  # the loops and switches around the walk
        self._labels: list[_Target] = []  # the other statements around it that have a label
        self._handlers: list[_Target] = []  # the `try` statements around it
        self._blocks: list[dict[str | Ref, Ref | None]] = []  # what each block's variables hide
        self._states = States(walk)

    # Blocks

    def __enter__(self) -> None:
        self._blocks.append({})

    def __exit__(self, *_: object) -> None:
        restore(self._walk.locals, self._blocks.pop())

    def let(self, name: str, value: Ref) -> None:
        """Declare a variable that ends with the innermost `scoped()` block."""
        state = self._walk.locals
        if self._blocks:
            self._blocks[-1].setdefault(name, state.get(name))
        state[name] = value

    def reserve(self, names: Iterable[str | Ref]) -> None:
        """Make variables that a test is about to bind end with the innermost `scoped()` block."""
        for name in names if self._blocks else ():
            self._blocks[-1].setdefault(name, self._walk.locals.get(name))

    # Tests

    def assume(self, proof: Proof) -> None:
        """Go on knowing what a test proved, as after an `assert`."""
        self._states.narrow(self._walk.locals, proof)

    def conjunction(self, left: Node, right: Node | None) -> Condition:
        """`left and right`, whose value is that of the right."""
        first = self._walk.condition(left)
        value, proof = self._short_circuit(first, right, goes_on_if=True)
        return Condition(value or UNKNOWN, if_true=proof)

    def disjunction(self, left: Node, right: Node | None) -> Condition:
        """`left or right`, and `left ?? right`."""
        first = self._walk.condition(left)
        value, proof = self._short_circuit(first, right, goes_on_if=False)
        if value is None:
            return Condition(first.value)
        return Condition(self._walk.either((first.value, value)), if_false=proof)

    def _short_circuit(
        self, first: Condition, right: Node | None, *, goes_on_if: bool
    ) -> tuple[Ref | None, Proof]:
        """Visit a right operand. Give its value, and what holds if both operands came out alike."""
        walk, before, was_reachable = self._walk, self._walk.locals, self.is_reachable
        assumed, skipped = first.proof(goes_on_if), first.proof(not goes_on_if)
        walk.locals, self.is_reachable = before.copy(), True
        self.assume(assumed)
        start = walk.locals.copy() if assumed else before
        second = walk.condition(right) if right else Condition()
        end, has_jumped = walk.locals, not self.is_reachable
        walk.locals, self.is_reachable = before, was_reachable
        if has_jumped:  # as in `found or throw`
            self.assume(skipped)
            return None, _NOTHING
        assigned = changes(start, end)
        if assigned:
            walk.locals = self._states.join([before, before | assigned])
        return second.value, {**assumed, **assigned, **second.proof(goes_on_if)}

    # Branches

    def branch(self, test: Condition, then: Body, otherwise: Body = None) -> list[Ref]:
        """An `if` or a conditional expression. Gives the value of each arm that ends."""
        before, was_reachable = self._walk.locals, self.is_reachable
        ends: list[Locals] = []
        values = self._arm(before, test.if_true, then, ends)
        values += self._arm(before, test.if_false, otherwise, ends)
        if len(ends) == 2 and (test.if_true or test.if_false):
            _forget(test, before, *ends)
        self._join(ends, was_reachable)
        return values

    def choose(self, arms: Iterable[tuple[Proof, Body]]) -> list[Ref]:
        """Arms of which exactly one runs, each with what is known in it. Gives their values."""
        before, was_reachable = self._walk.locals, self.is_reachable
        ends: list[Locals] = []
        values: list[Ref] = []
        for proof, body in arms:
            values += self._arm(before, proof, body, ends)
        self._join(ends, was_reachable)
        return values

    def match(self, cases: Iterable[Case], *, is_exhaustive: bool = False) -> list[Ref]:
        """Cases that neither fall through nor catch a `break`. Gives the value of each."""
        walk, before, was_reachable = self._walk, self._walk.locals, self.is_reachable
        ends: list[Locals] = []
        values: list[Ref] = []
        for test, body in cases:
            walk.locals, self.is_reachable = before.copy(), True
            with self:
                if test:
                    self.assume(test().if_true)
                value = self._run(body)
            if self.is_reachable:
                ends.append(walk.locals)
                values.append(value)
            is_exhaustive = is_exhaustive or test is None
        if not is_exhaustive:
            ends.append(before)
        self._join(ends, was_reachable)
        return values

    def switch(self, cases: Iterable[Case], *, falls_through: bool = True, label: str = "") -> None:
        """Cases that a `break` leaves. With `falls_through`, one that ends runs into the next."""
        walk, before, was_reachable = self._walk, self._walk.locals, self.is_reachable
        target = _Target(label, len(self._blocks))
        self._targets.append(target)
        fallen: list[Locals] = []
        has_default = False
        for test, body in cases:
            walk.locals, self.is_reachable = before.copy(), True
            with self:
                if test:
                    self.assume(test().if_true)
                walk.locals = self._states.join([*fallen, walk.locals])
                self._run(body)
            fallen = [walk.locals] if self.is_reachable else []
            if not falls_through:
                target.breaks += fallen
                fallen = []
            has_default = has_default or test is None
        self._targets.pop()
        unmatched = [] if has_default else [before]
        self._join(unmatched + target.breaks + fallen, was_reachable)

    # Loops

    def loop(
        self,
        body: Body,
        test: Condition | None = None,
        *,
        step: Body = None,
        otherwise: Body = None,
        label: str = "",
        runs_once: bool = False,
        is_endless: bool = False,
    ) -> None:
        """Any loop. `step` runs after each round, and `otherwise` if no `break` ends the loop.

        A `do ... while` has `runs_once`, and its test as the `step`. Only a `break` leaves a loop
        that `is_endless`.
        """
        walk, before, was_reachable = self._walk, self._walk.locals, self.is_reachable
        test, first_use = test or Condition(), len(walk.facts.uses)
        target = _Target(label, len(self._blocks), is_loop=True)
        self._targets.append(target)
        self._arm(before, test.if_true, body, target.continues)
        self._targets.pop()
        self._join(target.continues, was_reachable=True)
        self._run(step)
        rounds = [walk.locals] if target.continues else []
        entries = rounds if runs_once else [before, *rounds]
        ends: list[Locals] = []
        if entries:
            last = self._states.join(entries)
            carried = changes(before, last)
            self._repeat_uses(first_use, before, carried)
            # What the test proved, in terms of the values before the loop, may no longer hold.
            proof = {key: ref for key, ref in test.if_false.items() if key not in carried}
            self._arm(last, proof, otherwise, ends)
        else:
            self._run(otherwise)
        self._join(target.breaks if is_endless else ends + target.breaks, was_reachable)

    def _repeat_uses(self, first_use: int, before: Locals, carried: Locals) -> None:
        """A member that a loop's first round uses on one value, a later round uses on the next."""
        table, uses = self._walk.table, self._walk.facts.uses
        held = list(before.values()) if carried else []
        later = {
            before[key]: value
            for key, value in carried.items()
            if table[before.get(key, UNKNOWN)][0] in _OWN_VALUES and held.count(before[key]) == 1
        }
        for use in uses[first_use:] if later else ():
            op, name, operands = table[use.expression]
            if op == Op.MEMBER and operands[0] in later:
                uses.append(replace(use, expression=self._walk.member(later[operands[0]], name)))

    def labelled(self, label: str, body: Body) -> None:
        """A statement that is no loop, and that `break label` leaves."""
        was_reachable, target = self.is_reachable, _Target(label, len(self._blocks))
        self._labels.append(target)
        self._arm(self._walk.locals, _NOTHING, body, target.breaks)
        self._labels.pop()
        self._join(target.breaks, was_reachable)

    # Jumps

    def leave(self) -> None:
        """A `return` or a `throw`, once its operand has been visited."""
        if self._handlers:
            self._handlers[-1].breaks.append(self._state_at(self._handlers[-1]))
        self.is_reachable = False

    def break_(self, label: str = "", levels: int = 1) -> None:
        """Leave the statement of that label, or so many of the loops and switches around."""
        targets = self._targets
        if label:
            targets = [target for target in self._labels + targets if target.label == label]
        if len(targets) >= levels:
            targets[-levels].breaks.append(self._state_at(targets[-levels]))
        self.is_reachable = False

    def continue_(self, label: str = "", levels: int = 1) -> None:
        """Go on to the next round of the loop of that label, or of the one so many levels out."""
        loops = [loop for loop in self._targets if loop.is_loop and label in ("", loop.label)]
        if loops:
            loop = loops[-min(levels, len(loops))]
            loop.continues.append(self._state_at(loop))
        self.is_reachable = False

    def _state_at(self, target: _Target) -> Locals:
        """The state as a jump brings it to a target, without the variables of blocks between."""
        state = self._walk.locals.copy()
        for hidden in reversed(self._blocks[target.depth :]):
            restore(state, hidden)
        return state

    # Exceptions

    def attempt(
        self,
        body: Body,
        handlers: Iterable[Body] = (),
        *,
        otherwise: Body = None,
        cleanup: Body = None,
    ) -> list[Ref]:
        """A `try`, its `catch` clauses, its `else` and its `finally`. Gives the arms' values."""
        walk, before, was_reachable = self._walk, self._walk.locals, self.is_reachable
        left = _Target("", len(self._blocks))
        ends: list[Locals] = []
        self._handlers.append(left)
        values = self._arm(before, _NOTHING, body, ends)
        failed = self._states.join([before, *left.breaks, walk.locals])  # any line may have thrown
        succeeded, has_ended = walk.locals, bool(ends)
        if otherwise is not None:
            ends, values = [], []
        for handler in handlers:
            values += self._arm(failed, _NOTHING, handler, ends)
        if otherwise is not None:
            values += self._arm(succeeded, _NOTHING, otherwise, ends if has_ended else [])
        self._handlers.pop()
        if self._handlers:
            self._handlers[-1].breaks += left.breaks
        if cleanup is not None:
            start = self._states.join([failed, *left.breaks, *ends])
            cleaned: list[Locals] = []
            self._arm(start, _NOTHING, cleanup, cleaned)
            ends = [end | changes(start, cleaned[0]) for end in ends if cleaned]
        self._join(ends, was_reachable)
        return values

    # Walking and joining

    def _run(self, body: Body) -> Ref:
        if body is None:
            return UNKNOWN
        if callable(body):
            return body() or UNKNOWN
        value = UNKNOWN
        for node in body if isinstance(body, list | tuple) else (body,):
            value = self._walk.visit(node)
        return value

    def _arm(self, start: Locals, proof: Proof, body: Body, ends: list[Locals]) -> list[Ref]:
        """Walk a body on a copy of a state. If it ends, keep its state and give its value."""
        self._walk.locals, self.is_reachable = start.copy(), True
        if proof:
            self.assume(proof)
        value = self._run(body)
        if not self.is_reachable:
            return []
        ends.append(self._walk.locals)
        return [value]

    def _join(self, ends: Sequence[Locals], was_reachable: bool) -> None:
        if ends:
            self._walk.locals = self._states.join(ends)
        self.is_reachable = was_reachable and bool(ends)


def _forget(test: Condition, before: Locals, then: Locals, otherwise: Locals) -> None:
    """Give each variable that was tested, and that neither arm assigned, its earlier value."""
    for key in [*test.if_true, *test.if_false]:
        earlier = before.get(key)
        expected = test.if_true.get(key, earlier), test.if_false.get(key, earlier)
        if (then.get(key), otherwise.get(key)) == expected:
            restore(then, {key: earlier})
            restore(otherwise, {key: earlier})
