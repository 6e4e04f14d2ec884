"""Parses a file and hands it to its plugin."""

import sys
from collections.abc import Iterable
from zlib import crc32

from contextshrinker.core.errors import UnreadableFileError
from contextshrinker.core.extract.generated import is_generated
from contextshrinker.core.extract.matches import matches_in
from contextshrinker.core.extract.parsing import parse
from contextshrinker.core.extract.tags import extract_tags
from contextshrinker.core.facts import CALLABLE_KINDS, FileFacts
from contextshrinker.core.language import Language
from contextshrinker.core.registry import Registry

# A level of syntax takes up to four frames, so this allows 5,000 levels.
MAX_FRAMES = 20_000


def extract(registry: Registry, path: str, text: str) -> FileFacts:
    """The facts of a file that `registry.language_for` knows."""
    claim = registry.claim(path, text)
    if claim is None:
        raise UnreadableFileError("no installed plugin reads it")
    language = claim.language
    if not claim.is_source:
        return FileFacts(
            path, language.name, path, manifest=text, is_source=False, surface=_checksum([text])
        )
    facts = extract_source(registry, language, path, text)
    if claim.is_manifest:
        facts.manifest = text
    return facts


def extract_source(registry: Registry, language: Language, path: str, text: str) -> FileFacts:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_FRAMES))
    source = parse(language, path, text)
    try:
        facts: FileFacts | None = registry.hook("extract_nodes", language)(source=source)
    except RecursionError:
        raise UnreadableFileError("its syntax is nested more than 5,000 levels deep") from None
    facts = facts or extract_tags(source)
    facts.matches = matches_in(source, registry.frameworks_for(language.name).queries)
    facts.is_test = language.is_test(path, text)
    facts.is_generated = is_generated(text)
    facts.has_syntax_errors |= source.root.has_error
    facts.is_repaired = source.is_repaired
    facts.surface = _surface(facts, text, language)
    return facts


def _surface(facts: FileFacts, text: str, language: Language) -> int:
    """Blank lines never count, nor do functions' bodies where no type is inferred from them."""
    lines = text.split("\n")
    if language.signatures_are_written:
        for declaration in facts.declarations:
            if declaration.kind in CALLABLE_KINDS:
                body = slice(declaration.line, declaration.end_line - 1)
                lines[body] = [""] * len(lines[body])
        lines += [declaration.id + declaration.signature for declaration in facts.declarations]
    return _checksum(filter(None, lines))


def _checksum(lines: Iterable[str]) -> int:
    return crc32("\n".join(lines).encode())
