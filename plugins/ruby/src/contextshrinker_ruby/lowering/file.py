"""The walk of one file. Its parts handle the nodes, and share what is here."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace
from tree_sitter import Node, Parser

from contextshrinker.core import (
    UNKNOWN,
    Declaration,
    FileFacts,
    Lowering,
    Op,
    ParsedFile,
    Ref,
    Role,
)
from contextshrinker_ruby import erb
from contextshrinker_ruby.lowering.calls import Calls
from contextshrinker_ruby.lowering.classes import Classes
from contextshrinker_ruby.lowering.context import Context
from contextshrinker_ruby.lowering.macros import Macros
from contextshrinker_ruby.lowering.methods import Methods
from contextshrinker_ruby.lowering.statements import Statements
from contextshrinker_ruby.lowering.suites import Suites
from contextshrinker_ruby.lowering.variables import Variables
from contextshrinker_ruby.rails.macros import RailsMacros
from contextshrinker_ruby.terms import CONSTANT, LEXICAL


class RubyFile(Lowering):
    line_comment = b"#"

    def __init__(self, source: ParsedFile) -> None:
        super().__init__(source)
        self.scope.context = Context(self.module(LEXICAL))
        self.calls = Calls(self)
        self.classes = Classes(self)
        self.methods = Methods(self)
        self.variables = Variables(self)
        self.suites = Suites(self)
        self.macros = Macros(self)
        self.rails = RailsMacros(self)
        self.delegate(self.calls, self.classes, self.macros, self.methods, self.variables)
        self.delegate(Statements(self))

    def run(self) -> FileFacts:
        if not erb.is_template(self.file.path):
            return super().run()
        root = Parser(self.file.grammar).parse(erb.code_of(self.file.source)).root_node
        self.facts.has_syntax_errors = root.has_error
        self.visit(root)
        return self.finish()

    @property
    def context(self) -> Context:
        context: Context = self.scope.context
        return context

    @contextmanager
    def changed(self, **changes: Any) -> Iterator[None]:
        """Walk in a context that differs so from the present one."""
        scope, outer = self.scope, self.context
        scope.context = replace(outer, **changes)
        try:
            yield
        finally:
            scope.context = outer

    def this(self, owner: Declaration | None, *, is_static: bool = False) -> Ref:
        """`self` in a method of a class."""
        if owner is None:
            return self.module(LEXICAL)
        instance = self.unary(Op.THIS, self.declared(owner.id))
        return self.unary(Op.CLASS_OF, instance) if is_static else instance

    def constant(self, written: str) -> Ref:
        """What a name such as `Shop::Till` stands for here."""
        nesting = () if written.startswith("::") else self.context.nesting
        *scopes, name = written.removeprefix("::").split("::")
        place = "\n".join([LEXICAL + " ".join(nesting), *scopes])
        return self.member(self.module(place), name + CONSTANT)

    def send(self, receiver: Ref, name: str, at: Node, arguments: Sequence[Ref] = ()) -> Ref:
        """Record a call of a method, and give its result."""
        callee = self.use(Role.CALL, self.member(receiver, name), at)
        return self.call(callee, *arguments) if receiver else UNKNOWN

    def external(self, name: str, *arguments: Ref) -> Ref:
        """A value of a class from outside the repository."""
        return self.add(Op.EXTERNAL, name, arguments)
