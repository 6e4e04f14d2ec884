"""Orders chunks by a weighted sum of signals, each from 0 to 1."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from contextshrinker.core.search.declarations import named
from contextshrinker.core.search.format import Mark
from contextshrinker.core.search.index import Array, Postings, SearchIndex
from contextshrinker.core.search.keywords import match
from contextshrinker.core.search.query import Query, code_names

# Fitted on the repositories that benchmarks/search/quality.py lists as tuned on.
WEIGHTS = {
    "chunk": 1.0,
    "coverage": 0.15,
    "meaning": 0.3,
    "symbol": 2.0,
    "length": 0.45,
    "function": 0.25,
    "type": -0.3,
    "name": 0,
    "named": 1.2,
    "file": 0.75,
    "file name": 0.5,
    "whole file name": 0.55,
    "file's best chunk": 0.55,
    "file's best name": 0.3,
    "file's best meaning": 0.45,
    "file's meaning": 0.2,
    "file length": 1.1,
}
# A change tends to fall in a few long functions of one file. An answer is spread more widely.
# A task also names what it is about, which is often not what has to change.
_TASK_WEIGHTS = WEIGHTS | {
    "coverage": 0.35,
    "length": 0.9,
    "type": -0.4,
    "file name": 0.25,
    "named": 0,
}
# Keywords are guessed from one function's code, so they say more of it than of its file.
_KEYWORD_WEIGHTS = WEIGHTS | {
    "chunk": 1.7,
    "coverage": 1.35,
    "length": 0.6,
    "function": 0.35,
    "name": 0.45,
    "named": 0.5,
    "file name": 0,
    "whole file name": 0.4,
    "file's best name": 0.05,
    "file's best meaning": 0.05,
    "file's meaning": 0,
    "file length": 0.4,
}
# Each further hit in a file is multiplied by this once more.
_SAME_FILE, _TASK_SAME_FILE, _KEYWORD_SAME_FILE = 0.76, 0.88, 0.95
_MOST_NAMESAKES = 3
_DISCOUNTS = {Mark.TEST: 0.3, Mark.ASIDE: 0.3, Mark.NOT_CODE: 0.5, Mark.PREAMBLE: 0.9}
_ASKED_FOR = 0.9  # in place of a discount, when the query speaks of such files
_CANDIDATES = 500


class Scores(NamedTuple):
    """For each chunk, what orders it, and the evidence for it whatever else was found."""

    order: Array
    evidence: Array
    words: Array  # how well its words alone match, whatever kind of file it is in
    same_file: float


class Ranked(NamedTuple):
    chunk: int
    score: float


def question_scores(
    index: SearchIndex,
    query: Query,
    sureness: Array,
    similarity: Array | None,
    summaries: Postings | None,
) -> Scores:
    """`sureness` is what `named_functions` gives."""
    values, evidence = signals(index, query, similarity, summaries)
    if not query.symbol:
        values["named"] = sureness
    weights, decay = WEIGHTS, _SAME_FILE
    if query.is_task:
        weights, decay = _TASK_WEIGHTS, _TASK_SAME_FILE
    elif query.is_keywords:
        weights, decay = _KEYWORD_WEIGHTS, _KEYWORD_SAME_FILE
    order = sum(weights[name] * each for name, each in values.items())
    order *= discounts(index, query.wants)
    return Scores(order, evidence, values["coverage"] + values["chunk"] / 4, decay)


def rank(index: SearchIndex, scores: Scores, allowed: Array, count: int) -> list[Ranked]:
    """The best of the allowed chunks, at most one for each definition."""
    files, rows = index.chunk_files, np.flatnonzero(allowed)
    seen: set[int] = set()
    hits_in: Counter[int] = Counter()
    ranked = []
    for row in rows[index.best(scores.order[rows], files[rows], _CANDIDATES)].tolist():
        definition, file = int(index.chunk_definitions[row]), int(files[row])
        if definition < 0 or definition not in seen:
            seen.add(definition)
            ranked.append(Ranked(row, float(scores.order[row]) * scores.same_file ** hits_in[file]))
            hits_in[file] += 1
    return sorted(ranked, key=lambda each: -each.score)[:count]


def signals(
    index: SearchIndex, query: Query, similarity: Array | None, summaries: Postings | None
) -> tuple[dict[str, Array], Array]:
    """Each chunk's signals, most of them relative to the best chunk, and its absolute evidence."""
    found, files, marks = match(index, query, summaries), index.chunk_files, index.chunk_marks

    def best_in_file(values: Array) -> Array:
        best = np.zeros(len(index.paths), values.dtype)
        np.maximum.at(best, files, values)
        return _scaled(best)[files]

    evidence, is_production = found.coverage, marks & int(Mark.TEST | Mark.ASIDE) == 0
    values = {
        "chunk": _scaled(found.chunk_bm25),
        "coverage": found.coverage,
        "length": _scaled(np.log1p(index.columns["lengths"])),
        "name": _scaled(found.name_rarity * found.name_share * is_production),
        "file": _scaled(found.file_bm25)[files],
        "file name": _scaled(found.stem_rarity)[files],
        "whole file name": found.stem_share[files] ** 2,
        "file's best chunk": best_in_file(found.chunk_bm25),
        "file's best name": best_in_file(found.name_rarity * found.name_share),
        "file length": _scaled(np.log1p(index.file_lengths))[files],
    }
    if query.symbol:
        rows, closeness = named(index, query)
        by_definition = np.zeros(len(index.definition_marks) + 1, np.float32)
        by_definition[rows] = closeness
        values["symbol"] = by_definition[index.chunk_definitions]
        evidence = np.where(values["symbol"] > 0, 1, evidence)
    else:
        # A question is about what code does. A type's chunk is its heading and its fields.
        values["function"] = marks & int(Mark.FUNCTION) > 0
        values["type"] = marks & int(Mark.TYPE) > 0
    if similarity is not None:
        chance = _chance(int(np.isfinite(similarity).sum()))
        evidence = np.maximum(evidence, np.minimum(_above_median(similarity) - chance, 1))
        meaning = meaning_of(similarity, values["chunk"])
        # The less the words find, the more the meaning must decide.
        trust = 1 + 4 * (1 - found.coverage.max()) ** 2
        values["meaning"] = trust * meaning
        values["file's best meaning"] = trust * best_in_file(meaning)
        mean = np.bincount(files, meaning) / np.maximum(np.bincount(files), 1)
        values["file's meaning"] = _scaled(mean)[files]
    return values, evidence


def meaning_of(similarity: Array, by_words: Array) -> Array:
    """Relative to the best. A file that was just saved has no vectors yet, and must not sink."""
    meaning = _scaled(np.maximum(_above_median(similarity), 0))
    return np.where(np.isnan(similarity), 0.8 * by_words, meaning)


def _above_median(similarity: Array) -> Array:
    return np.asarray(np.nan_to_num(similarity - np.nanmedian(similarity)))


def named_functions(index: SearchIndex, query: Query) -> Array:
    """A word such as `createJob` or `Store.open` among others asks for that very function.

    A class's name asks for its methods, the more so the fewer they are.
    """
    sureness = np.zeros(len(index.definition_marks) + 1, np.float32)
    for name in code_names(query.text):
        rows = index.definitions_named(name)
        rows = rows[index.definition_marks[rows] & int(Mark.TEST | Mark.ASIDE) == 0]
        if 0 < len(rows) <= _MOST_NAMESAKES:
            sureness[rows] = 1 / len(rows)
        if len(rows) == 1 and index.definition_marks[rows[0]] & Mark.TYPE:
            members = np.array(index.members_of(rows[0]), int)
            methods = members[index.definition_marks[members] & int(Mark.FUNCTION) > 0]
            sureness[methods] = np.maximum(sureness[methods], 1 / max(len(methods), 1) ** 0.5)
    is_function = index.chunk_marks & int(Mark.FUNCTION) > 0
    return np.asarray(sureness[index.chunk_definitions] * is_function)


def _chance(chunks: int) -> float:
    """How far above the median a cosine gets by luck, which grows with the number of chunks."""
    return max(0.12, 0.02 + 0.02 * float(np.log(chunks)))


def discounts(index: SearchIndex, wants: Mark) -> Array:
    """Production code comes first, unless the query asks for something else."""
    factors = np.ones(len(index.chunk_marks), np.float32)
    for mark, factor in _DISCOUNTS.items():
        factors[index.chunk_marks & int(mark) > 0] *= _ASKED_FOR if mark in wants else factor
    return factors


def _scaled(values: Array) -> Array:
    return np.asarray(values / (values.max() or 1))
