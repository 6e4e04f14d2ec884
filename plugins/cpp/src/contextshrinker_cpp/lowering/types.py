"""Written types, each of which gives a value of that type, declarators and templates."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Op, Ref, children, first, text_of
from contextshrinker_cpp.lowering.names import TEMPLATES
from contextshrinker_cpp.terms import POINTER, TYPE

if TYPE_CHECKING:
    from contextshrinker_cpp.lowering.file import CppFile

# As on 64-bit Linux. They matter only to tell overloads apart.
_SYNONYMS = {
    "int8_t": "char",
    "int16_t": "short",
    "int32_t": "int",
    "uint8_t": "unsigned char",
    "uint16_t": "unsigned short",
    "uint32_t": "unsigned int",
    "unsigned": "unsigned int",
    **dict.fromkeys(("int64_t", "ssize_t", "ptrdiff_t", "intptr_t"), "long"),
    **dict.fromkeys(("uint64_t", "size_t", "uintptr_t"), "unsigned long"),
}
_WITH_FIELD = ("pointer_declarator", "array_declarator", "function_declarator")
_IMPLIED = re.compile(r"(?<=short) int|(?<=long) int|^signed ")


class Declarator(NamedTuple):
    name: Node | None
    type: Ref  # of a variable, or of a function's result
    function: Node | None  # the node with the parameters, if it declares a function


class Types:
    def __init__(self, walk: CppFile) -> None:
        self.walk = walk
        self.variables: tuple[Ref, ...] = ()  # of the template whose declaration comes next
        self.template: Node | None = None

    def of(self, node: Node | None) -> Ref:
        """A value of the type that stands in a `type` field."""
        if node is None or node.type != "qualified_identifier":
            return self.walk.visit(node)
        return self.on_type_identifier(node)

    def on_type_identifier(self, node: Node) -> Ref:
        names = self.walk.names
        named = names.mention(names.named(node, TYPE), node)
        if self.walk.table[named][0] not in (Op.CUSTOM, Op.DECLARED):
            return named
        return self.walk.instance(named, *self.arguments(node))

    on_template_type = on_type_identifier

    def on_dependent_type(self, node: Node) -> Ref:
        return self.of(first(node))

    def on_primitive_type(self, node: Node) -> Ref:
        return self.primitive(_IMPLIED.sub("", " ".join(text_of(node).split())))

    on_sized_type_specifier = on_primitive_type

    def primitive(self, name: str) -> Ref:
        return self.walk.add(Op.EXTERNAL, _SYNONYMS.get(name, name))

    def pointer(self, target: Ref) -> Ref:
        return self.walk.builtin(POINTER, target)

    def on_type_descriptor(self, node: Node) -> Ref:
        base = self.of(node.child_by_field_name("type"))
        declarator = self.declarator(node.child_by_field_name("declarator"), base)
        return UNKNOWN if declarator.function else declarator.type

    def arguments(self, name: Node) -> list[Ref]:
        """The template arguments at the end of a name."""
        while name.type in ("qualified_identifier", "dependent_name"):
            name = name.named_children[-1]
        return self.walk.each(name.named_children[-1]) if name.type in TEMPLATES else []

    def declarator(self, node: Node | None, value: Ref) -> Declarator:
        """Unwrap a declarator from the outside in, which builds its type from the inside out."""
        walk, function = self.walk, None
        while node and (kind := node.type).endswith("declarator"):
            if kind == "structured_binding_declarator":
                break
            if kind.endswith("function_declarator"):
                function = node
            elif kind.endswith(("pointer_declarator", "array_declarator")):
                walk.field(node, "size")
                if function:  # a pointer to a function is called as one
                    parameters = walk.functions.parameters(function, binds=False)
                    value, function = walk.function(value, parameters), None
                else:
                    value = self.pointer(value)
            inner = node.child_by_field_name("declarator")
            if inner is None and not kind.endswith(_WITH_FIELD):
                inner = next((c for c in children(node) if c.type != "ms_call_modifier"), None)
            node = inner
        return Declarator(node, value, function)

    def on_template_declaration(self, node: Node) -> None:
        walk, (parameters, *rest) = self.walk, children(node)
        variables, constants = [], []
        for index, parameter in enumerate(children(parameters)):
            if "type_parameter" in parameter.type:
                default = parameter.child_by_field_name("default_type")
                variables.append((text_of(first(parameter)) or str(index), None, default))
            else:
                name = self.declarator(parameter.child_by_field_name("declarator"), UNKNOWN).name
                constants.append(text_of(name))
                variables.append((text_of(name) or str(index), None, None))
        outer, walk.locals = walk.locals, walk.locals | dict.fromkeys(constants, UNKNOWN)
        self.variables = walk.type_variables(variables, key="{}" + TYPE)
        self.template = self.template or node
        for declaration in rest:
            walk.visit(declaration)
        self.take_template()
        walk.locals = outer

    def take_template(self) -> tuple[tuple[Ref, ...], Node | None]:
        """The type variables of the declaration at hand, and the node that it starts with."""
        taken = self.variables, self.template
        self.variables, self.template = (), None
        return taken
