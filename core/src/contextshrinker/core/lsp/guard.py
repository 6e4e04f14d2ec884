"""A script that cleans up after its parent, even one that was killed outright.

It reads a process ID, waits for one more line or the end of its input, then kills that process with
all that it started and deletes the folder given as its argument.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable

if sys.platform == "win32":
    import ctypes
    import threading
    from ctypes.wintypes import HANDLE

    _RIGHTS = 0x100101  # to wait for a process, to put it in a job, and to end it

    def killer_of(pid: int) -> Callable[[], None]:
        """Windows forgets whose child an orphan was, unless both are in a job."""
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = HANDLE
        job = HANDLE(kernel.CreateJobObjectW(None, None))
        process = HANDLE(kernel.OpenProcess(_RIGHTS, False, pid))
        kernel.AssignProcessToJobObject(job, process)

        def end_orphans() -> None:  # they would hold the pipes open, and hide a crash
            if kernel.WaitForSingleObject(process, -1) == 0:
                kernel.TerminateJobObject(job, 1)

        def kill() -> None:
            # A child that was started before the job was made is only found through its parent.
            taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
            subprocess.run([taskkill, "/T", "/F", "/PID", str(pid)], check=False)
            kernel.TerminateJobObject(job, 1)

        threading.Thread(target=end_orphans, daemon=True).start()
        return kill

else:

    def killer_of(pid: int) -> Callable[[], None]:
        def kill() -> None:
            with contextlib.suppress(OSError):
                os.killpg(pid, signal.SIGKILL)

        return kill


def main(folder: str) -> None:
    if pid := sys.stdin.readline().strip():
        kill = killer_of(int(pid))
        sys.stdin.readline()
        kill()
    for _ in range(20):  # a dying process may still hold or create files
        shutil.rmtree(folder, ignore_errors=True)
        if not os.path.exists(folder):
            return
        time.sleep(0.1)


if __name__ == "__main__":
    main(sys.argv[1])
