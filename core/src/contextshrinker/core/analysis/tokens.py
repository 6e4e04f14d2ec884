"""Reads the tokens of source files, in a worker: for clones, and for names that no edge shows.

The first pass keeps none of this, so that it stays quick. Every grammar calls its comments and
strings by those words, which is all that is assumed of a language.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import tree_sitter
import xxhash
from msgspec import Struct

from contextshrinker.core.errors import UnreadableFileError
from contextshrinker.core.extract.parsing import parse
from contextshrinker.core.language import ParsedFile
from contextshrinker.core.registry import installed
from contextshrinker.core.text import decode
from contextshrinker.core.workspace.kinds import read_source

CLONE_TOKENS, CLONE_LINES = 40, 5
COMPONENT_FILES = (".vue", ".svelte", ".astro")
# Below these sizes, many functions have one shape and nothing else in common.
_IDIOM_TOKENS, _IDIOM_LINES = 100, 8

_TABLE_ROWS = 4
_LOGIC_LINES = 10
_BRANCHES = ("if", "unless", "for", "foreach", "while", "switch", "match", "case", "when", "try")

_MARK, _NAME, _STRING, _COMMENT = range(4)
_WORDS_ONLY = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"_$" else 32 for byte in range(256)
)
_TAG = re.compile(r"</?[\w.:-]+")
_CALLED = re.compile(rb"([\w$]+)\(")
_DIRECTIVE = re.compile(rb"[^\w\s]+\w+:\w+ ")  # no space after the comment's mark, then `tool:verb`
_HOLE = re.compile(rb"%(?:\(\w+\))?[sdv]|\$?\{[^{}]*\}")
_QUOTED = re.compile(rb"[A-Za-z]{0,2}[\"'`]+(.{1,80}?)[\"'`]+")
_TEMPLATE = re.compile(rb"[\w*]*\*[\w*]*")


class Reading(Struct, array_like=True):
    """What one file's tokens say."""

    path: str
    fingerprints: dict[str, bytes] = {}  # of the functions that are big enough, by ID
    with_logic: list[str] = []  # the functions that are long enough, and branch
    identifiers: list[tuple[str, int]] = []  # wanted names in code, each with its line
    quoted: set[str] = set()  # wanted names in strings or settings
    directed: set[str] = set()  # wanted names in directives, which a compiler reads
    templates: set[str] = set()  # strings that may become a name, with * for what is filled in


class _Tokens(NamedTuple):
    rows: list[int]
    shapes: list[int | bytes]  # the kind of a mark or a literal, the text of a name
    texts: list[tree_sitter.Node]  # strings and comments, which are in neither list
    opening: int | None  # the kind of `(`


class Read(Struct):
    """Read each production file, and any other that holds one of some names."""

    root: Path
    names: frozenset[bytes]
    functions: dict[str, list[tuple[str, int, int]]]  # by production file: ID, first and last line
    sources: frozenset[str]

    def __call__(self, paths: Sequence[str]) -> list[Reading]:
        return [reading for path in paths if (reading := self._read(path))]

    def _read(self, path: str) -> Reading | None:
        try:
            data = read_source(self.root, path)
        except UnreadableFileError:
            return None  # it has gone since the refresh
        names = self._among(data)
        if not names and path not in self.functions:
            return None
        text = decode(data)
        language = installed().language_for(path, text)
        if language is None or path not in self.sources:
            return Reading(path, quoted={name.decode() for name in names})
        file = parse(language, path, text)
        tokens = _tokens(file)
        reading, branches = Reading(path), _branches(file.grammar)
        for id, first, last in self.functions.get(path, []):
            start, stop = bisect_left(tokens.rows, first - 1), bisect_left(tokens.rows, last)
            rows, shapes = tokens.rows[start:stop], tokens.shapes[start:stop]
            lines = len(set(rows))
            if len(shapes) >= CLONE_TOKENS and lines >= CLONE_LINES:
                table = _table(file.source, tokens, first, last, lines)
                reading.fingerprints[id] = _fingerprint(id, lines, shapes, tokens.opening) + table
                if first == 1 and path.endswith(COMPONENT_FILES):  # its template has no tokens
                    tags = "".join(_TAG.findall(text))
                    reading.fingerprints[id] += xxhash.xxh3_64_digest(tags.encode())
            if lines >= _LOGIC_LINES and not branches.isdisjoint(shapes):
                reading.with_logic.append(id)
        if names:
            for row, shape in zip(tokens.rows, tokens.shapes, strict=True):
                if isinstance(shape, bytes) and shape.lstrip(b"#") in names:
                    reading.identifiers.append((shape.lstrip(b"#").decode(), row + 1))
        for node in tokens.texts if self.names else ():
            written = file.source[node.start_byte : node.end_byte]
            if names and (found := self._among(written)):
                kept = reading.directed if "comment" in node.type else reading.quoted
                kept.update([name.decode() for name in found & _meant(node, written)])
            if path in self.functions and (template := _template(file.source, node, written)):
                reading.templates.add(template)
        return reading

    def _among(self, text: bytes) -> frozenset[bytes]:
        return self.names and self.names.intersection(_words(text))


def _words(text: bytes) -> list[bytes]:
    return text.translate(_WORDS_ONLY).split()


@cache
def _classes(grammar: tree_sitter.Language) -> dict[int, int]:
    """What each kind of node is to us, where it is more than a mark or a literal."""
    classes = {}
    for kind in filter(grammar.node_kind_is_named, range(grammar.node_kind_count)):
        name = grammar.node_kind_for_id(kind) or ""
        if "comment" in name:
            classes[kind] = _COMMENT
        elif "string" in name:
            classes[kind] = _STRING
        elif "identifier" in name or name == "name":
            classes[kind] = _NAME
    return classes


@cache
def _branches(grammar: tree_sitter.Language) -> frozenset[int | None]:
    return frozenset(grammar.id_for_node_kind(keyword, False) for keyword in _BRANCHES)


def _tokens(file: ParsedFile) -> _Tokens:
    tokens = rows, shapes, texts, _ = _Tokens([], [], [], file.grammar.id_for_node_kind("(", False))
    classes, source, cursor = _classes(file.grammar), file.source, file.root.walk()
    while node := cursor.node:
        kind = node.kind_id
        sort = classes.get(kind, _MARK)
        if sort >= _STRING:
            texts.append(node)
        elif cursor.goto_first_child():
            continue
        else:
            rows.append(node.start_point[0])
            shapes.append(source[node.start_byte : node.end_byte] if sort else kind)
        while not cursor.goto_next_sibling():
            if not cursor.goto_parent():
                return tokens
    return tokens


def _fingerprint(id: str, lines: int, shapes: list[int | bytes], opening: int | None) -> bytes:
    """Equal for functions that differ only in layout, comments, literals and a renaming.

    Short ones must also call the same names, and the shortest must be alike in all their names.
    """
    # Each token becomes the order in which it first appears.
    order = {shape: number for number, shape in enumerate(dict.fromkeys(shapes))}
    kinds = [shape if isinstance(shape, int) else -1 for shape in order]
    essence = kinds, [order[shape] for shape in shapes], _kept(id, lines, shapes, opening)
    return xxhash.xxh3_128_digest(repr(essence).encode())


def _table(source: bytes, tokens: _Tokens, first: int, last: int, lines: int) -> bytes:
    """A digest of its strings, if a function is mostly these. Other strings make another table."""
    start, stop = (
        bisect_left(tokens.texts, row, key=lambda node: node.start_point[0])
        for row in (first - 1, last)
    )
    strings = [node for node in tokens.texts[start:stop] if "comment" not in node.type]
    rows = {node.start_point[0] for node in strings}
    if len(rows) < max(_TABLE_ROWS, lines / 2):
        return b""
    return xxhash.xxh3_64_digest(b"".join(source[s.start_byte : s.end_byte] for s in strings))


def _kept(id: str, lines: int, shapes: list[int | bytes], opening: int | None) -> list[bytes]:
    """The names that a copy may not rename. The function's own is never among them."""
    if lines < _IDIOM_LINES:
        kept = shapes
    elif len(shapes) < _IDIOM_TOKENS:
        kept = [shape for shape, following in pairwise(shapes) if following == opening]
    else:
        return []
    names = [shape.lstrip(b"#") for shape in kept if isinstance(shape, bytes)]
    own = _words(id.partition("::")[2].partition("(")[0].encode())[-1:]
    if own and own[0] in names:
        names.remove(own[0])
    return names


def _meant(node: tree_sitter.Node, text: bytes) -> set[bytes]:
    """The words of a string or a comment that a program may take for names. Prose has none."""
    if "comment" in node.type:
        return set(_words(text) if _DIRECTIVE.match(text) else ())
    if node.parent and node.parent.child_count == 1 and "statement" in node.parent.type:
        return set()  # a docstring
    is_code = b" " not in text or b"{" in text
    return set(_words(text) if is_code else _CALLED.findall(text))


def _template(source: bytes, node: tree_sitter.Node, text: bytes) -> str | None:
    """`"_on_%s"`, `f"_on_{event}"` and `"_on_" + event` all give `_on_*`."""
    if not (quoted := _QUOTED.fullmatch(text)):
        return None
    pattern = _HOLE.sub(b"*", quoted[1])
    if b"*" in quoted[1]:
        return None
    if source[max(node.start_byte - 20, 0) : node.start_byte].rstrip().endswith(b"+"):
        pattern = b"*" + pattern
    is_prefix = len(pattern) > 2 and pattern.endswith(b"_") and not pattern.endswith(b"__")
    if is_prefix or source[node.end_byte : node.end_byte + 20].lstrip().startswith(b"+"):
        pattern += b"*"
    return pattern.decode() if _TEMPLATE.fullmatch(pattern) and pattern.strip(b"*") else None
