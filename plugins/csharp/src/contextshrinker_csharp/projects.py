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
    found = []
    for path in resolver.paths_of(SHARED):
        is_above = "Directory.Build." in path and project.startswith(folders(path)[0])
        if is_above or project_of(resolver, path) == project:
            found.append(resolver.unit(path))
    return found


@remembered
def _in_sight(resolver: Resolver, project: str) -> list[str]:
    """A project and those that it references, also through others."""
    found = [project]
    for folder in found:
        for path in (_projects(resolver) or {}).get(folder, ()):
            found += [f for f in resolver.imports_of(resolver.unit(path)) if f not in found]
    return found


def reachable(resolver: Resolver, symbols: list[v.Symbol], project: str) -> list[v.Symbol]:
    """Those in a project and in what it references. With none there, any may be linked in."""
    if len(symbols) < 2:
        return symbols
    seen = ["", *(_in_sight(resolver, project) or ())]
    return [s for s in symbols if project_of(resolver, s.unit.path) in seen] or symbols


def nearest(resolver: Resolver, symbols: Sequence[v.Symbol], unit: v.Unit) -> list[v.Symbol]:
    """Of namesakes in several projects, those that a file means."""
    if len(symbols) < 2:
        return list(symbols)
    homes = [project_of(resolver, symbol.unit.path) for symbol in symbols]
    for project in _in_sight(resolver, project_of(resolver, unit.path)) or ():
        if project in homes:
            return [s for s, home in zip(symbols, homes, strict=True) if home == project]
    return list(resolver.closest(symbols, unit))
