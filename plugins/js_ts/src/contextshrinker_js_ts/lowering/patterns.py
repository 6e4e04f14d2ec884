"""Parameters and destructuring."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Arity,
    Declaration,
    Op,
    Ref,
    children,
    first,
    text_of,
)
from contextshrinker_js_ts.lowering.syntax import key_of

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

Parameters = list[tuple[str, Ref]]
"""The `Arity` and the written type of each."""


class Patterns:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk
        # For frameworks, the element that `forEach` passes to the lambda at an offset.
        self.looped: dict[int, Ref] = {}

    def parameters(
        self,
        node: Node,
        function: Declaration | Node | None = None,
        expected: Ref = UNKNOWN,
        documented: Mapping[str, Ref] | None = None,
    ) -> Parameters:
        """Bind the parameters of a function, or without `function` of a function type.

        One that has no type, written or documented, takes it from the `expected` function type.
        """
        walk = self._walk
        element = self.looped.pop(node.start_byte, UNKNOWN)
        if only := node.child_by_field_name("parameter"):
            self.bind(
                only,
                walk.argument(
                    function or node, 0, text_of(only), walk.parameter(expected, 0), element
                ),
            )
            return [(Arity.REQUIRED, UNKNOWN)]
        found: Parameters = []
        for parameter in children(node.child_by_field_name("parameters")):
            pattern = parameter.child_by_field_name("pattern")
            if pattern is None:
                continue
            name = text_of(pattern) if pattern.type == "identifier" else ""
            if decorators := parameter.children_by_field_name("decorator"):
                walk.calls.decorate(function, decorators, name)
            written = walk.field(parameter, "type")
            if documented and not written:
                written = documented.get(name, UNKNOWN)
            if pattern.type == "this":
                walk.locals["this"] = written
            elif pattern.type == "rest_pattern":
                rest = walk.argument(function, len(found), "", written) if function else written
                self.bind(first(pattern), rest)
                found += self._rest(parameter, written)
            else:
                initialiser = parameter.child_by_field_name("value")
                default = walk.expecting(initialiser, written)
                held = written or walk.parameter(expected, len(found)) or self._at_least(default)
                if function:
                    held = walk.argument(function, len(found), name, held, default or element)
                    element = UNKNOWN
                self.bind(pattern, held)
                is_optional = initialiser or parameter.type == "optional_parameter"
                found.append((Arity.OPTIONAL if is_optional else Arity.REQUIRED, written))
        return found

    def _rest(self, parameter: Node, written: Ref) -> Parameters:
        """`...args: [a: A, b?: B]` stands for so many parameters."""
        walk, annotation = self._walk, text_of(parameter.child_by_field_name("type"))
        op, _, items = walk.table[written]
        if op != Op.TUPLE or "..." in annotation:
            return [(Arity.VARIADIC, walk.element(written))]
        arity = Arity.OPTIONAL if "?" in annotation else Arity.REQUIRED
        return [(arity, item) for item in items]

    def _at_least(self, default: Ref) -> Ref:
        """What has a default and no type may hold the default, or anything else."""
        if default == NULL:
            return UNKNOWN
        return self._walk.either((UNKNOWN, self._walk.plain(default)))

    def bind(self, pattern: Node | None, value: Ref) -> None:
        """Declare a pattern's names in the innermost block."""
        if pattern is not None and pattern.type == "identifier":
            self._walk.flow.let(text_of(pattern), value)
            return
        for name, part in self.destructure(pattern, value):
            self._walk.flow.let(text_of(name), part)

    def destructure(self, pattern: Node | None, value: Ref) -> Iterator[tuple[Node, Ref]]:
        """Each name in a pattern, with the part of `value` that it takes."""
        walk = self._walk
        if pattern is None:
            return
        match pattern.type:
            case "identifier" | "shorthand_property_identifier_pattern":
                yield pattern, value
            case "assignment_pattern" | "object_assignment_pattern":
                default = walk.field(pattern, "right")
                left = pattern.child_by_field_name("left")
                yield from self.destructure(left, value or self._at_least(default))
            case "rest_pattern":
                yield from self.destructure(first(pattern), value)
            case "object_pattern":
                for member in children(pattern):
                    inner = member.child_by_field_name("value") or member
                    yield from self.destructure(inner, self._member(member, value))
            case "array_pattern":
                index = 0
                for item in pattern.children:
                    if item.type == ",":
                        index += 1
                    elif item.type == "rest_pattern":
                        yield from self.destructure(item, value)
                    elif item.is_named:
                        part = walk.item(walk.plain(value), index, walk.element(value))
                        yield from self.destructure(item, part)

    def _member(self, member: Node, owner: Ref) -> Ref:
        if member.type == "rest_pattern":
            return owner
        key = member.child_by_field_name("key") or member.child_by_field_name("left") or member
        return self._walk.read(self._walk.member(owner, key_of(key)), key)
