"""The walk over one file. It hands each kind of node to one of its parts.

    types, docs      written types, in TypeScript and in JSDoc
    expressions      names, members and literals
    calls            calls, decorators and JSX elements
    narrowing        what a test proves
    statements       blocks, hoisting and control flow
    patterns         parameters and destructuring
    functions, classes, objects, variables
    assignments      members that are added by assignment
    modules          imports and exports
    suites           tests, by their titles

A part keeps its own state, and reaches the others through the walk. `locals` also holds `this`,
`super` and the types in scope, and `scope.context` is the type `this` of the enclosing class.
"""

import re

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Condition, FileFacts, Lowering, Op, ParsedFile, Ref
from contextshrinker_js_ts.lowering.assignments import Assignments
from contextshrinker_js_ts.lowering.calls import Calls
from contextshrinker_js_ts.lowering.classes import Classes
from contextshrinker_js_ts.lowering.expressions import Expressions
from contextshrinker_js_ts.lowering.functions import Functions
from contextshrinker_js_ts.lowering.jsdoc import DocTypes
from contextshrinker_js_ts.lowering.modules import Modules
from contextshrinker_js_ts.lowering.narrowing import Narrowing
from contextshrinker_js_ts.lowering.objects import Objects
from contextshrinker_js_ts.lowering.patterns import Patterns
from contextshrinker_js_ts.lowering.statements import Statements
from contextshrinker_js_ts.lowering.suites import Suites
from contextshrinker_js_ts.lowering.syntax import FUNCTIONS
from contextshrinker_js_ts.lowering.types import Types
from contextshrinker_js_ts.lowering.variables import Variables
from contextshrinker_js_ts.vocabulary import Member

_FUNCTION_MARK = re.compile(rb"=>|\)\s*[{:]")  # a literal without one holds no function


class ScriptWalk(Lowering):
    lambdas = FUNCTIONS | {"object", "array", "parenthesized_expression", "ternary_expression"}

    on_comment = on_statement_identifier = on_jsx_text = Lowering.skip
    on_non_null_expression = on_sequence_expression = Lowering.last
    on_type_annotation = on_opting_type_annotation = on_omitting_type_annotation = Lowering.last
    on_adding_type_annotation = on_parenthesized_type = on_readonly_type = Lowering.last
    on_constraint = on_default_type = on_optional_type = on_literal_type = Lowering.last
    on_type_predicate_annotation = on_required_type = Lowering.last
    on_asserts_annotation = on_asserts = Lowering.last

    def __init__(self, source: ParsedFile) -> None:
        super().__init__(source)
        self.scope.context = UNKNOWN
        self.is_javascript = source.path.endswith(("js", "jsx"))
        self.value_names: set[str] = set()  # those that stand in code, and not only in types
        self.types = Types(self)
        self.docs = DocTypes(self)
        self.expressions = Expressions(self)
        self.calls = Calls(self)
        self.narrowing = Narrowing(self)
        self.statements = Statements(self)
        self.patterns = Patterns(self)
        self.functions = Functions(self)
        self.classes = Classes(self)
        self.objects = Objects(self)
        self.variables = Variables(self)
        self.assignments = Assignments(self)
        self.modules = Modules(self)
        self.suites = Suites(self)
        self.delegate(self.types, self.expressions, self.calls, self.statements, self.functions)
        self.delegate(self.classes, self.objects, self.variables, self.assignments, self.modules)

    def run(self) -> FileFacts:
        self.script()
        self.modules.finish()
        return self.finish()

    def script(self) -> None:
        self.modules.name_types(dict(self.docs.named_types()))
        self.statements.sequence(self.file.root.named_children)
        self.assignments.finish()
        self.suites.close()

    def name(self, name: str) -> Ref:
        self.value_names.add(name)
        return self.add(Op.NAME, name)

    def export_default(self, written: Node, statement: Node) -> Ref:
        return self.modules.exported("default", written, statement)

    def condition(self, node: Node) -> Condition:
        return self.narrowing.condition(node)

    def placeholder(self, node: Node) -> Ref | None:
        if node.type in FUNCTIONS:
            return self.function(UNKNOWN)
        return UNKNOWN if _FUNCTION_MARK.search(self.file.source, *node.byte_range) else None

    def given(self, node: Node | None, holder: Ref) -> Ref:
        """Visit the value of a field, or one that must have a written type."""
        value = self.expecting(node, holder)
        is_literal = node is not None and node.type == "object"  # its members have been seen to
        return value if is_literal else self.assigned(holder, value)

    def op_of(self, ref: Ref) -> int:
        return self.table[self.plain(ref)][0]

    def custom(self, operation: str, *operands: Ref) -> Ref:
        """An expression that `operators.py` evaluates."""
        return self.add(Op.CUSTOM, operation, operands)

    def element(self, iterable: Ref) -> Ref:
        """What a loop over a value gives."""
        return self.plain(iterable) and self.invoke(iterable, Member.ELEMENT)
