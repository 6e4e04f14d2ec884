"""What an expression evaluates to. None stands for a value that is unknown.

No kind of value has subclasses. So the evaluator asks `type(value) is Entity`, which takes a fifth
of the time that `isinstance` needs to say no to a struct.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias, final

from msgspec import Struct

from contextshrinker.core.facts import Declaration, Expression, Extension, FileFacts, Kind, Op, Ref
from contextshrinker.core.resolve import lookups

if TYPE_CHECKING:
    from contextshrinker.core.resolve.resolver import Resolver

MAX_ALTERNATIVES = 48


class Unit:
    """A loaded file or stub, with the rules of its language.

    A rule that reads `facts` or `symbols` comes to depend on every edit of the file, which is
    safe and coarse. The resolver's questions depend only on what they give. They read `file` and
    `by_id`, which record nothing and so are not for plugins.
    """

    # With a dictionary for the cached properties alone, the rest are read at full speed.
    __slots__ = (
        "__dict__",
        "by_id",
        "expressions",
        "file",
        "is_builtin",
        "is_test",
        "library",
        "module",
        "path",
        "resolver",
    )

    def __init__(
        self,
        facts: FileFacts,
        resolver: Resolver,
        *,
        is_builtin: bool = False,
        library: str | None = None,
    ) -> None:
        self.file = facts
        self.resolver = resolver
        self.path = facts.path
        self.module = facts.module
        self.expressions: Sequence[Expression] = _Unread(self)
        self.is_test = facts.is_test
        self.is_builtin = is_builtin  # a stub, to which no edge leads
        self.library = library  # the module that a framework's stub describes
        self.by_id = {declared.id: Symbol(self, declared) for declared in facts.declarations}

    @contextmanager
    def being_linked(self) -> Iterator[None]:
        """Hold the expressions meanwhile, and afterwards only if another file has needed them."""
        before, self.expressions = self.expressions, list(self.expressions)
        yield
        self.expressions = before

    @property
    def facts(self) -> FileFacts:
        self.resolver.memo.record(lookups.of_file(self.path))
        return self.file

    @property
    def symbols(self) -> Mapping[str, Symbol]:
        self.resolver.memo.record(lookups.of_file(self.path))
        return self.by_id

    @cached_property
    def type_variables(self) -> dict[str, tuple[Ref, ...]]:
        """The bound and default of each type variable."""
        return {text: limits for op, text, limits in self.expressions if op == Op.TYPE_VARIABLE}

    @cached_property
    def by_label(self) -> dict[str, list[str]]:
        """The ids of the declarations that bear each label."""
        found: dict[str, list[str]] = {}
        for declaration in self.file.declarations:
            for label in dict.fromkeys(declaration.labels):
                found.setdefault(label, []).append(declaration.id)
        return found

    @cached_property
    def members(self) -> dict[str, set[str]]:
        """The names of its declarations, by the id of their owner."""
        found: dict[str, set[str]] = {}
        for declaration in self.file.declarations:
            found.setdefault(declaration.owner, set()).add(declaration.name)
        return found

    @cached_property
    def calls_by_function(self) -> dict[str, list[Ref]]:
        return self.file.calls_by_function()

    @cached_property
    def extensions(self) -> dict[str, list[Extension]]:
        """The file's extensions, by each label that finds them."""
        found: dict[str, list[Extension]] = {}
        for extension in self.file.extensions:
            for label in dict.fromkeys(self.file.extension_labels(extension)):
                found.setdefault(label, []).append(extension)
        return found


class _Unread(Sequence[Expression]):
    """Stands for a unit's expressions, the bulk of its memory, until one of them is asked for."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit

    def __getitem__(self, ref: Any) -> Any:
        return self._read()[ref]

    def __iter__(self) -> Iterator[Expression]:
        return iter(self._read())

    def __len__(self) -> int:
        return len(self._read())

    def _read(self) -> Sequence[Expression]:
        if self._unit.expressions is self:
            self._unit.expressions = list(self._unit.file.expressions)
        return self._unit.expressions


@final
class Symbol:
    """A declaration in its file."""

    __slots__ = ("declaration", "id", "kind", "name", "unit")

    def __init__(self, unit: Unit, declaration: Declaration) -> None:
        self.unit = unit
        self.declaration = declaration
        self.name = declaration.name
        self.kind: Kind = declaration.kind
        self.id = f"{unit.path}::{declaration.id}"

    def __repr__(self) -> str:
        return self.id


class _Value(Struct, frozen=True, cache_hash=True):
    pass


class _Nested(_Value, frozen=True):
    """A value that can hold other values, to any depth.

    Shared parts would make a full comparison take exponential time. So two are taken to be equal
    if their 64-bit hashes are, and each level computes its hash once.
    """

    __hash__ = _Value.__hash__

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and hash(other) == hash(self)


@final
class Entity(_Value, frozen=True):
    """The declarations that a name stands for. `Resolver.settle` gives a variable's content."""

    symbols: tuple[Symbol, ...]
    bindings: Bindings = ()


@final
class Instance(_Value, frozen=True):
    symbol: Symbol
    arguments: tuple[Value, ...] = ()


@final
class Module(_Value, frozen=True):
    key: str


class Distance(IntEnum):
    """How far an external value is from the import that brought it in."""

    NAME = 0  # what an import names: a module, or in some languages a class
    VALUE = 1  # a member of that, or an instance of an external type
    OPAQUE = 2  # a member of such a value, whose type is anybody's guess


@final
class External(_Value, frozen=True):
    """Something outside the repository, with the type arguments that were written for it."""

    name: str
    arguments: tuple[Value, ...] = ()
    distance: Distance = Distance.NAME


@final
class Signature(_Nested, frozen=True):
    """A function, a lambda or a function type, whose parts are evaluated when asked for."""

    unit: Unit
    ref: Ref
    bindings: Bindings = ()
    symbol: Symbol | None = None

    @property
    def arities(self) -> str:
        return self.unit.expressions[self.ref][1]


@final
class Record(_Nested, frozen=True):
    """An object literal or a structural type, whose members are evaluated when asked for."""

    unit: Unit
    ref: Ref
    bindings: Bindings = ()

    @property
    def members(self) -> Mapping[str, Ref]:
        return _members(*self.unit.expressions[self.ref][1:])


@lru_cache(1 << 12)
def _members(names: str, refs: tuple[Ref, ...]) -> Mapping[str, Ref]:
    return dict(zip(names.split("\n"), refs, strict=False))


@final
class Variable(_Value, frozen=True):
    """A type variable that nothing has bound."""

    unit: Unit
    name: str


@final
class ClassOf(_Value, frozen=True):
    variable: Variable


@final
class Super(_Value, frozen=True):
    instance: Instance


@final
class Free(_Value, frozen=True):
    """A function's own type variable, by its position, while overloads are compared."""

    index: int
    bound: Value


@final
class Tiers(_Nested, frozen=True):
    """What a callee may name, in the order in which `NominalResolver` tries."""

    items: tuple[Value, ...]


@final
class Literal(_Value, frozen=True):
    text: str


@final
class Tuple(_Nested, frozen=True):
    items: tuple[Value, ...]


@final
class Union(_Nested, frozen=True):
    items: tuple[Value, ...]


@final
class Intersection(_Nested, frozen=True):
    items: tuple[Value, ...]


Value: TypeAlias = _Value | None
Bindings: TypeAlias = tuple[tuple[Variable | Symbol, Value], ...]
"""What each type variable stands for, and the receiver inside each class."""

NULL = External("null")
OUTSIDE = External("?", (), Distance.VALUE)
"""A value of which it is only known that its type is not ours."""


def either(values: Iterable[Value]) -> Value:
    """One of several values. Null is dropped: nothing is called on it."""
    items: dict[Value, None] = {}
    for value in values:
        if type(value) is Union:
            items |= dict.fromkeys(value.items)
        else:
            items[value] = None
    if len(items) > 1:
        items.pop(NULL, None)
    if len(items) == 1:
        return next(iter(items))
    return Union(tuple(items)) if 0 < len(items) <= MAX_ALTERNATIVES else None


def both(values: Iterable[Value]) -> Value:
    items = dict.fromkeys([item for value in values for item in parts(value)])
    if len(items) == 1:
        return next(iter(items))
    return Intersection(tuple(items)) if 0 < len(items) <= MAX_ALTERNATIVES else None


def alternatives(value: Value) -> tuple[Value, ...]:
    return value.items if type(value) is Union else (value,)


def parts(value: Value) -> tuple[Value, ...]:
    return value.items if type(value) is Intersection else (value,)


def is_builtin(value: Value, *names: str) -> bool:
    """Whether the value is an instance of one of these types from the language's stubs."""
    if type(value) is not Instance or value.symbol.name not in names:
        return False
    return value.symbol.unit.is_builtin and value.symbol.unit.library is None


def is_open(value: Value) -> bool:
    """Whether a type variable shows in the value."""
    if type(value) is Instance or type(value) is External:
        return any(map(is_open, value.arguments))
    if type(value) is Union or type(value) is Tuple or type(value) is Intersection:
        return any(map(is_open, value.items))
    return type(value) in (Variable, ClassOf)
