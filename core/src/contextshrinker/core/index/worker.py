"""The program of one worker process: run each job that comes down the pipe, and reply."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO

from contextshrinker.core.errors import ContextShrinkerError, WorkerLostError
from contextshrinker.core.registry import describe, installed

_LULL_SECONDS = 0.5
_MOST_RETIRED = 12  # jobs, when they come with no lull
_STACK_SLOTS = 1 << 16


def serve(lifeline: int | None) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2 if sys.stderr else nowhere, 1)  # what a plugin prints must not reach the pipe
    os.umask(0o077)  # the index quotes files that other users may not read
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    if sys.platform == "linux" and lifeline:
        import fcntl

        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)  # SIGIO, when the parent goes
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()

    gc.disable()  # jobs build millions of objects, and collect when they know some have died
    installed()
    gc.freeze()
    reply, job = b"!", None
    retired: list[object] = []
    while True:
        try:
            replies.write(reply)
            replies.flush()
        except OSError:
            os._exit(0)
        try:
            pickled, batch, seconds = inbox.get(timeout=_LULL_SECONDS if retired else None)
        except Empty:  # freeing a linker is slow, so it is done in a lull
            retired.clear()
            gc.collect()
            pickled, batch, seconds = inbox.get()
        if pickled:
            retired.append(job)
            job = pickle.loads(pickled)
        if len(retired) > _MOST_RETIRED:
            retired.clear()
            gc.collect()
        # This timer needs no lock on the interpreter, so it also ends a loop inside a grammar.
        faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
        reply = pickle.dumps(_attempt(job, batch))
        faulthandler.cancel_dump_traceback_later()


# CPython keeps frames in chunks of 16 kB, and maps and unmaps one each time that a recursion
# crosses an edge. This frame gets a chunk of twice its size, whose rest serves all deeper ones.
serve.__code__ = serve.__code__.replace(co_stacksize=_STACK_SLOTS)


def _listen(requests: BinaryIO, inbox: SimpleQueue[Any]) -> None:
    """The pipe closes however the parent ends, and then so does this process, even in mid-job."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def _attempt(job: Any, batch: Any) -> tuple[Any, Exception | None]:
    try:
        return job(batch), None
    except (ContextShrinkerError, OSError) as error:
        return None, error
    except Exception as error:
        return None, WorkerLostError(describe(error))


if __name__ == "__main__":
    serve(int(sys.argv[1]) if sys.argv[1:] else None)
