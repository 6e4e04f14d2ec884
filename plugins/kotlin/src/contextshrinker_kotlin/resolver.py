"""Kotlin's rules, as the engine asks for them."""

from collections.abc import Sequence

from contextshrinker.core import (
    HOLDER_KINDS,
    TYPE_KINDS,
    Arity,
    Call,
    Fit,
    Frame,
    Kind,
    NominalResolver,
    Op,
    Ref,
    Resolver,
    Targets,
    Trait,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_kotlin import packages, scopes
from contextshrinker_kotlin.java_types import accessed_property, native
from contextshrinker_kotlin.terms import (
    ACTUAL,
    CALLABLE_MARK,
    DATA,
    EXPECT,
    FUNCTIONAL,
    HIDDEN,
    INVOKE,
    OBJECT,
    PACKAGE_PREFIX,
    Custom,
    implied_note,
)

# Reading a member of an enum is slow enough to show.
_METHOD, _CONSTRUCTOR, _ENUM = Kind.METHOD, Kind.CONSTRUCTOR, Kind.ENUM


class KotlinResolver(NominalResolver):
    root_type = "Any"
    sequence_type = "Array"

    # Names

    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        return packages.qualified(self, specifier)

    def own_name(self, unit: v.Unit, name: str) -> v.Value:
        return next(iter(packages.levels(self, unit, name) or ()), None)

    def free_name(self, unit: v.Unit, name: str) -> v.Value:
        if name in ("com", "org", "net", "io", "java", "javax", "kotlin", "kotlinx"):
            return v.Module(PACKAGE_PREFIX + name)
        if name[:1].isupper():
            return v.External(name.removesuffix(CALLABLE_MARK))
        return None

    def is_alias(self, holder: v.Symbol) -> bool:
        return False

    # Members

    def find_member(self, owner: v.Value, name: str) -> v.Value:
        if type(owner) is v.Module:
            symbols = packages.declared_in(self, owner.key, name)
            return v.Entity(symbols) if symbols else None
        if type(owner) is v.Entity and (home := owner.symbols[0].unit.resolver) is not self:
            return home.find_member(owner, name)
        found = super().find_member(owner, name)
        if found is None and type(owner) is v.Instance:
            return self._implied(owner.symbol, name, self.bindings(owner))
        return found

    def _implied(self, owner: v.Symbol, name: str, bindings: v.Bindings = ()) -> v.Value:
        if owner.kind is not _ENUM and DATA not in owner.declaration.flags:
            return None
        note = self.noted(owner.unit, implied_note(owner.declaration.id, name))
        return self.content(owner.unit, note, bindings)

    def missing_member(self, owner: v.Value, name: str) -> v.Value:
        if type(owner) is not v.Module:
            return self._for_java(owner, name) or super().missing_member(owner, name)
        simple = name.removesuffix(CALLABLE_MARK)
        if simple == name and name[:1].islower():
            return v.Module(f"{owner.key}.{name}")
        if owner.key.removeprefix(PACKAGE_PREFIX).startswith(("java.", "kotlin.")):
            stub = self.builtin(simple)
            if simple == name and stub:
                return stub
        return None if self.paths_of(owner.key) else v.External(simple)

    def _for_java(self, owner: v.Value, name: str) -> v.Value:
        """An object's `INSTANCE`, and the property behind an accessor."""
        if name == "INSTANCE" and type(owner) is v.Entity:
            return scopes.as_value(self, owner)
        held = name.endswith(CALLABLE_MARK) and accessed_property(name.removesuffix(CALLABLE_MARK))
        return self.find_member(owner, held) if held else None

    def is_visible(self, method: v.Symbol, unit: v.Unit) -> bool:
        return HIDDEN not in method.declaration.flags and super().is_visible(method, unit)

    def own_members(self, owner: v.Symbol, name: str) -> tuple[v.Symbol, ...]:
        bare = name.removesuffix(CALLABLE_MARK)
        namesakes = self.declared(owner.unit.module, owner.declaration.id, bare)
        if not namesakes:
            return ()
        return tuple(
            [
                symbol
                for symbol in namesakes
                if symbol.unit is owner.unit
                and symbol.kind is not _CONSTRUCTOR
                and (symbol.kind is _METHOD) == (name != bare)
            ]
        )

    def static_member(self, owner: v.Entity, name: str) -> v.Value:
        """A nested class, an enum's entry, or a member of an object or of a companion."""
        symbol = owner.symbols[0]
        if symbol.kind is Kind.ALIAS:
            return self.find_member(self.class_of(self.instantiate(owner)), name)
        if symbol.kind not in TYPE_KINDS:
            return None
        if OBJECT in symbol.declaration.flags:
            return self.find_member(v.Instance(symbol), name)
        for ancestor, companion in self._companions(symbol) or ():
            own = ancestor.unit.resolver.own_members(ancestor, name)
            if statics := tuple(filter(_is_static, own)):
                return v.Entity(statics)
            if type(companion) is v.Instance and (found := self.find_member(companion, name)):
                return found
        return self._implied(symbol, name)

    @remembered
    def _companions(self, class_: v.Symbol) -> list[tuple[v.Symbol, v.Value]]:
        """A class and its ancestors, each with its companion if it has one."""
        ancestors = self.ancestors(self.own_instance(class_))
        symbols = [ancestor.symbol for ancestor in ancestors if type(ancestor) is v.Instance]
        return [(symbol, scopes.as_value(self, v.Entity((symbol,)))) for symbol in symbols]

    def constructors(self, of: v.Entity) -> v.Entity | None:
        owner = of.symbols[0]
        namesakes = self.declared(owner.unit.module, owner.declaration.id, owner.name)
        found = [s for s in namesakes if s.kind is _CONSTRUCTOR and s.unit is owner.unit]
        return v.Entity(tuple(found), of.bindings) if found else None

    # Types

    def settle(self, value: v.Value) -> v.Value:
        if type(value) is v.Entity and scopes.is_read_getter(value):
            getter = v.Entity(value.symbols, value.bindings[:-1])
            return native(self, self.returned(self.signatures(getter)[0]))
        return native(self, super().settle(value))

    def instantiate(self, named: v.Value, arguments: tuple[v.Value, ...] = ()) -> v.Value:
        if type(named) is v.Entity and named.symbols[0].kind in HOLDER_KINDS:
            return None
        return super().instantiate(named, arguments)

    def own_instance(self, symbol: v.Symbol) -> v.Value:
        own = super().own_instance(symbol)
        flags = symbol.declaration.flags
        if type(own) is v.Instance and (EXPECT in flags or ACTUAL in flags):
            alike = self.declared(symbol.unit.module, symbol.declaration.owner, symbol.name)
            types = [variant for variant in alike if variant.kind is symbol.kind]
            if EXPECT in flags and types:
                return v.Instance(packages.variants(self, types, symbol.unit)[0], own.arguments)
        return own

    def ancestors(self, value: v.Value) -> Sequence[v.Value]:
        return [native(self, ancestor) for ancestor in super().ancestors(value)]

    def fit(self, given: v.Value, wanted: v.Value) -> Fit:
        given, wanted = native(self, given), native(self, wanted)
        if v.is_builtin(given, "Nothing"):
            return Fit.YES
        if v.is_builtin(given, "Int") and v.is_builtin(wanted, "Long", "Short", "Byte"):
            return Fit.MAYBE  # if it is a literal
        return super().fit(given, wanted)

    def unify(
        self,
        pattern: v.Value,
        actual: v.Value,
        solved: dict[v.Variable | v.Symbol, v.Value],
        depth: int = 0,
    ) -> None:
        actual = native(self, actual)
        if type(pattern) is v.Variable and depth == 0 and actual and solved.get(pattern):
            solved[pattern] = self._common([solved[pattern], actual])
        super().unify(native(self, pattern), actual, solved, depth)

    def _common(self, values: Sequence[v.Value]) -> v.Value:
        """The nearest type that several values all have."""
        union = v.either([value for value in values if not v.is_builtin(value, "Nothing")])
        options = v.alternatives(union)
        if len(options) == 1 or None in options:
            return options[0] if len(options) == 1 else None
        for candidate in (*options, *self.ancestors(options[0])):
            if candidate and all(self.fit(option, candidate) >= Fit.YES for option in options):
                return candidate
        return None

    # Calls

    def called_member(self, value: v.Value, is_new: bool) -> v.Value:
        if type(value) is not v.Instance:
            return None
        symbol = value.symbol
        if symbol.unit.resolver is not self:
            return symbol.unit.resolver.called_member(value, is_new)
        if FUNCTIONAL in symbol.declaration.flags:
            for name in self.member_names(symbol):
                for method in self.own_members(symbol, name + CALLABLE_MARK):
                    if Trait.ABSTRACT in method.declaration.traits:
                        return v.Entity((method,), self.bindings(value))
        return self.find_member(value, INVOKE)

    def called(self, callee: v.Value, call: Call | None) -> Targets:
        """A call of an object runs its `invoke`."""
        tier = self.tier_called(callee, call) if call else callee
        found = Resolver.called(self, tier, call)
        if isinstance(held := self.settle(tier), v.Instance):
            invoke = self.find_member(held, INVOKE)
            if type(invoke) is v.Entity:
                return [*found, *self.overloads_called(invoke, call)]
        return found

    def shape(self, signature: v.Signature) -> tuple[v.Value, ...]:
        return tuple([native(self, wanted) for wanted in super().shape(signature)])

    def takes_alike(self, function: v.Signature, wanted: v.Signature) -> bool:
        count = wanted.arities.count(Arity.REQUIRED)
        return function.arities.count(Arity.REQUIRED) <= count <= len(function.arities)

    def arguments(self, call: Call) -> tuple[v.Value, ...]:
        return tuple([scopes.as_value(self, given) for given in super().arguments(call)])

    def result(self, call: Call) -> v.Value:
        return native(self, super().result(call))

    def external_result(self, callee: v.External, call: Call) -> v.Value:
        """Only its spelling tells a constructor from a function."""
        is_class = callee.name[:1].isupper() and callee.distance is v.Distance.NAME
        return self.instantiate(callee, callee.arguments) if is_class else None

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        match name:
            case Custom.VALUE:
                return scopes.read(self, self._in_reach(self._tiers(frame, *operands), frame.unit))
            case Custom.CALLEE:
                return self._callee(frame, *operands)
            case Custom.SCOPE:
                return v.Tuple(tuple([one for one in frame.values(operands) if one != v.NULL]))
            case Custom.REFERENCE:
                return self._referenced(frame, *operands)
            case Custom.BASE:
                classes = [one for one in frame.values(operands) if not _is_interface(one)]
                return next(iter(classes), v.OUTSIDE)
            case Custom.RECEIVER:
                for function in self.signatures(frame.value(operands[0]))[:1]:
                    if function.arities.endswith(Arity.OPTIONAL):
                        return self.parameter(function, len(function.arities) - 1)
                return v.NULL
            case Custom.THIS:
                receivers = [one for one in _scope(frame, operands[0]) if type(one) is not v.Entity]
                return next(iter(receivers), None)
            case Custom.IT:
                for function in self.signatures(frame.value(operands[0]))[:1]:
                    if Arity.REQUIRED in function.arities:
                        return self.parameter(function, 0)
                    return frame.value(operands[1])
            case Custom.COMPONENT:
                index = int(frame.unit.expressions[operands[1]][1])
                return self._component(frame.value(operands[0]), index)
            case Custom.COMMON:
                return self._common([scopes.as_value(self, one) for one in frame.values(operands)])
        return None

    def _tiers(self, frame: Frame, named: Ref, scope: Ref) -> list[v.Value]:
        op, name, owner = frame.unit.expressions[named]
        around = _scope(frame, scope)
        if op == Op.MEMBER:
            return scopes.member_tiers(self, frame.unit, around, frame.value(owner[0]), name) or []
        return scopes.name_tiers(self, frame.unit, around, name) or []

    def _in_reach(self, tiers: list[v.Value], unit: v.Unit) -> list[v.Value]:
        """Another file's private member hides nothing. A call finds that out among overloads."""
        if len(tiers) < 2:
            return tiers
        return [
            tier
            for tier in tiers
            if type(tier) is not v.Entity or any(self.is_visible(s, unit) for s in tier.symbols)
        ]

    def _referenced(self, frame: Frame, named: Ref, scope: Ref) -> v.Value:
        """In `Door::open` the class stands for an instance. Of overloads, none is proved."""
        tiers = self._tiers(frame, named, scope).copy()
        _, name, owner = frame.unit.expressions[named]
        if owner and isinstance(class_ := frame.value(owner[0]), v.Entity):
            instance, around = self.instantiate(class_), _scope(frame, scope)
            for spelling in (name, name.removesuffix(CALLABLE_MARK)):
                tiers += scopes.member_tiers(self, frame.unit, around, instance, spelling) or []
        tiers = self._in_reach(tiers, frame.unit)
        for tier in tiers:
            if type(tier) is v.Entity:
                return tier if len(tier.symbols) == 1 else None
        return next(iter(tiers), None)

    def _callee(self, frame: Frame, named: Ref, scope: Ref, local: Ref, *written: Ref) -> v.Value:
        tiers = self._tiers(frame, named, scope)
        if local:
            tiers = self._with_local(frame, named, scope, frame.lookup(local), tiers)
        if written:
            tiers = [self.with_type_arguments(tier, frame.values(written)) for tier in tiers]
        return self.tiers(tiers)

    def _with_local(
        self, frame: Frame, named: Ref, scope: Ref, local: v.Value, tiers: list[v.Value]
    ) -> list[v.Value]:
        """Local functions come first, and so does a variable that holds a function."""
        op, _, owner = frame.unit.expressions[named]
        options = [option for option in v.alternatives(local) if type(option) is v.Entity]
        functions = [s for option in options for s in option.symbols if s.kind is Kind.FUNCTION]
        if not functions:
            held = self.settle(local)
            has_rivals = any(type(tier) is v.Entity for tier in tiers)
            if has_rivals and (op == Op.MEMBER or not self.signatures(held)):
                return tiers
            return [held] if self.signatures(held) or op != Op.MEMBER else tiers
        receivers = (frame.value(owner[0]),) if op == Op.MEMBER else _scope(frame, scope)
        extensions = [function for function in functions if self.is_extension(function)]
        found = [self.extending(extensions, receiver) for receiver in receivers]
        if op != Op.MEMBER and (plain := [f for f in functions if f not in extensions]):
            found.insert(0, v.Entity(tuple(plain)))
        return [*filter(None, found), *filter(None, tiers)]

    def _component(self, value: v.Value, index: int) -> v.Value:
        """What destructuring finds at a position."""
        for method in (f"component{index + 1}()", "get()"):
            for signature in self.signatures(self.find_member(value, method))[:1]:
                return self.returned(signature)
        return None


def _scope(frame: Frame, scope: Ref) -> scopes.Scope:
    receivers = frame.lookup(scope)
    return receivers.items if type(receivers) is v.Tuple else ()


def _is_interface(value: v.Value) -> bool:
    return type(value) is v.Instance and value.symbol.kind is Kind.INTERFACE


def _is_static(member: v.Symbol) -> bool:
    return member.kind in TYPE_KINDS or Trait.STATIC in member.declaration.traits
