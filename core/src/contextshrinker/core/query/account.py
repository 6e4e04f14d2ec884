"""Where else a name stands, to be said beside a list of its users, or beside "no callers"."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from contextshrinker.core.facts import Kind
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Account, Neighbor, Occurrence, Symbol
from contextshrinker.core.query import coverage
from contextshrinker.core.query.occurrences import (
    OTHER,
    SITE,
    Subject,
    in_skipped_files,
    occurrences_in,
)
from contextshrinker.core.query.symbols import word_of
from contextshrinker.core.store import schema

_BRIEF_BYTES = 400_000  # of source that is sorted for an answer to another question


def account(snapshot: Snapshot, symbol: Symbol, listed: Iterable[Neighbor]) -> Account:
    """The lines that hold a symbol's name, beside its edges and the uses that are `listed`."""
    return account_of(snapshot, subjects_of(snapshot, [symbol]), listed)


def subjects_of(snapshot: Snapshot, symbols: Sequence[Symbol]) -> list[Subject]:
    """Code seldom spells the name of a file, a test or a constructor, so those have none."""
    by_word = defaultdict(list)
    for symbol in symbols:
        if symbol.kind not in (schema.FILE, Kind.CONSTRUCTOR) and '"' not in symbol.name:
            by_word[word_of(symbol)].append(symbol)
    return [
        Subject(word, snapshot.entries[namesakes[0].file].language, namesakes, {})
        for word, namesakes in by_word.items()
        if word and word != "default"  # a default export is imported under any name
    ]


def account_of(
    snapshot: Snapshot, subjects: Sequence[Subject], listed: Iterable[Neighbor]
) -> Account:
    """Files outside the graph are always read. Source is, until it grows too much for an aside."""
    known = {(use.symbol.file, line) for use in listed for line in use.lines}
    holders = snapshot.holders({subject.word for subject in subjects})
    code = [path for path in snapshot.entries if coverage.is_skipped_code(snapshot, path)]
    lines: dict[tuple[str, int], Occurrence] = {}
    unread, unsorted, room = coverage.blind_spots(snapshot), set(), _BRIEF_BYTES
    read = cache(snapshot.text)
    for subject in sorted(subjects, key=lambda each: len(holders[each.word])):
        paths = []
        for path in sorted(holders[subject.word], key=lambda p: snapshot.entries[p].is_test):
            entry = snapshot.entries[path]
            if entry.is_source and not (entry.has_syntax_errors or entry.unlinked):
                if entry.size > room:
                    unsorted.add(path)
                    continue
                room -= entry.size
            paths.append(path)
        skipped, failed = in_skipped_files(snapshot, subject.word, code)
        found = list(occurrences_in(subject, snapshot, paths, read))
        for each in found + skipped:
            if each.kind not in (SITE, OTHER) and (each.file, each.line) not in known:
                lines.setdefault((each.file, each.line), each)
        unread += failed
        unread += [f"{each.file} ({snapshot.entries[each.file].skipped})" for each in skipped]
        # Beside a syntax error, even an edge may be of the wrong kind, or from the wrong symbol.
        unread += [
            f"{each.file} (syntax error)"
            for each in found
            if snapshot.entries[each.file].has_syntax_errors
            and (each.file, each.line) not in {(s.file, s.line) for s in subject.symbols}
        ]
    ordered = sorted(
        lines.values(), key=lambda e: (snapshot.entries[e.file].is_test, e.file, e.line)
    )
    return Account(tuple(ordered), len(unsorted), tuple(sorted(set(unread))), bool(subjects))
