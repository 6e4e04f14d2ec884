"""Python's written types."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import tree_sitter_python
from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Arity,
    Declaration,
    Op,
    Ref,
    children,
    first,
)
from contextshrinker_python.lowering.syntax import (
    last_name,
    parameter_name,
    type_arguments,
)

if TYPE_CHECKING:
    from contextshrinker_python.lowering.file import PythonFile

# Each of these stands for its first argument.
_QUALIFIERS = {"Annotated", "ClassVar", "Final", "InitVar", "NotRequired", "ReadOnly", "Required"}
_QUALIFIERS |= {"Mapped"}
_ANYTHING = {"Any", "object", "Final", "ClassVar", "TypeAlias"}
_ANY_TYPE_COMMENT = re.compile(rb"# *type: *[^ i]")
_TYPE_COMMENT = re.compile(rb"# *type: *(?! |ignore)(?:(\([^#]*\)) *-> *)?([^#]+)(?:#.*)?")


class Annotations:
    def __init__(self, walk: PythonFile) -> None:
        self.walk = walk
        self.has_type_comments = _ANY_TYPE_COMMENT.search(walk.file.source) is not None
        self._metadata: list[tuple[Ref, Node]] = []

    def value(self, node: Node | None) -> Ref:
        """A value of a written type."""
        if node is None:
            return UNKNOWN
        match node.type:
            case "type" | "parenthesized_expression":
                return self.value(first(node))
            case "none":
                return NULL
            case "union_type" | "binary_operator":
                return self.walk.either([self.value(side) for side in children(node)])
            case "string" if node.named_child_count == 3:
                return self.value(self._parsed(*node.named_children[1].byte_range))
            case "generic_type" | "subscript":
                return self._generic(node)
            case "identifier" | "attribute":
                return self._named(node)
        self.walk.visit(node)
        return UNKNOWN

    on_type = value

    def annotating(self, declaration: Declaration, node: Node | None, parameter: str = "") -> Ref:
        """The same, where the metadata of `Annotated[T, ...]` belongs to a declaration."""
        self._metadata.clear()
        value = self.value(node)
        for expression, at in self._metadata:
            self.walk.annotate(declaration, expression, at, parameter)
        return value

    def type_parameters(self, listed: Node | None) -> tuple[Ref, ...]:
        """Bring the variables of `[T, U: Bound]` into scope."""
        if listed is None:
            return ()
        variables = []
        for parameter in children(listed):
            if parameter.named_child_count:
                name, *bound = children(parameter.named_children[0]) or [parameter]
                variables.append((parameter_name(name), next(iter(bound), None), None))
        return self.walk.type_variables(variables)

    def commented_types(self, comment: Node | None) -> list[Node]:
        """The type in `# type: T`, or those of the parameters and result in `# type: (A) -> R`."""
        if comment is None or not (found := _TYPE_COMMENT.fullmatch(comment.text or b"")):
            return []
        start = comment.start_byte
        result = self._parsed(start + found.start(2), start + found.end(2))
        if result is None:
            return []
        if not found[1]:
            return [result]
        parameters = self._parsed(start + found.start(1), start + found.end(1))
        return [*children(parameters), result] if parameters else []

    def _parsed(self, start: int, end: int) -> Node | None:
        with self.walk.embedded(tree_sitter_python.language, (start, end)) as root:
            statement = first(root)
        if root.has_error or statement is None or statement.type != "expression_statement":
            return None
        return first(statement)

    def _named(self, node: Node) -> Ref:
        walk, name = self.walk, last_name(node)
        if name in _ANYTHING:
            return UNKNOWN
        if name in ("Self", walk.context.self_type):
            return walk.unary(Op.THIS, walk.scope.enclosing_type)
        ref = walk.visit(node)
        return ref if walk.table[ref][0] == Op.TYPE_VARIABLE else walk.instance(ref)

    def _generic(self, node: Node) -> Ref:
        walk, nodes = self.walk, type_arguments(node)
        name = walk.imports.original_name(last_name(node))
        if not nodes or name == "Literal":
            return walk.add(Op.EXTERNAL, "literal")
        if name in _QUALIFIERS:
            self._metadata += [(walk.visit(extra), extra) for extra in nodes[1:]]
            return self.value(nodes[0])
        if name == "Callable":
            listed = children(nodes[0]) if nodes[0].type == "list" else []
            parameters = [(Arity.REQUIRED, self.value(parameter)) for parameter in listed]
            return walk.function(self.value(nodes[-1]), parameters)
        arguments = [self.value(argument) for argument in nodes]
        if name in ("Optional", "Union"):
            return walk.either(arguments)
        if name == "Intersection":
            return walk.both(arguments)
        if name in ("Type", "type"):
            return walk.unary(Op.CLASS_OF, arguments[0])
        if name in ("Tuple", "tuple") and nodes[-1].type != "ellipsis":
            return walk.add(Op.TUPLE, "", tuple(arguments))
        return walk.instance(walk.visit(node.named_children[0]), *arguments)
