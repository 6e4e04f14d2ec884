"""Java's local variables and parameters, and what is assigned to them and to fields."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import NULL, Arity, Declaration, Ref, text_of
from contextshrinker_java.lowering.parameters import Parameter
from contextshrinker_java.terms import ARRAY

if TYPE_CHECKING:
    from contextshrinker_java.lowering.file import JavaFile

_ROOT_DEPTH = 2  # packages that start alike, such as `com.example`, are of one organisation


class Variables:
    def __init__(self, walk: JavaFile) -> None:
        self.walk = walk
        self._followed = {"String": True, "var": True}
        self._variables: set[str] = set()  # the names that followed variables have had
        self._fields: dict[str, list[Ref]] = {}  # what each followed field was given, by its id

    def is_followed(self, written: Node | None) -> bool:
        """Whether a value of a type may be a URL, a key or a client, which frameworks trace.

        Other values are known by their type alone, so that equal expressions stay equal.
        """
        name = text_of(written)
        if name not in self._followed:
            full_name = self.walk.names.imported.get(name, "")
            root = ".".join(self.walk.package.split(".")[:_ROOT_DEPTH])
            is_library = bool(full_name) and not full_name.startswith(("java.", f"{root}."))
            self._followed[name] = is_library or full_name.startswith("java.net.")
        return self._followed[name]

    def on_local_variable_declaration(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        if (modifiers := node.child(0)) != written:
            self.walk.visit(modifiers)  # for its annotations
        declared = self.walk.visit(written)
        for declarator in node.children_by_field_name("declarator"):
            self._bind(declarator, declared, written)

    def on_resource(self, node: Node) -> None:
        if written := node.child_by_field_name("type"):
            self._bind(node, self.walk.visit(written), written)
        else:
            self.walk.each(node)

    def on_catch_formal_parameter(self, node: Node) -> None:
        for part in node.named_children:
            if part.type == "catch_type":
                self._bind(node, self.walk.visit(part), None)

    def _bind(self, declarator: Node, declared: Ref, written: Node | None) -> None:
        walk = self.walk
        held = walk.types.with_brackets(declared, declarator)
        value = declarator.child_by_field_name("value")
        given = walk.expecting(value, held) if value else NULL
        name = text_of(declarator.child_by_field_name("name"))
        if self.is_followed(written):
            held = walk.initialised(held, given)
            self._variables.add(name)
        walk.flow.let(name, held)

    def parameter_type(self, parameter: Parameter) -> tuple[Ref, Ref]:
        """The type of one argument, and that of the parameter."""
        walk = self.walk
        taken = walk.types.with_brackets(walk.visit(parameter.written), parameter.node)
        if parameter.arity == Arity.VARIADIC:
            return taken, walk.builtin(ARRAY, taken)
        return taken, taken

    def bind_parameters(
        self, function: Declaration | Node, parameters: list[Parameter]
    ) -> list[tuple[str, Ref]]:
        """Bring parameters into scope, and give the arity and the type of each."""
        walk, signature = self.walk, []
        for index, parameter in enumerate(parameters):
            name = text_of(parameter.name)
            taken, held = self.parameter_type(parameter)
            if held and self.is_followed(parameter.written):
                held = walk.argument(function, index, name, held)
                self._variables.add(name)
            walk.locals[name] = held
            signature.append((parameter.arity, taken))
        return signature

    def initialise_field(self, field: Declaration, written: Node | None, given: Ref) -> None:
        if self.is_followed(written):
            self._fields[field.id] = []
            self._give(field, given)

    def _give(self, field: Declaration, value: Ref) -> None:
        walk, values = self.walk, self._fields[field.id]
        if value != NULL:
            values.append(value)
            field.type = walk.initialised(walk.plain(field.type), walk.either(values))

    def on_assignment_expression(self, node: Node) -> Ref:
        walk, left = self.walk, node.child_by_field_name("left")
        earlier = walk.visit(left)
        declared = walk.plain(earlier)
        value = walk.expecting(node.child_by_field_name("right"), declared)
        if node.children[1].type == "+=":
            value = walk.concatenation([earlier, value], declared)
        name = text_of(left)
        if name not in walk.locals:
            self._assign_field(name.removeprefix("this."), value)
        elif declared and name in self._variables:
            walk.locals[name] = walk.initialised(declared, value or declared)
        return declared

    def _assign_field(self, name: str, value: Ref) -> None:
        owner = self.walk.scope.context.declaration
        field = owner and self.walk.declaration(f"{owner.id}.{name}")
        if field and field.id in self._fields:
            self._give(field, value)
