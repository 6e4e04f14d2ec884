"""The declarations that a git diff touches."""

import os
from collections.abc import Callable, Collection, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeAlias

from contextshrinker.core.facts import CALLABLE_KINDS, without_ordinals
from contextshrinker.core.index.jobs.reading import usable_names
from contextshrinker.core.index.recipe import content_key
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Symbol
from contextshrinker.core.query.diff import diff_since
from contextshrinker.core.query.symbols import innermost, symbols_in, top_level
from contextshrinker.core.registry import installed
from contextshrinker.core.store.blobs import Blob
from contextshrinker.core.store.records import decode_outline
from contextshrinker.core.text import decode, shared_start, whole_word

Declare: TypeAlias = Callable[[Sequence[tuple[str, str]]], dict[str, dict[str, str]]]
"""Parses texts, and gives for each path the bare name of each declaration, by its id."""


class Removal(NamedTuple):
    file: str
    name: str  # qualified
    bare_name: str
    language: str


class Hunk(NamedTuple):
    start: int  # when it adds no line, the line before the gap
    added: int
    removed: Sequence[str]


class Changes(NamedTuple):
    symbols: list[Symbol]
    removed: list[Removal]
    other_files: list[str]
    notes: list[str]
    hunks: dict[str, list[Hunk]]  # by source file


def changes_since(snapshot: Snapshot, ref: str, declare: Declare) -> Changes:
    """Git says which files to look at. Their lines are compared here, as the index counts them."""
    diff = diff_since(snapshot, ref)
    changes = Changes([], [], [], diff.notes, {})
    versions: dict[str, tuple[str, str]] = {}
    for path, data in sorted(diff.earlier.items()):
        entry = snapshot.entries.get(path)
        is_deleted = not os.path.lexists(snapshot.folder.root / path)
        if entry and entry.is_source:
            versions[path] = decode(data), decode(snapshot.data(path))
        elif is_deleted and installed().language_for(path, decode(data)):
            versions[path] = decode(data), ""
        elif not (data and data == snapshot.unchanged(path)):
            changes.other_files.append(path)
    versions = {path: (old, new) for path, (old, new) in versions.items() if old != new}
    earlier = _cached_names(snapshot, {path: diff.earlier[path] for path in versions})
    if unseen := [
        (path, old) for path, (old, _) in versions.items() if old and path not in earlier
    ]:
        earlier |= declare(unseen)
    for path, (old, new) in versions.items():
        entry = snapshot.entries.get(path)
        symbols = symbols_in(snapshot, path) if entry else []
        names = {without_ordinals(symbol.id.partition("::")[2]) for symbol in symbols}
        gone = {name: bare for name, bare in earlier.get(path, {}).items() if name not in names}
        if entry and entry.has_syntax_errors and (unread := _still_written(gone, new)):
            gone = {name: bare for name, bare in gone.items() if name not in unread}
            changes.notes.append(
                f"{path} has a syntax error, so its changes are not known in full. "
                f"Mend it and ask again. Not read: {', '.join(unread[:5])}."
            )
        if language := installed().language_for(path, old):
            changes.removed.extend(Removal(path, *each, language.name) for each in gone.items())
        lines = new.split("\n")
        changes.hunks[path] = _hunks(old.split("\n"), lines)
        if entry:
            touched = _touched(symbols, changes.hunks[path], gone, lines)
            changes.symbols.extend(touched or ([] if gone else [top_level(snapshot, path)]))
        elif not gone:
            changes.other_files.append(path)
    return changes


def _cached_names(snapshot: Snapshot, contents: dict[str, bytes]) -> dict[str, dict[str, str]]:
    """What `Declare` would give, for those earlier versions that were indexed in their time."""
    found = {}
    with snapshot.folder.blobs() as blobs, blobs.reading():
        for path, data in contents.items():
            if language := installed().language_for(path):
                key = content_key(snapshot.manifest.recipe, language.name, path, data)
                if cached := blobs.find(Blob.FACTS, key):
                    found[path] = usable_names(decode_outline(cached).declarations)
    return found


def _still_written(gone: dict[str, str], text: str) -> list[str]:
    return [name for name, bare in gone.items() if whole_word(bare).search(text)]


def _hunks(old: list[str], new: list[str]) -> list[Hunk]:
    """Most edits are small, so the lines that both versions start and end with are set aside."""
    head = shared_start(old, new)
    tail = shared_start(reversed(old[head:]), reversed(new[head:]))
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    return [
        Hunk(head + start + (end > start), end - start, old[old_start:old_end])
        for tag, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes()
        if tag != "equal"
    ]


def _touched(
    symbols: list[Symbol], hunks: list[Hunk], gone: Collection[str], lines: list[str]
) -> list[Symbol]:
    touched: dict[Symbol | None, None] = {}
    for hunk in hunks:
        end = hunk.start + max(hunk.added, 1)
        near = [each for each in symbols if each.start_line <= end and each.end_line >= hunk.start]
        for line in range(hunk.start, hunk.start + hunk.added):
            touched[innermost(near, line)] = None
        if not hunk.added:
            touched[_shortened(near, hunk, bool(gone), lines)] = None
    found = [each for each in touched if each]
    # The blank lines around a new or removed method are no change to its class.
    owners = {name.rpartition(".")[0] for name in (*gone, *(each.name for each in found))}
    return [
        each
        for each in found
        if each.name not in owners
        or (each.kind in CALLABLE_KINDS and gone)
        or any(h.start <= each.line < h.start + h.added for h in hunks)
    ]


def _shortened(near: list[Symbol], gap: Hunk, some_gone: bool, lines: list[str]) -> Symbol | None:
    """The declaration that lost some lines. One that ends at the gap did if they were indented."""
    lost = [line for line in gap.removed if line.strip()]
    around = [
        each
        for each in near
        if each.end_line > gap.start or (lost and _indent(lost[0]) > _indent(lines[each.line - 1]))
    ]
    found = innermost(around, gap.start)
    if (
        lost
        and gap.removed[-1].strip()
        and not some_gone
        and not (found and found.end_line == gap.start)
    ):
        # A decorator or a comment was taken from the top of the next one.
        return next((each for each in near if each.start_line == gap.start + 1), found)
    return found


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
