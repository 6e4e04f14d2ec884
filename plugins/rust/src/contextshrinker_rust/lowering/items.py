"""Modules, types and constants."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    TYPE_KINDS,
    UNKNOWN,
    Arity,
    Declaration,
    Kind,
    Op,
    Ref,
    Role,
    Trait,
    children,
    text_of,
)
from contextshrinker_rust.lowering.attributes import limits_to_tests, marks_a_test, module_paths
from contextshrinker_rust.lowering.paths import is_public, last_name, name_of
from contextshrinker_rust.terms import TYPE, Flag, alias_label, module_label

if TYPE_CHECKING:
    from contextshrinker_rust.lowering.file import RustFile

_OWNS_ITS_FOLDER = ("mod.rs", "lib.rs", "main.rs")


class Items:
    def __init__(self, walk: RustFile) -> None:
        self.walk = walk
        self._fields: list[Ref] = []  # of the struct or the variant that is being visited

    def declare(
        self, kind: Kind, node: Node, *, owner: str | None = None, is_member: bool = False
    ) -> Declaration:
        """Declare an item, with what its visibility, its attributes and its place say."""
        walk, attributes = self.walk, self.walk.attributes
        name = node.child_by_field_name("name") or node
        traits = []
        if walk.scope.context or limits_to_tests(attributes) or marks_a_test(attributes):
            traits.append(Trait.TEST_CODE)
        if text_of(node.named_children[0]) != "pub":
            traits.append(Trait.PRIVATE)
        is_local = walk.paths.in_block and not is_member
        if is_local:
            traits.append(Trait.LOCAL)
        item = walk.declare(
            kind,
            name,
            node,
            node.child_by_field_name("body"),
            traits=traits,
            owner=owner,
            named=name_of(name),
            value=node.child_by_field_name("value"),
            top=attributes[0] if attributes else None,
        )
        if not is_public(node):
            item.flags = (Flag.HIDDEN,)
        if is_local:
            is_type = kind in TYPE_KINDS or kind is Kind.NAMESPACE
            walk.paths.bind(item.name + (TYPE if is_type else ""), walk.declared(item.id))
        return item

    @contextmanager
    def inside(self, item: Declaration) -> Iterator[None]:
        with self.walk.inside(item) as scope:
            scope.context = Trait.TEST_CODE in item.traits
            yield

    def on_mod_item(self, node: Node) -> None:
        walk, body = self.walk, node.child_by_field_name("body")
        written = module_paths(walk.attributes)
        module = self.declare(Kind.NAMESPACE, node)
        if body:
            with self.inside(module), walk.paths.within(module.id):
                walk.visit(body)
            return
        choices = [self._files(path) for path in written] or [
            self._files(f"{module.name}.rs", f"{module.name}/mod.rs", is_usual=True)
        ]
        files = [walk.module("\n".join(["mod", *paths])) for paths in choices]
        module.type = walk.either([walk.use(Role.TYPE_IMPORT, file, node) for file in files])
        module.labels = tuple(dict.fromkeys([module_label(p) for ps in choices for p in ps]))

    def _files(self, *endings: str, is_usual: bool = False) -> list[str]:
        """Where a module's file may be. Any file may be a crate's root, which owns its folder."""
        path, inline = self.walk.file.path, self.walk.paths.scopes[-1]
        folder, name = posixpath.split(path)
        homes = [folder]
        if name not in _OWNS_ITS_FOLDER and (is_usual or inline):
            homes.insert(0, path.removesuffix(".rs"))
        steps = [step.partition("#")[0] for step in inline.split(".")]
        joined = [posixpath.join(home, *steps, ending) for home in homes for ending in endings]
        return list(map(posixpath.normpath, joined))

    # Types

    def on_struct_item(self, node: Node) -> None:
        struct = self.declare(Kind.STRUCT, node)
        with self.inside(struct):
            own = self._own_type(struct, node)
            struct.type = self._shape(node, own, struct.type_parameters)

    on_union_item = on_struct_item

    def on_enum_item(self, node: Node) -> None:
        enum = self.declare(Kind.ENUM, node)
        with self.inside(enum):
            self._own_type(enum, node)
            self.walk.field(node, "body")

    def _own_type(self, item: Declaration, node: Node) -> Ref:
        walk = self.walk
        item.type_parameters = walk.types.generics(node)
        own = walk.instance(walk.declared(item.id), *item.type_parameters)
        walk.locals["Self" + TYPE] = own
        return own

    def on_enum_variant(self, node: Node) -> None:
        walk, enum = self.walk, self.walk.scope.declaration
        variant = self.declare(Kind.FIELD, node, is_member=True)
        with self.inside(variant):
            walk.field(node, "value")
            if enum and node.child_by_field_name("body"):
                own = walk.locals.get("Self" + TYPE, UNKNOWN)
                variant.type = self._shape(node, own, enum.type_parameters)
            elif enum:
                variant.type = walk.instance(walk.declared(enum.id))

    def _shape(self, node: Node, own: Ref, variables: Sequence[Ref]) -> Ref:
        """A struct or a variant, as a function of its fields."""
        walk, body = self.walk, node.child_by_field_name("body")
        outer, self._fields = self._fields, []
        if body and body.type == "ordered_field_declaration_list":
            types = body.children_by_field_name("type")
            self._fields = [walk.named(str(n), walk.visit(t)) for n, t in enumerate(types)]
        else:
            walk.visit(body)
        fields, self._fields = self._fields, outer
        return walk.function(own, [(Arity.OPTIONAL, field) for field in fields], variables)

    def on_field_declaration(self, node: Node) -> None:
        field = self.declare(Kind.FIELD, node, is_member=True)
        field.type = self.walk.field(node, "type")
        self._fields.append(self.walk.named(field.name, field.type))

    def on_trait_item(self, node: Node) -> None:
        walk, body = self.walk, node.child_by_field_name("body")
        trait = self.declare(Kind.INTERFACE, node)
        with self.inside(trait):
            walk.locals["Self" + TYPE] = walk.unary(Op.THIS, walk.declared(trait.id))
            trait.type_parameters = walk.types.generics(node)
            for member in children(body):
                if member.type == "associated_type":
                    name = text_of(member.child_by_field_name("name"))
                    bounds = member.child_by_field_name("bounds")
                    trait.type_parameters += (walk.types.variable(name, bounds, is_defaulted=True),)
            for parent in children(node.child_by_field_name("bounds")):
                self._inherit(trait, parent)
            with walk.functions.members_of(None):
                walk.visit(body)

    def _inherit(self, trait: Declaration, parent: Node) -> None:
        walk = self.walk
        if value := walk.visit(parent):
            trait.bases += (value,)
            named = parent.named_children[0] if parent.type == "generic_type" else parent
            if named.type.endswith("type_identifier"):
                walk.use(Role.BASE, walk.paths.path(named, TYPE), last_name(named))

    def on_associated_type(self, node: Node) -> None:
        self.declare(Kind.ALIAS, node, is_member=True)

    def on_type_item(self, node: Node) -> None:
        walk, written = self.walk, node.child_by_field_name("type")
        alias = walk.functions.declare(Kind.ALIAS, node)
        with self.inside(alias), walk.functions.outside():
            alias.type_parameters = walk.types.generics(node)
            alias.type = walk.visit(written)
        if written and not walk.functions.in_members:
            alias.labels = (alias_label(name_of(last_name(written))),)

    def on_const_item(self, node: Node) -> None:
        walk = self.walk
        constant = walk.functions.declare(Kind.VARIABLE, node)
        with self.inside(constant), walk.functions.outside():
            constant.type = walk.initialised(walk.field(node, "type"), walk.field(node, "value"))

    on_static_item = on_const_item
