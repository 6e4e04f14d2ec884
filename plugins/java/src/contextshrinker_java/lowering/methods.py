"""Java's methods and constructors."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import Declaration, Kind, Trait, children, text_of
from contextshrinker_java.lowering.annotations import Modifiers
from contextshrinker_java.lowering.parameters import Parameter, id_suffix, parameters_in
from contextshrinker_java.lowering.runners import is_test
from contextshrinker_java.terms import PROTECTED, wildcard_at

if TYPE_CHECKING:
    from contextshrinker_java.lowering.file import JavaFile

_ACCESS = frozenset({"public", "protected", "private"})
_CALLED_BY_RUNTIME = frozenset(
    {"main", "toString", "equals", "hashCode", "compareTo", "close", "finalize"}
    | {"readObject", "readObjectNoData", "readResolve", "writeObject", "writeReplace"}
)


class Methods:
    def __init__(self, walk: JavaFile) -> None:
        self.walk = walk
        self._in_tests = walk.file.language.is_test(walk.file.path)

    def on_method_declaration(self, node: Node) -> None:
        self._define(Kind.METHOD, node, node)

    on_annotation_type_element_declaration = on_method_declaration

    def on_constructor_declaration(self, node: Node) -> None:
        self._define(Kind.CONSTRUCTOR, node, node)

    def on_compact_constructor_declaration(self, node: Node) -> None:
        record = node.parent and node.parent.parent
        self._define(Kind.CONSTRUCTOR, node, record or node)

    def _define(self, kind: Kind, node: Node, header: Node) -> None:
        """`header` holds the parameters."""
        walk = self.walk
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        modifiers = Modifiers(node)
        parameters = parameters_in(header.child_by_field_name("parameters"))
        traits = self._traits(text_of(name), modifiers, parameters, has_body=body is not None)
        method = walk.declare(
            kind, name, node, body, traits=traits, suffix=id_suffix(parameters), head=modifiers.head
        )
        method.flags = tuple(_flags(modifiers, parameters))
        if kind is Kind.METHOD and self._is_test(method, modifiers):
            method.traits += (Trait.TEST,)
        with walk.inside(method):
            walk.annotations.record(method, modifiers.annotations)
            for parameter in parameters:
                if parameter.modifiers:
                    marks = children(parameter.modifiers)
                    walk.annotations.record(method, marks, text_of(parameter.name))
            self._lower(method, node, parameters)

    def _lower(self, method: Declaration, node: Node, parameters: list[Parameter]) -> None:
        walk, written = self.walk, node.child_by_field_name("type")
        variables = walk.types.parameters(node)
        result = walk.scope.result = walk.types.with_brackets(walk.visit(written), node)
        signature = walk.variables.bind_parameters(method, parameters)
        for part in node.named_children:
            if part.type == "throws":
                walk.visit(part)
        walk.field(node, "value")  # the default of an annotation's element
        walk.field(node, "body")
        if walk.variables.is_followed(written):
            result = walk.initialised(result, walk.either(walk.scope.returns))
        method.type = walk.function(result, signature, variables)

    def _traits(
        self, name: str, modifiers: Modifiers, parameters: list[Parameter], *, has_body: bool
    ) -> list[Trait]:
        traits, owner = modifiers.traits(), self.walk.scope.context.declaration
        if owner and owner.kind is Kind.CLASS and _ACCESS.isdisjoint(modifiers.keywords):
            traits.append(Trait.INTERNAL)
        is_injected = Trait.PRIVATE in traits and any(map(_is_marked, parameters))
        if is_injected or name in _CALLED_BY_RUNTIME:
            traits.append(Trait.ENTRY)
        if not has_body:
            traits.append(Trait.ABSTRACT)
        return list(dict.fromkeys(traits))

    def _is_test(self, method: Declaration, modifiers: Modifiers) -> bool:
        owner = self.walk.scope.context.declaration
        if owner is None or not self._in_tests:
            return False
        return is_test(method, modifiers.marks, owner, self.walk.classes.marks.get(owner.id, ()))


def _is_marked(parameter: Parameter) -> bool:
    """Whether it has a framework's annotation, such as `@Observes`."""
    return parameter.modifiers is not None and Modifiers(parameter.node).is_marked


def _flags(modifiers: Modifiers, parameters: list[Parameter]) -> Iterator[str]:
    if PROTECTED in modifiers.keywords:
        yield PROTECTED
    for position, parameter in enumerate(parameters):
        if parameter.written.type == "generic_type":
            for index, argument in enumerate(children(parameter.written.named_children[-1])):
                if argument.type == "wildcard":
                    yield wildcard_at(position, index)
