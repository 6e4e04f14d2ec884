"""What `tsconfig.json` and `jsconfig.json` say about imports."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from contextshrinker.core import Resolver, folders, remembered
from contextshrinker_js_ts.modules import manifests
from contextshrinker_js_ts.modules.bundlers import Aliases
from contextshrinker_js_ts.modules.files import Importer, nearest, read_json
from contextshrinker_js_ts.modules.manifests import strings
from contextshrinker_js_ts.modules.packages import (
    in_workspace,
)

_CONFIG_DIR = "${configDir}"


class Project(NamedTuple):
    """The options of a `tsconfig` that bear on imports. Paths are from the workspace's root."""

    paths: Aliases
    base_urls: Sequence[str] = ()
    root_dirs: Sequence[str] = ()
    suffixes: Sequence[str] = ("",)


def project_of(resolver: Resolver, folder: str) -> Project:
    config = nearest(resolver, folder, "tsconfig.json", "jsconfig.json")
    return (config and _project(resolver, config)) or Project({})


@remembered
def _project(resolver: Resolver, config: str) -> Project:
    options, home = _options(resolver, config) or {}, folders(config)[0]

    def located(folder: str, path: str) -> str:
        if path.startswith(_CONFIG_DIR):  # the final file's folder, wherever it was written
            folder, path = home, "." + path.removeprefix(_CONFIG_DIR)
        return posixpath.normpath(posixpath.join(folder, path))

    def listed(option: str) -> list[str]:
        folder, value = options.get(option, ("", None))
        return [located(folder, path) for path in strings(value)]

    base_urls = listed("baseUrl")[:1]
    folder, patterns = options.get("paths", ("", None))
    base = next(iter(base_urls), folder)
    paths = {
        pattern: [located(base, target) for target in strings(targets)]
        for pattern, targets in manifests.table(patterns).items()
    }
    suffixes = strings(options.get("moduleSuffixes", ("", None))[1])
    return Project(paths, base_urls, listed("rootDirs"), suffixes or [""])


@remembered
def _options(resolver: Resolver, config: str) -> dict[str, tuple[str, Any]]:
    """A `tsconfig`'s options, inherited ones too, each with the folder of the file it is in."""
    manifest, home = read_json(resolver, config), folders(config)[0]
    options: dict[str, tuple[str, Any]] = {}
    # A root file that only refers to others beside it, as Vite writes it, takes their aliases.
    for reference in strings(manifest.get("references")):
        other = _config_file(resolver, home, reference)
        if other and folders(other)[0] == home:
            options |= _options(resolver, other) or {}
    for parent in strings(manifest.get("extends")):
        if other := _config_file(resolver, home, parent):
            options |= _options(resolver, other) or {}
    own = manifests.table(manifest.get("compilerOptions"))
    return options | {option: (home, value) for option, value in own.items()}


def _config_file(resolver: Resolver, home: str, specifier: str) -> str | None:
    bases = [home + specifier]
    if not specifier.startswith("."):
        bases += in_workspace(resolver, Importer(home), specifier)
    files = [base + ending for base in bases for ending in ("", ".json", "/tsconfig.json")]
    return next(filter(resolver.exists, map(posixpath.normpath, files)), None)


def in_other_roots(path: str, roots: Sequence[str]) -> Iterator[str]:
    """`rootDirs` lays several folders over each other. The innermost one holds a path."""
    path = posixpath.normpath(path)
    holders = [root for root in roots if root == "." or path.startswith(f"{root}/")]
    if holders:
        inner = posixpath.relpath(path, max(holders, key=len))
        yield from (f"{root}/{inner}" for root in roots)
