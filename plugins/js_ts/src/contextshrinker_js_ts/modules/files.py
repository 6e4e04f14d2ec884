"""Finds the file that a path means, and the manifests around it."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from contextshrinker.core import Resolver, folders, remembered
from contextshrinker_js_ts.modules import manifests
from contextshrinker_js_ts.modules.manifests import Json, strings

_SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
ENDINGS = (*_SCRIPTS, ".vue", ".svelte", ".astro")
# TypeScript has an import name the file that will be built, and not its source.
_SOURCES = {ending: (ending,) for ending in (*ENDINGS, ".html")} | {
    ".js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    ".jsx": (".tsx", ".jsx"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}


class Importer(NamedTuple):
    """All that resolution needs to know of the importing side."""

    folder: str
    is_required: bool = False
    is_test: bool = False


def probe(resolver: Resolver, candidate: str, suffixes: Sequence[str]) -> str | None:
    """The file that a path means: with an ending added, or as a folder's entry point."""
    path = posixpath.normpath(candidate or ".")
    stem, written = posixpath.splitext(path)
    files = [(stem, ending) for ending in _SOURCES.get(written, ())]
    if not candidate.endswith("/"):
        files += [(path, ending) for ending in ENDINGS]
    if found := _first_file(resolver, files, suffixes):
        return found
    folder = "" if path == "." else f"{path}/"
    package = read_json(resolver, f"{folder}package.json")
    files = []
    for main in strings([package.get(field) for field in ("source", "main", "types")]):
        entry = posixpath.normpath(folder + main)
        files.append((entry, "" if entry.endswith(ENDINGS) else ".js"))
    files += [(f"{folder}index", ending) for ending in ENDINGS]
    return _first_file(resolver, files, suffixes)


def _first_file(
    resolver: Resolver, files: list[tuple[str, str]], suffixes: Sequence[str]
) -> str | None:
    paths = (stem + suffix + ending for stem, ending in files for suffix in suffixes)
    return next(filter(resolver.exists, paths), None)


def nearest(resolver: Resolver, folder: str, *names: str) -> str | None:
    paths = (outer + name for outer in folders(folder) for name in names)
    return next(filter(resolver.exists, paths), None)


def read_json(resolver: Resolver, path: str) -> Json:
    return _parsed(resolver, path) or {}


@remembered
def _parsed(resolver: Resolver, path: str) -> Json:
    return manifests.parse(resolver.manifest(path) or "{}")
