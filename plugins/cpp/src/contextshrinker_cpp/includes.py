"""Which file an `#include` names, and so which files another can see."""

import json
import posixpath
import re
from collections.abc import Callable
from typing import TypeAlias

from contextshrinker.core import Resolver, folders, remembered, shared_depth
from contextshrinker.core import values as v
from contextshrinker_cpp.terms import INCLUDES, USED_NAMESPACES, is_header

_Test: TypeAlias = Callable[[Resolver, v.Unit], bool]

_DATABASES = ("compile_commands.json", "build/compile_commands.json")
_SEARCHED = re.compile(r"(?:^|\s)(?:-I|-isystem|-iquote)\s*\"?([^\s\"]+)")
_PUBLIC_FOLDER = re.compile(r"(^|/)(include|inc|src)/$|^$")


def included(resolver: Resolver, unit: v.Unit, specifier: str) -> v.Value:
    """A specifier keeps its opening quote or bracket. No search path is needed."""
    is_quoted, written = specifier.startswith('"'), specifier[1:]
    beside = posixpath.normpath(folders(unit.path)[0] + written)
    if is_quoted and resolver.exists(beside):
        return v.Module(beside)
    ending = re.sub(r"^(\.\.?/)+", "", written)
    paths = resolver.paths_ending("/".join(ending.split("/")[-2:]))
    paths = [path for path in paths if f"/{path}".endswith(f"/{ending}") and path != unit.path]
    searched = (_search_path(resolver) or ()) if paths else ()
    if listed := [path for path in paths if _is_searched(path.removesuffix(ending), searched)]:
        paths = listed
    elif not is_quoted and "/" not in ending:  # most likely it is the system's
        paths = [path for path in paths if _PUBLIC_FOLDER.search(path.removesuffix(ending))]
    if not paths:
        return v.External(written)
    nearest = max(shared_depth(path, unit.path) for path in paths)
    return v.either([v.Module(path) for path in paths if shared_depth(path, unit.path) == nearest])


def _is_searched(folder: str, searched: tuple[str, ...]) -> bool:
    """The database has absolute paths, of a checkout that may have been anywhere."""
    return bool(folder) and any(f"{path}/".endswith(f"/{folder}") for path in searched)


@remembered
def _search_path(resolver: Resolver) -> tuple[str, ...]:
    """The folders that any command of `compile_commands.json` searches."""
    text = next(filter(None, map(resolver.manifest, _DATABASES)), "[]")
    found: set[str] = set()
    try:
        for entry in json.loads(text):
            command = entry.get("command") or " ".join(entry["arguments"])
            for folder in _SEARCHED.findall(command):
                found.add(posixpath.normpath(posixpath.join(entry["directory"], folder)))
    except (ValueError, TypeError, KeyError, AttributeError):
        return ()
    return tuple(found)


class Sight:
    """A file and all that it includes, however indirectly. Files share what each header shows."""

    def __init__(self, unit: v.Unit, through: list[frozenset[v.Unit]]) -> None:
        self._parts = [frozenset([unit]), *through]

    def __contains__(self, unit: v.Unit) -> bool:
        return any(unit in part for part in self._parts)


@remembered
def in_sight(resolver: Resolver, unit: v.Unit) -> Sight:
    headers = _direct(resolver, unit) or ()
    return Sight(unit, [_reach(resolver, header) or frozenset() for header in headers])


@remembered
def users_of_namespaces(resolver: Resolver, unit: v.Unit) -> list[v.Unit]:
    """The files in sight that have a `using namespace`, in the order of their paths."""
    return sorted(_those_in_sight(resolver, unit, _uses_namespaces), key=lambda user: user.path)


def sources_in_sight(resolver: Resolver, unit: v.Unit) -> set[v.Unit]:
    """Those that are no headers. A file seldom includes one."""
    return _those_in_sight(resolver, unit, _is_source)


def _uses_namespaces(resolver: Resolver, unit: v.Unit) -> bool:
    return bool(resolver.noted(unit, USED_NAMESPACES))


def _is_source(_: Resolver, unit: v.Unit) -> bool:
    return not is_header(unit.path)


def _those_in_sight(resolver: Resolver, unit: v.Unit, fits: _Test) -> set[v.Unit]:
    found = {unit} if fits(resolver, unit) else set()
    for header in _direct(resolver, unit) or ():
        found.update(_those_within(resolver, header, fits) or ())
    return found


@remembered
def _those_within(resolver: Resolver, header: v.Unit, fits: _Test) -> list[v.Unit]:
    return [unit for unit in _reach(resolver, header) or () if fits(resolver, unit)]


@remembered
def _reach(resolver: Resolver, unit: v.Unit) -> frozenset[v.Unit]:
    seen, pending = {unit}, [unit]
    while pending:
        fresh = set(_direct(resolver, pending.pop()) or ()) - seen
        seen |= fresh
        pending += fresh
    return frozenset(seen)


@remembered
def _direct(resolver: Resolver, unit: v.Unit) -> list[v.Unit]:
    refs = unit.expressions[resolver.noted(unit, INCLUDES)][2]
    modules = [one for ref in refs for one in v.alternatives(resolver.evaluate(unit, ref, ()))]
    return [resolver.unit(module.key) for module in modules if isinstance(module, v.Module)]
