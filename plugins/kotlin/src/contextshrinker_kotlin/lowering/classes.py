"""Kotlin's classes, interfaces, objects and aliases."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Arity,
    Declaration,
    Kind,
    NominalResolver,
    Op,
    Ref,
    Role,
    Trait,
    children,
    text_of,
)
from contextshrinker_kotlin.lowering.functions import Parameter, id_suffix, parameters_in
from contextshrinker_kotlin.lowering.types import part, written_type
from contextshrinker_kotlin.terms import (
    CALLABLE_MARK,
    DATA,
    FUNCTIONAL,
    OBJECT,
    companion_note,
    implied_note,
)

if TYPE_CHECKING:
    from contextshrinker_kotlin.lowering.file import KotlinFile

_BODIES = ("class_body", "enum_class_body")
_EXTENSIBLE = frozenset({"open", "abstract", "sealed"})


class Classes:
    def __init__(self, walk: KotlinFile) -> None:
        self.walk = walk

    def on_type_alias(self, node: Node) -> None:
        walk = self.walk
        if name := part(node, "identifier"):
            alias = walk.annotations.declare(Kind.ALIAS, name, node)
            with walk.inside(alias):
                alias.type_parameters = walk.types.parameters(node)
                alias.type = walk.visit(written_type(node))

    def on_class_declaration(self, node: Node) -> None:
        walk, owner = self.walk, self.walk.scope.declaration
        name = node.child_by_field_name("name")
        is_companion = node.type == "companion_object"
        at = name or part(node, "object")
        if at is None:
            return
        body, kind = part(node, *_BODIES), Kind.CLASS
        if part(node, "interface"):
            kind = Kind.INTERFACE
        elif "enum" in map(text_of, children(part(node, "modifiers"))):
            kind = Kind.ENUM
        declaration = walk.annotations.declare(
            kind, at, node, body, named=None if name else "Companion"
        )
        declared = walk.declared(declaration.id)
        declaration.flags += tuple([word for word in (OBJECT, FUNCTIONAL) if part(node, word)])
        if kind is not Kind.INTERFACE and _EXTENSIBLE.isdisjoint(declaration.flags):
            declaration.flags += (NominalResolver.FINAL,)
        if is_companion and owner:
            walk.facts.notes[companion_note(owner.id)] = walk.instance(declared)
        is_local = walk.control.is_in_block(node)
        if is_local:
            declaration.traits += (Trait.LOCAL,)
            walk.types.declare_local(declaration.name, declared)
        self._lower(declaration, at, node, sees_outer=is_local or "inner" in declaration.flags)

    on_object_declaration = on_companion_object = on_class_declaration

    def on_object_literal(self, node: Node) -> Ref:
        parents = children(part(node, "delegation_specifiers"))
        parent = text_of(parents[0]).partition("(")[0].partition("<")[0] if parents else ""
        return self._anonymous(node.children[0], node, parent.split(" ")[0].rpartition(".")[2])

    def _anonymous(self, at: Node, node: Node, parent: str, bases: tuple[Ref, ...] = ()) -> Ref:
        walk, body = self.walk, part(node, *_BODIES)
        declaration = walk.declare(
            Kind.CLASS, at, node, body, traits=[Trait.LOCAL], named=f"${parent}"
        )
        declaration.start_line, declaration.doc, declaration.bases = declaration.line, "", bases
        self._lower(declaration, at, node, sees_outer=True)
        return walk.unary(Op.THIS, walk.declared(declaration.id))

    def _lower(self, declaration: Declaration, name: Node, node: Node, *, sees_outer: bool) -> None:
        walk, outer_type = self.walk, self.walk.scope.enclosing_type
        with walk.inside(declaration) as scope:
            own_type = scope.enclosing_type
            if not sees_outer:
                scope.context = tuple([one for one in scope.context if not one.label])
            declaration.type_parameters = walk.types.parameters(node)
            this = walk.unary(Op.THIS, own_type)
            walk.add_receiver("", own_type)
            parameters = self._primary_constructor(declaration, name, node)
            # Its own members are not in scope for its parents, as they depend on those.
            scope.enclosing_type = outer_type
            calls = self._inherit(declaration, children(part(node, "delegation_specifiers")))
            scope.enclosing_type = own_type
            for parent, arguments, at in calls:
                walk.calls.record(Op.NEW, parent, children(arguments), at)
            walk.add_receiver(declaration.name, this)
            self._imply(declaration, this, parameters)
            self._members(children(part(node, *_BODIES)), parameters)

    def _members(self, members: list[Node], parameters: list[Parameter]) -> None:
        """Only initialisers see the parameters of the primary constructor."""
        walk = self.walk
        held = {p.name: walk.locals.pop(p.name, UNKNOWN) for p in parameters}
        plain = {p.name: held[p.name] for p in parameters if not part(p.node, "val", "var")}
        for member in members:
            if member.type in ("property_declaration", "anonymous_initializer"):
                with walk.scoped():
                    for name, value in plain.items():
                        walk.flow.let(name, value)
                    walk.visit(member)
            else:
                walk.visit(member)
            walk.flow.is_reachable = True

    def _primary_constructor(self, owner: Declaration, name: Node, node: Node) -> list[Parameter]:
        walk, header = self.walk, part(node, "primary_constructor")
        if header is None:
            return []
        parameters = parameters_in(part(header, "class_parameters"))
        constructor = walk.declare(Kind.CONSTRUCTOR, name, header, suffix=id_suffix(parameters))
        constructor.signature = owner.name + constructor.signature.partition("constructor")[2]
        keywords = walk.file.source[name.end_byte : header.end_byte].partition(b"constructor")[0]
        if keywords.rstrip().endswith(b"private"):  # a repair may have taken it out of the tree
            constructor.traits = (Trait.PRIVATE,)
        constructor.start_line, constructor.doc = constructor.line, ""
        with walk.inside(constructor):
            walk.each(part(header, "modifiers"))  # its annotations, such as `@Inject`
        signature = walk.functions.bind(constructor, parameters)
        constructor.type = walk.function(UNKNOWN, signature)
        for parameter in parameters:
            if part(parameter.node, "val", "var") and (at := part(parameter.node, "identifier")):
                field = walk.annotations.declare(Kind.FIELD, at, parameter.node)
                field.type = walk.plain(walk.locals[parameter.name])
        return parameters

    def _inherit(self, owner: Declaration, listed: list[Node]) -> list[tuple[Ref, Node, Node]]:
        """Record the parents, and give each call of a parent's constructor."""
        walk, calls = self.walk, []
        if owner.kind is Kind.ENUM:
            owner.bases = (walk.builtin("Enum"),)
        elif "annotation" in owner.flags:
            owner.bases = (walk.builtin("Annotation"),)
        for specifier in listed:
            written, rest = children(specifier)[-1], list[Node]()
            if written.type in ("constructor_invocation", "explicit_delegation"):
                written, *rest = children(written)
            if delegate := walk.reading.delegates.get(written.start_byte):
                rest.append(delegate)
            if written.type != "user_type":
                walk.visit(written)
                continue
            named, at, arguments = walk.types.named(written)
            owner.bases += (walk.instance(walk.use(Role.BASE, named, at), *arguments),)
            for given in rest:
                if given.type == "value_arguments":
                    calls.append((named, given, at))
                else:
                    walk.visit(given)
        return calls

    def _imply(self, owner: Declaration, this: Ref, parameters: list[Parameter]) -> None:
        """Note the members that the compiler adds to data classes and enums."""
        walk, implied = self.walk, {}
        anything = [(Arity.VARIADIC, UNKNOWN)]
        if DATA in owner.flags:
            implied["copy()"] = walk.function(this, anything)
            for number, parameter in enumerate(parameters, 1):
                held = walk.plain(walk.locals[parameter.name])
                implied[f"component{number}{CALLABLE_MARK}"] = walk.function(held)
        if owner.kind is Kind.ENUM:
            implied["entries"] = walk.builtin("List", this)
            implied["values()"] = walk.function(walk.builtin("Array", this))
            implied["valueOf()"] = walk.function(this, anything)
        for name, ref in implied.items():
            walk.facts.notes[implied_note(owner.id, name)] = ref

    def on_enum_entry(self, node: Node) -> None:
        walk, enum, name = self.walk, self.walk.scope.enclosing_type, part(node, "identifier")
        if name is None:
            return
        entry = walk.annotations.declare(Kind.FIELD, name, node, part(node, *_BODIES))
        entry.type, entry.traits = walk.instance(enum), (*entry.traits, Trait.STATIC)
        if arguments := part(node, "value_arguments"):
            walk.calls.record(Op.NEW, enum, children(arguments), name)
        if part(node, *_BODIES):
            self._anonymous(name, node, entry.name, (entry.type,))
