"""Functions, methods and lambdas."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Arity, Declaration, Kind, Op, Ref, Trait, text_of
from contextshrinker_js_ts.lowering.patterns import Parameters
from contextshrinker_js_ts.lowering.syntax import FUNCTIONS, key_of, modifiers

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

_CALLED_BY_RUNTIME = re.compile(r"(toString|toJSON|valueOf|then)$|\[Symbol\.")


class Functions:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk

    def on_function_declaration(self, node: Node) -> None:
        walk = self._walk
        declaration = walk.statements.hoisted(node) or walk.statements.hoist(node, node)
        if declaration is None:
            return
        this = UNKNOWN
        if walk.is_javascript and declaration.name[:1].isupper():  # by custom, a constructor
            this = walk.unary(Op.THIS, walk.declared(declaration.id))
        self.define(declaration, node, this=this)

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_arrow_function(self, node: Node) -> Ref:
        walk = self._walk
        expected, name = walk.take_expected(), node.child_by_field_name("name")
        if name is None:
            return walk.anonymous(node, self.lower(node, None, expected))
        body = node.child_by_field_name("body")
        declaration = walk.declare(Kind.FUNCTION, name, node, body, traits=[Trait.LOCAL])
        declaration.type = self.lower(node, declaration, expected)
        return walk.read(walk.declared(declaration.id), name)

    on_function_expression = on_generator_function = on_arrow_function

    def declare_method(
        self,
        key: Node,
        whole: Node,
        function: Node,
        traits: Iterable[Trait] = (),
        *,
        owner: str | None = None,
        top: Node | None = None,
    ) -> Declaration:
        """Declare a method, an accessor, or a member whose value is `function`."""
        name, body = key_of(key), function.child_by_field_name("body")
        head = next((child for child in whole.children if child.type != "decorator"), whole)
        method = self._walk.declare(
            Kind.METHOD,
            key,
            whole,
            body,
            traits=traits,
            named=name,
            owner=owner,
            head=head,
            top=top,
        )
        keywords = modifiers(whole) if function is whole else ()
        if "get" in keywords or "set" in keywords:
            method.kind = Kind.PROPERTY
        if "set" in keywords:
            method.traits += (Trait.SETTER,)
        if _CALLED_BY_RUNTIME.match(name) and Trait.ENTRY not in method.traits:
            method.traits += (Trait.ENTRY,)
        return method

    def define(
        self,
        declaration: Declaration,
        node: Node,
        expected: Ref = UNKNOWN,
        this: Ref | Callable[[], Ref] = UNKNOWN,
    ) -> Ref:
        """Give a declared function its body, or one more overload, when its block has ended."""
        walk = self._walk

        def lower() -> None:
            receiver = this() if callable(this) else this
            signature = self.lower(node, declaration, expected, receiver)
            walk.sign(declaration, signature, is_overload=not node.child_by_field_name("body"))

        walk.defer(lower)
        return walk.declared(declaration.id)

    def lower(
        self, node: Node, declaration: Declaration | None, expected: Ref, this: Ref = UNKNOWN
    ) -> Ref:
        """Walk a function, and give its type. An arrow function keeps the outer `this`."""
        walk = self._walk
        filled = len(walk.variables.filled)
        walk.statements.depth += 1
        with walk.inside(declaration):
            if node.type != "arrow_function":
                walk.locals["this"] = this
            with walk.scoped():
                signature = self._signature_and_body(node, declaration, expected)
            inner = walk.locals
        walk.statements.depth -= 1
        walk.variables.keep_filled(filled, inner)
        return signature

    def _signature_and_body(
        self, node: Node, declaration: Declaration | None, expected: Ref
    ) -> Ref:
        walk = self._walk
        if declaration and node.type in FUNCTIONS and (own := node.child_by_field_name("name")):
            walk.flow.let(text_of(own), walk.declared(declaration.id))
        doc = walk.docs.signature(declaration)
        variables = doc.variables + walk.types.parameters(node)
        expected = expected or doc.whole
        parameters = walk.patterns.parameters(node, declaration or node, expected, doc.parameters)
        if declaration and declaration.kind == Kind.CONSTRUCTOR:
            walk.classes.declare_parameter_fields(node, declaration)

        annotation = node.child_by_field_name("return_type")
        written = walk.visit(annotation) or doc.result
        is_async = "async" in modifiers(node)
        walk.scope.result = written or walk.call(expected)
        if is_async:
            walk.scope.result = walk.unary(Op.AWAIT, walk.scope.result)
        body = node.child_by_field_name("body")
        if body is not None and body.type == "statement_block":
            walk.statements.sequence(body.named_children)
        else:
            walk.scope.returns.append(walk.given(body, walk.scope.result))

        if not (written or annotation):
            written = walk.inferred_result(future="Promise" if is_async else "")
        elif written and len(walk.scope.returns) == 1:  # frameworks follow what is returned
            written = walk.initialised(written, walk.scope.returns[0])
        if walk.is_javascript:
            parameters = _all_optional(parameters)
        return walk.function(written, parameters, variables)


def _all_optional(parameters: Parameters) -> Parameters:
    """JavaScript lets a caller leave out any argument."""
    return [
        (arity.replace(Arity.REQUIRED, Arity.OPTIONAL), written) for arity, written in parameters
    ]
