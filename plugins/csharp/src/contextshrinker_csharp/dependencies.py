"""Finds a solution's packages in NuGet's cache, at the versions that its last restore chose."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from contextshrinker.core import Dependencies, Package, Workspace, folders
from contextshrinker_csharp.documentation import namespaces_in, outlines_in

_ITEM = re.compile(r"<(PackageReference|PackageVersion)\s([^>]*)>(?:\s*<Version>([^<]*))?")
_ATTRIBUTE = re.compile(r'(\w+)\s*=\s*"([^"]*)"')
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_FOLDER_NAME = re.compile(r"\w[\w.+-]*")


def installed_packages(workspace: Workspace) -> list[Dependencies]:
    cache = Path(os.environ.get("NUGET_PACKAGES") or Path.home() / ".nuget/packages")
    required, written = _references(workspace)
    restored = {
        (name, version)
        for path in workspace.files
        if path.endswith(".csproj")
        for name, version in _restored(workspace, workspace.root / folders(path)[0])
    }
    unrestored = required - {name for name, _ in restored}
    packages = []
    for name, version in sorted(restored | {(name, written.get(name, "")) for name in unrestored}):
        if _FOLDER_NAME.fullmatch(name) and _FOLDER_NAME.fullmatch(version):
            folder = cache / name.lower() / version.lower()
            workspace.watch(folder)
            if workspace.resolve(folder, cache):
                packages.append(Package(name, version, _modules(workspace, folder, cache)))
    found = {package.name.lower() for package in packages}
    missing = tuple(sorted(name for name in required if name.lower() not in found))
    if not packages and not missing:
        return []
    return [Dependencies("NuGet's cache", "", tuple(packages), missing, unpack=outlines_in)]


def _references(workspace: Workspace) -> tuple[set[str], dict[str, str]]:
    """The packages that projects name, and the version written there or in a central file."""
    required, versions = set(), {}
    for path in workspace.files:
        if path.endswith((".csproj", ".props")):
            workspace.watch(workspace.root / path)
            text = _COMMENT.sub("", workspace.read(workspace.root / path))
            for tag, inside, nested_version in _ITEM.findall(text):
                attributes = dict(_ATTRIBUTE.findall(inside))
                name = attributes.get("Include", "")
                if version := attributes.get("Version", nested_version):
                    versions[name] = version.strip("[] ")
                if name and tag == "PackageReference":
                    required.add(name)
    return required, versions


def _restored(workspace: Workspace, project: Path) -> Iterator[tuple[str, str]]:
    """The record also names folders, which are ignored since a repository may have written it."""
    record = project / "obj/project.assets.json"
    workspace.watch(record)
    with suppress(ValueError, LookupError, AttributeError, TypeError):
        for key, library in json.loads(workspace.read(record))["libraries"].items():
            if library["type"] == "package":
                name, _, version = key.partition("/")
                yield name, version


def _modules(workspace: Workspace, folder: Path, cache: Path) -> dict[str, Path]:
    """The documentation that ships beside the assemblies for the newest framework."""
    files = [file for file in folder.glob("lib/*/*.xml") if workspace.resolve(file, cache)]
    newest = max((file.parent for file in files), key=_newness, default=None)
    chosen = sorted(file for file in files if file.parent == newest)
    return {namespace: file for file in chosen for namespace in namespaces_in(file)}


def _newness(framework: Path) -> tuple[bool, list[int]]:
    """`net8.0` is newer than `netstandard2.0`, and that than `net472`."""
    return "." in framework.name, list(map(int, re.findall(r"\d+", framework.name)))
