"""Parses the HTML of a template into a flat list of tags and holes, in order."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import tree_sitter_html
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from contextshrinker_js_ts.templates import holes
from contextshrinker_js_ts.templates.holes import Span

FindHoles = Callable[[bytes, int, int], Iterator[Span]]

_TAGS = "[(start_tag) (self_closing_tag) (end_tag) (erroneous_end_tag)] @tag"
_VOID = re.compile("area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")
_SCRIPT_TYPE = re.compile(r"|module|(text|application)/(java|type)script")
_FRONT_MATTER = re.compile(rb"\s*---(.*?\n)[ \t]*---", re.DOTALL)
_FILLER = bytes(byte if byte == ord("\n") else ord("_") for byte in range(256))


class Attribute(NamedTuple):
    name: str
    at: Node
    value: Span | None
    holes: list[Span]


class Open(NamedTuple):
    """A start tag. A `Close` follows for each, also where the source has none."""

    name: str
    at: Node
    attributes: list[Attribute]


class Close(NamedTuple):
    name: str
    at: Node | None = None  # its name in the source


class Hole(NamedTuple):
    start: int
    end: int


Item = Open | Close | Hole


class Markup:
    def __init__(self, source: bytes, span: Span, find_holes: FindHoles) -> None:
        self._source = source
        self._holes = list(find_holes(source, *span))
        self._open: list[str] = []
        self.items: list[Item] = []
        self.scripts: list[Span] = []  # those that stand in no other element
        self.inner_scripts: list[Span] = []
        root = Parser(_grammar()).parse(self._masked(*span)).root_node
        self._read(QueryCursor(_query()).captures(root).get("tag", []))

    def value(self, tag: Open, name: str) -> str:
        for attribute in tag.attributes:
            if attribute.name == name and attribute.value:
                return self._text(*attribute.value)
        return ""

    def _masked(self, start: int, end: int) -> bytes:
        """The text with filler in its holes and before its start, and no `&` to misread."""
        masked = bytearray(self._source[:end].replace(b"&", b"_"))
        for first, last in [(0, start), *self._holes]:
            masked[first:last] = masked[first:last].translate(_FILLER)
        return bytes(masked)

    def _read(self, tags: list[Node]) -> None:
        """Tags are paired here, as the grammar applies HTML's rules to components like `<Link>`."""
        position = 0
        for tag in sorted(tags, key=lambda tag: tag.start_byte):
            self.items += [Hole(*span) for span in self._holes_in(position, tag.start_byte)]
            position = tag.end_byte
            if not tag.named_child_count:
                continue
            name = self._text(*tag.named_children[0].byte_range)
            if tag.type.endswith("end_tag"):
                self._close(name, tag.named_children[0])
            else:
                self._start(name, tag)
        self.items += [Hole(*span) for span in self._holes_in(position, len(self._source))]

    def _start(self, name: str, tag: Node) -> None:
        at, *rest = tag.named_children
        opened = Open(name, at, [self._attribute(n) for n in rest if n.type == "attribute"])
        body = tag.next_sibling if name == "script" else None
        if body and body.type == "raw_text" and _SCRIPT_TYPE.fullmatch(self.value(opened, "type")):
            (self.inner_scripts if self._open else self.scripts).append(body.byte_range)
        self.items.append(opened)
        self._open.append(name)
        if tag.type == "self_closing_tag" or _VOID.fullmatch(name):
            self._close(name)

    def _close(self, name: str, at: Node | None = None) -> None:
        if name in self._open:
            while (innermost := self._open.pop()) != name:
                self.items.append(Close(innermost))
            self.items.append(Close(name, at))

    def _attribute(self, node: Node) -> Attribute:
        name, value = node.named_children[0], node.named_children[-1]
        if value.type == "quoted_attribute_value" and value.named_child_count:
            value = value.named_children[0]
        span = value.byte_range if value.type == "attribute_value" else None
        return Attribute(self._text(*name.byte_range), name, span, self._holes_in(*node.byte_range))

    def _holes_in(self, start: int, end: int) -> list[Span]:
        return self._holes[bisect_left(self._holes, (start,)) : bisect_left(self._holes, (end,))]

    def _text(self, start: int, end: int) -> str:
        return self._source[start:end].decode(errors="replace")


@lru_cache(maxsize=1)  # a file is asked for its scripts, and then for its template
def markup_of(path: str, source: bytes) -> Markup:
    """The markup of a whole file."""
    start = 0
    if path.endswith(".astro") and (front_matter := _FRONT_MATTER.match(source)):
        start = front_matter.end()
    find_holes: FindHoles = holes.in_braces
    if path.endswith(".vue"):
        find_holes = holes.in_moustaches
    elif path.endswith(".html"):
        find_holes = holes.in_angular
    return Markup(source, (start, len(source)), find_holes)


def scripts_of(path: str, source: bytes) -> list[Span]:
    markup = markup_of(path, source)
    if not path.endswith(".astro"):
        return markup.scripts
    spans = sorted(markup.scripts + markup.inner_scripts)
    if front_matter := _FRONT_MATTER.match(source):
        spans.insert(0, front_matter.span(1))
    return spans


@cache
def _grammar() -> Language:
    return Language(tree_sitter_html.language())


@cache
def _query() -> Query:
    return Query(_grammar(), _TAGS)
