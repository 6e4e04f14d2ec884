"""Java's modifiers and annotations, which every kind of declaration has."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Declaration, Ref, Role, Trait, children, first, text_of
from contextshrinker_java.terms import method_name

if TYPE_CHECKING:
    from contextshrinker_java.lowering.file import JavaFile

_TRAITS = {
    "private": Trait.PRIVATE,
    "static": Trait.STATIC,
    "abstract": Trait.ABSTRACT,
    "native": Trait.ENTRY,
}
_FOR_THE_COMPILER = frozenset({"Override", "SuppressWarnings"})
# Annotations that only describe a method. With any other, a framework may call it.
_INERT = re.compile(
    r"CanIgnoreReturnValue|CheckForNull|CheckReturnValue|Contract|Deprecated|GuardedBy"
    r"|No[nt][Nn]ull|Nullable|SafeVarargs|SneakyThrows|SuppressWarnings|Synchronized"
)


class Modifiers:
    """What stands before a declaration."""

    def __init__(self, declaration: Node) -> None:
        self.keywords: list[str] = []
        self.annotations: list[Node] = []
        self.head = declaration.child(0) or declaration  # where its signature starts
        if self.head.type == "modifiers":
            listed, self.head = self.head.children, declaration.child(1) or declaration
            keywords = [modifier for modifier in listed if not modifier.is_named]
            self.keywords = [keyword.type for keyword in keywords]
            self.annotations = [node for node in listed if node.is_named and not node.is_extra]
            self.head = next(iter(keywords), self.head)
        self.marks = [text_of(first(node)).rpartition(".")[2] for node in self.annotations]

    @property
    def is_marked(self) -> bool:
        """Whether an annotation may make a framework call or fill the declaration."""
        return not all(map(_INERT.fullmatch, self.marks))

    def traits(self) -> list[Trait]:
        traits = [_TRAITS[keyword] for keyword in self.keywords if keyword in _TRAITS]
        if self.is_marked and Trait.ENTRY not in traits:
            traits.append(Trait.ENTRY)
        return traits


class Annotations:
    def __init__(self, walk: JavaFile) -> None:
        self.walk = walk

    def record(
        self, declaration: Declaration, annotations: list[Node], parameter: str = ""
    ) -> None:
        for node in annotations:
            self.walk.annotate(declaration, self.walk.visit(node), node, parameter)

    def on_annotation(self, node: Node) -> Ref:
        """What it names, or with arguments a call of that. A lone value is not named."""
        walk, name = self.walk, node.named_children[0]
        named = walk.read(*walk.types.named(name))
        if text_of(name) in _FOR_THE_COMPILER:
            return UNKNOWN
        arguments = children(node.child_by_field_name("arguments"))
        if not arguments:
            return named
        return walk.call(named, *[self._argument(named, argument) for argument in arguments])

    on_marker_annotation = on_annotation

    def _argument(self, annotation: Ref, node: Node) -> Ref:
        walk, key = self.walk, node.child_by_field_name("key")
        if key is None:
            return walk.visit(node)
        walk.use(Role.MENTION, walk.member(annotation, method_name(text_of(key))), key)
        return walk.named(text_of(key), walk.field(node, "value"))

    def on_element_value_array_initializer(self, node: Node) -> Ref:
        return self.walk.listing(self.walk.each(node))
