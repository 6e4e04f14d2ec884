"""JavaScript's rules: exports, globals, the two sides of a class, and functions as classes."""

import re
from collections.abc import Sequence

from contextshrinker.core import (
    CALLABLE_KINDS,
    Call,
    Frame,
    Kind,
    Op,
    Ref,
    Resolver,
    Targets,
    Trait,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_js_ts import operators
from contextshrinker_js_ts.modules import specifiers
from contextshrinker_js_ts.vocabulary import WHOLE, WRITTEN_TYPE, Label, Member

_FUNCTION = Kind.FUNCTION
_SIDED = (Kind.METHOD, Kind.FIELD, Kind.PROPERTY)
_GLOBALS = re.compile(
    r"AbortController|ArrayBuffer|BigInt|Blob|Buffer|Date|(Range|Type)?Error|EventSource|FormData"
    r"|Function|Headers|Intl|JSON|Math|Proxy|Reflect|RegExp|Request|Response|Symbol"
    r"|Text(De|En)coder|URL(SearchParams)?|Uint8Array|WebSocket|XMLHttpRequest"
    r"|(clear|set)(Immediate|Interval|Timeout)|console|document|(de|en)codeURIComponent|fetch"
    r"|is(Finite|NaN)|parse(Float|Int)|process|structuredClone"
)
_GLOBAL_OBJECT = v.Module(Label.GLOBAL)


class ScriptResolver(Resolver):
    has_extensions = True
    follows_assigned_functions = True
    sequence_type = "Array"
    string_type = "String"
    future_type = "PromiseLike"
    has_re_exports = True
    whole_exports = (WHOLE, "default")
    constructor_names = ("constructor",)
    call_member = Member.CALL
    new_member = Member.NEW

    # Names

    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        return specifiers.import_module(self, unit, specifier)

    def through_wildcard(self, source: v.Value, name: str) -> v.Value:
        return None if name in ("default", WHOLE) else super().through_wildcard(source, name)

    def has_only_its_names(self, module: v.Module) -> bool:
        return self.exported(module.key, WHOLE) is None

    def free_name(self, unit: v.Unit, name: str) -> v.Value:
        if name == "undefined":
            return v.NULL
        if name in ("window", "globalThis"):
            return _GLOBAL_OBJECT
        if _GLOBALS.fullmatch(name):
            return v.External(name, (), v.Distance.VALUE)
        return self.builtin(name) or self._ambient(name)

    def _ambient(self, name: str) -> v.Value:
        found = self.labelled(Label.GLOBAL + name)
        return v.Entity(tuple(found)) if found else None

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        if name.startswith(Label.GLOBAL):
            return self.free_name(frame.unit, name.removeprefix(Label.GLOBAL))
        return operators.operate(self, name, frame, operands)

    # Members

    def find_member(self, owner: v.Value, name: str) -> v.Value:
        if type(owner) is v.Entity and name == "prototype":
            return self.own_instance(owner.symbols[0])
        if type(owner) is v.Super:
            return self._super_member(owner.instance, name)
        found = super().find_member(owner, name)
        if type(owner) is v.Record and _is_copied_getter(owner, name, found):
            return self.settle(found)
        return found or self._undeclared_member(owner, name)

    def _super_member(self, own: v.Instance, name: str) -> v.Value:
        """`super` is the class that is extended, and not what is merely implemented."""
        ancestors: Sequence[v.Value] = self.bases(own)[:1]
        if ancestors and type(ancestors[0]) is v.Instance:
            ancestors = self.lineage(ancestors[0])
        return self.inherited(ancestors, name, own)

    def _undeclared_member(self, owner: v.Value, name: str) -> v.Value:
        if type(owner) is v.Record:
            return operators.unlisted_member(self, owner, name)
        if type(owner) is v.Entity:
            return self._further_static(owner, name)
        if owner is _GLOBAL_OBJECT:
            window = self.instantiate(self._ambient("Window"))
            return self.find_member(window, name) or self._ambient(name)
        if type(owner) is v.Module:  # CommonJS, whose `module.exports` is its default too
            whole = self.exported(owner.key, WHOLE)
            if name == "default":
                return whole or owner
            return self.find_member(self.settle(whole), name)
        if type(owner) is v.Intersection and name == "default":  # a described `export = x`
            return super().find_member(owner, WHOLE)
        return None

    def static_member(self, owner: v.Entity, name: str) -> v.Value:
        """A class does not have the members of its instances."""
        found = super().static_member(owner, name)
        has_sides = owner.symbols[0].kind in (Kind.CLASS, _FUNCTION)
        if not (has_sides and type(found) is v.Entity and found.symbols[0].kind in _SIDED):
            return found
        static = [member for member in found.symbols if Trait.STATIC in member.declaration.traits]
        return v.Entity(tuple(static), found.bindings) if static else None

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

    def overridden(self, method: v.Symbol, base: v.Value) -> Sequence[v.Symbol]:
        if type(base) is v.Record and method.name not in base.members:
            return ()  # an index signature has every name, and declares none
        return super().overridden(method, base)

    # Types. A function that is constructed is a class.

    def own_instance(self, symbol: v.Symbol) -> v.Value:
        return v.Instance(symbol) if symbol.kind is _FUNCTION else super().own_instance(symbol)

    def instantiate(self, named: v.Value, arguments: tuple[v.Value, ...] = ()) -> v.Value:
        if type(named) is v.Record and Member.DENOTES in named.members:
            return self.settle(self.find_member(named, Member.DENOTES))
        if type(named) is not v.Entity:
            return super().instantiate(named, arguments)
        first, last = named.symbols[0], named.symbols[-1]
        if first.kind is last.kind is _FUNCTION:
            return v.Instance(first)
        if first.unit is not last.unit:
            parts = [v.Entity((part,)) for part in named.symbols if part.kind == Kind.INTERFACE]
            if len(parts) > 1:  # a global interface that several files add to
                return v.Intersection(tuple([self.instantiate(part, arguments) for part in parts]))
        return super().instantiate(named, arguments)

    # Calls

    def result(self, call: Call) -> v.Value:
        callee = call.callee()
        if call.is_new and type(callee) is v.Entity and callee.symbols[0].kind is _FUNCTION:
            return self.instantiate(callee)
        return super().result(call)

    def expected(self, call: Call, index: int) -> v.Value:
        """What is given for a `T extends Driver` is written as a `Driver`."""
        callee = call.callee()
        signatures = self.signatures(callee) if type(callee) is v.Entity else ()
        if len(signatures) == 1 and index < call.count:
            written = self.parameter(signatures[0], index)
            if type(written) is v.Variable and (bound := self.bound(written)):
                return bound
        return super().expected(call, index)

    def external_result(self, callee: v.External, call: Call) -> v.Value:
        """A library that is given just some functions of ours, by name, gives them back wrapped.

        So do `bindActionCreators({ add, remove }, dispatch)` and the like.
        """
        if call.count and not call.is_new and self._is_bundle(call.frame, call.operands[1]):
            return call.argument(0)
        return super().external_result(callee, call)

    def _is_bundle(self, frame: Frame, ref: Ref) -> bool:
        op, names, members = frame.unit.expressions[ref]
        if op != Op.OBJECT or len(members) < 2:
            return False
        for name, member in zip(names.split("\n"), members, strict=False):
            is_name = frame.unit.expressions[member][0] in (Op.NAME, Op.DECLARED)
            named = frame.lookup(member) if is_name else None
            symbol = named.symbols[0] if type(named) is v.Entity else None
            if symbol is None or symbol.kind is not _FUNCTION or symbol.name != name:
                return False
        return True

    def signatures(self, value: v.Value, *, is_new: bool = False) -> list[v.Signature]:
        """A function whose variable has a written type is called as that type."""
        if type(value) is v.Entity and WRITTEN_TYPE in value.symbols[0].declaration.flags:
            symbol = value.symbols[0]
            written = self.noted(symbol.unit, WRITTEN_TYPE + symbol.declaration.id)
            held = self.content(symbol.unit, written, value.bindings)
            if type(held) is not v.Entity and (found := self.signatures(held)):
                return found
        return super().signatures(value, is_new=is_new)

    def may_accept(self, wanted: v.Value, given: v.Value) -> bool:
        if type(wanted) is v.Signature and v.is_builtin(self.returned(wanted), "$Is"):
            return operators.proved_by(self, given) is not None  # only a guard fits a guard
        return super().may_accept(wanted, given)

    def called(self, callee: v.Value, call: Call | None) -> Targets:
        found: list[v.Symbol | None] = []
        for option in v.alternatives(callee):
            if type(option) is v.Instance and option.symbol.kind == Kind.CLASS:  # an element
                found.append(option.symbol)
            elif type(v.parts(option)[0]) is v.Signature:  # it may be any function of the name
                found.append(None)
            else:
                found += super().called(option, call)
        return found


def _is_copied_getter(owner: v.Record, name: str, member: v.Value) -> bool:
    """`{ label: page.title }` holds what the getter gave, so reading `label` runs nothing."""
    if type(member) is not v.Entity or member.symbols[0].kind is not Kind.PROPERTY:
        return False
    return owner.unit.expressions[owner.members[name]][0] != Op.DECLARED
