"""What a name means among implicit receivers, extensions and the top level.

In `class Hall { fun go() = door.apply { open() } }`, the scope of `open` is the door, the hall, and
the class `Hall` for its companion. Each gives tiers in turn: its members, then its extensions. A
receiver whose type is unknown may have any member, so nothing further out can be proved.
"""

from collections.abc import Iterable

from contextshrinker.core import HOLDER_KINDS, TYPE_KINDS, Fit, Kind, NominalResolver, remembered
from contextshrinker.core import values as v
from contextshrinker_kotlin import packages
from contextshrinker_kotlin.java_types import getter_of, native
from contextshrinker_kotlin.terms import (
    CALLABLE_MARK,
    INVOKE,
    OBJECT,
    companion_note,
    extension_label,
)

Scope = tuple[v.Value, ...]
_Symbols = tuple[v.Symbol, ...]
_Extensions = tuple[v.Entity, ...]  # those of one name, in the order in which they are tried
_UNSEEN = v.External("?", (), v.Distance.OPAQUE)


def as_value(resolver: NominalResolver, named: v.Value) -> v.Value:
    """A class's name, as a value, is its object or its companion."""
    if type(named) is v.Entity and (symbol := named.symbols[0]).kind in TYPE_KINDS:
        if OBJECT in symbol.declaration.flags:
            return v.Instance(symbol)
        companion = resolver.noted(symbol.unit, companion_note(symbol.declaration.id))
        return resolver.content(symbol.unit, companion, ()) or named
    return native(resolver, named)


def _split(resolver: NominalResolver, found: v.Value) -> tuple[v.Value, _Symbols]:
    """What is no extension among some declarations, and those that are."""
    if type(found) is not v.Entity:
        return found, ()
    plain, extensions = _by_kind(resolver, found.symbols) or (found.symbols, ())
    return v.Entity(plain, found.bindings) if plain else None, extensions


@remembered
def _by_kind(resolver: NominalResolver, symbols: _Symbols) -> tuple[_Symbols, _Symbols]:
    plain = tuple([symbol for symbol in symbols if not resolver.is_extension(symbol)])
    return plain, tuple(filter(resolver.is_extension, symbols))


@remembered
def _members(resolver: NominalResolver, owner: v.Value, name: str) -> v.Value:
    """Those that a value declares, also for a value that is one of several."""
    found = resolver.member(native(resolver, owner), name)
    if type(owner) is v.Intersection and name.endswith(CALLABLE_MARK):
        parts = [resolver.member(part, name) for part in owner.items if part]
        found = next((part for part in parts if type(part) is v.Entity), found)
    if name.endswith(CALLABLE_MARK) and type(found) is v.Entity:
        first = found.symbols[0]
        if first.kind in HOLDER_KINDS and first.unit.resolver is resolver:
            return _UNSEEN  # only Java calls the accessors of Kotlin's properties
    is_own = type(found) is v.Entity and found.symbols[0].unit.resolver is resolver
    if not name.endswith(CALLABLE_MARK) and not is_own and _is_java(resolver, owner):
        getter = resolver.member(owner, getter_of(name))
        if type(getter) is v.Entity:
            return _without_parameters(resolver, getter) or found
    return found


def _is_java(resolver: NominalResolver, owner: v.Value) -> bool:
    symbols = [a.symbol for a in resolver.ancestors(owner) if type(a) is v.Instance]
    return any(symbol.unit.resolver is not resolver for symbol in symbols)


def _without_parameters(resolver: NominalResolver, getter: v.Entity) -> v.Value:
    """What a Java getter gives. One that nobody wrote is its field."""
    if getter.symbols[0].kind is Kind.FIELD:
        return getter
    for signature in resolver.signatures(getter):
        if not signature.arities and signature.symbol:
            return v.Entity((signature.symbol,), (*getter.bindings, (signature.symbol, _UNSEEN)))
    return None


def is_read_getter(value: v.Entity) -> bool:
    return value.bindings[-1:] == ((value.symbols[0], _UNSEEN),)


def _extensions(resolver: NominalResolver, unit: v.Unit, scope: Scope, name: str) -> _Extensions:
    """Those in sight: the members of the scope first, then the top level."""
    bare = name.removesuffix(CALLABLE_MARK)
    if resolver.paths_of(extension_label(bare)):
        return _own_extensions(resolver, unit, scope, name) or ()
    if resolver.imported(unit, name):  # it may be one under another name
        return _own_extensions(resolver, unit, (), name) or ()
    return _built_in_extensions(resolver, name) or ()


@remembered
def _own_extensions(
    resolver: NominalResolver, unit: v.Unit, scope: Scope, name: str
) -> _Extensions:
    members = [_members(resolver, owner, name) for owner in scope if owner]
    return _extensions_among(resolver, [*members, *(packages.levels(resolver, unit, name) or ())])


@remembered
def _built_in_extensions(resolver: NominalResolver, name: str) -> _Extensions:
    return _extensions_among(resolver, [packages.built_in(resolver, name)])


def _extensions_among(resolver: NominalResolver, sources: Iterable[v.Value]) -> _Extensions:
    found = []
    for source in sources:
        if type(source) is v.Entity and (extensions := _split(resolver, source)[1]):
            found.append(v.Entity(extensions, source.bindings))
    return tuple(found)


@remembered
def _on_receiver(
    resolver: NominalResolver, receiver: v.Value, name: str, extensions: _Extensions
) -> list[v.Value]:
    """The tiers that a value gives. A call may also be of a nested class or of a property."""
    tiers: list[v.Value] = []
    own = _split(resolver, _members(resolver, receiver, name))[0]
    if isinstance(own, v.Entity | v.Signature | v.Instance):
        tiers.append(own)
    if name.endswith(CALLABLE_MARK):
        held = _split(resolver, _members(resolver, receiver, name.removesuffix(CALLABLE_MARK)))[0]
        if _can_be_called(resolver, held):
            tiers += _constructed(resolver, held)
    if extensions:
        value = as_value(resolver, receiver)
        if not isinstance(value, v.Module | v.Super | v.Entity):
            fitting = [resolver.extending(row.symbols, value, row.bindings) for row in extensions]
            tiers += filter(None, fitting)
    return tiers


def _can_be_called(resolver: NominalResolver, named: v.Value) -> bool:
    if type(named) is not v.Entity:
        return False
    kind = named.symbols[0].kind
    if kind in HOLDER_KINDS:
        return bool(resolver.signatures(resolver.settle(named)))
    return kind in TYPE_KINDS


def _constructed(resolver: NominalResolver, named: v.Value) -> list[v.Value]:
    """The class behind a name or an alias, and then the `invoke` of its companion."""
    if type(named) is v.Entity and named.symbols[0].kind is Kind.ALIAS:
        named = resolver.class_of(resolver.instantiate(named))
    if type(named) is v.Entity and named.symbols[0].kind in TYPE_KINDS:
        invoke = resolver.find_member(named, INVOKE)
        if type(invoke) is v.Entity:
            return [invoke] if OBJECT in named.symbols[0].declaration.flags else [named, invoke]
    return [named]


def member_tiers(
    resolver: NominalResolver, unit: v.Unit, scope: Scope, receiver: v.Value, name: str
) -> list[v.Value]:
    """For `receiver.name`. The last tier is what is left if none of ours takes it."""
    tiers = _on_receiver(resolver, receiver, name, _extensions(resolver, unit, scope, name)) or []
    rest = _members(resolver, receiver, name) if receiver else None
    if type(rest) is v.Union:
        return [None]
    if tiers and type(rest) is v.External and isinstance(receiver, v.Instance | v.External):
        return [*tiers, rest]
    return tiers or [None if type(rest) is v.Entity else rest]


@remembered
def name_tiers(resolver: NominalResolver, unit: v.Unit, scope: Scope, name: str) -> list[v.Value]:
    tiers: list[v.Value] = []
    extensions = _extensions(resolver, unit, scope, name)
    for receiver in _with_parents(resolver, scope) or ():
        if receiver is None and not name[:1].isupper():
            return [*tiers, None]
        if receiver:
            tiers += _on_receiver(resolver, receiver, name, extensions) or ()
    for level in packages.levels(resolver, unit, name) or ():
        if type(level) is v.Entity and (plain := _split(resolver, level)[0]):
            tiers.append(plain)
    plain_name = name.removesuffix(CALLABLE_MARK)
    for level in packages.levels(resolver, unit, plain_name) or ():
        if name != plain_name and _can_be_called(resolver, level):
            return [*tiers, *_constructed(resolver, level)]
        if type(level) is v.External:
            return [*tiers, level]
    return tiers or [resolver.free_name(unit, name)]


@remembered
def _with_parents(resolver: NominalResolver, scope: Scope) -> list[v.Value]:
    """Inside a class, the companions of its ancestors are in scope too."""
    receivers = []
    for receiver in scope:
        receivers.append(receiver)
        if type(receiver) is v.Entity:
            for parent in resolver.ancestors(resolver.instantiate(receiver))[1:]:
                if type(parent) is v.Instance and not parent.symbol.unit.is_builtin:
                    receivers.append(v.Entity((parent.symbol,)))
    return receivers


def read(resolver: NominalResolver, tiers: list[v.Value]) -> v.Value:
    """The property or the class that a row of tiers names."""
    for tier in tiers:
        if type(tier) is not v.Entity or not resolver.is_extension(tier.symbols[0]):
            return tier
        receiver = dict(tier.bindings)[tier.symbols[0]]
        sure = [s for s in tier.symbols if resolver.receiver_fit(s, receiver) >= Fit.YES]
        if len(sure) == 1:
            solved: dict[v.Variable | v.Symbol, v.Value] = {}
            resolver.unify(resolver.receiver_type(sure[0]), receiver, solved)
            return v.Entity((sure[0],), tuple(solved.items()))
        if not tier.symbols[0].unit.is_builtin:
            return None
    return None
