"""A project's installed dependencies, as a plugin finds them by reading files alone.

A repository is untrusted, and can ship links and names that lead anywhere. So a plugin reaches the
disk only through `Workspace`, which never leaves the workspace or a cache that the user owns, and
which notes what it has looked at, so that an installation is noticed.
"""

import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import field, frozen

from contextshrinker.core.errors import UnreadableFileError
from contextshrinker.core.language import Language
from contextshrinker.core.long_paths import unlimited
from contextshrinker.core.text import decode
from contextshrinker.core.workspace.kinds import MAX_BYTES, is_secret, read_text_file
from contextshrinker.core.workspace.stamps import stamp

_TYPINGS = ".d.ts", ".d.mts", ".d.cts"


@frozen
class Package:
    name: str
    version: str
    modules: Mapping[str, Path] = field(hash=False)
    """Each name that code imports it by, with the folder, the file or the archive behind that."""
    requires: tuple[str, ...] = ()
    """The names of the packages that it needs."""
    archive: Path | None = None
    """Its compiled code, if that is what a language server reads."""


@frozen
class Dependencies:
    """What is installed for one project."""

    place: str  # for people: "backend/.venv", "Maven's cache"
    project: str  # its folder in the workspace, with a slash at the end; empty for the root
    packages: tuple[Package, ...] = ()
    missing: tuple[str, ...] = ()  # what the project requires, and is not there
    has_modules_by_path: bool = False
    """Whether the language's resolver finds each module when that lies at its name."""
    manifests: Mapping[str, str] = field(factory=dict, hash=False)
    """The texts, by path, that the resolver then needs beside the packages' own files."""
    unpack: Callable[[Path], Iterable[tuple[str, str]]] | None = None
    """Gives the path and the text of each source of a module, if those are no plain files."""

    def with_requirements(self, names: Iterable[str]) -> list[Package]:
        """Some of the packages, and all that those need, the nearest first."""
        by_name = {package.name: package for package in self.packages}
        found: dict[str, Package] = {}
        pending = deque(sorted(names))
        while pending:
            if (name := pending.popleft()) in by_name and name not in found:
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
        self.problems: list[str] = []
        self._started = time.time_ns()

    def watch(self, path: Path) -> None:
        """Have the dependencies found again when this file or folder changes, comes or goes."""
        self.stamps[str(path)] = stamp(path, self._started)

    def report(self, path: Path, problem: str) -> None:
        """Have `status` say why something that is there cannot be used."""
        shown = path.as_posix().removeprefix(f"{self.root.as_posix()}/")
        if (text := f"{shown} {problem}") not in self.problems:
            self.problems.append(text)

    def resolve(self, path: Path, within: Path | None = None) -> Path | None:
        """Where a path leads, if it exists and stays in the workspace, or in the folder given."""
        with suppress(OSError, ValueError):
            real = Path(os.path.realpath(path, strict=True))
            if real.is_relative_to(os.path.realpath(within) if within else self.root):
                return real
            if not real.is_relative_to(self.root):
                link = next(filter(Path.is_symlink, (path, *path.parents)), None)
                if link and link.is_relative_to(self.root):
                    self.report(link, "is a link out of the workspace, and is not followed")
        return None

    def read(self, path: Path, within: Path | None = None) -> str:
        """The text of a file that `resolve` allows. Empty if there is none."""
        real = self.resolve(path, within)
        return text_of(real) if real else ""


def text_of(file: Path) -> str:
    """Empty if it cannot be read."""
    with suppress(UnreadableFileError):
        return decode(read_text_file(file.parent, file.name, MAX_BYTES))
    return ""


def readable_files(
    location: Path, language: Language, *, with_manifests: bool = False
) -> list[tuple[Path, str]]:
    """What may be shown of a module: its typings if it has any, or else its source."""
    manifests = tuple(name for name in language.manifests if with_manifests and "*" not in name)
    listed = files_in(location, language.extensions + manifests)
    files = [(file, path) for file, path in listed if not is_secret(path)]
    if any(file.name.endswith(_TYPINGS) for file, _ in files):
        return [(file, path) for file, path in files if file.name.endswith(_TYPINGS + manifests)]
    return files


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
