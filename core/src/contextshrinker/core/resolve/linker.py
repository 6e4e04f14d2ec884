"""Turns one file's uses into links, and notes what stays unknown."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial

from contextshrinker.core.extract import extract
from contextshrinker.core.extract.pipeline import MAX_FRAMES
from contextshrinker.core.facts import (
    CALLABLE_KINDS,
    TYPE_KINDS,
    FileFacts,
    Kind,
    Op,
    Ref,
    Role,
    Use,
)
from contextshrinker.core.language import Language
from contextshrinker.core.links import (
    STATIC,
    SUPER,
    EdgeKind,
    FileLinks,
    Link,
    Needs,
    Route,
    Unresolved,
)
from contextshrinker.core.registry import Registry
from contextshrinker.core.resolve import lookups
from contextshrinker.core.resolve.catalog import BUILTINS
from contextshrinker.core.resolve.frame import Call, Frame
from contextshrinker.core.resolve.memo import TooComplexError
from contextshrinker.core.resolve.resolver import Resolver, Targets
from contextshrinker.core.resolve.values import Entity, Module, Symbol, Union, Unit, alternatives
from contextshrinker.core.text import decode

# Reading a member of an enum is slow enough to show in the loops below.
_CALLS, _REFERENCES, _PROPERTY = EdgeKind.CALLS, EdgeKind.REFERENCES, Kind.PROPERTY
_IMPORT_EVIDENCE = {Role.IMPORT: STATIC, Role.LATE_IMPORT: "late", Role.TYPE_IMPORT: "type-only"}


class Linker:
    """Links files against one state of the workspace. `files` maps each path to its labels."""

    def __init__(
        self,
        registry: Registry,
        files: Mapping[str, tuple[str, Sequence[str]]],
        load: Callable[[str], FileFacts],
    ) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_FRAMES))
        self._registry = registry
        self._files = files
        self._load = load
        self._resolvers: dict[str, Resolver] = {}

    def link(self, path: str) -> FileLinks:
        language = self._registry.languages[self._load(path).language]
        resolver = self._resolver(language)
        file = _File(resolver, resolver.unit(path))
        links = file.links()
        resolver.memo.steps = 0
        with suppress(TooComplexError):
            hook = self._registry.hook("resolve_edges", language)
            links += hook(file=file.unit.facts, resolver=resolver) or ()
        links = list({(each.kind, each.source, each.target): each for each in links}.values())
        made = lookups.pack(resolver.memo.take_lookups())
        return FileLinks(links, file.unresolved, file.routes, made, file.needs())

    def _resolver(self, language: Language) -> Resolver:
        if language.name not in self._resolvers:
            files = {
                p: labels for p, (name, labels) in self._files.items() if name == language.name
            }
            builtins = partial(_builtins, self._registry, language)
            self._resolvers[language.name] = (language.resolver or Resolver)(
                files, self._load, builtins
            )
        return self._resolvers[language.name]


@cache
def _builtins(registry: Registry, language: Language) -> FileFacts:
    if language.builtins is None:
        return FileFacts(BUILTINS, language.name, BUILTINS)
    facts = extract(registry, language.builtins.stem, decode(language.builtins.read_bytes()))
    facts.path = facts.module = BUILTINS
    return facts


class _File:
    def __init__(self, resolver: Resolver, unit: Unit) -> None:
        self.resolver = resolver
        self.unit = unit
        self.unresolved: list[Unresolved] = []
        self.routes: list[Route] = []
        self._frame = Frame(resolver, unit)
        self._edges: dict[tuple[EdgeKind, str, Symbol], list[int]] = {}
        self._through_super: set[tuple[str, Symbol | None]] = set()
        self._imports: list[tuple[Module, Use]] = []
        self._called: dict[Ref, tuple[Targets, Targets]] = {}

    def links(self) -> list[Link]:
        handlers = {
            Role.CALL: self._call,
            Role.READ: self._read,
            Role.WRITE: self._read,
            Role.BASE: self._base,
            Role.ROUTE: self._route,
        }
        memo = self.resolver.memo
        for use in self.unit.facts.uses:
            memo.steps = 0
            try:
                handlers.get(use.role, self._import)(use)
            except (TooComplexError, RecursionError):
                self._unknown(use)
        return self._links() + self._import_links() + self._override_links()

    def needs(self) -> Needs:
        used = {target.unit.facts.module for _, _, target in self._edges}
        imported = {module.key for module, _ in self._imports}
        return Needs(self.unit.facts.module, tuple(sorted(used | imported)))

    def _links(self) -> list[Link]:
        links, symbols, path = [], self.unit.symbols, self.unit.path
        for (kind, source, target), lines in self._edges.items():
            if kind is _REFERENCES and (_CALLS, source, target) in self._edges:
                continue
            evidence = SUPER if (source, target) in self._through_super else STATIC
            ordered = tuple(sorted(set(lines)) if len(lines) > 1 else lines)
            links.append(
                Link(kind, symbols[source].id if source else path, target.id, ordered, evidence)
            )
        return links

    def _id(self, source: str) -> str:
        return f"{self.unit.path}::{source}" if source else self.unit.path

    def _add(self, kind: EdgeKind, use: Use, targets: Targets) -> None:
        for target in targets:
            if target is not None and not target.unit.is_builtin:
                self._edges.setdefault((kind, use.source, target), []).append(use.line)
        if None in targets:
            self._unknown(use)

    def _unknown(self, use: Use) -> None:
        op, name, operands = self.unit.expressions[use.expression]
        if op in (Op.CALL, Op.NEW, Op.CUSTOM) and operands:
            op, name, operands = self.unit.expressions[operands[0]]
        is_named = op == Op.MEMBER or (op == Op.NAME and use.role != Role.READ)
        if is_named and use.role in (Role.CALL, Role.READ, Role.BASE):
            name = name.removesuffix("()")
            self.unresolved.append(
                Unresolved(use.role, self._id(use.source), name, use.line, use.column)
            )

    def _call(self, use: Use) -> None:
        if use.expression not in self._called:
            self._called[use.expression] = self._reached(use.expression)
        called, read = self._called[use.expression]
        if called and self._is_on_super(use.expression):
            self._through_super |= {(use.source, each) for each in called}
        self._add(_CALLS, use, called)
        if read:
            self._add(_REFERENCES, use, read)

    def _is_on_super(self, ref: Ref) -> bool:
        expressions = self.unit.expressions
        op, _, operands = expressions[ref]
        if op == Op.CALL:
            op, _, operands = expressions[operands[0]]
        return op == Op.MEMBER and expressions[operands[0]][0] == Op.SUPER

    def _reached(self, ref: Ref) -> tuple[Targets, Targets]:
        """What a call runs, and the fields that it only reads on the way."""
        op, name, operands = self.unit.expressions[ref]
        if op in (Op.CALL, Op.NEW):  # the arguments choose among overloads
            call = Call(self._frame, operands, is_new=op == Op.NEW)
            targets = self.resolver.called(self._frame.lookup(operands[0]), call)
        else:
            targets = self.resolver.called(self._frame.lookup(ref), None)
        if op == Op.EITHER and len(operands) > 1:
            values = alternatives(self._frame.value(ref))
            if not all(isinstance(each, Entity) for each in values):
                return (), ()  # `(given or default)()` proves no call, and both were read
        fields = [each for each in targets if each and each.kind == Kind.FIELD]
        # A field is the callee only if it is called by name, and what it holds is not known.
        if not fields or (len(fields) == len(targets) and fields[0].name == name):
            return targets, ()
        return [each for each in targets if each not in fields], fields

    def _read(self, use: Use) -> None:
        named = self._frame.lookup(use.expression)
        for value in named.items if type(named) is Union else (named,):
            if value is None:
                self._unknown(use)
            elif type(value) is not Entity:
                continue
            elif value.symbols[0].kind is _PROPERTY:  # its getter or its setter runs
                accessor = value.symbols[:2][-1] if use.role == Role.WRITE else value.symbols[0]
                self._add(_CALLS, self._as_call(use), [accessor])
            elif self.unit.symbols.get(use.source) not in value.symbols:
                self._add(_REFERENCES, use, value.symbols)

    def _as_call(self, use: Use) -> Use:
        """The same use, belonging to the nearest function."""
        source, symbols = use.source, self.unit.symbols
        while source in symbols and symbols[source].kind not in CALLABLE_KINDS:
            source = symbols[source].declaration.owner
        return Use(
            Role.CALL, source if source in symbols else "", use.expression, use.line, use.column
        )

    def _base(self, use: Use) -> None:
        child = self.unit.symbols[use.source]
        for parent in self.resolver.parents(self._frame.lookup(use.expression)):
            implements = parent and parent.kind == Kind.INTERFACE and child.kind != Kind.INTERFACE
            if parent is not child:
                self._add(EdgeKind.IMPLEMENTS if implements else EdgeKind.EXTENDS, use, [parent])

    def _route(self, use: Use) -> None:
        named, handler = self._frame.lookup(use.expression), self._frame.value(use.expression)
        if isinstance(handler, Entity) or self.resolver.signatures(handler):
            symbols = named.symbols if isinstance(named, Entity) else ()
            ours = [each.id for each in symbols if not each.unit.is_builtin]
            self.routes.append(Route(ours[0] if ours else self._id(use.source), use.text, use.line))

    def _import(self, use: Use) -> None:
        """Note the module behind an import: the thing imported, or else what it came from."""
        ref = use.expression
        while True:
            value = self._frame.lookup(ref)
            op, _, operands = self.unit.expressions[ref]
            if isinstance(value, Module):
                self._imports.append((value, use))
            elif op == Op.MEMBER:
                ref = operands[0]
                continue
            elif isinstance(value, Entity) and not value.symbols[0].unit.is_builtin:
                self._imports.append((Module(value.symbols[0].unit.path), use))
            return

    def _import_links(self) -> list[Link]:
        """An import of a module with many files leads to those that the importer uses."""
        used = {target.unit for _, _, target in self._edges}
        links: dict[str, Link] = {}
        for module, use in sorted(self._imports, key=lambda each: _STRENGTH[each[1].role]):
            paths = sorted([each.path for each in used if each.facts.module == module.key])
            for path in paths or self.resolver.paths_of(module.key)[:1]:
                if path != self.unit.path and path not in links:
                    evidence = _IMPORT_EVIDENCE[use.role]
                    links[path] = Link(
                        EdgeKind.IMPORTS, self.unit.path, path, (use.line,), evidence
                    )
        return list(links.values())

    def _override_links(self) -> list[Link]:
        pairs: list[tuple[Symbol, Symbol]] = []
        for symbol in self.unit.symbols.values():
            if not symbol.declaration.bases:
                continue
            self.resolver.memo.steps = 0
            with suppress(TooComplexError, RecursionError):
                if symbol.kind in TYPE_KINDS:
                    pairs += self.resolver.overrides(symbol)
                    continue
                for base in map(self._frame.lookup, symbol.declaration.bases):
                    named = [each for each in alternatives(base) if isinstance(each, Entity)]
                    pairs += [(symbol, each.symbols[0]) for each in named]
        return [
            Link(EdgeKind.OVERRIDES, method.id, base.id)
            for method, base in pairs
            if method is not base and not base.unit.is_builtin
        ]


_STRENGTH = {role: rank for rank, role in enumerate(_IMPORT_EVIDENCE)}
