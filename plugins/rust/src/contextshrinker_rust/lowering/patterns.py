"""Variables, and the patterns that bind them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Op, Ref, Role, children, text_of
from contextshrinker_rust.lowering.paths import last_name
from contextshrinker_rust.terms import TYPE, Custom

if TYPE_CHECKING:
    from contextshrinker_rust.lowering.file import RustFile

_WRAPPERS = frozenset(
    {"ref_pattern", "mut_pattern", "reference_pattern", "or_pattern", "captured_pattern"}
)
_EMPTY = re.compile(rb"None|vec!\[\]|\w+::(new\(\)|default\(\)|with_capacity)")
_PUNCTUATION = frozenset({"(", ")", ",", "line_comment", "block_comment"})


class Patterns:
    def __init__(self, walk: RustFile) -> None:
        self.walk = walk
        self.untyped: set[Ref] = set()  # values such as `Vec::new()`, which later lines complete

    def on_let_declaration(self, node: Node) -> None:
        walk = self.walk
        written, given = node.child_by_field_name("type"), node.child_by_field_name("value")
        value = walk.expressions.typed(given, written)
        if given and not written and _EMPTY.match(walk.file.source, given.start_byte):
            self.untyped.add(value)
        walk.field(node, "alternative")
        self.bind(node.child_by_field_name("pattern"), value)

    def on_let_condition(self, node: Node) -> None:
        self.bind(node.child_by_field_name("pattern"), self.walk.field(node, "value"))

    def on_assignment_expression(self, node: Node) -> None:
        walk, (left, *_, right) = self.walk, node.named_children
        value, name = walk.visit(right), text_of(left)
        earlier = walk.locals.get(name)
        if earlier is None:
            walk.visit(left)
        elif earlier in self.untyped or not earlier:
            walk.locals[name] = walk.same([earlier, value])
        else:
            walk.locals[name] = walk.initialised(walk.plain(earlier), value)

    def bind(self, pattern: Node | None, value: Ref) -> None:
        if pattern is None:
            return
        walk, kind = self.walk, pattern.type
        if kind == "identifier" and not text_of(pattern)[:1].isupper():
            walk.flow.let(text_of(pattern), value)
        elif kind in _WRAPPERS:
            for part in children(pattern):
                self.bind(part, value)
        elif kind == "tuple_pattern":
            self._bind_positions(pattern.children, UNKNOWN, value)
        elif kind == "tuple_struct_pattern":
            path, *parts = pattern.children
            self._bind_positions(parts, walk.visit(path), value)
        elif kind == "struct_pattern":
            self._bind_fields(pattern, value)
        elif kind == "slice_pattern":
            for part in children(pattern):
                is_rest = text_of(part).endswith("..")
                self.bind(part, value if is_rest else walk.associated(value, "Item"))
        else:
            walk.visit(pattern)

    def _bind_positions(self, nodes: list[Node], shape: Ref, value: Ref) -> None:
        walk = self.walk
        parts = [node for node in nodes if node.type not in _PUNCTUATION]
        if len(parts) == 1 and not shape and nodes[-2].type != ",":
            return self.bind(parts[0], value)  # mere parentheses
        for position, part in enumerate(parts):
            if part.type == "remaining_field_pattern":
                shape = value = UNKNOWN  # the positions of the rest are not known
            elif shape:
                self.bind(part, walk.custom(Custom.PART, str(position), shape, value))
            else:
                self.bind(part, walk.item(value, position))
        return None

    def _bind_fields(self, pattern: Node, value: Ref) -> None:
        walk, (path, *fields) = self.walk, children(pattern)
        shape = self.shape(path)
        walk.read(shape, last_name(path))
        for field in fields:
            if name := field.child_by_field_name("name"):
                self.mention_field(shape, name)
                part = walk.custom(Custom.PART, text_of(name), shape, value)
                if inner := field.child_by_field_name("pattern"):
                    self.bind(inner, part)
                else:
                    walk.flow.let(text_of(name), part)

    def shape(self, path: Node) -> Ref:
        """The struct or the variant that is named before braces."""
        if text_of(path) == "Self" or path.type.startswith("generic_type"):
            return self.walk.unary(Op.CLASS_OF, self.walk.visit(path))
        return self.walk.paths.path(path, TYPE)

    def mention_field(self, shape: Ref, name: Node) -> None:
        self.walk.use(Role.READ, self.walk.member(self.walk.instance(shape), text_of(name)), name)
