"""Finds the requests that are made through a project's own thin wrappers.

    const api = (path, method) => fetch(BASE + path, {method})
    function save() { api("/orders", "POST") }

Read by itself, the `fetch` says too little. So the frameworks' rules are run on the wrapper's calls
once more, with its parameters bound to those of one call. What they then say, and did not say
before, belongs to that call: `save` requests `POST /api/orders`.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from contextshrinker.core.facts import Op, Ref
from contextshrinker.core.frameworks import tracing
from contextshrinker.core.frameworks.code import Code, callee_names, names_in, placed
from contextshrinker.core.frameworks.framework import Found, Rule
from contextshrinker.core.frameworks.terms import Site
from contextshrinker.core.frameworks.tracing import Place
from contextshrinker.core.ports import Demand, Request
from contextshrinker.core.resolve import lookups
from contextshrinker.core.resolve.frame import Frame
from contextshrinker.core.resolve.memo import TooComplexError, remembered
from contextshrinker.core.resolve.resolver import Resolver
from contextshrinker.core.resolve.values import Unit

MAX_WRAPPERS = 4  # one inside another
# Following every call of ours would double the first pass. So a call is followed only if its name,
# or one of its arguments, looks like that of a request. That decides what is tried, not what fits.
_LIKELY_NAME = re.compile(
    r"(?i)^\W*_?(get|post|put|patch|del|delete|head|options|send|call|visit|open|emit|publish)$"
    r"|request|fetch|api$|^api|http|ajax|json$"
)
_LIKELY_KEYS = frozenset({"url", "path", "uri", "endpoint"})


class Wrappers:
    """`rules` are all the rules for calls in one language."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules: dict[str, list[Rule]] = {}
        for rule in rules:
            for name in names_in(rule.patterns):
                self._rules.setdefault(name, []).append(rule)

    def found(self, code: Code) -> Found:
        unit = code.unit
        for call in unit.file.calls if self._rules else ():
            if _is_likely(unit, call.expression):
                site = code.site(call)
                with suppress(TooComplexError, RecursionError):
                    sent = dict.fromkeys(self._through(site.place, MAX_WRAPPERS))
                    yield from placed(sent, site.source, site.line)

    def _through(self, call: Place, depth: int) -> Iterator[Request | Demand]:
        entered = tracing.entered(call) if depth else None
        if entered is None:
            return
        function_id, function = entered
        unit = function.unit
        for ref, names in _forwarding(unit.resolver, unit, function_id.partition("::")[2]) or ():
            unbound, bound = Place(unit, ref), function.at(ref)
            if sent := self._sent(bound, names):
                before = self._sent(unbound, names)
            else:
                sent = list(self._through(bound, depth - 1))
                before = list(self._through(unbound, depth - 1)) if sent else []
            yield from (port for port in sent if port not in before)

    def _sent(self, call: Place, names: Sequence[str]) -> list[Request | Demand]:
        site = Site(call, "", 0)
        rules = dict.fromkeys([rule for name in names for rule in self._rules.get(name, ())])
        return [
            port
            for rule in rules
            if site.invokes(*rule.patterns)
            for port in rule.run(site) or ()
            if isinstance(port, Request | Demand)
        ]


def _is_likely(unit: Unit, call: Ref) -> bool:
    expressions = unit.expressions
    callee, *arguments = expressions[call][2]
    if any(_is_address(unit, ref) for ref in arguments):
        return True
    return bool(_LIKELY_NAME.search(tracing.written_name(unit, callee)[0]))


def _is_address(unit: Unit, ref: Ref) -> bool:
    op, text, operands = unit.expressions[ref]
    if op == Op.STRING:
        return "/" in text
    if op == Op.CONCAT:
        return any(_is_address(unit, part) for part in operands[1:])
    if op == Op.NAMED:
        return text in _LIKELY_KEYS or _is_address(unit, operands[0])
    return op == Op.OBJECT and not _LIKELY_KEYS.isdisjoint(text.split("\n"))


@remembered
def _forwarding(resolver: Resolver, unit: Unit, function: str) -> list[tuple[Ref, list[str]]]:
    """The calls in a function that pass on some parameter, with the names that they may have."""
    resolver.catalog.record(unit.module, lookups.CALLS, function)
    frame, found = Frame(unit), []
    for ref in dict.fromkeys(unit.calls_by_function.get(function, ())):
        callee, *arguments = unit.expressions[ref][2]
        if any(_has_parameter(resolver, unit, argument) for argument in arguments):
            found.append((ref, list(callee_names(frame, callee))))
    return found


@remembered
def _has_parameter(resolver: Resolver, unit: Unit, ref: Ref) -> bool:
    op, _, operands = unit.expressions[ref]
    if op in (Op.ARGUMENT, Op.THIS):
        return True
    return op != Op.LAMBDA and any(_has_parameter(resolver, unit, part) for part in operands)
