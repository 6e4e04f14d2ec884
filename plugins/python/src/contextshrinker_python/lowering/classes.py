"""Python's classes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Declaration,
    Kind,
    Op,
    Ref,
    Role,
    Trait,
    children,
    text_of,
)
from contextshrinker_python.lowering.syntax import (
    docstring,
    last_name,
    name_node,
    type_arguments,
)
from contextshrinker_python.terms import (
    DATACLASS,
    ENUM_BASE,
)

if TYPE_CHECKING:
    from contextshrinker_python.lowering.file import PythonFile

_NO_PARENTS = {"ABC", "Generic", "Protocol", "object"}
_DATACLASSES = {"dataclass", "define", "frozen"}


class Classes:
    def __init__(self, walk: PythonFile) -> None:
        self.walk = walk

    def on_class_definition(self, node: Node) -> None:
        self.define(node, node, ())

    def define(self, node: Node, whole: Node, decorators: Sequence[Node]) -> Declaration | None:
        walk = self.walk
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return None
        bases = self._bases(node)
        traits = walk.visibility(text_of(name))
        if "ABC" in map(last_name, bases):
            traits.append(Trait.ABSTRACT)
        declaration = walk.declare(self._kind(bases), name, whole, body, traits=traits, head=node)
        if doc := docstring(body):
            walk.document(declaration, doc)
        if any(map(_generates_constructor, decorators)):
            declaration.flags = (DATACLASS,)
        self._lower(declaration, node, bases)
        if not walk.in_function():
            walk.variants.define(declaration.name, declaration)
        walk.bind_definition(declaration)
        return declaration

    def _bases(self, node: Node) -> list[Node]:
        listed = children(node.child_by_field_name("superclasses"))
        if listed and listed[0].type == "call" and last_name(listed[0]) == "with_metaclass":
            self.walk.calls.callee(listed[0].named_children[0])
            metaclass, *listed = children(listed[0].named_children[-1]) or listed
            self.walk.visit(metaclass)
        return listed

    def _kind(self, bases: list[Node]) -> Kind:
        walk = self.walk
        for base in bases:
            if last_name(base) == "Protocol":
                return Kind.INTERFACE
            parent = walk.declaration(text_of(base))
            if parent and parent.kind is Kind.ENUM:
                return Kind.ENUM
            if ENUM_BASE.fullmatch(walk.imports.full_name(walk.narrowing.named(base))):
                return Kind.ENUM
        return Kind.CLASS

    def _lower(self, declaration: Declaration, node: Node, bases: list[Node]) -> None:
        walk, closure = self.walk, self.walk.closure()
        with walk.inside(declaration):
            if walk.context.at_top_level:
                walk.locals = {}  # the body finds the module's names among its declarations
            if listed := node.child_by_field_name("type_parameters"):
                before = walk.locals.copy()
                declaration.type_parameters = walk.annotations.type_parameters(listed)
                closure = closure | dict(walk.locals.items() - before.items())
            self._inherit(declaration, bases)
            walk.update_context(at_top_level=False, owner=declaration, closure=closure)
            branch = walk.variants.branch._replace(id=0)
            walk.variants.visit_in(branch, node.child_by_field_name("body"))
        if "NamedTuple" in map(last_name, bases):
            holders = walk.variables.declarations.values()
            fields = [field.type for field in holders if field.owner == declaration.id]
            declaration.type = walk.add(Op.TUPLE, "", tuple(fields))

    def _inherit(self, declaration: Declaration, bases: list[Node]) -> None:
        walk = self.walk
        variables: list[Ref] = []  # with no `[T]` of its own, a class has those that its bases name
        for base in bases:
            named = base.named_children[0] if base.type == "subscript" else base
            if named.type not in ("identifier", "attribute"):
                made = walk.visit(base)
                if base.type == "call":
                    declaration.bases += (walk.instance(made),)
                continue
            arguments = [walk.annotation(argument) for argument in type_arguments(base)]
            if last_name(base) in _NO_PARENTS:
                variables[:0] = arguments
                continue
            if last_name(base) in ("tuple", "Tuple") and len(arguments) > 1 and all(arguments):
                declaration.type = walk.add(Op.TUPLE, "", tuple(arguments))
            variables += arguments
            parent = walk.use(Role.BASE, self._parent(named), name_node(named))
            declaration.bases += (walk.instance(parent, *arguments),)
        declaration.type_parameters = declaration.type_parameters or tuple(variables)

    def _parent(self, node: Node) -> Ref:
        walk, name = self.walk, last_name(node)
        if node.type == "attribute":
            return walk.member(walk.visit(node.named_children[0]), name)
        if held := walk.plain(walk.locals.get(name, UNKNOWN)):
            return held
        if walk.scope.caller:
            return walk.name(name)
        # In `class A(A)` the parent is what was imported, unless the file has declared it since.
        is_redeclared = walk.is_declared(name) and name != walk.scope.id
        if not is_redeclared and name in walk.facts.imports:
            return walk.facts.imports[name]
        return walk.variants.so_far(name)


def _generates_constructor(decorator: Node) -> bool:
    return last_name(decorator) in _DATACLASSES and "init=False" not in text_of(decorator)
