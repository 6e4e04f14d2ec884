"""Rewrites what the grammar cannot read, keeping every offset and line."""

import re

_PLAIN = rb"[\w$.,<>?\[\]\s]"
_COMPONENTS = rb"\((?>(?:%s|\((?>(?:%s|\(%s*+\))*)\))*)\)" % (_PLAIN, _PLAIN, _PLAIN)
_PATTERN = rb"\s++(?:final |(?>(?:\w++\.)*)[A-Z]\w*+(?:<%s{1,200}>)?\s*+%s)" % (_PLAIN, _COMPONENTS)
_PATTERNS = {word: re.compile(word + _PATTERN) for word in (b"case", b"instanceof")}
_QUALIFIER = re.compile(rb"\.(?=[\w.]{1,200}+(?:<[^()]{0,200}>)?\s*+\()")
_FINAL = re.compile(rb"\bfinal\b")
_ANNOTATED_ELLIPSIS = re.compile(rb"@\w++(?= *+\.\.\.)")
_SEVERAL_PATTERNS = re.compile(rb"case(?>(?:\s++[\w.]++ _,)+)\s++[\w.]++ _")
_MODULE_IMPORT = re.compile(rb"(?m)^import module ([\w.]++);")
_CONSTRUCTOR_CALL = re.compile(rb"(?<![\w.$])(?:s(?=uper ?\()|t(?=his ?\())")

SUPER_CALL, THIS_CALL = "$uper", "$his"
"""Stand for `super` and `this` in a call, which the grammar takes only as a first statement."""


def prepare(path: str, source: bytes) -> bytes:
    source = _SEVERAL_PATTERNS.sub(lambda label: label[0].replace(b" _", b"  "), source)
    source = _MODULE_IMPORT.sub(_as_package_import, source)
    source = _CONSTRUCTOR_CALL.sub(b"$", source)
    for word, pattern in _PATTERNS.items():
        if word in source:
            source = pattern.sub(_simplified, source)
    return _ANNOTATED_ELLIPSIS.sub(_blank, source)


def _as_package_import(statement: re.Match[bytes]) -> bytes:
    """The names from a module of the JDK are external. Those from any other are unknown."""
    if statement[1].startswith((b"java.", b"jdk.")):
        return b"import      %s.*;" % statement[1]
    return _blank(statement)


def _simplified(pattern: re.Match[bytes]) -> bytes:
    """`Shape.Circle(final var r)` is read as `Shape$Circle(var r)`."""
    return _QUALIFIER.sub(b"$", _FINAL.sub(_blank, pattern[0]))


def _blank(found: re.Match[bytes]) -> bytes:
    return b" " * len(found[0])
