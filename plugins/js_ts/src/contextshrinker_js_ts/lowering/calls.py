"""Calls, and what else runs code: `new`, decorators, JSX elements and imports of modules."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Declaration,
    Op,
    Ref,
    Role,
    children,
    first,
    text_of,
)
from contextshrinker_js_ts.lowering.syntax import is_path, operator_of, string_value
from contextshrinker_js_ts.vocabulary import Operation, Specifier

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

_TYPE_MEMBER = re.compile(rb"\)\.(?!(?:then|catch|finally)\b)")  # after `import("x"`
_EXTENDING = frozenset({"assign", "defineProperty", "inherits", "setPrototypeOf"})
_WITH_GIVEN_TYPES = (Op.APPLY, Op.CALL, Op.CUSTOM)
_COMPONENTS = (Op.NAME, Op.MEMBER, Op.DECLARED, Op.EITHER)


class Calls:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk
        self._expected: dict[int, Ref] = {}  # of the calls that are about to be walked, by node

    def on_call_expression(self, node: Node) -> Ref:
        walk, parts = self._walk, node.named_children
        callee, listed = parts[0], parts[-1]
        arguments = children(listed) if listed.type == "arguments" else [listed]
        kind = callee.type
        if kind == "import" or (kind == "identifier" and callee.text == b"require"):
            return self._load(callee, arguments)
        if kind == "await_expression":  # the grammar reads `await f<T>()` as `(await f)<T>()`
            call = self._call(Op.CALL, node, callee.named_children[-1], arguments)
            return walk.unary(Op.AWAIT, call)
        if walk.suites.are_expected and walk.suites.declare(node, callee, arguments):
            return UNKNOWN
        return self._call(Op.CALL, node, callee, arguments)

    def on_new_expression(self, node: Node) -> Ref:
        arguments = children(node.child_by_field_name("arguments"))
        return self._call(Op.NEW, node, node.named_children[0], arguments)

    def _call(self, op: int, node: Node, written: Node, arguments: list[Node]) -> Ref:
        walk = self._walk
        callee, at = walk.expressions.reference(written)
        callee_op, name, receiver = walk.table[callee]
        method = name if callee_op == Op.MEMBER else ""
        if method == "bind" and _binds_function(written, arguments):
            walk.arguments(op, UNKNOWN, arguments)
            return receiver[0]
        if callee_op in (Op.MEMBER, Op.NAME):  # most are, so this saves two calls
            walk.use(Role.CALL, callee, at)
        else:
            self.invoke(callee, at)
        if method in ("call", "apply"):
            walk.use(Role.CALL, walk.custom(Operation.INVOKED, *receiver), at)
        if explicit := node.child_by_field_name("type_arguments"):
            callee = walk.add(Op.APPLY, "", (callee, *walk.each(explicit)))
        if arguments:
            callee = self._pass_expectations(node, callee, arguments[0])
            if method == "forEach":
                walk.patterns.looped[arguments[0].start_byte] = walk.element(receiver[0])
        call = walk.call_site(walk.arguments(op, callee, arguments), at)
        if not (call and arguments):
            return call
        values = walk.table[call][2][1:]
        if name in _EXTENDING and len(arguments) > 1:
            walk.assignments.extend(name, arguments, values)
            if text_of(written) == "Object.assign":  # frameworks follow it to the objects
                return walk.initialised(call, walk.both(reversed(values)))
        elif method == "all" and text_of(written) == "Promise.all":
            return self._all_awaited(values[0]) or call
        return call

    def _pass_expectations(self, node: Node, callee: Ref, argument: Node) -> Ref:
        """In `create<State>()(persist((set) => ...))`, the type must reach the lambda."""
        walk = self._walk
        if self._expected and (wanted := self._expected.pop(node.id, UNKNOWN)):
            callee = walk.custom(Operation.RETURNING, callee, wanted)
        if argument.type == "call_expression" and walk.table[callee][0] in _WITH_GIVEN_TYPES:
            self._expected[argument.id] = walk.parameter(callee, 0)
        return callee

    def invoke(self, callee: Ref, at: Node) -> None:
        """Record a call, unless the callee is a mere value."""
        walk, callee = self._walk, self._walk.plain(callee)
        if walk.table[callee][1] == Operation.IMPLICIT:
            walk.use(Role.CALL, callee, at)
        else:
            walk.call_use(callee, at)

    def _all_awaited(self, promises: Ref) -> Ref:
        """`Promise.all([a, b])` keeps the type of each item, which a stub cannot say."""
        walk = self._walk
        op, _, items = walk.table[walk.plain(promises)]
        if op != Op.TUPLE:
            return UNKNOWN
        awaited = tuple([walk.unary(Op.AWAIT, item) for item in items])
        return walk.builtin("Promise", walk.add(Op.TUPLE, "", awaited))

    def generic_tag(self, node: Node) -> bool:
        """Walk ``tag<T>`text` ``, which the grammar reads as two comparisons, if this is one."""
        walk, left, right = self._walk, node.named_children[0], node.named_children[-1]
        if operator_of(left) != "<" or not walk.file.source.startswith(b">`", right.start_byte - 1):
            return False
        tag, argument = left.named_children[0], left.named_children[-1]
        if tag.type == "await_expression":
            tag = tag.named_children[-1]
        walk.call_use(*walk.expressions.reference(tag))
        if is_path(argument):
            walk.read(*walk.expressions.reference(argument))
        walk.visit(right)
        return True

    def _load(self, keyword: Node, arguments: list[Node]) -> Ref:
        """`import("x")`, as a call or as a type, and `require("x")`."""
        walk, source = self._walk, self._walk.file.source
        specifier = string_value(arguments[0]) if arguments else None
        if specifier is None:
            return walk.arguments(Op.CALL, UNKNOWN, arguments)
        if keyword.type != "import":
            walk.import_(walk.module(Specifier.REQUIRED + specifier), keyword)
            return walk.module(Specifier.VALUE + specifier)
        module = walk.module(specifier)
        is_queried = source.endswith(b"typeof ", 0, keyword.start_byte)
        if is_queried or _TYPE_MEMBER.match(source, arguments[0].end_byte):
            return walk.import_(module, keyword, only_types=True)
        return walk.builtin("Promise", walk.use(Role.LATE_IMPORT, module, keyword))

    # Decorators

    def on_decorator(self, node: Node) -> Ref:
        walk, inner = self._walk, node.named_children[0]
        if inner.type == "call_expression":
            return walk.visit(inner)
        return walk.call_use(*walk.expressions.reference(inner))

    def decorate(
        self, decorated: Declaration | Node | None, decorators: Sequence[Node], parameter: str = ""
    ) -> None:
        for decorator in decorators:
            expression = self._walk.visit(decorator)
            if isinstance(decorated, Declaration):
                self._walk.annotate(decorated, expression, decorator, parameter)

    # JSX

    def on_jsx_opening_element(self, node: Node) -> None:
        walk, name = self._walk, node.child_by_field_name("name")
        props = UNKNOWN
        if name and _is_component(name):
            props = self.render(*walk.expressions.reference(name))
        for attribute in node.children_by_field_name("attribute"):
            value, expected = attribute, UNKNOWN
            if attribute.type == "jsx_attribute":
                value = attribute.named_children[-1]
                expected = props and walk.member(props, text_of(first(attribute)))
            if value.type == "jsx_expression":
                walk.expecting(first(value), expected)
            elif value.type != "string":
                walk.visit(value)

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_jsx_closing_element(self, node: Node) -> None:
        name = first(node)
        if name and _is_component(name):
            self.close(*self._walk.expressions.reference(name))

    def close(self, component: Ref, at: Node) -> None:
        """Record a closing tag, which a rename must touch too."""
        if self._walk.op_of(component) in _COMPONENTS:
            self._walk.use(Role.MENTION, component, at)

    def render(self, component: Ref, at: Node) -> Ref:
        """Record an element of a component, and give the type of its properties."""
        walk, component = self._walk, self._walk.plain(component)
        op, name, _ = walk.table[component]
        if op in _COMPONENTS or name == Operation.IMPLICIT:
            walk.use(Role.CALL, walk.custom(Operation.RENDERED, component), at)
        return walk.parameter(component, 0)


def _is_component(tag: Node) -> bool:
    return tag.type == "member_expression" or text_of(tag)[:1].isupper()


def _binds_function(callee: Node, arguments: list[Node]) -> bool:
    """Tells `f.bind(this)` and `a.f.bind(a)` from a call of some object's own `bind`."""
    if not arguments:
        return False
    receiver = text_of(arguments[0])
    return receiver in ("this", "null", "undefined") or text_of(callee).startswith(f"{receiver}.")
