"""Variables: their declarations, and what assignments put in them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Declaration,
    Kind,
    Locals,
    Op,
    Ref,
    children,
    text_of,
)
from contextshrinker_js_ts.lowering.syntax import is_empty, operator_of, unwrap
from contextshrinker_js_ts.vocabulary import WRITTEN_TYPE, Operation

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk


class Variables:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk
        self.filled: list[str] = []  # local variables that held nothing until they were assigned
        # Fields and top-level variables that are typed by what is assigned, by owner and name.
        self._untyped: dict[str, dict[str, Declaration]] = {}
        self._unset: dict[tuple[str, str], Declaration] = {}  # those with a type and no value yet

    def on_lexical_declaration(self, node: Node) -> None:
        for declarator in children(node):
            declaration = self._walk.statements.hoisted(declarator)
            initialiser = declarator.child_by_field_name("value")
            value = unwrap(initialiser)
            if declaration is None:
                self._undeclared(declarator, node)
            elif declaration.kind == Kind.VARIABLE or value is None:
                self._top_level(declaration, declarator)
            elif declaration.kind == Kind.CLASS:
                self._walk.classes.lower(value, declaration)
            else:
                self._function(declaration, declarator, value)

    on_variable_declaration = on_lexical_declaration

    def _top_level(self, variable: Declaration, declarator: Node) -> None:
        with self._walk.inside(variable):
            self.initialise(variable, declarator, self._walk.field(declarator, "type"))

    def initialise(self, holder: Declaration, node: Node, written: Ref) -> None:
        """Give a top-level variable or a field its type."""
        walk, initialiser = self._walk, node.child_by_field_name("value")
        written = written or walk.docs.type_in(holder.doc)
        with walk.inside(holder):
            holder.type = walk.initialised(written, walk.given(initialiser, written))
        if is_empty(unwrap(initialiser)) and written:
            self._unset[holder.owner, holder.name] = holder
        elif is_empty(unwrap(initialiser)):
            self.await_value(holder)

    def _function(self, declaration: Declaration, declarator: Node, function: Node) -> None:
        """`const f: Handler = () => {}` is a function, which is called as its written type."""
        walk = self._walk
        written = walk.field(declarator, "type")
        cast = declarator.named_children[-1]
        if not written and cast.type in ("as_expression", "satisfies_expression"):
            written = walk.visit(cast.named_children[-1])
        if written:
            declaration.flags += (WRITTEN_TYPE,)
            walk.facts.notes[WRITTEN_TYPE + declaration.id] = written
        walk.functions.define(declaration, function, written)

    def _undeclared(self, declarator: Node, statement: Node) -> None:
        """A local variable, or at the top level a pattern or a `require`."""
        walk, initialiser = self._walk, declarator.child_by_field_name("value")
        written = walk.field(declarator, "type") or walk.docs.type_before(statement)
        value = walk.initialised(written, walk.given(initialiser, written))
        names = walk.patterns.destructure(declarator.child_by_field_name("name"), value)
        if walk.statements.depth:
            is_var = statement.type == "variable_declaration"
            for name, part in names:
                walk.statements.bind(
                    text_of(name), UNKNOWN if part == NULL else part, is_var=is_var
                )
        elif statement.parent and statement.parent.type == "export_statement":
            for name, part in names:
                walk.declare(Kind.VARIABLE, name, declarator, initialiser).type = part
        else:  # it only renames what a module or an object has
            walk.facts.imports.update((text_of(name), part) for name, part in names)

    # Assignments

    def assign(self, name: str, value: Ref) -> None:
        walk, held = self._walk, self._walk.locals.get(name)
        if held is None:
            self.hold("", name, value)
            self.give("", name, value)
            walk.locals.pop(walk.name(name), None)  # what a test proved of it no longer holds
        elif walk.op_of(value) == Op.LITERAL or walk.table[value][0] == Op.CONCAT:
            walk.locals[name] = value
        elif walk.plain(value) in (UNKNOWN, NULL) or walk.table[held][0] == Op.DECLARED:
            return
        elif walk.plain(held):
            walk.locals[name] = walk.initialised(
                walk.custom(Operation.ASSIGNED, held, value), value
            )
        else:
            walk.locals[name] = value
            self.filled.append(name)

    def keep_filled(self, start: int, inner: Locals) -> None:
        """After a lambda, an outer variable that held nothing may hold what the lambda put in it.

        That is how `let db; beforeEach(() => { db = new Db() })` gives the tests a `Db`.
        """
        outer = self._walk.locals
        for name in self.filled[start:]:
            if outer.get(name) == UNKNOWN and inner.get(name):
                outer[name] = self._walk.either((UNKNOWN, inner[name]))

    def on_augmented_assignment_expression(self, node: Node) -> Ref:
        walk, left, operator = self._walk, node.named_children[0], operator_of(node)
        held = walk.visit(left)
        value = walk.expecting(node.named_children[-1], held)
        if operator == "+=" and walk.table[held][0] in (Op.STRING, Op.CONCAT):
            self.assign(text_of(left), walk.concatenation((held, value), walk.builtin("String")))
        if operator not in ("??=", "||="):
            return UNKNOWN
        if walk.plain(held):
            return held
        self.assign(text_of(left), value)
        return value

    def await_value(self, holder: Declaration) -> None:
        """Let a field or a top-level variable take its type from what is assigned to it."""
        self._untyped.setdefault(holder.owner, {})[holder.name] = holder

    def awaits_values(self, owner: str) -> bool:
        return owner in self._untyped

    def give(self, owner: str, name: str, value: Ref) -> None:
        """Frameworks ask what a holder with a written type is given. The first value counts."""
        if value not in (UNKNOWN, NULL) and (holder := self._unset.pop((owner, name), None)):
            holder.type = self._walk.initialised(self._walk.plain(holder.type), value)

    def hold(self, owner: str, name: str, value: Ref) -> None:
        if holder := self._untyped.get(owner, {}).get(name):
            known = [ref for ref in (holder.type, value) if self._walk.plain(ref)]
            holder.type = self._walk.either(known) or value
