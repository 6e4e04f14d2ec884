"""What a test proves of a variable, or of a member of one."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Condition, Op, Ref, first, text_of
from contextshrinker_js_ts.lowering.syntax import is_path, operator_of, string_value
from contextshrinker_js_ts.vocabulary import Test

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk


class _Place(NamedTuple):
    """Something that can be narrowed: its key in `locals`, and what it holds."""

    key: str | Ref
    held: Ref


class Narrowing:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk

    def condition(self, node: Node) -> Condition:
        """Visit a test."""
        walk, kind = self._walk, node.type
        if kind == "parenthesized_expression" and (inner := first(node)):
            cast = walk.docs.type_before(node)
            tested = self.condition(inner)
            return tested._replace(value=cast) if cast else tested
        if kind == "unary_expression" and operator_of(node) == "!":
            return self.condition(node.named_children[-1]).negated()
        if kind == "binary_expression":
            return self._binary(node)
        value = walk.visit(node)
        if kind == "call_expression":
            return self.guard(node)._replace(value=value)
        return Condition(value)

    def _binary(self, node: Node) -> Condition:
        walk, operator = self._walk, operator_of(node)
        left, right = node.named_children[0], node.named_children[-1]
        if operator == "&&":
            return walk.flow.conjunction(left, right)
        if operator in ("||", "??"):
            return walk.flow.disjunction(left, right)
        value = walk.visit(node)
        if operator in ("===", "=="):
            return self.tagged(left, right)
        if operator in ("!==", "!="):
            return self.tagged(left, right).negated()
        if operator == "instanceof" and (place := self._place(left)):
            operands = place.held, walk.instance(self._peek(right))
            narrowed, rest = walk.add(Op.NARROW, "", operands), walk.add(Op.EXCLUDE, "", operands)
            return Condition(value, {place.key: narrowed}, {place.key: rest})
        if operator == "in" and (name := string_value(left)) and (place := self._place(right)):
            return self._either_way(place, Test.HAS, name)
        return Condition(value)

    def guard(self, call: Node) -> Condition:
        """What a call that has been visited proves of its first argument, if it is a type guard."""
        place = self._place(first(call.named_children[-1]))
        guard = place and self._peek(call.named_children[0])
        if place and guard:
            return self._either_way(place, Test.GUARD, by=(guard,))
        return Condition()

    def tagged(self, member: Node | None, tag: Node | None) -> Condition:
        """What `value.kind === "tag"` proves of a union."""
        text = string_value(tag)
        if text is None or member is None or member.type != "member_expression":
            return Condition()
        place = self._place(member.named_children[0])
        if place is None or not self._walk.plain(place.held):
            return Condition()
        return self._either_way(place, Test.TAGGED, text_of(member.named_children[-1]), text)

    def _either_way(
        self, place: _Place, test: str, *texts: str, by: tuple[Ref, ...] = ()
    ) -> Condition:
        walk = self._walk
        operands = place.held, *by, *[walk.add(Op.LITERAL, text) for text in texts]
        passed, failed = walk.custom(test, *operands), walk.custom(Test.FAILED + test, *operands)
        return Condition(UNKNOWN, {place.key: passed}, {place.key: failed})

    def _place(self, node: Node | None) -> _Place | None:
        if node is None or not is_path(node):
            return None
        walk, held = self._walk, self._peek(node)
        if node.type == "member_expression" or text_of(node) not in walk.locals:
            return _Place(held, walk.locals.get(held, held)) if held else None
        if walk.table[held][0] in (Op.DECLARED, Op.STRING, Op.CONCAT):
            return None
        return _Place(text_of(node), held)

    def _peek(self, node: Node) -> Ref:
        """What a dotted name that has already been visited means. It records no use."""
        walk = self._walk
        if node.type == "member_expression":
            owner = self._peek(node.named_children[0])
            return walk.member(walk.locals.get(owner, owner), text_of(node.named_children[-1]))
        if node.type == "this":
            return walk.locals.get("this", UNKNOWN)
        if node.type != "identifier":
            return UNKNOWN
        held = walk.locals.get(text_of(node))
        return walk.name(text_of(node)) if held is None else held
