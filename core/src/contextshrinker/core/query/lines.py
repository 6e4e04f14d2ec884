"""Finds the lines of a text that hold a word, and which of them are comments or strings."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TypeAlias

from msgspec import Struct

from contextshrinker.core.registry import installed
from contextshrinker.core.store.manifest import Entry
from contextshrinker.core.text import whole_word

CODE, STRING, COMMENT = "code", "string", "comment"
_WIDEST_LINE = 400


class Line(Struct, gc=False):
    text: str
    columns: list[int]  # of the word, in UTF-8 bytes
    parts: list[str]  # at each column, `CODE`, `STRING` or `COMMENT`; empty if it takes a parser


Lines: TypeAlias = dict[int, Line]


def literals_of(entry: Entry) -> str:
    """The pattern of `Language.literals`, if it can be trusted for this file."""
    if not entry.is_source or entry.has_syntax_errors or entry.unlinked:
        return ""
    return installed().languages[entry.language].literals


def lines_with(word: str, text: str, literals: str = "") -> Lines:
    found: Lines = {}
    number, counted = 1, 0
    spans, opened, closed, part = _spans(literals, text), 0, 0, ""
    starts: dict[int, int] = {}  # of the literals so far, by their ends
    for match in whole_word(word).finditer(text):
        number += text.count("\n", counted, match.start())
        counted = match.start()
        if number not in found:
            start, end = text.rfind("\n", 0, counted) + 1, text.find("\n", counted)
            line = found[number] = Line(text[start : end if end >= 0 else None], [], [])
            column, measured = 0, start
        column += len(text[measured:counted].encode(errors="replace"))
        measured = counted
        while closed <= counted:
            starts[closed] = opened
            opened, closed, part = next(spans)
        line.columns.append(column)
        if opened <= counted:
            line.parts.append(part)
        else:
            line.parts.append("" if _is_continued(text, *match.span(), starts) else CODE)
    return found


def _is_continued(text: str, start: int, end: int, starts: dict[int, int]) -> bool:
    """Whether a word is part of a longer name, though it does not follow a dot at once.

    It is so in `List$1`, and where `java.awt.` ends one line and `List` begins the next.
    """
    if "$" in (text[start - 1 : start], text[end : end + 1]):
        return True
    before = start
    while before and (before in starts or text[before - 1].isspace()):
        before = starts.get(before, before - 1)
    return before < start and text.endswith((".", "::"), 0, before)


def _spans(literals: str, text: str) -> Iterator[tuple[int, int, str]]:
    """Where each literal starts and ends, and what it is. The last reaches past the text."""
    if literals:
        for match in re.finditer(literals, text):
            yield match.start(), match.end(), match.lastgroup or ""
    yield len(text) if literals else 0, len(text) + 1, ""


def stands_alone(word: str, line: Line) -> bool:
    """Whether the word is known to be a plain name throughout: no member, callee or key."""
    if not {CODE}.issuperset(line.parts):
        return False
    for before, after in pairwise(whole_word(word).split(line.text)):
        before, after = before.rstrip(), after.lstrip()
        is_assigned = after.startswith("=") and not after.startswith("==")
        may_be_key = is_assigned and (not before or before.endswith(("(", ",", "*/")))
        may_be_called = not after or after.startswith(("(", "/*", "//"))
        if may_be_key or may_be_called or before.endswith((".", "::")):
            return False
    return True


def clipped(line: str, word: str) -> str:
    line = line.strip()
    if len(line) <= _WIDEST_LINE:
        return line
    start = max(line.find(word) - _WIDEST_LINE // 4, 0)
    return f"{'…' if start else ''}{line[start : start + _WIDEST_LINE]}…"
