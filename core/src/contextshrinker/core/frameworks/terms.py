"""An expression, as a framework reads it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple
from zlib import crc32

from contextshrinker.core.facts import HOLDER_KINDS, UNKNOWN, Kind, Op, Ref, unmarked
from contextshrinker.core.frameworks import origins, tracing
from contextshrinker.core.frameworks.tracing import CALLS, Place, trail
from contextshrinker.core.links import EdgeKind, Link
from contextshrinker.core.ports import HOLE
from contextshrinker.core.resolve.memo import remembered
from contextshrinker.core.resolve.resolver import Resolver
from contextshrinker.core.resolve.values import Instance, Symbol, Unit, Value

MAX_TEXTS = 8
MAX_PARTS = 1000


class Term:
    """An expression or a declaration. It sees through names, variables and our own functions.

    What is missing or unknown is a term too, which is false and has no parts, so that a rule can
    write `call.argument(1).get("url").text` with no check on the way.
    """

    __slots__ = ("place",)

    def __init__(self, place: Place) -> None:
        self.place = place

    @staticmethod
    def of(symbol: Symbol) -> Term:
        """The term of a declaration that a resolver has found."""
        return Term(tracing.declaration(symbol))

    def __bool__(self) -> bool:
        return bool(self.place.ref or self.place.given is not None)

    @property
    def resolver(self) -> Resolver:
        return self.place.unit.resolver

    @property
    def unit(self) -> Unit:
        return self.place.unit

    @property
    def value(self) -> Value:
        """What the evaluator says that it holds."""
        return self.resolver.settle(self.place.named())

    # What it is

    @property
    def origins(self) -> tuple[str, ...]:
        """The ways to it from libraries, such as `express.Router().get`."""
        return origins.origins(self.place)

    def matches(self, *patterns: str) -> bool:
        """Whether one of its origins fits a pattern, where `*` is any text and `{a,b}` either."""
        return origins.matches(self.place, patterns)

    @property
    def symbol(self) -> Symbol | None:
        """The function or type of ours that it stands for, or else the variable that it names."""
        variable = None
        for place in trail(self.place):
            if symbol := place.symbol:
                if symbol.kind not in _FOLLOWED:
                    return symbol
                variable = variable or symbol
        return variable

    @property
    def type(self) -> Term:
        """The class of ours that it is, or is an instance of."""
        for place in trail(self.place):
            value = place.unit.resolver.settle(place.named())
            instance = value if isinstance(value, Instance) else self.resolver.instantiate(value)
            if isinstance(instance, Instance) and not instance.symbol.unit.is_builtin:
                return Term.of(instance.symbol)
        return self._term(None)

    @property
    def id(self) -> str:
        """The ID of its `symbol`. A lambda that a port names so becomes a symbol."""
        if function := tracing.function_of(self.place):
            return function[0]
        symbol = self.symbol
        return symbol.id if symbol else ""

    @property
    def is_function(self) -> bool:
        return tracing.function_of(self.place) is not None

    @property
    def identity(self) -> str:
        """A key that is the same in every file for one object, such as a router.

        It is that of the call or the list that makes the object. If that cannot be found, it is
        that of the parameter, the variable or the field through which the object comes.
        """
        made = holder = None
        for place in trail(self.place):
            if place.op in CALLS or place.op in (Op.LIST, Op.CONCAT, Op.OBJECT):
                if not any(map(_is_made, trail(place)[1:])):
                    made = made or place
            elif place.op == Op.ARGUMENT or place.symbol:
                holder = place
        if made:
            return f"{made.unit.path}#{_shape(made.unit.resolver, made.unit, made.ref)}"
        if holder is None:
            return ""
        if holder.symbol:
            return holder.symbol.id
        function, index, _ = tracing.parameter_of(holder)
        return f"{function}({index})"

    def parameter(self, index: int) -> str:
        """The `identity` that a parameter of this function has inside it."""
        function = tracing.function_of(self.place)
        return f"{function[0]}({index})" if function else ""

    # Strings, lists and objects

    @property
    def texts(self) -> tuple[str, ...]:
        """The strings that it may be, with `HOLE` for each part that is not known."""
        op, text, _ = self.place.expression
        if op == Op.STRING:
            return (text,)
        return _texts(self.resolver, self.place) or ()

    @property
    def text(self) -> str:
        """The first of those. It is empty for a missing term, and `HOLE` for an unknown one."""
        return next(iter(self.texts), HOLE) if self else ""

    @property
    def items(self) -> list[Term]:
        return [Term(item) for item in tracing.items(self.place)]

    @property
    def parts(self) -> list[Term]:
        """All that it leads to, also through sums: for `a + b.urls`, these have `b.urls`."""
        found = dict.fromkeys(trail(self.place))
        pending = list(found)
        while pending and len(found) < MAX_PARTS:
            place = pending.pop()
            for ref in place.expression[2][1:] if place.op == Op.CONCAT else ():
                new = [part for part in trail(place.at(ref)) if part not in found]
                found |= dict.fromkeys(new)
                pending += new
        return list(map(Term, found))

    @property
    def strings(self) -> list[str]:
        """The texts of its items if it is a list, and else its own."""
        return [text for term in self.items or [self] for text in term.texts]

    @property
    def entries(self) -> dict[str, Term]:
        """The keys and values of an object literal or a map."""
        return {key: Term(value) for key, value in tracing.entries(self.place)}

    def get(self, name: str) -> Term:
        """An entry of an object or a map, or a member of a class, an instance or a module."""
        return self._term(next(iter(tracing.member(self.place, name)), None))

    # Calls

    @property
    def call(self) -> Term:
        """The first call that it leads to, or none. The members below are that call's."""
        return self._term(self._call())

    @property
    def callee(self) -> Term:
        call = self._call()
        return self._term(call and call.operand(0))

    @property
    def name(self) -> str:
        """The name of a declaration, or else the last name of the callee, as it is spelt."""
        if self.place.symbol:
            return self.place.symbol.name
        call = self._call()
        place = call.operand(0) if call else self.place
        return tracing.written_name(place.unit, place.ref)[0]

    @property
    def member_name(self) -> str:
        """The `f` of `a.f`, whatever that leads to. It is empty for any other expression."""
        return unmarked(self.place.expression[1]) if self.place.op == Op.MEMBER else ""

    @property
    def receiver(self) -> Term:
        """The `a` of `a.f()`, or of `a.f`."""
        call = None if self.place.op == Op.MEMBER else self._call()
        callee = call.operand(0) if call else self.place
        callee = callee.at(tracing.written_name(callee.unit, callee.ref)[1])
        return self._term(callee.operand(0) if callee.op == Op.MEMBER else None)

    @property
    def arguments(self) -> list[Term]:
        """The positional arguments."""
        call = self._call()
        return [Term(given) for given in tracing.arguments(call)] if call else []

    def argument(self, index: int | None, *names: str) -> Term:
        """The argument with one of some names, or else at a position, which may be negative."""
        call = self._call()
        return self._term(call and tracing.argument(call, index, *names))

    def behind(self, *methods: str) -> Term:
        """What a chain of these methods, each of which gives its receiver back, started from."""
        term = self
        for _ in range(500):
            made = [place for place in trail(term.place) if place.op in CALLS]
            last = Term(made[-1]) if made else term
            if not made or last.name not in methods or not last.receiver:
                break
            term = last.receiver
        return term

    # Declarations

    @property
    def owner(self) -> Term:
        """The declaration that its `symbol` is a member of."""
        symbol = self.symbol
        owner = symbol and symbol.unit.resolver.owner_of(symbol)
        return Term.of(owner) if owner else self._term(None)

    @property
    def members(self) -> list[Term]:
        """What its `symbol` declares, without what it inherits."""
        symbol = self.symbol
        if symbol is None:
            return []
        resolver, module = symbol.unit.resolver, symbol.unit.module
        return [
            Term.of(member)
            for name in resolver.member_names(symbol)
            for member in resolver.declared(module, symbol.declaration.id, name)
        ]

    @property
    def parameters(self) -> list[Parameter]:
        """Those of the function that it declares, without its receiver."""
        symbol = self.place.symbol
        if symbol is None:
            return []
        unit = symbol.unit
        return (_parameters(unit.resolver, unit) or {}).get(symbol.declaration.id, [])

    @property
    def result(self) -> Term:
        """What the function or the lambda that it leads to returns, whatever it is passed."""
        function = tracing.function_of(self.place)
        return self._term(function and tracing.returned(function[1]))

    def annotations(self, *patterns: str) -> list[Site]:
        """The annotations of a declaration and its parameters that fit a pattern, or all."""
        symbol = self.place.symbol or self.symbol
        if symbol is None or not symbol.declaration.annotations:
            return []
        return [site for site in annotations_of(symbol) if not patterns or site.invokes(*patterns)]

    def annotation(self, *patterns: str) -> Term:
        """The first of those that is on the declaration itself, or none."""
        own = [site for site in self.annotations(*patterns) if not site.parameter_name]
        return own[0] if own else self._term(None)

    def invokes(self, *patterns: str) -> bool:
        """Whether its callee fits a pattern. An annotation with no arguments is its own callee."""
        return (self.callee or self).matches(*patterns)

    def _call(self) -> Place | None:
        if self.place.op in CALLS:
            return self.place
        return next((place for place in trail(self.place) if place.op in CALLS), None)

    def _term(self, place: Place | None) -> Term:
        return Term(place or Place(self.place.unit, UNKNOWN))


class Parameter(NamedTuple):
    name: str
    type: Term  # the class or the alias that is written for it
    default: Term


@remembered
def _parameters(resolver: Resolver, unit: Unit) -> dict[str, list[Parameter]]:
    found: dict[str, list[Parameter]] = {}
    for op, text, operands in unit.facts.expressions:
        if op == Op.ARGUMENT:
            function, _, name = text.split("\n")
            type_op, _, named = unit.expressions[operands[0]]
            written = Term(Place(unit, named[0] if type_op == Op.INSTANCE else UNKNOWN))
            default = Term(Place(unit, operands[1]))
            found.setdefault(function, []).append(Parameter(name, written, default))
    return found


class Site(Term):
    """A call, an annotation or a declaration that a rule is given, with where it stands."""

    __slots__ = ("column", "line", "parameter_name", "source", "target")

    def __init__(
        self, place: Place, source: str, line: int, target: Term | None = None, parameter: str = ""
    ) -> None:
        self.place = place
        self.source = source  # the ID of the symbol that it belongs to
        self.line = line
        self.column = 0  # of a call's name
        self.target = target or self._term(None)  # the declaration that an annotation is on
        self.parameter_name = parameter  # set if that annotation is on one of its parameters

    def link(self, target: Term, kind: EdgeKind = EdgeKind.CALLS) -> Link:
        """An edge from here, if the target is ours. Its evidence is the framework's name."""
        return Link(kind, self.source, target.id, (self.line,), "")


_FOLLOWED = HOLDER_KINDS | {Kind.ALIAS}


def annotations_of(symbol: Symbol | None) -> Iterator[Site]:
    if symbol is not None:
        for mark in symbol.declaration.annotations:
            place = Place(symbol.unit, mark.expression)
            yield Site(place, symbol.id, mark.line, Term.of(symbol), mark.parameter)


def _is_made(place: Place) -> bool:
    return place.op in CALLS or place.op in (Op.LIST, Op.CONCAT, Op.OBJECT, Op.ARGUMENT)


@remembered
def _shape(resolver: Resolver, unit: Unit, ref: Ref) -> int:
    """A checksum of an expression that does not depend on where it stands in its table."""
    op, text, operands = unit.expressions[ref]
    if op == Op.LAMBDA:
        return crc32(text.encode())
    shapes = [_shape(resolver, unit, operand) for operand in operands]
    return crc32(f"{op} {text} {shapes}".encode())


@remembered
def _texts(resolver: Resolver, start: Place) -> tuple[str, ...]:
    found: list[str] = []
    for place in trail(start):
        if isinstance(place.given, str):
            found.append(place.given)
        elif place.op == Op.STRING:
            found.append(place.expression[1])
        elif place.op == Op.CONCAT:
            first, *rest = map(place.at, place.expression[2][1:])
            found += _joined([Term(first).texts, *map(_later_part, rest)])
    return tuple(dict.fromkeys(found))[:MAX_TEXTS]


def _later_part(part: Place) -> tuple[str, ...]:
    """In `/items/${id ?? ""}`, the empty default says less than that the part is not known."""
    texts = Term(part).texts
    is_default = texts == ("",) and any(place.op == Op.EITHER for place in trail(part))
    return () if is_default else texts


def _joined(parts: list[tuple[str, ...]]) -> list[str]:
    """Each choice of parts. Once there are too many, a further part with choices is a hole."""
    if not any(parts):
        return []
    choices, count = [], 1
    for texts in parts:
        if not texts or count * len(texts) > MAX_TEXTS:
            texts = (HOLE,)
        choices.append(texts)
        count *= len(texts)
    return ["".join(choice) for choice in product(*choices)]
