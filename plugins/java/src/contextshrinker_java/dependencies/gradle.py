"""What Gradle's scripts name, by coordinates or through a version catalog. No script is run."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from contextshrinker.core import Workspace
from contextshrinker_java.dependencies.caches import PART, Artifact

_COORDINATES = re.compile(rf"""["']({PART}):({PART})(?::([^"'\s]+))?["']""")
_ARGUMENT = rf"""\s*[:=]\s*["']({PART})["']"""
_NAMED_ARGUMENTS = re.compile(rf"group{_ARGUMENT},\s*name{_ARGUMENT}(?:,\s*version{_ARGUMENT})?")


def required(workspace: Workspace) -> Iterator[Artifact]:
    scripts = "\n".join(_texts(workspace, ".gradle", ".gradle.kts"))
    for pattern in (_COORDINATES, _NAMED_ARGUMENTS):
        yield from (Artifact(*parts) for parts in pattern.findall(scripts))
    for text in _texts(workspace, ".versions.toml"):
        with suppress(tomllib.TOMLDecodeError):
            yield from _used(tomllib.loads(text), scripts)


def _texts(workspace: Workspace, *endings: str) -> Iterator[str]:
    for path in workspace.files:
        if path.endswith(endings):
            workspace.watch(workspace.root / path)
            yield workspace.read(workspace.root / path)


def _used(catalog: dict[str, Any], scripts: str) -> Iterator[Artifact]:
    """A script writes the library `okhttp-tls` as `libs.okhttp.tls`."""
    bundled = {alias for bundle in catalog.get("bundles", {}).values() for alias in bundle}
    for alias, library in catalog.get("libraries", {}).items():
        if alias in bundled or "." + re.sub("[-_]", ".", alias) in scripts:
            yield _library(library, catalog.get("versions", {}))


def _library(entry: str | dict[str, Any], versions: dict[str, Any]) -> Artifact:
    if isinstance(entry, str):
        entry = {"module": entry}
    group, name, written, *_ = f"{entry.get('module', '')}::".split(":")
    version = entry.get("version", written)
    if isinstance(version, dict):
        version = versions.get(version.get("ref", ""), "")
    return Artifact(entry.get("group", group), entry.get("name", name), str(version))
