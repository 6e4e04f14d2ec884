"""Kotlin's names, members and calls. A use holds the whole call, for its overloads."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import NULL, UNKNOWN, NominalResolver, Op, Ref, Role, children, text_of
from contextshrinker_kotlin.lowering.functions import lambda_parameters
from contextshrinker_kotlin.lowering.types import name_of, part, written_type
from contextshrinker_kotlin.terms import CALLABLE_MARK, Custom

if TYPE_CHECKING:
    from contextshrinker_kotlin.lowering.file import KotlinFile

_LAMBDAS = ("lambda_literal", "annotated_lambda")


class Calls:
    def __init__(self, walk: KotlinFile) -> None:
        self.walk = walk
        self._unnamed: set[int] = set()  # named arguments that stand before a positional one

    def on_identifier(self, node: Node) -> Ref:
        walk, name = self.walk, name_of(node)
        if name in ("true", "false"):
            return walk.builtin("Boolean")
        if name in ("break", "continue"):
            walk.flow.leave()
        if name in ("null", "break", "continue"):
            return NULL
        return self.variable(name, node)

    def variable(self, name: str, at: Node) -> Ref:
        walk = self.walk
        return walk.locals[name] if name in walk.locals else self._read(walk.name(name), at)

    def _read(self, named: Ref, at: Node) -> Ref:
        """A property or a class. A test may have shown more of its type."""
        walk = self.walk
        value = walk.read(walk.add(Op.CUSTOM, Custom.VALUE, (named, walk.receivers())), at)
        narrowed = walk.locals.get(named, UNKNOWN)
        return narrowed if walk.table[narrowed][0] == Op.NARROW else value

    def on_navigation_expression(self, node: Node) -> Ref:
        walk, (written, *_, name) = self.walk, children(node)
        owner = walk.visit(written)
        if not part(node, "::"):
            return self._read(walk.member(owner, name_of(name)), name)
        if text_of(name) == "class":
            return walk.builtin("KClass", walk.instance(owner))
        return self._reference(walk.member(owner, name_of(name) + CALLABLE_MARK), name)

    def on_callable_reference(self, node: Node) -> Ref:
        walk, name, written = self.walk, node.children[-1], written_type(node)
        if text_of(name) == "class":
            return walk.builtin("KClass", walk.visit(written))
        marked = name_of(name) + CALLABLE_MARK
        named = walk.member(walk.visit(written), marked) if written else walk.name(marked)
        return self._reference(named, name)

    def _reference(self, named: Ref, at: Node) -> Ref:
        walk = self.walk
        function = walk.add(Op.CUSTOM, Custom.REFERENCE, (named, walk.receivers()))
        return walk.read(walk.locals.get(text_of(at) + CALLABLE_MARK, function), at)

    def on_this_expression(self, node: Node) -> Ref:
        walk, label = self.walk, name_of(part(node, "identifier"))
        if not label:
            return walk.add(Op.CUSTOM, Custom.THIS, (walk.receivers(),))
        found = [ref for name, ref in walk.scope.context if name == label]
        return walk.locals.get(found[0], found[0]) if found else UNKNOWN

    def on_super_expression(self, node: Node) -> Ref:
        walk = self.walk
        return walk.visit(written_type(node)) or walk.unary(Op.SUPER, walk.scope.enclosing_type)

    def on_call_expression(self, node: Node) -> Ref:
        walk, (function, *rest) = self.walk, children(node)
        # A trailing lambda makes a second call around the one with the parentheses.
        if function.type == "call_expression" and all(
            one.type == "annotated_lambda" for one in rest
        ):
            inner, *listed = children(function)
            if listed and listed[-1].type == "value_arguments":
                function, rest = inner, listed + rest
        while function.type == "unary_expression" and not function.children[0].is_named:
            function = function.children[-1]  # the grammar reads `!f()` as `(!f)()`
        arguments, type_arguments = [], []
        for given in rest:
            if given.type == "type_arguments":
                type_arguments = walk.each(given)
            else:
                arguments += children(given) if given.type == "value_arguments" else [given]
        if function.type == "identifier":
            return self.invoke(None, function, arguments, type_arguments)
        if function.type == "navigation_expression":
            written, *_, name = children(function)
            return self.invoke(walk.visit(written), name, arguments, type_arguments)
        return walk.arguments(Op.CALL, walk.visit(function), arguments)

    def on_infix_expression(self, node: Node) -> Ref:
        left, name, right = children(node)
        return self.invoke(self.walk.visit(left), name, [right], [])

    def invoke(self, owner: Ref | None, at: Node, arguments: list[Node], written: list[Ref]) -> Ref:
        walk, name = self.walk, name_of(at)
        if spelt := walk.reading.type_arguments.get(at.end_byte):
            written = [walk.types.spelt(spelt, at)]
        local = walk.locals.get(name + CALLABLE_MARK) or walk.locals.get(name, UNKNOWN)
        if owner is None and walk.table[local_class := walk.types.lookup(name)][0] == Op.DECLARED:
            return self.record(Op.NEW, local_class, arguments, at)
        return self.record(Op.CALL, self.callee(owner, name, local, *written), arguments, at)

    def callee(self, owner: Ref | None, name: str, local: Ref = UNKNOWN, *written: Ref) -> Ref:
        walk, marked = self.walk, name + CALLABLE_MARK
        named = walk.name(marked) if owner is None else walk.member(owner, marked)
        return walk.add(Op.CUSTOM, Custom.CALLEE, (named, walk.receivers(), local, *written))

    def operator(self, receiver: Ref, name: str, *operands: Ref) -> Ref:
        """What an operator gives."""
        return receiver and self.walk.call(self.callee(receiver, name), *operands)

    def record(self, op: int, callee: Ref, arguments: list[Node], at: Node) -> Ref:
        walk, is_positional = self.walk, False
        for argument in reversed(arguments):
            if argument.type == "value_argument" and not _has_name(argument):
                is_positional = True
            elif is_positional:
                self._unnamed.add(argument.id)
        outer, walk.functions.label = walk.functions.label, name_of(at)
        call = walk.arguments(op, callee, arguments)
        walk.functions.label = outer
        return walk.call_site(walk.use(Role.CALL, call, at), at)

    def on_value_argument(self, node: Node) -> Ref:
        walk = self.walk
        return self._named(node, walk.expecting(children(node)[-1], walk.take_expected()))

    on_annotated_lambda = on_value_argument

    def _named(self, argument: Node, value: Ref) -> Ref:
        if argument.type == "annotated_lambda":
            return self.walk.named(NominalResolver.LAST_ARGUMENT, value)
        if not _has_name(argument) or argument.id in self._unnamed:
            return value
        return self.walk.named(name_of(argument.children[0]), value)

    def placeholder(self, argument: Node) -> Ref | None:
        """What is known of a lambda before its target is. None for any other argument."""
        value = argument if argument.type == "lambda_literal" else children(argument)[-1]
        if value.type not in _LAMBDAS:
            return None
        return self._named(argument, self.walk.function(UNKNOWN, lambda_parameters(value)))


def _has_name(argument: Node) -> bool:
    return argument.child_count > 1 and part(argument, "=") is not None
