"""Svelte's templates."""

import re

from contextshrinker.core import UNKNOWN, Op, Ref
from contextshrinker_js_ts.templates.markup import Attribute, Hole, Open
from contextshrinker_js_ts.templates.reader import BLOCK, Reader

_KEYWORD = re.compile(rb"\{\s*(:else\s+if\b|[#:@]\w+|/\w+\s*(?=\})|\.\.\.|)")
_EACH = re.compile(
    rb"(?P<items>.*)\sas\s+(?!const\b)(?P<variables>.*?)(?:\s*\((?P<key>.*)\))?\s*$"
    rb"|(?P<counted>.*?)(?:,(?P<index>\s*\w+\s*))?$",
    re.DOTALL,
)
_AWAIT = re.compile(
    rb"(?P<promise>.*?)(?:\s(?P<outcome>then|catch)\b(?P<variable>.*))?$", re.DOTALL
)
_SNIPPET = re.compile(rb"\{#snippet\s+([\w$]+)")
_HANDLER = re.compile(r"on:?[\w|]+")
_CALLING = ("use", "transition", "in", "out", "animate")
_SHORTHANDS = ("bind", "class", "style")


class SvelteReader(Reader):
    _awaited: Ref = UNKNOWN  # what the last `{#await}` gives

    def read(self) -> None:
        for name in _SNIPPET.findall(self.source):
            self.walk.locals[name.decode()] = UNKNOWN
        super().read()

    def tag(self, tag: Open) -> None:
        if tag.name[:1].isupper() or "." in tag.name:
            self.component(tag)
        for attribute in tag.attributes:
            self._attribute(attribute)

    def _attribute(self, attribute: Attribute) -> None:
        directive, _, name = attribute.name.partition("|")[0].partition(":")
        start = attribute.at.start_byte + len(directive) + 1
        named = start, start + len(name.encode())
        code = [(start + 1, end - 1) for start, end in attribute.holes]
        if directive == "let":
            self.bind(*next(iter(code), named))
            return
        if directive in _CALLING and name:
            self.handler(*named)
        elif directive in _SHORTHANDS and name.isidentifier() and attribute.value is None:
            self.expression(*named)
        if len(code) == 1 and _HANDLER.fullmatch(attribute.name):
            self.handler(*code[0])
        else:
            for hole in attribute.holes:
                self.hole(Hole(*hole))

    def hole(self, hole: Hole) -> None:
        found = _KEYWORD.match(self.source, *hole)
        assert found, "a hole starts with a brace"
        keyword, code = found[1].decode(), (found.end(), hole.end - 1)
        if keyword.startswith((":", "/")):
            self.close(BLOCK)
        if keyword.startswith((":", "#")):
            self.open(BLOCK)
        if keyword == "#each":
            self._each(*code)
        elif keyword == "#await":
            self._await(*code)
        elif keyword == "#snippet":
            self.bind(self.source.find(b"(", *code) + 1 or code[0], self._last(b")", *code))
        elif keyword in (":then", ":catch"):
            self.bind(*code, self._awaited if keyword == ":then" else UNKNOWN)
        elif keyword == "@const":
            self.statements(found.start(1) + 1, code[1])
        elif keyword == "@attach":
            self.handler(*code)
        else:
            self.expression(*code)

    def _last(self, text: bytes, start: int, end: int) -> int:
        return max(self.source.rfind(text, start, end), start)

    def _each(self, start: int, end: int) -> None:
        loop = _EACH.match(self.source, start, end)
        if loop and loop["items"]:
            items = self.expression(*loop.span("items"))
            self.bind(*loop.span("variables"), self.walk.element(items))
            if loop["key"]:
                self.expression(*loop.span("key"))
        elif loop:
            self.expression(*loop.span("counted"))
            if loop["index"]:
                self.bind(*loop.span("index"))

    def _await(self, start: int, end: int) -> None:
        if found := _AWAIT.match(self.source, start, end):
            self._awaited = self.walk.unary(Op.AWAIT, self.expression(*found.span("promise")))
            if found["variable"]:
                value = self._awaited if found["outcome"] == b"then" else UNKNOWN
                self.bind(*found.span("variable"), value)
