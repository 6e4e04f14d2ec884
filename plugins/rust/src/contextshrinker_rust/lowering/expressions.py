"""Expressions other than calls, closures and paths."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Op, Ref, children, text_of
from contextshrinker_rust.terms import METHOD, Custom

if TYPE_CHECKING:
    from contextshrinker_rust.lowering.file import RustFile

_HOLE = re.compile(r"\b_\b")
_TESTS = frozenset({"==", "!=", "<", "<=", ">", ">=", "&&", "||"})


class Expressions:
    def __init__(self, walk: RustFile) -> None:
        self.walk = walk

    def typed(self, given: Node | None, written: Node | None) -> Ref:
        """What a variable holds, by its value and its type, either of which may be missing."""
        walk = self.walk
        if written is None:
            return walk.visit(given)
        if not _HOLE.search(text_of(written)):
            value = walk.visit(written)
            return walk.initialised(value, walk.calls.wanting(given, value))
        value = walk.visit(given)
        if item := walk.calls.collected(given, written):
            return walk.types.filled(written, item)
        outline = walk.visit(written)
        return walk.custom(Custom.FILLED, "", outline, value) or value

    def on_string_literal(self, node: Node) -> Ref:
        walk, text = self.walk, text_of(node)
        if text.startswith("b"):
            return walk.builtin("slice", walk.add(Op.EXTERNAL, "u8"))
        return walk.string(text.partition('"')[2].rpartition('"')[0], walk.builtin("str"))

    on_raw_string_literal = on_string_literal

    def on_boolean_literal(self, node: Node) -> Ref:
        return self.walk.add(Op.EXTERNAL, "bool")

    def on_char_literal(self, node: Node) -> Ref:
        return self.walk.add(Op.EXTERNAL, "u8" if text_of(node).startswith("b") else "char")

    def on_field_expression(self, node: Node) -> Ref:
        walk, (owner, *_, name) = self.walk, node.named_children
        field = walk.member(walk.visit(owner), text_of(name).removeprefix("r#") or "?")
        return field if name.type == "integer_literal" else walk.read(field, name)

    def on_try_expression(self, node: Node) -> Ref:
        return self.walk.associated(self.walk.last(node), "Ok")

    def on_await_expression(self, node: Node) -> Ref:
        return self.walk.unary(Op.AWAIT, self.walk.last(node))

    def on_index_expression(self, node: Node) -> Ref:
        walk, parts = self.walk, children(node)
        indexed, index = walk.visit(parts[0]), walk.visit(parts[-1])
        if parts[-1].type == "range_expression":
            return indexed
        return walk.invoke(indexed, "index" + METHOD, index)

    def on_range_expression(self, node: Node) -> Ref:
        return self.walk.builtin("Iterator", self.walk.same(self.walk.each(node)))

    def on_unary_expression(self, node: Node) -> Ref:
        """One `*` may undo a mere reference. The second of two goes through a smart pointer."""
        value = self.walk.last(node)
        is_double = self.walk.file.source.startswith(b"**", node.start_byte)
        return self.walk.invoke(value, "pointee" + METHOD) if is_double else value

    def on_binary_expression(self, node: Node) -> Ref:
        left, *_ = self.walk.each(node)
        if text_of(node.child_by_field_name("operator")) in _TESTS:
            return self.walk.add(Op.EXTERNAL, "bool")
        return self.walk.plain(left)

    def on_unit_expression(self, node: Node) -> Ref:
        return self.walk.add(Op.EXTERNAL, "unit")

    on_unit_type = on_unit_expression

    def on_tuple_expression(self, node: Node) -> Ref:
        return self.walk.add(Op.TUPLE, "", tuple(self.walk.each(node)))

    def on_array_expression(self, node: Node) -> Ref:
        items = self.walk.each(node)
        if node.child_by_field_name("length"):
            items.pop()
        return self.walk.builtin("slice", self.walk.same(items[:3]))

    # Branches and loops

    def on_if_expression(self, node: Node) -> Ref:
        walk = self.walk
        with walk.scoped():
            walk.field(node, "condition")
            then = walk.field(node, "consequence")
        return walk.same([then, walk.field(node, "alternative")])

    def on_match_expression(self, node: Node) -> Ref:
        walk = self.walk
        subject, values = walk.field(node, "value"), []
        for arm in children(node.child_by_field_name("body")):
            test = arm.child_by_field_name("pattern")
            if test is None:
                walk.visit(arm)
                continue
            with walk.scoped():
                walk.patterns.bind(test.children[0], subject)
                walk.field(test, "condition")
                values.append(walk.field(arm, "value"))
        return walk.same(values)

    def on_while_expression(self, node: Node) -> None:
        with self.walk.scoped():
            self.walk.each(node)

    def on_for_expression(self, node: Node) -> Ref:
        walk = self.walk
        item = walk.associated(walk.field(node, "value"), "Item")
        with walk.scoped():
            walk.patterns.bind(node.child_by_field_name("pattern"), item)
            walk.field(node, "body")
        return UNKNOWN
