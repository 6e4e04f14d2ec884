"""Calls and struct literals."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Op, Ref, Role, children, text_of
from contextshrinker_rust.lowering.paths import last_name, name_of
from contextshrinker_rust.terms import METHOD, Custom

if TYPE_CHECKING:
    from contextshrinker_rust.lowering.file import RustFile

# A method that fills a collection, by its number of arguments, tells the collection's type.
_FILLERS = {
    ("push", 1): "Vec",
    ("push_back", 1): "Vec",
    ("insert", 1): "HashSet",
    ("insert", 2): "HashMap",
}
_ROUTING = ("route()", "service()", "nest()", "merge()")
_SHARED_POINTERS = ("Arc::clone", "Rc::clone")


def _role(made: Node) -> Role:
    """A type that builds `Self` does not call itself."""
    return Role.READ if not made.child_count and made.text == b"Self" else Role.CALL


class Calls:
    def __init__(self, walk: RustFile) -> None:
        self.walk = walk
        self._last_collected = UNKNOWN  # the iterator of the latest `collect`

    def on_call_expression(self, node: Node) -> Ref:
        walk, parts = self.walk, node.named_children
        function, generics = parts[0], None
        if function.type == "generic_function":
            function, *_, generics = function.named_children
        callee, at = self._callee(function)
        applied = callee
        if generics:
            written = [child for child in children(generics) if child.type != "lifetime"]
            hole = self._item(written[0]) if at and at.text == b"collect" else UNKNOWN
            types = [walk.types.filled(child, hole) for child in written]
            applied = callee and walk.add(Op.APPLY, "", (callee, *types))
        call = walk.arguments(Op.CALL, applied, children(parts[-1]))
        if at is None or not call:
            return call
        arguments = walk.table[call][2][1:]
        if _role(function) is Role.READ:
            walk.read(callee, at)
        else:
            walk.use(Role.CALL, walk.with_callee(call, callee) if generics else call, at)
        if function.type == "field_expression":
            self._complete(function.named_children[0], text_of(at), arguments)
        elif arguments and text_of(function).endswith(_SHARED_POINTERS):
            return arguments[0]
        return walk.call_site(call, at)

    def on_generic_function(self, node: Node) -> Ref:
        """A function that is passed with its type arguments."""
        return self.walk.each(node)[0]

    def _callee(self, node: Node) -> tuple[Ref, Node | None]:
        """What is called, with the place of its name. A mere value has none."""
        walk, kind = self.walk, node.type
        if kind == "field_expression":
            owner, *_, name = node.named_children
            if name.type != "integer_literal":
                receiver = self._shortened(walk.visit(owner))
                if name.text == b"collect":
                    self._last_collected = receiver
                return walk.member(receiver, name_of(name) + METHOD), name
        elif kind == "scoped_identifier" or (
            kind == "identifier" and text_of(node) not in walk.locals
        ):
            return walk.paths.path(node), last_name(node)
        return walk.visit(node), None

    def _shortened(self, receiver: Ref) -> Ref:
        """Keep a chain of hundreds of routes shallow: each step gives what the one before did."""
        earlier = self._before_route(receiver)
        return earlier if self._before_route(self._before_route(earlier)) else receiver

    def _before_route(self, call: Ref) -> Ref:
        op, _, operands = self.walk.table[call]
        if op != Op.CALL:
            return UNKNOWN
        op, name, operands = self.walk.table[operands[0]]
        return operands[0] if op == Op.MEMBER and name in _ROUTING else UNKNOWN

    def _complete(self, receiver: Node, method: str, arguments: tuple[Ref, ...]) -> None:
        """After `list.push(door)`, a list of no written type is one of doors."""
        walk, collection = self.walk, _FILLERS.get((method, len(arguments)))
        if collection and walk.locals.get(text_of(receiver)) in walk.patterns.untyped:
            earlier, filled = walk.locals[text_of(receiver)], walk.builtin(collection, *arguments)
            walk.locals[text_of(receiver)] = walk.custom(Custom.FILLED, "", earlier, filled)

    def collected(self, given: Node | None, written: Node) -> Ref:
        """What the `_` of a written type stands for, if the value just visited is a `collect()`."""
        return self._item(written) if text_of(given).endswith(".collect()") else UNKNOWN

    def _item(self, collection: Node) -> Ref:
        item, written = self.walk.associated(self._last_collected, "Item"), text_of(collection)
        if "Map<" in written:
            return self.walk.item(item, 0) if "<_" in written else self.walk.item(item, 1)
        is_fallible = text_of(last_name(collection)) in ("Result", "Option")
        return self.walk.associated(item, "Ok") if is_fallible else item

    def wanting(self, node: Node | None, wanted: Ref) -> Ref:
        """Visit a value whose type is known, which tells whose `Default::default()` is meant."""
        walk = self.walk
        if node and walk.file.source[node.start_byte : node.end_byte] == b"Default::default()":
            default = walk.member(wanted, "default" + METHOD)
            return walk.call(walk.use(Role.CALL, default, last_name(node.named_children[0])))
        return walk.expecting(node, wanted)

    def on_struct_expression(self, node: Node) -> Ref:
        walk, (path, *_, body) = self.walk, node.named_children
        shape = walk.use(_role(path), walk.patterns.shape(path), last_name(path))
        fields = []
        for field in children(body):
            parts = [part for part in children(field) if part.type != "attribute_item"]
            if field.type == "base_field_initializer":
                self.wanting(parts[0], walk.instance(shape))
            elif field.type.endswith("field_initializer"):
                name = text_of(parts[0])
                walk.patterns.mention_field(shape, parts[0])
                value = self.wanting(parts[-1], walk.custom(Custom.PART, name, shape, UNKNOWN))
                fields.append(walk.named(name, value))
            else:
                walk.visit(field)
        return shape and walk.add(Op.NEW, "", (shape, *fields))
