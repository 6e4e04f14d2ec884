"""Which file an `#include` names, and so which files another can see."""

import json
import posixpath
import re

from contextshrinker.core import Resolver, folders, remembered, shared_depth
from contextshrinker.core import values as v
from contextshrinker_cpp.terms import INCLUDES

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


@remembered
def in_sight(resolver: Resolver, unit: v.Unit) -> frozenset[v.Unit]:
    """A file and all that it includes, however indirectly."""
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
