"""What follows the first pass: language servers for the graph, and embeddings for search."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.index.search_state import SearchState
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.index.workers import cores
from contextshrinker.core.registry import installed
from contextshrinker.core.state import Progress

if TYPE_CHECKING:
    from contextshrinker.core.index.refine import Refiner


class SecondPass:
    def __init__(self, indexer: Indexer, search: SearchState) -> None:
        self._indexer = indexer
        self._search = search
        self._refiner: Refiner | None = None
        self._running = threading.Lock()
        self.progress: Progress | None = None

    def run(self, *, language_servers: bool, background: bool) -> bool:
        """Do what is outstanding. Gives True if a time budget left some of it for another run."""
        with self._running:
            try:
                more = language_servers and self._refine(background)
                self._indexer.ask(lambda now: self._embed(now, background))
                return more
            finally:
                self.progress = None

    def close(self) -> None:
        if self._refiner:
            self._refiner.close()

    def _refine(self, background: bool) -> bool:
        from contextshrinker.core.index.refine import Refiner

        self._refiner = refiner = self._refiner or Refiner(self._indexer, background, self._report)
        indexer, notes, more = self._indexer, {}, False
        # Two servers on one project would otherwise ask the same questions.
        with indexer.folder.lock("refiner", self._waiting):
            present = {e.language for e in indexer.current().entries.values() if e.is_source}
            for name in sorted(present):
                language = installed().languages[name]
                notes[name], unfinished = indexer.ask(lambda now: refiner.refine(now, language))  # noqa: B023
                more |= unfinished
            indexer.annotate({name: note for name, note in notes.items() if note})
        return more

    def _embed(self, snapshot: Snapshot, background: bool) -> None:
        def stop() -> bool:
            return self._indexer.closed.is_set()

        def progress(done: int, total: int) -> None:
            self._report(Progress("Embedding", done, total))

        index = self._search.index(snapshot)
        # In the background, one core stays free for the user.
        threads = max(cores() - background, 1)
        self._search.semantics().catch_up(index, snapshot.text, stop, progress, threads)

    def _report(self, progress: Progress) -> None:
        self.progress = progress
        self._indexer.on_progress(progress)

    def _waiting(self, holder: str) -> None:
        self._indexer.check_open()
        self._report(Progress(f"Waiting for {holder}, which is asking language servers"))
