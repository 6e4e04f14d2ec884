"""C#'s types of every kind, with their fields and properties."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    Declaration,
    Kind,
    NominalResolver,
    Op,
    Role,
    Trait,
    children,
    text_of,
)
from contextshrinker_csharp.lowering.attributes import Modifiers
from contextshrinker_csharp.lowering.functions import id_suffix, parameters_in
from contextshrinker_csharp.lowering.statements import initial_value
from contextshrinker_csharp.terms import (
    CONVERTS,
    PARTIAL,
    TYPE_MARK,
    Custom,
    in_namespace,
    namespace_label,
    outwards,
    type_label,
)

if TYPE_CHECKING:
    from contextshrinker_csharp.lowering.file import CSharpFile

_KINDS = {
    "interface": Kind.INTERFACE,
    "struct": Kind.STRUCT,
    "enum": Kind.ENUM,
    "delegate": Kind.TYPE,
}


class Classes:
    def __init__(self, walk: CSharpFile) -> None:
        self.walk = walk

    def on_class_declaration(self, node: Node) -> None:
        walk, parts = self.walk, {part.type: part for part in node.children}
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        kind = next((kind for word, kind in _KINDS.items() if word in parts), Kind.CLASS)
        declaration = walk.attributes.declare(kind, name, node, body)
        self._label(declaration)
        if kind in (Kind.STRUCT, Kind.ENUM, Kind.TYPE) or "sealed" in Modifiers(node).keywords:
            declaration.flags += (NominalResolver.FINAL,)
        with walk.inside(declaration):
            walk.locals = {
                key: ref for key, ref in walk.locals.items() if str(key)[-2:] == TYPE_MARK
            }
            declaration.type_parameters = walk.types.parameters(node)
            listed = parts.get("parameter_list")
            if kind is Kind.TYPE:
                result = walk.types.written(node.child_by_field_name("type"))
                signature = walk.functions.bind(declaration, parameters_in(listed))
                declaration.type = walk.function(result, signature)
                return
            if listed:
                self._primary_constructor(name, listed, is_record="record" in parts)
            self._inherit(declaration, parts.get("base_list"))
            walk.visit(body)

    on_struct_declaration = on_interface_declaration = on_class_declaration
    on_record_declaration = on_enum_declaration = on_delegate_declaration = on_class_declaration

    def _label(self, declaration: Declaration) -> None:
        namespace = self.walk.namespace
        declaration.flags = (in_namespace(namespace), *declaration.flags)
        if not declaration.owner or PARTIAL in declaration.flags:
            declaration.labels = (type_label(declaration.qualified_name),)
        if not declaration.owner:
            declaration.labels += tuple(map(namespace_label, outwards(namespace)[:-1]))

    def _primary_constructor(self, name: Node, listed: Node, *, is_record: bool) -> None:
        """A class's parameters are variables in all its members. A record's are its fields."""
        walk, parameters = self.walk, parameters_in(listed)
        constructor = walk.declare(Kind.CONSTRUCTOR, name, listed, suffix=id_suffix(parameters))
        constructor.signature = constructor.name + constructor.signature
        constructor.start_line, constructor.doc = constructor.line, ""
        constructor.type = walk.function(0, walk.functions.bind(constructor, parameters))
        for parameter in parameters if is_record else ():
            held = walk.declare(Kind.FIELD, parameter.name, parameter.node)
            held.type, held.start_line, held.doc = walk.locals.pop(held.name, 0), held.line, ""

    def _inherit(self, declaration: Declaration, listed: Node | None) -> None:
        walk, parent = self.walk, None
        if declaration.kind is Kind.ENUM:
            declaration.bases = (walk.builtin("Enum"),)
            return
        for part in children(listed):
            if part.type != "argument_list":
                # The class's own members are not in scope here, and depend on its parents.
                own = walk.scope.enclosing_type
                walk.scope.enclosing_type = (
                    walk.scope.outer.enclosing_type if walk.scope.outer else 0
                )
                named, parent, arguments = walk.types.named(part)
                walk.scope.enclosing_type = own
                declaration.bases += (
                    walk.instance(walk.use(Role.BASE, named, parent), *arguments),
                )
            elif parent:
                base = walk.add(Op.CUSTOM, Custom.BASE, (walk.calls.this(),))
                walk.calls.record(Op.NEW, base, part, parent)
        if PARTIAL in declaration.flags and not declaration.bases:
            declaration.bases = (walk.builtin("Object"),)  # another part may name its parents

    def on_enum_member_declaration(self, node: Node) -> None:
        walk = self.walk
        if name := node.child_by_field_name("name"):
            constant = walk.attributes.declare(Kind.FIELD, name, node)
            constant.type = walk.instance(walk.scope.enclosing_type)
            constant.traits += (Trait.STATIC,)
            with walk.inside(constant):
                walk.field(node, "value")

    def on_field_declaration(self, node: Node) -> None:
        walk = self.walk
        written, *declarators = children(children(node)[-1])
        for declarator in declarators:
            value = initial_value(declarator)
            field = walk.attributes.declare(Kind.FIELD, children(declarator)[0], node, value=value)
            with walk.inside(field):
                held = walk.types.written(written)
                field.type = walk.statements.given(held, walk.expecting(value, held))

    on_event_field_declaration = on_field_declaration

    def on_property_declaration(self, node: Node) -> None:
        walk, name = self.walk, node.child_by_field_name("name")
        accessors, value = node.child_by_field_name("accessors"), node.child_by_field_name("value")
        if name is None:
            return
        is_computed = value is not None and value.type == "arrow_expression_clause"
        has_body = is_computed or any(a.child_by_field_name("body") for a in children(accessors))
        body = (accessors or value) if has_body else value
        declaration = walk.attributes.declare(Kind.PROPERTY, name, node, body)
        with walk.inside(declaration) as scope:
            walk.functions.note_interface(declaration, node)
            held = declaration.type = walk.types.written(node.child_by_field_name("type"))
            scope.result = walk.locals["value"] = walk.locals["field"] = held
            walk.visit(value if is_computed else accessors)
        if value and not is_computed:
            walk.expecting(value, held)

    on_event_declaration = on_property_declaration

    def on_conversion_operator_declaration(self, node: Node) -> None:
        walk, owner = self.walk, self.walk.scope.declaration
        if owner and any(part.type == "implicit" for part in node.children):
            owner.flags += (CONVERTS,)
        if written := node.child_by_field_name("type"):
            walk.functions.define_unnamed(node, written, f"operator {text_of(written)}")
