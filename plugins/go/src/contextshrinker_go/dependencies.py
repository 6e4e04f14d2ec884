"""Finds the modules that a go.mod requires, in its `vendor` or else in the module cache."""

import os
import re
from pathlib import Path

from contextshrinker.core import Dependencies, Package, Workspace, folders

_MODULE, _VERSION = r"((?:\w[\w.~-]*/)*\w[\w.~-]*)", r"v\d[\w.+-]*"
_REQUIREMENT = re.compile(rf"^\s*(?:require\s+)?{_MODULE}\s+({_VERSION})\s*(//.*)?$", re.MULTILINE)
_REPLACEMENT = re.compile(
    rf"^\s*(?:replace\s+)?{_MODULE}(?: +{_VERSION})? *=> *(?:{_MODULE} +({_VERSION}))?",
    re.MULTILINE,
)


def installed_packages(workspace: Workspace) -> list[Dependencies]:
    manifests = [path for path in workspace.files if path.rpartition("/")[2] == "go.mod"]
    found = (_required_by(workspace, path) for path in manifests)
    return [each for each in found if each.packages or each.missing]


def _required_by(workspace: Workspace, manifest: str) -> Dependencies:
    project, cache = folders(manifest)[0], _module_cache()
    vendor = workspace.root / project / "vendor"
    workspace.watch(workspace.root / manifest)
    workspace.watch(vendor / "modules.txt")
    is_vendored = workspace.resolve(vendor / "modules.txt") is not None
    packages, missing = [], []
    text = workspace.read(workspace.root / manifest)
    replaced = {name: (fork, version) for name, fork, version in _REPLACEMENT.findall(text)}
    for name, required, remark in _REQUIREMENT.findall(text):
        source, version = replaced.get(name, (name, required))
        if not source:  # a folder, which is our own code or out of reach
            continue
        if is_vendored:
            folder = workspace.resolve(vendor / name, vendor)
        else:
            # The cache spells a capital letter as `!` and the small one.
            path = cache / re.sub("[A-Z]", lambda big: f"!{big[0].lower()}", f"{source}@{version}")
            workspace.watch(path)
            folder = workspace.resolve(path, cache)
        if folder:
            packages.append(Package(name, version, {name: folder}))
        elif "indirect" not in remark:
            missing.append(name)
    place = f"{project}vendor" if is_vendored else "the module cache"
    return Dependencies(place, project, tuple(packages), tuple(missing))


def _module_cache() -> Path:
    first = os.environ.get("GOPATH", "").partition(os.pathsep)[0]
    return Path(os.environ.get("GOMODCACHE") or Path(first or Path.home() / "go", "pkg", "mod"))
