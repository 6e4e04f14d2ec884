"""Calls and constructions. Each is recorded with its arguments, which choose among overloads."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Op, Ref, Role, first, text_of
from contextshrinker_cpp.lowering.names import last_name, spelt
from contextshrinker_cpp.terms import TYPE, Custom

if TYPE_CHECKING:
    from contextshrinker_cpp.lowering.file import CppFile

_NAMES = ("identifier", "qualified_identifier", "template_function")
_CASTS = ("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast")
_TO_CONST = re.compile(r"_cast\s*<\s*const\b")
_MAKERS = ("make_unique", "make_shared")


class Calls:
    def __init__(self, walk: CppFile) -> None:
        self.walk = walk

    def on_call_expression(self, node: Node) -> Ref:
        walk, (function, *_, listed) = self.walk, node.named_children
        if function.type == "field_expression":
            name = function.named_children[-1]
            callee = self.member(function)
        elif function.type in _NAMES and text_of(function) not in walk.locals:
            name, callee = function, walk.names.named(function)
        else:
            value, arguments = walk.visit(function), walk.each(listed)
            return value if function.type == "primitive_type" else walk.call(value, *arguments)
        at, types, arguments = last_name(name), walk.types.arguments(name), walk.each(listed)
        if types and text_of(at) in _CASTS:
            return walk.constant(types[0]) if _TO_CONST.search(text_of(name)) else types[0]
        if types and text_of(at) in _MAKERS:
            self.construct(types[0], at, arguments)
        if walk.table[callee][0] in (Op.TYPE_VARIABLE, Op.INSTANCE):
            return self.construct(callee, at, arguments)
        if walk.place.is_const and function.type == "identifier":
            callee = walk.constant(callee)
        call = walk.call_site(walk.use(Role.CALL, walk.call(callee, *arguments), at), at)
        return walk.call(walk.add(Op.APPLY, "", (callee, *types)), *arguments) if types else call

    def member(self, node: Node) -> Ref:
        walk, (owner, *_, name) = self.walk, node.named_children
        receiver = walk.visit(owner)
        if name.type == "qualified_identifier":  # as in `door->Base::open()`
            return walk.names.named(name)
        is_const, is_arrow = walk.is_constant(receiver), node.children[1].type == "->"
        if walk.place.is_const and owner.type in ("identifier", "this"):
            is_own = owner.type == "this" or not (is_arrow or text_of(owner) in walk.locals)
            is_const = is_const or is_own
        if is_arrow:
            receiver = walk.custom(Custom.OPERATOR, "->", receiver)
        if is_const:
            receiver = walk.constant(receiver)
        return walk.member(receiver, spelt(last_name(name)))

    def on_field_expression(self, node: Node) -> Ref:
        return self.walk.read(self.member(node), last_name(node.named_children[-1]))

    def construct(self, made: Ref, at: Node, arguments: Sequence[Ref], op: int = Op.CALL) -> Ref:
        """Record a construction, given a value of its class or a name for one.

        With `Op.NEW` it may well be none, so the edge leads only to a constructor that is written.
        """
        walk = self.walk
        made_op, _, operands = walk.table[made]
        named = operands[0] if made_op == Op.INSTANCE else made
        if walk.table[named][0] in (Op.CUSTOM, Op.DECLARED):
            walk.use(Role.CALL, walk.add(op, "", (named, *arguments)), at)
        return made

    def initialise(self, made: Ref, at: Node, values: Node) -> Ref:
        """Record a construction from the arguments in parentheses or braces."""
        walk, (op, _, operands) = self.walk, self.walk.table[made]
        arguments = walk.each(values)
        if values.type != "initializer_list" or op != Op.INSTANCE:
            return self.construct(made, at, arguments)
        if walk.table[operands[0]][0] in (Op.CUSTOM, Op.DECLARED):
            self.construct(walk.custom(Custom.BRACED, "", operands[0]), at, arguments)
        return made

    def on_new_expression(self, node: Node) -> Ref:
        walk, written = self.walk, node.child_by_field_name("type")
        walk.field(node, "placement")
        made, arguments = walk.types.of(written), walk.each(node.child_by_field_name("arguments"))
        walk.field(node, "declarator")
        return walk.types.pointer(self.construct(made, last_name(written or node), arguments))

    def on_compound_literal_expression(self, node: Node) -> Ref:
        walk, (written, *_, values) = self.walk, node.named_children
        made = walk.types.of(written)
        self.initialise(UNKNOWN if walk.is_c else made, last_name(written), values)
        return made

    def on_field_initializer(self, node: Node) -> None:
        """It names a field or a base. A parameter of the same name hides neither."""
        walk, name = self.walk, first(node) or node
        named = walk.names.mention(walk.names.named(name), name)
        if spelt(last_name(name)) + TYPE in walk.locals:
            named = UNKNOWN
        self.construct(named, last_name(name), walk.each(node.named_children[-1]), Op.NEW)
