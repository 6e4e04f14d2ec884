"""Ruby's own calls that declare something in the body of a class."""

from __future__ import annotations

from typing import TYPE_CHECKING

from contextshrinker.core import UNKNOWN, Role, children, text_of
from contextshrinker_ruby.lowering.methods import restrict
from contextshrinker_ruby.lowering.syntax import Message, literal
from contextshrinker_ruby.terms import EXTEND, INCLUDE, PREPEND

if TYPE_CHECKING:
    from tree_sitter import Node

    from contextshrinker_ruby.lowering.file import RubyFile

_MIXINS = {"include": INCLUDE, "prepend": PREPEND, "extend": EXTEND}
_VISIBILITIES = ("public", "protected", "private", "module_function")


class Macros:
    def __init__(self, walk: RubyFile) -> None:
        self._walk = walk

    def expand(self, message: Message) -> bool:
        """Walk a call if it is one of these."""
        name = message.name
        if name in _MIXINS:
            self._mix(message)
        elif name in _VISIBILITIES:
            self._restrict(message)
        elif name in ("attr", "attr_reader", "attr_writer", "attr_accessor"):
            writes = name in ("attr_writer", "attr_accessor")
            self.attributes(message, reads=name != "attr_writer", writes=writes)
        elif name == "alias_method" and len(message.names) == 2:
            (alias, at), (original, original_at) = message.names
            self._alias(alias, at, original, original_at, message.node)
        elif name == "define_method" and message.block:
            self._define(message, message.block)
        elif name in ("def_delegator", "def_delegators") and len(message.names) > 1:
            (target, _), *methods = message.names
            if name == "def_delegator":
                self.delegate(message, methods[-1][0], target, *methods[0])
            for method, at in methods if name == "def_delegators" else ():
                self.delegate(message, method, target, method, at)
        else:
            return False
        return True

    def on_alias(self, node: Node) -> None:
        names = children(node)
        alias, original = [literal(name) or text_of(name) for name in names]
        if not alias.startswith("$"):
            self._alias(alias, names[0], original, names[1], node)

    def set_visibility(self, word: str) -> bool:
        """Obey a bare `private` or its like, if the word is one."""
        if word in _VISIBILITIES:
            self._walk.context.visibility = word
        return word in _VISIBILITIES

    def attributes(self, message: Message, *, reads: bool = True, writes: bool) -> None:
        walk = self._walk
        for name, at in message.names:
            if reads:
                with walk.methods.defining(name, at, message.node):
                    walk.methods.give(walk.read(walk.member(walk.context.receiver, f"@{name}"), at))
                    if writes:
                        walk.methods.give(UNKNOWN)
            if writes:
                with walk.methods.defining(f"{name}=", at, message.node):
                    walk.use(Role.WRITE, walk.member(walk.context.receiver, f"@{name}"), at)

    def delegate(self, message: Message, name: str, target: str, method: str, at: Node) -> None:
        """Declare a method that calls one of what a method or an instance variable gives."""
        walk = self._walk
        with walk.methods.defining(name, at, message.node):
            if target.startswith("@"):
                receiver = walk.read(walk.member(walk.context.receiver, target), at)
            else:
                receiver = walk.send(walk.context.receiver, target, at) if target else UNKNOWN
            walk.methods.give(walk.send(receiver, method, at))

    def _mix(self, message: Message) -> None:
        walk, context = self._walk, self._walk.context
        relation = EXTEND if context.is_singleton else _MIXINS[message.name]
        for module in reversed(message.arguments):
            if context.owner and not context.is_foreign:
                walk.classes.relate(context.owner, relation, module)
            else:
                walk.visit(module)

    def _restrict(self, message: Message) -> None:
        walk, owner = self._walk, self._walk.context.owner
        if not message.arguments:
            self.set_visibility(message.name)
            return
        with walk.changed(visibility=message.name):
            for argument in message.arguments:
                walk.visit(argument)
        for name, _ in message.names:
            if method := owner and walk.declaration(f"{owner.id}.{name}"):
                restrict(method, message.name)

    def _alias(self, alias: str, at: Node, original: str, original_at: Node, whole: Node) -> None:
        """An alias runs the method as it is now, so one that the class defines below is not it."""
        walk, owner = self._walk, self._walk.context.owner
        earlier = f"{owner.id}.{original}" if owner else original
        with walk.methods.defining(alias, at, whole):
            if walk.is_declared(earlier) and not walk.context.is_singleton:
                callee = walk.use(Role.CALL, walk.declared(earlier), original_at)
                walk.methods.give(walk.call(callee))
            elif walk.context.is_singleton:
                walk.methods.give(walk.send(walk.context.receiver, original, original_at))
            else:
                with walk.changed(method=original):
                    walk.methods.give(walk.calls.on_super(original_at))

    def _define(self, message: Message, block: Node) -> None:
        walk = self._walk
        if message.names:
            with walk.methods.defining(*message.names[0], message.node, block):
                walk.methods.give(walk.calls.block(block))
        else:
            walk.visit(message.first)
            receiver = walk.this(walk.context.owner, is_static=walk.context.is_singleton)
            with walk.changed(receiver=receiver, is_body=False):
                walk.calls.block(block)
