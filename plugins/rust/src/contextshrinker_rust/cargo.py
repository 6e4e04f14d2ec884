"""Which crates a file can name, by the `Cargo.toml` files around it."""

import posixpath
import tomllib
from collections.abc import Iterator
from typing import Any

from contextshrinker.core import Resolver, folders, remembered
from contextshrinker.core import values as v

MANIFEST = "Cargo.toml"
_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")
Table = dict[str, Any]


def crate_named(resolver: Resolver, unit: v.Unit, name: str) -> v.Value:
    if name in ("std", "core", "alloc"):
        return v.External("std")
    for folder in folders(unit.path):
        if "package" in _manifest(resolver, folder):
            return (_crates(resolver, folder) or {}).get(name)
    return None


@remembered
def _crates(resolver: Resolver, folder: str) -> dict[str, v.Value]:
    """A package's dependencies and its own library, by the names that its code uses."""
    crates: dict[str, v.Value] = {}
    for key, entry in _dependencies(_manifest(resolver, folder)):
        package, home = _locate(resolver, folder, key, entry)
        name, root = ("", "") if home is None else _library(resolver, home)
        if package != key or not name:
            name = _identifier(key)
        crates[name] = v.Module(root) if root else v.External(_identifier(package))
    name, root = _library(resolver, folder)
    if root:
        crates.setdefault(name, v.Module(root))
    return crates


def _dependencies(manifest: Table) -> Iterator[tuple[str, Table]]:
    targets = _table(manifest, "target")
    for holder in (manifest, *[_table(targets, target) for target in targets]):
        for kind in _DEPENDENCIES:
            listed = _table(holder, kind)
            yield from ((key, _table(listed, key)) for key in listed)


def _locate(resolver: Resolver, folder: str, key: str, entry: Table) -> tuple[str, str | None]:
    """A dependency's package name, and its folder if that is in the repository."""
    workspaces = (f for f in folders(folder + MANIFEST) if "workspace" in _manifest(resolver, f))
    top = next(workspaces, folder)
    if entry.get("workspace"):
        folder, entry = top, _table(_manifest(resolver, top), "workspace", "dependencies", key)
    package = str(entry.get("package", key))
    if "path" not in entry:
        folder, entry = top, _table(_manifest(resolver, top), "patch", "crates-io", package)
    if "path" not in entry:
        return package, None
    return package, posixpath.normpath(f"{folder}{entry['path']}/{MANIFEST}")[: -len(MANIFEST)]


def _library(resolver: Resolver, folder: str) -> tuple[str, str]:
    """The name and the root file of a package's library. Both are empty if it has none."""
    manifest = _manifest(resolver, folder)
    library = _table(manifest, "lib")
    name = library.get("name") or _table(manifest, "package").get("name", "")
    root = posixpath.normpath(f"{folder}{library.get('path', 'src/lib.rs')}")
    return (_identifier(str(name)), root) if resolver.exists(root) else ("", "")


def _manifest(resolver: Resolver, folder: str) -> Table:
    return _parsed(resolver, folder) or {}


@remembered
def _parsed(resolver: Resolver, folder: str) -> Table:
    try:
        return tomllib.loads(resolver.manifest(folder + MANIFEST) or "")
    except tomllib.TOMLDecodeError:
        return {}


def _table(table: Table, *keys: str) -> Table:
    """A nested table. It is empty if the manifest has something else there, such as a version."""
    for key in keys:
        inner = table.get(key)
        table = inner if isinstance(inner, dict) else {}
    return table


def _identifier(name: str) -> str:
    return name.replace("-", "_")
