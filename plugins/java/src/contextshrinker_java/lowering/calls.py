"""Java's calls and constructions. A use holds the whole call, whose arguments pick an overload."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Op, Ref, Role, children, text_of
from contextshrinker_java.lowering.lambdas import needs_target
from contextshrinker_java.prepare import SUPER_CALL, THIS_CALL
from contextshrinker_java.terms import Custom, method_name

if TYPE_CHECKING:
    from contextshrinker_java.lowering.file import JavaFile

_PLAIN_CALLS = (2, 4)  # how many children `name()` and `receiver.name()` have


class Calls:
    def __init__(self, walk: JavaFile) -> None:
        self.walk = walk

    def on_method_invocation(self, node: Node) -> Ref:
        walk = self.walk
        target = walk.take_expected()
        receiver, name = (
            node.child_by_field_name("object"),
            node.child_by_field_name("name") or node,
        )
        spelt, is_plain = text_of(name), node.child_count in _PLAIN_CALLS
        if receiver is None:
            if spelt in (SUPER_CALL, THIS_CALL):
                return self._delegate(node, name, to_parent=spelt == SUPER_CALL)
            callee = walk.names.member_or_global(method_name(spelt))
        else:
            owner = walk.visit(receiver)
            if not is_plain and children(node)[1].type == "super":
                owner = walk.add(Op.CUSTOM, Custom.SUPER, (owner,))  # as in `Outer.super.run()`
            callee = walk.member(owner, method_name(spelt))
        typed = callee
        if not is_plain and (explicit := node.child_by_field_name("type_arguments")):
            typed = walk.add(Op.APPLY, "", (callee, *walk.each(explicit)))
        elif target:
            typed = self._targeted(callee, target, node)
        return self._call(Op.CALL, callee, typed, node, name)

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        self.walk.field(node, "object")
        keyword = node.child_by_field_name("constructor") or node
        self._delegate(node, keyword, to_parent=keyword.type == "super")

    def _delegate(self, node: Node, keyword: Node, *, to_parent: bool) -> Ref:
        """One constructor's call of another."""
        callee = self.walk.scope.context.ref
        if to_parent:
            callee = self.walk.unary(Op.SUPER, callee)
        return self._call(Op.NEW, callee, callee, node, keyword)

    def on_object_creation_expression(self, node: Node) -> Ref:
        walk, target = self.walk, self.walk.take_expected()
        written = node.child_by_field_name("type")
        if written is None:
            return UNKNOWN
        named, at = walk.types.named(written)
        if node.children[0].type != "new":  # as in `outer.new Inner()`
            named = walk.member(walk.visit(node.children[0]), text_of(at))
        if arguments := walk.types.arguments(written):
            made = walk.instance(named, *arguments)
            self._call(Op.NEW, named, walk.unary(Op.CLASS_OF, made), node, at)
        else:
            made = self._call(Op.NEW, named, self._targeted(named, target, node), node, at)
        body = node.named_children[-1]
        if body.type == "class_body":
            return walk.classes.anonymous(at, body, named, made)
        return made

    def _targeted(self, callee: Ref, target: Ref, node: Node) -> Ref:
        if target and callee and needs_target(node):
            return self.walk.add(Op.CUSTOM, Custom.TARGET, (callee, target))
        return callee

    def _call(self, op: int, callee: Ref, typed: Ref, node: Node, at: Node) -> Ref:
        """A call of `callee`, which `typed` is with what is known of its type arguments."""
        walk = self.walk
        listed = node.child_by_field_name("arguments")
        if listed and listed.named_child_count:
            made = walk.arguments(op, typed, children(listed))
        else:
            made = typed and walk.add(op, "", (typed,))
        if typed == callee:
            return walk.call_site(walk.use(Role.CALL, made, at), at)
        walk.call_site(walk.use(Role.CALL, walk.with_callee(made, callee), at), at)
        return made
