"""`#include`, `#define` and `#if`. No macro is expanded."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Kind, Role, Trait, text_of
from contextshrinker_cpp.terms import INCLUDES, Flag, hidden_namespace_label, macro_label

if TYPE_CHECKING:
    from contextshrinker_cpp.lowering.file import CppFile

# A string, or a name with what leads to it and the sign that follows it.
_WORD = re.compile(rb'"(?:\\.|[^"\\])*"|(\.|->|::|##)?\s*\b([A-Za-z_]\w*)\s*(?=(\(|##|[,);])?)')
_CODE = re.compile(rb"\s*+(?:[^/*#].*[;,{)]|\w+)\s*")  # unlike most lines of a comment
_OPENED = re.compile(r"\bnamespace\s+(\w+)\s*\{")
_KEYWORDS = frozenset({"if", "for", "while", "switch", "return", "sizeof", "void", "int"})


class Directives:
    def __init__(self, walk: CppFile) -> None:
        self.walk = walk
        self.prefixes: set[str] = set()  # of the names that macros paste together
        self.suffixes: set[str] = set()

    def on_preproc_include(self, node: Node) -> None:
        walk, written = self.walk, text_of(node.child_by_field_name("path"))
        if written.startswith(('"', "<")):
            walk.note_also(INCLUDES, walk.use(Role.IMPORT, walk.module(written[:-1]), node))

    def on_preproc_ifdef(self, node: Node) -> None:
        test, *parts = node.named_children
        if test.text == b"0":
            self.walk.field(node, "alternative")
            return
        for part in parts:
            self.walk.visit(part)

    on_preproc_if = on_preproc_elif = on_preproc_elifdef = on_preproc_ifdef

    def on_preproc_def(self, node: Node) -> None:
        walk, name = self.walk, node.named_children[0]
        body, parameters = node.child_by_field_name("value"), node.child_by_field_name("parameters")
        if body is None and parameters is None:
            return  # a switch, or an include guard
        kind = Kind.FUNCTION if parameters else Kind.VARIABLE
        macro = walk.declare(kind, name, node, parameters and body, owner="", value=body)
        opened = map(hidden_namespace_label, _OPENED.findall(text_of(body)))
        macro.flags, macro.labels = (Flag.MACRO,), (macro_label(macro.name), *opened)
        if body is None:
            return
        with walk.inside(macro) as scope:
            scope.caller = macro.id
            if not parameters and text_of(body).strip().isidentifier():
                macro.type = walk.read(walk.names.plain(text_of(body).strip()), body)
            else:
                self._uses(body, re.findall(r"\w+", text_of(parameters)))

    on_preproc_function_def = on_preproc_def

    def _uses(self, body: Node, parameters: list[str]) -> None:
        """The grammar leaves a macro's body as text. A receiver in it is of no known type."""
        walk, (first_row, first_column) = self.walk, body.start_point
        for offset, line in enumerate((body.text or b"").split(b"\n")):
            for found in _WORD.finditer(line):
                before, name, after = [(part or b"").decode() for part in found.groups()]
                if not name or name in _KEYWORDS or name in parameters:
                    continue
                at = first_row + offset, found.start(2) + (0 if offset else first_column)
                if after == "##":
                    self.prefixes.add(name)
                elif before == "##":
                    self.suffixes.add(name)
                elif after == "(":
                    callee = walk.member(UNKNOWN, name) if before else walk.names.plain(name)
                    walk.use(Role.CALL, callee, at)
                elif after and not before:
                    walk.use(Role.READ, walk.names.plain(name), at)

    def note_unread_branches(self) -> None:
        """A repair drops a branch that splits a statement. Each name in it is a possible use."""
        walk, root = self.walk, self.walk.file.root
        parsed, (first_row, _) = root.text or b"", root.start_point
        if b"#" not in walk.file.source or walk.file.source.startswith(parsed, root.start_byte):
            return
        for row, read in enumerate(parsed.split(b"\n"), first_row):
            if read.isspace() and _CODE.fullmatch(walk.lines[row]):
                for found in _WORD.finditer(walk.lines[row]):
                    name = (found[2] or b"").decode()
                    if name and name not in _KEYWORDS:
                        role = Role.CALL if found[3] == b"(" else Role.READ
                        walk.use(role, walk.member(UNKNOWN, name), (row, found.start(2)))

    def keep_pasted(self) -> None:
        """A macro may call any function whose name it can paste together, so none is dead."""
        prefixes, suffixes = tuple(self.prefixes), tuple(self.suffixes)
        for declared in self.walk.facts.declarations if prefixes or suffixes else ():
            is_pasted = declared.name.startswith(prefixes) or declared.name.endswith(suffixes)
            if is_pasted and Trait.PRIVATE in declared.traits:
                declared.traits += (Trait.ENTRY,)
