"""Runs frameworks' tree-sitter queries while a file's tree is at hand."""

from collections.abc import Iterable
from functools import cache

from tree_sitter import Language, Query, QueryCursor

from contextshrinker.core.facts import Match
from contextshrinker.core.language import ParsedFile

_LONGEST_CAPTURE = 500


def matches_in(source: ParsedFile, queries: Iterable[tuple[str, str, str]]) -> list[Match]:
    """Each query comes after the name of its rule, and before a text that the file must hold."""
    found = []
    for rule, query, mentions in queries:
        if mentions.encode() not in source.source:
            continue
        for _, captures in QueryCursor(_compiled(source.grammar, query)).matches(source.root):
            if nodes := {name: captured[0] for name, captured in captures.items()}:
                texts = {
                    name: source.source[slice(*node.byte_range)].decode()[:_LONGEST_CAPTURE]
                    for name, node in nodes.items()
                }
                line = min(node.start_point[0] for node in nodes.values()) + 1
                found.append(Match(rule, line, texts))
    return found


@cache
def _compiled(grammar: Language, query: str) -> Query:
    return Query(grammar, query)
