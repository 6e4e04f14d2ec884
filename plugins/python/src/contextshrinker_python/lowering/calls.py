"""Python's calls, and the functions of the standard library that are really syntax."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Arity,
    Op,
    Ref,
    Role,
    text_of,
)
from contextshrinker_python.lowering.syntax import (
    is_class_name,
    keyword,
    name_node,
    string_value,
)
from contextshrinker_python.terms import (
    ALL,
    GENERIC,
)

if TYPE_CHECKING:
    from contextshrinker_python.lowering.file import PythonFile

_NOT_POSITIONAL = frozenset({"keyword_argument", "list_splat", "dictionary_splat", "comment"})
_SYNTAX = frozenset({"super", "cast", "type", "TypeVar", "NewType", "property", "getattr"})
_GROWING = frozenset({"append", "extend", "insert", "add"})


class Calls:
    def __init__(self, walk: PythonFile) -> None:
        self.walk = walk

    def callee(self, node: Node) -> Ref:
        """Visit what is called, and record the call."""
        walk = self.walk
        match node.type:
            case "attribute":
                parts = node.named_children
                member = walk.add(Op.MEMBER, text_of(parts[-1]), (walk.visit(parts[0]),))
                return walk.use(Role.CALL, member, parts[-1])
            case "identifier":
                return self._called_name(node)
            case "list_splat":  # the grammar reads `[*f()]` as `[(*f)()]`
                return self.callee(node.named_children[-1])
            case "subscript" if owner := walk.narrowing.named(node.named_children[0]):
                nothing = walk.add(Op.EXTERNAL)  # a table of functions is not itself called
                walk.use(Role.CALL, walk.add(Op.CUSTOM, GENERIC, (owner, nothing)), node)
                item = walk.visit(node)
                if walk.table[item][0] == Op.APPLY:
                    return item
                return walk.add(Op.CUSTOM, GENERIC, (owner, item))
        return walk.visit(node)

    def _called_name(self, node: Node) -> Ref:
        walk, name = self.walk, text_of(node)
        held = walk.locals.get(name)
        if held is None:
            return walk.use(Role.CALL, walk.variants.in_force(name, node), node)
        if walk.context.at_top_level and name in walk.variables.declarations:
            walk.use(Role.CALL, walk.add(Op.NAME, name), node)
            return held
        plain = walk.plain(held)
        op, _, operands = walk.table[plain]
        if op == Op.APPLY:
            walk.call_use(operands[0], node)
        return walk.call_use(walk.held_by(name, plain), node) or held

    def on_call(self, node: Node) -> Ref:
        walk, parts = self.walk, node.named_children
        function, listed = parts[0], parts[-1]
        callee = self.callee(function)
        positional: list[Node] = []
        others: list[Node] = []
        for argument in listed.named_children if listed.type == "argument_list" else [listed]:
            if argument.type in _NOT_POSITIONAL:
                others.append(argument)
            else:
                positional.append(argument)
        op, name, _ = walk.table[callee]
        if name in _SYNTAX and self._is_standard(callee):
            value = self._syntax(name, positional, listed)
            if value is not None:
                return value
        call = walk.arguments(Op.CALL, callee, positional)
        if others:
            call = self._with_keywords(call, others, is_class_name(function))
        call = walk.call_site(call, name_node(function))
        if op == Op.MEMBER:
            return self._method_call(call, function, positional)
        return call

    def _with_keywords(self, call: Ref, nodes: list[Node], constructs: bool) -> Ref:
        walk = self.walk
        operands = walk.table[call][2]
        spread, named = [], []
        for node in nodes:
            if node.type != "keyword_argument":
                if not node.is_extra:
                    walk.visit(node)
                    spread.append(walk.add(Op.SPREAD, "", (UNKNOWN,)))
                continue
            parts = node.named_children
            name, value = text_of(parts[0]), parts[-1]
            if constructs and call:  # it may be a field, as those of a dataclass are
                walk.use(Role.MENTION, walk.member(walk.instance(operands[0]), name), parts[0])
            if name == "key" and call:
                named.append(walk.named(name, self._sort_key(value, operands)))
            elif value.type == "true":  # frameworks read such a switch by its text
                named.append(walk.named(name, walk.string("True")))
            else:
                named.append(walk.named(name, walk.visit(value)))
        return call and walk.add(Op.CALL, "", (*operands, *spread, *named))

    def _sort_key(self, node: Node, call: Sequence[Ref]) -> Ref:
        """A lambda in `sorted(items, key=...)` or `items.sort(key=...)` takes one of the items."""
        walk = self.walk
        items = (call[1:] or walk.table[call[0]][2] or [UNKNOWN])[0]
        return walk.expecting(node, walk.function(UNKNOWN, [(Arity.REQUIRED, walk.element(items))]))

    def _method_call(self, call: Ref, function: Node, positional: list[Node]) -> Ref:
        """Follow the methods whose effect a stub cannot state."""
        walk = self.walk
        callee, *arguments = walk.table[call][2]
        _, name, (receiver,) = walk.table[callee]
        if name == "format" and walk.table[receiver][0] == Op.STRING:
            return walk.strings.format(receiver, arguments)
        if not positional:
            return call
        if name == "__new__":
            return walk.instance(arguments[0])
        if name == "run_until_complete":
            return walk.unary(Op.AWAIT, arguments[0])
        if name in _GROWING and function.type == "attribute":
            self._grow(function.named_children[0], name, positional[-1], arguments[-1])
        return call

    def _grow(self, container: Node, method: str, added: Node, value: Ref) -> None:
        walk, name = self.walk, text_of(container)
        if name == ALL:
            walk.imports.export(added if method == "extend" else added.parent or added)
        elif name == "sys.path":
            walk.imports.add_search_path(added)
        elif method == "extend":
            walk.variables.extend(container, value)
        else:
            walk.variables.fill(container, (value,))
            walk.variables.extend(container, walk.listing([value]))

    def _is_standard(self, ref: Ref) -> bool:
        """Whether a name is built in or imported, and so no method or function of this file."""
        walk = self.walk
        op, name, operands = walk.table[ref]
        if op == Op.MEMBER:
            op, name, _ = walk.table[operands[0]]
            return op == Op.MODULE or (op == Op.NAME and name in walk.facts.imports)
        return op == Op.NAME and not walk.is_declared(name)

    def _syntax(self, name: str, arguments: list[Node], listed: Node) -> Ref | None:
        """The value of a call such as `cast(T, x)`. None if it is an ordinary call after all."""
        walk = self.walk
        match name, arguments:
            case "super", []:
                return walk.unary(Op.SUPER, walk.scope.enclosing_type)
            case "super", [owner, *_]:
                return walk.unary(Op.SUPER, walk.visit(owner))
            case "cast", [written, value]:
                walk.visit(value)
                return walk.annotation(written)
            case "type", [value]:
                return walk.unary(Op.CLASS_OF, walk.visit(value))
            case "TypeVar", [variable, *_]:
                bound, default = keyword(listed, "bound"), keyword(listed, "default")
                limits = walk.annotation(bound), walk.annotation(default)
                return walk.add(Op.TYPE_VARIABLE, text_of(variable), limits)
            case "NewType", [_, base]:
                return walk.unary(Op.CLASS_OF, walk.annotation(base))
            case "property", [_, *_]:
                return walk.builtin("property", walk.call(walk.each(listed)[0]))
            case "getattr", [_, key, *_] if member := string_value(key):
                holder, _, *fallback = map(walk.visit, arguments)
                return walk.either([walk.read(walk.member(holder, member), key), *fallback])
        return None

    def on_keyword_argument(self, node: Node) -> Ref:
        return self.walk.visit(node.named_children[-1])
