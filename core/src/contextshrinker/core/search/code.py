"""Answers a question in plain words with the code that matters, and how it connects."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from attrs import evolve

from contextshrinker.core.search.format import Mark
from contextshrinker.core.search.frames import Frame, frames_in
from contextshrinker.core.search.index import Array, SearchIndex
from contextshrinker.core.search.keywords import term_rarities
from contextshrinker.core.search.phrases import PhraseSearch
from contextshrinker.core.search.query import Query, parse, spellings
from contextshrinker.core.search.ranking import (
    Ranked,
    Scores,
    named_functions,
    question_scores,
    rank,
)
from contextshrinker.core.search.reports import report_scores
from contextshrinker.core.search.results import CodeHit, CodeSearch, HitCall
from contextshrinker.core.search.spreading import Successors
from contextshrinker.core.search.terms import spaced, terms_in
from contextshrinker.core.workspace.kinds import PROSE, extension
from contextshrinker.core.workspace.settings import MAX_TOP_K, Settings

if TYPE_CHECKING:
    from contextshrinker.core.search.semantics import Semantics

Calls: TypeAlias = Callable[[list[str]], Iterable[tuple[str, str, int]]]
"""Gives the calls that some symbols make: the caller, the callee and the line."""

_MORE = 10
_MAX_CALLS = 8
_MAX_FUNCTION_LINES = 200
_WEAK = 0.35
_PHRASE_CANDIDATES = 30
_MOST_SPELLINGS, _FEW_HOLDERS, _SPELLING_BONUS = 4, 6, 0.3
_LEANING_HITS, _MOST_HELPERS = 2, 3
_HELPER_BONUS = 0.1  # of the best score, for being called by a hit


def search_code(
    index: SearchIndex,
    query: str,
    *,
    read: Callable[[str], str],
    settings: Settings,
    top_k: int | None = None,
    path: str = "",
    semantics: Semantics | None = None,
    calls: Calls = lambda _: (),
    successors: Successors = lambda _: (),
) -> CodeSearch:
    """`read` gives a file's text."""
    asked = parse(query)
    count = min(max(settings.search.top_k if top_k is None else top_k, 1), MAX_TOP_K)
    allowed = index.files_under(path)[index.chunk_files]
    if not allowed.any():
        return CodeSearch(asked.text, (), note=path and f"No indexed file is under {path}.")
    lines_of = cache(lambda file: read(file).split("\n"))
    frames = frames_in(asked.text, index.paths)
    sureness = np.zeros(len(allowed)) if asked.is_report else named_functions(index, asked)
    if asked.is_report:
        scores = report_scores(index, asked.text, frames, successors, semantics)
    elif semantics:
        similarity = semantics.similarity(index, asked.text)
        scores = question_scores(index, asked, sureness, similarity, semantics.summary_terms(index))
    else:
        scores = question_scores(index, asked, sureness, None, None)
    pointed = _pointed_at(index, asked, scores, frames, allowed, lines_of)
    allowed &= (scores.evidence > 0) & (scores.evidence >= settings.search.min_score)
    ranked = rank(index, scores, allowed, count + _MORE)

    rarities = term_rarities(index, {*asked.words, *asked.wholes, *asked.pairs})

    def hit(place: Ranked) -> CodeHit:
        found = _hit(index, place.chunk, scores, place.score / ranked[0].score)
        return evolve(found, is_named=bool(sureness[place.chunk] == 1))

    def with_source(found: CodeHit) -> CodeHit:
        return _with_source(found, lines_of(found.file), rarities, pointed[found.file])

    results = tuple(with_source(hit(place)) for place in ranked[:count])
    ids = [id for place in ranked if (id := index.id_of(place.chunk))]
    made_calls = sorted(calls(ids)) if ids else []
    leaned_on = _helpers(index, results, made_calls, np.where(allowed, scores.order, 0), ranked)
    helpers = tuple(with_source(hit(place)) for place in leaned_on)
    shown = {helper.symbol for helper in helpers}
    others = map(hit, ranked[count:])
    more = tuple(with_source(other) for other in others if other.symbol not in shown)
    links = _links(results, [*helpers, *more], made_calls)
    results = tuple(_with_links_first(hit, links) for hit in results)
    return CodeSearch(asked.text, results, links, more, _caution(index, asked, results), helpers)


def _pointed_at(
    index: SearchIndex,
    query: Query,
    scores: Scores,
    frames: list[Frame],
    allowed: Array,
    lines_of: Callable[[str], list[str]],
) -> defaultdict[str, list[int]]:
    """Raises the chunks that a frame or a message points at. Gives their lines, by file."""
    lines = defaultdict(list)
    best = float(scores.order[allowed].max())
    holding = np.where(allowed, scores.words, 0)
    candidates = index.best(holding, index.chunk_files, _PHRASE_CANDIDATES)
    is_declared = query.symbol and len(index.definitions_named(query.symbol[-1]))
    search = PhraseSearch(index, query.text, lines_of)
    phrases = {} if is_declared else search.find(candidates)
    quoted = re.findall(r'"[^"\n]+"', query.text) if not query.is_report else []
    total = len(max(quoted, key=len, default=query.text).split())
    for chunk, phrase in phrases.items():
        # The more of the query a message is, and the fewer places have it, the surer it is.
        share = min(phrase.words / min(total, 8), 1) ** 2
        rivals = sum(other.words >= phrase.words for other in phrases.values())
        file = index.paths[index.chunk_files[chunk]]
        # Tests and docs repeat a message, and are not where it comes from.
        is_aside = (
            index.chunk_marks[chunk] & int(Mark.TEST | Mark.ASIDE) or extension(file) in PROSE
        )
        weight = (0.08 if query.is_report else 1) * (0.2 if is_aside else 1)
        scores.order[chunk] += best * weight * share / rivals**0.25
        scores.evidence[chunk] = max(scores.evidence[chunk], share)
        lines[file].append(phrase.line)
    spelt = [] if query.is_report else spellings(query.text)[:_MOST_SPELLINGS]
    for spelling in spelt:
        holders = search.holding(spelling, candidates)
        if len(holders) > _FEW_HOLDERS:
            continue
        for chunk, line in holders.items():
            scores.order[chunk] *= 1 + _SPELLING_BONUS / len(holders) ** 0.5
            lines[index.paths[index.chunk_files[chunk]]].append(line)
    for number, frame in enumerate(frames, 1):
        if (at := index.chunk_at(*frame)) is not None:
            scores.order[at] += 0 if query.is_report else best / number
            scores.evidence[at] = 1
            lines[frame.file].append(frame.line)
    return lines


def _helpers(
    index: SearchIndex,
    results: tuple[CodeHit, ...],
    calls: list[tuple[str, str, int]],
    order: Array,
    ranked: list[Ranked],
) -> list[Ranked]:
    """The functions that the best hits call, where they bear on the query too."""
    callers = {hit.symbol for hit in results[:_LEANING_HITS]}
    callees = {callee for caller, callee, _ in calls if caller in callers}
    found = []
    for id in sorted(callees - {hit.symbol for hit in results}):
        row = index.definition_of(id)
        if row is None:
            continue
        chunks = index.chunks_of(row)
        if len(chunks) and index.chunk_marks[chunks[0]] & Mark.FUNCTION and order[chunks].any():
            score = float(order[chunks].max()) + _HELPER_BONUS * ranked[0].score
            found.append(Ranked(int(chunks[order[chunks].argmax()]), min(score, ranked[0].score)))
    return sorted(found, key=lambda helper: -helper.score)[:_MOST_HELPERS]


def _hit(index: SearchIndex, chunk: int, scores: Scores, strength: float) -> CodeHit:
    row = index.chunk_definitions[chunk]
    first, last = _span(index, chunk)
    return CodeHit(
        index.paths[index.chunk_files[chunk]],
        first,
        last,
        int(index.columns["lines"][row]) if row >= 0 else first,
        index.name_of(chunk),
        index.id_of(chunk),
        round(float(scores.evidence[chunk]), 3),
        strength=round(strength, 3),
    )


def _span(index: SearchIndex, chunk: int) -> tuple[int, int]:
    """A chunk's lines, or those of its whole function if that is not huge."""
    spans = index.spans[chunk : chunk + 1]
    if index.chunk_marks[chunk] & Mark.FUNCTION:
        pieces = index.spans[index.chunks_of(index.chunk_definitions[chunk])]
        spans = pieces if np.ptp(pieces) < _MAX_FUNCTION_LINES else spans
    return int(spans.min()), int(spans.max())


def _caution(index: SearchIndex, query: Query, results: tuple[CodeHit, ...]) -> str:
    """Hits that rest on little must not look like an answer."""
    if query.is_report or not results or max(hit.score for hit in results) >= _WEAK:
        return ""
    body = index.postings["body"]
    absent = [word for term, word in query.words.items() if not len(body.rows(term))]
    return f"Weak matches. No code has: {', '.join(absent[:8])}." if absent else "Weak matches."


def _with_source(
    hit: CodeHit, lines: list[str], rarities: dict[int, float], pointed: list[int]
) -> CodeHit:
    source = "\n".join(lines[hit.start_line - 1 : hit.end_line])
    places = defaultdict(list)
    for number, line in enumerate(spaced(source).split(b"\n"), hit.start_line):
        for term in rarities.keys() & terms_in(line):
            places[term].append(number)
    worth: dict[int, float] = defaultdict(float)
    for term, numbers in places.items():
        for number in numbers:
            # A word on every line points at none.
            worth[number] += rarities[term] / len(numbers) ** 0.5
    best = sorted(worth, key=lambda number: (-round(worth[number], 6), number))
    first = [number for number in pointed if hit.start_line <= number <= hit.end_line]
    return evolve(hit, source=source, matched_lines=tuple(dict.fromkeys(first + best)))


def _with_links_first(hit: CodeHit, links: tuple[HitCall, ...]) -> CodeHit:
    """The line on which a hit calls another ranks next to its best match."""
    lines = [call.line for call in links if call.caller == hit.symbol][:1]
    lines = [line for line in lines if hit.start_line <= line <= hit.end_line]
    ordered = dict.fromkeys([*hit.matched_lines[:1], *lines, *hit.matched_lines[1:]])
    return evolve(hit, matched_lines=tuple(ordered))


def _links(
    results: tuple[CodeHit, ...], more: list[CodeHit], calls: list[tuple[str, str, int]]
) -> tuple[HitCall, ...]:
    """The first call from one hit to another, where either is a result. The best hits first."""
    places = {hit.symbol: place for place, hit in enumerate([*results, *more]) if hit.symbol}
    links = {}
    for caller, callee, line in reversed(calls):
        if caller in places and callee in places and caller != callee:
            better, worse = sorted([places[caller], places[callee]])
            if better < len(results):
                links[worse, better, caller] = HitCall(caller, callee, line)
    return tuple(links[key] for key in sorted(links)[:_MAX_CALLS])
