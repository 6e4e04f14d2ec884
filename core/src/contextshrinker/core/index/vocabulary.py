"""Finds the files that may hold a word, without opening any.

A file's search digest lists a hash of each of its words, so a file that lacks the hash lacks the
word. The hash ignores case and endings, so a file that has it must still be read to be sure.
"""

import threading
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TypeAlias

import msgspec

from contextshrinker.core.search.format import Digest

Load: TypeAlias = Callable[[list[str]], Iterable[tuple[str, bytes]]]

_FEW_WORDS = 16  # up to these, a search for each beats one pass over all the terms


class Vocabulary:
    """The terms of each file. It follows the generations, and loads only what has changed."""

    def __init__(self) -> None:
        self._terms: dict[bytes, bytes] = {}  # by the key of a file's contents
        self._lock = threading.Lock()

    def holders(
        self, words: Collection[str], files: Mapping[str, bytes], load: Load
    ) -> dict[str, list[str]]:
        """For each word, the files that may hold it. `files` gives the key of each one."""
        from contextshrinker.core.search.terms import term_for

        terms = self._current(files, load)
        wanted = {word: term_for(word) for word in words}
        needles = {term for term in wanted.values() if term is not None}
        found: defaultdict[int, list[str]] = defaultdict(list)
        if len(needles) <= _FEW_WORDS:
            for term in needles:
                packed = array("I", [term]).tobytes()
                found[term] = [path for path, key in files.items() if packed in terms[key]]
        else:
            for path, key in files.items():
                for term in needles.intersection(array("I", terms[key])):
                    found[term].append(path)
        return {word: list(files) if term is None else found[term] for word, term in wanted.items()}

    def _current(self, files: Mapping[str, bytes], load: Load) -> dict[bytes, bytes]:
        with self._lock:
            if missing := [path for path, key in files.items() if key not in self._terms]:
                decode = msgspec.msgpack.Decoder(Digest).decode
                terms = {key: self._terms[key] for key in files.values() if key in self._terms}
                terms |= {files[path]: decode(data).body_terms for path, data in load(missing)}
                self._terms = terms
            return self._terms
