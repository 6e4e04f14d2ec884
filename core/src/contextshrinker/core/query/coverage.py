"""What the index has not read, so that a reply can say where it may be incomplete."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.workspace import kinds
from contextshrinker.core.workspace.git import checkout_around
from contextshrinker.core.workspace.scan import LINK, SECRET

if TYPE_CHECKING:
    from contextshrinker.core.model import Occurrence


def skipped(snapshot: Snapshot) -> dict[str, str]:
    """Each path that a user would expect in the index, with the reason why it is not."""
    return snapshot.scan.skipped | {
        path: entry.skipped
        for path, entry in snapshot.entries.items()
        if entry.skipped and (entry.skipped != kinds.NOT_TEXT or is_code(snapshot, path))
    }


def is_code(snapshot: Snapshot, path: str) -> bool:
    entry = snapshot.entries.get(path)
    return kinds.extension(path) in kinds.CODE or bool(entry and entry.is_source)


def is_skipped_code(snapshot: Snapshot, path: str) -> bool:
    return bool(snapshot.entries[path].skipped) and is_code(snapshot, path)


def blind_spots(snapshot: Snapshot) -> list[str]:
    """The places that may hold a use of any name, and into which nothing can look."""
    return [*_unread_paths(snapshot), *checkout_gaps(snapshot), *_outer_project(snapshot)]


def unread_environment(snapshot: Snapshot, word: str, lines: Iterable[Occurrence]) -> list[str]:
    """The `.env` files, which are never read, if some line takes the word from the environment."""
    lookup = re.compile(rf"(?i:env)[\w.]*\W{{1,2}}{re.escape(word)}\b")
    if not (word.isupper() and any(lookup.search(line.text) for line in lines)):
        return []
    return [
        f"{path} ({reason})"
        for path, reason in sorted(snapshot.scan.skipped.items())
        if reason == SECRET and ".env" in path.rpartition("/")[2]
    ]


def _unread_paths(snapshot: Snapshot) -> Iterator[str]:
    root = snapshot.folder.root
    for path, reason in sorted(snapshot.scan.skipped.items()):
        if reason == SECRET or not (is_code(snapshot, path) or os.path.isdir(root / path)):
            continue
        if reason != LINK:
            yield f"{path} ({reason})"
        elif not (root / path).resolve().is_relative_to(root):
            yield f"{path} (a link out of the workspace)"


def checkout_gaps(snapshot: Snapshot) -> Iterator[str]:
    for folder, checkout in sorted(snapshot.scan.checkouts.items()):
        prefix = folder and f"{folder}/"
        absent = [path for path in checkout.absent if prefix + path not in snapshot.entries]
        if absent := [path for path in absent if kinds.extension(path) in kinds.CODE]:
            more = f" and {len(absent) - 1:,} more" if len(absent) > 1 else ""
            yield f"{prefix}{absent[0]}{more} (outside the sparse checkout)"
        if checkout.refusal:
            yield f"tracked files that .gitignore matches ({checkout.refusal})"


def _outer_project(snapshot: Snapshot) -> Iterator[str]:
    root = snapshot.folder.root
    if snapshot.scan.is_part_of_checkout:
        yield f"the rest of {checkout_around(root)} (the workspace is {root})"
