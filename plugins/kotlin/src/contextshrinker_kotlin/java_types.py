"""How Kotlin sees the types that Java's plugin gives: as its own built-in ones."""

from contextshrinker.core import Resolver, remembered
from contextshrinker.core import values as v

_RENAMED = {
    "Object": "Any",
    "Integer": "Int",
    "Character": "Char",
    "$Array": "Array",
    "void": "Unit",
}
_PRIMITIVES = ("boolean", "byte", "char", "short", "int", "long", "float", "double")
_RENAMED |= {name: name.title() for name in _PRIMITIVES}


def native(resolver: Resolver, value: v.Value) -> v.Value:
    if type(value) is v.Instance:
        unit = value.symbol.unit
        if unit.is_builtin and unit.resolver is not resolver:
            return _counterpart(resolver, value)
    elif type(value) is v.External and value.name in _RENAMED:
        return resolver.builtin_instance(_RENAMED[value.name], *value.arguments)
    return value


@remembered
def _counterpart(resolver: Resolver, stub: v.Instance) -> v.Value:
    name = stub.symbol.name
    arguments = [native(resolver, argument) for argument in stub.arguments]
    return resolver.builtin_instance(_RENAMED.get(name, name), *arguments) or stub


def getter_of(name: str) -> str:
    """The Java method that Kotlin reads as a property of this name."""
    is_test = name.startswith("is") and name[2:3].isupper()
    return f"{name}()" if is_test else f"get{name[:1].upper()}{name[1:]}()"


def accessed_property(method: str) -> str:
    """The Kotlin property that Java reaches through a method of this name, if any."""
    if method.startswith(("get", "set")) and method[3:4].isupper():
        return method[3].lower() + method[4:]
    return method if method.startswith("is") else ""
