"""Hands the evaluator what frameworks know of types: their stubs, and their rules for values."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from contextshrinker.core.facts import UNKNOWN, Op, Ref
from contextshrinker.core.frameworks.code import callee_names
from contextshrinker.core.frameworks.framework import Framework, Trigger
from contextshrinker.core.frameworks.origins import last_name
from contextshrinker.core.frameworks.rulebook import Rulebook
from contextshrinker.core.frameworks.terms import Term
from contextshrinker.core.frameworks.tracing import Place
from contextshrinker.core.resolve.frame import Call, Frame
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.questions import Supplements
from contextshrinker.core.resolve.resolver import Resolver
from contextshrinker.core.resolve.values import External, Symbol, Unit, Value


def supplements_of(frameworks: Sequence[Framework], rulebook: Rulebook) -> Supplements:
    def overriding(name: str) -> list[Any]:
        default = getattr(Framework, name)
        return [getattr(f, name) for f in frameworks if getattr(type(f), name) is not default]

    injectors = overriding("argument")
    meanings = _Meanings(rulebook, injectors)
    return Supplements(
        {module: stub for framework in frameworks for module, stub in framework.stubs.items()},
        [partial(_named, method) for method in overriding("member")],
        [partial(_named, method) for method in overriding("free_name")],
        [meanings.result],
        [meanings.argument] if injectors else [],
        meanings.stands_for,
    )


def _named(method: Any, *arguments: object) -> Value:
    found: Term | Value = method(*arguments)
    return found.place.named() if isinstance(found, Term) else found


def _held(found: object) -> Any:
    if isinstance(found, Term):
        return found.value
    return None if isinstance(found, str) else found


class _Meanings:
    """A rule serves two readers: the evaluator takes a type from it, and a trail a step."""

    def __init__(self, rulebook: Rulebook, injectors: Sequence[Any]) -> None:
        self._injectors = injectors
        self._rulebook = rulebook

    def result(self, resolver: Resolver, callee: External, call: Call) -> Value:
        name = last_name(callee.name.replace("\\", ".").removesuffix("()"))
        if not self._rulebook.named(Trigger.MEANING, [name]):
            return None
        unit = call.frame.unit
        ref = (_calls(resolver, unit) or {}).get(call.operands, UNKNOWN)
        return _held(self._meaning(Place(unit, ref))) if ref else None

    def argument(self, resolver: Resolver, function: Symbol, name: str, default: Ref) -> Value:
        return _held(self._injected(function, name, default))  # type: ignore[no-any-return]

    def stands_for(self, place: Place) -> Place | None:
        found: object = None
        if place.op != Op.ARGUMENT:
            found = self._meaning(place)
        elif self._injectors:
            _, text, (_, default) = place.expression
            function_id, _, name = text.split("\n")
            if function_id in place.unit.by_id:
                function = place.unit.resolver.catalog.symbol(place.unit, function_id)
                found = self._injected(function, name, default)
        if isinstance(found, str):
            return Place(place.unit, UNKNOWN, (), found)
        return found.place if isinstance(found, Term) and found else None

    def _meaning(self, call: Place) -> object:
        term = Term(call)
        names = _callee_names(call.unit.resolver, call.unit, call.expression[2][0]) or ()
        for rule in self._rulebook.named(Trigger.MEANING, names):
            if term.invokes(*rule.patterns) and (found := rule.run(term)) is not None:
                return found
        return None

    def _injected(self, function: Symbol, name: str, default: Ref) -> object:
        for inject in self._injectors:
            if found := inject(Term.of(function), name, Term(Place(function.unit, default))):
                return found
        return None


@remembered
def _calls(resolver: Resolver, unit: Unit) -> dict[tuple[Ref, ...], Ref]:
    calls = (Op.CALL, Op.NEW)
    return {operands: ref for ref, (op, _, operands) in enumerate(unit.expressions) if op in calls}


@remembered
def _callee_names(resolver: Resolver, unit: Unit, callee: Ref) -> Collection[str]:
    return callee_names(Frame(unit), callee)
