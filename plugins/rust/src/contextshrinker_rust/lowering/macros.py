"""Macros. The grammar leaves their arguments as flat tokens, so those are parsed a second time.

No macro is expanded. `assert_eq!(a.len(), 2)` is read as the tuple `(a.len(), 2)`, `vec![a]` as an
array, and `name! { ... }` as the items or statements between its braces. Where that fails, as the
macro has a syntax of its own, each part between separators is read by itself.
"""

from __future__ import annotations

from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from tree_sitter import Node, Parser, Range

from contextshrinker.core import UNKNOWN, Kind, Ref, Role, Trait, children, text_of
from contextshrinker_rust.lowering.paths import last_name
from contextshrinker_rust.terms import TYPE, Custom, Flag, macro_label

if TYPE_CHECKING:
    from contextshrinker_rust.lowering.file import RustFile

_SEPARATORS = frozenset({",", ";", "=>", ":", "=", "if"})
_TEMPLATES = frozenset({"quote", "quote_spanned", "parse_quote", "stringify", "cfg"})
_GROUPS = ("token_tree", "token_repetition")
_MAX_DEPTH = 12  # each level parses all those inside it once more


class Macros:
    def __init__(self, walk: RustFile) -> None:
        self.walk = walk
        self._parser = Parser(walk.file.grammar)
        self._source = walk.file.source + b";"
        end, (row, column) = len(walk.file.source), (len(walk.lines) - 1, len(walk.lines[-1]))
        self._semicolon = Range((row, column), (row, column + 1), end, end + 1)
        self._depth = 0

    def on_macro_definition(self, node: Node) -> None:
        walk = self.walk
        macro = walk.items.declare(Kind.FUNCTION, node, is_member=True)
        macro.signature = f"macro_rules! {macro.name}"
        macro.flags, macro.labels = (Flag.MACRO,), (macro_label(macro.name),)
        if any(text_of(attribute).startswith("macro_export") for attribute in walk.attributes):
            macro.flags += (Flag.EXPORTED,)
        macro.traits = tuple([trait for trait in macro.traits if trait is not Trait.PRIVATE])
        with walk.items.inside(macro):
            for rule in node.named_children:
                if body := rule.child_by_field_name("right"):
                    self._possible_calls(body)

    def _possible_calls(self, tokens: Node) -> None:
        """What a name means in a macro's body depends on where the macro is used."""
        self._calls_by_name(tokens.children)
        for token in tokens.named_children:
            if token.type in _GROUPS:
                self._possible_calls(token)

    def _calls_by_name(self, tokens: list[Node]) -> None:
        walk = self.walk
        for name, following in pairwise(tokens):
            if name.type == "identifier" and following.type == "!":
                before = self._source[max(0, name.start_byte - 7) : name.start_byte]
                if before == b"crate::" or not before.endswith(b"::"):
                    self._use(name)
            elif name.type == "identifier" and self._source.startswith(b"(", following.start_byte):
                walk.use(Role.CALL, walk.member(UNKNOWN, text_of(name)), name)

    def _use(self, name: Node, origin: Ref = UNKNOWN) -> None:
        walk = self.walk
        walk.use(Role.CALL, walk.custom(Custom.MACRO, "", walk.name(text_of(name)), origin), name)

    def on_macro_invocation(self, node: Node) -> Ref:
        walk, (path, *_, tokens) = self.walk, node.named_children
        prefix = path.child_by_field_name("path")
        self._use(
            last_name(path), walk.paths.path(prefix, TYPE) if prefix else walk.paths.path(path)
        )
        name, value = text_of(last_name(path)), UNKNOWN
        if name not in _TEMPLATES and tokens.named_child_count:
            value = self._arguments(tokens)
        if name == "vec":
            return walk.builtin("Vec", walk.associated(value, "Item"))
        if name == "format":
            return walk.builtin("String")
        return value if name == "dbg" else UNKNOWN

    def _arguments(self, tokens: Node) -> Ref:
        if self._depth >= _MAX_DEPTH:
            self._possible_calls(tokens)
            return UNKNOWN
        self._depth += 1
        opening, *inner, closing = tokens.children
        if opening.type == "{" and inner:
            root = self._parse(inner[0], inner[-1])
        else:
            root = self._parse(opening, closing)
        value = UNKNOWN
        if root.has_error:
            self._parts(inner)
        elif opening.type == "{":
            self.walk.sequence(root.named_children)
        else:
            value = self.walk.last(root.named_children[0])
        self._depth -= 1
        return value

    def _parts(self, tokens: list[Node]) -> None:
        for is_separator, run in groupby(tokens, lambda token: token.type in _SEPARATORS):
            part = list(run)
            if is_separator or not any(token.type in ("identifier", *_GROUPS) for token in part):
                continue
            root = self._parse(part[0], part[-1])
            if not root.has_error:
                self.walk.sequence(children(root))
                continue
            self._calls_by_name(part)
            for token in part:
                if token.type == "token_tree" and token.named_child_count:
                    self._arguments(token)

    def _parse(self, start: Node, end: Node) -> Node:
        """Read some tokens as statements. Positions are the file's."""
        span = Range(start.start_point, end.end_point, start.start_byte, end.end_byte)
        self._parser.included_ranges = [span, self._semicolon]
        return self._parser.parse(self._source).root_node
