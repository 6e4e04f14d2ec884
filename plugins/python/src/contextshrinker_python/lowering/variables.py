"""Python's assignments: variables, fields and aliases."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Declaration,
    Kind,
    Op,
    Ref,
    Role,
    Trait,
    children,
    first,
    text_of,
)
from contextshrinker_python.lowering.syntax import (
    is_class_name,
    last_name,
)
from contextshrinker_python.terms import (
    ALL,
    ASSIGNED,
)

if TYPE_CHECKING:
    from contextshrinker_python.lowering.file import PythonFile

_TYPE_FORMS = re.compile(
    r"Annotated|Callable|Optional|Union|[Tt]ype|[Tt]uple|list|dict|(frozen)?set"
)
_SEQUENCES = frozenset(
    {"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"}
)


class Variables:
    """A variable is known here by an id, such as `Shop.open.key`, even if it is a local one."""

    def __init__(self, walk: PythonFile) -> None:
        self.walk = walk
        self.declarations: dict[str, Declaration] = {}  # of the module's variables, and of fields
        self.written_types: dict[str, Ref] = {}
        self._globals: set[str] = set()  # those that a `global` statement names
        self._ruled_out: set[str] = set()  # those that only ruled-out branches have assigned yet

    def on_global_statement(self, node: Node) -> None:
        self._globals |= {f"{self.walk.scope.id}.{text_of(name)}" for name in children(node)}

    def on_assignment(self, node: Node) -> Ref:
        walk = self.walk
        target, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        written = node.child_by_field_name("type")
        if target is None:
            return UNKNOWN
        if right is not None and walk.context.at_top_level:
            if text_of(target) == ALL:
                walk.imports.export(right)
            if last_name(written) == "TypeAlias" or (written is None and _is_type(right)):
                self._alias(target, node, right)
                return UNKNOWN
            if last_name(written).endswith("Meta"):
                written = None  # `Base: DeclarativeMeta = db.Model` says less than its value does
        if written is None and walk.annotations.has_type_comments:
            written = self._commented_type(node)
        value = walk.visit(right)
        if written is not None and (declared := walk.annotation(written)):
            self._bind_typed(target, declared, value, node)
        else:
            self.bind(target, value, node)
        return value

    def _bind_typed(self, target: Node, declared: Ref, value: Ref, statement: Node) -> None:
        """From here on the written type stands, whatever is assigned."""
        held = self.walk.initialised(declared, value)
        self.bind(target, held, statement)
        if target.type != "identifier" and not self._is_own_field(target):
            return
        key = self._id(target)
        if key in self.declarations and key not in self.written_types and not self._in_enum():
            self.declarations[key].type = held
        self.written_types[key] = declared
        if target.type == "identifier" and self.walk.in_function():
            self.walk.locals[text_of(target)] = held

    def _commented_type(self, assignment: Node) -> Node | None:
        statement = assignment.parent
        if statement is None or statement.type != "expression_statement":
            statement = assignment
        comment = statement.next_sibling
        if comment is None or comment.start_point[0] != statement.end_point[0]:
            return None
        return next(iter(self.walk.annotations.commented_types(comment)), None)

    def on_augmented_assignment(self, node: Node) -> None:
        walk, target = self.walk, node.named_children[0]
        added = walk.each(node)[-1]
        if text_of(target) == ALL and walk.context.at_top_level:
            walk.imports.export(node.named_children[-1])
        elif text_of(node.child_by_field_name("operator")) == "+=":
            self.extend(target, added)

    def on_named_expression(self, node: Node) -> Ref:
        value = self.walk.field(node, "value")
        self.bind(node.child_by_field_name("name"), value)
        return value

    # Aliases

    def on_type_alias_statement(self, node: Node) -> None:
        walk, name = self.walk, node.named_children[0].named_children[0]
        outer, walk.locals = walk.locals, walk.locals.copy()
        variables: tuple[Ref, ...] = ()
        if name.type == "generic_type":
            variables = walk.annotations.type_parameters(name.named_children[-1])
            name = name.named_children[0]
        self._alias(name, node, node.named_children[-1]).type_parameters = variables
        walk.locals = outer

    def _alias(self, name: Node, whole: Node, meaning: Node) -> Declaration:
        walk = self.walk
        alias = walk.declare(Kind.ALIAS, name, whole, traits=walk.visibility(text_of(name)))
        walk.variants.define(alias.name, alias)
        enclosing_type = walk.scope.enclosing_type
        with walk.inside(alias) as scope:
            scope.enclosing_type = enclosing_type  # which `Self` means
            alias.type = walk.annotations.annotating(alias, meaning)
        return alias

    # Containers

    def fill(self, container: Node | None, contents: tuple[Ref, ...]) -> None:
        """Give a local list, set or dict that began empty the type of what is first put in it."""
        walk = self.walk
        if container is None or container.type != "identifier":
            return
        held = walk.locals.get(text_of(container), UNKNOWN)
        op, _, operands = walk.table[walk.plain(held)]
        if op == Op.INSTANCE and len(operands) == len(contents) + 1 and not any(operands[1:]):
            filled = walk.instance(operands[0], *map(walk.plain, contents))
            walk.locals[text_of(container)] = walk.initialised(filled, held)

    def extend(self, variable: Node, added: Ref) -> None:
        """A string or a list keeps its type as it grows, but frameworks read what is added."""
        walk = self.walk
        held = walk.locals.get(text_of(variable))
        if held and (walk.table[held][0] >= Op.STRING or walk.context.at_top_level):
            walk.locals[text_of(variable)] = walk.concatenation((held, added), walk.plain(held))

    def keep_final_values(self) -> None:
        """A module's variable may have any type that it was given, but has its last value."""
        walk = self.walk
        for key, declaration in self.declarations.items():
            final = walk.locals.get(key)
            if final and final != declaration.type:
                declaration.type = walk.initialised(self._types(declaration.type), final)

    def _types(self, ref: Ref) -> Ref:
        """A union without the texts and the items that its alternatives had."""
        ref = self.walk.plain(ref)
        op, _, operands = self.walk.table[ref]
        return self.walk.either(map(self._types, operands)) if op == Op.EITHER else ref

    # Targets

    def bind(self, target: Node | None, value: Ref, statement: Node | None = None) -> None:
        """Assign to a name or a pattern. With a `statement`, a new name may be a declaration."""
        if target is None:
            return
        kind = target.type
        if kind == "identifier" and self.walk.in_function():
            self._bind_local(target, value)
        elif kind == "identifier":
            self._bind_shared(target, value, statement)
        elif kind == "attribute":
            self._bind_attribute(target, value, statement or target)
        elif kind in _SEQUENCES:
            self._unpack(children(target), value, statement)
        elif kind in ("parenthesized_expression", "as_pattern_target"):
            self.bind(first(target), value, statement)
        elif kind == "subscript":
            self.fill(first(target), (*self.walk.each(target)[1:2], value))

    def _unpack(self, targets: list[Node], value: Ref, statement: Node | None) -> None:
        walk, element = self.walk, self.walk.element(value)
        offset = 0  # after a star, positions count from the end
        for index, target in enumerate(targets):
            if target.type.startswith("list_splat"):
                self.bind(first(target), walk.builtin("list", element), statement)
                offset = -len(targets)
            else:
                self.bind(target, walk.item(walk.plain(value), index + offset, element), statement)

    def _bind_local(self, target: Node, value: Ref) -> None:
        walk, name = self.walk, text_of(target)
        key = f"{walk.scope.id}.{name}"
        if key in self._globals:
            if name not in walk.facts.imports:
                self._hold(name, target, target, value, owner="")
        elif key in self.written_types:
            held = walk.add(Op.CUSTOM, ASSIGNED, (self.written_types[key], value))
            walk.locals[name] = walk.initialised(held, value)
        else:
            walk.locals[name] = value

    def _bind_shared(self, target: Node, value: Ref, statement: Node | None) -> None:
        """Assign to a name in the body of a module or of a class."""
        walk, name, key = self.walk, text_of(target), self._id(target)
        if statement is not None and walk.context.at_top_level:
            if name in walk.facts.imports:
                return  # a fallback for a failed import, or a wrapper around it
            self._hold(key, target, statement, value, owner="")
        elif statement is not None and walk.in_class():
            if self._in_enum():
                value = walk.instance(walk.scope.enclosing_type)
            self._hold(key, target, statement, value, owner=walk.scope.id)
        if key not in self.written_types or name not in walk.locals:
            walk.locals[name] = value

    def _bind_attribute(self, target: Node, value: Ref, statement: Node) -> None:
        walk, key, name = self.walk, self._id(target), target.named_children[-1]
        member = walk.member(walk.visit(target.named_children[0]), text_of(name))
        owner = walk.context.owner
        if owner is None or not self._is_own_field(target):
            walk.use(Role.WRITE, member, name)
            return
        if walk.is_declared(key):
            walk.use(Role.WRITE, member, name)
        self._hold(key, name, statement, value, owner.id)
        if walk.plain(value) > NULL and key not in self.written_types:
            walk.locals[member] = value

    def _hold(self, key: str, name: Node, whole: Node, value: Ref, owner: str) -> None:
        """Declare a variable or a field, or add to what it may hold."""
        walk, is_ruled_out = self.walk, self.walk.variants.branch.is_ruled_out
        holder = self.declarations.get(key)
        if holder is None:
            if not walk.is_declared(key):  # as a property, or as a function that is replaced
                self.declarations[key] = self._declare(name, whole, value, owner)
                if is_ruled_out:
                    self._ruled_out.add(key)
        elif key in self.written_types or (is_ruled_out and key not in self._ruled_out):
            return
        elif key in self._ruled_out and not is_ruled_out:
            self._ruled_out.remove(key)
            holder.type = value
        else:
            holder.type = walk.either((holder.type, value))

    def _declare(self, name: Node, whole: Node, value: Ref, owner: str) -> Declaration:
        walk, traits = self.walk, []
        if text_of(name).startswith("_"):
            traits.append(Trait.PRIVATE)
        if walk.in_class():
            traits.append(Trait.STATIC)
        kind = Kind.FIELD if owner else Kind.VARIABLE
        right = whole.child_by_field_name("right")
        holder = walk.declare(kind, name, whole, value=right, traits=traits, owner=owner)
        holder.type = value
        if walk.scope.id == owner:
            walk.variants.define(holder.name, holder)
        return holder

    def _id(self, target: Node) -> str:
        owner, context = self.walk.scope.id, self.walk.context
        if context.owner and self._is_own_field(target):
            owner = context.owner.id
        return f"{owner}.{last_name(target)}" if owner else last_name(target)

    def _is_own_field(self, target: Node) -> bool:
        receiver = self.walk.context.receiver
        return target.type == "attribute" and text_of(target.named_children[0]) == receiver

    def _in_enum(self) -> bool:
        """Whether the walk is in the body of an enum, where a name is one of its members."""
        declaration = self.walk.scope.declaration
        return declaration is not None and declaration.kind is Kind.ENUM


def _is_type(node: Node) -> bool:
    """Whether an expression can only be a type: `list[A]`, `Optional[A]`, `A | None`."""
    if node.type == "binary_operator" and text_of(node.child(1)) == "|":
        sides = children(node)
        if any(side.type == "none" or _is_type(side) for side in sides):
            return True
        return all(side.type != "attribute" and is_class_name(side) for side in sides)
    return node.type == "subscript" and _TYPE_FORMS.fullmatch(last_name(node)) is not None
