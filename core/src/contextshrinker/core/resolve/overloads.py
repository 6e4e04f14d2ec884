"""Chooses among overloads: the first that the arguments fit, or the most specific one.

The first is the rule of TypeScript and Python, and the default. Java, C#, Kotlin and C++ take the
most specific, and differ only in which type fits which. Their plugins call `most_specific` with
that rule. A type from outside the repository may have parents that cannot be seen, so a fit can
be only possible, and then several overloads may be left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, TypeAlias

from contextshrinker.core.facts import Arity, Kind
from contextshrinker.core.resolve import hierarchy, types
from contextshrinker.core.resolve.signatures import parameter, parameter_names
from contextshrinker.core.resolve.values import (
    NULL,
    Instance,
    Intersection,
    Literal,
    Record,
    Signature,
    Union,
    Value,
    Variable,
)

if TYPE_CHECKING:
    from contextshrinker.core.resolve.frame import Call
    from contextshrinker.core.resolve.resolver import Resolver


class Fit(IntEnum):
    """How well a value suits a type."""

    NO = 0
    MAYBE = 1
    YES = 2
    EXACT = 3


Fits: TypeAlias = Callable[[Value, Value], Fit | None]
"""Tells how well a given value suits a wanted type. None is `Fit.NO`."""
Phase: TypeAlias = tuple[Mapping[Signature, Sequence[Value]], Fits]
"""The signatures that one try considers, each with a type for every argument, and its rule."""


def positions(signature: Signature, call: Call) -> list[int] | None:
    """For each argument, the parameter that takes it. None if the signature cannot take them."""
    arities = signature.arities
    if call.count > len(arities) and Arity.VARIADIC not in arities:
        return None
    taken = list(range(call.count))
    names = parameter_names(signature) if call.names else []
    if not any(names):  # the plugin gave none, so a named argument may fill any
        missing = arities.count(Arity.REQUIRED) - call.count - len(call.names)
        return None if missing > 0 else taken
    for name in call.names:
        if name in names[call.count :]:
            taken.append(names.index(name))
        elif arities.endswith(Arity.VARIADIC):
            taken.append(len(arities) - 1)
        else:
            return None
    required = {index for index, arity in enumerate(arities) if arity == Arity.REQUIRED}
    return taken if required.issubset(taken) else None


def first_fitting(
    resolver: Resolver, signatures: Sequence[Signature], call: Call
) -> Sequence[Signature]:
    candidates = [(signature, positions(signature, call)) for signature in signatures]
    fitting = [(signature, taken) for signature, taken in candidates if taken is not None]
    if not fitting:
        return signatures[-1:]
    if len(fitting) > 1:
        for signature, taken in fitting:
            wanted = [parameter(resolver, signature, position) for position in taken]
            given = [call.argument(index) for index in range(len(taken))]
            if all(map(resolver.may_accept, wanted, given)):
                return [signature]
    return [fitting[0][0]]


def may_accept(resolver: Resolver, wanted: Value, given: Value) -> bool:
    if type(wanted) is Union:
        return any(resolver.may_accept(item, given) for item in wanted.items)
    if type(wanted) is Intersection:
        return all(resolver.may_accept(item, given) for item in wanted.items)
    if type(wanted) is Variable:
        return resolver.may_accept(types.bound(resolver, wanted, ((wanted, None),)), given)
    if type(wanted) is Literal and type(given) is Literal:
        return wanted == given
    wanted, given = types.widen(resolver, wanted), types.widen(resolver, given)
    if given is None or given == NULL:
        return True
    if type(wanted) is Signature and isinstance(given, Instance | Record):
        return bool(resolver.signatures(given))
    if type(wanted) is not Instance:
        return wanted != NULL
    is_interface = wanted.symbol.kind == Kind.INTERFACE
    if type(given) is Instance:
        if is_interface and not given.symbol.unit.is_builtin:  # it may fit by its members
            return True
        return hierarchy.is_a(resolver, given, wanted) or None in resolver.lineage(given)
    if type(given) is Union:
        return any(resolver.may_accept(wanted, item) for item in given.items)
    return is_interface or not isinstance(given, Signature | Record)


def most_specific(
    arguments: Sequence[Value], phases: Iterable[Phase], is_subtype: Fits
) -> list[Signature]:
    """The one signature that a compiler takes, or all that it might.

    The phases are tried in turn, as Java tries without boxing, with it, and then with variadic
    parameters. The first in which some signature certainly fits is the last.
    """
    possible: list[Signature] = []
    for candidates, fits in phases:
        ranks = {
            signature: _worst_fit(arguments, wanted, fits)
            for signature, wanted in candidates.items()
        }
        applicable = [signature for signature, rank in ranks.items() if rank]
        certain = [signature for signature in applicable if ranks[signature] >= Fit.YES]
        exact = [signature for signature in certain if ranks[signature] == Fit.EXACT]
        for signature in exact or applicable:
            beaten = any(_loses(signature, rival, candidates, is_subtype) for rival in certain)
            if not beaten and signature not in possible:
                possible.append(signature)
        if certain:
            return possible or certain
    return possible


def _worst_fit(given: Sequence[Value], wanted: Sequence[Value], fits: Fits) -> Fit:
    worst = Fit.EXACT
    for argument, parameter_type in zip(given, wanted, strict=True):
        worst = min(worst, fits(argument, parameter_type) or Fit.NO)
        if not worst:
            break
    return worst


def _loses(
    signature: Signature,
    rival: Signature,
    candidates: Mapping[Signature, Sequence[Value]],
    is_subtype: Fits,
) -> bool:
    """Whether a signature cannot be more specific than a rival that certainly fits."""
    own, others = candidates[signature], candidates[rival]
    if own == others:
        return len(rival.arities) > len(signature.arities)
    return not all(map(is_subtype, own, others))
