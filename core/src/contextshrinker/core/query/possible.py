"""The uses that only a name ties to a symbol, and which of them are likely to be real.

`rows[0].send_invoice(order)` is very likely a call of `Customer.send_invoice`: the name is rare,
and the arguments fit. `settings.get("key")` is not likely to be one of `Cache.get`, but
`self.cache.get("key")` is. No use is dropped. Replies show and follow the likely ones, and count
the rest.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property
from typing import NamedTuple

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS, Arity, Kind, Op, Trait, plain
from contextshrinker.core.index.overlay import has_server
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import Neighbor, Symbol
from contextshrinker.core.query.edges import neighbors
from contextshrinker.core.query.symbols import (
    bare_name,
    bearing,
    columns,
    in_order,
    same_platform,
    to_symbol,
    top_level,
)
from contextshrinker.core.registry import installed
from contextshrinker.core.resolve.lookups import shared_depth
from contextshrinker.core.search.terms import parts_of
from contextshrinker.core.store.records import load_facts
from contextshrinker.core.text import with_receiver

_SITES = f"""
MATCH (s:Symbol)-[u:UNRESOLVED]->(:Name {{id: $name}})
RETURN u.line_offset, u.role, u.arguments, u.is_member, {columns("s")}
"""
_WITH_SITES = """
UNWIND $names AS name MATCH (n:Name {id: name})<-[:UNRESOLVED]-() RETURN DISTINCT n.id
"""
_MOST_JUDGED = 300  # sites of one name; a name with more is too common to mean anything
_IMPORT_STEPS = 2
_PLAIN_VERBS = frozenset(["get", "set", "is", "has", "to", "as", "on", "add", "by", "id", "all"])


class _Site(NamedTuple):
    user: Symbol
    line: int
    role: str
    arguments: int  # -1 if they cannot be counted
    is_member: bool


def with_possible_uses(snapshot: Snapshot, symbols: Collection[Symbol]) -> list[Symbol]:
    """Those whose name has an unresolved use anywhere. One query rules out most."""
    names = sorted({bare_name(symbol) for symbol in symbols} - {""})
    used = {name for (name,) in snapshot.graph().run(_WITH_SITES, names=names)} if names else ()
    return [symbol for symbol in symbols if bare_name(symbol) in used]


def possible_uses(snapshot: Snapshot, symbol: Symbol) -> list[Neighbor]:
    """Unproved uses of the symbol's name on its platform, the likeliest first."""
    sites = _sites(snapshot, bare_name(symbol), snapshot.entries[symbol.file].language)
    if symbol.kind not in TYPE_KINDS:
        sites = [site for site in sites if site.role != "base"]
    if not sites:
        return []
    judge = _Judge(snapshot, symbol, {site.user.file for site in sites if site.role == "import"})
    sites = [site for site in sites if (site.user.id, site.line) not in judge.proven]
    is_judged = len(sites) <= _MOST_JUDGED
    found = _gathered(snapshot, {site: is_judged and judge.is_likely(site) for site in sites})

    def rank(use: Neighbor) -> tuple[object, ...]:
        nearness = shared_depth(use.symbol.file, symbol.file)
        return not use.is_likely, use.symbol.is_test, use.relation != "call", -nearness

    return sorted(found, key=rank)


def unproved(snapshot: Snapshot, name: str, language: str) -> list[Neighbor]:
    """Every unresolved use of a name, as for a declaration that has been removed."""
    return _gathered(snapshot, dict.fromkeys(_sites(snapshot, name, language), True))


def _sites(snapshot: Snapshot, name: str, language: str) -> list[_Site]:
    sites = []
    for offset, role, arguments, is_member, *row in snapshot.graph().run(_SITES, name=name):
        user = to_symbol(row)
        if same_platform(snapshot.entries[user.file].language, language):
            sites.append(_Site(user, user.line + offset, role, arguments, is_member))
    return sites


def _gathered(snapshot: Snapshot, sites: dict[_Site, bool]) -> list[Neighbor]:
    lines = defaultdict(set)
    for site, is_likely in sites.items():
        lines[site.user, site.role, is_likely].add(site.line)
    found = []
    is_served = cache(has_server)
    for (user, role, is_likely), numbers in lines.items():
        entry = snapshot.entries[user.file]
        evidence = "pending" if not entry.overlay and is_served(entry.language) else "name"
        found.append(Neighbor(user, role, tuple(sorted(numbers)), evidence, is_likely))
    return sorted(found, key=lambda use: (*in_order(use.symbol), use.relation, use.lines))


class _Judge:
    """Weighs the sites of one symbol's name. Each thing that it asks is worked out once."""

    def __init__(self, snapshot: Snapshot, symbol: Symbol, importers: set[str]) -> None:
        self._snapshot, self._symbol = snapshot, symbol
        self._importers = importers  # the files that import the name from where we cannot tell
        self._name = bare_name(symbol)
        self._owner = symbol.name.rpartition(".")[0].rpartition(".")[2]
        # Without rules for its modules, a language has no imports to judge by.
        language = installed().languages[snapshot.entries[symbol.file].language]
        self._is_outline_only = language.resolver is None or bool(language.tags)
        self._lines: dict[str, list[str]] = {}

    def is_likely(self, site: _Site) -> bool:
        if not self._has_the_form(site) or not self._takes(site.arguments):
            return False
        if self._symbol.is_test and not site.user.is_test:
            return False
        if site.user == self._symbol:
            return False  # far more often it passes the work on to a namesake than it recurses
        if self._is_outline_only:
            return self._is_only_meaning or (site.is_member and self._is_named_by_receiver(site))
        words = parts_of(self._name.lstrip("#$"))
        if not site.is_member:
            return self._is_only_meaning and (len(words) > 1 or site.user.file in self._importers)
        if self._is_named_by_receiver(site):
            return not self._has_nearer_twin(site.user.file)
        if not self._owner or not self._is_only_meaning:
            return False
        telling = [word for word in words if word not in _PLAIN_VERBS]
        if len(telling) > 1 and self._symbol.kind in CALLABLE_KINDS:
            return len(telling) > 2 or len(self._name) > 11 or site.user.file in self._reaching
        return len(words) > 1 and site.user.file in self._reaching

    def _has_the_form(self, site: _Site) -> bool:
        """A method is called on something, and a field is read from something."""
        kind = self._symbol.kind
        if kind in (Kind.METHOD, Kind.FIELD, Kind.PROPERTY) and not site.is_member:
            return False
        if kind in (Kind.FIELD, Kind.PROPERTY):
            return site.role != "call" or site.arguments < 0  # a template does not say which
        return site.role == "call" or not site.is_member or kind not in CALLABLE_KINDS

    def _takes(self, arguments: int) -> bool:
        """Whether a call passes no more than the function has room for, and not far fewer."""
        arities = self._arities
        if arguments < 0 or arities is None:
            return True
        is_too_many = arguments > len(arities) and Arity.VARIADIC not in arities
        return not is_too_many and (arguments > 0 or arities.count(Arity.REQUIRED) == 0)

    def _is_named_by_receiver(self, site: _Site) -> bool:
        """Whether the receiver is called after the owner, as `self.order_store` after `Store`."""
        path = site.user.file
        if path not in self._lines:
            self._lines[path] = self._snapshot.text(path).split("\n")
        code = with_receiver(self._lines[path], site.line)
        name = re.escape(self._name.lstrip("$"))
        access = rf"(\w+)(?:\[[^][]*\])?[?!&]?(?:\.|->|::){name}(?!\w)"
        owner = _singular(parts_of(self._owner or _stem(self._symbol.file)))
        for receiver in re.findall(access, code[-1000:]):
            words = _singular(parts_of(receiver))
            if words and owner and words[-len(owner) :] == owner:
                return bool(self._owner) or self._is_only_meaning
            if (
                words
                and owner[-len(words) :] == words
                and (len(words) > 1 or self._is_only_meaning)
            ):
                return True
        return False

    @cached_property
    def proven(self) -> set[tuple[str, int]]:
        kinds = EdgeKind.CALLS, EdgeKind.REFERENCES
        steps = neighbors(self._snapshot, [self._symbol], kinds, incoming=True)[self._symbol.id]
        return {(step.symbol.id, line) for step in steps for line in step.lines}

    def _has_nearer_twin(self, file: str) -> bool:
        """A client and a server often each have a class of one name."""
        own = shared_depth(file, self._symbol.file)
        twins = [each for each in self._rivals if each.name == self._symbol.name]
        return any(shared_depth(file, twin.file) > own for twin in twins)

    @cached_property
    def _rivals(self) -> list[Symbol]:
        """The other declarations that the name may mean. A function must also outdo any member."""
        symbol, entries = self._symbol, self._snapshot.entries
        return [
            each
            for each in bearing(self._snapshot, self._name)
            if (each.file, each.name) != (symbol.file, symbol.name)
            and (symbol.is_test or not each.is_test)
            and ("." in each.name or not self._owner)
            and (each.kind in CALLABLE_KINDS or symbol.kind != Kind.METHOD)
            and same_platform(entries[each.file].language, entries[symbol.file].language)
        ]

    @cached_property
    def _is_only_meaning(self) -> bool:
        """Whether it and its rivals are all one family of overrides."""
        symbol, rivals = self._symbol, self._rivals
        if not rivals:
            return True
        bases = neighbors(self._snapshot, [symbol, *rivals], [EdgeKind.OVERRIDES], incoming=False)
        return sum(not bases[each.id] for each in [symbol, *rivals]) <= 1

    @cached_property
    def _reaching(self) -> set[str]:
        """The symbol's file, and those that import it directly or through one other."""
        level = [top_level(self._snapshot, self._symbol.file)]
        files = {self._symbol.file}
        for _ in range(_IMPORT_STEPS):
            steps = neighbors(self._snapshot, level, [EdgeKind.IMPORTS], incoming=True).values()
            level = list(
                {s.symbol for listed in steps for s in listed if s.symbol.file not in files}
            )
            files.update(each.file for each in level)
        return files

    @cached_property
    def _arities(self) -> str | None:
        """One `Arity` for each parameter, or None if the signature is not a plain one."""
        symbol = self._symbol
        if symbol.kind not in (Kind.FUNCTION, Kind.METHOD):
            return None
        with self._snapshot.folder.blobs() as blobs:
            facts = load_facts(blobs, self._snapshot.entries[symbol.file])
        own = next(each for each in facts.declarations if symbol.id == f"{facts.path}::{each.id}")
        op, arities, _ = facts.expressions[plain(facts.expressions, own.type)]
        return arities if op == Op.FUNCTION and Trait.ENTRY not in own.traits else None


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def _singular(words: list[str]) -> list[str]:
    return [word.removesuffix("s") for word in words if not word.isdigit()]
