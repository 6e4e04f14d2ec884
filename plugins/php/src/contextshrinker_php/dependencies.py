"""Finds the packages in Composer's `vendor`, by the record that it keeps there."""

import json
from collections.abc import Iterator
from pathlib import Path

from contextshrinker.core import Dependencies, Package, Workspace, folders


def installed_packages(workspace: Workspace) -> list[Dependencies]:
    found = []
    for path in workspace.files:
        if path.rpartition("/")[2] == "composer.json":
            project = folders(path)[0]
            manifest = json.loads(workspace.read(workspace.root / path) or "{}")
            packages = tuple(_packages(workspace, workspace.root / project / "vendor"))
            required = {name for name in manifest.get("require", ()) if "/" in name}
            missing = sorted(required - {package.name for package in packages})
            found.append(Dependencies(f"{project}vendor", project, packages, tuple(missing)))
    return found


def _packages(workspace: Workspace, vendor: Path) -> Iterator[Package]:
    record = vendor / "composer/installed.json"
    workspace.watch(record)
    if not (real := workspace.resolve(vendor)):
        return
    for package in json.loads(workspace.read(record) or "{}").get("packages", ()):
        modules = {}
        for namespace, places in (package.get("autoload", {}).get("psr-4") or {}).items():
            place = places if isinstance(places, str) else next(iter(places), "")
            if folder := workspace.resolve(real / package["name"] / place, real):
                modules[namespace.rstrip("\\")] = folder
        yield Package(package["name"], package.get("version", ""), modules)
