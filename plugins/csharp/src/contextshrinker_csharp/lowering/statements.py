"""C#'s statements and patterns, as far as they declare variables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Op, Ref, children
from contextshrinker_csharp.lowering.types import name_of

if TYPE_CHECKING:
    from contextshrinker_csharp.lowering.file import CSharpFile

_TRACED = frozenset({Op.STRING, Op.CONCAT, Op.CALL, Op.LIST})  # what frameworks may ask about


def initial_value(declarator: Node) -> Node | None:
    parts = declarator.children
    return parts[-1] if any(part.type == "=" for part in parts) else None


class Statements:
    def __init__(self, walk: CSharpFile) -> None:
        self.walk = walk

    def element(self, sequence: Ref) -> Ref:
        """What `foreach` finds in a value."""
        enumerator = self.walk.invoke(sequence, "GetEnumerator()")
        return enumerator and self.walk.member(enumerator, "Current")

    def given(self, written: Ref, value: Ref) -> Ref:
        """What a variable holds. One with a written type is mostly known by that alone."""
        if not written or self.walk.table[value][0] in _TRACED:
            return self.walk.initialised(written, value)
        return written

    def on_block(self, node: Node) -> None:
        walk, statements = self.walk, node.named_children
        with walk.scoped():
            walk.functions.hoist(statements)
            for statement in statements:
                walk.visit(statement)

    on_for_statement = on_using_statement = on_catch_clause = on_fixed_statement = on_block

    def on_variable_declaration(self, node: Node) -> None:
        walk, (written, *declarators) = self.walk, children(node)
        held = walk.types.written(written)
        for declarator in declarators:
            given = walk.calls.value(initial_value(declarator), held)
            self.deconstruct(declarator.children[0], self.given(held, given))

    def on_catch_declaration(self, node: Node) -> None:
        self.on_declaration_expression(node)

    def on_declaration_expression(self, node: Node) -> Ref:
        """As in `out var door`, which has the type of its parameter."""
        expected = self.walk.take_expected()
        self.deconstruct(node, expected)
        if node.children[0].type == "implicit_type":
            return UNKNOWN
        return self.walk.types.written(node.child_by_field_name("type"))

    def deconstruct(self, target: Node, value: Ref) -> None:
        """Declare the variables that take a value, or its items."""
        walk = self.walk
        if target.type == "identifier":
            walk.flow.let(name_of(target), value)
        elif target.type in ("parenthesized_variable_designation", "tuple_pattern"):
            for number, item in enumerate(children(target), 1):
                self.deconstruct(item, value and walk.member(value, f"Item{number}"))
        elif target.type == "tuple_expression":
            for number, item in enumerate(children(target), 1):
                if (inner := item.children[-1]).type in ("declaration_expression", target.type):
                    self.deconstruct(inner, value and walk.member(value, f"Item{number}"))
                else:
                    walk.visit(inner)
        elif written := target.child_by_field_name("type"):
            held = walk.types.written(written) or value
            for name in children(target)[1:]:
                self.deconstruct(name, held)

    def on_foreach_statement(self, node: Node) -> None:
        walk = self.walk
        element = self.element(walk.calls.value(node.child_by_field_name("right")))
        with walk.scoped():
            if target := node.child_by_field_name("left"):
                written = walk.types.written(node.child_by_field_name("type"))
                self.deconstruct(target, written or element)
            walk.field(node, "body")

    def on_return_statement(self, node: Node) -> None:
        walk = self.walk
        for value in [part for part in node.children[1:-1] if not part.is_extra]:
            walk.scope.returns.append(walk.calls.value(value, walk.scope.result))

    def on_yield_statement(self, node: Node) -> None:
        for value in children(node):
            self.walk.expecting(value, self.element(self.walk.scope.result))

    def on_labeled_statement(self, node: Node) -> None:
        self.walk.visit(children(node)[-1])

    def on_goto_statement(self, node: Node) -> None:
        """A label is no name of the program."""

    def on_switch_statement(self, node: Node) -> None:
        walk = self.walk
        subject = walk.calls.value(node.child_by_field_name("value"))
        with walk.scoped():
            for section in children(node.child_by_field_name("body")):
                for part in children(section):
                    self.match(part, subject)

    def match(self, pattern: Node, subject: Ref) -> None:
        """Declare the variables of a pattern. Any other node is only visited."""
        walk, kind = self.walk, pattern.type
        if kind == "declaration_pattern":
            self.deconstruct(pattern, subject)
        elif kind == "type_pattern":
            walk.types.written(pattern.child_by_field_name("type"))
        elif kind == "recursive_pattern":
            matched = walk.types.written(pattern.child_by_field_name("type")) or subject
            for clause in children(pattern):
                if clause.type.endswith("_clause"):
                    self._match_parts(clause, matched)
            if name := pattern.child_by_field_name("name"):
                self.deconstruct(name, matched)
        elif kind in ("list_pattern", "var_pattern"):
            for part in children(pattern):
                self.match(part, UNKNOWN)
        elif kind in ("and_pattern", "or_pattern", "negated_pattern", "parenthesized_pattern"):
            for part in children(pattern):
                self.match(part, subject)
        else:
            walk.visit(pattern)

    def _match_parts(self, clause: Node, subject: Ref) -> None:
        walk = self.walk
        for number, part in enumerate(children(clause), 1):
            *path, pattern = children(part)
            value = subject if path else walk.member(subject, f"Item{number}")
            for name in name_of(path[0]).split(".") if path else ():
                value = walk.read(walk.member(value, name), part)
            self.match(pattern, value)
