"""PHP's control flow."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    Case,
    Condition,
    Ref,
    children,
    first,
    text_of,
)

if TYPE_CHECKING:
    from contextshrinker_php.lowering.file import PhpFile


class Statements:
    def __init__(self, walk: PhpFile) -> None:
        self.walk = walk

    def on_return_statement(self, node: Node) -> None:
        walk = self.walk
        if value := first(node):
            walk.scope.returns.append(walk.expecting(value, walk.scope.result))
            if walk.scope.outer is None:  # as a file of settings does
                walk.facts.notes["return"] = walk.scope.returns[-1]
        walk.flow.leave()

    def on_throw_expression(self, node: Node) -> None:
        self.walk.each(node)
        self.walk.flow.leave()

    on_exit_statement = on_throw_expression

    def on_break_statement(self, node: Node) -> None:
        self.walk.flow.break_(levels=_levels(node))

    def on_continue_statement(self, node: Node) -> None:
        self.walk.flow.continue_(levels=_levels(node))

    def on_if_statement(self, node: Node) -> None:
        self._clause([node, *node.children_by_field_name("alternative")], 0)

    def _clause(self, clauses: list[Node], index: int) -> None:
        """Walk an `if`, `elseif` or `else`, and the clauses after it."""
        walk, clause = self.walk, clauses[index]
        test, body = clause.child_by_field_name("condition"), clause.child_by_field_name("body")
        if test is None:
            walk.visit(body)
        elif index + 1 < len(clauses):
            walk.flow.branch(walk.condition(test), body, partial(self._clause, clauses, index + 1))
        else:
            walk.flow.branch(walk.condition(test), body)

    def on_while_statement(self, node: Node) -> None:
        test, *body = children(node)
        is_endless = text_of(test).lower() == "(true)"
        self.walk.flow.loop(body, self.walk.condition(test), is_endless=is_endless)

    def on_do_statement(self, node: Node) -> None:
        body, test = children(node)
        self.walk.flow.loop(body, step=test, runs_once=True)

    def on_for_statement(self, node: Node) -> None:
        walk, test = self.walk, node.child_by_field_name("condition")
        walk.field(node, "initialize")
        walk.flow.loop(
            node.children_by_field_name("body"),
            walk.condition(test) if test else None,
            step=node.child_by_field_name("update"),
            is_endless=test is None,
        )

    def on_foreach_statement(self, node: Node) -> None:
        walk = self.walk
        iterable, target, *body = children(node)
        items = walk.visit(iterable)
        if target.type == "pair":
            key, target = children(target)
            walk.variables.bind(key, walk.invoke(items, "_key()"))
        walk.variables.bind(target, walk.invoke(items, "_value()"))
        walk.flow.loop(body)

    def on_switch_statement(self, node: Node) -> None:
        walk, cases = self.walk, []
        walk.field(node, "condition")
        for clause in children(node.child_by_field_name("body")):
            body = clause.named_children
            if label := clause.child_by_field_name("value"):
                cases.append(Case(partial(walk.condition, label), body[body.index(label) + 1 :]))
            else:
                cases.append(Case(None, body))
        walk.flow.switch(cases)

    def on_match_expression(self, node: Node) -> Ref:
        walk, cases = self.walk, []
        walk.field(node, "condition")
        for arm in children(node.child_by_field_name("body")):
            labels = children(arm.child_by_field_name("conditional_expressions"))
            result = arm.child_by_field_name("return_expression")
            cases.append(Case(partial(self._labels, labels), result))
        return walk.either(walk.flow.match(cases, is_exhaustive=True))

    def _labels(self, labels: list[Node]) -> Condition:
        """In `match (true)`, a lone label is a test."""
        tests = [self.walk.condition(label) for label in labels]
        return tests[0] if len(tests) == 1 else Condition()

    def on_try_statement(self, node: Node) -> None:
        body, *clauses = children(node)
        catches = [clause for clause in clauses if clause.type == "catch_clause"]
        cleanup = [clause for clause in clauses if clause.type != "catch_clause"]
        self.walk.flow.attempt(body, catches, cleanup=cleanup or None)

    def on_catch_clause(self, node: Node) -> None:
        caught = self.walk.field(node, "type")
        if name := node.child_by_field_name("name"):
            self.walk.variables.bind(name, caught)
        self.walk.field(node, "body")


def _levels(jump: Node) -> int:
    levels = text_of(first(jump))
    return max(int(levels[:4]), 1) if levels.isdecimal() else 1
