"""What the readers of all templates share: scopes, and the ways in which code stands in one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from contextshrinker.core import UNKNOWN, Arity, Locals, Ref
from contextshrinker_js_ts.lowering.syntax import is_path
from contextshrinker_js_ts.templates.markup import Close, Hole, Markup, Open
from contextshrinker_js_ts.templates.snippets import Snippets

if TYPE_CHECKING:
    from contextshrinker_js_ts.templates.walk import TemplateWalk

BLOCK = "{}"  # the name of a scope that is no element


class Reader:
    """A subclass says what a tag and a hole mean. Variables end with the scope that binds them."""

    def __init__(self, walk: TemplateWalk, markup: Markup) -> None:
        self.walk = walk
        self.markup = markup
        self.source = walk.file.source
        self.snippets = Snippets(walk.file)
        self.scopes: list[tuple[str, Locals]] = []  # each with the variables from before it
        self.is_complete = True  # false once some code could not be read

    def read(self) -> None:
        walk = self.walk
        walk.statements.depth += 1
        with walk.deferring():
            for item in self.markup.items:
                if isinstance(item, Open):
                    self.open(item.name)
                    self.tag(item)
                elif isinstance(item, Close):
                    if item.at and walk.binds(item.name) and item.name[0].isupper():
                        walk.calls.close(walk.name(item.name), item.at)
                    self.close(item.name)
                else:
                    self.hole(item)
        walk.statements.depth -= 1

    def tag(self, tag: Open) -> None:
        """Read a start tag."""

    def hole(self, hole: Hole) -> None:
        """Read the code that stands between tags."""

    # Scopes

    def open(self, name: str) -> None:
        self.scopes.append((name, self.walk.locals))
        self.walk.locals = self.walk.locals.copy()

    def close(self, name: str) -> None:
        for depth in reversed(range(len(self.scopes))):
            if self.scopes[depth][0] == name:
                self.walk.locals = self.scopes[depth][1]
                del self.scopes[depth:]
                return

    def bind(self, start: int, end: int, value: Ref = UNKNOWN) -> None:
        """Bind a list of patterns, of which the first takes a value."""
        walk = self.walk
        if function := self.snippets.parameters(start, end):
            expected = value and walk.function(UNKNOWN, [(Arity.REQUIRED, value)])
            walk.patterns.parameters(function, expected=expected)

    # Code

    def expression(self, start: int, end: int) -> Ref:
        if node := self.snippets.expression(start, end):
            return self.walk.visit(node)
        self.statements(start, end)
        return UNKNOWN

    def statements(self, start: int, end: int) -> None:
        root = self.snippets.statements(start, end)
        self.is_complete = self.is_complete and not root.has_error
        self.walk.visit(root)

    def handler(self, start: int, end: int) -> None:
        """Code that runs on an event. A function that it only names is called."""
        node = self.snippets.expression(start, end)
        if node is None:
            self.statements(start, end)
        elif is_path(node):
            self.walk.calls.invoke(*self.walk.expressions.reference(node))
        else:
            self.walk.visit(node)

    def component(self, tag: Open) -> None:
        """Render the component that a tag names as code would, such as `<Menu.Item>`."""
        if name := self.snippets.expression(*tag.at.byte_range):
            self.walk.calls.render(*self.walk.expressions.reference(name))
