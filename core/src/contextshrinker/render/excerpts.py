"""Chooses the lines of a hit to show, when not all of them fit."""

import re
import textwrap
from bisect import bisect_left
from collections.abc import Collection
from itertools import groupby

from contextshrinker.core.search.results import CodeHit
from contextshrinker.render import words

_WIDTH = 200
_MOST_ANCHORS, _ANCHOR_LEAD = 3, 3  # and the lines by which each is ahead of the next
_DOC_LINES = 1  # of a doc, which come as early as code does
_DOCSTRING = re.compile(r"""(?<=:\n)[ \t]*[rR]?("{3}|'{3}).*?\1""", re.DOTALL)
_CLOSING = re.compile(r"[\s\])};,]*|\s*(/\*\*?|\*/?|end)")
_LOGGING = re.compile(
    r"\s*(?:this\.|self\.|\$this->)?(?:_?(?:log|logger|logging|slog|console)|Log|Logger|LOG(?:GER)?)"
    r"(?:\(\))?(?:\.|->|::)(?i:debug|info|log|trace|warn|error|exception|print)\w*\("
)
_COMMENT = re.compile(r"\s*(//|# )")
_PASSED_NAME = re.compile(r"\s*([\w$]+)(=\1)?,$")  # that a long list only passes on
_PARAMETER = re.compile(r"[^=()]*(= *(null|nil|None|undefined))?,?")  # with no telling default
_RAISING = re.compile(r"\s*(throw|raise) ")
_ERROR_CHECK = re.compile(r"\s*if err != nil \{$")


class Excerpt:
    """A hit's lines in order of worth: those near a match, other logic, and then the rest.

    The rest is comments, logging, the passing on of names and errors, and the tail of a doc. Lines
    that only close a bracket are never shown, since indentation says the same.
    """

    def __init__(self, hit: CodeHit) -> None:
        source = enumerate(textwrap.dedent(hit.source).split("\n"), hit.start_line)
        self._all = {number: text.rstrip() for number, text in source if text.strip()}
        self._lines = {n: text for n, text in self._all.items() if not _CLOSING.fullmatch(text)}
        doc = [number for number in _doc(hit) if number in self._lines]
        late = {*doc[_DOC_LINES:], *self._boilerplate(is_code=bool(hit.symbol))}
        if hit.symbol:  # its annotations
            late.update(number for number in self._lines if number < hit.line and number not in doc)
        late -= set(hit.matched_lines[:1])
        late.update(self._parameters(hit.line))
        logic = [number for number in self._lines if number not in late]
        matched = [number for number in hit.matched_lines if number not in late]
        anchors = [bisect_left(logic, number) for number in matched[:_MOST_ANCHORS]] or [0]
        conditions = self._enclosing(matched[0]) if matched else set()

        def distance(place: int) -> float:
            if logic[place] == hit.line:
                return -1
            if logic[place] in conditions:
                return 1
            # What follows a line explains it better than what comes before.
            return min(
                _ANCHOR_LEAD * order
                + (place - anchor if place >= anchor else 1.5 * (anchor - place))
                for order, anchor in enumerate(anchors)
            )

        self._order = [logic[place] for place in sorted(range(len(logic)), key=distance)]
        skipped = {hit.line, *doc}
        skipped.update(n for n in matched[1:] if _RAISING.match(self._lines.get(n, "")))
        self._telling = [n for n in matched if n in self._lines and n not in skipped]
        self.logic = len(self._order)
        self._order += sorted(late & self._lines.keys())
        self.size = len(self._order)

    def text(self, count: int) -> list[str]:
        """The best `count` lines, with a mark for each gap that is more than comments."""
        kept, text = set(self._order[:count]), []
        for is_kept, run in groupby(self._lines, kept.__contains__):
            numbers = list(run)
            if is_kept:
                text += [f"{n} {words.clip(self._lines[n], _WIDTH)}" for n in numbers]
            elif not all(_COMMENT.match(self._lines[number]) for number in numbers):
                text.append("…")
        return text

    def best_lines(self, count: int, width: int) -> list[str]:
        """Just the lines that match best, without its signature, its comments or indentation."""
        numbers = sorted(self._telling[:count])
        return [f"{n} {words.clip(self._lines[n].lstrip(), width)}" for n in numbers]

    def _enclosing(self, number: int) -> set[int]:
        """The lines that open the blocks around one, which say when it runs."""
        found, depth = set(), _indent(self._all.get(number, ""))
        for above in reversed(self._lines):
            if above < number and _indent(self._lines[above]) < depth:
                found.add(above)
                depth = _indent(self._lines[above])
        return found

    def _parameters(self, signature: int) -> list[int]:
        """Those that have a line each."""
        if not self._all.get(signature, "").endswith("(") or "=" in self._all[signature]:
            return []
        inside = self._statement(signature)[1:-1]
        return [number for number in inside if _PARAMETER.fullmatch(self._all[number])]

    def _boilerplate(self, *, is_code: bool) -> Collection[int]:
        found: set[int] = set()
        for number, text in self._all.items():
            body = self._all.get(number + 1, "").lstrip()
            if is_code and (_COMMENT.match(text) or _PASSED_NAME.match(text)):
                found.add(number)
            elif _LOGGING.match(text):
                found.update(self._statement(number))
            elif _ERROR_CHECK.match(text) and body.startswith("return") and "err" in body:
                found.update((number, number + 1))
        return found

    def _statement(self, first: int) -> range:
        """The lines up to the one that closes its brackets."""
        last, depth = first, 0
        while last in self._all:
            depth += self._all[last].count("(") - self._all[last].count(")")
            last += 1
            if depth <= 0:
                return range(first, last)
        return range(first, first + 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _doc(hit: CodeHit) -> range:
    """The lines of a definition's docstring, or else of the comment above its name."""
    if not hit.symbol:
        return range(0)
    if found := _DOCSTRING.search(hit.source):
        first = hit.start_line + hit.source.count("\n", 0, found.start())
        return range(first, first + found[0].count("\n") + 1)
    above = hit.source.split("\n")[: max(hit.line - hit.start_line, 0)]
    comments = [n for n, line in enumerate(above) if line.lstrip().startswith(("/", "*", "# "))]
    return range(hit.start_line, hit.start_line + max(comments, default=-1) + 1)
