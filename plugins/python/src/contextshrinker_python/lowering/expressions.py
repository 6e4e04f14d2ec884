"""Python's names, operators and containers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Op,
    Ref,
    children,
    first,
    text_of,
)
from contextshrinker_python.lowering.syntax import (
    is_class_name,
)
from contextshrinker_python.terms import (
    KEY,
)

if TYPE_CHECKING:
    from contextshrinker_python.lowering.file import PythonFile

_OPERATORS = {
    "+": "__add__",
    "-": "__sub__",
    "*": "__mul__",
    "/": "__truediv__",
    "//": "__floordiv__",
    "%": "__mod__",
    "**": "__pow__",
    "@": "__matmul__",
    "|": "__or__",
    "&": "__and__",
    "^": "__xor__",
    "<<": "__lshift__",
    ">>": "__rshift__",
}
_PREFIXES = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}
_COMPREHENSIONS = {
    "list_comprehension": "list",
    "set_comprehension": "set",
    "dictionary_comprehension": "dict",
    "generator_expression": "Iterator",
}
_STAR = ord("*")


class Expressions:
    def __init__(self, walk: PythonFile) -> None:
        self.walk = walk
        self._source = walk.file.source

    def on_none(self, node: Node) -> Ref:
        return NULL

    def on_identifier(self, node: Node) -> Ref:
        walk, name = self.walk, text_of(node)
        ref = walk.locals.get(name)
        if ref is None:
            return walk.read(walk.variants.in_force(name, node), node)
        if walk.scope.context.at_top_level:
            walk.read(walk.variants.in_force(name, node), node)
        elif walk.table[ref][0] == Op.DECLARED or name in walk.imports.local_names:
            walk.read(ref, node)
        return ref

    def on_attribute(self, node: Node) -> Ref:
        walk, parts = self.walk, node.named_children
        ref = walk.add(Op.MEMBER, text_of(parts[-1]), (walk.visit(parts[0]),))
        walk.read(ref, parts[-1])
        return walk.locals.get(ref, ref)

    def on_await(self, node: Node) -> Ref:
        return self.walk.unary(Op.AWAIT, self.walk.last(node))

    def on_yield(self, node: Node) -> Ref:
        walk = self.walk
        value = walk.last(node)
        if node.child_count > 2:  # yield from
            walk.scope.yields.append(walk.element(value))
            return UNKNOWN
        walk.scope.yields.append(value)
        return walk.invoke(walk.scope.result, "_sent")

    # Operators

    def on_subscript(self, node: Node) -> Ref:
        walk = self.walk
        owner, *keys = children(node)
        container = walk.visit(owner)
        if is_class_name(owner):  # Box[int]
            return walk.add(Op.APPLY, "", (container, *map(walk.annotation, keys)))
        indices = [walk.plain(walk.visit(key)) for key in keys]
        container, key = walk.plain(container), keys[0]
        if key.type == "slice" or not container:
            return container
        element = walk.invoke(container, "__getitem__", indices[0])
        if key.type == "integer" and text_of(key).isdecimal():
            return walk.item(container, int(text_of(key)[:9]), element)
        if key.type == "string" and (name := text_of(key)[1:-1]).isidentifier():
            return walk.add(Op.CUSTOM, KEY + name, (container, element))
        return element

    def on_binary_operator(self, node: Node) -> Ref:
        walk = self.walk
        left, right = walk.field(node, "left"), walk.field(node, "right")
        operator = text_of(node.child_by_field_name("operator"))
        result = walk.plain(left)
        if result != walk.strings.type:
            result = walk.invoke(result, _OPERATORS.get(operator, ""))
        elif operator == "%":
            return walk.strings.percent(left, right)
        if operator == "+":
            return walk.concatenation((left, right), result)
        return result

    def on_unary_operator(self, node: Node) -> Ref:
        operand = self.walk.last(node)
        return operand and self.walk.invoke(operand, _PREFIXES[text_of(node.child(0))])

    def on_boolean_operator(self, node: Node) -> Ref:
        return self.walk.condition(node).value

    def on_conditional_expression(self, node: Node) -> Ref:
        walk, parts = self.walk, children(node)
        if len(parts) != 3:
            return walk.last(node)
        then, test, otherwise = parts
        return walk.either(walk.flow.branch(walk.condition(test), then, otherwise))

    # Containers

    def on_list(self, node: Node) -> Ref:
        walk = self.walk
        items: list[Ref] = []
        elements, unpacked = [], []
        for child in children(node):
            value = walk.visit(child)
            if self._source[child.start_byte] == _STAR:
                elements.append(walk.element(value))
                unpacked += [walk.listing(items), value]
                items = []
            else:
                elements.append(value)
                items.append(value)
        container = walk.builtin(node.type, walk.element_type(elements))
        if unpacked:  # [a, *b, c] is [a] + b + [c]
            return walk.concatenation([*unpacked, walk.listing(items)], container)
        return walk.listing(items, container)

    on_set = on_list

    def on_tuple(self, node: Node) -> Ref:
        walk, nodes = self.walk, children(node)
        items = [walk.visit(item) for item in nodes]
        if any(self._source[item.start_byte] == _STAR for item in nodes):
            return walk.builtin("tuple", UNKNOWN)
        return walk.listing(items, walk.add(Op.TUPLE, "", tuple(items)))

    on_expression_list = on_tuple

    def on_dictionary(self, node: Node) -> Ref:
        walk = self.walk
        keys, values, entries = [], [], []
        for pair in map(walk.each, node.named_children):
            if len(pair) == 2:
                keys.append(pair[0])
                values.append(pair[1])
                op, key, _ = walk.table[pair[0]]
                if op == Op.STRING:
                    entries.append(walk.named(key, pair[1]))
        container = walk.builtin("dict", walk.element_type(keys), walk.element_type(values))
        return walk.listing(entries, container) if entries else container

    def on_list_comprehension(self, node: Node) -> Ref:
        walk = self.walk
        body, *clauses = children(node)
        outer, walk.locals = walk.locals, walk.locals.copy()
        for clause in clauses:
            if clause.type == "for_in_clause":
                element = walk.element(walk.field(clause, "right"))
                walk.variables.bind(clause.child_by_field_name("left"), element)
            elif test := first(clause):
                walk.flow.assume(walk.condition(test).if_true)
        elements = walk.each(body) if body.type == "pair" else [walk.visit(body)]
        walk.locals = outer
        return walk.builtin(_COMPREHENSIONS[node.type], *elements)

    on_set_comprehension = on_dictionary_comprehension = on_list_comprehension
    on_generator_expression = on_list_comprehension
