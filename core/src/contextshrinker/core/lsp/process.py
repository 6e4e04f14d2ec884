"""One child process with a scratch folder. Neither outlives us."""

import os
import shutil
import subprocess
import sys
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from contextshrinker.core import text
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.long_paths import unlimited

_GUARD = Path(__file__).with_name("guard.py")
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class ServerError(ContextShrinkerError):
    """A language server cannot be installed or used."""

    def __init__(self, reason: str, remedy: str = "") -> None:
        super().__init__(reason)
        self.remedy = remedy


class GuardedProcess:
    """Makes a folder under `parent`, in which `start` can then run one program."""

    def __init__(self, parent: Path) -> None:
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        sweep(parent)
        self.folder = parent.resolve() / uuid.uuid4().hex[:12]
        self._lock = FileLock(self.folder.with_suffix(".lock"), thread_local=False)
        self._lock.acquire()
        self._child: subprocess.Popen[bytes] | None = None
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", _GUARD, unlimited(self.folder)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            cwd=Path(sys.executable).anchor,
            start_new_session=True,  # a signal to our whole group must not reach it
            creationflags=_NO_WINDOW,
        )
        self.home = self.folder / "home"
        self.home.mkdir(parents=True)

    def start(
        self, command: Sequence[str | Path], environment: Mapping[str, str], *, nice: bool = False
    ) -> subprocess.Popen[bytes]:
        """Run the program in `home`, with pipes for its input and output."""
        below_normal = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
        with (self.folder / "log").open("wb") as log:
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=self.home,
                env=environment,
                start_new_session=True,
                creationflags=_NO_WINDOW | (below_normal if nice else 0),
            )
        assert self._guard.stdin
        self._guard.stdin.write(b"%d\n" % self._child.pid)
        if nice and sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PGRP, self._child.pid, 10)
        return self._child

    def last_words(self) -> str:
        """The last line that the program wrote to its standard error."""
        try:
            lines = text.decode((self.folder / "log").read_bytes()).strip().splitlines()
        except OSError:
            return ""
        return lines[-1].strip()[:300] if lines else ""

    def close(self) -> None:
        """Kill the program and its children, and delete the folder."""
        self._guard.communicate(b"\n")
        if self._child:
            self._child.kill()
            self._child.wait()
        self._lock.release()
        sweep(self.folder.parent)


def sweep(parent: Path) -> int:
    """Delete the folders that no live process holds, as after a power cut. Count the others."""
    held = 0
    for lock in parent.glob("*.lock"):
        try:
            with FileLock(lock, timeout=0):
                shutil.rmtree(unlimited(lock.with_suffix("")), ignore_errors=True)
                with suppress(OSError):
                    lock.unlink()
        except Timeout:
            held += 1
    return held


def search_path(root: Path) -> str:
    """The user's PATH without the folders through which a repository could supply a program."""
    folders = [each for each in map(Path, os.get_exec_path()) if each.is_absolute()]
    return os.pathsep.join(str(each) for each in folders if not is_inside(each, root))


def is_inside(path: Path, root: Path) -> bool:
    return path.resolve().is_relative_to(root.resolve())
