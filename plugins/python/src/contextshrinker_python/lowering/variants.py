"""Which of several definitions of one name is meant, as a type checker would choose."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from contextshrinker.core import (
    CALLABLE_KINDS,
    Declaration,
    Kind,
    Op,
    Ref,
    children,
    text_of,
)
from contextshrinker_python.terms import (
    SUPERSEDED,
)

if TYPE_CHECKING:
    from contextshrinker_python.lowering.file import PythonFile

_DEFINED = frozenset({Kind.CLASS, Kind.ENUM, Kind.INTERFACE, Kind.FUNCTION})
_VERSION = (3, 13)
_FLAGS = {"TYPE_CHECKING": True, "PY3": True, "PY2": False}
_VERSION_TEST = re.compile(
    r"sys\.version_info(?:\[(?:0|:\d)\])? *([<>]|[=!]=)=? *\(?(\d)(?:, *(\d\d?))?"
)
_BINDING = re.compile(rb"\n(?:(?:class|def|async def) +(\w+)|(\w+) *=)")
_PLATFORM_TEST = re.compile(r"""sys\.platform *(==|!=|\.startswith\() *["'](\w+)""")


class Branch(NamedTuple):
    """The arm of an `if` or a `try` that the walk is in."""

    id: int = 0  # 0 is outside them all
    is_ruled_out: bool = False  # by `static_truth`
    only_types: bool = False  # under `if TYPE_CHECKING:`


class Variants:
    def __init__(self, walk: PythonFile) -> None:
        self.walk = walk
        self.branch = Branch()
        # By owner and name, the definition that is meant so far. None is an import.
        self._meant: dict[tuple[str, str], tuple[Declaration | None, Branch]] = {}
        self._latest: dict[tuple[str, str], tuple[Declaration | None, Branch]] = {}

    def visit_in(self, branch: Branch, body: Node | None) -> None:
        outer, self.branch = self.branch, branch
        self.walk.visit(body)
        self.branch = outer

    def so_far(self, name: str) -> Ref:
        """A name of the module, for code that runs on import and so sees no later definition."""
        walk, key = self.walk, ("", name)
        if key in self._latest:
            definition, branch = self._latest[key]
            if branch.id != self.branch.id:
                definition, _ = self._meant[key]
            if definition and definition.kind in _DEFINED:
                return walk.declared(definition.id)
        return walk.name(name)

    def in_force(self, name: str, at: Node) -> Ref:
        """What a name of the module means at a place. A function runs once all are defined."""
        walk = self.walk
        latest = None if walk.scope.caller else self._latest.get(("", name))
        if latest is None or self._last_bindings.get(name, 0) <= at.start_byte:
            return walk.add(Op.NAME, name)
        if latest[0] is None and name in walk.facts.imports:
            return walk.facts.imports[name]
        return self.so_far(name)

    @cached_property
    def _last_bindings(self) -> dict[str, int]:
        """Where each name is last bound, by a statement that is under no condition."""
        found = _BINDING.finditer(self.walk.file.source)
        return {(each[1] or each[2]).decode(): each.start() for each in found}

    def define(self, name: str, declaration: Declaration | None) -> None:
        """Note a definition, or with None an import.

        A later one replaces an earlier one, except that of alternatives the first is meant. The
        other alternatives of a function override it, so that call chains go on to them.
        """
        key, branch = (self.walk.scope.id, name), self.branch
        self._latest[key] = declaration, branch
        if key not in self._meant:
            self._meant[key] = declaration, branch
            return
        earlier, earlier_branch = self._meant[key]
        replaces = branch.id in (0, earlier_branch.id)
        was_placeholder = declaration is None and earlier and earlier.kind is Kind.VARIABLE
        is_likelier = earlier_branch.is_ruled_out and not branch.is_ruled_out
        winner, loser = earlier, declaration
        if replaces or was_placeholder or is_likelier:
            self._meant[key] = declaration, branch
            winner, loser = declaration, earlier
        if loser is not None:
            loser.flags += (SUPERSEDED,)
            if winner and not replaces and {winner.kind, loser.kind} <= CALLABLE_KINDS:
                loser.bases = (self.walk.declared(winner.id),)


def static_truth(test: Node) -> bool | None:
    """How a test comes out for a type checker on Linux and a recent Python, if that is plain."""
    match test.type:
        case "parenthesized_expression":
            return static_truth(children(test)[0])
        case "not_operator":
            inner = static_truth(children(test)[0])
            return None if inner is None else not inner
        case "boolean_operator":
            decisive = text_of(test.child_by_field_name("operator")) == "or"
            sides = [static_truth(side) for side in children(test)]
            if decisive in sides:
                return decisive
            return None if None in sides else not decisive
    text = text_of(test)
    if found := _VERSION_TEST.match(text):
        version = tuple([int(part) for part in found.group(2, 3) if part])
        if found[1] in ("<", ">"):
            return (version <= _VERSION) == (found[1] == ">")
        return (version == _VERSION[: len(version)]) == (found[1] == "==")
    if found := _PLATFORM_TEST.match(text):
        return (found[2] == "linux") != (found[1] == "!=")
    return _FLAGS.get(text.rpartition(".")[2])
