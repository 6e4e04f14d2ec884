"""Finds the routes that a URL fits, however their framework spells its parameters.

Routes are kept in a trie of path segments. A URL may have holes, where its text is not known:

    /users/{}/posts     fits   /users/<int:id>/posts     surely: a hole is what a parameter is for
    /users/{}           fits   /users/me                 perhaps: the hole may be that word

Of several routes, the one that is more specific in its first differing segment wins, as in most
routers. Slashes at the ends are ignored. No regular expression of the repository's is ever run.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from contextshrinker.core.ports import HOLE

T = TypeVar("T")

_GROUP = r"\((?:[^()]|\([^()]*\))*\)[?*+]?"
_PARAMETER = re.compile(
    rf"""(?x) {_GROUP}                   # (?P<id>\d+)
    | <[^<>]*>                           # <int:id>
    | \$?\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}}  # {{id}}, {{id:\d{{4}}}}
    | \[+[^\[\]]*\]+[*+]?                # [id], [[...rest]]
    | (?<!\w):\w+(?:{_GROUP}|\{{[^{{}}]*\}}|[?*+])?  # :id, :id(\d+)
    | \.[*+] | \*+\w*"""
)
_CATCH_ALL = re.compile(r"^<path:|:path\}|^\{?\*|\.\.\.|\.[*+]|^:\w+[*+]")
_OPTIONAL = re.compile(r"\?\}?$|^\[\[")
_TYPES = (
    (re.compile(r"^<int\b|:int\}|[>(:](\\d|\[0-9\])\+"), re.compile(r"-?\d+")),
    (re.compile(r"^<uuid:|:uuid\}"), re.compile(r"[0-9a-fA-F-]{32,36}")),
)
_SCHEME_AND_HOST = re.compile(r"(?:(?:https?|wss?|\{\}):)?//([^/?#]*)")
_OWN_HOST = re.compile(r"([^.]*|127\.0\.0\.1|0\.0\.0\.0|.*\.(localhost|test|local))(:[^.]*)?")
_MAX_SEGMENTS = 24


class Fit(IntEnum):
    """How well a URL's segment fits a route's. The greater is the more specific."""

    GUESS = 0  # a hole in the place of a word
    CATCH_ALL = 1
    PARAMETER = 2
    TYPED = 3  # digits for `<int:id>`
    PATTERN = 4  # `logo.svg` for `{name}.{format}`
    WORD = 5


Fits: TypeAlias = tuple[Fit, ...]
"""The fit of each of a URL's segments."""


class Segment(NamedTuple):
    texts: tuple[str, ...]  # what stands around its parameters; a plain word has one
    values: re.Pattern[str] | None = None  # what a lone parameter's type allows
    is_optional: bool = False
    is_catch_all: bool = False

    def fit(self, text: str) -> Fit | None:
        """How a URL's segment fits this one, which has parameters."""
        if any(self.texts):
            if _has_in_order(text, self.texts):
                return Fit.PATTERN
            return Fit.GUESS if text == HOLE else None
        if self.values is None or HOLE in text:
            return Fit.PARAMETER
        return Fit.TYPED if self.values.fullmatch(text) else None


class Url(NamedTuple):
    segments: tuple[str, ...]
    has_base: bool  # whether something unknown may stand before it, as a client's base URL does


def parse_url(url: str) -> Url | None:
    """The path of a URL. None if it leads to another site, or says nothing."""
    if host := _SCHEME_AND_HOST.match(url):
        if not _OWN_HOST.fullmatch(host[1]):
            return None
        url = (HOLE if host[1].endswith(HOLE) else "/") + url[host.end() :]
    path = re.split(r"[?#]", url, maxsplit=1)[0]
    has_base = not path.startswith("/")
    while path.startswith(HOLE):
        path = path.removeprefix(HOLE)
    segments = tuple([re.sub(r"(\{\})+", HOLE, text) for text in path.split("/") if text])
    if (has_base and not segments) or len(segments) > _MAX_SEGMENTS or ":" in path.split("/")[0]:
        return None
    return Url(segments, has_base)


def parse_route(path: str) -> list[Segment]:
    """A parameter may hold a slash, as `(?P<name>[^/]+)` does, so parameters are found first."""
    parameters = iter(_PARAMETER.findall(path))
    outline = _PARAMETER.sub("\0", path.removesuffix("/?")).replace("\\", "")
    segments = []
    for text in filter(None, outline.split("/")[:_MAX_SEGMENTS]):
        texts = tuple(text.split("\0"))
        own = [next(parameters) for _ in texts[1:]]
        segments.append(_lone_parameter(own[0]) if text == "\0" else Segment(texts))
    if path.startswith(f"/{HOLE}"):  # a prefix that is not known
        segments[0] = Segment(("", ""), is_catch_all=True)
    return segments


def template_of(path: str) -> str:
    """A route's path as a URL, with a hole for each parameter."""
    return _PARAMETER.sub(HOLE, path)


@lru_cache(1 << 10)
def _lone_parameter(spelling: str) -> Segment:
    values = next((allowed for kind, allowed in _TYPES if kind.search(spelling)), None)
    is_catch_all = _CATCH_ALL.search(spelling) is not None
    return Segment(("", ""), values, _OPTIONAL.search(spelling) is not None, is_catch_all)


def _has_in_order(text: str, pieces: Sequence[str]) -> bool:
    """Whether a text starts with the first piece, ends with the last, and has the rest between."""
    offset = len(pieces[0])
    for piece in pieces[1:-1]:
        offset = text.find(piece, offset)
        if offset < 0:
            return False
        offset += len(piece)
    return text.startswith(pieces[0]) and text[offset:].endswith(pieces[-1])


def fits_with_holes(pattern: str, text: str) -> bool:
    """Whether the holes in a pattern can be filled so that it is the text."""
    return _has_in_order(text, pattern.split(HOLE)) if HOLE in pattern else pattern == text


class RouteTrie(Generic[T]):
    __slots__ = ("_any_word", "_ends", "_parameters", "_words")

    def __init__(self) -> None:
        self._words: dict[str, RouteTrie[T]] = {}
        self._parameters: dict[Segment, RouteTrie[T]] = {}
        self._ends: list[T] = []
        self._any_word: RouteTrie[T] | None = None

    def add(self, segments: Sequence[Segment], route: T) -> None:
        node = self
        for segment in segments:
            node._any_word = None
            if len(segment.texts) == 1:
                node = node._words.setdefault(segment.texts[0], RouteTrie())
            else:
                node = node._parameters.setdefault(segment, RouteTrie())
        node._ends.append(route)

    def find(self, url: Sequence[str], *, guesses: bool) -> Iterator[tuple[Fits, Sequence[T]]]:
        """The routes that a URL fits, in groups that fit it in the same way."""
        pending: list[tuple[RouteTrie[T], Fits]] = [(self, ())]
        seen = set()
        while pending:
            node, fits = pending.pop()
            if (node, len(fits)) in seen:  # catch-alls reach one place in many ways
                continue
            seen.add((node, len(fits)))
            if len(fits) == len(url) and node._ends:
                yield fits, node._ends
            for child, more in node._steps(url[len(fits) :], guesses):
                pending.append((child, fits + more))

    def _steps(self, rest: Sequence[str], guesses: bool) -> Iterator[tuple["RouteTrie[T]", Fits]]:
        """Each child that the start of a URL leads to, with the fits of the segments taken."""
        for segment, child in self._parameters.items():
            if segment.is_catch_all:
                for count in range(len(rest) + 1):
                    yield child, (Fit.CATCH_ALL,) * count
                continue
            if segment.is_optional:
                yield child, ()
            fit = segment.fit(rest[0]) if rest else None
            if fit or (guesses and fit is not None):
                yield child, (fit,)
        if rest and rest[0] in self._words:
            yield self._words[rest[0]], (Fit.WORD,)
        elif rest and guesses and rest[0] == HOLE:
            yield self._after_any_word(), (Fit.GUESS,)
        elif rest and guesses and HOLE in rest[0]:
            for word, child in self._words.items():
                if fits_with_holes(rest[0], word):
                    yield child, (Fit.GUESS,)

    def _after_any_word(self) -> "RouteTrie[T]":
        """A hole fits every word, so their tries are merged once and not walked for each URL."""
        if self._any_word is None:
            self._any_word = RouteTrie()
            for child in self._words.values():
                self._any_word._merge(child)
        return self._any_word

    def _merge(self, other: "RouteTrie[T]") -> None:
        self._ends += other._ends
        for word, child in other._words.items():
            self._words.setdefault(word, RouteTrie())._merge(child)
        for segment, child in other._parameters.items():
            self._parameters.setdefault(segment, RouteTrie())._merge(child)
