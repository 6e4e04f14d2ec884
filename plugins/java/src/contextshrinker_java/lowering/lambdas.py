"""Java's lambdas and method references, whose types come from where they stand (JLS 15.27)."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import NULL, UNKNOWN, Arity, Op, Ref, children, text_of
from contextshrinker_java.lowering.parameters import parameters_in
from contextshrinker_java.terms import Custom, method_name

if TYPE_CHECKING:
    from contextshrinker_java.lowering.file import JavaFile

_FUNCTIONS = frozenset({"lambda_expression", "method_reference"})
_WRAPPERS = frozenset({"ternary_expression", "parenthesized_expression"})
_CALLS = frozenset({"method_invocation", "object_creation_expression"})
_TARGETED = _FUNCTIONS | _WRAPPERS | _CALLS | {"switch_expression", "array_initializer"}
_ANONYMOUS_DIAMOND = re.compile(rb"<>\s*+\([^;{]{0,200}\{")
# With no arguments, only the place of the call tells what these are generic in.
_COLLECTORS = frozenset({"identity", "toList", "toSet", "toUnmodifiableList", "toUnmodifiableSet"})


class Lambdas:
    def __init__(self, walk: JavaFile) -> None:
        self.walk = walk

    def on_lambda_expression(self, node: Node) -> Ref:
        walk, expected = self.walk, self.walk.take_expected()
        listed, *_, body = node.named_children
        with walk.inside() as scope:
            signature = self._bind(node, listed, expected)
            scope.result = walk.call(expected)
            result = walk.expecting(body, scope.result)
            if body.type == "block":
                result = self._returned()
        return walk.anonymous(node, walk.function(result, signature))

    def _bind(self, node: Node, listed: Node, expected: Ref) -> list[tuple[str, Ref]]:
        """A parameter with no written type has the one that the target gives it."""
        walk = self.walk
        if listed.type == "formal_parameters":
            parameters = parameters_in(listed)
            names = [parameter.name for parameter in parameters]
            signature = walk.variables.bind_parameters(node, parameters)
        else:
            names = _inferred_names(listed)
            signature = [(Arity.REQUIRED, UNKNOWN)] * len(names)
        for index, name in enumerate(map(text_of, names)):
            if not signature[index][1]:
                walk.locals[name] = walk.argument(
                    node, index, name, walk.parameter(expected, index)
                )
        return signature

    def _returned(self) -> Ref:
        walk, returns = self.walk, self.walk.scope.returns
        if any(returns):
            return walk.common(returns)
        if not returns and not walk.flow.is_reachable:  # it only throws, so it fits any result
            return NULL
        return walk.primitive("void")

    def on_method_reference(self, node: Node) -> Ref:
        walk, expected = self.walk, self.walk.take_expected()
        written, name = node.named_children[0], node.children[-1]
        owner = walk.visit(written)
        if name.type == "new":
            if written.type in ("identifier", "field_access"):
                owner = walk.instance(owner)
            return walk.function(owner, [(Arity.VARIADIC, UNKNOWN)])
        if written.type == "generic_type":
            owner = walk.unary(Op.CLASS_OF, owner)
        methods = walk.member(owner, method_name(text_of(name)))
        walk.read(walk.add(Op.CUSTOM, Custom.REFERENCED, (methods, owner, expected)), name)
        result = walk.add(Op.CUSTOM, Custom.REFERENCED_RESULT, (methods, owner, expected))
        # It takes whatever one of the methods does, which the resolver reads from this pair.
        return walk.function(result, [(Arity.VARIADIC, walk.add(Op.TUPLE, "", (methods, owner)))])


def targeted_nodes(source: bytes) -> frozenset[str]:
    """The kinds of node that a target may type. Many files have none."""
    has_functions = b"->" in source or b"::" in source or b"collect(" in source
    if has_functions or _ANONYMOUS_DIAMOND.search(source):
        return _TARGETED
    return frozenset()


def placeholder(walk: JavaFile, node: Node) -> Ref | None:
    """What is known of an argument before its target is. None if it need not wait for that."""
    if node.type == "method_reference":
        return walk.function(UNKNOWN, [(Arity.VARIADIC, UNKNOWN)])
    if node.type == "lambda_expression":
        count = len(_inferred_names(node.named_children[0]))
        return walk.function(UNKNOWN, [(Arity.REQUIRED, UNKNOWN)] * count)
    return UNKNOWN if needs_target(node) else None


def _inferred_names(listed: Node) -> list[Node]:
    return [listed] if listed.type == "identifier" else children(listed)


def needs_target(node: Node) -> bool:
    """Whether the type wanted of an expression may tell more than its own parts do."""
    kind = node.type
    if kind in _WRAPPERS:
        return any(part.type in _FUNCTIONS or needs_target(part) for part in node.named_children)
    listed = node.child_by_field_name("arguments")
    if listed is None:
        return False
    if kind != "method_invocation":
        if not text_of(node.child_by_field_name("type")).endswith("<>"):
            return False
        is_anonymous = listed.end_byte < node.end_byte
        if is_anonymous or any(map(needs_target, listed.named_children)):
            return True
    elif not listed.named_child_count:
        return text_of(node.child_by_field_name("name")) in _COLLECTORS
    return not _FUNCTIONS.isdisjoint([argument.type for argument in listed.named_children])
