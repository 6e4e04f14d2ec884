"""Kotlin's written types. Each gives a value of that type, whether or not it is nullable."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Arity, Namespace, Op, Ref, children, text_of
from contextshrinker_kotlin.repairs import as_written

if TYPE_CHECKING:
    from contextshrinker_kotlin.lowering.file import KotlinFile

TYPES = frozenset(
    {"user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type"}
)
_VARIABLE = Namespace.TYPE.mark("{}")


def name_of(node: Node | None) -> str:
    return as_written(text_of(node).strip("`"))


def part(node: Node, *kinds: str) -> Node | None:
    """The first child of one of some kinds."""
    for child in node.children:
        if child.type in kinds:
            return child
    return None


def written_type(node: Node) -> Node | None:
    for child in node.children:
        if child.type in TYPES:
            return child
    return None


class Types:
    def __init__(self, walk: KotlinFile) -> None:
        self.walk = walk

    def lookup(self, name: str) -> Ref:
        walk, enclosing = self.walk, self.walk.scope.enclosing_type
        if local := walk.locals.get(_VARIABLE.format(name)):
            return local
        return walk.add(Op.NAME, name, (enclosing,) if enclosing else ())

    def declare_local(self, name: str, declared: Ref) -> None:
        self.walk.flow.let(_VARIABLE.format(name), declared)

    def named(self, node: Node) -> tuple[Ref, Node, list[Ref]]:
        """What a type's name stands for, where its last part is, and its type arguments."""
        walk, named, at, arguments = self.walk, UNKNOWN, node, list[Ref]()
        for step in children(node):
            if step.type == "type_arguments":
                arguments = walk.each(step)
            elif step.type == "identifier":
                name = name_of(step)
                named = walk.member(walk.read(named, at), name) if named else self.lookup(name)
                at, arguments = step, []
        return named, at, arguments

    def on_user_type(self, node: Node) -> Ref:
        named, at, arguments = self.named(node)
        if self.walk.table[named][0] == Op.TYPE_VARIABLE:
            return named
        return self.walk.instance(self.walk.read(named, at), *arguments)

    def spelt(self, dotted: str, at: Node) -> Ref:
        """A type that has no node."""
        walk, (first, *rest) = self.walk, dotted.split(".")
        named = self.lookup(first)
        for name in rest:
            named = walk.member(named, name)
        return walk.instance(walk.read(named, at))

    def on_non_nullable_type(self, node: Node) -> Ref:
        return self.walk.visit(written_type(node))

    def on_function_type(self, node: Node) -> Ref:
        walk = self.walk
        *receiver, result = [walk.visit(side) for side in children(node) if side.type in TYPES]
        listed = children(part(node, "function_type_parameters"))
        types = [written_type(one) if one.type == "parameter" else one for one in listed]
        parameters = [(Arity.REQUIRED, walk.visit(written)) for written in types]
        return walk.function(result, [*parameters, *[(Arity.OPTIONAL, one) for one in receiver]])

    def parameters(self, declaration: Node) -> tuple[Ref, ...]:
        """Bring the type parameters of a declaration into scope."""
        listed = children(part(declaration, "type_parameters"))
        if not listed:
            return ()
        bounds: dict[str, Node | None] = {}
        for variable in listed + children(part(declaration, "type_constraints")):
            name = name_of(part(variable, "identifier"))
            bounds[name] = bounds.get(name) or written_type(variable)
        return self.walk.type_variables([(*pair, None) for pair in bounds.items()], _VARIABLE)
