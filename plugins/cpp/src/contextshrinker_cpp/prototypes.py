"""Joins prototypes to their definitions. Two are of one function if their parameters agree."""

from collections.abc import Sequence

from contextshrinker.core import CALLABLE_KINDS, Kind, Resolver, remembered
from contextshrinker.core import values as v
from contextshrinker_cpp import names
from contextshrinker_cpp.names import has
from contextshrinker_cpp.terms import Flag, is_c, joined


def passing(signature: v.Signature) -> list[str]:
    """The `Passing` of each parameter."""
    expressions = signature.unit.expressions
    refs = expressions[signature.ref][2][1 : len(signature.arities) + 1]
    return [expressions[ref][1] for ref in refs]


@remembered
def shape(resolver: Resolver, function: v.Symbol) -> tuple[object, ...]:
    """What tells a function from its overloads. The first item is the number of parameters."""
    for signature in resolver.signatures(v.Entity((function,))):
        types = parameter_types(resolver, signature)
        return len(types), has(function, Flag.CONST), *passing(signature), *types
    return (-1,)


def parameter_types(resolver: Resolver, signature: v.Signature) -> list[object]:
    count = len(signature.arities)
    return [_erased(resolver.parameter(signature, index)) for index in range(count)]


def _erased(value: v.Value) -> object:
    """Each declaration of a template has type variables of its own."""
    if isinstance(value, v.Instance):
        return value.symbol, *map(_erased, value.arguments)
    return value.name if isinstance(value, v.External) else type(value)


def alike(resolver: Resolver, function: v.Symbol, others: Sequence[v.Symbol]) -> list[v.Symbol]:
    wanted = shape(resolver, function)
    return [other for other in others if shape(resolver, other) == wanted]


def owner(resolver: Resolver, member: v.Symbol) -> v.Symbol | v.Module | None:
    """The class or the namespace of a function."""
    if found := names.qualifier(resolver, member):
        return found
    if member.kind is Kind.FUNCTION:
        return v.Module(names.full_name(member).rpartition("::")[0])
    return resolver.owner_of(member)


@remembered
def _side(
    resolver: Resolver, home: v.Symbol | v.Module, name: str, unit: v.Unit | None, prototypes: bool
) -> tuple[v.Symbol, ...]:
    """The prototypes of a name, or else its definitions, with the `static` ones of one file."""
    if isinstance(home, v.Module):
        assert unit
        inside = names.meant_in(resolver, unit, joined(home.key, name))
        inside = [s for s in inside if s.unit is unit or not has(s, Flag.INTERNAL)]
    else:
        inside = list(resolver.declared(home.unit.module, home.declaration.id, name))
    symbols = [
        symbol
        for symbol in dict.fromkeys(inside + names.defined_outside(resolver, home, name))
        if symbol.kind in CALLABLE_KINDS and has(symbol, Flag.PROTOTYPE) == prototypes
    ]
    return tuple(symbols)


@remembered
def _grouped(
    resolver: Resolver, functions: tuple[v.Symbol, ...]
) -> tuple[list[v.Symbol], dict[object, list[v.Symbol]]]:
    """Those in C, which has no overloads, and all of them by their shapes."""
    by_shape: dict[object, list[v.Symbol]] = {}
    for function in functions:
        by_shape.setdefault(shape(resolver, function), []).append(function)
    return [function for function in functions if is_c(function.unit.path)], by_shape


@remembered
def twins(resolver: Resolver, function: v.Symbol) -> list[v.Symbol]:
    """The definitions of a prototype, or the prototypes of a definition."""
    home, is_prototype = owner(resolver, function), has(function, Flag.PROTOTYPE)
    unit = function.unit if isinstance(home, v.Module) else None
    others = home and _side(resolver, home, function.name, unit, not is_prototype)
    if not (home and others):
        return []
    if is_c(function.unit.path):
        return list(others)
    wanted = shape(resolver, function) or ()
    in_c, by_shape = _grouped(resolver, others) or ([], {})
    if found := list(dict.fromkeys(in_c + by_shape.get(wanted, []))):
        return found
    # A type may be spelt in two ways that cannot be seen to agree.
    own_side = _side(resolver, home, function.name, unit, is_prototype) or ()
    _, taken = _grouped(resolver, own_side) or ([], {})
    return [
        other
        for other in others
        if (shape(resolver, other) or ())[:1] == wanted[:1] and shape(resolver, other) not in taken
    ]


def definitions(resolver: Resolver, function: v.Symbol) -> list[v.Symbol]:
    """Where calls of a function lead. If it is pure or has no definition, that is its prototype."""
    is_elsewhere = has(function, Flag.PROTOTYPE) and not has(function, Flag.PURE)
    return (is_elsewhere and twins(resolver, function)) or [function]


@remembered
def distinct(resolver: Resolver, signatures: tuple[v.Signature, ...]) -> list[v.Signature]:
    """A function's first declaration stands for it, as a prototype has the defaults."""
    found: list[v.Signature] = []
    covered: set[object] = set()
    for signature in sorted(signatures, key=_is_definition):
        function = signature.symbol
        if function is None:
            found.append(signature)
        elif shape(resolver, function) not in covered:
            found.append(signature)
            declarations = [function, *definitions(resolver, function)]
            covered.update([shape(resolver, declared) for declared in declarations])
    return found


def _is_definition(signature: v.Signature) -> bool:
    return signature.symbol is None or not has(signature.symbol, Flag.PROTOTYPE)
