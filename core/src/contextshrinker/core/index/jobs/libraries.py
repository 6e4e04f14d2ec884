"""Jobs for questions about dependencies: what one declares, and where our code uses it."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain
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
    plain,
    unmarked,
)
from contextshrinker.core.index.jobs.linking import Session
from contextshrinker.core.registry import installed
from contextshrinker.core.search.secrets import blanked, blanks_as_masks, find_secrets
from contextshrinker.core.store.blobs import Blobs
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.store.records import load_expressions
from contextshrinker.core.text import whole_word

if TYPE_CHECKING:
    from contextshrinker.core.frameworks.code import Code

_HOLDERS = Kind.VARIABLE, Kind.FIELD, Kind.ALIAS
_CALLS = Op.CALL, Op.NEW
_MAKING = frozenset({*_CALLS, Op.INSTANCE})
UNNAMED = "*"  # a module as a whole, which its importers call what they like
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
    handed: set[str]  # the other names under which files can get it from this one
    is_whole: bool  # whether all its uses were followed


class LibraryUses(Struct, dict=True):
    """Find the uses whose value comes from a library by a way that fits a pattern, or a word."""

    folder: IndexFolder
    entries: bytes
    patterns: dict[str, str]  # by language
    word: str
    is_package: bool  # then all that it returns is asked for too
    taken: set[str]  # the other names under which the files may have it, from files of ours

    def __call__(self, paths: Sequence[str]) -> list[FileUses]:
        with self.folder.blobs() as blobs:
            wanted = (path for path in paths if self.taken or self._may_name_it(path, blobs))
            return [self._read(self._session.code(path, blobs)) for path in wanted]

    def _may_name_it(self, path: str, blobs: Blobs) -> bool:
        """Most files have a plain word only in their comments, and need not be loaded whole."""
        expressions = load_expressions(blobs, self._session.entries[path])
        names = "\n".join([text for op, text, _ in expressions if op in _NAMING])
        return bool(whole_word(self.word.lower()).search(names.lower()))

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
        followed, with_values = self._followed(facts, expressions, flags)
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
        handed = set(self.taken if _is_barrel(facts) else ())
        # An export may be an object with such values inside, which has no origin itself.
        is_giver = with_values and any(use.is_spelt for use in uses)
        exported = (facts.exports or {}) if is_giver else {}
        for name, ref in chain(_held(facts), _made(facts, expressions) if with_values else ()):
            if name != self.word and ref in followed:
                ways = [way for way in _ways(code, ref) if with_values or way[-1:] != ")"]
                if name in exported or any(fits(way) or ends_in_word(way) for way in ways):
                    handed.add(UNNAMED if name in code.resolver.whole_exports else unmarked(name))
        return FileUses(code.path, uses, handed, len(followed) == len(expressions))

    def _followed(
        self, facts: FileFacts, expressions: list[Expression], flags: int
    ) -> tuple[Collection[Ref], bool]:
        """The expressions that may come from the name, and whether values that it makes count."""
        word = whole_word(self.word).pattern
        if self.is_package:  # which is no later step of a dotted name
            word, flags = rf"{word}(?<!\w\.{re.escape(self.word)})", re.IGNORECASE
        spells = re.compile(word, re.ASCII | flags).search
        spelt = set(filter(spells, {text for op, text, _ in expressions if op in _NAMING}))
        # What no file imports, such as `len`, is no package.
        is_imported = any(op == Op.MODULE and text in spelt for op, text, _ in expressions)
        with_values = self.is_package and (is_imported or bool(self.taken))
        if UNNAMED in self.taken:
            return range(len(expressions)), with_values
        found = _leading_to(spelt | self.taken, facts, expressions, with_values=with_values)
        # Where much of a file comes from it, the rest is sooner followed now than in a later round.
        is_much = len(found) * 3 > len(expressions)
        if with_values and (is_much or not found.isdisjoint(facts.wildcard_imports)):
            return range(len(expressions)), with_values
        return found, with_values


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
    if facts.module == facts.path:  # the files that share a module do not share their imports
        yield from facts.imports.items()
    yield from (facts.exports or {}).items()
    yield from ((held.name, held.type) for held in facts.declarations if held.kind in _HOLDERS)


def _made(facts: FileFacts, expressions: list[Expression]) -> Iterator[tuple[str, Ref]]:
    """The same for what functions return, and for the bases and decorators of declarations."""
    for declared in facts.declarations:
        op, _, operands = expressions[plain(expressions, declared.type)]
        results = operands[:1] if op == Op.FUNCTION else (declared.type,)
        yield from ((declared.name, ref) for ref in (*results, *_adorning(declared)))


def _adorning(declared: Declaration) -> tuple[Ref, ...]:
    return *declared.bases, *(annotation.expression for annotation in declared.annotations)


def _is_barrel(facts: FileFacts) -> bool:
    """Whether a file may pass on whole modules. In some languages, each import is an export."""
    passes_imports = facts.exports is None and facts.module == facts.path and facts.wildcard_imports
    return bool(facts.wildcard_exports or passes_imports or not facts.declarations)


def _leading_to(
    names: set[str], facts: FileFacts, expressions: list[Expression], *, with_values: bool
) -> set[Ref]:
    """The expressions that spell one of some names, or build on what the file makes of them.

    Only these are followed, since following them all takes as long as linking the file. Without
    values, neither an instance of a type nor a subclass comes from that type.
    """
    found: set[Ref] = set()
    if not names:
        return found
    # A parameter's text ends in its name, by which a framework may fill it.
    spelt = [unmarked(text).rpartition("\n")[2] if text else text for _, text, _ in expressions]
    names = set(map(unmarked, names))
    while not names.isdisjoint(spelt):
        for ref, (op, _, operands) in enumerate(expressions):
            sources = operands
            if not with_values and op in _MAKING:  # a result does not come from the arguments
                sources = operands[:1] if op in _CALLS else ()
            if spelt[ref] in names or not found.isdisjoint(sources):
                found.add(ref)
        more = {unmarked(name) for name, ref in facts.imports.items() if ref in found}
        for declared in facts.declarations:
            if declared.type in found or (
                with_values and not found.isdisjoint(_adorning(declared))
            ):
                more.update((declared.name, unmarked(declared.id)))
        if more <= names:
            break
        names |= more
    return found
