"""Parses the bits of code in a template with the script's grammar, at their places in the file.

`{ a: 1 }` is an object only where an expression is due. So the parser is shown an opening
parenthesis in place of the delimiter before the code, then the code, and then a tail that stands
after the end of the file.
"""

from bisect import bisect_right
from itertools import accumulate

from tree_sitter import Node, Parser, Range

from contextshrinker.core import ParsedFile, first

_CLOSING, _ARROW = b"\n)", b"=>0"


class Snippets:
    def __init__(self, file: ParsedFile) -> None:
        self._parser = Parser(file.grammar)
        self._size = len(file.source)
        self.text = bytearray(file.source + _CLOSING + _ARROW)  # a reader may repair code in it
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self.text.split(b"\n"))]

    def expression(self, start: int, end: int) -> Node | None:
        """None if the code is no valid expression."""
        root = self._enclosed(start, end, _CLOSING)
        return None if root.has_error else first(first(first(root)))

    def parameters(self, start: int, end: int) -> Node | None:
        """An arrow function whose parameters are the code."""
        function = first(first(self._enclosed(start, end, _CLOSING + _ARROW)))
        return function if function and function.type == "arrow_function" else None

    def statements(self, start: int, end: int) -> Node:
        return self._parse([(start, max(start, end))])

    def _enclosed(self, start: int, end: int, tail: bytes) -> Node:
        delimiter = self.text[start - 1]
        self.text[start - 1] = ord("(")
        root = self._parse([(start - 1, max(start, end)), (self._size, self._size + len(tail))])
        self.text[start - 1] = delimiter
        return root

    def _parse(self, spans: list[tuple[int, int]]) -> Node:
        self._parser.included_ranges = [
            Range(self._point(start), self._point(end), start, end) for start, end in spans
        ]
        return self._parser.parse(self.text).root_node

    def _point(self, offset: int) -> tuple[int, int]:
        row = bisect_right(self._line_starts, offset) - 1
        return row, offset - self._line_starts[row]
