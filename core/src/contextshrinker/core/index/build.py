"""The steps from one generation to the next. A first index is the case where every file changed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from contextshrinker.core.errors import WorkerLostError
from contextshrinker.core.index import jobs, overlay
from contextshrinker.core.index.workers import FILE_SECONDS, SMALLEST_BATCH, Workers, cores, perform
from contextshrinker.core.registry import installed
from contextshrinker.core.state import Progress
from contextshrinker.core.store.errors import DamagedIndexError, unwritable
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.store.manifest import Entry, GraphFile, Manifest
from contextshrinker.core.workspace.kinds import extension
from contextshrinker.core.workspace.root import sibling_worktrees
from contextshrinker.core.workspace.scan import Scan

Result = TypeVar("Result")

_MANY_FILES = 500
_FEW_BYTES = 300_000  # of source, whose linker is small enough to stay beside Kùzu
_MANY_BYTES = 5 << 20  # fewer are digested here sooner than Kùzu loads, with no other process
_NOTHING = Entry()


class Build:
    """Makes one generation. The caller holds the writer's lock."""

    def __init__(
        self,
        folder: IndexFolder,
        workers: Workers,
        previous: Manifest | None,
        report: Callable[[Progress], None],
    ) -> None:
        self._folder = folder
        self._workers = workers
        self._previous = previous
        self._old = previous.entries if previous else {}
        self._report = report
        self._draft: jobs.BeginDraft | None = None  # until a patch takes it over
        # Kùzu loads mostly on one core, so a first index leaves its digests for the others then.
        self._texts = None if previous else folder.new_file("texts")

    def refresh(self, recipe: dict[str, str], scan: Scan, changed: Collection[str]) -> Manifest:
        if self._previous and self._is_small_edit(changed):
            # A patch is likely to follow, and the digests can wait until it is being written.
            self._draft = jobs.BeginDraft(self._folder, self._previous.graph)
            self._texts = self._folder.new_file("texts")
        return self.write(recipe, scan, self._entries(recipe, scan, changed))

    def write(self, recipe: dict[str, str], scan: Scan, entries: dict[str, Entry]) -> Manifest:
        patched = self._patch(entries)
        if self._draft:
            self._workers.shrink(1)
            with suppress(WorkerLostError):
                self._workers.run(jobs.BeginDraft(self._folder, None), (), FILE_SECONDS)
        graph = patched or self._load(entries)
        self._digest_the_rest()
        if not self._previous or graph != self._previous.graph:
            self._folder.accept(graph)
        self._workers.shrink(1)
        manifest = Manifest(recipe, scan, entries, graph, 0, self._servers(entries), {})
        if previous := self._previous:
            manifest = replace(manifest, notes=previous.notes, environment=previous.environment)
        return replace(manifest, cache_bytes=self._collect(manifest))

    def _is_small_edit(self, changed: Collection[str]) -> bool:
        is_few = len(changed) <= SMALLEST_BATCH
        return is_few and any(self._old.get(path, _NOTHING).is_source for path in changed)

    def _digests(self) -> list[jobs.Digest]:
        """Those that `Extract` has left, and that are not yet done."""
        texts = self._texts.iterdir() if self._texts else ()
        return [jobs.Digest(self._folder, batch) for batch in texts]

    def _digest_the_rest(self) -> None:
        perform(self._digests())

    def _entries(
        self, recipe: dict[str, str], scan: Scan, changed: Collection[str]
    ) -> dict[str, Entry]:
        entries = {path: self._old.get(path, _NOTHING) for path in sorted(scan.files)}
        # Of two workers, the one that has parsed opens the next graph while the other links.
        is_alone = len(self._workers) <= 1
        if self._draft and is_alone:
            self._workers.entrust(self._draft)
        # Files of one kind go together, so that few workers load its grammar and its rules.
        entries |= self._extract(recipe, sorted(changed, key=lambda path: (extension(path), path)))
        if self._draft and not is_alone:
            self._workers.entrust(self._draft)
        touched = {*changed, *(self._old.keys() - entries.keys())}
        relinked = self._affected(entries, touched)
        entries |= self._link(entries, _by_platform(relinked, entries))
        entries |= self._join(entries)
        entries |= overlay.after_edit(self._folder, self._old, entries, relinked)
        if len(relinked) > _MANY_FILES:
            self._workers.shrink(0)  # quicker than freeing what the linkers hold, and thorough
        return entries

    def _extract(self, recipe: dict[str, str], paths: list[str]) -> dict[str, Entry]:
        others = sibling_worktrees(self._folder.root) if not self._previous else []
        if self._texts:
            self._texts.mkdir()
        with self._folder.blobs("rwc") as blobs:
            blobs.create()
            is_empty = blobs.is_empty()
        siblings = [IndexFolder(root) for root in others]
        job = jobs.Extract(self._folder, siblings, recipe, self._texts, is_empty)
        entries: dict[str, Entry] = {}
        for batch, found in self._map("Reading", job, paths, 48):
            if isinstance(found, WorkerLostError):
                found = {batch[0]: Entry(skipped=str(found))}
            entries |= found
        return entries

    def _affected(self, entries: dict[str, Entry], touched: set[str]) -> set[str]:
        sources = {path: entry for path, entry in entries.items() if entry.is_source}
        changes = [(self._old.get(path), entries.get(path)) for path in touched]
        affected = {path for path, entry in sources.items() if not entry.graph}
        if not any(entry and entry.has_facts for change in changes for entry in change):
            return affected
        affected |= {path for path, entry in sources.items() if entry.unlinked}
        rest = {
            path: (entry.graph, *entry.shared_lookups)
            for path, entry in sources.items()
            if path not in affected
        }
        if rest:
            try:
                job = jobs.Affected(self._folder, rest)
                affected.update(self._workers.run(job, changes, FILE_SECONDS))
            except WorkerLostError:
                affected.update(rest)
        return affected

    def _link(self, entries: dict[str, Entry], paths: list[str]) -> dict[str, Entry]:
        if not paths:
            return {}
        linked: dict[str, jobs.Outcome] = {}
        for batch, found in self._map("Linking", jobs.Link(self._folder, entries), paths, 32):
            if isinstance(found, WorkerLostError):
                found = {batch[0]: jobs.Outcome(b"", str(found))}
            linked |= found
        for path, (graph, failure, *_) in linked.items():
            if not graph:  # it keeps its symbols, which other files link to
                job = jobs.Link(self._folder, entries, failure)
                linked |= self._workers.run(job, [path], FILE_SECONDS)
        return {
            path: replace(
                entries[path], graph=graph, unlinked=failure, ports=ports, shared_lookups=shared
            )
            for path, (graph, failure, ports, shared) in linked.items()
        }

    def _join(self, entries: dict[str, Entry]) -> dict[str, Entry]:
        """The join is a pure function of all files' ports, so it is as fresh as they are."""
        before, now = _ports_of(self._old), _ports_of(entries)
        shares = {path: entry.joined for path, entry in self._old.items()}
        if before != now:
            keys = {path: key for path, (key, _) in now.items()}
            tests = {path for path, (_, is_test) in now.items() if is_test}
            shares = self._workers.run(jobs.Join(self._folder, keys, tests), [None], FILE_SECONDS)
        return {
            path: replace(entry, joined=shares.get(path, b""))
            for path, entry in entries.items()
            if entry.joined != shares.get(path, b"")
        }

    def _patch(self, entries: dict[str, Entry]) -> GraphFile | None:
        if self._previous is None:
            return None
        old = self._old
        paths = [path for path, entry in entries.items() if old.get(path) is not entry]
        paths += old.keys() - entries.keys()
        pairs = [(old.get(p, _NOTHING).rows, entries.get(p, _NOTHING).rows) for p in paths]
        changes = [(before, after) for before, after in pairs if before != after]
        if not changes:
            return self._previous.graph
        # About as many statements as take the time of a bulk load.
        most = 150 + sum(entry.size for entry in entries.values() if entry.is_source) // 12_000
        # Kùzu never gives back the space of what a patch has replaced.
        is_bloated = self._previous.graph.size > 1.4 * self._previous.graph.loaded_size
        if len(changes) <= most and not is_bloated:
            with suppress(WorkerLostError, DamagedIndexError):  # a bulk load needs no old graph
                self._workers.shrink(1)
                self._draft = None
                job = jobs.Patch(self._folder, self._previous.graph, most)
                return self._workers.run(job, changes, FILE_SECONDS, self._digest_the_rest)
        return None

    def _load(self, entries: dict[str, Entry]) -> GraphFile:
        staged = self._folder.new_file("rows")
        staged.mkdir()
        keys = [entry.rows for entry in entries.values() if entry.graph]
        names: set[str] = set()
        self._report(Progress("Writing the graph"))
        try:
            job = jobs.Stage(self._folder, staged)
            for _, found in self._workers.map(job, keys, 128, FILE_SECONDS, retry=False):
                if isinstance(found, WorkerLostError):
                    raise found
                names |= found
            size = sum(entry.size for entry in entries.values() if entry.is_source)
            self._workers.shrink(0 if size > _FEW_BYTES else 1)  # they hold their linkers
            load = jobs.Load(self._folder, staged, sorted(names), cores())
            graph = self._with_digests(load, entries, FILE_SECONDS + len(keys) / 50)
        except WorkerLostError as error:  # a full disk can abort Kùzu
            raise unwritable(self._folder.path, error) from error
        if len(keys) > _MANY_FILES:
            self._workers.shrink(0)
        return graph

    def _with_digests(
        self, load: jobs.Load, entries: dict[str, Entry], seconds: float
    ) -> GraphFile:
        digests = self._digests()
        if sum(entry.size for entry in entries.values()) > _MANY_BYTES:
            return self._workers.run_among(load, digests, seconds)
        return self._workers.run(perform, [load], seconds, lambda: perform(digests))[0]

    def _servers(self, entries: dict[str, Entry]) -> dict[str, bool]:
        """A plugin is asked once, since it loads much to answer."""
        known = self._previous.has_server if self._previous else {}
        languages = {entry.language for entry in entries.values() if entry.is_source}
        return known | {name: _has_server(name) for name in sorted(languages - known.keys())}

    def _collect(self, manifest: Manifest) -> int:
        """Let the cache grow by half before dropping what is unused: a branch may come back."""
        with self._folder.blobs() as blobs:
            previous = self._previous
            if previous and blobs.used_bytes() < 1.5 * previous.cache_bytes + (1 << 19):
                return previous.cache_bytes
            blobs.keep_only(manifest.pinned() | (previous.pinned() if previous else set()))
            return blobs.used_bytes()

    def _map(
        self, stage: str, job: Callable[[Sequence[str]], Result], paths: list[str], largest: int
    ) -> Iterator[tuple[Sequence[str], Result | WorkerLostError]]:
        done = 0
        self._report(Progress(stage, done, len(paths)))
        for batch, result in self._workers.map(job, paths, largest, FILE_SECONDS):
            done += len(batch)
            self._report(Progress(stage, done, len(paths)))
            yield batch, result


def _by_platform(paths: Iterable[str], entries: dict[str, Entry]) -> list[str]:
    languages = installed().languages
    return sorted(paths, key=lambda path: (languages[entries[path].language].platform, path))


def _has_server(language: str) -> bool:
    return installed().server_spec(installed().languages[language], Path.cwd()) is not None


def _ports_of(entries: dict[str, Entry]) -> dict[str, tuple[bytes, bool]]:
    return {path: (entry.ports, entry.is_test) for path, entry in entries.items() if entry.ports}
