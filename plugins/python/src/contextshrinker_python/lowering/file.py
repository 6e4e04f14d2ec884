"""The walk of one Python file."""

from typing import NamedTuple

from tree_sitter import Node

from contextshrinker.core import (
    Condition,
    Declaration,
    FileFacts,
    Locals,
    Lowering,
    ParsedFile,
    Ref,
    Trait,
)
from contextshrinker_python.lowering.annotations import Annotations
from contextshrinker_python.lowering.calls import Calls
from contextshrinker_python.lowering.classes import Classes
from contextshrinker_python.lowering.expressions import Expressions
from contextshrinker_python.lowering.functions import Functions
from contextshrinker_python.lowering.imports import Imports
from contextshrinker_python.lowering.narrowing import Narrowing
from contextshrinker_python.lowering.statements import Statements
from contextshrinker_python.lowering.strings import Strings
from contextshrinker_python.lowering.variables import Variables
from contextshrinker_python.lowering.variants import Variants


class Context(NamedTuple):
    """What the declarations around the walk decide. It is the `context` of each scope."""

    at_top_level: bool = False  # where variables are declarations of the module
    owner: Declaration | None = None  # the nearest class
    receiver: str = ""  # the name of `self` or `cls`
    self_type: str = "Self"  # or the type variable that the method gives to its receiver
    closure: Locals | None = None  # what a function defined here sees, if not all of `locals`


class PythonFile(Lowering):
    line_comment = b"#"
    lambdas = frozenset({"lambda"})

    on_comment = on_integer = on_float = on_true = on_false = Lowering.skip
    on_future_import_statement = on_nonlocal_statement = Lowering.skip
    on_parenthesized_expression = on_list_splat = Lowering.last

    def __init__(self, source: ParsedFile) -> None:
        super().__init__(source)
        self.scope.context = Context(at_top_level=True, closure={})
        self.variants = Variants(self)
        self.annotations = Annotations(self)
        self.narrowing = Narrowing(self)
        self.strings = Strings(self)
        self.imports = Imports(self)
        self.variables = Variables(self)
        self.expressions = Expressions(self)
        self.calls = Calls(self)
        self.functions = Functions(self)
        self.classes = Classes(self)
        self.delegate(self.annotations, self.strings, self.imports, self.variables, self.calls)
        self.delegate(self.expressions, self.functions, self.classes, Statements(self))

    def run(self) -> FileFacts:
        with self.deferring():
            self.visit(self.file.root)
            self.variables.keep_final_values()
            self.locals = {}  # a function finds the module's names among its declarations
        return self.finish()

    def annotation(self, node: Node | None) -> Ref:
        return self.annotations.value(node)

    def condition(self, node: Node) -> Condition:
        return self.narrowing.condition(node)

    @property
    def context(self) -> Context:
        context: Context = self.scope.context
        return context

    def update_context(self, **changes: object) -> None:
        self.scope.context = self.scope.context._replace(**changes)

    def closure(self) -> Locals:
        """The variables that a function defined here sees. Those of a class's body are not."""
        closure = self.context.closure
        return self.locals if closure is None else closure

    def in_class(self) -> bool:
        return self.scope.id != self.scope.caller

    def in_function(self) -> bool:
        return self.scope.id == self.scope.caller != ""

    def visibility(self, name: str) -> list[Trait]:
        """The traits of a definition that its name and its place decide."""
        if name.startswith("__") and name.endswith("__"):
            return [Trait.ENTRY]
        if self.in_function():
            return [Trait.LOCAL, Trait.PRIVATE]
        if name.startswith("_"):
            return [Trait.PRIVATE]
        return []

    def element(self, iterable: Ref) -> Ref:
        """What iterating over a value gives."""
        return self.invoke(self.invoke(self.plain(iterable), "__iter__"), "__next__")

    def bind_definition(self, declaration: Declaration) -> None:
        """A module's definition under an `if` is left to the resolver, which knows its rivals."""
        if not self.context.at_top_level or not self.variants.branch.id:
            self.locals[declaration.name] = self.declared(declaration.id)
