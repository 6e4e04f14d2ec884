"""Repairs what is newer than the grammar, keeping every offset."""

import re

NEW_OF_VALUE = "nEw"
"""Stands for `new` where its argument is a value, as the grammar expects a type there."""

_VALUE = (
    rb"""["'`\d!&^)-]"""
    rb"|(?!(?:func|struct|interface|chan|map)\b)[\w.]++ ?(?:[-+*/%({<>=|&]|\[\d)"
    rb"|(?:\[\]|map\[[\w.]++\])\*?[\w.]++(?<!func)(?<!struct)(?<!interface)[({]"
)
_NEW = re.compile(rb"new(?<![\w.]new)(?<!func new)(?<!\) new)(?=\(\s*+(?:%s))" % _VALUE)
_GENERIC_METHOD = re.compile(rb"(?m)^(func \([^()]*+\) ?\w++)(\[(?>(?:[^\[\]]|\[[^\[\]]*+\])*)\])")


def prepare(path: str, source: bytes) -> bytes:
    source = _NEW.sub(NEW_OF_VALUE.encode(), source)
    return _GENERIC_METHOD.sub(_without_type_parameters, source)


def _without_type_parameters(method: re.Match[bytes]) -> bytes:
    """The walk reads them from the original text."""
    return method[1] + re.sub(rb"[^\n]", b" ", method[2])
