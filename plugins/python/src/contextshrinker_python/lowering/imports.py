"""Python's imports, and what a file says about the imports of others."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    NULL,
    UNKNOWN,
    Op,
    Ref,
    Role,
    children,
    text_of,
)
from contextshrinker_python.lowering.paths import PathReader
from contextshrinker_python.lowering.syntax import (
    string_value,
)
from contextshrinker_python.terms import (
    ALL,
    SEARCH_PATH,
)

if TYPE_CHECKING:
    from contextshrinker_python.lowering.file import PythonFile


class Imports:
    def __init__(self, walk: PythonFile) -> None:
        self.walk = walk
        self.local_names: set[str] = set()  # the names that some function or class imports

    def on_import_statement(self, node: Node) -> None:
        for item in node.children_by_field_name("name"):
            dotted, alias = _name_and_alias(item)
            module = self._record(self.walk.module(dotted), item, node)
            if alias:
                self._bind(alias, module)
            else:
                root = dotted.partition(".")[0]
                self._bind(root, self.walk.module(root))

    def on_import_from_statement(self, node: Node) -> None:
        walk = self.walk
        source = walk.module("".join(text_of(node.child_by_field_name("module_name")).split()))
        items = node.children_by_field_name("name")
        for item in items:
            name, alias = _name_and_alias(item)
            self._bind(alias or name, self._record(walk.member(source, name), item, node))
        if items:
            return
        self._record(source, node, node)
        if walk.variants.branch.is_ruled_out:  # of several star imports, the last wins
            walk.facts.wildcard_imports.insert(0, source)
        else:
            walk.facts.wildcard_imports.append(source)

    def _record(self, ref: Ref, at: Node, statement: Node) -> Ref:
        walk = self.walk
        if walk.file.source.startswith(b"lazy", statement.start_byte):
            return walk.use(Role.LATE_IMPORT, ref, at)
        return walk.import_(ref, at, only_types=walk.variants.branch.only_types)

    def _bind(self, name: str, ref: Ref) -> None:
        walk = self.walk
        walk.bind_import(name, ref)
        if walk.context.at_top_level:
            walk.locals.pop(name, None)
            walk.variants.define(name, None)
        else:
            self.local_names.add(name)

    def original_name(self, name: str) -> str:
        """A name as it was before any `import ... as`."""
        op, member, _ = self.walk.table[self.walk.facts.imports.get(name, UNKNOWN)]
        return member if op == Op.MEMBER else name

    def full_name(self, ref: Ref) -> str:
        """The dotted name of something imported, such as `enum.Flag`. Otherwise it is empty."""
        op, text, operands = self.walk.table[ref]
        if op == Op.MODULE:
            return text
        if op == Op.NAME and text in self.walk.facts.imports:
            return self.full_name(self.walk.facts.imports[text])
        if op == Op.EITHER:  # an import with a fallback
            return self.full_name(operands[0])
        if op == Op.MEMBER and (owner := self.full_name(operands[0])):
            return f"{owner}.{text}"
        return ""

    def export(self, listed: Node) -> None:
        """Add to `__all__`, which is kept as an object with those members unless it is computed."""
        walk = self.walk
        names = [string_value(item) for item in children(listed)]
        earlier = walk.facts.notes.get(ALL)
        is_literal = listed.type in ("list", "tuple", "argument_list") and all(names)
        if not is_literal or earlier == UNKNOWN:
            walk.facts.notes[ALL] = UNKNOWN
            return
        if earlier:
            names[:0] = walk.table[earlier][1].split("\n")
        walk.facts.notes[ALL] = walk.record(dict.fromkeys(filter(None, names), NULL))

    @cached_property
    def _paths(self) -> PathReader:
        return PathReader(self.walk.file.path, self.walk.file.root)

    def add_search_path(self, folder: Node) -> None:
        """Note a folder that is put on `sys.path`, if the file itself says which it is."""
        walk = self.walk
        path = self._paths.read(folder)
        if path is not None:
            earlier = walk.table[walk.facts.notes.get(SEARCH_PATH, UNKNOWN)][2]
            folders = (*earlier, walk.add(Op.LITERAL, path))
            walk.facts.notes[SEARCH_PATH] = walk.add(Op.TUPLE, "", folders)


def _name_and_alias(node: Node) -> tuple[str, str]:
    if node.type == "aliased_import":
        return text_of(node.child_by_field_name("name")), text_of(node.child_by_field_name("alias"))
    return text_of(node), ""
