"""Kotlin's control flow, which has values, and the smart casts that its tests make."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import NULL, UNKNOWN, Case, Condition, Op, Ref, children, text_of
from contextshrinker_kotlin.lowering.properties import VARIABLES
from contextshrinker_kotlin.lowering.types import name_of, part, written_type
from contextshrinker_kotlin.terms import Custom

if TYPE_CHECKING:
    from contextshrinker_kotlin.lowering.file import KotlinFile

_ASSERTIONS = ("require(", "check(")


class Control:
    def __init__(self, walk: KotlinFile) -> None:
        self.walk = walk
        self._in_blocks: set[int] = set()

    def is_in_block(self, declaration: Node) -> bool:
        return declaration.id in self._in_blocks

    def statements(self, nodes: list[Node]) -> Ref:
        """The value of the last."""
        walk, value = self.walk, self.walk.builtin("Unit")
        for node in nodes:
            self._in_blocks.add(node.id)
            if node.type == "call_expression" and text_of(node).startswith(_ASSERTIONS):
                self._assert(node)
            else:
                value = walk.visit(node)
        return value

    def _assert(self, call: Node) -> None:
        walk, (callee, *rest) = self.walk, children(call)
        listed = part(callee if callee.type == "call_expression" else call, "value_arguments")
        test = children(listed)[0] if listed and children(listed) else None
        if test is None or " is " not in text_of(test) or len(rest) > 1:
            walk.visit(call)
            return
        proof = self.condition(children(test)[-1]).if_true
        if callee.type == "call_expression":
            walk.visit(children(rest[0])[-1])
        walk.flow.assume(proof)

    def on_block(self, node: Node) -> Ref:
        with self.walk.scoped():
            return self.statements(children(node))

    def condition(self, node: Node) -> Condition:
        walk, sign = self.walk, text_of(node.child_by_field_name("operator"))
        if node.type == "parenthesized_expression":
            return self.condition(children(node)[-1])
        if node.type == "is_expression":
            subject = children(node)[0]
            return self._type_test(subject, walk.visit(subject), node)
        if node.type == "unary_expression" and sign == "!":
            return self.condition(children(node)[-1]).negated()
        if node.type == "binary_expression" and sign in ("&&", "||"):
            left, right = children(node)
            join = walk.flow.conjunction if sign == "&&" else walk.flow.disjunction
            return join(left, right)
        return Condition(walk.visit(node))

    def _type_test(self, subject: Node | None, value: Ref, test: Node) -> Condition:
        proof = self.cast(subject, value, self.walk.visit(children(test)[-1]))
        return (
            Condition(UNKNOWN, if_false=proof) if part(test, "!is") else Condition(UNKNOWN, proof)
        )

    def cast(self, subject: Node | None, value: Ref, written: Ref) -> dict[str | Ref, Ref]:
        """What holds once a value is known to be of a type.

        The key is a variable's name, a receiver, or the name or member that a property is read by.
        """
        walk, narrowed = self.walk, self.walk.add(Op.NARROW, "", (value, written))
        if subject is None:
            return {}
        name = name_of(part(subject, "identifier") or subject)
        if subject.type in ("identifier", "variable_declaration") and name in walk.locals:
            return {name: narrowed}
        if text_of(subject) == "this":
            return {ref: narrowed for label, ref in walk.scope.context[:1] if label}
        while walk.table[value][0] == Op.NARROW:
            value = walk.table[value][2][0]
        op, text, operands = walk.table[value]
        return {operands[0]: narrowed} if op == Op.CUSTOM and text == Custom.VALUE else {}

    def on_is_expression(self, node: Node) -> Ref:
        self.condition(node)
        return self.walk.builtin("Boolean")

    def on_if_expression(self, node: Node) -> Ref:
        walk, (test, *arms) = self.walk, children(node)
        then, otherwise, *_ = *arms, None, None
        return walk.common(walk.flow.branch(self.condition(test), then, otherwise))

    def on_when_expression(self, node: Node) -> Ref:
        walk, header = self.walk, part(node, "when_subject")
        with walk.scoped():
            subject = children(header)[-1] if header else None
            value = walk.visit(subject)
            if header and (variable := part(header, "variable_declaration")):
                walk.properties.bind(subject := variable, value)
            cases = []
            for entry in children(node):
                if entry.type == "when_entry":
                    *tests, body = children(entry)
                    test = partial(self._entry_test, subject, value, tests)
                    cases.append(Case(test if tests else None, body))
            return walk.common(walk.flow.match(cases))

    def _entry_test(self, subject: Node | None, value: Ref, tests: list[Node]) -> Condition:
        outcomes = [
            self._type_test(subject, value, test)
            if test.type == "type_test"
            else self.condition(test)
            for test in tests
        ]
        return outcomes[0] if len(outcomes) == 1 else Condition()

    def on_for_statement(self, node: Node) -> None:
        walk, parts = self.walk, [one for one in children(node) if one.type != "label"]
        variable = part(node, *VARIABLES)
        if variable is None:
            return
        sequence, *body = parts[parts.index(variable) + 1 :]
        with walk.scoped():
            walk.properties.bind(variable, self.element(walk.visit(sequence)))
            walk.flow.branch(Condition(), body)

    def element(self, sequence: Ref) -> Ref:
        return self.walk.invoke(self.walk.calls.operator(sequence, "iterator"), "next()")

    def on_while_statement(self, node: Node) -> None:
        test, *body = [one for one in children(node) if one.type != "label"]
        self.walk.flow.branch(self.condition(test), body)

    def on_do_while_statement(self, node: Node) -> None:
        """The test sees the variables of the body."""
        *body, test = children(node)
        with self.walk.scoped():
            statements = children(body[-1]) if body and body[-1].type == "block" else body
            self.walk.flow.branch(Condition(), lambda: self.statements([*statements, test]))

    def on_try_expression(self, node: Node) -> Ref:
        walk, arms = self.walk, [one for one in children(node) if one.type != "finally_block"]
        values = walk.flow.choose([({}, arm) for arm in arms])
        walk.visit(part(node, "finally_block"))
        return walk.common(values)

    def on_catch_block(self, node: Node) -> Ref:
        walk = self.walk
        with walk.scoped():
            walk.flow.let(name_of(part(node, "identifier")), walk.visit(written_type(node)))
            return walk.visit(part(node, "block"))

    def on_return_expression(self, node: Node) -> Ref:
        walk, label = self.walk, node.child_by_field_name("label")
        for value in children(node):
            if value != label:
                given = walk.expecting(value, walk.scope.result)
                if label:
                    walk.scope.returns.append(given)
        walk.flow.leave()
        return NULL

    on_throw_expression = on_return_expression
