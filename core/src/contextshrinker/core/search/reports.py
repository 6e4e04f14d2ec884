"""Ranks code for a bug report, which is longer and noisier than a question.

A report has a title, prose, a snippet and often a stack trace. Each speaks differently: the title
says what it is about, the snippet names the functions that were called, and the trace those that
ran. Each gives signals from 0 to 1 for every chunk, and the score is their weighted sum.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from contextshrinker.core.search.format import Mark
from contextshrinker.core.search.frames import Frame
from contextshrinker.core.search.index import Array, Postings, SearchIndex
from contextshrinker.core.search.query import FILLER_WORDS
from contextshrinker.core.search.ranking import Scores, discounts, meaning_of
from contextshrinker.core.search.spreading import Spreader, Successors
from contextshrinker.core.search.terms import COMMON, joined_term, parts_of, term

if TYPE_CHECKING:
    from contextshrinker.core.search.semantics import Semantics

# Fitted on reports and fixes that the benchmark does not hold: see docs/benchmarks.md.
WEIGHTS = {
    "words": 1.2,
    "definition's words": 0.8,
    "doc in words": -1.6,  # the examples in a doc resemble a report, and are not its cause
    "name in words": 0.8,
    "owner in words": 0.7,
    "stem in words": 0.7,
    "folder in words": 0.8,
    "title": 0.4,
    "file's title": 1.7,
    "name in title": 0.7,
    "owner in title": 0.8,
    "folder in title": 0.6,
    "prose": 0.5,
    "name in prose": 0.4,
    "owner in prose": 0.5,
    "quotes": 1.0,
    "definition's quotes": 0.8,
    "file's quotes": 0.6,
    "opening": 0.8,
    "definition's opening": 0.5,
    "file's opening": 0.8,
    "name in opening": 0.5,
    "stem in opening": 0.7,
    "ending": 1.0,
    "definition's ending": 0.9,
    "file's ending": 0.8,
    "pairs": 0.4,
    "definition's pairs": 0.8,
    "file's pairs": 0.6,
    "meaning": 2.5,
    "named": 1.2,
    "named in title": 0.5,
    "named, in a named owner": 1.3,
    "frame": 1.6,
    "length": 1.2,
    "file's length": -1.5,  # a long file gathers matches by chance
    "function": 2.4,
    "type": -1.1,
    "private": 0.5,
    "file named": 1.8,
    "file's best named in title": 0.8,
    "file's best frame": 0.6,
    "near the best": 1.1,
    "next to the best": 0.7,
    "file's best next to tests": 0.5,
}
_SAME_FILE = 0.995
_RIVALS_IN_FILE = 0.75

_NOISE = re.compile(
    r"<!--.{0,2000}?-->|https?://\S+|^#+ .{0,40}$|^\*\*.{0,40}\*\*:?\s*$", re.S | re.M
)
_NAME = re.compile(r"[A-Za-z_$][\w$]*(?:(?:\.|::|->|#)[A-Za-z_$][\w$]*)*")
_PATH = re.compile(r"\b\w+(?:[./\\][\w-]+)+")
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`|^(?:>>>|In ?\[\d+\]:|    |\t)[^\n]*", re.S | re.M)
_QUOTED = re.compile(r"(?<!`)`{1,2}[^`\n]+`")
_MOST_OWNERS = 12  # namesakes whose members count
_END = 400  # characters, at either end of a report, where it says what it wants
_K1, _B = 1.5, 0.6


def report_scores(
    index: SearchIndex,
    text: str,
    frames: list[Frame],
    successors: Successors,
    semantics: Semantics | None,
) -> Scores:
    report = Report(index, text)
    values = report.signals(frames, successors)
    if semantics and (similarity := semantics.similarity(index, report.gist)) is not None:
        values["meaning"] = meaning_of(similarity, values["words"])
    order = np.maximum(_weighed(values), 0)
    order += _RIVALS_IN_FILE * report.rivals_in_file(order)
    # No chunk holds more than a little of a report, so the evidence is relative here.
    evidence = np.minimum(np.maximum(values["words"], values["named"]), 1)
    return Scores(order * discounts(index, Mark(0)), evidence, values["words"], _SAME_FILE)


class _Matches(NamedTuple):
    """Where some terms stand: a row for each chunk and term."""

    chunks: Array
    terms: Array  # numbered from 0
    counts: Array
    term_count: int


class _Bm25:
    """Scores groups of chunks, such as files, as documents. `groups` gives that of each chunk."""

    def __init__(self, index: SearchIndex, matches: _Matches, groups: Array) -> None:
        width = max(matches.term_count, 1)
        pairs, rows = np.unique(groups[matches.chunks] * width + matches.terms, return_inverse=True)
        self._groups, (self._holders, self._terms) = groups, np.divmod(pairs, width)
        lengths = np.bincount(groups, index.columns["lengths"])
        total = np.count_nonzero(lengths)
        holding = np.bincount(self._terms, minlength=matches.term_count)
        self.rarity = np.log(1 + (total - holding + 0.5) / (holding + 0.5))
        counts = np.bincount(rows, matches.counts)
        relative = lengths[self._holders] * total / max(lengths.sum(), 1)
        self._shares = counts / (counts + _K1 * (1 - _B + _B * relative))

    def scores(self, weights: Array) -> Array:
        """For each chunk, the score of its group."""
        worth = (weights * self.rarity)[self._terms] * self._shares
        return np.asarray(np.bincount(self._holders, worth, self._groups.max() + 1)[self._groups])


class Report:
    """The signals that one report gives."""

    def __init__(self, index: SearchIndex, text: str) -> None:
        self._index, self._raw = index, text
        self._text = _NOISE.sub(" ", text.replace("\r", ""))
        self._title = self._text.strip().partition("\n")[0][:200]
        self.gist = self._text.strip()[: 2 * _END] or text  # about all that a model takes in
        self._is_production = index.chunk_marks & int(Mark.TEST | Mark.NOT_CODE | Mark.ASIDE) == 0
        # The windows of a long definition make one whole, and any other chunk is one by itself.
        alone = len(index.definition_marks) + np.arange(len(index.chunk_files))
        self._wholes = np.where(index.chunk_definitions < 0, alone, index.chunk_definitions)

    def signals(self, frames: list[Frame], successors: Successors) -> dict[str, Array]:
        values = self._by_words() | self._by_names() | self._by_frames(frames) | self._by_shape()
        values["file named"] = self._named_files()[self._index.chunk_files]
        for name in ("named in title", "frame"):
            values[f"file's best {name}"] = self._best_in_file(values[name])
        return values | self._by_graph(values, Spreader(self._index, successors))

    def rivals_in_file(self, scores: Array) -> Array:
        """How much likelier each chunk's file is than its best chunk alone, as a logarithm.

        Scores are log odds, and the odds of a file are the sum of its chunks'. So this is 0 for a
        file with one good chunk, and log 3 for a file with three that are equally good.
        """
        files = self._index.chunk_files
        shares = np.exp(scores - self._best_in_file(scores))
        return np.asarray(np.log(np.bincount(files, shares)[files]))

    def _by_shape(self) -> dict[str, Array]:
        """Whatever is reported, a fault is likelier in a long function that does the work."""
        index = self._index
        is_private = np.append(index.names.starting_with("_"), False)
        return {
            "length": self._scaled(np.log1p(index.columns["lengths"])),
            "file's length": self._scaled(np.log1p(index.file_lengths)[index.chunk_files]),
            "function": index.chunk_marks & int(Mark.FUNCTION) > 0,
            "type": index.chunk_marks & int(Mark.TYPE) > 0,
            "private": is_private[index.chunk_definitions],
        }

    def _by_words(self) -> dict[str, Array]:
        """BM25 for each part of the report, over chunks, whole definitions, files and names."""
        index = self._index
        bags = {
            "words": _terms(self._text),
            "title": _terms(self._title),
            "prose": _terms(_CODE.sub(" ", self._text)),
            "quotes": _terms(" ".join(_QUOTED.findall(self._text))),
            "opening": _terms(self._text[:_END]),
            "ending": _terms(self._text[-_END:]),
            "pairs": _pairs(self._text),
        }
        terms = np.array(sorted({each for bag in bags.values() for each in bag}), np.uint32)
        chunks, which, positions = index.postings["body"].find_all(terms)
        matches = _Matches(chunks, which, index.columns["body_counts"][positions], len(terms))
        rankers = {
            "": _Bm25(index, matches, np.arange(len(index.chunk_files))),
            "definition's ": _Bm25(index, matches, self._wholes),
            "file's ": _Bm25(index, matches, index.chunk_files),
        }
        definitions, files = index.chunk_definitions, index.chunk_files
        fields = {"name": definitions, "owner": definitions, "stem": files, "folder": files}
        found = {field: index.postings[field].find_all(terms) for field in fields}
        documented, doc_terms, _ = index.postings["doc"].find_all(terms)
        values: dict[str, Array] = {}
        for name, bag in bags.items():
            asked = np.array([bag[each] for each in terms.tolist()], np.float32)
            asked /= asked + 2  # a word that a report repeats matters more, up to a point
            values |= {level + name: ranker.scores(asked) for level, ranker in rankers.items()}
            worth = asked * rankers[""].rarity
            in_docs = np.bincount(documented, worth[doc_terms], len(index.definition_marks) + 1)
            values[f"doc in {name}"] = in_docs[definitions]
            for field, rows in fields.items():
                share = _share(index.postings[field], *found[field][:2], worth)
                values[f"{field} in {name}"] = np.pad(share, (0, 1))[rows]
        return {name: self._scaled(each) for name, each in values.items()}

    def _by_names(self) -> dict[str, Array]:
        """A name that few declarations bear points at them, and a class's at its methods."""
        index = self._index
        in_code = " ".join(_CODE.findall(self._text))
        spelt = [each for each in _NAME.findall(self._text) if _looks_like_code(each)]
        values = {}
        for label, names in (
            ("named", [*_NAME.findall(in_code), *spelt]),
            ("named in title", _NAME.findall(self._title)),
        ):
            own, owner = np.zeros((2, len(index.definition_marks) + 1), np.float32)
            mentions = Counter(step for name in names for step in _steps(name))
            for name, count in mentions.items():
                rows = index.definitions_named(name)
                rows = rows[index.definition_marks[rows] & int(Mark.TEST | Mark.NOT_CODE) == 0]
                weight = count / (count + 1) / np.sqrt(max(len(rows), 1))
                own[rows] = np.maximum(own[rows], weight * (1 + ("." in name)))
                for row in rows.tolist() if len(rows) <= _MOST_OWNERS else ():
                    members = index.members_of(row)
                    owner[members] = np.maximum(owner[members], weight)
            values[label] = np.minimum(own, 1)[index.chunk_definitions]
            values[f"owner {label}"] = owner[index.chunk_definitions]
        values["named, in a named owner"] = np.sqrt(values["named"] * values["owner named"])
        return values

    def _by_frames(self, frames: list[Frame]) -> dict[str, Array]:
        nearness = np.zeros(len(self._index.chunk_files), np.float32)
        chunks = [chunk for frame in frames if (chunk := self._index.chunk_at(*frame)) is not None]
        chunks = [chunk for chunk in dict.fromkeys(chunks) if self._is_production[chunk]]
        nearness[chunks] = 0.4 + 0.6 / np.arange(1, len(chunks) + 1)
        return {"frame": nearness}

    def _named_files(self) -> Array:
        """The files whose path or module the report spells, in a link too."""
        endings: set[tuple[str, ...]] = set()
        for path in _PATH.findall(self._raw):
            steps = re.split(r"[./\\]", path)
            endings.update(pairwise(steps))
        named = np.zeros(len(self._index.paths), np.float32)
        for number, path in enumerate(self._index.paths):
            steps = path.rpartition(".")[0].removesuffix("/__init__").split("/")
            named[number] = (
                tuple(steps[-2:]) in endings or (steps[-1], path.rpartition(".")[2]) in endings
            )
        return np.asarray(named / np.sqrt(max(named.sum(), 1)))

    def _by_graph(self, values: Mapping[str, Array], spreader: Spreader) -> dict[str, Array]:
        """What the best chunks so far lead to, and what the tests that resemble the report do."""

        def near(strengths: Array, steps: int) -> Array:
            return np.asarray(np.sqrt(self._scaled(spreader.spread(strengths, steps))))

        so_far = _weighed(values)
        odds = np.exp((so_far - so_far.max()) / 2) * self._is_production
        is_test = self._index.chunk_marks & int(Mark.TEST) > 0
        tests = ((values["words"] + values["title"]) * is_test) ** 3
        return {
            "near the best": near(odds, 3),
            "next to the best": near(odds, 1),
            "file's best next to tests": self._best_in_file(near(tests, 1)),
        }

    def _best_in_file(self, values: Array) -> Array:
        best = np.zeros(len(self._index.paths), values.dtype)
        np.maximum.at(best, self._index.chunk_files, values)
        return np.asarray(best[self._index.chunk_files])

    def _scaled(self, values: Array) -> Array:
        """As a share of the best in production code."""
        return np.asarray(
            values / (values[self._is_production].max(initial=0) or values.max() or 1)
        )


def _weighed(values: Mapping[str, Array]) -> Array:
    return np.asarray(sum(WEIGHTS[name] * values[name] for name in WEIGHTS if name in values))


def _pairs(text: str) -> Counter[int]:
    """Neighbouring words, as if they were one identifier."""
    words = map(parts_of, re.findall(r"\w{1,120}", text))
    return Counter(joined_term(left + right) for left, right in pairwise(words))


def _terms(text: str) -> Counter[int]:
    bag: Counter[int] = Counter()
    for parts in map(parts_of, re.findall(r"\w{1,120}", text)):
        telling = [p for p in parts if len(p) > 1 and not p.isdigit() and p not in COMMON]
        bag.update(term(part) for part in telling if len(parts) > 1 or part not in FILLER_WORDS)
        if len(parts) > 1:
            bag[joined_term(parts)] += 1
    return bag


def _looks_like_code(name: str) -> bool:
    return len(parts_of(name)) > 1


def _steps(name: str) -> list[str]:
    """`a.b.c` as its names, and as each pair of them."""
    steps = re.split(r"\.|::|->|#", name)
    pairs = [".".join(pair) for pair in pairwise(steps)]
    return [step for step in steps if len(step) > 1 and step.lower() not in COMMON] + pairs


def _share(postings: Postings, rows: Array, which: Array, worth: Array) -> Array:
    """For each name, what its matching words are worth, the more so if they are all of it."""
    count = len(postings.sizes)
    matched = np.bincount(rows, worth[which] > 0, count)
    share = np.minimum(1, matched / np.maximum(postings.sizes - 1.0, 1))
    return np.asarray(np.bincount(rows, worth[which], count) * share)
