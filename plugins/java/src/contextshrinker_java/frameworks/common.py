"""What frameworks that are driven by annotations ask about classes and methods."""

import re
from collections.abc import Iterator
from pathlib import Path

from contextshrinker.core import HOLE, Code, Kind, Term, Trait
from contextshrinker.core import values as v
from contextshrinker_java.terms import PACKAGE_PREFIX

STUBS = Path(__file__).with_name("stubs")
_LONGEST_CHAIN = 30
_NOT_MADE = frozenset({Trait.ABSTRACT, Trait.LOCAL})
_URI_VARIABLE = re.compile(r"\$?\{(?:[^{}]|\{[^{}]*\})*\}")


def ancestry(of: Term) -> list[Term]:
    """A class and its ancestors that are ours, the nearest first."""
    own = _own_instance(of)
    if not isinstance(own, v.Instance):
        return []
    ancestors = [base for base in of.resolver.lineage(own) if isinstance(base, v.Instance)]
    return [Term.of(base.symbol) for base in ancestors if not base.symbol.unit.is_builtin]


def _own_instance(of: Term) -> v.Value:
    return of.resolver.own_instance(of.symbol) if of.symbol else None


def annotation(declaration: Term, *patterns: str) -> Term:
    """One on a declaration, or on an annotation of ours that it has."""
    if found := declaration.annotation(*patterns):
        return found
    for mark in declaration.annotations():
        composed = mark.callee or mark
        if (
            not mark.parameter_name
            and composed.symbol
            and (found := composed.annotation(*patterns))
        ):
            return found
    return found


def first_annotation(declarations: list[Term], *patterns: str) -> Term:
    for declaration in declarations[:-1]:
        if found := annotation(declaration, *patterns):
            return found
    return annotation(declarations[-1], *patterns)


def element(mark: Term, *names: str) -> Term:
    """An annotation's `value`, which may go unnamed, or one of its other names for that."""
    return mark.argument(0, "value", *names)


def concrete_classes(code: Code) -> Iterator[tuple[Term, int]]:
    """The named classes of a file that can be made, with their lines."""
    for symbol in code.unit.symbols.values():
        if symbol.kind is Kind.CLASS and _NOT_MADE.isdisjoint(symbol.declaration.traits):
            yield Term.of(symbol), symbol.declaration.line


def methods(of: Term) -> Iterator[list[Term]]:
    """Each method that a class has, followed by those that it overrides."""
    ancestors, overridden = ancestry(of), set[v.Symbol]()
    for index, holder in enumerate(ancestors):
        for member in holder.members:
            method = member.symbol
            if method and method.kind is Kind.METHOD and method not in overridden:
                bases = _overridden(method, ancestors[0], ancestors[index + 1 :])
                overridden.update(bases)
                yield [member, *map(Term.of, bases)]


def _overridden(method: v.Symbol, heir: Term, ancestors: list[Term]) -> list[v.Symbol]:
    resolver = heir.resolver
    own = _own_instance(heir)
    views = [resolver.ancestor(own, base.symbol) for base in ancestors if base.symbol]
    bases = [base for view in views for base in resolver.overridden(method, view)]
    return [base for base in dict.fromkeys(bases) if not base.unit.is_builtin]


def line_in(code: Code, method: Term, otherwise: int) -> int:
    """The line of a method, unless it is inherited from another file."""
    if method.symbol and method.unit is code.unit:
        return method.symbol.declaration.line
    return otherwise


def parameter_types(method: Term) -> list[v.Value]:
    resolver = method.resolver
    for signature in resolver.signatures(method.value):
        return [resolver.parameter(signature, index) for index in range(len(signature.arities))]
    return []


def full_name(symbol: v.Symbol) -> str:
    package = symbol.unit.module.removeprefix(PACKAGE_PREFIX)
    return f"{package}.{symbol.declaration.qualified_name}".removeprefix(".")


def joined(*parts: str) -> str:
    """Parts of a path with one slash between them."""
    path = ""
    for part in filter(None, parts):
        path = f"{path.rstrip('/')}/{part.lstrip('/')}" if path else part
    return path


def as_url(template: str) -> str:
    """A URI template, with a hole for each variable."""
    return _URI_VARIABLE.sub(HOLE, template)


def chain(last: Term) -> list[Term]:
    """The calls of a fluent chain, the last first. It runs on through variables and fields."""
    calls: list[Term] = []
    while last.call and len(calls) < _LONGEST_CHAIN:
        calls.append(last.call)
        last = last.call.receiver
    return calls
