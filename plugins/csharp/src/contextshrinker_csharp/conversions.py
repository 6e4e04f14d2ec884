"""C#'s implicit conversions beyond inheritance, and the types of its operators."""

from collections.abc import Sequence

from contextshrinker.core import Fit, Kind, NominalResolver
from contextshrinker.core import values as v
from contextshrinker_csharp.terms import CONVERTS

_REALS = ("Single", "Double", "Decimal")
_WIDER = {
    "SByte": ("Int16", "Int32", "Int64", *_REALS),
    "Byte": ("Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64", *_REALS),
    "Int16": ("Int32", "Int64", *_REALS),
    "UInt16": ("Int32", "UInt32", "Int64", "UInt64", *_REALS),
    "Char": ("UInt16", "Int32", "UInt32", "Int64", "UInt64", *_REALS),
    "Int32": ("Int64", *_REALS),
    "UInt32": ("Int64", "UInt64", *_REALS),
    "Int64": _REALS,
    "UInt64": _REALS,
    "Single": ("Double",),
    "Double": (),
    "Decimal": (),
    "String": ("ReadOnlySpan",),
    "Array": ("ReadOnlySpan", "Span", "Memory", "ReadOnlyMemory"),
    "Span": ("ReadOnlySpan",),
    "Memory": ("ReadOnlyMemory",),
    "DateTime": ("DateTimeOffset",),
}
_PROMOTED = ("Int32", "UInt32", "Int64", "UInt64", *_REALS)
_SMALL = ("SByte", "Byte", "Int16", "UInt16", "Char")


def stub_name(value: v.Value) -> str:
    is_stub = type(value) is v.Instance and value.symbol.unit.is_builtin
    return value.symbol.name if type(value) is v.Instance and is_stub else ""


def unwrapped(value: v.Value, wrapper: str) -> v.Value:
    """The argument of a `Nullable` or an `Expression`, or else the value itself."""
    if type(value) is v.Instance and value.arguments and stub_name(value) == wrapper:
        return value.arguments[0]
    return value


def conversion(resolver: NominalResolver, given: v.Value, wanted: v.Value) -> Fit:
    """The fit of a value that is not of the wanted type."""
    name, wanted_name = stub_name(given), stub_name(wanted)
    widens = wanted_name in _WIDER.get(name, ())
    if widens and type(given) is v.Instance and type(wanted) is v.Instance:
        return min([Fit.YES, *map(resolver.fit, given.arguments, wanted.arguments)])
    if wanted_name == "Nullable":
        held = unwrapped(given, "Nullable")
        return min(resolver.fit(held, unwrapped(wanted, "Nullable")), Fit.YES)
    if name == "Int32" and (wanted_name in _WIDER["Byte"] or wanted_name in _SMALL[:2]):
        return Fit.MAYBE  # if it is a constant
    if any(map(_converts, [*resolver.ancestors(given), wanted])):
        return Fit.MAYBE
    return Fit.MAYBE if name and type(wanted) is v.External else Fit.NO


def _converts(value: v.Value) -> bool:
    return type(value) is v.Instance and CONVERTS in value.symbol.declaration.flags


def null_fit(wanted: v.Value) -> Fit:
    """That a struct of ours is written as nullable is not kept."""
    if type(wanted) is v.Instance and wanted.symbol.kind in (Kind.STRUCT, Kind.ENUM):
        if stub_name(wanted) == "Nullable":
            return Fit.YES
        return Fit.NO if stub_name(wanted) else Fit.MAYBE
    return Fit.YES


def arithmetic(resolver: NominalResolver, operands: Sequence[v.Value]) -> v.Value:
    names = [stub_name(operand) for operand in operands]
    if "String" in names:
        return resolver.builtin_instance("String")
    if all(name in _PROMOTED or name in _SMALL for name in names):
        widest = max([name for name in (*names, "Int32") if name in _PROMOTED], key=_PROMOTED.index)
        return resolver.builtin_instance(widest)
    is_flags = isinstance(first := operands[0], v.Instance) and first.symbol.kind is Kind.ENUM
    return first if (is_flags or names[0] == "Boolean") and len(set(operands)) == 1 else None


def common(resolver: NominalResolver, values: Sequence[v.Value]) -> v.Value:
    """The one of some types that all the others convert to."""
    options = v.alternatives(v.either(values))
    if None in options:
        return None
    for option in reversed(options):
        if all(resolver.fit(other, option) >= Fit.YES for other in options):
            return option
    return v.either(options)
