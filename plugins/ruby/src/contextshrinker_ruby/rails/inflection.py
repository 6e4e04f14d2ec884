"""The commonest of Rails' rules for turning one name into another."""

import re

_IRREGULAR = {"people": "person", "children": "child", "men": "man", "movies": "movie"}
_SINGULARS = (
    (r"(news|series|species|ss)$", r"\1"),
    (r"(alias|status|bus)(es)?$", r"\1"),
    (r"([^aeiou])ies$", r"\1y"),
    (r"(x|ch|ss|sh)es$", r"\1"),
    (r"s$", ""),
)
_PLURALS = ((r"([^aeiou])y$", r"\1ies"), (r"(x|ch|ss|sh|status)$", r"\1es"), (r"s?$", "s"))


def singular(word: str) -> str:
    head, separator, last = word.rpartition("_")
    if last in _IRREGULAR:
        return head + separator + _IRREGULAR[last]
    return _inflected(word, _SINGULARS)


def plural(word: str) -> str:
    return _inflected(word, _PLURALS)


def class_name(path: str) -> str:
    """`admin/line_item` is `Admin::LineItem`."""
    return "::".join(["".join(map(str.capitalize, part.split("_"))) for part in path.split("/")])


def _inflected(word: str, rules: tuple[tuple[str, str], ...]) -> str:
    for ending, replacement in rules:
        inflected, count = re.subn(ending, replacement, word, count=1)
        if count:
            return inflected
    return word
