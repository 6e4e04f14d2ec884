"""Jobs for questions about dependencies: what one declares, and where our code uses it."""

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from contextshrinker.core.facts import Declaration, FileFacts, Kind, Op, Ref, Role, unmarked
from contextshrinker.core.index.jobs.linking import Session
from contextshrinker.core.registry import installed
from contextshrinker.core.search.secrets import blanked, blanks_as_masks, find_secrets
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.text import whole_word

if TYPE_CHECKING:
    from contextshrinker.core.frameworks.code import Code

_HOLDERS = Kind.VARIABLE, Kind.FIELD, Kind.ALIAS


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


class LibraryUses(Struct, dict=True):
    """Find the uses whose value comes from a library by a way that fits a pattern, or a word."""

    folder: IndexFolder
    entries: bytes
    pattern: str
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
        fits = re.compile(self.pattern, flags).fullmatch
        ends_in_word = re.compile(rf"[./]{re.escape(self.word)}$", flags).search
        followed: Container[Ref] = range(len(facts.expressions))
        if not (self.is_package or self.are_takers):
            followed = _leading_to(self.word.lower(), facts)
        uses = []
        for use in facts.uses:
            if use.expression not in followed:
                continue
            ways = _ways(code, use.expression)
            # Where overloads are told apart, a use is the whole call and not only its callee.
            if facts.expressions[use.expression][0] in (Op.CALL, Op.NEW):
                ways = [way.removesuffix("()") for way in ways]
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
        return FileUses(code.path, uses, hands_on)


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


def _leading_to(word: str, facts: FileFacts) -> set[Ref]:
    """The expressions that spell a word in lower case, or build on what the file makes of it.

    Only these are followed, since following them all takes as long as linking the file.
    """
    found: set[Ref] = set()
    names: set[str] = set()  # imports and declarations that may stand for it
    spelt = {text for _, text, _ in facts.expressions if word in text.lower()}
    spells = whole_word(word).search
    spelt = {text for text in spelt if spells(text.lower())}
    while True:
        for ref, (op, text, operands) in enumerate(facts.expressions):
            # What a call gives does not come from its arguments.
            sources = operands[:1] if op in (Op.CALL, Op.NEW) else operands
            if (
                text in spelt
                or not found.isdisjoint(sources)
                or (names and unmarked(text) in names)
            ):
                found.add(ref)
        more = {name for name, ref in facts.imports.items() if ref in found}
        for declared in facts.declarations:
            if declared.type in found or not found.isdisjoint(declared.bases):
                more.update((declared.name, declared.id))
        if more <= names:
            return found
        names |= more
