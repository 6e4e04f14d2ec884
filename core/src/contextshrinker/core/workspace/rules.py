"""Ignore rules in gitignore syntax."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from contextshrinker.core.text import decode

_MAX_BYTES = 1_000_000
_MAX_WILDCARDS = 8  # each one multiplies the time that a failing match can take
_PATTERN = re.compile(r"((?:\\.|[^ ]| +(?=[^ ]))*) *", re.DOTALL)  # spaces at the end need a `\`
# What git's patterns have and pathspec reads otherwise, in words that both read alike.
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": " \t",
    "digit": "0-9",
    "lower": "a-z",
    "space": " \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_RESPELT = {f"[:{name}:]": members for name, members in _CLASSES.items()} | {"[\\]]": "[]]"}


class Rule(NamedTuple):
    pattern: str
    origin: str
    excludes: bool
    folders_only: bool
    anchored: bool  # matched against the whole path, not the last name
    regex: str

    def __str__(self) -> str:
        return f"`{self.pattern}` in {self.origin}"


class Rules:
    """The rules of one file. As in git, the last one that matches decides."""

    def __init__(self, lines: Iterable[tuple[str, str]], ignore_case: bool = False) -> None:
        self.rules = [rule for origin, line in lines if (rule := _parse(line, origin))]
        self._flags = int(re.DOTALL | (re.IGNORECASE if ignore_case else 0))
        # Most paths match nothing, which one search of each kind shows.
        self._any_name = self._either(each for each in self.rules if not each.anchored)
        self._any_path = self._either(each for each in self.rules if each.anchored)

    def _either(self, rules: Iterable[Rule]) -> re.Pattern[str]:
        return re.compile("|".join(each.regex for each in rules) or "(?!)", self._flags)

    def match(self, path: str, is_folder: bool) -> Rule | None:
        """The deciding rule for this very path. Its parents are the caller's business."""
        path = _as_bytes(path)
        name = path.rpartition("/")[2]
        if self._any_name.fullmatch(name) or self._any_path.fullmatch(path):
            for rule in reversed(self.rules):
                if (is_folder or not rule.folders_only) and re.fullmatch(
                    rule.regex, path if rule.anchored else name, self._flags
                ):
                    return rule
        return None

    def brings_back_below(self, folder: str) -> bool:
        """Whether a `!` rule spells out a path inside a folder."""
        return any(
            each.pattern[1:].lstrip("/").startswith(f"{folder}/")
            for each in self.rules
            if not each.excludes
        )


def lines_of(file: str | Path, name: str) -> list[tuple[str, str]]:
    """The lines of an ignore file, each with its origin. As in git, an unreadable one has none."""
    try:
        if not os.path.isfile(file):
            return []
        with open(file, "rb") as stream:
            lines = decode(stream.read(_MAX_BYTES)).split("\n")
    except OSError:
        return []
    return [(f"{name}, line {number}", line) for number, line in enumerate(lines, 1)]


def _parse(line: str, origin: str) -> Rule | None:
    pattern = kept[1] if (kept := _PATTERN.fullmatch(line)) else line
    glob = pattern.removeprefix("!").removesuffix("/")
    if not glob or pattern.startswith("#") or not (regex := _translate(glob)):
        return None
    return Rule(pattern, origin, pattern[0] != "!", pattern[-1] == "/", "/" in glob, regex)


def _as_bytes(text: str) -> str:
    """One character for each byte, since to git a `?` stands for one byte."""
    return text if text.isascii() else text.encode(errors="replace").decode("latin-1")


@lru_cache(maxsize=4096)
def _translate(glob: str) -> str | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    # pathspec also matches all that lies below a match, where git asks about each level anew.
    # With a last name spelt out and the pattern anchored, a full match is git's meaning.
    glob = "/" + re.sub(r"\*{3,}", "**", _as_bytes(glob)).removeprefix("/")
    glob = re.sub(r"(?<!\\)(\s)$", r"[\1]", glob)  # which pathspec would strip
    for theirs, plain in _RESPELT.items():
        glob = glob.replace(theirs, plain)
    glob += "/*" if glob.endswith("/**") else ""
    if len(re.findall(r"\*+", glob)) > _MAX_WILDCARDS:
        return None
    try:
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(glob)
        regex = ".+" if regex == "." else regex and regex.replace("(?P<ps_d>/)|", "")
        if regex and "[" in glob:  # only a range can be malformed, and compiling is slow
            re.compile(regex)
        return regex
    except (ValueError, re.error):
        return None  # git, too, matches nothing with a malformed pattern
