"""Kotlin's functions, secondary constructors and lambdas."""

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
from contextshrinker_kotlin.lowering.types import TYPES, name_of, part, written_type
from contextshrinker_kotlin.terms import CALLABLE_MARK, Custom, extension_label

if TYPE_CHECKING:
    from contextshrinker_kotlin.lowering.file import KotlinFile

_NOT_IN_ID = re.compile(r"\w+\.(?=\w)|@\w+|\s")
_CALLED_BY_RUNTIME = frozenset({"main", "toString", "equals", "hashCode", "compareTo", "close"})


class Parameter(NamedTuple):
    node: Node
    name: str
    written: Node | None
    is_variadic: bool
    default: Node | None


def parameters_in(listed: Node | None) -> list[Parameter]:
    """A function's parameter has its modifiers and default beside it, and a class's inside it."""
    parameters: list[Parameter] = []
    modifiers = None
    for node in children(listed):
        if node.type == "parameter_modifiers":
            modifiers = node
        elif node.type in ("parameter", "class_parameter"):
            keywords = map(text_of, children(modifiers or part(node, "modifiers")))
            default = children(node)[-1] if part(node, "=") else None
            name = name_of(part(node, "identifier"))
            parameters.append(
                Parameter(node, name, written_type(node), "vararg" in keywords, default)
            )
            modifiers = None
        elif parameters:
            parameters[-1] = parameters[-1]._replace(default=node)
    return parameters


def id_suffix(parameters: list[Parameter], receiver: Node | None = None) -> str:
    """The types that tell a function from its overloads, with its receiver's first."""
    names = [_simple(receiver)] if receiver else []
    for parameter in parameters:
        name = _simple(parameter.written)
        names.append(f"{name}[]" if parameter.is_variadic else name)
    return f"({','.join(names)})"


def _simple(written: Node | None) -> str:
    return _NOT_IN_ID.sub("", text_of(written)).replace("(", "[").replace(")", "]")


def receiver_of(node: Node, name: Node) -> Node | None:
    """The type that an extension function or property extends."""
    written = written_type(node)
    return written if written and written.start_byte < name.start_byte else None


class Functions:
    def __init__(self, walk: KotlinFile) -> None:
        self.walk = walk
        self.label = ""  # the function that the lambda about to be walked is passed to

    def on_function_declaration(self, node: Node) -> None:
        walk, name, body = self.walk, node.child_by_field_name("name"), part(node, "function_body")
        if name is None:
            return
        receiver = receiver_of(node, name)
        parameters = parameters_in(part(node, "function_value_parameters"))
        is_local = walk.control.is_in_block(node)
        kind = Kind.METHOD if walk.scope.id and not is_local else Kind.FUNCTION
        suffix = id_suffix(parameters, receiver)
        function = walk.annotations.declare(kind, name, node, body, suffix=suffix)
        if body is None and Trait.ABSTRACT not in function.traits:
            function.traits += (Trait.ABSTRACT,)
        if function.name in _CALLED_BY_RUNTIME:
            function.traits += (Trait.ENTRY,)
        if is_local:
            function.traits += (Trait.LOCAL, Trait.PRIVATE)
            key, declared = function.name + CALLABLE_MARK, walk.declared(function.id)
            walk.flow.let(key, walk.either([declared, walk.locals.get(key, declared)]))
        with walk.inside(function) as scope:
            variables = walk.types.parameters(node)
            extended = walk.visit(receiver)
            if receiver:
                walk.add_receiver(function.name, walk.argument(function, -1, "this", extended))
            results = [one for one in children(node) if one.type in TYPES and one != receiver]
            scope.result = walk.visit(results[0]) if results else UNKNOWN
            signature = self.bind(function, parameters)
            given = walk.visit(body)
            function.type = walk.function(scope.result or given, signature, variables)
        if receiver:
            self.note_receiver(function, extended, function.type)

    def note_receiver(self, extension: Declaration, extended: Ref, signature: Ref) -> None:
        extension.labels += (extension_label(extension.name),)
        parts = self.walk.add(Op.TUPLE, "", (extended, signature))
        self.walk.facts.notes[NominalResolver.receiver_note(extension.id)] = parts

    def on_function_body(self, node: Node) -> Ref:
        walk, body = self.walk, children(node)[-1]
        given = walk.expecting(body, walk.scope.result)
        return walk.builtin("Unit") if body.type == "block" else given

    def on_secondary_constructor(self, node: Node) -> None:
        walk, owner, keyword = self.walk, self.walk.scope.declaration, part(node, "constructor")
        if owner is None or keyword is None:
            return
        parameters, body = (
            parameters_in(part(node, "function_value_parameters")),
            part(node, "block"),
        )
        constructor = walk.annotations.declare(
            Kind.CONSTRUCTOR, keyword, node, body, named=owner.name, suffix=id_suffix(parameters)
        )
        with walk.inside(constructor):
            constructor.type = walk.function(UNKNOWN, self.bind(constructor, parameters))
            if delegation := part(node, "constructor_delegation_call"):
                callee, target = walk.scope.enclosing_type, delegation.children[0]
                if target.type == "super":
                    callee = walk.unary(Op.CLASS_OF, walk.add(Op.CUSTOM, Custom.BASE, owner.bases))
                walk.calls.record(Op.NEW, callee, children(children(delegation)[-1]), target)
            walk.visit(body)

    def bind(
        self, function: Declaration | Node, parameters: list[Parameter]
    ) -> list[tuple[str, Ref]]:
        """Bring parameters into scope, and give the arity and the type of each."""
        walk, signature = self.walk, []
        for index, parameter in enumerate(parameters):
            held = taken = walk.visit(parameter.written)
            arity = Arity.OPTIONAL if parameter.default else Arity.REQUIRED
            if parameter.is_variadic:
                arity, held = Arity.VARIADIC, walk.builtin("Array", taken)
            default = walk.expecting(parameter.default, taken)
            walk.locals[parameter.name] = walk.argument(
                function, index, parameter.name, held, default
            )
            signature.append((arity, walk.named(parameter.name, taken)))
        return signature

    def on_anonymous_function(self, node: Node) -> Ref:
        walk = self.walk
        with walk.inside():
            signature = self.bind(node, parameters_in(part(node, "function_value_parameters")))
            given = walk.visit(part(node, "function_body"))
            return walk.function(walk.visit(written_type(node)) or given, signature)

    def on_lambda_literal(self, node: Node) -> Ref:
        walk, expected, listed = (
            self.walk,
            self.walk.take_expected(),
            part(node, "lambda_parameters"),
        )
        with walk.inside() as scope:
            if expected:
                receiver = walk.add(Op.CUSTOM, Custom.RECEIVER, (expected,))
                walk.add_receiver(self.label or "lambda", walk.argument(node, -1, "this", receiver))
            for index, variable in enumerate(children(listed)):
                walk.properties.bind(variable, walk.parameter(expected, index))
            if expected and not listed:
                operands = expected, walk.locals.get("it", UNKNOWN)
                walk.locals["it"] = walk.add(Op.CUSTOM, Custom.IT, operands)
            scope.result = walk.call(expected)
            last = walk.control.statements([one for one in children(node) if one != listed])
            result = walk.common([*scope.returns, last])
        return walk.anonymous(node, walk.function(result, lambda_parameters(node)))


def lambda_parameters(node: Node) -> list[tuple[str, Ref]]:
    """One that names none may take `it`."""
    listed = part(node, "lambda_parameters")
    return [(Arity.REQUIRED, UNKNOWN)] * len(children(listed)) or [(Arity.OPTIONAL, UNKNOWN)]
