"""Names, members, literals and operators."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Op, Ref, children, first, text_of
from contextshrinker_js_ts.lowering.syntax import operator_of
from contextshrinker_js_ts.vocabulary import Operation

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

_MAX_LITERAL = 38  # characters of a string that is still a type of its own
_MAX_TUPLE = 8
_MAX_LISTED = 50  # a longer array is data, which no framework reads


class Expressions:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk

    # Names

    def reference(self, node: Node) -> tuple[Ref, Node]:
        """What an expression names, without noting it as read, and where its last name is."""
        walk, kind = self._walk, node.type
        if kind == "member_expression":
            parts = node.named_children
            return walk.member(walk.visit(parts[0]), text_of(parts[-1])), parts[-1]
        if kind in ("identifier", "shorthand_property_identifier"):
            name = text_of(node)
            held = walk.locals.get(name)
            return walk.name(name) if held is None else walk.held_by(name, held), node
        if kind in ("non_null_expression", "parenthesized_expression") and (inner := first(node)):
            return self.reference(inner)
        is_any = kind == "as_expression" and text_of(node.named_children[-1]) in ("any", "Function")
        if is_any or kind == "instantiation_expression":
            return self.reference(node.named_children[0])
        return walk.visit(node), node

    def on_identifier(self, node: Node) -> Ref:
        walk, name = self._walk, text_of(node)
        held = walk.locals.get(name)
        if held is None:
            named = walk.read(walk.name(name), node)
            return walk.locals.get(named, named)  # a test may have narrowed it
        if walk.table[held][0] == Op.DECLARED:
            walk.read(held, node)
        return held

    on_shorthand_property_identifier = on_identifier

    def on_regex(self, node: Node) -> Ref:
        """One that starts with a slash may be the path of a route."""
        pattern = text_of(node.child_by_field_name("pattern"))
        if not pattern.startswith(("\\/", "^\\/")):
            return UNKNOWN
        return self._walk.add(Op.STRING, pattern.replace("\\/", "/"), (UNKNOWN,))

    def on_this(self, node: Node) -> Ref:
        return self._walk.locals.get("this", UNKNOWN)

    def on_super(self, node: Node) -> Ref:
        return self._walk.locals.get("super", UNKNOWN)

    def on_member_expression(self, node: Node) -> Ref:
        walk = self._walk
        member = walk.read(*self.reference(node))
        if walk.file.source.startswith(b"import(", node.start_byte) and _is_written_type(node):
            return walk.instance(member)
        return walk.locals.get(member, member)

    def on_subscript_expression(self, node: Node) -> Ref:
        walk = self._walk
        owner, index = walk.field(node, "object"), node.child_by_field_name("index")
        found = walk.types.indexed(owner, walk.visit(index))
        if index is None or not found:
            return found
        if index.type == "identifier" and text_of(index) not in walk.locals:
            keyed = walk.member(owner, f"[{text_of(index)}]")  # declared under a symbol
            return walk.read(walk.custom(Operation.FIRST_KNOWN, keyed, found), index)
        if index.type == "number" and text_of(index).isdecimal():
            return walk.item(owner, int(text_of(index)[:9]), found)
        if index.type == "string":
            walk.read(found, index)
        return found

    # Literals

    def on_string(self, node: Node) -> Ref:
        walk, text = self._walk, text_of(node)[1:-1]
        if len(text) > _MAX_LITERAL:
            return walk.string(text, walk.builtin("String"))
        literal = walk.add(Op.LITERAL, text)
        return walk.string(text, literal)

    def on_template_string(self, node: Node) -> Ref:
        walk, parts = self._walk, []
        for part in node.named_children:
            if part.type == "template_substitution":
                parts.append(walk.last(part))
            else:
                parts.append(walk.string(text_of(part)))
        return walk.concatenation(parts, walk.builtin("String"))

    def on_number(self, node: Node) -> Ref:
        return self._walk.builtin("Number")

    def on_true(self, node: Node) -> Ref:
        return self._walk.builtin("Boolean")

    on_false = on_true

    def on_array(self, node: Node) -> Ref:
        walk, nodes = self._walk, children(node)
        expected = walk.element(walk.take_expected())
        items = [walk.expecting(item, expected) for item in nodes]
        types = tuple(map(walk.plain, items))
        distinct = len(set(types))
        has_spread = any(item.type == "spread_element" for item in nodes)
        if distinct > 1 and len(types) <= _MAX_TUPLE and not has_spread:
            array = walk.add(Op.TUPLE, "", types)
        elif distinct <= _MAX_TUPLE:
            array = walk.builtin("Array", walk.either(types))
        else:
            array = walk.builtin("Array", UNKNOWN)
        return walk.listing(items, array) if 0 < len(items) <= _MAX_LISTED else array

    def on_spread_element(self, node: Node) -> Ref:
        walk = self._walk
        spread = walk.last(node)
        return walk.add(Op.SPREAD, "", (walk.initialised(walk.element(spread), spread),))

    # Casts

    def on_parenthesized_expression(self, node: Node) -> Ref:
        walk = self._walk
        expected, cast = walk.take_expected(), walk.docs.type_before(node)
        return walk.initialised(cast, walk.expecting(first(node), cast or expected))

    def on_as_expression(self, node: Node) -> Ref:
        walk, (value, *written) = self._walk, children(node)
        if not written or text_of(written[0]) == "const":
            return walk.visit(value)
        wanted = walk.visit(written[0])
        given = walk.given(value, wanted)
        return wanted and walk.initialised(wanted, given)

    def on_satisfies_expression(self, node: Node) -> Ref:
        value, written = children(node)
        return self._walk.given(value, self._walk.visit(written))

    def on_type_assertion(self, node: Node) -> Ref:
        self._walk.visit(node.named_children[-1])
        return self._walk.last(node.named_children[0])

    def on_instantiation_expression(self, node: Node) -> Ref:
        walk, parts = self._walk, node.named_children
        return walk.add(Op.APPLY, "", (walk.visit(parts[0]), *walk.each(parts[-1])))

    # Operators

    def on_await_expression(self, node: Node) -> Ref:
        return self._walk.unary(Op.AWAIT, self._walk.last(node))

    def on_yield_expression(self, node: Node) -> None:
        self._walk.scope.yields.append(self._walk.last(node))

    def on_binary_expression(self, node: Node) -> Ref:
        walk, operator = self._walk, operator_of(node)
        if operator in ("&&", "||", "??"):
            return walk.narrowing.condition(node).value
        if operator == ">" and walk.calls.generic_tag(node):
            return UNKNOWN
        operands = walk.field(node, "left"), walk.field(node, "right")
        if operator == "+" and walk.builtin("Number") not in operands:
            return walk.concatenation(operands)
        return UNKNOWN

    def on_ternary_expression(self, node: Node) -> Ref:
        walk = self._walk
        expected, (test, then, otherwise) = walk.take_expected(), children(node)
        values = walk.flow.branch(
            walk.condition(test),
            lambda: walk.expecting(then, expected),
            lambda: walk.expecting(otherwise, expected),
        )
        return walk.either(values)


def _is_written_type(node: Node) -> bool:
    """The grammar reads the type `import("x").T` as an expression."""
    return node.parent is not None and node.parent.type not in ("member_expression", "type_query")
