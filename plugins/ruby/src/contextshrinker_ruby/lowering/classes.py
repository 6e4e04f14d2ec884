"""Classes and modules, their relatives, and the constants that name them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from contextshrinker.core import (
    UNKNOWN,
    Declaration,
    Kind,
    Op,
    Ref,
    Role,
    Trait,
    children,
    first,
    text_of,
)
from contextshrinker_ruby.constants import full_name
from contextshrinker_ruby.lowering.context import Context
from contextshrinker_ruby.lowering.syntax import CONSTANTS, Message
from contextshrinker_ruby.terms import (
    CONSTANT,
    FULL_NAME,
    HOST,
    INCLUDE,
    NAMESPACE,
    PARENT,
    SIMPLE_NAME,
    SIMPLE_NAMESPACE,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from contextshrinker_ruby.lowering.file import RubyFile

_PATH = re.compile(r"(::)?\w+(::\w+)*")
_FACTORIES = {
    ("Class", "new"): Kind.CLASS,
    ("Struct", "new"): Kind.CLASS,
    ("Data", "define"): Kind.CLASS,
    ("Module", "new"): Kind.INTERFACE,
}


def _declares_a_constant(statement: Node) -> bool:
    if statement.type == "assignment":
        return statement.children[0].type in CONSTANTS
    return statement.type in ("class", "module")


class Classes:
    def __init__(self, walk: RubyFile) -> None:
        self._walk = walk
        self._constants: set[Ref] = set()

    def on_constant(self, node: Node) -> Ref:
        at = node.child_by_field_name("name") or node
        return self._walk.read(self._loaded(self._named(node), at), at)

    on_scope_resolution = on_constant

    def on_class(self, node: Node) -> None:
        walk, body = self._walk, node.child_by_field_name("body")
        declaration = self.declare(Kind.CLASS, node.named_children[0], node, body)
        with walk.inside(declaration):
            if parent := first(node.child_by_field_name("superclass")):
                self.relate(declaration, PARENT, parent)
            self.fill(declaration, body)

    def on_module(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        statements = children(body)
        holds_types = any(statement.type in ("class", "module") for statement in statements)
        is_namespace = holds_types and all(map(_declares_a_constant, statements))
        kind = Kind.NAMESPACE if is_namespace else Kind.INTERFACE
        declaration = self.declare(kind, node.named_children[0], node, body)
        with self._walk.inside(declaration):
            self.fill(declaration, body)

    def on_singleton_class(self, node: Node) -> None:
        walk, target = self._walk, node.named_children[0]
        is_own = self.is_own(target)
        walk.visit(target)
        with walk.changed(is_singleton=True, is_foreign=not is_own, visibility="public"):
            walk.field(node, "body")

    def is_own(self, target: Node) -> bool:
        """Whether the object of `def target.name` or `class << target` is the class around."""
        context = self._walk.context
        if context.owner is None or context.is_foreign or not context.is_body:
            return False
        return text_of(target) in ("self", context.owner.name)

    def declare(
        self, kind: Kind, name: Node, whole: Node, body: Node | None, written: str = ""
    ) -> Declaration:
        """A constant, labelled with its full name."""
        walk, written = self._walk, written or text_of(name)
        named = written.removeprefix("::").replace("::", ".")
        value = body if kind == Kind.VARIABLE else None
        declaration = walk.declare(
            kind, name, whole, None if value else body, named=named, value=value
        )
        declaration.name = named.rpartition(".")[2]
        full, simple = FULL_NAME, SIMPLE_NAME
        if kind is Kind.NAMESPACE:
            full, simple = NAMESPACE, SIMPLE_NAMESPACE
        declaration.labels = full + self._full_name(written), simple + declaration.name
        return declaration

    def fill(self, declaration: Declaration, body: Node | None) -> None:
        """Walk the body of `class` or `module`, which sees no variable from outside."""
        walk = self._walk
        nesting = full_name(declaration), *walk.context.nesting
        receiver = walk.this(declaration, is_static=True)
        walk.scope.context = Context(receiver, declaration, nesting, is_body=True)
        walk.locals = {}
        walk.visit(body)

    def relate(self, declaration: Declaration, relation: str, node: Node) -> None:
        """Record a superclass or a mixin. Its methods come before those of earlier ones."""
        walk = self._walk
        if node.type == "self":
            relative = walk.this(declaration)
        elif not _PATH.fullmatch(text_of(node)) or node.type == "identifier":
            relative = walk.instance(self._computed(node))
        else:
            relative = walk.instance(
                walk.use(Role.BASE, self._loaded(self._named(node), node), node)
            )
        if relation in (PARENT, INCLUDE) and relative and declaration.kind != Kind.NAMESPACE:
            declaration.bases = (relative, *declaration.bases)
        if relation == INCLUDE and declaration.labels:
            declaration.labels += (HOST + text_of(node).rpartition("::")[2],)
        self.note(declaration, relation, [relative])

    def note(self, declaration: Declaration, relation: str, relatives: Iterable[Ref]) -> None:
        walk, key = self._walk, relation + declaration.id
        earlier = walk.table[walk.facts.notes.get(key, UNKNOWN)][2]
        if not earlier:
            declaration.flags += (relation,)
        walk.facts.notes[key] = walk.add(Op.TUPLE, "", (*relatives, *earlier))

    def generate(self, message: Message, name: Node | None = None) -> Ref:
        """The class that `Class.new` or `Struct.new` makes, if the call is one. It may be named."""
        if message.name not in ("new", "define"):
            return UNKNOWN
        walk, factory = self._walk, text_of(message.receiver)
        kind = _FACTORIES.get((factory, message.name))
        if kind is None:
            return UNKNOWN
        if name is None:
            traits, node = [Trait.LOCAL], message.node
            declaration = walk.declare(
                kind, node, node, message.block, named=f"${factory}", traits=traits
            )
        else:
            declaration = self.declare(kind, name, name.parent or name, message.block)
        with walk.inside(declaration):
            if factory == "Class" and message.first:
                self.relate(declaration, PARENT, message.first)
            receiver = walk.this(declaration, is_static=True)
            walk.scope.context = Context(receiver, declaration, walk.context.nesting, is_body=True)
            walk.macros.attributes(message, writes=factory == "Struct")
            walk.visit(message.block and message.block.child_by_field_name("body"))
        return walk.declared(declaration.id)

    def _computed(self, node: Node) -> Ref:
        value = self._walk.visit(node)
        return UNKNOWN if self._walk.table[value][0] == Op.CALL else value

    def _named(self, node: Node) -> Ref:
        walk, written = self._walk, text_of(node)
        scope = node.child_by_field_name("scope")
        if _PATH.fullmatch(written) and written.lstrip(":")[0].isupper():
            if scope is not None:
                self._mention(scope)
            return walk.constant(written)
        return walk.member(walk.visit(scope), text_of(node.child_by_field_name("name")) + CONSTANT)

    def _loaded(self, constant: Ref, at: Node) -> Ref:
        """A file depends on the one that declares a constant, whoever has required that."""
        if constant not in self._constants:
            self._constants.add(constant)
            # An import of a bare member would lead to its owner.
            self._walk.use(Role.LATE_IMPORT, self._walk.add(Op.EITHER, "", (constant,)), at)
        return constant

    def _mention(self, scope: Node) -> None:
        at = scope.child_by_field_name("name") or scope
        self._walk.use(Role.MENTION, self._named(scope), at)

    def _full_name(self, written: str) -> str:
        nesting = self._walk.context.nesting
        if written.startswith("::") or not nesting:
            return written.removeprefix("::")
        head, _, rest = written.partition("::")
        for module in nesting if rest else ():  # `class Shop::Till`, inside `module Shop`
            if module.rpartition("::")[2] == head:
                return f"{module}::{rest}"
        return f"{nesting[0]}::{written}"
