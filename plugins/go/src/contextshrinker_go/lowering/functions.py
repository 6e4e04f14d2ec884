"""Go's functions, methods and closures."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import tree_sitter_go
from tree_sitter import Node

from contextshrinker.core import (
    Arity,
    Declaration,
    Kind,
    Op,
    Ref,
    Role,
    Trait,
    children,
    first,
    text_of,
)
from contextshrinker_go.lowering.types import base_name
from contextshrinker_go.terms import receiving

if TYPE_CHECKING:
    from contextshrinker_go.lowering.file import GoFile

_TEST = re.compile(r"(?!TestMain$)(Test|Benchmark|Example|Fuzz)([^a-z]\w*)?")
_STARTED = re.compile(rf"main|init|_|TestMain|{_TEST.pattern}")
# The standard library calls these through its own interfaces.
_STANDARD_METHODS = re.compile(
    r"(Go)?String|Error|Unwrap|Is|As|Format|Len|Less|Swap|Push|Pop|ServeHTTP|RoundTrip|Scan|Value"
    r"|(Unm|M)arshal\w+|Read(At|From)?|Write(At|To|Header)?|Seek|Flush|Close"
)
_DIRECTIVE_REACH = 200  # how many bytes above a function its `//export` is looked for


class Functions:
    def __init__(self, walk: GoFile) -> None:
        self.walk = walk

    def on_function_declaration(self, node: Node) -> None:
        walk = self.walk
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        receiver = first(node.child_by_field_name("receiver"))
        owner, variables = base_name(receiver and receiver.child_by_field_name("type"))
        kind = Kind.METHOD if owner else Kind.FUNCTION
        traits = walk.traits(name) + self._roles(node, text_of(name), kind)
        function = walk.declare(kind, name, node, body, traits=traits, owner=text_of(owner))
        with walk.inside(function):
            if receiver and owner:
                walk.types.receiver_parameters(owner, variables)
                own_variables = self._method_type_parameters(node, name)
                function.flags = tuple(walk.types.pointer_flags(node))
                this = walk.unary(Op.THIS, walk.use(Role.MENTION, walk.name(text_of(owner)), owner))
                bound = {text_of(receiver.child_by_field_name("name")): this}
            else:
                own_variables = walk.types.parameters(node.child_by_field_name("type_parameters"))
                bound = {}
            function.type = self._lower(node, function, own_variables, bound)

    on_method_declaration = on_function_declaration

    def _roles(self, node: Node, name: str, kind: Kind) -> list[Trait]:
        """Whether something other than the repository's code calls a function."""
        file, is_method = self.walk.file, kind is Kind.METHOD
        # The methods of a suite are run by their names too.
        may_be_test = name.startswith("Test") or not is_method
        if may_be_test and file.path.endswith("_test.go") and _TEST.fullmatch(name):
            return [Trait.ENTRY, Trait.TEST]
        above = file.source[max(node.start_byte - _DIRECTIVE_REACH, 0) : node.start_byte]
        is_linked = node.child_by_field_name("body") is None or b"//export " in above
        if is_linked or (_STANDARD_METHODS if is_method else _STARTED).fullmatch(name):
            return [Trait.ENTRY]
        return []

    def _method_type_parameters(self, node: Node, name: Node) -> tuple[Ref, ...]:
        """`prepare` hid them from the grammar. Without the receiver, they read as a function's."""
        walk, listed = self.walk, node.child_by_field_name("parameters")
        if listed is None or walk.file.source[name.end_byte] != ord("["):
            return ()
        keyword = node.start_byte, node.start_byte + len("func ")
        rest = name.start_byte, listed.end_byte
        with walk.embedded(tree_sitter_go.language, keyword, rest) as root:
            function = root.named_children[0]
            return walk.types.parameters(function.child_by_field_name("type_parameters"))

    def on_func_literal(self, node: Node) -> Ref:
        with self.walk.inside():
            return self.walk.anonymous(node, self._lower(node, node, (), {}))

    def on_function_type(self, node: Node) -> Ref:
        return self.signature(node)

    def signature(self, node: Node) -> Ref:
        """The type of a function that has no body."""
        parameters = self._listed(node.child_by_field_name("parameters"), {})
        return self.walk.function(self._result(node, {}), parameters)

    def _lower(
        self,
        node: Node,
        function: Declaration | Node,
        variables: Sequence[Ref],
        bound: dict[str, Ref],
    ) -> Ref:
        """Walk a function in its scope, and give its type."""
        walk = self.walk
        parameters = self._listed(node.child_by_field_name("parameters"), bound, function)
        result = self._result(node, bound)
        walk.locals |= bound.items()  # last, as a parameter may be named like a package
        walk.scope.context = True
        walk.field(node, "body")
        if walk.scope.returns and walk.variables.is_followed(node.child_by_field_name("result")):
            result = walk.initialised(result, walk.either(walk.scope.returns))
        return walk.function(result, parameters, variables)

    def _result(self, node: Node, bound: dict[str, Ref]) -> Ref:
        written = node.child_by_field_name("result")
        if written is not None and written.type != "parameter_list":
            return self.walk.visit(written)
        results = [held for _, held in self._listed(written, bound)]
        if len(results) == 1:
            return results[0]
        return self.walk.add(Op.TUPLE, "", tuple(results))

    def _listed(
        self,
        listed: Node | None,
        bound: dict[str, Ref],
        function: Declaration | Node | None = None,
    ) -> list[tuple[str, Ref]]:
        """The arity and type of each parameter. Their names are added to `bound`."""
        walk, parameters = self.walk, list[tuple[str, Ref]]()
        for parameter in children(listed):
            written = parameter.child_by_field_name("type")
            arity, held = Arity.REQUIRED, walk.visit(written)
            taken = held
            if parameter.type == "variadic_parameter_declaration":
                arity, held = Arity.VARIADIC, walk.builtin("slice", taken)
            for name in [*map(text_of, parameter.children_by_field_name("name"))] or [""]:
                bound[name] = held
                if function and name and written and walk.variables.is_followed(written):
                    bound[name] = walk.argument(function, len(parameters), name, held)
                    if walk.variables.is_foreign(written):
                        self._receive(function, bound[name])
                parameters.append((arity, taken))
        return parameters

    def _receive(self, function: Declaration | Node, argument: Ref) -> None:
        self.walk.variables.received.add(argument)
        if isinstance(function, Declaration) and function.kind is Kind.METHOD:
            function.labels = (receiving(function.name),)
