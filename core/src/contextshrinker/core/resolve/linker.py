"""Turns one file's uses into links, and notes what stays unknown.

Each use ends in one of three ways. It reaches declarations of ours, and gives edges. It is known to
be external, and gives nothing. Or it is unknown, and is kept by its name.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from msgspec import Struct

from contextshrinker.core.facts import (
    CALLABLE_KINDS,
    TYPE_KINDS,
    Kind,
    Op,
    Ref,
    Role,
    Trait,
    Use,
    plain,
    unmarked,
)
from contextshrinker.core.links import (
    STATIC,
    SUPER,
    EdgeKind,
    Link,
    Naming,
    Needs,
    Route,
    Unresolved,
    edge_kind,
)
from contextshrinker.core.resolve import targets
from contextshrinker.core.resolve.frame import Call, Frame
from contextshrinker.core.resolve.memo import TooComplexError
from contextshrinker.core.resolve.targets import Targets
from contextshrinker.core.resolve.values import (
    NULL,
    Entity,
    External,
    Instance,
    Module,
    Symbol,
    Union,
    Unit,
    Value,
    alternatives,
)

# Reading a member of an enum is slow enough to show in the loops below.
_CALLS, _REFERENCES, _PROPERTY, _FIELD = (
    EdgeKind.CALLS,
    EdgeKind.REFERENCES,
    Kind.PROPERTY,
    Kind.FIELD,
)
_CALL, _IMPORT, _ROUTE = Role.CALL, Role.IMPORT, Role.ROUTE
_INVOCATIONS = frozenset({Op.CALL, Op.NEW})
_AROUND_CALLEES = frozenset({Op.CALL, Op.CUSTOM, Op.APPLY})
_DISPATCHED = frozenset({Kind.METHOD, Kind.PROPERTY})
_IMPORT_EVIDENCE = {Role.IMPORT: STATIC, Role.LATE_IMPORT: "late", Role.TYPE_IMPORT: "type-only"}
_IMPORT_STRENGTH = {role: rank for rank, role in enumerate(_IMPORT_EVIDENCE)}


class _Callee(Struct):
    """What all the calls of one expression have in common."""

    called: Targets
    read: Targets  # the fields that are only read on the way
    evidence: str = STATIC
    receiver: str = ""


class FileLinker:
    """Links one file. `uses` are the file's own, unless some have been given to other symbols."""

    def __init__(self, frame: Frame, uses: list[Use]) -> None:
        unit = frame.unit
        self.unresolved: list[Unresolved] = []
        self.namings: set[Naming] = set()
        self.routes: list[Route] = []
        self._unit = unit
        self._uses = uses
        self._resolver = unit.resolver
        self._frame = frame
        self._edges: dict[tuple[EdgeKind, str, Symbol, str, str], list[int]] = {}
        self._imports: list[tuple[Module, Use]] = []
        self._callees: dict[Ref, _Callee] = {}

    def links(self) -> list[Link]:
        handlers = dict.fromkeys(_IMPORT_EVIDENCE, self._import) | {
            Role.CALL: self._call,
            Role.READ: self._read,
            Role.WRITE: self._read,
            Role.BASE: self._base,
            Role.ROUTE: self._route,
            Role.MENTION: self._mention,
        }
        for use in self._uses:
            try:
                handlers[use.role](use)
            except (TooComplexError, RecursionError):
                self._unknown(use)
        return [*self._use_links(), *self._import_links(), *self._inheritance_links()]

    def needs(self) -> Needs:
        used = {unit.module for unit in self._used_units}
        imported = {module.key for module, _ in self._imports}
        return Needs(self._unit.module, tuple(sorted(used | imported)))

    # One use

    def _call(self, use: Use) -> None:
        callee = self._callees.get(use.expression)
        if callee is None:
            callee = self._callees[use.expression] = _Callee(*self._reached(use.expression))
            if callee.called:
                self._note_receiver(callee, use.expression)
        if callee.called:
            self._add(_CALLS, use, callee.called, callee.evidence, callee.receiver)
        if callee.read:
            self._add(_REFERENCES, use, callee.read)

    def _note_receiver(self, callee: _Callee, ref: Ref) -> None:
        """What a method is called on limits the overrides that the call can reach."""
        expressions = self._unit.expressions
        op, _, operands = expressions[ref]
        while op in _AROUND_CALLEES and operands:
            op, _, operands = expressions[operands[0]]
            if op == Op.CALL:
                return
        if op != Op.MEMBER:
            return
        if expressions[operands[0]][0] == Op.SUPER:
            callee.evidence = SUPER
            return
        method, receiver = callee.called[0], self._frame.value(operands[0])
        if type(receiver) is Entity and receiver.symbols[0].kind is Kind.CLASS:
            receiver = Instance(receiver.symbols[0])
        if method and method.kind in _DISPATCHED and type(receiver) is Instance:
            heir = receiver.symbol
            is_owner = heir.unit is method.unit and heir.declaration.id == method.declaration.owner
            if heir.declaration.bases and not (is_owner or heir.unit.is_builtin):
                callee.receiver = heir.id

    def _reached(self, ref: Ref) -> tuple[Targets, Targets]:
        """What a call runs, and the fields that it only reads on the way."""
        op, name, operands = self._unit.expressions[ref]
        if op in _INVOCATIONS:  # the arguments choose among overloads
            call = Call(self._frame, operands, op == Op.NEW)
            reached = self._resolver.called(self._frame.lookup(operands[0]), call)
        else:
            reached = self._resolver.called(self._frame.lookup(ref), None)
        if op == Op.EITHER and len(operands) > 1:
            options = alternatives(self._frame.value(ref))
            if not all(type(option) is Entity for option in options):
                return (), ()  # `(given or default)()` proves no call, and both were read
        passed = [target for target in reached if target and target.kind is _FIELD]
        # A field is the callee only if it is called by name, and what it holds is not known.
        if passed and len(passed) == len(reached) and passed[0].name == name:
            is_known = self._resolver.is_alias(passed[0]) and _is_library(self._frame.value(ref))
            return ((), passed) if is_known else (reached, ())
        if len(reached) > 1 and self._resolver.has_re_exports:
            passed += self._re_exports(reached)
        if not passed:
            return reached, ()
        return [target for target in reached if target not in passed], passed

    def _re_exports(self, reached: Targets) -> list[Symbol]:
        """The variables that only hand on a function of their name, as `const { run } = tasks`."""
        symbols = list(filter(None, reached))
        functions = {symbol.name for symbol in symbols if symbol.kind in CALLABLE_KINDS}
        return [
            symbol
            for symbol in symbols
            if symbol.kind is Kind.VARIABLE
            and symbol.name in functions
            and self._resolver.is_alias(symbol)
        ]

    def _read(self, use: Use) -> None:
        named = self._frame.lookup(use.expression)
        for value in named.items if type(named) is Union else (named,):
            if value is None:
                self._unknown(use)
            elif type(value) is not Entity:
                continue
            elif value.symbols[0].kind is _PROPERTY:
                self._run_accessor(use, value.symbols)
            elif self._unit.by_id.get(use.source) in value.symbols:
                self._name(value.symbols, use.line)
            else:
                self._add(_REFERENCES, use, value.symbols)

    def _run_accessor(self, use: Use, accessors: tuple[Symbol, ...]) -> None:
        """A read runs a property's getter, and a write its setter, from the nearest function."""
        is_write = use.role == Role.WRITE
        fitting = [a for a in accessors if (Trait.SETTER in a.declaration.traits) == is_write]
        accessor = (fitting or accessors)[0]
        source, symbols = use.source, self._unit.by_id
        while source in symbols and symbols[source].kind not in CALLABLE_KINDS:
            source = symbols[source].declaration.owner
        if source not in symbols and source != use.source:
            source = ""
        call = Use(use.role, source, use.expression, use.line, use.column)
        callee = _Callee([accessor], ())
        self._note_receiver(callee, use.expression)
        kind = edge_kind(use.role, accessor.kind)
        self._add(kind, call, callee.called, callee.evidence, callee.receiver)

    def _mention(self, use: Use) -> None:
        for value in alternatives(self._frame.lookup(use.expression)):
            if value is None:
                self._unknown(use)
            elif type(value) is Entity:
                self._name(value.symbols, use.line)

    def _base(self, use: Use) -> None:
        child = self._unit.by_id[use.source]
        for parent in self._resolver.parents(self._frame.lookup(use.expression)):
            if parent is None:
                self._unknown(use)
            elif parent is not child:
                self._add(edge_kind(use.role, parent.kind, child.kind), use, [parent])

    def _route(self, use: Use) -> None:
        named, handler = self._frame.lookup(use.expression), self._frame.value(use.expression)
        if type(handler) is Entity or self._resolver.signatures(handler):
            symbols = named.symbols if type(named) is Entity else ()
            ours = [symbol.id for symbol in symbols if not symbol.unit.is_builtin]
            self.routes.append(Route(ours[0] if ours else self._id(use.source), use.text, use.line))

    def _import(self, use: Use) -> None:
        """Note the module behind an import: the thing imported, or else what it came from."""
        self._mention(use)
        ref = use.expression
        while True:
            value = self._frame.lookup(ref)
            op, _, operands = self._unit.expressions[ref]
            if type(value) is Module:
                self._imports.append((value, use))
            elif op == Op.MEMBER:
                ref = operands[0]
                continue
            elif type(value) is Entity and not value.symbols[0].unit.is_builtin:
                self._imports.append((Module(value.symbols[0].unit.path), use))
            return

    # Outcomes

    def _id(self, source: str) -> str:
        return f"{self._unit.path}::{source}" if source else self._unit.path

    def _add(
        self, kind: EdgeKind, use: Use, reached: Targets, evidence: str = STATIC, receiver: str = ""
    ) -> None:
        for target in reached:
            if target is not None and not target.unit.is_builtin:
                edge = kind, use.source, target, evidence, receiver
                self._edges.setdefault(edge, []).append(use.line)
        if None in reached:
            self._unknown(use)

    def _name(self, symbols: tuple[Symbol, ...], line: int) -> None:
        for symbol in symbols:
            if not symbol.unit.is_builtin:
                self.namings.add(Naming(symbol.id, line))

    def _unknown(self, use: Use) -> None:
        expressions = self._unit.expressions
        op, name, operands = expressions[plain(expressions, use.expression)]
        if op in _INVOCATIONS and operands:
            op, name, operands = expressions[plain(expressions, operands[0])]
        while op in (Op.CUSTOM, Op.APPLY) and operands:  # the language looks the name up itself
            op, name, operands = expressions[plain(expressions, operands[0])]
        if (op == Op.MEMBER or op == Op.NAME) and use.role is not _ROUTE:
            role = _IMPORT if use.role in _IMPORT_EVIDENCE else use.role
            if op == Op.NAME:  # after `import { a as b }`, a call of `b` may be one of `a`
                imported, original, _ = expressions[self._unit.file.imports.get(name, 0)]
                name = original if imported == Op.MEMBER and original != "default" else name
            count = self._count(use) if role is _CALL else -1
            place = self._id(use.source), unmarked(name), use.line, use.column
            self.unresolved.append(Unresolved(role, *place, count, op == Op.MEMBER))

    @cached_property
    def _calls_at(self) -> dict[tuple[int, int], Ref]:
        return {(site.line, site.column): site.expression for site in self._unit.file.calls}

    def _count(self, use: Use) -> int:
        """How many arguments a call passes by position, or -1 if that does not tell."""
        call = self._calls_at.get((use.line, use.column))
        if call is None:
            return -1
        expressions = self._unit.expressions
        forms = [expressions[ref][0] for ref in expressions[call][2][1:]]
        named = forms.count(Op.NAMED)
        return -1 if Op.SPREAD in forms or 0 < named == len(forms) else len(forms) - named

    # Links

    @cached_property
    def _used_units(self) -> set[Unit]:
        return {target.unit for _, _, target, _, _ in self._edges}

    def _use_links(self) -> Iterator[Link]:
        """A call of something makes a reference to it from the same source a mere naming."""
        called = {(source, target) for kind, source, target, _, _ in self._edges if kind is _CALLS}
        for (kind, source, target, evidence, receiver), lines in self._edges.items():
            if kind is _REFERENCES and (source, target) in called:
                self.namings.update([Naming(target.id, line) for line in lines])
            else:
                ordered = tuple(sorted(set(lines)) if len(lines) > 1 else lines)
                yield Link(kind, self._id(source), target.id, ordered, evidence, "", receiver)

    def _import_links(self) -> Iterator[Link]:
        """An import of a module with many files leads to those that the importer uses."""
        used: dict[str, list[str]] = {}
        for unit in self._used_units:
            used.setdefault(unit.module, []).append(unit.path)
        linked = {self._unit.path}
        for module, use in sorted(self._imports, key=lambda pair: _IMPORT_STRENGTH[pair[1].role]):
            paths = sorted(used.get(module.key, ()))
            for path in paths or self._imported_files(module, use):
                if path not in linked:
                    linked.add(path)
                    evidence = _IMPORT_EVIDENCE[use.role]
                    yield Link(EdgeKind.IMPORTS, self._unit.path, path, (use.line,), evidence)

    def _imported_files(self, module: Module, use: Use) -> Sequence[str]:
        """The file that declares what is imported. Any one stands for a whole module."""
        paths = self._resolver.paths_of(module.key)
        if self._resolver.is_file(module.key):
            return paths
        imported = self._frame.lookup(use.expression)
        if isinstance(imported, Module):
            return paths[:1]
        symbols = imported.symbols if isinstance(imported, Entity) else ()
        return [symbol.unit.path for symbol in symbols[:1] if not symbol.unit.is_builtin]

    def _inheritance_links(self) -> list[Link]:
        """The edges that hold at a declaration itself: overrides, and an extension's parents."""
        links: list[Link] = []
        overrides: list[tuple[Symbol, Symbol]] = []
        extended = self._resolver.has_extensions
        for symbol in self._unit.by_id.values():
            if symbol.declaration.bases or (extended and symbol.kind in TYPE_KINDS):
                with suppress(TooComplexError, RecursionError):
                    overrides += self._overrides(symbol)
        for extension in self._unit.file.extensions:
            with suppress(TooComplexError, RecursionError):
                links += self._added_parents(extension.target, extension.bases)
                if extension.members and not extension.is_scoped:
                    holder = self._unit.by_id[extension.members]
                    overrides += targets.overrides(self._resolver, holder)
        for method, base in dict.fromkeys(overrides):
            if method is not base and not base.unit.is_builtin:
                links.append(Link(EdgeKind.OVERRIDES, method.id, base.id))
        return links

    def _overrides(self, symbol: Symbol) -> Iterator[tuple[Symbol, Symbol]]:
        if symbol.kind in TYPE_KINDS:
            yield from targets.overrides(self._resolver, symbol)
            return
        for base in map(self._frame.lookup, symbol.declaration.bases):
            for option in alternatives(base):
                if type(option) is Entity:
                    yield symbol, option.symbols[0]

    def _added_parents(self, target: Ref, bases: tuple[Ref, ...]) -> Iterator[Link]:
        child = self._extended(target)
        if child and not child.unit.is_builtin:
            for parent in map(self._frame.value, bases):
                if type(parent) is Instance and not parent.symbol.unit.is_builtin:
                    kind = edge_kind(Role.BASE, parent.symbol.kind, child.kind)
                    yield Link(kind, child.id, parent.symbol.id)

    def _extended(self, target: Ref) -> Symbol | None:
        """An alias of one instance of a generic type gets the parents, as the others do not."""
        value, (op, _, operands) = self._frame.value(target), self._unit.expressions[target]
        if type(value) is not Instance:
            return None
        named = self._frame.lookup(operands[0]) if op == Op.INSTANCE and value.arguments else None
        is_alias = type(named) is Entity and named.symbols[0].kind is Kind.ALIAS
        return named.symbols[0] if type(named) is Entity and is_alias else value.symbol


def _is_library(value: Value) -> bool:
    return type(value) is External and value != NULL
