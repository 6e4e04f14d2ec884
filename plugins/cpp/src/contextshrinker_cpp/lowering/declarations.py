"""Variables, fields, prototypes and type aliases, which share one syntax."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Kind, Op, Ref, Trait, children, text_of
from contextshrinker_cpp.grammars import grammar_for
from contextshrinker_cpp.lowering.functions import specifiers
from contextshrinker_cpp.lowering.names import last_name, steps
from contextshrinker_cpp.lowering.types import Declarator
from contextshrinker_cpp.terms import TYPE, Custom, Flag

if TYPE_CHECKING:
    from contextshrinker_cpp.lowering.file import CppFile

_NAMED_TYPES = ("type_identifier", "qualified_identifier", "template_type")


def _is_reference(declarator: Node) -> bool:
    return text_of(declarator).startswith("&")


class Declarations:
    def __init__(self, walk: CppFile) -> None:
        self.walk = walk

    def on_declaration(self, node: Node) -> None:
        walk, written = self.walk, node.child_by_field_name("type")
        declarators = node.children_by_field_name("declarator")
        if not declarators and written and not written.child_by_field_name("body"):
            return  # a forward declaration
        base = walk.types.of(written)
        for outer in declarators:
            declarator = walk.types.declarator(outer, base)
            if declarator.name is None:
                continue
            if declarator.function and not self._is_construction(node, declarator.function):
                walk.functions.declare(node, declarator)
            elif walk.place.in_body:
                self._bind(declarator.name, self._held(node, outer, declarator), node)
            else:
                self._declare(node, outer, declarator, declarator.name)

    on_field_declaration = on_declaration

    def _is_construction(self, node: Node, function: Node) -> bool:
        """The grammar takes `Lock lock(mutex);` for a prototype."""
        if self.walk.is_c or not self.walk.place.in_body or "extern" in specifiers(node):
            return False
        parameters = children(function.child_by_field_name("parameters"))
        types = [parameter.child_by_field_name("type") for parameter in parameters]
        return bool(types) and all(written and written.type in _NAMED_TYPES for written in types)

    def _held(self, node: Node, outer: Node, declarator: Declarator) -> Ref:
        """Visit a variable's value, and give its type."""
        walk, written = self.walk, node.child_by_field_name("type")
        value = outer.child_by_field_name("value") or node.child_by_field_name("value")
        value = value or node.child_by_field_name("default_value")
        if written is None or written.type == "placeholder_type_specifier":
            return walk.visit(value)
        op, _, operands = walk.table[declarator.type]
        is_object = op == Op.INSTANCE and walk.table[operands[0]][0] != Op.BUILTIN
        made = declarator.type if is_object and not (walk.is_c or _is_reference(outer)) else UNKNOWN
        if declarator.function:
            self._construct_again(made, written, declarator.function, node)
        elif value and value.type in ("argument_list", "initializer_list"):
            walk.calls.initialise(made, last_name(written), value)
        elif value:
            walk.visit(value)
        elif walk.place.in_body and outer.type == "identifier":
            walk.calls.construct(made, last_name(written), [], Op.NEW)
        return declarator.type

    def _construct_again(self, made: Ref, written: Node, function: Node, whole: Node) -> None:
        """Read what seemed to be parameters once more, as the expressions that they are."""
        walk, arguments = self.walk, []
        semicolon = whole.end_byte - 1, whole.end_byte
        spans = [(function.start_byte, function.end_byte), semicolon]
        with walk.embedded(grammar_for(walk.file.path), *spans) as root:
            call = root.named_children[0].named_children[0]
            listed = call.child_by_field_name("arguments")
            if listed:
                arguments = walk.each(listed)
        count = len(children(function.child_by_field_name("parameters")))
        walk.calls.construct(made, last_name(written), arguments or [UNKNOWN] * count)

    def _bind(self, name: Node, value: Ref, whole: Node) -> None:
        walk = self.walk
        if not walk.is_c and "const" in specifiers(whole):
            value = walk.constant(value)
        if name.type != "structured_binding_declarator":
            walk.flow.let(text_of(name), value)
            return
        for index, part in enumerate(children(name)):
            member = walk.member(value, ("first", "second")[index]) if index < 2 else UNKNOWN
            walk.flow.let(text_of(part), member)

    def _declare(self, node: Node, outer: Node, declarator: Declarator, name: Node) -> None:
        walk, words, (*scopes, simple) = self.walk, specifiers(node), steps(name)
        _, template = walk.types.take_template()
        is_internal = not walk.place.in_class and ("static" in words or walk.place.is_anonymous)
        variable = walk.declare(
            Kind.FIELD if walk.place.in_class or scopes else Kind.VARIABLE,
            last_name(name),
            node,
            traits=[Trait.PRIVATE] if is_internal else [],
            owner=".".join(scopes) or None,
            value=outer.child_by_field_name("value"),
            top=template,
        )
        if is_internal:
            variable.flags = (Flag.INTERNAL,)
        elif "extern" in words:
            variable.flags = (Flag.PROTOTYPE,)
        elif _is_reference(outer):
            variable.flags = (Flag.REFERENCE,)
        if not (walk.place.in_class or scopes):
            walk.names.label(variable, simple)
        place = walk.place._replace(qualifier=walk.names.qualifier(name))
        with walk.inside(variable), walk.at(place):
            variable.type = self._held(node, outer, declarator)

    def on_parameter_declaration(self, node: Node) -> Ref:
        walk = self.walk
        base = walk.types.of(node.child_by_field_name("type"))
        declarator = walk.types.declarator(node.child_by_field_name("declarator"), base)
        walk.field(node, "default_value")
        if declarator.name:
            self._bind(declarator.name, declarator.type, node)
        return UNKNOWN if declarator.function else declarator.type

    on_optional_parameter_declaration = on_variadic_parameter_declaration = on_parameter_declaration

    def on_for_range_loop(self, node: Node) -> None:
        walk = self.walk
        with walk.scoped():
            walk.field(node, "initializer")
            element = walk.custom(Custom.ELEMENT, "", walk.field(node, "right"))
            base = walk.types.of(node.child_by_field_name("type"))
            name, value, _ = walk.types.declarator(node.child_by_field_name("declarator"), base)
            if name:
                self._bind(name, value if base else element, node)
            walk.field(node, "body")

    def on_friend_declaration(self, node: Node) -> None:
        """A friend that is defined here is a function of the namespace around."""
        walk, friend = self.walk, children(node)[-1]
        if friend.type == "function_definition":
            with walk.at(walk.place._replace(in_class=False)):
                walk.visit(friend)

    # Aliases

    def on_type_definition(self, node: Node) -> None:
        walk = self.walk
        base = walk.types.of(node.child_by_field_name("type"))
        op, _, operands = walk.table[base]
        op, type_id, _ = walk.table[operands[0] if op == Op.INSTANCE else UNKNOWN]
        defined = type_id.rpartition(".")[2].partition("#")[0] if op == Op.DECLARED else ""
        for outer in node.children_by_field_name("declarator"):
            name, value, function = walk.types.declarator(outer, base)
            if function:
                value = walk.function(value, walk.functions.parameters(function, binds=False))
            if name and text_of(name) != defined:
                self._alias(name, node, value)

    def on_alias_declaration(self, node: Node) -> None:
        self._alias(node.named_children[0], node, self.walk.field(node, "type"))

    def _alias(self, name: Node, whole: Node, value: Ref) -> None:
        walk = self.walk
        variables, template = walk.types.take_template()
        if walk.place.in_body:
            walk.flow.let(text_of(name) + TYPE, value)
            return
        written = whole.child_by_field_name("type")
        has_body = written is not None and written.child_by_field_name("body") is not None
        alias = walk.declare(Kind.ALIAS, name, name if has_body else whole, top=template)
        alias.type, alias.type_parameters = value, variables
        if not walk.place.in_class:
            walk.names.label(alias, alias.name)
