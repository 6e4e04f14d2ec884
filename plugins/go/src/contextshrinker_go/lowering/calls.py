"""Go's calls. The grammar cannot tell `f[T](x)` from `table[key](x)`, nor from a conversion."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import Op, Ref, Role, children, text_of
from contextshrinker_go.lowering.types import last_name
from contextshrinker_go.prepare import NEW_OF_VALUE
from contextshrinker_go.terms import Custom

if TYPE_CHECKING:
    from contextshrinker_go.lowering.file import GoFile

_TYPE_NAME = re.compile(r"\*?[^\W\d][\w.]*")
# The predeclared functions whose result has the type of their first argument.
_LIKE_FIRST_ARGUMENT = frozenset({"make", "new", "append", NEW_OF_VALUE})


class Calls:
    def __init__(self, walk: GoFile) -> None:
        self.walk = walk

    def on_call_expression(self, node: Node) -> Ref:
        walk, parts = self.walk, node.named_children
        callee, at = self._callee(parts[0])
        if parts[1].type == "type_arguments":
            callee = walk.add(Op.APPLY, "", (callee, *walk.each(parts[1])))
        arguments = [*map(walk.visit, children(parts[-1]))]
        call = walk.call(callee, *arguments)
        if arguments and at is parts[0] and text_of(at) in _LIKE_FIRST_ARGUMENT:
            return walk.add(Op.CUSTOM, Custom.PREDECLARED, (arguments[0], callee, call))
        call = walk.call_site(call, at)
        walk.variables.received.add(call)
        return call

    def _callee(self, node: Node) -> tuple[Ref, Node]:
        """Record what is called, and give it with the place of its name."""
        walk, kind = self.walk, node.type
        if kind == "selector_expression":
            owner, *_, name = node.named_children
            method = walk.add(Op.MEMBER, text_of(name), (walk.visit(owner),))
            return walk.use(Role.CALL, method, name), name
        if kind == "identifier":
            spelt = text_of(node)
            if spelt == NEW_OF_VALUE:
                spelt = "new"
            if spelt in walk.locals:
                return walk.locals[spelt], node
            return walk.use(Role.CALL, walk.name(spelt), node), node
        if kind == "index_expression" and self._may_be_generic(node):
            generic, *arguments = children(node)
            callee = walk.visit(generic)
            types = [walk.instance(walk.visit(argument)) for argument in arguments]
            return self._applied(callee, types, last_name(generic)), last_name(generic)
        return walk.visit(node), node

    def _may_be_generic(self, indexed: Node) -> bool:
        generic, *arguments = children(indexed)
        if generic.type != "selector_expression" and (
            generic.type != "identifier" or text_of(generic) in self.walk.locals
        ):
            return False
        return all(map(self._may_be_type, arguments))

    def _may_be_type(self, node: Node) -> bool:
        written = text_of(node)
        local = self.walk.locals.get(written.lstrip("*").partition(".")[0])
        is_variable = local is not None and not self.walk.types.is_local(local)
        return not is_variable and _TYPE_NAME.fullmatch(written) is not None

    def on_type_conversion_expression(self, node: Node) -> Ref:
        walk, written = self.walk, node.named_children[0]
        if written.type != "generic_type":
            return walk.each(node)[0]
        generic = written.named_children[0]
        head, *members = generic.named_children or [generic]
        callee = walk.variables.on_identifier(head)
        for name in members:
            callee = walk.read(walk.member(callee, text_of(name)), name)
        types = walk.each(written.child_by_field_name("type_arguments"))
        if members or text_of(head) not in walk.locals:
            callee = self._applied(callee, types, last_name(generic))
        else:
            callee = walk.add(Op.APPLY, "", (callee, *types))
        return walk.call_site(walk.call(callee, walk.field(node, "operand")), last_name(generic))

    def _applied(self, callee: Ref, types: list[Ref], at: Node) -> Ref:
        """The callee `f[T]`, which only the resolver can tell from `table[key]`."""
        walk = self.walk
        walk.use(Role.CALL, walk.add(Op.CUSTOM, Custom.GENERIC, (callee,)), at)
        return walk.add(Op.APPLY, "", (callee, *types))
