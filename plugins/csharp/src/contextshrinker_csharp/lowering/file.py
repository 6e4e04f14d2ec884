"""The walk of one C# file: its namespaces and usings here, and the rest in the other modules.

A variable's type never changes, so there is no control flow to follow.
"""

import re

from tree_sitter import Node

from contextshrinker.core import FileFacts, Lowering, Op, ParsedFile, Ref, children, text_of
from contextshrinker_csharp.lowering.attributes import Attributes
from contextshrinker_csharp.lowering.calls import TARGETED, Calls
from contextshrinker_csharp.lowering.classes import Classes
from contextshrinker_csharp.lowering.expressions import Expressions
from contextshrinker_csharp.lowering.functions import Functions
from contextshrinker_csharp.lowering.statements import Statements
from contextshrinker_csharp.lowering.types import Types
from contextshrinker_csharp.terms import NAMESPACE_PREFIX, NAMESPACES, SHARED, USINGS, Custom

_GLOBAL_USING = re.compile(rb"(?m)^\s*global\s+using\b")


class CSharpFile(Lowering):
    lambdas = TARGETED
    on_preproc_if = on_preproc_region = on_preproc_endregion = on_preproc_pragma = Lowering.skip
    on_preproc_define = on_documentation_comment = on_comment = Lowering.skip
    on_ref_expression = on_checked_expression = Lowering.last

    def __init__(self, source: ParsedFile) -> None:
        super().__init__(source, _module_of(source))
        self.namespace = ""
        self._namespaces: list[str] = []
        self._global_usings: list[Ref] = []
        self.types = Types(self)
        self.attributes = Attributes(self)
        self.functions = Functions(self)
        self.calls = Calls(self)
        self.statements = Statements(self)
        self.delegate(self.types, self.attributes, self.functions, self.calls, self.statements)
        self.delegate(Classes(self), Expressions(self))

    def finish(self) -> FileFacts:
        self.facts.notes[NAMESPACES] = self.add(Op.LITERAL, "\n".join(self._namespaces))
        if self._global_usings:
            self.facts.notes[USINGS] = self.add(Op.TUPLE, "", tuple(self._global_usings))
        return super().finish()

    def placeholder(self, node: Node) -> Ref | None:
        return self.calls.placeholder(node)

    def common(self, alternatives: list[Ref]) -> Ref:
        """One of several values, whose type is the one that they all convert to."""
        types = tuple(dict.fromkeys(map(self.plain, alternatives)))
        if len(types) < 2:
            return self.either(alternatives)
        return self.add(Op.CUSTOM, Custom.COMMON, types)

    def on_compilation_unit(self, node: Node) -> None:
        statements = [part for part in node.named_children if part.type == "global_statement"]
        self.functions.hoist([inner for outer in statements for inner in children(outer)])
        self.each(node)

    def on_namespace_declaration(self, node: Node) -> None:
        outer = self.namespace
        self.on_file_scoped_namespace_declaration(node)
        self.namespace = outer

    def on_file_scoped_namespace_declaration(self, node: Node) -> None:
        name, *members = children(node)
        self.namespace = f"{self.namespace}.{_dotted(name)}".removeprefix(".")
        self._namespaces.append(self.namespace)
        for member in members:
            self.visit(member)

    def on_using_directive(self, node: Node) -> None:
        """A `using` loads nothing, so it makes no cycle."""
        keywords, written = [part.type for part in node.children], children(node)[-1]
        alias = text_of(node.child_by_field_name("name")) if "=" in keywords else ""
        if alias or "static" in keywords:
            used = self.types.of_using(written)
        else:
            used = self.module(_dotted(written))
        self.import_(used, written, only_types=True)
        if "global" in keywords:
            self._global_usings.append(self.named(alias, used) if alias else used)
        elif alias:
            self.facts.imports[alias] = used
        else:
            self.facts.wildcard_imports.append(used)


def _module_of(source: ParsedFile) -> str:
    if b"global using" in source.source and _GLOBAL_USING.search(source.source):
        return SHARED
    for node in source.root.named_children:
        if node.type.endswith("namespace_declaration"):
            return NAMESPACE_PREFIX + _dotted(node.child_by_field_name("name"))
    return source.path


def _dotted(node: Node | None) -> str:
    return "".join(text_of(node).split()).removeprefix("global::")
