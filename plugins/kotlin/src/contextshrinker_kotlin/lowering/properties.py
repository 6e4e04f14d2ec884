"""Kotlin's properties and local variables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Kind, Op, Ref, children
from contextshrinker_kotlin.lowering.functions import receiver_of
from contextshrinker_kotlin.lowering.types import name_of, part, written_type
from contextshrinker_kotlin.terms import Custom

if TYPE_CHECKING:
    from contextshrinker_kotlin.lowering.file import KotlinFile

VARIABLES = ("variable_declaration", "multi_variable_declaration")


class Properties:
    def __init__(self, walk: KotlinFile) -> None:
        self.walk = walk

    def bind(self, variable: Node, value: Ref) -> None:
        """Declare a local variable, or those that a value is taken apart into."""
        walk = self.walk
        if variable.type == "multi_variable_declaration":
            for index, inner in enumerate(children(variable)):
                operands = value, walk.add(Op.LITERAL, str(index))
                self.bind(inner, value and walk.add(Op.CUSTOM, Custom.COMPONENT, operands))
        else:
            written = walk.visit(written_type(variable))
            walk.flow.let(name_of(part(variable, "identifier")), walk.initialised(written, value))

    def on_property_declaration(self, node: Node) -> None:
        walk, variable = self.walk, part(node, *VARIABLES)
        if variable is None:
            return
        if walk.control.is_in_block(node):
            self.bind(variable, self._given(node, walk.visit(written_type(variable))))
        elif name := part(variable, "identifier"):
            self._declare(node, variable, name)

    def _given(self, node: Node, written: Ref) -> Ref:
        walk = self.walk
        if delegate := part(node, "property_delegate"):
            held = walk.last(delegate)
            return held and walk.member(held, "value")
        return walk.expecting(_initial_value(node), written)

    def _declare(self, node: Node, variable: Node, name: Node) -> None:
        walk, receiver = self.walk, receiver_of(node, name)
        accessors = [a for a in children(node) if a.type in ("getter", "setter")]
        accessors = [accessor for accessor in accessors if part(accessor, "function_body")]
        kind = Kind.FIELD if walk.scope.id else Kind.VARIABLE
        if accessors:
            kind = Kind.PROPERTY
        value = _initial_value(node) or part(node, "property_delegate")
        body = accessors[0] if accessors else None
        declaration = walk.annotations.declare(kind, name, node, body, value=value)
        with walk.inside(declaration) as scope:
            variables = walk.types.parameters(node)
            extended = walk.visit(receiver)
            if receiver:
                walk.add_receiver(declaration.name, extended)
            written = scope.result = walk.visit(written_type(variable))
            held = walk.locals["field"] = walk.initialised(written, self._given(node, written))
            for accessor in accessors:
                if parameter := part(accessor, "identifier"):
                    walk.locals[name_of(parameter)] = held
                walk.flow.is_reachable = True
                given = walk.visit(part(accessor, "function_body"))
                held = held or given
        declaration.type = held
        if receiver:
            walk.functions.note_receiver(
                declaration, extended, walk.function(UNKNOWN, (), variables)
            )


def _initial_value(node: Node) -> Node | None:
    sign = part(node, "=")
    return next((one for one in children(node) if sign and one.start_byte > sign.start_byte), None)
