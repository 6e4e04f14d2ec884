"""Finds the packages in `node_modules` as Node does, through pnpm's links too."""

import json
import re
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

from contextshrinker.core import Dependencies, Package, Workspace, folders

_NAME = re.compile(r"(@[\w~-][\w.~-]*/)?[\w~-][\w.~-]*")
_DECLARED = "dependencies", "devDependencies"
_NEEDED = "dependencies", "peerDependencies"
# What each package manager rewrites whenever it installs.
_STATE = "", ".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity"


def installed_packages(workspace: Workspace) -> list[Dependencies]:
    manifests = {
        folders(path)[0]: _manifest(workspace, workspace.root / folders(path)[0])
        for path in workspace.files
        if path.rpartition("/")[2] == "package.json"
    }
    own = {str(manifest.get("name")) for manifest in manifests.values()}
    # The projects of a monorepo share the nearest `node_modules` that is there.
    wanted: dict[str, list[tuple[str, Path]]] = {}
    for project, manifest in manifests.items():
        homes = [f for f in folders(project) if _has_modules(workspace, workspace.root / f)]
        names = [name for name in _names(manifest, _DECLARED) if name not in own]
        wanted.setdefault(homes[0] if homes else "", []).extend(
            (name, workspace.root / project) for name in names
        )
    return [_closure(workspace, home, names) for home, names in wanted.items() if names]


def typings_of(name: str) -> str:
    return "@types/" + name.removeprefix("@").replace("/", "__")


def _has_modules(workspace: Workspace, folder: Path) -> bool:
    for name in _STATE:
        workspace.watch(folder / "node_modules" / name)
    return workspace.resolve(folder / "node_modules") is not None


def _closure(workspace: Workspace, home: str, wanted: list[tuple[str, Path]]) -> Dependencies:
    """Of several versions of a package, the one nearest to the project counts."""
    packages: dict[str, Package] = {}
    pending = deque(wanted)
    while pending:
        name, importer = pending.popleft()
        if name in packages or not (folder := _locate(workspace, name, importer)):
            continue
        manifest = _manifest(workspace, folder)
        needed = _names(manifest, _NEEDED)
        pending.extend((each, folder) for each in needed)
        module = name.removeprefix("@types/")
        version = str(manifest.get("version", ""))
        packages[name] = Package(
            name, version, {module: folder}, (*needed, *map(typings_of, needed))
        )
    missing = sorted({name for name, _ in wanted} - packages.keys())
    return Dependencies(f"{home}node_modules", home, tuple(packages.values()), tuple(missing))


def _locate(workspace: Workspace, name: str, importer: Path) -> Path | None:
    """A link to a folder that is not among `node_modules` leads to our own code, or astray."""
    for folder in (importer, *importer.parents):
        if not folder.is_relative_to(workspace.root):
            break
        if found := workspace.resolve(folder / "node_modules" / name):
            return found if "node_modules" in found.relative_to(workspace.root).parts else None
    return None


def _manifest(workspace: Workspace, folder: Path) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(manifest := json.loads(workspace.read(folder / "package.json")), dict):
            return manifest
    return {}


def _names(manifest: dict[str, Any], sections: tuple[str, ...]) -> list[str]:
    tables = [table for key in sections if isinstance(table := manifest.get(key), dict)]
    return [name for table in tables for name in table if _NAME.fullmatch(name)]
