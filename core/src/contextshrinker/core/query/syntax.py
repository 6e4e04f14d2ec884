"""Says what part of the syntax a word stands in. Grammars name their nodes much alike."""

from enum import Enum, auto

from tree_sitter import Node

from contextshrinker.core.extract.nodes import children


class Part(Enum):
    COMMENT = auto()  # a docstring too
    STRING = auto()
    UNPARSED = auto()  # text that the grammar was not shown, or that is no code to it
    BROKEN = auto()  # within a syntax error
    LONGER_NAME = auto()  # `$total` or `data-total`, for `total`
    MEMBER = auto()  # `order.total`
    KEY = auto()  # `total=1` among arguments, or `total: 1` in a literal
    HEADING = auto()  # the name of a function where it is declared
    CLOSING_TAG = auto()
    VARIABLE = auto()


_ACCESSES = "attribute", "member", "access", "selector", "field_expr", "invocation", "scoped"
_KEYED = "keyword", "pair", "keyed", "argument", "label"


def part_at(root: Node, line: int, column: int, word: str) -> Part:
    """The part for a word at a line from 1, and a column in UTF-8 bytes from 0."""
    start = line - 1, column
    node = root.descendant_for_point_range(start, (line - 1, column + len(word.encode())))
    if node is None or node.parent is None:
        return Part.UNPARSED
    if "comment" in node.type or "comment" in node.parent.type:
        return Part.COMMENT
    if "identifier" not in node.type and node.type != "name":
        return _text_part(node)
    if (node.text or b"").decode().lstrip("#") != word:
        return Part.LONGER_NAME
    if node.parent.has_error:
        return Part.BROKEN
    return _name_part(node, node.parent)


def _text_part(node: Node) -> Part:
    if node.is_error or (node.parent and node.parent.is_error):
        return Part.BROKEN
    if not node.is_named:
        return Part.LONGER_NAME  # a keyword of the language
    string = node.parent if node.parent and "string" in node.parent.type else node
    if "string" not in string.type and "doc" not in string.type:
        return Part.UNPARSED
    is_statement = string.parent is not None and string.parent.type == "expression_statement"
    return Part.COMMENT if is_statement else Part.STRING


def _name_part(node: Node, parent: Node) -> Part:
    if "closing" in parent.type or (parent.parent and "closing" in parent.parent.type):
        return Part.CLOSING_TAG
    is_name = parent.child_by_field_name("name") == node
    if is_name and parent.child_by_field_name("parameters"):
        return Part.HEADING
    if any(kind in parent.type for kind in _ACCESSES) and node != parent.named_child(0):
        return Part.MEMBER
    if "property" in node.type or "field" in node.type:
        return Part.KEY
    if parent.type == "literal_element" and parent.parent:
        node, parent = parent, parent.parent
    siblings = children(parent)
    is_first_of_two = len(siblings) == 2 and node == siblings[0]
    is_list = "list" in parent.type or parent.type.endswith("arguments")
    if is_first_of_two and not is_list and any(kind in parent.type for kind in _KEYED):
        return Part.KEY
    return Part.VARIABLE
