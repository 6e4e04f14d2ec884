"""Finds the jars that a build names in Maven's and Gradle's caches, without running either.

A version that a parent or a platform manages cannot be read from the build file, so the newest
one in the cache stands for it.
"""

import os
import re
import zipfile
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from contextshrinker.core import Dependencies, Package, Workspace

_PART = r"\w[\w.-]*"
_COORDINATES = re.compile(rf"""["']({_PART}):({_PART})(?::([^"'\s]+))?["']""")
_GRADLE_FILES = ".gradle", ".gradle.kts", ".versions.toml"
_MOST_JARS = 600
_LARGEST_SOURCE = 2_000_000  # bytes


class _Artifact(NamedTuple):
    group: str
    name: str
    version: str


def installed_packages(workspace: Workspace) -> list[Dependencies]:
    wanted, own = [], set()
    for path in workspace.files:
        if path.endswith(("pom.xml", *_GRADLE_FILES)):
            workspace.watch(workspace.root / path)
            text = workspace.read(workspace.root / path)
            if not path.endswith("pom.xml"):
                wanted += [_Artifact(*found) for found in _COORDINATES.findall(text)]
            elif (pom := _parse(text)) is not None:
                own.add(pom.findtext("{*}artifactId"))
                wanted += _required(pom, is_direct=True)
    wanted = [artifact for artifact in wanted if artifact.name not in own]
    packages: dict[str, Package | None] = {}
    pending = deque(wanted)
    while pending and len(packages) < _MOST_JARS:
        artifact = pending.popleft()
        if (key := f"{artifact.group}:{artifact.name}") not in packages:
            packages[key], needed = _in_caches(workspace, artifact)
            pending += needed
    missing = sorted({e.name for e in wanted if not packages.get(f"{e.group}:{e.name}")})
    found = tuple(package for package in packages.values() if package and package.modules)
    if not wanted:
        return []
    return [Dependencies("Maven's and Gradle's caches", "", found, tuple(missing), unpack=_unpack)]


def _in_caches(workspace: Workspace, artifact: _Artifact) -> tuple[Package | None, list[_Artifact]]:
    maven = Path.home() / ".m2/repository"
    gradle = Path(os.environ.get("GRADLE_USER_HOME") or Path.home() / ".gradle", "caches")
    versions = []
    for cache, group in (
        (maven, artifact.group.replace(".", "/")),
        (gradle, f"modules-2/files-2.1/{artifact.group}"),
    ):
        workspace.watch(cache / group / artifact.name)
        if folder := workspace.resolve(cache / group / artifact.name, cache):
            versions += [version for version in folder.iterdir() if version.is_dir()]
    for version in sorted(versions, key=lambda found: _preference(found, artifact), reverse=True):
        files = {file.name: file for file in version.rglob(f"{artifact.name}-*")}
        stem, key = f"{artifact.name}-{version.name}", f"{artifact.group}:{artifact.name}"
        if jar := files.get(f"{stem}.jar"):
            pom = _parse(workspace.read(files.get(f"{stem}.pom", version), version))
            modules = {key: jar} | _sources(files.get(f"{stem}-sources.jar"))
            needed = [] if pom is None else list(_required(pom, is_direct=False))
            return Package(key, version.name, modules), needed
    return None, []


def _preference(version: Path, artifact: _Artifact) -> tuple[bool, list[int]]:
    return version.name == artifact.version, list(map(int, re.findall(r"\d+", version.name)))


def _sources(jar: Path | None) -> dict[str, Path]:
    """The shallowest packages in a jar of sources, which is all that can be shown of a library."""
    if jar is None:
        return {}
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
        names = [name for name in archive.namelist() if name.endswith(".java") and "/" in name]
        packages = {name.rpartition("/")[0].replace("/", ".") for name in names}
        return {name: jar for name in sorted(packages) if name.rpartition(".")[0] not in packages}
    return {}


def _unpack(jar: Path) -> Iterator[tuple[str, str]]:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
        for entry in archive.infolist():
            if entry.filename.endswith(".java") and entry.file_size <= _LARGEST_SOURCE:
                text = archive.read(entry).decode("utf-8-sig", errors="replace")
                yield entry.filename, re.sub("\r\n?", "\n", text)


def _parse(text: str) -> ElementTree.Element | None:
    with suppress(ElementTree.ParseError):
        return ElementTree.fromstring(text)
    return None


def _required(pom: ElementTree.Element, *, is_direct: bool) -> Iterator[_Artifact]:
    properties = {
        f"${{{e.tag.rpartition('}')[2]}}}": e.text for e in pom.iterfind("{*}properties/*")
    }
    for dependency in pom.iterfind("{*}dependencies/{*}dependency"):
        group, name, version, scope, optional = (
            dependency.findtext(f"{{*}}{tag}", "").strip()
            for tag in ("groupId", "artifactId", "version", "scope", "optional")
        )
        is_passed_on = scope in ("", "compile") and optional != "true"
        if (is_direct or is_passed_on) and re.fullmatch(f"{_PART}:{_PART}", f"{group}:{name}"):
            yield _Artifact(group, name, properties.get(version) or version)
