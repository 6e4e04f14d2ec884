"""Evaluates the operations of `vocabulary.py`: TypeScript's computed types, and narrowing."""

from contextshrinker.core import CALLABLE_KINDS, Frame, Kind, Op, Ref, Resolver, remembered
from contextshrinker.core import values as v
from contextshrinker_js_ts.vocabulary import Member, Operation, Test

Operands = tuple[Ref, ...]

_INDEXING = (Member.INDEX, Member.BY_NUMBER, Member.KEY, Member.KEYS)
# No type of the repository's is taken for one of these because it has their members.
_NOMINAL = ("Array", "Promise", "PromiseLike", "String", "Number", "Boolean", "Map", "Set")


class Operators(Resolver):
    def operate(self, name: str, frame: Frame, operands: Operands) -> v.Value:
        match name:
            case Operation.CONDITIONAL:
                return self._conditional(frame, operands)
            case Operation.INDEXED:
                return self._indexed(*frame.values(operands))
            case Operation.TYPE_OF:
                return self._type_of(frame.value(operands[0]))
            case Operation.FIRST_KNOWN | Operation.IMPLICIT:
                return frame.lookup(operands[0]) or frame.lookup(operands[1])
            case Operation.INVOKED:
                return self._invoked(frame, operands[0])
            case Operation.RENDERED:
                return self._rendered(frame.lookup(operands[0]))
            case Operation.ASSIGNED:
                return self._assigned(*frame.values(operands))
            case Operation.STORED:
                return self.member(frame.value(operands[0]), "$value")
            case Operation.OWN_MEMBER:
                return frame.lookup(operands[0]) or v.OUTSIDE
        if name.startswith(Operation.LABELLED):
            classes = self.nearest_labelled(name.removeprefix(Operation.LABELLED), frame.unit)
            return v.either([self.own_instance(symbol) for symbol in classes]) or v.OUTSIDE
        test = name.removeprefix(Test.FAILED)
        if test == Test.GUARD:
            return self._guarded(frame, operands, passed=test == name)
        return self._discriminated(test, *frame.values(operands), passed=test == name)

    # Calls

    def _invoked(self, frame: Frame, function: Ref) -> v.Value:
        held = frame.value(function)
        if isinstance(held, v.Entity) and not _is_class(held):
            return frame.lookup(function)
        return v.OUTSIDE

    def _rendered(self, named: v.Value) -> v.Value:
        """What an element runs: the name in it, and the component that this wraps or loads.

        For a class it gives an instance, as an element runs no constructor itself.
        """
        found = [named]
        if isinstance(named, v.Entity) and named.symbols[0].kind == Kind.VARIABLE:
            wrapped = self._loaded_by(named.symbols[0]) or self.settle(named)
            if isinstance(wrapped, v.Entity):
                found.append(wrapped)
        return v.either([self.instantiate(one) if _is_class(one) else one for one in found])

    @remembered
    def _loaded_by(self, variable: v.Symbol) -> v.Value:
        """The component in `const Page = lazy(() => import("./Page"))`, whatever `lazy` is."""
        unit = variable.unit
        op, _, operands = unit.expressions[variable.declaration.type]
        if op != Op.CALL or len(operands) < 2:
            return None
        loader = self.content(unit, operands[1], ())
        if isinstance(loader, v.Record):
            loader = self.find_member(loader, "loader")
        for signature in self.signatures(loader)[:1]:
            if v.is_builtin(promise := self.returned(signature), "Promise"):
                loaded = self.awaited(promise)
                return (
                    loaded if isinstance(loaded, v.Entity) else self.find_member(loaded, "default")
                )
        return None

    # Narrowing

    def _guarded(self, frame: Frame, operands: Operands, *, passed: bool) -> v.Value:
        value, guard = frame.values(operands)
        proved = self._proved_by(guard)
        if proved is None:
            return frame.lookup(operands[0])
        return self.narrow(value, proved) if passed else self.exclude(value, proved)

    def _proved_by(self, guard: v.Value) -> v.Value:
        """The definite type, if any, that a guard or an assertion shows its argument to have."""
        for signature in self.signatures(guard)[:1]:
            result = self.returned(signature)
            if isinstance(result, v.Instance) and v.is_builtin(result, "$Is"):
                return None if v.is_open(result.arguments[0]) else result.arguments[0]
        return None

    def may_accept(self, wanted: v.Value, given: v.Value) -> bool:
        if isinstance(wanted, v.Signature) and v.is_builtin(self.returned(wanted), "$Is"):
            return self._proved_by(given) is not None
        return super().may_accept(wanted, given)

    def _discriminated(
        self, test: str, union: v.Value, name: v.Value, tag: v.Value = None, *, passed: bool
    ) -> v.Value:
        """The alternatives of a union that can come out of a test of one member that way."""
        if not (isinstance(union, v.Union) and isinstance(name, v.Literal)):
            return union
        kept = []
        for alternative in union.items:
            member = self.find_member(alternative, name.text)
            if test == Test.HAS:
                is_possible = alternative is None or bool(member) == passed
            else:
                own_tag = self.settle(member)
                is_possible = not isinstance(own_tag, v.Literal) or (own_tag == tag) == passed
            if is_possible:
                kept.append(alternative)
        return v.either(kept) or union

    def _assigned(self, held: v.Value, value: v.Value) -> v.Value:
        """A declared type stays, less the alternatives that the new value is not of."""
        before, given = v.alternatives(held), v.alternatives(value)
        if not all(map(_is_own_object, given)):
            return held or value
        if kept := [old for old in before if any(self.is_a(new, old) for new in given)]:
            return v.either(kept)
        return value if all(old is None or _is_own_object(old) for old in before) else held

    # Indexed and mapped types

    def _type_of(self, value: v.Value) -> v.Value:
        """A value of a function's type need not be that function."""
        if isinstance(value, v.Entity) and value.symbols[0].kind in CALLABLE_KINDS:
            return v.both(self.signatures(value)) or value
        return value

    def _indexed(self, owner: v.Value, keys: v.Value) -> v.Value:
        if owner is None:
            return None
        names = [k.text if isinstance(k, v.Literal) else Member.INDEX for k in v.alternatives(keys)]
        return v.either([self.member(owner, name) for name in names])

    def find_member(self, owner: v.Value, name: str) -> v.Value:
        found = super().find_member(owner, name)
        if found is None and isinstance(owner, v.Record) and name not in (Member.CALL, Member.NEW):
            return self._unlisted_member(owner, name)
        return found

    def _unlisted_member(self, owner: v.Record, name: str) -> v.Value:
        members = owner.members
        if Member.KEY in members:
            return self._mapped(owner, name)
        takes_names = Member.INDEX in members and Member.BY_NUMBER not in members
        if takes_names and name not in members and not name.startswith("$"):
            return self.content(owner.unit, members[Member.INDEX], owner.bindings)
        return None

    @remembered
    def _mapped(self, mapped: v.Record, name: str) -> v.Value:
        members, unit = mapped.members, mapped.unit
        keys = v.alternatives(self.content(unit, members[Member.KEYS], mapped.bindings))
        if name != Member.INDEX and not any(self._has_key(key, name) for key in keys):
            return None
        variable = v.Variable(unit, unit.expressions[members[Member.KEY]][1])
        bindings = (*mapped.bindings, (variable, v.Literal(name)))
        return self.evaluate(unit, members[Member.INDEX], bindings)

    def _has_key(self, keys: v.Value, name: str) -> bool:
        if isinstance(keys, v.Instance) and v.is_builtin(keys, "$Keys"):
            return self.find_member(keys.arguments[0], name) is not None
        if isinstance(keys, v.Intersection):
            return all(self._has_key(part, name) for part in keys.items)
        if v.is_builtin(keys, "String"):
            return not name.startswith("$")  # those are the stubs' own
        return keys == v.Literal(name)

    # Conditional types

    def _conditional(self, frame: Frame, operands: Operands) -> v.Value:
        """`T extends U ? X : Y`. A bare type variable is tested one alternative at a time."""
        checked = frame.value(operands[0])
        op, name, _ = frame.unit.expressions[operands[0]]
        if op != Op.TYPE_VARIABLE or not isinstance(checked, v.Union):
            return v.either(self._outcomes(frame, checked, operands))
        outcomes: list[v.Value] = []
        for alternative in checked.items:
            inner = frame.binding([(v.Variable(frame.unit, name), alternative)])
            outcomes += self._outcomes(inner, alternative, operands)
        return v.either(outcomes)

    def _outcomes(self, frame: Frame, checked: v.Value, operands: Operands) -> list[v.Value]:
        """The branch that a condition takes, or both if that cannot be told."""
        _, pattern, then, otherwise, *inferred = operands
        wanted = frame.value(pattern)
        fits = self.extends(checked, wanted) if pattern else True
        outcomes = []
        if fits is not False:
            solved: dict[v.Variable | v.Symbol, v.Value] = {}
            if inferred:
                self.unify(wanted, checked, solved)
            variables = [v.Variable(frame.unit, frame.unit.expressions[r][1]) for r in inferred]
            bindings = [(variable, solved.get(variable)) for variable in variables]
            outcomes.append(frame.binding(bindings).lookup(then))
        if fits is not True:
            outcomes.append(frame.lookup(otherwise))
        return outcomes

    def extends(self, value: v.Value, wanted: v.Value) -> bool | None:
        """Whether a type is assignable to another, or None if that cannot be told."""
        if isinstance(wanted, v.Variable) or (value is not None and value == wanted):
            return True
        if value is None or wanted is None or isinstance(value, v.Variable | v.Union):
            return None
        if isinstance(wanted, v.Union):
            return _any([self.extends(value, alternative) for alternative in wanted.items])
        if v.NULL in (value, wanted) or isinstance(wanted, v.Literal):
            return False
        if self.is_a(value, wanted):
            return True
        if isinstance(value, v.External):
            return None
        if isinstance(wanted, v.Signature):
            return bool(self.signatures(value))
        if v.is_builtin(wanted, *_NOMINAL):
            return False
        return self._has_members(value, wanted)

    def _has_members(self, value: v.Value, wanted: v.Value) -> bool | None:
        """A structural test by names alone. Having only some says nothing: they may be optional."""
        if isinstance(wanted, v.Record):
            names = [name for name in wanted.members if name not in _INDEXING]
        elif isinstance(wanted, v.Instance):
            names = self.member_names(wanted.symbol)
        else:
            return None
        present = [self.find_member(value, name) is not None for name in names]
        if not present:
            return None
        # Unlike an interface's, a class's members are seldom optional.
        wants_all = isinstance(wanted, v.Instance) and wanted.symbol.kind == Kind.CLASS
        if wants_all and isinstance(value, v.Instance) and None not in self.lineage(value):
            return all(present)
        return all(present) if all(present) == any(present) else None


def _any(answers: list[bool | None]) -> bool | None:
    if True in answers:
        return True
    return None if None in answers else False


def _is_class(value: v.Value) -> bool:
    return isinstance(value, v.Entity) and value.symbols[0].kind == Kind.CLASS


def _is_own_object(value: v.Value) -> bool:
    """Whether a value is an instance of one of the repository's classes or constructors."""
    return (
        isinstance(value, v.Instance)
        and value.symbol.kind in (Kind.CLASS, Kind.FUNCTION)
        and not value.symbol.unit.is_builtin
    )
