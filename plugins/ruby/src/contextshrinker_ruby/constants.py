"""Finds a constant by its full name, in any file. That covers `require` and autoloading alike.

A class or a module has a *part* for each place that opens it. Two projects in one repository, or
two test files, may each have their own class of one name, so the parts depend on who asks.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from contextshrinker.core import TYPE_KINDS, Declaration, Kind, Resolver, folders, remembered
from contextshrinker.core import values as v
from contextshrinker_ruby.terms import FULL_NAME, NAMESPACE, PARENT, SIMPLE_NAME, SIMPLE_NAMESPACE


class _Bearers(NamedTuple):
    """The declarations with one label, in one project."""

    shipped: tuple[v.Symbol, ...]
    in_tests: dict[v.Unit, list[v.Symbol]]

    @classmethod
    def of(cls, symbols: list[v.Symbol]) -> Self:
        in_tests: dict[v.Unit, list[v.Symbol]] = {}
        for symbol in symbols:
            if symbol.unit.is_test:
                in_tests.setdefault(symbol.unit, []).append(symbol)
        return cls(tuple([symbol for symbol in symbols if not symbol.unit.is_test]), in_tests)


_NONE = _Bearers((), {})


def full_name(declaration: Declaration) -> str:
    """Such as `Shop::Till`. It is empty for a class with no name."""
    return declaration.labels[0].rpartition(" ")[2] if declaration.labels else ""


@remembered
def _homes(resolver: Resolver, name: str) -> set[str]:
    """The modules that declare a constant of a simple name, each with its `::`."""
    symbols = resolver.labelled(SIMPLE_NAME + name)
    return {full_name(symbol.declaration).removesuffix(name) for symbol in symbols}


def possible_names(resolver: Resolver, prefixes: Iterable[str], written: str) -> list[str]:
    """The full names that may exist. Most that are tried do not, and this costs few lookups."""
    name = written.rpartition("::")[2]
    if not resolver.paths_of(SIMPLE_NAMESPACE + name):
        declaring, scopes = _homes(resolver, name) or (), written.removesuffix(name)
        prefixes = [prefix for prefix in prefixes if prefix + scopes in declaring]
    return [prefix + written for prefix in prefixes]


def visible(resolver: Resolver, label: str, unit: v.Unit) -> Sequence[v.Symbol]:
    """The declarations with a label that a file can mean, the main one first."""
    projects = _by_project(resolver, label) or {}
    if len(projects) == 1:
        (bearers,) = projects.values()
    else:
        bearers = projects.get(_project(resolver, unit.path), _NONE)
    if not unit.is_test:
        return bearers.shipped
    if own := bearers.in_tests.get(unit):
        return (*bearers.shipped, *own)
    if len(bearers.in_tests) == 1 and not bearers.shipped:  # a helper that all tests share
        return next(iter(bearers.in_tests.values()))
    return bearers.shipped


@remembered
def parts_of(resolver: Resolver, symbol: v.Symbol) -> Sequence[v.Symbol]:
    name = full_name(symbol.declaration)
    parts = visible(resolver, FULL_NAME + name, symbol.unit) if name else ()
    return parts if (parts and symbol.kind is Kind.NAMESPACE) or symbol in parts else (symbol,)


@remembered
def leader(resolver: Resolver, symbol: v.Symbol) -> v.Symbol:
    """The part that stands for all of a class's parts, of which there may be thousands."""
    parts = parts_of(resolver, symbol) or (symbol,)
    if symbol.unit.is_test and parts[-1].unit is symbol.unit:
        return next(part for part in parts if part.unit is symbol.unit)
    return parts[0]


@remembered
def _by_project(resolver: Resolver, label: str) -> dict[str | None, _Bearers]:
    def rank(symbol: v.Symbol) -> tuple[bool, ...]:
        is_type, has_parent = symbol.kind in TYPE_KINDS, PARENT in symbol.declaration.flags
        is_elsewhere = _is_elsewhere(symbol.unit.path, symbol.name)
        return not is_type, symbol.kind == Kind.VARIABLE, not has_parent, is_elsewhere

    projects: dict[str | None, list[v.Symbol]] = {}
    for symbol in sorted(resolver.labelled(label), key=rank):
        projects.setdefault(_project(resolver, symbol.unit.path), []).append(symbol)
    if label.startswith(FULL_NAME):
        _add_namespaces(resolver, label.removeprefix(FULL_NAME), projects)
    return {project: _Bearers.of(symbols) for project, symbols in projects.items()}


def _add_namespaces(
    resolver: Resolver, name: str, projects: dict[str | None, list[v.Symbol]]
) -> None:
    """A part that only holds constants adds no method, so one is enough where none other ships."""
    simple, label = name.rpartition("::")[2], NAMESPACE + name
    for path in sorted(resolver.paths_of(label), key=lambda path: _is_elsewhere(path, simple)):
        parts = projects.setdefault(_project(resolver, path), [])
        if all(part.unit.is_test for part in parts):
            parts += resolver.labelled(label, path)


def _is_elsewhere(path: str, name: str) -> bool:
    return path.rpartition("/")[2].replace("_", "") != f"{name.lower()}.rb"


def _project(resolver: Resolver, path: str) -> str:
    gemfiles = resolver.paths_ending("Gemfile")
    return next((folder for folder in folders(path) if folder + "Gemfile" in gemfiles), "")
