"""Reads a path that is computed from `__file__`, with pathlib or with `os.path`."""

import posixpath

from tree_sitter import Node

from contextshrinker.core import children, first, text_of
from contextshrinker_python.lowering.syntax import last_name, string_value

_JOINING = {"Path", "PurePath", "join", "str", "fspath", "abspath", "realpath", "normpath"}
_MAX_NODES = 100  # which also ends `a = a / "b"`
_METHODS = {"joinpath", "resolve", "absolute", "as_posix"}


class PathReader:
    """A relative path is taken to start at the root of the workspace, where programs are run."""

    def __init__(self, file: str, module: Node) -> None:
        self._file = file
        self._budget = 0
        self._variables: dict[str, Node | None] = {}
        for statement in children(module):
            assignment = first(statement)
            if assignment is not None and assignment.type == "assignment":
                name = text_of(assignment.child_by_field_name("left"))
                self._variables.setdefault(name, assignment.child_by_field_name("right"))

    def read(self, node: Node) -> str | None:
        """The path from the root of the workspace, which is `.`. None if that cannot be told."""
        self._budget = _MAX_NODES
        steps = self._steps(node)
        if not steps or None in steps:
            return None
        return posixpath.normpath("/".join(filter(None, steps)))

    def _steps(self, node: Node | None) -> list[str | None]:
        self._budget -= 1
        if node is None or self._budget < 0:
            return [None]
        parts, name = children(node), last_name(node)
        match node.type:
            case "string" if not any(part.type == "interpolation" for part in parts):
                return [string_value(node)]
            case "identifier" if name == "__file__":
                return [self._file]
            case "identifier":
                return self._steps(self._variables.get(name))
            case "binary_operator" | "parenthesized_expression":
                return self._all_steps(parts)
            case "attribute" if name == "parent":
                return [*self._steps(parts[0]), ".."]
            case "attribute" if name == "pardir":
                return [".."]
            case "subscript" if name == "parents" and (levels := text_of(parts[-1])).isdecimal():
                return self._steps(first(parts[0])) + [".."] * (int(levels[:2]) + 1)
            case "call" if name == "dirname":
                return [*self._all_steps(children(parts[-1])), ".."]
            case "call" if name in _JOINING:
                return self._all_steps(children(parts[-1]))
            case "call" if name in _METHODS:
                return self._steps(first(parts[0])) + self._all_steps(children(parts[-1]))
        return [None]

    def _all_steps(self, nodes: list[Node]) -> list[str | None]:
        return [step for node in nodes for step in self._steps(node)]
