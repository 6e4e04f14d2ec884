"""Java's written types, statements and expressions.

Methods have names of their own, so they are looked up as `name()`. In `locals`, a type is `:Name`.
A pattern binds its variable in a copy of `locals`, so putting the original back ends its scope.
"""

from collections.abc import Sequence
from functools import cached_property

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Arity,
    Lowering,
    Op,
    ParsedFile,
    Ref,
    children,
    first,
    text_of,
)
from contextshrinker_java.conversions import ARRAY
from contextshrinker_java.inference import Custom

_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})


class JavaBodies(Lowering):
    exits = frozenset(
        {"return_statement", "throw_statement", "break_statement", "continue_statement"}
    )
    class_ref = UNKNOWN  # the class that the walk is inside
    _matched = UNKNOWN  # the value that the patterns of a switch are tried on
    _wanted = UNKNOWN  # the type wanted of that switch
    _negations = 0  # how many patterns so far were under a `!`

    on_line_comment = on_block_comment = on_break_statement = on_continue_statement = Lowering.skip
    on_block = on_for_statement = on_switch_block = Lowering.block
    on_catch_clause = on_constructor_body = Lowering.block
    on_annotated_type = on_update_expression = Lowering.last

    def __init__(self, source: ParsedFile, module: str) -> None:
        super().__init__(source, module)
        self.names: dict[tuple[str, Ref], Ref] = {}  # by name and enclosing class

    def class_name(self, name: str) -> Ref:
        ref = self.names.get(key := (name, self.class_ref))
        if ref is None:
            ref = self.names[key] = self.add(Op.NAME, name, key[1:] if self.class_ref else ())
        return ref

    def primitive(self, name: str) -> Ref:
        return self.add(Op.EXTERNAL, name)

    @cached_property
    def string(self) -> Ref:
        return self.builtin("String")

    def common(self, alternatives: Sequence[Ref]) -> Ref:
        distinct = tuple(dict.fromkeys(alternatives))
        return (
            self.add(Op.CUSTOM, Custom.COMMON, distinct) if distinct[1:] else self.either(distinct)
        )

    # Written types

    def on_integral_type(self, node: Node) -> Ref:
        return self.primitive(text_of(node))

    on_floating_point_type = on_boolean_type = on_void_type = on_integral_type

    def type_name(self, node: Node) -> tuple[Ref, Node]:
        """What a type's name stands for, and where its last part is."""
        if not node.child_count:
            name = text_of(node)
            return self.locals.get(f":{name}") or self.class_name(name), node
        parts = children(node)
        if node.type == "generic_type":
            return self.type_name(parts[0])
        if node.type == "annotated_type":
            return self.type_name(parts[-1])
        return self.member(self.read(*self.type_name(parts[0])), text_of(parts[-1])), parts[-1]

    def type_arguments(self, node: Node) -> list[Ref]:
        arguments = self.each(node.named_children[-1]) if node.type == "generic_type" else []
        while arguments and not arguments[-1]:  # a `?` that is left out takes the declared bound
            arguments.pop()
        return arguments

    def on_type_identifier(self, node: Node) -> Ref:
        name = text_of(node)
        if name == "var":
            return UNKNOWN
        ref = self.locals.get(f":{name}")
        if ref and self.table[ref][0] == Op.TYPE_VARIABLE:
            return ref
        return self.add(Op.INSTANCE, "", (self.read(ref or self.class_name(name), node),))

    def on_generic_type(self, node: Node) -> Ref:
        return self.instance(self.read(*self.type_name(node)), *self.type_arguments(node))

    on_scoped_type_identifier = on_generic_type

    def on_wildcard(self, node: Node) -> Ref:
        """It stands for its bound, wrapped so that it can be told from that very type."""
        return self.unary(Op.EITHER, self.last(node))

    def on_type_bound(self, node: Node) -> Ref:
        return self.both(self.each(node))

    def on_catch_type(self, node: Node) -> Ref:
        types = self.each(node)
        return (
            types[0]
            if len(types) == 1
            else self.both([self.common(types), self.builtin("Exception")])
        )

    def on_array_type(self, node: Node) -> Ref:
        return self.array(self.field(node, "element"), node)

    def array(self, element: Ref, holder: Node) -> Ref:
        """`element` with the brackets that `holder` has."""
        for brackets in holder.children_by_field_name("dimensions"):
            for _ in range(
                1 if brackets.type == "dimensions_expr" else text_of(brackets).count("[")
            ):
                element = self.builtin(ARRAY, element)
        return element

    # Statements

    def on_local_variable_declaration(self, node: Node) -> None:
        written = self.field(node, "type")
        for each in node.children_by_field_name("declarator"):
            self._bind(each, written)

    def _bind(self, node: Node, written: Ref) -> Ref:
        held, before = self.array(written, node), self.locals
        value = node.child_by_field_name("value")
        given = self.expecting(value, held) if value else UNKNOWN
        self.locals = before
        before[text_of(node.child_by_field_name("name"))] = held or given
        return held

    def on_try_with_resources_statement(self, node: Node) -> None:
        outer, self.locals = self.locals, self.locals.copy()
        for part in node.named_children:
            self.visit(part)
            if part.type == "block":
                self.locals = outer

    def on_resource(self, node: Node) -> Ref:
        written = node.child_by_field_name("type")
        return self._bind(node, self.visit(written)) if written else self.last(node)

    def on_catch_formal_parameter(self, node: Node) -> None:
        self._bind(
            node, self.visit(next((c for c in node.named_children if c.type == "catch_type"), None))
        )

    def on_enhanced_for_statement(self, node: Node) -> None:
        element = self.invoke(self.invoke(self.field(node, "value"), "iterator()"), "next()")
        held = self.array(self.field(node, "type"), node) or element
        self.assuming(
            {text_of(node.child_by_field_name("name")): held}, node.child_by_field_name("body")
        )

    def on_return_statement(self, node: Node) -> None:
        self.scope.returns.append(self.expecting(first(node), self.scope.result))

    def on_labeled_statement(self, node: Node) -> None:
        self.visit(node.named_children[-1])

    def on_expression_statement(self, node: Node) -> None:
        before = self.locals
        self.visit(node.child(0))
        self.locals = before

    def parameters(self, listed: Node | None) -> list[tuple[str, Ref]]:
        found = []
        for each in children(listed):
            if each.type == "formal_parameter":
                found.append((Arity.REQUIRED, self._bind(each, self.field(each, "type"))))
            elif each.type == "spread_parameter":
                written = self.visit(parameter_type(each))
                self._bind(each.named_children[-1], self.builtin(ARRAY, written))
                found.append((Arity.VARIADIC, written))
        return found

    # Patterns

    def on_if_statement(self, node: Node) -> None:
        before, negations = self.locals, self._negations
        self.field(node, "condition")
        matched, otherwise = self.locals, node.child_by_field_name("alternative")
        is_negated = self._negations != negations
        self.field(node, "consequence")
        self.locals = matched if is_negated else before
        self.visit(otherwise)
        if matched is not before:
            failed = node.child_by_field_name("consequence") if is_negated else otherwise
            self.locals = matched if failed and (is_negated or self.leaves(failed)) else before

    def on_instanceof_expression(self, node: Node) -> Ref:
        matched, written = self.field(node, "left"), self.field(node, "right")
        if name := node.child_by_field_name("name"):
            self.locals = self.locals | {text_of(name): written}
        elif pattern := node.child_by_field_name("pattern"):
            self._match(pattern, matched)
        return self.primitive("boolean")

    def on_pattern(self, node: Node) -> None:
        self._match(children(node)[0], self._matched)

    def _match(self, pattern: Node, matched: Ref) -> None:
        *head, tail = children(pattern)
        if pattern.type != "record_pattern":
            written = self.visit(head[-1]) if head else UNKNOWN
            self.locals = self.locals | {text_of(tail): written or matched}
            return
        at = head[0].named_children[0] if head[0].type == "generic_type" else head[0]
        outermost, *inner = text_of(at).split("$")  # as `prepare` spells a qualified name
        named = self.locals.get(f":{outermost}") or self.class_name(outermost)
        for name in inner:
            named = self.member(named, name)
        self.read(named, at)
        if arguments := self.type_arguments(head[0]):
            matched = self.instance(named, *arguments)
        for index, each in enumerate(children(tail)):
            operands = (named, matched, self.add(Op.LITERAL, str(index)))
            self._match(each, self.add(Op.CUSTOM, Custom.COMPONENT, operands))

    def on_switch_expression(self, node: Node) -> Ref:
        outer = self._wanted, self._matched, self.scope.yields
        self._wanted, self._matched = self.take_expected(), self.field(node, "condition")
        results = self.scope.yields = []
        self.field(node, "body")
        self._wanted, self._matched, self.scope.yields = outer
        return self.common(results)

    def on_switch_block_statement_group(self, node: Node) -> None:
        before = self.locals
        self.each(node)
        self.locals = before

    def on_switch_rule(self, node: Node) -> None:
        before = self.locals
        for part in node.named_children:
            if part.type == "expression_statement":
                self.on_yield_statement(part)
            else:
                self.visit(part)
        self.locals = before

    def on_yield_statement(self, node: Node) -> None:
        self.scope.yields.append(self.expecting(first(node), self._wanted))

    # Expressions

    def on_null_literal(self, node: Node) -> Ref:
        return NULL

    def on_string_literal(self, node: Node) -> Ref:
        return self.string

    def on_true(self, node: Node) -> Ref:
        return self.primitive("boolean")

    on_false = on_true

    def on_character_literal(self, node: Node) -> Ref:
        return self.primitive("char")

    def on_decimal_integer_literal(self, node: Node) -> Ref:
        return self.primitive("long" if text_of(node)[-1] in "lL" else "int")

    on_hex_integer_literal = on_octal_integer_literal = on_binary_integer_literal = (
        on_decimal_integer_literal
    )

    def on_decimal_floating_point_literal(self, node: Node) -> Ref:
        return self.primitive("float" if text_of(node)[-1] in "fF" else "double")

    on_hex_floating_point_literal = on_decimal_floating_point_literal

    def on_class_literal(self, node: Node) -> Ref:
        return self.builtin("Class", self.last(node))

    def on_this(self, node: Node) -> Ref:
        return self.unary(Op.THIS, self.class_ref)

    def on_super(self, node: Node) -> Ref:
        return self.unary(Op.SUPER, self.class_ref)

    def on_identifier(self, node: Node) -> Ref:
        name = text_of(node)
        ref = self.locals.get(name)
        return (
            self.read(self.locals.get(f":{name}") or self.class_name(name), node)
            if ref is None
            else ref
        )

    def on_field_access(self, node: Node) -> Ref:
        parts = node.named_children
        owner, name = self.visit(parts[0]), parts[-1]
        if name.type == "this":
            return self.unary(Op.THIS, owner)
        return self.read(self.member(owner, text_of(name)), name)

    def on_array_creation_expression(self, node: Node) -> Ref:
        made = self.array(self.field(node, "type"), node)
        for each in node.named_children[1:]:
            self.expecting(each, made)
        return made

    def on_array_initializer(self, node: Node) -> None:
        element = self.invoke(self.take_expected(), "$at()")
        for each in node.named_children:
            self.expecting(each, element)

    def on_array_access(self, node: Node) -> Ref:
        return self.invoke(self.each(node)[0], "$at()")

    def on_cast_expression(self, node: Node) -> Ref:
        written = self.both([self.visit(each) for each in node.children_by_field_name("type")])
        self.expecting(node.child_by_field_name("value"), written)
        return written

    def on_assignment_expression(self, node: Node) -> Ref:
        target = self.field(node, "left")
        self.expecting(node.child_by_field_name("right"), target)
        return target

    def on_parenthesized_expression(self, node: Node) -> Ref:
        return self.expecting(first(node), self.take_expected())

    def on_ternary_expression(self, node: Node) -> Ref:
        expected, before, negations = self.take_expected(), self.locals, self._negations
        condition, *branches = children(node)
        self.visit(condition)
        scopes = (self.locals, before) if self._negations == negations else (before, self.locals)
        results = []
        for scope, branch in zip(scopes, branches, strict=True):
            self.locals = scope
            results.append(self.expecting(branch, expected))
        self.locals = before
        return self.common(results)

    def on_unary_expression(self, node: Node) -> Ref:
        before = self.locals
        operand = self.last(node)
        self._negations += self.locals is not before
        is_not = node.children[0].type == "!"
        return self.primitive("boolean") if is_not else self._arithmetic(operand)

    def _arithmetic(self, *operands: Ref) -> Ref:
        return self.add(Op.CUSTOM, Custom.ARITHMETIC, operands)

    def on_binary_expression(self, node: Node) -> Ref:
        sides = (self.field(node, "left"), self.field(node, "right"))
        operator = (node.child_by_field_name("operator") or node).type
        if operator in _COMPARISONS:
            return self.primitive("boolean")
        if self.string in sides:
            return self.string
        return self._arithmetic(*sides[: 1 if operator[0] in "<>" else 2])


def parameter_type(node: Node) -> Node | None:
    return node.child_by_field_name("type") or next(
        c for c in children(node) if c.type != "modifiers"
    )
