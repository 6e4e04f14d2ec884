"""What a call gives, and what it expects of a lambda among its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from contextshrinker.core.resolve import types
from contextshrinker.core.resolve.inference import specialised
from contextshrinker.core.resolve.signatures import (
    is_class,
    parameter,
    parameter_names,
    rebound,
    returned,
)
from contextshrinker.core.resolve.values import (
    ClassOf,
    Entity,
    External,
    Intersection,
    Signature,
    Union,
    Value,
    alternatives,
    either,
    is_open,
)

if TYPE_CHECKING:
    from contextshrinker.core.resolve.frame import Call
    from contextshrinker.core.resolve.resolver import Resolver


def result(resolver: Resolver, call: Call) -> Value:
    callee = call.callee()
    if type(callee) is Union:
        return either([_result(resolver, option, call) for option in callee.items])
    return callee and _result(resolver, callee, call)


def _result(resolver: Resolver, callee: Value, call: Call) -> Value:
    if type(callee) is External:
        for supply in resolver.supplements.results:
            if found := supply(resolver, callee, call):
                return found
        return resolver.external_result(callee, call)
    if type(callee) is ClassOf:
        return callee.variable
    if type(callee) is Entity and is_class(callee):
        return _constructed(resolver, callee, call)
    results = {_returned(resolver, chosen, call) for chosen in _chosen(resolver, callee, call)}
    return results.pop() if len(results) == 1 else None


def _chosen(resolver: Resolver, callee: Value, call: Call) -> Sequence[Signature]:
    signatures = resolver.signatures(callee, is_new=call.is_new)
    return signatures if len(signatures) < 2 else resolver.choose(signatures, call)


def _returned(resolver: Resolver, signature: Signature, call: Call) -> Value:
    if not resolver.variables(signature):
        value = returned(resolver, signature)
        if not is_open(value):
            return value
    return returned(resolver, specialised(resolver, signature, call))


def _constructed(resolver: Resolver, of: Entity, call: Call) -> Value:
    symbol = types.type_of(of) or of.symbols[0]
    given = dict(of.bindings)
    if any(variable not in given for variable in types.type_parameters(resolver, symbol)):
        for signature in _chosen(resolver, of, call)[:1]:
            of = Entity(of.symbols, (*resolver.infer(signature, call).items(), *of.bindings))
    return resolver.instantiate(of)


def expected(resolver: Resolver, call: Call, index: int) -> Value:
    """The type that an argument should have, given the others."""
    for callee in alternatives(call.callee()):
        for signature in _chosen(resolver, callee, call):
            if index >= call.count:
                names, name = parameter_names(signature), call.names[index - call.count]
                if name not in names:
                    return None
                index = names.index(name)
            return parameter(resolver, specialised(resolver, signature, call), index)
    return None


def apply(resolver: Resolver, generic: Value, arguments: tuple[Value, ...]) -> Value:
    if type(generic) is External:
        return External(generic.name, arguments, generic.distance)
    if type(generic) is Entity and is_class(generic):
        return types.class_of(resolver, resolver.instantiate(generic, arguments))
    applied = [
        rebound(signature, tuple(zip(resolver.variables(signature), arguments, strict=False)))
        for signature in resolver.signatures(generic) or resolver.signatures(generic, is_new=True)
    ]
    return Intersection(tuple(applied)) if applied else None
