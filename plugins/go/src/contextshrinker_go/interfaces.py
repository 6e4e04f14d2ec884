"""A Go type implements every interface whose methods it has.

Each interface is labelled by its first method, so a type is compared only with those that start
with one of its own. Many start alike, as with `Close`, so those are sorted once more by the rarest
of their other methods.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from contextshrinker.core import EdgeKind, Kind, Link, Resolver, Trait, remembered
from contextshrinker.core import values as v
from contextshrinker_go.resolver import is_flat
from contextshrinker_go.terms import INTERFACE, POINTER_AT, VALUE_AT, inline_interface, is_exported

Key = tuple[str, str]  # a member's name, with its package unless it is exported
Methods = dict[Key, v.Signature]
Members = dict[Key, v.Signature | None]  # a field has no signature
Chosen = dict[v.Variable, v.Value]  # what the variables of a generic interface must be
_UNCHOSEN = v.Literal("")
_COMPARABLE = v.External("comparable", (), v.Distance.VALUE)
_MAX_NESTING = 8  # types that are alike so far down are taken to be the same


class MethodSet(NamedTuple):
    methods: Methods
    unseen: set[v.Value]  # what the type embeds whose methods cannot be seen


_UNKNOWN_SET = MethodSet({}, {None})


def implicit_interfaces(resolver: Resolver, unit: v.Unit) -> Iterator[Link]:
    for symbol in unit.symbols.values():
        if symbol.kind not in (Kind.STRUCT, Kind.TYPE) or _is_interface(resolver, symbol):
            continue
        own = _method_set(resolver, symbol)
        if own is None or not (own.methods or own.unseen):
            continue
        names = dict.fromkeys(["", *[name for name, _ in own.methods]])
        for first in names:
            groups = _interfaces(resolver, first) or {}
            for rarest in sorted(groups.keys() & names.keys()):
                for interface in groups[rarest]:
                    yield from _satisfaction(resolver, symbol, own, interface)


@remembered
def _interfaces(resolver: Resolver, first: str) -> dict[str, list[v.Symbol]]:
    """The interfaces that start with a method, by the one of their methods that fewest have."""
    names = {
        interface: [name for name, _ in _wanted(resolver, interface).methods]
        for interface in resolver.labelled(INTERFACE + first)
        if interface.kind is Kind.METHOD or _is_interface(resolver, interface)
    }
    counts = Counter(name for listed in names.values() for name in listed)
    groups: dict[str, list[v.Symbol]] = {}
    for interface, listed in names.items():
        groups.setdefault(min(listed, key=counts.__getitem__, default=""), []).append(interface)
    return groups


def _wanted(resolver: Resolver, interface: v.Symbol) -> MethodSet:
    if interface.kind is not Kind.METHOD:
        return _method_set(resolver, interface) or _UNKNOWN_SET
    # An interface with no name, as in `x.(interface{ flush() })`, is known by its first method.
    unit = interface.unit
    record = v.Record(unit, resolver.noted(unit, inline_interface(interface.declaration.id)))
    methods = {
        _key(name, unit): signature
        for name, ref in record.members.items()
        for signature in resolver.signatures(resolver.evaluate(unit, ref, ()))
    }
    return MethodSet(methods, set())


def _satisfaction(
    resolver: Resolver, symbol: v.Symbol, own: MethodSet, interface: v.Symbol
) -> Iterator[Link]:
    wanted, unseen = _wanted(resolver, interface)
    if not (wanted or unseen) or None in unseen or not unseen <= own.unseen:
        return
    if not wanted.keys() <= own.methods.keys():
        return
    chosen: Chosen = dict.fromkeys(resolver.type_parameters(interface), _UNCHOSEN)
    if not all(_same(resolver, own.methods[key], wanted[key], chosen) for key in wanted):
        return
    # A type that satisfies only `Store[User]` is no `Store`, but calls dispatch to it.
    is_for_all = all(given == _UNCHOSEN or type(given) is v.Variable for given in chosen.values())
    if is_for_all and interface.kind is not Kind.METHOD:
        yield Link(EdgeKind.IMPLEMENTS, symbol.id, interface.id)
    for key, declared in wanted.items():
        method, base = own.methods[key].symbol, declared.symbol
        if not method or not base or method.unit.is_builtin or base.unit.is_builtin:
            continue
        if Trait.ABSTRACT not in method.declaration.traits:
            yield Link(EdgeKind.OVERRIDES, method.id, base.id)


@remembered
def _is_interface(resolver: Resolver, symbol: v.Symbol) -> bool:
    own = resolver.own_instance(symbol)
    if symbol.kind is Kind.TYPE and isinstance(own, v.Instance):
        meaning = resolver.bases(own)[0]
        return isinstance(meaning, v.Instance) and bool(_is_interface(resolver, meaning.symbol))
    return symbol.kind is Kind.INTERFACE


def _key(name: str, unit: v.Unit) -> Key:
    return name, "" if is_exported(name) else unit.module


@remembered
def _method_set(resolver: Resolver, symbol: v.Symbol) -> MethodSet:
    """The shallowest member of a name wins, and two that are equally deep hide each other."""
    own = resolver.own_instance(symbol)
    members: Members = {}
    unseen: set[v.Value] = set()
    level, seen = [own], set[v.Symbol]()
    while level:
        found: Members = {}
        below: list[v.Value] = []
        for embedded in level:
            holders: Sequence[v.Value] = [embedded]
            if isinstance(embedded, v.Instance):
                if embedded.symbol in seen:
                    continue
                if is_flat(embedded.symbol) or _is_interface(resolver, embedded.symbol):
                    holders = resolver.lineage(embedded)
                else:
                    below += _embedded(resolver, embedded)
            for key, member in _members(resolver, holders, own).items():
                found[key] = None if key in found else member
            unseen |= {holder for holder in holders if not isinstance(holder, v.Instance)}
        members = found | members
        seen |= {embedded.symbol for embedded in level if isinstance(embedded, v.Instance)}
        level = below
    methods = {key: signature for key, signature in members.items() if signature}
    return MethodSet(methods, unseen - {_COMPARABLE})


def _members(resolver: Resolver, holders: Sequence[v.Value], receiver: v.Value) -> Members:
    """What some types declare themselves."""
    members: Members = {}
    for holder in holders:
        if isinstance(holder, v.Instance):
            for name in resolver.member_names(holder.symbol):
                signatures = resolver.signatures(resolver.inherited([holder], name, receiver))
                members.setdefault(_key(name, holder.symbol.unit), next(iter(signatures), None))
    return members


def _embedded(resolver: Resolver, instance: v.Instance) -> list[v.Value]:
    """`type A B` takes what B embeds, and none of B's own methods."""
    for meaning in resolver.lineage(instance):
        if not isinstance(meaning, v.Instance):
            break
        if meaning != instance and meaning.symbol.unit.is_builtin:
            break
        if meaning.symbol.kind is not Kind.TYPE:
            return resolver.bases(meaning)
    return []


def _same(resolver: Resolver, one: v.Value, other: v.Value, chosen: Chosen, depth: int = 0) -> bool:
    """Whether a type in a method is the one that an interface has in its place."""
    if isinstance(other, v.Variable) and other in chosen:
        if chosen[other] == _UNCHOSEN:
            chosen[other] = one
        other, chosen = chosen[other], {}
    if one == other or depth > _MAX_NESTING:
        return True
    match one, other:
        case v.Signature(), v.Signature():
            if one.arities != other.arities or _pointers_differ(one.symbol, other.symbol):
                return False
            pairs = zip(_types_in(resolver, one), _types_in(resolver, other), strict=True)
        case v.Tuple(items), v.Tuple(others) if len(items) == len(others):
            pairs = zip(items, others, strict=True)
        case v.Instance(), v.Instance() if one.symbol is other.symbol:
            pairs = zip(one.arguments, other.arguments, strict=False)
        case v.Record(), v.Record():
            return one.members.keys() == other.members.keys()
        case _:
            return isinstance(one, v.Variable) and isinstance(other, v.Variable)
    return all(_same(resolver, left, right, chosen, depth + 1) for left, right in pairs)


def _types_in(resolver: Resolver, signature: v.Signature) -> list[v.Value]:
    parameters = [resolver.parameter(signature, index) for index in range(len(signature.arities))]
    return [*parameters, resolver.returned(signature)]


def _pointers_differ(one: v.Symbol | None, other: v.Symbol | None) -> bool:
    if one is None or other is None:
        return False
    flags = {*one.declaration.flags, *other.declaration.flags}
    return any(flag.replace(POINTER_AT, VALUE_AT) in flags for flag in flags if POINTER_AT in flag)
