"""Functions, closures and `impl` blocks. An `impl` is no symbol: its members are its type's."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Arity,
    Declaration,
    Extension,
    Kind,
    Op,
    Ref,
    Trait,
    children,
    text_of,
)
from contextshrinker_rust.lowering.attributes import active, limits_to_tests, marks_a_test
from contextshrinker_rust.lowering.paths import last_name, name_of
from contextshrinker_rust.terms import (
    ANY_TYPE,
    METHOD,
    TYPE,
    Custom,
    Flag,
    header,
    member_label,
    trait_member_label,
)

if TYPE_CHECKING:
    from contextshrinker_rust.lowering.file import RustFile

_GIVES_ROUTES = re.compile(r"->.*(Router|Scope|Resource|ServiceFactory)\b")
_UNNAMED_TYPES = {"array_type": "slice", "tuple_type": "tuple", "unit_type": "unit"}


class Impl(NamedTuple):
    owner: str  # the id that its members are declared under
    type_name: str  # that their labels bear; empty if no call can be proved to reach them
    target: Ref
    trait: Ref
    trait_name: str
    variables: tuple[Ref, ...]


class Functions:
    def __init__(self, walk: RustFile) -> None:
        self.walk = walk
        self.in_members = False  # whether the walk is directly inside a trait or an `impl`
        self._impl: Impl | None = None

    @contextmanager
    def members_of(self, impl: Impl | None, in_members: bool = True) -> Iterator[None]:
        """The body of an `impl`, or with None that of a trait."""
        outer = self._impl, self.in_members
        self._impl, self.in_members = impl, in_members
        yield
        self._impl, self.in_members = outer

    def outside(self) -> AbstractContextManager[None]:
        return self.members_of(None, in_members=False)

    def on_impl_item(self, node: Node) -> None:
        walk = self.walk
        written, trait_node = node.child_by_field_name("type"), node.child_by_field_name("trait")
        body = node.child_by_field_name("body")
        if written is None or body is None:
            return
        with walk.inside(walk.scope.declaration) as scope:
            scope.context = scope.context or limits_to_tests(walk.attributes)
            variables = walk.types.generics(node)
            target = walk.locals["Self" + TYPE] = walk.visit(written)
            trait = self._with_associated_types(walk.visit(trait_node), body)
            trait_name = self._real_name(trait_node) if trait_node else ""
            name = type_name = self._real_name(written)
            if name + TYPE in walk.locals:
                # An `impl` for `&T` only passes calls on to that of `T`.
                type_name = "" if written.type == "reference_type" else ANY_TYPE
                if type_name:
                    walk.facts.notes[header(member_label(ANY_TYPE, trait_name))] = target
            elif trait:
                walk.facts.extensions.append(Extension(target, name, bases=(trait,)))
            owner = f"{scope.id}.{name}" if scope.id else name
            with self.members_of(Impl(owner, type_name, target, trait, trait_name, variables)):
                walk.visit(body)

    def _real_name(self, written: Node) -> str:
        node = last_name(written)
        name = name_of(node)
        if not name.isidentifier():
            return _UNNAMED_TYPES.get(node.type, "impl")
        return self.walk.paths.renamed.get(name, name)

    def _with_associated_types(self, trait: Ref, body: Node) -> Ref:
        walk = self.walk
        for member in body.named_children:
            if member.type == "type_item":
                name, count = text_of(member.child_by_field_name("name")), len(walk.facts.uses)
                value = walk.locals[f"Self::{name}"] = walk.field(member, "type")
                walk.forget_uses(count)  # they belong to the member
                trait = walk.custom(Custom.WITH, name, trait, value)
        return trait

    def declare(self, kind: Kind, node: Node) -> Declaration:
        """Declare an item that may be a member of a trait or of an `impl`."""
        walk, impl = self.walk, self._impl
        item = walk.items.declare(kind, node, owner=impl and impl.owner, is_member=self.in_members)
        # Other files may call a `pub(crate)` method through another `cfg` variant of its type.
        if self.in_members and (impl is None or impl.trait_name or Flag.HIDDEN not in item.flags):
            item.traits = tuple([trait for trait in item.traits if trait is not Trait.PRIVATE])
        if not self.in_members or kind is Kind.ALIAS:
            return item
        if impl is None:
            item.labels = (trait_member_label(item.name),)
            return item
        if impl.type_name:
            item.labels = (member_label(impl.type_name, item.name),)
        noted = walk.add(Op.TUPLE, impl.trait_name, (impl.target, impl.trait))
        walk.facts.notes[header(item.id)] = noted
        if impl.trait and kind is Kind.METHOD:
            item.bases = (walk.member(impl.trait, item.name + METHOD),)
        return item

    def on_function_item(self, node: Node) -> None:
        walk, attributes, body = self.walk, self.walk.attributes, node.child_by_field_name("body")
        function = self.declare(Kind.METHOD if self.in_members else Kind.FUNCTION, node)
        outer_variables = self._impl.variables if self._impl else ()
        if marks_a_test(attributes):
            function.traits += (Trait.TEST,)
        is_exported = "extern " in function.signature.partition("fn ")[0]
        if function.name == "main" or function.name[0] == "_" or is_exported or active(attributes):
            function.traits += (Trait.ENTRY,)
        if body is None:
            function.traits += (Trait.ABSTRACT,)
        with walk.items.inside(function), self.outside():
            for attribute in active(attributes):
                self._annotate(function, attribute)
            variables = walk.types.generics(node)
            parameters = self._parameters(function, node)
            result = walk.scope.result = walk.field(node, "return_type")
            if function.kind is Kind.METHOD and Flag.TAKES_SELF not in function.flags:
                function.traits += (Trait.STATIC,)
            given = walk.visit(body)
            if _GIVES_ROUTES.search(function.signature):  # frameworks must know which router
                result = walk.initialised(result, given)
            function.type = walk.function(result, parameters, (*variables, *outer_variables))

    on_function_signature_item = on_function_item

    def _annotate(self, function: Declaration, attribute: Node) -> None:
        """Of an attribute's arguments, frameworks read only the strings."""
        walk = self.walk
        tokens = children(attribute.child_by_field_name("arguments"))
        strings = [walk.visit(token) for token in tokens if token.type == "string_literal"]
        if strings:
            named = walk.paths.path(attribute.named_children[0])
            walk.annotate(function, walk.call(named, *strings), attribute)

    def _parameters(self, function: Declaration, node: Node) -> list[tuple[str, Ref]]:
        walk = self.walk
        parameters: list[tuple[str, Ref]] = []
        for parameter in children(node.child_by_field_name("parameters")):
            pattern = parameter.child_by_field_name("pattern")
            if parameter.type == "self_parameter" or text_of(pattern) == "self":
                function.flags += (Flag.TAKES_SELF,)
                own = walk.locals.get("Self" + TYPE, UNKNOWN)
                walk.locals["self"] = walk.field(parameter, "type") or own
            elif parameter.type == "parameter":
                value = walk.field(parameter, "type")
                held = walk.argument(function, len(parameters), "", value)
                walk.patterns.bind(pattern, held)
                parameters.append((Arity.REQUIRED, value))
        return parameters

    def on_closure_expression(self, node: Node) -> Ref:
        walk, expected = self.walk, self.walk.take_expected()
        parameters: list[tuple[str, Ref]] = []
        listed = node.child_by_field_name("parameters")
        with walk.inside():
            for parameter in listed.children if listed else ():
                if parameter.type in ("|", ",") or parameter.is_extra:
                    continue
                value, pattern = walk.parameter(expected, len(parameters)), parameter
                if parameter.type == "parameter":
                    value = walk.field(parameter, "type")
                    pattern = parameter.child_by_field_name("pattern") or parameter
                walk.patterns.bind(pattern, walk.argument(node, len(parameters), "", value))
                parameters.append((Arity.REQUIRED, value))
            written, given = walk.field(node, "return_type"), walk.field(node, "body")
        return walk.anonymous(node, walk.function(written or given, parameters))
