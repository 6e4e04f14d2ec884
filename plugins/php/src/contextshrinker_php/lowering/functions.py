"""PHP's functions, methods and closures, and what all declarations share."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Arity,
    Declaration,
    Kind,
    Op,
    Ref,
    Trait,
    children,
    text_of,
)
from contextshrinker_php import BESIDE_A_TRAIT
from contextshrinker_php.lowering.names import FUNCTION
from contextshrinker_php.lowering.phpdoc import Doc
from contextshrinker_php.resolver import REFINED

if TYPE_CHECKING:
    from contextshrinker_php.lowering.file import PhpFile

_MODIFIERS = (Trait.PRIVATE, Trait.STATIC, Trait.ABSTRACT)


class Functions:
    def __init__(self, walk: PhpFile) -> None:
        self.walk = walk
        self._in_tests = walk.file.language.is_test(walk.file.path)

    def declare(
        self, kind: Kind, name: Node, node: Node, mark: str = "", value: Node | None = None
    ) -> Declaration:
        """Add a declaration of any kind, with its modifiers and attributes."""
        walk, attributes = self.walk, node.child_by_field_name("attributes")
        parts = [part for part in node.children if part != attributes]
        modifiers = {text_of(part).lower() for part in parts if part.type.endswith("_modifier")}
        traits = [trait for trait in _MODIFIERS if trait in modifiers]
        if attributes or text_of(name).startswith("__"):
            traits.append(Trait.ENTRY)
        body = node.child_by_field_name("body")
        declaration = walk.declare(
            kind, name, node, body, traits=traits, head=parts[0], value=value
        )
        if kind not in (Kind.METHOD, Kind.CONSTRUCTOR, Kind.FIELD, Kind.PROPERTY):
            declaration.labels = (walk.names.label(declaration.name, mark),)
        if attributes:
            with walk.inside(declaration):
                self._annotate(declaration, attributes)
        return declaration

    def _annotate(self, declaration: Declaration, listed: Node | None, parameter: str = "") -> None:
        for group in children(listed):
            for attribute in children(group):
                self.walk.annotate(declaration, self.walk.visit(attribute), attribute, parameter)

    def on_function_definition(self, node: Node) -> None:
        self._define(Kind.FUNCTION, node)

    def on_method_declaration(self, node: Node) -> None:
        is_constructor = text_of(node.child_by_field_name("name")).lower() == "__construct"
        self._define(Kind.CONSTRUCTOR if is_constructor else Kind.METHOD, node)

    def _define(self, kind: Kind, node: Node) -> None:
        walk, doc = self.walk, Doc.above(self.walk, node)
        documented = {}
        if kind is Kind.CONSTRUCTOR:
            documented = dict(map(doc.variable, doc.tags("param")))
        for parameter in children(node.child_by_field_name("parameters")):
            if parameter.type == "property_promotion_parameter":
                name = parameter.children_by_field_name("name")[0]
                walk.classes.property(name, parameter, None, documented.get(text_of(name), UNKNOWN))
        function = self.declare(kind, node.children_by_field_name("name")[0], node, FUNCTION)
        if kind is Kind.METHOD and self._in_tests and _is_test(function, node, doc):
            function.traits += (Trait.TEST,)
        members = children(node.parent) if Trait.PRIVATE in function.traits else ()
        if any(member.type == "use_declaration" for member in members):
            function.flags += (BESIDE_A_TRAIT,)
        with walk.inside(function):
            walk.locals = {"$this": walk.this()}
            function.type = self.lower(node, function, doc)

    def on_anonymous_function(self, node: Node) -> Ref:
        walk, expected = self.walk, self.walk.take_expected()
        with walk.inside():
            return walk.anonymous(node, self.lower(node, node, Doc(walk, None), expected))

    on_arrow_function = on_anonymous_function

    def lower(
        self, node: Node, function: Declaration | Node, doc: Doc, expected: Ref = UNKNOWN
    ) -> Ref:
        """Walk a function in its scope, and give its type."""
        walk = self.walk
        variables = doc.declare_templates()
        documented = dict(map(doc.variable, doc.tags("param")))
        parameters = []
        for index, parameter in enumerate(children(node.child_by_field_name("parameters"))):
            name = text_of(parameter.child_by_field_name("name")).lstrip("&")
            written = walk.field(parameter, "type")
            held = written = documented.get(name) or written
            arity, default = Arity.REQUIRED, parameter.child_by_field_name("default_value")
            if parameter.type == "variadic_parameter":
                arity, held = Arity.VARIADIC, walk.array(NULL, written)
            elif default:
                arity = Arity.OPTIONAL
            held = held or walk.parameter(expected, index)
            walk.locals[name] = walk.argument(function, index, name[1:], held, walk.visit(default))
            parameters.append((arity, written))
            if isinstance(function, Declaration) and parameter.type == "simple_parameter":
                self._annotate(function, parameter.child_by_field_name("attributes"), name[1:])
        written = walk.field(node, "return_type")
        walk.scope.result = doc.type("return") or written
        body = node.child_by_field_name("body")
        value = walk.visit(body)
        if body is not None and body.type != "compound_statement":
            walk.scope.returns.append(value)
        result = walk.scope.result or walk.inferred_result("generator")
        if walk.scope.result and len(children(body)) == len(walk.scope.returns) == 1:
            returned = walk.scope.returns[0]
            if walk.table[returned][0] == Op.CALL:
                result = walk.add(Op.CUSTOM, REFINED, (result, returned))
            result = walk.initialised(result, returned)  # for frameworks to read
        return walk.function(result, parameters, variables)


def _is_test(method: Declaration, node: Node, doc: Doc) -> bool:
    attributes = text_of(node.child_by_field_name("attributes"))
    is_marked = doc.tags("test") or re.search(r"[\[\\ ]Test\b", attributes)
    return method.name.startswith("test") or bool(is_marked)
