"""Java's control flow."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from attrs import Factory, define
from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Case, Condition, Ref, children, first, text_of
from contextshrinker_java.terms import method_name

if TYPE_CHECKING:
    from contextshrinker_java.lowering.file import JavaFile


@define
class _Switch:
    wanted: Ref = UNKNOWN  # the type wanted of its value
    matched: Ref = UNKNOWN  # the value that its patterns are tried on
    results: list[Ref] = Factory(list)
    variables: dict[str, Ref] = Factory(dict)  # those of earlier cases, which later ones see too


class Statements:
    def __init__(self, walk: JavaFile) -> None:
        self.walk = walk
        self._switch = _Switch()
        self._labels: dict[int, str] = {}  # by the offset of the statement that has it

    def on_block(self, node: Node) -> None:
        walk = self.walk
        with walk.scoped():
            for statement in node.named_children:
                walk.visit(statement)

    on_constructor_body = on_catch_clause = on_block

    def on_expression_statement(self, node: Node) -> None:
        self.walk.visit(node.child(0))

    # Jumps

    def on_return_statement(self, node: Node) -> None:
        walk = self.walk
        walk.scope.returns.append(walk.expecting(first(node), walk.scope.result))
        walk.flow.leave()

    def on_throw_statement(self, node: Node) -> None:
        self.walk.visit(first(node))
        self.walk.flow.leave()

    def on_break_statement(self, node: Node) -> None:
        self.walk.flow.break_(text_of(first(node)))

    def on_continue_statement(self, node: Node) -> None:
        self.walk.flow.continue_(text_of(first(node)))

    def on_labeled_statement(self, node: Node) -> None:
        label, statement = children(node)
        self._labels[statement.start_byte] = text_of(label)
        self.walk.flow.labelled(text_of(label), statement)

    # Branches and loops

    def on_if_statement(self, node: Node) -> None:
        walk = self.walk
        condition = walk.condition(children(node)[0])
        walk.flow.reserve([*condition.if_true, *condition.if_false])
        then, otherwise = map(node.child_by_field_name, ("consequence", "alternative"))
        walk.flow.branch(condition, then, otherwise)

    def on_while_statement(self, node: Node) -> None:
        self._loop(node, runs_once=node.type == "do_statement")

    on_do_statement = on_while_statement

    def on_for_statement(self, node: Node) -> None:
        self._loop(node, runs_once=False)

    def _loop(self, node: Node, *, runs_once: bool) -> None:
        walk, test = self.walk, node.child_by_field_name("condition")
        with walk.scoped():
            for initialiser in node.children_by_field_name("init"):
                walk.visit(initialiser)
            condition = walk.condition(test) if test else Condition()
            walk.flow.reserve([*condition.if_true, *condition.if_false])
            walk.flow.loop(
                node.child_by_field_name("body"),
                None if runs_once else condition,
                step=node.children_by_field_name("update"),
                label=self._labels.get(node.start_byte, ""),
                runs_once=runs_once,
                is_endless=text_of(test) in ("", "true", "(true)"),
            )
        for name, value in condition.if_false.items():
            walk.flow.let(str(name), value)

    def on_enhanced_for_statement(self, node: Node) -> None:
        walk = self.walk
        iterator = walk.invoke(walk.field(node, "value"), method_name("iterator"))
        written = walk.types.with_brackets(walk.field(node, "type"), node)
        held = written or walk.invoke(iterator, method_name("next"))
        with walk.scoped():
            walk.flow.let(text_of(node.child_by_field_name("name")), held)
            label = self._labels.get(node.start_byte, "")
            walk.flow.loop(node.child_by_field_name("body"), label=label)

    def on_try_statement(self, node: Node) -> None:
        parts = children(node)
        catches = [part for part in parts if part.type == "catch_clause"]
        cleanup = [part for part in parts if part.type == "finally_clause"]
        self.walk.flow.attempt(partial(self._tried, node), catches, cleanup=cleanup or None)

    on_try_with_resources_statement = on_try_statement

    def _tried(self, node: Node) -> None:
        with self.walk.scoped():
            self.walk.field(node, "resources")
            self.walk.field(node, "body")

    # Switches

    def on_switch_expression(self, node: Node) -> Ref:
        walk, outer = self.walk, self._switch
        self._switch = switch = _Switch(walk.take_expected(), walk.field(node, "condition"))
        clauses, cases = children(node.child_by_field_name("body")), []
        for clause in clauses:
            is_default = text_of(first(clause)).endswith("default")
            cases.append(Case(None if is_default else Condition, partial(self._case, clause)))
        has_arrows = any(clause.type == "switch_rule" for clause in clauses)
        walk.flow.switch(cases, falls_through=not has_arrows)
        self._switch = outer
        return walk.common(switch.results)

    def _case(self, clause: Node) -> None:
        walk, variables = self.walk, self._switch.variables
        for name, value in variables.items():
            walk.flow.let(name, value)
        for part in clause.named_children:
            if part.type == "expression_statement" and clause.type == "switch_rule":
                self.on_yield_statement(part)
                continue
            walk.visit(part)
            for declarator in part.children_by_field_name("declarator"):
                name = text_of(declarator.child_by_field_name("name"))
                variables[name] = walk.locals.get(name, UNKNOWN)

    def on_pattern(self, node: Node) -> None:
        bound = self.walk.patterns.match(children(node)[0], self._switch.matched)
        for name, value in bound.items():
            self.walk.flow.let(str(name), value)

    def on_guard(self, node: Node) -> None:
        for name, value in self.walk.condition(children(node)[0]).if_true.items():
            self.walk.flow.let(str(name), value)

    def on_yield_statement(self, node: Node) -> None:
        self._switch.results.append(self.walk.expecting(first(node), self._switch.wanted))
        self.walk.flow.break_()
