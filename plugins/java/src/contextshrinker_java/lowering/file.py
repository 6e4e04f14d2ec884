"""The walk of one Java file.

Methods have names of their own, so they are looked up as `name()`. A variable's type never changes,
so control flow decides only where a pattern's variable is in scope, and for frameworks which string
a variable holds.
"""

from collections.abc import Sequence

from tree_sitter import Node

from contextshrinker.core import Condition, FileFacts, Lowering, Op, ParsedFile, Ref
from contextshrinker_java.lowering.annotations import Annotations
from contextshrinker_java.lowering.calls import Calls
from contextshrinker_java.lowering.classes import Classes
from contextshrinker_java.lowering.expressions import Expressions
from contextshrinker_java.lowering.lambdas import Lambdas, placeholder, targeted_nodes
from contextshrinker_java.lowering.methods import Methods
from contextshrinker_java.lowering.names import Enclosing, Names, package_name
from contextshrinker_java.lowering.patterns import Patterns
from contextshrinker_java.lowering.statements import Statements
from contextshrinker_java.lowering.types import Types
from contextshrinker_java.lowering.variables import Variables
from contextshrinker_java.terms import Custom, package_of


class JavaFile(Lowering):
    """The `context` of a scope is the `Enclosing` class."""

    on_line_comment = on_block_comment = Lowering.skip
    on_package_declaration = on_module_declaration = Lowering.skip
    on_annotated_type = on_update_expression = on_wildcard = Lowering.last

    def __init__(self, source: ParsedFile) -> None:
        self.package = package_name(source.root)
        super().__init__(source, package_of(self.package))
        self.lambdas = targeted_nodes(source.source)
        self.scope.context = Enclosing()
        self.string_type = self.builtin("String")
        self.boolean = self.primitive("boolean")
        self.names = Names(self)
        self.types = Types(self)
        self.variables = Variables(self)
        self.patterns = Patterns(self)
        self.annotations = Annotations(self)
        self.classes = Classes(self)
        self.delegate(self.names, self.types, self.variables, self.patterns, self.annotations)
        self.delegate(self.classes, Methods(self), Statements(self), Expressions(self))
        self.delegate(Calls(self), Lambdas(self))

    def finish(self) -> FileFacts:
        self.names.record_imports()
        return super().finish()

    def condition(self, node: Node) -> Condition:
        return self.patterns.condition(node)

    def placeholder(self, node: Node) -> Ref | None:
        return placeholder(self, node)

    def primitive(self, name: str) -> Ref:
        return self.add(Op.EXTERNAL, name)

    def common(self, alternatives: Sequence[Ref]) -> Ref:
        """One of several values, whose type is the nearest that they all have."""
        types = tuple(dict.fromkeys(map(self.plain, alternatives)))
        if len(types) < 2:
            return self.either(alternatives)
        return self.initialised(
            self.add(Op.CUSTOM, Custom.COMMON, types), self.either(alternatives)
        )
