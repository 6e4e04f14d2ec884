"""Java's patterns. A pattern's variable is in scope where its test is known to hold (JLS 6.3.1)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import Condition, Op, Ref, children, first, text_of
from contextshrinker_java.terms import Custom

if TYPE_CHECKING:
    from contextshrinker_java.lowering.file import JavaFile

Bound = dict[str | Ref, Ref]


class Patterns:
    def __init__(self, walk: JavaFile) -> None:
        self.walk = walk

    def has_pattern(self, node: Node) -> bool:
        return self.walk.file.source.find(b"instanceof", node.start_byte, node.end_byte) >= 0

    def condition(self, node: Node) -> Condition:
        walk, kind = self.walk, node.type
        if not self.has_pattern(node):
            return Condition(walk.visit(node))
        if kind == "instanceof_expression":
            return Condition(walk.boolean, self._instanceof(node))
        if kind == "parenthesized_expression" and (inner := first(node)):
            return self.condition(inner)
        operator = text_of(node.child_by_field_name("operator"))
        if operator == "!":
            return self.condition(node.named_children[-1]).negated()
        if operator == "&&":
            return walk.flow.conjunction(node.named_children[0], node.named_children[-1])
        if operator == "||":
            return walk.flow.disjunction(node.named_children[0], node.named_children[-1])
        return Condition(walk.visit(node))

    def on_instanceof_expression(self, node: Node) -> Ref:
        self._instanceof(node)
        return self.walk.boolean

    def _instanceof(self, node: Node) -> Bound:
        matched, written = self.walk.field(node, "left"), self.walk.field(node, "right")
        if name := node.child_by_field_name("name"):
            return {text_of(name): written}
        if pattern := node.child_by_field_name("pattern"):
            return self.match(pattern, matched)
        return {}

    def match(self, pattern: Node, matched: Ref) -> Bound:
        """The variables that a pattern binds."""
        walk = self.walk
        *head, tail = children(pattern)
        if pattern.type == "record_pattern":
            return self._components(head[0], children(tail), matched)
        types = [walk.visit(written) for written in head[-1:]]
        return {text_of(tail): next(filter(None, types), matched)}

    def _components(self, written: Node, patterns: list[Node], matched: Ref) -> Bound:
        walk, name = self.walk, written
        if written.type == "generic_type":
            name = written.named_children[0]
        outermost, *inner = text_of(name).split("$")  # as `prepare` spells a qualified name
        record = walk.names.of_type(outermost)
        for step in inner:
            record = walk.member(record, step)
        walk.read(record, name)
        if arguments := walk.types.arguments(written):
            matched = walk.instance(record, *arguments)
        bound: Bound = {}
        for index, pattern in enumerate(patterns):
            operands = (record, matched, walk.add(Op.LITERAL, str(index)))
            bound |= self.match(pattern, walk.add(Op.CUSTOM, Custom.COMPONENT, operands))
        return bound
