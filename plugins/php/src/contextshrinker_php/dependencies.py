"""Finds the packages in Composer's `vendor`, by the record that it keeps there."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from contextshrinker.core import Dependencies, Package, Workspace, folders

_NAMESPACE = re.compile(r"\bnamespace\s+([\w\\]+)\s*[;{]")


def installed_packages(workspace: Workspace) -> list[Dependencies]:
    found = []
    for path in workspace.files:
        if path.rpartition("/")[2] == "composer.json":
            project = folders(path)[0]
            workspace.watch(workspace.root / path)
            manifest = json.loads(workspace.read(workspace.root / path) or "{}")
            place = project + manifest.get("config", {}).get("vendor-dir", "vendor")
            records = _records(workspace, workspace.root / place)
            packages = tuple(_package(workspace, workspace.root / place, row) for row in records)
            required = {*manifest.get("require", ()), *manifest.get("require-dev", ())}
            for record in records:
                required -= {record["name"], *record.get("replace", ()), *record.get("provide", ())}
            missing = sorted(name for name in required if "/" in name)
            found.append(Dependencies(place, project, packages, tuple(missing)))
    return found


def _records(workspace: Workspace, vendor: Path) -> list[dict[str, Any]]:
    file = vendor / "composer/installed.json"
    workspace.watch(file)
    listed = json.loads(workspace.read(file) or "[]")
    return list(listed if isinstance(listed, list) else listed["packages"])  # Composer 1, or 2


def _package(workspace: Workspace, vendor: Path, record: dict[str, Any]) -> Package:
    modules: dict[str, Path] = {}
    if (real := workspace.resolve(vendor)) and (
        home := workspace.resolve(real / record["name"], real)
    ):
        for namespace, place in _namespaces(workspace, home, record.get("autoload") or {}):
            if namespace and (folder := workspace.resolve(home / place, home)):
                modules.setdefault(namespace.rstrip("\\_"), folder)
    return Package(record["name"], record.get("version", ""), modules)


def _namespaces(
    workspace: Workspace, home: Path, autoload: dict[str, Any]
) -> Iterator[tuple[str, str]]:
    """Each with its folder. A class map names none, so the first files in it tell."""
    for standard in ("psr-4", "psr-0"):
        for namespace, places in (autoload.get(standard) or {}).items():
            yield namespace, places if isinstance(places, str) else next(iter(places), "")
    for place in autoload.get("classmap", ()):
        if folder := workspace.resolve(home / place, home):
            for file in (sorted(folder.glob("*.php")) or sorted(folder.glob("*/*.php")))[:3]:
                if declared := _NAMESPACE.search(workspace.read(file, home)):
                    parts = declared[1].split("\\")
                    yield "\\".join(parts if file.parent == folder else parts[:-1]), place
