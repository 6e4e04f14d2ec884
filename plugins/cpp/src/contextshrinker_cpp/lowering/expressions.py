"""Literals and operators. An operator gives a type, and is never an edge."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import NULL, UNKNOWN, Ref, text_of
from contextshrinker_cpp.terms import Custom

if TYPE_CHECKING:
    from contextshrinker_cpp.lowering.file import CppFile

_TESTS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||", "!"})
_FRACTION = re.compile(r"(?!0x).*[.e]")


class Expressions:
    def __init__(self, walk: CppFile) -> None:
        self.walk = walk

    def on_number_literal(self, node: Node) -> Ref:
        text = text_of(node).lower()
        if _FRACTION.match(text):
            return self.walk.types.primitive("float" if text.endswith("f") else "double")
        size = ("int", "long", "long long")[min(text.count("l"), 2)]
        return self.walk.types.primitive(f"unsigned {size}" if "u" in text else size)

    def on_string_literal(self, node: Node) -> Ref:
        types = self.walk.types
        is_wide = not text_of(node).startswith(('"', "R"))
        return types.pointer(types.primitive("wchar_t" if is_wide else "char"))

    on_raw_string_literal = on_concatenated_string = on_string_literal

    def on_char_literal(self, node: Node) -> Ref:
        return self.walk.types.primitive("char")

    def on_true(self, node: Node) -> Ref:
        return self.walk.types.primitive("bool")

    on_false = on_true

    def on_null(self, node: Node) -> Ref:
        return NULL

    def on_this(self, node: Node) -> Ref:
        return self.walk.types.pointer(self.walk.place.this)

    def on_sizeof_expression(self, node: Node) -> Ref:
        self.walk.each(node)
        return self.walk.types.primitive("size_t")

    def on_cast_expression(self, node: Node) -> Ref:
        return self.walk.each(node)[0]

    on_assignment_expression = on_cast_expression

    def on_conditional_expression(self, node: Node) -> Ref:
        arms = [arm for arm in self.walk.each(node)[1:] if arm not in (UNKNOWN, NULL)]
        return arms[0] if arms else UNKNOWN

    def on_pointer_expression(self, node: Node) -> Ref:
        walk, value = self.walk, self.walk.last(node)
        if node.children[0].type == "&":
            return walk.types.pointer(value)
        return walk.custom(Custom.OPERATOR, "*", value)

    def on_subscript_expression(self, node: Node) -> Ref:
        return self.walk.custom(Custom.OPERATOR, "[]", self.walk.each(node)[0])

    def on_binary_expression(self, node: Node) -> Ref:
        walk, operands = self.walk, self.walk.each(node)
        sign = text_of(node.child_by_field_name("operator"))
        if sign in _TESTS:
            return walk.types.primitive("bool")
        if walk.is_c or sign == "*":
            return operands[0]
        return walk.custom(Custom.OPERATOR, sign, operands[0])

    on_unary_expression = on_binary_expression
