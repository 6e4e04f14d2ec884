"""The tests of Jest, Vitest, Mocha, Playwright and their like, as symbols named by their titles.

    describe("Cart", () => {              Cart, a suite
      beforeEach(() => { fill() })        Cart.beforeEach, which each test of the suite references
      it("adds an item", () => { ... })   Cart.adds an item
    })

The runners make these functions globals, so they are known by name, in test files only.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import Declaration, Kind, Op, Role, Trait, text_of
from contextshrinker_js_ts.lowering.syntax import FUNCTIONS

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

_SUITES = frozenset({"describe", "fdescribe", "xdescribe", "context", "suite"})
_TESTS = frozenset({"it", "fit", "xit", "test", "xtest", "specify"})
_HOOKS = frozenset(
    f"{when}{what}" for when in ("before", "after") for what in ("", "Each", "All")
) | {"setup", "teardown", "suiteSetup", "suiteTeardown"}
_MODIFIER = re.compile(
    "concurrent|each|fail(ing|s)?|fixme|for|only|parallel|runIf|sequential|serial|shuffle|skip(If)?"
    "|todo"
)
_RUNNER_IMPORT = re.compile(
    rb"""["'](?:vitest|@jest/globals|@playwright/test|(?:node|bun):test)["']"""
)
_NOT_IN_ID = re.compile(r"[\s.#():]+")
_LONGEST_TITLE = 120


@dataclass
class _Suite:
    hooks: list[Declaration] = field(default_factory=list)
    tests: list[tuple[Declaration, Node]] = field(default_factory=list)  # inner suites' too


class Suites:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk
        self._open = [_Suite()]  # the file, and the suites around the walk
        file = walk.file
        self.are_expected = file.language.is_test(file.path) or bool(
            _RUNNER_IMPORT.search(file.source)
        )

    def declare(self, call: Node, callee: Node, arguments: list[Node]) -> bool:
        """Walk a call if it declares a suite, a test or a hook."""
        role = self._role(callee) if arguments else ""
        if not role:
            return False
        function = next((node for node in arguments if node.type in FUNCTIONS), None)
        if role in _HOOKS:
            title = role if function else ""
        elif function is arguments[0] or (function is None and not _names_its_body(arguments)):
            title = ""  # such as `test.skip(isSlow, "reason")`
        else:
            title = _title(arguments[0])
        if not title:
            return False
        declaration = self._declare(role, title, call, function)
        self.are_expected = role in _SUITES  # inside a test, these names mean other things
        if role in _SUITES:
            self._open.append(_Suite())
        self._lower(declaration, callee, arguments)
        if role in _SUITES:
            self.close()
        self.are_expected = True
        return True

    def close(self) -> None:
        """End a suite or the file. Its hooks run for each of its tests."""
        walk, suite = self._walk, self._open.pop()
        for test, call in suite.tests if suite.hooks else ():
            with walk.inside(test):
                for hook in suite.hooks:
                    walk.use(Role.READ, walk.declared(hook.id), call)
        if self._open:
            self._open[-1].tests += suite.tests

    def _role(self, callee: Node) -> str:
        """The word that says what `it.each(...)` or `test.describe.only` declares, if any."""
        members = []
        while callee.type in ("call_expression", "member_expression"):
            if callee.type == "member_expression":
                members.append(text_of(callee.named_children[-1]))
            callee = callee.named_children[0]
        root = text_of(callee) if callee.type == "identifier" else ""
        if root not in _SUITES and root not in _TESTS and root not in _HOOKS:
            return ""
        own = self._walk.declaration(root)
        if (own and own.kind == Kind.FUNCTION) or root in self._walk.locals:
            return ""
        words = [word for word in members if not _MODIFIER.fullmatch(word)]
        if not words:
            return root
        is_known = len(words) == 1 and (words[0] in _SUITES or words[0] in _HOOKS)
        return words[0] if is_known and root in _TESTS else ""

    def _declare(self, role: str, title: str, call: Node, function: Node | None) -> Declaration:
        kind = Kind.NAMESPACE if role in _SUITES else Kind.FUNCTION
        body = function and function.child_by_field_name("body")
        traits = [Trait.LOCAL, Trait.ENTRY]
        declaration = self._walk.declare(kind, call, call, body, traits=traits, named=title)
        # A title often repeats the name of what is tested, and must not pass for a namesake of it.
        declaration.name = f'"{title}"'
        if role in _HOOKS:
            self._open[-1].hooks.append(declaration)
            return declaration
        declaration.traits += (Trait.TEST,)
        if role in _TESTS:
            self._open[-1].tests.append((declaration, call))
        return declaration

    def _lower(self, declaration: Declaration, callee: Node, arguments: list[Node]) -> None:
        walk = self._walk
        filled = len(walk.variables.filled)
        with walk.inside(declaration) as scope:
            scope.caller = declaration.id
            runner, at = walk.expressions.reference(callee)
            walk.call_use(runner, at)
            walk.arguments(Op.CALL, runner, arguments)
            inner = walk.locals
        walk.variables.keep_filled(filled, inner)


def _names_its_body(arguments: list[Node]) -> bool:
    """`it("title", check)` and `it("title", withApp(() => {}))`."""
    is_titled = arguments[0].type in ("string", "template_string")
    return is_titled and len(arguments) > 1 and arguments[1].type != "string"


def _title(node: Node) -> str:
    text = text_of(node)
    if node.type in ("string", "template_string"):
        text = text[1:-1]
    return _NOT_IN_ID.sub(" ", text[:_LONGEST_TITLE]).strip() or "?"
