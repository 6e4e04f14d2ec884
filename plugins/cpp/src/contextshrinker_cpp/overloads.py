"""Chooses among overloads, by how well each argument converts to its parameter.

One overload beats another if no argument suits it worse and some argument suits it better. An
argument of unknown type suits all alike. If several are left, the call is only possible.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from types import NoneType

from contextshrinker.core import Arity, Call, Kind, Op, Resolver, remembered
from contextshrinker.core import values as v
from contextshrinker_cpp import prototypes
from contextshrinker_cpp.names import has
from contextshrinker_cpp.terms import POINTER, Custom, Flag, Passing

_FEW_OVERLOADS = 12
_NUMBER = re.compile(r"bool|(unsigned )?(char|short|int|long|long long)|float|double")
_PROMOTIONS = re.compile(r"(bool|(unsigned )?(char|short))>int|float>double")


class Rank(IntEnum):
    NO = 0
    ELLIPSIS = 1
    CONSTRUCTED = 2
    CONVERTED = 3
    PROMOTED = 4
    EXACT = 5


Ranks = list[Rank | None]  # for each argument; None where that cannot be told


def best(resolver: Resolver, signatures: Sequence[v.Signature], call: Call) -> list[v.Signature]:
    viable = [signature for signature in signatures if _takes(signature, call.count)]
    if viable and _may_be_copy(viable[0], call):
        viable = _unless_copied(resolver, viable, call)
    elif len(viable) == 1:
        return viable
    ranked = {signature: _ranks(resolver, signature, call) for signature in viable}
    ranked = {signature: ranks for signature, ranks in ranked.items() if Rank.NO not in ranks}
    kinds = {tuple(ranks) for ranks in ranked.values()}
    unbeaten = {ranks for ranks in kinds if not any(_beats(other, ranks) for other in kinds)}
    left = [signature for signature, ranks in ranked.items() if tuple(ranks) in unbeaten]
    if len(left) > 1 and all(_differ_only_in_passing(resolver, s, left[0]) for s in left):
        return [max(left, key=lambda signature: _preference(signature, call))]
    ordinary = [signature for signature in left if not resolver.variables(signature)]
    is_certain = all(None not in ranked[signature] for signature in ordinary)
    return ordinary if ordinary and is_certain else left


def shortlist(resolver: Resolver, callee: v.Entity, call: Call) -> v.Entity:
    """Of many overloads, the few that can be best, if one of them takes its arguments exactly."""
    if len(callee.symbols) <= _FEW_OVERLOADS:
        return callee
    for index in range(call.count):
        by_type = _by_parameter(resolver, callee, index) or {}
        fitting = by_type.get(_outline(call.argument(index)), [])
        signatures = list(dict.fromkeys(fitting + by_type.get(v.Variable, [])))
        if len(signatures) <= _FEW_OVERLOADS and any(
            _takes(signature, call.count) and set(_ranks(resolver, signature, call)) == {Rank.EXACT}
            for signature in signatures
        ):
            symbols = [signature.symbol for signature in signatures if signature.symbol]
            return v.Entity(tuple(symbols), callee.bindings)
    return callee


@remembered
def _by_parameter(
    resolver: Resolver, callee: v.Entity, index: int
) -> dict[object, list[v.Signature]]:
    found: dict[object, list[v.Signature]] = {}
    for signature in resolver.signatures(callee):
        found.setdefault(_outline(resolver.parameter(signature, index)), []).append(signature)
    return found


def _outline(value: v.Value) -> object:
    """Equal for two types that match exactly, unless one is a template's parameter."""
    while isinstance(value, v.Instance) and v.is_builtin(value, POINTER):
        value = value.arguments[0]
    if isinstance(value, v.Instance):
        return value.symbol
    return value.name if isinstance(value, v.External) else type(value)


def _takes(signature: v.Signature, count: int) -> bool:
    arities = signature.arities
    return arities.count(Arity.REQUIRED) <= count and (
        count <= len(arities) or Arity.VARIADIC in arities
    )


def _may_be_copy(signature: v.Signature, call: Call) -> bool:
    symbol = signature.symbol
    return call.count == 1 and symbol is not None and symbol.kind is Kind.CONSTRUCTOR


def _unless_copied(
    resolver: Resolver, constructors: list[v.Signature], call: Call
) -> list[v.Signature]:
    """An object of the class itself is taken by a copy constructor, which may be implicit."""
    given, first = call.argument(0), constructors[0].symbol
    own = first and prototypes.owner(resolver, first)
    if not (isinstance(given, v.Instance) and given.symbol is own):
        return constructors
    return [
        constructor
        for constructor in constructors
        if isinstance(wanted := resolver.parameter(constructor, 0), v.Instance)
        and wanted.symbol is own
        and not resolver.variables(constructor)
    ]


def _ranks(resolver: Resolver, signature: v.Signature, call: Call) -> Ranks:
    ranks: Ranks = []
    for index in range(call.count):
        wanted = resolver.parameter(signature, index)
        if wanted is None and signature.arities[index:] in ("", Arity.VARIADIC):
            ranks.append(Rank.ELLIPSIS)
        else:
            ranks.append(_rank(resolver, call.argument(index), wanted, may_construct=True))
    return ranks


def _beats(ranks: Sequence[Rank | None], others: Sequence[Rank | None]) -> bool:
    """An exact match also beats a parameter of unknown type, which can be no better."""
    is_better = False
    for rank, other in zip(ranks, others, strict=True):
        if rank is None and other is None:
            continue
        if rank is None or (rank is not Rank.EXACT if other is None else rank < other):
            return False
        is_better = is_better or rank != other
    return is_better


def _differ_only_in_passing(resolver: Resolver, one: v.Signature, other: v.Signature) -> bool:
    types = prototypes.parameter_types(resolver, one)
    return NoneType not in types and types == prototypes.parameter_types(resolver, other)


def _preference(signature: v.Signature, call: Call) -> tuple[int, bool]:
    """A temporary is moved, and a receiver that is declared `const` takes a `const` method."""
    expressions = call.frame.unit.expressions
    agreements = 0
    for passing, ref in zip(prototypes.passing(signature), call.operands[1:], strict=False):
        is_temporary = expressions[ref][0] in (Op.CALL, Op.NEW, Op.STRING)
        agreements += (passing == Passing.MOVED) == is_temporary
    op, _, operands = expressions[call.operands[0]]
    receiver = expressions[operands[0] if op == Op.MEMBER else call.operands[0]]
    is_const = receiver[0] == Op.CUSTOM and receiver[1].startswith(Custom.CONST)
    return agreements, is_const == bool(signature.symbol and has(signature.symbol, Flag.CONST))


def _rank(resolver: Resolver, given: v.Value, wanted: v.Value, may_construct: bool) -> Rank | None:
    if given is None or wanted is None or v.is_open(given):
        return None
    if given == wanted or isinstance(wanted, v.Variable):
        return Rank.EXACT
    if isinstance(given, v.Signature | v.Entity) and isinstance(wanted, v.Signature):
        return None
    if v.is_builtin(wanted, POINTER) and isinstance(wanted, v.Instance):
        return _to_pointer(resolver, given, wanted.arguments[0])
    if _is_number(wanted) and isinstance(wanted, v.External):
        return _to_number(resolver, given, wanted.name)
    if isinstance(wanted, v.Instance):
        return _to_class(resolver, given, wanted, may_construct)
    if isinstance(wanted, v.External) and wanted.name.endswith("va_list"):
        return None if _may_convert_itself(resolver, given) else Rank.NO
    return None


def _is_number(value: v.Value) -> bool:
    return isinstance(value, v.External) and _NUMBER.fullmatch(value.name) is not None


def _may_convert_itself(resolver: Resolver, given: v.Value) -> bool:
    if not isinstance(given, v.Instance):
        return not (_is_number(given) or given == v.NULL or isinstance(given, v.Signature))
    return any(
        not isinstance(ancestor, v.Instance)
        or any(name.startswith("operator ") for name in resolver.member_names(ancestor.symbol))
        for ancestor in resolver.lineage(given)
    )


def _to_number(resolver: Resolver, given: v.Value, wanted: str) -> Rank | None:
    if isinstance(given, v.External) and _is_number(given):
        return Rank.PROMOTED if _PROMOTIONS.fullmatch(f"{given.name}>{wanted}") else Rank.CONVERTED
    if isinstance(given, v.Instance) and given.symbol.kind is Kind.ENUM:
        return Rank.PROMOTED if wanted == "int" else Rank.CONVERTED
    if v.is_builtin(given, POINTER) and wanted == "bool":
        return Rank.CONVERTED
    return None if _may_convert_itself(resolver, given) else Rank.NO


def _to_pointer(resolver: Resolver, given: v.Value, target: v.Value) -> Rank | None:
    if given == v.NULL:
        return Rank.CONVERTED
    if not (isinstance(given, v.Instance) and v.is_builtin(given, POINTER)):
        return None if _may_convert_itself(resolver, given) else Rank.NO
    pointee = given.arguments[0]
    if isinstance(target, v.External) and target.name == "void":
        return Rank.CONVERTED
    if _is_number(pointee) and _is_number(target):
        return Rank.NO
    return _rank(resolver, pointee, target, may_construct=False)


def _to_class(
    resolver: Resolver, given: v.Value, wanted: v.Instance, may_construct: bool
) -> Rank | None:
    if view := resolver.ancestor(given, wanted.symbol):
        pairs = zip(view.arguments, wanted.arguments, strict=False)
        if any(_rank(resolver, one, other, False) is Rank.NO for one, other in pairs):
            return Rank.NO
        return Rank.EXACT if view == given else Rank.CONVERTED
    ranks: Ranks = [None] if _may_convert_itself(resolver, given) else []
    constructors = resolver.constructors(v.Entity((wanted.symbol,))) if may_construct else None
    for signature in resolver.signatures(constructors):
        if _takes(signature, 1) and signature.symbol and not has(signature.symbol, Flag.EXPLICIT):
            ranks.append(_rank(resolver, given, resolver.parameter(signature, 0), False))
    if any(ranks):
        return Rank.CONSTRUCTED
    return None if None in ranks else Rank.NO
