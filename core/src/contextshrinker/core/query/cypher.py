"""Runs a user's Cypher in a process of its own, and ends it at the limits of time and memory."""

import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress

from contextshrinker.core.cancellation import stop_if_cancelled
from contextshrinker.core.errors import ContextShrinkerError, WorkerLostError
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.index.workers import Workers
from contextshrinker.core.store.cypher import Ask, QueryResult, guarded

SECONDS = 10
MEMORY_BYTES = 1 << 30
MOST_ROWS = 100_000
_START_SECONDS = 60
_WATCH_SECONDS = 0.02


def run_cypher(snapshot: Snapshot, cypher: str, limit: int | None) -> QueryResult:
    import psutil

    rows = min(max(MOST_ROWS if limit is None else limit, 0), MOST_ROWS)
    job = Ask(snapshot.folder.verified(snapshot.manifest.graph), guarded(cypher), rows)
    # The worker is ended first on the way out, which frees the thread that waits for it.
    with ThreadPoolExecutor(1) as waiter, closing(Workers()) as workers:
        process = psutil.Process(workers.run(_process_id, (), _START_SECONDS))
        deadline = time.monotonic() + SECONDS
        answer = waiter.submit(workers.run, job, (), 2 * SECONDS)
        while not wait([answer], _WATCH_SECONDS).done:
            stop_if_cancelled()
            if time.monotonic() > deadline:
                raise _stopped(f"it took more than {SECONDS:g} s")
            with suppress(psutil.Error):
                if process.memory_info().rss > MEMORY_BYTES:
                    raise _stopped(f"it needs more than {MEMORY_BYTES >> 20:,} MB of memory")
        try:
            return answer.result()
        except WorkerLostError as error:
            raise _stopped(str(error)) from error


def _process_id(_: Sequence[object]) -> int:
    return os.getpid()


def _stopped(reason: str) -> ContextShrinkerError:
    return ContextShrinkerError(
        f"The query was stopped: {reason}. Start from one symbol, or match fewer or shorter paths."
    )
