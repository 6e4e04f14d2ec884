"""What Python's tests and patterns prove about variables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Condition,
    Op,
    Ref,
    children,
    first,
    text_of,
)
from contextshrinker_python.lowering.syntax import (
    last_name,
)
from contextshrinker_python.terms import (
    GUARDED,
)

if TYPE_CHECKING:
    from contextshrinker_python.lowering.file import PythonFile


class Narrowing:
    def __init__(self, walk: PythonFile) -> None:
        self.walk = walk

    def condition(self, node: Node) -> Condition:
        walk = self.walk
        match node.type:
            case "parenthesized_expression" if inner := first(node):
                return self.condition(inner)
            case "not_operator" if inner := first(node):
                return self.condition(inner).negated()
            case "boolean_operator":
                left, right = node.named_children[0], node.child_by_field_name("right")
                if text_of(node.child_by_field_name("operator")) == "and":
                    return walk.flow.conjunction(left, right)
                return walk.flow.disjunction(left, right)
            case "call":
                return self._call(node)
            case "comparison_operator" if node.named_children[0].type == "call":
                return self._type_comparison(node)
        return Condition(walk.visit(node))

    def _call(self, node: Node) -> Condition:
        walk = self.walk
        value, name = walk.visit(node), last_name(node)
        if not name.lstrip("_").startswith("is"):
            return Condition(value)
        arguments = children(node.named_children[-1])
        place = self._place(next(iter(arguments), None))
        if place is None:
            return Condition(value)
        key, held = place
        if name == "isinstance" and len(arguments) == 2:
            operands = held, self._classes(arguments[1])
            narrowed, rest = walk.add(Op.NARROW, "", operands), walk.add(Op.EXCLUDE, "", operands)
            return Condition(value, {key: narrowed}, {key: rest})
        if name == "issubclass" and len(arguments) == 2:
            return Condition(value, {key: walk.unary(Op.CLASS_OF, self._classes(arguments[1]))})
        if name.lstrip("_").startswith("is_"):
            result = walk.call(self.named(node.named_children[0]))
            return Condition(value, {key: walk.add(Op.CUSTOM, GUARDED, (held, result))})
        return Condition(value)

    def _type_comparison(self, node: Node) -> Condition:
        """`type(x) is A`, and `type(x) is not A`."""
        self.walk.visit(node)
        call, *_, classes = children(node)
        operator, arguments = text_of(node.child(1)), children(call.named_children[-1])
        if last_name(call) != "type" or len(arguments) != 1 or operator not in ("is", "is not"):
            return Condition()
        place = self._place(arguments[0])
        if place is None:
            return Condition()
        key, held = place
        proof = {key: self.walk.add(Op.NARROW, "", (held, self._classes(classes)))}
        return Condition(if_true=proof) if operator == "is" else Condition(if_false=proof)

    def _classes(self, node: Node) -> Ref:
        if node.type == "binary_operator":
            return self.walk.annotation(node)
        return self.walk.instance(self.walk.visit(node))

    def _place(self, node: Node | None) -> tuple[str | Ref, Ref] | None:
        """The key in `locals` of a variable or of a member of one, and what it holds."""
        if node is None:
            return None
        if node.type == "named_expression":
            node = node.named_children[0]
        if node.type == "identifier":
            return text_of(node), self.named(node)
        if node.type == "attribute" and (owner := self._place(node.named_children[0])) and owner[1]:
            member = self.walk.member(owner[1], last_name(node))
            return member, self.walk.locals.get(member, member)
        return None

    def named(self, node: Node) -> Ref:
        """What a dotted name stands for, without recording a use of it."""
        walk = self.walk
        if node.type == "attribute":
            return walk.member(self.named(node.named_children[0]), last_name(node))
        if node.type != "identifier":
            return UNKNOWN
        held = walk.locals.get(text_of(node))
        return walk.name(text_of(node)) if held is None else held

    # Patterns

    def case(self, clause: Node, subject: Node, value: Ref) -> Condition:
        """Bind what a `case` captures, and visit its guard."""
        walk, place = self.walk, self._place(subject)
        for part in children(clause)[:-1]:
            if part.type == "case_pattern":
                matched = self._pattern(part, value)
                if matched and place:
                    walk.flow.assume({place[0]: matched})
            elif guard := first(part):
                return self.condition(guard)
        return Condition()

    def _pattern(self, node: Node, value: Ref) -> Ref:
        """Bind what a pattern captures, and give the matched value's type."""
        walk, parts = self.walk, children(node)
        match node.type:
            case "case_pattern" | "union_pattern":
                return walk.either([self._pattern(part, value) for part in parts])
            case "as_pattern":
                matched = walk.locals[text_of(parts[-1])] = self._pattern(parts[0], value)
                return matched
            case "class_pattern":
                return self._class_pattern(parts, value)
            case "dotted_name" | "splat_pattern" if len(parts) == 1:
                walk.locals[text_of(parts[0])] = value
            case "dotted_name":
                self._dotted(node)
            case _:
                for part in parts:
                    self._pattern(part, UNKNOWN)
        return value

    def _class_pattern(self, parts: list[Node], value: Ref) -> Ref:
        walk = self.walk
        matched = walk.add(Op.NARROW, "", (value, walk.instance(self._dotted(parts[0]))))
        for argument in parts[1:]:
            inner = first(argument) or argument
            if inner.type == "keyword_pattern" and len(pair := children(inner)) == 2:
                self._pattern(pair[1], walk.member(matched, text_of(pair[0])))
            else:
                self._pattern(argument, UNKNOWN)
        return matched

    def _dotted(self, node: Node) -> Ref:
        head, *rest = children(node)
        ref = self.walk.visit(head)
        for name in rest:
            ref = self.walk.read(self.walk.member(ref, text_of(name)), name)
        return ref
