"""Go's variables and constants, and what is assigned to them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import NULL, UNKNOWN, Declaration, Kind, Op, Ref, children, text_of
from contextshrinker_go.terms import ELEMENT, KEY, RECEIVE, SEND, START, STORE

if TYPE_CHECKING:
    from contextshrinker_go.lowering.file import GoFile

_FUNCTION_TYPES = ("Func", "Fn", "Handler", "Callback", "Hook")  # as their names mostly end


class Variables:
    def __init__(self, walk: GoFile) -> None:
        self.walk = walk
        self.received: set[Ref] = set()  # the parameters of foreign types, and the results of calls
        self._is_test = walk.file.path.endswith("_test.go")

    def is_followed(self, written: Node | None) -> bool:
        """Whether a value of a type may be a URL, a handler or a router, which frameworks trace.

        Other values are known by their type alone, so that equal expressions stay equal.
        """
        if written is None:
            return False
        if written.type == "function_type" or written.text == b"string":
            return True
        return text_of(written).endswith(_FUNCTION_TYPES) or self.is_foreign(written)

    def is_foreign(self, written: Node) -> bool:
        """Whether a type is another module's, or one of the standard library's for routing."""
        package, _, name = text_of(written).lstrip("*").partition(".")
        path = self.walk.packages.get(package, "")
        if path == "net/http":
            return name in ("ServeMux", "Handler", "HandlerFunc")
        return "." in path.partition("/")[0] and name != "Context"

    def on_identifier(self, node: Node) -> Ref:
        walk, name = self.walk, text_of(node)
        local = walk.locals.get(name)
        if local is None:
            return walk.read(walk.add(Op.NAME, name), node)
        return local

    # Declarations

    def on_const_declaration(self, node: Node) -> None:
        earlier = UNKNOWN
        for spec in children(node):  # one with no value repeats the one before
            earlier = self.on_var_spec(spec, earlier)

    def on_var_spec(self, node: Node, earlier: Ref = UNKNOWN) -> Ref:
        walk = self.walk
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        if walk.in_body:
            values = self._values(node, len(names), earlier)
            for name, value in zip(names, values, strict=False):
                walk.flow.let(text_of(name), value)
        else:
            declared = {name: self._declare(name, node) for name in names if text_of(name) != "_"}
            with walk.inside(next(iter(declared.values()), None)):
                values = self._values(node, len(names), earlier)
            for name, declaration in declared.items():
                declaration.type = values[names.index(name)]
                if node.child_by_field_name("type"):
                    walk.assigned(walk.name(declaration.name), declaration.type)
        return next(iter(values), UNKNOWN)

    def _declare(self, name: Node, spec: Node) -> Declaration:
        value, traits = spec.child_by_field_name("value"), self.walk.traits(name)
        return self.walk.declare(Kind.VARIABLE, name, spec, traits=traits, value=value)

    def _values(self, spec: Node, count: int, earlier: Ref) -> list[Ref]:
        walk = self.walk
        written, right = spec.child_by_field_name("type"), spec.child_by_field_name("value")
        declared = walk.visit(written)
        if right is not None:
            return [walk.initialised(declared, value) for value in self._unpacked(right, count)]
        if self.is_followed(written):  # so that a later assignment is followed too
            declared = walk.initialised(declared, NULL)
        return [declared or earlier] * count

    def _unpacked(self, right: Node | None, count: int) -> list[Ref]:
        """The values that so many variables take from the right of an assignment."""
        walk = self.walk
        if right is not None and right.type == "expression_list":
            values = walk.each(right)
        else:
            values = [walk.visit(right)]
        if len(values) != 1 or count == 1:
            return values + [UNKNOWN] * (count - len(values))
        # A lone value with no items is that of `value, ok := table[key]`.
        rest = [walk.item(values[0], index) for index in range(1, count)]
        return [walk.item(values[0], 0, values[0]), *rest]

    def on_short_var_declaration(self, node: Node) -> None:
        names, right = children(node.child_by_field_name("left")), node.child_by_field_name("right")
        values = self._unpacked(right, len(names))
        for name, value in zip(names, values, strict=False):
            self.walk.flow.let(text_of(name), value)

    def on_receive_statement(self, node: Node) -> None:
        if _declares(node):
            self.on_short_var_declaration(node)
        else:
            self.walk.each(node)

    def on_range_clause(self, node: Node) -> None:
        walk = self.walk
        ranged, left = walk.field(node, "right"), node.child_by_field_name("left")
        if left is None or left.named_child_count == 1:
            self.pass_through(RECEIVE, ranged, node)
        if not _declares(node):
            walk.visit(left)
            return
        for name, method in zip(children(left), (KEY, ELEMENT), strict=False):
            walk.flow.let(text_of(name), walk.invoke(ranged, method))

    # Assignments

    def on_assignment_statement(self, node: Node) -> None:
        walk = self.walk
        left, *_, right = node.named_children
        targets, values = walk.each(left), walk.each(right)
        if len(targets) == len(values) > 1:
            for written, target, value in zip(children(left), targets, values, strict=False):
                if text_of(written) not in walk.locals:
                    walk.assigned(target, value)
        if len(targets) != 1 or not values:
            return
        name, earlier, value = text_of(left), targets[0], values[0]
        if name not in walk.locals:
            self.store(earlier, value, right.named_children[0])
            return
        if name == "err":
            return
        declared = walk.plain(earlier)
        if node.children[1].type == "+=":
            walk.locals[name] = walk.concatenation([earlier, value], declared)
        else:
            walk.locals[name] = walk.initialised(declared, value)

    def store(self, holder: Ref, value: Ref, written: Node) -> None:
        """Record that a field or a package's variable is given a value, maybe a router."""
        walk = self.walk
        walk.assigned(holder, value)
        if not self._is_test and value in self.received:
            walk.call_site(
                walk.call(walk.add(Op.EXTERNAL, STORE), holder, value), written.end_point
            )

    # Channels

    def on_send_statement(self, node: Node) -> None:
        self.pass_through(SEND, self.walk.each(node)[0], node)

    def on_go_statement(self, node: Node) -> None:
        op, _, operands = self.walk.facts.expressions[self.walk.last(node)]
        if op == Op.CALL:
            for argument in operands[1:]:
                self.pass_through(START, argument, node, operands[0])

    def pass_through(self, operation: str, channel: Ref, at: Node, *others: Ref) -> None:
        """Record an operation on what may be a channel that other functions can name too."""
        walk = self.walk
        if walk.facts.expressions[channel][0] in (Op.MEMBER, Op.NAME):
            walk.call_site(walk.call(walk.add(Op.EXTERNAL, operation), channel, *others), at)


def _declares(clause: Node) -> bool:
    return any(token.type == ":=" for token in clause.children)
