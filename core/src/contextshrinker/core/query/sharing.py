"""Shares the sorting of a common name's lines with a worker, as it means reading many files."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.index.snapshot import FileChangedError, Snapshot
from contextshrinker.core.model import Occurrence
from contextshrinker.core.query.occurrences import Subject, occurrences_in
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.store.manifest import Manifest
from contextshrinker.core.workspace.scan import Scan

MANY_FILES = 800  # fewer are read sooner than a worker is made ready


class _Sort(Struct):
    folder: IndexFolder
    manifest: Manifest
    subject: Subject

    def __call__(self, paths: Sequence[str]) -> list[tuple[Any, ...]] | None:
        """Tuples, which cross a pipe much sooner. None if a file has just changed."""
        snapshot = Snapshot(self.folder, b"", self.manifest)
        try:
            found = occurrences_in(snapshot, self.subject, paths)
            return [(line.file, line.line, line.kind, line.text) for line in found]
        except FileChangedError:
            return None


def all_occurrences(indexer: Indexer, snapshot: Snapshot, subject: Subject) -> list[Occurrence]:
    paths = snapshot.holders([subject.word])[subject.word]
    if len(paths) < MANY_FILES:
        return list(occurrences_in(snapshot, subject, paths))
    ours, theirs = paths[::2], paths[1::2]
    entries = {path: snapshot.entries[path] for path in theirs}
    manifest = replace(snapshot.manifest, entries=entries, scan=Scan(""))
    job = _Sort(snapshot.folder, manifest, subject)
    found: list[Occurrence] = []
    rows = indexer.share(job, theirs, lambda: found.extend(occurrences_in(snapshot, subject, ours)))
    if rows is None:
        return list(occurrences_in(snapshot, subject, paths))
    return found + [Occurrence(*row) for row in rows]
