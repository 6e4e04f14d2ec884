"""Functions, their prototypes, lambdas, and the tests that macros such as `TEST` define."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Arity,
    Declaration,
    Kind,
    Ref,
    Role,
    Trait,
    children,
    first,
    text_of,
)
from contextshrinker_cpp.lowering.names import last_name, spelt, steps
from contextshrinker_cpp.lowering.types import Declarator
from contextshrinker_cpp.terms import (
    TYPE,
    Custom,
    Flag,
    Passing,
    is_header,
    outside_label,
    qualifier_note,
)

if TYPE_CHECKING:
    from contextshrinker_cpp.lowering.file import CppFile

_SPECIFIERS = frozenset(
    {"storage_class_specifier", "type_qualifier", "explicit_function_specifier", "virtual"}
    | {"virtual_specifier"}
)
_MACRO_HEAD = re.compile(rb"([A-Z][A-Z0-9_]+)\s*\(((?:[^()\"]|\"[^\"]*\"|\([^()]*\))*)\)\s*$")
_BARE_HEAD = re.compile(rb"\n([A-Z][A-Z0-9_]+)\s*$")
_PURE = re.compile(rb"[^{=]*=\s*0\s*;")
_RUNS_A_TEST = re.compile(r"TEST|SCENARIO")
_HAS_A_FIXTURE = re.compile(r"TEST_[FP]$|TYPED_TEST|TEST_CASE_METHOD|TEST_CASE_FIXTURE")
_ARITIES = {
    "optional_parameter_declaration": Arity.OPTIONAL,
    "variadic_parameter_declaration": Arity.VARIADIC,
}
_ENTRIES = ("main", "wmain", "WinMain", "DllMain")
_KEYWORDS = frozenset({"if", "for", "while", "switch"})


def specifiers(node: Node) -> set[str]:
    return {text_of(child) for child in node.children if child.type in _SPECIFIERS}


class Functions:
    def __init__(self, walk: CppFile) -> None:
        self.walk = walk

    def on_function_definition(self, node: Node) -> None:
        walk, body = self.walk, node.child_by_field_name("body")
        written, outer = node.child_by_field_name("type"), node.child_by_field_name("declarator")
        head = body and _MACRO_HEAD.match(walk.file.source, node.start_byte, body.start_byte)
        if walk.place.in_body:  # a macro that stands for the head of a loop
            walk.visit(body)
        elif head and body and not walk.place.in_class:
            self._made_by_macro(node, body, head[1].decode(), head[2].decode())
        else:
            declarator = walk.types.declarator(outer, UNKNOWN)
            if declarator.name and spelt(last_name(declarator.name)) not in _KEYWORDS:
                self.declare(node, declarator, written)
            else:
                with walk.at(walk.place._replace(in_body=True)):
                    walk.visit(body)

    def declare(self, node: Node, declarator: Declarator, written: Node | None = None) -> None:
        """A definition's `written` result is visited here, so that its uses are the function's."""
        walk, (name, result, parameters) = self.walk, declarator
        if name is None:
            return
        if last_name(name).type == "operator_cast":
            parameters = last_name(name).child_by_field_name("declarator")
        if parameters is None or (walk.place.in_body and not walk.is_c):
            with walk.at(walk.place._replace(in_body=True)):
                walk.field(node, "body")
            return
        variables, template = walk.types.take_template()
        if self._is_forward(node):
            walk.use(Role.MENTION, walk.names.named(name), last_name(name))
            return
        function = self._symbol(node, name, parameters, template)
        with walk.inside(function):
            if written:
                outer = node.child_by_field_name("declarator")
                result = walk.types.declarator(outer, walk.types.of(written)).type
            is_const = Flag.CONST in function.flags
            place = walk.place._replace(in_class=False, in_body=True, is_const=is_const)
            if qualifier := walk.names.qualifier(name):
                walk.facts.notes[qualifier_note(function.id)] = qualifier
                place = place._replace(qualifier=qualifier, this=walk.instance(qualifier))
            self._join(function, last_name(name))
            with walk.at(place):
                signature = self.parameters(parameters)
                for child in node.named_children:
                    if child.type in ("field_initializer_list", "try_statement"):
                        walk.visit(child)
                walk.field(node, "body")
                result = self._result(parameters, node.child_by_field_name("type"), result)
            function.type = walk.function(result, signature, variables)

    def _is_forward(self, node: Node) -> bool:
        """A static prototype in a source file says only that the definition comes further down."""
        is_static = "static" in specifiers(node) and not self.walk.place.in_class
        has_body = node.type == "function_definition"
        return is_static and not has_body and not is_header(self.walk.file.path)

    def _symbol(self, node: Node, name: Node, parameters: Node, top: Node | None) -> Declaration:
        walk, place, (*scopes, simple) = self.walk, self.walk.place, steps(name)
        words, after = specifiers(node), specifiers(parameters)
        while len(scopes) > 1 and scopes[0].islower():  # by convention a namespace
            del scopes[0]
        owner = ".".join(scopes) or (walk.scope.id if place.in_class else "")
        kind = Kind.METHOD if owner else Kind.FUNCTION
        if owner.rpartition(".")[2].partition("#")[0] == simple:
            kind = Kind.CONSTRUCTOR
        is_internal = not owner and ("static" in words or place.is_anonymous)
        is_pure = _PURE.fullmatch(walk.file.source, parameters.end_byte, node.end_byte) is not None
        is_defined = node.type == "function_definition" and not is_pure
        path = walk.file.path
        is_test = kind is Kind.FUNCTION and is_defined and simple.lower().startswith("test")
        traits = {
            Trait.PRIVATE: is_internal and not is_header(path) and simple.isidentifier(),
            Trait.ENTRY: simple in _ENTRIES or b"__attribute__" in self._head(node, parameters),
            Trait.STATIC: place.in_class and "static" in words,
            Trait.ABSTRACT: not is_defined,
            Trait.PROTOTYPE: not (is_defined or is_pure),
            Trait.TEST: is_test
            and text_of(parameters).endswith(("()", "(void)"))
            and walk.file.language.is_test(path),
        }
        flags = {
            Flag.PROTOTYPE: not is_defined,
            Flag.INTERNAL: is_internal,
            Flag.VIRTUAL: "virtual" in words or bool(after & {"override", "final"}),
            Flag.PURE: is_pure,
            Flag.CONST: "const" in after,
            Flag.EXPLICIT: "explicit" in words,
        }
        initialisers = [c for c in node.named_children if c.type == "field_initializer_list"]
        function = walk.declare(
            kind,
            last_name(name),
            node,
            initialisers[0] if initialisers else node.child_by_field_name("body"),
            traits=[trait for trait, holds in traits.items() if holds],
            owner=owner,
            named=simple,
            head=top,
            top=top,
        )
        function.flags = tuple([flag for flag, holds in flags.items() if holds])
        if scopes:
            function.labels = (outside_label(scopes[-1], simple),)
        elif not owner:
            walk.names.label(function, simple)
        return function

    def _head(self, node: Node, parameters: Node) -> bytes:
        return self.walk.file.source[node.start_byte : parameters.end_byte]

    def _join(self, function: Declaration, name: Node) -> None:
        """A definition refers to its prototypes, and a prototype names its definitions."""
        walk, is_prototype = self.walk, Flag.PROTOTYPE in function.flags
        if is_prototype or not (walk.place.in_class or Flag.INTERNAL in function.flags):
            twins = walk.custom(Custom.TWIN, "", walk.declared(function.id))
            walk.use(Role.MENTION if is_prototype else Role.READ, twins, name)

    def _result(self, declarator: Node | None, written: Node | None, result: Ref) -> Ref:
        for child in declarator.named_children if declarator else ():
            if child.type == "trailing_return_type":
                return self.walk.last(child)
        if written is None or written.type == "placeholder_type_specifier":
            return next(iter(self.walk.scope.returns), UNKNOWN)
        return result

    def parameters(self, declarator: Node | None, binds: bool = True) -> list[tuple[str, Ref]]:
        walk, found = self.walk, []
        listed = declarator.child_by_field_name("parameters") if declarator else None
        outer, walk.locals = walk.locals, walk.locals if binds else walk.locals.copy()
        for node in listed.children if listed else ():
            text = text_of(node)
            if node.type in ("...", "variadic_parameter"):
                found.append((Arity.VARIADIC, walk.named("", UNKNOWN)))
            elif node.type.endswith("parameter_declaration") and text != "void":
                value = walk.named(_passing(text), walk.visit(node))
                found.append((_ARITIES.get(node.type, Arity.REQUIRED), value))
        walk.locals = outer
        return found

    def headless(self, body: Node) -> None:
        """A body that has no head is a function, if a macro stands on the line above it."""
        walk, source = self.walk, self.walk.file.source
        head = _BARE_HEAD.search(source, max(0, body.start_byte - 100), body.start_byte)
        name = head and walk.file.root.descendant_for_byte_range(*head.span(1))
        with walk.at(walk.place._replace(in_class=False, in_body=True)):
            if not (head and name) or text_of(name) != head[1].decode():
                walk.visit(body)
                return
            function = walk.declare(
                Kind.FUNCTION, name, body, body, traits=[Trait.ENTRY], head=name, top=name
            )
            function.flags = (Flag.MACRO,)
            with walk.inside(function):
                walk.visit(body)

    def _made_by_macro(self, node: Node, body: Node, macro: str, arguments: str) -> None:
        """`TEST(Cart, Adds) { ... }` is the function `Cart.Adds`."""
        walk, is_test = self.walk, _RUNS_A_TEST.search(macro) is not None
        titles = re.findall(r'"([^"\n]+)"', arguments)
        words = re.findall(r"\w+", arguments.partition('"')[0])
        words += [title.replace(".", " ") for title in titles[:1]]
        name = words.pop() if words else macro
        function = walk.declare(
            Kind.FUNCTION,
            first(node) or node,
            node,
            body,
            traits=[Trait.ENTRY, Trait.TEST] if is_test else [Trait.ENTRY],
            owner=words[0] if words and is_test else "",
            named=name,
        )
        function.flags = (Flag.MACRO,)
        place = walk.place._replace(in_body=True)
        with walk.inside(function):
            if words and _HAS_A_FIXTURE.search(macro):
                fixture = walk.read(walk.names.plain(words[0] + TYPE), node)
                place = place._replace(qualifier=fixture, this=walk.instance(fixture))
                for method in ("SetUp", "TearDown"):
                    hook = walk.custom(Custom.HOOK, method, place.this)
                    walk.use(Role.READ, hook, node)
            with walk.at(place):
                walk.visit(body)

    def on_lambda_expression(self, node: Node) -> Ref:
        walk, declarator = self.walk, node.child_by_field_name("declarator")
        with walk.inside(), walk.at(walk.place._replace(in_class=False, in_body=True)):
            for capture in children(node.child_by_field_name("captures")):
                value = walk.visit(capture.child_by_field_name("right") or capture)
                if name := capture.child_by_field_name("left"):
                    walk.locals[text_of(name)] = value
            parameters = self.parameters(declarator)
            walk.field(node, "body")
            return walk.function(self._result(declarator, None, UNKNOWN), parameters)


def _passing(parameter: str) -> str:
    written = parameter.partition("=")[0]
    if "&&" in written:
        return Passing.MOVED
    return Passing.CONST if re.search(r"\bconst\b.*[*&\[]", written) else ""
