"""Rails' calls in the body of a model, a controller or a concern."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from contextshrinker.core import UNKNOWN, Kind, Ref, text_of
from contextshrinker_ruby.lowering.syntax import Message, literal, literals
from contextshrinker_ruby.rails.inflection import class_name, singular
from contextshrinker_ruby.rails.views import place_of
from contextshrinker_ruby.terms import HELPER, RELATION, RENDER

if TYPE_CHECKING:
    from tree_sitter import Node

    from contextshrinker_ruby.lowering.file import RubyFile

_TO_ONE = ("belongs_to", "has_one")
_TO_MANY = ("has_many", "has_and_belongs_to_many")
_CALLBACK = re.compile(r"((prepend|append|skip)_)?(before|after|around)_\w+|validate|helper_method")
_CONDITIONAL = re.compile(r"validates\w*|rescue_from")


class RailsMacros:
    def __init__(self, walk: RubyFile) -> None:
        self._walk = walk

    def expand(self, message: Message) -> bool:
        """Walk a call if it is one of these."""
        walk, name, block = self._walk, message.name, message.block
        if name in _TO_ONE + _TO_MANY and message.names:
            self._association(message)
        elif name == "scope" and message.names:
            self._scope(message)
        elif name == "delegate" and "to" in message.options:
            self._delegate(message)
        elif name == "included" and block:
            walk.calls.block(block)
        elif name == "class_methods" and block:
            at, node = message.at, message.node
            module = walk.classes.declare(Kind.INTERFACE, at, node, block, "ClassMethods")
            with walk.inside(module):
                walk.classes.fill(module, block.child_by_field_name("body"))
        elif _CALLBACK.fullmatch(name) or _CONDITIONAL.fullmatch(name):
            self._callback(message)
        else:
            return False
        return True

    def render(self, message: Message) -> None:
        """Record the views that a `render` names. In a view, its first argument is a partial."""
        walk, place = self._walk, place_of(self._walk.file.path)
        named = {option: message.option(option) for option in ("partial", "template", "action")}
        is_action = place is not None and place.layer in ("controllers", "mailers")
        named["template" if is_action else "partial"] += literal(message.first)
        for option, written in named.items():
            folder, _, name = written.partition(".")[0].rpartition("/")
            folder = folder.lstrip("/") or (place.folder if place else "")
            if folder and name:
                view = f"{folder}/_{name}" if option == "partial" else f"{folder}/{name}"
                walk.call_site(walk.call(walk.name(RENDER), walk.string(view)), message.at)

    def _association(self, message: Message) -> None:
        walk, (name, at) = self._walk, message.names[0]
        with walk.methods.defining(name, at, message.node):
            record = walk.instance(self._model(message, name, at))
            walk.methods.give(
                record if message.name in _TO_ONE else walk.external(RELATION, record)
            )
            with walk.changed(receiver=walk.external(RELATION, record)):
                self._walk_parts(message)
        with walk.methods.defining(f"{name}=", at, message.node):
            walk.methods.give(UNKNOWN)

    def _model(self, message: Message, name: str, at: Node) -> Ref:
        walk = self._walk
        written = message.option("class_name") or message.option("source_type")
        if not written:
            if message.options.keys() & {"polymorphic", "class_name"}:
                return UNKNOWN
            name = message.option("source") or name
            written = class_name(name if message.name in _TO_ONE else singular(name))
        return walk.read(walk.constant(written), at)

    def _scope(self, message: Message) -> None:
        walk = self._walk
        with (
            walk.changed(is_singleton=True, visibility="public"),
            walk.methods.defining(*message.names[0], message.node, message.arguments[-1]),
        ):
            self._walk_parts(message)
            walk.methods.give(walk.external(RELATION, walk.this(walk.context.owner)))

    def _delegate(self, message: Message) -> None:
        target, prefix = message.option("to"), message.option("prefix")
        if text_of(message.options.get("prefix")) == "true":
            prefix = target
        self._walk.visit(message.options["to"])
        for method, at in message.names:
            name = f"{prefix}_{method}" if prefix else method
            self._walk.macros.delegate(message, name, target, method, at)

    def _callback(self, message: Message) -> None:
        """Its symbols name methods of an instance, and its blocks run on one."""
        walk = self._walk
        walk.send(walk.context.receiver, message.name, message.at)
        instance = walk.this(walk.context.owner)
        methods = message.names if _CALLBACK.fullmatch(message.name) else []
        owner = walk.context.owner
        if message.name == "helper_method" and owner and owner.labels:
            owner.labels += tuple([HELPER + name for name, _ in methods])
        for option in ("if", "unless", "with"):
            if value := message.options.get(option):
                methods += [(name, value) for name in literals(value)]
        for name, at in methods:
            walk.read(walk.member(instance, name), at)
        with walk.changed(receiver=instance, is_body=False, is_foreign=True):
            self._walk_parts(message)

    def _walk_parts(self, message: Message) -> None:
        with self._walk.changed(is_foreign=True):
            for part in [*message.arguments, message.block]:
                self._walk.visit(part)
