"""A lock between processes that names its holder, and that nobody waits for without end."""

import os
import time
from contextlib import suppress
from pathlib import Path

from contextshrinker.core.errors import ContextShrinkerError

SUSPENDED_SECONDS = 3
_LONGEST_SECONDS = 3600  # for a holder that cannot be seen, as in a container that is paused


class LockHeldError(ContextShrinkerError):
    """Another process holds a lock, and shows no sign of giving it up."""


class ProcessLock:
    """Serves one wait and one hold. The system frees the lock if its holder dies."""

    def __init__(self, path: Path) -> None:
        from filelock import FileLock

        self._lock = FileLock(path)
        self._holder_file = path.with_suffix(".holder")
        self._waiting_since = self._holder_ran_at = time.monotonic()

    def acquire(self) -> bool:
        """Try for a moment, so that the caller can report or give up between tries."""
        from filelock import Timeout

        try:
            self._lock.acquire(timeout=0.2, poll_interval=0.005)
        except Timeout:
            self._check_holder()
            return False
        with suppress(OSError):  # it only serves messages
            self._holder_file.unlink(missing_ok=True)
            with self._holder_file.open("xb", buffering=0) as file:
                file.write(b"%d" % os.getpid())
        return True

    def release(self) -> None:
        if self._lock.is_locked:
            with suppress(OSError):
                self._holder_file.unlink()
            self._lock.release()

    @property
    def holder(self) -> str:
        process_id = self._holder_id()
        return f"process {process_id}" if process_id else "another process"

    def _holder_id(self) -> int | None:
        with suppress(OSError, ValueError):
            return int(self._holder_file.read_bytes())
        return None

    def _check_holder(self) -> None:
        now = time.monotonic()
        if not _is_suspended(self._holder_id()):
            self._holder_ran_at = now
        if now - self._holder_ran_at >= SUSPENDED_SECONDS:
            raise LockHeldError(
                f"{self._lock.lock_file} is held by {self.holder}, which is suspended. "
                "Resume it (`fg` in its terminal) or end it, and ask again."
            )
        if now - self._waiting_since > _LONGEST_SECONDS:
            raise LockHeldError(
                f"{self._lock.lock_file} has been held by {self.holder} for an hour. "
                "End it if it is stuck, and ask again."
            )


def _is_suspended(process_id: int | None) -> bool:
    import psutil

    with suppress(psutil.Error, ValueError, OverflowError):
        stopped = psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP
        return process_id is not None and psutil.Process(process_id).status() in stopped
    return False
