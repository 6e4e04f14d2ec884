"""C#'s names, members, calls and constructions. A use holds the whole call, for its overloads."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Arity, Op, Ref, Role, children, text_of
from contextshrinker_csharp.lowering.functions import lambda_parameters
from contextshrinker_csharp.lowering.types import name_of
from contextshrinker_csharp.terms import CALLABLE_MARK, INDEXER, TYPE_MARK, Custom

if TYPE_CHECKING:
    from contextshrinker_csharp.lowering.file import CSharpFile

_FUNCTIONS = frozenset({"lambda_expression", "anonymous_method_expression"})
_UNTYPED = frozenset({"implicit_object_creation_expression", "collection_expression"})
TARGETED = frozenset(
    {*_FUNCTIONS, *_UNTYPED, "argument", "initializer_expression", "parenthesized_expression"}
    | {"conditional_expression", "switch_expression", "binary_expression", "declaration_expression"}
)
"""The nodes whose meaning may depend on the type that is wanted of them."""


class Calls:
    def __init__(self, walk: CSharpFile) -> None:
        self.walk = walk
        self._tested: Ref = UNKNOWN  # the `a` of `a?.b`
        self._unnamed: set[int] = set()  # named arguments that stand before a positional one

    def this(self) -> Ref:
        return self.walk.unary(Op.THIS, self.walk.scope.enclosing_type)

    def on_identifier(self, node: Node) -> Ref:
        walk, name = self.walk, name_of(node)
        for key in (name, name + TYPE_MARK):
            if key in walk.locals:
                return walk.locals[key]
        if name == "_":
            return UNKNOWN
        return walk.read(walk.locals.get(name + CALLABLE_MARK) or walk.types.lookup(name), node)

    def on_generic_name(self, node: Node, owner: Ref | None = None) -> Ref:
        walk = self.walk
        named, at, arguments = walk.types.named(node, owner)
        return walk.unary(Op.CLASS_OF, walk.instance(walk.read(named, at), *arguments))

    on_qualified_name = on_generic_name

    def on_alias_qualified_name(self, node: Node) -> Ref:
        return self.walk.types.named(node)[0]

    def value(self, node: Node | None, expected: Ref = UNKNOWN) -> Ref:
        """An expression, which may be one of the keywords that the grammar leaves unnamed."""
        kind = node and node.type
        if kind == "this":
            return self.this()
        if kind == "base":
            return self.walk.unary(Op.SUPER, self.walk.scope.enclosing_type)
        return self.walk.expecting(node, expected)

    def _owner(self, access: Node) -> Ref:
        if access.type.endswith("binding_expression"):
            return self._tested
        walk, written = self.walk, access.children[0]
        name = name_of(written) if written.type == "identifier" else ""
        if not name[:1].isupper() or name in walk.locals or name + TYPE_MARK in walk.locals:
            return self.value(written)
        # It may name both a property and that property's type, as in `Colour.Red`.
        owner, member = walk.types.lookup(name), name_of(access.children[-1])
        walk.read(
            walk.add(Op.CUSTOM, Custom.QUALIFIER, (owner, walk.member(owner, member))), written
        )
        return owner

    def on_member_access_expression(self, node: Node) -> Ref:
        owner, name = self._owner(node), children(node)[-1]
        if name.type == "generic_name":
            return self.on_generic_name(name, owner)
        return self.walk.read(self.walk.member(owner, name_of(name)), name)

    on_member_binding_expression = on_member_access_expression

    def on_conditional_access_expression(self, node: Node) -> Ref:
        self._tested = self.value(node.child_by_field_name("condition"))
        return self.walk.visit(children(node)[-1])

    def on_element_access_expression(self, node: Node) -> Ref:
        walk, owner = self.walk, self._owner(node)
        listed = node.child_by_field_name("subscript") or node
        if any(index.children[-1].type == "range_expression" for index in children(listed)):
            walk.each(listed)
            return owner  # a slice
        indexer = owner and walk.member(owner, INDEXER + CALLABLE_MARK)
        return walk.use(Role.CALL, walk.arguments(Op.CALL, indexer, children(listed)), listed)

    on_element_binding_expression = on_element_access_expression

    def on_invocation_expression(self, node: Node) -> Ref:
        walk, function, listed = self.walk, node.children[0], node.child_by_field_name("arguments")
        kind = function.type
        if kind == "identifier" and text_of(function) == "nameof":
            walk.each(listed)
            return walk.string(text_of(listed)[1:-1].rpartition(".")[2], walk.builtin("String"))
        owner, name = None, function
        if kind in ("member_access_expression", "member_binding_expression"):
            owner, name = self._owner(function), children(function)[-1]
        type_arguments = []
        if name.type == "generic_name":
            name, written = children(name)
            type_arguments = [walk.types.written(argument) for argument in children(written)]
        if name.type != "identifier" or (owner is None and name_of(name) in walk.locals):
            return walk.arguments(Op.CALL, walk.visit(function), children(listed))
        marked = name_of(name) + CALLABLE_MARK
        callee = (owner is None and walk.locals.get(marked)) or walk.types.lookup(marked, owner)
        if owner or type_arguments:
            callee = walk.add(Op.CUSTOM, Custom.METHOD, (callee, owner or 0, *type_arguments))
        return self.record(Op.CALL, callee, listed, name)

    def record(self, op: int, callee: Ref, listed: Node | None, at: Node) -> Ref:
        walk, arguments = self.walk, children(listed)
        named = [argument.child_by_field_name("name") is not None for argument in arguments]
        if any(named) and not all(named):
            last_positional = len(named) - 1 - named[::-1].index(False)
            self._unnamed.update([argument.id for argument in arguments[:last_positional]])
        return walk.call_site(walk.use(Role.CALL, walk.arguments(op, callee, arguments), at), at)

    def on_argument(self, node: Node) -> Ref:
        return self._named(node, self.value(node.children[-1], self.walk.take_expected()))

    def _named(self, argument: Node, value: Ref) -> Ref:
        name = argument.child_by_field_name("name")
        if name is None or argument.id in self._unnamed:
            return value
        return self.walk.named(name_of(name), value)

    def placeholder(self, argument: Node) -> Ref | None:
        """What is known of an argument before its target is. None if it need not wait for that."""
        value = argument.children[-1]
        if value.type in _FUNCTIONS:
            parameters = [(Arity.REQUIRED, UNKNOWN)] * len(lambda_parameters(value))
            return self._named(argument, self.walk.function(UNKNOWN, parameters))
        is_implicit = value.type == "declaration_expression" and text_of(value).startswith("var ")
        if value.type in _UNTYPED or is_implicit:
            return self._named(argument, UNKNOWN)
        return None

    def on_object_creation_expression(self, node: Node) -> Ref:
        walk, written = self.walk, children(node)[0]
        if variable := walk.locals.get(text_of(written) + TYPE_MARK):
            return self._initialised(variable, node)
        named, at, arguments = walk.types.named(written)
        made = walk.instance(named, *arguments)
        callee = walk.add(Op.APPLY, "", (named, *arguments)) if arguments else named
        call = self.record(Op.NEW, callee, node.child_by_field_name("arguments"), at)
        return self._initialised(walk.initialised(made, call), node)

    def on_implicit_object_creation_expression(self, node: Node) -> Ref:
        walk, made = self.walk, self.walk.take_expected()
        self.record(Op.NEW, walk.unary(Op.CLASS_OF, made), children(node)[0], node)
        return self._initialised(made, node)

    def _initialised(self, made: Ref, node: Node) -> Ref:
        if (last := children(node)[-1]).type == "initializer_expression":
            self.walk.expecting(last, self.walk.plain(made))
        return made

    def on_initializer_expression(self, node: Node) -> Ref:
        """The braces of an object, a collection or an array."""
        walk, made = self.walk, self.walk.take_expected()
        for item in children(node):
            if item.type != "assignment_expression":
                walk.expecting(item, walk.statements.element(made))
                continue
            target, value = item.children[0], item.children[-1]
            self._tested = made
            if target.type == "identifier":
                wanted = walk.use(Role.WRITE, walk.member(made, name_of(target)), target)
            else:
                wanted = walk.visit(target)
            walk.expecting(value, wanted)
        return made

    def on_with_expression(self, node: Node) -> Ref:
        walk, copied = self.walk, self.value(node.children[0])
        for change in node.named_children:
            if change.type == "with_initializer":
                name, value = change.children[0], change.children[-1]
                walk.expecting(
                    value, walk.use(Role.WRITE, walk.member(copied, name_of(name)), name)
                )
        return copied
