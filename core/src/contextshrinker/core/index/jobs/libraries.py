"""Jobs for questions about dependencies: what one declares, and where our code uses it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from contextshrinker.core.facts import Declaration, FileFacts, Op, Ref, Role, unmarked
from contextshrinker.core.index.jobs.linking import Session
from contextshrinker.core.registry import installed
from contextshrinker.core.search.secrets import blanked, blanks_as_masks, find_secrets
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.text import whole_word

if TYPE_CHECKING:
    from contextshrinker.core.frameworks.code import Code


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


class LibraryUses(Struct, dict=True):
    """Find the uses whose value comes from a library by a way that fits a pattern, or a word."""

    folder: IndexFolder
    entries: bytes
    pattern: str
    word: str
    is_package: bool  # then all that it returns is asked for too, which any file may hand on

    def __call__(self, paths: Sequence[str]) -> list[LibraryUse]:
        with self.folder.blobs() as blobs:
            return [use for path in paths for use in self._uses(self._session.code(path, blobs))]

    @cached_property
    def _session(self) -> Session:
        return Session(self.entries)

    def _uses(self, code: "Code") -> Iterator[LibraryUse]:
        from contextshrinker.core.frameworks.origins import UNKNOWN_OWNER
        from contextshrinker.core.resolve.memo import TooComplexError

        facts = code.unit.file
        ignores_case = installed().languages[facts.language].ignores_case
        flags = re.IGNORECASE if ignores_case else re.NOFLAG
        fits = re.compile(self.pattern, flags).fullmatch
        ends_in_word = re.compile(rf"[./]{re.escape(self.word)}$", flags).search
        leading = None if self.is_package else _leading_to(self.word.lower(), facts)
        for use in facts.uses:
            if leading is not None and use.expression not in leading:
                continue
            try:
                site = code.site(use)
                ways = [way.lstrip(".") for way in site.origins if way[:1] != UNKNOWN_OWNER]
            except (TooComplexError, RecursionError):
                continue
            # Where overloads are told apart, a use is the whole call and not only its callee.
            if facts.expressions[use.expression][0] in (Op.CALL, Op.NEW):
                ways = [way.removesuffix("()") for way in ways]
            is_spelt = any(map(fits, ways))
            named = tuple(filter(ends_in_word, ways))
            if is_spelt or named:
                is_call = use.role is Role.CALL
                yield LibraryUse(code.path, use.line, site.source, is_call, named, is_spelt)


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
