"""The ways in which the store fails, and what a user can do about each."""

import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from contextshrinker.core.errors import ContextShrinkerError

_LITTLE_ROOM = 100 << 20
_FULL = "Free some disk space, or put the index elsewhere with --db DIR."
_ELSEWHERE = "Put the index elsewhere with --db DIR."
# Kùzu and SQLite pass the system's errors on only as text.
_REMEDIES = {
    "no space|disk is full|not enough space|quota": _FULL,
    "mmap|allocate|bad_alloc|memoryerror|new thread": (
        "There is too little memory or address space: see `ulimit -v`."
    ),
    "too many open files": "Raise the limit on open files: see `ulimit -n`.",
    "file too large": "Raise the limit on a file's size: see `ulimit -f`.",
    "too long|path not found": "Name a folder with a short, plain path with --db DIR.",
    "denied|not permitted|read-?only": "Name a folder that you can write with --db DIR.",
}


class DamagedIndexError(ContextShrinkerError):
    """Part of the index is missing or is not what we wrote. The cure is to build it again."""


def unwritable(folder: Path, cause: object) -> ContextShrinkerError:
    return ContextShrinkerError(
        f"Cannot write the index in {folder}: {str(cause).rstrip('.')}. {_remedy(folder, cause)}"
    )


def unopenable(cause: Exception) -> ContextShrinkerError:
    """Why Kùzu cannot open a graph. Building it again cures damage, but no limit."""
    if remedy := _named_remedy(cause):
        return ContextShrinkerError(f"Cannot open the index's graph: {cause} {remedy}")
    return DamagedIndexError(f"Cannot open the index's graph: {cause}")


def _named_remedy(cause: object) -> str:
    remedies = (text for signs, text in _REMEDIES.items() if re.search(signs, str(cause), re.I))
    return next(remedies, "")


def _remedy(folder: Path, cause: object) -> str:
    """A crash names no cause, so then the disk and the limits are looked at."""
    if remedy := _named_remedy(cause):
        return remedy
    with suppress(OSError):
        if shutil.disk_usage(folder).free < _LITTLE_ROOM:
            return _FULL
    if limits := _limits():
        return f"This process is limited in {' and '.join(limits)}."
    return _ELSEWHERE


def _limits() -> list[str]:
    """The limits that are set lower than is usual."""
    if sys.platform == "win32":
        return []
    import resource

    usual = {
        "address space (`ulimit -v`)": (resource.RLIMIT_AS, 1 << 40),
        "a file's size (`ulimit -f`)": (resource.RLIMIT_FSIZE, 1 << 40),
        "open files (`ulimit -n`)": (resource.RLIMIT_NOFILE, 256),
    }
    return [
        name for name, (limit, least) in usual.items() if 0 <= resource.getrlimit(limit)[0] < least
    ]
