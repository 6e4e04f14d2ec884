"""The copy of the source that a server sees, and the translation of positions to and from it."""

import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from lsprotocol import types

from contextshrinker.core import text
from contextshrinker.core.dependencies import files_in
from contextshrinker.core.errors import UnreadableFileError
from contextshrinker.core.language import Language
from contextshrinker.core.long_paths import unlimited
from contextshrinker.core.lsp.answers import Definition, Site
from contextshrinker.core.workspace.kinds import read_source

_IDENTIFIER = re.compile(r"[#$\w]*")
_ESCAPED_DRIVE = re.compile(r"^(/[A-Za-z])%3[Aa]")  # which `url2pathname` takes for a folder
_LONGEST_NAME = 255  # of a file, in bytes
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Mirror:
    """Holds each source file as clean UTF-8, so that a server counts lines and columns as we do.

    Of a file that is only in part in the language, such as `Page.vue`, the server is asked about a
    second copy. That has the `embedded_ending` after its name, and blanks for all but the regions.
    """

    def __init__(self, root: Path, language: Language, folder: Path, embedded_ending: str) -> None:
        self.folder = folder
        self.sources: dict[str, str] = {}
        self.manifests: dict[str, str] = {}
        self._root = root
        self._language = language
        self._embedded_ending = embedded_ending
        self._embedded: set[str] = set()
        self._versions: dict[str, object] = {}
        self._lines: dict[str, list[str]] = {}
        self._paths: dict[str, str | None] = {}
        folder.mkdir()

    def update(self, files: Mapping[str, object]) -> dict[str, types.FileChangeType]:
        """Copy the files whose version is new and delete those that are gone. Give the changes."""
        changes = {path: self._delete(path) for path in self._versions.keys() - files.keys()}
        for path, version in files.items():
            if path not in self._versions or self._versions[path] != version:
                try:
                    content = text.decode(read_source(self._root, path))
                except UnreadableFileError:  # it went after it was listed
                    changes[path] = self._delete(path)
                else:
                    changes[path] = self._write(path, content)
                    self._versions[path] = version
        self._paths.clear()
        self._lines.clear()
        return {path: change for path, change in changes.items() if change}

    def uri(self, path: str) -> str:
        ending = self._embedded_ending if path in self._embedded else ""
        return (self.folder / f"{path}{ending}").as_uri()

    def position(self, site: Site) -> types.Position | None:
        """The site in UTF-16 units, or None if the file has no such line."""
        line = self._line(site.path, site.line - 1)
        if line is None:
            return None
        before = line.encode()[: site.column].decode(errors="ignore")
        return types.Position(site.line - 1, len(before.encode("utf-16-le")) // 2)

    def path(self, uri: str) -> str | None:
        """The workspace path of a URI, or None if it lies outside the copy."""
        if uri not in self._paths:
            parts = urlsplit(uri)
            file = Path(url2pathname(_ESCAPED_DRIVE.sub(r"\1:", parts.path)))
            inside = parts.scheme == "file" and file.is_relative_to(self.folder)
            path = file.relative_to(self.folder).as_posix() if inside else ""
            if (host := path.removesuffix(self._embedded_ending)) in self._embedded:
                path = host
            self._paths[uri] = path if path in self.sources else None  # the rest are libraries
        return self._paths[uri]

    def definition(self, path: str, start: types.Position) -> Definition | None:
        line = self._line(path, start.line)
        if line is None:
            return None
        before = line.encode("utf-16-le")[: start.character * 2].decode(
            "utf-16-le", errors="ignore"
        )
        name = _IDENTIFIER.match(line, len(before))
        return Definition(path, start.line + 1, name[0] if name else "", len(before.encode()))

    def is_bare(self, site: Site) -> bool:
        """Whether a name is written by itself, and not as a member."""
        line = self._line(site.path, site.line - 1) or ""
        return not line.encode()[: site.column].endswith(b".")

    def _line(self, path: str, index: int) -> str | None:
        if path not in self._lines:
            self._lines[path] = self.sources[path].split("\n") if path in self.sources else []
        return self._lines[path][index] if 0 <= index < len(self._lines[path]) else None

    def _write(self, path: str, content: str) -> types.FileChangeType | None:
        if self._language.is_manifest(path, content):
            self.manifests[path] = content
        if not path.endswith(self._language.extensions):
            return None
        is_new = path not in self.sources
        write(self.folder / path, content)
        if (regions := self._regions(path, content)) is not None:
            content = _only(regions, content)
            self._embedded.add(path)
            write(self.folder / f"{path}{self._embedded_ending}", content)
        self.sources[path] = content
        return types.FileChangeType.Created if is_new else types.FileChangeType.Changed

    def _regions(self, path: str, content: str) -> list[tuple[int, int]] | None:
        if not self._embedded_ending or not self._language.regions:
            return None
        if len(f"{path.rpartition('/')[2]}{self._embedded_ending}".encode()) > _LONGEST_NAME:
            return None
        return self._language.regions(path, content.encode())

    def _delete(self, path: str) -> types.FileChangeType | None:
        self._versions.pop(path, None)
        self.manifests.pop(path, None)
        if self.sources.pop(path, None) is None:
            return None
        unlimited(self.folder / path).unlink()
        if path in self._embedded:
            unlimited(self.folder / f"{path}{self._embedded_ending}").unlink()
        return types.FileChangeType.Deleted


def _only(regions: list[tuple[int, int]], content: str) -> str:
    """The text with blanks around its regions, in which each byte keeps its line and column."""
    source = content.encode()
    kept = bytearray(source.translate(_BLANKS))
    for start, end in regions:
        kept[start:end] = source[start:end]
    return kept.decode()


def copy_libraries(libraries: Mapping[Path, Path], endings: tuple[str, ...]) -> None:
    """A copy, unlike a link, can be neither written through nor followed out of its package."""
    for place, location in libraries.items():
        target, folders = unlimited(place), set()
        for file, path in files_in(location, endings):
            if (folder := (target / path).parent) not in folders:
                folders.add(folder)
                folder.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError, PermissionError):  # it may be being upgraded
                shutil.copyfile(file, target / path, follow_symlinks=False)


def write(file: Path, content: str) -> None:
    file = unlimited(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode(errors="surrogateescape"))
