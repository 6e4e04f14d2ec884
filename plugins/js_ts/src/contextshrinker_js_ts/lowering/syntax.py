"""Questions about nodes of the TypeScript grammar that need no state."""

from tree_sitter import Node

from contextshrinker.core import Kind, Namespace, children, first, text_of

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
VARIABLES = frozenset({"lexical_declaration", "variable_declaration"})
KINDS = {
    "function_declaration": Kind.FUNCTION,
    "generator_function_declaration": Kind.FUNCTION,
    "function_signature": Kind.FUNCTION,
    "class_declaration": Kind.CLASS,
    "abstract_class_declaration": Kind.CLASS,
    "interface_declaration": Kind.INTERFACE,
    "type_alias_declaration": Kind.ALIAS,
    "enum_declaration": Kind.ENUM,
    "internal_module": Kind.NAMESPACE,
    "module": Kind.NAMESPACE,
}
PREFIXES = frozenset({"export_statement", "ambient_declaration", "expression_statement"})
TYPE_MARK = Namespace.TYPE.mark("")  # ends a type's key in `locals`, as a value may share its name

_PREFIXED = frozenset({*KINDS, *VARIABLES, "ambient_declaration"})
_WRAPPERS = frozenset(
    {"parenthesized_expression", "non_null_expression", "as_expression", "satisfies_expression"}
)
_BINDING_FIELDS = {
    "variable_declarator": "name",
    "required_parameter": "pattern",
    "optional_parameter": "pattern",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
    "pair_pattern": "value",
}


def string_value(node: Node | None) -> str | None:
    return text_of(node)[1:-1] if node is not None and node.type == "string" else None


def key_of(node: Node | None) -> str:
    """The name of a property, without its quotes."""
    text = text_of(node)
    if text[:1] in ("'", '"'):
        return text[1:-1] or text
    return text


def operator_of(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""


def modifiers(node: Node) -> set[str]:
    """The keywords before the name of a member or a parameter, such as `static` and `private`."""
    found = set()
    for child in node.children:
        if child.type == "accessibility_modifier":
            found.add(text_of(child))
        elif not child.is_named:
            found.add(child.type)
        elif child.type not in ("decorator", "override_modifier", "comment"):
            break
    return found


def unwrap(node: Node | None) -> Node | None:
    """An expression without its parentheses and casts."""
    while node is not None and node.type in _WRAPPERS:
        node = first(node)
    return node


def kind_of_value(value: Node | None) -> Kind:
    """What a declaration is, going by the expression that it is given."""
    if value is None:
        return Kind.VARIABLE
    if value.type in FUNCTIONS:
        return Kind.FUNCTION
    return Kind.CLASS if value.type == "class" else Kind.VARIABLE


def is_empty(value: Node | None) -> bool:
    """Whether an initialiser says nothing of what will be held."""
    return value is None or value.type in ("null", "undefined")


def is_path(node: Node) -> bool:
    """Whether an expression is `a`, `a.b.c` or `this.a`."""
    while node.type == "member_expression":
        node = node.named_children[0]
    return node.type in ("identifier", "this")


def is_required(value: Node | None) -> bool:
    """Whether an expression is `require("x")`, or a member of it."""
    while value is not None and value.type == "member_expression":
        value = value.named_children[0]
    if value is None or value.type != "call_expression":
        return False
    return text_of(value.named_children[0]) == "require"


def declared_by(statement: Node) -> Node:
    """The declaration inside `export` and `declare`."""
    while statement.type in PREFIXES:
        inner = statement.child_by_field_name("declaration") or first(statement)
        if inner is None or inner.type not in _PREFIXED:
            break
        statement = inner
    return statement


def bound_names(node: Node | None) -> list[str]:
    """The variables that a declaration, a pattern or a list of parameters binds."""
    if node is None:
        return []
    if node.type in ("identifier", "shorthand_property_identifier_pattern"):
        return [text_of(node)]
    if node.type in _BINDING_FIELDS:
        return bound_names(node.child_by_field_name(_BINDING_FIELDS[node.type]))
    return [name for child in children(node) for name in bound_names(child)]
