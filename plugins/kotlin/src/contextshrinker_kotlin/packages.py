"""What a name means at the top level of a file, and in a package."""

from collections.abc import Sequence

from contextshrinker.core import CALLABLE_KINDS, TYPE_KINDS, Kind, Resolver, Trait, remembered
from contextshrinker.core import values as v
from contextshrinker_kotlin.terms import ACTUAL, CALLABLE_MARK, EXPECT, PACKAGE_PREFIX

_FUNCTIONS = CALLABLE_KINDS - {Kind.PROPERTY}
_FEW_OVERLOADS = 16


@remembered
def qualified(resolver: Resolver, name: str) -> v.Value:
    """A package, or a class of ours. Anything else is taken for a package outside."""
    outer, _, last = name.rpartition(".")
    if last[:1].isupper() and not resolver.paths_of(PACKAGE_PREFIX + name):
        found = resolver.member(qualified(resolver, outer), last)
        if type(found) is v.Entity:
            return found
    return v.Module(PACKAGE_PREFIX + name)


def declared_in(resolver: Resolver, package: str, name: str) -> tuple[v.Symbol, ...]:
    """The functions of a marked name, or the types and properties of a plain one."""
    symbols = resolver.declared(package, "", name.removesuffix(CALLABLE_MARK))
    if not symbols:
        return ()
    is_call = name.endswith(CALLABLE_MARK)
    if len(symbols) > _FEW_OVERLOADS:
        return _remembered_of_sort(resolver, symbols, is_call) or ()
    return _of_sort(resolver, symbols, is_call)


def _of_sort(_: Resolver, symbols: tuple[v.Symbol, ...], is_call: bool) -> tuple[v.Symbol, ...]:
    return tuple([symbol for symbol in symbols if (symbol.kind in _FUNCTIONS) == is_call])


_remembered_of_sort = remembered(_of_sort)


@remembered
def levels(resolver: Resolver, unit: v.Unit, name: str) -> list[v.Value]:
    """All that a name may mean: by an import, in the package, by a star import, and built in."""
    found: list[v.Value] = []
    if imported := resolver.imported(unit, name):
        options = v.alternatives(resolver.evaluate(unit, imported, ()))
        found += [_merged(resolver, options, unit)]
        found += [option for option in options if type(option) is v.External]
    found.append(_merged(resolver, [resolver.find_member(v.Module(unit.module), name)], unit))
    starred = [resolver.evaluate(unit, ref, ()) for ref in resolver.wildcards_of(unit)]
    found.append(_merged(resolver, [resolver.find_member(one, name) for one in starred], unit))
    if not unit.is_builtin:
        found.append(built_in(resolver, name))
    return [level for level in found if level]


def built_in(resolver: Resolver, name: str) -> v.Value:
    symbols = declared_in(resolver, resolver.builtins.module, name)
    return v.Entity(symbols) if symbols else None


def _merged(resolver: Resolver, options: Sequence[v.Value], unit: v.Unit) -> v.Value:
    entities = [option for option in options if type(option) is v.Entity]
    if not entities:
        return None
    if (
        len(entities) == 1
        and len(entities[0].symbols) > _FEW_OVERLOADS
        and (shared := _alike_for_all(resolver, entities[0].symbols))
    ):
        return shared
    symbols = [symbol for entity in entities for symbol in entity.symbols]
    visible = [s for s in symbols if s.unit is unit or Trait.PRIVATE not in s.declaration.traits]
    copies: dict[tuple[str, str], list[v.Symbol]] = {}
    for symbol in dict.fromkeys(visible):
        copies.setdefault((symbol.unit.module, symbol.declaration.id), []).append(symbol)
    kept = [symbol for alike in copies.values() for symbol in variants(resolver, alike, unit)]
    return v.Entity(tuple(kept)) if kept else None


@remembered
def _alike_for_all(resolver: Resolver, symbols: tuple[v.Symbol, ...]) -> v.Value:
    """The declarations as one value, unless what they mean depends on the file that asks."""
    ids = {(symbol.unit.module, symbol.declaration.id) for symbol in symbols}
    is_private = any(Trait.PRIVATE in symbol.declaration.traits for symbol in symbols)
    return None if is_private or len(ids) < len(symbols) else v.Entity(symbols)


def variants(resolver: Resolver, alike: Sequence[v.Symbol], unit: v.Unit) -> Sequence[v.Symbol]:
    """Of the declarations of one full name, those that a file means.

    One class stands for an `expect` and all its `actual`s, so that their instances are alike.
    """
    if len(alike) == 1:
        return alike
    if not any({EXPECT, ACTUAL}.intersection(symbol.declaration.flags) for symbol in alike):
        return resolver.closest(alike, unit)
    return [min(alike, key=_precedence)] if alike[0].kind in TYPE_KINDS else alike


def _precedence(variant: v.Symbol) -> tuple[bool, bool, str]:
    return "/jvm" not in variant.unit.path, EXPECT not in variant.declaration.flags, variant.id
