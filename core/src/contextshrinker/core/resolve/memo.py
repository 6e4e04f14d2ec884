"""Memoises the evaluator's questions, so that the order of asking never changes an answer.

Every lookup is added to one log. An answer is stored with its *basis*, the part of the log that was
written while it was worked out. Recalling it logs that basis again, so a file depends on the same
lookups whether it found an answer in the memo or worked it out.

A question that is asked again while it is still open is a cycle, and the inner asking gets None.
With `a = b` and `b = a or Door()`:

    held(a)                 opens the cycle
      held(b)               provisional: it saw None for a, which is true only inside this cycle
        held(a) -> None     the cut

Asked first, `held(b)` would have been cut at another place, and might have given another answer.
So these invariants hold:

- An answer that no cut touched is kept for good.
- An answer that rests on a cut is provisional. It is reused until its cycle closes, then dropped.
- The answer that opened the cycle is kept, but serves only while none of the cycle's other
  questions is open. Then it is what a fresh evaluation would give.
- An answer counts the depth that it took, so `MAX_DEPTH` falls in the same place with an empty
  memo as with a full one.
"""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast

from msgspec import Struct

from contextshrinker.core.resolve.lookups import pack

MAX_DEPTH = 150
MAX_STEPS = 30_000  # for one outermost question
_MOST_LOOSE = 12  # lookups, above which an answer bundles them
_MOST_UNSHARED = 500  # parts of a bundle, above which it is stored once for all files
_NO_CUT = MAX_DEPTH + 1


class TooComplexError(Exception):
    """A use needs more depth or work than any real program does. It stays unknown."""


class _Bundle(Struct, eq=False):
    """Many lookups, which are passed on as one."""

    parts: "tuple[int | _Bundle, ...]"
    inner: "list[_Bundle] | None" = None  # the bundles among them, once they have been sorted out
    packed: bytes = b""  # all its lookups, if it is large


class _Answer(Struct):
    value: Any
    basis: tuple[int | _Bundle, ...]
    height: int  # the depth that it took


class _Provisional(Struct):
    question: object
    answer: _Answer
    cut: int  # the depth of the open question that its cycle leads back to


class _Cycle(Struct):
    answer: _Answer  # of the question that opened it
    others: set[object]  # the questions that were provisional inside it


class Memo:
    def __init__(self) -> None:
        self.answers: dict[object, _Answer] = {}
        self._cycles: dict[object, _Cycle] = {}
        self._provisional: dict[object, _Provisional] = {}
        self._provisional_stack: list[_Provisional] = []
        self._open: dict[object, int] = {}  # the questions being worked out, with their depths
        self._steps = 0
        self._log: list[int | _Bundle] = []
        self.record: Callable[[int], None] = self._log.append
        """Notes that the answer being worked out depends on a lookup."""
        # Of the innermost open question, so far:
        self._deepest = 0  # the greatest depth that it has reached
        self._cut = _NO_CUT  # the depth of the outermost open question that it has run into

    def take_lookups(self) -> tuple[set[int], list[bytes]]:
        """The lookups behind all that has been asked since the last time.

        Very large bundles are given apart and packed, since thousands of files may share one, as
        they do the exports of a module that passes on thousands of others.
        """
        whole = _Bundle(tuple(set(self._log)))
        self._log.clear()
        found, large = _flattened(whole, _MOST_UNSHARED)
        for bundle in large:
            bundle.packed = bundle.packed or pack(_flattened(bundle, math.inf)[0])
        return found, [bundle.packed for bundle in large]

    def recall(self, answer: _Answer) -> Any:
        self._log += answer.basis
        depth = len(self._open) + answer.height
        if depth > self._deepest:
            if depth > MAX_DEPTH:
                raise TooComplexError
            self._deepest = depth
        return answer.value

    def compute(
        self, question: object, function: Callable[..., Any], arguments: tuple[object, ...]
    ) -> Any:
        """Answer a question that has no lasting answer yet."""
        if self._provisional and (provisional := self._provisional.get(question)):
            self._log += provisional.answer.basis
            self._cut = min(self._cut, provisional.cut)
            return provisional.answer.value
        cycle = self._cycles.get(question) if self._cycles else None
        if cycle and cycle.others.isdisjoint(self._open):
            return self.recall(cycle.answer)
        depth = len(self._open)
        if (opened_at := self._open.setdefault(question, depth)) != depth:
            self._cut = min(self._cut, opened_at)
            return None

        inherited = len(self._provisional_stack)  # those that were there before this question
        start, outer_deepest, outer_cut = len(self._log), self._deepest, self._cut
        self._deepest, self._cut = depth + 1, _NO_CUT
        try:
            self._steps = self._steps + 1 if depth else 1
            if depth >= MAX_DEPTH or self._steps > MAX_STEPS:
                raise TooComplexError
            value = function(*arguments)
            basis = tuple(self._log[start:])
            if len(basis) > _MOST_LOOSE:
                self._log[start:] = basis = _condensed(basis)
            answer = _Answer(value, basis, self._deepest - depth)
            if self._cut == _NO_CUT:
                self.answers[question] = answer
            elif self._cut == depth:
                self._cycles[question] = _Cycle(answer, self._drop_provisional(inherited))
            else:
                self._keep_provisional(_Provisional(question, answer, self._cut), inherited)
                outer_cut = min(outer_cut, self._cut)
            return value
        except BaseException:
            self._drop_provisional(inherited)
            raise
        finally:
            self._open.popitem()
            self._cut = outer_cut
            if outer_deepest > self._deepest:
                self._deepest = outer_deepest

    def _keep_provisional(self, provisional: _Provisional, inherited: int) -> None:
        """The answers inside this one now last as long as it does."""
        for inner in self._provisional_stack[inherited:]:
            inner.cut = provisional.cut
        self._provisional[provisional.question] = provisional
        self._provisional_stack.append(provisional)

    def _drop_provisional(self, kept: int) -> set[object]:
        """Forget all the provisional answers but the first few, and give their questions."""
        questions = {provisional.question for provisional in self._provisional_stack[kept:]}
        del self._provisional_stack[kept:]
        for question in questions:
            del self._provisional[question]
        return questions


def _flattened(whole: _Bundle, most_parts: float) -> tuple[set[int], list[_Bundle]]:
    """The lookups in a bundle, and the inner bundles that have too many parts to be opened."""
    found: set[int | _Bundle] = set()
    bundles, pending, large = set[_Bundle](), [whole], []
    while pending:
        bundle = pending.pop()
        if bundle in bundles:
            continue
        bundles.add(bundle)
        if len(bundle.parts) > most_parts and bundle is not whole:
            large.append(bundle)
            continue
        found.update(bundle.parts)
        if bundle.inner is None:
            bundle.inner = [part for part in bundle.parts if type(part) is _Bundle]
        pending += bundle.inner
    found -= bundles
    return cast(set[int], found), large


def _condensed(basis: tuple[int | _Bundle, ...]) -> tuple[int | _Bundle, ...]:
    """The same lookups, without repeats, and as one bundle if they are still many."""
    distinct = tuple(set(basis))
    return (_Bundle(distinct),) if len(distinct) > _MOST_LOOSE else distinct


class _HasMemo(Protocol):
    memo: Memo


Owner = TypeVar("Owner", bound=_HasMemo)
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def remembered(
    method: Callable[Concatenate[Owner, Arguments], Answer],
) -> Callable[Concatenate[Owner, Arguments], Answer | None]:
    """Memoise a resolver's method, or a function whose first argument is a resolver.

    Its arguments are positional and hashable. A question that depends on itself gets None.
    """

    topic = (method,)

    @wraps(method)
    def ask(*arguments: Any) -> Any:
        memo, question = arguments[0].memo, topic + arguments
        known = memo.answers.get(question)
        return memo.compute(question, method, arguments) if known is None else memo.recall(known)

    return ask  # type: ignore[return-value]
