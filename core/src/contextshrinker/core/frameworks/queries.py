"""Runs frameworks' tree-sitter queries while a file's tree is at hand."""

from collections.abc import Iterable
from functools import cache

from tree_sitter import Language, Query, QueryCursor

from contextshrinker.core.facts import Match
from contextshrinker.core.frameworks.framework import QUERY, Framework
from contextshrinker.core.language import ParsedFile

_LONGEST_CAPTURE = 500


def matches_in(source: ParsedFile, frameworks: Iterable[Framework]) -> list[Match]:
    found = []
    for rule in [
        rule for framework in frameworks for rule in framework.rules if rule.kind == QUERY
    ]:
        query, mentions = rule.patterns
        if mentions.encode() not in source.source:
            continue
        for _, captures in QueryCursor(_compiled(source.grammar, query)).matches(source.root):
            if nodes := {name: captured[0] for name, captured in captures.items()}:
                texts = {
                    name: source.source[slice(*node.byte_range)].decode()[:_LONGEST_CAPTURE]
                    for name, node in nodes.items()
                }
                line = min(node.start_point[0] for node in nodes.values()) + 1
                found.append(Match(rule.name, line, texts))
    return found


@cache
def _compiled(grammar: Language, query: str) -> Query:
    return Query(grammar, query)
