"""Finds the installed plugins.

Reading every package's metadata would be a third of a short command's time, so the result is kept
until something is installed, upgraded or removed. Each of those changes a folder of `sys.path`.
"""

import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import msgspec

from contextshrinker.core.hookspecs import PROJECT
from contextshrinker.core.workspace.folders import cache_dir
from contextshrinker.core.workspace.stamps import outdated, stamp


class EntryPoint(msgspec.Struct, frozen=True):
    name: str
    target: str  # `module`, or `module:object`
    version: str
    release: str  # that version, and those of what the plugin requires, such as its grammar


class _Found(msgspec.Struct):
    search_path: list[str]
    stamps: dict[str, int]
    entry_points: list[EntryPoint]


def entry_points() -> list[EntryPoint]:
    search_path = [os.path.abspath(folder) for folder in sys.path]
    kept = cache_dir() / "plugins" / f"{crc32(os.fsencode(sys.prefix)):08x}"
    with suppress(OSError, msgspec.DecodeError, UnicodeError):
        found = msgspec.msgpack.decode(kept.read_bytes(), type=_Found)
        if found.search_path == search_path and not outdated(kept.parent, found.stamps):
            return found.entry_points
    found = _Found(search_path, _stamps(search_path), _read_entry_points())
    with suppress(OSError, UnicodeError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(msgspec.msgpack.encode(found))
    return found.entry_points


def _stamps(folders: list[str]) -> dict[str, int]:
    """Unlike an installer, setuptools rewrites the metadata of a checkout in place."""
    rewritten = [str(file) for folder in folders for file in Path(folder).glob("*.egg-info/*")]
    now = time.time_ns()
    return {path: stamp(path, now) for path in (*folders, *rewritten)}


def _read_entry_points() -> list[EntryPoint]:
    from importlib import metadata

    def version_of(requirement: str) -> str:
        with suppress(metadata.PackageNotFoundError):
            return metadata.version(re.split(r"[^\w.-]", requirement, maxsplit=1)[0])
        return ""

    found = []
    for entry in sorted(metadata.entry_points(group=PROJECT)):
        version, requires = (entry.dist.version, entry.dist.requires) if entry.dist else ("", None)
        target = f"{entry.module}:{entry.attr}" if entry.attr else entry.module
        release = " ".join([version, *map(version_of, requires or ())])
        found.append(EntryPoint(entry.name, target, version, release))
    return found
