"""Local variables, instance variables, and all that is assigned to."""

from __future__ import annotations

from typing import TYPE_CHECKING

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Declaration,
    Kind,
    Op,
    Ref,
    Role,
    Trait,
    children,
    text_of,
)
from contextshrinker_ruby.lowering.syntax import CONSTANTS, Message, literal
from contextshrinker_ruby.terms import ARRAY

if TYPE_CHECKING:
    from tree_sitter import Node

    from contextshrinker_ruby.lowering.file import RubyFile

_DESTRUCTURING = ("left_assignment_list", "destructured_left_assignment", "rest_assignment")


class Variables:
    def __init__(self, walk: RubyFile) -> None:
        self._walk = walk
        self._fields: dict[tuple[str, bool, str], Declaration] = {}

    def on_identifier(self, node: Node) -> Ref:
        return self._value(text_of(node), node)

    def on_self(self, node: Node) -> Ref:
        return self._walk.context.receiver

    def on_instance_variable(self, node: Node) -> Ref:
        walk = self._walk
        return walk.read(walk.member(walk.context.receiver, text_of(node)), node)

    def on_pair(self, node: Node) -> None:
        parts = children(node)
        if len(parts) == 1:  # `total:` is short for `total: total`
            self._value(literal(parts[0]), node)
        self._walk.each(node)

    def on_assignment(self, node: Node) -> Ref:
        walk, (target, given) = self._walk, children(node)
        if target.type in CONSTANTS:
            return self._define_constant(target, given, node)
        value = walk.visit(given)
        self.assign(target, value)
        return value

    def on_operator_assignment(self, node: Node) -> Ref:
        walk, (target, given) = self._walk, children(node)
        if target.type in CONSTANTS:
            return self._define_constant(target, given, node)
        if target.type == "identifier":
            walk.locals.setdefault(text_of(target), NULL)
        receiver = UNKNOWN
        if target.type in ("call", "element_reference"):
            receiver, name, at = self._accessor(target)
            earlier = walk.send(receiver, name, at)
        else:
            earlier = walk.visit(target)
        operator = text_of(node.child_by_field_name("operator"))[:-1]
        value = walk.visit(given)
        if operator not in ("||", "&&"):
            value = walk.send(earlier, operator, node.children[1])
        elif target.type != "instance_variable":  # which holds all that it is given anyway
            value = walk.either([earlier, value])
        if target.type in ("call", "element_reference"):
            walk.send(receiver, f"{name}=", at)
        else:
            self.assign(target, value)
        return earlier if target.type == "instance_variable" else value

    def assign(self, target: Node, value: Ref) -> None:
        walk = self._walk
        if target.type == "identifier":
            walk.locals[text_of(target)] = value
        elif target.type == "instance_variable":
            self._store(target, value)
        elif target.type in ("call", "element_reference"):
            receiver, name, at = self._accessor(target)
            walk.send(receiver, f"{name}=", at)
        elif target.type in _DESTRUCTURING:
            for part in children(target):
                self.assign(part, UNKNOWN)

    def parameters(self, node: Node | None, leading: Ref = UNKNOWN) -> None:
        """Bind the parameters of a method or a block, of which only the first may be known."""
        walk = self._walk
        for parameter in children(node):
            if parameter.type == "destructured_parameter":
                self.parameters(parameter)
            elif parameter.type == "identifier":
                walk.flow.let(text_of(parameter), leading)
            else:
                default = walk.field(parameter, "value")
                held = UNKNOWN if default == NULL else walk.either([default, UNKNOWN])
                walk.flow.let(text_of(parameter.child_by_field_name("name")), held)
            leading = UNKNOWN

    def pattern(self, node: Node) -> None:
        """Bind the variables of a pattern after `in` or `=>`."""
        walk, parts = self._walk, children(node)
        if node.type == "identifier":
            walk.locals[text_of(node)] = UNKNOWN
        elif node.type == "keyword_pattern" and len(parts) == 1:
            walk.locals[literal(parts[0])] = UNKNOWN
        elif node.type.endswith(("_pattern", "_parameter")) and "^" not in text_of(node)[:1]:
            for part in parts:
                self.pattern(part)
        else:
            walk.visit(node)

    def on_nil(self, node: Node) -> Ref:
        return NULL

    def on_string(self, node: Node) -> Ref:
        self._walk.each(node)
        return self._walk.external("String")

    def on_hash(self, node: Node) -> Ref:
        self._walk.each(node)
        return self._walk.external("Hash")

    def on_integer(self, node: Node) -> Ref:
        return self._walk.external("Integer")

    def on_array(self, node: Node) -> Ref:
        walk = self._walk
        return walk.external(ARRAY, walk.element_type(walk.each(node)))

    def _value(self, name: str, at: Node) -> Ref:
        walk = self._walk
        return walk.locals[name] if name in walk.locals else walk.calls.bare(name, at)

    def _accessor(self, target: Node) -> tuple[Ref, str, Node]:
        """The receiver of `a.b` or `a[b]`, the name of the method, and where that stands."""
        if target.type == "element_reference":
            return self._walk.each(target)[0], "[]", target.children[1]
        message = Message(target)
        return self._walk.visit(message.receiver), message.name, message.at

    def _define_constant(self, name: Node, given: Node, whole: Node) -> Ref:
        walk = self._walk
        if given.type == "call" and (made := walk.classes.generate(Message(given), name)):
            return made
        constant = walk.classes.declare(Kind.VARIABLE, name, whole, given)
        with walk.inside(constant):
            constant.type = walk.visit(given)
        return constant.type

    def _store(self, target: Node, value: Ref) -> None:
        """The first assignment declares an instance variable. It holds what any of them gives."""
        walk, context, name = self._walk, self._walk.context, text_of(target)
        walk.use(Role.WRITE, walk.member(context.receiver, name), target)
        owner, is_static = context.owner, walk.table[context.receiver][0] == Op.CLASS_OF
        if owner is None or context.receiver != walk.this(owner, is_static=is_static):
            return
        field = self._fields.get((owner.id, is_static, name))
        if field is None:
            traits = [Trait.STATIC] if is_static else []
            field = walk.declare(Kind.FIELD, target, target, owner=owner.id, traits=traits)
            field.type, self._fields[owner.id, is_static, name] = value, field
        op, _, held = walk.table[field.type]
        field.type = walk.either([*(held if op == Op.EITHER else [field.type]), value])
