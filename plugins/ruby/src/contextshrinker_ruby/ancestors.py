"""The order in which Ruby looks for a method, on an instance and on a class itself."""

from collections.abc import Iterator, Sequence

from contextshrinker.core import Kind, Resolver, remembered
from contextshrinker.core import values as v
from contextshrinker_ruby.constants import full_name, parts_of, visible
from contextshrinker_ruby.terms import EXTEND, FULL_NAME, INCLUDE, PARENT, PREPEND


@remembered
def of_instance(resolver: Resolver, symbol: v.Symbol) -> Sequence[v.Value]:
    """What is prepended, the type's own parts, what is included, and the superclass."""
    parts = parts_of(resolver, symbol)
    inherited = _lineages(resolver, parts, PARENT)
    included = [mixin for mixin in _lineages(resolver, parts, INCLUDE) if mixin not in inherited]
    prepended = _lineages(resolver, parts, PREPEND)
    return tuple(dict.fromkeys([*prepended, *map(v.Instance, parts), *included, *inherited]))


@remembered
def of_class(resolver: Resolver, symbol: v.Symbol) -> list[tuple[v.Symbol, bool]]:
    """Each holder of a class's methods, and whether it is its class methods that count."""
    parts = parts_of(resolver, symbol)
    holders = [(part, True) for part in parts]
    extensions = [*_lineages(resolver, parts, EXTEND), *_class_methods(resolver, parts)]
    holders += [(mixin.symbol, False) for mixin in extensions if isinstance(mixin, v.Instance)]
    for parent in _relatives(resolver, parts, PARENT):
        if isinstance(parent, v.Instance):
            holders += of_class(resolver, parent.symbol) or ()
    return list(dict.fromkeys(holders))


def _class_methods(resolver: Resolver, parts: Sequence[v.Symbol]) -> Iterator[v.Value]:
    """A concern, or an `included` hook, extends whatever includes it with its `ClassMethods`."""
    for mixin in _lineages(resolver, parts, INCLUDE):
        if isinstance(mixin, v.Instance):
            label = f"{FULL_NAME}{full_name(mixin.symbol)}::ClassMethods"
            for module in visible(resolver, label, mixin.symbol.unit)[:1]:
                yield from of_instance(resolver, module) or ()


def _lineages(resolver: Resolver, parts: Sequence[v.Symbol], relation: str) -> list[v.Value]:
    found: list[v.Value] = []
    for relative in _relatives(resolver, parts, relation):
        if isinstance(relative, v.Instance):
            found += of_instance(resolver, relative.symbol) or ()
        else:
            found.append(relative)
    return found


def _relatives(resolver: Resolver, parts: Sequence[v.Symbol], relation: str) -> Iterator[v.Value]:
    for part in parts:
        if part.kind != Kind.NAMESPACE or not full_name(part):  # a plain namespace has none
            listed = resolver.noted(part.unit, relation + part.declaration.id)
            for ref in part.unit.expressions[listed][2]:
                yield resolver.content(part.unit, ref, ())
