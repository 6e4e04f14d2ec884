"""Which members a Java class inherits, hides and overrides (JLS 8.4.8 and 9.8)."""

from collections.abc import Sequence

from contextshrinker.core import CALLABLE_KINDS, Kind, Resolver, Trait, remembered
from contextshrinker.core import values as v
from contextshrinker_java.conversions import erased, is_static, parameters
from contextshrinker_java.terms import CALLABLE_MARK, COMPONENT, method_name

_OF_OBJECT = ("equals", "hashCode", "toString")
_METHOD = Kind.METHOD  # reading a member of an enum is slow enough to show
Shape = tuple[tuple[v.Value, str], ...]  # each parameter's erased type and arity


def own_members(resolver: Resolver, owner: v.Symbol, name: str) -> tuple[v.Symbol, ...]:
    unit, bare = owner.unit, name.removesuffix(CALLABLE_MARK)
    symbols = resolver.declared(unit.module, owner.declaration.id, bare)
    if not symbols:
        return ()
    own = [symbol for symbol in symbols if symbol.unit is unit]
    if name == bare:
        return tuple([symbol for symbol in own if symbol.kind not in CALLABLE_KINDS])
    methods = [symbol for symbol in own if symbol.kind is _METHOD]
    if len(methods) < len(own) and not any(method.id.endswith("()") for method in methods):
        methods += [symbol for symbol in own if COMPONENT in symbol.declaration.flags]
    return tuple(methods)


def inherited_methods(
    resolver: Resolver, lineage: Sequence[v.Value], name: str, receiver: v.Instance
) -> v.Value:
    """All the overloads of a name along a receiver's lineage, or along the end of it."""
    skipped = len(resolver.lineage(receiver)) - len(lineage)
    methods = _overloads(resolver, receiver.symbol, name, skipped)
    if not methods:
        return None
    bindings: v.Bindings = ()
    for ancestor in lineage:
        if type(ancestor) is v.Instance and ancestor.arguments:
            holder = ancestor.symbol.declaration.id
            if any(method.declaration.owner == holder for method in methods):
                bindings += resolver.bindings(ancestor)
    return v.Entity(methods, bindings)


def passes_to(resolver: Resolver, member: v.Symbol, heir: v.Value) -> bool:
    """Whether a type has a member that was found in its lineage. Not all are inherited."""
    traits = member.declaration.traits
    if Trait.PRIVATE not in traits and Trait.STATIC not in traits:
        return True
    owner = resolver.owner_of(member)
    if owner is None or (type(heir) is v.Instance and heir.symbol is owner):
        return True
    is_interfaces = member.kind is _METHOD and owner.kind is Kind.INTERFACE
    return Trait.PRIVATE not in traits and not is_interfaces


@remembered
def _holders(resolver: Resolver, heir: v.Symbol, skipped: int) -> list[v.Instance]:
    """The types whose methods a class has, with those that override first."""
    own = resolver.own_instance(heir)
    if type(own) is not v.Instance:
        return []
    lineage = (*resolver.lineage(own)[skipped:], resolver.builtin_instance("Object"))
    holders = [ancestor for ancestor in lineage if type(ancestor) is v.Instance]
    stubs = [holder.symbol for holder in holders[:-1] if holder.symbol.unit.is_builtin]
    if all(stub.kind is Kind.INTERFACE for stub in stubs):
        holders.sort(key=lambda holder: holder.symbol.unit.is_builtin)  # ours redeclare the JDK's
    return holders


@remembered
def _overloads(resolver: Resolver, heir: v.Symbol, name: str, skipped: int) -> tuple[v.Symbol, ...]:
    """The methods of a name that a class has, less those that are overridden."""
    holders = _holders(resolver, heir, skipped) or []
    found = [
        (method, holder)
        for holder in holders
        for method in resolver.own_members(holder.symbol, name)
        if passes_to(resolver, method, holders[0])
    ]
    if len(found) < 2:
        return tuple([method for method, _ in found])
    kept: list[v.Symbol] = []
    seen: dict[Shape, v.Instance] = {}
    for method, holder in found:
        shapes = _shapes(resolver, method, resolver.bindings(holder)) or set()
        # Within one class, two alike take outside types that differ only in their packages.
        if {seen.setdefault(shape, holder) for shape in shapes} <= {holder}:
            kept.append(method)
    return tuple(kept)


@remembered
def _shapes(resolver: Resolver, method: v.Symbol, bindings: v.Bindings) -> set[Shape]:
    """A method's erased parameter types, as declared and as a subclass sees them."""
    if method.kind is Kind.FIELD:
        return {()}
    shapes = set()
    for given in {bindings, ()}:
        for signature in resolver.signatures(v.Entity((method,), given)):
            types = [erased(resolver, written) for written in parameters(resolver, signature)]
            shapes.add(tuple(zip(types, signature.arities, strict=True)))
    return shapes


def overridden(resolver: Resolver, method: v.Symbol, base: v.Value) -> list[v.Symbol]:
    found = resolver.find_member(base, method_name(method.name))
    if type(found) is not v.Entity or is_static(method):
        return []
    by_shape = _overridable(resolver, found) or {}
    shapes = _shapes(resolver, method, ()) or ()
    alike = {symbol for shape in shapes for symbol in by_shape.get(shape, ())}
    return sorted(alike, key=lambda symbol: symbol.id)


@remembered
def _overridable(resolver: Resolver, methods: v.Entity) -> dict[Shape, list[v.Symbol]]:
    by_shape: dict[Shape, list[v.Symbol]] = {}
    for method in methods.symbols:
        if method.kind is _METHOD and Trait.PRIVATE not in method.declaration.traits:
            for shape in _shapes(resolver, method, methods.bindings) or ():
                by_shape.setdefault(shape, []).append(method)
    return by_shape


@remembered
def functional_method(resolver: Resolver, interface: v.Instance) -> v.Value:
    """The one abstract method of a functional interface."""
    for ancestor in resolver.lineage(interface):
        if type(ancestor) is not v.Instance:
            continue
        names = [name for name in resolver.member_names(ancestor.symbol) if name not in _OF_OBJECT]
        members = [resolver.find_member(interface, method_name(name)) for name in names]
        abstract = [
            v.Entity((symbol,), member.bindings)
            for member in members
            if type(member) is v.Entity
            for symbol in member.symbols
            if Trait.ABSTRACT in symbol.declaration.traits
        ]
        if abstract:
            return abstract[0] if len(abstract) == 1 else None
    return None
