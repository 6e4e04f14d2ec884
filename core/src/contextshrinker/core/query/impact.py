"""What a change can break, nearest first, and the tests that reach it."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import AffectedSymbol, Impact, Neighbor, RemovedSymbol, Symbol
from contextshrinker.core.query.account import account_of, subjects_of
from contextshrinker.core.query.calls import DEEPEST, RUNNING
from contextshrinker.core.query.changes import Changes, Declare, Removal, changes_since
from contextshrinker.core.query.details import members
from contextshrinker.core.query.lookup import find_listed
from contextshrinker.core.query.occurrences import POSSIBLE, Subject, occurrences_in
from contextshrinker.core.query.possible import ranked, unproved
from contextshrinker.core.query.routes import all_routes
from contextshrinker.core.query.symbols import in_order, innermost, symbols_in, top_level, word_of
from contextshrinker.core.query.tests import TestSearch
from contextshrinker.core.query.walk import Visit, Walk
from contextshrinker.core.store.schema import FILE

_USES = [*RUNNING, EdgeKind.REFERENCES, EdgeKind.EXTENDS, EdgeKind.IMPLEMENTS]


def asked_changes(
    snapshot: Snapshot, names: Sequence[str], diff: str | None, declare: Declare
) -> Changes:
    """Those of a diff. With neither names nor a commit, the uncommitted ones."""
    if diff or not names:
        return changes_since(snapshot, diff or "HEAD", declare)
    return Changes([], [], [], [], {})


def impact(
    snapshot: Snapshot, names: Sequence[str], changes: Changes, depth: int, limit: int | None
) -> Impact:
    named = [symbol for name in names for symbol in find_listed(snapshot, name)]
    changed = list(dict.fromkeys([*named, *changes.symbols]))
    # To name a class or a file is to name all that it holds.
    held = [member for symbol in named for member in members(snapshot, symbol)]
    roots = list(dict.fromkeys([*changed, *held]))
    removed = _removed(snapshot, changes.removed)

    depth = min(max(depth, 1), DEEPEST)
    walk = Walk(snapshot, roots, upward=True, limit=limit and limit + len(roots))
    # What overrides or imports the changed code must follow it. Further out, only uses matter.
    kinds = list(EdgeKind)
    while walk.depth < depth and walk.advance(kinds):
        kinds = _USES
    within, depth = list(walk.visits), depth if walk.complete else walk.depth
    is_complete = walk.complete
    _add_broken_users(walk, removed)
    search = TestSearch(snapshot, walk, _USES)
    tests = search.run()

    reached = _nearest(walk, within)
    proven = [each for each in reached if not each.is_possible]
    unlikely = _unlikely_users(walk.roots)
    possible = [*_possible_steps(walk, within), *unlikely]
    listed = [*possible, *(use for each in removed for use in each.possible_users)]
    subjects = subjects_of(snapshot, changed) + [_subject(snapshot, e) for e in changes.removed]
    gone = {(each.module, each.language) for each in subjects if each.module}
    subjects += [Subject(module, language, (), {}) for module, language in sorted(gone)]
    subjects += [  # a script or an import by a string may name a file
        Subject(word_of(file), snapshot.entries[file.file].language, [file], {})
        for file in named
        if file.kind == FILE and word_of(file)
    ]
    has_all_tests = walk.complete and not walk.has_left_tests
    return Impact(
        changed=tuple(changed),
        affected=tuple(each for each in proven if not each.symbol.is_test),
        tests=tuple(tests),
        possible=tuple(dict.fromkeys(e for e in possible if _is_unproved(walk, e.symbol))),
        removed=tuple(removed),
        other_files=tuple(changes.other_files),
        depth=depth,
        complete=is_complete,
        notes=tuple(changes.notes),
        test_helpers=tuple(
            each
            for each in proven
            if each.symbol.is_test and each.distance == 1 and not search.is_runnable(each.symbol)
        ),
        has_all_tests=has_all_tests,
        unfollowed=len(_unfollowed(walk, within) - {use.symbol.id for use in possible}),
        account=account_of(snapshot, subjects, listed),
        routes=tuple(each for each in all_routes(snapshot) if _is_run(walk, each.handler)),
        untested=tuple(search.untested(changed)) if has_all_tests else (),
    )


def _nearest(walk: Walk, visits: list[Visit]) -> list[AffectedSymbol]:
    """Each symbol by its shortest proven way, with every line on which it leads to the change."""
    found: dict[Symbol, AffectedSymbol] = {}
    for visit in sorted(visits, key=lambda each: each.is_possible):
        symbol, step = visit.symbol, visit.step
        if not visit.parent or visit.is_dispatch or not walk.first[symbol.id].parent:
            continue
        known = found.get(symbol)
        if known is None:
            through, distance = visit.parent.symbol, max(visit.depth, 1)
            found[symbol] = AffectedSymbol(
                symbol, distance, step.relation, through, step.lines, visit.is_possible, step.via
            )
        elif not visit.is_possible:
            found[symbol] = evolve(known, lines=tuple(sorted({*known.lines, *step.lines})))
    return sorted(found.values(), key=lambda each: (each.distance, *in_order(each.symbol)))


def _possible_steps(walk: Walk, visits: list[Visit]) -> list[Neighbor]:
    """The likely callers, and then the production code that reaches the change through them."""
    steps = [
        visit.step
        for visit in visits
        if visit.is_possible
        and not visit.is_dispatch
        and (not visit.symbol.is_test or visit.parent in walk.roots)
    ]
    return sorted(steps, key=lambda step: step.symbol.is_test)


def _unlikely_users(roots: list[Visit]) -> list[Neighbor]:
    """Namesakes share one list, which is ranked for the first of them."""
    first_holders: dict[int, Visit] = {}
    for root in roots:
        first_holders.setdefault(id(root.unlikely), root)
    return [use for root in first_holders.values() for use in ranked(root.unlikely, root.symbol)]


def _unfollowed(walk: Walk, visits: list[Visit]) -> set[str]:
    """The IDs of the affected code's unlikely callers, but for those that a proven way reaches."""
    lists = {id(visit.unlikely): visit.unlikely for visit in visits if visit.parent}
    callers = {use.symbol for uses in lists.values() for use in uses}
    return {caller.id for caller in callers if _is_unproved(walk, caller)}


def _is_run(walk: Walk, handler: Symbol) -> bool:
    visit = walk.first.get(handler.id)
    return bool(visit and not (visit.is_possible or visit.is_dispatch or handler.is_test))


def _is_unproved(walk: Walk, symbol: Symbol) -> bool:
    return symbol.id not in walk.first or walk.first[symbol.id].is_possible


def _add_broken_users(walk: Walk, removed: list[RemovedSymbol]) -> None:
    """The tests that reach a user of a removed name are to be run too."""
    for each in removed:
        gone = Symbol(f"{each.file}::{each.name}", each.name, "", each.file, 0, 0, 0, "", False)
        root = Visit(Neighbor(gone, ""))
        for use in each.possible_users:
            walk.frontier += walk.step(root, use)


def _removed(snapshot: Snapshot, removals: list[Removal]) -> list[RemovedSymbol]:
    """A use of what no longer exists cannot be resolved, so it is found by name."""
    subjects = [_subject(snapshot, removal) for removal in removals]
    holders = snapshot.holders({word for each in subjects for word in (each.word, each.module)})
    removed = []
    for removal, subject in zip(removals, subjects, strict=True):
        users = unproved(snapshot, removal.bare_name, removal.language)
        if subject.module:
            paths = set(holders[subject.word]).intersection(holders[subject.module])
            users += _orphans(snapshot, subject, paths - {use.symbol.file for use in users})
        removed.append(RemovedSymbol(removal.file, removal.name, tuple(users)))
    return removed


def _orphans(snapshot: Snapshot, subject: Subject, paths: set[str]) -> Iterator[Neighbor]:
    """The uses through an import of a deleted file, which the graph takes for a library."""
    for each in occurrences_in(subject, snapshot, sorted(paths)):
        if each.kind == POSSIBLE:
            user = innermost(symbols_in(snapshot, each.file), each.line)
            yield Neighbor(user or top_level(snapshot, each.file), "read", (each.line,), "name")


def _subject(snapshot: Snapshot, removal: Removal) -> Subject:
    is_orphaned = removal.file not in snapshot.entries and "." not in removal.name
    *_, folder, file = f"/{removal.file}".split("/")
    stem = file.partition(".")[0]
    module = folder if stem in ("__init__", "index") else stem
    word = removal.bare_name.lstrip("#$")
    return Subject(word, removal.language, (), {}, module if is_orphaned else "")
