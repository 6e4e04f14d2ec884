"""PHP's classes, interfaces, traits and enums, with their properties and constants."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    Declaration,
    Kind,
    Ref,
    Role,
    Trait,
    children,
    text_of,
)
from contextshrinker_php.lowering.names import CONSTANT, NAMES
from contextshrinker_php.lowering.phpdoc import Doc, Tag
from contextshrinker_php.resolver import PARENT

if TYPE_CHECKING:
    from contextshrinker_php.lowering.file import PhpFile

_KINDS = {"interface_declaration": Kind.INTERFACE, "enum_declaration": Kind.ENUM}
_INHERITING = ("use_declaration", "base_clause", "class_interface_clause")
_DOCUMENTED_METHOD = re.compile(r"(static\s+)?(?:(\S.*?)\s+)??(\w+)\s*\(")


class Classes:
    def __init__(self, walk: PhpFile) -> None:
        self.walk = walk

    def on_class_declaration(self, node: Node) -> Ref:
        walk, doc = self.walk, Doc.above(self.walk, node)
        *head, body = children(node)
        if name := node.child_by_field_name("name"):
            declaration = walk.functions.declare(_KINDS.get(node.type, Kind.CLASS), name, node)
        else:
            declaration = walk.declare(Kind.CLASS, node, node, body, named="$class")
        for part in head:
            if part.type == "arguments":
                walk.visit(part)
        with walk.inside(declaration) as scope:
            declaration.type_parameters = doc.declare_templates()
            for clause in [*children(body), *head]:  # a trait's method hides the parent's
                if clause.type in _INHERITING:
                    self._inherit(declaration, clause, doc)
            if declaration.kind is Kind.ENUM:
                declaration.bases += (walk.builtin("backedenum"),)
            walk.visit(body)
            for tag in doc.tags("property", "method"):
                self._documented_member(doc, tag)
        return walk.instance(scope.enclosing_type)

    on_interface_declaration = on_trait_declaration = on_class_declaration
    on_enum_declaration = on_anonymous_class = on_class_declaration

    def _inherit(self, declaration: Declaration, clause: Node, doc: Doc) -> None:
        walk = self.walk
        if clause.type == "use_declaration":
            doc = Doc.above(walk, clause)
        generics = [doc.read(tag.text)[0] for tag in doc.tags("extends", "implements", "use")]
        for name in children(clause):
            if name.type in NAMES:
                parent = walk.use(Role.BASE, walk.names.resolve(text_of(name)), name)
                applied = [ref for ref in generics if walk.table[ref][2][:1] == (parent,)]
                declaration.bases += (next(iter(applied), walk.instance(parent)),)
                if clause.type == "base_clause":
                    walk.facts.notes[PARENT + declaration.id] = declaration.bases[-1]

    def _documented_member(self, doc: Doc, tag: Tag) -> None:
        """Declare a member that `__get` or `__call` provides."""
        walk, traits = self.walk, []
        if tag.name == "property":
            kind, (name, value) = Kind.FIELD, doc.variable(tag)
        elif found := _DOCUMENTED_METHOD.match(tag.text):
            result = doc.read(found[2] or found[1] or "")[0]
            kind, name, value = Kind.METHOD, found[3], walk.function(result)
            traits.append(Trait.ABSTRACT)
        else:
            return
        if name and doc.comment and not walk.is_declared(f"{walk.scope.id}.{name}"):
            member = walk.declare(kind, doc.comment, doc.comment, named=name, traits=traits)
            member.start_line = member.line = member.end_line = tag.line
            member.signature, member.doc, member.type = f"@{tag.name} {tag.text[:200]}", "", value

    def on_use_declaration(self, node: Node) -> None:
        for rules in children(node):
            if rules.type == "use_list":
                self.walk.each(rules)

    def on_use_instead_of_clause(self, node: Node) -> None:
        """`A::run insteadof B` and `A::run as go` each give the class a name for `A::run`."""
        walk, user = self.walk, self.walk.scope.declaration
        method, *_, name = children(node)
        if node.type == "use_instead_of_clause":
            name = children(method)[-1]
        if name.type != "name" or user is None:
            return
        alias = walk.declare(Kind.VARIABLE, name, node)
        if method.type == "name":
            alias.type = walk.member(walk.both(user.bases), text_of(method))
        else:
            alias.type = walk.visit(method)

    on_use_as_clause = on_use_instead_of_clause

    def on_property_declaration(self, node: Node) -> None:
        documented = Doc.above(self.walk, node).type("var")
        for element in children(node):
            if element.type == "property_element":
                default = element.child_by_field_name("default_value")
                self.property(element.named_children[0], node, default, documented)

    def property(self, name: Node, node: Node, default: Node | None, documented: Ref) -> None:
        """Declare a property. One with hooks runs code when it is read or written."""
        walk, hooks = self.walk, node.named_children[-1]
        has_hooks = hooks.type == "property_hook_list"
        kind = Kind.PROPERTY if has_hooks else Kind.FIELD
        field = walk.functions.declare(kind, name, node, value=hooks if has_hooks else default)
        with walk.inside(field):
            given, written = walk.visit(default), walk.field(node, "type")
            written = documented or written
            field.type = walk.initialised(written, given)
            if not written and node.child_by_field_name("type") is None:
                field.type = given or NULL
                walk.variables.untyped_fields[field.id] = field
            for hook in children(hooks) if has_hooks else ():
                walk.locals = {"$this": walk.this(), "$value": written}
                walk.functions.lower(hook, field, Doc(walk, None))

    def on_const_declaration(self, node: Node) -> None:
        walk = self.walk
        kind = Kind.FIELD if walk.scope.enclosing_type else Kind.VARIABLE
        for element in children(node):
            if element.type == "const_element":
                name, value = children(element)
                constant = walk.functions.declare(kind, name, node, CONSTANT, value)
                with walk.inside(constant):
                    constant.type = walk.initialised(walk.field(node, "type"), walk.visit(value))

    def on_enum_case(self, node: Node) -> None:
        walk = self.walk
        case = walk.functions.declare(Kind.FIELD, node.children_by_field_name("name")[0], node)
        case.type = walk.initialised(
            walk.instance(walk.scope.enclosing_type), walk.field(node, "value")
        )
