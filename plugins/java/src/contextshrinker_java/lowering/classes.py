"""Java's classes of every kind, with their fields."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Declaration,
    Kind,
    Op,
    Ref,
    Role,
    Trait,
    children,
    first,
    text_of,
)
from contextshrinker_java.lowering.annotations import Modifiers
from contextshrinker_java.lowering.names import Enclosing, type_key
from contextshrinker_java.lowering.parameters import id_suffix, parameters_in
from contextshrinker_java.terms import COMPONENT, heir_of, implicit_constructor

if TYPE_CHECKING:
    from contextshrinker_java.lowering.file import JavaFile

_KINDS = {
    "interface_declaration": Kind.INTERFACE,
    "annotation_type_declaration": Kind.INTERFACE,
    "enum_declaration": Kind.ENUM,
}
_HEADER = frozenset({"package_declaration", "import_declaration"})


class Classes:
    def __init__(self, walk: JavaFile) -> None:
        self.walk = walk
        self.marks: dict[str, list[str]] = {}  # the names of each class's annotations, by its id

    def on_program(self, node: Node) -> None:
        """A compact source file is the body of a class that is named after it."""
        walk, parts = self.walk, children(node)
        if node.has_error or all(part.type != "method_declaration" for part in parts):
            walk.each(node)
            return
        members = [part for part in parts if part.type not in _HEADER]
        for part in parts:
            if part.type in _HEADER:
                walk.visit(part)
        name = PurePosixPath(walk.file.path).stem
        declaration = walk.declare(Kind.CLASS, node, node, named=name)
        declaration.signature, declaration.doc = f"class {name}", ""
        with walk.inside(declaration):
            self._enter(declaration, members)
            for member in members:
                if member.type == "local_variable_declaration":
                    self.on_field_declaration(member)
                else:
                    walk.visit(member)

    def on_class_declaration(self, node: Node) -> None:
        walk = self.walk
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        modifiers, owner = Modifiers(node), walk.scope.context.declaration
        traits = modifiers.traits()
        if owner and owner.id != walk.scope.id:
            traits.append(Trait.LOCAL)
        kind = _KINDS.get(node.type, Kind.CLASS)
        declaration = walk.declare(kind, name, node, body, traits=traits, head=modifiers.head)
        self.marks[declaration.id] = modifiers.marks
        if Trait.LOCAL in traits:
            walk.types.local_classes.add(walk.declared(declaration.id))
            walk.flow.let(type_key(declaration.name), walk.declared(declaration.id))
        with walk.inside(declaration):
            declaration.type_parameters = walk.types.parameters(node)
            walk.annotations.record(declaration, modifiers.annotations)
            self._inherit(declaration, node)
            self._members(declaration, body, node.child_by_field_name("parameters"))

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def _inherit(self, declaration: Declaration, node: Node) -> None:
        walk, parents = self.walk, []
        if declaration.kind is Kind.ENUM:
            declaration.bases = (walk.builtin("Enum", walk.instance(walk.scope.enclosing_type)),)
        for clause in node.named_children:
            if clause.type == "superclass":
                parents += children(clause)
            elif clause.type in ("super_interfaces", "extends_interfaces"):
                parents += children(first(clause))
        for parent in parents:
            named, name = walk.types.named(parent)
            walk.use(Role.BASE, named, name)
            if walk.variables.is_followed(name) or walk.facts.wildcard_imports:
                declaration.labels += (heir_of(text_of(name)),)
            declaration.bases += (walk.instance(named, *walk.types.arguments(parent)),)

    def anonymous(self, name: Node, body: Node, parent: Ref, base: Ref) -> Ref:
        """Declare the class of `new Parent() { ... }`, and give its instance."""
        walk, spelt = self.walk, text_of(name)
        declaration = walk.declare(
            Kind.CLASS, name, body, body, traits=[Trait.LOCAL], named=f"${spelt}"
        )
        declaration.signature, declaration.bases = f"new {spelt}()", (base,)
        declaration.start_line, declaration.doc = declaration.line, ""
        with walk.inside(declaration):
            walk.use(Role.BASE, parent, name)
            self._members(declaration, body, None)
        return walk.unary(Op.THIS, walk.declared(declaration.id))

    def _members(self, owner: Declaration, body: Node | None, components: Node | None) -> None:
        self._enter(owner, children(components) + children(body))
        if components is None:
            self.walk.visit(body)
        else:
            self._record_members(owner, body, components)

    def _enter(self, declaration: Declaration, members: list[Node]) -> None:
        """From here on, a simple name may be a member of the class."""
        walk, outer = self.walk, self.walk.scope.context
        names = _field_and_class_names(members)
        enclosing = Enclosing(declaration, walk.scope.enclosing_type, outer, frozenset(names))
        walk.names.capture(enclosing, outer, names)
        walk.scope.context = enclosing

    def _record_members(self, record: Declaration, body: Node | None, components: Node) -> None:
        walk, parameters, signature = self.walk, parameters_in(components), []
        for parameter in parameters:
            field = walk.declare(Kind.FIELD, parameter.name, parameter.node)
            taken, field.type = walk.variables.parameter_type(parameter)
            field.flags = (COMPONENT,)
            signature.append((parameter.arity, taken))
            with walk.inside(field):
                walk.annotations.record(field, Modifiers(parameter.node).annotations)
        walk.visit(body)
        if not walk.is_declared(f"{record.id}.{record.name}{id_suffix(parameters)}"):
            walk.facts.notes[implicit_constructor(record.id)] = walk.function(UNKNOWN, signature)

    def on_enum_constant(self, node: Node) -> None:
        walk, enum = self.walk, self.walk.scope.enclosing_type
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        constant = walk.declare(Kind.FIELD, name, node, body, traits=[Trait.STATIC])
        constant.type = walk.instance(enum)
        if listed := node.child_by_field_name("arguments"):
            walk.use(Role.CALL, walk.arguments(Op.NEW, enum, children(listed)), name)
        if body:
            self.anonymous(name, body, enum, constant.type)

    def on_field_declaration(self, node: Node) -> None:
        walk, modifiers = self.walk, Modifiers(node)
        written = node.child_by_field_name("type")
        declared = walk.visit(written)
        for declarator in node.children_by_field_name("declarator"):
            name, value = declarator.named_children[0], declarator.child_by_field_name("value")
            field = walk.declare(
                Kind.FIELD, name, node, traits=modifiers.traits(), head=modifiers.head, value=value
            )
            field.type = walk.types.with_brackets(declared, declarator)
            with walk.inside(field):
                walk.annotations.record(field, modifiers.annotations)
                given = walk.expecting(value, field.type) if value else NULL
                walk.variables.initialise_field(field, written, given)

    on_constant_declaration = on_field_declaration


def _field_and_class_names(members: list[Node]) -> set[str]:
    names = set()
    for member in members:
        kind = member.type
        if kind in ("method_declaration", "constructor_declaration"):
            continue
        if kind in ("enum_body_declarations", "spread_parameter"):
            names |= _field_and_class_names(member.named_children)
        for holder in member.children_by_field_name("declarator") or [member]:
            names.add(text_of(holder.child_by_field_name("name")))
    return names
