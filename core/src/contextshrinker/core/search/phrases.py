"""Finds the code that wrote a pasted message, or that shows a label.

`Cannot open /srv/a.db: locked` is matched against the literal `"Cannot open %s: %s"`, whose fixed
words it holds in order. A label in a translation file leads, by its key, to the code that uses it.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from contextshrinker.core.search.format import Mark
from contextshrinker.core.search.index import Array, SearchIndex
from contextshrinker.core.search.terms import term_for

_LITERAL = re.compile(r""""((?:[^"\\]|\\.){4,})"|'((?:[^'\\]|\\.){4,})'|`([^`]{4,})`""")
_HOLE = re.compile(r"[$#]?\{+[^{}]*\}+|%(?:\(\w+\))?[-+#\d.]*[a-zA-Z]|\$\w+|\\[nt]|(?<!\w):\w+")
_WORD = re.compile(r"[^\W_]+")
_ENTRY = re.compile(r"""(\s*)["']?([\w.-]+)["']?\s*(?:=>|[:=])\s*(.*)""")
_TRANSLATIONS = re.compile(r"(?i)(^|/)(i18n|l10n|locales?|lang(uage)?s?|translations?|messages)\b")
_FEWEST_WORDS = 3
_LONGEST_LINE = 1000
_MOST_USERS = 30


class Phrase(NamedTuple):
    line: int
    words: int  # how many of the query's it accounts for


def plain(text: str) -> str:
    """The words alone, in lower case, with a space on each side of each."""
    return f" {' '.join(_WORD.findall(text.lower()))} "


class PhraseSearch:
    def __init__(self, index: SearchIndex, text: str, lines_of: Callable[[str], list[str]]) -> None:
        self._index, self._lines_of = index, lines_of
        self._plain = plain(text)
        self._vocabulary = set(self._plain.split())
        self._count = self._plain.count(" ") - 1
        quoted = re.findall(r'(?<!\w)["“]([^"“”\n]{3,200})["”]', text)
        self._quoted = {plain(each) for each in quoted} - {plain("")}
        self._is_name = len(text.split()) == 1 and self._count > 1

    def find(self, chunks: Array) -> dict[int, Phrase]:
        """Those of some chunks that hold the message, and the chunks that use its key."""
        found: dict[int, Phrase] = {}
        for chunk in chunks.tolist():
            path = self._index.paths[self._index.chunk_files[chunk]]
            is_table = bool(_TRANSLATIONS.search(path))
            matches = [Phrase(n, self._matched(line, is_table)) for n, line in self._lines(chunk)]
            best = max(matches, key=lambda each: each.words, default=Phrase(0, 0))
            if best.words and is_table and (key := _key_at(self._lines_of(path), best.line)):
                users = {user: Phrase(line, best.words) for user, line in self._users_of(key)}
                found |= users or {chunk: best}
            elif best.words:
                found[chunk] = best
        return found

    def holding(self, text: str, chunks: Array) -> dict[int, int]:
        """For each of some chunks that holds a text, the first line with it."""
        found = {}
        for chunk in chunks.tolist():
            if numbers := [number for number, line in self._lines(chunk) if text in line]:
                found[chunk] = numbers[0]
        return found

    def _lines(self, chunk: int) -> Iterator[tuple[int, str]]:
        first, last = map(int, self._index.spans[chunk])
        lines = self._lines_of(self._index.paths[self._index.chunk_files[chunk]])
        return enumerate(lines[first - 1 : last], first)

    def _matched(self, line: str, is_table: bool) -> int:
        line = line[:_LONGEST_LINE]
        words = _WORD.findall(line.lower())
        if len(self._vocabulary.intersection(words)) < min(len(self._vocabulary), 2):
            return 0
        spaced = f" {' '.join(words)} "
        if (self._count >= _FEWEST_WORDS or self._is_name) and self._plain in spaced:
            return self._count
        literals = ["".join(groups) for groups in _LITERAL.findall(line)]
        if is_table and (entry := _ENTRY.match(line)):
            literals.append(entry[3])
        counts = [
            each.count(" ") - 1 for each in self._quoted if " " in each[1:-1] and each in spaced
        ]
        return max([*counts, *(self._fixed_words(each, is_table) for each in literals)], default=0)

    def _fixed_words(self, literal: str, is_label: bool) -> int:
        """The number of a format string's own words, if the query has them all in order."""
        pieces = [piece for piece in map(plain, _HOLE.split(literal)) if piece.strip()]
        count, at = sum(piece.count(" ") - 1 for piece in pieces), 0
        if is_label and pieces and (pieces[0] in self._quoted or pieces == [self._plain]):
            return count
        for piece in pieces:
            if (at := self._plain.find(piece, at)) < 0:
                return 0
            at += len(piece) - 1
        return count if count >= _FEWEST_WORDS and " " in literal else 0

    def _users_of(self, key: list[str]) -> Iterator[tuple[int, int]]:
        """The chunks that quote a key, or if none has all of it, its longest ending."""
        index, term = self._index, term_for(key[-1])
        if term is None:
            return
        chunks = index.postings["body"].rows(term)
        for outer in key[:-1]:  # the chunks that hold the most of the key come first
            holders = index.postings["body"].rows(term_for(outer) or 0)
            chunks = chunks[np.argsort(~np.isin(chunks, holders), kind="stable")]
        chunks = chunks[index.chunk_marks[chunks] & int(Mark.TEST) == 0]
        paths = [index.paths[file] for file in index.chunk_files[chunks]]
        users = [
            c for c, p in zip(chunks.tolist(), paths, strict=True) if not _TRANSLATIONS.search(p)
        ]
        lines = [(c, n, line) for c in users[:_MOST_USERS] for n, line in self._lines(c)]
        for start in range(len(key)):
            quoted = re.compile(rf"""["'`.:{{]{re.escape(".".join(key[start:]))}["'`}}(]""")
            if found := [(chunk, n) for chunk, n, line in lines if quoted.search(line)]:
                yield from found
                return


def _key_at(lines: list[str], number: int) -> list[str]:
    """The key of a line in a table, with those that it is nested under."""
    key: list[str] = []
    indent = _LONGEST_LINE
    for line in reversed(lines[:number]):
        entry = _ENTRY.match(line)
        if entry is None and not key:
            break
        if entry and len(entry[1]) < indent:
            key, indent = entry[2].split(".") + key, len(entry[1])
    return key
