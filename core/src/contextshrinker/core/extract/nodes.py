"""Reads the nodes of a syntax tree, and finds the method that handles each kind."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

    from contextshrinker.core.facts import Ref

Handler = Callable[["Node"], "Ref | None"]


def text_of(node: Node | None) -> str:
    return node.text.decode() if node else ""  # type: ignore[union-attr]


def children(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    found = node.named_children if node else []
    for child in found:
        if child.is_extra:
            return [child for child in found if not child.is_extra]
    return found


def first(node: Node | None) -> Node | None:
    """The first named child that is no comment."""
    for child in node.named_children if node else ():
        if not child.is_extra:
            return child
    return None


def handlers_of(parts: Sequence[object], grammar: Language) -> dict[int, Handler]:
    """The `on_<node type>` methods of some objects, by the number of the node type."""
    return {
        kind: getattr(part, name)
        for part in parts
        for kind, name in _handler_names(type(part), grammar)  # type: ignore[arg-type]
    }


@cache
def _handler_names(part: type, grammar: Language) -> list[tuple[int, str]]:
    kinds = filter(grammar.node_kind_is_named, range(grammar.node_kind_count))
    names = [(kind, f"on_{grammar.node_kind_for_id(kind)}") for kind in kinds]
    return [(kind, name) for kind, name in names if hasattr(part, name)]
