"""Parses as little of a file as shows what some of its lines are.

A common name stands in thousands of files, and parsing them whole would take seconds. A comment
at the top of a file or of a declaration is parsed alone. For other lines, the functions that hold
none of them are left out. What does not parse without error in that way is parsed whole.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate

from attrs import evolve
from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Range

from contextshrinker.core.extract.parsing import load_grammar, parse
from contextshrinker.core.facts import Kind
from contextshrinker.core.language import Language
from contextshrinker.core.query.syntax import Part, part_at
from contextshrinker.core.store.schema import SymbolRow

_LIKE_A_COMMENT = re.compile(r"\s*(?:/?\*|//|#)").match
_FUNCTIONS = {Kind.FUNCTION.value, Kind.METHOD.value, Kind.CONSTRUCTOR.value}
_FEWEST_LINES = 2  # of a function that is left out, since one line may hold much else


class PartialSyntax:
    def __init__(self, language: Language, path: str, text: str, *, is_sound: bool) -> None:
        """A file is sound if it is known to have no syntax error."""
        self._language, self._path, self._text = language, path, text
        self.is_plain = is_sound and not (language.regions and language.regions(path, self._source))
        self._grammar = load_grammar(language.grammar(path))
        self._comment = range(0), False  # the lines that were last looked at, and the answer

    def leading_comment(self, line: int) -> int:
        """The first line of the comments that fill this line, or 0 if none is seen to.

        They are comments in the file too, unless a string is open where that first line starts.
        """
        lines = self._lines
        if not (self.is_plain and _LIKE_A_COMMENT(lines[line - 1])):
            return 0
        if line not in self._comment[0]:
            start, end = line - 1, line
            while start and _LIKE_A_COMMENT(lines[start - 1]):
                start -= 1
            while end < len(lines) and _LIKE_A_COMMENT(lines[end]):
                end += 1
            is_comment = _is_comment(self._grammar, "\n".join(lines[start:end]))
            self._comment = range(start + 1, end + 1), is_comment
        return self._comment[0].start if self._comment[1] else 0

    def parts(
        self, columns: Mapping[int, Sequence[int]], word: str, symbols: Sequence[SymbolRow]
    ) -> dict[int, dict[int, Part]]:
        """What a word is at some columns of some lines."""
        root = self._root(sorted(columns), symbols)
        return {
            line: {column: self._part(root, line, column, word) for column in places}
            for line, places in columns.items()
        }

    def _part(self, root: Node, line: int, column: int, word: str) -> Part:
        part = part_at(root, line, column, word)
        # A plugin's repairs may have blanked the comments.
        is_hidden = part is Part.UNPARSED and self._language.prepare is not None
        if is_hidden and part_at(self._unrepaired, line, column, word) is Part.COMMENT:
            return Part.COMMENT
        return part

    @cached_property
    def _unrepaired(self) -> Node:
        return parse(evolve(self._language, prepare=None), self._path, self._text).root

    def _root(self, wanted: Sequence[int], symbols: Sequence[SymbolRow]) -> Node:
        """A tree that has the wanted lines, which are in order, at their places in the file."""
        if self.is_plain and (ranges := self._ranges(_unwanted(wanted, symbols))):
            root = Parser(self._grammar, included_ranges=ranges).parse(self._source).root_node
            if not root.has_error:
                return root
        return parse(self._language, self._path, self._text).root

    def _ranges(self, gaps: list[tuple[int, int]]) -> list[Range]:
        if not gaps:
            return []
        lengths = list(accumulate(map(len, self._source.split(b"\n")), initial=0))
        rows = [0, *(row for first, last in gaps for row in (first - 1, last)), len(lengths) - 1]
        return [
            Range((start, 0), (end, 0), lengths[start] + start, lengths[end] + end)
            for start, end in zip(rows[::2], rows[1::2], strict=True)
            if start < end
        ]

    @cached_property
    def _source(self) -> bytes:
        return self._text.encode()

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")


@lru_cache(64)  # every file may start with one licence
def _is_comment(grammar: Grammar, text: str) -> bool:
    root = Parser(grammar).parse(text.encode()).root_node
    return not root.has_error and all("comment" in child.type for child in root.children)


def _unwanted(wanted: Sequence[int], symbols: Sequence[SymbolRow]) -> list[tuple[int, int]]:
    """The first and last lines of the outermost functions that hold no wanted line."""
    spans = sorted((row.start_line, row.end_line) for row in symbols if row.kind in _FUNCTIONS)
    gaps: list[tuple[int, int]] = []
    reached = 0
    for first, last in spans:
        is_wanted = bisect_left(wanted, first) < bisect_left(wanted, last + 1)
        if first > reached and last - first >= _FEWEST_LINES - 1 and not is_wanted:
            gaps.append((first, last))
        reached = max(reached, last)
    return gaps
