"""Reads a list of formal parameters: of a method, a lambda or a record."""

import re
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from contextshrinker.core import Arity, children, text_of

_NOT_IN_ID = re.compile(r"<.*>|@\w+|\w+\.(?=\w)|\s", re.DOTALL)


class Parameter(NamedTuple):
    node: Node
    name: Node
    written: Node  # its type, or if it is variadic that of one argument
    arity: str
    modifiers: Node | None


def parameters_in(listed: Node | None) -> list[Parameter]:
    parameters = []
    for node in children(listed):
        parts = children(node)
        modifiers = None
        if parts and parts[0].type == "modifiers":
            modifiers = parts.pop(0)
        if len(parts) < 2:
            continue
        if node.type == "formal_parameter":
            parameters.append(Parameter(node, parts[1], parts[0], Arity.REQUIRED, modifiers))
        elif node.type == "spread_parameter":
            name = parts[-1].child_by_field_name("name") or parts[-1]
            parameters.append(Parameter(node, name, parts[0], Arity.VARIADIC, modifiers))
    return parameters


def id_suffix(parameters: list[Parameter]) -> str:
    """The parameter types that tell a method from its overloads: `(int,String[])`."""
    names = []
    for parameter in parameters:
        name = _simple(text_of(parameter.written))
        if parameter.arity == Arity.VARIADIC or parameter.node.child_by_field_name("dimensions"):
            name += "[]"
        names.append(name)
    return f"({','.join(names)})"


@lru_cache(1 << 12)
def _simple(written: str) -> str:
    return _NOT_IN_ID.sub("", written)
