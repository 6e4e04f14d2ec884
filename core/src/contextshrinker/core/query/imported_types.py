"""Sorts the lines that hold the name of a library's type, by their files' imports alone.

`String` stands on 50,000 lines of a large Java project, and resolving each would take many seconds.
But where nothing of ours bears the name, all of a file's code means one thing by it: what the file
imports, or else what needs no import. That holds in the languages that have `Language.literals`.

A file is left to the resolver if it may mean anything else, as with `import java.util.*`.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Occurrence
from contextshrinker.core.query.imports import last_word, origin_pattern
from contextshrinker.core.query.lines import (
    CODE,
    COMMENT,
    STRING,
    Line,
    Lines,
    clipped,
    lines_with,
    literals_of,
)
from contextshrinker.core.query.occurrences import OTHER, POSSIBLE, SITE
from contextshrinker.core.query.sharing import shared
from contextshrinker.core.registry import installed

_CLAIMANTS = (
    "MATCH (:Name {id: $word})<-[:NAMED|UNRESOLVED]-(o:Symbol) RETURN DISTINCT o.file",
    "MATCH (:Name {id: $word})<-[:NAMED]-(:Symbol)<-[]-(o:Symbol) RETURN DISTINCT o.file",
)
_FIRST_TO_COUNT = POSSIBLE, SITE, STRING, COMMENT, OTHER
_IMPORT = re.compile(r"(?:^\W*|;\s*)import\s")
_QUALIFIED = re.compile(r"(?<![\w.])(?:\w+\.)+\Z")


class Settled(NamedTuple):
    files: set[str]
    lines: list[Occurrence]  # all of those files that hold the word


NOTHING = Settled(set(), [])


def settled_by_imports(indexer: Indexer, snapshot: Snapshot, name: str) -> Settled:
    word = last_word(name)
    if not is_type_name(word):
        return NOTHING
    paths = [path for path in snapshot.holders([word])[word] if literals_of(snapshot.entries[path])]
    if not paths:
        return NOTHING
    claimed = {path for query in _CLAIMANTS for (path,) in snapshot.graph().run(query, word=word)}
    paths = [path for path in paths if path not in claimed]
    lines = shared(indexer, snapshot, partial(_occurrences, name), paths)
    left = {line.file for line in lines if line.kind == POSSIBLE}
    return Settled(set(paths) - left, [line for line in lines if line.kind != POSSIBLE])


def is_type_name(word: str) -> bool:
    """Whether it is spelt as no variable, constant or type variable is."""
    return word[:1].isupper() and not word.isupper()


def _occurrences(name: str, snapshot: Snapshot, paths: Sequence[str]) -> Iterator[Occurrence]:
    """A file that its imports do not settle gives only one, which is `POSSIBLE`."""
    word = last_word(name)
    for path in paths:
        entry = snapshot.entries[path]
        lines = lines_with(word, snapshot.text(path), literals_of(entry))
        verdicts = _verdicts(lines, name, _pattern(name, entry.language))
        if POSSIBLE in verdicts:
            yield Occurrence(path, 0, POSSIBLE, "")
            continue
        for (number, line), kind in zip(lines.items(), verdicts, strict=True):
            yield Occurrence(path, number, kind, clipped(line.text, word), name * (kind == SITE))


@cache
def _pattern(name: str, language: str) -> re.Pattern[str]:
    return re.compile(origin_pattern(name, installed().languages[language].prelude))


def _type_parameter(word: str) -> re.Pattern[str]:
    """Finds where the word is declared as one, as in `class Cache<Key>` or `fun <Key> get()`."""
    opening = r"(?:\b(?:class|interface|record)\s+\w+|\bfun|(?<!\S))<"
    earlier = r"(?:(?:[^<>]|<[^<>]*>)*,)?"
    return re.compile(rf"{opening}{earlier}\s*(?:(?:in|out|reified) )*{re.escape(word)}\b")


def _verdicts(lines: Lines, name: str, origins: re.Pattern[str]) -> list[str]:
    word = last_word(name)
    declares_it = _type_parameter(word).search
    bare = SITE if origins.fullmatch(word) else POSSIBLE
    verdicts = []
    for line in lines.values():
        kinds = [bare if part == CODE else part or POSSIBLE for part in line.parts]
        if f".{word}" in line.text or "typealias" in line.text:
            kinds = list(_qualified(line, name, origins, bare))
        if "import" in line.text and CODE in line.parts and _IMPORT.search(line.text):
            # It may give the type another name, or bring in a member of it.
            bare = kinds[0] if line.text.rstrip("; \t\r").endswith(f".{word}") else POSSIBLE
            kinds = [bare]
        elif "<" in line.text and CODE in line.parts and declares_it(line.text):
            kinds = [POSSIBLE]
        verdicts.append(kinds[0] if len(kinds) == 1 else min(kinds, key=_FIRST_TO_COUNT.index))
    return verdicts


def _qualified(line: Line, name: str, origins: re.Pattern[str], bare: str) -> Iterator[str]:
    """The verdict at each column of a line on which the word may follow its package."""
    word = last_word(name)
    # Before a member of a type, an owner in lower case may be a variable, as in `kernel.Sleep()`.
    is_member = not name.removesuffix(word).islower() and not _IMPORT.search(line.text)
    for column, part in zip(line.columns, line.parts, strict=True):
        before = line.text.encode(errors="replace")[:column].decode()
        if part != CODE:
            yield part or POSSIBLE
        elif "typealias" in before:
            yield POSSIBLE
        elif not before.endswith("."):
            yield bare
        elif not (owners := _QUALIFIED.search(before)):
            yield POSSIBLE
        elif origins.fullmatch(owners[0] + word):
            yield SITE
        else:  # an owner that is a type has an import of its own
            is_package = before[owners.start()].islower() and not is_member
            yield OTHER if is_package else POSSIBLE
