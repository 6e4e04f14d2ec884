"""Classes, interfaces, type aliases, enums and namespaces."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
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
from contextshrinker_js_ts.lowering.syntax import FUNCTIONS, TYPE_MARK, key_of, modifiers, unwrap

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_TRAITS = {"static": Trait.STATIC, "private": Trait.PRIVATE, "abstract": Trait.ABSTRACT}
_FIELD_MAKERS = frozenset({"public", "protected", "private", "readonly"})
_NAMED_PARENTS = (Op.NAME, Op.MEMBER, Op.DECLARED, Op.MODULE)


class Classes:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk
        self._first_of_name: dict[tuple[str, str], Declaration] = {}  # by owner and name

    def on_class_declaration(self, node: Node) -> None:
        if declaration := self._walk.statements.hoisted(node):
            self.lower(node, declaration)

    on_abstract_class_declaration = on_class_declaration

    def on_class(self, node: Node) -> Ref:
        walk, name = self._walk, node.child_by_field_name("name")
        body, named = node.child_by_field_name("body"), text_of(name) or "$class"
        declaration = walk.declare(
            Kind.CLASS, name or node, node, body, traits=[Trait.LOCAL], named=named
        )
        self.lower(node, declaration)
        return walk.declared(declaration.id)

    def lower(self, node: Node, declaration: Declaration) -> None:
        walk = self._walk
        own = walk.declared(declaration.id)
        with walk.inside(declaration) as scope:
            walk.calls.decorate(declaration, decorators_of(node))
            scope.context = walk.unary(Op.THIS, own)
            if node.type == "class" and (name := text_of(node.child_by_field_name("name"))):
                walk.locals[name] = walk.locals[name + TYPE_MARK] = own
            declaration.type_parameters = walk.types.parameters(node)
            for heritage in node.named_children:
                if heritage.type == "class_heritage":
                    for clause in children(heritage):
                        self._inherit(declaration, clause)
            self._merge(declaration)
            walk.locals["super"] = walk.unary(Op.SUPER, own)
            self._members(node.child_by_field_name("body"), own)

    # Parents

    def _inherit(self, declaration: Declaration, clause: Node) -> None:
        walk = self._walk
        if clause.type == "extends_clause":
            declaration.bases += (self._superclass(declaration, clause),)
            return
        for written in children(clause):
            parent = walk.use(Role.BASE, *walk.types.reference(written))
            declaration.bases += (walk.instance(parent, *walk.types.arguments(written)),)

    def _superclass(self, declaration: Declaration, clause: Node) -> Ref:
        """A class extends a value, which may be any expression that can be constructed."""
        walk, written = self._walk, first(clause)
        if written is None:
            return UNKNOWN
        parent, at = walk.expressions.reference(written)
        parent = walk.plain(parent)
        if walk.op_of(parent) in _NAMED_PARENTS:
            walk.use(Role.BASE, parent, at)
        elif walk.op_of(parent) == Op.TYPE_VARIABLE:  # a mixin: each use gives its base
            declaration.type_parameters += (parent,)
        if arguments := walk.types.arguments(clause):
            parent = walk.add(Op.APPLY, "", (parent, *arguments))
        return walk.unary(Op.NEW, parent)

    def _merge(self, declaration: Declaration) -> None:
        """A second interface of a name adds to the first, and any interface to its class."""
        walk = self._walk
        main = self._first_of_name.setdefault((declaration.owner, declaration.name), declaration)
        if main is declaration or Trait.LOCAL in declaration.traits:
            return
        extra = declaration
        if declaration.kind == Kind.CLASS:
            main, extra = extra, main
        main.bases += (walk.instance(walk.declared(extra.id), *main.type_parameters),)

    # Members

    def _members(self, body: Node | None, own: Ref) -> None:
        walk = self._walk
        overloaded: Declaration | None = None
        above: list[Node] = []  # the grammar puts a method's decorators beside it, not in it
        for member in children(body):
            if member.type == "decorator":
                above.append(member)
                continue
            keywords, name = modifiers(member), member.child_by_field_name("name")
            walk.locals["this"] = own if "static" in keywords else walk.scope.context
            decorators, above = above + member.children_by_field_name("decorator"), []
            if name is None:
                walk.visit(member)
                continue
            traits = [trait for keyword, trait in _TRAITS.items() if keyword in keywords]
            if name.type == "private_property_identifier":
                traits.append(Trait.PRIVATE)
            if decorators:
                traits.append(Trait.ENTRY)
            if member.type in _METHODS:
                top = next(iter(decorators), None)
                declaration = self._method(member, name, traits, top, overloaded)
                overloaded = None if member.type == "method_definition" else declaration
            else:
                declaration = self._field(member, name, traits)
            if decorators:
                with walk.inside(declaration):
                    walk.calls.decorate(declaration, decorators)

    def _method(
        self,
        node: Node,
        name: Node,
        traits: list[Trait],
        top: Node | None,
        overloaded: Declaration | None,
    ) -> Declaration:
        walk = self._walk
        if overloaded and overloaded.name == key_of(name) and overloaded.kind != Kind.PROPERTY:
            method = overloaded
            walk.extend(method, name, node, node.child_by_field_name("body"))
        else:
            method = walk.functions.declare_method(name, node, node, traits, top=top)
            if method.name == "constructor":
                method.kind = Kind.CONSTRUCTOR
        walk.functions.define(method, node, this=walk.locals["this"])
        return method

    def _field(self, node: Node, name: Node, traits: list[Trait]) -> Declaration:
        walk, initialiser = self._walk, node.child_by_field_name("value")
        value = unwrap(initialiser)
        if value is not None and value.type in FUNCTIONS:
            method = walk.functions.declare_method(name, node, value, traits)
            walk.functions.define(method, value, walk.field(node, "type"), walk.locals["this"])
            return method
        field = walk.declare(
            Kind.FIELD, name, node, traits=traits, named=key_of(name), value=initialiser
        )
        walk.variables.initialise(field, node, walk.field(node, "type"))
        return field

    def declare_parameter_fields(self, node: Node, constructor: Declaration) -> None:
        """`constructor(private db: Db)` declares a field."""
        walk, owner = self._walk, constructor.owner
        for parameter in children(node.child_by_field_name("parameters")):
            name, keywords = parameter.child_by_field_name("pattern"), modifiers(parameter)
            if name is None or keywords.isdisjoint(_FIELD_MAKERS):
                continue
            if not walk.is_declared(f"{owner}.{text_of(name)}"):
                field = walk.declare(Kind.FIELD, name, parameter, owner=owner)
                field.type = walk.locals.get(field.name, UNKNOWN)
                walk.assigned(walk.declared(field.id), field.type)
                if "private" in keywords:
                    field.traits += (Trait.PRIVATE,)

    # Other types

    def on_interface_declaration(self, node: Node) -> None:
        walk, declaration = self._walk, self._walk.statements.hoisted(node)
        if declaration is None:
            return
        with walk.inside(declaration) as scope:
            scope.context = walk.unary(Op.THIS, walk.declared(declaration.id))
            declaration.type_parameters = walk.types.parameters(node)
            body = node.child_by_field_name("body")
            if nameless := walk.types.members(body, is_interface=True):
                declaration.bases += (walk.record(nameless),)
            for clause in node.named_children:
                if clause.type == "extends_type_clause":
                    self._inherit(declaration, clause)
            self._merge(declaration)

    def on_type_alias_declaration(self, node: Node) -> None:
        walk = self._walk
        if declaration := walk.statements.hoisted(node):
            with walk.inside(declaration):
                declaration.type_parameters = walk.types.parameters(node)
                declaration.type = walk.field(node, "value")

    def on_enum_declaration(self, node: Node) -> None:
        walk = self._walk
        if declaration := walk.statements.hoisted(node):
            with walk.inside(declaration):
                for member in children(node.child_by_field_name("body")):
                    name = member.child_by_field_name("name") or member
                    constant = walk.declare(Kind.FIELD, name, member, named=key_of(name))
                    constant.type = walk.field(member, "value")

    def on_internal_module(self, node: Node) -> None:
        walk = self._walk
        if declaration := walk.statements.hoisted(node):
            with walk.inside(declaration):
                walk.statements.sequence(children(node.child_by_field_name("body")))


def decorators_of(node: Node) -> list[Node]:
    """A class's decorators. Those before `export` belong to that statement in the grammar."""
    decorators = node.children_by_field_name("decorator")
    if node.parent and node.parent.type == "export_statement":
        return node.parent.children_by_field_name("decorator") + decorators
    return decorators
