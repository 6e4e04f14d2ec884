"""Work that a long-lived process does ahead of questions. No answer depends on it."""

import logging
import threading
from collections.abc import Callable

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.workspace.watch import Watcher

_QUIET_SECONDS = 2.0  # before the second pass, which would only compete with a burst of edits

log = logging.getLogger("contextshrinker")


class Upkeep:
    """Refreshes when files change, and runs the second pass once they have been quiet."""

    def __init__(self, indexer: Indexer, second_pass: Callable[[], bool]) -> None:
        self._indexer = indexer
        self._second_pass = second_pass
        self._changed = threading.Event()
        self._refreshed = threading.Event()
        self._watcher = Watcher(indexer.folder.root, self._changed.set)
        self._failures: dict[threading.Event, str] = {}
        indexer.on_installation = self._refreshed.set
        self._changed.set()
        for signal, step in ((self._changed, self._refresh), (self._refreshed, self._refine)):
            threading.Thread(target=self._repeat, args=(signal, step), daemon=True).start()

    @property
    def problems(self) -> list[str]:
        return list(filter(None, [self._watcher.problem, *self._failures.values()]))

    def close(self) -> None:
        self._changed.set()
        self._refreshed.set()
        self._watcher.close()

    def _repeat(self, signal: threading.Event, step: Callable[[], None]) -> None:
        while signal.wait() and not self._indexer.closed.is_set():
            signal.clear()
            self._failures[signal] = ""
            try:
                step()
            except Exception as error:
                self._failures[signal] = str(error)
                if (
                    not isinstance(error, ContextShrinkerError)
                    and not self._indexer.closed.is_set()
                ):
                    log.exception("Background indexing failed")

    def _refresh(self) -> None:
        snapshot = self._indexer.current()
        if not self._indexer.closed.is_set():
            self._watcher.follow(snapshot.scan)
            self._indexer.warm_up()
            self._refreshed.set()

    def _refine(self) -> None:
        if self._indexer.closed.wait(_QUIET_SECONDS) or self._refreshed.is_set():
            return
        if self._second_pass():
            self._refreshed.set()
