"""Blocks and control flow.

A block is walked in three steps. Its declarations are hoisted, so that code can name one that
stands below it. Its statements are walked in order. Last come the bodies of its functions, which
see every variable that the block has bound.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    TYPE_KINDS,
    UNKNOWN,
    Case,
    Condition,
    Declaration,
    Kind,
    Ref,
    Trait,
    children,
    first,
    text_of,
)
from contextshrinker_js_ts.lowering.syntax import (
    KINDS,
    PREFIXES,
    TYPE_MARK,
    VARIABLES,
    bound_names,
    declared_by,
    is_required,
    key_of,
    kind_of_value,
    operator_of,
    unwrap,
)
from contextshrinker_js_ts.vocabulary import Label

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

_DECLARING = frozenset({*KINDS, *VARIABLES, *PREFIXES})
_LOOPS = ("do_statement", "for_in_statement", "for_statement", "while_statement")
_ASSERTING = (b"assert", b"invariant")
_ONLY_TYPES = (Kind.INTERFACE, Kind.ALIAS)
_ONLY_VALUES = (Kind.FUNCTION, Kind.VARIABLE)


class Statements:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk
        self.depth = 0  # of functions and blocks; a namespace adds none
        self.is_global = False  # inside `declare global`
        self._hoisted: dict[int, Declaration] = {}  # by the offset of the node that declares it

    # Blocks

    def sequence(self, statements: list[Node]) -> None:
        walk = self._walk
        with walk.deferring():
            self._hoist_all(statements)
            for statement in statements:
                walk.visit(statement)

    def block(self, statements: list[Node]) -> None:
        self.depth += 1
        with self._walk.scoped():
            self.sequence(statements)
        self.depth -= 1

    def on_statement_block(self, node: Node) -> None:
        self.block(node.named_children)

    def on_ambient_declaration(self, node: Node) -> None:
        walk, body = self._walk, node.named_children[-1]
        if body.type != "statement_block":
            walk.each(node)
            return
        self.is_global = True
        with walk.inside():
            self.sequence(body.named_children)
        self.is_global = False

    # Hoisting

    def hoisted(self, node: Node) -> Declaration | None:
        return self._hoisted.get(node.start_byte)

    def _hoist_all(self, statements: list[Node]) -> None:
        overloaded = None
        for statement in statements:
            if statement.type not in _DECLARING:
                continue
            node = declared_by(statement)
            if node.type in KINDS:
                declaration = self.hoist(node, statement, overloaded)
                overloaded = declaration if node.type == "function_signature" else None
            elif node.type in VARIABLES:
                declarators = children(node)
                for declarator in declarators:
                    whole = statement if len(declarators) == 1 else declarator
                    self._hoist_variable(declarator, whole, node.type == "variable_declaration")

    def hoist(
        self, node: Node, statement: Node, overloaded: Declaration | None = None
    ) -> Declaration | None:
        """Declare a function, a type or a namespace, or add to the overloads just above it."""
        walk, kind = self._walk, KINDS[node.type]
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return None
        if overloaded and overloaded.name == text_of(name) and kind == Kind.FUNCTION:
            walk.extend(overloaded, name, statement, body)
            self._hoisted[node.start_byte] = overloaded
            return overloaded
        head: Node | None = node
        if "decorator" in (statement.children[0].type, node.children[0].type):
            head = name.prev_sibling
        value = node.child_by_field_name("value")
        declaration = walk.declare(
            kind, name, statement, body, named=key_of(name), head=head, value=value
        )
        if node.type == "abstract_class_declaration":
            declaration.traits += (Trait.ABSTRACT,)
        self._introduce(declaration, node, is_var=False)
        return declaration

    def _hoist_variable(self, declarator: Node, whole: Node, is_var: bool) -> None:
        walk = self._walk
        name = declarator.child_by_field_name("name")
        value = unwrap(declarator.child_by_field_name("value"))
        kind = kind_of_value(value)
        if name is None:
            return
        if name.type == "identifier" and value and kind != Kind.VARIABLE:
            body = value.child_by_field_name("body")
            declaration = walk.declare(kind, name, whole, body, head=declarator)
            self._introduce(declaration, declarator, is_var=is_var)
        elif self.depth:  # a local variable is no declaration, but it hides outer namesakes
            for local in bound_names(name):
                self.bind(local, UNKNOWN, is_var=is_var)
        elif name.type == "identifier" and not is_required(value):
            declaration = walk.declare(kind, name, whole, head=declarator, value=value)
            self._introduce(declaration, declarator, is_var=is_var)

    def _introduce(self, declaration: Declaration, node: Node, *, is_var: bool) -> None:
        """Make a declaration's name known where it is not looked up in the file's top level."""
        walk, name, kind = self._walk, declaration.name, declaration.kind
        self._hoisted[node.start_byte] = declaration
        if self.is_global and not walk.scope.id:
            declaration.labels, declaration.traits = (Label.GLOBAL + name,), (Trait.LOCAL,)
            if kind in TYPE_KINDS:  # in the block, it hides the file's own type of that name
                walk.locals[name + TYPE_MARK] = walk.custom(Label.GLOBAL + name)
            return
        if self.depth:
            declaration.traits += (Trait.LOCAL, Trait.PRIVATE)
        if self.depth or walk.scope.id:
            own = walk.declared(declaration.id)
            if kind not in _ONLY_TYPES:
                self.bind(name, own, is_var=is_var)
            if kind not in _ONLY_VALUES:
                walk.flow.let(name + TYPE_MARK, own)

    def bind(self, name: str, value: Ref, *, is_var: bool) -> None:
        if is_var:  # it outlives its block
            self._walk.locals[name] = value
        else:
            self._walk.flow.let(name, value)

    # Branches

    def on_expression_statement(self, node: Node) -> None:
        walk, inner = self._walk, node.named_children[0]
        is_assertion = walk.file.source.startswith(_ASSERTING, node.start_byte)
        if not (is_assertion and inner.type == "call_expression"):
            walk.visit(inner)
            return
        callee, arguments = inner.named_children[0], children(inner.named_children[-1])
        if arguments and text_of(callee) in ("assert", "assert.ok", "invariant"):
            walk.call_use(*walk.expressions.reference(callee))
            asserted = walk.condition(arguments[0])
            for message in arguments[1:]:
                walk.visit(message)
        else:
            asserted = walk.condition(inner)
        walk.flow.assume(asserted.if_true)

    def on_if_statement(self, node: Node) -> None:
        walk, field = self._walk, node.child_by_field_name
        test = walk.condition(node.named_children[0])
        walk.flow.branch(test, field("consequence"), field("alternative"))

    def on_switch_statement(self, node: Node) -> None:
        walk, subject = self._walk, node.child_by_field_name("value")
        walk.visit(subject)
        cases = []
        for case in children(node.child_by_field_name("body")):
            label = case.child_by_field_name("value")
            test = partial(self._case_test, unwrap(subject), label) if label else None
            cases.append(Case(test, partial(self.block, case.children_by_field_name("body"))))
        walk.flow.switch(cases)

    def _case_test(self, subject: Node | None, label: Node) -> Condition:
        self._walk.visit(label)
        return self._walk.narrowing.tagged(subject, label)

    def on_try_statement(self, node: Node) -> None:
        field = node.child_by_field_name
        handlers = node.children_by_field_name("handler")
        self._walk.flow.attempt(field("body"), handlers, cleanup=field("finalizer"))

    def on_catch_clause(self, node: Node) -> None:
        walk = self._walk
        with walk.scoped():
            walk.patterns.bind(node.child_by_field_name("parameter"), walk.field(node, "type"))
            walk.field(node, "body")

    # Loops

    def on_labeled_statement(self, node: Node) -> None:
        label, body = text_of(node.named_children[0]), node.named_children[-1]
        if body.type in _LOOPS:
            getattr(self, f"on_{body.type}")(body, label)
        else:
            self._walk.flow.labelled(label, body)

    def on_while_statement(self, node: Node, label: str = "") -> None:
        walk, test = self._walk, node.named_children[0]
        body, is_endless = node.child_by_field_name("body"), test.text == b"(true)"
        walk.flow.loop(body, walk.condition(test), label=label, is_endless=is_endless)

    def on_do_statement(self, node: Node, label: str = "") -> None:
        field = node.child_by_field_name
        self._walk.flow.loop(field("body"), step=field("condition"), label=label, runs_once=True)

    def on_for_statement(self, node: Node, label: str = "") -> None:
        walk, field = self._walk, node.child_by_field_name
        self.depth += 1
        with walk.scoped():
            walk.visit(field("initializer"))
            test = field("condition")
            is_endless = test is None or test.type == "empty_statement"
            tested = walk.condition(test) if test else None
            step = field("increment")
            walk.flow.loop(field("body"), tested, step=step, label=label, is_endless=is_endless)
        self.depth -= 1

    def on_for_in_statement(self, node: Node, label: str = "") -> None:
        walk, field = self._walk, node.child_by_field_name
        iterable = walk.field(node, "right")
        item = walk.element(iterable) if operator_of(node) == "of" else walk.builtin("String")
        with walk.scoped():
            if field("kind"):
                walk.patterns.bind(field("left"), item)
            walk.flow.loop(field("body"), label=label)

    # Jumps

    def on_return_statement(self, node: Node) -> None:
        walk, value = self._walk, first(node)
        walk.scope.returns.append(walk.given(value, walk.scope.result) if value else NULL)
        walk.flow.leave()

    def on_throw_statement(self, node: Node) -> None:
        self._walk.each(node)
        self._walk.flow.leave()

    def on_break_statement(self, node: Node) -> None:
        self._walk.flow.break_(text_of(first(node)))

    def on_continue_statement(self, node: Node) -> None:
        self._walk.flow.continue_(text_of(first(node)))
