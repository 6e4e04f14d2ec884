"""The rules of C and C++. `names` has those for scopes, and `overloads` those for calls."""

import re
from collections.abc import Sequence

from contextshrinker.core import (
    CALLABLE_KINDS,
    TYPE_KINDS,
    Call,
    Frame,
    Kind,
    Op,
    Ref,
    Resolver,
    Targets,
)
from contextshrinker.core import values as v
from contextshrinker_cpp import names, overloads, prototypes
from contextshrinker_cpp.includes import included
from contextshrinker_cpp.names import has
from contextshrinker_cpp.terms import (
    POINTER,
    TYPE,
    Custom,
    Flag,
    is_c,
    is_header,
    macro_label,
    specialised_label,
)

_MAX_ARROWS = 4
_STANDARD_TYPE = re.compile(r"\w+_t|FILE|va_list")


class CppResolver(Resolver):
    is_dynamic = False
    call_member = "operator()"

    # Names

    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        return included(self, unit, specifier)

    def external(self, name: str, distance: v.Distance) -> v.Value:
        owner, _, last = name.removesuffix(TYPE).rpartition(".")
        stub = self.builtin(last) if owner == "std" else None
        return stub or v.External(f"{owner}.{last}", (), distance)

    def _scoped(self, scope: str, frame: Frame, name_ref: Ref, qualifier: Ref) -> v.Value:
        unit, name = frame.unit, frame.unit.expressions[name_ref][1]
        if unit.is_builtin:
            return self.builtin(name.removesuffix(TYPE))
        home = names.as_scope(self, frame.lookup(qualifier)) if qualifier else None
        if home:
            scope = home.key if isinstance(home, v.Module) else names.full_name(home)
        found = names.lookup(self, unit, scope, name)
        if isinstance(found, v.Entity) and frame.bindings:  # inside a template that is in use
            given = dict(frame.bindings)
            bindings = [
                (key, given.get(value, value) if isinstance(value, v.Variable) else value)
                for key, value in found.bindings
            ]
            return v.Entity(found.symbols, tuple(bindings))
        if found is None and (is_c(unit.path) or _STANDARD_TYPE.fullmatch(name.removesuffix(TYPE))):
            is_ours = self.paths_of(name.removesuffix(TYPE)) or self.paths_of(macro_label(name))
            return None if is_ours else v.External(name.removesuffix(TYPE))
        return found

    def _in_namespace(self, frame: Frame, name_ref: Ref) -> v.Value:
        """A namespace's members depend on the file that asks, as those of a class do not."""
        _, name, (owner_ref,) = frame.unit.expressions[name_ref]
        owner = frame.lookup(owner_ref)
        if isinstance(owner, v.Module):
            return names.in_namespace(self, frame.unit, owner.key, name)
        return frame.lookup(name_ref)

    # Members

    def find_member(self, owner: v.Value, name: str) -> v.Value:
        if isinstance(owner, v.Entity):
            owner = self.instantiate(owner) if owner.symbols[0].kind in TYPE_KINDS else None
        return super().find_member(owner, name) if isinstance(owner, v.Instance) else None

    def inherited(self, lineage: Sequence[v.Value], name: str, receiver: v.Value) -> v.Value:
        """A member hides all of its name in the bases, unless `using` brings them back."""
        for index, ancestor in enumerate(lineage):
            if not isinstance(ancestor, v.Instance):
                continue
            if name.removesuffix(TYPE) == ancestor.symbol.name:
                return self.class_of(ancestor)
            if members := self.own_members(ancestor.symbol, name):
                own = tuple([member for member in members if not has(member, Flag.USING)])
                rest = len(own) < len(members) and self.inherited(lineage[index + 1 :], name, None)
                if isinstance(rest, v.Entity):
                    return v.Entity(own + rest.symbols, self.bindings(ancestor) + rest.bindings)
                return v.Entity(own, self.bindings(ancestor)) if own else None
        return None

    def own_members(self, owner: v.Symbol, name: str) -> tuple[v.Symbol, ...]:
        word = name.removesuffix(TYPE)
        members = self.declared(owner.unit.module, owner.declaration.id, word)
        members = tuple(
            [m for m in members if not names.qualifier(self, m) or m.kind in TYPE_KINDS]
        )
        if not members and not owner.unit.is_builtin:
            outside = names.defined_outside(self, owner, word)
            return tuple([symbol for symbol in outside if symbol.kind in TYPE_KINDS])
        if word != name:
            return tuple([member for member in members if member.kind in TYPE_KINDS])
        return members

    def missing_member(self, owner: v.Value, name: str) -> v.Value:
        """A macro may have declared what one of our classes seems to lack."""
        is_stub = isinstance(owner, v.Instance) and owner.symbol.unit.is_builtin
        return super().missing_member(owner, name) if is_stub else None

    def overridden(self, method: v.Symbol, base: v.Value) -> Sequence[v.Symbol]:
        return ()  # `virtuals` finds them, as a method may be defined in another file

    # Types

    def instantiate(self, named: v.Value, arguments: tuple[v.Value, ...] = ()) -> v.Value:
        if isinstance(named, v.Instance):
            return named
        if isinstance(named, v.Entity):
            symbol = named.symbols[0]
            if symbol.kind not in TYPE_KINDS:
                return self.settle(named)  # a constant, as a template's argument
            if arguments and self.paths_of(specialised_label(symbol.name)):
                return None  # which specialisation is meant is not worked out
        return super().instantiate(named, arguments)

    def parents(self, named: v.Value) -> Targets:
        """A base that is an alias stands for its class."""
        base = self.instantiate(named)
        return [base.symbol] if isinstance(base, v.Instance) else super().parents(named)

    # Calls

    def constructors(self, of: v.Entity) -> v.Entity | None:
        instance = self.instantiate(of)
        if not isinstance(instance, v.Instance):
            return None
        found: list[v.Symbol] = []
        for ancestor in self.lineage(instance):
            if not isinstance(ancestor, v.Instance):
                break
            found += self.own_members(ancestor.symbol, ancestor.symbol.name)
            if not has(ancestor.symbol, Flag.INHERITS_CONSTRUCTORS):
                break
        constructors = tuple([symbol for symbol in found if symbol.kind is Kind.CONSTRUCTOR])
        return v.Entity(constructors) if constructors else None

    def choose(self, signatures: Sequence[v.Signature], call: Call) -> Sequence[v.Signature]:
        distinct = prototypes.distinct(self, tuple(signatures)) or []
        if is_c(call.frame.unit.path):
            return distinct[:1]
        return overloads.best(self, distinct, call)

    def called(self, callee: v.Value, call: Call | None) -> Targets:
        if call is None:
            return super().called(callee, call)
        if callee is None and not call.is_new:
            callee = self._by_arguments(call)
        is_type = isinstance(callee, v.Entity) and callee.symbols[0].kind in TYPE_KINDS
        if not (call.is_new or is_type):
            return super().called(callee, call)
        if isinstance(callee, v.Entity) and has(callee.symbols[0], Flag.REFERENCE):
            return []
        made = self.instantiate(callee)
        if not isinstance(made, v.Instance) or made.symbol.unit.is_builtin:
            return [None] if callee is None else []
        constructors = self.constructors(v.Entity((made.symbol,)))
        chosen = self.overloads_called(constructors, call) if constructors else []
        is_braced = call.frame.unit.expressions[call.operands[0]][1].startswith(Custom.BRACED)
        is_aggregate = is_braced and constructors is None
        return chosen if call.is_new or is_aggregate else [made.symbol, *chosen]

    def _by_arguments(self, call: Call) -> v.Value:
        """A function is also found in the namespaces of its arguments' types."""
        unit = call.frame.unit
        op, text, operands = unit.expressions[call.operands[0]]
        if op == Op.CUSTOM and text.startswith(Custom.CONST):
            op, text, operands = unit.expressions[operands[0]]
        if op != Op.CUSTOM or not text.startswith(Custom.SCOPED):
            return None
        name = unit.expressions[operands[0]][1]
        for argument in map(call.argument, range(call.count)):
            if isinstance(argument, v.Instance) and v.is_builtin(argument, POINTER):
                argument = argument.arguments[0]
            ancestors = self.lineage(argument) if isinstance(argument, v.Instance) else ()
            classes = [known.symbol for known in ancestors if isinstance(known, v.Instance)]
            for symbol in classes:
                for scope in list(names.around(names.full_name(symbol)))[1:]:
                    if found := names.in_namespace(self, unit, scope, name):
                        return found
        return None

    def overloads_called(self, callee: v.Entity, call: Call | None) -> Targets:
        if call and not is_c(call.frame.unit.path):
            callee = overloads.shortlist(self, callee, call)
        functions = [symbol for symbol in callee.symbols if symbol.kind in CALLABLE_KINDS]
        if not functions and has(callee.symbols[0], Flag.MACRO):
            return []  # `#define open _open` is no function, and leads on to one as an alias
        if not functions or has(functions[0], Flag.MACRO) or functions[0].unit.is_builtin:
            return super().overloads_called(callee, call)
        if call and (len(functions) > 1 or functions[0].kind is Kind.CONSTRUCTOR):
            chosen = self.choose(self.signatures(v.Entity(tuple(functions), callee.bindings)), call)
            if len(chosen) != 1 or chosen[0].symbol is None:
                is_implicit = not chosen and functions[0].kind is Kind.CONSTRUCTOR
                return [] if is_implicit else [None]
            if not is_c(call.frame.unit.path):
                functions = prototypes.alike(self, chosen[0].symbol, functions)
        found = list(dict.fromkeys([d for f in functions for d in prototypes.definitions(self, f)]))
        if call and call.frame.unit.expressions[call.operands[0]][1].startswith(Custom.QUALIFIED):
            pure = [symbol for symbol in found if has(symbol, Flag.PURE)]
            found += [body for symbol in pure for body in prototypes.twins(self, symbol) or ()]
        found = [symbol for symbol in found if not has(symbol, Flag.PROTOTYPE)] or [
            symbol  # a source file's own prototype of an undefined function is a library's
            for symbol in found
            if symbol.kind is not Kind.FUNCTION or is_header(symbol.unit.path)
        ]
        if found and all(has(symbol, Flag.STAND_IN) for symbol in found):
            return [None]
        return self._nearest(found, call.frame.unit) if call and len(found) > 1 else found

    def _nearest(self, variants: list[v.Symbol], unit: v.Unit) -> Sequence[v.Symbol]:
        """Each platform or program may have its own definition. A test's is for tests alone."""
        shipped = [symbol for symbol in variants if unit.is_test or not symbol.unit.is_test]
        return self.closest(shipped or variants, unit)

    def result(self, call: Call) -> v.Value:
        callee = call.callee()
        if isinstance(callee, v.Entity) and callee.symbols[0].kind in TYPE_KINDS:
            return self.instantiate(callee)
        return super().result(call)

    def is_alias(self, holder: v.Symbol) -> bool:
        return has(holder, Flag.MACRO) and bool(holder.declaration.type)

    # What only these languages have

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        operation, _, detail = name.partition(" ")
        match operation:
            case Custom.SCOPED:
                return self._scoped(detail, frame, *operands)
            case Custom.QUALIFIED:
                return self._in_namespace(frame, operands[0])
            case Custom.CONST | Custom.BRACED:
                return frame.lookup(operands[0])
            case Custom.GLOBAL:
                return v.Module("")
            case Custom.OPERATOR:
                return self._operator(detail, frame.value(operands[0]))
            case Custom.HOOK:
                hook = self.find_member(frame.value(operands[0]), detail)
                if not isinstance(hook, v.Entity):
                    return v.OUTSIDE
                return v.Entity(tuple(prototypes.definitions(self, hook.symbols[0])))
            case Custom.ELEMENT:
                whole = frame.value(operands[0])
                return self._operator("*", self._given_by(whole, "begin") or whole)
        function = frame.lookup(operands[0])
        twins = (
            prototypes.twins(self, function.symbols[0]) if isinstance(function, v.Entity) else ()
        )
        return v.Entity(tuple(twins)) if twins else v.OUTSIDE

    def _operator(self, sign: str, value: v.Value) -> v.Value:
        for _ in range(_MAX_ARROWS):
            if isinstance(value, v.Instance) and v.is_builtin(value, POINTER):
                return value.arguments[0] if sign in ("->", "*", "[]") else value
            if not isinstance(value, v.Instance):
                is_plain = isinstance(value, v.External) and not value.arguments
                return value if is_plain and (sign not in ("->", "*", "[]")) else None
            value = self._given_by(value, f"operator{sign}")
            if sign != "->":
                return value
        return None

    def _given_by(self, receiver: v.Value, method: str) -> v.Value:
        signatures = self.signatures(self.find_member(receiver, method))
        results = {self.returned(signature) for signature in signatures}
        if len(results) > 1 and method != "begin":
            return None
        return self.returned(signatures[0]) if signatures else None
