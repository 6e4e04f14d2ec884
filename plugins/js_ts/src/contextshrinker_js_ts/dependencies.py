"""Finds the packages in `node_modules` as Node does, through pnpm's links too."""

import json
import os
import re
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve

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
    typed = set()
    for name, importer in wanted:
        workspace.watch(importer / "node_modules" / name / "package.json")
    pending = deque(wanted)
    while pending:
        name, importer = pending.popleft()
        if name in packages or not (folder := _locate(workspace, name, importer)):
            continue
        if not (manifest := _manifest(workspace, folder)):
            workspace.report(folder / "package.json", "is missing or damaged")
        needed = _names(manifest, _NEEDED)
        pending.extend((each, folder) for each in needed)
        version, requires = str(manifest.get("version", "")), (*needed, *map(typings_of, needed))
        modules = _modules(workspace, name, folder)
        packages[name] = Package(name, version, modules, requires)
        if _has_typings(folder, manifest):
            typed.add(name)
    # As for TypeScript, a package's own typings count before those of `@types`.
    for name, package in list(packages.items()):
        if typings := packages.get(typings_of(name)):
            unused = typings if name in typed else package
            packages[unused.name] = evolve(unused, modules={})
    missing = sorted({name for name, _ in wanted} - packages.keys())
    # A package's own manifest need not give the name that imports it.
    links = {name: f"file:{name}" for package in packages.values() for name in package.modules}
    return Dependencies(
        f"{home}node_modules",
        home,
        tuple(packages.values()),
        tuple(missing),
        has_modules_by_path=True,
        manifests={"package.json": json.dumps({"dependencies": links})},
    )


def _has_typings(folder: Path, manifest: dict[str, Any]) -> bool:
    exports = json.dumps(manifest.get("exports"))
    is_listed = "types" in manifest or "typings" in manifest or '"types"' in exports
    main = re.sub(r"\.[cm]?js$", "", str(manifest.get("main", "index")))
    return is_listed or any(os.path.exists(folder / f"{stem}.d.ts") for stem in (main, "index"))


def _modules(workspace: Workspace, name: str, folder: Path) -> dict[str, Path]:
    """The package itself comes first. Node's typings have a file for each of its modules."""
    described = name.removeprefix("@types/")
    if described != name and "__" in described:
        described = "@" + described.replace("__", "/", 1)
    modules = {described: folder}
    for file in sorted(folder.glob("*.d.ts")) if name == "@types/node" else ():
        module = file.name.removesuffix(".d.ts")
        if module != "index" and (real := workspace.resolve(file, folder)):
            modules[f"node:{module}"] = modules[module] = real
    return modules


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
