"""Which Java values fit which types (JLS 5.3).

Types outside the repository may have parents that cannot be seen, so a fit can be only possible.
"""

from contextshrinker.core import Arity, Fit, Kind, Resolver, Trait, remembered
from contextshrinker.core import values as v
from contextshrinker_java.terms import ARRAY

BOXES = {
    "boolean": "Boolean",
    "byte": "Byte",
    "char": "Character",
    "short": "Short",
    "int": "Integer",
    "long": "Long",
    "float": "Float",
    "double": "Double",
}
NUMBERS = ("byte", "short", "int", "long", "float", "double")
VOID = v.External("void", (), v.Distance.VALUE)
_UNBOXED = {box: name for name, box in BOXES.items()}
_FINAL = {"String", "StringBuilder", "Class", "Optional", "UUID", "URL", "URI", "Locale"}
_FINAL |= {ARRAY, *_UNBOXED}


def primitive(value: v.Value) -> str | None:
    if type(value) is v.External and value.name in BOXES:
        return value.name
    return None


def unboxed(value: v.Value) -> str | None:
    if type(value) is v.Instance and value.symbol.unit.is_builtin:
        return _UNBOXED.get(value.symbol.name)
    return primitive(value)


def element_of(value: v.Value) -> v.Value:
    if type(value) is v.Instance and v.is_builtin(value, ARRAY):
        return value.arguments[0]
    return None


def widens(given: str | None, wanted: str) -> bool:
    if given == wanted:
        return True
    start = "short" if given == "char" else given
    return start in NUMBERS and wanted in NUMBERS[NUMBERS.index(start) + 1 :]


def is_static(method: v.Symbol | None) -> bool:
    return method is not None and Trait.STATIC in method.declaration.traits


def takes(signature: v.Signature, count: int) -> bool:
    return len(signature.arities) == count or spreads(signature, count)


def spreads(signature: v.Signature, count: int) -> bool:
    return signature.arities.endswith(Arity.VARIADIC) and count >= len(signature.arities) - 1


def parameters(resolver: Resolver, signature: v.Signature) -> list[v.Value]:
    return [resolver.parameter(signature, index) for index in range(len(signature.arities))]


def erased(resolver: Resolver, value: v.Value, signature: v.Signature | None = None) -> v.Value:
    """A type without its arguments. With a signature, only its own variables are erased."""
    if type(value) is v.Instance:
        if value.symbol.unit.is_builtin and value.symbol.unit.resolver is not resolver:
            return _from_kotlin(resolver, value)
        if not value.arguments:
            return value
        if v.is_builtin(value, ARRAY):
            return v.Instance(value.symbol, (erased(resolver, value.arguments[0], signature),))
        return v.Instance(value.symbol)
    if type(value) is v.External:
        return v.External(value.name, (), value.distance)
    if type(value) is v.Variable and (not signature or value in resolver.variables(signature)):
        return _erased_bound(resolver, value) or resolver.builtin_instance("Object")
    return value


def _from_kotlin(resolver: Resolver, stub: v.Instance) -> v.Value:
    """The erased Java type that one of Kotlin's built-in types is compiled to."""
    name = stub.symbol.name.removeprefix("Mutable")
    if name.lower() in BOXES:
        return v.External(name.lower(), (), v.Distance.VALUE)
    if name == "Array":
        return resolver.builtin_instance(ARRAY, erased(resolver, stub.arguments[0]))
    own = resolver.builtin_instance("Object" if name == "Any" else name)
    return v.Instance(own.symbol) if type(own) is v.Instance else None


@remembered
def _erased_bound(resolver: Resolver, variable: v.Variable) -> v.Value:
    return erased(resolver, v.parts(resolver.bound(variable))[0])


@remembered
def fit(resolver: Resolver, given: v.Value, wanted: v.Value, boxing: bool) -> Fit:
    if type(given) is v.Union:
        return min([_converted(resolver, item, wanted, boxing) for item in given.items])
    if type(given) is v.Intersection:
        return max([fit(resolver, item, wanted, boxing) or Fit.NO for item in given.items])
    distance = given.distance if type(given) is v.External else None
    if type(given) is v.Module or distance is v.Distance.OPAQUE:
        return _opaque_fit(given, wanted)
    # A name taken for a class outside may be a constant that one of those passes down.
    is_name = distance is v.Distance.NAME and given != v.NULL
    if given is None or wanted is None or is_name:
        return Fit.YES if boxing and v.is_builtin(wanted, "Object") else Fit.MAYBE
    if given == wanted or (type(given) is not v.Variable and erased(resolver, given) == wanted):
        return Fit.EXACT
    if primitive(wanted) or primitive(given):
        return _primitive_fit(resolver, given, wanted, boxing)
    if type(given) is v.Signature:
        return _function_fit(resolver, given, wanted)
    if given == v.NULL or v.is_builtin(wanted, "Object"):
        return Fit.YES
    if type(given) is v.Variable:
        return _variable_fit(resolver, given, wanted)
    return _reference_fit(resolver, given, wanted)


def _converted(resolver: Resolver, given: v.Value, wanted: v.Value, boxing: bool = False) -> Fit:
    """The fit of what a value was converted to, which is never exact."""
    return min(fit(resolver, given, wanted, boxing) or Fit.NO, Fit.YES)


def _surely(holds: bool) -> Fit:
    return Fit.YES if holds else Fit.NO


def _opaque_fit(given: v.Value, wanted: v.Value) -> Fit:
    """A field or a result from outside. A constant most likely has its own class's type."""
    match given, wanted:
        case _, v.Instance(symbol) if not symbol.unit.is_builtin:
            return Fit.NO
        case v.External(name), v.External(owner) if name.rpartition(".")[0] == owner:
            return Fit.EXACT
    return Fit.MAYBE


def _primitive_fit(resolver: Resolver, given: v.Value, wanted: v.Value, boxing: bool) -> Fit:
    name = primitive(given)
    if wanted_name := primitive(wanted):
        if boxing:
            name = unboxed(given)
        return _surely(widens(name, wanted_name))
    if name and boxing:
        return _converted(resolver, resolver.builtin_instance(BOXES[name]), wanted)
    return Fit.NO


def _variable_fit(resolver: Resolver, given: v.Variable, wanted: v.Value) -> Fit:
    if type(wanted) is v.Variable:
        return Fit.MAYBE  # those of an enclosing class are not followed into its heirs
    if bound := resolver.bound(given):
        return _converted(resolver, bound, wanted)
    return Fit.NO


def _function_fit(resolver: Resolver, given: v.Signature, wanted: v.Value) -> Fit:
    if type(wanted) is not v.Instance:
        return Fit.MAYBE
    if wanted.symbol.kind is not Kind.INTERFACE:
        return Fit.NO
    methods = resolver.signatures(wanted)
    if not methods:
        if all(type(ancestor) is v.Instance for ancestor in resolver.lineage(wanted)):
            return Fit.NO
        return Fit.MAYBE
    count = len(methods[0].arities)
    if Arity.VARIADIC in given.arities:
        return _surely(_reference_takes(resolver, given, count))
    if resolver.returned(methods[0]) != VOID and resolver.returned(given) == VOID:
        return Fit.NO
    return _surely(len(given.arities) == count)


def _reference_takes(resolver: Resolver, reference: v.Signature, count: int) -> bool:
    """Whether a method reference can be called with so many arguments, a receiver among them."""
    match resolver.parameter(reference, 0):
        case v.Tuple((v.Entity(symbols) as methods, owner)) if not symbols[0].unit.is_builtin:
            for signature in resolver.signatures(methods):
                is_unbound = type(owner) is v.Entity and not is_static(signature.symbol)
                if takes(signature, count - is_unbound):
                    return True
            return False
    return True


def _reference_fit(resolver: Resolver, given: v.Value, wanted: v.Value) -> Fit:
    if v.is_builtin(given, ARRAY) and v.is_builtin(wanted, ARRAY):
        element, wanted_element = element_of(given), element_of(wanted)
        if primitive(element) or primitive(wanted_element):
            return Fit.NO
        return _converted(resolver, element, wanted_element)
    lineage = resolver.lineage(given) if type(given) is v.Instance else [given]
    if any(erased(resolver, ancestor) == wanted for ancestor in lineage):
        return Fit.YES
    if None in lineage:
        return Fit.MAYBE
    # An ancestor outside may extend what is wanted, unless that is ours or cannot be extended.
    if type(wanted) is v.Variable or is_ours(wanted) or v.is_builtin(wanted, *_FINAL):
        return Fit.NO
    if any(type(ancestor) is v.External for ancestor in lineage):
        return Fit.MAYBE
    return Fit.NO


def is_ours(value: v.Value) -> bool:
    return type(value) is v.Instance and not value.symbol.unit.is_builtin
