"""The rules of a language with overloads, named and optional arguments, and extension functions.

C# and Kotlin are such languages. A callee there is a row of *tiers*, each an `Entity`: first the
receiver's own methods, then the extension functions in sight. The first tier that takes the
arguments is called, and within it the overload that `forms` finds best.

    door.Open(2)    Tiers(Entity(Door.Open()), Entity(Doors.Open(this Door, int)))

A method's name bears the mark of `Namespace.CALLABLE`. An extension function has a note, under
`receiver_note`, with a tuple of its receiver's type and its signature without that receiver. When
it is called on a value, its entity binds the function's own symbol to that value.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from contextshrinker.core.facts import Arity, Kind, Namespace, Ref, Trait, without_ordinals
from contextshrinker.core.resolve import fitting, forms, inference
from contextshrinker.core.resolve.frame import Call
from contextshrinker.core.resolve.inference import Solved
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.overloads import Fit
from contextshrinker.core.resolve.resolver import Resolver
from contextshrinker.core.resolve.signatures import is_class
from contextshrinker.core.resolve.targets import Targets
from contextshrinker.core.resolve.values import (
    Bindings,
    Distance,
    Entity,
    External,
    Instance,
    Signature,
    Symbol,
    Tiers,
    Unit,
    Value,
)

_CALLABLE = Namespace.CALLABLE.value
_OUTSIDE = External("?", (), Distance.OPAQUE)


class _CallOf(Call):
    """A call whose callee is one of its tiers."""

    __slots__ = ("_tier",)

    def __init__(self, call: Call, tier: Value) -> None:
        super().__init__(call.frame, call.operands, is_new=call.is_new)
        self._tier = tier

    def callee(self) -> Value:
        return self.frame.resolver.settle(self._tier)


class NominalResolver(Resolver):
    is_dynamic = False
    root_type = ""
    """The built-in type that every other extends."""
    array_type = ""
    """The built-in type of which one value can be all the arguments of a variadic parameter."""
    FINAL = fitting.FINAL
    LAST_ARGUMENT = "{}"
    """The name of an argument that goes to the last parameter, as a trailing lambda does."""

    @staticmethod
    def receiver_note(function_id: str) -> str:
        return f"receiver of {function_id}"

    # Rules that a language adds to

    def fit(self, given: Value, wanted: Value) -> Fit:
        """How well a value suits a type. Override it to add conversions."""
        return _fit(self, given, wanted) or Fit.NO

    def argument_fit(self, given: Value, wanted: Value) -> Fit:
        """The same for an argument, whose parameter's type may be inferred from it."""
        return self.fit(given, wanted)

    def takes_alike(self, function: Signature, wanted: Signature) -> bool:
        """Whether a lambda has the parameters that a function type wants."""
        return (
            function.arities.count(Arity.REQUIRED) <= len(wanted.arities) <= len(function.arities)
        )

    def is_visible(self, method: Symbol, unit: Unit) -> bool:
        is_near = method.unit is unit or method.unit.is_builtin
        return is_near or Trait.PRIVATE not in method.declaration.traits

    def ancestors(self, value: Value) -> Sequence[Value]:
        """The lineage of any value."""
        return self.lineage(value) if type(value) is Instance else (value,)

    def external(self, name: str, distance: Distance) -> Value:
        """An outside type is known by its simple name, as importing a namespace hides the rest."""
        if distance is not Distance.NAME:
            distance = Distance.OPAQUE
        return External(name.rpartition(".")[2], (), distance)

    # Methods

    def inherited(self, lineage: Sequence[Value], name: str, receiver: Value) -> Value:
        """A method's name gives its overloads from all the ancestors, the nearest first."""
        symbols: list[Symbol] = []
        bindings: Bindings = ()
        for ancestor in (*lineage, self._root):
            if type(ancestor) is Instance:
                own = ancestor.symbol.unit.resolver.own_members(ancestor.symbol, name)
                if own and (not symbols or own[0].kind is Kind.METHOD):
                    symbols += own
                    bindings += self.member_bindings(ancestor)
                    if not name.endswith(_CALLABLE) or own[0].kind is not Kind.METHOD:
                        break
        return Entity(tuple(dict.fromkeys(symbols)), bindings) if symbols else None

    @cached_property
    def _root(self) -> Value:
        return self.builtin_instance(self.root_type)

    def member_bindings(self, owner: Instance) -> Bindings:
        """What the type variables in the members of an instance stand for."""
        return self.bindings(owner)

    def overridden(self, method: Symbol, base: Value) -> Sequence[Symbol]:
        if Trait.STATIC in method.declaration.traits:
            return ()
        if method.kind is not Kind.METHOD:
            found = self.find_member(base, method.name)
            return found.symbols[:1] if type(found) is Entity else ()
        found = self.find_member(base, method.name + _CALLABLE)
        if type(found) is not Entity:
            return ()
        shapes = [self.shape(own) for own in self.signatures(Entity((method,)))]
        alike = [s.symbol for s in self.signatures(found) if self.shape(s) in shapes]
        return [s for s in alike if s and Trait.PRIVATE not in s.declaration.traits][:1]

    def shape(self, signature: Signature) -> tuple[Value, ...]:
        """The types of the parameters, with `Free` for the variables that a call decides."""
        return forms.shape_of(self, signature) or ()

    # Extension functions

    def receiver_type(self, function: Symbol, bindings: Bindings = ()) -> Value:
        """The type that an extension function or property extends."""
        receiver, _ = self.extension_parts(function) or (0, 0)
        return self.content(function.unit, receiver, bindings)

    def is_extension(self, function: Symbol) -> bool:
        return bool(self.extension_parts(function))

    def extension_parts(self, function: Symbol) -> tuple[Ref, ...]:
        """Its receiver's type and its signature without that, or nothing for any other function."""
        note = self.noted(function.unit, self.receiver_note(function.declaration.id))
        return function.unit.expressions[note][2]

    def extending(
        self, candidates: Iterable[Symbol], receiver: Value, bound: Bindings = ()
    ) -> Value:
        """The tier of those extension functions that may be called on a value."""
        candidates = forms.near_receiver(self, tuple(candidates), receiver, bound)
        fitting_ones = [s for s in candidates if self.receiver_fit(s, receiver, bound)]
        if not fitting_ones:
            return None
        return Entity(tuple(fitting_ones), (*bound, *[(s, receiver) for s in fitting_ones]))

    def receiver_fit(self, function: Symbol, receiver: Value, bindings: Bindings = ()) -> Fit:
        return self.fit(receiver, forms.free_receiver(self, function, bindings))

    def signatures(self, value: Value, *, is_new: bool = False) -> list[Signature]:
        found = super().signatures(value, is_new=is_new)
        if type(value) is Entity and value.bindings:
            for index, signature in enumerate(found):
                if (symbol := signature.symbol) and forms.receivers_of(signature):
                    ref = self.extension_parts(symbol)[1]
                    found[index] = Signature(symbol.unit, ref, signature.bindings, symbol)
        return found

    # Calls

    @staticmethod
    def tiers(row: Iterable[Value]) -> Value:
        """A callee of several tiers. A None among them may take any call."""
        items = tuple(dict.fromkeys(row))
        return Tiers(items) if len(items) > 1 else next(iter(items), None)

    def tier_called(self, callee: Value, call: Call) -> Value:
        """The tier that takes a call, or None if that cannot be told."""
        if type(callee) is not Tiers:
            return callee if self._is_on_its_receiver(callee) else None
        viable = []
        for tier in callee.items:
            if rank := self._rank(tier, call):
                viable.append(tier)
                if rank >= Fit.YES:
                    break
        if not viable:
            return callee.items[-1] if type(callee.items[-1]) is External else None
        declared = [tier for tier in viable if type(tier) is not External]
        if len(declared) > 1 and not all(map(_is_stub, declared)):
            return None
        tier = (declared or viable)[0]
        # A library's own method comes before an extension that only may take the arguments.
        may_be_hidden = len(declared) < len(viable) and _extends_library(tier)
        if self._is_on_its_receiver(tier) and not may_be_hidden:
            return tier
        return _OUTSIDE if _is_stub(tier) else None

    def _is_on_its_receiver(self, tier: Value) -> bool:
        """False for extension functions whose receiver only may fit: a library may have one too."""
        if type(tier) is not Entity or not tier.bindings:
            return True
        given = dict(tier.bindings)
        return any(
            symbol not in given
            or self.receiver_fit(symbol, given[symbol], tier.bindings) >= Fit.YES
            for symbol in tier.symbols
        )

    def _rank(self, tier: Value, call: Call) -> Fit:
        if type(tier) is not Entity:
            return Fit.MAYBE
        if signatures := self.signatures(self.settle(tier)):
            return max([form.worst for form in forms.best(self, signatures, call)], default=Fit.NO)
        if is_class(tier):  # one with no constructor takes nothing, and an interface a lambda
            count = call.count + len(call.names)
            return Fit.YES if count == (tier.symbols[0].kind is Kind.INTERFACE) else Fit.NO
        return Fit.NO if type(self.settle(tier)) is Instance else Fit.MAYBE

    def called(self, callee: Value, call: Call | None) -> Targets:
        return super().called(self.tier_called(callee, call) if call else callee, call)

    def overloads_called(self, callee: Entity, call: Call | None) -> Targets:
        if call is None or _is_stub(callee) or not (signatures := self.signatures(callee)):
            return callee.symbols
        best = self.choose(signatures, call)
        if len(best) == 1:
            return [best[0].symbol]
        chosen = [signature.symbol for signature in best]
        ours = [symbol for symbol in chosen if symbol and not symbol.unit.is_builtin]
        # Several with one id are variants for different platforms.
        ids = {without_ordinals(symbol.declaration.id) for symbol in ours}
        are_variants = len(ids) == len({len(self.variables(signature)) for signature in best}) == 1
        if chosen and (not ours or (are_variants and len(ours) == len(chosen))):
            return chosen
        return [None]

    def result(self, call: Call) -> Value:
        named = call.named()
        tier = self.tier_called(named, call)
        return super().result(call if tier is named else _CallOf(call, tier))

    def expected(self, call: Call, index: int) -> Value:
        tier = self.settle(self.tier_called(call.named(), call))
        wanted = []
        for signature in self.choose(self.signatures(tier), call):
            position = (forms.positions(self, signature, call.count, call.names) or [])[index]
            wanted.append(self.parameter(inference.specialised(self, signature, call), position))
        return wanted[0] if len(set(map(self._inputs, wanted))) == 1 else None

    def _inputs(self, wanted: Value) -> object:
        """Overloads that disagree on a lambda's result may still agree on its parameters."""
        for signature in self.signatures(wanted):
            return self.shape(signature)
        return wanted

    def choose(self, signatures: Sequence[Signature], call: Call) -> Sequence[Signature]:
        chosen = [form.signature for form in forms.best(self, signatures, call)]
        return list(dict.fromkeys(chosen)) if len(chosen) > 1 else chosen

    def arguments(self, call: Call) -> tuple[Value, ...]:
        """The types of all the arguments of a call."""
        return tuple(map(call.argument, range(call.count + len(call.names))))

    def hides_inherited(self, overloads: Sequence[Signature]) -> bool:
        """Whether a class's own overload that fits wins over any that it inherits."""
        return False

    def infer(self, signature: Signature, call: Call) -> Solved:
        solved: Solved = {}
        for receiver in forms.receivers_of(signature):
            assert signature.symbol
            self.unify(self.receiver_type(signature.symbol, signature.bindings), receiver, solved)
        positions = forms.positions(self, signature, call.count, call.names) or ()
        for position, given in zip(positions, self.arguments(call), strict=False):
            pattern = self.parameter(signature, position)
            if self.array_type and signature.arities[position] == Arity.VARIADIC:
                self.unify(self.builtin_instance(self.array_type, pattern), given, solved)
            self.unify(pattern, given, solved)
        return solved

    def with_type_arguments(self, tier: Value, arguments: tuple[Value, ...]) -> Value:
        """The functions of a tier that take so many type arguments, with those bound."""
        if type(tier) is not Entity or not arguments:
            return tier
        if is_class(tier):
            return self.apply(tier, arguments)
        symbols, bindings = [], tier.bindings
        for signature in self.signatures(tier):
            if signature.symbol and len(variables := self.variables(signature)) == len(arguments):
                symbols.append(signature.symbol)
                bindings += tuple(zip(variables, arguments, strict=True))
        return Entity(tuple(symbols), bindings) if symbols else _OUTSIDE


@remembered
def _fit(resolver: NominalResolver, given: Value, wanted: Value) -> Fit:
    return fitting.fit(resolver, given, wanted)


def _extends_library(tier: Value) -> bool:
    """Whether a tier has extension functions of ours, on a value of a type from outside."""
    if type(tier) is not Entity or _is_stub(tier):
        return False
    return type(dict(tier.bindings).get(tier.symbols[0])) is External


def _is_stub(tier: Value) -> bool:
    return type(tier) is Entity and all(symbol.unit.is_builtin for symbol in tier.symbols)
