"""Which Java values fit which types, and so which overload a call takes (JLS 5.3 and 15.12.2).

Types outside the repository may have parents that cannot be seen, so a fit can be only possible.
"""

from collections.abc import Callable, Sequence

from contextshrinker.core import (
    Arity,
    Call,
    Fit,
    Kind,
    Op,
    Resolver,
    Trait,
    most_specific,
    remembered,
)
from contextshrinker.core import values as v

ARRAY = "$Array"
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
# Reading a member of an enum is slow enough to show.
CLASS, METHOD, FIELD = Kind.CLASS, Kind.METHOD, Kind.FIELD
VOID = v.External("void", (), v.Distance.VALUE)
NUMBERS = ("byte", "short", "int", "long", "float", "double")
_PHASES = (False, False), (True, False), (True, True)  # boxing, and spreading a variadic parameter
_UNBOXED = {box: name for name, box in BOXES.items()}
_FINAL = {
    "String",
    "StringBuilder",
    "Class",
    "Optional",
    "UUID",
    "URL",
    "URI",
    "Locale",
    ARRAY,
    *_UNBOXED,
}


def primitive(value: v.Value) -> str | None:
    return value.name if isinstance(value, v.External) and value.name in BOXES else None


def element_of(value: v.Value) -> v.Value:
    is_array = v.is_builtin(value, ARRAY)
    return value.arguments[0] if is_array and isinstance(value, v.Instance) else None


def unboxed(value: v.Value) -> str | None:
    is_box = isinstance(value, v.Instance) and value.symbol.unit.is_builtin
    return (
        _UNBOXED.get(value.symbol.name)
        if is_box and isinstance(value, v.Instance)
        else primitive(value)
    )


class Conversions(Resolver):
    def choose(self, signatures: Sequence[v.Signature], call: Call) -> Sequence[v.Signature]:
        counted = [
            each
            for each in signatures
            if _counts(each, call.count) and _is_visible(each, call.frame.unit)
        ]
        if not counted or (len(counted) == 1 and not self._may_have_rivals(counted[0].symbol)):
            return counted
        return self.best(tuple(counted), tuple([call.argument(i) for i in range(call.count)])) or ()

    def _may_have_rivals(self, symbol: v.Symbol | None) -> bool:
        """Whether an annotation on its class, such as Lombok's, may add more constructors."""
        owner = self.owner_of(symbol) if symbol and symbol.kind is not METHOD else None
        return owner is not None and Trait.ENTRY in owner.declaration.traits

    @remembered
    def best(
        self, signatures: tuple[v.Signature, ...], arguments: tuple[v.Value, ...]
    ) -> list[v.Signature]:
        """The one signature that the compiler takes, or all that it might."""
        phases = (self._phase(signatures, len(arguments), *way) for way in _PHASES)
        possible = most_specific(arguments, phases, lambda one, other: self.fit(one, other, False))
        if len(possible) > 1:
            return self._by_results(possible, arguments)
        if possible and self._may_clash(possible[0], arguments):
            rest = tuple([each for each in signatures if each not in possible])
            return possible + (self.best(rest, arguments) or [])
        return possible

    def _phase(
        self, signatures: tuple[v.Signature, ...], count: int, boxing: bool, spread: bool
    ) -> tuple[dict[v.Signature, list[v.Value]], Callable[[v.Value, v.Value], Fit | None]]:
        candidates = {
            signature: wanted
            for signature in signatures
            if (wanted := self._parameters(signature, count, spread)) is not None
        }
        return candidates, lambda given, wanted: self.fit(given, wanted, boxing)

    def _may_clash(self, signature: v.Signature, arguments: tuple[v.Value, ...]) -> bool:
        """A `Set<String>` is no `Collection<Object>`, unless it is being made for this call."""
        expressions = signature.unit.expressions
        for ref, given in zip(expressions[signature.ref][2][1:], arguments, strict=False):
            op, _, written = expressions[ref]
            wanted = op == Op.INSTANCE and written[1:] and self.content(signature.unit, ref, ())
            if isinstance(wanted, v.Instance) and (view := self.ancestor(given, wanted.symbol)):
                for each, one, other in zip(written[1:], wanted.arguments, view.arguments):  # noqa: B905
                    if isinstance(one, v.Instance) and isinstance(other, v.Instance):
                        is_exact = expressions[each][0] != Op.EITHER and wanted.symbol.name != ARRAY
                        if is_exact and one.symbol is not other.symbol:
                            return True
        return False

    def _by_results(
        self, signatures: list[v.Signature], arguments: tuple[v.Value, ...]
    ) -> list[v.Signature]:
        """Among functional interfaces, the one whose result is most like the lambda's wins."""
        for index, given in enumerate(arguments):
            if not isinstance(given, v.Signature) or (result := self.returned(given)) is None:
                continue
            methods = [self.signatures(self.parameter(each, index)) for each in signatures]
            if all(methods):
                ranks = [_likeness(result, self.returned(each[0])) for each in methods]
                pairs = zip(signatures, ranks, strict=True)
                signatures = [each for each, rank in pairs if rank == max(ranks)]
        return signatures

    def variables(self, signature: v.Signature) -> list[v.Variable]:
        """A constructor is generic in its class's variables too."""
        own, symbol = super().variables(signature), signature.symbol
        if symbol is None or symbol.kind is METHOD:
            return own
        if symbol.kind == Kind.CONSTRUCTOR:
            symbol = self.owner_of(symbol) or symbol
        return [*own, *self.type_parameters(symbol)]

    def parameters(self, signature: v.Signature) -> list[v.Value]:
        return [self.parameter(signature, index) for index in range(len(signature.arities))]

    @remembered
    def _parameters(self, signature: v.Signature, count: int, spread: bool) -> list[v.Value] | None:
        if not (_spreads(signature, count) if spread else len(signature.arities) == count):
            return None
        wanted = [
            self.erased(self.parameter(signature, index), signature) for index in range(count)
        ]
        if not spread and signature.arities.endswith(Arity.VARIADIC):
            wanted[-1] = self.builtin_instance(ARRAY, wanted[-1])
        return wanted

    def erased(self, value: v.Value, signature: v.Signature | None = None) -> v.Value:
        """A type without its arguments. With a signature, only its own variables are erased."""
        if isinstance(value, v.Variable) and (
            signature is None or value in self.variables(signature)
        ):
            return self._erased_bound(value) or self.builtin_instance("Object")
        if isinstance(value, v.Instance) and value.arguments:
            element = (
                (self.erased(value.arguments[0], signature),) if v.is_builtin(value, ARRAY) else ()
            )
            return v.Instance(value.symbol, element)
        return (
            v.External(value.name, (), value.distance) if isinstance(value, v.External) else value
        )

    @remembered
    def _erased_bound(self, variable: v.Variable) -> v.Value:
        return self.erased(v.parts(self.bound(variable))[0])

    @remembered
    def fit(self, given: v.Value, wanted: v.Value, boxing: bool) -> Fit:
        if isinstance(given, v.Union | v.Intersection):
            fits = [self.fit(item, wanted, boxing) or Fit.NO for item in given.items]
            return min(min(fits), Fit.YES) if isinstance(given, v.Union) else max(fits)
        if isinstance(given, v.Module) or (
            isinstance(given, v.External) and given.distance is v.Distance.OPAQUE
        ):
            return self._opaque_fit(given, wanted)
        # A name taken for a class outside may be a constant that one of those passes down.
        is_name = (
            isinstance(given, v.External) and given.distance is v.Distance.NAME and given != v.NULL
        )
        if given is None or wanted is None or is_name:
            return Fit.YES if boxing and v.is_builtin(wanted, "Object") else Fit.MAYBE
        if given == wanted or (not isinstance(given, v.Variable) and self.erased(given) == wanted):
            return Fit.EXACT
        if name := primitive(wanted):
            return Fit.YES if _widens((unboxed if boxing else primitive)(given), name) else Fit.NO
        if name := primitive(given):
            boxed = self.builtin_instance(BOXES[name])
            return min(self.fit(boxed, wanted, False) or Fit.NO, Fit.YES) if boxing else Fit.NO
        if isinstance(given, v.Signature):
            return self._function_fit(given, wanted)
        if given == v.NULL or v.is_builtin(wanted, "Object"):
            return Fit.YES
        if isinstance(given, v.Variable) and isinstance(wanted, v.Variable):
            return Fit.MAYBE  # those of an enclosing class are not followed into its heirs
        if isinstance(given, v.Variable):
            return (
                min(self.fit(self.bound(given), wanted, False) or Fit.NO, Fit.YES)
                if self.bound(given)
                else Fit.NO
            )
        return self._reference_fit(given, wanted)

    def _opaque_fit(self, given: v.Value, wanted: v.Value) -> Fit:
        """A field or a result from outside. A constant most likely has its own class's type."""
        if isinstance(wanted, v.Instance) and not wanted.symbol.unit.is_builtin:
            return Fit.NO
        owner = given.name.rpartition(".")[0] if isinstance(given, v.External) else None
        is_own = isinstance(wanted, v.External) and wanted.name == owner
        return Fit.EXACT if is_own else Fit.MAYBE

    def _function_fit(self, given: v.Signature, wanted: v.Value) -> Fit:
        if not isinstance(wanted, v.Instance):
            return Fit.MAYBE
        if wanted.symbol.kind != Kind.INTERFACE:
            return Fit.NO
        methods = self.signatures(wanted)
        if not methods:
            return (
                Fit.NO
                if all(isinstance(each, v.Instance) for each in self.lineage(wanted))
                else Fit.MAYBE
            )
        if self.returned(methods[0]) != VOID and self._is_void(given):
            return Fit.NO
        return Fit.YES if self._takes(given, len(methods[0].arities)) else Fit.NO

    def _is_void(self, function: v.Signature) -> bool:
        return Arity.VARIADIC not in function.arities and self.returned(function) == VOID

    def _takes(self, function: v.Signature, count: int) -> bool:
        """Whether a lambda or a method reference can be called with so many arguments."""
        if Arity.VARIADIC not in function.arities:
            return len(function.arities) == count
        match self.parameter(function, 0):
            case v.Tuple((v.Entity(symbols) as methods, owner)) if not symbols[0].unit.is_builtin:
                return any(
                    _counts(
                        each, count - (isinstance(owner, v.Entity) and not is_static(each.symbol))
                    )
                    for each in self.signatures(methods)
                )
        return True

    def _reference_fit(self, given: v.Value, wanted: v.Value) -> Fit:
        if v.is_builtin(given, ARRAY) and v.is_builtin(wanted, ARRAY):
            inner, target = element_of(given), element_of(wanted)
            return (
                Fit.NO
                if primitive(inner) or primitive(target)
                else min(self.fit(inner, target, False) or Fit.NO, Fit.YES)
            )
        lineage = self.lineage(given) if isinstance(given, v.Instance) else [given]
        if any(self.erased(each) == wanted for each in lineage):
            return Fit.YES
        if None in lineage:
            return Fit.MAYBE
        if isinstance(wanted, v.Instance) and (
            not wanted.symbol.unit.is_builtin or wanted.symbol.name in _FINAL
        ):
            return Fit.NO
        is_open = any(isinstance(each, v.External) for each in lineage)
        return Fit.MAYBE if is_open and not isinstance(wanted, v.Variable) else Fit.NO


def _widens(given: str | None, wanted: str) -> bool:
    if given == wanted:
        return True
    start = "short" if given == "char" else given
    return start in NUMBERS and wanted in NUMBERS[NUMBERS.index(start) + 1 :]


def _likeness(result: v.Value, wanted: v.Value) -> tuple[bool, ...]:
    """How well a lambda's result suits a functional interface's (JLS 15.12.2.5)."""
    name, wanted_name = primitive(result), primitive(wanted)
    if wanted_name and not _widens(unboxed(result), wanted_name):
        return ()
    return (
        (result == VOID) == (wanted == VOID),
        bool(name) == bool(wanted_name),
        name == wanted_name,
    )


def is_static(method: v.Symbol | None) -> bool:
    return method is not None and Trait.STATIC in method.declaration.traits


def _counts(signature: v.Signature, count: int) -> bool:
    return len(signature.arities) == count or _spreads(signature, count)


def _spreads(signature: v.Signature, count: int) -> bool:
    return signature.arities.endswith(Arity.VARIADIC) and count >= len(signature.arities) - 1


def _is_visible(signature: v.Signature, unit: v.Unit) -> bool:
    symbol = signature.symbol
    if symbol is None or symbol.unit is unit or symbol.unit.is_builtin:
        return True
    traits, is_near = symbol.declaration.traits, symbol.unit.module == unit.module
    return Trait.PRIVATE not in traits and (is_near or Trait.INTERNAL not in traits)
