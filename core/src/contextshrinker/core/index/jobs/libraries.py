"""Jobs for questions about dependencies: what one declares, and where our code uses it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from contextshrinker.core.facts import Declaration
from contextshrinker.core.index.jobs.linking import Session
from contextshrinker.core.registry import installed
from contextshrinker.core.search.secrets import blanked, blanks_as_masks, find_secrets
from contextshrinker.core.store.folder import IndexFolder


def outlines(files: Sequence[tuple[str, str]]) -> dict[str, list[Declaration]]:
    """The declarations of some texts, by path."""
    from contextshrinker.core.extract import extract

    found = {}
    for path, text in files:
        with suppress(Exception):  # a file that cannot be read declares nothing
            facts = extract(installed(), path, blanked(text, find_secrets(path, text)))
            for each in facts.declarations:
                each.doc, each.signature = (
                    blanks_as_masks(each.doc),
                    blanks_as_masks(each.signature),
                )
            found[path] = facts.declarations
    return found


class LibraryUse(NamedTuple):
    file: str
    line: int
    source: str  # the ID of the symbol that it belongs to
    is_call: bool


class LibraryUses(Struct):
    """Find the uses whose value comes from a library by a way that fits a pattern."""

    folder: IndexFolder
    entries: bytes
    pattern: str

    def __call__(self, paths: Sequence[str]) -> list[LibraryUse]:
        from contextshrinker.core.facts import Role
        from contextshrinker.core.resolve.memo import TooComplexError

        fits, session, found = re.compile(self.pattern).fullmatch, Session(self.entries), []
        with self.folder.blobs() as blobs:
            for path in paths:
                code = session.code(path, blobs)
                for use in code.unit.file.uses:
                    with suppress(TooComplexError, RecursionError):
                        site = code.site(use)
                        if any(fits(origin.replace("()", "")) for origin in site.origins):
                            found.append(
                                LibraryUse(path, use.line, site.source, use.role is Role.CALL)
                            )
        return found
