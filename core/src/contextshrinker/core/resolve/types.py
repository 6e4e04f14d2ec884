"""Types: the value that a written one denotes, and what its type variables stand for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from contextshrinker.core.facts import TYPE_KINDS, Kind
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.values import (
    NULL,
    Bindings,
    ClassOf,
    Distance,
    Entity,
    External,
    Instance,
    Literal,
    Symbol,
    Tuple,
    Union,
    Value,
    Variable,
    either,
)

if TYPE_CHECKING:
    from contextshrinker.core.resolve.resolver import Resolver

# Reading a member of an enum is slow enough to show in these functions.
_ALIAS, _VALUE = Kind.ALIAS, Distance.VALUE
_CONCRETE_TYPES = TYPE_KINDS - {Kind.INTERFACE}


def builtin(resolver: Resolver, name: str) -> Value:
    """What a name means in the language's own stubs."""
    symbols = resolver.catalog.declared(resolver.builtins.module, "", name)
    return Entity(symbols) if symbols else None


def builtin_instance(resolver: Resolver, name: str, *arguments: Value) -> Value:
    """A value of a type from those stubs."""
    return resolver.instantiate(builtin(resolver, name), arguments)


def instantiate(resolver: Resolver, named: Value, arguments: tuple[Value, ...]) -> Value:
    if type(named) is Entity:
        return _instantiate(resolver, named, arguments)
    if type(named) is External:
        return named if named == NULL else External(named.name, arguments, _VALUE)
    if type(named) is Union:
        return either([resolver.instantiate(item, arguments) for item in named.items])
    if type(named) is Tuple:  # several classes, as in a test for any of them
        return either([resolver.instantiate(item) for item in named.items])
    if type(named) is ClassOf:
        return named.variable
    return named if type(named) is Variable else None


@remembered
def _instantiate(resolver: Resolver, named: Entity, arguments: tuple[Value, ...]) -> Value:
    symbol = type_of(named)
    if symbol is None:
        held = resolver.settle(named)
        return None if held == named else resolver.instantiate(held, arguments)
    variables = type_parameters(resolver, symbol)
    bindings: Bindings = tuple(zip(variables, arguments, strict=False))
    given = dict(named.bindings)
    for variable in variables[len(arguments) :]:
        value = given[variable] if variable in given else resolver.default(variable, bindings)
        bindings += ((variable, value),)
    if symbol.kind is _ALIAS:
        return resolver.content(symbol.unit, symbol.declaration.type, named.bindings + bindings)
    return Instance(symbol, tuple([value for _, value in bindings]))


def type_parameters(resolver: Resolver, symbol: Symbol) -> tuple[Variable, ...]:
    """The type variables that a type declares."""
    if not symbol.declaration.type_parameters:
        return ()
    return _type_parameters(resolver, symbol) or ()


@remembered
def _type_parameters(resolver: Resolver, symbol: Symbol) -> tuple[Variable, ...]:
    values = [resolver.content(symbol.unit, ref, ()) for ref in symbol.declaration.type_parameters]
    return tuple(dict.fromkeys([value for value in values if type(value) is Variable]))


def bound(resolver: Resolver, variable: Variable, bindings: Bindings = ()) -> Value:
    """The type that a type variable must be a kind of."""
    limit, _ = variable.unit.type_variables[variable.name]
    return resolver.content(variable.unit, limit, bindings)


def default(resolver: Resolver, variable: Variable, bindings: Bindings) -> Value:
    limit, written = variable.unit.type_variables[variable.name]
    return resolver.content(variable.unit, written or limit, (*bindings, (variable, None)))


def own_instance(resolver: Resolver, symbol: Symbol) -> Value:
    if symbol.kind not in TYPE_KINDS or symbol.kind is _ALIAS:
        return resolver.content(symbol.unit, symbol.declaration.type, ())
    return Instance(symbol, type_parameters(resolver, symbol))


def bindings(resolver: Resolver, instance: Instance) -> Bindings:
    """Each type variable of an instance's type, with its type argument."""
    if not instance.arguments:
        return ()
    return tuple(zip(type_parameters(resolver, instance.symbol), instance.arguments, strict=False))


def class_of(resolver: Resolver, value: Value) -> Value:
    """The class that a value is an instance of."""
    if type(value) is Instance:
        return Entity((value.symbol,), bindings(resolver, value))
    if type(value) is Union:
        return either([class_of(resolver, item) for item in value.items])
    if type(value) is Variable:
        return ClassOf(value)
    return value if type(value) is External else None


def widen(resolver: Resolver, value: Value) -> Value:
    """The nominal type of a tuple or of a literal."""
    if type(value) is Tuple:
        element = either([widen(resolver, item) for item in value.items])
        return builtin_instance(resolver, resolver.sequence_type, element)
    if type(value) is Literal:
        return builtin_instance(resolver, resolver.string_type)
    return value


def as_tuple(resolver: Resolver, value: Value) -> Tuple | None:
    """A tuple itself, or the `type` of a class whose instances can be unpacked."""
    if type(value) is Instance and value.symbol.kind == Kind.CLASS:
        symbol = value.symbol
        value = resolver.content(symbol.unit, symbol.declaration.type, bindings(resolver, value))
    return value if type(value) is Tuple else None


def type_of(named: Entity) -> Symbol | None:
    """The type among declarations of one name. A class comes before an interface."""
    interface = None
    for symbol in named.symbols:
        if symbol.kind in _CONCRETE_TYPES:
            return symbol
        if interface is None and symbol.kind in TYPE_KINDS:
            interface = symbol
    return interface
