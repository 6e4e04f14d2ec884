"""C#'s rules, as the engine asks for them."""

from collections.abc import Iterator, Sequence

from contextshrinker.core import (
    TYPE_KINDS,
    Fit,
    Frame,
    Kind,
    NominalResolver,
    Op,
    Ref,
    Trait,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_csharp import conversions, namespaces, projects
from contextshrinker_csharp.conversions import stub_name, unwrapped
from contextshrinker_csharp.terms import (
    CALLABLE_MARK,
    EXPLICIT,
    NAMESPACE_PREFIX,
    OVERRIDE,
    PARTIAL,
    TYPE_MARK,
    Custom,
    extension_label,
    split_type_name,
)

# Reading a member of an enum is slow enough to show.
_INTERFACE, _CONSTRUCTOR = Kind.INTERFACE, Kind.CONSTRUCTOR


class CSharpResolver(NominalResolver):
    root_type = "Object"
    array_type = "Array"

    # Names

    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        return v.Module(NAMESPACE_PREFIX + specifier)

    def own_name(self, unit: v.Unit, name: str) -> v.Value:
        if unit.is_builtin:
            return None
        if not name.endswith(CALLABLE_MARK) and (found := namespaces.in_file(self, unit, name)):
            return found
        members = [self.find_member(owner, name) for owner in self.static_usings(unit)]
        entities = [member for member in members if type(member) is v.Entity]
        if len(entities) < 2:
            return next(iter(entities), None)
        return v.Entity(tuple(dict.fromkeys([s for entity in entities for s in entity.symbols])))

    def static_usings(self, unit: v.Unit) -> list[v.Value]:
        seen = namespaces.sight(self, unit)
        return [self.evaluate(home, ref, ()) for home, ref in seen.statics] if seen else []

    def free_name(self, unit: v.Unit, name: str) -> v.Value:
        if name.endswith(CALLABLE_MARK):  # of a parent that is outside, or else generated
            return None
        return self._outside(name)

    def _outside(self, name: str) -> v.Value:
        simple, arity = split_type_name(name)
        stubs = self.builtin(simple)
        if type(stubs) is v.Entity and (found := namespaces.with_arity(stubs.symbols, arity)):
            return v.Entity((found[0],))
        return v.External(simple)

    # Members

    def find_member(self, owner: v.Value, name: str) -> v.Value:
        if type(owner) is v.Module:
            return namespaces.in_namespace_of(self, owner, name)
        if name == "Invoke()" and (function := self.called_member(owner, False)):
            return function
        return super().find_member(owner, name)

    def missing_member(self, owner: v.Value, name: str) -> v.Value:
        if type(owner) is v.Module:
            return self._outside(name)
        is_struct = type(owner) is v.Instance and owner.symbol.kind in (Kind.STRUCT, Kind.ENUM)
        if is_struct and name == "Value":  # it was written as nullable
            return owner
        return super().missing_member(owner, name)

    def inherited(self, lineage: Sequence[v.Value], name: str, receiver: v.Value) -> v.Value:
        """A class does not inherit from its interfaces. Only the stubs make as if."""
        if type(receiver) is v.Instance and receiver.symbol.kind is not _INTERFACE:
            lineage = [ancestor for ancestor in lineage if not _is_our_interface(ancestor)]
        return super().inherited(lineage, name, receiver)

    def static_member(self, owner: v.Entity, name: str) -> v.Value:
        return self.find_member(self.instantiate(owner), name)

    def own_members(self, owner: v.Symbol, name: str) -> tuple[v.Symbol, ...]:
        is_type = name.endswith(TYPE_MARK)
        bare, arity = split_type_name(name) if is_type else (name.removesuffix(CALLABLE_MARK), 0)
        namesakes = self._declared_in(owner, bare)
        if not namesakes:
            return ()
        found = [
            symbol
            for symbol in namesakes
            if symbol.kind is not _CONSTRUCTOR and EXPLICIT not in symbol.declaration.flags
        ]
        if found and (is_type or found[0].kind in TYPE_KINDS):
            found = namespaces.with_arity(found, arity)[:1]
        return tuple(found)

    def _declared_in(self, owner: v.Symbol, name: str) -> list[v.Symbol]:
        parts = namespaces.parts(self, owner)
        return [
            symbol
            for part in (self.may_hold(parts, name) if len(parts) > 1 else parts)
            for symbol in self.declared(part.unit.module, part.declaration.id, name)
            if symbol.unit is part.unit
        ]

    def member_bindings(self, owner: v.Instance) -> v.Bindings:
        """Each part of a partial type has type variables of its own."""
        if not owner.symbol.declaration.type_parameters:
            return self.bindings(owner)
        views = [v.Instance(part, owner.arguments) for part in namespaces.parts(self, owner.symbol)]
        return tuple([pair for view in views for pair in self.bindings(view)])

    def constructors(self, of: v.Entity) -> v.Entity | None:
        namesakes = self._declared_in(of.symbols[0], of.symbols[0].name)
        found = tuple([symbol for symbol in namesakes if symbol.kind is _CONSTRUCTOR])
        return v.Entity(found, of.bindings) if found else None

    def is_visible(self, method: v.Symbol, unit: v.Unit) -> bool:
        if super().is_visible(method, unit):
            return True
        owner = self.owner_of(method)
        return owner is not None and any(p.unit is unit for p in namespaces.parts(self, owner))

    def hides_inherited(self, overloads: Sequence[v.Signature]) -> bool:
        """An override counts as a method of the class that first declared it."""
        symbols = [overload.symbol for overload in overloads if overload.symbol]
        is_plain = [
            OVERRIDE not in s.declaration.flags and not self.is_extension(s) for s in symbols
        ]
        return all(is_plain)

    def _callee(self, frame: Frame, named: Ref, receiver: Ref, *type_arguments: Ref) -> v.Value:
        tiers = [frame.lookup(named)]
        op, name, _ = frame.unit.expressions[named]
        if op == Op.MEMBER:
            owner = frame.value(receiver)
            if not isinstance(owner, v.Entity | v.Module | v.Super):
                added = list(self._extension_tiers(frame.unit, owner, name))
                if type(tiers[0]) is v.Entity:
                    tiers += added
                elif added:
                    tiers = [*added, *filter(None, tiers)]
        if type_arguments:
            tiers = [self.with_type_arguments(tier, frame.values(type_arguments)) for tier in tiers]
        return self.tiers(tiers)

    def _extension_tiers(self, unit: v.Unit, owner: v.Value, name: str) -> Iterator[v.Value]:
        bare = name.removesuffix(CALLABLE_MARK)
        levels = _extensions(self, unit, bare) if self.paths_of(extension_label(bare)) else None
        for candidates in levels or ():
            if tier := self.extending(candidates, owner):
                yield tier
        if tier := self._library_extensions(owner, bare):
            yield tier

    @remembered
    def _library_extensions(self, owner: v.Value, name: str) -> v.Value:
        library = self.builtin("Extensions")
        methods = self.own_members(library.symbols[0], name) if type(library) is v.Entity else ()
        return self.extending(methods, owner)

    # Types

    def own_instance(self, symbol: v.Symbol) -> v.Value:
        own = super().own_instance(symbol)
        if type(own) is v.Instance:
            return v.Instance(namespaces.parts(self, own.symbol)[0], own.arguments)
        return own

    def instantiate(self, named: v.Value, arguments: tuple[v.Value, ...] = ()) -> v.Value:
        if type(named) is v.Entity and PARTIAL in named.symbols[0].declaration.flags:
            named = v.Entity((namespaces.parts(self, named.symbols[0])[0],), named.bindings)
        return super().instantiate(named, arguments)

    def lineage(self, instance: v.Instance) -> Sequence[v.Value]:
        if PARTIAL not in instance.symbol.declaration.flags:
            return super().lineage(instance)
        return self._lineage_of_parts(instance) or (instance,)

    @remembered
    def _lineage_of_parts(self, instance: v.Instance) -> Sequence[v.Value]:
        views = [v.Instance(p, instance.arguments) for p in namespaces.parts(self, instance.symbol)]
        lines = [super(CSharpResolver, self).lineage(view)[1:] for view in views]
        return (instance, *self.linearise(lines))

    def awaited(self, value: v.Value) -> v.Value:
        if type(value) is v.Instance and stub_name(value) in ("Task", "ValueTask"):
            return next(iter(value.arguments), None)
        return None

    def called_member(self, value: v.Value, is_new: bool) -> v.Value:
        delegate = unwrapped(value, "Expression")
        if type(delegate) is v.Instance and delegate.symbol.kind is Kind.TYPE:
            symbol = delegate.symbol
            return self.content(symbol.unit, symbol.declaration.type, self.bindings(delegate))
        return None

    def fit(self, given: v.Value, wanted: v.Value) -> Fit:
        if given == v.NULL:
            return conversions.null_fit(wanted)
        return super().fit(given, wanted) or conversions.conversion(self, given, wanted)

    def argument_fit(self, given: v.Value, wanted: v.Value) -> Fit:
        """A type variable becomes just the type of its argument, if that has one."""
        rank = self.fit(given, wanted)
        if type(wanted) is v.Free and rank == Fit.YES:
            if stub_name(given).endswith("Span"):  # it cannot be a type argument
                return Fit.NO
            return Fit.MAYBE if given == v.NULL or type(given) is v.Signature else Fit.EXACT
        if type(given) is v.Signature and rank == Fit.YES:
            return self._result_fit(given, wanted)
        if type(given) is v.Instance and type(wanted) is v.Instance and rank == Fit.YES:
            is_inferred = all(type(argument) is v.Free for argument in wanted.arguments)
            return Fit.EXACT if given.symbol is wanted.symbol and is_inferred else rank
        return rank

    def _result_fit(self, function: v.Signature, wanted: v.Value) -> Fit:
        """A lambda that gives something prefers a delegate that does."""
        takers = self.signatures(wanted)
        result, wanted_result = self.returned(function), takers and self.returned(takers[0])
        if not takers or stub_name(wanted_result or None) == "Void":
            return Fit.YES
        if stub_name(result) == "Void":
            return Fit.NO
        return Fit.EXACT if result and result == wanted_result else Fit.YES

    def _qualifier(self, frame: Frame, name: Ref, member: Ref) -> v.Value:
        """Before a static member, a property that is named like its type stands for that type."""
        named, held = frame.lookup(name), frame.value(name)
        if type(named) is not v.Entity or held == named:
            return named
        if type(held) is v.External and held.name == named.symbols[0].name:
            return None
        if type(held) is v.Instance and isinstance(found := frame.lookup(member), v.Entity):
            is_static = Trait.STATIC in found.symbols[0].declaration.traits
            if is_static and held.symbol.name == named.symbols[0].name:
                return self.class_of(held)
        return named

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        match name:
            case Custom.METHOD:
                return self._callee(frame, *operands)
            case Custom.GENERIC:
                return frame.lookup(operands[1])
            case Custom.ATTRIBUTE:
                whole = frame.lookup(operands[1])
                return whole if type(whole) is v.Entity else frame.lookup(operands[0])
            case Custom.ARITHMETIC:
                return conversions.arithmetic(self, frame.values(operands))
            case Custom.COMMON:
                return conversions.common(self, frame.values(operands))
            case Custom.COALESCE:
                left, right = frame.values(operands)
                return conversions.common(self, [unwrapped(left, "Nullable"), right or left])
            case Custom.QUALIFIER:
                return self._qualifier(frame, *operands)
            case Custom.BASE:
                parent = next(iter(self.ancestors(frame.value(operands[0]))[1:]), v.OUTSIDE)
                is_interface = type(parent) is v.Instance and parent.symbol.kind is Kind.INTERFACE
                return v.OUTSIDE if is_interface else self.class_of(parent)
        return None


def _is_our_interface(value: v.Value) -> bool:
    return type(value) is v.Instance and value.symbol.kind is _INTERFACE and not stub_name(value)


@remembered
def _extensions(resolver: CSharpResolver, unit: v.Unit, name: str) -> list[list[v.Symbol]]:
    """The extension methods of a name that a file sees, from the innermost namespace outwards."""
    levels = []
    project, seen = projects.project_of(resolver, unit.path), namespaces.sight(resolver, unit)
    label = extension_label(name)
    if seen and (by_namespace := _by_namespace(resolver, label, project)):
        for flags in (*seen.outwards(), seen.used):
            homes = frozenset(flags.intersection(by_namespace))
            levels.append(_declared_within(resolver, label, project, homes) or ([], False))
        for owner in resolver.static_usings(unit):
            if type(owner) is v.Entity:
                own, last = resolver.own_members(owner.symbols[0], name), levels[-1][0]
                homed = [s for s in own if any(s in home for home in by_namespace.values())]
                levels[-1] = last + [symbol for symbol in homed if symbol not in last], True
    return [
        _without_copies(resolver, methods, unit) if may_repeat else methods
        for methods, may_repeat in levels
        if methods
    ]


@remembered
def _by_namespace(resolver: CSharpResolver, label: str, project: str) -> dict[str, set[v.Symbol]]:
    found: dict[str, set[v.Symbol]] = {}
    for method in _reachable(resolver, label, project) or ():
        found.setdefault(method.declaration.flags[0], set()).add(method)
    return found


@remembered
def _declared_within(
    resolver: CSharpResolver, label: str, project: str, homes: frozenset[str]
) -> tuple[list[v.Symbol], bool]:
    """The methods of some namespaces, and whether any is a copy of another."""
    reachable = _reachable(resolver, label, project) or ()
    methods = [method for method in reachable if method.declaration.flags[0] in homes]
    return methods, len({method.declaration.id for method in methods}) < len(methods)


@remembered
def _reachable(resolver: CSharpResolver, label: str, project: str) -> list[v.Symbol]:
    return projects.reachable(resolver, resolver.labelled(label), project)


def _without_copies(
    resolver: CSharpResolver, methods: list[v.Symbol], unit: v.Unit
) -> list[v.Symbol]:
    """Several projects may each have their own copy of a method."""
    if len({method.declaration.id for method in methods}) == len(methods):
        return methods
    copies: dict[str, list[v.Symbol]] = {}
    for method in methods:
        copies.setdefault(method.declaration.id, []).append(method)
    return [
        method for alike in copies.values() for method in projects.nearest(resolver, alike, unit)
    ]
