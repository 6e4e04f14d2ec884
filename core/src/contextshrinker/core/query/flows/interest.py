"""What a function would add to a chain that is asked for in words.

Each word wants an answer, and one is enough. For "weekly report schedule send", the first
`Schedule` is worth much, and those of other services nearly nothing. A function's name answers a
word best, then its class or file, and then its body. A little is added for being a good hit.
"""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from contextshrinker.core.facts import Kind
from contextshrinker.core.model import Symbol
from contextshrinker.core.search.index import Array
from contextshrinker.core.search.query import FILLER_WORDS
from contextshrinker.core.search.results import CodeHit
from contextshrinker.core.search.terms import terms_of

MOST_WORDS = 100  # of a pasted text, as each is compared with each function
# How well a place answers a plain word, and an identifier of several words.
_WHOLE_NAME, _IN_NAME, _IN_OWNER, _IN_BODY = (0.7, 1.2), (0.5, 0.5), (0.3, 0.8), (0.25, 0.3)
_NEAR_NAME = 0.5  # for a name that is made of an identifier's words
_HIT_WORTH = 0.3  # of the best hit, whatever it answers


class Interest:
    def __init__(self, words: str, hits: Mapping[Symbol, CodeHit]) -> None:
        written = dict.fromkeys(re.findall(r"\w+", words))
        telling = (terms_of(word) for word in written if word.lower() not in FILLER_WORDS)
        # The terms of an identifier are those of its words, and then one for the whole.
        self._words = list(filter(None, telling))[:MOST_WORDS]
        self._asked = {term for terms in self._words for term in terms}
        self._sources = {symbol.id: hit.source for symbol, hit in hits.items()}
        self._weights = _weights(hits)
        self._answers: dict[str, Array] = {}

    def answered(self, functions: Iterable[Symbol]) -> Array:
        """For each word, the best answer among some functions."""
        answers = [np.zeros(len(self._words)), *map(self._answer, functions)]
        return np.asarray(np.max(answers, axis=0))

    def novelty(self, functions: Iterable[Symbol], answered: Array) -> float:
        """By how much some functions answer the words better than they are answered already."""
        return float(np.maximum(self.answered(functions) - answered, 0).sum())

    def gain(self, functions: list[Symbol], answered: Array) -> float:
        return self.novelty(functions, answered) + _HIT_WORTH * sum(map(self.weight, functions))

    def weight(self, function: Symbol) -> float:
        """How good a hit it is, from 0 to 1."""
        return self._weights.get(function.id, 0)

    def alone(self, function: Symbol) -> float:
        """Its gain in an empty chain."""
        return self.gain([function], self.answered(()))

    def best_first(self, functions: Iterable[Symbol]) -> list[Symbol]:
        return sorted(functions, key=lambda symbol: (-self.alone(symbol), symbol.id))

    def _answer(self, function: Symbol) -> Array:
        if function.id not in self._answers:
            owner, _, bare = function.name.rpartition(".")
            # A class is named for what it does, and not for how it is made.
            is_constructor = function.kind == Kind.CONSTRUCTOR
            name = () if is_constructor else terms_of(bare)
            stem = function.file.rpartition("/")[2].rpartition(".")[0]
            owners = () if is_constructor else terms_of(f"{owner} {stem}")
            body = set(terms_of(self._sources.get(function.id, "")))
            answers = [self._fit(word, name, owners, body) for word in self._words]
            self._answers[function.id] = np.array(answers)
        return self._answers[function.id]

    def _fit(
        self, word: tuple[int, ...], name: tuple[int, ...], owners: tuple[int, ...], body: set[int]
    ) -> float:
        whole, is_identifier = word[-1], len(word) > 1
        if name and name[-1] == whole:
            return _WHOLE_NAME[is_identifier]
        own_words = set(name[:-1] or name)
        fits = [0.0]
        if whole in name:
            share = len(own_words & self._asked) / len(own_words)
            fits.append(_IN_NAME[is_identifier] * (1 + share) / 2)
        if whole in owners:
            fits.append(_IN_OWNER[is_identifier])
        if whole in body:
            fits.append(_IN_BODY[is_identifier])
        if is_identifier:
            parts = set(word[:-1])
            fits.append(_NEAR_NAME * (len(parts & own_words) / len(parts | own_words)) ** 2)
        return max(fits)


def _weights(hits: Mapping[Symbol, CodeHit]) -> dict[str, float]:
    """Ranks are spread over files, but a chain often stays in one. So evidence counts too."""
    surest = max((hit.score for hit in hits.values()), default=0) or 1
    blends = {symbol.id: 2 * hit.strength + hit.score / surest for symbol, hit in hits.items()}
    best = max(blends.values(), default=1)
    return {id: (blend / best) ** 2.5 for id, blend in blends.items()}
