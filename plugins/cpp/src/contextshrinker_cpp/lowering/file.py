"""The walk of one C or C++ file. Every branch of an `#if` is read."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, FileFacts, Lowering, Op, ParsedFile, Ref
from contextshrinker_cpp.lowering.calls import Calls
from contextshrinker_cpp.lowering.classes import Classes
from contextshrinker_cpp.lowering.declarations import Declarations
from contextshrinker_cpp.lowering.directives import Directives
from contextshrinker_cpp.lowering.expressions import Expressions
from contextshrinker_cpp.lowering.functions import Functions
from contextshrinker_cpp.lowering.names import Names
from contextshrinker_cpp.lowering.types import Types
from contextshrinker_cpp.stand_ins import stand_ins
from contextshrinker_cpp.terms import Custom, Flag, is_c


class Place(NamedTuple):
    """Where the walk is, as far as names go."""

    scope: str = ""  # the full name of the namespace or the class around
    qualifier: Ref = UNKNOWN  # what stands before the name of the function around
    this: Ref = UNKNOWN
    in_class: bool = False  # directly, and not in one of its methods
    in_body: bool = False
    is_const: bool = False  # inside a `const` method
    is_anonymous: bool = False  # inside a namespace with no name


class CppFile(Lowering):
    on_comment = on_preproc_call = on_attribute_specifier = Lowering.skip
    on_attribute_declaration = on_type_qualifier = on_storage_class_specifier = Lowering.skip
    on_parenthesized_expression = on_comma_expression = on_decltype = Lowering.last
    on_update_expression = on_parameter_pack_expansion = Lowering.last

    def __init__(self, source: ParsedFile) -> None:
        super().__init__(source)
        self.is_c = is_c(source.path)
        self.place = Place()
        self.names = Names(self)
        self.types = Types(self)
        self.classes = Classes(self)
        self.functions = Functions(self)
        self.declarations = Declarations(self)
        self.calls = Calls(self)
        self.directives = Directives(self)
        self.delegate(self.names, self.types, self.classes, self.functions, self.declarations)
        self.delegate(self.calls, Expressions(self), self.directives)

    def finish(self) -> FileFacts:
        self.directives.note_unread_branches()
        self.directives.keep_pasted()
        for declaration in stand_ins(self.facts.declarations, self.lines):
            declaration.flags += (Flag.STAND_IN,)
        return super().finish()

    def on_compound_statement(self, node: Node) -> None:
        if not self.place.in_body:  # the body of a function whose head is a macro, or is broken
            self.functions.headless(node)
            return
        with self.scoped():
            for child in node.named_children:
                self.visit(child)

    on_for_statement = on_if_statement = on_while_statement = on_compound_statement
    on_switch_statement = on_catch_clause = on_compound_statement

    def on_return_statement(self, node: Node) -> None:
        self.scope.returns.append(self.last(node))

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        outer, self.place = self.place, place
        try:
            yield
        finally:
            self.place = outer

    def custom(self, operation: str, detail: str, *operands: Ref) -> Ref:
        return operands[0] and self.add(Op.CUSTOM, f"{operation} {detail}", operands)

    def constant(self, value: Ref) -> Ref:
        return (
            value if self.is_c or self.is_constant(value) else self.custom(Custom.CONST, "", value)
        )

    def is_constant(self, value: Ref) -> bool:
        op, text, _ = self.table[value]
        return op == Op.CUSTOM and text.startswith(Custom.CONST)

    def note_also(self, key: str, ref: Ref) -> None:
        """Add to a note that is a list."""
        earlier = self.table[self.facts.notes.get(key, UNKNOWN)][2]
        self.facts.notes[key] = self.add(Op.TUPLE, "", (*earlier, ref))
