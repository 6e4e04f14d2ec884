"""Cuts a file into chunks: one for each definition, and windows over what lies between."""

from collections.abc import Iterator
from typing import TypeAlias

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS, Declaration

Chunk: TypeAlias = tuple[int, int, int]
"""The first line, the last line, and the index of the definition that it is part of, or -1."""

MAX_LINES = 60
_OVERLAP = 4
_MIN_VALUE_LINES = 3  # shorter variables stay with their neighbours
_ALWAYS_APART = CALLABLE_KINDS | TYPE_KINDS


def cut(lines: list[bytes], definitions: list[Declaration]) -> list[Chunk]:
    """Chunks in order of line. `lines` hold words only, so a lone bracket counts as blank."""
    spans = sorted(
        (each.start_line, -min(each.end_line, len(lines)), index)
        for index, each in enumerate(definitions)
        if each.kind in _ALWAYS_APART
        or (not each.owner and each.end_line - each.start_line >= _MIN_VALUE_LINES - 1)
    )
    chunks: list[Chunk] = []
    enclosing = [(len(lines), -1)]
    done = 0  # the last line that has been given to a chunk

    def fill(last: int) -> None:
        """Give the lines up to `last` to the innermost open definition."""
        nonlocal done
        if last > done:
            index = enclosing[-1][1]
            chunks.extend((*window, index) for window in _windows(lines, done + 1, last))
            done = last

    for start, negated_end, index in spans:
        end = -negated_end
        if end <= done:
            continue
        while enclosing[-1][0] < start and len(enclosing) > 1:
            fill(enclosing[-1][0])
            enclosing.pop()
        fill(start - 1)
        if end - start < MAX_LINES and definitions[index].kind in CALLABLE_KINDS:
            chunks.append((max(start, done + 1), end, index))
            done = end
        else:
            enclosing.append((end, index))
    while enclosing:
        fill(enclosing[-1][0])
        enclosing.pop()
    return chunks


def _windows(lines: list[bytes], first: int, last: int) -> Iterator[tuple[int, int]]:
    while first <= last and not lines[first - 1].strip():
        first += 1
    while first <= last and not lines[last - 1]:
        last -= 1
    while last - first >= MAX_LINES:
        latest = min(first + MAX_LINES, last - MAX_LINES // 4)
        starts = range(latest, first + MAX_LINES // 2, -1)
        after_blanks = [at for at in starts if not lines[at - 2] and lines[at - 1].strip()]
        start = min(after_blanks or starts, key=lambda at: _depth(lines, at))
        yield first, start - 1
        first = start - _OVERLAP if lines[start - 2] else start
    if first <= last:
        yield first, last


def _depth(lines: list[bytes], number: int) -> tuple[bool, bool, int]:
    """Lowest for the best line to start at: one that follows a blank, and is indented least."""
    line = lines[number - 1]
    return not line.strip(), bool(lines[number - 2]), len(line) - len(line.lstrip())
