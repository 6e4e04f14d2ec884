"""The copy of a graph that is to become the next one, made ready while its patch is worked out."""

import os
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path

from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.store.graph import Graph
from contextshrinker.core.store.manifest import GraphFile


class Draft:
    """It copies and opens the graph on a thread of its own, as that mostly waits for the system."""

    def __init__(self, folder: IndexFolder, graph: GraphFile) -> None:
        self.source = graph
        self.path = folder.new_file("kuzu")
        self._outcome: Graph | Exception | None = None
        self._thread = threading.Thread(target=self._open, args=(folder,), daemon=True)
        self._thread.start()

    @property
    def is_usable(self) -> bool:
        """Not so if its file has been swept away, as another process's refresh does."""
        self._thread.join()
        return self.path.exists()

    def opened(self) -> Graph:
        """The copy, in a transaction."""
        self._thread.join()
        if not isinstance(self._outcome, Graph):
            raise self._outcome or RuntimeError("The draft has been discarded.")
        return self._outcome

    def discard(self) -> None:
        self._thread.join()
        if isinstance(self._outcome, Graph):
            self._outcome.close()
        self._outcome = None

    def _open(self, folder: IndexFolder) -> None:
        try:
            self.path.touch(0o600)
            shutil.copyfile(folder.verified(self.source), self.path)
            if sys.platform == "linux":  # Kùzu will wait until the whole copy is on the disk
                threading.Thread(target=_flush, args=(self.path,), daemon=True).start()
            graph = Graph(self.path, self.source.size, writable=True)
            graph.run("BEGIN TRANSACTION")
            self._outcome = graph
        except Exception as error:
            self._outcome = error


def _flush(path: Path) -> None:
    with suppress(OSError), path.open("rb", buffering=0) as file:
        os.fsync(file)
