"""What a name means in a scope, which is a full name such as `shop::Cart`.

A name is tried in each class and namespace around it, from the inside out, and then in the
namespaces that the file uses. All files share their namespaces, so of several declarations those
count that the file includes. A function also brings its definitions, wherever they are.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from contextshrinker.core import CALLABLE_KINDS, TYPE_KINDS, Kind, Resolver, remembered
from contextshrinker.core import values as v
from contextshrinker_cpp.includes import in_sight, sources_in_sight, users_of_namespaces
from contextshrinker_cpp.terms import (
    TYPE,
    USED_NAMESPACES,
    Flag,
    hidden_namespace_label,
    is_header,
    joined,
    macro_label,
    namespace_label,
    outside_label,
    qualifier_note,
)

_FEW_NAMESAKES = 50

_Numbered: TypeAlias = list[tuple[int, v.Symbol]]


def has(symbol: v.Symbol, flag: str) -> bool:
    return flag in symbol.declaration.flags


def full_name(symbol: v.Symbol) -> str:
    """That of a type, or of a declaration outside any class."""
    return next(iter(symbol.declaration.labels), symbol.name)


def around(scope: str) -> Iterator[str]:
    """A scope and those around it. The last is the global one."""
    while scope:
        yield scope
        scope = scope.rpartition("::")[0]
    yield ""


@remembered
def lookup(resolver: Resolver, unit: v.Unit, scope: str, name: str) -> v.Value:
    if name == "std" + TYPE:
        return v.External("std")
    for outer in around(scope):
        owner = class_named(resolver, unit, outer) if outer else None
        if owner:
            found = resolver.find_member(resolver.own_instance(owner), name)
        else:
            found = in_namespace(resolver, unit, outer, name)
        if found:
            return found
    if found := _through_using(resolver, unit, unit, name) or _macro(resolver, unit, name):
        return found
    for header in users_of_namespaces(resolver, unit) or ():
        if found := _through_using(resolver, unit, header, name):
            return found
    return None


@remembered
def class_named(resolver: Resolver, unit: v.Unit, scope: str) -> v.Symbol | None:
    if resolver.paths_of(namespace_label(scope)):
        return None
    classes = [s for s in labelled(resolver, scope) or () if s.kind in TYPE_KINDS]
    classes = [symbol for symbol in classes if symbol.kind is not Kind.ALIAS]
    return next(iter(_visible(resolver, unit, classes)), None)


@remembered
def in_namespace(resolver: Resolver, unit: v.Unit, namespace: str, name: str) -> v.Value:
    word = name.removesuffix(TYPE)
    label = joined(namespace, word)
    symbols = meant_in(resolver, unit, label)
    if symbols and word == name:
        others = [symbol for symbol in symbols if symbol.kind not in TYPE_KINDS]
        if found := _linked(resolver, unit, others):
            return v.Entity(found)
    if types := _visible(resolver, unit, [s for s in symbols if s.kind in TYPE_KINDS]):
        # In `typedef struct door door`, the struct is meant.
        chosen = min(types, key=lambda symbol: symbol.kind is Kind.ALIAS)
        return _followed(resolver, chosen, name)
    if word != name and resolver.paths_of(namespace_label(label)):
        return v.Module(label)
    if word != name and resolver.paths_of(hidden_namespace_label(word)):
        return v.Module(namespace)
    return None


def meant_in(resolver: Resolver, unit: v.Unit, label: str) -> list[v.Symbol]:
    """The declarations of a full name. Of very many, `static` ones out of sight are left out."""
    symbols = labelled(resolver, label) or []
    if len(symbols) <= _FEW_NAMESAKES:
        return symbols
    shared, private = _by_reach(resolver, label) or ([], {})
    own = [pair for seen in sources_in_sight(resolver, unit) for pair in private.get(seen, ())]
    return [symbol for _, symbol in sorted(shared + own)]


@remembered
def _by_reach(resolver: Resolver, label: str) -> tuple[_Numbered, dict[v.Unit, _Numbered]]:
    """The declarations that any file may mean, and the `static` ones that only their own can."""
    shared: _Numbered = []
    private: dict[v.Unit, _Numbered] = {}
    for number, symbol in enumerate(labelled(resolver, label) or ()):
        if has(symbol, Flag.INTERNAL) and not is_header(symbol.unit.path):
            private.setdefault(symbol.unit, []).append((number, symbol))
        else:
            shared.append((number, symbol))
    return shared, private


def _followed(resolver: Resolver, symbol: v.Symbol, name: str) -> v.Value:
    if not has(symbol, Flag.USING):
        return v.Entity((symbol,))
    as_value, as_type = symbol.unit.expressions[symbol.declaration.type][2]
    return resolver.evaluate(symbol.unit, as_type if name.endswith(TYPE) else as_value, ())


@remembered
def labelled(resolver: Resolver, label: str) -> list[v.Symbol]:
    return resolver.labelled(label)


def _visible(resolver: Resolver, unit: v.Unit, symbols: Sequence[v.Symbol]) -> Sequence[v.Symbol]:
    """A header is given the benefit of the doubt, as an include may be computed or implied."""
    if own := [symbol for symbol in symbols if symbol.unit is unit]:
        return own
    if not symbols or (len(symbols) == 1 and is_header(symbols[0].unit.path)):
        return symbols
    seen = in_sight(resolver, unit) or ()
    if included := [symbol for symbol in symbols if symbol.unit in seen]:
        return included
    return resolver.closest([symbol for symbol in symbols if is_header(symbol.unit.path)], unit)


def _linked(resolver: Resolver, unit: v.Unit, symbols: list[v.Symbol]) -> tuple[v.Symbol, ...]:
    """The functions or variables of a name that a file sees, with the definitions behind them."""
    own = [symbol for symbol in symbols if symbol.unit is unit]
    visible = [*own, *_visible(resolver, unit, [s for s in symbols if s.unit is not unit])]
    if own and not any(has(symbol, Flag.PROTOTYPE) for symbol in own):
        seen = in_sight(resolver, unit) or () if len(visible) > len(own) else ()
        visible = [symbol for symbol in visible if symbol.unit is unit or symbol.unit in seen]
    if not any(has(symbol, Flag.PROTOTYPE) for symbol in visible):
        return tuple(visible)
    listed = set(visible)
    definitions = [
        symbol
        for symbol in symbols
        if not (has(symbol, Flag.PROTOTYPE) or has(symbol, Flag.INTERNAL) or symbol in listed)
    ]
    if visible[0].kind in CALLABLE_KINDS:
        return *visible, *definitions
    defined = [symbol for symbol in visible + definitions if not has(symbol, Flag.PROTOTYPE)]
    return resolver.closest(defined, unit) or tuple(visible)


def _through_using(resolver: Resolver, unit: v.Unit, user: v.Unit, name: str) -> v.Value:
    for namespace in _used_namespaces(resolver, user) or ():
        if isinstance(namespace, v.Module):
            found = in_namespace(resolver, unit, namespace.key, name)
        else:
            found = resolver.builtin(name.removesuffix(TYPE))
        if found:
            return found
    return None


@remembered
def _used_namespaces(resolver: Resolver, unit: v.Unit) -> list[v.Value]:
    """Each is looked up with only the earlier ones in use."""
    used: list[v.Value] = []
    for ref in unit.expressions[resolver.noted(unit, USED_NAMESPACES)][2]:
        scope, _, written = unit.expressions[ref][1].partition(" ")
        homes = [*around(scope), *[known.key for known in used if isinstance(known, v.Module)]]
        names = [joined(home, written) for home in homes]
        if written == "std":
            used.append(v.External("std"))
        elif found := [name for name in names if resolver.paths_of(namespace_label(name))]:
            used.append(v.Module(found[0]))
    return used


def _macro(resolver: Resolver, unit: v.Unit, name: str) -> v.Value:
    macros = labelled(resolver, macro_label(name)) or ()
    macros = [macro for macro in macros if not has(macro, Flag.STAND_IN)]
    seen = (in_sight(resolver, unit) or ()) if macros else ()
    visible = [macro for macro in macros if macro.unit is unit]
    visible = visible or [macro for macro in macros if macro.unit in seen]
    return v.Entity(tuple(visible)) if visible else None


# Definitions outside their class or namespace


def qualifier(resolver: Resolver, definition: v.Symbol) -> v.Symbol | v.Module | None:
    """The class or the namespace that a definition such as `Cart::add` belongs to."""
    noted = resolver.noted(definition.unit, qualifier_note(definition.declaration.id))
    return as_scope(resolver, resolver.evaluate(definition.unit, noted, ())) if noted else None


def as_scope(resolver: Resolver, named: v.Value) -> v.Symbol | v.Module | None:
    if isinstance(named, v.Module):
        return named
    instance = resolver.instantiate(named)
    return instance.symbol if isinstance(instance, v.Instance) else None


def defined_outside(resolver: Resolver, owner: v.Symbol | v.Module, name: str) -> list[v.Symbol]:
    simple = owner.key.rpartition("::")[2] if isinstance(owner, v.Module) else owner.name
    label = outside_label(simple, name)
    return (
        (_by_qualifier(resolver, label) or {}).get(owner, []) if labelled(resolver, label) else []
    )


@remembered
def _by_qualifier(resolver: Resolver, label: str) -> dict[object, list[v.Symbol]]:
    found: dict[object, list[v.Symbol]] = {}
    for symbol in labelled(resolver, label) or ():
        found.setdefault(qualifier(resolver, symbol), []).append(symbol)
    return found
