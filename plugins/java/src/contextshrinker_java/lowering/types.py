"""Java's written types. Each gives a value of that type, and a wildcard stands for its bound."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Ref, children, text_of
from contextshrinker_java.lowering.names import type_key
from contextshrinker_java.terms import ARRAY

if TYPE_CHECKING:
    from contextshrinker_java.lowering.file import JavaFile


class Types:
    def __init__(self, walk: JavaFile) -> None:
        self.walk = walk
        self.local_classes: set[Ref] = set()

    def on_integral_type(self, node: Node) -> Ref:
        return self.walk.primitive(text_of(node))

    on_floating_point_type = on_boolean_type = on_void_type = on_integral_type

    def named(self, node: Node) -> tuple[Ref, Node]:
        """What a type's name stands for, and where its last part is."""
        walk = self.walk
        if not node.child_count:
            return walk.names.of_type(text_of(node)), node
        parts = children(node)
        if node.type == "generic_type":
            return self.named(parts[0])
        if node.type == "annotated_type":
            return self.named(parts[-1])
        return walk.member(walk.read(*self.named(parts[0])), text_of(parts[-1])), parts[-1]

    def arguments(self, node: Node) -> list[Ref]:
        if node.type != "generic_type":
            return []
        arguments = self.walk.each(node.named_children[-1])
        while arguments and not arguments[-1]:  # a `?` that is left out takes the declared bound
            arguments.pop()
        return arguments

    def on_type_identifier(self, node: Node) -> Ref:
        walk, name = self.walk, text_of(node)
        if name == "var":
            return UNKNOWN
        local = walk.locals.get(type_key(name))
        if local and local not in self.local_classes:  # a type variable
            return local
        return walk.instance(walk.read(local or walk.names.member_or_global(name), node))

    def on_generic_type(self, node: Node) -> Ref:
        return self.walk.instance(self.walk.read(*self.named(node)), *self.arguments(node))

    on_scoped_type_identifier = on_generic_type

    def on_type_bound(self, node: Node) -> Ref:
        return self.walk.both(self.walk.each(node))

    def on_catch_type(self, node: Node) -> Ref:
        walk = self.walk
        types = walk.each(node)
        if len(types) == 1:
            return types[0]
        return walk.both([walk.common(types), walk.builtin("Exception")])

    def on_array_type(self, node: Node) -> Ref:
        return self.with_brackets(self.walk.field(node, "element"), node)

    def with_brackets(self, element: Ref, holder: Node) -> Ref:
        """An array of so many dimensions as `holder` has brackets."""
        for brackets in holder.children_by_field_name("dimensions"):
            count = 1 if brackets.type == "dimensions_expr" else text_of(brackets).count("[")
            for _ in range(count):
                element = self.walk.builtin(ARRAY, element)
        return element

    def parameters(self, declaration: Node) -> tuple[Ref, ...]:
        """Bring the type parameters of a class or a method into scope."""
        variables = []
        for parameter in children(declaration.child_by_field_name("type_parameters")):
            parts = {part.type: part for part in parameter.named_children}
            variables.append((text_of(parts.get("type_identifier")), parts.get("type_bound"), None))
        if not variables:
            return ()
        return self.walk.type_variables(variables, type_key("{}"))
