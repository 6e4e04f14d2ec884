"""The functions that a file puts in fields, so that a call of the field dispatches to them.

    Server{handle: h.run}                     `run` stands in for `Server.handle`
    New(h.run)                                the same, if `New` puts its parameter in that field
    function open(): Store { return files }   each function in `files` stands in for one of `Store`

Each gives an `overrides` edge. Its evidence is `assigned`, unless the two ends are bound to have
one name. Tests give none, since what they assign is not what the application runs.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from contextshrinker.core.facts import KEPT_IN, Kind, Op, Ref, plain
from contextshrinker.core.links import ASSIGNED, STATIC, EdgeKind, Link
from contextshrinker.core.resolve.frame import Frame
from contextshrinker.core.resolve.memo import TooComplexError, remembered
from contextshrinker.core.resolve.resolver import Resolver
from contextshrinker.core.resolve.values import (
    Entity,
    Instance,
    Intersection,
    Record,
    Symbol,
    Value,
    alternatives,
)

_FUNCTIONS = (Kind.FUNCTION, Kind.METHOD)
_HOLDERS = (Kind.FIELD, Kind.VARIABLE, Kind.METHOD)
_CALLABLE = (*_HOLDERS, Kind.FUNCTION)
_NAMES = frozenset({Op.NAME, Op.MEMBER, Op.DECLARED})
_PASSED = _NAMES | {Op.LAMBDA, Op.CALL, Op.NEW, Op.OBJECT, Op.AWAIT}


class _Method(NamedTuple):
    id: str
    evidence: str


class _Parameter(NamedTuple):
    position: int
    kept: Value  # the fields that it is put in
    shape: Value  # its type, if an object can have that without saying so


def assigned_functions(frame: Frame) -> list[Link]:
    """The source of a link may be the key of a lambda, which is yet to be made a symbol."""
    facts, finder = frame.unit.file, _Finder(frame)
    if facts.is_test or not frame.resolver.follows_assigned_functions:
        return []
    for holder, value in facts.assignments:
        with suppress(TooComplexError, RecursionError):
            finder.assignment(holder, value)
    for site in facts.calls:
        with suppress(TooComplexError, RecursionError):
            finder.call(site.expression)
    return [
        Link(EdgeKind.OVERRIDES, source, target, (), evidence)
        for (source, target), evidence in finder.edges.items()
    ]


class _Finder:
    def __init__(self, frame: Frame) -> None:
        self.edges: dict[tuple[str, str], str] = {}
        self._frame = frame
        self._unit = frame.unit
        self._resolver = frame.resolver

    def assignment(self, holder: Ref, value: Ref) -> None:
        """The value goes first, as it is mostly neither a function nor has any."""
        op, name, _ = self._unit.expressions[holder]
        if op in (Op.MEMBER, Op.NAME) and (functions := self._functions(value)):
            self._add(functions, self._frame.lookup(holder), name, ASSIGNED)
        elif methods := self._methods(value):
            self._conform(methods, self._frame.value(holder))

    def call(self, ref: Ref) -> None:
        """The callee goes first, as few keep an argument or take one by its shape."""
        expressions = self._unit.expressions
        operands = expressions[ref][2]
        named = self._frame.lookup(operands[0]) if len(operands) > 1 else None
        if type(named) is not Entity or named.symbols[0].unit.is_builtin:
            return
        if not (parameters := _parameters(self._resolver, named.symbols)):
            return
        # After a spread, an argument's position is not known.
        arguments = list(takewhile(lambda given: expressions[given][0] != Op.SPREAD, operands[1:]))
        for index, kept, shape in parameters:
            if index >= len(arguments) or expressions[arguments[index]][0] not in _PASSED:
                continue
            if kept:
                self._add(self._functions(arguments[index]), kept, "", ASSIGNED)
            if shape:
                self._conform(self._methods(arguments[index]), shape)

    def _functions(self, ref: Ref) -> list[str]:
        """The IDs of what runs when a value is called."""
        op, text, operands = self._unit.expressions[ref]
        if op == Op.LAMBDA:
            return [f"{self._unit.path}::{text}"]
        if op == Op.EITHER:
            return [id for option in operands for id in self._functions(option)]
        if op == Op.GIVEN:
            return self._functions(operands[1])
        if op in _NAMES:
            return [symbol.id for symbol in self._callable(self._frame.lookup(ref))]
        if op == Op.CALL and self._is_function(self._frame.value(ref)):
            # A closure's calls belong to the function that makes it, which may wrap another.
            makers = filter(_returns_lambda, self._callable(self._frame.lookup(operands[0])))
            wrapped = [id for argument in operands[1:] for id in self._functions(argument)]
            return [*(maker.id for maker in makers), *wrapped]
        return []

    def _callable(self, named: Value) -> Iterator[Symbol]:
        for option in alternatives(named):
            if type(option) is not Entity or (symbol := option.symbols[0]).unit.is_builtin:
                continue
            if self._is_function(self._resolver.settle(option)) and symbol.kind in _CALLABLE:
                yield symbol

    def _is_function(self, value: Value) -> bool:
        if type(value) is Entity:  # and not a class
            return value.symbols[0].kind in _FUNCTIONS
        return value is not None and bool(self._resolver.signatures(value))

    def _methods(self, ref: Ref) -> dict[str, _Method]:
        """The functions in an object that does not say which types it has."""
        expressions = self._unit.expressions
        if not self._resolver.is_dynamic or expressions[plain(expressions, ref)][0] == Op.INSTANCE:
            return {}
        value = self._frame.value(ref)
        methods: dict[str, _Method] = {}
        for part in value.items if type(value) is Intersection else alternatives(value):
            for name in self._names(part):
                for method in self._callable(self._resolver.find_member(part, name)):
                    is_own = _is_declared_in(part, name, method)
                    methods.setdefault(name, _Method(method.id, STATIC if is_own else ASSIGNED))
        return methods

    def _names(self, value: Value) -> list[str]:
        if type(value) is Record and not value.unit.is_builtin:
            members = value.members.items()
            return [name for name, ref in members if value.unit.expressions[ref][0] in _NAMES]
        if type(value) is Instance and value.symbol.kind is Kind.CLASS:
            is_ours = not (value.symbol.unit.is_builtin or value.symbol.declaration.bases)
            return self._resolver.member_names(value.symbol) if is_ours else []
        return []

    def _conform(self, methods: dict[str, _Method], wanted: Value) -> None:
        for option in alternatives(wanted):
            if _is_shape(option):
                for name, method in methods.items():
                    holder = self._resolver.find_member(option, name)
                    self._add([method.id], holder, name, method.evidence)

    def _add(self, functions: list[str], holder: Value, name: str, evidence: str) -> None:
        """A member of an object may only name a function of another name, which is no holder."""
        for option in alternatives(holder):
            if type(option) is not Entity or (target := option.symbols[0]).unit.is_builtin:
                continue
            if target.kind in _HOLDERS and name in ("", target.name):
                for id in functions:
                    if id != target.id:
                        self.edges.setdefault((id, target.id), evidence)


@remembered
def _parameters(resolver: Resolver, callees: tuple[Symbol, ...]) -> list[_Parameter]:
    """Those of a function or a class that are kept in a field, or that have an interface's type."""
    callee: Entity | None = Entity(callees)
    if callees[0].kind is Kind.CLASS:
        callee = resolver.constructors(Entity(callees))
    found = []
    for signature in resolver.signatures(callee):
        if (function := signature.symbol) is None:
            continue
        for index in range(len(signature.arities)):
            note = resolver.noted(function.unit, f"{KEPT_IN}{function.declaration.id}\n{index}")
            kept = resolver.evaluate(function.unit, note, ()) if note else None
            written = resolver.parameter(signature, index) if resolver.is_dynamic else None
            shape = written if any(map(_is_shape, alternatives(written))) else None
            if kept or shape:
                found.append(_Parameter(index, kept, shape))
    return found


def _returns_lambda(function: Symbol) -> bool:
    expressions = function.unit.expressions
    op, _, operands = expressions[function.declaration.type]
    pending = list(operands[:1]) if op == Op.FUNCTION else []
    while pending:
        op, _, operands = expressions[pending.pop()]
        if op == Op.LAMBDA:
            return True
        if op in (Op.GIVEN, Op.EITHER):
            pending += operands
    return False


def _is_shape(value: Value) -> bool:
    if type(value) is Instance:
        return value.symbol.kind is Kind.INTERFACE and not value.symbol.unit.is_builtin
    return type(value) in (Record, Intersection)


def _is_declared_in(owner: Value, name: str, method: Symbol) -> bool:
    if type(owner) is not Record:
        return True
    return (
        method.kind is Kind.METHOD and owner.unit.expressions[owner.members[name]][0] == Op.DECLARED
    )
