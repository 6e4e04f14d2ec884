"""The lines that hold a name, and the account that shows that none is left out."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial
from itertools import groupby
from operator import attrgetter
from typing import TypeAlias

from contextshrinker.core.model import Account, Occurrence, Symbol, Uses
from contextshrinker.core.text import whole_word
from contextshrinker.render import words
from contextshrinker.render.budget import fit, fits

_WIDTH, _AFTER_NAME = 140, 20  # of a line, and the least that is shown of what follows the name
_SAME, _SHORT = "(as above)", 24  # in a long list, for a line of more characters
_FEW = 8  # unlikely uses or mentions; of more, only the places are given
_FEW_FILES, _FEW_PLACES = 10, 2
_FEWEST_NAMESAKES = 2  # that are shown, however small the budget
_IMPORT = r"(?:from \S+ )?import (?!.* as )"  # one that renames says more than its place does

Files: TypeAlias = list[tuple[str, list[Occurrence]]]


def render_uses(uses: Uses, max_tokens: int) -> str:
    """Lines lose their text from the last one up, and only then their places."""
    likely = [use for use in uses.possible if use.is_likely]
    unlikely = [use for use in uses.possible if not use.is_likely]
    in_code = [use for use in uses.mentions if use.kind in ("file", "string")]
    in_prose = [use for use in uses.mentions if use.kind in ("comment", "doc")]
    sections = _by_namesake(uses)
    asides = [("Possible, by name alone:", unlikely), ("In strings and other files:", in_code)]
    is_everyday = _is_everyday(uses.name, uses.mentions)
    if is_everyday:
        asides.pop()
    # What needs a decision keeps its text longer than one more site of many.
    quoted = [*uses.sites[:_FEW], *likely, *uses.sites[_FEW:]]
    quoted += [use for _, lines in asides if len(lines) <= _FEW for use in lines]

    # A reply is rendered many times to find the one that fits, and may be of 50,000 lines.
    listed = [(title, _by_file(lines)) for title, lines in sections]
    likely_files = _by_file(likely)
    aside_files = [_by_file(lines) for _, lines in asides]
    code_places, prose_places = _places(in_code), _places([] if is_everyday else in_prose)

    quote = cache(partial(_quoted, word=uses.name))

    def render(with_text: int, most_files: int) -> str:
        shown = {use: quote(use) for use in quoted[:with_text]}
        text = []
        for title, files in listed[: max(most_files, _FEWEST_NAMESAKES)]:
            text += _section(title, files, shown, most_files)
        if (left := len(sections) - max(most_files, _FEWEST_NAMESAKES)) > 0:
            text.append(f"+{words.count(left, 'namesake')}: qualify the name.")
        text += _section("Possible:", likely_files, shown, most_files)
        for (title, lines), files in zip(asides, aside_files, strict=True):
            most = most_files if lines is unlikely else min(most_files, _FEW_FILES)
            text += _section(title, files, shown, most, uses.name if lines is unlikely else "")
        if is_everyday and in_code:
            text.append(f"As a word in strings and other files: {words.listing(code_places, 1)}")
        elif in_prose and not is_everyday:
            text.append(f"In comments and docs: {words.listing(prose_places, min(most_files, 2))}")
        return "\n".join([*text, _totals(uses)])

    everything = len(uses.sites) + len(uses.possible) + len(uses.mentions) + len(sections)
    # Each line takes a token at the least.
    if len(uses.sites) <= max_tokens and fits(render(0, everything), max_tokens):
        return fit(lambda most: render(most, everything), len(quoted), max_tokens)
    return fit(lambda most: render(0, most), everything, max_tokens)


def _by_namesake(uses: Uses) -> list[tuple[str, list[Occurrence]]]:
    """Those with no line but their own share one section."""
    if len(uses.symbols) == 1:
        return [("", list(uses.sites))]
    sites = defaultdict(list)
    for use in uses.sites:
        sites[use.target].append(use)
    unused = [symbol for symbol in uses.symbols if len(sites[symbol.id]) == 1]
    if len(unused) <= 1:
        unused = []
    files = Counter(file.rpartition("/")[2] for file in {symbol.file for symbol in uses.symbols})
    skipped = set(unused)
    sections = [(_heading(s, files), sites[s.id]) for s in uses.symbols if s not in skipped]
    declarations = [line for symbol in unused for line in sites[symbol.id]]
    return [*sections, ("# Declared, with no proven use", declarations)] if unused else sections


def _heading(symbol: Symbol, files_by_name: Counter[str]) -> str:
    """The file's name is mostly enough to ask again by, and the lines below give its folder."""
    name = symbol.file.rpartition("/")[2]
    is_shared = files_by_name[name] > 1
    return f"# {symbol.file if is_shared else name}::{words.clip(words.exact_name(symbol), 100)}"


def _is_everyday(name: str, mentions: Sequence[Occurrence]) -> bool:
    """Whether a name is a plain word, such as `update`, that many lines use in other senses."""
    return len(mentions) > _FEW and re.search(r"(?<![\w$])[A-Za-z][a-z]*$", name) is not None


def _by_file(lines: list[Occurrence]) -> Files:
    return [(file, list(run)) for file, run in groupby(lines, attrgetter("file"))]


def _section(
    title: str,
    files: Files,
    shown: dict[Occurrence, str],
    most: int,
    member: str = "",
) -> list[str]:
    """Lines of one file that read the same are one entry. So are those without their text."""
    text, above = [title] if title and files else [], ""
    is_long = len(files) > _FEW or sum(len(run) for _, run in files) > _FEW
    for file, run in files[:most]:
        numbers = defaultdict(list)
        for use in run:
            said = shown[use] if shown and use in shown else _receiver(use, member)
            numbers[said].append(use.line)
        entries = []
        for said, at in numbers.items():
            is_repeat = said == above and len(said) > _SHORT and is_long
            entries.append(f"{','.join(map(str, at))} {_SAME if is_repeat else said}".rstrip())
            above = said
        text += [f"{file}:{entries[0]}", *entries[1:]]
    if left := files[most:]:
        lost = words.count(sum(len(run) for _, run in left), "line")
        text.append(f"+{lost} in {words.count(len(left), 'file')} (--json has all)")
    return text


def _quoted(line: Occurrence, word: str) -> str:
    context = f"  ({words.clip(line.context, _WIDTH)})" if line.context else ""
    if line.kind == "site" and re.match(_IMPORT, line.text):
        return "import"
    found = whole_word(word).search(line.text) if len(line.text) > _WIDTH else None
    if found and found.end() > _WIDTH - _AFTER_NAME:
        start = max(found.start() - _WIDTH // 3, 0)
        return ("…" if start else "") + words.clip(line.text[start:], _WIDTH) + context
    return words.clip(line.text, _WIDTH) + context


def _receiver(line: Occurrence, member: str) -> str:
    """The receiver of an unproved use, and whether it is a call: mostly enough to judge it by."""
    if not member:
        return ""
    found = re.search(
        rf"(?<![\w$])[\w$]+(?:\[\w*\])?[?!&]?(?:\.|->|::){re.escape(member)}\b\(?", line.text
    )
    return words.clip(found[0], _WIDTH) if found else ""


def _totals(uses: Uses) -> str:
    counts = [
        (len(uses.sites), words.count(len(uses.sites), "site")),
        (len(uses.possible), f"{len(uses.possible):,} possible"),
        (len(uses.mentions), words.count(len(uses.mentions), "mention")),
        (len(uses.others), f"{len(uses.others):,} unrelated"),
    ]
    totals = ", ".join(text for number, text in counts if number)
    if uses.unread:
        return f"{totals}. Not read: {words.listing(uses.unread, 3)}."
    return f"Complete: {totals}."


def render_account(account: Account, most: int, name: str = "") -> list[str]:
    """Where else a name stands, after a list of its users."""
    is_everyday = _is_everyday(name, account.lines)
    most = 1 if is_everyday else most
    parts = []
    for title, kinds in (
        ("unproved", ("possible",)),
        ("outside the graph", ("file",)),
        ("in strings", ("string",)),
    ):
        if lines := [use for use in account.lines if use.kind in kinds]:
            # Of a plain word's many other senses, one place would tell nothing.
            is_noise = is_everyday and len(lines) > _FEW_PLACES and title != "unproved"
            where = (
                f"{len(lines)} times" if is_noise else words.listing(_places(lines), max(most, 1))
            )
            parts.append(f"{title} {where}")
    if prose := sum(use.kind in ("comment", "doc") for use in account.lines):
        parts.append(f"in {words.count(prose, 'line')} of comments and docs")
    if account.unsorted_files:
        files = words.count(account.unsorted_files, "more source file")
        parts.append(f"maybe in {files} (get_uses sorts them)")
    text = [f"Also named {'; '.join(parts)}."] if parts else []
    if account.unread:
        text.append(f"Could not be read in full: {words.listing(account.unread, max(most, 1))}.")
    if not text and account.is_searched:
        return ["The name has no other use in any file."]
    return text


def _places(lines: Sequence[Occurrence]) -> list[str]:
    numbers = defaultdict(list)
    for use in lines:
        numbers[use.file].append(use.line)
    return [f"{file}:{words.numbers(found)}" for file, found in numbers.items()]
