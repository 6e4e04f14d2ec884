"""What a name means outside any class: a type of ours, a namespace, a stub or something outside.

A file may have several namespaces, so types are found by label, and carry their namespace in a
flag. A `using` inside a namespace counts for the whole file.
"""

from collections.abc import Sequence
from typing import NamedTuple

from contextshrinker.core import TYPE_KINDS, Op, Resolver, remembered
from contextshrinker.core import values as v
from contextshrinker_csharp import projects
from contextshrinker_csharp.terms import (
    NAMESPACE_PREFIX,
    NAMESPACES,
    PARTIAL,
    USINGS,
    in_namespace,
    namespace_label,
    outwards,
    split_type_name,
    type_label,
)


class Sight(NamedTuple):
    """What a file sees without a qualifier."""

    around: tuple[str, ...]  # its own namespaces and those around them, the innermost first
    used: set[str]  # the flags of namespaces
    own: set[str]  # those of them that no global using names
    statics: list[tuple[v.Unit, int]]  # types whose members it uses
    aliases: dict[str, tuple[v.Unit, int]]

    def outwards(self) -> list[set[str]]:
        """The flags of the namespaces around, which are searched one by one."""
        return [{in_namespace(namespace)} for namespace in self.around]


@remembered
def sight(resolver: Resolver, unit: v.Unit) -> Sight:
    own = unit.expressions[resolver.noted(unit, NAMESPACES)][1].split("\n")
    around = sorted({n for namespace in own for n in outwards(namespace)}, key=_innermost_first)
    found = Sight(tuple(around), set(), set(), [], {})
    usings = [(unit, ref) for ref in resolver.wildcards_of(unit)]
    for shared in projects.shared_files(resolver, projects.project_of(resolver, unit.path)) or ():
        usings += [(shared, ref) for ref in shared.expressions[resolver.noted(shared, USINGS)][2]]
    for home, ref in usings:
        op, text, operands = home.expressions[ref]
        if op == Op.NAMED:
            found.aliases[text] = home, operands[0]
        elif op == Op.MODULE:
            spellings = [in_namespace(f"{outer}.{text}".removeprefix(".")) for outer in around]
            found.used.update(spellings)
            if home is unit:
                found.own.update(spellings)
        else:
            found.statics.append((home, ref))
    return found


def _innermost_first(namespace: str) -> tuple[int, str]:
    return -len(namespace), namespace


def in_file(resolver: Resolver, unit: v.Unit, marked: str) -> v.Value:
    """A type or a namespace, by its simple name."""
    name, _ = split_type_name(marked)
    seen = sight(resolver, unit)
    if seen is None:
        return None
    if alias := resolver.imported(unit, marked.removesuffix("<>")):
        return resolver.evaluate(unit, alias, ())
    if name in seen.aliases:
        return resolver.evaluate(*seen.aliases[name], ())
    project = projects.project_of(resolver, unit.path)
    if candidates := projects.reachable(resolver, _types(resolver, marked) or [], project):
        # The file's own usings may stand inside its namespace, and so before the global ones.
        for flags in (*seen.outwards(), seen.own, seen.used):
            if found := [s for s in candidates if s.declaration.flags[0] in flags]:
                return _one_type(resolver, found, unit)
    return _namespace_around(resolver, seen.around, name)


@remembered
def _namespace_around(resolver: Resolver, around: tuple[str, ...], name: str) -> v.Value:
    for outer in around:
        if namespace := _namespace(resolver, outer, name):
            return namespace
    return None


def in_namespace_of(resolver: Resolver, owner: v.Module, marked: str) -> v.Value:
    """A type or a namespace, by a qualified name. It may have namesakes in several projects."""
    namespace = owner.key.removeprefix(NAMESPACE_PREFIX)
    flag = in_namespace(namespace)
    if found := [s for s in _types(resolver, marked) or () if s.declaration.flags[0] == flag]:
        return _one_type(resolver, found, None)
    return _namespace(resolver, namespace, split_type_name(marked)[0])


def _namespace(resolver: Resolver, outer: str, name: str) -> v.Value:
    namespace = f"{outer}.{name}".removeprefix(".")
    if resolver.paths_of(namespace_label(namespace)):
        return v.Module(NAMESPACE_PREFIX + namespace)
    return None


@remembered
def _types(resolver: Resolver, marked: str) -> list[v.Symbol]:
    name, arity = split_type_name(marked)
    return with_arity(resolver.labelled(type_label(name)), arity)


def with_arity(symbols: Sequence[v.Symbol], arity: int) -> list[v.Symbol]:
    types = [symbol for symbol in symbols if symbol.kind in TYPE_KINDS]
    return [symbol for symbol in types if len(symbol.declaration.type_parameters) == arity]


def _one_type(resolver: Resolver, found: list[v.Symbol], unit: v.Unit | None) -> v.Value:
    """The type that some declarations are parts or variants of. Of several types, it is unknown."""
    if unit:
        own = [symbol for symbol in found if symbol.unit is unit]
        found = own or projects.nearest(resolver, found, unit)
    mains = list(dict.fromkeys([parts(resolver, symbol)[0] for symbol in found]))
    if len({(main.unit, main.declaration.flags[0]) for main in mains}) > 1:
        return v.Union((None,))
    return v.Entity((mains[0],))


def parts(resolver: Resolver, symbol: v.Symbol) -> Sequence[v.Symbol]:
    """All the declarations of a type. The first stands for it."""
    if PARTIAL not in symbol.declaration.flags:
        return (symbol,)
    declared = symbol.declaration
    name = f"{declared.qualified_name}`{len(declared.type_parameters)}"
    return _parts(resolver, name, _home(resolver, symbol)) or (symbol,)


def _home(resolver: Resolver, part: v.Symbol) -> tuple[str, str]:
    """Parts belong together if they are in one namespace and one project."""
    return part.declaration.flags[0], projects.project_of(resolver, part.unit.path)


@remembered
def _parts(resolver: Resolver, name: str, home: tuple[str, str]) -> list[v.Symbol]:
    partial = [s for s in _types(resolver, name) or () if PARTIAL in s.declaration.flags]
    found = [symbol for symbol in partial if _home(resolver, symbol) == home]
    return sorted(found, key=lambda s: (-len(s.declaration.bases), len(s.unit.path), s.id))
