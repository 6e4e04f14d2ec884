"""Starts a worker process: as a copy of this one where that is safe, and otherwise afresh.

`multiprocessing` would either fork a process that has threads, or run the user's script again.
"""

import gc
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Protocol


class Process(Protocol):
    def poll(self) -> int | None: ...
    def kill(self) -> None: ...
    def wait(self) -> int: ...


def launch(requests: int, replies: int, lifeline: int) -> Process:
    """Start a worker on these ends of three pipes. The caller closes its own copies."""
    path = [os.path.abspath(each) for each in sys.path]
    elsewhere = Path(sys.executable).anchor  # the working directory may be the repository
    if sys.platform == "linux" and _is_alone():
        return _Fork((requests, replies, lifeline), path, elsewhere)
    import subprocess

    passed = [lifeline] if sys.platform == "linux" else []
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "contextshrinker.core.index.worker", *map(str, passed)],
        stdin=requests,
        stdout=replies,
        pass_fds=passed,
        cwd=elsewhere,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path)},
    )


def _is_alone() -> bool:
    """Whether this is the only thread, those of native libraries included."""
    with suppress(OSError):
        return len(os.listdir("/proc/self/task")) == 1
    return False


if sys.platform == "linux":

    class _Fork:
        """A copy needs no imports of its own, which are a quarter of a small project's index."""

        def __init__(self, pipes: tuple[int, int, int], path: list[str], folder: str) -> None:
            from contextshrinker.core.index import worker

            self._status: int | None = None
            self._pid = os.fork()
            if self._pid == 0:
                try:
                    gc.freeze()  # a collected file of the parent's would close one of ours
                    sys.path[:] = path
                    os.chdir(folder)
                    for number, pipe in zip((0, 1, 3), pipes, strict=True):
                        os.dup2(pipe, number)
                    os.closerange(4, os.sysconf("SC_OPEN_MAX"))  # the writer's lock is among them
                    sys.stdout = sys.stderr = os.fdopen(2, "w", 1, "utf-8", "replace")
                    worker.serve(3)
                finally:
                    os._exit(1)

        def poll(self) -> int | None:
            return self._reap(os.WNOHANG)

        def kill(self) -> None:
            if self.poll() is None:
                os.kill(self._pid, signal.SIGKILL)

        def wait(self) -> int:
            return self._reap(0) or 0

        def _reap(self, options: int) -> int | None:
            if self._status is None:
                try:
                    ended, status = os.waitpid(self._pid, options)
                except ChildProcessError:  # another thread has just reaped it
                    ended, status = self._pid, 0
                self._status = status if ended else self._status
            return self._status
