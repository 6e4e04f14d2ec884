"""The walk of one Go file.

A variable's type never changes, so the walk follows assignments only for frameworks: to tell which
string or router a variable holds. `Variables` says which variables those are.
"""

from tree_sitter import Node

from contextshrinker.core import Lowering, Op, ParsedFile, Role, Trait, first, text_of
from contextshrinker_go.lowering.calls import Calls
from contextshrinker_go.lowering.declarations import TypeDeclarations
from contextshrinker_go.lowering.expressions import Expressions, string_value
from contextshrinker_go.lowering.functions import Functions
from contextshrinker_go.lowering.statements import Statements
from contextshrinker_go.lowering.types import Types
from contextshrinker_go.lowering.variables import Variables
from contextshrinker_go.terms import PACKAGE_NAME, default_name, is_exported, package_of


class GoFile(Lowering):
    """The `context` of a scope says whether it is inside a function's body."""

    on_package_clause = on_comment = on_label_name = Lowering.skip
    on_int_literal = on_true = on_false = Lowering.skip
    on_parenthesized_expression = on_parenthesized_type = on_pointer_type = Lowering.last
    on_literal_element = on_negated_type = on_type_assertion_expression = Lowering.last

    def __init__(self, source: ParsedFile) -> None:
        package = _package_name(source.root)
        super().__init__(source, _module_of(source.path, package))
        self.facts.notes[PACKAGE_NAME] = self.add(Op.LITERAL, package)
        self.packages: dict[str, str] = {}  # the path of each import, by its name
        self.types = Types(self)
        self.variables = Variables(self)
        self.functions = Functions(self)
        self.delegate(self.types, self.variables, self.functions, TypeDeclarations(self))
        self.delegate(Expressions(self), Calls(self), Statements(self))

    @property
    def in_body(self) -> bool:
        return bool(self.scope.context)

    def traits(self, name: Node) -> list[Trait]:
        """Those that a declaration has by its name and its place."""
        traits = []
        if not is_exported(text_of(name)):
            traits.append(Trait.PRIVATE)
        if self.in_body:
            traits.append(Trait.LOCAL)
        return traits

    def on_import_spec(self, node: Node) -> None:
        path = string_value(node.child_by_field_name("path"))
        name = text_of(node.child_by_field_name("name")) or default_name(path)
        package = self.use(Role.IMPORT, self.module(path), node)
        if name == ".":
            self.facts.wildcard_imports.append(package)
        elif name != "_":
            self.facts.imports[name] = package
            self.packages[name] = path


def _package_name(root: Node) -> str:
    for node in root.named_children:
        if node.type == "package_clause":
            return text_of(first(node))
    return ""


def _module_of(path: str, package: str) -> str:
    """Commands and external tests cannot be imported, and may share a folder with a package."""
    module = package_of(path[: path.rfind("/") + 1])
    is_external_test = package.endswith("_test") and path.endswith("_test.go")
    if package == "main" or is_external_test:
        return module + package
    return module
