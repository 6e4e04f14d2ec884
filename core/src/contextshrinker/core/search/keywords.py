"""How well the words of a query match each chunk, each file, and their names."""

from typing import NamedTuple

import numpy as np

from contextshrinker.core.search.index import Array, Postings, SearchIndex
from contextshrinker.core.search.query import Query

# How many more occurrences a word counts for when it stands in one of these.
_NAME, _OWNER, _SUMMARY, _STEM, _FOLDER = 2, 1, 2, 2, 1
# The weights of the terms that are derived from a query's words.
_WHOLE, _PAIR, _ABBREVIATION = 1.0, 0.5, 0.3
# BM25's k1 and b. A long function is no less likely to be the answer, so b is low.
_CHUNK_BM25, _FILE_BM25 = (1.2, 0.15), (2.0, 0.4)


class Match(NamedTuple):
    """Rarity is BM25's inverse document frequency."""

    chunk_bm25: Array
    coverage: Array  # the share of the query's words that a chunk holds, by rarity
    name_rarity: Array  # of the words that match the name of a chunk's definition
    name_share: Array  # how much of that name they are
    file_bm25: Array
    stem_rarity: Array  # the same two, for the name of a file
    stem_share: Array


def match(index: SearchIndex, query: Query, summaries: Postings | None) -> Match:
    postings, files, definitions = index.postings, index.chunk_files, index.chunk_definitions
    chunk_count, file_count = len(files), len(index.paths)
    chunk_norms = _norms(index.columns["lengths"], *_CHUNK_BM25)
    file_norms = _norms(index.file_lengths, *_FILE_BM25)
    chunk_bm25, coverage = np.zeros((2, chunk_count), np.float32)
    file_bm25, stem_rarity, stem_words = np.zeros((3, file_count), np.float32)
    # The last row stands for "no definition", which chunks give as -1.
    name_rarity, name_words = np.zeros((2, len(index.definition_marks) + 1), np.float32)
    total_rarity = 0.0

    for term, weight in _weights(query).items():
        rows, positions = postings["body"].find(term)
        counts = index.columns["body_counts"][positions]
        names, stems = postings["name"].rows(term), postings["stem"].rows(term)
        in_path = np.zeros(file_count, np.float32)
        in_path[postings["folder"].rows(term)] = _FOLDER
        in_path[stems] = _STEM
        if not (len(rows) or in_path.any() or term in query.words):
            continue
        in_names = np.zeros(len(name_words), np.float32)
        in_names[postings["owner"].rows(term)] = _OWNER
        in_names[names] += _NAME
        in_chunk = in_names[definitions] + in_path[files]
        in_chunk[rows] += counts
        if summaries:
            in_chunk[summaries.rows(term)] += _SUMMARY
        in_file = np.bincount(files[rows], counts, file_count) + in_path
        in_file += np.bincount(index.definition_files[names], minlength=file_count)

        rarity = weight * _rarity(len(rows), chunk_count)
        chunk_bm25 += rarity * in_chunk / (in_chunk + chunk_norms)
        file_rarity = weight * _rarity(int(np.count_nonzero(in_file)), file_count)
        file_bm25 += file_rarity * in_file / (in_file + file_norms)
        name_rarity[names] += rarity
        stem_rarity[stems] += rarity
        name_words[names] += min(1, 2 * weight)
        stem_words[stems] += min(1, 2 * weight)
        if term in query.words:
            coverage[in_chunk > 0] += rarity
            total_rarity += rarity

    return Match(
        chunk_bm25,
        coverage / (total_rarity or 1),
        name_rarity[definitions],
        _share(name_words, np.pad(postings["name"].sizes, (0, 1)))[definitions],
        file_bm25,
        stem_rarity,
        _share(stem_words, postings["stem"].sizes),
    )


def term_rarities(index: SearchIndex, terms: set[int]) -> dict[int, float]:
    if not terms:
        return {}
    ordered = np.array(sorted(terms), np.uint32)
    holding = np.bincount(index.postings["body"].find_all(ordered)[1], minlength=len(terms))
    total = len(index.chunk_files)
    pairs = zip(ordered.tolist(), holding.tolist(), strict=True)
    return {term: _rarity(count, total) for term, count in pairs}


def _weights(query: Query) -> dict[int, float]:
    return (
        dict.fromkeys(query.abbreviations, _ABBREVIATION)
        | dict.fromkeys(query.pairs, _PAIR)
        | dict.fromkeys(query.wholes, _WHOLE)
        | dict.fromkeys(query.words, 1.0)
    )


def _rarity(holding: int, total: int) -> float:
    return float(np.log(1 + (total - holding + 0.5) / (holding + 0.5)))


def _norms(lengths: Array, k1: float, b: float) -> Array:
    return np.asarray(k1 * (1 - b + b * lengths / max(lengths.mean(), 1)), np.float32)


def _share(words: Array, terms: Array) -> Array:
    """A name of several words has one more term, for the whole."""
    return np.asarray(np.minimum(1, words / np.maximum(1, terms - 1.0)))
