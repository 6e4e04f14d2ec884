"""Finds the requests that are made through a project's own thin wrappers.

    const api = (path, method) => fetch(BASE + path, {method})
    function save() { api("/orders", "POST") }

Read by itself, the `fetch` says too little. So the frameworks' rules are run on the wrapper's calls
once more, with its parameters bound to those of one call. What they then say, and did not say
before, belongs to that call: `save` requests `POST /api/orders`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from contextshrinker.core.facts import HOLDER_KINDS, CallSite, Op, Ref
from contextshrinker.core.frameworks import tracing
from contextshrinker.core.frameworks.code import Code, callee_names, placed
from contextshrinker.core.frameworks.framework import Found, Rule, Trigger
from contextshrinker.core.frameworks.rulebook import Rulebook
from contextshrinker.core.frameworks.terms import Site
from contextshrinker.core.frameworks.tracing import Place
from contextshrinker.core.ports import Demand, Request
from contextshrinker.core.resolve import lookups
from contextshrinker.core.resolve.frame import Frame
from contextshrinker.core.resolve.memo import TooComplexError, remembered
from contextshrinker.core.resolve.resolver import Resolver
from contextshrinker.core.resolve.values import Entity, Signature, Union, Unit, Value

MAX_WRAPPERS = 4  # one inside another
_MAX_OVERLOADS = 12
# Following every call of ours would double the first pass. So a call is followed only if its name,
# or one of its arguments, looks like that of a request. That decides what is tried, not what fits.
_LIKELY_NAME = re.compile(
    r"(?i)^\W*_?(get|post|put|patch|del|delete|head|options|send|call|visit|open|emit|publish)$"
    r"|request|fetch|api$|^api|http|ajax|json$"
)
_LIKELY_VALUE = re.compile(r"(?i)(url|uri|path|endpoint|route|href)$")
_NAMES = frozenset({Op.NAMED, Op.ARGUMENT, Op.NAME, Op.MEMBER})
_MAY_BE_ADDRESSES = _NAMES | {Op.STRING, Op.CONCAT, Op.GIVEN, Op.CALL, Op.OBJECT}


class Wrappers:
    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook = rulebook

    def found(self, code: Code) -> Found:
        if not self._rulebook.all(Trigger.CALL):
            return
        for callee, calls in code.calls_by_callee.items():
            try:
                name, plain = tracing.written_name(code.unit, callee)
                if _is_ours(named := code.frame.lookup(plain)):
                    if not _is_likely_name(name):
                        calls = _with_addresses(code.unit, calls)
                    if calls and self._may_send(Place(code.unit, callee), named, MAX_WRAPPERS):
                        yield from self._sent_by(map(code.site, calls))
            except (TooComplexError, RecursionError):
                continue

    def _sent_by(self, sites: Iterable[Site]) -> Found:
        for site in sites:
            sent = dict.fromkeys(self._through(site.place, MAX_WRAPPERS))
            yield from placed(sent, site.source, site.line)

    def _may_send(self, callee: Place, named: Value, depth: int) -> bool:
        """Whether a callee passes a parameter on to something that a rule may know."""
        overloads = [callee]
        if type(named) is Entity and named.symbols[0].kind not in HOLDER_KINDS:
            overloads = [*map(tracing.declaration, named.symbols[:_MAX_OVERLOADS])]
        for function_id, function in filter(None, map(tracing.function_of, overloads)):
            unit = function.unit
            if depth and _forwarding(unit.resolver, self, unit, _own_id(function_id), depth):
                return True
        return False

    def forwarding(self, unit: Unit, function: str, depth: int) -> Iterator[tuple[Ref, list[Rule]]]:
        """The calls in a function that may send, each with its rules. A wrapper has none."""
        unit.resolver.catalog.record(unit.module, lookups.CALLS, function)
        frame = Frame(unit)
        for ref in dict.fromkeys(unit.calls_by_function.get(function, ())):
            callee, *arguments = unit.expressions[ref][2]
            rules = self._rulebook.named(Trigger.CALL, callee_names(frame, callee))
            if not (rules or _is_likely(unit, callee, arguments)):
                continue
            if not any(_has_parameter(unit.resolver, unit, argument) for argument in arguments):
                continue
            site, named = Site(Place(unit, ref), "", 0), _named(frame, callee)
            if not _is_given(unit, callee):
                rules = [rule for rule in rules if site.invokes(*rule.patterns)]
            if rules:
                yield ref, rules
            elif _is_ours(named) and self._may_send(Place(unit, callee), named, depth - 1):
                yield ref, []

    def _through(self, call: Place, depth: int) -> Iterator[Request | Demand]:
        entered = tracing.entered(call)
        if entered is None:
            return
        function_id, function = entered
        unit = function.unit
        for ref, rules in _forwarding(unit.resolver, self, unit, _own_id(function_id), depth) or ():
            if sent := self.sent(function.at(ref), rules, depth):
                before = _unbound(unit.resolver, self, Place(unit, ref), tuple(rules), depth) or ()
                yield from (port for port in sent if port not in before)

    def sent(self, call: Place, rules: Sequence[Rule], depth: int) -> list[Request | Demand]:
        if not rules:
            return list(self._through(call, depth - 1))
        site = Site(call, "", 0)
        return [
            port
            for rule in rules
            if site.invokes(*rule.patterns)
            for port in rule.run(site) or ()
            if isinstance(port, Request | Demand)
        ]


@remembered
def _forwarding(
    resolver: Resolver, wrappers: Wrappers, unit: Unit, function: str, depth: int
) -> list[tuple[Ref, list[Rule]]]:
    return list(wrappers.forwarding(unit, function, depth))


@remembered
def _unbound(
    resolver: Resolver, wrappers: Wrappers, call: Place, rules: tuple[Rule, ...], depth: int
) -> list[Request | Demand]:
    """What a call inside a wrapper sends, whoever calls that."""
    return wrappers.sent(call, rules, depth)


def _own_id(function_id: str) -> str:
    return function_id.partition("::")[2]


def _named(frame: Frame, callee: Ref) -> Value:
    """What a callee names, without its type arguments."""
    return frame.lookup(tracing.written_name(frame.unit, callee)[1])


def _is_ours(named: Value) -> bool:
    if type(named) is Entity:
        return not named.symbols[0].unit.is_builtin
    return isinstance(named, Signature | Union)


def _is_given(unit: Unit, callee: Ref) -> bool:
    """Whether a callee is a parameter or its method, so that only a caller can tell what it is."""
    op, _, operands = unit.expressions[callee]
    if op == Op.MEMBER:
        op, _, operands = unit.expressions[operands[0]]
    return op == Op.ARGUMENT


def _with_addresses(unit: Unit, calls: list[CallSite]) -> list[CallSite]:
    found = []
    for call in calls:
        for ref in unit.expressions[call.expression][2][1:]:
            if unit.expressions[ref][0] in _MAY_BE_ADDRESSES and _is_address(unit, ref):
                found.append(call)
                break
    return found


def _is_likely(unit: Unit, callee: Ref, arguments: list[Ref]) -> bool:
    if _is_likely_name(tracing.written_name(unit, callee)[0]):
        return True
    return any(_is_address(unit, ref) for ref in arguments)


@lru_cache(1 << 14)
def _is_likely_value(name: str) -> bool:
    return bool(_LIKELY_VALUE.search(name))


@lru_cache(1 << 14)
def _is_likely_name(name: str) -> bool:
    return bool(_LIKELY_NAME.search(name))


def _is_address(unit: Unit, ref: Ref) -> bool:
    op, text, operands = unit.expressions[ref]
    if op == Op.STRING:
        return "/" in text
    if op in (Op.CONCAT, Op.GIVEN):
        return any(_is_address(unit, part) for part in operands[1:])
    if op == Op.NAMED and _is_address(unit, operands[0]):
        return True
    if op == Op.CALL:  # as in `items_url()` and `format("/items/%d", id)`
        name, _ = tracing.written_name(unit, operands[0])
        return _is_likely_value(name) or any(_is_address(unit, first) for first in operands[1:2])
    if op == Op.OBJECT:
        return any(map(_is_likely_value, text.split("\n")))
    return op in _NAMES and _is_likely_value(text)


@remembered
def _has_parameter(resolver: Resolver, unit: Unit, ref: Ref) -> bool:
    op, _, operands = unit.expressions[ref]
    if op in (Op.ARGUMENT, Op.THIS):
        return True
    return op != Op.LAMBDA and any(_has_parameter(resolver, unit, part) for part in operands)
