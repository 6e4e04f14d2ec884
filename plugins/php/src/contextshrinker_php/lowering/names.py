"""PHP's names and written types.

A class, a function or a constant is found by a label: its full name in lower case, with a mark for
the last two. A name is lowered to a module of that label, which the resolver looks up.
"""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Namespace,
    Op,
    Ref,
    children,
    first,
    text_of,
)

if TYPE_CHECKING:
    from contextshrinker_php.lowering.file import PhpFile

NAMES = frozenset({"name", "qualified_name", "relative_name", "relative_scope"})
FUNCTION, CONSTANT = Namespace.CALLABLE.value, "="
REQUIRE = "php.require"
"""The external function that a `require` or an `include` is taken to call."""
_MARKS = {"function": FUNCTION, "const": CONSTANT}
_ANYTHING = frozenset({"mixed", "object", "callable"})


class Names:
    def __init__(self, walk: PhpFile) -> None:
        self.walk = walk
        self._namespace = ""
        self._aliases = {"namespace": ""}  # labels, by the name that `use` gave them

    def label(self, name: str, mark: str = "") -> str:
        """The label of something that the current namespace declares."""
        return f"{self._namespace}\\{name.lower()}{mark}"

    def resolve(self, written: str, mark: str = "") -> Ref:
        """What a name stands for here."""
        walk, name = self.walk, written.lower()
        if name in ("self", "static"):
            return walk.scope.enclosing_type
        if name == "parent":
            return walk.unary(Op.SUPER, walk.scope.enclosing_type)
        head, slash, rest = name.partition("\\")
        if slash and not head:
            return walk.module(name + mark)
        if slash:
            return walk.module(f"{self._aliases.get(head, self.label(head))}\\{rest}{mark}")
        if imported := self._aliases.get(name + mark):
            return walk.module(imported)
        if mark and self._namespace:  # a function or a constant falls back on the global one
            return walk.module(f"{self.label(name, mark)} \\{name}{mark}")
        return walk.module(self.label(name, mark))

    def class_of(self, node: Node) -> Ref:
        """What stands before `::` or after `new`: a name, or any expression."""
        return self.resolve(text_of(node)) if node.type in NAMES else self.walk.visit(node)

    def on_name(self, node: Node) -> Ref:
        return self.walk.read(self.resolve(text_of(node), CONSTANT), node)

    on_qualified_name = on_name

    def on_namespace_definition(self, node: Node) -> None:
        name = text_of(node.child_by_field_name("name")).lower()
        self._namespace = name and f"\\{name}"
        self._aliases = {"namespace": self._namespace}
        self.walk.field(node, "body")

    def on_namespace_use_declaration(self, node: Node) -> None:
        """A `use` only gives a name. It loads nothing, so it is no part of an import cycle."""
        group = node.child_by_field_name("body")
        prefix = f"{text_of(first(node))}\\" if group else ""
        shared_mark = _MARKS.get(text_of(node).split()[1], "")
        for clause in children(group or node):
            parts, mark = children(clause), _MARKS.get(clause.children[0].type, shared_mark)
            label = "\\" + (prefix + text_of(parts[0])).lower().lstrip("\\") + mark
            self._aliases[text_of(parts[-1]).lower().rpartition("\\")[2] + mark] = label
            self.walk.import_(self.walk.module(label), clause, only_types=True)

    def on_require_expression(self, node: Node) -> None:
        """Follow `require __DIR__ . "/routes.php"`, and a plain relative path."""
        walk = self.walk
        walk.call_site(walk.call(walk.add(Op.EXTERNAL, REQUIRE), walk.last(node)), node)
        if found := _INCLUDED.fullmatch(text_of(node)):
            path = f"{posixpath.dirname(walk.file.path) or '.'}/{found['path']}"
            walk.import_(walk.module(posixpath.normpath(path)), node)

    on_require_once_expression = on_include_expression = on_require_expression
    on_include_once_expression = on_require_expression

    # Written types

    def on_named_type(self, node: Node) -> Ref:
        walk, name = self.walk, text_of(node)
        return (
            walk.this() if name == "static" else walk.instance(walk.read(self.resolve(name), node))
        )

    def on_primitive_type(self, node: Node) -> Ref:
        name = text_of(node)
        if name in ("array", "iterable"):
            return self.walk.array(UNKNOWN, UNKNOWN)
        return UNKNOWN if name in _ANYTHING else NULL  # nothing is called on a scalar

    def on_union_type(self, node: Node) -> Ref:
        return self.walk.either(self.walk.each(node))

    on_type_list = on_disjunctive_normal_form_type = on_union_type

    def on_intersection_type(self, node: Node) -> Ref:
        return self.walk.both(self.walk.each(node))


_INCLUDED = re.compile(
    r"""\w+[\s(]*(?:(?:__DIR__|dirname\(__FILE__\))\s*\.\s*["']/|["'])(?P<path>[\w.][\w./-]*)["'][\s)]*"""
)
