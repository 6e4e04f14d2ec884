"""Jobs that write the graph: as a patch, or in bulk."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from msgspec import Struct

from contextshrinker.core.store import bulk, patch
from contextshrinker.core.store.draft import Draft
from contextshrinker.core.store.engine import preload
from contextshrinker.core.store.folder import IndexFolder, describe_graph
from contextshrinker.core.store.manifest import GraphFile
from contextshrinker.core.store.records import load_answers, load_graph, load_joined
from contextshrinker.core.store.schema import (
    Rows,
    add_rows,
    names_in,
)

RowKeys: TypeAlias = tuple[bytes, bytes, bytes]


_drafts: list[Draft] = []  # the one that this worker has begun, if any


def _draft_of(folder: IndexFolder, graph: GraphFile) -> Draft:
    """The one that has been begun, if it still serves, or else a new one."""
    if not (_drafts and _drafts[0].source == graph and _drafts[0].is_usable):
        _discard_draft()
        preload()
        _drafts.append(Draft(folder, graph))
    return _drafts[0]


def _discard_draft() -> None:
    if _drafts:
        _drafts.pop().discard()


class BeginDraft(Struct):
    """Start on the next graph, ahead of `Patch`. With no graph, only give up an earlier start."""

    folder: IndexFolder
    graph: GraphFile | None

    def __call__(self, _: Sequence[object]) -> None:
        if self.graph:
            _draft_of(self.folder, self.graph)
        else:
            _discard_draft()


class SpareDraft(Struct):
    """Have a draft ready for an edit that is yet to come, and give its file."""

    folder: IndexFolder
    graph: GraphFile

    def __call__(self, _: Sequence[object]) -> Path:
        draft = _draft_of(self.folder, self.graph)
        draft.opened()
        return draft.path


class Patch(Struct):
    """Write the difference between old and new rows. Gives None if loading all is quicker."""

    folder: IndexFolder
    graph: GraphFile
    most_statements: int

    def __call__(self, changes: Sequence[tuple[RowKeys, RowKeys]]) -> GraphFile | None:
        old, new = (_rows(self.folder, side) for side in zip(*changes, strict=True))
        change = patch.difference(old, new)
        if not 0 < len(change.statements) <= self.most_statements:
            _discard_draft()
            return None if change.statements else self.graph
        draft = _draft_of(self.folder, self.graph)
        _drafts.clear()  # it becomes the next graph
        patch.apply(change, draft.opened())
        return describe_graph(draft.path, self.graph.loaded_size)


class Stage(Struct):
    """Write files' rows for a bulk load, and give the names that they need."""

    folder: IndexFolder
    staged: Path

    def __call__(self, keys: Sequence[RowKeys]) -> set[str]:
        rows = _rows(self.folder, keys)
        bulk.stage(self.staged, rows)
        return names_in(rows)


class Load(Struct):
    """Load the staged rows, and these names, into a new graph."""

    folder: IndexFolder
    staged: Path
    names: list[str]
    threads: int

    def __call__(self) -> GraphFile:
        preload()
        bulk.stage(self.staged, {"Name": [(name,) for name in self.names]})
        target = self.folder.new_file("kuzu")
        bulk.load(self.staged, target, self.threads)
        return describe_graph(target)


def _rows(folder: IndexFolder, keys: Iterable[RowKeys]) -> Rows:
    rows: Rows = defaultdict(list)
    with folder.blobs() as blobs, blobs.reading():
        for graph, answers, joined in keys:
            if graph:
                laid_over = load_answers(blobs, answers), load_joined(blobs, joined)
                add_rows(rows, load_graph(blobs, graph), *laid_over)
    return rows
