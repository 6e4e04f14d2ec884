"""Java's calls, lambdas and method references, whose types may come from where they stand."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from contextshrinker.core import NULL, UNKNOWN, Arity, Op, ParsedFile, Ref, Role, children, text_of
from contextshrinker_java.bodies import JavaBodies
from contextshrinker_java.inference import Custom

_FUNCTIONS = frozenset({"lambda_expression", "method_reference"})
_WRAPPERS = frozenset({"ternary_expression", "parenthesized_expression"})
_CALLS = frozenset({"method_invocation", "object_creation_expression"})
_TARGETED = _FUNCTIONS | _WRAPPERS | _CALLS | {"switch_expression", "array_initializer"}
_ANONYMOUS_DIAMOND = re.compile(rb"<>\s*+\([^;{]{0,200}\{")
# With no arguments, only the place of the call tells what these are generic in.
_COLLECTORS = frozenset(
    {b"identity", b"toList", b"toSet", b"toUnmodifiableList", b"toUnmodifiableSet"}
)


class JavaCalls(JavaBodies):
    def __init__(self, source: ParsedFile, module: str) -> None:
        super().__init__(source, module)
        text = source.source  # many files have nothing that a target could type
        if b"->" in text or b"::" in text or b"collect(" in text or _ANONYMOUS_DIAMOND.search(text):
            self.lambdas = _TARGETED

    def placeholder(self, node: Node) -> Ref | None:
        kind = node.type
        if kind == "method_reference":
            return self.function(UNKNOWN, [(Arity.VARIADIC, UNKNOWN)])
        if kind == "lambda_expression":
            listed = node.named_children[0]
            count = 1 if listed.type == "identifier" else len(children(listed))
            return self.function(UNKNOWN, [(Arity.REQUIRED, UNKNOWN)] * count)
        return UNKNOWN if _needs_target(node) else None

    # Calls

    def _call(self, op: int, callee: Ref, typed: Ref, node: Node, at: Node) -> Ref:
        """A call of `callee`, which `typed` is with what is known of its type arguments."""
        listed = node.child_by_field_name("arguments")
        if listed and listed.named_child_count:
            made = self.arguments(op, typed, children(listed))
        else:
            made = typed and self.add(op, "", (typed,))
        plain = made if typed == callee else self.add(op, "", (callee, *self.table[made][2][1:]))
        self.use(Role.CALL, plain, at)
        return made

    def _aimed(self, callee: Ref, target: Ref, node: Node) -> Ref:
        is_aimed = target and callee and _needs_target(node)
        return self.add(Op.CUSTOM, Custom.TARGET, (callee, target)) if is_aimed else callee

    def on_method_invocation(self, node: Node) -> Ref:
        target = self.expected and self.take_expected()
        receiver, name = node.child_by_field_name("object"), node.child_by_field_name("name")
        key = f"{text_of(name)}()"
        if receiver is None:
            callee = self.class_name(key)
        elif node.child_count == 4:  # just a receiver, a dot, a name and arguments
            callee = self.member(self.visit(receiver), key)
        else:
            owner = self.visit(receiver)
            if children(node)[1].type == "super":  # Outer.super.run(), or Interface.super.run()
                owner = self.add(Op.CUSTOM, Custom.SUPER, (owner,))
            callee = self.member(owner, key)
            if explicit := node.child_by_field_name("type_arguments"):
                typed = self.add(Op.APPLY, "", (callee, *self.each(explicit)))
                return self._call(Op.CALL, callee, typed, node, name or node)
        typed = self._aimed(callee, target, node) if target else callee
        return self._call(Op.CALL, callee, typed, node, name or node)

    def on_explicit_constructor_invocation(self, node: Node) -> None:
        self.field(node, "object")
        keyword = node.child_by_field_name("constructor") or node
        callee = self.class_ref if keyword.type == "this" else self.visit(keyword)
        self._call(Op.NEW, callee, callee, node, keyword)

    def on_object_creation_expression(self, node: Node) -> Ref:
        target, written = self.take_expected(), node.child_by_field_name("type")
        if written is None:
            return UNKNOWN
        named, at = self.type_name(written)
        if node.children[0].type != "new":  # outer.new Inner()
            named = self.member(self.visit(node.children[0]), text_of(at))
        if arguments := self.type_arguments(written):
            made = self.instance(named, *arguments)
            self._call(Op.NEW, named, self.unary(Op.CLASS_OF, made), node, at)
        else:
            made = self._call(Op.NEW, named, self._aimed(named, target, node), node, at)
        body = node.named_children[-1]
        return self.anonymous_class(at, body, named, made) if body.type == "class_body" else made

    def anonymous_class(self, name: Node, body: Node, parent: Ref, base: Ref) -> Ref:
        raise NotImplementedError

    # Functions

    def on_lambda_expression(self, node: Node) -> Ref:
        expected = self.take_expected()
        listed, *_, body = node.named_children
        with self.inside() as scope:
            if listed.type == "formal_parameters":
                parameters = self.parameters(listed)
                names = [each.child_by_field_name("name") for each in children(listed)]
            else:
                names = [listed] if listed.type == "identifier" else [*children(listed)]
                parameters = [(Arity.REQUIRED, UNKNOWN)] * len(names)
            for index, (name, (_arity, written)) in enumerate(zip(names, parameters, strict=False)):
                if not written:
                    self.locals[text_of(name)] = self.parameter(expected, index)
            scope.result = self.call(expected)
            value = self.expecting(body, scope.result)
        is_block = body.type == "block"
        return self.function(self._returned(body, scope.returns) if is_block else value, parameters)

    def _returned(self, block: Node, returns: Sequence[Ref]) -> Ref:
        if any(returns):
            return self.common(returns)
        only_throws = not returns and self.leaves(block)  # so it fits any result
        return NULL if only_throws else self.primitive("void")

    def on_method_reference(self, node: Node) -> Ref:
        expected, written, name = self.take_expected(), node.named_children[0], node.children[-1]
        owner = self.visit(written)
        if name.type == "new":
            is_named = written.type in ("identifier", "field_access")
            made = self.instance(owner) if is_named else owner
            return self.function(made, [(Arity.VARIADIC, UNKNOWN)])
        if written.type == "generic_type":
            owner = self.unary(Op.CLASS_OF, owner)
        operands = (self.member(owner, f"{text_of(name)}()"), owner, expected)
        self.read(self.add(Op.CUSTOM, Custom.REFERENCED, operands), name)
        # Its parameters depend on its target, so their place holds the methods and their owner.
        return self.function(
            self.add(Op.CUSTOM, Custom.REFERENCED_RESULT, operands),
            [(Arity.VARIADIC, self.add(Op.TUPLE, "", operands[:2]))],
        )


def _needs_target(node: Node) -> bool:
    """Whether the type wanted of an expression may tell more than its own parts do."""
    kind = node.type
    if kind in _WRAPPERS:
        return any(each.type in _FUNCTIONS or _needs_target(each) for each in node.named_children)
    listed = node.child_by_field_name("arguments")
    if listed is None:
        return False
    if kind != "method_invocation":
        if not text_of(node.child_by_field_name("type")).endswith("<>"):
            return False
        is_anonymous = listed.end_byte < node.end_byte
        if is_anonymous or any(map(_needs_target, listed.named_children)):
            return True
    elif not listed.named_child_count:
        name = node.child_by_field_name("name")
        return name is not None and name.text in _COLLECTORS
    return not _FUNCTIONS.isdisjoint([each.type for each in listed.named_children])
