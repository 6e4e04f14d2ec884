"""C#'s literals, operators and queries."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import NULL, UNKNOWN, Op, Ref, children, text_of
from contextshrinker_csharp.lowering.types import name_of
from contextshrinker_csharp.terms import Custom

if TYPE_CHECKING:
    from contextshrinker_csharp.lowering.file import CSharpFile

_TESTS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})
_INTEGERS = {"u": "UInt32", "l": "Int64", "ul": "UInt64", "lu": "UInt64"}
_REALS = {"f": "Single", "m": "Decimal"}


class Expressions:
    def __init__(self, walk: CSharpFile) -> None:
        self.walk = walk
        self.string_type = walk.builtin("String")
        self.boolean = walk.builtin("Boolean")

    def on_null_literal(self, node: Node) -> Ref:
        return NULL

    def on_throw_expression(self, node: Node) -> Ref:
        self.walk.each(node)
        return NULL

    def on_boolean_literal(self, node: Node) -> Ref:
        return self.boolean

    def on_character_literal(self, node: Node) -> Ref:
        return self.walk.builtin("Char")

    def on_integer_literal(self, node: Node) -> Ref:
        text = text_of(node).lower()
        return self.walk.builtin(_INTEGERS.get(text[len(text.rstrip("ul")) :], "Int32"))

    def on_real_literal(self, node: Node) -> Ref:
        return self.walk.builtin(_REALS.get(text_of(node)[-1].lower(), "Double"))

    def on_string_literal(self, node: Node) -> Ref:
        text = text_of(node)
        if not text.endswith('"'):
            return self.walk.builtin("ReadOnlySpan", self.walk.builtin("Byte"))
        return self.walk.string(text.lstrip("@").strip('"'), self.string_type)

    on_verbatim_string_literal = on_raw_string_literal = on_string_literal

    def on_interpolated_string_expression(self, node: Node) -> Ref:
        walk, parts = self.walk, []
        for part in node.named_children:
            if part.type == "string_content":
                parts.append(walk.string(text_of(part)))
            elif part.type == "interpolation":
                parts.append(walk.calls.value(part.children[1]))
        return walk.concatenation(parts, self.string_type)

    def on_parenthesized_expression(self, node: Node) -> Ref:
        return self.walk.calls.value(node.children[-2], self.walk.take_expected())

    def on_binary_expression(self, node: Node) -> Ref:
        walk, sign = self.walk, text_of(node.child_by_field_name("operator"))
        walk.take_expected()
        left = walk.calls.value(node.child_by_field_name("left"))
        right = self.walk.calls.value(node.child_by_field_name("right"), left)
        if sign in _TESTS:
            return self.boolean
        if sign == "??":
            return walk.add(Op.CUSTOM, Custom.COALESCE, (left, right))
        result = walk.add(Op.CUSTOM, Custom.ARITHMETIC, (walk.plain(left), walk.plain(right)))
        return walk.concatenation([left, right], result) if sign == "+" else result

    def on_prefix_unary_expression(self, node: Node) -> Ref:
        operand, sign = self.walk.last(node), node.children[0].type
        return {"!": self.boolean, "^": UNKNOWN, "&": UNKNOWN}.get(sign, operand)

    def on_postfix_unary_expression(self, node: Node) -> Ref:
        return self.walk.calls.value(node.children[0])

    def on_assignment_expression(self, node: Node) -> Ref:
        walk, left, right = self.walk, node.children[0], node.children[-1]
        if left.type in ("declaration_expression", "tuple_expression"):
            walk.statements.deconstruct(left, walk.calls.value(right))
            return UNKNOWN
        target = walk.visit(left)
        self.walk.calls.value(right, target)
        return target

    def on_conditional_expression(self, node: Node) -> Ref:
        walk, expected = self.walk, self.walk.take_expected()
        walk.field(node, "condition")
        arms = map(node.child_by_field_name, ("consequence", "alternative"))
        return walk.common([self.walk.calls.value(arm, expected) for arm in arms])

    def on_switch_expression(self, node: Node) -> Ref:
        walk, expected, results = self.walk, self.walk.take_expected(), []
        subject = walk.calls.value(node.children[0])
        for arm in node.named_children:
            if arm.type == "switch_expression_arm":
                with walk.scoped():
                    for test in children(arm)[: -1 if arm.children[-1].is_named else None]:
                        walk.statements.match(test, subject)
                    results.append(self.walk.calls.value(arm.children[-1], expected))
        return walk.common(results)

    def on_is_pattern_expression(self, node: Node) -> Ref:
        subject = self.walk.calls.value(node.children[0])
        self.walk.statements.match(node.children[-1], subject)
        return self.boolean

    def on_is_expression(self, node: Node) -> Ref:
        self.on_as_expression(node)
        return self.boolean

    def on_as_expression(self, node: Node) -> Ref:
        self.walk.visit(node.children[0])
        return self.walk.types.written(node.children[-1])

    def on_cast_expression(self, node: Node) -> Ref:
        cast = self.walk.types.written(node.child_by_field_name("type"))
        self.walk.calls.value(node.child_by_field_name("value"), cast)
        return cast

    def on_default_expression(self, node: Node) -> Ref:
        return self.walk.types.written(node.child_by_field_name("type"))

    def on_typeof_expression(self, node: Node) -> Ref:
        self.on_default_expression(node)
        return self.walk.builtin("Type")

    def on_await_expression(self, node: Node) -> Ref:
        return self.walk.unary(Op.AWAIT, self.walk.last(node))

    def on_tuple_expression(self, node: Node) -> Ref:
        values = [item.children[-1] for item in children(node)]
        names = [
            name_of(item.child_by_field_name("name")) or _implied_name(value)
            for item, value in zip(children(node), values, strict=True)
        ]
        return self.walk.types.tuple_of(names, list(map(self.walk.calls.value, values)))

    def on_anonymous_object_creation_expression(self, node: Node) -> Ref:
        members, name = {}, ""
        for part in children(node):
            if part.next_sibling and part.next_sibling.type == "=":
                name = name_of(part)
            else:
                members[name or _implied_name(part)], name = self.walk.visit(part), ""
        return self.walk.record(members)

    def on_array_creation_expression(self, node: Node) -> Ref:
        written, *items = children(node)
        array = self.walk.types.written(written)
        for listed in items:
            self.walk.expecting(listed, array)
        return array

    def on_implicit_array_creation_expression(self, node: Node) -> Ref:
        return self.walk.builtin("Array", self.walk.common(self.walk.each(children(node)[-1])))

    def on_collection_expression(self, node: Node) -> Ref:
        walk, expected = self.walk, self.walk.take_expected()
        items = []
        for item in [inner for outer in children(node) for inner in children(outer)]:
            given = self.walk.calls.value(item.children[-1], walk.statements.element(expected))
            items.append(walk.unary(Op.SPREAD, given) if item.type == "spread_element" else given)
        return walk.listing(items, expected)

    def on_query_expression(self, node: Node) -> Ref:
        walk, selected = self.walk, UNKNOWN
        with walk.scoped():
            for clause in children(node):
                selected = UNKNOWN
                name = clause.child_by_field_name("name")
                if clause.type == "select_clause":
                    selected = walk.builtin("IEnumerable", walk.last(clause))
                elif name is None:
                    walk.each(clause)
                else:
                    source, *keys = [p for p in children(clause) if p.start_byte > name.start_byte]
                    held = walk.visit(source)
                    if clause.type != "let_clause":
                        written = walk.types.written(clause.child_by_field_name("type"))
                        held = written or walk.statements.element(held)
                    walk.flow.let(name_of(name), held)
                    for key in keys:
                        walk.visit(key)
        return selected


def _implied_name(value: Node) -> str:
    """`new { door.Name }` has a member `Name`."""
    if value.type == "member_access_expression":
        return name_of(value.child_by_field_name("name"))
    return name_of(value) if value.type == "identifier" else ""
