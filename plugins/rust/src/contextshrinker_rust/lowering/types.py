"""Written types, each of which gives a value of that type, and type parameters."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Arity, Op, Ref, children, text_of
from contextshrinker_rust.terms import DEFAULTED, TYPE, Custom

if TYPE_CHECKING:
    from contextshrinker_rust.lowering.file import RustFile

_NO_TYPES = frozenset({"lifetime", "removed_trait_bound", "use_bounds", "trait_bounds"})


class Types:
    def __init__(self, walk: RustFile) -> None:
        self.walk = walk
        self._hole = UNKNOWN  # what the next `_` stands for
        self._counts: Counter[str] = Counter()

    def filled(self, node: Node, hole: Ref) -> Ref:
        """A type whose first `_` is known."""
        self._hole = hole
        value = self.walk.visit(node)
        self._hole = UNKNOWN
        return value

    def on_type_identifier(self, node: Node) -> Ref:
        if node.text == b"_":
            hole, self._hole = self._hole, UNKNOWN
            return hole
        variable = self.walk.locals.get(text_of(node) + TYPE)
        return self.walk.instance(self.walk.paths.prefix(node)) if variable is None else variable

    def on_scoped_type_identifier(self, node: Node) -> Ref:
        own = self.walk.locals.get(text_of(node))
        return self.walk.instance(self.walk.paths.prefix(node)) if own is None else own

    def on_primitive_type(self, node: Node) -> Ref:
        name = text_of(node)
        return self.walk.builtin(name) if name == "str" else self.walk.add(Op.EXTERNAL, name)

    def on_generic_type(self, node: Node) -> Ref:
        walk, parts = self.walk, node.named_children
        generic = walk.paths.prefix(parts[0])
        arguments = [child for child in children(parts[-1]) if child.type not in _NO_TYPES]
        types = [walk.visit(child) for child in arguments if child.type != "type_binding"]
        value = walk.instance(generic, *types)
        for child in arguments:
            if child.type == "type_binding":
                name = text_of(child.child_by_field_name("name"))
                value = walk.custom(Custom.WITH, name, value, walk.field(child, "type"))
        return value

    on_generic_type_with_turbofish = on_generic_type

    def on_array_type(self, node: Node) -> Ref:
        self.walk.field(node, "length")
        return self.walk.builtin("slice", self.walk.field(node, "element"))

    def on_tuple_type(self, node: Node) -> Ref:
        return self.walk.add(Op.TUPLE, "", tuple(self.walk.each(node)))

    def on_function_type(self, node: Node) -> Ref:
        walk = self.walk
        parameters = [
            (Arity.REQUIRED, walk.visit(child.child_by_field_name("type") or child))
            if child.type == "parameter"
            else (Arity.REQUIRED, walk.visit(child))
            for child in children(node.child_by_field_name("parameters"))
        ]
        return walk.function(walk.field(node, "return_type"), parameters)

    def on_bounded_type(self, node: Node) -> Ref:
        return self._all_of(self._bounds(node))

    def _bounds(self, node: Node | None) -> list[Ref]:
        return [self.walk.visit(child) for child in children(node) if child.type not in _NO_TYPES]

    def _all_of(self, bounds: list[Ref]) -> Ref:
        """What is bound to be a function is taken for just that."""
        functions = [bound for bound in bounds if self.walk.table[bound][0] == Op.FUNCTION]
        return functions[0] if functions else self.walk.both(filter(None, bounds))

    # Type parameters

    def generics(self, item: Node) -> tuple[Ref, ...]:
        """Bring an item's type parameters into scope, with the bounds of its `where` too."""
        walk = self.walk
        parameters = children(item.child_by_field_name("type_parameters"))
        clauses = [child for child in item.named_children if child.type == "where_clause"]
        if not (parameters or clauses):
            return ()
        names: list[str] = []
        defaults: dict[str, Node | None] = {}
        bounds: defaultdict[str, list[Node | None]] = defaultdict(list)
        for parameter in parameters:
            if parameter.type in ("type_parameter", "const_parameter"):
                name = text_of(parameter.child_by_field_name("name"))
                names.append(name)
                defaults[name] = parameter.child_by_field_name("default_type")
                bounds[name].append(parameter.child_by_field_name("bounds"))
                walk.locals[name + TYPE] = self.variable(name, is_defaulted=bool(defaults[name]))
        for predicate in children(clauses[0]) if clauses else ():
            subject = text_of(predicate.child_by_field_name("left"))
            bounds[subject].append(predicate.child_by_field_name("bounds"))
        variables = {name: walk.locals[name + TYPE] for name in names}
        for name, lists in bounds.items():
            limits = [bound for written in lists for bound in self._bounds(written)]
            op, key, earlier = walk.table[walk.locals.get(name + TYPE, UNKNOWN)]
            if op == Op.TYPE_VARIABLE:
                limit = self._all_of([earlier[0], *limits])
                bounded = walk.add(op, key, (limit, walk.visit(defaults.get(name))))
                is_function = walk.table[limit][0] == Op.FUNCTION
                walk.locals[name + TYPE] = limit if is_function else bounded
                variables[name] = bounded
        return tuple([variables[name] for name in names])

    def variable(self, name: str, limits: Node | None = None, *, is_defaulted: bool) -> Ref:
        key = f"{name} {self.walk.scope.id}"
        self._counts[key] += 1
        key += f" {self._counts[key]}{DEFAULTED if is_defaulted else ''}"
        return self.walk.add(Op.TYPE_VARIABLE, key, (self._all_of(self._bounds(limits)), UNKNOWN))
