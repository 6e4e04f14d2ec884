"""Rewrites what the grammar cannot read or reads wrongly, keeping every offset and line."""

import re
from typing import NamedTuple

from tree_sitter import Node, Parser

from contextshrinker.core import ParsedFile, children

_LATE_CONSTRUCTOR = re.compile(
    rb"(\bclass \w++(?:<[^\n{(]{1,200}>)?)"
    rb"((?>(?:\s++(?:@[\w.]++(?:\([^()]*+\))?|private|internal|protected|public|actual))*)"
    rb"\s++constructor)\("
)
_BODY_ON_ONE_LINE = re.compile(rb"\b(?:class|interface|object)\b[^\n{]{0,300}\{[^\n]*\}")
_CLOSING_BRACE = re.compile(rb'"(?>(?:\\.|[^"\\])*)"|(?<=[^\s{;,])( )(?=\})')
_UNREADABLE = re.compile(
    rb'@\w++(?= [gs]et\()|\$\$++(?=")|\bsuspend(?= \{)|(?m:^[ \t]*+context\([^()\n]*+\))'
)
# Names that the grammar takes for keywords: an accessor after a variable, a modifier, or `in`.
_LIKE_A_KEYWORD = re.compile(
    rb'(?<=\s)(?:get(?=\("| \{)|set(?=\[| = )|(?:open|dynamic)(?=\(| = )|in(?=[\d_]))'
)
_RESPELT = re.compile(r"gET$|sET$|oPEN$|dYNAMIC$|iN(?=[\d_])")
_TYPE_ARGUMENT = re.compile(rb"<(?<=\w<)([A-Z][\w.]*+)>(?=\((?!\))| ?\{)")
_DELEGATION = re.compile(rb" by [^\n{]++\{")
_NOT_A_LINE_FEED = re.compile(rb"[^\n]")


def prepare(source: bytes) -> bytes:
    source = _LATE_CONSTRUCTOR.sub(_early_parenthesis, source)
    source = _BODY_ON_ONE_LINE.sub(_with_semicolons, source)
    source = _LIKE_A_KEYWORD.sub(lambda word: word[0].title().swapcase(), source)
    return _UNREADABLE.sub(lambda found: _blank(found[0]), source)


def as_written(name: str) -> str:
    """A name that `prepare` may have respelt."""
    respelt = name[1:2].isupper() and _RESPELT.match(name)
    return respelt[0].lower() + name[respelt.end() :] if respelt else name


def _early_parenthesis(header: re.Match[bytes]) -> bytes:
    """A primary constructor that starts on a later line opens right after the name instead."""
    name, keywords = header.groups()
    return name + b"(" + _blank(keywords) if b"\n" in keywords else header[0]


def _with_semicolons(line: re.Match[bytes]) -> bytes:
    """The last member of a class must end with a line feed or a semicolon."""
    return _CLOSING_BRACE.sub(lambda found: b";" if found[1] else found[0], line[0])


def _blank(text: bytes) -> bytes:
    return _NOT_A_LINE_FEED.sub(b" ", text)


class Reading(NamedTuple):
    """A tree, and what was taken out of the text to get it."""

    root: Node
    type_arguments: dict[int, str]  # by the offset at which the callee's name ends
    annotations: list[tuple[Node, Node | None]]  # each with its arguments, if those stand apart
    delegates: dict[int, Node]  # by the offset of the parent that is delegated


def reread(file: ParsedFile) -> Reading:
    """The grammar takes `find<Door>(key)` for comparisons, and some annotations for expressions.

    In `class Hall : Room by room { ... }`, it takes the body for a lambda that is passed to `room`.
    """
    root, spans = file.root, []
    reading = Reading(root, {}, [], {})
    for found in _TYPE_ARGUMENT.finditer(file.source):
        bracket = root.descendant_for_byte_range(found.start(), found.start() + 1)
        if bracket and bracket.parent and bracket.parent.type == "binary_expression":
            reading.type_arguments[found.start()] = found[1].decode()
            spans.append(found.span())
    for found in _DELEGATION.finditer(file.source):
        keyword = root.descendant_for_byte_range(found.start() + 1, found.start() + 3)
        delegation = keyword and keyword.parent
        if delegation and delegation.type == "explicit_delegation":
            delegate = children(delegation)[-1]
            if delegate.type == "call_expression" and delegate.end_byte >= found.end():
                reading.delegates[delegation.start_byte] = children(delegate)[0]
                spans.append((found.start(), found.end() - 1))
    for node in root.named_children:
        while node.type == "annotated_expression" and len(parts := children(node)) == 2:
            annotation, node = parts
            arguments = _parentheses_at(node) if node.start_byte == annotation.end_byte else None
            reading.annotations.append((annotation, arguments))
            spans.append((annotation.start_byte, (arguments or annotation).end_byte))
    if not spans:
        return reading
    was_prepared = root.text != file.source[root.start_byte : root.end_byte]
    text = bytearray(prepare(file.source) if was_prepared else file.source)
    for start, end in spans:
        text[start:end] = _blank(file.source[start:end])
    return reading._replace(root=Parser(file.grammar).parse(bytes(text)).root_node)


def _parentheses_at(node: Node) -> Node | None:
    while node.children and node.type != "parenthesized_expression":
        node = node.children[0]
    return node if node.children else None
