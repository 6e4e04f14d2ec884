"""The rules of one language. A plugin subclasses `Resolver`, and overrides what differs.

The engine asks the rules of the file that an expression is written in. For the members, ancestors
and constructors of a type, it asks those of the file that declares it, so that the languages of
one platform can call each other.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from contextshrinker.core.facts import (
    CALLABLE_KINDS,
    HOLDER_KINDS,
    TYPE_KINDS,
    FileFacts,
    Kind,
    Namespace,
    Ref,
    Trait,
)
from contextshrinker.core.resolve import (
    calls,
    frame,
    hierarchy,
    inference,
    members,
    names,
    overloads,
    signatures,
    targets,
    types,
)
from contextshrinker.core.resolve.catalog import Catalog
from contextshrinker.core.resolve.frame import Call, Frame
from contextshrinker.core.resolve.inference import Solved
from contextshrinker.core.resolve.memo import Memo
from contextshrinker.core.resolve.questions import Questions, Supplements
from contextshrinker.core.resolve.targets import Targets
from contextshrinker.core.resolve.values import (
    Bindings,
    Distance,
    Entity,
    External,
    Instance,
    Module,
    Signature,
    Symbol,
    Unit,
    Value,
    Variable,
)

_RUNNABLE = CALLABLE_KINDS | HOLDER_KINDS
_STORED = frozenset({Kind.VARIABLE, Kind.FIELD})


class Resolver(Questions):
    """A language's settings and rules, and the questions that they may ask."""

    is_dynamic = True
    """Whether a value can have members that its type does not declare."""
    has_extensions = False
    """Whether the platform's files give `FileFacts.extensions`."""
    follows_assigned_functions = False
    """Whether a call of a field dispatches to the functions that `Lowering.assigned` puts in it."""
    has_re_exports = False
    """Whether a variable that hands on a function of its name is only read by a call through it."""
    namespaces: tuple[Namespace, ...] = ()
    """The kinds of name that are kept apart from those of fields and variables."""
    sequence_type = ""
    """The built-in type whose members a tuple has."""
    string_type = ""
    """The built-in type of a string."""
    future_type = ""
    """The built-in type that `await` unwraps."""
    constructor_names: tuple[str, ...] = ()
    """The members that run when a class is constructed. The first that it has counts."""
    call_member = ""
    """The member that runs when an object is called."""
    new_member = ""
    """The member that runs when an object that is no class is constructed."""
    whole_exports: tuple[str, ...] = ()
    """The exports that a module itself can stand for, such as its default."""

    # Questions about values. Each takes the resolver as its first argument, as a method does.

    evaluate = frame.evaluate
    content = frame.content
    exported = names.exported
    owner_of = names.owner_of
    member = members.member
    builtin = types.builtin
    builtin_instance = types.builtin_instance
    class_of = types.class_of
    type_parameters = types.type_parameters
    bindings = types.bindings
    bound = types.bound
    bases = hierarchy.bases
    ancestor = hierarchy.ancestor
    is_a = hierarchy.is_a
    narrow = hierarchy.narrow
    exclude = hierarchy.exclude
    parameter = signatures.parameter
    returned = signatures.returned

    @classmethod
    def of_paths(cls, paths: Iterable[str], manifests: Mapping[str, str]) -> Self:
        """A resolver that knows only paths and manifests, to ask the module rules by themselves."""

        def load(path: str) -> Unit:
            return Unit(FileFacts(path, "", path, manifest=manifests.get(path)), resolver)

        memo = Memo()
        catalog = Catalog(memo, dict.fromkeys([*paths, *manifests], ()), load)
        resolver = cls(memo, catalog, load, Supplements())
        return resolver

    # Rules for names

    def import_module(self, unit: Unit, specifier: str) -> Value:
        """The `Module` that an import names, an `External`, or None if that cannot be told."""
        return Module(specifier) if self.paths_of(specifier) else External(specifier)

    def own_name(self, unit: Unit, name: str) -> Value:
        """A name that a file declares, imports, or shares with the other files of its module."""
        return names.own_name(self, unit, name)

    def free_name(self, unit: Unit, name: str) -> Value:
        """A name that nothing in the file accounts for."""
        return self.builtin(name)

    def through_wildcard(self, source: Value, name: str) -> Value:
        """What importing or exporting everything from `source` brings in under a name."""
        return self.find_member(source, name)

    def may_export(self, paths: tuple[str, ...], name: str) -> list[str]:
        """Those of many files that may offer a name, in their order, for one lookup in all."""
        return names.may_export(self, paths, name)

    def passes_on(self, unit: Unit) -> bool:
        """Whether a file offers to others what it takes in through wildcards."""
        return bool(unit.file.wildcard_imports or unit.file.wildcard_exports)

    def has_only_its_names(self, module: Module) -> bool:
        """Whether a file's members are just what it declares, imports or exports by name.

        Where that holds, a name is found at once among any number of wildcards.
        """
        return False

    def nearest(self, symbols: tuple[Symbol, ...], unit: Unit) -> tuple[Symbol, ...]:
        """Of the declarations of one name in a module, those that a file means."""
        if len(symbols) == 1:
            return symbols
        return tuple([symbol for symbol in symbols if symbol.unit is unit]) or symbols

    def external(self, name: str, distance: Distance) -> Value:
        """Something outside the repository, by its full name. Override it to give a stub."""
        return External(name, (), distance)

    # Rules for members

    def find_member(self, owner: Value, name: str) -> Value:
        """A member that is declared in the repository or in the stubs."""
        return members.find_member(self, owner, name)

    def own_members(self, owner: Symbol, name: str) -> tuple[Symbol, ...]:
        """The members of a name that one declaration holds itself."""
        return members.own_members(self, owner, name)

    def inherited(self, lineage: Sequence[Value], name: str, receiver: Value) -> Value:
        """The first member of a name along a lineage."""
        return members.inherited(self, lineage, name, receiver)

    def static_member(self, owner: Entity, name: str) -> Value:
        """A member of a class itself, or of a namespace."""
        return members.static_member(self, owner, name)

    def missing_member(self, owner: Value, name: str) -> Value:
        """A member that was not found: external if an outside type must have it, else unknown."""
        return members.missing_member(self, owner)

    def sees_extension(self, unit: Unit, holder: Symbol) -> bool:
        """Whether a file can use the members of a scoped extension."""
        return holder.unit.module == unit.module

    # Rules for types

    def settle(self, value: Value) -> Value:
        """Replace a variable, field or property by what it holds."""
        return frame.settle(self, value)

    def instantiate(self, named: Value, arguments: tuple[Value, ...] = ()) -> Value:
        """A value of the type that a name stands for."""
        return types.instantiate(self, named, arguments)

    def own_instance(self, symbol: Symbol) -> Value:
        """The receiver, as a type's own methods see it."""
        return types.own_instance(self, symbol)

    def lineage(self, instance: Instance) -> Sequence[Value]:
        """A type and all its ancestors, in the order that members are looked for (the MRO)."""
        return hierarchy.lineage(self, instance)

    def linearise(self, lines: Sequence[Sequence[Value]]) -> Sequence[Value]:
        """Merge the lineages of a type's bases. The default is C3."""
        return hierarchy.c3(lines)

    def awaited(self, value: Value) -> Value:
        """What `await` gives."""
        return hierarchy.awaited(self, value)

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> Value:
        """Evaluate an `Op.CUSTOM`, for what only this language has."""
        return None

    # Rules for calls

    def signatures(self, value: Value, *, is_new: bool = False) -> list[Signature]:
        """The ways in which a value can be called."""
        return signatures.signatures(self, value, is_new)

    def called_member(self, value: Value, is_new: bool) -> Value:
        """The function that runs when an object is called."""
        return self.find_member(value, self.new_member if is_new else self.call_member)

    def constructors(self, of: Entity) -> Entity | None:
        """The constructors that can run when a class is constructed."""
        return signatures.constructors(self, of)

    def choose(self, signatures: Sequence[Signature], call: Call) -> Sequence[Signature]:
        """The signatures that a call may take: by default the first that its arguments fit."""
        return overloads.first_fitting(self, signatures, call)

    def may_accept(self, wanted: Value, given: Value) -> bool:
        """False only where an argument plainly does not fit a parameter."""
        return overloads.may_accept(self, wanted, given)

    def result(self, call: Call) -> Value:
        """What a call gives."""
        return calls.result(self, call)

    def expected(self, call: Call, index: int) -> Value:
        """The type that an argument should have, given the others."""
        return calls.expected(self, call, index)

    def external_result(self, callee: External, call: Call) -> Value:
        """What calling something outside gives. A generic function may hand back one of ours."""
        return self.instantiate(callee, callee.arguments) if call.is_new else None

    # Rules for type variables

    def variables(self, signature: Signature) -> list[Variable]:
        """The type variables that a call of a signature decides."""
        return signatures.variables(signature)

    def apply(self, generic: Value, arguments: tuple[Value, ...]) -> Value:
        """A generic function or class with its type arguments written out."""
        return calls.apply(self, generic, arguments)

    def infer(self, signature: Signature, call: Call) -> Solved:
        """What the arguments of a call show its type variables to be."""
        return inference.infer(self, signature, call)

    def unify(self, pattern: Value, actual: Value, solved: Solved, depth: int = 0) -> None:
        """Add to `solved` what the variables in a pattern must be for a value to match it."""
        inference.unify(self, pattern, actual, solved, depth)

    def default(self, variable: Variable, bindings: Bindings) -> Value:
        """What a type variable stands for when nothing says."""
        return types.default(self, variable, bindings)

    # Rules for edges

    def called(self, callee: Value, call: Call | None) -> Targets:
        """What a call runs. It is empty when that is outside the repository."""
        return targets.called(self, callee, call)

    def overloads_called(self, callee: Entity, call: Call | None) -> Targets:
        """Of the declarations that a call names, those that it runs."""
        return [symbol for symbol in callee.symbols if symbol.kind in _RUNNABLE]

    def is_alias(self, holder: Symbol) -> bool:
        """Whether a variable or a field is just another name for what it was given."""
        return holder.kind in _STORED and targets.is_name(holder.unit, holder.declaration.type)

    def parents(self, named: Value) -> Targets:
        """The declarations that a name in a list of bases stands for."""
        return targets.parents(self, named)

    def overridden(self, method: Symbol, base: Value) -> Sequence[Symbol]:
        """The members of a base that a method stands in for. A setter stands in for a setter."""
        name = method.name
        if Namespace.CALLABLE in self.namespaces:
            name = Namespace.CALLABLE.mark(name)
        found = self.find_member(base, name)
        if type(found) is not Entity:
            return ()
        candidates = [symbol for symbol in found.symbols if symbol.kind not in TYPE_KINDS]
        is_setter = Trait.SETTER in method.declaration.traits
        alike = [s for s in candidates if (Trait.SETTER in s.declaration.traits) == is_setter]
        return (alike or candidates)[:1]
