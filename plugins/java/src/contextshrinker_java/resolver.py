"""Java's rules, as the engine asks for them. The longer ones have modules of their own.

An external class is known by its simple name, since an on-demand import hides the rest.
A call of an accessor that nobody wrote, such as a record's, has the field as its callee.
"""

from collections.abc import Sequence
from functools import partial

from contextshrinker.core import HOLDER_KINDS, TYPE_KINDS, Call, Frame, Kind, Ref, Resolver, Targets
from contextshrinker.core import values as v
from contextshrinker_java import inference, members, overloads, packages, references
from contextshrinker_java.conversions import BOXES, primitive
from contextshrinker_java.inference import Solved
from contextshrinker_java.terms import CALLABLE_MARK, Custom, implicit_constructor

# Reading a member of an enum is slow enough to show.
_CLASS, _METHOD, _FIELD = Kind.CLASS, Kind.METHOD, Kind.FIELD


class JavaResolver(Resolver):
    is_dynamic = False

    # Names

    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        found = packages.qualified(self, specifier)
        if type(found) is v.Entity:
            return v.Entity(self.nearest(found.symbols, unit))
        return found

    def nearest(self, symbols: tuple[v.Symbol, ...], unit: v.Unit) -> tuple[v.Symbol, ...]:
        """Several source roots may each have a class of one full name."""
        return self.closest(symbols, unit) if len(symbols) > 1 else symbols

    def own_name(self, unit: v.Unit, name: str) -> v.Value:
        """Methods of one name that are imported from several classes are overloads."""
        found = super().own_name(unit, name)
        if not found or not name.endswith(CALLABLE_MARK):
            return found
        if self.imported(unit, name):
            options = v.alternatives(found)
        else:
            sources = [self.content(unit, ref, ()) for ref in self.wildcards_of(unit)]
            options = tuple([self.find_member(source, name) for source in sources])
        entities = [option for option in options if type(option) is v.Entity]
        if not entities:
            return options[0]
        methods = [symbol for entity in entities for symbol in entity.symbols]
        return v.Entity(tuple(dict.fromkeys(methods)))

    def free_name(self, unit: v.Unit, name: str) -> v.Value:
        return packages.free_name(self, unit, name)

    def external(self, name: str, distance: v.Distance) -> v.Value:
        """Only its spelling tells a nested class from a constant or a method."""
        last = name.rpartition(".")[2]
        is_constant = distance is not v.Distance.NAME and last.isupper()
        is_class = last[:1].isupper() and not is_constant and not last.endswith(CALLABLE_MARK)
        if is_class and distance is not v.Distance.OPAQUE:
            return v.External(name)
        return v.External(name, (), v.Distance.OPAQUE)

    # Members

    def missing_member(self, owner: v.Value, name: str) -> v.Value:
        if type(owner) is v.Module:
            return packages.missing_in(self, owner, name)
        return super().missing_member(owner, name)

    def own_members(self, owner: v.Symbol, name: str) -> tuple[v.Symbol, ...]:
        return members.own_members(self, owner, name)

    def inherited(self, lineage: Sequence[v.Value], name: str, receiver: v.Value) -> v.Value:
        if name.endswith(CALLABLE_MARK):
            if type(receiver) is v.Instance:
                return members.inherited_methods(self, lineage, name, receiver)
            return None
        found = super().inherited(lineage, name, receiver)
        if type(found) is v.Entity and not members.passes_to(self, found.symbols[0], lineage[0]):
            return None
        return found

    def overridden(self, method: v.Symbol, base: v.Value) -> Sequence[v.Symbol]:
        return members.overridden(self, method, base)

    def constructors(self, of: v.Entity) -> v.Entity | None:
        """A record stands for the canonical constructor that it does not write."""
        owner = next(symbol for symbol in of.symbols if symbol.kind in TYPE_KINDS)
        namesakes = self.declared(owner.unit.module, owner.declaration.id, owner.name)
        found = [s for s in namesakes if s.kind is Kind.CONSTRUCTOR and s.unit is owner.unit]
        if not found:
            return None
        if self._implicit_constructor(owner):
            found.append(owner)
        return v.Entity(tuple(found), of.bindings)

    def _implicit_constructor(self, record: v.Symbol) -> Ref:
        return self.noted(record.unit, implicit_constructor(record.declaration.id))

    # Calls

    def signatures(self, value: v.Value, *, is_new: bool = False) -> list[v.Signature]:
        if type(value) is v.Super:
            return self.signatures(self.class_of(next(iter(self.bases(value.instance)), None)))
        found = super().signatures(value, is_new=is_new)
        if type(value) is v.Entity and (last := value.symbols[-1]).kind is _CLASS:
            canonical = self._implicit_constructor(last)
            if canonical and not (found and found[-1].symbol is last):
                return [*found, v.Signature(last.unit, canonical, value.bindings, last)]
        return found

    def called_member(self, value: v.Value, is_new: bool) -> v.Value:
        if type(value) is v.Instance and value.symbol.kind is Kind.INTERFACE:
            return members.functional_method(self, value)
        return None

    def choose(self, signatures: Sequence[v.Signature], call: Call) -> Sequence[v.Signature]:
        return overloads.choose(self, signatures, call)

    def called(self, callee: v.Value, call: Call | None) -> Targets:
        if type(callee) is v.Super:  # with no superclass written, `super()` runs Object's
            base = next(iter(self.bases(callee.instance)), None)
            if type(base) is not v.Instance or base.symbol.kind is Kind.INTERFACE:
                return ()
        return super().called(callee, call)

    def overloads_called(self, callee: v.Entity, call: Call | None) -> Targets:
        if call is None or all(symbol.unit.is_builtin for symbol in callee.symbols):
            return callee.symbols
        if field := _accessed(callee, call):
            return [field]
        chosen = self.choose(self.signatures(overloads.shortlist(self, callee, call)), call)
        if len(chosen) == 1:
            return [chosen[0].symbol]
        return [None]  # a call that fits none may be one that an edit has broken

    def result(self, call: Call) -> v.Value:
        named = call.named()
        if type(named) is not v.Entity or not (field := _accessed(named, call)):
            return super().result(call)
        if call.count:  # a setter gives what the framework binds its field to, such as a builder
            return dict(named.bindings).get(field)
        return self.settle(v.Entity((field,), named.bindings))

    # Types

    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        first, *rest = operands
        match name:
            case Custom.ARITHMETIC:
                return inference.arithmetic(frame.values(operands))
            case Custom.COMMON:
                return inference.common(self, frame.values(operands))
            case Custom.CAPTURED:
                field = frame.lookup(rest[0])
                is_hidden = type(field) is v.Entity and field.symbols[0].kind is _FIELD
                return field if is_hidden else frame.value(first)
            case Custom.REFERENCED:
                return references.referenced(frame, frame.lookup(first), *rest)
            case Custom.REFERENCED_RESULT:
                return references.referenced_result(frame, frame.lookup(first), *rest)
            case Custom.TARGET:
                return inference.targeted(self, frame.lookup(first), partial(frame.value, rest[0]))
            case Custom.COMPONENT:
                return inference.component(self, *frame.values(operands))
            case Custom.SUPER:
                outer = self.instantiate(frame.value(first))
                if type(outer) is v.Instance and outer.symbol.kind is not Kind.INTERFACE:
                    return v.Super(outer)
                return outer
        return None

    def variables(self, signature: v.Signature) -> list[v.Variable]:
        """A constructor is generic in its class's variables too."""
        own, symbol = super().variables(signature), signature.symbol
        if symbol is None or symbol.kind is _METHOD:
            return own
        if symbol.kind is Kind.CONSTRUCTOR:
            symbol = self.owner_of(symbol) or symbol
        return [*own, *self.type_parameters(symbol)]

    def infer(self, signature: v.Signature, call: Call) -> Solved:
        return inference.solve(self, signature, call.count, call.argument)

    def unify(self, pattern: v.Value, actual: v.Value, solved: Solved, depth: int = 0) -> None:
        if name := primitive(actual):
            actual = self.builtin_instance(BOXES[name])
        if type(pattern) is v.Variable:
            if type(actual) is v.Signature:
                return  # a lambda has no type of its own
            if depth == 0 and actual and (earlier := solved.get(pattern)):
                solved[pattern] = inference.common(self, [earlier, actual])
        elif type(actual) is v.Signature:
            taken: Solved = {}
            for wanted in self.signatures(pattern)[:1]:
                for index, given in enumerate(inference.taken_by(self, actual)):
                    super().unify(self.parameter(wanted, index), given, taken, depth + 1)
            solved |= inference.as_hints(taken)
        super().unify(pattern, actual, solved, depth)

    def default(self, variable: v.Variable, bindings: v.Bindings) -> v.Value:
        hint = inference.hint(variable)
        hinted = next((value for key, value in bindings if key == hint), None)
        return hinted or super().default(variable, bindings)


def _accessed(callee: v.Entity, call: Call) -> v.Symbol | None:
    """The field that a call reads or writes through an accessor that nobody wrote."""
    if call.count and len(callee.symbols) > 1:
        return None
    for symbol in callee.symbols:
        if symbol.kind in HOLDER_KINDS:  # a field, or a property of Kotlin's
            return symbol
    return None
