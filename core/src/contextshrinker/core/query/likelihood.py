"""Which unproved uses of a name are likely to mean one declaration.

`rows[0].send_invoice(order)` is very likely a call of `Customer.send_invoice`: the name is rare,
and the arguments fit. `settings.get("key")` is not likely to be one of `Cache.get`, but
`self.cache.get("key")` is.

A name can have thousands of declarations. What they have in common is worked out once, in `Usage`,
so that a `Judge` takes no time for the sites that cannot concern its own.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from contextshrinker.core.facts import CALLABLE_KINDS, Arity, Kind, Op, Trait, plain
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import Symbol
from contextshrinker.core.query.edges import neighbors
from contextshrinker.core.query.symbols import columns, same_platform, to_symbol, top_level
from contextshrinker.core.registry import installed
from contextshrinker.core.resolve.lookups import shared_depth
from contextshrinker.core.search.terms import parts_of
from contextshrinker.core.store.records import load_facts
from contextshrinker.core.text import with_receiver

_BEARERS = "(o:Symbol)-[:NAMED]->(s:Name)", f"s.id, {columns('o')}"
_OVERRIDING = "(s:Symbol)-[:OVERRIDES]->(o:Symbol)", "s.id"
_IMPORT_STEPS = 2
_PLAIN_VERBS = frozenset(["get", "set", "is", "has", "to", "as", "on", "add", "by", "id", "all"])


class Site(NamedTuple):
    user: Symbol
    line: int
    role: str
    arguments: int  # -1 if they cannot be counted
    is_member: bool


class Usage:
    """One name on one platform: its unproved sites, and the declarations that they may mean."""

    def __init__(
        self,
        snapshot: Snapshot,
        name: str,
        language: str,
        sites: list[Site],
        lines_of: Callable[[str], list[str]],
    ) -> None:
        self.snapshot = snapshot
        self.name = name
        self.sites = sites
        # These files import the name from where we cannot tell.
        self.importers = {site.user.file for site in sites if site.role == "import"}
        self.language = language
        self.bearers: list[Symbol] = []  # these two are left to `find_bearers`
        self.originals: dict[str, Symbol] = {}  # the bearers that override nothing, by ID
        self._lines_of = lines_of

    def receivers(self, site: Site) -> list[list[str]]:
        """The words of what the name is called on, wherever it stands on the site's line."""
        code = with_receiver(self._lines_of(site.user.file), site.line)
        receivers = self._access.findall(code[-1000:])
        return [words for receiver in receivers if (words := _singular(parts_of(receiver)))]

    @cached_property
    def by_receiver(self) -> dict[str, list[Site]]:
        """The sites, by the last word of a receiver."""
        found = defaultdict(list)
        for site in self.sites:
            for words in self.receivers(site) if site.is_member else ():
                found[words[-1]].append(site)
        return found

    @cached_property
    def _access(self) -> re.Pattern[str]:
        name = re.escape(self.name.lstrip("$"))
        return re.compile(rf"\b(\w++)(?:\[[^][]*\])?[?!&]?(?:\.|->|::){name}(?!\w)")


def find_bearers(snapshot: Snapshot, usages: Collection[Usage]) -> None:
    """Give many names their declarations, which takes about as long as it would for a few."""
    graph, by_name = snapshot.graph(), defaultdict(list)
    for name, *row in graph.for_each(*_BEARERS, {usage.name for usage in usages}):
        by_name[name].append(to_symbol(row))
    ids = [symbol.id for bearers in by_name.values() if len(bearers) > 1 for symbol in bearers]
    overriding = {id for (id,) in graph.for_each(*_OVERRIDING, ids)}
    for usage in usages:
        usage.bearers = [
            symbol
            for symbol in by_name[usage.name]
            if same_platform(snapshot.entries[symbol.file].language, usage.language)
        ]
        usage.originals = {s.id: s for s in usage.bearers if s.id not in overriding}


class Judge:
    """Weighs the sites of one symbol's name. Each thing that it asks is worked out once."""

    def __init__(self, usage: Usage, symbol: Symbol) -> None:
        self._usage, self._snapshot, self._symbol = usage, usage.snapshot, symbol
        self._name = usage.name
        self._owner = symbol.name.rpartition(".")[0].rpartition(".")[2]
        self._owner_words = _singular(parts_of(self._owner or _stem(symbol.file)))
        # Without rules for its modules, a language has no imports to judge by.
        language = installed().languages[self._snapshot.entries[symbol.file].language]
        self._is_outline_only = language.resolver is None or bool(language.tags)

    def likely_sites(self) -> set[Site]:
        candidates: Sequence[Site] = ()
        if self._is_only_meaning:
            candidates = self._usage.sites
        elif self._owner_words:  # only its receiver can then tie a site to the symbol
            candidates = self._usage.by_receiver.get(self._owner_words[-1], ())
        return {site for site in candidates if self._is_likely(site) and self._takes(site)}

    def _is_likely(self, site: Site) -> bool:
        if not self._has_the_form(site):
            return False
        if self._symbol.is_test and not site.user.is_test:
            return False
        if site.user == self._symbol:
            return False  # far more often it passes the work on to a namesake than it recurses
        if self._is_outline_only:
            return self._is_only_meaning or (site.is_member and self._is_named_by_receiver(site))
        words = parts_of(self._name.lstrip("#$"))
        if not site.is_member:
            return self._is_only_meaning and (
                len(words) > 1 or site.user.file in self._usage.importers
            )
        if self._is_named_by_receiver(site):
            return not self._has_nearer_twin(site.user.file)
        if not self._owner or not self._is_only_meaning:
            return False
        telling = [word for word in words if word not in _PLAIN_VERBS]
        if len(telling) > 1 and self._symbol.kind in CALLABLE_KINDS:
            return len(telling) > 2 or len(self._name) > 11 or site.user.file in self._reaching
        return len(words) > 1 and site.user.file in self._reaching

    def _has_the_form(self, site: Site) -> bool:
        """A method is called on something, and a field is read from something."""
        kind = self._symbol.kind
        if kind in (Kind.METHOD, Kind.FIELD, Kind.PROPERTY) and not site.is_member:
            return False
        if kind in (Kind.FIELD, Kind.PROPERTY):
            return site.role != "call" or site.arguments < 0  # a template does not say which
        return site.role == "call" or not site.is_member or kind not in CALLABLE_KINDS

    def _takes(self, site: Site) -> bool:
        """Whether a call passes no more than the function has room for, and not far fewer."""
        arguments, arities = site.arguments, self._arities
        if arguments < 0 or arities is None:
            return True
        is_too_many = arguments > len(arities) and Arity.VARIADIC not in arities
        return not is_too_many and (arguments > 0 or arities.count(Arity.REQUIRED) == 0)

    def _is_named_by_receiver(self, site: Site) -> bool:
        """Whether the receiver is called after the owner, as `self.order_store` after `Store`."""
        owner = self._owner_words
        for words in self._usage.receivers(site):
            if owner and words[-len(owner) :] == owner:
                return bool(self._owner) or len(owner) > 1 or self._is_only_meaning
            if owner[-len(words) :] == words and (len(words) > 1 or self._is_only_meaning):
                return True
        return False

    def _has_nearer_twin(self, file: str) -> bool:
        """A client and a server often each have a class of one name."""
        own = shared_depth(file, self._symbol.file)
        return any(shared_depth(file, twin.file) > own for twin in self._twins)

    @cached_property
    def _twins(self) -> list[Symbol]:
        name = self._symbol.name
        return list(self._rivals([other for other in self._usage.bearers if other.name == name]))

    def _rivals(self, bearers: Iterable[Symbol]) -> Iterator[Symbol]:
        """The other declarations that the name may mean. A function must also outdo any member."""
        symbol = self._symbol
        return (
            other
            for other in bearers
            if (other.file, other.name) != (symbol.file, symbol.name)
            and (symbol.is_test or not other.is_test)
            and ("." in other.name or not self._owner)
            and (other.kind in CALLABLE_KINDS or symbol.kind != Kind.METHOD)
        )

    @cached_property
    def _is_only_meaning(self) -> bool:
        """Whether it and its rivals are all one family of overrides."""
        originals = self._usage.originals
        rivals = list(islice(self._rivals(originals.values()), 2))
        return len(rivals) + (self._symbol.id in originals) <= 1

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
    """With its role, as in `tags.repository.ts`."""
    return path.rpartition("/")[2].rsplit(".", 1)[0].removesuffix(".d").replace(".", "_")


def _singular(words: list[str]) -> list[str]:
    return [word.removesuffix("s") for word in words if not word.isdigit()]
