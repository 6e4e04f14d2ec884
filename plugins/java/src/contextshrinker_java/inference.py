"""The types that Java leaves unwritten: of operators, branches, patterns and generic calls.

The type wanted of a call's result, or taken by a lambda, is only a *hint* for a type variable. It
counts if no argument says otherwise.
"""

from collections.abc import Callable, Sequence

from contextshrinker.core import Arity, Kind, Resolver
from contextshrinker.core import values as v
from contextshrinker_java.conversions import (
    NUMBERS,
    element_of,
    is_static,
    parameters,
    primitive,
    unboxed,
)

Solved = dict[v.Variable | v.Symbol, v.Value]


def arithmetic(operands: Sequence[v.Value]) -> v.Value:
    for operand in operands:
        if v.is_builtin(operand, "String"):
            return operand
    names = [unboxed(operand) for operand in operands]
    if "boolean" in names:
        return v.External("boolean", (), v.Distance.VALUE)
    if None in names:
        return None
    widest = max([name for name in (*names, "int") if name in NUMBERS], key=NUMBERS.index)
    return v.External(str(widest), (), v.Distance.VALUE)


def common(resolver: Resolver, values: Sequence[v.Value]) -> v.Value:
    """The nearest types that several values all have (JLS 4.10.4)."""
    union = v.either(values)
    options = [v.parts(option)[0] for option in v.alternatives(union)]
    instances = [option for option in options if isinstance(option, v.Instance)]
    if len(options) < 2 or len(instances) < len(options):
        return union
    shared: list[v.Value] = []
    for ancestor in resolver.lineage(instances[0]):
        if isinstance(ancestor, v.Instance):
            symbol = ancestor.symbol
            views = [view for one in instances if (view := resolver.ancestor(one, symbol))]
            is_implied = any(resolver.ancestor(nearer, symbol) for nearer in shared)
            if len(views) == len(instances) and not is_implied:
                columns = zip(*[view.arguments for view in views], strict=False)
                shared.append(v.Instance(symbol, tuple(map(_agreed, columns))))
    ancestors = [ancestor for instance in instances for ancestor in resolver.lineage(instance)]
    if not all(isinstance(ancestor, v.Instance) for ancestor in ancestors):
        shared.append(None)  # they may have more in common, outside the repository
    return v.both(shared or [resolver.builtin_instance("Object")])


def _agreed(values: Sequence[v.Value]) -> v.Value:
    known = set(values) - {None}
    return known.pop() if len(known) == 1 else None


def component(resolver: Resolver, named: v.Value, matched: v.Value, index: v.Value) -> v.Value:
    """What a record pattern finds at a position of the value that it matches."""
    record = resolver.instantiate(named)
    if not isinstance(record, v.Instance) or not isinstance(index, v.Literal):
        return None
    names = resolver.member_names(record.symbol)[int(index.text) :]  # components come first
    if not names:
        return None
    bindings = _bindings_for(resolver, resolver.own_instance(record.symbol), matched)
    held = resolver.instantiate(v.Entity((record.symbol,), bindings))
    return resolver.settle(resolver.member(held, names[0]))


def solve(
    resolver: Resolver, signature: v.Signature, count: int, argument: Callable[[int], v.Value]
) -> Solved:
    """What so many arguments show the type variables of a signature to be."""
    solved: Solved = {}
    for index in range(count):
        if v.is_open(pattern := resolver.parameter(signature, index)):
            actual = argument(index)
            is_rest = index == count - 1 and signature.arities[index:] == Arity.VARIADIC
            if is_rest and not primitive(element_of(actual)):  # an array may be all the rest
                actual = element_of(actual) or actual
            resolver.unify(pattern, actual, solved)
    for variable in resolver.variables(signature):  # `C extends Collection<T>` tells T
        if variable in solved and v.is_open(bound := resolver.bound(variable)):
            resolver.unify(bound, solved[variable], solved, 1)
    return solved


def targeted(resolver: Resolver, callee: v.Value, target: Callable[[], v.Value]) -> v.Value:
    """A generic method or class, with what the type wanted of its result says."""
    if not isinstance(callee, v.Entity):
        return callee
    if callee.symbols[0].kind in (Kind.CLASS, Kind.INTERFACE):
        own = resolver.own_instance(callee.symbols[0])
        return v.Entity(callee.symbols, _bindings_for(resolver, own, target()))
    bindings = list(callee.bindings)
    for signature in resolver.signatures(callee):
        if resolver.variables(signature):
            wanted = _bindings_for(resolver, resolver.returned(signature), target())
            bindings += as_hints(dict(wanted)).items()
    return v.Entity(callee.symbols, tuple(bindings))


def _bindings_for(resolver: Resolver, generic: v.Value, target: v.Value) -> v.Bindings:
    """What the variables in a type must be for it to be a kind of `target`."""
    solved: Solved = {}
    if isinstance(target, v.Instance) and isinstance(generic, v.Instance):
        generic = resolver.ancestor(generic, target.symbol) or generic
    resolver.unify(generic, target, solved, 1)
    return tuple(solved.items())


def taken_by(resolver: Resolver, function: v.Signature) -> list[v.Value]:
    """The types of the first parameters of a lambda or a method reference, where they show."""
    match resolver.parameter(function, 0):
        case v.Tuple((v.Entity((method,)) as methods, owner)):
            if isinstance(owner, v.Entity) and not is_static(method):
                return [resolver.instantiate(owner)]
            for signature in resolver.signatures(methods):
                if not resolver.variables(signature):
                    return parameters(resolver, signature)
            return []
        # An accessor that nobody wrote shows as what its field holds.
        case v.Tuple((v.Instance() | v.External(distance=v.Distance.VALUE), v.Entity() as owner)):
            return [resolver.instantiate(owner)]
        case v.Tuple():
            return []
    return parameters(resolver, function)


def hint(variable: v.Variable) -> v.Variable:
    """The key under which a type variable's hint is bound."""
    return v.Variable(variable.unit, f"?{variable.name}")


def as_hints(solved: Solved) -> Solved:
    return {hint(key): value for key, value in solved.items() if isinstance(key, v.Variable)}
