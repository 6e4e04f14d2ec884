"""Finds the crates that a Cargo.lock pins, in `vendor` or else in Cargo's cache."""

import os
import re
import tomllib
from pathlib import Path

from contextshrinker.core import Dependencies, Package, Workspace, folders
from contextshrinker_rust.cargo import MANIFEST

_FOLDER_NAME = re.compile(r"\w[\w.+-]*")


def installed_packages(workspace: Workspace) -> list[Dependencies]:
    manifests = [path for path in workspace.files if path.rpartition("/")[2] == MANIFEST]
    found = [_locked_in(workspace, folders(manifest)[0]) for manifest in manifests]
    return [project for project in found if project.packages or project.missing]


def _locked_in(workspace: Workspace, project: str) -> Dependencies:
    lock, vendor = workspace.root / project / "Cargo.lock", workspace.root / project / "vendor"
    cache = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo", "registry", "src")
    registries = sorted(cache.glob("*/"))
    for path in (lock, vendor, cache, *registries):
        workspace.watch(path)
    entries = _entries(workspace.read(lock))
    direct = {name for entry in entries if "source" not in entry for name in _required(entry)}
    packages, missing, place = [], [], "Cargo's cache"
    for entry in entries:
        name, version = str(entry.get("name")), str(entry.get("version"))
        if "source" not in entry or not _FOLDER_NAME.fullmatch(f"{name}-{version}"):
            continue
        vendored = [workspace.resolve(vendor / n / "src") for n in (f"{name}-{version}", name)]
        cached = [workspace.resolve(r / f"{name}-{version}" / "src", cache) for r in registries]
        if any(vendored):
            place = f"{project}vendor"
        if folder := next(filter(None, vendored + cached), None):
            modules = {name.replace("-", "_"): folder}
            packages.append(Package(name, version, modules, _required(entry)))
        elif name in direct:
            missing.append(name)
    return Dependencies(place, project, tuple(packages), tuple(missing))


def _entries(lock: str) -> list[dict[str, object]]:
    try:
        listed = tomllib.loads(lock).get("package")
    except tomllib.TOMLDecodeError:
        return []
    return [entry for entry in listed if isinstance(entry, dict)] if type(listed) is list else []


def _required(entry: dict[str, object]) -> tuple[str, ...]:
    """Each is a name, with its version if several are locked."""
    listed = entry.get("dependencies")
    return tuple([str(line).partition(" ")[0] for line in listed]) if type(listed) is list else ()
