"""What a jar offers: its packages, and the text of their types."""

import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from attrs import frozen

from contextshrinker_java.dependencies.outlines import outlines

_LARGEST_ENTRY = 2_000_000  # bytes
_UNREADABLE = OSError, BadZipFile, zlib.error


@frozen(slots=False)
class JarModules(Mapping[str, Path]):
    """A jar's outermost packages. A project has hundreds of jars, so each is opened on demand."""

    classes: Path
    shown: Path  # the jar of its sources, if that was downloaded too

    @cached_property
    def _locations(self) -> dict[str, Path]:
        with suppress(*_UNREADABLE), ZipFile(self.classes) as archive:
            files = (name for name in archive.namelist() if name.endswith(".class"))
            packages = {name.rpartition("/")[0].replace("/", ".") for name in files} - {""}
            outermost = {name for name in packages if name.rpartition(".")[0] not in packages}
            return {name: self.shown for name in sorted(outermost) if "-" not in name}
        return {}

    def __getitem__(self, name: str) -> Path:
        return self._locations[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._locations)

    def __len__(self) -> int:
        return len(self._locations)


def unpack(jar: Path) -> Iterator[tuple[str, str]]:
    """The sources in a jar, or else outlines of its classes."""
    with suppress(*_UNREADABLE), ZipFile(jar) as archive:
        names = [
            entry.filename for entry in archive.infolist() if entry.file_size <= _LARGEST_ENTRY
        ]
        if not jar.name.endswith("-sources.jar"):
            classes = (name for name in names if name.endswith(".class") and "-" not in name)
            yield from outlines(map(archive.read, classes))
            return
        for name in names:
            if name.endswith((".java", ".kt")):
                text = archive.read(name).decode("utf-8-sig", errors="replace")
                yield name, re.sub("\r\n?", "\n", text)
