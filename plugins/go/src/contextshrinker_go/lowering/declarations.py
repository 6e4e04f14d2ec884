"""Go's declarations of types, with their fields and an interface's methods."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Declaration,
    Kind,
    Ref,
    Role,
    Trait,
    children,
    first,
    text_of,
)
from contextshrinker_go.lowering.types import base_name, last_name
from contextshrinker_go.terms import INTERFACE, inline_interface, is_exported

if TYPE_CHECKING:
    from contextshrinker_go.lowering.file import GoFile

_KINDS = {"struct_type": Kind.STRUCT, "interface_type": Kind.INTERFACE}


class TypeDeclarations:
    def __init__(self, walk: GoFile) -> None:
        self.walk = walk

    def on_type_spec(self, node: Node) -> None:
        walk = self.walk
        name, meaning = node.child_by_field_name("name"), node.child_by_field_name("type")
        if name is None or meaning is None:
            return
        kind, body = Kind.TYPE, None
        if node.type == "type_alias":
            kind = Kind.ALIAS
        elif meaning.type in _KINDS:
            kind, body = _KINDS[meaning.type], meaning.child(1)
        declaration = walk.declare(kind, name, node, body, traits=walk.traits(name))
        declaration.signature = f"type {declaration.signature}"
        if walk.in_body:
            walk.types.declare_local(declaration)
        with walk.inside(declaration):
            listed = node.child_by_field_name("type_parameters")
            declaration.type_parameters = walk.types.parameters(listed)
            self._define(declaration, meaning)

    on_type_alias = on_type_spec

    def _define(self, declaration: Declaration, meaning: Node) -> None:
        if declaration.kind is Kind.STRUCT:
            self._fields(meaning, declaration)
        elif declaration.kind is Kind.INTERFACE:
            methods, _ = self._methods(meaning, declaration)
            declaration.labels = (INTERFACE + (methods[0].name if methods else ""),)
        elif declaration.kind is Kind.ALIAS:
            declaration.type = self.walk.visit(meaning)
        else:
            declaration.bases = (self.walk.visit(meaning),)
            name, _ = base_name(meaning)
            if name and is_exported(text_of(last_name(name))):
                declaration.labels = (INTERFACE,)  # it is one if what it is defined as is

    def on_struct_type(self, node: Node) -> Ref:
        fields, embedded = self._fields(node, None)
        return self.walk.both([self.walk.record(fields), *embedded])

    def on_interface_type(self, node: Node) -> Ref:
        walk = self.walk
        methods, embedded = self._methods(node, None)
        if not methods:
            return walk.both(embedded)
        record = walk.record({method.name: walk.declared(method.id) for method in methods})
        methods[0].labels = (INTERFACE + methods[0].name,)
        walk.facts.notes[inline_interface(methods[0].id)] = record
        return walk.both([record, *embedded])

    def _fields(self, node: Node, owner: Declaration | None) -> tuple[dict[str, Ref], list[Ref]]:
        """What a struct's fields hold, and what it embeds."""
        walk, fields, embedded = self.walk, {}, []
        for field in children(first(node)):
            written, names = field.child_by_field_name("type"), field.children_by_field_name("name")
            held = walk.visit(written)
            if not names and (name := base_name(written)[0]):
                names = [last_name(name)]
                embedded.append(self._embed(held, name, owner))
            for name in names:
                fields[text_of(name)] = held
                if owner:
                    self._declare_field(name, field).type = held
        return fields, embedded

    def _declare_field(self, name: Node, field: Node) -> Declaration:
        traits = [trait for trait in self.walk.traits(name) if trait is not Trait.LOCAL]
        tag = field.child_by_field_name("tag")
        return self.walk.declare(Kind.FIELD, name, field, tag, traits=traits)

    def _methods(
        self, node: Node, owner: Declaration | None
    ) -> tuple[list[Declaration], list[Ref]]:
        """An interface's methods, and what it embeds."""
        walk, methods, embedded = self.walk, [], []
        traits = [Trait.ABSTRACT]
        if owner is None:
            traits.append(Trait.LOCAL)
        for element in children(node):
            if name := element.child_by_field_name("name"):
                methods.append(walk.declare(Kind.METHOD, name, element, traits=traits))
                with walk.inside(methods[-1]):
                    methods[-1].flags = tuple(walk.types.pointer_flags(element))
                    methods[-1].type = walk.functions.signature(element)
            elif element.named_child_count == 1:
                embedded.append(self._embed(walk.visit(element), base_name(element)[0], owner))
            else:
                embedded.append(walk.visit(element))
                if owner:  # a union of types, which only constrains a type variable
                    owner.bases += (UNKNOWN,)
        return methods, embedded

    def _embed(self, held: Ref, name: Node | None, owner: Declaration | None) -> Ref:
        if owner:
            owner.bases += (held,)
            if name:
                self.walk.use(Role.BASE, self.walk.types.named(name), last_name(name))
        return held
