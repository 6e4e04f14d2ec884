"""PHP's variables, and what is assigned to them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Declaration,
    Ref,
    Role,
    children,
    first,
    text_of,
)
from contextshrinker_php.lowering.phpdoc import Doc

if TYPE_CHECKING:
    from contextshrinker_php.lowering.file import PhpFile


class _Hint(NamedTuple):
    """What `/** @var Song $song */` says of the statement below it."""

    name: str  # empty for whichever variable that statement assigns
    type: Ref
    end: int


class Variables:
    def __init__(self, walk: PhpFile) -> None:
        self.walk = walk
        self.untyped_fields: dict[str, Declaration] = {}  # by id; they hold what is assigned
        self._hint = _Hint("", UNKNOWN, 0)

    def on_variable_name(self, node: Node) -> Ref:
        return self.walk.locals.get(text_of(node), UNKNOWN)

    def on_comment(self, node: Node) -> None:
        walk = self.walk
        if walk.file.source.find(b"@var", *node.byte_range) < 0:
            return
        if walk.scope.id != walk.scope.caller:  # in a class, where it documents a member
            return
        doc, statement = Doc(walk, node), node.next_named_sibling or node
        for tag in doc.tags("var"):
            self._hint = _Hint(*doc.variable(tag), statement.end_byte)
            if self._hint.name and self._hint.type:
                walk.locals[self._hint.name] = self._hint.type

    def on_assignment_expression(self, node: Node) -> Ref:
        value = self.walk.field(node, "right")
        self.bind(node.named_children[0], value)
        return value

    on_reference_assignment_expression = on_assignment_expression

    def on_augmented_assignment_expression(self, node: Node) -> Ref:
        walk, target = self.walk, node.named_children[0]
        held, given = walk.visit(target), walk.field(node, "right")
        match text_of(node.child_by_field_name("operator")):
            case "??=":
                value = walk.either((held, given))
            case ".=":
                value = walk.concatenation((held, given), NULL)
            case _:
                return UNKNOWN
        self.bind(target, value)
        return value

    def bind(self, target: Node, value: Ref) -> None:
        walk = self.walk
        match target.type:
            case "variable_name":
                name, hint = text_of(target), self._hint
                if target.start_byte < hint.end and hint.name in ("", name):
                    value = walk.initialised(hint.type, value)
                    self._hint = hint._replace(end=0)
                walk.locals[name] = value
            case "by_ref":
                self.bind(target.named_children[0], value)
            case "list_literal":
                for item in children(target):
                    self.bind(item, walk.invoke(walk.plain(value), "offsetGet()"))
            case "member_access_expression":
                self._bind_property(target, value)
            case "subscript_expression":
                walk.visit(target)
                self._fill(text_of(first(target)), value)
            case _:
                walk.visit(target)

    def _bind_property(self, target: Node, value: Ref) -> None:
        walk = self.walk
        owner, name = children(target)
        if name.type != "name":
            walk.each(target)
            return
        member = walk.use(Role.WRITE, walk.member(walk.visit(owner), f"${text_of(name)}"), name)
        walk.locals.pop(member, None)  # what a test proved of it no longer holds
        class_id = walk.table[walk.scope.enclosing_type][1]
        field = self.untyped_fields.get(f"{class_id}.${text_of(name)}")
        if field and text_of(owner) == "$this":
            field.type = walk.either((field.type, value))

    def _fill(self, name: str, value: Ref) -> None:
        """Give a local array that began empty the type of what is first put in it."""
        walk = self.walk
        if walk.plain(walk.locals.get(name, UNKNOWN)) == walk.array(NULL, UNKNOWN):
            walk.locals[name] = walk.array(NULL, value)
