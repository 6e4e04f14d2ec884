"""A project's installed dependencies, as a plugin finds them by reading files alone.

A repository is untrusted, and can ship links and names that lead anywhere. So a plugin reaches the
disk only through `Workspace`, which never leaves the workspace or a cache that the user owns, and
which notes what it has looked at, so that an installation is noticed.
"""

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import field, frozen

from contextshrinker.core.errors import UnreadableFileError
from contextshrinker.core.long_paths import unlimited
from contextshrinker.core.text import decode
from contextshrinker.core.workspace.kinds import MAX_BYTES, read_text_file
from contextshrinker.core.workspace.stamps import stamp


@frozen
class Package:
    name: str
    version: str
    modules: Mapping[str, Path] = field(hash=False)
    """Each name that code imports it by, with the folder, the file or the archive behind that."""
    requires: tuple[str, ...] = ()
    """The names of the packages that it needs."""


@frozen
class Dependencies:
    """What is installed for one project."""

    place: str  # for people: "backend/.venv", "Maven's cache"
    project: str  # its folder in the workspace, with a slash at the end; empty for the root
    packages: tuple[Package, ...] = ()
    missing: tuple[str, ...] = ()  # what the project requires, and is not there

    def with_requirements(self, names: Iterable[str]) -> list[Package]:
        """Some of the packages, and all that those need."""
        by_name = {package.name: package for package in self.packages}
        found: dict[str, Package] = {}
        pending = sorted(names)
        while pending:
            if (name := pending.pop()) in by_name and name not in found:
                found[name] = by_name[name]
                pending += found[name].requires
        return list(found.values())


class Workspace:
    """The view of the disk that `find_dependencies` gets."""

    def __init__(self, root: Path, files: Sequence[str]) -> None:
        self.root = root
        self.files = files
        """The paths of the indexed files."""
        self.stamps: dict[str, int] = {}
        self._started = time.time_ns()

    def watch(self, path: Path) -> None:
        """Have the dependencies found again when this file or folder changes, comes or goes."""
        self.stamps[str(path)] = stamp(path, self._started)

    def resolve(self, path: Path, within: Path | None = None) -> Path | None:
        """Where a path leads, if it exists and stays in the workspace, or in the folder given."""
        with suppress(OSError, ValueError):
            real = Path(os.path.realpath(path, strict=True))
            if real.is_relative_to(os.path.realpath(within) if within else self.root):
                return real
        return None

    def read(self, path: Path, within: Path | None = None) -> str:
        """The text of a file that `resolve` allows. Empty if there is none."""
        if real := self.resolve(path, within):
            with suppress(UnreadableFileError):
                return decode(read_text_file(real.parent, real.name, MAX_BYTES))
        return ""


def files_in(location: Path, endings: tuple[str, ...]) -> Iterator[tuple[Path, str]]:
    """A module's files, each with its path from there. Links and nested packages are left out."""
    if location.is_file() and location.name.endswith(endings):
        yield location, ""
    pending = [(str(unlimited(location)), "")] if location.is_dir() else []
    while pending:
        folder, prefix = pending.pop()
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False) and entry.name != "node_modules":
                    pending.append((entry.path, f"{prefix}{entry.name}/"))
                elif entry.name.endswith(endings) and entry.is_file(follow_symlinks=False):
                    yield Path(entry.path), prefix + entry.name
