"""Which overload a call takes (JLS 15.12.2). Where types are not known, several may be left."""

from collections.abc import Callable, Sequence
from functools import partial

from contextshrinker.core import (
    Arity,
    Call,
    Fit,
    Kind,
    Resolver,
    Trait,
    most_specific,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_java.conversions import (
    VOID,
    erased,
    fit,
    is_ours,
    primitive,
    spreads,
    takes,
    unboxed,
    widens,
)
from contextshrinker_java.terms import ARRAY, PROTECTED, wildcard_at

_PHASES = (False, False), (True, False), (True, True)  # boxing, and spreading a variadic parameter
_FEW = 12  # so many overloads are quicker to try than to sort


def choose(resolver: Resolver, signatures: Sequence[v.Signature], call: Call) -> list[v.Signature]:
    unit = call.frame.unit
    candidates = [s for s in signatures if takes(s, call.count) and _is_visible(s.symbol, unit)]
    if len(candidates) > 1:
        candidates = [s for s in candidates if not _is_withheld(resolver, s.symbol, unit)]
    if not candidates or (len(candidates) == 1 and not _has_rivals(resolver, candidates[0].symbol)):
        return candidates
    arguments = tuple([call.argument(index) for index in range(call.count)])
    return best(resolver, tuple(candidates), arguments) or []


def shortlist(resolver: Resolver, callee: v.Entity, call: Call) -> v.Entity:
    """Of many overloads, such as a visitor's, those that may take the first argument."""
    given = call.argument(0) if len(callee.symbols) > _FEW and call.count else None
    if type(given) is not v.Instance or None in (lineage := resolver.lineage(given)):
        return callee
    groups = _by_first_parameter(resolver, callee) or {}
    keys = [None, *[ancestor.symbol for ancestor in lineage if type(ancestor) is v.Instance]]
    kept = sorted({index for key in keys for index in groups.get(key, ())})
    symbols = tuple([callee.symbols[index] for index in kept])
    return v.Entity(symbols or callee.symbols[:2], callee.bindings)


@remembered
def _by_first_parameter(resolver: Resolver, callee: v.Entity) -> dict[v.Symbol | None, list[int]]:
    """The positions of overloads, by the class of ours that each takes first, or else by None."""
    groups: dict[v.Symbol | None, list[int]] = {}
    for index, symbol in enumerate(callee.symbols):
        key = None
        for signature in resolver.signatures(v.Entity((symbol,), callee.bindings)):
            wanted = resolver.parameter(signature, 0)
            is_variadic = signature.arities == Arity.VARIADIC  # so it takes an array too
            if type(wanted) is v.Instance and is_ours(wanted) and not is_variadic:
                key = wanted.symbol
        groups.setdefault(key, []).append(index)
    return groups


def _is_visible(method: v.Symbol | None, unit: v.Unit) -> bool:
    if method is None or method.unit is unit or method.unit.is_builtin:
        return True
    traits = method.declaration.traits
    is_near = method.unit.module == unit.module
    return Trait.PRIVATE not in traits and (is_near or Trait.INTERNAL not in traits)


def _is_withheld(resolver: Resolver, method: v.Symbol | None, unit: v.Unit) -> bool:
    """Whether a method is protected from a file: one of another package, with no heir in it."""
    if method is None or PROTECTED not in method.declaration.flags:
        return False
    if method.unit.module == unit.module:
        return False
    ancestors = _ancestors_in(resolver, unit)
    if ancestors is None or None in ancestors:
        return False
    return resolver.owner_of(method) not in ancestors


@remembered
def _ancestors_in(resolver: Resolver, unit: v.Unit) -> set[v.Symbol | None]:
    """What the classes of a file extend. None stands for an ancestor that is not known."""
    ancestors: set[v.Symbol | None] = set()
    for symbol in unit.symbols.values():
        own = resolver.own_instance(symbol) if symbol.declaration.bases else None
        if type(own) is v.Instance:
            for ancestor in resolver.lineage(own):
                if type(ancestor) is v.Instance:
                    ancestors.add(ancestor.symbol)
                elif ancestor is None:
                    ancestors.add(None)
    return ancestors


def _has_rivals(resolver: Resolver, constructor: v.Symbol | None) -> bool:
    """Whether an annotation on its class may make a processor add more constructors."""
    if constructor is None or constructor.kind is Kind.METHOD:
        return False
    owner = resolver.owner_of(constructor)
    return owner is not None and bool(owner.declaration.annotations)


@remembered
def best(
    resolver: Resolver, signatures: tuple[v.Signature, ...], arguments: tuple[v.Value, ...]
) -> list[v.Signature]:
    """The one signature that the compiler takes, or all that it might."""
    phases = (_phase(resolver, signatures, len(arguments), *way) for way in _PHASES)
    possible = most_specific(arguments, phases, partial(_fits, resolver, False))
    if len(possible) > 1:
        return _by_results(resolver, possible, arguments)
    if possible and len(signatures) > 1 and _may_clash(resolver, possible[0], arguments):
        rest = tuple([signature for signature in signatures if signature not in possible])
        return possible + (best(resolver, rest, arguments) or [])
    return possible


def _fits(resolver: Resolver, boxing: bool, given: v.Value, wanted: v.Value) -> Fit | None:
    return fit(resolver, given, wanted, boxing)


def _phase(
    resolver: Resolver, signatures: tuple[v.Signature, ...], count: int, boxing: bool, spread: bool
) -> tuple[dict[v.Signature, list[v.Value]], Callable[[v.Value, v.Value], Fit | None]]:
    candidates = {
        signature: wanted
        for signature in signatures
        if (wanted := _wanted(resolver, signature, count, spread)) is not None
    }
    return candidates, partial(_fits, resolver, boxing)


@remembered
def _wanted(
    resolver: Resolver, signature: v.Signature, count: int, spread: bool
) -> list[v.Value] | None:
    """The erased type that a signature wants of each of so many arguments, if it takes them."""
    if not (spreads(signature, count) if spread else len(signature.arities) == count):
        return None
    written = [resolver.parameter(signature, index) for index in range(count)]
    wanted = [erased(resolver, parameter, signature) for parameter in written]
    if not spread and signature.arities.endswith(Arity.VARIADIC):
        wanted[-1] = resolver.builtin_instance(ARRAY, wanted[-1])
    return wanted


def _may_clash(resolver: Resolver, signature: v.Signature, arguments: tuple[v.Value, ...]) -> bool:
    """A `Set<String>` is no `Collection<Object>`, unless it is being made for this call."""
    if signature.symbol is None:
        return False
    flags = signature.symbol.declaration.flags
    for position, given in enumerate(arguments):
        wanted = resolver.parameter(v.Signature(signature.unit, signature.ref), position)
        if type(wanted) is not v.Instance or not wanted.arguments or wanted.symbol.name == ARRAY:
            continue
        if view := resolver.ancestor(given, wanted.symbol):
            for index, pair in enumerate(zip(wanted.arguments, view.arguments, strict=False)):
                match pair:
                    case v.Instance(one), v.Instance(other) if one is not other:
                        if wildcard_at(position, index) not in flags:
                            return True
    return False


def _by_results(
    resolver: Resolver, signatures: list[v.Signature], arguments: tuple[v.Value, ...]
) -> list[v.Signature]:
    """Among functional interfaces, the one whose result is most like the lambda's wins."""
    for index, given in enumerate(arguments):
        if type(given) is not v.Signature or (result := resolver.returned(given)) is None:
            continue
        methods = [resolver.signatures(resolver.parameter(rival, index)) for rival in signatures]
        if all(methods):
            ranks = [_likeness(result, resolver.returned(method)) for method, *_ in methods]
            ranked = zip(signatures, ranks, strict=True)
            signatures = [signature for signature, rank in ranked if rank == max(ranks)]
    return signatures


def _likeness(result: v.Value, wanted: v.Value) -> tuple[bool, ...]:
    """How well a lambda's result suits a functional interface's (JLS 15.12.2.5)."""
    name, wanted_name = primitive(result), primitive(wanted)
    if wanted_name and not widens(unboxed(result), wanted_name):
        return ()
    return (
        (result == VOID) == (wanted == VOID),
        bool(name) == bool(wanted_name),
        name == wanted_name,
    )
