"""How well a value suits a type where types are nominal, and which of two overloads is better.

A type outside the repository may have parents that cannot be seen, and an argument's type may be
unknown. So a fit can be only possible, and an overload is dropped only if another beats it whatever
the unknown parts turn out to be.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from contextshrinker.core.facts import CALLABLE_KINDS, Arity, Kind
from contextshrinker.core.resolve.overloads import Fit, Fits
from contextshrinker.core.resolve.values import (
    NULL,
    Distance,
    Entity,
    External,
    Free,
    Instance,
    Intersection,
    Signature,
    Union,
    Value,
    Variable,
    is_builtin,
)

if TYPE_CHECKING:
    from contextshrinker.core.resolve.nominal import NominalResolver

FINAL = "final"
"""The flag of a stub that nothing extends."""


def is_known(value: Value) -> bool:
    """Whether a value's type is known. An outside name may be a class, or one of its constants."""
    if type(value) is External:
        return value.distance is Distance.VALUE or value == NULL
    return value is not None


def fit(resolver: NominalResolver, given: Value, wanted: Value) -> Fit:
    def converted(value: Value, target: Value = wanted) -> Fit:
        return min(resolver.fit(value, target), Fit.YES)

    if type(wanted) is Free:
        return converted(given, wanted.bound) if wanted.bound else Fit.YES
    if is_builtin(wanted, resolver.root_type):
        return Fit.EXACT if given == wanted else Fit.YES
    if not is_known(given) or wanted is None:
        return Fit.MAYBE
    if given == wanted:
        return Fit.EXACT
    if given == NULL:
        return Fit.YES
    if type(given) is Union:
        return min(map(converted, given.items))
    if type(wanted) is Intersection:
        return min([converted(given, part) for part in wanted.items])
    if type(given) is Intersection:
        return max(map(converted, given.items))
    if isinstance(given, Free | Variable):
        bound = given.bound if type(given) is Free else resolver.bound(given)
        if type(wanted) is Variable:
            return Fit.MAYBE
        return converted(bound) if bound else Fit.NO
    if isinstance(given, Signature | Entity):
        return _function_fit(resolver, given, wanted)
    return _nominal_fit(resolver, given, wanted)


def _function_fit(resolver: NominalResolver, given: Signature | Entity, wanted: Value) -> Fit:
    if type(given) is Entity and given.symbols[0].kind not in CALLABLE_KINDS:
        return Fit.MAYBE
    takers = resolver.signatures(wanted)
    if not takers:
        is_class = type(wanted) is Instance and wanted.symbol.kind is not Kind.INTERFACE
        is_seen = all(type(ancestor) is Instance for ancestor in resolver.ancestors(wanted))
        return Fit.NO if is_class or is_seen else Fit.MAYBE
    if type(given) is Entity or Arity.VARIADIC in given.arities:
        return Fit.MAYBE
    return Fit.YES if resolver.takes_alike(given, takers[0]) else Fit.NO


def _nominal_fit(resolver: NominalResolver, given: Value, wanted: Value) -> Fit:
    lineage = resolver.ancestors(given)
    for ancestor in lineage:
        match ancestor, wanted:
            case Instance(one, arguments), Instance(other, expected) if one is other:
                return _arguments_fit(resolver, arguments, expected)
            case External(one, arguments), External(other, expected) if one == other:
                return _arguments_fit(resolver, arguments, expected)
    if None in lineage:
        return Fit.MAYBE
    if type(wanted) is External:
        return Fit.MAYBE if any(map(_may_have_more_parents, lineage)) else Fit.NO
    is_open_stub = type(wanted) is Instance and _may_have_more_parents(wanted)
    if is_open_stub and any(type(ancestor) is External for ancestor in lineage):
        return Fit.MAYBE
    if type(wanted) is Signature and resolver.signatures(given):
        return Fit.MAYBE
    return Fit.NO


def _may_have_more_parents(ancestor: Value) -> bool:
    if type(ancestor) is Instance:
        symbol = ancestor.symbol
        return symbol.unit.is_builtin and FINAL not in symbol.declaration.flags
    return type(ancestor) is External


def _arguments_fit(
    resolver: NominalResolver, given: Sequence[Value], wanted: Sequence[Value]
) -> Fit:
    """Variance is not read: a subtype is taken to fit, and a supertype may."""
    worst = Fit.YES
    for argument, expected in zip(given, wanted, strict=False):
        if expected is None:
            continue
        rank = resolver.fit(argument, expected)
        if not rank and type(expected) is not Free and resolver.fit(expected, argument):
            rank = Fit.MAYBE
        worst = min(worst, rank)
    return worst


class Form(Struct):
    """One way in which a signature takes a call's arguments."""

    signature: Signature
    wanted: tuple[Value, ...]  # for each argument
    fits: tuple[Fit, ...]
    cost: tuple[int, ...]  # among forms that are otherwise as good, the lowest wins

    @property
    def worst(self) -> Fit:
        return min(self.fits, default=Fit.EXACT)


def unbeaten(forms: list[Form], arguments: Sequence[Value], is_subtype: Fits) -> list[Form]:
    kept = [
        form
        for form in forms
        if not any(_beats(rival, form, arguments, is_subtype) for rival in forms)
    ]
    return kept or forms


def _beats(form: Form, rival: Form, arguments: Sequence[Value], is_subtype: Fits) -> bool:
    """Whether a form applies and is the better one whenever its rival applies."""
    is_better = False
    rows = zip(arguments, form.wanted, rival.wanted, form.fits, rival.fits, strict=True)
    for given, own, other, rank, rivals_rank in rows:
        if (own == other and own is not None) or rank == rivals_rank == Fit.EXACT:
            continue
        if rank < Fit.YES or rivals_rank == Fit.EXACT:
            return False
        if rank == Fit.EXACT and is_known(given):
            is_better = True
            continue
        narrower, wider = is_subtype(own, other) or Fit.NO, is_subtype(other, own) or Fit.NO
        if narrower >= Fit.YES and wider >= Fit.YES:
            continue
        if wider >= Fit.YES or (wider and narrower < Fit.YES):
            return False
        if narrower < Fit.YES and rivals_rank >= Fit.YES:
            return False
        is_better = True
    return is_better or form.cost < rival.cost
