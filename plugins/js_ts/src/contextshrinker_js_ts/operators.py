"""Evaluates the operations of `vocabulary.py`: TypeScript's computed types, and narrowing."""

from contextshrinker.core import CALLABLE_KINDS, Frame, Kind, Op, Ref, Resolver, remembered
from contextshrinker.core import values as v
from contextshrinker_js_ts.vocabulary import Member, Operation, Test

Operands = tuple[Ref, ...]

_INDEXING = (Member.INDEX, Member.BY_NUMBER, Member.KEY, Member.KEYS)
# No type of the repository's is taken for one of these because it has their members.
_NOMINAL = ("Array", "Promise", "PromiseLike", "String", "Number", "Boolean", "Map", "Set")


def operate(resolver: Resolver, name: str, frame: Frame, operands: Operands) -> v.Value:
    match name:
        case Operation.CONDITIONAL:
            return _conditional(resolver, frame, operands)
        case Operation.INDEXED:
            return _indexed(resolver, *frame.values(operands))
        case Operation.TYPE_OF:
            return _type_of(resolver, frame.value(operands[0]))
        case Operation.FIRST_KNOWN | Operation.IMPLICIT:
            return frame.lookup(operands[0]) or frame.lookup(operands[1])
        case Operation.INVOKED:
            return _invoked(resolver, frame, operands[0])
        case Operation.RETURNING:
            return _returning(resolver, frame.lookup(operands[0]), frame.value(operands[1]))
        case Operation.RENDERED:
            return _rendered(resolver, frame.lookup(operands[0]))
        case Operation.ASSIGNED:
            return _assigned(resolver, *frame.values(operands))
        case Operation.STORED:
            return resolver.member(frame.value(operands[0]), "$value")
        case Operation.OWN_MEMBER:
            return frame.lookup(operands[0]) or v.OUTSIDE
    if name.startswith(Operation.LABELLED):
        classes = resolver.nearest_labelled(name.removeprefix(Operation.LABELLED), frame.unit)
        return v.either([resolver.own_instance(symbol) for symbol in classes]) or v.OUTSIDE
    test = name.removeprefix(Test.FAILED)
    if test == Test.GUARD:
        return _guarded(resolver, frame, operands, passed=test == name)
    return _discriminated(resolver, test, *frame.values(operands), passed=test == name)


# Calls


def _invoked(resolver: Resolver, frame: Frame, function: Ref) -> v.Value:
    held = frame.value(function)
    if type(held) is v.Entity and not _is_class(held):
        return frame.lookup(function)
    return v.OUTSIDE


def _returning(resolver: Resolver, callee: v.Value, wanted: v.Value) -> v.Value:
    """A function that gives back what it takes is given what its own caller wants."""
    signatures = resolver.signatures(callee)
    is_known = type(wanted) is v.Signature and resolver.returned(wanted) is not None
    if not is_known or len(signatures) != 1:
        return callee
    is_identity = resolver.variables(signatures[0]) == [resolver.returned(signatures[0])]
    return resolver.apply(callee, (wanted,)) if is_identity else callee


def _rendered(resolver: Resolver, named: v.Value) -> v.Value:
    """What an element runs. For a class it gives an instance, as it runs no constructor itself."""
    return resolver.instantiate(named) if _is_class(named) else named


# Narrowing


def _guarded(resolver: Resolver, frame: Frame, operands: Operands, *, passed: bool) -> v.Value:
    value, guard = frame.values(operands)
    proved = proved_by(resolver, guard)
    if proved is None:
        return frame.lookup(operands[0])
    return resolver.narrow(value, proved) if passed else resolver.exclude(value, proved)


def proved_by(resolver: Resolver, guard: v.Value) -> v.Value:
    """The definite type, if any, that a guard or an assertion shows its argument to have."""
    for signature in resolver.signatures(guard)[:1]:
        result = resolver.returned(signature)
        if type(result) is v.Instance and v.is_builtin(result, "$Is"):
            return None if v.is_open(result.arguments[0]) else result.arguments[0]
    return None


def _discriminated(
    resolver: Resolver,
    test: str,
    union: v.Value,
    name: v.Value,
    tag: v.Value = None,
    *,
    passed: bool,
) -> v.Value:
    """The alternatives of a union that can come out of a test of one member that way."""
    if not (type(union) is v.Union and type(name) is v.Literal):
        return union
    kept = []
    for alternative in union.items:
        member = resolver.find_member(alternative, name.text)
        if test == Test.HAS:
            is_possible = alternative is None or bool(member) == passed
        else:
            own_tag = resolver.settle(member)
            is_possible = type(own_tag) is not v.Literal or (own_tag == tag) == passed
        if is_possible:
            kept.append(alternative)
    return v.either(kept) or union


def _assigned(resolver: Resolver, held: v.Value, value: v.Value) -> v.Value:
    """A declared type stays, less the alternatives that the new value is not of."""
    before, given = v.alternatives(held), v.alternatives(value)
    if not all(map(_is_own_object, given)):
        return held or value
    if kept := [old for old in before if any(resolver.is_a(new, old) for new in given)]:
        return v.either(kept)
    return value if all(old is None or _is_own_object(old) for old in before) else held


# Indexed and mapped types


def _type_of(resolver: Resolver, value: v.Value) -> v.Value:
    """A value of a function's type need not be that function."""
    if type(value) is v.Entity and value.symbols[0].kind in CALLABLE_KINDS:
        return v.both(resolver.signatures(value)) or value
    return value


def _indexed(resolver: Resolver, owner: v.Value, keys: v.Value) -> v.Value:
    if owner is None:
        return None
    names = [k.text if type(k) is v.Literal else Member.INDEX for k in v.alternatives(keys)]
    return v.either([resolver.member(owner, name) for name in names])


def unlisted_member(resolver: Resolver, owner: v.Record, name: str) -> v.Value:
    """A member that a mapped type or an index signature gives."""
    if name in (Member.CALL, Member.NEW):
        return None
    members = owner.members
    if Member.KEY in members:
        return _mapped(resolver, owner, name)
    takes_names = Member.INDEX in members and Member.BY_NUMBER not in members
    if takes_names and name not in members and not name.startswith("$"):
        return resolver.content(owner.unit, members[Member.INDEX], owner.bindings)
    return None


@remembered
def _mapped(resolver: Resolver, mapped: v.Record, name: str) -> v.Value:
    members, unit = mapped.members, mapped.unit
    keys = v.alternatives(resolver.content(unit, members[Member.KEYS], mapped.bindings))
    if name != Member.INDEX and not any(_has_key(resolver, key, name) for key in keys):
        return None
    variable = v.Variable(unit, unit.expressions[members[Member.KEY]][1])
    bindings = (*mapped.bindings, (variable, v.Literal(name)))
    return resolver.evaluate(unit, members[Member.INDEX], bindings)


def _has_key(resolver: Resolver, keys: v.Value, name: str) -> bool:
    if type(keys) is v.Instance and v.is_builtin(keys, "$Keys"):
        return resolver.find_member(keys.arguments[0], name) is not None
    if type(keys) is v.Intersection:
        return all(_has_key(resolver, part, name) for part in keys.items)
    if v.is_builtin(keys, "String"):
        return not name.startswith("$")  # those are the stubs' own
    return keys == v.Literal(name)


# Conditional types


def _conditional(resolver: Resolver, frame: Frame, operands: Operands) -> v.Value:
    """`T extends U ? X : Y`. A bare type variable is tested one alternative at a time."""
    checked = frame.value(operands[0])
    op, name, _ = frame.unit.expressions[operands[0]]
    if op != Op.TYPE_VARIABLE or type(checked) is not v.Union:
        return v.either(_outcomes(resolver, frame, checked, operands))
    outcomes: list[v.Value] = []
    for alternative in checked.items:
        inner = frame.binding([(v.Variable(frame.unit, name), alternative)])
        outcomes += _outcomes(resolver, inner, alternative, operands)
    return v.either(outcomes)


def _outcomes(
    resolver: Resolver, frame: Frame, checked: v.Value, operands: Operands
) -> list[v.Value]:
    """The branch that a condition takes, or both if that cannot be told."""
    _, pattern, then, otherwise, *inferred = operands
    wanted = frame.value(pattern)
    fits = _extends(resolver, checked, wanted) if pattern else True
    outcomes = []
    if fits is not False:
        solved: dict[v.Variable | v.Symbol, v.Value] = {}
        if inferred:
            resolver.unify(wanted, checked, solved)
        variables = [v.Variable(frame.unit, frame.unit.expressions[r][1]) for r in inferred]
        bindings = [(variable, solved.get(variable)) for variable in variables]
        outcomes.append(frame.binding(bindings).lookup(then))
    if fits is not True:
        outcomes.append(frame.lookup(otherwise))
    return outcomes


def _extends(resolver: Resolver, value: v.Value, wanted: v.Value) -> bool | None:
    """Whether a type is assignable to another, or None if that cannot be told."""
    if type(wanted) is v.Variable or (value is not None and value == wanted):
        return True
    if value is None or wanted is None or isinstance(value, v.Variable | v.Union):
        return None
    if type(wanted) is v.Union:
        return _any([_extends(resolver, value, alternative) for alternative in wanted.items])
    if v.NULL in (value, wanted) or type(wanted) is v.Literal:
        return False
    if resolver.is_a(value, wanted):
        return True
    if type(value) is v.External:
        return None
    if type(wanted) is v.Signature:
        return bool(resolver.signatures(value))
    if v.is_builtin(wanted, *_NOMINAL):
        return False
    return _has_members(resolver, value, wanted)


def _has_members(resolver: Resolver, value: v.Value, wanted: v.Value) -> bool | None:
    """A structural test by names alone. Having only some says nothing: they may be optional."""
    if type(wanted) is v.Record:
        names = [name for name in wanted.members if name not in _INDEXING]
    elif type(wanted) is v.Instance:
        names = resolver.member_names(wanted.symbol)
    else:
        return None
    present = [resolver.find_member(value, name) is not None for name in names]
    if not present:
        return None
    # Unlike an interface's, a class's members are seldom optional.
    wants_all = type(wanted) is v.Instance and wanted.symbol.kind == Kind.CLASS
    if wants_all and type(value) is v.Instance and None not in resolver.lineage(value):
        return all(present)
    return all(present) if all(present) == any(present) else None


def _any(answers: list[bool | None]) -> bool | None:
    if True in answers:
        return True
    return None if None in answers else False


def _is_class(value: v.Value) -> bool:
    return type(value) is v.Entity and value.symbols[0].kind == Kind.CLASS


def _is_own_object(value: v.Value) -> bool:
    """Whether a value is an instance of one of the repository's classes or constructors."""
    return (
        type(value) is v.Instance
        and value.symbol.kind in (Kind.CLASS, Kind.FUNCTION)
        and not value.symbol.unit.is_builtin
    )
