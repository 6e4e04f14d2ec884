"""Python's functions, lambdas and parameters."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    CALLABLE_KINDS,
    UNKNOWN,
    Arity,
    Declaration,
    Kind,
    Locals,
    Op,
    Ref,
    Trait,
    children,
    text_of,
)
from contextshrinker_python.lowering.syntax import (
    docstring,
    is_async,
    last_name,
    name_node,
    parameter_name,
)
from contextshrinker_python.terms import (
    DECORATED,
)

if TYPE_CHECKING:
    from contextshrinker_python.lowering.file import PythonFile

# Decorators that leave it to the program to call the function.
_INERT = {"abstractmethod", "classmethod", "staticmethod", "final", "overload"}
_INERT |= {"asynccontextmanager", "contextmanager", "cache", "lru_cache"}
_IMPLICIT_CLASS_METHODS = {"__new__", "__init_subclass__", "__class_getitem__"}
_ACCESSORS = ("property", "setter", "deleter")


class Functions:
    def __init__(self, walk: PythonFile) -> None:
        self.walk = walk
        self._overloaded: Declaration | None = None  # whose last signature was an overload
        self._in_tests = walk.file.language.is_test(walk.file.path)

    def on_decorated_definition(self, node: Node) -> None:
        walk = self.walk
        *lines, definition = children(node)
        decorators = [line.named_children[0] for line in lines if line.named_child_count]
        applied = [(self._decorator(decorator), decorator) for decorator in decorators]
        if definition.type == "class_definition":
            declaration = walk.classes.define(definition, node, decorators)
        else:
            declaration = self._define(definition, node, decorators)
        if declaration is None:
            return
        for expression, decorator in applied:
            walk.annotate(declaration, expression, decorator)
            self._refer_to_decorator(declaration, expression, decorator)
        if declaration.kind in CALLABLE_KINDS and Trait.ENTRY in declaration.traits and applied:
            made = walk.call(applied[0][0], walk.declared(declaration.id))
            walk.facts.notes[DECORATED + declaration.id] = made

    def _refer_to_decorator(self, decorated: Declaration, expression: Ref, at: Node) -> None:
        """The module calls a decorator once, but its wrapper runs whenever the function does."""
        walk = self.walk
        op, _, operands = walk.table[expression]
        if op == Op.CALL and at.type == "call":
            expression, at = operands[0], at.named_children[0]
        if decorated.kind in CALLABLE_KINDS and last_name(at) not in _INERT:
            with walk.inside(decorated):
                walk.read(expression, name_node(at))

    def _decorator(self, node: Node) -> Ref:
        if last_name(node) in ("setter", "deleter"):
            return UNKNOWN
        return self.walk.visit(node) if node.type == "call" else self.walk.calls.callee(node)

    def on_function_definition(self, node: Node) -> None:
        self._define(node, node, ())

    def _define(self, node: Node, whole: Node, decorators: Sequence[Node]) -> Declaration | None:
        walk, name = self.walk, node.child_by_field_name("name")
        if name is None:
            return None
        marks = {last_name(decorator) for decorator in decorators}
        function = self._declare(name, whole, node, marks)
        if doc := docstring(node.child_by_field_name("body")):
            walk.document(function, doc)
        walk.bind_definition(function)
        walk.defer(partial(self._lower, function, node, marks), walk.closure())
        return function

    def _declare(self, name: Node, whole: Node, node: Node, marks: set[str]) -> Declaration:
        walk, simple, body = self.walk, text_of(name), node.child_by_field_name("body")
        function = self._overloaded
        if function and (function.owner, function.name) == (walk.scope.id, simple):
            walk.extend(function, name, node, body)
        else:
            kind, traits = self._kind(simple, marks), self._traits(simple, marks)
            function = walk.declare(kind, name, whole, body, traits=traits, head=node)
            if not walk.in_function() and marks.isdisjoint(("setter", "deleter")):
                walk.variants.define(simple, function)
        self._overloaded = function if "overload" in marks else None
        return function

    def _kind(self, name: str, marks: set[str]) -> Kind:
        if not self.walk.in_class():
            return Kind.FUNCTION
        if name in ("__init__", "__new__"):
            return Kind.CONSTRUCTOR
        if any(mark.endswith(_ACCESSORS) for mark in marks):
            return Kind.PROPERTY
        return Kind.METHOD

    def _traits(self, name: str, marks: set[str]) -> list[Trait]:
        traits = self.walk.visibility(name)
        if marks - _INERT and Trait.ENTRY not in traits:
            traits.append(Trait.ENTRY)
        if "abstractmethod" in marks:
            traits.append(Trait.ABSTRACT)
        if "setter" in marks:
            traits.append(Trait.SETTER)
        is_collected = self._in_tests and name.startswith("test") and Trait.LOCAL not in traits
        if is_collected and "fixture" not in marks:
            traits.append(Trait.TEST)
        return traits

    # Bodies

    def _lower(self, function: Declaration, node: Node, marks: set[str]) -> None:
        walk = self.walk
        is_method = walk.in_class() and "staticmethod" not in marks
        with walk.inside(function) as scope, walk.deferring():
            walk.update_context(at_top_level=False, closure=None)
            variables = walk.annotations.type_parameters(
                node.child_by_field_name("type_parameters")
            )
            listed = children(node.child_by_field_name("parameters"))
            if is_method and listed and "splat" not in listed[0].type:
                takes_class = "classmethod" in marks or function.name in _IMPLICIT_CLASS_METHODS
                self._bind_receiver(listed.pop(0), takes_class)
            types, result_type = self._written_types(node, listed)
            parameters = self._parameters(function, listed, types)
            scope.result = walk.annotation(result_type)
            walk.field(node, "body")
            signature = walk.function(self._result(node, marks), parameters, variables)
            walk.sign(function, signature, is_overload="overload" in marks)

    def _result(self, node: Node, marks: set[str]) -> Ref:
        walk = self.walk
        result = walk.scope.result or walk.inferred_result()
        if walk.scope.result and len(walk.scope.returns) == 1:
            returned = walk.scope.returns[0]
            if self._interests_frameworks(returned):
                result = walk.initialised(result, returned)
        if "contextmanager" in marks or "asynccontextmanager" in marks:
            return walk.builtin("ContextManager", walk.element(result))
        if is_async(node) and not walk.scope.yields:
            return walk.builtin("Awaitable", result)
        return result

    def _interests_frameworks(self, returned: Ref) -> bool:
        """Whether a value is a text, a list or a new object of an imported class.

        No other is kept beside a written type, as an edit to it would relink the callers.
        """
        walk = self.walk
        op, _, operands = walk.table[returned]
        if op == Op.CALL:
            return walk.imports.full_name(operands[0]).rpartition(".")[2][:1].isupper()
        return op in (Op.STRING, Op.CONCAT, Op.LIST)

    def _bind_receiver(self, node: Node, takes_class: bool) -> None:
        walk, name = self.walk, parameter_name(node)
        receiver = walk.unary(Op.THIS, walk.scope.enclosing_type)
        if takes_class:
            receiver = walk.unary(Op.CLASS_OF, receiver)
        if written := node.child_by_field_name("type"):
            declared = walk.annotation(written)
            type_name = text_of(written).rpartition("[")[2].strip("]\"'")  # T of "type[T]"
            variable = walk.variables.declarations.get(type_name)
            if variable and walk.table[variable.type][0] == Op.TYPE_VARIABLE:
                walk.update_context(self_type=type_name)
            elif declared and not takes_class:  # a mixin says what it is mixed into
                receiver = walk.both([receiver, declared])
        walk.update_context(receiver=name)
        walk.locals[name] = receiver

    def _written_types(
        self, node: Node, listed: list[Node]
    ) -> tuple[list[Node | None], Node | None]:
        """The types of the parameters and of the result, from annotations or a type comment."""
        annotations = self.walk.annotations
        types = [parameter.child_by_field_name("type") for parameter in listed]
        if annotations.has_type_comments:
            comments = (child for child in node.named_children if child.type == "comment")
            if commented := annotations.commented_types(next(comments, None)):
                result = commented.pop()
                for index in range(-min(len(types), len(commented)), 0):
                    types[index] = types[index] or commented[index]
                return types, result
        return types, node.child_by_field_name("return_type")

    def _parameters(
        self,
        function: Declaration,
        listed: list[Node],
        types: list[Node | None],
    ) -> list[tuple[str, Ref]]:
        """Bind the parameters, and give those that can be passed by position."""
        walk = self.walk
        bound: Locals = {}
        positional: list[tuple[str, Ref]] = []
        is_positional = True
        for node, type_node in zip(listed, types, strict=True):
            form = node.type
            if form == "typed_parameter":
                form = node.named_children[0].type
            if form in ("keyword_separator", "dictionary_splat_pattern"):
                is_positional = False
            if form.endswith("separator"):
                continue
            name, default = parameter_name(node), node.child_by_field_name("value")
            written = type_node and walk.annotations.annotating(function, type_node, name)
            held = written = written or UNKNOWN
            arity = Arity.OPTIONAL if default else Arity.REQUIRED
            if form == "list_splat_pattern":
                arity, held = Arity.VARIADIC, walk.builtin("tuple", written)
            elif form == "dictionary_splat_pattern":
                held = walk.builtin("dict", walk.strings.type, written)
            if written:
                walk.variables.written_types[f"{function.id}.{name}"] = held
            bound[name] = walk.argument(function, len(bound), name, held, walk.visit(default))
            if is_positional:
                positional.append((arity, written))
                is_positional = arity != Arity.VARIADIC
        walk.locals |= bound  # last, as defaults see the outer names
        return positional

    def on_lambda(self, node: Node) -> Ref:
        walk, expected = self.walk, self.walk.take_expected()
        listed = children(node.child_by_field_name("parameters"))
        with walk.inside():
            for index, parameter in enumerate(listed):
                walk.field(parameter, "value")
                walk.locals[parameter_name(parameter)] = walk.parameter(expected, index)
            walk.update_context(at_top_level=False)
            result = walk.field(node, "body")
        parameters = [(Arity.OPTIONAL, UNKNOWN) for _ in listed]
        return walk.anonymous(node, walk.function(result, parameters))
