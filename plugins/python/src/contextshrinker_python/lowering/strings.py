"""Python's strings, whose text is kept for frameworks to read as paths and keys."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Op,
    Ref,
    text_of,
)

if TYPE_CHECKING:
    from contextshrinker_python.lowering.file import PythonFile

_QUOTES = b"\"'"
_PERCENT_HOLE = re.compile(r"%(?:\((\w+)\))?[sdr]")
_BRACE_HOLE = re.compile(r"\{(\w*)\}")


class Strings:
    def __init__(self, walk: PythonFile) -> None:
        self.walk = walk
        self.type = walk.builtin("str")
        self._source = walk.file.source

    def on_string(self, node: Node) -> Ref:
        start, end = node.byte_range
        if self._source[start] not in _QUOTES:
            return self._prefixed(node)
        if self._source.find(b" ", start, end) >= 0:  # prose, which is no path or key
            return self.type
        return self.walk.string(self._source[start:end].strip(_QUOTES).decode(), self.type)

    def _prefixed(self, node: Node) -> Ref:
        walk, parts = self.walk, []
        for part in node.named_children[1:-1]:
            if part.type == "interpolation":
                parts.append(walk.each(part)[0])
            else:
                parts.append(walk.string(text_of(part), self.type))
        if len(parts) == 1 and walk.table[parts[0]][0] == Op.STRING:
            return parts[0]
        return walk.concatenation(parts, self.type)

    def on_concatenated_string(self, node: Node) -> Ref:
        return self.walk.concatenation(self.walk.each(node), self.type)

    def percent(self, template: Ref, operand: Ref) -> Ref:
        """`template % operand`."""
        op, _, operands = self.walk.table[operand]
        values = operands[1:] if op == Op.LIST else (operand,)
        return self._filled(template, _PERCENT_HOLE, values)

    def format(self, template: Ref, arguments: Sequence[Ref]) -> Ref:
        """`template.format(*arguments)`."""
        return self._filled(template, _BRACE_HOLE, arguments)

    def _filled(self, template: Ref, hole: re.Pattern[str], values: Sequence[Ref]) -> Ref:
        walk = self.walk
        op, text, _ = walk.table[template]
        if op != Op.STRING:
            return self.type
        named = {walk.table[ref][1]: ref for ref in values if walk.table[ref][0] == Op.NAMED}
        named |= {str(position): ref for position, ref in enumerate(values)}
        head, *rest = hole.split(text)
        parts = [walk.string(head, self.type)]
        for position, (key, after) in enumerate(zip(rest[::2], rest[1::2], strict=True)):
            parts += [named.get(key or str(position), UNKNOWN), walk.string(after, self.type)]
        return walk.concatenation(parts, self.type)
