"""The rules of a language with overloads, named and optional arguments, and extension functions.

C# and Kotlin are such languages. A callee there is a row of *tiers*, each an `Entity`: first the
receiver's own methods, then the extension functions in sight. The first tier that takes the
arguments is called, and within it the overload that `fitting` finds best.

    door.Open(2)    Tiers(Entity(Door.Open()), Entity(Doors.Open(this Door, int)))

A method's name bears the mark of `Namespace.CALLABLE`. An extension function has a note, under
`receiver_note`, with a tuple of its receiver's type and its signature without that receiver. When
it is called on a value, its entity binds the function's own symbol to that value.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from contextshrinker.core.facts import Arity, Kind, Namespace, Ref, Trait, without_ordinals
from contextshrinker.core.resolve import fitting, inference
from contextshrinker.core.resolve.fitting import Form
from contextshrinker.core.resolve.frame import Call
from contextshrinker.core.resolve.inference import Solved
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.overloads import Fit
from contextshrinker.core.resolve.resolver import Resolver
from contextshrinker.core.resolve.signatures import is_class, parameter_names, rebound
from contextshrinker.core.resolve.targets import Targets
from contextshrinker.core.resolve.values import (
    Bindings,
    Distance,
    Entity,
    External,
    Free,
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
        return self.lineage(value) if isinstance(value, Instance) else (value,)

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
        for ancestor in (*lineage, self.builtin_instance(self.root_type)):
            if isinstance(ancestor, Instance):
                own = ancestor.symbol.unit.resolver.own_members(ancestor.symbol, name)
                if own and (not symbols or own[0].kind is Kind.METHOD):
                    symbols += own
                    bindings += self.member_bindings(ancestor)
                    if not name.endswith(_CALLABLE) or own[0].kind is not Kind.METHOD:
                        break
        return Entity(tuple(dict.fromkeys(symbols)), bindings) if symbols else None

    def member_bindings(self, owner: Instance) -> Bindings:
        """What the type variables in the members of an instance stand for."""
        return self.bindings(owner)

    def overridden(self, method: Symbol, base: Value) -> Sequence[Symbol]:
        if Trait.STATIC in method.declaration.traits:
            return ()
        if method.kind is not Kind.METHOD:
            found = self.find_member(base, method.name)
            return found.symbols[:1] if isinstance(found, Entity) else ()
        found = self.find_member(base, method.name + _CALLABLE)
        if not isinstance(found, Entity):
            return ()
        shapes = [self.shape(own) for own in self.signatures(Entity((method,)))]
        alike = [s.symbol for s in self.signatures(found) if self.shape(s) in shapes]
        return [s for s in alike if s and Trait.PRIVATE not in s.declaration.traits][:1]

    def shape(self, signature: Signature) -> tuple[Value, ...]:
        """The types of the parameters, with `Free` for the variables that a call decides."""
        return _shape(self, signature) or ()

    # Extension functions

    def receiver_type(self, function: Symbol, bindings: Bindings = ()) -> Value:
        """The type that an extension function or property extends."""
        receiver, _ = self._extension_parts(function) or (0, 0)
        return self.content(function.unit, receiver, bindings)

    def is_extension(self, function: Symbol) -> bool:
        return bool(self._extension_parts(function))

    def _extension_parts(self, function: Symbol) -> tuple[Ref, ...]:
        note = self.noted(function.unit, self.receiver_note(function.declaration.id))
        return function.unit.expressions[note][2]

    def extending(
        self, candidates: Iterable[Symbol], receiver: Value, bound: Bindings = ()
    ) -> Value:
        """The tier of those extension functions that may be called on a value."""
        fitting_ones = [s for s in candidates if self.receiver_fit(s, receiver, bound)]
        if not fitting_ones:
            return None
        return Entity(tuple(fitting_ones), (*bound, *[(s, receiver) for s in fitting_ones]))

    def receiver_fit(self, function: Symbol, receiver: Value, bindings: Bindings = ()) -> Fit:
        return self.fit(receiver, self._free_receiver(function, bindings))

    def _free_receiver(self, function: Symbol, bindings: Bindings) -> Value:
        _, ref = self._extension_parts(function)
        signature = _freed(self, Signature(function.unit, ref, bindings, function))
        return self.receiver_type(function, signature.bindings)

    def signatures(self, value: Value, *, is_new: bool = False) -> list[Signature]:
        found = super().signatures(value, is_new=is_new)
        if isinstance(value, Entity) and value.bindings:
            for index, signature in enumerate(found):
                if (symbol := signature.symbol) and _receivers(signature):
                    ref = self._extension_parts(symbol)[1]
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
        if not isinstance(callee, Tiers):
            return callee if self._is_on_its_receiver(callee) else None
        viable = []
        for tier in callee.items:
            if rank := self._rank(tier, call):
                viable.append(tier)
                if rank >= Fit.YES:
                    break
        if not viable:
            return callee.items[-1] if isinstance(callee.items[-1], External) else None
        declared = [tier for tier in viable if not isinstance(tier, External)]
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
        if not isinstance(tier, Entity) or not tier.bindings:
            return True
        given = dict(tier.bindings)
        return any(
            symbol not in given
            or self.receiver_fit(symbol, given[symbol], tier.bindings) >= Fit.YES
            for symbol in tier.symbols
        )

    def _rank(self, tier: Value, call: Call) -> Fit:
        if not isinstance(tier, Entity):
            return Fit.MAYBE
        if signatures := self.signatures(self.settle(tier)):
            return max([form.worst for form in self._best(signatures, call)], default=Fit.NO)
        if is_class(tier):  # one with no constructor takes nothing, and an interface a lambda
            count = call.count + len(call.names)
            return Fit.YES if count == (tier.symbols[0].kind is Kind.INTERFACE) else Fit.NO
        return Fit.NO if isinstance(self.settle(tier), Instance) else Fit.MAYBE

    def called(self, callee: Value, call: Call | None) -> Targets:
        return super().called(self.tier_called(callee, call) if call else callee, call)

    def overloads_called(self, callee: Entity, call: Call | None) -> Targets:
        if call is None or _is_stub(callee) or not (signatures := self.signatures(callee)):
            return callee.symbols
        best = self.choose(signatures, call)
        chosen = [signature.symbol for signature in best]
        ours = [symbol for symbol in chosen if symbol and not symbol.unit.is_builtin]
        # Several with one id are variants for different platforms.
        ids = {without_ordinals(symbol.declaration.id) for symbol in ours}
        are_variants = len(ids) == len({len(self.variables(signature)) for signature in best}) == 1
        if chosen and (not ours or (are_variants and len(ours) == len(chosen))):
            return chosen
        return [None]

    def result(self, call: Call) -> Value:
        return super().result(_CallOf(call, self.tier_called(call.named(), call)))

    def expected(self, call: Call, index: int) -> Value:
        tier = self.settle(self.tier_called(call.named(), call))
        wanted = []
        for signature in self.choose(self.signatures(tier), call):
            position = (self._positions(signature, call) or [])[index]
            wanted.append(self.parameter(inference.specialised(self, signature, call), position))
        return wanted[0] if len(set(map(self._inputs, wanted))) == 1 else None

    def _inputs(self, wanted: Value) -> object:
        """Overloads that disagree on a lambda's result may still agree on its parameters."""
        for signature in self.signatures(wanted):
            return self.shape(signature)
        return wanted

    def choose(self, signatures: Sequence[Signature], call: Call) -> Sequence[Signature]:
        return list(dict.fromkeys([form.signature for form in self._best(signatures, call)]))

    def arguments(self, call: Call) -> tuple[Value, ...]:
        """The types of all the arguments of a call."""
        return tuple(map(call.argument, range(call.count + len(call.names))))

    def hides_inherited(self, overloads: Sequence[Signature]) -> bool:
        """Whether a class's own overload that fits wins over any that it inherits."""
        return False

    def _best(self, signatures: Sequence[Signature], call: Call) -> list[Form]:
        unit = call.frame.unit
        visible = [s for s in signatures if not s.symbol or self.is_visible(s.symbol, unit)]
        placed = [(s, taken) for s in visible if (taken := self._positions(s, call)) is not None]
        if not placed:
            return []
        arguments = self.arguments(call)
        forms = [
            form
            for signature, taken in placed
            for form in self._forms(signature, taken, arguments, call.names)
            if form.worst
        ]
        if len(visible) > 1:
            forms = self._without_overridden(forms, visible)
        if len(forms) < 2:
            return forms
        if self.hides_inherited([form.signature for form in forms]):
            own = list(next(groupby(forms, lambda form: self._owner(form.signature)))[1])
            if any(form.worst >= Fit.YES for form in own):
                forms = own
        receivers = _receivers(forms[0].signature)
        return fitting.unbeaten(forms, (*receivers, *arguments), self.fit)

    def _owner(self, signature: Signature) -> Symbol | None:
        return signature.symbol and _declaring_type(self, signature.symbol)

    def _without_overridden(self, forms: list[Form], signatures: list[Signature]) -> list[Form]:
        """A call that an overridden method takes, perhaps by its defaults, runs the override."""
        if self._owner(signatures[0]) == self._owner(signatures[-1]) or _receivers(signatures[0]):
            return forms
        kept: dict[tuple[Signature, tuple[Value, ...]], Form] = {}
        for form in forms:
            shape = self.shape(form.signature)
            nearest = next(s for s in signatures if self.shape(s) == shape)
            if self._owner(nearest) != self._owner(form.signature):
                form.signature = nearest
            kept.setdefault((form.signature, form.wanted), form)
        return list(kept.values())

    def _positions(self, signature: Signature, call: Call) -> list[int] | None:
        """For each argument, the parameter that takes it. None if they do not fit."""
        arities = signature.arities
        variadic = arities.find(Arity.VARIADIC)
        if variadic < 0 and call.count > len(arities):
            return None
        taken = [index if variadic < 0 else min(index, variadic) for index in range(call.count)]
        names = parameter_names(signature) if call.names else []
        for name in call.names:
            if name == self.LAST_ARGUMENT and names:
                position = len(names) - 1
            elif name in names:
                position = names.index(name)
            else:
                return None
            if position in taken:
                return None
            taken.append(position)
        required = [index for index, arity in enumerate(arities) if arity == Arity.REQUIRED]
        return taken if set(required).issubset(taken) else None

    def _forms(
        self,
        signature: Signature,
        taken: list[int],
        arguments: tuple[Value, ...],
        names: Sequence[str],
    ) -> Iterator[Form]:
        shape, arities = self.shape(signature), signature.arities
        if len(shape) < len(arities):
            return
        wanted = [shape[position] for position in taken]
        for index, name in enumerate(names, len(taken) - len(names)):
            is_whole = arities[taken[index]] == Arity.VARIADIC and name != self.LAST_ARGUMENT
            if is_whole and self.sequence_type:  # a variadic parameter that is named takes them all
                wanted[index] = self.builtin_instance(self.sequence_type, wanted[index])
        if receivers := _receivers(signature):
            assert signature.symbol
            wanted.insert(0, self._free_receiver(signature.symbol, signature.bindings))
        given = (*receivers, *arguments)
        variadic = arities.find(Arity.VARIADIC)
        is_generic, defaults = bool(self.variables(signature)), len(arities) - len(set(taken))
        free = sum(isinstance(parameter, Free) for parameter in shape)

        def form(types: list[Value], is_spread: bool) -> Form:
            fits = tuple(map(self.argument_fit, given, types))
            spread = (is_spread, -len(arities) if is_spread else 0)
            return Form(signature, tuple(types), fits, (is_generic, *spread, defaults, free))

        if self.array_type and taken.count(variadic) == 1:
            whole, index = wanted.copy(), len(receivers) + taken.index(variadic)
            whole[index] = self.builtin_instance(self.array_type, whole[index])
            yield (unspread := form(whole, False))
            if unspread.worst >= Fit.YES:
                return
        yield form(wanted, variadic >= 0)

    def infer(self, signature: Signature, call: Call) -> Solved:
        solved: Solved = {}
        for receiver in _receivers(signature):
            assert signature.symbol
            self.unify(self.receiver_type(signature.symbol, signature.bindings), receiver, solved)
        positions = self._positions(signature, call) or ()
        for position, given in zip(positions, self.arguments(call), strict=False):
            pattern = self.parameter(signature, position)
            if self.array_type and signature.arities[position] == Arity.VARIADIC:
                self.unify(self.builtin_instance(self.array_type, pattern), given, solved)
            self.unify(pattern, given, solved)
        return solved

    def with_type_arguments(self, tier: Value, arguments: tuple[Value, ...]) -> Value:
        """The functions of a tier that take so many type arguments, with those bound."""
        if not isinstance(tier, Entity) or not arguments:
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


@remembered
def _shape(resolver: NominalResolver, signature: Signature) -> tuple[Value, ...]:
    freed = _freed(resolver, signature)
    return tuple([resolver.parameter(freed, index) for index in range(len(signature.arities))])


def _freed(resolver: NominalResolver, signature: Signature) -> Signature:
    variables, given = resolver.variables(signature), dict(signature.bindings)
    symbol = signature.symbol
    if symbol and symbol.kind is Kind.CONSTRUCTOR and (owner := resolver.owner_of(symbol)):
        variables = list(resolver.type_parameters(owner))
    open_ones = [(i, variable) for i, variable in enumerate(variables) if variable not in given]
    unbounded = tuple([(variable, Free(index, None)) for index, variable in open_ones])
    free = [
        (variable, Free(index, resolver.bound(variable, (*signature.bindings, *unbounded))))
        for index, variable in open_ones
    ]
    return rebound(signature, tuple(free))


def _receivers(signature: Signature) -> tuple[Value, ...]:
    """The value that an extension function is called on, if it is one."""
    return tuple([value for key, value in signature.bindings if key is signature.symbol][-1:])


@remembered
def _declaring_type(resolver: NominalResolver, method: Symbol) -> Symbol | None:
    """It is the same for all the parts of a partial class."""
    owner = resolver.owner_of(method)
    own = owner and resolver.own_instance(owner)
    return own.symbol if isinstance(own, Instance) else None


def _extends_library(tier: Value) -> bool:
    """Whether a tier has extension functions of ours, on a value of a type from outside."""
    if not isinstance(tier, Entity) or _is_stub(tier):
        return False
    return isinstance(dict(tier.bindings).get(tier.symbols[0]), External)


def _is_stub(tier: Value) -> bool:
    return isinstance(tier, Entity) and all(symbol.unit.is_builtin for symbol in tier.symbols)
