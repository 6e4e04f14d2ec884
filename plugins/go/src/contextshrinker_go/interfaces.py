"""A Go type implements every interface whose methods it has."""

from collections.abc import Iterator, Sequence

from contextshrinker.core import EdgeKind, Kind, Link, Op, Trait, remembered
from contextshrinker.core import values as v
from contextshrinker_go.resolver import INTERFACE, POINTER, GoResolver, is_flat

Key = tuple[str, str]  # a member's name, with its package unless it is exported
Methods = dict[Key, v.Signature]
Chosen = dict[v.Variable, v.Value]  # what the variables of a generic interface must be
_UNCHOSEN = v.Literal("")
_COMPARABLE = v.External("comparable", (), v.Distance.VALUE)


def implicit_interfaces(resolver: GoResolver, unit: v.Unit) -> Iterator[Link]:
    for symbol in unit.symbols.values():
        if symbol.kind not in (Kind.STRUCT, Kind.TYPE) or _is_interface(resolver, symbol):
            continue
        methods, outside = _method_set(resolver, symbol) or ({}, set())
        names = dict.fromkeys([name for name, _ in methods])
        for name in ("", *names) if methods or outside else ():
            for interface in resolver.labelled(INTERFACE + name):
                if interface.kind is Kind.METHOD:
                    yield from _inline_overrides(resolver, methods, interface)
                elif _is_interface(resolver, interface):
                    yield from _satisfaction(resolver, symbol, methods, outside, interface)


def _inline_overrides(resolver: GoResolver, methods: Methods, first: v.Symbol) -> Iterator[Link]:
    """An interface with no name, as in `x.(interface{ flush() })`, is known by its first method."""
    unit = first.unit
    wanted = {
        _key(name, unit): signature
        for name, ref in v.Record(unit, first.declaration.bases[0]).members.items()
        for signature in resolver.signatures(resolver.evaluate(unit, ref, ()))
    }
    if _has_all(resolver, methods, wanted, {}):
        yield from _overrides(methods, wanted)


def _satisfaction(
    resolver: GoResolver, of: v.Symbol, methods: Methods, outside: set[v.Value], interface: v.Symbol
) -> Iterator[Link]:
    wanted, embedded = _method_set(resolver, interface) or ({}, {None})
    if not (wanted or embedded) or None in embedded or not embedded <= outside:
        return
    chosen: Chosen = dict.fromkeys(resolver.type_parameters(interface), _UNCHOSEN)
    if _has_all(resolver, methods, wanted, chosen):
        # A type that satisfies only `Store[User]` is no `Store`, but calls dispatch to it.
        if all(each == _UNCHOSEN or isinstance(each, v.Variable) for each in chosen.values()):
            yield Link(EdgeKind.IMPLEMENTS, of.id, interface.id)
        yield from _overrides(methods, wanted)


@remembered
def _is_interface(resolver: GoResolver, of: v.Symbol) -> bool:
    own = resolver.own_instance(of)
    base = resolver.bases(own)[0] if of.kind == Kind.TYPE and isinstance(own, v.Instance) else None
    return of.kind == Kind.INTERFACE or (
        isinstance(base, v.Instance) and bool(_is_interface(resolver, base.symbol))
    )


def _key(name: str, unit: v.Unit) -> Key:
    return name, "" if name[:1].isupper() else unit.module


def _has_all(resolver: GoResolver, methods: Methods, wanted: Methods, chosen: Chosen) -> bool:
    return wanted.keys() <= methods.keys() and all(
        _same(resolver, methods[key], wanted[key], chosen) for key in wanted
    )


def _overrides(methods: Methods, wanted: Methods) -> Iterator[Link]:
    for key, declared in wanted.items():
        method, base = methods[key].symbol, declared.symbol
        if not method or not base or method.unit.is_builtin or base.unit.is_builtin:
            continue
        if Trait.ABSTRACT not in method.declaration.traits:
            yield Link(EdgeKind.OVERRIDES, method.id, base.id)


@remembered
def _method_set(resolver: GoResolver, of: v.Symbol) -> tuple[Methods, set[v.Value]]:
    """A type's methods, and what it embeds whose methods cannot be seen."""
    own = resolver.own_instance(of)
    members: dict[Key, v.Signature | None] = {}
    outside: set[v.Value] = set()
    level, seen = [own], set[v.Symbol]()
    while level:  # the shallowest member wins, and two that are equally deep hide each other
        found: dict[Key, v.Signature | None] = {}
        below: list[v.Value] = []
        for each in level:
            if not isinstance(each, v.Instance):
                outside.add(each)
            elif each.symbol not in seen:
                is_whole = is_flat(each.symbol) or _is_interface(resolver, each.symbol)
                holders = resolver.lineage(each) if is_whole else [each]
                for key, member in _members(resolver, holders, own).items():
                    found[key] = None if key in found else member
                outside |= {holder for holder in holders if not isinstance(holder, v.Instance)}
                below += [] if is_whole else _embedded(resolver, each)
        members = found | members
        seen |= {each.symbol for each in level if isinstance(each, v.Instance)}
        level = below
    return {key: each for key, each in members.items() if each}, outside - {_COMPARABLE}


def _members(
    resolver: GoResolver, holders: Sequence[v.Value], receiver: v.Value
) -> dict[Key, v.Signature | None]:
    """What some types declare themselves. A field has no signature."""
    members: dict[Key, v.Signature | None] = {}
    for each in holders:
        if isinstance(each, v.Instance):
            for name in resolver.member_names(each.symbol):
                key = _key(name, each.symbol.unit)
                signatures = resolver.signatures(resolver.inherited([each], name, receiver))
                members.setdefault(key, signatures[0] if signatures else None)
    return members


def _embedded(resolver: GoResolver, of: v.Instance) -> list[v.Value]:
    """`type A B` takes what B embeds, and none of B's own methods."""
    for each in resolver.lineage(of):
        if not isinstance(each, v.Instance) or (each != of and each.symbol.unit.is_builtin):
            break
        if each.symbol.kind is not Kind.TYPE:
            return resolver.bases(each)
    return []


def _same(
    resolver: GoResolver,
    one: v.Value,
    other: v.Value,
    chosen: Chosen,
    depth: int = 0,
) -> bool:
    if isinstance(other, v.Variable) and other in chosen:
        if chosen[other] == _UNCHOSEN:
            chosen[other] = one
        other, chosen = chosen[other], {}
    if one == other or depth > 8:
        return True
    if isinstance(one, v.Signature) and isinstance(other, v.Signature):
        pointers = zip(_pointers(one), _pointers(other), strict=False)
        if one.arities != other.arities or any({a, b} == {True, False} for a, b in pointers):
            return False
        pairs = [
            (resolver.parameter(one, i), resolver.parameter(other, i))
            for i in range(len(one.arities))
        ]
        pairs.append((resolver.returned(one), resolver.returned(other)))
    elif (
        isinstance(one, v.Tuple)
        and isinstance(other, v.Tuple)
        and len(one.items) == len(other.items)
    ):
        pairs = list(zip(one.items, other.items, strict=True))
    elif (
        isinstance(one, v.Instance) and isinstance(other, v.Instance) and one.symbol is other.symbol
    ):
        pairs = list(zip(one.arguments, other.arguments, strict=False))
    elif isinstance(one, v.Record) and isinstance(other, v.Record):
        return one.members.keys() == other.members.keys()
    else:
        return isinstance(one, v.Variable) and isinstance(other, v.Variable)
    return all(_same(resolver, left, right, chosen, depth + 1) for left, right in pairs)


def _pointers(signature: v.Signature) -> list[bool | None]:
    """Whether each parameter and result is a pointer. A type variable may be."""
    expressions = signature.unit.expressions
    _, arities, (result, *rest) = expressions[signature.ref]
    results = expressions[result][2] if expressions[result][0] == Op.TUPLE else (result,)
    parts = [expressions[ref] for ref in (*rest[: len(arities)], *results)]
    variables = (Op.TYPE_VARIABLE, Op.TYPE_ARGUMENT)
    return [None if op in variables else text == POINTER for op, text, _ in parts]
