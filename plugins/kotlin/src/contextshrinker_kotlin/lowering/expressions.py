"""Kotlin's literals and operators."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Op, Ref, children, text_of

if TYPE_CHECKING:
    from contextshrinker_kotlin.lowering.file import KotlinFile

_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem"}
_SHORT_TEMPLATE = re.compile(r"(?<!\\)\$([A-Za-z_]\w*)")


class Expressions:
    def __init__(self, walk: KotlinFile) -> None:
        self.walk = walk
        self.string_type = walk.builtin("String")
        self.boolean = walk.builtin("Boolean")

    def on_number_literal(self, node: Node) -> Ref:
        return self.walk.builtin("Long" if text_of(node).endswith("L") else "Int")

    def on_float_literal(self, node: Node) -> Ref:
        return self.walk.builtin("Float" if text_of(node)[-1] in "fF" else "Double")

    def on_character_literal(self, node: Node) -> Ref:
        return self.walk.builtin("Char")

    def on_string_literal(self, node: Node) -> Ref:
        """The grammar leaves `$name` as text, in several pieces."""
        walk, parts, text = self.walk, [], ""
        for piece in children(node):
            if piece.type == "interpolation":
                parts += [*self._pieces(text, node), walk.last(piece)]
                text = ""
            else:
                text += text_of(piece)
        if not parts and "$" not in text:
            return walk.string(text, self.string_type)
        return walk.concatenation([*parts, *self._pieces(text, node)], self.string_type)

    on_multiline_string_literal = on_string_literal

    def _pieces(self, text: str, at: Node) -> list[Ref]:
        walk, pieces = self.walk, []
        for index, piece in enumerate(_SHORT_TEMPLATE.split(text)):
            if index % 2:
                pieces.append(walk.calls.variable(piece, at))
            elif piece:
                pieces.append(walk.string(piece.replace("\\$", "$")))
        return pieces

    def on_collection_literal(self, node: Node) -> Ref:
        return self.walk.listing(self.walk.each(node))

    def on_spread_expression(self, node: Node) -> Ref:
        """It stands for any number of its elements."""
        walk = self.walk
        return walk.unary(Op.SPREAD, walk.control.element(walk.last(node)))

    def on_unary_expression(self, node: Node) -> Ref:
        """The grammar reads `!a.b` as `(!a).b`, so the sign cannot change the type."""
        return self.walk.last(node)

    def on_binary_expression(self, node: Node) -> Ref:
        walk, sign = self.walk, text_of(node.child_by_field_name("operator"))
        if sign in ("&&", "||"):
            walk.condition(node)
            return self.boolean
        left, right = children(node)
        value = walk.visit(left)
        if sign == "?:":
            return walk.common(walk.flow.choose([({}, lambda: value), ({}, right)]))
        other = walk.visit(right)
        if sign not in _OPERATORS:
            return self.boolean
        result = walk.calls.operator(walk.plain(value), _OPERATORS[sign], walk.plain(other))
        return walk.concatenation([value, other], result) if sign == "+" else result

    def on_in_expression(self, node: Node) -> Ref:
        self.walk.each(node)
        return self.boolean

    def on_range_expression(self, node: Node) -> Ref:
        return self.walk.builtin("ClosedRange", self.walk.each(node)[0])

    def on_index_expression(self, node: Node) -> Ref:
        owner, *indices = self.walk.each(node)
        return self.walk.calls.operator(owner, "get", *indices)

    def on_as_expression(self, node: Node) -> Ref:
        walk, (subject, written) = self.walk, children(node)
        value, cast = walk.visit(subject), walk.visit(written)
        if any(sign.type == "as" for sign in node.children):
            walk.flow.assume(walk.control.cast(subject, value, cast))
        return cast

    def on_assignment(self, node: Node) -> Ref:
        left, right = children(node)
        self.walk.expecting(right, self.walk.visit(left))
        return UNKNOWN
