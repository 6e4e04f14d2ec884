"""Angular's templates.

A free name in one is a member of its component. A template in a file of its own finds that class,
and any template its child components, directives and pipes, by the labels that `read_class` gives.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Declaration, Ref, Role, children, first, text_of
from contextshrinker_js_ts.lowering.syntax import key_of, string_value
from contextshrinker_js_ts.templates import holes
from contextshrinker_js_ts.templates.markup import Attribute, Hole, Markup, Open
from contextshrinker_js_ts.templates.reader import BLOCK, Reader
from contextshrinker_js_ts.vocabulary import Label, Operation

if TYPE_CHECKING:
    from contextshrinker_js_ts.templates.walk import TemplateWalk

_STRING = rb"""'[^']*'|"[^"]*"|`[^`]*`"""
_PIPE_TOKEN = re.compile(rb"%b|\|\||\|\s*(?P<pipe>[A-Za-z_]\w*)|[][(){},;:]" % _STRING)
_CLAUSE = re.compile(rb"(?:%b|[^;])+" % _STRING)
_LOOP = re.compile(rb"\s*(?:let\s+)?(?P<variable>[\w$]+)\s+of\b:?(?P<items>.*)", re.DOTALL)
_LET = re.compile(rb"(?:\blet\s|,)\s*([\w$]+)")
_ALIASED = re.compile(rb"(?P<code>.*?)(?:\bas\s+(?P<alias>[\w$]+)\s*)?$", re.DOTALL)
_KEYED = re.compile(rb"\s*(?P<key>(?:prefetch |hydrate )?\w+)\s*:?")
_WITHOUT_CODE = (b"on", b"prefetch on", b"hydrate on", b"hydrate never", b"minimum", b"after")
_SELECTOR = re.compile(r"\s*(?:[\w-]*(\[[\w-]+\])|([\w-]+))\s*")
_BINDING = re.compile(r"(?:\[\(?|\(|bind-|on-|bindon-)([\w.@-]+)")


class AngularReader(Reader):
    _previous: Ref = UNKNOWN  # the value of the last clause, which `as` may name

    def read(self) -> None:
        for item in self.markup.items:  # a `#reference` is seen all over its template
            for attribute in item.attributes if isinstance(item, Open) else ():
                if attribute.name.startswith("#"):
                    self.walk.locals[attribute.name[1:]] = UNKNOWN
        super().read()

    def tag(self, tag: Open) -> None:
        component = (
            self._declarable(Label.SELECTOR + tag.name, tag.at) if "-" in tag.name else UNKNOWN
        )
        for attribute in sorted(tag.attributes, key=lambda attribute: attribute.name[0] != "*"):
            self._attribute(attribute, component)

    def _declarable(self, label: str, at: Node) -> Ref:
        """Use the component or the directive that has a label, if the repository has one."""
        return self.walk.use(Role.CALL, self.walk.custom(Operation.LABELLED + label), at)

    def _attribute(self, attribute: Attribute, component: Ref) -> None:
        walk, written, value = self.walk, attribute.name, attribute.value
        binding = _BINDING.match(written)
        name = binding[1] if binding else written.lstrip("*")
        if name.isidentifier() and not name.islower():
            self._declarable(f"{Label.SELECTOR}[{name}]", attribute.at)
        if binding and component and name.isidentifier():  # an input or an output
            walk.read(walk.custom(Operation.OWN_MEMBER, walk.member(component, name)), attribute.at)
        if written.startswith("let-"):
            walk.locals[written.removeprefix("let-")] = UNKNOWN
        elif value and written.startswith("*"):
            self._clauses(*value)
        elif value and binding:
            self.expression(*value)
        else:
            for start, end in attribute.holes:
                if self.source.startswith(b"{{", start):
                    self.expression(start + 2, end - 2)

    def hole(self, hole: Hole) -> None:
        start, end = hole
        if self.source.startswith(b"{{", start):
            self.expression(start + 2, end - 2)
        elif self.source.startswith(b"}", start):
            self.close(BLOCK)
        elif self.source.startswith(b"@let", start):
            self._without_pipes(start, end)
            self.statements(start + 1, end)
        else:
            self.open(BLOCK)
            opening, closing = self.source.find(b"(", *hole), self.source.rfind(b")", *hole)
            has_code = not self.source.startswith((b"@placeholder", b"@loading"), start)
            if has_code and 0 <= opening < closing:
                self._clauses(
                    opening + 1, closing, is_keyed=self.source.startswith(b"@defer", start)
                )

    def _clauses(self, start: int, end: int, *, is_keyed: bool = False) -> None:
        """`let a of all; trackBy: key; index as i`, after a `*` or in the head of a block."""
        for clause in _CLAUSE.finditer(self.source, start, end):
            if loop := _LOOP.match(self.source, *clause.span()):
                items = self._aliased(*loop.span("items"))
                self.walk.locals[loop["variable"].decode()] = self.walk.element(items)
            elif clause[0].lstrip().startswith(b"let "):
                self.walk.locals.update((n.decode(), UNKNOWN) for n in _LET.findall(clause[0]))
            elif is_keyed:
                self._keyed(*clause.span())
            else:
                self._previous = self._aliased(*clause.span())
            is_keyed = True

    def _keyed(self, start: int, end: int) -> None:
        found = _KEYED.match(self.source, start, end)
        if found is None or found["key"] in _WITHOUT_CODE:
            return
        if found["key"] == b"as":
            self.walk.locals[self.source[found.end() : end].decode().strip()] = self._previous
        else:
            self._aliased(found.end(), end)

    def _aliased(self, start: int, end: int) -> Ref:
        """`code`, or `code as name`."""
        found = _ALIASED.match(self.source, start, end)
        assert found, "it matches any text"
        value = self.expression(*found.span("code"))
        if found["alias"]:
            self.walk.locals[found["alias"].decode()] = value
        return value

    def expression(self, start: int, end: int) -> Ref:
        has_pipes = self._without_pipes(start, end)
        value = super().expression(start, end)
        return UNKNOWN if has_pipes else value

    def _without_pipes(self, start: int, end: int) -> bool:
        """Record the pipes in some code, and turn `a | pipe: b` into the valid `a | 0    | b`."""
        walk, text = self.walk, self.snippets.text
        has_pipes, in_pipe = False, [False]  # for each level of brackets
        for token in _PIPE_TOKEN.finditer(self.source, start, end):
            if token["pipe"] and (name := self.snippets.expression(*token.span("pipe"))):
                pipe = walk.custom(Operation.LABELLED + Label.PIPE + text_of(name))
                walk.use(Role.CALL, walk.member(pipe, "transform"), name)
                text[slice(*token.span("pipe"))] = b"0".ljust(len(token["pipe"]))
                has_pipes = in_pipe[-1] = True
            elif token[0] == b":" and in_pipe[-1]:
                text[token.start()] = ord("|")
            elif token[0] in (b",", b";"):
                in_pipe[-1] = False
            elif token[0] in (b"(", b"[", b"{"):
                in_pipe.append(False)
            elif token[0] in (b")", b"]", b"}") and len(in_pipe) > 1:
                in_pipe.pop()
        return has_pipes


def read_class(walk: TemplateWalk, declaration: Declaration, decorator: Node) -> None:
    """Label a component, a directive or a pipe, and read what its decorator holds as text."""
    call = first(decorator)
    options = first(call.named_children[-1]) if call and call.type == "call_expression" else None
    for key, value in _entries(options):
        text = string_value(value) or ""
        if key == "selector":
            selectors = filter(None, map(_SELECTOR.fullmatch, text.split(",")))
            declaration.labels += tuple(Label.SELECTOR + (s[1] or s[2]) for s in selectors)
        elif key == "name" and text:
            declaration.labels += (Label.PIPE + text,)
        elif key == "templateUrl" and text:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(walk.file.path), text))
            declaration.labels += (Label.TEMPLATE + path,)
            with walk.template_of(declaration):
                template = walk.import_(walk.module(f"./{text}"), value)
                walk.use(Role.CALL, walk.member(template, "default"), value)
        elif key == "template" and value.type in ("string", "template_string"):
            with walk.template_of(declaration):
                _reader(walk, value).read()
        elif key == "host":
            with walk.template_of(declaration):
                _read_host(walk, value)


def _read_host(walk: TemplateWalk, bindings: Node) -> None:
    """`host: { "(click)": "toggle()" }`."""
    for key, code in _entries(bindings):
        if _BINDING.match(key) and code.type == "string":
            _reader(walk, code).expression(code.start_byte + 1, code.end_byte - 1)


def _reader(walk: TemplateWalk, string: Node) -> AngularReader:
    span = string.start_byte + 1, string.end_byte - 1
    return AngularReader(walk, Markup(walk.file.source, span, holes.in_angular))


def _entries(literal: Node | None) -> Iterator[tuple[str, Node]]:
    for pair in children(literal):
        if pair.type == "pair":
            yield key_of(pair.named_children[0]), pair.named_children[-1]
