"""Tells a credential from the other values that stand under a credential's name."""

import re
from enum import Enum, auto


class Doubt(Enum):
    """How much a value's place leaves open, and so how much the value must show for itself."""

    NONE = auto()  # a setting called `password`: any word will do
    SOME = auto()  # a variable called `token`: it must be more than words
    MUCH = auto()  # something near a `key`: it must look random


_PLACEHOLDER = r"""(?ix)
    ^(?:\$[a-z_({]|%[(\w]\w*\)?[s%]?$|<.*>$|@.*@$|\[.*\]$|[*.?_x-]+$|enc[(\[]) | \{.*\} | \$\{
    | \.\.\. | \*\*\* | xxxx | _xxx | ^your | change[_-]?(?:me|this) | placeholder | redacted
"""
_ORDINARY = r"""(?x)
      [\^~<>=v ]*\d+(?:\.[\dx*]+)+(?:[-+ ].*)? | [\^~]\d+ | \d{1,3}[a-z]{0,2}  # a version, a size
    | \d{4}-\d\d-\d\d(?:T[\d:.Z+-]+)?  # a date
    | (?:[a-z]+://|~?/|\.\.?/)[\w./:<>*?=&-]*  # a URL, a path
    | (?:[\w.-]+/)*[\w-]+\.[a-z]{2,4} | (?:[a-z_-]+/)+[a-z_-]*
    | [A-Z]+\d?(?:_[A-Z]+\d?)+ | (?i:x-[a-z-]+)  # a variable, a header
    | [a-z_]+(?::[\w,*^]*)?(?:\|[a-z_]+(?::[\w,]*)?)+ | (?:min|max|workspace):.*  # rules
    | (?i:true|false|null|nil|none|yes|no|on|off|read|write|latest|required|optional|string|str
         |authorization|bearer|basic|password|token|username|inherit|hashed|encrypted|confirmed
         |nullable|sometimes|hidden|text|[\W_]+)
"""
_WORDS = r"(?>(?:[A-Z]?[a-z]+|[A-Z]+|[ _.:/,!?'-])+)"
_FIELD_NAME = r"(?i)[a-z_.-]*(?:password|secret|token|key)[a-z_.-]*\d?"
_TELLING_CHARACTERS = 120
_SHORTEST = {Doubt.NONE: 2, Doubt.SOME: 6, Doubt.MUCH: 16}


def is_credential(value: str, doubt: Doubt, name: str = "") -> bool:
    value = value[:_TELLING_CHARACTERS]
    if len(value) < _SHORTEST[doubt] or re.search(_PLACEHOLDER, value):
        return False
    is_random = _looks_random(value)
    is_encoded = is_random and re.fullmatch(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d+/]+=*", value)
    if re.fullmatch(_ORDINARY, value) and not is_encoded:  # Base64 can start like a path
        return False
    if doubt is Doubt.MUCH or is_random:
        return is_random
    if value.isdecimal():
        return "token" not in name.lower()  # a count of them
    if " " in value:  # a message, unless it is a setting's
        is_sentence = re.fullmatch(r"[A-Z?].*", value) or re.search(_FIELD_NAME, value)
        return doubt is Doubt.NONE and not is_sentence
    if doubt is Doubt.NONE:
        return not _repeats(name, value)
    return not (re.fullmatch(_WORDS, value) or re.fullmatch(_FIELD_NAME, value))


def is_plain_password(name: str, value: str) -> bool:
    """Whether code gives a password that is one word. A `token` of one word is a lexer's."""
    return bool(
        re.search(r"(?i)(?:password|passwd|secret)$", name) and re.fullmatch(r"[a-z]{4,}", value)
    )


def _looks_random(value: str) -> bool:
    """Whether it falls into short runs of letters and digits, where names are made of words."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    if len(value) < 12 or len(runs) < 5 or " " in value:
        return False
    in_words = sum(
        len(run) for run in runs if len(run) > 2 and re.search("[aeiouy]|^[AEIOU][a-z]", run)
    )
    is_mixed = bool(re.search(r"\d[A-Za-z]|[a-z][A-Z]", value))
    return is_mixed and in_words < 0.55 * sum(map(len, runs))


def _repeats(name: str, value: str) -> bool:
    """Whether a constant only spells its own name, as in `RESET_PASSWORD = "reset-password"`."""
    letters = re.sub(r"[\W_]", "", value).lower()
    return len(letters) > 6 and letters in re.sub(r"[\W_]", "", name).lower()
