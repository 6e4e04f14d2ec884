"""Control flow. In Ruby each statement has a value."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from contextshrinker.core import NULL, UNKNOWN, Condition, Op, Ref, children, first, text_of
from contextshrinker_ruby.lowering.syntax import CONSTANTS, Message
from contextshrinker_ruby.terms import ELEMENT

if TYPE_CHECKING:
    from tree_sitter import Node

    from contextshrinker_ruby.lowering.file import RubyFile

_TYPE_TESTS = ("is_a?", "kind_of?", "instance_of?")
_CLAUSES = ("rescue", "else", "ensure")


class Statements:
    def __init__(self, walk: RubyFile) -> None:
        self._walk = walk

    def on_then(self, node: Node) -> Ref:
        return self._sequence(children(node))

    on_else = on_block_body = on_parenthesized_statements = on_then

    def on_body_statement(self, node: Node) -> Ref:
        walk, parts = self._walk, children(node)
        body = [part for part in parts if part.type not in _CLAUSES]
        if len(body) == len(parts):
            return self._sequence(body)
        clauses = {part.type: part for part in parts}
        values = walk.flow.attempt(
            partial(self._sequence, body),
            [part for part in parts if part.type == "rescue"],
            otherwise=clauses.get("else"),
            cleanup=clauses.get("ensure"),
        )
        return walk.either(values)

    on_begin = on_body_statement

    def on_rescue(self, node: Node) -> Ref:
        walk = self._walk
        classes = walk.each(node.child_by_field_name("exceptions"))
        if variable := first(node.child_by_field_name("variable")):
            walk.variables.assign(variable, walk.either(map(walk.instance, classes)))
        return walk.field(node, "body")

    def on_rescue_modifier(self, node: Node) -> Ref:
        body, handler = children(node)
        return self._walk.either(self._walk.flow.attempt(body, [handler]))

    def on_if(self, node: Node) -> Ref:
        walk, test = self._walk, self._test(node.child_by_field_name("condition"))
        then = node.child_by_field_name("consequence") or node.child_by_field_name("body")
        otherwise = node.child_by_field_name("alternative")
        if node.type.startswith("unless"):
            test = test.negated()
        return walk.either(walk.flow.branch(test, then or _nil, otherwise or _nil))

    on_elsif = on_unless = on_conditional = on_if_modifier = on_unless_modifier = on_if

    def on_case(self, node: Node) -> Ref:
        walk, subject = self._walk, node.child_by_field_name("value")
        walk.visit(subject)
        arms = [part for part in children(node) if part != subject]
        bodies = [partial(self._arm, arm, subject) for arm in arms]
        if not arms or arms[-1].type != "else":
            bodies.append(partial(_nil))
        return walk.either(walk.flow.choose([({}, body) for body in bodies]))

    on_case_match = on_case

    def on_match_pattern(self, node: Node) -> None:
        value, pattern = children(node)
        self._walk.visit(value)
        self._walk.variables.pattern(pattern)

    on_test_pattern = on_match_pattern

    def on_while(self, node: Node) -> None:
        self._walk.field(node, "condition")
        self._walk.flow.loop(node.child_by_field_name("body"))

    on_until = on_while_modifier = on_until_modifier = on_while

    def on_for(self, node: Node) -> None:
        walk, (target, source, body) = self._walk, children(node)
        walk.variables.assign(target, walk.add(Op.CUSTOM, ELEMENT, (walk.last(source),)))
        walk.flow.loop(body)

    def on_return(self, node: Node) -> None:
        walk, values = self._walk, self._walk.each(first(node)) or [NULL]
        walk.methods.give(values[0] if len(values) == 1 else UNKNOWN)
        walk.flow.leave()

    def on_binary(self, node: Node) -> Ref:
        walk, (left, right) = self._walk, children(node)
        operator = node.child_by_field_name("operator") or node
        name = text_of(operator)
        if name in ("&&", "and"):
            return walk.either(walk.flow.branch(self._test(left), right, _nil))
        value = walk.visit(left)
        if name in ("||", "or"):
            return walk.either(walk.flow.branch(Condition(), lambda: value, right))
        walk.visit(right)
        return walk.send(value, name, operator)

    def _sequence(self, statements: list[Node]) -> Ref:
        value = NULL
        for statement in statements:
            value = self._walk.visit(statement)
        return value

    def _arm(self, arm: Node, subject: Node | None) -> Ref:
        walk = self._walk
        if arm.type == "else":
            return walk.visit(arm)
        patterns = arm.children_by_field_name("pattern")
        if arm.type == "in_clause":
            walk.variables.pattern(patterns[0])
            walk.field(arm, "guard")
        else:
            tested = list(filter(None, map(first, patterns)))
            classes = [walk.visit(pattern) for pattern in tested]
            if all(pattern.type in CONSTANTS for pattern in tested):
                walk.flow.assume(self._narrowed(subject, classes))
        return walk.field(arm, "body")

    def _test(self, node: Node | None) -> Condition:
        """`is_a?` proves a variable's class."""
        walk, value = self._walk, self._walk.visit(node)
        message = Message(node) if node and node.type == "call" else None
        tested = message.first if message and message.name in _TYPE_TESTS else None
        if message and tested and tested.type in CONSTANTS:
            classes = [walk.constant(text_of(tested))]
            return Condition(value, self._narrowed(message.receiver, classes))
        return Condition(value)

    def _narrowed(self, subject: Node | None, classes: list[Ref]) -> dict[str | Ref, Ref]:
        walk, name = self._walk, text_of(subject)
        if name not in walk.locals:
            return {}
        wanted = walk.either(map(walk.instance, classes))
        return {name: walk.add(Op.NARROW, "", (walk.locals[name], wanted))}


def _nil() -> Ref:
    return NULL
