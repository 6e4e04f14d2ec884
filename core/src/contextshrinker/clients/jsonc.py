"""Edits to JSON with comments that leave every other character as it was.

Comments and trailing commas are blanked out, so that `json` can find where each value lies.
Text that does not parse, or has another shape than the path needs, raises `ValueError`.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Key = str | int

_STRING = r'"(?>(?:[^"\\\n]|\\.)*)"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*(?s:.*?)\*/")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_SEPARATORS = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: Key
    start: int
    value: int
    end: int


def load(text: str) -> dict[str, Any]:
    plain = _plain(text)
    document = json.loads(plain) if plain.strip() else {}
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    return document


def put(text: str, path: Sequence[Key], value: object) -> str:
    """Set a value, making the objects above it. An index past the end of a list appends."""
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _plain(text).strip():
        text += f"{newline if text and not text.endswith(newline) else ''}{{}}{newline}"
    trail = _trail(text, path)
    found, missing = trail[-1], path[len(trail) - 1 :]
    indented = re.search(r'^([ \t]+)"', _plain(text), re.MULTILINE)
    unit = indented[1] if indented else "  "

    def dump(value: object, depth: int) -> str:
        lines = json.dumps(value, indent=unit, ensure_ascii=False)
        return lines.replace("\n", newline + unit * depth)

    if not missing:
        return text[: found.value] + dump(value, len(path)) + text[found.end :]
    for key in reversed(missing[1:]):
        value = {key: value} if isinstance(key, str) else [value]
    depth = len(trail)
    name = f"{json.dumps(missing[0], ensure_ascii=False)}: " if isinstance(missing[0], str) else ""
    added = newline + unit * depth + name + dump(value, depth)
    close = found.end - 1
    at = len(text[:close].rstrip())  # after any last comment
    if "\n" not in text[at:close]:
        added += newline + unit * (depth - 1)
    members = _members(_plain(text), found.value)
    if members and _comma_after(text, members[-1].end) is None:
        return f"{text[: members[-1].end]},{text[members[-1].end : at]}{added}{text[at:]}"
    return text[:at] + added + ("," if members else "") + text[at:]


def remove(text: str, path: Sequence[Key]) -> str:
    """Remove a value, and the objects and lists above it that then hold nothing at all."""
    *_, parent, member = _trail(text, path)
    if len(path) > 1 and not (
        text[parent.value + 1 : member.start] + text[member.end : parent.end - 1]
    ).strip(" \t\r\n,"):
        return remove(text, path[:-1])
    earlier = [each for each in _members(_plain(text), parent.value) if each.end < member.start]
    comma = _comma_after(text, member.end)
    before, after = text[: member.start], text[member.end :]
    if comma is not None:
        after = text[member.end : comma] + text[comma + 1 :]
    elif earlier and (comma := _comma_after(text, earlier[-1].end)):
        before = before[:comma] + before[comma + 1 :]
    if re.match(r"[ \t]*\r?\n", after):
        before = re.sub(r"\r?\n[ \t]*\Z", "", before)
    return before + after


def _trail(text: str, path: Sequence[Key]) -> list[_Member]:
    """The document, then each member on the path for as far as they exist."""
    plain = _plain(text)
    start = plain.index("{")
    trail = [_Member("", start, start, len(plain.rstrip()))]
    for key in path:
        if plain[trail[-1].value] != ("{" if isinstance(key, str) else "["):
            shape = "an object" if isinstance(key, str) else "a list"
            raise ValueError(f'"{trail[-1].key}" is not {shape}')
        matches = [each for each in _members(plain, trail[-1].value) if each.key == key]
        if not matches:
            break
        trail.append(matches[-1])  # of duplicate keys, parsers take the last
    return trail


def _members(plain: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    position = opening + 1
    while plain[start := _skip(plain, position)] not in "]}":
        key, value = len(members), start
        if plain[opening] == "{":
            key, position = _DECODER.raw_decode(plain, start)
            value = _skip(plain, position)
        position = _DECODER.raw_decode(plain, value)[1]
        members.append(_Member(key, start, value, position))
    return members


def _skip(plain: str, position: int) -> int:
    separators = _SEPARATORS.match(plain, position)
    return separators.end() if separators else position


def _comma_after(text: str, position: int) -> int | None:
    comma = re.compile(r"\s*,").match(_blank(_COMMENT, text), position)
    return comma.end() - 1 if comma else None


def _plain(text: str) -> str:
    return _blank(_TRAILING_COMMA, _blank(_COMMENT, text))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
