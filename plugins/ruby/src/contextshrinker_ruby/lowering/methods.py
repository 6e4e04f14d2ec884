"""Methods, whether `def` writes them out or a macro makes them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from contextshrinker.core import UNKNOWN, Declaration, Kind, Ref, Trait, text_of
from contextshrinker_ruby.rails.views import is_helper
from contextshrinker_ruby.terms import FUNCTION, HELPER, MODULE_FUNCTION, PARENT, PATCH

if TYPE_CHECKING:
    from tree_sitter import Node

    from contextshrinker_ruby.lowering.file import RubyFile

_PATCHES = re.compile(r"(^|/)(initializers|overrides|\w*patch(es)?|(\w+_)?ext(ensions?)?)/")


class Methods:
    def __init__(self, walk: RubyFile) -> None:
        self._walk = walk

    def on_method(self, node: Node) -> None:
        walk, name = self._walk, node.child_by_field_name("name") or node
        body, target = node.child_by_field_name("body"), node.child_by_field_name("object")
        context = walk.context
        is_foreign = not walk.classes.is_own(target) if target else context.is_foreign
        if target and target.type != "self":
            walk.visit(target)
        is_static = bool(target) or context.is_singleton
        visibility = "public" if target else context.visibility
        with (
            walk.changed(is_singleton=is_static, is_foreign=is_foreign, visibility=visibility),
            self.defining(text_of(name), name, node, body) as method,
        ):
            if context.owner and walk.suites.are_expected and method.name.startswith("test_"):
                method.traits += (Trait.TEST, Trait.ENTRY)
            walk.locals = {}
            walk.variables.parameters(node.child_by_field_name("parameters"))
            self.give(walk.visit(body))

    on_singleton_method = on_method

    @contextmanager
    def defining(
        self, name: str, at: Node, whole: Node, body: Node | None = None
    ) -> Iterator[Declaration]:
        """Declare a method of the class around, and walk inside it."""
        walk, context = self._walk, self._walk.context
        method = self._declare(name, at, whole, body)
        receiver = walk.this(context.owner, is_static=context.is_singleton)
        with (
            walk.inside(method),
            walk.changed(
                receiver=UNKNOWN if context.is_foreign else receiver, is_body=False, method=name
            ),
        ):
            yield method
            method.type = walk.function(walk.inferred_result())

    def give(self, value: Ref) -> None:
        """The value that a method ends with."""
        if self._walk.flow.is_reachable:
            self._walk.scope.returns.append(value)

    def _declare(self, name: str, at: Node, whole: Node, body: Node | None) -> Declaration:
        walk, context = self._walk, self._walk.context
        if context.is_foreign:
            return walk.declare(Kind.METHOD, at, whole, body, named=name, traits=[Trait.LOCAL])
        if context.owner is None:
            function = walk.declare(Kind.FUNCTION, at, whole, body, named=name)
            function.labels = (FUNCTION + name,)
            return function
        kind = Kind.CONSTRUCTOR if name == "initialize" else Kind.METHOD
        method = walk.declare(kind, at, whole, body, named=name, owner=context.owner.id)
        if context.is_singleton:
            method.traits += (Trait.STATIC,)
        elif context.owner.kind is Kind.INTERFACE and is_helper(walk.file.path):
            method.labels = (HELPER + name,)
        if _may_extend_a_library(context.owner, walk.file.path):
            method.flags += (PATCH,)
        restrict(method, context.visibility)
        return method


def _may_extend_a_library(owner: Declaration, path: str) -> bool:
    """A module may be mixed into a library's class, and `class` also reopens one.

    A class is surely new if it names a superclass, or has an ordinary file that is named for it.
    """
    if PARENT in owner.flags:
        return False
    stem = path.rpartition("/")[2].partition(".")[0]
    has_own_file = stem.replace("_", "") == owner.name.lower() and not _PATCHES.search(path)
    return owner.kind is not Kind.CLASS or not has_own_file


def restrict(method: Declaration, visibility: str) -> None:
    if visibility == "module_function":
        method.flags = (MODULE_FUNCTION,)
    elif visibility == "private":
        method.traits += (Trait.PRIVATE,)
    elif visibility == "public":
        method.traits = tuple([trait for trait in method.traits if trait != Trait.PRIVATE])
