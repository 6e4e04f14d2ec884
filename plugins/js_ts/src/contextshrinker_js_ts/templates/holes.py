"""Finds the *holes* of a template: the spans in it that are code and not HTML.

They must be found before the HTML is parsed, because `{a < b}` is no valid HTML.
"""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_NOT_MARKUP = rb"<!--.*?(?:-->|\Z)|<script\b[^<>]*/>|<(script|style)\b.*?(?:</\1|\Z)"
_MOUSTACHE = rb"\{\{(?>(?:[^{}]|\{(?!\{)|\}(?!\}))*)\}\}+"
_BLOCKS = "if|else if|else|for|empty|switch|case|default|defer|placeholder|loading|error"
_ANGULAR_CODE = rb"@(?:%b)\s*[({]|@let\s[^;]{0,2000};|[{}]" % _BLOCKS.encode()

_IN_VUE = re.compile(rb"%b|(?P<hole>%b)" % (_NOT_MARKUP, _MOUSTACHE), re.DOTALL)
_IN_ANGULAR = re.compile(
    rb"%b|(?P<hole>%b|%b)" % (_NOT_MARKUP, _MOUSTACHE, _ANGULAR_CODE), re.DOTALL
)
_IN_SVELTE = re.compile(rb"%b|(?P<hole>\{)" % _NOT_MARKUP, re.DOTALL)
# A quote after a letter, or with no partner on its line, is an apostrophe in some text.
_TOKEN = re.compile(
    rb"""(?<!\w)(?:"(?>(?:\\.|[^"\\\n])*)"|'(?>(?:\\.|[^'\\\n])*)')"""
    rb"|(?<=\s)//[^\n]*|/\*.*?(?:\*/|\Z)|\\.|[(){}`]",
    re.DOTALL,
)
_TEMPLATE_TOKEN = re.compile(rb"\\.|\$\{|`", re.DOTALL)


def in_moustaches(source: bytes, start: int, end: int) -> Iterator[Span]:
    """Vue's `{{ code }}`."""
    return (found.span() for found in _IN_VUE.finditer(source, start, end) if found["hole"])


def in_braces(source: bytes, start: int, end: int) -> Iterator[Span]:
    """Svelte's and Astro's `{code}`."""
    while found := _IN_SVELTE.search(source, start, end):
        start = found.end()
        if found["hole"]:
            start = _after_closing(source, found.start(), b"{", b"}")
            yield found.start(), start


def in_angular(source: bytes, start: int, end: int) -> Iterator[Span]:
    """`{{ code }}`, `@let`, the head of a block such as `@if (code) {`, and each other brace."""
    while found := _IN_ANGULAR.search(source, start, end):
        start = found.end()
        if found["hole"]:
            if found["hole"].endswith(b"("):
                start = _after_closing(source, start - 1, b"(", b")")
                start = source.find(b"{", start, end) + 1 or end
            yield found.start(), start


def _after_closing(source: bytes, start: int, opening: bytes, closing: bytes) -> int:
    """The offset after the bracket that closes the one at `start`, or else the end of the text."""
    awaited: list[bytes] = []
    while token := (_TEMPLATE_TOKEN if b"`" in awaited[-1:] else _TOKEN).search(source, start):
        start, text = token.end(), token[0]
        if awaited[-1:] == [text]:
            awaited.pop()
            if not awaited:
                return start
        elif text in (b"{", b"${"):
            awaited.append(b"}")
        elif text == opening:
            awaited.append(closing)
        elif text == b"`":
            awaited.append(text)
    return len(source)
