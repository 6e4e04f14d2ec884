"""Python's objects: descriptors, decorators, enums, aliases and constructors."""

import builtins
from collections.abc import Sequence

from msgspec.structs import replace

from contextshrinker.core import (
    TYPE_KINDS,
    Call,
    Frame,
    Kind,
    Op,
    Ref,
    Trait,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_python.modules import PythonModules
from contextshrinker_python.terms import (
    ASSIGNED,
    DATACLASS,
    DECORATED,
    ENUM_BASE,
    GENERIC,
    GUARDED,
    KEY,
)

_FIELD, _VARIABLE = Kind.FIELD, Kind.VARIABLE  # reading a member of an enum is slow
_BUILTIN_NAMES = frozenset(dir(builtins))
_STUBBED = frozenset(
    {
        "asyncio",
        "collections",
        "collections.abc",
        "contextlib",
        "contextvars",
        "copy",
        "dataclasses",
        "functools",
        "itertools",
        "queue",
        "random",
        "typing",
        "typing_extensions",
        "unittest",
        "weakref",
    }
)


class PythonResolver(PythonModules):
    sequence_type = "tuple"
    string_type = "str"
    future_type = "Awaitable"
    constructor_names = ("__init__", "__new__")
    call_member = "__call__"

    def find_member(self, owner: v.Value, name: str) -> v.Value:
        if type(owner) is v.Module:
            return self.module_member(owner, name)
        if name == "__class__":
            return self.class_of(owner)
        if type(owner) is v.Intersection and _is_stubbed(owner.items[0]):
            return self.inherited(self._joint_lineage(owner), name, owner)
        found = super().find_member(owner, name)
        if type(owner) is not v.Entity:
            return found
        symbol = owner.symbols[0]
        if name == "__iter__" and self._is_enum(symbol):  # which its metaclass has
            return self.find_member(self.builtin_instance("list", self.instantiate(owner)), name)
        if found is None and symbol.kind in (Kind.FUNCTION, Kind.METHOD):
            return self.find_member(self._decorated(symbol), name)
        return found

    def _joint_lineage(self, value: v.Intersection) -> list[v.Value]:
        """Of a library's class, with its type arguments, and a subclass of ours that omits them."""
        instances = [part for part in value.items if type(part) is v.Instance]
        ancestors = [ancestor for part in instances for ancestor in self.lineage(part)]
        return sorted(ancestors, key=_is_stubbed)

    def missing_member(self, owner: v.Value, name: str) -> v.Value:
        """A stub with `__getattr__` may stand for a subclass of ours."""
        if _is_stubbed(owner) and self.find_member(owner, "__getattr__"):
            return None
        return super().missing_member(owner, name)

    def _decorated(self, function: v.Symbol) -> v.Value:
        """The object that a decorator puts in a function's place."""
        unit = function.unit
        made = self.content(unit, self.noted(unit, DECORATED + function.declaration.id), ())
        made = self._described(made) if function.kind is Kind.METHOD else made
        return made if isinstance(made, v.Instance | v.Variable) else None

    def awaited(self, value: v.Value) -> v.Value:
        if type(value) is v.Instance and not value.symbol.unit.is_builtin:
            for method in self.signatures(self.find_member(value, "__await__")):
                steps = self.returned(method)
                if type(steps) is v.Instance and v.is_builtin(steps, "Generator"):
                    return steps.arguments[-1]
        return super().awaited(value)

    @remembered
    def constructors(self, of: v.Entity) -> v.Entity | None:
        found = super().constructors(of)
        if found is None:
            return None
        for ancestor in self.lineage(v.Instance(of.symbols[0])):
            if type(ancestor) is v.Instance:
                if self.own_members(ancestor.symbol, "__init__"):
                    break
                if DATACLASS in ancestor.symbol.declaration.flags:
                    return None  # its generated constructor hides the inherited one
        both = dict.fromkeys((*found.symbols, *self.own_members(of.symbols[0], "__new__")))
        return v.Entity(tuple(both), found.bindings)

    def overloads_called(self, callee: v.Entity, call: Call | None) -> Sequence[v.Symbol | None]:
        return [None] if self._renames_outsider(callee) else super().overloads_called(callee, call)

    def parents(self, named: v.Value) -> Sequence[v.Symbol | None]:
        return [None] if self._renames_outsider(named) else super().parents(named)

    def _renames_outsider(self, named: v.Value) -> bool:
        """Whether a variable is another name for a library's class, which an alias equals."""
        if type(named) is not v.Entity or named.symbols[0].kind is not _VARIABLE:
            return False
        symbol = named.symbols[0]
        is_alias = self.is_alias(symbol) or super().is_alias(symbol)
        held = self.settle(named) if is_alias else None
        if type(held) is v.Entity:
            return held.symbols[0].unit.is_builtin and held.symbols[0].kind is Kind.CLASS
        return type(held) is v.External and _is_class_name(held.name)

    def overridden(self, method: v.Symbol, base: v.Value) -> Sequence[v.Symbol]:
        is_mangled = method.name.startswith("__") and not method.name.endswith("__")
        return () if is_mangled else super().overridden(method, base)

    def settle(self, value: v.Value) -> v.Value:
        held = super().settle(value)
        if type(value) is not v.Entity or value.symbols[0].kind is not _FIELD:
            return held
        field = value.symbols[0]
        is_shared = Trait.STATIC in field.declaration.traits
        if is_shared and (owner := self.owner_of(field)) and self._is_enum(owner):
            return v.Instance(owner)
        if held is None:
            return self._inherited_content(value)
        if is_shared and isinstance(held, v.Instance | v.Intersection):
            receivers = (bound for key, bound in value.bindings if isinstance(key, v.Symbol))
            return self._described(held, next(receivers, None))
        return held

    @remembered
    def _is_enum(self, symbol: v.Symbol) -> bool:
        """The walker knows an enum only by the bases that its own file shows."""
        if symbol.kind is not Kind.CLASS:
            return symbol.kind is Kind.ENUM
        ancestors = self.lineage(v.Instance(symbol))
        return any(
            type(base) is v.External and ENUM_BASE.fullmatch(base.name) for base in ancestors
        )

    def _described(self, held: v.Value, receiver: v.Value = None) -> v.Value:
        """A descriptor in a class's body stands for what its `__get__` gives to an instance."""
        if not isinstance(held, v.Instance | v.Intersection):
            return held
        for getter in self.signatures(self.member(held, "__get__")):
            wanted = self.parameter(getter, 0)
            if type(wanted) is v.Variable and receiver:  # it gives a type made from the owner's
                if not self.may_accept(wanted, receiver):
                    return held
                getter = replace(getter, bindings=(*getter.bindings, (wanted, receiver)))
            if wanted != v.NULL:
                return self.returned(getter)
        return held

    @remembered
    def _inherited_content(self, field: v.Entity) -> v.Value:
        """A field that a subclass assigns, with no telling what, has the type that a base gave."""
        symbol = field.symbols[0]
        own = self.own_instance(self.owner_of(symbol) or symbol)
        if type(own) is not v.Instance or not own.symbol.declaration.bases:
            return None
        found = self.find_member(v.Super(own), symbol.name)
        is_field = type(found) is v.Entity and found.symbols[0].kind is Kind.FIELD
        return self.settle(found) if is_field else None

    def is_alias(self, holder: v.Symbol) -> bool:
        """An attribute holds a default that is made to be replaced, unless it renames a method."""
        op, _, operands = holder.unit.expressions[holder.declaration.type]
        if op == Op.GIVEN:
            op = holder.unit.expressions[operands[0]][0]
        if holder.kind is not Kind.VARIABLE:
            return holder.kind is Kind.FIELD and op == Op.DECLARED
        return op == Op.APPLY or (op != Op.EITHER and super().is_alias(holder))

    def free_name(self, unit: v.Unit, name: str) -> v.Value:
        if name not in _BUILTIN_NAMES:
            return None
        return self.builtin(name) or v.External(name, (), v.Distance.VALUE)

    def external(self, name: str, distance: v.Distance) -> v.Value:
        """A framework has one stub for a whole package, whichever module a name comes from."""
        module, _, last = name.rpartition(".")
        if module in _STUBBED:
            return self.builtin(last) or v.External(name, (), distance)
        return self.library(module.partition(".")[0], last) or v.External(name, (), distance)

    def external_result(self, callee: v.External, call: Call) -> v.Value:
        return self.instantiate(callee, callee.arguments) if _is_class_name(callee.name) else None

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        value = frame.value(operands[0])
        if name == ASSIGNED:
            given = frame.value(operands[1]) if type(value) is v.Union else None
            kept = [option for option in v.alternatives(given) if self.is_a(option, value)]
            return given if kept == list(v.alternatives(given)) else value
        if name == GENERIC:
            is_class = type(value) is v.Entity and value.symbols[0].kind in TYPE_KINDS
            return value if is_class else frame.value(operands[1])
        if name == GUARDED:
            result = frame.value(operands[1])
            if type(result) is v.Instance and v.is_builtin(result, "TypeGuard"):
                return self.narrow(value, result.arguments[0])
            return value
        lineage = self.lineage(value) if type(value) is v.Instance else ()
        if any(v.is_builtin(ancestor, "TypedDict") for ancestor in lineage):
            return self.settle(self.find_member(value, name.removeprefix(KEY)))
        return frame.value(operands[1])


def _is_stubbed(value: v.Value) -> bool:
    """Whether a value is an instance of a class in a framework's stub."""
    return type(value) is v.Instance and value.symbol.unit.library is not None


def _is_class_name(dotted: str) -> bool:
    return dotted.rpartition(".")[2][:1].isupper()
