"""Python's control flow."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    Case,
    Condition,
    Op,
    Ref,
    children,
    first,
    text_of,
)
from contextshrinker_python.lowering.syntax import (
    is_async,
    last_name,
)
from contextshrinker_python.lowering.variants import Branch, static_truth

if TYPE_CHECKING:
    from contextshrinker_python.lowering.file import PythonFile

# The context managers that let control go on after their body has raised.
_CATCHING = re.compile(r"suppress|raises|assertRaises\w*")


class Statements:
    def __init__(self, walk: PythonFile) -> None:
        self.walk = walk

    def on_return_statement(self, node: Node) -> None:
        if node.named_child_count:
            self.walk.scope.returns.append(self.walk.last(node))
        self.walk.flow.leave()

    def on_raise_statement(self, node: Node) -> None:
        self.walk.each(node)
        self.walk.flow.leave()

    def on_break_statement(self, node: Node) -> None:
        self.walk.flow.break_()

    def on_continue_statement(self, node: Node) -> None:
        self.walk.flow.continue_()

    def on_assert_statement(self, node: Node) -> None:
        test, *message = children(node)
        proof = self.walk.condition(test).if_true
        self.walk.visit(next(iter(message), None))
        self.walk.flow.assume(proof)

    def on_if_statement(self, node: Node) -> None:
        clauses = [node, *node.children_by_field_name("alternative")]
        self._clause(clauses, 0, self.walk.variants.branch.is_ruled_out)

    def _clause(self, clauses: list[Node], index: int, is_ruled_out: bool) -> None:
        """Walk an `if`, `elif` or `else`, and the clauses after it."""
        walk, clause = self.walk, clauses[index]
        only_types = walk.variants.branch.only_types
        test = clause.child_by_field_name("condition")
        if test is None:
            branch = Branch(clause.end_byte, is_ruled_out, only_types)
            walk.variants.visit_in(branch, clause.child_by_field_name("body"))
            return
        truth = None if walk.scope.caller else static_truth(test)
        only_types = only_types or last_name(test) == "TYPE_CHECKING"
        branch = Branch(test.end_byte, is_ruled_out or truth is False, only_types)
        then = partial(walk.variants.visit_in, branch, clause.child_by_field_name("consequence"))
        otherwise = None
        if index + 1 < len(clauses):
            otherwise = partial(self._clause, clauses, index + 1, is_ruled_out or truth is True)
        walk.flow.branch(walk.condition(test), then, otherwise)

    def on_for_statement(self, node: Node) -> None:
        walk = self.walk
        iterable = walk.field(node, "right")
        if is_async(node):
            step = walk.invoke(walk.invoke(iterable, "__aiter__"), "__anext__")
            element = walk.unary(Op.AWAIT, step)
        else:
            element = walk.element(iterable)
        walk.variables.bind(node.child_by_field_name("left"), element)
        body, otherwise = node.child_by_field_name("body"), node.child_by_field_name("alternative")
        walk.flow.loop(body, otherwise=otherwise)

    def on_while_statement(self, node: Node) -> None:
        test = node.named_children[0]
        self.walk.flow.loop(
            node.child_by_field_name("body"),
            self.walk.condition(test),
            otherwise=node.child_by_field_name("alternative"),
            is_endless=test.type == "true",
        )

    def on_try_statement(self, node: Node) -> None:
        body, *clauses = children(node)
        handlers, otherwise, cleanup = [], None, None
        for clause in clauses:
            if clause.type == "else_clause":
                otherwise = partial(self._alternative, clause)
            elif clause.type == "finally_clause":
                cleanup = partial(self._alternative, clause)
            else:
                handlers.append(partial(self._handler, clause))
        attempt = partial(self._alternative, body)
        self.walk.flow.attempt(attempt, handlers, otherwise=otherwise, cleanup=cleanup)

    def _alternative(self, body: Node) -> None:
        """Walk a part of a `try`, whose definitions are alternatives to those of the others."""
        variants = self.walk.variants
        variants.visit_in(variants.branch._replace(id=body.start_byte), body)

    def _handler(self, clause: Node) -> None:
        walk = self.walk
        *heads, block = children(clause) or [clause]
        for head in heads:
            if head.type == "as_pattern":
                caught = walk.visit(head.named_children[0])
                walk.variables.bind(head.named_children[-1], walk.instance(caught))
            else:
                walk.visit(head)
        self._alternative(block)

    def on_with_statement(self, node: Node) -> None:
        walk, catches = self.walk, False
        for item in children(node.named_children[0]):
            manager = first(item)
            while manager is not None and manager.type == "parenthesized_expression":
                manager = first(manager)
            if manager is not None and manager.type == "as_pattern":
                manager, target = manager.named_children[0], manager.named_children[-1]
                walk.variables.bind(target, self._entered(walk.visit(manager), is_async(node)))
            else:
                walk.visit(manager)
            catches = catches or _CATCHING.fullmatch(last_name(manager)) is not None
        was_reachable = walk.flow.is_reachable
        walk.field(node, "body")
        if catches:
            walk.flow.is_reachable = was_reachable

    def _entered(self, manager: Ref, is_awaited: bool) -> Ref:
        if is_awaited:
            return self.walk.unary(Op.AWAIT, self.walk.invoke(manager, "__aenter__"))
        return self.walk.invoke(manager, "__enter__")

    def on_match_statement(self, node: Node) -> None:
        walk, subject = self.walk, node.named_children[0]
        value = walk.visit(subject)
        cases = []
        for clause in children(node.child_by_field_name("body")):
            test: Callable[[], Condition] | None = None
            if [text_of(part) for part in children(clause)[:-1]] != ["_"]:
                test = partial(walk.narrowing.case, clause, subject, value)
            cases.append(Case(test, clause.child_by_field_name("consequence")))
        walk.flow.match(cases)
