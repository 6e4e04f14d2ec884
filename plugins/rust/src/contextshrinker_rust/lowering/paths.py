"""Paths such as `crate::shop::Cart::new`, and the `use` items that shorten them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Op, Ref, Role, children, text_of
from contextshrinker_rust.terms import GLOB, METHOD, TYPE, Custom, binding

if TYPE_CHECKING:
    from contextshrinker_rust.lowering.file import RustFile

_SCOPED = ("scoped_identifier", "scoped_type_identifier")
_NAMES = ("identifier", "type_identifier")
_KEYWORDS = ("crate", "self", "super")


def name_of(node: Node) -> str:
    return text_of(node).removeprefix("r#")


def last_name(node: Node) -> Node:
    """The node of the last name in a path or a type, without its type arguments."""
    while inner := (
        node.child_by_field_name("name")
        or node.child_by_field_name("type")
        or node.child_by_field_name("trait")
    ):
        node = inner
    return node


def is_public(item: Node) -> bool:
    return item.named_children[0].type == "visibility_modifier"


class Paths:
    def __init__(self, walk: RustFile) -> None:
        self.walk = walk
        self.scopes = [""]  # the keys of the blocks around the walk, and last that of its module
        self.renamed: dict[str, str] = {}  # the real name of what `use ... as` binds
        self._blocks: Counter[str] = Counter()

    @property
    def in_block(self) -> bool:
        return len(self.scopes) > 1

    @contextmanager
    def within(self, *scopes: str) -> Iterator[None]:
        outer, self.scopes = self.scopes, list(scopes)
        yield
        self.scopes = outer

    @contextmanager
    def block(self) -> Iterator[None]:
        """A block that has items of its own."""
        owner = self.walk.scope.id
        self._blocks[owner] += 1
        with self.within(f"{self.scopes[-1]}.{{{self._ordinal(owner)}}}", *self.scopes):
            yield

    def _ordinal(self, owner: str) -> str:
        return f"{owner.replace('.', '/')}{self._blocks[owner]}"

    # Paths

    def on_identifier(self, node: Node) -> Ref:
        local = self.walk.locals.get(text_of(node))
        return self.walk.read(self.path(node), node) if local is None else local

    def on_self(self, node: Node) -> Ref:
        return self.walk.locals.get("self", UNKNOWN)

    def on_scoped_identifier(self, node: Node) -> Ref:
        return self.walk.read(self.path(node), last_name(node))

    def path(self, node: Node, mark: str = "") -> Ref:
        """What a path names. Each name in it but the last is recorded as a use."""
        walk, kind = self.walk, node.type
        if kind in _NAMES:
            name = name_of(node)
            variable = walk.locals.get(name + TYPE)
            if variable is None:
                return self._name(name + mark)
            return variable if mark else walk.unary(Op.CLASS_OF, variable)
        if kind in _KEYWORDS:
            return walk.module(f"{kind}\n{self.scopes[-1]}")
        if kind not in _SCOPED:
            return walk.visit(node)
        prefix, name = node.child_by_field_name("path"), name_of(last_name(node))
        if prefix is None:
            return walk.module(f"extern\n{name}")
        if mark and (own := walk.locals.get(f"{text_of(prefix)}::{name}")) is not None:
            return own  # an associated type of this `impl`
        name += mark or (METHOD if name[:1].islower() else "")
        qualified = prefix.named_children[0] if prefix.type == "bracketed_type" else prefix
        if qualified.type != "qualified_type":
            return walk.member(self.prefix(prefix), name)
        owner, trait = walk.each(qualified)
        if mark:
            return walk.associated(owner, name.removesuffix(TYPE))
        trait_name = name_of(last_name(qualified.named_children[-1]))
        return walk.custom(Custom.QUALIFIED, trait_name, walk.member(trait, name), owner)

    def prefix(self, node: Node) -> Ref:
        """What stands before a `::`."""
        named = self.path(node, TYPE)
        is_named = node.type in _SCOPED or (
            node.type in _NAMES and name_of(node) + TYPE not in self.walk.locals
        )
        return self.walk.read(named, last_name(node)) if is_named else named

    def _name(self, name: str) -> Ref:
        written = self.walk.name(name)
        if self.scopes == [""]:
            return written
        return self.walk.custom(Custom.SCOPED, " ".join(self.scopes), written)

    # Imports

    def on_use_declaration(self, node: Node) -> None:
        self._import_tree(children(node)[-1], UNKNOWN, is_public(node))

    def on_extern_crate_declaration(self, node: Node) -> None:
        name = text_of(node.child_by_field_name("name"))
        crate = self.walk.module("crate\n" if name == "self" else f"extern\n{name}")
        alias = text_of(node.child_by_field_name("alias")) or name
        self.bind(alias + TYPE, self.walk.use(Role.TYPE_IMPORT, crate, node), is_public(node))

    def _import_tree(self, node: Node, owner: Ref, is_shared: bool, owner_name: str = "") -> None:
        walk, kind, parts = self.walk, node.type, children(node)
        if kind == "use_list":
            for part in parts:
                self._import_tree(part, owner, is_shared, owner_name)
        elif kind == "scoped_use_list":
            if len(parts) > 1:
                owner, owner_name = self._below(owner, parts[0], TYPE), name_of(last_name(parts[0]))
            self._import_tree(parts[-1], owner, is_shared, owner_name)
        elif kind == "use_wildcard":
            source = self._below(owner, parts[0], TYPE) if parts else owner
            self._bind_glob(walk.use(Role.TYPE_IMPORT, source, node), is_shared)
        elif kind == "use_as_clause":
            name = name_of(last_name(parts[0]))
            self.renamed[name_of(parts[1])] = name
            self._import(parts[0], owner, name_of(parts[1]), is_shared)
        else:
            name = owner_name if kind == "self" else name_of(last_name(node))
            self._import(node, owner, name, is_shared)

    def _import(self, path: Node, owner: Ref, name: str, is_shared: bool) -> None:
        value = self._below(owner, path, "")
        self.walk.use(Role.TYPE_IMPORT, value, last_name(path))
        if not owner and text_of(path) == name:
            return  # `use log;` says nothing new
        if path.type != "self":
            self.bind(name, value, is_shared)
        if owner or not text_of(path).startswith(f"{name}::"):  # `use log::log;` hides no crate
            self.bind(name + TYPE, self._below(owner, path, TYPE), is_shared)

    def _below(self, owner: Ref, path: Node, mark: str) -> Ref:
        """A path in a `use`, which may go on from the one before the braces."""
        walk = self.walk
        if path.type == "self" and owner:
            return owner
        if path.type == "scoped_identifier" and (prefix := path.child_by_field_name("path")):
            owner = self._below(owner, prefix, TYPE)
            if text_of(last_name(prefix))[:1].isupper():
                walk.use(Role.MENTION, owner, last_name(prefix))
        elif not owner:
            return self.path(path, mark)
        return walk.member(owner, name_of(last_name(path)) + mark)

    def bind(self, name: str, value: Ref, is_shared: bool = False) -> None:
        """Bind a name in the innermost scope. Each configuration may bind it in its own way."""
        facts = self.walk.facts
        for key in self._keys(name, is_shared):
            facts.notes[key] = self.walk.either(filter(None, [facts.notes.get(key), value]))
        if self.scopes == [""]:
            facts.imports[name] = value

    def _bind_glob(self, source: Ref, is_shared: bool) -> None:
        walk = self.walk
        for key in self._keys(GLOB, is_shared):
            earlier = walk.table[walk.facts.notes.get(key, UNKNOWN)][2]
            walk.facts.notes[key] = walk.add(Op.TUPLE, "", (*earlier, source))
        if self.scopes == [""]:
            walk.facts.wildcard_imports.append(source)

    def _keys(self, name: str, is_shared: bool) -> list[str]:
        own = binding(self.scopes[0], name)
        return [own, binding(self.scopes[0], name, is_public=True)] if is_shared else [own]
