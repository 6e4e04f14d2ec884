"""What search keeps in memory: an index that follows the generations, and the embeddings."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.workspace.settings import load_settings

if TYPE_CHECKING:
    from contextshrinker.core.search.index import SearchIndex
    from contextshrinker.core.search.semantics import Semantics


class SearchState:
    def __init__(self, folder: IndexFolder) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._index: tuple[bytes, SearchIndex] | None = None
        self._semantics: Semantics | None = None

    def index(self, snapshot: Snapshot) -> SearchIndex:
        from contextshrinker.core.search.index import SearchIndex

        with self._lock:
            generation, index = self._index or (b"", SearchIndex())
            if generation != snapshot.generation:
                keys = {p: e.content for p, e in snapshot.entries.items() if not e.skipped}
                index = index.updated(keys, snapshot.digests)
                self._index = snapshot.generation, index
            return index

    def semantics(self) -> Semantics:
        from contextshrinker.core.search.semantics import Semantics

        settings = load_settings(self._folder.root)
        with self._lock:
            if self._semantics is None or self._semantics.settings != settings:
                self._semantics = Semantics(self._folder.root, self._folder.path, settings)
            return self._semantics

    def close(self) -> None:
        if self._semantics:
            self._semantics.close()
