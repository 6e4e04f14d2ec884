"""Calls and their blocks."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING

from contextshrinker.core import HOLE, UNKNOWN, Condition, Op, Ref, Role, first, text_of
from contextshrinker_ruby.containers import YIELDING, words
from contextshrinker_ruby.lowering.syntax import CONSTANTS, Message, literal
from contextshrinker_ruby.rails.routes import Routes
from contextshrinker_ruby.terms import CLASS_SIDE, ELEMENT

if TYPE_CHECKING:
    from tree_sitter import Node

    from contextshrinker_ruby.lowering.file import RubyFile

_SENDING = words("send __send__ public_send try try!")
_SAME_OBJECT = words("clone dup freeze itself presence reload tap")
_EVALUATING = words(
    "class_eval class_exec define_method define_singleton_method instance_eval instance_exec"
    " module_eval module_exec refine"
)


class Calls:
    def __init__(self, walk: RubyFile) -> None:
        self._walk = walk

    def on_call(self, node: Node) -> Ref:
        walk, message = self._walk, Message(node)
        if made := message.receiver and walk.classes.generate(message):
            return made
        if message.block and (walk.suites.declare(message) or Routes.draw(walk, message)):
            return UNKNOWN
        is_macro = message.receiver is None and walk.context.is_body
        if is_macro and (walk.macros.expand(message) or walk.rails.expand(message)):
            return UNKNOWN
        return self.send(message)

    def send(self, message: Message) -> Ref:
        """A call that declares nothing."""
        walk, name = self._walk, message.name
        receiver = walk.visit(message.receiver) if message.receiver else walk.context.receiver
        yielded = UNKNOWN
        if receiver and name in YIELDING:
            yielded = walk.add(Op.CUSTOM, ELEMENT, (receiver,))
        for argument in message.arguments:
            if argument.type == "block_argument" and (method := literal(first(argument))):
                walk.send(yielded, method, first(argument) or argument)
            else:
                walk.visit(argument)
        if message.at.type == "super":
            result = self.on_super(message.at)
        else:
            result = self._result(message, receiver)
        if message.block:
            self._call_block(message, receiver if name in ("tap", "then") else yielded)
        if message.receiver is None:
            self._kernel(message)
        return result

    def bare(self, name: str, at: Node) -> Ref:
        """A name that is no variable calls a method of `self`."""
        walk = self._walk
        if name == "described_class" and walk.context.described:
            return walk.read(walk.context.described, at)
        if walk.context.is_body and walk.macros.set_visibility(name):
            return UNKNOWN
        return walk.send(walk.context.receiver, name, at)

    def on_super(self, node: Node) -> Ref:
        walk, context = self._walk, self._walk.context
        if not context.method:
            return UNKNOWN
        if context.owner is None or not context.receiver:
            return walk.send(UNKNOWN, context.method, node)
        name = context.method + CLASS_SIDE if context.is_singleton else context.method
        return walk.send(walk.unary(Op.SUPER, walk.declared(context.owner.id)), name, node)

    def on_element_reference(self, node: Node) -> Ref:
        return self._walk.send(self._walk.each(node)[0], "[]", node.children[1])

    def on_lambda(self, node: Node) -> Ref:
        """Its `return` leaves only itself."""
        walk, returns = self._walk, self._walk.scope.returns
        count = len(returns)
        self.block(node)
        del returns[count:]
        return walk.external("Proc")

    def on_block(self, node: Node) -> None:
        self.block(node)

    on_do_block = on_block

    def block(self, node: Node, yielded: Ref = UNKNOWN) -> Ref:
        """Walk a block or a lambda, which may not run. The variables that it adds end with it."""
        walk, outer = self._walk, set(self._walk.locals)

        def body() -> Ref:
            with walk.scoped():
                walk.variables.parameters(node.child_by_field_name("parameters"), yielded)
                statements = node.child_by_field_name("body")
                if statements and node.type == "lambda":
                    statements = statements.child_by_field_name("body")
                return walk.visit(statements)

        values = walk.flow.branch(Condition(), body)
        for name in walk.locals.keys() - outer:
            del walk.locals[name]
        return values[0] if values else UNKNOWN

    def _result(self, message: Message, receiver: Ref) -> Ref:
        walk, name = self._walk, message.name
        if name == "class":
            return walk.unary(Op.CLASS_OF, receiver)
        result = walk.send(receiver, name, message.at, [UNKNOWN] if message.arguments else [])
        if name in _SENDING or name == "method":
            for sent, at in message.names[:1]:
                if at == message.first and name == "method":
                    walk.read(walk.member(receiver, sent), at)
                elif at == message.first and at.type == "simple_symbol":
                    return walk.send(receiver, sent, at)
        return receiver if name in _SAME_OBJECT else result

    def _call_block(self, message: Message, yielded: Ref) -> None:
        """A block keeps its `self`, unless its method may run it on another object.

        In the body of a class, most blocks are kept for some such object.
        """
        walk, context, block = self._walk, self._walk.context, message.block or message.node
        is_evaluated = message.name in _EVALUATING
        is_kept = context.is_body and message.receiver is None
        if message.name == "lambda":
            self.on_lambda(block)
        elif is_evaluated or is_kept:
            is_suite = bool(context.owner and not context.owner.labels) and not is_evaluated
            receiver = walk.this(context.owner) if is_suite else UNKNOWN
            with walk.changed(receiver=receiver, is_foreign=True, is_body=is_suite):
                self.block(block)
        elif context.owner is None:
            with walk.changed(is_foreign=True):
                self.block(block, yielded)
        else:
            self.block(block, yielded)

    def _kernel(self, message: Message) -> None:
        walk, name = self._walk, message.name
        if name in ("raise", "fail"):
            if message.first and message.first.type in CONSTANTS:
                at = message.first.child_by_field_name("name") or message.first
                walk.use(Role.CALL, walk.constant(text_of(message.first)), at)
            walk.flow.leave()
        elif name in ("require", "require_relative", "autoload") and message.arguments:
            path = literal(message.arguments[-1]).removesuffix(".rb") + ".rb"
            if name == "require_relative":
                folder = posixpath.dirname(walk.file.path)
                path = "./" + posixpath.normpath(posixpath.join(folder, path))
            if HOLE not in path and not path.startswith("::"):
                is_late = name == "autoload" or walk.scope.caller
                walk.use(
                    Role.LATE_IMPORT if is_late else Role.IMPORT, walk.module(path), message.at
                )
        elif name in ("render", "render_to_string"):
            walk.rails.render(message)
        elif walk.suites.are_expected:
            walk.suites.request(message)
