"""Which ports a project's dashboard takes, and on which it is running now."""

import hashlib
import os
import re
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from contextshrinker.core.workspace.folders import cache_dir

HOST = "127.0.0.1"
_USUAL_PORT = 3333
_OTHER_PORTS = 999
_ANY_PORT = 0


def url(port: int) -> str:
    return f"http://{HOST}:{port}/"


def ports(root: Path) -> tuple[int, ...]:
    """The ports to try. The second is the same each time, so a bookmark keeps working."""
    return _USUAL_PORT, _USUAL_PORT + 1 + int(identity(root), 16) % _OTHER_PORTS, _ANY_PORT


def claim(root: Path, port: int) -> BaseFileLock:
    """The lock that a dashboard holds while it runs. The system frees it however that ends."""
    return FileLock(_folder(identity(root)) / f"{port}.lock", thread_local=False)


def running(root: Path) -> list[int]:
    return ports_of(identity(root))


def ports_of(project: str) -> list[int]:
    """Where the project with this `identity` is served now. A page may have sent any text."""
    found = []
    for lock in _folder(project).glob("*.lock") if re.fullmatch("[0-9a-f]{16}", project) else ():
        try:
            with FileLock(lock).acquire(blocking=False):
                pass
        except Timeout:
            found.append(int(lock.stem))
    return sorted(found)


def _folder(project: str) -> Path:
    return cache_dir() / "dashboards" / project


def identity(root: Path) -> str:
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
