"""Functions: the ways in which a value can be called, and the types of their parts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS, Arity, Op, plain
from contextshrinker.core.resolve import types
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.values import (
    Bindings,
    Entity,
    Intersection,
    Signature,
    Union,
    Value,
    Variable,
)

if TYPE_CHECKING:
    from contextshrinker.core.resolve.resolver import Resolver


def signatures(resolver: Resolver, value: Value, is_new: bool) -> list[Signature]:
    if type(value) is Signature:
        return [value]
    if type(value) is Entity:
        if is_class(value):
            return resolver.signatures(value.symbols[0].unit.resolver.constructors(value))
        return _declared_signatures(value)
    if isinstance(value, Intersection | Union):
        return [found for item in value.items for found in resolver.signatures(item, is_new=is_new)]
    if value is None:
        return []
    return _object_signatures(resolver, value, is_new) or []


@remembered
def _object_signatures(resolver: Resolver, value: Value, is_new: bool) -> list[Signature]:
    if type(value) is Variable:
        return resolver.signatures(types.bound(resolver, value), is_new=is_new)
    return resolver.signatures(resolver.settle(resolver.called_member(value, is_new)))


def _declared_signatures(named: Entity) -> list[Signature]:
    found = []
    for symbol in named.symbols:
        if symbol.kind in CALLABLE_KINDS:
            unit = symbol.unit
            ref = plain(unit.expressions, symbol.declaration.type)
            op, _, overloads = unit.expressions[ref]
            if op == Op.FUNCTION:
                found.append(Signature(unit, ref, named.bindings, symbol))
            elif op == Op.BOTH:
                refs = [plain(unit.expressions, overload) for overload in overloads]
                found += [Signature(unit, ref, named.bindings, symbol) for ref in refs]
    return found


def constructors(resolver: Resolver, of: Entity) -> Entity | None:
    own = resolver.own_instance(types.type_of(of) or of.symbols[0])
    for name in resolver.constructor_names:
        if isinstance(found := resolver.find_member(own, name), Entity):
            return found
    return None


def parameter(resolver: Resolver, signature: Signature, index: int) -> Value:
    """The type of the parameter that takes the argument at a position."""
    _, arities, operands = signature.unit.expressions[signature.ref]
    if index >= len(arities):
        if not arities.endswith(Arity.VARIADIC):
            return None
        index = len(arities) - 1
    return resolver.content(signature.unit, operands[index + 1], signature.bindings)


def parameter_names(signature: Signature) -> list[str]:
    """The name of each parameter. It is empty where the plugin gave none."""
    expressions = signature.unit.expressions
    _, arities, operands = expressions[signature.ref]
    written = [expressions[ref] for ref in operands[1 : len(arities) + 1]]
    return [text if op == Op.NAMED else "" for op, text, _ in written]


def returned(resolver: Resolver, signature: Signature) -> Value:
    """The type of a signature's result."""
    _, _, operands = signature.unit.expressions[signature.ref]
    return resolver.content(signature.unit, operands[0], signature.bindings)


def variables(signature: Signature) -> list[Variable]:
    expressions = signature.unit.expressions
    _, arities, operands = expressions[signature.ref]
    refs = operands[len(arities) + 1 :]
    return [Variable(signature.unit, expressions[ref][1]) for ref in refs] if refs else []


def is_class(entity: Entity) -> bool:
    """Whether calling the name constructs something. A function of the same name comes first."""
    is_type = False
    for symbol in entity.symbols:
        if symbol.kind in CALLABLE_KINDS:
            return False
        is_type = is_type or symbol.kind in TYPE_KINDS
    return is_type


def rebound(signature: Signature, more: Bindings) -> Signature:
    return Signature(signature.unit, signature.ref, signature.bindings + more, signature.symbol)
