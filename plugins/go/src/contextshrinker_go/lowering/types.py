"""Go's written types. Each gives a value of that type, and a pointer is what it points to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Declaration, Op, Ref, children, first, text_of
from contextshrinker_go.terms import POINTER_AT, VALUE_AT

if TYPE_CHECKING:
    from contextshrinker_go.lowering.file import GoFile

_WRAPPERS = frozenset({"pointer_type", "generic_type", "parenthesized_type", "type_elem"})
_NAMES = frozenset({"type_identifier", "qualified_type"})
_CONTAINERS = frozenset({"slice_type", "array_type", "map_type", "channel_type"})


class Types:
    def __init__(self, walk: GoFile) -> None:
        self.walk = walk
        self._declared: set[Ref] = set()  # the types that are declared inside functions
        self._variables: set[Ref] = set()

    def declare_local(self, declaration: Declaration) -> None:
        named = self.walk.declared(declaration.id)
        self._declared.add(named)
        self.walk.flow.let(declaration.name, named)

    def is_local(self, ref: Ref) -> bool:
        """Whether a local name stands for a type, and not for a value."""
        return ref in self._declared or ref in self._variables

    def named(self, node: Node) -> Ref:
        """Record the use of a type's name, and give what it names. A type variable names none."""
        walk = self.walk
        package, dot, name = text_of(node).rpartition(".")
        if dot:
            owner = walk.locals.get(package) or walk.add(Op.NAME, package.rstrip())
            return walk.read(walk.add(Op.MEMBER, name.lstrip(), (owner,)), node.children[-1])
        local = walk.locals.get(name)
        if local is None:
            return walk.read(walk.add(Op.NAME, name), node)
        if local in self._declared:
            return walk.read(local, node)
        return UNKNOWN

    def on_type_identifier(self, node: Node) -> Ref:
        return self.walk.instance(self.named(node)) or self.walk.locals[text_of(node)]

    def on_qualified_type(self, node: Node) -> Ref:
        named = self.named(node)
        if text_of(node.named_children[0]) in self.walk.locals:  # a value, as in `new(user.age)`
            return named
        return self.walk.instance(named)

    def on_generic_type(self, node: Node) -> Ref:
        named = self.named(node.named_children[0])
        arguments = self.walk.each(node.child_by_field_name("type_arguments"))
        return self.walk.instance(named, *arguments)

    def on_type_elem(self, node: Node) -> Ref:
        return self.walk.either(self.walk.each(node))

    on_type_constraint = on_type_elem

    def on_slice_type(self, node: Node) -> Ref:
        return self.walk.builtin("slice", self.walk.last(node))

    on_array_type = on_implicit_length_array_type = on_slice_type

    def on_map_type(self, node: Node) -> Ref:
        return self.walk.builtin("dict", *self.walk.each(node))

    def on_channel_type(self, node: Node) -> Ref:
        return self.walk.builtin("channel", self.walk.last(node))

    def parameters(self, listed: Node | None) -> tuple[Ref, ...]:
        """Bring a list of type parameters into scope."""
        if listed is None:
            return ()
        variables = self.walk.type_variables(
            (text_of(name), parameter.child_by_field_name("type"), None)
            for parameter in children(listed)
            for name in parameter.children_by_field_name("name")
        )
        self._variables.update(variables)
        return variables

    def receiver_parameters(self, owner: Node, names: list[Node]) -> None:
        """A receiver such as `Pair[K, V]` names its type's variables anew."""
        walk = self.walk
        for index, name in enumerate(names):
            variable = walk.add(Op.TYPE_ARGUMENT, str(index), (walk.name(text_of(owner)),))
            walk.locals[text_of(name)] = variable
            self._variables.add(variable)

    def pointer_flags(self, written: Node, path: str = "") -> Iterator[str]:
        """Say of each type in a signature whether it is a pointer. A type variable may be."""
        kind = written.type
        if kind == "pointer_type":
            yield POINTER_AT + path
            inner = written.named_children
        elif (
            kind == "type_identifier" and self.walk.locals.get(text_of(written)) in self._variables
        ):
            return
        else:
            yield VALUE_AT + path
            inner = _inner_types(written)
        for index, part in enumerate(inner):
            yield from self.pointer_flags(part, f"{path}.{index}")


def _inner_types(written: Node) -> list[Node]:
    if written.type in _CONTAINERS:
        return written.named_children[-2 if written.type == "map_type" else -1 :]
    if written.type == "generic_type":
        arguments = children(written.child_by_field_name("type_arguments"))
        return [first(argument) or argument for argument in arguments]
    parameters = written.child_by_field_name("parameters")
    if parameters is None:
        return []
    return listed_types(parameters) + listed_types(written.child_by_field_name("result"))


def listed_types(listed: Node | None) -> list[Node]:
    """The type of each parameter or result. `a, b int` has two."""
    if listed is None:
        return []
    if listed.type != "parameter_list":
        return [listed]
    types = []
    for parameter in listed.named_children:
        if written := parameter.child_by_field_name("type"):
            types += [written] * max(len(parameter.children_by_field_name("name")), 1)
    return types


def base_name(written: Node | None) -> tuple[Node | None, list[Node]]:
    """`T` and `[K, V]` of `*T[K, V]`."""
    arguments: list[Node] = []
    while written is not None and written.type in _WRAPPERS and written.named_child_count:
        arguments = children(written.child_by_field_name("type_arguments")) or arguments
        written = first(written)
    if written is not None and written.type in _NAMES:
        return written, arguments
    return None, arguments


def last_name(name: Node) -> Node:
    """`Reader` of `io.Reader`, or a plain name itself."""
    return name.named_children[-1] if name.named_child_count else name
