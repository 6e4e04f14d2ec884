"""Questions about Python's syntax tree that need no state."""

from tree_sitter import Node

from contextshrinker.core import children, text_of


def last_name(node: Node | None) -> str:
    """`c` of `a.b.c`, of `c(...)` and of `c[...]`."""
    while node is not None:
        match node.type:
            case "identifier":
                return text_of(node)
            case "attribute" | "member_type":
                node = node.named_children[-1]
            case "call" | "subscript" | "generic_type" | "type":
                node = node.named_children[0]
            case _:
                break
    return ""


def name_node(node: Node) -> Node:
    """Where the last name of `a.b.c` is written."""
    return node.named_children[-1] if node.type == "attribute" else node


def is_class_name(node: Node) -> bool:
    """Whether a name is spelt as a class's is, so that a subscript gives it type arguments."""
    node = name_node(node)
    if node.type != "identifier":
        return False
    name = text_of(node).lstrip("_")
    return name[:1].isupper() and not name.isupper()


def is_async(node: Node) -> bool:
    return node.children[0].type == "async"


def parameter_name(node: Node) -> str:
    while node.type != "identifier" and node.named_child_count:
        node = node.named_children[0]
    return text_of(node)


def type_arguments(node: Node) -> list[Node]:
    if node.type == "subscript":
        return children(node)[1:]
    if node.type == "generic_type":
        listed = children(node.named_children[-1])
        return [argument.named_children[0] for argument in listed if argument.named_children]
    return []


def string_value(node: Node | None) -> str | None:
    if node is None or node.type != "string":
        return None
    return "".join([text_of(part) for part in node.named_children[1:-1]])


def keyword(arguments: Node, name: str) -> Node | None:
    """The value of a keyword argument."""
    for argument in arguments.named_children:
        if argument.type == "keyword_argument" and text_of(argument.named_children[0]) == name:
            return argument.named_children[-1]
    return None


def docstring(body: Node | None) -> str | None:
    for statement in body.named_children if body else ():
        if statement.type == "expression_statement":
            return string_value(statement.named_children[0])
        if not statement.is_extra:
            break
    return None
