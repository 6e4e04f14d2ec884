"""Classes, structs, unions and enums."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Declaration, Kind, Ref, Role, children, text_of
from contextshrinker_cpp.lowering.names import TEMPLATES, last_name, spelt, steps
from contextshrinker_cpp.terms import TYPE, joined, outside_label, qualifier_note, specialised_label

if TYPE_CHECKING:
    from contextshrinker_cpp.lowering.file import CppFile

_KINDS = {"class_specifier": Kind.CLASS, "enum_specifier": Kind.ENUM}
_BASES = ("type_identifier", "template_type", "qualified_identifier")


def typedef_name(specifier: Node) -> Node | None:
    """The name that a `typedef` gives to a type which has none."""
    parent = specifier.parent
    if parent is None or parent.type != "type_definition":
        return None
    name = parent.child_by_field_name("declarator")
    return name if name and name.type == "type_identifier" else None


class Classes:
    def __init__(self, walk: CppFile) -> None:
        self.walk = walk

    def on_struct_specifier(self, node: Node) -> Ref:
        walk = self.walk
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if body is None:
            return walk.types.on_type_identifier(name) if name else UNKNOWN
        name = name or typedef_name(node)
        if name is None:
            return self._nameless(node, body)
        declared = self._declare(node, name, body)
        own = walk.instance(walk.declared(declared.id), *declared.type_parameters)
        if declared.kind is Kind.ENUM:
            is_scoped = node.children[1].type in ("class", "struct")
            self._enumerators(body, own, declared, is_scoped)
            return own
        inner = walk.place._replace(
            scope=declared.labels[0], qualifier=UNKNOWN, this=own, in_class=True, in_body=False
        )
        with walk.inside(declared):
            with walk.at(walk.place._replace(qualifier=walk.names.qualifier(name))):
                self._bases(declared, node)
            with walk.at(inner):
                walk.visit(body)
        return own

    on_class_specifier = on_union_specifier = on_enum_specifier = on_struct_specifier

    def _declare(self, node: Node, name: Node, body: Node) -> Declaration:
        walk, (*scopes, simple) = self.walk, steps(name)
        variables, template = walk.types.take_template()
        declared = walk.declare(
            _KINDS.get(node.type, Kind.STRUCT),
            last_name(name),
            node,
            body,
            owner=".".join(scopes) or None,
            head=template,
            top=template,
        )
        declared.type_parameters = variables
        if walk.place.in_body:
            walk.flow.let(simple + TYPE, walk.declared(declared.id))
            walk.names.label(declared, f"({declared.id})")
        elif (name.named_children[-1] if scopes else name).type in TEMPLATES:
            walk.names.label(declared, f"({declared.id})")
            declared.labels += (specialised_label(simple),)
        else:
            walk.names.label(declared, joined("::".join(scopes), simple))
        if scopes:
            declared.labels += (outside_label(scopes[-1], simple),)
            walk.facts.notes[qualifier_note(declared.id)] = walk.names.qualifier(name)
        return declared

    def _bases(self, declared: Declaration, node: Node) -> None:
        walk = self.walk
        for clause in node.named_children:
            for base in children(clause) if clause.type == "base_class_clause" else ():
                if base.type in _BASES:
                    named = walk.use(Role.BASE, walk.names.named(base, TYPE), last_name(base))
                    declared.bases += (walk.instance(named, *walk.types.arguments(base)),)

    def _nameless(self, node: Node, body: Node) -> Ref:
        """Its members count as those of the class around it."""
        walk = self.walk
        if node.type == "enum_specifier":
            self._enumerators(body, walk.types.primitive("int"), None, is_scoped=False)
            return walk.types.primitive("int")
        if walk.place.in_class:
            walk.visit(body)
            return walk.place.this
        with walk.scoped(), walk.at(walk.place._replace(in_body=True)):
            walk.visit(body)
        return UNKNOWN

    def _enumerators(
        self, body: Node, value: Ref, enum: Declaration | None, is_scoped: bool
    ) -> None:
        """Those of a plain enum are members of the scope around it."""
        walk = self.walk
        for node in children(body):
            name = node.child_by_field_name("name")
            if node.type != "enumerator" or name is None:
                if node.type.startswith("preproc"):
                    self._enumerators(node, value, enum, is_scoped)
                continue
            walk.field(node, "value")
            if walk.place.in_body and not is_scoped:
                walk.flow.let(text_of(name), value)
                continue
            is_inside = enum is not None and (is_scoped or not walk.place.in_class)
            kind = Kind.FIELD if is_inside or walk.place.in_class else Kind.VARIABLE
            constant = walk.declare(kind, name, node, owner=enum.id if enum and is_inside else None)
            constant.type = value
            if not (is_scoped or walk.place.in_class):
                walk.names.label(constant, spelt(name))
