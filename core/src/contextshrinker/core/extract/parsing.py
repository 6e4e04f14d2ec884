"""Parses a file, or some spans of it, with tree-sitter."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import accumulate

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Range

from contextshrinker.core.language import Language, ParsedFile

Span = tuple[int, int]
"""The offset of a first byte, and that after a last one."""


def parse(language: Language, path: str, text: str) -> ParsedFile:
    """Parse a file as it is written. Only if that fails is it parsed as `prepare` repairs it."""
    source = text.encode()
    grammar = load_grammar(language.grammar(path))
    spans = language.regions(path, source) if language.regions else None
    root = parse_spans(grammar, source, spans)
    if root.has_error and language.prepare:
        repaired = language.prepare(path, source)
        if repaired != source:
            root = parse_spans(grammar, repaired, spans)
            return ParsedFile(path, language, source, root, grammar, is_repaired=True)
    return ParsedFile(path, language, source, root, grammar)


def parse_spans(grammar: Grammar, source: bytes, spans: Iterable[Span] | None) -> Node:
    """The tree of some spans read as one text, or of the whole. Positions are the file's."""
    if spans is None:
        return Parser(grammar).parse(source).root_node
    ranges = [
        Range(_point(source, start), _point(source, end), start, end)
        for start, end in list(spans) or [(0, 0)]  # to tree-sitter, no range means everything
    ]
    return Parser(grammar, included_ranges=ranges).parse(source).root_node


@cache
def load_grammar(grammar: Callable[[], object]) -> Grammar:
    return Grammar(grammar())


def _point(source: bytes, offset: int) -> tuple[int, int]:
    starts = _line_starts(source)
    row = bisect_right(starts, offset) - 1
    return row, offset - starts[row]


@lru_cache(maxsize=1)
def _line_starts(source: bytes) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]
