"""Where Maven and Gradle keep the files of an artifact."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from contextshrinker.core import Workspace

PART = r"\w[\w.+-]*"
"""A group, a name or a version that is safe as the name of a folder."""


class Artifact(NamedTuple):
    group: str
    name: str
    version: str = ""

    @property
    def key(self) -> str:
        return f"{self.group}:{self.name}"

    @property
    def is_exact(self) -> bool:
        return bool(re.fullmatch(PART, self.version)) and "+" not in self.version


class Caches:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._maven = Path.home() / ".m2/repository"
        gradle = Path(os.environ.get("GRADLE_USER_HOME") or Path.home() / ".gradle")
        self._gradle = gradle / "caches/modules-2/files-2.1"

    def find(self, artifact: Artifact) -> Artifact | None:
        """At its own version, or else at the newest. One with a jar counts before one without."""
        versions = {path.name for folder in self._folders(artifact) for path in folder.glob("*/")}
        newest_first = sorted(versions, key=_newness, reverse=True)
        own = [artifact.version] if artifact.version in versions else []
        for ending in (".jar", ".pom"):
            for version in own + newest_first:
                if self.file(found := artifact._replace(version=version), ending):
                    return found
        return None

    def file(self, artifact: Artifact, ending: str) -> Path | None:
        """Gradle keeps each file in a folder that is named by its hash."""
        name = f"{artifact.name}-{artifact.version}{ending}"
        for folder in self._folders(artifact) if artifact.is_exact else ():
            version = folder / artifact.version
            self._workspace.watch(version)
            for file in (version / name, *version.glob(f"*/{name}")):
                if found := self._workspace.resolve(file, folder):
                    return found
        return None

    def _folders(self, artifact: Artifact) -> list[Path]:
        if not re.fullmatch(f"{PART}:{PART}", artifact.key):
            return []
        found = []
        groups = {self._maven: artifact.group.replace(".", "/"), self._gradle: artifact.group}
        for cache, group in groups.items():
            self._workspace.watch(cache / group / artifact.name)
            if folder := self._workspace.resolve(cache / group / artifact.name, cache):
                found.append(folder)
        return found


def _newness(version: str) -> list[int]:
    return list(map(int, re.findall(r"\d{1,18}", version)))
