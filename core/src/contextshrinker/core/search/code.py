"""Answers a question in plain words with the code that matters, and how it connects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from attrs import evolve

from contextshrinker.core.errors import UnreadableFileError
from contextshrinker.core.search.format import Mark
from contextshrinker.core.search.index import SearchIndex
from contextshrinker.core.search.query import Query, parse
from contextshrinker.core.search.ranking import Ranked, rank
from contextshrinker.core.search.results import CodeHit, CodeSearch, HitCall
from contextshrinker.core.search.terms import spaced, terms_in
from contextshrinker.core.workspace.settings import MAX_TOP_K, Settings

if TYPE_CHECKING:
    from contextshrinker.core.search.semantics import Semantics

Calls: TypeAlias = Callable[[list[str]], Iterable[tuple[str, str, int]]]

_MORE = 10
_MAX_CALLS = 8
_MAX_FUNCTION_LINES = 200
_WEAK = 0.35


def search_code(
    index: SearchIndex,
    query: str,
    *,
    read: Callable[[str], str],
    settings: Settings,
    top_k: int | None = None,
    path: str = "",
    semantics: Semantics | None = None,
    calls: Calls | None = None,
) -> CodeSearch:
    """`read` gives a file's text, and `calls` the calls that some symbols make."""
    asked = parse(query)
    count = min(max(settings.search.top_k if top_k is None else top_k, 1), MAX_TOP_K)
    allowed = index.files_under(path)
    if path and not allowed.any():
        return CodeSearch(asked.text, (), note=f"No indexed file is under {path}.")
    ranked = rank(
        index,
        asked,
        semantics.similarity(index, asked.text) if semantics else None,
        semantics.summary_terms(index) if semantics else None,
        allowed,
        settings.search.min_score,
        count + _MORE,
    )
    hits = [_hit(index, each) for each in ranked]

    @cache
    def text(file: str) -> str:
        try:
            return read(file)
        except UnreadableFileError:
            return ""  # it has gone since the index was checked

    results = tuple(_with_source(hit, text(hit.file), asked) for hit in hits[:count])
    links = _links(results, hits[count:], calls) if calls else ()
    note = _caution(index, asked, results)
    return CodeSearch(asked.text, results, links, tuple(hits[count:]), note)


def _hit(index: SearchIndex, ranked: Ranked) -> CodeHit:
    chunk, evidence = ranked
    file, row = index.paths[index.chunk_files[chunk]], index.chunk_definitions[chunk]
    first, last = _span(index, chunk)
    in_graph = row >= 0 and not index.definition_marks[row] & Mark.GUESSED
    return CodeHit(
        file,
        first,
        last,
        int(index.columns["lines"][row]) if row >= 0 else first,
        index.name_of(chunk),
        f"{file}::{index.ids[row]}" if in_graph else "",
        round(evidence, 3),
    )


def _span(index: SearchIndex, chunk: int) -> tuple[int, int]:
    """A chunk's lines, or those of its whole function if that is not huge."""
    spans = index.spans[chunk : chunk + 1]
    if index.chunk_marks[chunk] & Mark.FUNCTION:
        file = index.chunk_files[chunk]
        near = slice(*index.first_chunks[file : file + 2])
        pieces = index.spans[near][index.chunk_definitions[near] == index.chunk_definitions[chunk]]
        spans = pieces if np.ptp(pieces) < _MAX_FUNCTION_LINES else spans
    return int(spans.min()), int(spans.max())


def _caution(index: SearchIndex, query: Query, results: tuple[CodeHit, ...]) -> str:
    """Hits that rest on little must not look like an answer."""
    if not results or max(hit.score for hit in results) >= _WEAK:
        return ""
    body = index.postings["body"]
    absent = [word for term, word in query.words.items() if not len(body.rows(term))]
    return f"Weak matches. No code has: {', '.join(absent[:8])}." if absent else "Weak matches."


def _with_source(hit: CodeHit, text: str, query: Query) -> CodeHit:
    source = "\n".join(text.split("\n")[hit.start_line - 1 : hit.end_line])
    wanted = {*query.words, *query.wholes, *query.pairs}
    places = defaultdict(list)
    for number, line in enumerate(spaced(source).split(b"\n"), hit.start_line):
        for term in wanted.intersection(terms_in(line)):
            places[term].append(number)
    worth: dict[int, float] = defaultdict(float)
    for numbers in places.values():
        for number in numbers:
            worth[number] += len(numbers) ** -0.5  # a word on every line points at none
    best = sorted(worth, key=lambda number: (-round(worth[number], 6), number))
    return evolve(hit, source=source, matched_lines=tuple(best))


def _links(results: tuple[CodeHit, ...], more: list[CodeHit], calls: Calls) -> tuple[HitCall, ...]:
    """The first call from one hit to another, where either is a result. The best hits first."""
    places = {hit.symbol: place for place, hit in enumerate([*results, *more]) if hit.symbol}
    links = {}
    for caller, callee, line in sorted(calls(list(places)) if places else (), reverse=True):
        if callee in places and caller != callee:
            better, worse = sorted([places[caller], places[callee]])
            if better < len(results):
                links[worse, better, caller] = HitCall(caller, callee, line)
    return tuple(links[key] for key in sorted(links)[:_MAX_CALLS])
