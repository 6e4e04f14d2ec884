"""Shares the sorting of a common name's lines with a worker, as it means reading many files."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.index.snapshot import FileChangedError, Snapshot
from contextshrinker.core.model import Occurrence
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.store.manifest import Manifest
from contextshrinker.core.workspace.scan import Scan

MANY_FILES = 800  # fewer are read sooner than a worker is made ready

Sorter: TypeAlias = Callable[[Snapshot, Sequence[str]], Iterable[Occurrence]]
"""Gives the lines of some files. It must be fit to be pickled."""


class _Sort(Struct):
    folder: IndexFolder
    manifest: Manifest
    sort: Sorter

    def __call__(self, paths: Sequence[str]) -> list[tuple[Any, ...]] | None:
        """Tuples, which cross a pipe much sooner. None if a file has just changed."""
        try:
            found = self.sort(Snapshot(self.folder, b"", self.manifest), paths)
            return [(line.file, line.line, line.kind, line.text, line.target) for line in found]
        except FileChangedError:
            return None


def shared(
    indexer: Indexer, snapshot: Snapshot, sort: Sorter, paths: Sequence[str]
) -> list[Occurrence]:
    if len(paths) < MANY_FILES:
        return list(sort(snapshot, paths))
    ours, theirs = paths[::2], paths[1::2]
    entries = {path: snapshot.entries[path] for path in theirs}
    manifest = replace(snapshot.manifest, entries=entries, scan=Scan(""))
    job = _Sort(snapshot.folder, manifest, sort)
    found: list[Occurrence] = []
    rows = indexer.share(job, theirs, lambda: found.extend(sort(snapshot, ours)))
    if rows is None:
        return list(sort(snapshot, paths))
    return found + [Occurrence(*row) for row in rows]
