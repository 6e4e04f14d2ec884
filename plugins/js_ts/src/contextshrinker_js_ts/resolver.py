"""JavaScript's exports, globals and constructor functions."""

import re
from collections.abc import Sequence

from contextshrinker.core import (
    CALLABLE_KINDS,
    Call,
    Frame,
    Kind,
    Op,
    Ref,
    Targets,
    Trait,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_js_ts.modules import Modules
from contextshrinker_js_ts.operators import Operators
from contextshrinker_js_ts.vocabulary import WHOLE, WRITTEN_TYPE, Label, Member

_FUNCTION = Kind.FUNCTION
_SIDED = (Kind.METHOD, Kind.FIELD, Kind.PROPERTY)
_GLOBALS = re.compile(
    r"AbortController|ArrayBuffer|BigInt|Blob|Buffer|Date|(Range|Type)?Error|FormData|Function"
    r"|Headers|Intl|JSON|Math|Proxy|Reflect|RegExp|Request|Response|Symbol|Text(De|En)coder"
    r"|URL(SearchParams)?|Uint8Array|(clear|set)(Immediate|Interval|Timeout)|console|document"
    r"|(de|en)codeURIComponent|fetch|is(Finite|NaN)|parse(Float|Int)|process|structuredClone"
)
_GLOBAL_OBJECT = v.Module(Label.GLOBAL)
_REACT = re.compile(r"p?react(?:/hooks|/compat)?(?:\.default)?\.(\w+)")


class ScriptResolver(Modules, Operators):
    sequence_type = "Array"
    string_type = "String"
    future_type = "PromiseLike"
    whole_exports = (WHOLE, "default")
    constructor_names = ("constructor",)
    call_member = Member.CALL
    new_member = Member.NEW

    def free_name(self, unit: v.Unit, name: str) -> v.Value:
        if name == "undefined":
            return v.NULL
        if name in ("window", "globalThis"):
            return _GLOBAL_OBJECT
        if _GLOBALS.fullmatch(name):
            return v.External(name, (), v.Distance.VALUE)
        return self.builtin(name) or self._global(name)

    def _global(self, name: str) -> v.Value:
        return v.Entity(tuple(found)) if (found := self.labelled(Label.GLOBAL + name)) else None

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        if name.startswith(Label.GLOBAL):
            return self.free_name(frame.unit, name.removeprefix(Label.GLOBAL))
        return super().operate(name, frame, operands)

    def find_member(self, owner: v.Value, name: str) -> v.Value:
        if isinstance(owner, v.Entity) and name == "prototype":
            return self.own_instance(owner.symbols[0])
        if isinstance(owner, v.Super):  # not what the class merely implements
            bases = self.bases(owner.instance)[:1]
            lineage = (
                self.lineage(bases[0]) if bases and isinstance(bases[0], v.Instance) else bases
            )
            return self.inherited(lineage, name, owner.instance)
        found = super().find_member(owner, name)
        if found is not None:
            return found
        if owner is _GLOBAL_OBJECT:
            window = self.instantiate(self._global("Window"))
            return self.find_member(window, name) or self._global(name)
        if isinstance(owner, v.Instance):
            return self._added_member(owner, name)
        if isinstance(owner, v.Intersection) and name == "default":  # `export = x`, described
            return super().find_member(owner, WHOLE)
        if isinstance(owner, v.Module):
            whole = self.exported(owner.key, WHOLE)
            return (
                (whole or owner)
                if name == "default"
                else self.find_member(self.settle(whole), name)
            )
        return self._further_static(owner, name) if isinstance(owner, v.Entity) else None

    def static_member(self, owner: v.Entity, name: str) -> v.Value:
        """A class does not have the members of its instances."""
        found = super().static_member(owner, name)
        if (
            isinstance(found, v.Entity)
            and found.symbols[0].kind in _SIDED
            and owner.symbols[0].kind in (Kind.CLASS, _FUNCTION)
        ):
            static = [each for each in found.symbols if Trait.STATIC in each.declaration.traits]
            return v.Entity(tuple(static), found.bindings) if static else None
        return found

    def _further_static(self, owner: v.Entity, name: str) -> v.Value:
        symbol, home = owner.symbols[0], owner.symbols[0].unit
        if symbol.kind == Kind.CLASS and name == Member.NEW:
            return owner
        if symbol.kind in CALLABLE_KINDS and name in ("apply", "bind", "call"):
            return v.OUTSIDE
        # `module.exports = f; exports.g = ...`
        if not home.is_builtin and self.exported(home.path, WHOLE) == v.Entity(owner.symbols):
            return self.exported(home.path, name) or self._inherited_static(symbol, name)
        return self._inherited_static(symbol, name) if symbol.kind == Kind.CLASS else None

    @remembered
    def _inherited_static(self, of: v.Symbol, name: str) -> v.Value:
        """A member of the value that a class extends, which need not be a class itself."""
        for op, _, operands in [of.unit.expressions[ref] for ref in of.declaration.bases]:
            if op == Op.NEW:
                return self.find_member(self.content(of.unit, operands[0], ()), name)
        return None

    def _added_member(self, owner: v.Instance, name: str) -> v.Value:
        """A member that a `declare module` adds to the type or to one of its ancestors."""
        for each in self.lineage(owner):
            if isinstance(each, v.Instance):
                for extra in self._additions(each.symbol) or ():
                    if found := self.inherited(
                        self.lineage(v.Instance(extra, each.arguments)), name, owner
                    ):
                        return found
        return None

    @remembered
    def _additions(self, symbol: v.Symbol) -> list[v.Symbol]:
        found = []
        for extra in self.labelled(Label.ADDS_TO + symbol.name):
            specifier = (self.owner_of(extra) or extra).name
            named = self.find_member(self.import_module(extra.unit, specifier), symbol.name)
            if isinstance(named, v.Entity) and symbol in named.symbols and extra is not symbol:
                found.append(extra)
        return found

    def external(self, name: str, distance: v.Distance) -> v.Value:
        hook = _REACT.fullmatch(name)
        stub = hook and self.find_member(self.builtin("$React"), hook[1])
        return stub or super().external(name, distance)

    def through_wildcard(self, source: v.Value, name: str) -> v.Value:
        return None if name in ("default", WHOLE) else super().through_wildcard(source, name)

    # Functions as classes

    def own_instance(self, symbol: v.Symbol) -> v.Value:
        return v.Instance(symbol) if symbol.kind is _FUNCTION else super().own_instance(symbol)

    def instantiate(self, named: v.Value, arguments: tuple[v.Value, ...] = ()) -> v.Value:
        if isinstance(named, v.Record) and Member.DENOTES in named.members:
            return self.settle(self.find_member(named, Member.DENOTES))
        if not isinstance(named, v.Entity):
            return super().instantiate(named, arguments)
        first, last = named.symbols[0], named.symbols[-1]
        if first.kind is last.kind is _FUNCTION:
            return v.Instance(first)
        if first.unit is not last.unit:
            merged = [v.Entity((each,)) for each in named.symbols if each.kind == Kind.INTERFACE]
            if len(merged) > 1:  # a global interface that several files add to
                return v.Intersection(tuple([self.instantiate(e, arguments) for e in merged]))
        return super().instantiate(named, arguments)

    def result(self, call: Call) -> v.Value:
        callee = call.callee()
        if call.is_new and isinstance(callee, v.Entity) and callee.symbols[0].kind is _FUNCTION:
            return self.instantiate(callee)
        return super().result(call)

    def signatures(self, value: v.Value, *, is_new: bool = False) -> list[v.Signature]:
        """A function whose variable has a written type is called as that type."""
        if isinstance(value, v.Entity) and WRITTEN_TYPE in value.symbols[0].declaration.flags:
            symbol = value.symbols[0]
            written = self.noted(symbol.unit, WRITTEN_TYPE + symbol.declaration.id)
            held = self.content(symbol.unit, written, value.bindings)
            if not isinstance(held, v.Entity) and (found := self.signatures(held)):
                return found
        return super().signatures(value, is_new=is_new)

    def called(self, callee: v.Value, call: Call | None) -> Targets:
        found: list[v.Symbol | None] = []
        for each in v.alternatives(callee):
            if isinstance(each, v.Instance) and each.symbol.kind == Kind.CLASS:  # a JSX element
                found.append(each.symbol)
            elif isinstance(v.parts(each)[0], v.Signature):  # any function of the name may be there
                found.append(None)
            else:
                found += super().called(each, call)
        return found

    def overridden(self, method: v.Symbol, base: v.Value) -> Sequence[v.Symbol]:
        return (
            ()
            if isinstance(base, v.Record) and method.name not in base.members
            else super().overridden(method, base)
        )
