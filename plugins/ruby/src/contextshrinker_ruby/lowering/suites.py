"""RSpec and Minitest. A suite is a class whose parent is the suite around it."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from contextshrinker.core import HOLE, HTTP_METHODS, Declaration, Kind, Trait, route_named, text_of
from contextshrinker_ruby.containers import words
from contextshrinker_ruby.lowering.syntax import CONSTANTS, Message, literal
from contextshrinker_ruby.terms import PARENT, REQUEST

if TYPE_CHECKING:
    from tree_sitter import Node

    from contextshrinker_ruby.lowering.file import RubyFile

_SHARED = words("shared_context shared_examples shared_examples_for")
_SUITES = words("context describe fcontext fdescribe feature xcontext xdescribe") | _SHARED
_TESTS = words("example fit it its scenario should specify test xit")
_HOOKS = words("after around background before setup teardown")
_HELPERS = words("let let! subject subject!")
_NOT_IN_ID = re.compile(r"[\s.#():]+")
_LONGEST_TITLE = 120


class Suites:
    def __init__(self, walk: RubyFile) -> None:
        self._walk = walk
        self.are_expected = walk.file.language.is_test(walk.file.path)

    def declare(self, message: Message) -> bool:
        """Walk a call if it declares a suite, a test, a hook or a helper."""
        context, name, block = self._walk.context, message.name, message.block
        if not (self.are_expected and block) or text_of(message.receiver) not in ("", "RSpec"):
            return False
        if name in _SUITES and not context.method and (context.is_body or not context.owner):
            self._suite(message, block)
        elif context.is_body and (name in _TESTS or name in _HOOKS):
            self._test_or_hook(message, block)
        elif context.is_body and name in _HELPERS:
            self._helper(message, block)
        else:
            return False
        return True

    def request(self, message: Message) -> None:
        """Record `get "/orders"` or `post orders_path`, or in a controller's test `get :index`."""
        walk, target = self._walk, message.first
        method = "get" if message.name == "visit" else message.name
        if not (target and method in HTTP_METHODS):
            return
        if target.type == "simple_symbol":
            walk.send(walk.instance(walk.context.described), literal(target), target)
            return
        helper = Message(target).name if target.type == "call" else text_of(target)
        route, _, suffix = helper.rpartition("_")
        is_named = route and suffix in ("path", "url") and helper not in walk.locals
        url = route_named(route) if is_named else literal(target)
        if is_named or url.startswith("/"):
            request = walk.call(walk.name(REQUEST), walk.string(method), walk.string(url))
            walk.call_site(request, message.at)

    def _suite(self, message: Message, block: Node) -> None:
        walk, outer, subject = self._walk, self._walk.context, message.first
        suite = self._declare(Kind.NAMESPACE, message)
        if outer.owner:
            walk.classes.note(suite, PARENT, [walk.this(outer.owner)])
        with walk.inside(suite) as scope:
            scope.caller = suite.id
            values = [walk.visit(argument) for argument in message.arguments]
            with walk.changed(
                receiver=walk.this(suite),
                owner=suite,
                is_body=True,
                is_foreign=False,
                visibility="public",
                described=values[0] if subject and subject.type in CONSTANTS else outer.described,
            ):
                walk.calls.block(block)

    def _test_or_hook(self, message: Message, block: Node) -> None:
        walk, context = self._walk, self._walk.context
        function = self._declare(Kind.FUNCTION, message)
        if message.name in _HOOKS:
            context.hooks += (function.id,)
        with walk.inside(function):
            for argument in message.arguments:
                walk.visit(argument)
            for hook in context.hooks if message.name in _TESTS else ():
                walk.read(walk.declared(hook), message.at)
            with walk.changed(receiver=walk.this(context.owner), is_body=False, is_foreign=True):
                walk.calls.block(block)

    def _helper(self, message: Message, block: Node) -> None:
        walk, context = self._walk, self._walk.context
        name, at = message.names[0] if message.names else ("subject", message.at)
        with walk.methods.defining(name, at, message.node, block) as helper:
            walk.methods.give(walk.calls.block(block))
        if message.name.startswith("subject") and name != "subject":
            with walk.methods.defining("subject", message.at, message.node, block):
                walk.methods.give(walk.send(walk.context.receiver, name, at))
        if message.name.endswith("!"):
            context.hooks += (helper.id,)

    def _declare(self, kind: Kind, message: Message) -> Declaration:
        title = message.name
        if message.first and message.name not in _HOOKS:
            title = literal(message.first).replace(HOLE, "…") or text_of(message.first)
        title = _NOT_IN_ID.sub(" ", title[:_LONGEST_TITLE]).strip() or "?"
        traits = [Trait.LOCAL, Trait.ENTRY]
        if message.name not in _HOOKS:
            traits.append(Trait.TEST)
        declaration = self._walk.declare(
            kind, message.at, message.node, message.block, named=title, traits=traits
        )
        # A title often repeats the name of what is tested, and must not pass for a namesake of it.
        declaration.name = f'"{title}"'
        return declaration
