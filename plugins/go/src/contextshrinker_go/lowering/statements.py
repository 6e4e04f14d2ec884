"""Go's control flow."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import Case, Condition, Ref, children, first, text_of

if TYPE_CHECKING:
    from contextshrinker_go.lowering.file import GoFile

_CASES = frozenset({"expression_case", "type_case", "communication_case", "default_case"})


class Statements:
    def __init__(self, walk: GoFile) -> None:
        self.walk = walk

    def on_block(self, node: Node) -> None:
        walk = self.walk
        with walk.scoped():
            for statements in node.named_children:
                for statement in statements.named_children:
                    walk.visit(statement)

    def on_return_statement(self, node: Node) -> None:
        walk = self.walk
        values = walk.each(first(node))
        if len(values) == 1:
            walk.scope.returns.append(values[0])
        walk.flow.leave()

    def on_break_statement(self, node: Node) -> None:
        self.walk.flow.break_(text_of(first(node)))

    def on_continue_statement(self, node: Node) -> None:
        self.walk.flow.continue_(text_of(first(node)))

    def on_labeled_statement(self, node: Node) -> None:
        label, *statements = children(node)
        self.walk.flow.is_reachable = True  # by a `goto`
        for statement in statements:
            if statement.type == "for_statement":
                self.on_for_statement(statement, text_of(label))
            else:
                self.walk.flow.labelled(text_of(label), statement)

    def on_if_statement(self, node: Node) -> None:
        walk = self.walk
        with walk.scoped():
            walk.field(node, "initializer")
            walk.flow.branch(
                Condition(walk.field(node, "condition")),
                node.child_by_field_name("consequence"),
                node.child_by_field_name("alternative"),
            )

    def on_for_statement(self, node: Node, label: str = "") -> None:
        walk = self.walk
        *head, body = children(node)
        with walk.scoped():
            for clause in head:
                walk.visit(clause)
            walk.flow.loop(body, label=label, is_endless=not head)

    def on_expression_switch_statement(self, node: Node) -> None:
        walk = self.walk
        with walk.scoped():
            walk.field(node, "initializer")
            tested = walk.field(node, "value")
            alias = text_of(node.child_by_field_name("alias"))
            clauses = [clause for clause in node.named_children if clause.type in _CASES]
            cases = []
            for clause in clauses:
                body = partial(self._case, clause, alias, tested)
                cases.append(Case(None if clause.type == "default_case" else Condition, body))
            walk.flow.switch(cases, falls_through=False)

    on_type_switch_statement = on_select_statement = on_expression_switch_statement

    def _case(self, clause: Node, alias: str, tested: Ref) -> None:
        """In a type switch, the alias has the type of a case that names just one."""
        walk = self.walk
        parts = children(clause)
        count = len([part for part in clause.children_by_field_name("type") if part.is_named])
        types = [walk.visit(written) for written in parts[:count]]
        if alias:
            walk.flow.let(alias, types[0] if count == 1 else tested)
        for part in parts[count:]:
            walk.visit(part)
