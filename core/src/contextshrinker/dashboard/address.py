"""Which ports a project's dashboard takes, and on which it is running now."""

import hashlib
import os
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
    return _USUAL_PORT, _USUAL_PORT + 1 + int(_digest(root), 16) % _OTHER_PORTS, _ANY_PORT


def claim(root: Path, port: int) -> BaseFileLock:
    """The lock that a dashboard holds while it runs. The system frees it however that ends."""
    return FileLock(_folder(root) / f"{port}.lock", thread_local=False)


def running(root: Path) -> list[int]:
    found = []
    for port in sorted(int(p.stem) for p in _folder(root).glob("*.lock") if p.stem.isdecimal()):
        try:
            with claim(root, port).acquire(blocking=False):
                pass
        except Timeout:
            found.append(port)
    return found


def _folder(root: Path) -> Path:
    return cache_dir() / "dashboards" / _digest(root)


def _digest(root: Path) -> str:
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
