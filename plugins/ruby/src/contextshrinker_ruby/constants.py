"""Finds a constant by its full name, in any file. That covers `require` and autoloading alike.

A class or a module has a *part* for each place that opens it. Two projects in one repository, or
two test files, may each have their own class of one name, so the parts depend on who asks.
"""

from collections.abc import Sequence

from contextshrinker.core import TYPE_KINDS, Kind, Resolver, folders, remembered
from contextshrinker.core import values as v
from contextshrinker_ruby.terms import FULL_NAME, PARENT


def full_name(symbol: v.Symbol) -> str:
    """Such as `Shop::Till`. It is empty for a class with no name."""
    labels = symbol.declaration.labels
    return labels[0].removeprefix(FULL_NAME) if labels else ""


def visible(resolver: Resolver, label: str, unit: v.Unit) -> Sequence[v.Symbol]:
    """The declarations with a label that a file can mean, the main one first."""
    projects = _by_project(resolver, label) or {}
    if len(projects) == 1:
        (symbols,) = projects.values()
    else:
        symbols = projects.get(_project(resolver, unit.path), [])
    shipped = [symbol for symbol in symbols if not symbol.unit.is_test]
    if not unit.is_test or len(shipped) == len(symbols):
        return shipped
    own = [symbol for symbol in symbols if symbol.unit is unit]
    if own:
        return shipped + own
    is_shared = len({symbol.unit for symbol in symbols}) == 1
    return symbols if is_shared else shipped


def parts_of(resolver: Resolver, symbol: v.Symbol) -> Sequence[v.Symbol]:
    name = full_name(symbol)
    parts = visible(resolver, FULL_NAME + name, symbol.unit) if name else ()
    return parts if symbol in parts else [symbol]


@remembered
def _by_project(resolver: Resolver, label: str) -> dict[str | None, list[v.Symbol]]:
    def rank(symbol: v.Symbol) -> tuple[bool, ...]:
        file_name = symbol.unit.path.rpartition("/")[2].replace("_", "")
        has_parent = resolver.noted(symbol.unit, PARENT + symbol.declaration.id)
        is_elsewhere = file_name != f"{symbol.name.lower()}.rb"
        is_type = symbol.kind in TYPE_KINDS
        return not is_type, symbol.kind == Kind.VARIABLE, not has_parent, is_elsewhere

    projects: dict[str | None, list[v.Symbol]] = {}
    for symbol in sorted(resolver.labelled(label), key=rank):
        projects.setdefault(_project(resolver, symbol.unit.path), []).append(symbol)
    return projects


@remembered
def _project(resolver: Resolver, path: str) -> str:
    return next((folder for folder in folders(path) if resolver.exists(folder + "Gemfile")), "")
