"""Go's operators and literals."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import NULL, UNKNOWN, Op, Ref, Role, first, text_of
from contextshrinker_go.lowering.types import base_name, last_name
from contextshrinker_go.terms import ELEMENT, RECEIVE

if TYPE_CHECKING:
    from contextshrinker_go.lowering.file import GoFile


class Expressions:
    def __init__(self, walk: GoFile) -> None:
        self.walk = walk

    def on_nil(self, node: Node) -> Ref:
        return NULL

    def on_interpreted_string_literal(self, node: Node) -> Ref:
        return self.walk.string(string_value(node))

    on_raw_string_literal = on_interpreted_string_literal

    def on_selector_expression(self, node: Node) -> Ref:
        walk, parts = self.walk, node.named_children
        member = walk.add(Op.MEMBER, text_of(parts[-1]), (walk.visit(parts[0]),))
        return walk.read(member, parts[-1])

    def on_unary_expression(self, node: Node) -> Ref:
        walk = self.walk
        operand = walk.last(node)
        if walk.file.source[node.start_byte] == ord("<"):
            walk.variables.pass_through(RECEIVE, operand, node)
            return walk.invoke(operand, ELEMENT)
        return operand

    def on_binary_expression(self, node: Node) -> Ref:
        walk = self.walk
        left, right = walk.field(node, "left"), walk.field(node, "right")
        value = walk.plain(left) or walk.plain(right)
        if node.children[1].type == "+":
            return walk.concatenation([left, right], value)
        return value

    def on_index_expression(self, node: Node) -> Ref:
        return self.walk.invoke(self.walk.each(node)[0], ELEMENT)

    def on_variadic_argument(self, node: Node) -> Ref:
        walk = self.walk
        return walk.add(Op.SPREAD, "", (walk.invoke(walk.last(node), ELEMENT),))

    def on_slice_expression(self, node: Node) -> Ref:
        return self.walk.plain(self.walk.each(node)[0])

    def on_composite_literal(self, node: Node) -> Ref:
        walk, written = self.walk, node.named_children[0]
        made = walk.visit(written)
        if name := base_name(written)[0]:
            walk.use(Role.CALL, walk.types.named(name), last_name(name))
        # Frameworks read a list of methods, and a table with paths in it, item by item.
        is_read = written.text == b"[]string" or walk.file.source.find(b'"/', *node.byte_range) > 0
        return self._literal(
            node.named_children[-1], made, is_read, is_map=written.type == "map_type"
        )

    def _literal(self, listed: Node, made: Ref, is_read: bool, *, is_map: bool = False) -> Ref:
        walk, items = self.walk, []
        for element in listed.named_children:
            name, field = "", UNKNOWN
            if element.type == "keyed_element":
                keyed, *_, element = element.named_children
                key = keyed.named_children[0]
                if key.type == "identifier" and not is_map:
                    name = text_of(key)
                    field = walk.read(walk.member(made, name), key)
                else:
                    walk.visit(key)
            written = first(element)
            if written is None:
                continue
            if written.type == "literal_value":  # its type is left out
                value = self._literal(written, walk.invoke(made, ELEMENT), is_read)
            else:
                value = walk.visit(written)
            if field:
                walk.variables.store(field, value, written)
            if is_read:
                items.append(walk.named(name, value) if name else value)
        return walk.listing(items, made) if is_read else made


def string_value(literal: Node | None) -> str:
    return text_of(literal)[1:-1]
