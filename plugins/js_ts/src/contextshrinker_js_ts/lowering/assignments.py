"""Assignments, and the members and parents that they add, as JavaScript did before classes.

    function Shape() { this.sides = 0 }       a field of Shape
    Shape.prototype.draw = function () {}     a method of Shape
    Shape.parse = function () {}              a static method
    const tools = {}; tools.cut = () => {}    a member of the variable

The declaration that gains the member is its *host*.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Declaration, Kind, Op, Ref, Role, Trait, text_of
from contextshrinker_js_ts.lowering.syntax import FUNCTIONS, key_of, string_value, unwrap

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

_EXPORTS = ("exports", "module.exports")
_EXPORTED = re.compile(r"^(?:module\.)?exports\.")
_LONGEST_OWNER = 100  # bytes of an expression that may name a host


class _Target(NamedTuple):
    """The member that an assignment writes."""

    assignment: Node
    name: Node
    receiver: Ref
    member: Ref
    host: Declaration | None
    is_static: bool

    @property
    def value(self) -> Node:
        return self.assignment.named_children[-1]

    @property
    def traits(self) -> list[Trait]:
        return [Trait.STATIC] if self.is_static else []


class Assignments:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk
        self._added: dict[str, dict[str, Ref]] = {}  # to top-level variables, by a dotted name

    def on_assignment_expression(self, node: Node) -> Ref:
        walk, left, right = self._walk, node.named_children[0], node.named_children[-1]
        if left.type == "identifier":
            if node.children[0].type == "using":  # the grammar reads it as an assignment
                walk.flow.let(text_of(left), UNKNOWN)
            visit = walk.expecting if text_of(left) in walk.locals else walk.given
            value = visit(right, walk.visit(left))
            walk.variables.assign(text_of(left), value)
            return value
        if left.type not in ("member_expression", "subscript_expression"):
            return walk.expecting(right, walk.visit(left))
        owner, name = left.named_children[0], left.named_children[-1]
        if left.type == "subscript_expression" and not string_value(name):
            return walk.expecting(right, walk.types.indexed(walk.visit(owner), walk.visit(name)))
        written = text_of(owner) if owner.end_byte - owner.start_byte < _LONGEST_OWNER else ""
        if (written, key_of(name)) == ("module", "exports"):
            return walk.modules.export_whole(right, node)
        if written in _EXPORTS:
            return walk.modules.export_member(key_of(name), right, node)
        return self._assign_member(node, owner, name, written)

    def _assign_member(self, node: Node, owner: Node, name: Node, written: str) -> Ref:
        walk, key = self._walk, key_of(name)
        receiver = walk.visit(owner)
        host = self._host_of_this(receiver) if written == "this" else self._host(written)
        is_static = bool(host) and written != "this" and not written.endswith(".prototype")
        target = _Target(node, name, receiver, walk.member(receiver, key), host, is_static)
        if host and host.kind == Kind.FUNCTION and key == "prototype":
            with walk.inside(host):
                host.bases += (walk.visit(target.value),)
            return target.member

        is_new = host is not None and not self._has_member(host, key, is_static)
        function = unwrap(target.value)
        if function and function.type in FUNCTIONS:
            value = self._assign_function(target, function, is_new)
        else:
            value = self._assign_value(target, is_new)
        root, *path = _EXPORTED.sub("", written).split(".")
        variable = None if walk.statements.depth else self._host(root)
        if variable and variable.kind == Kind.VARIABLE:
            self._added.setdefault(root, {}).setdefault(".".join([*path, key]), value)
        return value

    def _assign_function(self, target: _Target, function: Node, is_new: bool) -> Ref:
        """A function becomes a method of the host, or else stands in for the member."""
        walk, host = self._walk, target.host
        this = target.receiver
        if host and not target.is_static:
            this = walk.unary(Op.THIS, walk.declared(host.id))
        declare = walk.functions.declare_method
        if host and is_new:
            method = declare(target.name, target.assignment, function, target.traits, owner=host.id)
            if "@type" in host.doc:  # the host's written type has the member
                method.bases = (target.member,)
            return walk.functions.define(method, function, UNKNOWN, this)
        method = declare(target.name, target.assignment, function, [Trait.LOCAL])
        method.bases = (target.member,)
        return walk.functions.define(method, function, target.member, this)

    def _assign_value(self, target: _Target, is_new: bool) -> Ref:
        walk, host, key = self._walk, target.host, key_of(target.name)
        value = walk.given(target.value, UNKNOWN if is_new else target.member)
        if host and is_new and host.kind != Kind.VARIABLE:
            place = target.name, target.assignment, target.value
            field = walk.declare(Kind.FIELD, *place, traits=target.traits, owner=host.id, named=key)
            field.type = walk.docs.type_in(field.doc)
            if not field.type:
                walk.variables.await_value(field)
        else:
            walk.use(Role.WRITE, target.member, target.name)
        if host:
            walk.variables.hold(host.id, key, value)
        walk.variables.give(self._class_of(target.receiver), key, value)
        return value

    def extend(self, function: str, arguments: list[Node], values: tuple[Ref, ...]) -> None:
        """Follow a call such as `Object.assign`, which may add to its first argument."""
        walk, written = self._walk, text_of(arguments[0])
        if written in _EXPORTS:
            walk.modules.export_by_call(function, arguments, values)
            return
        host = self._host(written)
        if host is None or host.kind == Kind.VARIABLE:
            return
        if function == "inherits":
            host.bases += (walk.instance(values[1]),)
        elif written.endswith(".prototype") and function in ("assign", "setPrototypeOf"):
            host.bases += tuple(filter(None, map(walk.plain, values[1:])))

    def finish(self) -> None:
        """Give each top-level variable the members that were assigned to it."""
        walk = self._walk
        for name, added in self._added.items():
            if variable := walk.declaration(name):
                walk.modules.adopt_whole(variable)
                original = variable.type
                variable.type = self._extended(original, added)
                if "@type" in variable.doc:  # a written type comes first
                    variable.type = walk.both((original, variable.type))
                variable.type = walk.initialised(variable.type, original)

    def _extended(self, original: Ref, added: dict[str, Ref]) -> Ref:
        """An object with some more members, some of them members of its members."""
        walk = self._walk
        members: dict[str, Ref] = {}
        deeper: dict[str, dict[str, Ref]] = {}
        for path, value in added.items():
            name, _, rest = path.partition(".")
            if rest:
                deeper.setdefault(name, {})[rest] = value
            else:
                members[name] = value
        for name, inner in deeper.items():
            members[name] = self._extended(members.get(name) or walk.member(original, name), inner)
        return walk.both((walk.record(members), original))

    # Hosts

    def _has_member(self, host: Declaration, name: str, is_static: bool) -> bool:
        """Whether there is such a member on this side: a class and its instances share no names."""
        for ordinal in ("", "#2"):
            member = self._walk.declaration(f"{host.id}.{name}{ordinal}")
            if member and (Trait.STATIC in member.traits) == is_static:
                return True
        return False

    def _host_of_this(self, this: Ref) -> Declaration | None:
        """In TypeScript, an assignment only types the fields that are declared without a type."""
        walk, owner = self._walk, self._class_of(this)
        if walk.is_javascript or walk.variables.awaits_values(owner):
            return walk.declaration(owner)
        return None

    def _class_of(self, receiver: Ref) -> str:
        """The id of the class whose `this` an expression is, or else one that nothing has."""
        op, _, operands = self._walk.table[receiver]
        return self._walk.table[operands[0]][1] if op == Op.THIS else "?"

    def _host(self, written: str) -> Declaration | None:
        """The declaration that an assignment to a member of `written` adds to."""
        walk = self._walk
        name = _EXPORTED.sub("", written).removesuffix(".prototype")
        if name in walk.locals:
            op, name, _ = walk.table[walk.locals[name]]
            if op != Op.DECLARED:
                return None
        elif not name.isidentifier():
            return None
        host = walk.declaration(name)
        if host is None or host.kind in (Kind.FUNCTION, Kind.CLASS):
            return host
        is_open = host.kind == Kind.VARIABLE and walk.is_javascript and not walk.statements.depth
        return host if is_open else None
