"""PHP's expressions, and what its tests prove."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Condition,
    Namespace,
    Op,
    Ref,
    Role,
    children,
    first,
    text_of,
)
from contextshrinker_php.lowering.names import FUNCTION, NAMES

if TYPE_CHECKING:
    from contextshrinker_php.lowering.file import PhpFile

_LITERAL_TEXT = frozenset({"string_content", "escape_sequence"})


class Expressions:
    def __init__(self, walk: PhpFile) -> None:
        self.walk = walk

    # Tests

    def condition(self, node: Node) -> Condition:
        walk = self.walk
        if node.type == "parenthesized_expression" and (inner := first(node)):
            return self.condition(inner)
        if node.type == "unary_op_expression" and text_of(node.child(0)) == "!":
            return self.condition(node.named_children[-1]).negated()
        if node.type != "binary_expression":
            return Condition(walk.visit(node))
        left, right = node.named_children[0], node.named_children[-1]
        match text_of(node.child_by_field_name("operator")).lower():
            case "&&" | "and":
                return walk.flow.conjunction(left, right)._replace(value=NULL)
            case "||" | "or":
                return walk.flow.disjunction(left, right)._replace(value=NULL)
            case "??":
                return Condition(walk.flow.disjunction(left, right).value)
            case "instanceof":
                return self._instanceof(left, right)
            case ".":
                return Condition(walk.concatenation((walk.visit(left), walk.visit(right)), NULL))
            case "|>":
                value = walk.visit(left)
                return Condition(walk.call(self._piped_to(right), value))
        walk.each(node)
        return Condition()

    def _instanceof(self, subject: Node, written: Node) -> Condition:
        walk = self.walk
        held = walk.visit(subject)
        operands = held, walk.instance(walk.read(walk.names.class_of(written), written))
        key: str | Ref = text_of(subject)
        if walk.table[held][0] == Op.MEMBER and subject.type.endswith("access_expression"):
            key = held
        elif subject.type != "variable_name":
            return Condition()
        narrowed, rest = walk.add(Op.NARROW, "", operands), walk.add(Op.EXCLUDE, "", operands)
        return Condition(NULL, {key: narrowed}, {key: rest})

    def _piped_to(self, node: Node) -> Ref:
        """`$value |> trim(...)` calls the function that it names."""
        callee = self.walk.visit(node)
        if node.type.endswith("call_expression") and text_of(node).endswith("(...)"):
            self.walk.use(Role.CALL, callee, node.named_children[-2])
        return callee

    def on_binary_expression(self, node: Node) -> Ref:
        return self.condition(node).value

    def on_conditional_expression(self, node: Node) -> Ref:
        walk, test = self.walk, node.named_children[0]
        then, otherwise = node.child_by_field_name("body"), node.child_by_field_name("alternative")
        if then is None:  # $a ?: $b
            return walk.flow.disjunction(test, otherwise).value
        return walk.either(walk.flow.branch(walk.condition(test), then, otherwise))

    # Literals

    def on_null(self, node: Node) -> Ref:
        return NULL

    def on_string(self, node: Node) -> Ref:
        return self.walk.string(text_of(node)[1:-1].replace("\\\\", "\\"), NULL)

    def on_encapsed_string(self, node: Node) -> Ref:
        walk, parts = self.walk, []
        for part in node.named_children:
            if part.type in _LITERAL_TEXT:
                parts.append(walk.string(text_of(part), NULL))
            else:
                parts.append(walk.visit(part))
        return walk.concatenation(parts, NULL)

    def on_array_creation_expression(self, node: Node) -> Ref:
        walk = self.walk
        items: list[Ref] = []
        for element in children(node):
            *key, value = walk.each(element) or [UNKNOWN]
            if text_of(element.child(0)).startswith("..."):
                value = walk.invoke(walk.plain(value), "_value()")
            op, text, _ = walk.table[next(iter(key), UNKNOWN)]
            if op in (Op.STRING, Op.MODULE):  # a class's key is its label
                value = walk.named(text, value)
            items.append(value)
        return walk.listing(items, walk.array(NULL, walk.element_type(items)))

    def on_subscript_expression(self, node: Node) -> Ref:
        return self.walk.invoke(self.walk.plain(self.walk.each(node)[0]), "offsetGet()")

    def on_clone_expression(self, node: Node) -> Ref:
        return self.walk.each(node.child_by_field_name("arguments") or node)[0]

    def on_variadic_unpacking(self, node: Node) -> Ref:
        return self.walk.add(Op.SPREAD, "", (self.walk.last(node),))

    def on_argument(self, node: Node) -> Ref:
        return self.walk.visit(node.named_children[-1])

    def on_yield_expression(self, node: Node) -> None:
        walk, operand = self.walk, first(node)
        if operand is not None and operand.type == "array_element_initializer":
            walk.scope.yields.append(walk.last(operand))
        else:  # yield from
            walk.scope.yields.append(walk.invoke(walk.visit(operand), "_value()"))

    # Members

    def on_member_access_expression(self, node: Node) -> Ref:
        walk = self.walk
        owner, name = children(node)
        if name.type != "name":
            walk.each(node)
            return UNKNOWN
        member = walk.read(walk.member(walk.visit(owner), f"${text_of(name)}"), name)
        return walk.locals.get(member, member)

    on_nullsafe_member_access_expression = on_member_access_expression

    def on_class_constant_access_expression(self, node: Node) -> Ref:
        walk = self.walk
        owner, name = children(node)
        holder = walk.read(walk.names.class_of(owner), owner)
        if text_of(name) != "class":
            return walk.read(walk.member(holder, text_of(name)), name)
        return holder if owner.type in NAMES else walk.unary(Op.CLASS_OF, holder)

    on_scoped_property_access_expression = on_class_constant_access_expression

    # Calls

    def on_function_call_expression(self, node: Node) -> Ref:
        walk = self.walk
        name, arguments = children(node)
        if name.type not in NAMES:
            return self._call(Op.CALL, walk.visit(name), arguments, name)
        if text_of(name) == "assert" and (test := first(first(arguments))):
            walk.flow.assume(self.condition(test).if_true)
            return NULL
        return self._named_call(walk.names.resolve(text_of(name), FUNCTION), arguments, name)

    def on_member_call_expression(self, node: Node) -> Ref:
        walk = self.walk
        owner, name, arguments = children(node)
        receiver = walk.names.class_of(owner)
        if name.type != "name":
            walk.visit(name)
            return self._call(Op.CALL, UNKNOWN, arguments, name)
        method = walk.member(receiver, Namespace.CALLABLE.mark(text_of(name)))
        return self._named_call(method, arguments, name)

    on_nullsafe_member_call_expression = on_scoped_call_expression = on_member_call_expression

    def on_object_creation_expression(self, node: Node) -> Ref:
        walk = self.walk
        name, *arguments = children(node)
        if name.type == "anonymous_class":
            return walk.visit(name)
        made = walk.names.class_of(name)
        if name.type in NAMES:
            walk.use(Role.CALL, made, name)
        return self._call(Op.NEW, made, next(iter(arguments), None), name)

    on_attribute = on_object_creation_expression

    def _named_call(self, callee: Ref, arguments: Node, name: Node) -> Ref:
        if arguments.named_child_count == 1 and text_of(arguments) == "(...)":
            return self.walk.read(callee, name)
        return self._call(Op.CALL, self.walk.use(Role.CALL, callee, name), arguments, name)

    def _call(self, op: int, callee: Ref, arguments: Node | None, name: Node) -> Ref:
        walk = self.walk
        positional, keywords = [], []
        for argument in children(arguments):
            if keyword := argument.child_by_field_name("name"):
                keywords.append((text_of(keyword), argument))
                if op == Op.NEW:  # it may be a promoted property
                    field = walk.member(walk.instance(callee), f"${text_of(keyword)}")
                    walk.use(Role.MENTION, field, keyword)
            elif argument.named_child_count:
                positional.append(argument.named_children[-1])
        call = walk.arguments(op, callee, positional)
        named = [walk.named(keyword, walk.visit(argument)) for keyword, argument in keywords]
        if call and named:
            call = walk.add(op, "", (*walk.table[call][2], *named))
        return walk.call_site(call, name)
