"""Jobs for questions about dependencies: what one declares, and where our code uses it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from contextshrinker.core.facts import (
    Declaration,
    Expression,
    FileFacts,
    Kind,
    Op,
    Ref,
    Role,
    unmarked,
)
from contextshrinker.core.index.jobs.linking import Session
from contextshrinker.core.registry import installed
from contextshrinker.core.search.secrets import blanked, blanks_as_masks, find_secrets
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.text import whole_word

if TYPE_CHECKING:
    from contextshrinker.core.frameworks.code import Code

_HOLDERS = Kind.VARIABLE, Kind.FIELD, Kind.ALIAS
_CALLS = Op.CALL, Op.NEW
_NAMING = frozenset({Op.NAME, Op.MEMBER, Op.MODULE, Op.EXTERNAL, Op.CUSTOM})


def outlines(files: Sequence[tuple[str, str]]) -> dict[str, list[Declaration]]:
    """The declarations of some texts, by path."""
    read = {path: masked_facts(path, text) for path, text in files}
    return {path: facts.declarations for path, facts in read.items() if facts}


def masked_facts(path: str, text: str) -> FileFacts | None:
    """None for a file that cannot be read."""
    from contextshrinker.core.extract import extract

    with suppress(Exception):
        facts = extract(installed(), path, blanked(text, find_secrets(path, text)))
        for declaration in facts.declarations:
            declaration.doc = blanks_as_masks(declaration.doc)
            declaration.signature = blanks_as_masks(declaration.signature)
        return facts
    return None


class LibraryUse(NamedTuple):
    file: str
    line: int
    source: str  # the ID of the symbol that it belongs to
    is_call: bool
    origins: tuple[str, ...]
    is_spelt: bool  # whether an origin fits the pattern, or they only end in the word


class FileUses(NamedTuple):
    path: str
    uses: list[LibraryUse]
    hands_on: bool  # whether other files can use the name through this one, without spelling it
    is_whole: bool  # whether all its uses were followed


class LibraryUses(Struct, dict=True):
    """Find the uses whose value comes from a library by a way that fits a pattern, or a word."""

    folder: IndexFolder
    entries: bytes
    patterns: dict[str, str]  # by language
    word: str
    is_package: bool  # then all that it returns is asked for too
    are_takers: bool  # the files may have it under any name, from a file that hands it on

    def __call__(self, paths: Sequence[str]) -> list[FileUses]:
        with self.folder.blobs() as blobs:
            return [self._read(self._session.code(path, blobs)) for path in paths]

    @cached_property
    def _session(self) -> Session:
        return Session(self.entries)

    def _read(self, code: "Code") -> FileUses:
        facts = code.unit.file
        ignores_case = installed().languages[facts.language].ignores_case
        flags = re.IGNORECASE if ignores_case else re.NOFLAG
        fits = re.compile(self.patterns[facts.language], flags).fullmatch
        ends_in_word = re.compile(rf"[./]{re.escape(self.word)}$", flags).search
        expressions = list(facts.expressions)
        spelt = _spellings(self.word, expressions, ignores_case=ignores_case or self.is_package)
        is_whole = self.are_takers or (self.is_package and bool(spelt))
        followed = range(len(expressions)) if is_whole else _leading_to(spelt, expressions, facts)
        uses = []
        for use in facts.uses if followed else ():
            if use.expression not in followed:
                continue
            # Where overloads are told apart, a use is the whole call and not only its callee.
            op, _, operands = expressions[use.expression]
            ways = _ways(code, operands[0] if op in _CALLS else use.expression)
            is_spelt = any(map(fits, ways))
            named = tuple(filter(ends_in_word, ways))
            if is_spelt or named:
                source, is_call = code.site(use).source, use.role is Role.CALL
                uses.append(LibraryUse(code.path, use.line, source, is_call, named, is_spelt))
        renamed = (ref for name, ref in _held(facts) if name != self.word and ref in followed)
        hands_on = (
            (self.is_package and any(use.is_spelt for use in uses))
            or (self.are_takers and _is_barrel(facts))
            or any(fits(way) or ends_in_word(way) for ref in renamed for way in _ways(code, ref))
        )
        return FileUses(code.path, uses, hands_on, is_whole)


def _ways(code: "Code", ref: Ref) -> list[str]:
    """The origins of an expression, but for those that start at an unknown value."""
    from contextshrinker.core.frameworks.origins import UNKNOWN_OWNER, origins
    from contextshrinker.core.frameworks.tracing import Place
    from contextshrinker.core.resolve.memo import TooComplexError

    with suppress(TooComplexError, RecursionError):
        found = origins(Place(code.unit, ref))
        return [way.lstrip(".") for way in found if way[:1] != UNKNOWN_OWNER]
    return []


def _held(facts: FileFacts) -> Iterator[tuple[str, Ref]]:
    """The names by which other files can get a value from this one, each with that value."""
    yield from facts.imports.items()
    yield from (facts.exports or {}).items()
    yield from ((held.name, held.type) for held in facts.declarations if held.kind in _HOLDERS)


def _is_barrel(facts: FileFacts) -> bool:
    """Whether a file may pass on whole modules. In some languages, each import is an export."""
    passes_imports = facts.exports is None and facts.module == facts.path and facts.wildcard_imports
    return bool(facts.wildcard_exports or passes_imports or not facts.declarations)


def _spellings(word: str, expressions: list[Expression], *, ignores_case: bool) -> set[str]:
    """The texts of the names and the modules that hold a word."""
    spells = re.compile(whole_word(word).pattern, re.ASCII | re.IGNORECASE * ignores_case).search
    return set(filter(spells, {text for op, text, _ in expressions if op in _NAMING}))


def _leading_to(spelt: set[str], expressions: list[Expression], facts: FileFacts) -> set[Ref]:
    """The expressions that have one of some texts, or build on what the file makes of them.

    Only these are followed, since following them all takes as long as linking the file. Neither a
    value of a type nor a subclass is a use of that type.
    """
    found: set[Ref] = set()
    names: set[str] = set()  # imports and declarations that may stand for it
    while spelt:
        for ref, (op, text, operands) in enumerate(expressions):
            # What a call gives does not come from its arguments.
            sources = operands[:1] if op in _CALLS else operands
            if (
                text in spelt
                or (op != Op.INSTANCE and not found.isdisjoint(sources))
                or (names and unmarked(text) in names)
            ):
                found.add(ref)
        more = {name for name, ref in facts.imports.items() if ref in found}
        for declared in facts.declarations:
            if declared.type in found:
                more.update((declared.name, declared.id))
        if more <= names | spelt:
            break
        names |= more
    return found
