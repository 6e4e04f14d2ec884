"""JavaScript's expressions."""

import re

from tree_sitter import Node

from contextshrinker.core import (
    HTTP_METHODS,
    UNKNOWN,
    Op,
    Ref,
    Role,
    children,
    first,
    text_of,
)
from contextshrinker_js_ts.jsdoc import DocTypes
from contextshrinker_js_ts.modules import REQUIRE
from contextshrinker_js_ts.operators import ELEMENT, INVOKED, OR_ELSE
from contextshrinker_js_ts.written import string_value

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_WRAPPERS = frozenset(
    {"parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression"}
)
_ROUTE_CALLS = HTTP_METHODS | {"all"}
_TYPE_MEMBER = re.compile(rb"\)\.(?!(?:then|catch|finally)\b)")  # after `import("x"`
_EXTENDING = frozenset({"assign", "defineProperty", "inherits", "setPrototypeOf"})
_COMPONENTS = (Op.NAME, Op.MEMBER, Op.DECLARED, Op.EITHER)
_MAX_LITERAL = 40
_MAX_ELEMENTS = 8


def unwrap(node: Node | None) -> Node | None:
    while node is not None and node.type in _WRAPPERS:
        node = first(node)
    return node


def _binds_function(callee: Node, arguments: list[Node]) -> bool:
    """Tells `f.bind(this)` and `a.f.bind(a)` from a call of some object's own `bind`."""
    receiver = text_of(arguments[0]) if arguments else ""
    return receiver in ("this", "null", "undefined") or text_of(callee).startswith(f"{receiver}.")


def _is_written_type(node: Node) -> bool:
    """The grammar reads the type `import("x").T` as an expression."""
    return node.parent is not None and node.parent.type not in ("member_expression", "type_query")


class ScriptExpressions(DocTypes):
    lambdas = FUNCTIONS | {"object", "array", "parenthesized_expression", "ternary_expression"}

    on_statement_identifier = on_jsx_text = on_jsx_closing_element = on_regex = DocTypes.skip
    on_non_null_expression = on_sequence_expression = DocTypes.last

    def on_parenthesized_expression(self, node: Node) -> Ref:
        expected, cast = self.take_expected(), self.doc_type_before(node)
        held = self.expecting(first(node), cast or expected)
        return cast or held

    def on_string(self, node: Node) -> Ref:
        is_short = node.end_byte - node.start_byte <= _MAX_LITERAL
        return self.add(Op.LITERAL, text_of(node)[1:-1]) if is_short else self.builtin("String")

    def on_template_string(self, node: Node) -> Ref:
        self.each(node)
        return self.builtin("String")

    def on_number(self, node: Node) -> Ref:
        return self.builtin("Number")

    def on_true(self, node: Node) -> Ref:
        return self.builtin("Boolean")

    on_false = on_true

    def on_this(self, node: Node) -> Ref:
        return self.locals.get("this", UNKNOWN)

    def on_super(self, node: Node) -> Ref:
        return self.locals.get("super", UNKNOWN)

    def named(self, node: Node) -> tuple[Ref, Node]:
        """What an expression names, without noting it as read, and where its last name is."""
        kind = node.type
        if kind == "member_expression":
            parts = node.named_children
            return self.member(self.visit(parts[0]), text_of(parts[-1])), parts[-1]
        if kind in ("identifier", "shorthand_property_identifier"):
            name = text_of(node)
            ref = self.locals.get(name)
            return self.name(name) if ref is None else self.held_by(name, ref), node
        is_wrapper = kind in ("non_null_expression", "parenthesized_expression")
        if is_wrapper and (inner := first(node)):
            return self.named(inner)
        is_any = kind == "as_expression" and text_of(node.named_children[-1]) in ("any", "Function")
        if is_any or kind == "instantiation_expression":
            return self.named(node.named_children[0])
        return self.visit(node), node

    def on_identifier(self, node: Node) -> Ref:
        name = text_of(node)
        ref = self.locals.get(name)
        if ref is None:
            return self.read(self.name(name), node)
        return self.read(ref, node) if self.table[ref][0] == Op.DECLARED else ref

    on_shorthand_property_identifier = on_identifier

    def on_member_expression(self, node: Node) -> Ref:
        ref = self.read(*self.named(node))
        if self.file.source.startswith(b"import(", node.start_byte) and _is_written_type(node):
            return self.instance(ref)
        return self.locals.get(ref, ref)

    def on_subscript_expression(self, node: Node) -> Ref:
        owner, index = self.field(node, "object"), node.child_by_field_name("index")
        ref = self.indexed(owner, self.visit(index))
        if index is not None and index.type == "identifier" and text_of(index) not in self.locals:
            keyed = self.member(owner, f"[{text_of(index)}]")  # declared under a symbol
            return owner and self.read(self.add(Op.CUSTOM, OR_ELSE, (keyed, ref)), index)
        if index is not None and index.type == "number" and text_of(index).isdecimal():
            return self.item(owner, int(text_of(index)[:9]), ref)
        return self.read(ref, index) if index is not None and index.type == "string" else ref

    def on_as_expression(self, node: Node) -> Ref:
        value, *written = children(node)
        wanted = self.visit(written[0]) if written else UNKNOWN
        held = self.expecting(value, wanted)
        return (
            wanted
            if written and node.type == "as_expression" and text_of(written[0]) != "const"
            else held
        )

    on_satisfies_expression = on_as_expression

    def on_type_assertion(self, node: Node) -> Ref:
        self.visit(node.named_children[-1])
        return self.last(node.named_children[0])

    def on_instantiation_expression(self, node: Node) -> Ref:
        return self.add(
            Op.APPLY, "", (self.visit(node.named_children[0]), *self.each(node.named_children[-1]))
        )

    def on_await_expression(self, node: Node) -> Ref:
        return self.unary(Op.AWAIT, self.last(node))

    def on_yield_expression(self, node: Node) -> None:
        self.scope.yields.append(self.last(node))

    def on_spread_element(self, node: Node) -> Ref:
        return self.element(self.last(node))

    def on_array(self, node: Node) -> Ref:
        expected = self.element(self.take_expected())
        nodes = children(node)
        items = [self.expecting(each, expected) for each in nodes]
        distinct = len(set(items))
        is_spread = any(each.type == "spread_element" for each in nodes)
        if distinct > 1 and len(items) <= _MAX_ELEMENTS and not is_spread:
            return self.add(Op.TUPLE, "", tuple(items))
        return self.builtin("Array", self.either(items) if distinct <= _MAX_ELEMENTS else UNKNOWN)

    # Calls

    def on_call_expression(self, node: Node) -> Ref:
        parts = node.named_children
        target, listed, kind = parts[0], parts[-1], parts[0].type
        nodes = children(listed) if listed.type == "arguments" else [listed]
        if kind == "import" or (kind == "identifier" and target.text == b"require"):
            return self._load(target, nodes)
        if kind == "await_expression":  # the grammar reads `await f<T>()` as `(await f)<T>()`
            return self.unary(Op.AWAIT, self._call(Op.CALL, node, target.named_children[-1], nodes))
        return self._call(Op.CALL, node, target, nodes)

    def on_new_expression(self, node: Node) -> Ref:
        return self._call(
            Op.NEW, node, node.named_children[0], children(node.child_by_field_name("arguments"))
        )

    def _call(self, op: int, node: Node, target: Node, nodes: list[Node]) -> Ref:
        callee, at = self.named(target)
        kind, name, operands = self.table[callee]
        if kind == Op.MEMBER and name == "bind" and _binds_function(target, nodes):
            self.arguments(op, UNKNOWN, nodes)
            return operands[0]
        self.call_use(callee, at)
        if kind == Op.MEMBER and name in ("call", "apply"):
            self.use(Role.CALL, self.add(Op.CUSTOM, INVOKED, operands), at)
        if explicit := node.child_by_field_name("type_arguments"):
            callee = self.add(Op.APPLY, "", (callee, *self.each(explicit)))
        call = self.arguments(op, callee, nodes)
        if name in _EXTENDING and len(nodes) > 1 and call:
            self.passed(name, nodes, self.table[call][2][1:])
        elif name == "all" and text_of(target) == "Promise.all" and nodes:
            shape, _, items = self.table[self.table[call][2][1]]
            if shape == Op.TUPLE:
                awaited = tuple([self.unary(Op.AWAIT, each) for each in items])
                return self.builtin("Promise", self.add(Op.TUPLE, "", awaited))
        elif kind == Op.MEMBER and name in _ROUTE_CALLS and nodes:
            self._route(name, target, nodes, self.table[call][2][-1])
        return call

    def passed(self, callee: str, arguments: list[Node], refs: tuple[Ref, ...]) -> None:
        """Follow a call that may add members to its first argument."""
        raise NotImplementedError

    def _route(self, method: str, callee: Node, nodes: list[Node], handler: Ref) -> None:
        """Express and its like: `app.get(path, handler)` and `app.route(path).get(handler)`."""
        path = string_value(nodes[0]) if len(nodes) > 1 else None
        while path is None and (call := first(callee)) and call.type == "call_expression":
            callee = call.named_children[0]
            if text_of(callee.child_by_field_name("property")) == "route":
                path = string_value(first(call.named_children[-1])) or ""
        if path and path.startswith("/"):
            self.route(method, path, handler, nodes[0])

    def _load(self, keyword: Node, nodes: list[Node]) -> Ref:
        specifier = string_value(nodes[0]) if nodes else None
        if specifier is None:
            return self.arguments(Op.CALL, UNKNOWN, nodes)
        source = self.file.source
        is_type = source.endswith(b"typeof ", 0, keyword.start_byte)
        if keyword.type == "import" and (is_type or _TYPE_MEMBER.match(source, nodes[0].end_byte)):
            return self.use(Role.TYPE_IMPORT, self.module(specifier), keyword)
        is_late = keyword.type == "import" or bool(self.scope.caller)
        role = Role.LATE_IMPORT if is_late else Role.IMPORT
        if keyword.type == "import":
            return self.builtin("Promise", self.use(role, self.module(specifier), keyword))
        self.use(role, self.module(REQUIRE + specifier), keyword)
        return self.module(f"={specifier}")

    def on_decorator(self, node: Node) -> None:
        inner = node.named_children[0]
        if inner.type == "call_expression":
            self.visit(inner)
        else:
            self.call_use(*self.named(inner))

    def on_jsx_opening_element(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        is_tag = name is None or (
            name.type != "member_expression" and not text_of(name)[:1].isupper()
        )
        props = UNKNOWN
        if name is not None and not is_tag:
            component, at = self.named(name)
            if self.table[component][0] in _COMPONENTS:
                self.use(Role.CALL, self.add(Op.CUSTOM, ELEMENT, (component,)), at)
            props = self.parameter(component, 0)
        for each in node.children_by_field_name("attribute"):
            value = each.named_children[-1] if each.type == "jsx_attribute" else each
            expected = props and self.member(props, text_of(first(each)))
            self.expecting(first(value) if value.type == "jsx_expression" else value, expected)

    on_jsx_self_closing_element = on_jsx_opening_element
