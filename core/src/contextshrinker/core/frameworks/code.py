"""One file, as frameworks read it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from contextshrinker.core.facts import (
    CALLABLE_KINDS,
    HOLDER_KINDS,
    TYPE_KINDS,
    UNKNOWN,
    CallSite,
    Match,
    Op,
    Ref,
    Trait,
    Use,
)
from contextshrinker.core.frameworks.framework import Found, Framework, Rule, Trigger
from contextshrinker.core.frameworks.origins import (
    compiled,
    is_left_to_others,
    last_name,
    origins,
)
from contextshrinker.core.frameworks.rulebook import Rulebook, names_in
from contextshrinker.core.frameworks.terms import Site, Term, annotations_of
from contextshrinker.core.frameworks.tracing import Place, declaration, places_of, written_name
from contextshrinker.core.links import EdgeKind, Link
from contextshrinker.core.resolve import lookups
from contextshrinker.core.resolve.frame import Frame
from contextshrinker.core.resolve.memo import TooComplexError, remembered
from contextshrinker.core.resolve.resolver import Resolver
from contextshrinker.core.resolve.values import Entity, External, Instance, Symbol, Unit, Value

_NO_OBJECTS = frozenset({Op.NULL, Op.STRING, Op.LAMBDA})
_FUNCTIONS = CALLABLE_KINDS - HOLDER_KINDS


class Code:
    """The calls, annotations and declarations of the file being linked."""

    def __init__(self, frame: Frame, rulebook: Rulebook) -> None:
        self.unit = frame.unit
        self.path = frame.unit.path
        self.resolver = frame.resolver
        self.frame = frame
        self._rulebook = rulebook
        self._origins: dict[Ref, tuple[str, ...]] = {}

    @staticmethod
    def of(unit: Unit) -> Code:
        """The code of another file. What reads it is linked again after every edit of that."""
        unit.resolver.memo.record(lookups.of_file(unit.path))
        return Code(Frame(unit), Rulebook(()))

    def calls(self, *patterns: str) -> list[Site]:
        """The calls whose callees have such an origin, in the order of their lines."""
        named, fits = self._callees_by_name, compiled(patterns).fullmatch
        found: list[CallSite] = []
        for callee in {ref for name in names_in(patterns) if name in named for ref in named[name]}:
            if any(map(fits, self._origins_of(callee))):
                found += self.calls_by_callee[callee]
        found.sort(key=lambda site: (site.line, site.column, site.expression))
        return list(map(self.site, found))

    def calls_given(self, *keys: str) -> Iterator[tuple[Site, Term]]:
        """Each call with an object literal that has one of some keys, and that argument."""
        expressions = self.unit.expressions
        wanted = frozenset(keys)
        literals = {
            ref
            for ref, (op, text, _) in enumerate(expressions)
            if op == Op.OBJECT and not wanted.isdisjoint(text.split("\n"))
        }
        for call in self.unit.file.calls if literals else ():
            for given in expressions[call.expression][2][1:]:
                op, _, parts = expressions[given]
                if given in literals or (op == Op.BOTH and parts[0] in literals):  # with a spread
                    yield self.site(call), Term(Place(self.unit, given))

    def annotations(self, *patterns: str) -> list[Site]:
        """The decorators and annotations with such an origin."""
        names, fits = names_in(patterns), compiled(patterns).fullmatch
        return [
            site
            for callee, own, site in self._annotations
            if not names.isdisjoint(own) and any(map(fits, self._origins_of(callee)))
        ]

    @cached_property
    def declarations(self) -> list[Site]:
        return [
            Site(declaration(symbol), symbol.id, symbol.declaration.line)
            for symbol in self.unit.by_id.values()
        ]

    def set_up_links(self, *methods: str) -> Iterator[Link]:
        """A reference from each class of tests to those of these methods that it has."""
        declarations = self.unit.file.declarations if self.unit.is_test else ()
        owners = {test.owner for test in declarations if Trait.TEST in test.traits}
        for class_ in [self.unit.by_id[owner] for owner in sorted(owners - {""})]:
            site = Site(declaration(class_), class_.id, class_.declaration.line)
            for name in methods:
                if found := self.resolver.find_member(Instance(class_), name):
                    yield site.link(self.term(found), EdgeKind.REFERENCES)

    def named(self, name: str) -> Term:
        """What the file exports under a name, or else what the name means at its top level."""
        found = self.resolver.exported(self.path, name)
        return self.term(found or self.resolver.own_name(self.unit, name))

    def term(self, value: Value) -> Term:
        """The term of a declaration that the resolver has found."""
        return Term(next(iter(places_of(value)), Place(self.unit, UNKNOWN)))

    def imports(self, *patterns: str) -> bool:
        """Whether the file imports a library whose name fits a pattern."""
        return any(map(compiled(patterns).fullmatch, self._libraries))

    def passed(self, *patterns: str) -> Iterator[tuple[Site, Term, str]]:
        """Each call that passes a value with such an origin to a function of ours.

        It comes with that argument, and with the `identity` of the parameter that takes it. This
        reads every argument of the file, so ask `imports` first.
        """
        for callee, calls in self.calls_by_callee.items():
            if type(self.frame.lookup(callee)) is External:
                continue
            for call in map(self.site, calls):
                for index, given in enumerate(call.arguments):
                    may_be_object = given and given.place.op not in _NO_OBJECTS
                    if may_be_object and given.matches(*patterns) and call.callee.is_function:
                        yield call, given, call.callee.parameter(index)

    def value(self, ref: Ref) -> Value:
        """What one of the file's expressions holds. The linker shares the work."""
        return self.frame.value(ref)

    def site(self, call: CallSite | Use) -> Site:
        """The site of one of the calls or the uses in the file's facts."""
        source = f"{self.path}::{call.source}" if call.source else self.path
        site = Site(Place(self.unit, call.expression), source, call.line)
        site.column = call.column
        return site

    @cached_property
    def due(self) -> dict[Framework, list[Rule]]:
        """The rules that may find something here."""
        book = self._rulebook
        rules = book.for_path(self.path) + book.named(Trigger.CALL, self._callees_by_name)
        annotated = {name for _, names, _ in self._annotations for name in names}
        rules += book.named(Trigger.ANNOTATION, annotated)
        if book.all(Trigger.SUBCLASS) and self._subclasses:
            rules += book.all(Trigger.SUBCLASS)
        if self.unit.file.matches:
            rules += book.all(Trigger.QUERY)
        due: dict[Framework, list[Rule]] = {}
        for rule in rules:
            due.setdefault(rule.framework, []).append(rule)
        return due

    def run(self, rule: Rule) -> Found:
        """What one rule finds here. A port takes the place of its site, unless it names one."""
        for subject, source, line in self._subjects(rule):
            with suppress(TooComplexError, RecursionError):
                yield from placed(rule.run(subject) or (), source, line)

    def _subjects(self, rule: Rule) -> Iterable[tuple[object, str, int]]:
        sites: list[Site] = []
        if rule.trigger is Trigger.CALL:
            sites = self.calls(*rule.patterns)
        elif rule.trigger is Trigger.ANNOTATION:
            sites = self.annotations(*rule.patterns)
        elif rule.trigger is Trigger.SUBCLASS:
            fits = compiled(rule.patterns).fullmatch
            sites = [site for site, ways in self._subclasses if any(map(fits, ways))]
        elif rule.trigger is Trigger.FILE:
            return [(self, self.path, 1)]
        elif rule.trigger is Trigger.QUERY:
            found = [match for match in self.unit.file.matches if match.rule == rule.name]
            return [(match, self._source_of(match), match.line) for match in found]
        return [(site, site.source, site.line) for site in sites]

    def _source_of(self, match: Match) -> str:
        around = [
            symbol
            for symbol in self.unit.by_id.values()
            if symbol.declaration.start_line <= match.line <= symbol.declaration.end_line
        ]
        return max(around, key=lambda s: s.declaration.start_line).id if around else self.path

    def _origins_of(self, ref: Ref) -> tuple[str, ...]:
        if ref not in self._origins:
            self._origins[ref] = _origins(Place(self.unit, ref))
        return self._origins[ref]

    @cached_property
    def _subclasses(self) -> list[tuple[Site, tuple[str, ...]]]:
        """Each type that has some ancestor from a library, with its origins."""
        found = []
        for symbol in self.unit.by_id.values():
            is_heir = symbol.declaration.bases and symbol.kind in TYPE_KINDS
            if is_heir and (ways := _origins(place := declaration(symbol))):
                found.append((Site(place, symbol.id, symbol.declaration.line), ways))
        return found

    @cached_property
    def _libraries(self) -> list[str]:
        refs = [ref for ref, (op, _, _) in enumerate(self.unit.expressions) if op == Op.MODULE]
        return [origin for ref in refs for origin in self._origins_of(ref)]

    @cached_property
    def calls_by_callee(self) -> dict[Ref, list[CallSite]]:
        by_callee = defaultdict(list)
        expressions = self.unit.expressions
        for site in self.unit.file.calls:
            by_callee[expressions[site.expression][2][0]].append(site)
        return by_callee

    @cached_property
    def _callees_by_name(self) -> dict[str, list[Ref]]:
        by_name = defaultdict(list)
        for callee in self.calls_by_callee:
            for name in callee_names(self.frame, callee):
                by_name[name].append(callee)
        return by_name

    @cached_property
    def _annotations(self) -> list[tuple[Ref, Collection[str], Site]]:
        found = []
        for symbol in self.unit.by_id.values():
            for site in annotations_of(symbol) if symbol.declaration.annotations else ():
                op, _, operands = site.place.expression
                callee = operands[0] if op in (Op.CALL, Op.NEW) else site.place.ref
                found.append((callee, callee_names(self.frame, callee), site))
        return found


def callee_names(frame: Frame, callee: Ref) -> Collection[str]:
    """The names that a callee's origins can end in. Most calls are ruled out by these alone."""
    op, written, _ = frame.unit.expressions[callee]
    if (op != Op.MEMBER and op != Op.NAME) or written[-1:] in ")>":
        written, callee = written_name(frame.unit, callee)
        op = frame.unit.expressions[callee][0]
    try:
        named = frame.lookup(callee)
        if type(named) is Entity:
            symbol = named.symbols[0]
            if symbol.unit.is_builtin:
                return (written,) if written == symbol.name else (written, symbol.name)
            if symbol.kind in _FUNCTIONS:
                return (written,) if is_left_to_others(symbol) else ()
            return {written, *(_last_names(symbol.unit.resolver, symbol) or ())}
        if op == Op.MEMBER or (type(named) is External and last_name(named.name) == written):
            return (written,)
        return {written, *map(last_name, origins(Place(frame.unit, callee)))}
    except (TooComplexError, RecursionError):
        return ()


@remembered
def _last_names(resolver: Resolver, symbol: Symbol) -> set[str]:
    return set(map(last_name, origins(declaration(symbol))))


def _origins(place: Place) -> tuple[str, ...]:
    try:
        return origins(place)
    except (TooComplexError, RecursionError):
        return ()


def placed(found: Found, source: str, line: int) -> Found:
    return [
        item
        if isinstance(item, Link)
        else replace(item, source=item.source or source, line=item.line or line)
        for item in found
    ]
