"""The types that Java leaves unwritten: of operators, branches, patterns and method references."""

from collections.abc import Callable, Sequence
from typing import Final

from contextshrinker.core import Arity, Call, Frame, Kind, Ref
from contextshrinker.core import values as v
from contextshrinker_java.conversions import (
    BOXES,
    NUMBERS,
    Conversions,
    element_of,
    is_static,
    primitive,
    unboxed,
)

Solved = dict[v.Variable | v.Symbol, v.Value]


class Custom:
    """The texts of Java's `Op.CUSTOM` expressions, with their operands."""

    ARITHMETIC: Final = "+"
    COMMON: Final = "|"  # the type that all the operands have
    SUPER: Final = "super"  # (class) as in `Outer.super`
    TARGET: Final = "->"  # (callee, the type wanted of its result)
    REFERENCED: Final = "::"  # (methods, their owner, the functional interface wanted)
    REFERENCED_RESULT: Final = "::()"  # the same operands
    COMPONENT: Final = "component"  # (record class, the value matched, literal index)


class Inference(Conversions):
    def operate(self, name: str, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        match name:
            case Custom.REFERENCED:
                return self._referenced(frame.lookup(operands[0]), frame, operands)
            case Custom.REFERENCED_RESULT:
                return self._referenced_result(frame, operands)
            case Custom.TARGET:
                return self._aimed(frame.lookup(operands[0]), frame, operands[1])
            case Custom.COMMON:
                return self.common(frame.values(operands))
            case Custom.COMPONENT:
                return self._component(*frame.values(operands))
            case Custom.SUPER:
                own = self.instantiate(frame.value(operands[0]))
                is_class = isinstance(own, v.Instance) and own.symbol.kind != Kind.INTERFACE
                return v.Super(own) if is_class and isinstance(own, v.Instance) else own
        return _arithmetic(frame.values(operands))

    def common(self, values: Sequence[v.Value]) -> v.Value:
        """The nearest types that several values all have (JLS 4.10.4)."""
        several = v.either(values)
        items = [item for each in v.alternatives(several) for item in v.parts(each)[:1]]
        instances = [each for each in items if isinstance(each, v.Instance)]
        if len(items) < 2 or len(instances) < len(items):
            return several
        shared: list[v.Value] = []
        for each in self.lineage(instances[0]):
            if isinstance(each, v.Instance):
                views = [view for one in instances if (view := self.ancestor(one, each.symbol))]
                is_implied = any(self.ancestor(nearer, each.symbol) for nearer in shared)
                if len(views) == len(instances) and not is_implied:
                    columns = zip(*[view.arguments for view in views], strict=False)
                    shared.append(v.Instance(each.symbol, tuple(map(_agreed, columns))))
        if not all(isinstance(each, v.Instance) for one in instances for each in self.lineage(one)):
            shared.append(None)  # they may have more in common, outside the repository
        return v.both(shared) if shared else self.builtin_instance("Object")

    def _component(self, named: v.Value, matched: v.Value, index: v.Value) -> v.Value:
        record = self.instantiate(named)
        if not isinstance(record, v.Instance) or not isinstance(index, v.Literal):
            return None
        own = self.own_instance(record.symbol)
        names = self.member_names(record.symbol)[int(index.text) :]  # components come first
        held = self.instantiate(v.Entity((record.symbol,), self._bindings_for(own, matched)))
        return self.settle(self.member(held, names[0])) if names else None

    # Type variables

    def infer(self, signature: v.Signature, call: Call) -> Solved:
        return self._solve(signature, call.count, call.argument)

    def _solve(self, signature: v.Signature, count: int, at: Callable[[int], v.Value]) -> Solved:
        solved: Solved = {}
        for index in range(count):
            if v.is_open(pattern := self.parameter(signature, index)):
                actual = at(index)
                is_rest = index == count - 1 and signature.arities[index:] == Arity.VARIADIC
                element = element_of(actual) if is_rest else None  # an array may be all the rest
                self.unify(pattern, actual if primitive(element) else element or actual, solved)
        for variable in self.variables(signature):  # `C extends Collection<T>` tells T
            if variable in solved and v.is_open(bound := self.bound(variable)):
                self.unify(bound, solved[variable], solved, 1)
        return solved

    def unify(self, pattern: v.Value, actual: v.Value, solved: Solved, depth: int = 0) -> None:
        if name := primitive(actual):
            actual = self.builtin_instance(BOXES[name])
        if isinstance(pattern, v.Variable):
            if isinstance(actual, v.Signature):
                return  # a lambda has no type of its own
            if depth == 0 and actual and (earlier := solved.get(pattern)):
                solved[pattern] = self.common([earlier, actual])
        elif isinstance(actual, v.Signature):
            taken: Solved = {}
            for wanted in self.signatures(pattern)[:1]:
                for index, given in enumerate(self._taken_by(actual)):
                    super().unify(self.parameter(wanted, index), given, taken, depth + 1)
            solved |= _hints(tuple(taken.items()))
        super().unify(pattern, actual, solved, depth)

    def default(self, variable: v.Variable, bindings: v.Bindings) -> v.Value:
        hint = _hint(variable)
        found = next((value for key, value in bindings if key == hint), None)
        return found or super().default(variable, bindings)

    def _aimed(self, callee: v.Value, frame: Frame, target: Ref) -> v.Value:
        """A generic method or class, with what the type wanted of its result says."""
        if not isinstance(callee, v.Entity):
            return callee
        if callee.symbols[0].kind in (Kind.CLASS, Kind.INTERFACE):
            own = self.own_instance(callee.symbols[0])
            return v.Entity(callee.symbols, self._bindings_for(own, frame.value(target)))
        hints = [
            pair
            for each in self.signatures(callee)
            if self.variables(each)
            for pair in _hints(self._bindings_for(self.returned(each), frame.value(target))).items()
        ]
        return v.Entity(callee.symbols, (*callee.bindings, *hints))

    def _bindings_for(self, generic: v.Value, target: v.Value) -> v.Bindings:
        """What the variables in a type must be for it to be a kind of `target`."""
        solved: Solved = {}
        if isinstance(target, v.Instance) and isinstance(generic, v.Instance):
            generic = self.ancestor(generic, target.symbol) or generic
        self.unify(generic, target, solved, 1)
        return tuple(solved.items())

    # Method references

    def _taken_by(self, function: v.Signature) -> list[v.Value]:
        """The types of the first parameters of a lambda or a method reference, where they show."""
        match self.parameter(function, 0):
            case v.Tuple((v.Entity((method,)) as methods, owner)):
                if isinstance(owner, v.Entity) and not is_static(method):
                    return [self.instantiate(owner)]
                plain = [each for each in self.signatures(methods) if not self.variables(each)]
                return self.parameters(plain[0]) if plain else []
            case v.Tuple(
                (v.Instance() | v.External(distance=v.Distance.VALUE), v.Entity() as owner)
            ):  # an accessor
                return [self.instantiate(owner)]
            case v.Tuple():
                return []
        return self.parameters(function)

    def _given(self, expected: v.Value) -> tuple[v.Value, ...] | None:
        signatures = self.signatures(expected)
        return tuple(self.parameters(signatures[0])) if signatures else None

    def _referenced(self, methods: v.Value, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        """The overload that `Owner::method` means where it stands."""
        if not isinstance(methods, v.Entity) or len(methods.symbols) == 1:
            return methods
        owner, expected = frame.values(operands[1:])
        given, signatures = self._given(expected), tuple(self.signatures(methods))
        if given is None:
            return None
        if isinstance(owner, v.Entity):  # the first argument may be the receiver
            static = tuple([each for each in signatures if is_static(each.symbol)])
            unbound = tuple([each for each in signatures if each not in static])
            chosen = [*(self.best(static, given) or ()), *(self.best(unbound, given[1:]) or ())]
        else:
            chosen = self.best(signatures, given) or []
        symbol = chosen[0].symbol if len(chosen) == 1 else None
        return symbol and v.Entity((symbol,), methods.bindings)

    def _referenced_result(self, frame: Frame, operands: tuple[Ref, ...]) -> v.Value:
        methods, owner = frame.lookup(operands[0]), frame.value(operands[1])
        if not isinstance(methods, v.Entity):
            return None
        given = self._given(frame.value(operands[2])) or ()
        if given and isinstance(owner, v.Entity) and self.ancestor(given[0], owner.symbols[0]):
            methods = self.member(given[0], frame.unit.expressions[operands[0]][1])
        method = self.settle(self._referenced(methods, frame, operands))
        if not isinstance(method, v.Entity):
            return method  # what a record's component holds
        for signature in self.signatures(method):
            is_unbound = isinstance(owner, v.Entity) and len(given) > len(signature.arities)
            passed = given[is_unbound:]
            solved = self._solve(signature, len(passed), passed.__getitem__)
            bindings = [(each, solved.get(each)) for each in self.variables(signature)]
            return self.returned(
                v.Signature(signature.unit, signature.ref, (*signature.bindings, *bindings))
            )
        return None


def _hint(variable: v.Variable) -> v.Variable:
    """The key of what a type variable is taken for, if no argument says otherwise."""
    return v.Variable(variable.unit, f"?{variable.name}")


def _hints(bindings: v.Bindings) -> Solved:
    return {_hint(key): value for key, value in bindings if isinstance(key, v.Variable)}


def _agreed(values: Sequence[v.Value]) -> v.Value:
    known = set(values) - {None}
    return known.pop() if len(known) == 1 else None


def _arithmetic(values: Sequence[v.Value]) -> v.Value:
    if string := next((each for each in values if v.is_builtin(each, "String")), None):
        return string
    names = [unboxed(each) for each in values]
    if None in names or "boolean" in names:
        return v.External("boolean", (), v.Distance.VALUE) if "boolean" in names else None
    widest = max([*[each for each in names if each in NUMBERS], "int"], key=NUMBERS.index)
    return v.External(widest, (), v.Distance.VALUE)
