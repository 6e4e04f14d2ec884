"""Every line that holds a name, accounted for: what grep would find, and what each line means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TypeAlias

from attrs import evolve

from contextshrinker.core.facts import TYPE_KINDS, Kind
from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import ASSIGNED, EdgeKind
from contextshrinker.core.model import Neighbor, Occurrence, Symbol, Uses
from contextshrinker.core.query import coverage
from contextshrinker.core.query.edges import neighbors
from contextshrinker.core.query.imported_types import (
    NOTHING,
    Settled,
    is_type_name,
    settled_by_imports,
)
from contextshrinker.core.query.imports import last_word
from contextshrinker.core.query.libraries import Libraries, Users, stand_in
from contextshrinker.core.query.lines import clipped
from contextshrinker.core.query.lookup import UnknownNameError, find
from contextshrinker.core.query.occurrences import (
    FILE,
    OTHER,
    POSSIBLE,
    SITE,
    Subject,
    in_skipped_files,
    occurrences_in,
)
from contextshrinker.core.query.possible import PossibleUses
from contextshrinker.core.query.sharing import shared
from contextshrinker.core.query.symbols import in_order, innermost, symbols_in, word_of

_FEW_POSSIBLE = 8
_OWN_RECEIVERS = {"self", "cls", "this", "$this", "super", "base"}  # another in each class
_DEPENDENCY = "dependency"  # in place of a file, for a package that is listed among our symbols

Place: TypeAlias = tuple[str, int]
Lines: TypeAlias = Sequence[Occurrence]

_NAMINGS = (
    "(s:Symbol)<-[r:CALLS|REFERENCES|EXTENDS|IMPLEMENTS|IMPORTS]-(o:Symbol)",
    "s.id, o.file, o.line + r.line_offset",
)


def uses(indexer: Indexer, snapshot: Snapshot, name: str) -> Uses:
    libraries = Libraries(indexer, snapshot)
    try:
        found = find(snapshot, name)
    except UnknownNameError as error:
        if theirs := _uses_outside(indexer, snapshot, libraries, name):
            return theirs
        raise libraries.explained(name, error) from None
    families = _families(snapshot, found)
    owner = {symbol: root for root, family in families.items() for symbol in family}
    targets = _site_lines(snapshot, owner)
    subjects = [
        Subject(word, snapshot.entries[symbols[0].file].language, symbols, _by_file(targets))
        for word, symbols in _by_word(found, families).items()
    ]
    likely = {
        (use.symbol.file, line): True
        for weighed in PossibleUses(snapshot).weigh(found).values()
        for use in weighed.likely
        for line in use.lines
    }
    ours = _sorted_uses(indexer, snapshot, subjects, list(families), targets, likely)
    if proven := libraries.users_of_namesake(name, found):
        language = snapshot.entries[proven[0].symbol.file].language
        theirs = _library_uses(indexer, snapshot, name, language, Users(proven, []))
        return _with_package(ours, theirs)
    if _may_hide_a_type(name, ours) and (
        hidden := _uses_outside(indexer, snapshot, libraries, name)
    ):
        return _with_package(ours, hidden) if hidden.sites else ours
    return ours


def _uses_outside(
    indexer: Indexer, snapshot: Snapshot, libraries: Libraries, name: str
) -> Uses | None:
    """Those of a library's name. None if it is neither used nor installed."""
    settled = settled_by_imports(indexer, snapshot, name)
    file = next((line.file for line in settled.lines if line.kind == SITE), "")
    users = libraries.users(name, settled.files, is_used=bool(file))
    file = file or next((user.symbol.file for user in users.proven + users.possible), "")
    language = snapshot.entries[file].language if file else libraries.language_of(name)
    return _library_uses(indexer, snapshot, name, language, users, settled) if language else None


def _may_hide_a_type(name: str, ours: Uses) -> bool:
    """Whether members of ours share a name that mostly stands alone, as `Shape.String` does."""
    if name != ours.name or not is_type_name(name):
        return False
    if not all("." in symbol.name for symbol in ours.symbols):
        return False
    stands_alone = re.compile(rf"(?<![\w.:>]){re.escape(name)}\b").search
    return sum(bool(stands_alone(line.text)) for line in ours.others) > len(ours.sites)


def _with_package(ours: Uses, theirs: Uses) -> Uses:
    """A library's name is one more namesake, and takes the lines that are no sites of ours."""
    package = evolve(theirs.symbols[0], id=f"{_DEPENDENCY}::{theirs.name}", file=_DEPENDENCY)
    own = {(use.file, use.line) for use in ours.sites}
    added = {
        (use.file, use.line): Occurrence(use.file, use.line, SITE, use.text, package.id)
        for use in theirs.sites
        if (use.file, use.line) not in own
    }
    possible, mentions, others = (
        tuple(use for use in listed if (use.file, use.line) not in added)
        for listed in (ours.possible, ours.mentions, ours.others)
    )
    symbols, sites = (*ours.symbols, package), (*ours.sites, *added.values())
    return evolve(
        ours, symbols=symbols, sites=sites, possible=possible, mentions=mentions, others=others
    )


def _places(users: list[Neighbor]) -> set[Place]:
    return {(user.symbol.file, line) for user in users for line in user.lines}


def _library_uses(
    indexer: Indexer,
    snapshot: Snapshot,
    name: str,
    language: str,
    users: Users,
    settled: Settled = NOTHING,
) -> Uses:
    symbol, word = stand_in(name), last_word(name)
    targets = dict.fromkeys(_places(users.proven), symbol)
    subject = Subject(word, language, [symbol], _by_file(targets))
    possible = {
        place: user.is_likely for user in reversed(users.possible) for place in _places([user])
    }
    return _sorted_uses(indexer, snapshot, [subject], [symbol], targets, possible, settled)


def _sorted_uses(
    indexer: Indexer,
    snapshot: Snapshot,
    subjects: list[Subject],
    symbols: list[Symbol],
    targets: dict[Place, Symbol],
    doubted: dict[Place, bool],
    settled: Settled = NOTHING,
) -> Uses:
    """`doubted` has places that are known to be possible uses, with whether each is likely."""
    lines: dict[Place, Occurrence] = {}
    unread = coverage.blind_spots(snapshot)
    for subject in subjects:
        skipped, failed = in_skipped_files(snapshot, subject.word, snapshot.entries)
        holders = snapshot.holders([subject.word])[subject.word]
        paths = [path for path in holders if path not in settled.files]
        found = shared(indexer, snapshot, partial(occurrences_in, subject), paths)
        for each in [*settled.lines, *found, *skipped]:
            lines.setdefault((each.file, each.line), each)
        unread += failed + coverage.unread_environment(snapshot, subject.word, lines.values())
    # A call by another name, such as an alias or `super(...)`, must follow a new signature too.
    for path, numbers in _by_file(targets.keys() - lines.keys()).items():
        source = snapshot.text(path).split("\n")
        lines |= {(path, n): Occurrence(path, n, SITE, clipped(source[n - 1], "")) for n in numbers}

    # An import or a closing tag is about the namesake that the rest of its file uses.
    meant = {path: symbol for (path, _), symbol in targets.items()}
    lists = defaultdict(list)
    for place in sorted(lines, key=lambda place: (snapshot.entries[place[0]].is_test, place)):
        each = lines[place]
        if place in targets or (each.kind == SITE and not each.target):
            target = targets.get(place) or meant.get(each.file, symbols[0])
            each = Occurrence(*place, SITE, each.text, target.id)
        elif each.kind in (POSSIBLE, OTHER) and place in doubted:
            each = evolve(each, kind=POSSIBLE, is_likely=doubted[place])
        lists[each.kind if each.kind in (SITE, POSSIBLE, OTHER) else FILE].append(each)
    sites, possible, mentions, others = (tuple(lists[k]) for k in (SITE, POSSIBLE, FILE, OTHER))
    word = subjects[0].word if subjects else ""
    possible = _likely_by_receiver(possible, sites, others, word)
    if len(possible) <= _FEW_POSSIBLE:
        possible = tuple(evolve(use, context=_context(snapshot, use, word)) for use in possible)
    return Uses(word, tuple(symbols), sites, possible, mentions, others, tuple(unread))


def _likely_by_receiver(
    possible: Lines, sites: Lines, others: Lines, word: str
) -> tuple[Occurrence, ...]:
    """`config.save()` is likely where each `config.save()` that is proved is a site."""
    if not possible:
        return ()
    receivers = _receiver_pattern(word).findall

    def among(lines: Lines) -> set[str]:
        texts = [line.text for line in lines if f".{word}" in line.text or f">{word}" in line.text]
        return {receiver for text in texts for receiver in receivers(text)}

    telling = among(sites) - _OWN_RECEIVERS
    telling = telling and telling - among(others)
    return tuple(
        evolve(use, is_likely=True) if telling and telling & among([use]) else use
        for use in possible
    )


def _receiver_pattern(word: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$])([\w$]++)[?!]?(?:\.|->){re.escape(word)}\b")


def _context(snapshot: Snapshot, use: Occurrence, word: str) -> str:
    """What a reader would look up to judge a use: its function, and what its receiver is."""
    is_linked = snapshot.entries[use.file].graph
    function = innermost(symbols_in(snapshot, use.file), use.line) if is_linked else None
    if function is None:
        return ""
    if receiver := _receiver_pattern(word).search(use.text):
        name = re.escape(receiver[1])
        binding = re.compile(rf"(?<![\w$.]){name}\s*(?::?=(?!=)|:|\bin\b|\bof\b)")
        lines = snapshot.text(use.file).split("\n")[function.line - 1 : use.line - 1]
        is_bound_here = re.search(
            rf"\b(?:for|lambda) {name}\b|(?<![\w$.]){name}\)? *[=-]>(?!\w)", use.text
        )
        origin = next(filter(binding.search, reversed(lines)), "")
        if origin and not is_bound_here:
            return f"in {function.name}, after {origin.strip()}"
    return f"in {function.name}"


def _families(snapshot: Snapshot, found: list[Symbol]) -> dict[Symbol, list[Symbol]]:
    """Each namesake with all that must keep its name: overrides both ways, and constructors."""
    families: dict[Symbol, list[Symbol]] = {}
    seen: set[Symbol] = set()
    related = _overrides_both_ways(snapshot, found)
    for root in found:
        family, level = [], [] if root in seen else [root]
        while level:
            seen.update(level)
            family += level
            kin = {other for symbol in level for other in related[symbol]}
            level = sorted(kin - seen, key=in_order)
        if family and root.kind in TYPE_KINDS:
            own = f"{root.name}.{word_of(root)}"
            inside = symbols_in(snapshot, root.file)
            family += [
                each for each in inside if each.kind == Kind.CONSTRUCTOR and each.name == own
            ]
        if family:
            families[root] = family
    return families


def _overrides_both_ways(snapshot: Snapshot, start: list[Symbol]) -> dict[Symbol, set[Symbol]]:
    """For these symbols and all their kin, what each overrides or is overridden by."""
    related: dict[Symbol, set[Symbol]] = {}
    level = set(start)
    while level:
        up, down = (
            neighbors(snapshot, level, [EdgeKind.OVERRIDES], incoming=way) for way in (False, True)
        )
        for symbol in level:
            steps = up[symbol.id] + down[symbol.id]
            related[symbol] = {step.symbol for step in steps if step.evidence != ASSIGNED}
        level = {other for symbol in level for other in related[symbol] if other not in related}
    return related


def _by_word(
    found: Sequence[Symbol], families: dict[Symbol, list[Symbol]]
) -> dict[str, list[Symbol]]:
    by_word: defaultdict[str, list[Symbol]] = defaultdict(list)
    for root in found:
        by_word[word_of(root)] += families.get(root, [root])
    return {word: symbols for word, symbols in by_word.items() if word}


def _site_lines(snapshot: Snapshot, owner: dict[Symbol, Symbol]) -> dict[Place, Symbol]:
    """The places that declare a family or have an edge to it, each with the family's first."""
    targets = {(symbol.file, symbol.line): root for symbol, root in owner.items() if symbol.line}
    places = defaultdict(list)
    for id, file, line in snapshot.graph().for_each(*_NAMINGS, [symbol.id for symbol in owner]):
        if line:
            places[id].append((file, line))
    for symbol, root in owner.items():
        for place in places[symbol.id]:
            targets.setdefault(place, root)
    return targets


def _by_file(places: Iterable[Place]) -> dict[str, set[int]]:
    lines = defaultdict(set)
    for path, line in places:
        lines[path].add(line)
    return lines
