"""What `value.name` and `Type::name` mean.

The receiver is dereferenced step by step. At each step come, in this order: the type's own `impl`
blocks, those for traits, the defaults of the traits that it implements, and blanket `impl` blocks.

    impl<T> Stack<T> { fn top(&self) -> T }

labels `top` with `Stack::top`, and notes `Stack<T>` as its *header*. For a `Box<Stack<Door>>`, the
second step finds that label, and matches the header with `Stack<Door>`, so that `T` is `Door`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from contextshrinker.core import Kind, Resolver, remembered
from contextshrinker.core import values as v
from contextshrinker_rust.terms import (
    ANY_TYPE,
    METHOD,
    TYPE,
    alias_label,
    bare,
    header,
    member_label,
    trait_member_label,
)

_MAX_DEREFS = 6


class _Implemented(NamedTuple):
    member: v.Symbol
    target: v.Value
    trait: str  # its simple name, or empty for a type's own `impl`


def find(resolver: Resolver, owner: v.Value, name: str) -> v.Value:
    for step in dereferenced(resolver, owner):
        if name.endswith(TYPE):
            found = _associated_type(resolver, step, bare(name))
            found = found or _field(resolver, step, bare(name))  # a variant with named fields
        elif name.endswith(METHOD):
            found = _item(resolver, step, bare(name))
        else:
            found = _field(resolver, step, name)
            if not found and name[0].isupper():
                found = _item(resolver, step, name)
        if found:
            return found
    return None


def dereferenced(resolver: Resolver, value: v.Value) -> Iterator[v.Value]:
    """A value, and each that it derefs to."""
    for _ in range(_MAX_DEREFS):
        if value is None:
            return
        yield value
        pointers = [view for view in views(resolver, value) if v.is_builtin(view, "Deref")]
        value = pointers[0].arguments[0] if pointers else None


def views(resolver: Resolver, value: v.Value) -> Sequence[v.Instance]:
    """A value as its own type, and as each trait that it is known to implement."""
    if type(value) is v.Variable:
        value = resolver.bound(value)
    return [
        view
        for part in v.parts(value)
        if type(part) is v.Instance
        for view in resolver.lineage(part)
        if type(view) is v.Instance
    ]


def type_name(value: v.Value) -> str:
    if type(value) is v.Instance:
        return value.symbol.name
    return value.name.rpartition(".")[2] if type(value) is v.External else ""


def is_trait(symbol: v.Symbol | None) -> bool:
    return symbol is not None and symbol.kind is Kind.INTERFACE


def trait_name(prefix: v.Value) -> str:
    """The name of what stands before a `::`, if that may be a trait."""
    if type(prefix) is v.Entity and is_trait(prefix.symbols[0]):
        return prefix.symbols[0].name
    is_named = type(prefix) is v.External and prefix.distance is v.Distance.NAME
    return type_name(prefix) if is_named else ""


def parameter_index(resolver: Resolver, of: v.Symbol, name: str) -> int | None:
    """Where a type parameter or an associated type stands among a type's arguments."""
    names = [variable.name.partition(" ")[0] for variable in resolver.type_parameters(of)]
    return names.index(name) if name in names else None


def _associated_type(resolver: Resolver, owner: v.Value, name: str) -> v.Value:
    for view in views(resolver, owner):
        index = parameter_index(resolver, view.symbol, name)
        if is_trait(view.symbol) and index is not None and index < len(view.arguments):
            return view.arguments[index]
    return None


def _field(resolver: Resolver, owner: v.Value, name: str) -> v.Value:
    if type(owner) is v.Tuple and name.isdecimal():
        return owner.items[int(name)] if int(name) < len(owner.items) else None
    if type(owner) is not v.Instance:
        return None
    symbol, bindings = owner.symbol, resolver.bindings(owner)
    if name.isdecimal():
        shape = resolver.content(symbol.unit, symbol.declaration.type, bindings)
        return resolver.parameter(shape, int(name)) if type(shape) is v.Signature else None
    fields = [field for field in resolver.own_members(symbol, name) if field.kind is Kind.FIELD]
    return v.Entity((fields[0],), bindings) if fields else None


def _item(resolver: Resolver, owner: v.Value, name: str) -> v.Value:
    """A function or a constant, at one step."""
    all_views = views(resolver, owner)
    # A trait object's methods and a stub's come before those of any `impl`.
    if type(owner) is v.Instance and is_trait(owner.symbol):
        is_stub = owner.symbol.unit.is_builtin
        own = [view for view in all_views if view.symbol.unit.is_builtin or not is_stub]
        if found := _declared_in(resolver, own, name, owner):
            return found
    if candidates := _fitting(resolver, owner, name):
        inherent = [candidate for candidate in candidates if not candidate.trait]
        return _bound(resolver, inherent or candidates, owner)
    return _declared_in(resolver, all_views, name, owner) or _blanket(resolver, owner, name)


def implementation(resolver: Resolver, trait: str, name: str, owner: v.Value) -> v.Value:
    """What `<Owner as Trait>::name` means."""
    if candidates := [c for c in _fitting(resolver, owner, name) if c.trait == trait]:
        return _bound(resolver, candidates, owner)
    traits = [view for view in views(resolver, owner) if view.symbol.name == trait]
    return _declared_in(resolver, traits, name, owner) or _blanket(resolver, owner, name)


def _declared_in(
    resolver: Resolver, traits: Sequence[v.Instance], name: str, receiver: v.Value
) -> v.Value:
    for trait in traits:
        if is_trait(trait.symbol):
            declared = resolver.own_members(trait.symbol, name)
            if symbols := tuple([s for s in declared if s.kind is not Kind.ALIAS]):
                return v.Entity(symbols, (*resolver.bindings(trait), (trait.symbol, receiver)))
    return None


def _fitting(resolver: Resolver, owner: v.Value, name: str) -> list[_Implemented]:
    if not (named := type_name(owner)):
        return []
    candidates = _implemented(resolver, named, name) or ()
    return [candidate for candidate in candidates if may_match(candidate.target, owner)]


@remembered
def _implemented(resolver: Resolver, named: str, name: str) -> list[_Implemented]:
    aliases = [alias.name for alias in resolver.labelled(alias_label(named))]
    found = []
    for spelling in dict.fromkeys([named, *aliases]):
        for member in resolver.labelled(member_label(spelling, name)):
            noted = resolver.noted(member.unit, header(member.declaration.id))
            _, trait, (target, _) = member.unit.expressions[noted]
            found.append(_Implemented(member, resolver.content(member.unit, target, ()), trait))
    return found


def _blanket(resolver: Resolver, owner: v.Value, name: str) -> v.Value:
    """A member of an `impl<T: Bound> Trait for T`, or a default of that trait."""
    candidates = _implemented(resolver, ANY_TYPE, name) or ()
    if fitting := [c for c in candidates if _satisfies(resolver, owner, c.target)]:
        return _bound(resolver, fitting, owner)
    for default in resolver.labelled(trait_member_label(name)):
        trait = resolver.owner_of(default)
        if trait and any(_satisfies(resolver, owner, t) for t in _blankets(resolver, trait) or ()):
            return v.Entity((default,), ((trait, owner),))
    return None


@remembered
def _blankets(resolver: Resolver, trait: v.Symbol) -> list[v.Value]:
    """The targets of the blanket `impl` blocks that stand in a trait's own file."""
    noted = resolver.noted(trait.unit, header(member_label(ANY_TYPE, trait.name)))
    return [resolver.content(trait.unit, noted, ())] if noted else []


def _satisfies(resolver: Resolver, owner: v.Value, target: v.Value) -> bool:
    """A bound from outside is taken to hold, as the call compiles and found nothing else."""
    if type(target) is v.Signature:
        return type(owner) is v.Signature
    if type(target) is not v.Variable:
        return False
    implemented = {view.symbol for view in views(resolver, owner)}
    return all(
        bound.symbol in implemented
        for bound in v.parts(resolver.bound(target))
        if type(bound) is v.Instance and not bound.symbol.unit.is_builtin
    )


def _bound(resolver: Resolver, candidates: list[_Implemented], owner: v.Value) -> v.Value:
    solved: dict[v.Variable | v.Symbol, v.Value] = {}
    for candidate in candidates:
        resolver.unify(candidate.target, owner, solved)
    return v.Entity(tuple([candidate.member for candidate in candidates]), tuple(solved.items()))


@remembered
def are_variants(resolver: Resolver, namesakes: tuple[v.Symbol, ...]) -> bool:
    """Whether some functions differ in nothing but the configuration that they are built for."""
    headers = set()
    for symbol in namesakes:
        noted = resolver.noted(symbol.unit, header(symbol.declaration.id))
        _, trait, operands = symbol.unit.expressions[noted]
        headers.add((trait, *[resolver.content(symbol.unit, ref, ()) for ref in operands]))
    return len(headers) == 1


def may_match(wanted: v.Value, given: v.Value) -> bool:
    """False if two types are known to differ."""
    if type(wanted) is v.Instance and type(given) is v.Instance:
        if wanted.symbol is not given.symbol:
            return False
        return all(map(may_match, wanted.arguments, given.arguments))
    named = (v.Instance, v.External)
    if isinstance(wanted, named) and isinstance(given, named) and given != v.OUTSIDE:
        return type(wanted) is type(given) and type_name(wanted) == type_name(given)
    return True
