"""The tree of a crate's modules, and what a name means in one of them.

A *scope* is a file and a key: the empty key for the file's own module, the id of an inline module,
or a key that the lowering made for a block. A name is looked for among the scope's items, then in
its `use` items, and then in its globs. Types and modules are named apart from values.
"""

from collections.abc import Iterator
from typing import TypeAlias

from contextshrinker.core import TYPE_KINDS, Kind, Ref, Resolver, folders, remembered
from contextshrinker.core import values as v
from contextshrinker_rust.terms import GLOB, TYPE, Flag, bare, binding, module_label

Scope: TypeAlias = tuple[v.Unit, str]
_TYPE_LIKE = TYPE_KINDS | {Kind.NAMESPACE}
_ROOT_FILES = ("lib.rs", "main.rs")
_FEW_GLOBS = 8  # so many are quicker to try than to index


def scopes_of(resolver: Resolver, value: v.Value) -> list[Scope]:
    """The modules that a value stands for. There may be one for each configuration."""
    scopes: list[Scope] = []
    for option in v.alternatives(value):
        if type(option) is v.Module:
            scopes.append((resolver.unit(option.key), ""))
        elif type(option) is v.Entity and option.symbols[0].kind is Kind.NAMESPACE:
            scopes += [(symbol.unit, symbol.declaration.id) for symbol in option.symbols]
    return scopes


def as_value(resolver: Resolver, scope: Scope) -> v.Value:
    unit, key = scope
    if not key:
        return v.Module(unit.path)
    owner, _, name = key.rpartition(".")
    namesakes = resolver.declared(unit.module, owner, name.partition("#")[0])
    symbols = tuple([symbol for symbol in namesakes if symbol.declaration.id == key])
    return v.Entity(symbols) if symbols else None


# The tree


@remembered
def parent(resolver: Resolver, scope: Scope) -> Scope | None:
    """The module that declares this one. A crate's root has none."""
    unit, key = scope
    if key:
        return unit, key.rpartition(".")[0]
    declarers = [
        symbol
        for symbol in resolver.labelled(module_label(unit.path))
        if v.Module(unit.path) in v.alternatives(_file_of(resolver, symbol))
    ]
    if closest := resolver.closest(declarers, unit):
        return closest[0].unit, closest[0].declaration.owner
    usual = next(filter(resolver.exists, _usual_parents(unit.path)), None)
    return (resolver.unit(usual), "") if usual else None


def _usual_parents(path: str) -> list[str]:
    """Where the `mod` item of a file is likely to be, if a macro hides it."""
    if path.rpartition("/")[2] in _ROOT_FILES or "/src/" not in f"/{path}" or "/bin/" in path:
        return []
    folder = folders(path.removesuffix("/mod.rs"))[0]
    parents = [folder[:-1] + ".rs", folder + "mod.rs", *[folder + name for name in _ROOT_FILES]]
    return [candidate for candidate in parents if candidate != path]


def _file_of(resolver: Resolver, module: v.Symbol) -> v.Value:
    return resolver.evaluate(module.unit, module.declaration.type, ())


@remembered
def ancestry(resolver: Resolver, scope: Scope) -> list[Scope]:
    """A module and those around it. The last is the crate's root."""
    scopes = [scope]
    while (outer := parent(resolver, scopes[-1])) and outer not in scopes:
        scopes.append(outer)
    return scopes


def root(resolver: Resolver, unit: v.Unit) -> Scope:
    return (ancestry(resolver, (unit, "")) or [(unit, "")])[-1]


# Names


def lookup(resolver: Resolver, scope: Scope, name: str) -> v.Value:
    """A name that is no value may be a type: a tuple struct, or whatever a `use` names."""
    if name.endswith(TYPE):
        return _lookup(resolver, scope, name, False)
    name = bare(name)
    return _lookup(resolver, scope, name, False) or _lookup(resolver, scope, name + TYPE, False)


@remembered
def _lookup(resolver: Resolver, scope: Scope, name: str, only_public: bool) -> v.Value:
    unit, key = scope
    symbols = [
        symbol
        for symbol in resolver.declared(unit.module, key, bare(name))
        if (symbol.kind in _TYPE_LIKE) == name.endswith(TYPE)
        and Flag.MACRO not in symbol.declaration.flags
    ]
    if symbols:
        is_hidden = all(Flag.HIDDEN in symbol.declaration.flags for symbol in symbols)
        return None if only_public and is_hidden else _named(resolver, symbols)
    imported = resolver.noted(unit, binding(key, name, is_public=only_public))
    options = v.alternatives(resolver.evaluate(unit, imported, ())) if imported else ()
    # A derive macro is imported under its trait's name, and is no type.
    types = [one for one in options if type(one) is v.Entity and one.symbols[0].kind in TYPE_KINDS]
    if found := known(*(types or options)):
        return found
    return known(*_through_globs(resolver, scope, name, only_public))


def _named(resolver: Resolver, symbols: list[v.Symbol]) -> v.Value:
    files = [s for s in symbols if s.kind is Kind.NAMESPACE and s.declaration.type]
    others = tuple([symbol for symbol in symbols if symbol not in files])
    return known(*[_file_of(resolver, s) for s in files], v.Entity(others) if others else None)


def _through_globs(
    resolver: Resolver, scope: Scope, name: str, only_public: bool
) -> Iterator[v.Value]:
    for source in _sources(resolver, scope, name, only_public):
        if type(source) is v.Entity and source.symbols[0].kind is Kind.ENUM:
            variants = resolver.own_members(source.symbols[0], bare(name))
            if variants and variants[0].kind is Kind.FIELD:
                yield v.Entity(variants)
        for module in scopes_of(resolver, source):
            sees_all = module in (ancestry(resolver, scope) or ())
            yield _lookup(resolver, module, name, not sees_all)


def globs(resolver: Resolver, scope: Scope, only_public: bool) -> tuple[Ref, ...]:
    unit, key = scope
    return unit.expressions[resolver.noted(unit, binding(key, GLOB, is_public=only_public))][2]


def _sources(resolver: Resolver, scope: Scope, name: str, only_public: bool) -> list[v.Value]:
    """What a scope's globs open, less the files that cannot have a name."""
    written = globs(resolver, scope, only_public)
    if len(written) > _FEW_GLOBS and (opened := _opened(resolver, scope, only_public)):
        paths, others = opened
        # A type is declared under its bare name, and imported under its marked one.
        spellings = dict.fromkeys([bare(name), name])
        likely = [path for each in spellings for path in resolver.may_export(paths, each)]
        return [*map(v.Module, dict.fromkeys(likely)), *others]
    return [resolver.evaluate(scope[0], glob, ()) for glob in written]


@remembered
def _opened(
    resolver: Resolver, scope: Scope, only_public: bool
) -> tuple[tuple[str, ...], list[v.Value]]:
    """The files of which a scope's globs take only what is public, and their other sources."""
    around = ancestry(resolver, scope) or ()
    paths, others = [], []
    for glob in globs(resolver, scope, only_public):
        source = resolver.evaluate(scope[0], glob, ())
        if type(source) is v.Module and (resolver.unit(source.key), "") not in around:
            paths.append(source.key)
        elif scopes_of(resolver, source) or type(source) is v.Entity:
            others.append(source)
    return tuple(paths), others


def known(*options: v.Value) -> v.Value:
    """One of the values that are known. The rest belong to other configurations."""
    return v.either(filter(None, options))
