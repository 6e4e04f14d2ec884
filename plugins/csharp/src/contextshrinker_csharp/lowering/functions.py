"""C#'s methods, constructors, operators, local functions and lambdas."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Arity,
    Declaration,
    Kind,
    NominalResolver,
    Op,
    Ref,
    Trait,
    children,
    text_of,
)
from contextshrinker_csharp.lowering.attributes import Modifiers
from contextshrinker_csharp.lowering.types import name_of
from contextshrinker_csharp.terms import (
    CALLABLE_MARK,
    EXPLICIT,
    INDEXER,
    Custom,
    extension_label,
    in_namespace,
)

if TYPE_CHECKING:
    from contextshrinker_csharp.lowering.file import CSharpFile

_NOT_IN_ID = re.compile(r"[\w:]+\.(?=\w)|\s|\(.*\)", re.DOTALL)
_CALLED_BY_RUNTIME = frozenset(
    {"Main", "ToString", "Equals", "GetHashCode", "CompareTo", "Dispose", "DisposeAsync"}
    | {"GetEnumerator", "Deconstruct"}
)


class Parameter(NamedTuple):
    node: Node
    name: Node
    written: Node | None
    arity: str
    is_receiver: bool = False
    is_reference: bool = False


def parameters_in(listed: Node | None) -> list[Parameter]:
    """The grammar gives the parts of a `params` parameter as children of the list."""
    parameters = []
    for node in children(listed):
        if node.type == "parameter" and (name := node.child_by_field_name("name")):
            arity = Arity.REQUIRED if name.end_byte == node.end_byte else Arity.OPTIONAL
            keywords = Modifiers(node).keywords
            kinds = "this" in keywords, "out" in keywords or "ref" in keywords
            written = node.child_by_field_name("type")
            parameters.append(Parameter(node, name, written, arity, *kinds))
    if listed and (name := listed.child_by_field_name("name")):
        parameters.append(Parameter(name, name, listed.child_by_field_name("type"), Arity.VARIADIC))
    return parameters


def id_suffix(parameters: list[Parameter]) -> str:
    """The types that tell a method from its overloads: `(int,string[])`. `&` is `out` or `ref`."""
    names = []
    for parameter in parameters:
        name = _NOT_IN_ID.sub("", text_of(parameter.written))
        names.append(f"{name}&" if parameter.is_reference else name)
    return f"({','.join(names)})"


class Functions:
    def __init__(self, walk: CSharpFile) -> None:
        self.walk = walk
        self._hoisted: dict[int, Declaration] = {}  # by the node of each local function
        self._extension: Node | None = None  # the `extension` block that the walk is inside

    def on_method_declaration(self, node: Node) -> None:
        if method := self._declare(Kind.METHOD, node):
            if method.name in _CALLED_BY_RUNTIME:
                method.traits += (Trait.ENTRY,)
            self._lower(method, node)

    def on_constructor_declaration(self, node: Node) -> None:
        if "static" in Modifiers(node).keywords:
            self.define_unnamed(node, node.child_by_field_name("name") or node, "static")
        elif constructor := self._declare(Kind.CONSTRUCTOR, node):
            self._lower(constructor, node)

    def on_constructor_initializer(self, node: Node) -> None:
        walk, keyword = self.walk, node.children[1]
        callee = walk.scope.enclosing_type
        if keyword.type == "base":
            callee = walk.add(Op.CUSTOM, Custom.BASE, (walk.calls.this(),))
        walk.calls.record(Op.NEW, callee, children(node)[-1], keyword)

    def on_destructor_declaration(self, node: Node) -> None:
        self.define_unnamed(node, node.child_by_field_name("name") or node, "Finalize")

    def on_operator_declaration(self, node: Node) -> None:
        if sign := node.child_by_field_name("operator"):
            self.define_unnamed(node, sign, f"operator {text_of(sign)}")

    def on_indexer_declaration(self, node: Node) -> None:
        keyword = next(part for part in node.children if part.type == "this")
        self.define_unnamed(node, keyword, INDEXER)

    def define_unnamed(self, node: Node, at: Node, name: str) -> None:
        """A method that runs without being named."""
        if method := self._declare(Kind.METHOD, node, at, name):
            method.traits += (Trait.ENTRY,)
            self._lower(method, node)

    def on_extension_declaration(self, node: Node) -> None:
        self._extension = node
        self.walk.visit(children(node)[-1])
        self._extension = None

    def hoist(self, statements: list[Node]) -> None:
        """A local function can be called above its declaration."""
        for node in statements:
            is_function = node.type == "local_function_statement"
            if is_function and (function := self._declare(Kind.FUNCTION, node)):
                function.traits += (Trait.LOCAL, Trait.PRIVATE)
                self._hoisted[node.id] = function
                declared = self.walk.declared(function.id)
                self.walk.locals[function.name + CALLABLE_MARK] = declared

    def on_local_function_statement(self, node: Node) -> None:
        if node.id not in self._hoisted:
            self.hoist([node])
        if function := self._hoisted.get(node.id):
            self._lower(function, node)

    def _declare(
        self, kind: Kind, node: Node, at: Node | None = None, named: str | None = None
    ) -> Declaration | None:
        name = at or node.child_by_field_name("name")
        if name is None:
            return None
        suffix = id_suffix(parameters_in(node.child_by_field_name("parameters")))
        body = _body(node)
        method = self.walk.attributes.declare(kind, name, node, body, named=named, suffix=suffix)
        if body is None and Trait.ABSTRACT not in method.traits:
            method.traits += (Trait.ABSTRACT,)
        return method

    def _lower(self, method: Declaration, node: Node) -> None:
        walk, parameters = self.walk, parameters_in(node.child_by_field_name("parameters"))
        with walk.inside(method) as scope:
            self.note_interface(method, node)
            variables = walk.types.parameters(node)
            if self._extension and method.kind is Kind.METHOD:
                variables = (*walk.types.parameters(self._extension), *variables)
                parameters = [*_block_receiver(self._extension), *parameters]
            written = node.child_by_field_name("returns") or node.child_by_field_name("type")
            result = scope.result = walk.types.written(written)
            if "async" in Modifiers(node).keywords:
                scope.result = walk.unary(Op.AWAIT, result)
            signature = self.bind(method, parameters)
            collection = walk.plain(walk.locals[name_of(parameters[-1].name)]) if parameters else 0
            if method.name == INDEXER:
                walk.locals["value"] = result
            for part in node.named_children:
                if part.type == "constructor_initializer":
                    walk.visit(part)
            walk.visit(_body(node))
        method.type = walk.function(result, signature, variables)
        if parameters and _takes_collection(last := parameters[-1]):
            whole = Arity.REQUIRED, walk.named(name_of(last.name), collection)
            unspread = walk.function(result, [*signature[:-1], whole], variables)
            method.type = walk.overloaded(method.type, unspread)
        if parameters and parameters[0].is_receiver:
            method.flags = (in_namespace(walk.namespace), *method.flags)
            method.labels = (extension_label(method.name),)
            parts = signature[0][1], walk.function(result, signature[1:], variables)
            walk.facts.notes[NominalResolver.receiver_note(method.id)] = walk.add(
                Op.TUPLE, "", parts
            )

    def note_interface(self, member: Declaration, node: Node) -> None:
        """A member such as `IDoor.Open` is reached only through that interface."""
        for part in node.named_children:
            if part.type == "explicit_interface_specifier":
                self.walk.types.written(children(part)[0])
                member.flags += (EXPLICIT,)
                member.traits = tuple([trait for trait in member.traits if trait != Trait.PRIVATE])

    def bind(
        self, function: Declaration | Node, parameters: list[Parameter], expected: Ref = UNKNOWN
    ) -> list[tuple[str, Ref]]:
        """Bring parameters into scope, and give the arity and the type of each."""
        walk, signature = self.walk, []
        for index, parameter in enumerate(parameters):
            name, taken = name_of(parameter.name), walk.types.written(parameter.written)
            held = taken or walk.parameter(expected, index)
            if parameter.arity == Arity.VARIADIC:
                taken = walk.statements.element(taken)
            elif parameter.arity == Arity.OPTIONAL:
                walk.expecting(children(parameter.node)[-1], taken)
            if parameter.node.children and parameter.node.children[0].type == "attribute_list":
                for attribute in Modifiers(parameter.node).attributes:
                    walk.visit(attribute)
            walk.locals[name] = walk.argument(function, index, name, held)
            signature.append((parameter.arity, walk.named(name, taken)))
        return signature

    def on_arrow_expression_clause(self, node: Node) -> None:
        self.walk.expecting(node.children[-1], self.walk.scope.result)

    def on_accessor_declaration(self, node: Node) -> None:
        self.walk.field(node, "body")

    def on_lambda_expression(self, node: Node) -> Ref:
        walk, expected = self.walk, self.walk.take_expected()
        body, is_async = node.children[-1], "async" in Modifiers(node).keywords
        with walk.inside() as scope:
            signature = self.bind(node, lambda_parameters(node), expected)
            scope.result = walk.call(expected)
            if is_async:
                scope.result = walk.unary(Op.AWAIT, scope.result)
            result = walk.calls.value(body, scope.result)
            if scope.returns:
                result = walk.common(scope.returns)
            elif body.type == "block" and b"throw" not in (body.text or b""):
                result = walk.builtin("Void")
        if is_async:
            result = walk.instance(walk.types.task(), result)
        return walk.anonymous(node, walk.function(result, signature))

    on_anonymous_method_expression = on_lambda_expression


def lambda_parameters(node: Node) -> list[Parameter]:
    listed = node.child_by_field_name("parameters")
    if listed and listed.type == "implicit_parameter":
        return [Parameter(listed, listed, None, Arity.REQUIRED)]
    return parameters_in(listed)


def _takes_collection(parameter: Parameter) -> bool:
    """Whether it is a `params` of another type than an array, such as a span."""
    return parameter.arity == Arity.VARIADIC and text_of(parameter.written).endswith(">")


def _body(node: Node) -> Node | None:
    field = node.child_by_field_name
    return field("body") or field("accessors") or field("value")


def _block_receiver(extension: Node) -> list[Parameter]:
    return [
        Parameter(part, name, part.child_by_field_name("type"), Arity.REQUIRED, is_receiver=True)
        for part in extension.named_children
        if part.type == "receiver_parameter" and (name := part.child_by_field_name("name"))
    ]
