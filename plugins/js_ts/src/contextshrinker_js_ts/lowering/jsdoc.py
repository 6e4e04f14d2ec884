"""Types in JSDoc comments. They are parsed and lowered as TypeScript's own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node, Parser

from contextshrinker.core import UNKNOWN, Arity, Declaration, Op, Ref
from contextshrinker_js_ts.lowering.syntax import TYPE_MARK
from contextshrinker_js_ts.vocabulary import Member, Specifier

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

_BRACED = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_TAG = re.compile(rf"@(\w+)\s*(?:{_BRACED})?[ \t]*\[?([\w$.]*(?:, *[A-Z]\w*)*)")
_NAMING_TAGS = (b"@typedef", b"@callback", b"@import")
_COMMENT = re.compile(rb"/\*\*.*?\*/", re.DOTALL)
_IMPORT_TAG = re.compile(r"""@import\s*\{([^{}]*)\}\s*from\s*['"]([^'"]+)['"]""")
_IMPORT = re.compile(r"""import\(['"]([^'"]*)['"]\)(\.?)""")
# Closure's marks: nullable, not null, optional, repeated, and the dot before type arguments.
_MARKS = re.compile(r"(?<![\w\]>) ])[?!]|^\.\.\.|=$|\.(?=<)|\n\s*\*")
_VAGUE = frozenset({"", "*", "any", "unknown", "Object", "object", "Function", "function"})
_SYNONYMS = {"return": "returns", "arg": "param", "argument": "param", "prop": "property"}
_LOOK_BACK = 2000


class _Tag(NamedTuple):
    title: str
    type: str
    name: str


class DocSignature(NamedTuple):
    """What the comment above a function says of its type."""

    variables: tuple[Ref, ...] = ()
    parameters: dict[str, Ref] | None = None
    result: Ref = UNKNOWN
    whole: Ref = UNKNOWN  # from `@type`


_UNDOCUMENTED = DocSignature()


class DocTypes:
    """TypeScript ignores these comments in its own files, so there each answer is empty."""

    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk

    def signature(self, function: Declaration | None) -> DocSignature:
        walk = self._walk
        if not (function and walk.is_javascript and function.doc):
            return _UNDOCUMENTED
        comment = walk.lines[function.start_line - 1 : function.line - 1]
        tags = _tags(b"\n".join(comment).decode())  # `doc` holds only the start of a long one
        names = [name for tag in _titled(tags, "template") for name in tag.name.split(",")]
        return DocSignature(
            walk.types.variables([(name.strip(), None, None) for name in names]),
            self._typed_names(_titled(tags, "param")),
            self._first(tags, "returns"),
            self._first(tags, "type"),
        )

    def type_in(self, comment: str) -> Ref:
        """The `@type` in a comment."""
        if self._walk.is_javascript and "@type" in comment:
            return self._first(_tags(comment), "type")
        return UNKNOWN

    def type_before(self, node: Node) -> Ref:
        """The `@type` in the comment that stands right before a node."""
        if not self._walk.is_javascript:
            return UNKNOWN
        start = node.start_byte
        before = self._walk.file.source[max(start - _LOOK_BACK, 0) : start].rstrip()
        if not before.endswith(b"*/"):
            return UNKNOWN
        return self.type_in(before.rpartition(b"/*")[2].decode(errors="ignore"))

    def named_types(self) -> Iterator[tuple[str, Ref]]:
        """The types that `@typedef`, `@callback` and `@import` name."""
        source = self._walk.file.source
        if self._walk.is_javascript and any(tag in source for tag in _NAMING_TAGS):
            for comment in _COMMENT.findall(source):
                if any(tag in comment for tag in _NAMING_TAGS):
                    yield from self._imported_in(comment.decode())
                    yield from self._defined_in(comment.decode())

    def _imported_in(self, comment: str) -> Iterator[tuple[str, Ref]]:
        walk = self._walk
        for names, source in _IMPORT_TAG.findall(comment):
            for words in filter(None, map(str.split, names.split(","))):
                yield words[-1], walk.member(walk.module(source), words[0])

    def _defined_in(self, comment: str) -> Iterator[tuple[str, Ref]]:
        walk = self._walk
        definitions: list[list[_Tag]] = []
        for tag in _tags(comment):
            if tag.title in ("typedef", "callback"):
                definitions.append([tag])
            elif definitions:
                definitions[-1].append(tag)
        for head, *details in definitions:
            value = self._definition(head, details)
            op, _, operands = walk.table[value]
            if op == Op.INSTANCE and len(operands) == 1:  # it only renames a type
                yield head.name, operands[0]
            else:
                yield head.name, walk.record({Member.DENOTES: value})

    def _definition(self, head: _Tag, details: list[_Tag]) -> Ref:
        if head.title == "callback":
            types = self._typed_names(_titled(details, "param")).values()
            parameters = [(Arity.OPTIONAL, written) for written in types]
            return self._walk.function(self._first(details, "returns"), parameters)
        if properties := self._typed_names(_titled(details, "property")):
            return self._walk.record(properties)
        return self._lower(head.type)

    def _typed_names(self, tags: list[_Tag]) -> dict[str, Ref]:
        """The type of each name. Tags such as `options.limit` describe an earlier one's members."""
        by_owner: dict[str, dict[str, Ref]] = {}
        for tag in tags:
            owner, _, name = tag.name.rpartition(".")
            by_owner.setdefault(owner, {})[name] = self._lower(tag.type)
        types = by_owner.pop("", {})
        return types | {n: self._walk.record(by_owner[n]) for n in types if n in by_owner}

    def _first(self, tags: list[_Tag], title: str) -> Ref:
        return self._lower(next((tag.type for tag in tags if tag.title == title), ""))

    def _lower(self, written: str) -> Ref:
        """A value of a type in a comment."""
        walk = self._walk
        text = _MARKS.sub("", written.strip())
        if text in _VAGUE:
            return UNKNOWN
        if text in ("string", "number", "boolean"):  # most are, and need no parser
            return walk.builtin(text.title())
        with walk.inside():
            text = _IMPORT.sub(self._name_module, text)
            root = Parser(walk.file.grammar).parse(f"type T = {text}".encode()).root_node
            if root.has_error:
                return UNKNOWN
            count = len(walk.facts.uses)
            value = walk.field(root.named_children[0], "value")
            walk.forget_uses(count)  # their places are in the snippet, not in the file
            return value

    def _name_module(self, found: re.Match[str]) -> str:
        """The grammar cannot read every `import("x").T`, so the module is given a name."""
        walk, name = self._walk, f"$import{found.start()}"
        specifier, dot = found.groups()
        module = walk.module(specifier if dot else Specifier.VALUE + specifier)
        walk.locals[name] = walk.locals[name + TYPE_MARK] = module
        return name + dot


def _tags(comment: str) -> list[_Tag]:
    return [_Tag(_SYNONYMS.get(title, title), *rest) for title, *rest in _TAG.findall(comment)]


def _titled(tags: list[_Tag], title: str) -> list[_Tag]:
    return [tag for tag in tags if tag.title == title]
