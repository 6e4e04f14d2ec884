"""Parses a file and hands it to its plugin."""

import sys

from contextshrinker.core.errors import UnreadableFileError
from contextshrinker.core.extract.generated import is_generated
from contextshrinker.core.extract.parsing import parse
from contextshrinker.core.extract.tags import extract_tags
from contextshrinker.core.facts import FileFacts
from contextshrinker.core.registry import Registry

# A level of syntax takes up to four frames, so this allows 5,000 levels.
MAX_FRAMES = 20_000


def extract(registry: Registry, path: str, text: str) -> FileFacts:
    """The facts of a file that `registry.language_for` knows."""
    language = registry.language_for(path, text)
    if language is None:
        raise UnreadableFileError("no installed plugin reads it")
    if not language.is_source(path, text):
        return FileFacts(path, language.name, path, is_source=False, manifest=text)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_FRAMES))
    source = parse(language, path, text)
    try:
        facts: FileFacts | None = registry.hook("extract_nodes", language)(source=source)
    except RecursionError:
        raise UnreadableFileError("its syntax is nested more than 5,000 levels deep") from None
    facts = facts or extract_tags(source)
    facts.is_test = language.is_test(path)
    facts.is_generated = is_generated(text)
    if language.is_manifest(path, text):
        facts.manifest = text
    facts.has_syntax_errors = source.root.has_error
    return facts
