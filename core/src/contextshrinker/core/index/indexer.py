"""Gives the generation that matches the files on disk now, building it if nobody has."""

import os
import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from contextshrinker.core.errors import ContextShrinkerError, WorkerLostError
from contextshrinker.core.index import jobs
from contextshrinker.core.index.collector import seldom_collecting
from contextshrinker.core.index.inventory import Inventory
from contextshrinker.core.index.recipe import recipe
from contextshrinker.core.index.snapshot import FileChangedError, Snapshot
from contextshrinker.core.index.workers import FILE_SECONDS, Workers, cores
from contextshrinker.core.registry import installed
from contextshrinker.core.state import Progress
from contextshrinker.core.store.errors import DamagedIndexError
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.store.manifest import Entry, Manifest
from contextshrinker.core.workspace.scan import Scan, scan
from contextshrinker.core.workspace.stamps import UNSETTLED, outdated

if TYPE_CHECKING:
    from contextshrinker.core.index.build import Build

Answer = TypeVar("Answer")
Item = TypeVar("Item")

_ATTEMPTS = 5
_MANY_ITEMS = 200
_MANY_STAMPS = 1000  # fewer are checked sooner than they are shared out


class Indexer:
    """Safe for any number of threads, and beside any number of other processes."""

    def __init__(
        self, folder: IndexFolder, reindex: bool, on_progress: Callable[[Progress], None]
    ) -> None:
        self.folder = folder
        self.workers = Workers()  # for the holder of the writer's lock
        self.progress: Progress | None = None
        self.closed = threading.Event()
        self._reindex = reindex
        self._process_id = os.getpid()
        self.on_progress = on_progress
        self.inventory = Inventory()
        self.on_installation: Callable[[], None] = lambda: None
        self._snapshot: Snapshot | None = None
        self._is_edited = False
        self._halves: tuple[Scan, bytes, Scan] | None = None
        self._writer = threading.Lock()  # hands over between threads sooner than the file lock

    @seldom_collecting()
    def ask(self, question: Callable[[Snapshot], Answer]) -> Answer:
        """Answer from a fresh index. Start again if it turns out damaged, or a file moves on."""
        for _ in range(_ATTEMPTS):
            snapshot = self.current()
            try:
                return question(snapshot)
            except FileChangedError:
                continue
            except DamagedIndexError:
                with self.writing():
                    # Otherwise a later generation has swept away this one's files, which is fine.
                    if self.folder.generation() == snapshot.generation:
                        self._discard()
        return question(self.current())

    def current(self) -> Snapshot:
        snapshot = self._matching_files()
        if not outdated(self.folder.root, snapshot.manifest.environment):
            return snapshot
        self.amend(self._without_outdated_answers)
        self.annotate({})
        self.on_installation()
        return self._matching_files()

    def _without_outdated_answers(self, snapshot: Snapshot) -> dict[str, Entry]:
        """A package has been installed, upgraded or removed, so a server may answer otherwise."""
        answered = {path: entry for path, entry in snapshot.entries.items() if entry.overlay}
        fingerprints = {
            language: self.inventory.of(snapshot, language).fingerprint
            for language in {entry.language for entry in answered.values()}
        }
        return {
            path: replace(entry, overlay=None)
            for path, entry in answered.items()
            if entry.overlay and entry.overlay.dependencies != fingerprints[entry.language]
        }

    def _matching_files(self) -> Snapshot:
        self.check_open()
        self._check_root()
        snapshot = self.published()
        found = (self._shared_scan(snapshot.scan) or self.scan(snapshot)) if snapshot else None
        if snapshot and found and _same_files(found, snapshot.scan):
            snapshot.scan = found
            return snapshot
        if snapshot and found:
            self._start_workers(snapshot, found)
        with self.writing():
            if self._reindex:
                self._discard()
            latest = self.published()
            try:
                return self._refresh(latest, found if latest is snapshot else None)
            except DamagedIndexError:
                self._discard()
                return self._refresh(None, None)

    def _start_workers(self, snapshot: Snapshot, found: Scan) -> None:
        """They load what an edited file needs while this process goes for the writer's lock."""
        for path in found.changed_since(snapshot.scan):
            entry = snapshot.entries.get(path)
            if entry and entry.is_source and snapshot.unchanged(path) is None:
                with self._writer:
                    self.workers.start_ahead(
                        jobs.WarmUp([entry.language]), jobs.WarmUpReading(path)
                    )
                return

    def published(self) -> Snapshot | None:
        """The latest generation that this installation can use, however old its files are."""
        self._check_process()
        if self._reindex:
            return None
        snapshot = self._snapshot
        if snapshot and snapshot.generation == self.folder.generation():
            return snapshot
        stored = self.folder.read()
        if stored is None or stored[1].recipe != recipe(installed()):
            return None
        return self._adopt(*stored)

    def scan(self, snapshot: Snapshot | None) -> Scan:
        self._check_root()
        return scan(self.folder.root, installed(), snapshot.scan if snapshot else None)

    def changed(self, snapshot: Snapshot, found: Scan) -> set[str]:
        """The files that are new, or whose contents differ from what was indexed."""
        return {p for p in found.changed_since(snapshot.scan) if snapshot.unchanged(p) is None}

    def amend(self, change: Callable[[Snapshot], dict[str, Entry]]) -> None:
        """Publish a generation in which some entries are replaced."""
        with self.writing():
            if (snapshot := self.published()) and (entries := change(snapshot)):
                old = snapshot.manifest
                self._publish(
                    self._build(old).write(old.recipe, snapshot.scan, old.entries | entries)
                )

    def annotate(self, notes: dict[str, str]) -> None:
        """Record how second passes have ended, and the state of the dependencies that they saw."""
        with self.writing():
            if snapshot := self.published():
                notes = snapshot.manifest.notes | notes
                environment: dict[str, int] = {}
                for language in notes:
                    environment |= self.inventory.of(snapshot, language).stamps
                manifest = replace(snapshot.manifest, notes=notes, environment=environment)
                if manifest != snapshot.manifest:
                    self._publish(manifest)

    def declared_names(self, files: Sequence[tuple[str, str]]) -> dict[str, dict[str, str]]:
        """Parse texts that are not on disk, such as a file's version in an earlier commit."""
        batches = self.spread(jobs.declared_names, files)
        return {path: names for batch in batches for path, names in batch.items()}

    def spread(
        self, job: Callable[[Sequence[Item]], Answer], items: Sequence[Item]
    ) -> list[Answer]:
        """As `run`, but many items are shared out over all cores, in batches of any order."""
        if len(items) < _MANY_ITEMS:
            return [self.run(job, items)]
        answers = []
        with self._writer:
            for _, answer in self.workers.map(job, items, _MANY_ITEMS, FILE_SECONDS, retry=False):
                if isinstance(answer, WorkerLostError):
                    raise answer
                answers.append(answer)
            self.workers.shrink(0)  # quicker than freeing what they hold
        return answers

    def run(self, job: Callable[[Sequence[Item]], Answer], items: Sequence[Item]) -> Answer:
        """Do part of a question in a worker, where a grammar or a plugin can crash safely."""
        with self._writer:
            return self.workers.run(job, items, FILE_SECONDS)

    def share(
        self,
        job: Callable[[Sequence[Item]], Answer],
        items: Sequence[Item],
        own: Callable[[], None],
    ) -> Answer | None:
        """Run a job beside this thread's own part. None if there is no core or worker to spare."""
        if cores() == 1 or not self._writer.acquire(blocking=False):
            return None
        try:
            return self.workers.run(job, items, FILE_SECONDS, own)
        except WorkerLostError:
            return None
        finally:
            self._writer.release()

    def check_open(self) -> None:
        self._check_process()
        if self.closed.is_set():
            raise ContextShrinkerError("The project is closed.")

    def warm_up(self) -> None:
        """Have a worker ready for the next edit, and once there has been one, a draft too."""
        with self._writer:
            self.workers.run(jobs.WarmUp(), (), FILE_SECONDS)
        if self._is_edited and not self.folder.spare:
            with suppress(ContextShrinkerError), self.writing():  # an edit can do without
                if snapshot := self.published():
                    job = jobs.SpareDraft(self.folder, snapshot.manifest.graph)
                    self.folder.spare = self.workers.run(job, (), FILE_SECONDS)

    def report(self, progress: Progress) -> None:
        self.progress = progress
        self.on_progress(progress)

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._writer:
            try:
                with self.folder.lock("writer", self._waiting):
                    yield
            finally:
                self.progress = None

    def close(self) -> None:
        self.closed.set()
        self.workers.close()
        if spare := self.folder.spare:
            with suppress(OSError):
                spare.unlink()
        self._snapshot = None

    def _shared_scan(self, known: Scan) -> Scan | None:
        """A quicker scan, if a worker is idle: it checks the files while we check the rest."""
        if len(known.files) < _MANY_STAMPS or UNSETTLED in known.files.values():
            return None
        if not self._writer.acquire(blocking=False):
            return None
        try:
            if self._halves is None or self._halves[0] is not known:
                job = pickle.dumps(jobs.Touched(self.folder.root, known.files))
                self._halves = known, job, replace(known, files={})
            _, job, rest = self._halves
            found = self.workers.beside(job, lambda: scan(self.folder.root, installed(), rest))
        except WorkerLostError:
            return None
        finally:
            self._writer.release()
        if found is None:
            return None
        touched, others = found
        return (
            known
            if not touched and others is rest
            else scan(self.folder.root, installed(), known, touched)
        )

    def _refresh(self, snapshot: Snapshot | None, found: Scan | None) -> Snapshot:
        if snapshot is None:
            self.workers.start_ahead(jobs.import_jobs, jobs.import_jobs)  # while we walk the tree
            self.report(Progress("Finding files"))
        found = found or self.scan(snapshot)
        changed = self.changed(snapshot, found) if snapshot else set(found.files)
        previous = snapshot.manifest if snapshot else None
        if previous and not changed and previous.entries.keys() == found.files.keys():
            return self._publish(replace(previous, scan=found))
        self.folder.sweep(previous, cache=False)  # what a run that was killed has left
        self._is_edited |= previous is not None
        build = self._build(previous)
        try:
            manifest = build.refresh(recipe(installed()), found, changed)
            return self._publish(replace(manifest, scan=self._settled(found)))
        except (ContextShrinkerError, OSError):
            self.folder.sweep(previous, cache=False)  # a full disk needs its space back
            raise

    def _build(self, previous: Manifest | None) -> "Build":
        from contextshrinker.core.index.build import Build  # which most questions never need

        self.folder.spare = None  # it becomes the next graph, or is swept away
        return Build(self.folder, self.workers, previous, self.report)

    def _settled(self, found: Scan) -> Scan:
        """A folder that had only just changed would be listed again by every later command."""
        if UNSETTLED not in found.folders.values() or UNSETTLED in found.files.values():
            return found
        later = scan(self.folder.root, installed(), found)
        return later if _same_files(later, found) else found

    def _publish(self, manifest: Manifest) -> Snapshot:
        snapshot = self._adopt(self.folder.publish(manifest), manifest)
        self.folder.sweep(manifest, cache=False)
        return snapshot

    def _adopt(self, generation: bytes, manifest: Manifest) -> Snapshot:
        snapshot = Snapshot(self.folder, generation, manifest)
        snapshot.inherit(self._snapshot)
        if self._snapshot and self._snapshot.manifest.graph != manifest.graph:
            self.folder.spare = None
        self._snapshot = snapshot
        return snapshot

    def _discard(self) -> None:
        self._snapshot, self._reindex = None, False
        self.folder.sweep(None, cache=True)

    def _check_process(self) -> None:
        """A fork copies none of the threads that Kùzu and the workers' pipes wait for."""
        if os.getpid() != self._process_id:
            raise ContextShrinkerError(
                "A Project cannot be used after a fork. Open a new one in this process."
            )

    def _check_root(self) -> None:
        if not self.folder.root.is_dir():
            raise ContextShrinkerError(
                f"The project's folder {self.folder.root} has been moved or deleted. "
                "Start contextshrinker again where the project is now."
            )

    def _waiting(self, holder: str) -> None:
        self.check_open()
        self.report(Progress(f"Waiting for {holder}, which is indexing"))


def _same_files(new: Scan, old: Scan) -> bool:
    if new is old:
        return True
    return new.files.keys() == old.files.keys() and not new.changed_since(old)
