"""The walk of one Rust file. A variable's type never changes, so it follows no control flow."""

from collections.abc import Iterable

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Lowering, Op, ParsedFile, Ref
from contextshrinker_rust.lowering.calls import Calls
from contextshrinker_rust.lowering.expressions import Expressions
from contextshrinker_rust.lowering.functions import Functions
from contextshrinker_rust.lowering.items import Items
from contextshrinker_rust.lowering.macros import Macros
from contextshrinker_rust.lowering.paths import Paths
from contextshrinker_rust.lowering.patterns import Patterns
from contextshrinker_rust.lowering.types import Types
from contextshrinker_rust.terms import TYPE, Custom

_IMPORTS = ("use_declaration", "extern_crate_declaration")


def _binds_a_name(statement: Node) -> bool:
    kind = statement.type
    return kind in _IMPORTS or (kind.endswith("_item") and kind != "attribute_item")


class RustFile(Lowering):
    """The `context` of a scope says whether it is built only for tests."""

    lambdas = frozenset({"closure_expression"})
    on_line_comment = on_block_comment = on_lifetime = on_label = Lowering.skip
    on_attribute_item = on_inner_attribute_item = on_visibility_modifier = Lowering.skip
    on_integer_literal = on_float_literal = Lowering.skip
    on_parenthesized_expression = on_reference_expression = Lowering.last
    on_unsafe_block = on_async_block = on_const_block = on_else_clause = Lowering.last
    on_reference_type = on_pointer_type = on_abstract_type = on_dynamic_type = Lowering.last
    on_type_cast_expression = on_bracketed_type = on_higher_ranked_trait_bound = Lowering.last

    def __init__(self, source: ParsedFile) -> None:
        super().__init__(source)
        self.attributes: list[Node] = []  # those above the item that is being visited
        self.paths = Paths(self)
        self.types = Types(self)
        self.patterns = Patterns(self)
        self.items = Items(self)
        self.functions = Functions(self)
        self.expressions = Expressions(self)
        self.calls = Calls(self)
        self.delegate(self.paths, self.types, self.patterns, self.items, self.functions)
        self.delegate(self.expressions, self.calls, Macros(self))

    def on_source_file(self, node: Node) -> None:
        self.sequence(node.named_children)

    on_declaration_list = on_field_declaration_list = on_enum_variant_list = on_source_file

    def on_block(self, node: Node) -> Ref:
        statements = node.named_children
        with self.scoped():
            if not any(map(_binds_a_name, statements)):
                return self.sequence(statements)
            with self.paths.block():
                return self.sequence(statements)

    def on_expression_statement(self, node: Node) -> Ref:
        value = self.visit(node.named_children[0])
        return value if node.child_count == 1 else UNKNOWN  # with no semicolon

    def sequence(self, nodes: Iterable[Node]) -> Ref:
        """Visit items or statements, each with its attributes, and give the value of the last."""
        value, attributes = UNKNOWN, []
        for node in nodes:
            if node.type == "attribute_item":
                attributes += node.named_children[:1]
            elif not node.is_extra or node.is_error:
                self.attributes, attributes = attributes, []
                value = self.visit(node)
        return value

    def custom(self, operation: str, detail: str, *operands: Ref) -> Ref:
        return operands[0] and self.add(Op.CUSTOM, f"{operation} {detail}", operands)

    def same(self, values: Iterable[Ref]) -> Ref:
        """The type that some values share, as the arms of a `match` do."""
        known = list(dict.fromkeys([value for value in values if self.plain(value)]))
        if len(known) < 2:
            return known[0] if known else UNKNOWN
        return self.custom(Custom.SAME, "", *known)

    def associated(self, owner: Ref, name: str) -> Ref:
        """A value of an associated type, such as an iterator's `Item`."""
        return owner and self.member(owner, name + TYPE)
