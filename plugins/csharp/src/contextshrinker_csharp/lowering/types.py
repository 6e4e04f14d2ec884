"""C#'s names and written types. A type gives a value of that type."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Op, Ref, children, text_of
from contextshrinker_csharp.terms import TYPE_MARK, Custom, type_name

if TYPE_CHECKING:
    from contextshrinker_csharp.lowering.file import CSharpFile

_PREDEFINED = {
    "bool": "Boolean",
    "sbyte": "SByte",
    "short": "Int16",
    "ushort": "UInt16",
    "int": "Int32",
    "uint": "UInt32",
    "long": "Int64",
    "ulong": "UInt64",
    "float": "Single",
}
_NAMES = frozenset({"identifier", "generic_name", "qualified_name", "alias_qualified_name"})


def name_of(node: Node | None) -> str:
    """An identifier, without the `@` that lets it be a keyword."""
    return text_of(node).removeprefix("@")


class Types:
    def __init__(self, walk: CSharpFile) -> None:
        self.walk = walk

    def lookup(self, name: str, owner: Ref | None = None) -> Ref:
        """A member of `owner`, or with none a name in the classes and namespaces around."""
        walk = self.walk
        if owner is not None:
            return walk.member(owner, name)
        enclosing = walk.scope.enclosing_type
        return walk.add(Op.NAME, name, (enclosing,) if enclosing else ())

    def named(self, node: Node, owner: Ref | None = None) -> tuple[Ref, Node, list[Ref]]:
        """What a type's name stands for, where its last part is, and its type arguments."""
        walk, kind = self.walk, node.type
        if kind == "qualified_name":
            qualifier, name = children(node)
            outer, at, _ = self.named(qualifier, owner)
            return self.named(name, walk.read(outer, at))
        if kind == "alias_qualified_name":
            return self.named(children(node)[-1], walk.module(""))
        if kind == "generic_name":
            name, listed = children(node)
            arguments = [self.written(argument) for argument in children(listed)]
            arity = len(arguments) or text_of(listed).count(",") + 1
            names = type_name(name_of(name)), type_name(name_of(name), arity)
            operands = tuple([self.lookup(marked, owner) for marked in names])
            return walk.add(Op.CUSTOM, Custom.GENERIC, operands), name, arguments
        if kind != "identifier":
            return walk.unary(Op.CLASS_OF, self.written(node)), node, []
        return self.lookup(type_name(name_of(node)), owner), node, []

    def of_using(self, node: Node) -> Ref:
        """What an alias or a static using names. Other usings play no part in that."""
        walk = self.walk
        if node.type not in _NAMES:
            return self.named(node)[0]
        is_qualified = node.type == "qualified_name"
        root = walk.module("" if is_qualified else walk.namespace)
        named, _, arguments = self.named(node, root)
        return walk.unary(Op.CLASS_OF, walk.instance(named, *arguments)) if arguments else named

    def written(self, node: Node | None) -> Ref:
        walk = self.walk
        if node is None:
            return UNKNOWN
        if node.type == "predefined_type":
            return self._predefined(node)
        if node.type not in _NAMES:
            return walk.visit(node)
        if node.type == "identifier":
            if variable := walk.locals.get(text_of(node) + TYPE_MARK):
                return variable
            if text_of(node) == "dynamic":
                return UNKNOWN
        named, at, arguments = self.named(node)
        return walk.instance(walk.read(named, at), *arguments)

    def _predefined(self, node: Node) -> Ref:
        keyword = text_of(node)
        return self.walk.builtin(_PREDEFINED.get(keyword) or keyword.title())

    def task(self) -> Ref:
        """The generic one of the two classes of that name."""
        return self.walk.member(self.walk.module("System.Threading.Tasks"), type_name("Task", 1))

    def on_predefined_type(self, node: Node) -> Ref:
        """In an expression, as in `string.Empty`."""
        return self.walk.unary(Op.CLASS_OF, self._predefined(node))

    def on_nullable_type(self, node: Node) -> Ref:
        inner = children(node)[0]
        held = self.written(inner)
        if inner.type == "predefined_type" and text_of(inner) not in ("string", "object"):
            return self.walk.builtin("Nullable", held)
        return held

    def on_ref_type(self, node: Node) -> Ref:
        return self.written(children(node)[-1])

    on_scoped_type = on_pointer_type = on_ref_type

    def on_array_type(self, node: Node) -> Ref:
        rank = node.child_by_field_name("rank")
        self.walk.visit(rank)
        stub = "Matrix" if rank and any(part.type == "," for part in rank.children) else "Array"
        return self.walk.builtin(stub, self.written(node.child_by_field_name("type")))

    def on_tuple_type(self, node: Node) -> Ref:
        names = [name_of(item.child_by_field_name("name")) for item in children(node)]
        types = [self.written(item.child_by_field_name("type")) for item in children(node)]
        return self.tuple_of(names, types)

    def tuple_of(self, names: list[str], items: list[Ref]) -> Ref:
        members = {f"Item{number}": item for number, item in enumerate(items, 1)}
        members |= {name: item for name, item in zip(names, items, strict=True) if name}
        return self.walk.record(members)

    def parameters(self, declaration: Node) -> tuple[Ref, ...]:
        """Bring the type parameters of a type or a method into scope."""
        variables: dict[str, Node | None] = {}
        for part in declaration.named_children:
            if part.type == "type_parameter_list":
                variables = {text_of(p.child_by_field_name("name")): None for p in children(part)}
            elif part.type == "type_parameter_constraints_clause":
                variables[text_of(children(part)[0])] = part
        bounded = [(name, bound, None) for name, bound in variables.items()]
        return self.walk.type_variables(bounded, "{}" + TYPE_MARK) if bounded else ()

    def on_type_parameter_constraints_clause(self, node: Node) -> Ref:
        bounds = [constraint.child_by_field_name("type") for constraint in children(node)[1:]]
        return self.walk.both([self.written(bound) for bound in bounds if bound])
