"""Every line that holds a name, accounted for: what grep would find, and what each line means."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from attrs import evolve

from contextshrinker.core.facts import TYPE_KINDS, Kind
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import Occurrence, Symbol, Uses
from contextshrinker.core.query import coverage
from contextshrinker.core.query.edges import neighbors
from contextshrinker.core.query.lookup import find
from contextshrinker.core.query.occurrences import (
    FILE,
    OTHER,
    POSSIBLE,
    SITE,
    Subject,
    clipped,
    in_skipped_files,
    occurrences_in,
)
from contextshrinker.core.query.possible import possible_uses
from contextshrinker.core.query.symbols import in_order, symbols_in, word_of

_NAMING = [EdgeKind.CALLS, EdgeKind.REFERENCES, EdgeKind.EXTENDS, EdgeKind.IMPLEMENTS]


def uses(snapshot: Snapshot, name: str) -> Uses:
    found = find(snapshot, name)
    families = _families(snapshot, found)
    owner = {symbol: root for root, family in families.items() for symbol in family}
    targets = _site_lines(snapshot, owner)
    lines: dict[tuple[str, int], Occurrence] = {}
    unread = coverage.blind_spots(snapshot)
    for word, symbols in _by_word(found, families).items():
        subject = Subject(
            word, snapshot.entries[symbols[0].file].language, symbols, _by_file(targets)
        )
        for each in occurrences_in(snapshot, subject, snapshot.holders([word])[word]):
            lines.setdefault((each.file, each.line), each)
        skipped, failed = in_skipped_files(snapshot, word, snapshot.entries)
        lines |= {(each.file, each.line): each for each in skipped}
        unread += failed
    # A call by another name, such as an alias or `super(...)`, must follow a new signature too.
    for path, numbers in _by_file(targets.keys() - lines.keys()).items():
        source = snapshot.text(path).split("\n")
        lines |= {(path, n): Occurrence(path, n, SITE, clipped(source[n - 1], "")) for n in numbers}

    likely = {
        (use.symbol.file, line)
        for symbol in found
        for use in possible_uses(snapshot, symbol)
        if use.is_likely
        for line in use.lines
    }
    lists = defaultdict(list)
    for place in sorted(lines, key=lambda place: (snapshot.entries[place[0]].is_test, place)):
        each = lines[place]
        if place in targets:
            each = evolve(each, kind=SITE, target=targets[place].id)
        elif each.kind == SITE:
            each = evolve(each, target=_nearest_target(place, targets, found).id)
        elif each.kind == POSSIBLE:
            each = evolve(each, is_likely=place in likely)
        lists[each.kind if each.kind in (SITE, POSSIBLE, OTHER) else FILE].append(each)
    sites, possible, mentions, others = (tuple(lists[k]) for k in (SITE, POSSIBLE, FILE, OTHER))
    return Uses(
        word_of(found[0]), tuple(families), sites, possible, mentions, others, tuple(unread)
    )


def _families(snapshot: Snapshot, found: list[Symbol]) -> dict[Symbol, list[Symbol]]:
    """Each namesake with all that must keep its name: overrides both ways, and constructors."""
    families: dict[Symbol, list[Symbol]] = {}
    seen: set[Symbol] = set()
    for root in found:
        family, level = [], [] if root in seen else [root]
        while level:
            seen.update(level)
            family += level
            steps = [
                step.symbol
                for incoming in (True, False)
                for listed in neighbors(
                    snapshot, level, [EdgeKind.OVERRIDES], incoming=incoming
                ).values()
                for step in listed
            ]
            level = sorted(set(steps) - seen, key=in_order)
        if family and root.kind in TYPE_KINDS:
            own = f"{root.name}.{word_of(root)}"
            inside = symbols_in(snapshot, root.file)
            family += [
                each for each in inside if each.kind == Kind.CONSTRUCTOR and each.name == own
            ]
        if family:
            families[root] = family
    return families


def _by_word(
    found: Sequence[Symbol], families: dict[Symbol, list[Symbol]]
) -> dict[str, list[Symbol]]:
    by_word: defaultdict[str, list[Symbol]] = defaultdict(list)
    for root in found:
        by_word[word_of(root)] += families.get(root, [root])
    return {word: symbols for word, symbols in by_word.items() if word}


def _site_lines(snapshot: Snapshot, owner: dict[Symbol, Symbol]) -> dict[tuple[str, int], Symbol]:
    """The places that declare a family or have an edge to it, each with the family's first."""
    targets = {(symbol.file, symbol.line): root for symbol, root in owner.items() if symbol.line}
    edges = neighbors(snapshot, owner, [*_NAMING, EdgeKind.IMPORTS], incoming=True)
    for symbol, root in owner.items():
        for step in edges[symbol.id]:
            for line in filter(None, step.lines):
                targets.setdefault((step.symbol.file, line), root)
    return targets


def _by_file(places: Iterable[tuple[str, int]]) -> dict[str, set[int]]:
    lines = defaultdict(set)
    for path, line in places:
        lines[path].add(line)
    return lines


def _nearest_target(
    place: tuple[str, int], targets: dict[tuple[str, int], Symbol], found: list[Symbol]
) -> Symbol:
    """Which namesake an import or a closing tag is about: the one that its file uses."""
    if len(found) == 1:
        return found[0]
    return next((root for (path, _), root in targets.items() if path == place[0]), found[0])
