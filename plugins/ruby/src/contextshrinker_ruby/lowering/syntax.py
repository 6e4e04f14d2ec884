"""Reads literals and the parts of a call, without walking them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from contextshrinker.core import HOLE, children, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

CONSTANTS = ("constant", "scope_resolution")
_QUOTED = ("string", "delimited_symbol", "bare_symbol", "bare_string")


def literal(node: Node | None) -> str:
    """The text of a symbol or a string, with `HOLE` for an interpolation. Else it is empty."""
    if node is None:
        return ""
    if node.type in ("simple_symbol", "hash_key_symbol"):
        return text_of(node).removeprefix(":")
    parts = children(node) if node.type in _QUOTED else []
    return "".join([HOLE if part.type == "interpolation" else text_of(part) for part in parts])


def literals(node: Node | None) -> list[str]:
    """The texts of a list's items, or of a lone one."""
    is_list = node is not None and node.type in ("array", "symbol_array", "string_array")
    return list(filter(None, map(literal, children(node) if is_list else [node])))


class Message:
    """A call as it is written."""

    __slots__ = ("arguments", "at", "block", "name", "node", "receiver")

    def __init__(self, node: Node) -> None:
        method = node.child_by_field_name("method")
        self.node = node
        self.at = method or node
        self.name = text_of(method) or "call"  # `handler.()`
        self.receiver = node.child_by_field_name("receiver")
        self.arguments = children(node.child_by_field_name("arguments"))
        self.block = node.child_by_field_name("block")

    @property
    def first(self) -> Node | None:
        return self.arguments[0] if self.arguments else None

    @property
    def names(self) -> list[tuple[str, Node]]:
        """The arguments that are plain symbols or strings."""
        named = [(literal(argument), argument) for argument in self.arguments]
        return [(name, at) for name, at in named if name and HOLE not in name]

    @property
    def options(self) -> dict[str, Node | None]:
        pairs = [argument for argument in self.arguments if argument.type == "pair"]
        return {
            literal(pair.child_by_field_name("key")): pair.child_by_field_name("value")
            for pair in pairs
        }

    def option(self, name: str) -> str:
        return literal(self.options.get(name))
