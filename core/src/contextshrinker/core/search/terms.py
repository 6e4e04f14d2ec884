"""Words become terms: split as identifiers are, stemmed and hashed, in any script."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain, pairwise, starmap
from typing import TypeVar
from zlib import crc32

import Stemmer  # type: ignore[import-not-found]

K = TypeVar("K")
V = TypeVar("V")

_COMMON = """
    a an and are as at be been by for from if in is it its of on or that the this to was with
    self def return var let const public
"""
COMMON = frozenset(_COMMON.split())
"""Too frequent to tell anything, so they are not indexed."""

_MAX_WORD = 120  # longer ones are encoded data
_MEMO_SIZE = 50_000
_SEPARATORS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"_\n" else 32 for byte in range(256)
)
_ASCII_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_ASCII_WORDS = re.compile(rb"\w+")
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where spaces do not set words apart.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3"


class Memo(dict[K, V]):
    """A bounded cache whose hits run wholly in C, which `functools.cache` is slower at."""

    def __init__(self, compute: Callable[[K], V]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> V:
        if len(self) > _MEMO_SIZE:
            self.clear()
        self[key] = value = self._compute(key)
        return value


def spaced(text: str) -> bytes:
    """The text with spaces in place of ASCII punctuation, so that `split` gives its words."""
    return text.encode(errors="replace").translate(_SEPARATORS)


def terms_in(words: bytes) -> Iterator[int]:
    """The terms of a `spaced` text."""
    return chain.from_iterable(map(_word_terms, words.split()))


def terms_of(text: str) -> tuple[int, ...]:
    return tuple(terms_in(spaced(text)))


def parts_of(word: str) -> list[str]:
    """`parseHTTPHeader` as parse, http and header."""
    if word.isascii():
        if word.isalpha() and word[1:].islower():  # one part, as most are
            return [word.lower()]
        return " ".join(_ASCII_PARTS.findall(word)).lower().split()
    parts = []
    runs = _unspaced().split(unicodedata.normalize("NFKC", word))
    for run in runs[1::2]:
        # Pairs of characters match a word whatever is written on to it. One may be a word too.
        parts += [run[at : at + 2] for at in range(len(run) - 1)] + [run[0]]
    for run in filter(None, runs[::2]):
        letters = unicodedata.normalize("NFD", run).translate(_PLAIN_LETTERS)
        if not letters[1:].islower():
            letters = letters[:1] + "".join(starmap(_set_apart, pairwise(letters)))
        parts += letters.casefold().split()
    return parts


@cache
def _unspaced() -> re.Pattern[str]:
    return re.compile(f"([{_UNSPACED}]+)")


def _plain_letter(code: int) -> str:
    """Nothing for an accent, and a space for what is no part of a word."""
    if 0x300 <= code <= 0x36F:
        return ""
    return chr(code) if unicodedata.category(chr(code))[0] in "LMN" else " "


def _set_apart(previous: str, letter: str) -> str:
    return f" {letter}" if letter.isupper() and previous.islower() else letter


def _split(word: bytes) -> tuple[int, ...]:
    if len(word) > _MAX_WORD and word.isascii():
        return ()
    parts = parts_of(word.decode())
    terms = [term(part) for part in parts if part not in COMMON]
    if len(parts) > 1 and len(word) <= _MAX_WORD:
        terms.append(joined_term(parts))
    # A name may stand within other writing, with no space around it.
    if not word.isascii() and (names := _ASCII_WORDS.findall(word)):
        terms += set(chain.from_iterable(map(_word_terms, names))) - set(terms)
    return tuple(terms)


def term_for(word: str) -> int | None:
    """A term that every text has which holds this word, or None if there is no such term."""
    runs = _ASCII_WORDS.findall(word.encode(errors="replace"))
    terms = _word_terms(max(runs, key=len)) if runs else ()
    return terms[-1] if terms else None


def joined_term(parts: list[str]) -> int:
    """The term of a whole identifier, however its parts are set apart."""
    return _hash("".join(parts))


def _hash(part: str) -> int:
    with _stemmer_lock:
        return crc32(_stem(part).encode())


_PLAIN_LETTERS = Memo(_plain_letter)
_stem = Stemmer.Stemmer("english", 0).stemWord
_stemmer_lock = threading.Lock()  # a stemmer has state
term = Memo(_hash).__getitem__
_word_terms = Memo(_split).__getitem__
