"""The walk of one PHP file."""

from tree_sitter import Node

from contextshrinker.core import Condition, Lowering, Op, ParsedFile, Ref
from contextshrinker_php.lowering.classes import Classes
from contextshrinker_php.lowering.expressions import Expressions
from contextshrinker_php.lowering.functions import Functions
from contextshrinker_php.lowering.names import Names
from contextshrinker_php.lowering.statements import Statements
from contextshrinker_php.lowering.variables import Variables


class PhpFile(Lowering):
    """The `context` of a scope holds the type variables that its docs declare, by name."""

    lambdas = frozenset({"anonymous_function", "arrow_function"})

    on_parenthesized_expression = on_optional_type = Lowering.last
    on_error_suppression_expression = Lowering.last
    on_text = on_text_interpolation = on_php_tag = on_integer = on_boolean = Lowering.skip

    def __init__(self, source: ParsedFile) -> None:
        super().__init__(source)
        self.scope.context = {}
        self.names = Names(self)
        self.variables = Variables(self)
        self.expressions = Expressions(self)
        self.functions = Functions(self)
        self.classes = Classes(self)
        self.delegate(self.names, self.variables, self.expressions, Statements(self))
        self.delegate(self.functions, self.classes)

    def condition(self, node: Node) -> Condition:
        return self.expressions.condition(node)

    def this(self) -> Ref:
        return self.unary(Op.THIS, self.scope.enclosing_type)

    def array(self, key: Ref, value: Ref) -> Ref:
        return self.builtin("phparray", key, value)
