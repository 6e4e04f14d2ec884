"""The order in which Ruby looks for a method, on an instance and on a class itself.

Each class or module is listed once, by the part that leads it.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from contextshrinker.core import Resolver, remembered
from contextshrinker.core import values as v
from contextshrinker_ruby.constants import full_name, leader, parts_of, visible
from contextshrinker_ruby.terms import EXTEND, FULL_NAME, HOST, INCLUDE, PARENT, PREPEND

# A project often opens one of these library classes to add helpers, which its heirs then have.
LIBRARY_PARENTS = {
    "ActionController::TestCase": "ActiveSupport::TestCase",
    "ActionDispatch::IntegrationTest": "ActiveSupport::TestCase",
    "ActionDispatch::SystemTestCase": "ActiveSupport::TestCase",
    "ActionMailer::Base": "",
    "ActionMailer::TestCase": "ActiveSupport::TestCase",
    "ActiveJob::TestCase": "ActiveSupport::TestCase",
    "ActiveRecord::Base": "",
    "ActiveSupport::TestCase": "Minitest::Test",
    "Minitest::Assertions": "",
    "Minitest::Spec": "Minitest::Test",
    "Minitest::Test": "Minitest::Assertions",
}
_LONGEST_RUN = 256  # a class of more parts is a run of its own, which all its heirs share

Run: TypeAlias = tuple[tuple[v.Symbol, ...], bool]
"""Some parts, and whether it is their class methods that count."""


@remembered
def of_instance(resolver: Resolver, symbol: v.Symbol) -> Sequence[v.Value]:
    """What is prepended, the type itself, what is included, and the superclass."""
    if (first := leader(resolver, symbol) or symbol) is not symbol:
        return of_instance(resolver, first) or (v.Instance(first),)
    parts = parts_of(resolver, symbol) or (symbol,)
    inherited = _lineages(resolver, parts, PARENT)
    if not inherited and (name := full_name(symbol.declaration)) in LIBRARY_PARENTS:
        inherited = _of_library(resolver, name, symbol.unit)
    above = set(inherited)
    included = [mixin for mixin in _lineages(resolver, parts, INCLUDE) if mixin not in above]
    prepended = _lineages(resolver, parts, PREPEND)
    return tuple(dict.fromkeys([*prepended, v.Instance(symbol), *included, *inherited]))


@remembered
def holders(resolver: Resolver, symbol: v.Symbol) -> list[v.Symbol]:
    """The declarations of ours among those."""
    lineage = of_instance(resolver, symbol) or (v.Instance(symbol),)
    return [ancestor.symbol for ancestor in lineage if isinstance(ancestor, v.Instance)]


@remembered
def of_class(resolver: Resolver, symbol: v.Symbol) -> list[tuple[v.Symbol, bool]]:
    """Each holder of a class's methods, and whether it is its class methods that count."""
    if (first := leader(resolver, symbol) or symbol) is not symbol:
        return of_class(resolver, first) or []
    parts = parts_of(resolver, symbol) or (symbol,)
    sides = [(symbol, True)]
    extensions = [*_lineages(resolver, parts, EXTEND), *_class_methods(resolver, parts)]
    sides += [(mixin.symbol, False) for mixin in extensions if isinstance(mixin, v.Instance)]
    for parent in _relatives(resolver, parts, PARENT):
        if isinstance(parent, v.Instance):
            sides += of_class(resolver, parent.symbol) or ()
    return list(dict.fromkeys(sides))


@remembered
def runs(resolver: Resolver, symbol: v.Symbol, is_class: bool, is_above: bool) -> list[Run]:
    """The parts in which to look for a method, in order. Above a class is where `super` looks."""
    sides = [(holder, False) for holder in holders(resolver, symbol) or ()]
    if is_class:
        sides = of_class(resolver, symbol) or []
    if is_above:
        first = leader(resolver, symbol)
        sides = sides[next((i for i, side in enumerate(sides) if side[0] is first), 0) + 1 :]
    found: list[Run] = []
    for holder, is_static in sides:
        parts = tuple(parts_of(resolver, holder) or ())
        if found and found[-1][1] == is_static and len(found[-1][0]) + len(parts) <= _LONGEST_RUN:
            parts = found.pop()[0] + parts
        found.append((parts, is_static))
    return found


def _class_methods(resolver: Resolver, parts: Sequence[v.Symbol]) -> Iterator[v.Value]:
    """A concern, or an `included` hook, extends whatever includes it with its `ClassMethods`."""
    for mixin in _lineages(resolver, parts, INCLUDE):
        if isinstance(mixin, v.Instance):
            label = f"{FULL_NAME}{full_name(mixin.symbol.declaration)}::ClassMethods"
            for module in visible(resolver, label, mixin.symbol.unit)[:1]:
                yield from of_instance(resolver, module) or ()


def _lineages(resolver: Resolver, parts: Sequence[v.Symbol], relation: str) -> list[v.Value]:
    found: list[v.Value] = []
    for relative in _relatives(resolver, parts, relation):
        if isinstance(relative, v.Instance):
            found += of_instance(resolver, relative.symbol) or ()
        elif isinstance(relative, v.External):
            found += _of_library(resolver, relative.name.replace(".", "::"), parts[0].unit)
        else:
            found.append(relative)
    return found


def _of_library(resolver: Resolver, name: str, unit: v.Unit) -> list[v.Value]:
    """A library's class, and what the project has added to its ancestors."""
    found: list[v.Value] = [v.External(name.replace("::", "."), (), v.Distance.VALUE)]
    if parent := LIBRARY_PARENTS.get(name):
        if opened := visible(resolver, FULL_NAME + parent, unit):
            return [*found, *(of_instance(resolver, opened[0]) or ())]
        return found + _of_library(resolver, parent, unit)
    return found


@remembered
def hosts(resolver: Resolver, module: v.Symbol) -> list[v.Instance]:
    """What includes a module. A test's stand-ins count only for a module of the tests."""
    named = resolver.labelled(HOST + module.name)
    candidates = [host for host in named if module.unit.is_test or not host.unit.is_test]
    own = v.Instance(leader(resolver, module) or module)
    return [v.Instance(host) for host in candidates if own in (of_instance(resolver, host) or ())]


def _relatives(resolver: Resolver, parts: Sequence[v.Symbol], relation: str) -> Iterator[v.Value]:
    for part in parts:
        if relation in part.declaration.flags:
            listed = resolver.noted(part.unit, relation + part.declaration.id)
            for ref in part.unit.expressions[listed][2]:
                yield resolver.content(part.unit, ref, ())
