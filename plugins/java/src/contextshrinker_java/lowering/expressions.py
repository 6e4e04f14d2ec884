"""Java's literals and operators."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import NULL, Op, Ref, children, first, text_of
from contextshrinker_java.terms import ELEMENT, Custom

if TYPE_CHECKING:
    from contextshrinker_java.lowering.file import JavaFile

_LOGICAL = frozenset({"&&", "||"})
_BOOLEAN = _LOGICAL | {"==", "!=", "<", ">", "<=", ">="}
_SHIFTS = frozenset({"<<", ">>", ">>>"})


class Expressions:
    def __init__(self, walk: JavaFile) -> None:
        self.walk = walk

    def on_null_literal(self, node: Node) -> Ref:
        return NULL

    def on_string_literal(self, node: Node) -> Ref:
        return self.walk.string(text_of(node)[1:-1], self.walk.string_type)

    def on_true(self, node: Node) -> Ref:
        return self.walk.boolean

    on_false = on_true

    def on_character_literal(self, node: Node) -> Ref:
        return self.walk.primitive("char")

    def on_decimal_integer_literal(self, node: Node) -> Ref:
        return self.walk.primitive("long" if text_of(node)[-1] in "lL" else "int")

    on_hex_integer_literal = on_octal_integer_literal = on_decimal_integer_literal
    on_binary_integer_literal = on_decimal_integer_literal

    def on_decimal_floating_point_literal(self, node: Node) -> Ref:
        return self.walk.primitive("float" if text_of(node)[-1] in "fF" else "double")

    on_hex_floating_point_literal = on_decimal_floating_point_literal

    def on_class_literal(self, node: Node) -> Ref:
        return self.walk.builtin("Class", self.walk.last(node))

    def on_this(self, node: Node) -> Ref:
        return self.walk.unary(Op.THIS, self.walk.scope.context.ref)

    def on_super(self, node: Node) -> Ref:
        return self.walk.unary(Op.SUPER, self.walk.scope.context.ref)

    def on_field_access(self, node: Node) -> Ref:
        walk, parts = self.walk, node.named_children
        owner, name = walk.visit(parts[0]), parts[-1]
        if name.type == "this":
            return walk.unary(Op.THIS, owner)
        return walk.read(walk.member(owner, text_of(name)), name)

    def on_array_creation_expression(self, node: Node) -> Ref:
        walk = self.walk
        made = walk.types.with_brackets(walk.field(node, "type"), node)
        for part in node.named_children[1:]:
            walk.expecting(part, made)
        return made

    def on_array_initializer(self, node: Node) -> None:
        walk = self.walk
        element = walk.invoke(walk.take_expected(), ELEMENT)
        for item in node.named_children:
            walk.expecting(item, element)

    def on_array_access(self, node: Node) -> Ref:
        return self.walk.invoke(self.walk.each(node)[0], ELEMENT)

    def on_cast_expression(self, node: Node) -> Ref:
        walk = self.walk
        written = walk.both([walk.visit(part) for part in node.children_by_field_name("type")])
        walk.expecting(node.child_by_field_name("value"), written)
        return written

    def on_parenthesized_expression(self, node: Node) -> Ref:
        return self.walk.expecting(first(node), self.walk.take_expected())

    def on_ternary_expression(self, node: Node) -> Ref:
        walk, expected = self.walk, self.walk.take_expected()
        test, *arms = children(node)
        then, otherwise = [partial(walk.expecting, arm, expected) for arm in arms]
        return walk.common(walk.flow.branch(walk.condition(test), then, otherwise))

    def on_unary_expression(self, node: Node) -> Ref:
        operand = self.walk.last(node)
        if node.children[0].type == "!":
            return self.walk.boolean
        return self._arithmetic(operand)

    def on_binary_expression(self, node: Node) -> Ref:
        walk = self.walk
        operator = (node.child_by_field_name("operator") or node).type
        if operator in _LOGICAL and walk.patterns.has_pattern(node):
            walk.condition(node)
            return walk.boolean
        left, right = walk.field(node, "left"), walk.field(node, "right")
        if operator in _BOOLEAN:
            return walk.boolean
        if operator in _SHIFTS:
            return self._arithmetic(left)
        if operator != "+":
            return self._arithmetic(left, right)
        if walk.string_type in (walk.plain(left), walk.plain(right)):
            return walk.concatenation([left, right], walk.string_type)
        return walk.concatenation([left, right], self._arithmetic(left, right))

    def _arithmetic(self, *operands: Ref) -> Ref:
        return self.walk.add(Op.CUSTOM, Custom.ARITHMETIC, tuple(map(self.walk.plain, operands)))
