"""Sorts the lines of one file that hold a name, by what the name means on each.

For `Order.total`, these lines are a site, a possible use, a mention and another meaning:

    order.total()           # an edge leads to it
    unknown.total()         # the receiver has no known type
    getattr(row, "total")   # a string
    total = 0               # a local variable

The graph explains most lines. Only for the rest are the file's facts loaded, and only for what they
leave open is it parsed. A line is never said to mean something else without one of those as proof.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING, TypeAlias

from attrs import frozen

from contextshrinker.core.errors import UnreadableFileError
from contextshrinker.core.facts import TYPE_KINDS, Kind, Role, Use
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Occurrence, Symbol
from contextshrinker.core.query import coverage
from contextshrinker.core.query.lines import (
    CODE,
    COMMENT,
    STRING,
    Line,
    Lines,
    clipped,
    lines_with,
    literals_of,
    stands_alone,
)
from contextshrinker.core.query.symbols import same_platform
from contextshrinker.core.registry import installed
from contextshrinker.core.store.blobs import Blobs
from contextshrinker.core.store.records import load_answers, load_graph, load_uses
from contextshrinker.core.text import decode, whole_word
from contextshrinker.core.workspace import kinds

if TYPE_CHECKING:
    from contextshrinker.core.query.syntax import Part

SITE, POSSIBLE, OTHER = "site", "possible", "other"
# Two more kinds of mention. `FILE` is in a file outside the graph, or in another language's code.
FILE, DOC = "file", "doc"
_STRONGEST_FIRST = SITE, POSSIBLE, FILE, STRING, COMMENT, DOC, OTHER
_JOINED_WORDS = r"[a-z][A-Z]|[^_]_[^_]"
_PARAMETERS = re.compile(r"\([^()]*\)")
_LARGEST_SKIPPED = 64_000_000  # bytes of a file that is too large to index, but is still looked in
_FILES_PER_LOCK = 32  # of the cache, for which a writer would have to wait
_DATA_KINDS = Kind.FIELD, Kind.PROPERTY
_IN_CODE = Role.CALL, Role.READ, Role.WRITE, Role.BASE, Role.IMPORT

Verdicts: TypeAlias = Iterator[tuple[int, str]]


@frozen
class Subject:
    """The name that is asked about, and what is already proven of it."""

    word: str
    language: str
    symbols: Collection[Symbol]  # none if it has been removed
    sites: Mapping[str, Collection[int]]  # the lines of each file that have an edge to them
    module: str = ""  # the name of a deleted file that declared it, whose imports now look external

    @cached_property
    def ids(self) -> set[str]:
        return {symbol.id for symbol in self.symbols}

    @cached_property
    def is_data(self) -> bool:
        return any(symbol.kind in _DATA_KINDS for symbol in self.symbols)

    @cached_property
    def is_type(self) -> bool:
        """A library's name is taken for one by its capital. No local variable is spelt so."""
        may_be = any(symbol.kind in TYPE_KINDS or not symbol.file for symbol in self.symbols)
        return may_be and self.word[:1].isupper()

    @cached_property
    def is_member(self) -> bool:
        return bool(self.symbols) and all("." in symbol.name for symbol in self.symbols)


def occurrences_in(
    subject: Subject,
    snapshot: Snapshot,
    paths: Iterable[str],
    read: Callable[[str], str] | None = None,
) -> Iterator[Occurrence]:
    """`read` stands in for `Snapshot.text`, where many subjects share their files."""
    read, pending = read or snapshot.text, iter(paths)
    with snapshot.folder.blobs() as blobs:
        while batch := list(islice(pending, _FILES_PER_LOCK)):
            with blobs.reading():
                found = [_in_file(subject, snapshot, blobs, path, read(path)) for path in batch]
            yield from chain.from_iterable(found)


def _in_file(
    subject: Subject, snapshot: Snapshot, blobs: Blobs, path: str, text: str
) -> list[Occurrence]:
    entry = snapshot.entries[path]
    lines = lines_with(subject.word, text, literals_of(entry))
    parts = {part for line in lines.values() for part in line.parts}
    if parts <= {COMMENT} and path not in subject.sites:
        verdicts = dict.fromkeys(lines, COMMENT)
    elif entry.is_source:
        verdicts = _Source(snapshot, blobs, path, text, lines, subject).verdicts()
    else:
        verdicts = dict.fromkeys(lines, DOC if kinds.extension(path) in kinds.PROSE else FILE)
    return [
        Occurrence(path, number, verdicts[number], clipped(line.text, subject.word))
        for number, line in lines.items()
    ]


def in_skipped_files(
    snapshot: Snapshot, word: str, paths: Iterable[str]
) -> tuple[list[Occurrence], list[str]]:
    """The lines of files that are too large or too odd to index, and the files that stay unread.

    Nothing has masked their credentials, so their text is not given.
    """
    lines, unread = [], []
    for path in paths:
        reason = snapshot.entries[path].skipped
        is_code = reason and coverage.is_skipped_code(snapshot, path)
        if not reason or reason == kinds.PRIVATE_KEY or (reason == kinds.NOT_TEXT and not is_code):
            continue
        try:
            text = decode(kinds.read_text_file(snapshot.folder.root, path, _LARGEST_SKIPPED))
        except UnreadableFileError as error:
            unread.append(f"{path} ({error})")
        else:
            lines += [Occurrence(path, number, FILE, "") for number in lines_with(word, text)]
    return lines, unread


@lru_cache(1 << 12)
def _own_word(id: str) -> str:
    """The name in an ID, without its owners and without the types of its parameters."""
    own, removed = id.partition("::")[2] or id.rpartition("/")[2], 1
    while removed:
        own, removed = _PARAMETERS.subn("", own)
    found = re.search(r"\w+", re.split(r"\.|::", own)[-1])
    return found[0] if found else ""


class _Source:
    """What the graph, the syntax and the facts of one source file say of the name."""

    def __init__(
        self, snapshot: Snapshot, blobs: Blobs, path: str, text: str, lines: Lines, subject: Subject
    ) -> None:
        self._lines = lines
        self._blobs, self._path, self._text, self._subject = blobs, path, text, subject
        self._entry = entry = snapshot.entries[path]
        self._is_foreign = not same_platform(entry.language, subject.language)
        self._doubt = FILE if self._is_foreign else POSSIBLE
        self._sites = set(subject.sites.get(path, ()))
        self._declared: set[int] = set()  # those of the sites that declare it
        self._unknown: set[int] = set()
        self._explained: defaultdict[int, set[str]] = defaultdict(set)  # by other symbols
        self._graph = load_graph(blobs, entry.graph)
        self._read_graph()

    def _read_graph(self) -> None:
        word, entry, blobs, ids = self._subject.word, self._entry, self._blobs, self._subject.ids
        graph, answers = self._graph, load_answers(blobs, entry.rows[1])
        settled = {answer.site for answer in answers if answer.links or answer.external}
        self._unknown = {
            site.line
            for site in graph.unresolved
            if site.name.lstrip("#$") == word and site not in settled
        }
        links = [*graph.links, *(link for answer in answers for link in answer.links)]
        named = [(link.target, n) for link in links if word in link.target for n in link.lines]
        for target, line in [*named, *graph.namings]:
            if target in ids:
                self._sites.add(line)
            elif word in target and _own_word(target) == word:
                self._explained[line].add(target)
        # A client's type that mirrors a field of the server must change with it.
        is_mirror = self._is_foreign and self._subject.is_data
        for row in graph.symbols[1:]:
            if row.id in ids:
                self._sites.add(row.line)
                self._declared.add(row.line)
            elif row.name.lstrip("#$") == word:
                if is_mirror and row.kind in _DATA_KINDS:
                    self._unknown.add(row.line)
                self._explained[row.line].add(row.id)

    def verdicts(self) -> dict[int, str]:
        """Each way of telling costs more than the last, and gets the lines that are left."""
        lines = self._lines
        found: dict[int, str] = {}
        for way in (self._by_graph, self._by_repeats, self._by_text, self._by_facts):
            if len(found) < len(lines):
                left = {number: line for number, line in lines.items() if number not in found}
                found |= way(left)
        return found

    def _by_graph(self, lines: Lines) -> Verdicts:
        for number, line in lines.items():
            if number in self._sites:
                yield number, SITE
            elif number in self._unknown:
                yield number, self._doubt
            elif len(line.columns) == 1 and number in self._explained:
                yield number, OTHER
            elif {STRING, COMMENT}.issuperset(line.parts):
                yield number, STRING if STRING in line.parts else COMMENT

    def _by_repeats(self, lines: Lines) -> Verdicts:
        """Of a declaration's reads of one thing, the graph has only the first."""
        for number, line in lines.items() if self._sites or self._unknown else ():
            firsts = [use.line for use in self._uses_on(number, line) if use.line != number]
            if any(map(self._is_only_the_subject, firsts)):
                yield number, SITE
            elif any(first in self._sites or first in self._unknown for first in firsts):
                yield number, self._doubt

    def _is_only_the_subject(self, number: int) -> bool:
        """Whether a line is a site, and no use of the word on it can mean something else."""
        is_shared = number in self._unknown or number in self._explained or number in self._declared
        if is_shared or number not in self._sites or number not in self._lines:
            return False
        return len({use.expression for use in self._uses_on(number, self._lines[number])}) == 1

    def _uses_on(self, number: int, line: Line) -> list[Use]:
        """A use starts before the word, if that has a sigil."""
        uses = self._uses
        found = (uses.get((number, at)) or uses.get((number, at - 1)) for at in line.columns)
        return list(filter(None, found))

    def _by_text(self, lines: Lines) -> Verdicts:
        """What is left of plain names is local, unless a repair has hidden it from the linker."""
        if not (self._may_be_variable or self._entry.is_repaired):
            word = self._subject.word
            yield from ((n, OTHER) for n, line in lines.items() if stands_alone(word, line))

    def _by_facts(self, lines: Lines) -> Verdicts:
        """With the parser, for the lines that the facts leave open."""
        from contextshrinker.core.query.syntax_trees import PartialSyntax

        language, is_sound = installed().languages[self._entry.language], self._is_sound
        syntax, left = PartialSyntax(language, self._path, self._text, is_sound=is_sound), {}
        for number, line in lines.items():
            if (first := syntax.leading_comment(number)) and (first == 1 or first in self._starts):
                yield number, COMMENT
            elif syntax.is_plain and self._are_other_uses(number, line):
                yield number, OTHER
            else:
                left[number] = line.columns
        if left:
            parts = syntax.parts(left, self._subject.word, self._graph.symbols)
            yield from ((number, self._by_parts(number, parts[number])) for number in left)

    def _are_other_uses(self, number: int, line: Line) -> bool:
        """Whether the linker resolved each, and none may have come from a string or a comment."""
        if self._subject.module:
            return False
        if {CODE}.issuperset(line.parts):
            return all((number, column) in self._uses for column in line.columns)
        if line.text.lstrip().startswith(("*", "/", "#")):
            return False
        before = line.text.encode(errors="replace")[: line.columns[-1]]
        if before.count(b'"') % 2 or before.count(b"'") % 2 or b"`" in before or b"/*" in before:
            return False
        if before.endswith((b"/", b" :", b"(:")):  # a path, a pattern, or a symbol in Ruby
            return False
        uses = (self._uses.get((number, column)) for column in line.columns)
        return all(use and use.role in _IN_CODE for use in uses)

    def _by_parts(self, line: int, parts: dict[int, "Part"]) -> str:
        verdicts = [self._by_syntax(line, column, part) for column, part in parts.items()]
        if 0 < verdicts.count(self._doubt) <= len(self._explained.get(line, ())):
            verdicts = [OTHER if each == self._doubt else each for each in verdicts]
        return min(verdicts, key=_STRONGEST_FIRST.index)

    def _by_syntax(self, line: int, column: int, part: "Part") -> str:
        from contextshrinker.core.query.syntax import Part

        subject = self._subject
        match part:
            case Part.COMMENT:
                return COMMENT
            case Part.STRING:
                return STRING
            case Part.UNPARSED:  # such as a template, which its plugin may have failed to read
                return self._doubt if self._entry.has_syntax_errors else FILE
            case Part.LONGER_NAME:
                return OTHER
            case Part.CLOSING_TAG if self._sites and not self._explained:
                return SITE
            case Part.HEADING if self._is_own_heading(line):
                return SITE
        if part is Part.BROKEN or self._entry.unlinked:
            return self._doubt
        if part is Part.VARIABLE and not self._may_be_variable:
            return OTHER
        if part is Part.KEY and not self._may_be_key:
            return OTHER
        # A use that the linker resolved, and not to the subject, means something else.
        if (line, column) in self._uses or (line, column - 1) in self._uses:
            is_orphan = subject.module and whole_word(subject.module).search(self._text)
            return self._doubt if is_orphan else OTHER
        return self._doubt

    @cached_property
    def _may_be_variable(self) -> bool:
        """A tags query records too few names to rule one out. Nor is `#if LIMIT` recorded."""
        subject = self._subject
        if installed().languages[self._entry.language].tags and not self._is_foreign:
            return True
        if subject.is_type and not any(symbol.file for symbol in subject.symbols):
            return self._may_bind_it  # what stands before a library's type is its package
        if subject.is_member:  # a plain name with no use is a local one, and those have no capital
            return self._may_bind_it and subject.word[:1].isupper()
        return self._may_bind_it or subject.word.isupper()

    @property
    def _may_be_key(self) -> bool:
        """Tests replace things by name, as in `override(DEBUG=1)` or a mock's `{ loadUser: f }`."""
        subject = self._subject
        is_distinctive = subject.word.isupper() or bool(re.search(_JOINED_WORDS, subject.word))
        return self._may_bind_it or subject.is_member or (is_distinctive and not self._is_foreign)

    @property
    def _may_bind_it(self) -> bool:
        """Whether a plain name may mean the subject here: the file declares it or imports it."""
        return bool(self._sites or self._unknown or self._subject.module)

    def _is_own_heading(self, line: int) -> bool:
        """The signatures of overloads belong to one declaration, whose name has one line."""
        return any(
            symbol.file == self._path and symbol.start_line <= line <= symbol.end_line
            for symbol in self._subject.symbols
        )

    @property
    def _is_sound(self) -> bool:
        return not (self._entry.has_syntax_errors or self._entry.unlinked)

    @cached_property
    def _starts(self) -> set[int]:
        """The lines on which declarations start, and so no string is open."""
        return {row.start_line for row in self._graph.symbols}

    @cached_property
    def _uses(self) -> dict[tuple[int, int], Use]:
        """By place, on the lines that hold the word. A repeat has the use that it repeats."""
        uses, repeats = load_uses(self._blobs, self._entry)
        found = {(use.line, use.column): use for use in uses if use.line in self._lines}
        for each in repeats:
            if each.line in self._lines and (
                use := found.get((each.first_line, each.first_column))
            ):
                found.setdefault((each.line, each.column), use)
        return found
