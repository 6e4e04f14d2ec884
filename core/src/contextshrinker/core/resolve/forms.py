"""The forms in which a `NominalResolver`'s overloads take a call, and the best of them.

A form pairs each argument with the type of the parameter that takes it. `fitting` compares two.

    Open(int width, params string[] keys)    Open(2, "a")    (int, string), with `keys` spread
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from contextshrinker.core.facts import Arity, Kind
from contextshrinker.core.resolve import fitting
from contextshrinker.core.resolve.fitting import Form
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.overloads import Fit
from contextshrinker.core.resolve.signatures import parameter_names, rebound
from contextshrinker.core.resolve.values import Bindings, Free, Instance, Signature, Symbol, Value

if TYPE_CHECKING:
    from contextshrinker.core.resolve.frame import Call
    from contextshrinker.core.resolve.nominal import NominalResolver

_FEW_EXTENSIONS = 16  # so many are quicker to try than to index


def best(resolver: NominalResolver, signatures: Sequence[Signature], call: Call) -> list[Form]:
    unit = call.frame.unit
    visible = tuple([s for s in signatures if not s.symbol or resolver.is_visible(s.symbol, unit)])
    for signature in visible:  # the arguments are evaluated only if some signature has room
        if positions(resolver, signature, call.count, call.names) is not None:
            return _best_for(resolver, visible, resolver.arguments(call), call.names) or []
    return []


@remembered
def _best_for(
    resolver: NominalResolver,
    visible: tuple[Signature, ...],
    arguments: tuple[Value, ...],
    names: tuple[str, ...],
) -> list[Form]:
    """One call asks this several times, and many calls have arguments of the same types."""
    count = len(arguments) - len(names)
    forms = [
        form
        for signature in visible
        if (taken := positions(resolver, signature, count, names)) is not None
        for form in _forms(resolver, signature, taken, arguments, names)
        if form.worst
    ]
    if len(visible) > 1:
        forms = _without_overridden(resolver, forms, visible)
    if len(forms) < 2:
        return forms
    if resolver.hides_inherited([form.signature for form in forms]):
        own = list(next(groupby(forms, lambda form: _owner(resolver, form.signature)))[1])
        if any(form.worst >= Fit.YES for form in own):
            forms = own
    receivers = receivers_of(forms[0].signature)
    return fitting.unbeaten(forms, (*receivers, *arguments), resolver.fit)


def _without_overridden(
    resolver: NominalResolver, forms: list[Form], signatures: Sequence[Signature]
) -> list[Form]:
    """A call that an overridden method takes, perhaps by its defaults, runs the override."""
    if _owner(resolver, signatures[0]) == _owner(resolver, signatures[-1]) or receivers_of(
        signatures[0]
    ):
        return forms
    kept: dict[tuple[Signature, tuple[Value, ...]], Form] = {}
    for form in forms:
        shape = resolver.shape(form.signature)
        nearest = next(s for s in signatures if resolver.shape(s) == shape)
        if _owner(resolver, nearest) != _owner(resolver, form.signature):
            form.signature = nearest
        kept.setdefault((form.signature, form.wanted), form)
    return list(kept.values())


def _forms(
    resolver: NominalResolver,
    signature: Signature,
    taken: list[int],
    arguments: tuple[Value, ...],
    names: Sequence[str],
) -> Iterator[Form]:
    shape, arities = resolver.shape(signature), signature.arities
    if len(shape) < len(arities):
        return
    wanted = [shape[position] for position in taken]
    for index, name in enumerate(names, len(taken) - len(names)):
        is_whole = arities[taken[index]] == Arity.VARIADIC and name != resolver.LAST_ARGUMENT
        if is_whole and resolver.sequence_type:  # a variadic parameter that is named takes them all
            wanted[index] = resolver.builtin_instance(resolver.sequence_type, wanted[index])
    if receivers := receivers_of(signature):
        assert signature.symbol
        wanted.insert(0, free_receiver(resolver, signature.symbol, signature.bindings))
    given = (*receivers, *arguments)
    variadic = arities.find(Arity.VARIADIC)
    is_generic, defaults = bool(resolver.variables(signature)), len(arities) - len(set(taken))
    free = sum(type(parameter) is Free for parameter in shape)

    def form(types: list[Value], is_spread: bool) -> Form:
        fits = tuple(map(resolver.argument_fit, given, types))
        spread = (is_spread, -len(arities) if is_spread else 0)
        return Form(signature, tuple(types), fits, (is_generic, *spread, defaults, free))

    if resolver.array_type and taken.count(variadic) == 1:
        whole, index = wanted.copy(), len(receivers) + taken.index(variadic)
        whole[index] = resolver.builtin_instance(resolver.array_type, whole[index])
        yield (unspread := form(whole, False))
        if unspread.worst >= Fit.YES:
            return
    yield form(wanted, variadic >= 0)


def positions(
    resolver: NominalResolver, signature: Signature, count: int, named: tuple[str, ...]
) -> list[int] | None:
    """For each argument, the parameter that takes it. None if they do not fit."""
    arities = signature.arities
    variadic = arities.find(Arity.VARIADIC)
    taken = list(range(count))
    if variadic < 0 and not named:
        return taken if arities.rfind(Arity.REQUIRED) < count <= len(arities) else None
    if variadic >= 0:
        taken = [min(index, variadic) for index in taken]
    elif count > len(arities):
        return None
    names = parameter_names(signature) if named else []
    for name in named:
        if name == resolver.LAST_ARGUMENT and names:
            position = len(names) - 1
        elif name in names:
            position = names.index(name)
        else:
            return None
        if position in taken:
            return None
        taken.append(position)
    for index, arity in enumerate(arities):
        if arity == Arity.REQUIRED and index not in taken:
            return None
    return taken


@remembered
def shape_of(resolver: NominalResolver, signature: Signature) -> tuple[Value, ...]:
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


def receivers_of(signature: Signature) -> tuple[Value, ...]:
    """The value that an extension function is called on, if it is one."""
    return tuple([value for key, value in signature.bindings if key is signature.symbol][-1:])


@remembered
def _declaring_type(resolver: NominalResolver, method: Symbol) -> Symbol | None:
    """It is the same for all the parts of a partial class."""
    owner = resolver.owner_of(method)
    own = owner and resolver.own_instance(owner)
    return own.symbol if type(own) is Instance else None


@remembered
def free_receiver(resolver: NominalResolver, function: Symbol, bindings: Bindings) -> Value:
    """The type that an extension function extends, with `Free` for what a call decides."""
    _, ref = resolver.extension_parts(function)
    signature = _freed(resolver, Signature(function.unit, ref, bindings, function))
    return resolver.receiver_type(function, signature.bindings)


def near_receiver(
    resolver: NominalResolver, functions: tuple[Symbol, ...], receiver: Value, bindings: Bindings
) -> Sequence[Symbol]:
    """Of many extension functions, all but those that extend some unrelated type of ours."""
    if len(functions) <= _FEW_EXTENSIONS or not _own_type(receiver):
        return functions
    ancestors = resolver.ancestors(receiver)
    index = _by_receiver(resolver, functions, bindings)
    if index is None or None in ancestors:
        return functions
    related = {None, *map(_own_type, ancestors)}
    return [functions[at] for at in sorted(at for key in related for at in index.get(key, ()))]


@remembered
def _by_receiver(
    resolver: NominalResolver, functions: tuple[Symbol, ...], bindings: Bindings
) -> dict[Symbol | None, list[int]]:
    """The positions of the functions that extend each type of ours, and under None of the rest."""
    index: dict[Symbol | None, list[int]] = {}
    for position, function in enumerate(functions):
        extended = _own_type(free_receiver(resolver, function, bindings))
        index.setdefault(extended, []).append(position)
    return index


def _own_type(value: Value) -> Symbol | None:
    if type(value) is Instance and not value.symbol.unit.is_builtin:
        return value.symbol
    return None


def _owner(resolver: NominalResolver, signature: Signature) -> Symbol | None:
    return signature.symbol and _declaring_type(resolver, signature.symbol)
