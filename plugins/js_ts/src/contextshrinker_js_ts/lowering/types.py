"""TypeScript's written types. Each is lowered to a value of that type."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import NULL, UNKNOWN, Declaration, Kind, Op, Ref, Trait, children, text_of
from contextshrinker_js_ts.lowering.syntax import TYPE_MARK, key_of, modifiers
from contextshrinker_js_ts.vocabulary import Member, Operation

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

_PREDEFINED = {"string": "String", "number": "Number", "boolean": "Boolean"}
_SIGNATURES = {"call_signature": Member.CALL, "construct_signature": Member.NEW}
_FUNCTION_SIGN = re.compile(rb"=>|\[['\"]|\btypeof |(Fn|Func|Function|Handler|Callback)\b")


class Types:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk
        self._inferred: dict[str, Ref] = {}  # the `infer` variables of the condition being walked

    def on_null(self, node: Node) -> Ref:
        return NULL

    on_undefined = on_null

    def on_predefined_type(self, node: Node) -> Ref:
        name = text_of(node)
        if name in _PREDEFINED:
            return self._walk.builtin(_PREDEFINED[name])
        return NULL if name in ("void", "never") else UNKNOWN

    def on_template_literal_type(self, node: Node) -> Ref:
        return self._walk.builtin("String")

    def on_this_type(self, node: Node) -> Ref:
        this: Ref = self._walk.scope.context
        return this

    # Names

    def reference(self, node: Node) -> tuple[Ref, Node]:
        """What a type's name stands for, and where its last part is."""
        walk = self._walk
        if node.type == "generic_type":
            return self.reference(node.named_children[0])
        if not node.named_child_count:
            name = text_of(node)
            return walk.locals.get(name + TYPE_MARK) or walk.add(Op.NAME, name), node
        owner, last = node.named_children[0], node.named_children[-1]
        if owner.type in ("nested_identifier", "identifier"):
            outer = walk.read(*self.reference(owner))
        else:
            outer = walk.visit(owner)
        return walk.member(outer, text_of(last)), last

    def on_type_identifier(self, node: Node) -> Ref:
        walk = self._walk
        named, at = self.reference(node)
        if walk.table[named][0] == Op.TYPE_VARIABLE:
            return named
        return walk.instance(walk.read(named, at), *self.arguments(node))

    on_nested_type_identifier = on_generic_type = on_type_identifier

    def arguments(self, node: Node) -> list[Ref]:
        """The type arguments of a type, a call or a parent."""
        listed = node.child_by_field_name("type_arguments")
        return self._walk.each(listed) if listed else []

    def parameters(self, node: Node) -> tuple[Ref, ...]:
        """Bring a declaration's type parameters into scope."""
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return ()
        fields = [parameter.child_by_field_name for parameter in children(listed)]
        return self.variables(
            [(text_of(field("name")), field("constraint"), field("value")) for field in fields]
        )

    def variables(self, variables: list[tuple[str, Node | None, Node | None]]) -> tuple[Ref, ...]:
        """Bring type variables into scope: each a name, a bound and a default."""
        return self._walk.type_variables(variables, "{}" + TYPE_MARK)

    # Operators

    def on_union_type(self, node: Node) -> Ref:
        return self._walk.either(self._walk.each(node))

    def on_intersection_type(self, node: Node) -> Ref:
        return self._walk.both(self._walk.each(node))

    def on_array_type(self, node: Node) -> Ref:
        return self._walk.builtin("Array", self._walk.last(node))

    def on_tuple_type(self, node: Node) -> Ref:
        items = [item.child_by_field_name("type") or item for item in children(node)]
        return self._walk.add(Op.TUPLE, "", tuple(map(self._walk.visit, items)))

    def on_rest_type(self, node: Node) -> Ref:
        return self._walk.element(self._walk.last(node))

    def on_type_query(self, node: Node) -> Ref:
        return self._walk.custom(Operation.TYPE_OF, self._walk.last(node))

    def on_index_type_query(self, node: Node) -> Ref:
        return self._walk.builtin("$Keys", self._walk.last(node))

    def on_lookup_type(self, node: Node) -> Ref:
        walk = self._walk
        found = self.indexed(*walk.each(node)[:2])
        return walk.custom(Operation.TYPE_OF, found) if walk.op_of(found) == Op.MEMBER else found

    def indexed(self, owner: Ref, key: Ref = UNKNOWN) -> Ref:
        """`owner[key]`, as a type or as a value."""
        walk = self._walk
        if not walk.plain(owner):
            return UNKNOWN
        key = walk.plain(key)
        op, name, _ = walk.table[key]
        if op == Op.LITERAL:
            return walk.member(owner, name)
        return walk.custom(Operation.INDEXED, owner, key)

    def on_type_predicate(self, node: Node) -> Ref:
        return self._walk.builtin("$Is", self._walk.field(node, "type"))

    def on_infer_type(self, node: Node) -> Ref:
        name, *bound = children(node)
        (variable,) = self.variables([(text_of(name), next(iter(bound), None), None)])
        self._inferred[text_of(name) + TYPE_MARK] = variable
        return variable

    def on_conditional_type(self, node: Node) -> Ref:
        walk = self._walk
        checked, otherwise = walk.field(node, "left"), walk.field(node, "alternative")
        outer, self._inferred = self._inferred, {}
        with walk.inside():
            pattern = walk.field(node, "right")
            inferred, self._inferred = self._inferred, outer
            walk.locals.update(inferred.items())
            then = walk.field(node, "consequence")
        operands = checked, pattern, then, otherwise, *inferred.values()
        return walk.custom(Operation.CONDITIONAL, *operands)

    # Functions

    def on_function_type(self, node: Node) -> Ref:
        walk = self._walk
        with walk.inside():
            variables, parameters = self.parameters(node), walk.patterns.parameters(node)
            result = node.child_by_field_name("return_type") or node.child_by_field_name("type")
            return walk.function(walk.visit(result), parameters, variables)

    def on_constructor_type(self, node: Node) -> Ref:
        return self._walk.record({Member.NEW: self.on_function_type(node)})

    # Object types

    def on_object_type(self, node: Node) -> Ref:
        return self._walk.record(self.members(node, is_interface=False))

    def members(self, body: Node | None, *, is_interface: bool) -> dict[str, Ref]:
        """The members of an object type. Of an interface, just those that have no name."""
        walk = self._walk
        members: dict[str, Ref] = {}
        method = None
        for member in children(body):
            name = member.child_by_field_name("name")
            if key := _SIGNATURES.get(member.type):
                earlier = members.get(key, UNKNOWN)
                members[key] = walk.overloaded(earlier, self.on_function_type(member))
            elif member.type == "index_signature":
                members |= self._index_signature(member)
            elif name is None:
                continue
            elif member.type != "property_signature":
                method = self._method(member, name, method, is_interface=is_interface)
                if not is_interface:
                    members.setdefault(method.name, walk.declared(method.id))
            elif is_interface:
                written = walk.field(member, "type")
                walk.declare(Kind.FIELD, name, member, named=key_of(name)).type = written
            else:
                members[key_of(name)] = self._property(member, name)
        return members

    def _property(self, node: Node, name: Node) -> Ref:
        """A function at any depth of a named type is declared, for calls to reach."""
        walk, annotation = self._walk, node.child_by_field_name("type")
        written, owner = walk.visit(annotation), walk.scope.declaration
        is_function = annotation and _may_be_function(annotation.named_children[-1])
        if not (is_function and owner and owner.kind in (Kind.ALIAS, Kind.INTERFACE)):
            return written
        field = walk.declare(Kind.FIELD, name, node, traits=[Trait.LOCAL], named=key_of(name))
        field.type = written
        return walk.declared(field.id)

    def _method(
        self, node: Node, name: Node, previous: Declaration | None, *, is_interface: bool
    ) -> Declaration:
        """Declare a method or an accessor, or add an overload to the method before it."""
        walk = self._walk
        is_accessor = not modifiers(node).isdisjoint(("get", "set"))
        if previous and previous.name == key_of(name) and previous.kind == Kind.METHOD:
            method = previous
            walk.extend(method, name, node, None)
        else:
            kind = Kind.FIELD if is_accessor else Kind.METHOD
            method = walk.declare(kind, name, node, traits=[Trait.ABSTRACT], named=key_of(name))
            if not is_interface:
                method.traits += (Trait.LOCAL,)
        with walk.inside(method):
            signature = self.on_function_type(node)
        if is_accessor:
            method.type = walk.call(signature)
        else:
            method.type = walk.overloaded(method.type, signature)
        return method

    def _index_signature(self, node: Node) -> dict[str, Ref]:
        walk = self._walk
        for clause in node.named_children:
            if clause.type == "mapped_type_clause":
                return self._mapped(node, clause)
        members = {Member.INDEX: walk.field(node, "type")}
        if text_of(node.child_by_field_name("index_type")) == "number":
            members[Member.BY_NUMBER] = NULL
        return members

    def _mapped(self, node: Node, clause: Node) -> dict[str, Ref]:
        """`[K in Keys]: Value`."""
        walk = self._walk
        with walk.inside():
            keys = walk.field(clause, "type")
            (key,) = self.variables([(text_of(clause.child_by_field_name("name")), None, None)])
            return {Member.INDEX: walk.field(node, "type"), Member.KEY: key, Member.KEYS: keys}


def _may_be_function(written: Node) -> bool:
    """As `() => void`, `Store["save"]` and `SaveHandler | null` may."""
    if written.type in ("object_type", "array_type", "tuple_type"):
        return False
    return written.type == "function_type" or bool(_FUNCTION_SIGN.search(written.text or b""))
