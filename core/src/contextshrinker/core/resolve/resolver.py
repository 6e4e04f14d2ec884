"""The shared resolver. A plugin subclasses it to give its language's own rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS, Kind, Op, Ref, Trait, plain
from contextshrinker.core.resolve.calls import Calls, is_class
from contextshrinker.core.resolve.frame import Call, Frame
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.types import HOLDERS, type_of
from contextshrinker.core.resolve.values import (
    NULL,
    Bindings,
    ClassOf,
    Entity,
    Instance,
    Super,
    Symbol,
    Unit,
    Value,
    alternatives,
)

Targets = Sequence[Symbol | None]
"""Declarations that a use reaches. A None among them says that it may reach others too."""

_OVERRIDING = frozenset({Kind.METHOD, Kind.PROPERTY})


class Resolver(Calls):
    """Says what a use reaches. Its layers are `Catalog`, `Types`, `Names`, `Calls`."""

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> Value:
        """Evaluate an `Op.CUSTOM`, for what only this language has."""
        return None

    def called(self, callee: Value, call: Call | None) -> Targets:
        """What a call runs. It is empty when that is outside the repository."""
        found: list[Symbol | None] = []
        for each in alternatives(callee):
            if isinstance(each, Super):
                base = next(iter(self.bases(each.instance)), None)
                found += self.called(self.class_of(base), call)
            elif isinstance(each, ClassOf):
                found += self.called(self.class_of(self.bound(each.variable)), call)
            elif not isinstance(each, Entity):
                found += [None] if each is None or each == NULL else []
            elif is_class(each) and not any(symbol.kind in HOLDERS for symbol in each.symbols):
                found.append(type_of(each))
                constructors = self.constructors(each)
                found += self.overloads_called(constructors, call) if constructors else ()
            else:
                found += self.overloads_called(each, call)
                for alias in filter(self.is_alias, each.symbols):
                    found += self._origins(alias, each.bindings) or ()
        return found

    def overloads_called(self, callee: Entity, call: Call | None) -> Targets:
        """Of the namesakes that a call names, those that it runs."""
        return [
            each for each in callee.symbols if each.kind in CALLABLE_KINDS or each.kind in HOLDERS
        ]

    def is_alias(self, holder: Symbol) -> bool:
        """Whether a variable or a field is just another name for what it was given."""
        is_stored = holder.kind in (Kind.VARIABLE, Kind.FIELD)
        return is_stored and _is_name(holder.unit, holder.declaration.type)

    @remembered
    def _origins(self, alias: Symbol, bindings: Bindings) -> list[Symbol]:
        origin = self.evaluate(alias.unit, alias.declaration.type, bindings)
        return [symbol for symbol in self.called(origin, None) if symbol]

    def parents(self, named: Value) -> Targets:
        """The declarations that a name in a list of bases stands for."""
        found: list[Symbol | None] = []
        for each in alternatives(named):
            if not isinstance(each, Entity):
                found += [None] if each is None else []
            elif named_type := type_of(each):
                found.append(named_type)
            else:
                held = self.instantiate(each)
                found.append(held.symbol if isinstance(held, Instance) else each.symbols[0])
        return found

    def overrides(self, of: Symbol) -> Iterable[tuple[Symbol, Symbol]]:
        """Each method of a type, with a method of a base that it stands in for."""
        own = self.own_instance(of)
        if not isinstance(own, Instance):
            return
        bases = self.bases(own)
        for method in self._methods(of) or ():
            for base in bases:
                yield from ((method, each) for each in self.overridden(method, base))
        # A method inherited from one base also stands in for its namesake in a later base.
        for index, base in enumerate(bases[:-1]):
            for holder in self.lineage(base) if isinstance(base, Instance) else ():
                if not isinstance(holder, Instance) or holder.symbol.unit.is_builtin:
                    continue
                later = [each for each in bases[index + 1 :] if not self.is_a(each, holder)]
                yield from (
                    pair for each in later for pair in self._mixed(holder.symbol, each) or ()
                )

    @remembered
    def _mixed(self, mixin: Symbol, base: Value) -> list[tuple[Symbol, Symbol]]:
        return [
            (method, each)
            for method in self._methods(mixin) or ()
            if Trait.ABSTRACT not in method.declaration.traits
            for each in self.overridden(method, base)
            if each is not method
        ]

    def overridden(self, method: Symbol, base: Value) -> Sequence[Symbol]:
        found = self.find_member(base, method.name)
        if not isinstance(found, Entity):
            return ()
        return [each for each in found.symbols if each.kind not in TYPE_KINDS][:1]

    @remembered
    def _methods(self, of: Symbol) -> list[Symbol]:
        module, owner = of.unit.facts.module, of.declaration.id
        return [
            each
            for name in self.member_names(of)
            for each in self.declared(module, owner, name)
            if each.kind in _OVERRIDING and each.unit is of.unit
        ]


def _is_name(unit: Unit, ref: Ref) -> bool:
    op, _, operands = unit.expressions[plain(unit.expressions, ref)]
    if op == Op.EITHER:
        return any(_is_name(unit, each) for each in operands)
    return op in (Op.NAME, Op.MEMBER, Op.DECLARED, Op.MODULE)
