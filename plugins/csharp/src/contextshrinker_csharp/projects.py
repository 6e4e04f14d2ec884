"""Which project a file belongs to, and what that lets it see."""

from collections.abc import Sequence

from contextshrinker.core import Resolver, folders, remembered
from contextshrinker.core import values as v
from contextshrinker_csharp.terms import SHARED


def project_of(resolver: Resolver, path: str) -> str:
    """The folder of the nearest project file, or else the root."""
    projects = _projects(resolver) or {}
    return next((folder for folder in folders(path) if folder in projects), "")


@remembered
def _projects(resolver: Resolver) -> dict[str, list[str]]:
    """The project files in each folder."""
    found: dict[str, list[str]] = {}
    for path in resolver.paths_of(SHARED):
        if path.endswith(".csproj"):
            found.setdefault(folders(path)[0], []).append(path)
    return found


@remembered
def shared_files(resolver: Resolver, project: str) -> list[v.Unit]:
    """The files whose global usings hold in a project."""
    own, inherited = _shared(resolver) or ({}, {})
    above = [path for folder in folders(project) for path in inherited.get(folder, ())]
    return [resolver.unit(path) for path in sorted({*own.get(project, ()), *above})]


@remembered
def _shared(resolver: Resolver) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Such files by their project, and by its folder each that holds for all projects below."""
    own: dict[str, list[str]] = {}
    inherited: dict[str, list[str]] = {}
    for path in resolver.paths_of(SHARED):
        own.setdefault(project_of(resolver, path), []).append(path)
        if "Directory.Build." in path:
            inherited.setdefault(folders(path)[0], []).append(path)
    return own, inherited


@remembered
def _in_sight(resolver: Resolver, project: str) -> dict[str, int]:
    """A project and those that it references, also through others. The nearer rank lower."""
    ranks, found = {project: 0}, [project]
    projects = _projects(resolver) or {}
    for folder in found:
        for path in projects.get(folder, ()):
            for other in resolver.imports_of(resolver.unit(path)):
                if other not in ranks:
                    ranks[other] = len(found)
                    found.append(other)
    return ranks


@remembered
def _by_project(resolver: Resolver, symbols: tuple[v.Symbol, ...]) -> dict[str, list[int]]:
    """Their positions. Each of many projects may have a `Program`."""
    found: dict[str, list[int]] = {}
    for position, symbol in enumerate(symbols):
        found.setdefault(project_of(resolver, symbol.unit.path), []).append(position)
    return found


def reachable(resolver: Resolver, symbols: list[v.Symbol], project: str) -> list[v.Symbol]:
    """Those in a project and in what it references. With none there, any may be linked in."""
    if len(symbols) < 2:
        return symbols
    homes = _by_project(resolver, tuple(symbols)) or {}
    seen = homes.keys() & (_in_sight(resolver, project) or {}).keys() | {""}
    positions = sorted([position for home in seen for position in homes.get(home, ())])
    return [symbols[position] for position in positions] or symbols


def nearest(resolver: Resolver, symbols: Sequence[v.Symbol], unit: v.Unit) -> list[v.Symbol]:
    """Of namesakes in several projects, those that a file means."""
    if len(symbols) < 2:
        return list(symbols)
    homes = _by_project(resolver, tuple(symbols)) or {}
    ranks = _in_sight(resolver, project_of(resolver, unit.path)) or {}
    if seen := homes.keys() & ranks.keys():
        return [symbols[position] for position in homes[min(seen, key=ranks.__getitem__)]]
    return list(resolver.closest(symbols, unit))
