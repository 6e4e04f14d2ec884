"""Jobs for questions about dependencies: what one declares, and where our code uses it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from contextshrinker.core.facts import Declaration, FileFacts
from contextshrinker.core.index.jobs.linking import Session
from contextshrinker.core.registry import installed
from contextshrinker.core.search.secrets import blanked, blanks_as_masks, find_secrets
from contextshrinker.core.store.folder import IndexFolder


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
    origin: str
    is_spelt: bool  # whether the origin fits the pattern, or only ends in the word


class LibraryUses(Struct):
    """Find the uses whose value comes from a library by a way that fits a pattern, or a word."""

    folder: IndexFolder
    entries: bytes
    pattern: str
    word: str

    def __call__(self, paths: Sequence[str]) -> list[LibraryUse]:
        from contextshrinker.core.facts import Role
        from contextshrinker.core.resolve.memo import TooComplexError

        session, found = Session(self.entries), []
        with self.folder.blobs() as blobs:
            for path in paths:
                code = session.code(path, blobs)
                language = installed().languages[code.unit.file.language]
                flags = re.IGNORECASE if language.ignores_case else re.NOFLAG
                fits = re.compile(self.pattern, flags).fullmatch
                for use in code.unit.file.uses:
                    with suppress(TooComplexError, RecursionError):
                        site = code.site(use)
                        place = path, use.line, site.source, use.role is Role.CALL
                        for origin in site.origins:
                            is_spelt = bool(fits(origin))
                            if is_spelt or origin.endswith(f".{self.word}"):
                                found.append(LibraryUse(*place, origin, is_spelt))
        return found
