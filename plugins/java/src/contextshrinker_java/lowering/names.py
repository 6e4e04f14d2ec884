"""Java's imports, and what a simple name may mean where it stands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Declaration, Op, Ref, Role, children, text_of
from contextshrinker_java.terms import CALLABLE_MARK, TYPE_MARK, Custom, method_name

if TYPE_CHECKING:
    from contextshrinker_java.lowering.file import JavaFile


def type_key(name: str) -> str:
    """The key in `locals` of a local class or a type variable, which a variable does not hide."""
    return name + TYPE_MARK


class Enclosing:
    """The class that the walk is inside. Outside any, it has no declaration."""

    def __init__(
        self,
        declaration: Declaration | None = None,
        ref: Ref = UNKNOWN,
        outer: Enclosing | None = None,
        members: frozenset[str] = frozenset(),
    ) -> None:
        self.declaration = declaration
        self.ref = ref
        self.members = members  # the names that it and the classes around it declare
        self.inherits = bool(declaration and declaration.bases)
        self.captured: dict[str, Ref] = {}  # the variables of the methods around a local class
        self.names: dict[str, Ref] = {}  # those that were asked for so far
        if outer:
            self.members |= outer.members
            self.inherits |= outer.inherits


class Names:
    def __init__(self, walk: JavaFile) -> None:
        self.walk = walk
        self.imported: dict[str, str] = {}  # the full name of each class, by its simple one
        self._imports: list[tuple[str, Node]] = []
        self._used: set[str] = set()

    def on_import_declaration(self, node: Node) -> None:
        walk = self.walk
        name, *star = children(node)
        dotted = _dotted(name)
        owner, _, simple = dotted.rpartition(".")
        if star:
            walk.facts.wildcard_imports.append(walk.use(Role.IMPORT, walk.module(dotted), name))
        elif node.children[1].type == "static":
            self._import_member(walk.use(Role.IMPORT, walk.module(owner), name), simple, name)
        else:
            walk.facts.imports[simple] = walk.module(dotted)
            self.imported[simple] = dotted
            self._imports.append((simple, name))

    def _import_member(self, owner: Ref, name: str, at: Node) -> None:
        """A static import brings in both the fields and the methods of a name."""
        walk = self.walk
        for key in (name, method_name(name)):
            walk.bind_import(key, walk.member(owner, key))
        is_method = name[:1].islower() and f"{name}(".encode() in walk.file.source
        key = method_name(name) if is_method else name
        walk.use(Role.MENTION, walk.member(owner, key), at.child_by_field_name("name") or at)

    def record_imports(self) -> None:
        """An import that only a Javadoc link needs makes no cycle, which shows only at the end."""
        walk = self.walk
        for simple, at in self._imports:
            is_for_docs = simple not in self._used and walk.file.source.count(simple.encode()) > 1
            last = at.child_by_field_name("name") or at
            walk.import_(walk.module(_dotted(at)), last, only_types=is_for_docs)

    def member_or_global(self, name: str) -> Ref:
        """A name that is no local one. Where it cannot be a member, no class is searched for it."""
        enclosing: Enclosing = self.walk.scope.context
        ref = enclosing.names.get(name)
        if ref is None:
            self._used.add(name)
            scope: tuple[Ref, ...] = ()
            is_method = name.endswith(CALLABLE_MARK)
            if enclosing.ref and (is_method or enclosing.inherits or name in enclosing.members):
                scope = (enclosing.ref,)
            ref = enclosing.names[name] = self.walk.add(Op.NAME, name, scope)
        return ref

    def of_type(self, name: str) -> Ref:
        return self.walk.locals.get(type_key(name)) or self.member_or_global(name)

    def on_identifier(self, node: Node) -> Ref:
        walk, name = self.walk, text_of(node)
        ref = walk.locals.get(name)
        if ref is None:
            ref = walk.scope.context.captured.get(name)
        if ref is None:
            ref = walk.read(self.of_type(name), node)
        return ref

    def capture(self, enclosing: Enclosing, outer: Enclosing, fields: set[str]) -> None:
        """Move the variables around a local class out of `locals`, as its fields hide them."""
        walk = self.walk
        variables = outer.captured.copy()
        for name in list(walk.locals):
            if isinstance(name, str) and not name.endswith(TYPE_MARK):
                variables[name] = walk.locals.pop(name)
        this = walk.unary(Op.THIS, enclosing.ref)
        for name, value in variables.items():
            if name in fields:
                continue
            if enclosing.declaration and enclosing.declaration.bases:
                value = walk.add(Op.CUSTOM, Custom.CAPTURED, (value, walk.member(this, name)))
            enclosing.captured[name] = value


def package_name(root: Node) -> str:
    for node in root.named_children:
        if node.type == "package_declaration" and children(node):
            return _dotted(children(node)[-1])
    return ""


def _dotted(node: Node) -> str:
    return "".join(text_of(node).split())
