"""Which overload `Owner::method` means where it stands, and what it gives (JLS 15.13)."""

from contextshrinker.core import Frame, Ref, Resolver
from contextshrinker.core import values as v
from contextshrinker_java.conversions import is_static, parameters
from contextshrinker_java.inference import solve
from contextshrinker_java.overloads import best
from contextshrinker_java.terms import method_name


def referenced(frame: Frame, methods: v.Value, owner: Ref, target: Ref) -> v.Value:
    if not isinstance(methods, v.Entity) or len(methods.symbols) == 1:
        return methods
    resolver = frame.resolver
    given, signatures = _given(resolver, frame.value(target)), tuple(resolver.signatures(methods))
    if given is None:
        return None
    if isinstance(frame.value(owner), v.Entity):  # the first argument may be the receiver
        static = tuple([signature for signature in signatures if is_static(signature.symbol)])
        unbound = tuple([signature for signature in signatures if signature not in static])
        chosen = [*(best(resolver, static, given) or ())]
        chosen += best(resolver, unbound, given[1:]) or ()
    else:
        chosen = best(resolver, signatures, given) or []
    if len(chosen) == 1 and chosen[0].symbol:
        return v.Entity((chosen[0].symbol,), methods.bindings)
    return None


def referenced_result(frame: Frame, methods: v.Value, owner: Ref, target: Ref) -> v.Value:
    if not isinstance(methods, v.Entity):
        return None
    resolver, holder = frame.resolver, frame.value(owner)
    given = _given(resolver, frame.value(target)) or ()
    if given and isinstance(holder, v.Entity) and resolver.ancestor(given[0], holder.symbols[0]):
        # The receiver's own type arguments decide the result. A generated accessor has no name.
        methods = resolver.find_member(given[0], method_name(methods.symbols[0].name)) or methods
    method = resolver.settle(referenced(frame, methods, owner, target))
    if not isinstance(method, v.Entity):
        return method  # what the field behind an accessor holds
    for signature in resolver.signatures(method):
        if isinstance(holder, v.Entity) and len(given) > len(signature.arities):
            given = given[1:]
        solved = solve(resolver, signature, len(given), given.__getitem__)
        chosen = [(variable, solved.get(variable)) for variable in resolver.variables(signature)]
        bindings = (*signature.bindings, *chosen)
        return resolver.returned(v.Signature(signature.unit, signature.ref, bindings))
    return None


def _given(resolver: Resolver, target: v.Value) -> tuple[v.Value, ...] | None:
    """What a functional interface passes to its function."""
    for signature in resolver.signatures(target):
        return tuple(parameters(resolver, signature))
    return None
