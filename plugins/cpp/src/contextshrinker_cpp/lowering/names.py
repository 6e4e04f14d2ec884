"""Names, namespaces and `using`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Declaration, Kind, Op, Ref, Role, children, text_of
from contextshrinker_cpp.terms import TYPE, USED_NAMESPACES, Custom, Flag, joined, namespace_label

if TYPE_CHECKING:
    from contextshrinker_cpp.lowering.file import CppFile

TEMPLATES = ("template_type", "template_function", "template_method")
_WRAPPERS = ("qualified_identifier", "dependent_name", *TEMPLATES)


def last_name(node: Node) -> Node:
    """The node of the last name in a qualified one, without its template arguments."""
    while node.type in _WRAPPERS:
        node = node.child_by_field_name("name") or node.named_children[-1]
    return node


def spelt(name: Node) -> str:
    """A simple name, and an operator's in one spelling."""
    text = text_of(name)
    if text.isidentifier():
        return text
    if name.type == "operator_cast":
        return " ".join(re.findall(r"\w+", text.partition("(")[0]))
    return "".join(text.split())


def steps(node: Node) -> list[str]:
    """The simple names in a qualified one."""
    found = []
    while node.type == "qualified_identifier":
        if scope := node.child_by_field_name("scope"):
            found.append(spelt(last_name(scope)))
        node = node.named_children[-1]
    return [*found, spelt(last_name(node))]


class Names:
    def __init__(self, walk: CppFile) -> None:
        self.walk = walk
        self._unlabelled: list[str] = []  # the namespaces that no declaration bears a label for

    def on_identifier(self, node: Node) -> Ref:
        name = text_of(node)
        local = self.walk.locals.get(name)
        return self.walk.read(self.plain(name), node) if local is None else local

    def on_qualified_identifier(self, node: Node) -> Ref:
        return self.walk.read(self.named(node), last_name(node))

    on_template_function = on_qualified_identifier

    def plain(self, name: str) -> Ref:
        walk = self.walk
        operands = walk.name(name), walk.place.qualifier
        return walk.add(Op.CUSTOM, f"{Custom.SCOPED} {walk.place.scope}", operands)

    def named(self, node: Node, mark: str = "", owner: Ref | None = None) -> Ref:
        """What any name stands for, without its last template arguments. Its scopes are uses."""
        walk = self.walk
        if node.type == "qualified_identifier":
            return self.named(node.named_children[-1], mark, self._step(node, owner))
        if node.type == "decltype":
            return walk.visit(node)
        name = spelt(last_name(node))
        if owner is not None:
            return walk.custom(Custom.QUALIFIED, "", walk.member(owner, name + mark))
        local = walk.locals.get(name + TYPE)
        return self.plain(name + mark) if local is None else local

    def qualifier(self, node: Node) -> Ref:
        """What stands before the last name."""
        owner = None
        while node.type == "qualified_identifier":
            owner, node = self._step(node, owner, is_applied=False), node.named_children[-1]
        return owner or UNKNOWN

    def _step(self, qualified: Node, owner: Ref | None, is_applied: bool = True) -> Ref:
        walk, scope = self.walk, qualified.child_by_field_name("scope")
        if scope is None:
            return walk.add(Op.CUSTOM, Custom.GLOBAL)
        named = self.mention(self.named(scope, TYPE, owner), scope)
        arguments = walk.types.arguments(scope) if is_applied else []
        return walk.instance(named, *arguments) if arguments else named

    def mention(self, named: Ref, node: Node) -> Ref:
        is_name = self.walk.table[named][0] in (Op.CUSTOM, Op.DECLARED)
        return self.walk.read(named, last_name(node)) if is_name else named

    def label(self, declaration: Declaration, name: str) -> None:
        """Let all files find a declaration by its full name, and with it its namespaces."""
        declaration.labels += (joined(self.walk.place.scope, name), *self._unlabelled)
        self._unlabelled = []

    def on_namespace_definition(self, node: Node) -> None:
        walk, place = self.walk, self.walk.place
        written = re.findall(r"\w+", text_of(node.child_by_field_name("name")))
        scope = place.scope
        for name in written if node.children[0].type != "inline" else ():
            scope = joined(scope, name)
            self._unlabelled.append(namespace_label(scope))
        with walk.at(place._replace(scope=scope, is_anonymous=place.is_anonymous or not written)):
            walk.field(node, "body")

    def on_using_declaration(self, node: Node) -> None:
        walk, named = self.walk, children(node)[-1]
        if any(child.type == "namespace" for child in node.children):
            used = f"{walk.place.scope} {'::'.join(steps(named))}"
            walk.note_also(USED_NAMESPACES, walk.add(Op.LITERAL, used))
            return
        *scopes, name = steps(named)
        owner = walk.scope.declaration
        if walk.place.in_class and owner and scopes[-1:] == [name]:
            owner.flags += (Flag.INHERITS_CONSTRUCTORS,)
        else:
            value = walk.use(Role.MENTION, self.named(named), last_name(named))
            self._rename(last_name(named), node, value, self.named(named, TYPE))

    def on_namespace_alias_definition(self, node: Node) -> None:
        walk, (name, *_, target) = self.walk, node.named_children
        outermost, *inner = re.findall(r"\w+", text_of(target))
        named = self.plain(outermost + TYPE)
        for step in inner:
            named = walk.custom(Custom.QUALIFIED, "", walk.member(named, step + TYPE))
        self._rename(name, node, named, named)

    def _rename(self, name: Node, whole: Node, as_value: Ref, as_type: Ref) -> None:
        walk = self.walk
        if walk.place.in_body:
            walk.flow.let(spelt(name) + TYPE, as_value)
            return
        alias = walk.declare(Kind.ALIAS, name, whole, named=spelt(name))
        alias.flags, alias.type = (Flag.USING,), walk.add(Op.TUPLE, "", (as_value, as_type))
        if not walk.place.in_class:
            self.label(alias, alias.name)
