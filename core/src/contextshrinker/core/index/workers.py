"""Worker processes, for all that is heavy or can crash: grammars, the resolver, Kùzu's writer."""

import os
import pickle
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar, cast

from contextshrinker.core.errors import ContextShrinkerError, WorkerLostError
from contextshrinker.core.index.launch import launch

Item = TypeVar("Item")
Result = TypeVar("Result")

FILE_SECONDS = 60  # for a batch of files, and then for each file of a batch that ran out of it
_QUICK_SECONDS = 60
SMALLEST_BATCH = 8  # fewer files are not worth another worker
_SMALLEST_LAST_BATCH = 3  # while one worker does it, the others wait
_MOST_WORKERS = 16  # each holds its own copy of the most used facts


class _Worker:
    def __init__(self) -> None:
        requests, replies, lifeline = os.pipe(), os.pipe(), os.pipe()
        self._requests = os.fdopen(requests[1], "wb")
        self._replies = os.fdopen(replies[0], "rb")
        # On Linux, the closing of this pipe ends the worker even inside a call that never returns.
        self._lifeline = os.fdopen(lifeline[1], "wb")
        theirs = requests[0], replies[1], lifeline[0]
        try:
            self._process = launch(*theirs)
        finally:
            for pipe in theirs:
                os.close(pipe)
        self._job: bytes | None = None
        self.posted = 0  # jobs whose replies are yet to be read

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def ready(self) -> bool:
        return self._job is not None and self.alive

    def call(self, job: bytes, batch: Sequence[Any], seconds: float) -> Any:
        self.send(job, batch, seconds)
        return self.receive()

    def post(self, job: bytes) -> None:
        """Give the worker a job whose result nobody waits for."""
        self._write(job, (), _QUICK_SECONDS)
        self._job = self._job and job
        self.posted += 1

    def send(self, job: bytes, batch: Sequence[Any], seconds: float) -> None:
        if self._job is None and not self._replies.read(1):
            self.close()
            raise ContextShrinkerError(
                f"A worker process ({sys.executable}) did not start. Run the command again, "
                "and reinstall contextshrinker if that does not help."
            )
        while self.posted:
            self.posted -= 1
            self.receive()
        # A job is sent once, so that it can keep what it learns from one batch to the next.
        self._write(None if job is self._job else job, batch, seconds)
        self._job = job

    def _write(self, job: bytes | None, batch: Sequence[Any], seconds: float) -> None:
        self._deadline = time.monotonic() + seconds, seconds
        with suppress(OSError, ValueError):  # it has died, as `receive` will find
            pickle.dump((job, batch, seconds), self._requests)
            self._requests.flush()

    def receive(self) -> Any:
        try:
            result, error = pickle.load(self._replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            deadline, seconds = self._deadline
            cause = f"took more than {seconds:g} s" if time.monotonic() >= deadline else "crashed"
            result, error = None, WorkerLostError(f"the worker process {cause}")
        if error:
            self.close()  # whatever failed may have left it in a bad state
            raise error
        return result

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in (self._requests, self._replies, self._lifeline):
            with suppress(OSError):
                pipe.close()


class Workers:
    """A pool that grows on demand. One thread at a time gives it work."""

    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._ending: list[_Worker] = []
        self._entrusted: _Worker | None = None
        self._closed = False

    def start(self, count: int) -> None:
        """Have this many workers on their way, without waiting for them."""
        if self._closed:
            raise ContextShrinkerError("The project is closed.")
        self._workers = [worker for worker in self._workers if worker.alive]
        self._workers += [_Worker() for _ in range(min(count, cores()) - len(self._workers))]

    def start_ahead(self, *warm_ups: Callable[[Sequence[object]], None]) -> None:
        """Start an empty pool with a job for each worker. The first is the one that `run` uses."""
        if not self._workers:
            self.start(2)
            for worker, warm_up in zip(self._workers, warm_ups, strict=False):
                worker.post(pickle.dumps(warm_up))

    def entrust(self, job: Callable[[Sequence[object]], None]) -> None:
        """Give a job to the last worker without waiting for it. That worker outlasts the rest."""
        self.start(1)
        self._entrusted = self._workers[-1]
        self._entrusted.post(pickle.dumps(job))

    def __len__(self) -> int:
        return len(self._workers)

    def shrink(self, count: int) -> None:
        """End the others. Giving back their memory takes a while, so they are waited for later."""
        self._workers.sort(key=lambda worker: worker is not self._entrusted)
        spare, self._workers = self._workers[count:], self._workers[:count]
        ended, self._ending = self._ending, spare
        for worker in spare:
            worker.kill()
        for worker in ended:
            worker.close()

    def close(self) -> None:
        self._closed = True
        self.shrink(0)
        self.shrink(0)  # which waits for those

    def run(
        self,
        job: Callable[[Sequence[Item]], Result],
        items: Sequence[Item],
        seconds: float,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Result:
        """Give all the items to one worker, while this thread does what else it has to."""
        self.start(1)
        return cast(Result, self._exchange(pickle.dumps(job), items, seconds, meanwhile)[0])

    def beside(self, job: bytes, own_part: Callable[[], Result]) -> tuple[Any, Result] | None:
        """Run a pickled job while this thread does its own part. None if no worker is ready."""
        if not (self._workers and self._workers[0].ready and cores() > 1):
            return None
        return self._exchange(job, (), _QUICK_SECONDS, own_part)

    def _exchange(
        self, job: bytes, items: Sequence[Any], seconds: float, own_part: Callable[[], Result]
    ) -> tuple[Any, Result]:
        worker = self._workers[0]
        try:
            worker.send(job, items, seconds)
            own = own_part()
            return worker.receive(), own
        except BaseException:
            self.shrink(0)  # its late reply would be taken for that of the next job
            raise

    def run_among(
        self, task: Callable[[], Result], others: Sequence[Callable[[], object]], seconds: float
    ) -> Result:
        """Start one job at once, and share some others out over the remaining cores."""
        for (done,), outcome in self.map(perform, [task, *others], 1, seconds, retry=False):
            if isinstance(outcome, WorkerLostError):
                raise outcome
            if done is task:
                result = cast(Result, outcome[0])
        return result

    def map(
        self,
        job: Callable[[Sequence[Item]], Result],
        items: Sequence[Item],
        largest: int,
        seconds: float,
        retry: bool = True,
    ) -> Iterator[tuple[Sequence[Item], Result | WorkerLostError]]:
        """Run batches on all cores, in any order. One that loses its worker is tried by item."""
        waiting = _batches(items, largest)
        pickled = pickle.dumps(job)
        outcomes: SimpleQueue[tuple[_Worker, Sequence[Item], Any]] = SimpleQueue()
        busy: set[_Worker] = set()
        suspects: set[Item] = set()

        def attend(worker: _Worker, batch: Sequence[Item]) -> None:
            try:
                outcomes.put((worker, batch, worker.call(pickled, batch, seconds)))
            except Exception as error:
                outcomes.put((worker, batch, error))

        try:
            while waiting or busy:
                self.start(len(waiting) + len(busy))
                numbered = list(enumerate(self._workers))
                # A lone batch leaves a worker to its warm-up, and the first is `run`'s.
                for number, worker in sorted(numbered, key=lambda p: (p[1].posted, -p[0])):
                    if waiting and worker not in busy:
                        busy.add(worker)
                        # From opposite ends, so that a worker stays among files that it knows.
                        task = worker, waiting.pop() if number % 2 else waiting.popleft()
                        threading.Thread(target=attend, args=task, daemon=True).start()
                worker, batch, outcome = outcomes.get()
                busy.remove(worker)
                lost = isinstance(outcome, WorkerLostError)
                if lost and retry and batch[0] not in suspects:
                    suspects.update(batch)
                    waiting.extend([item] for item in batch)
                elif isinstance(outcome, Exception) and not lost:
                    raise outcome
                else:
                    yield batch, outcome
        finally:
            for worker in busy:
                worker.close()


def _batches(items: Sequence[Item], largest: int) -> deque[Sequence[Item]]:
    """Large at the ends, where work starts, and small in the middle, so that all finish at once."""
    ends: tuple[list[Sequence[Item]], ...] = [], []
    start, end = 0, len(items)
    least = SMALLEST_BATCH if len(items) <= SMALLEST_BATCH else _SMALLEST_LAST_BATCH
    while start < end:
        size = min(largest, end - start, max(least, (end - start) // (3 * cores())))
        if len(ends[0]) == len(ends[1]):
            ends[0].append(items[start : start + size])
            start += size
        else:
            ends[1].append(items[end - size : end])
            end -= size
    return deque([*ends[0], *reversed(ends[1])])


def perform(tasks: Sequence[Callable[[], Result]]) -> list[Result]:
    """The job whose items are jobs themselves."""
    return [task() for task in tasks]


@cache
def cores() -> int:
    """The processors that this process may use, within a container's quota."""
    count = os.cpu_count() or 1
    if sys.platform == "linux":
        count = len(os.sched_getaffinity(0))
        with suppress(OSError, ValueError):
            quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_bytes().split())
            count = min(count, -(-quota // period))
    return min(count, _MOST_WORKERS)
