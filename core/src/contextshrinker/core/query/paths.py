"""The shortest ways from one function to another, or else how far each end's calls lead."""

from collections.abc import Iterable
from itertools import pairwise
from math import inf
from typing import TypeAlias

from attrs import evolve

from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import CallPaths, Neighbor, Symbol
from contextshrinker.core.query.calls import RUNNING
from contextshrinker.core.query.details import members
from contextshrinker.core.query.lookup import find
from contextshrinker.core.query.walk import Visit, Walk
from contextshrinker.core.resolve.lookups import shared_depth

Path: TypeAlias = tuple[Neighbor, ...]

_LONGEST_PATH = 12
_MOST_EXPLORED = 500  # visits from each end, to show how far it leads if there is no way
_MOST_UNSTEERED = 50  # visits, after which it pays to work out the distances
_SLACKS = 0, 1, 2, 4, _LONGEST_PATH  # by how many calls a way may be longer than its distance
_MOST_PATHS = 10
_MOST_ENDS = 3
_WIDEST_LINE = 200


def call_paths(snapshot: Snapshot, start: str, end: str) -> CallPaths:
    """Either end may be the caller. A proven way comes before one through a possible caller."""
    first, second = _with_members(snapshot, start), _with_members(snapshot, end)
    walks = []
    for roots, goals, upward in (
        (first, second, False),
        (second, first, False),
        (second, first, True),
        (first, second, True),
    ):
        walks.append(Walk(snapshot, roots, upward=upward, limit=None))
        arrivals = _arrivals(walks[-1], goals, _LONGEST_PATH, _MOST_UNSTEERED)
        if not arrivals and walks[-1].frontier and walks[-1].depth < _LONGEST_PATH:
            arrivals = _steered_arrivals(snapshot, roots, goals, upward)
        if arrivals:
            paths = sorted((_path(visit, upward) for visit in arrivals), key=len)[:_MOST_PATHS]
            return CallPaths(start, end, tuple(paths), _LONGEST_PATH, _sources(snapshot, paths))
    onward = [_path(visit, upward=False) for visit in _ends(walks[0], second[0])]
    inward = [_path(visit, upward=True) for visit in _ends(walks[2], first[0])]
    return CallPaths(start, end, (), _LONGEST_PATH, {}, tuple(onward), tuple(inward))


def _with_members(snapshot: Snapshot, name: str) -> list[Symbol]:
    """To name a class or a file is to name all that it holds."""
    found = find(snapshot, name)
    return list(dict.fromkeys([*found, *(m for each in found for m in members(snapshot, each))]))


def _steered_arrivals(
    snapshot: Snapshot, roots: list[Symbol], goals: list[Symbol], upward: bool
) -> list[Visit]:
    """Walk only where a goal may be near enough, and allow a longer way each time."""
    from contextshrinker.core.query.distances import distances_in  # which loads NumPy

    distance = distances_in(snapshot.graph()).to(goals, _LONGEST_PATH, upward=upward)
    least = min(map(distance, roots))
    if least > _LONGEST_PATH:
        return []
    for length in sorted({min(least + slack, _LONGEST_PATH) for slack in _SLACKS}):

        def deadline(symbol: Symbol, length: int = length) -> int:
            return length - distance(symbol)

        starts = [root for root in roots if deadline(root) >= 0]
        walk = Walk(snapshot, starts, upward=upward, limit=None, deadline=deadline)
        if arrivals := _arrivals(walk, goals, length):
            return arrivals
    return []


def _arrivals(walk: Walk, goals: list[Symbol], deepest: int, most: float = inf) -> list[Visit]:
    """At the first level that has any, unless the walk has made `most` visits before that."""
    wanted = {symbol.id for symbol in goals}
    while True:
        arrivals = [visit for visit in walk.visits if visit.parent and visit.symbol.id in wanted]
        if (
            arrivals
            or walk.depth == deepest
            or len(walk.visits) > most
            or not walk.advance(RUNNING)
        ):
            return arrivals


def _ends(walk: Walk, goal: Symbol) -> list[Visit]:
    """Where a walk ran out, nearest to the goal by folder, and then furthest from its start."""
    _arrivals(walk, [], _LONGEST_PATH, _MOST_EXPLORED)
    unfinished = set(walk.frontier if walk.depth < _LONGEST_PATH else ())
    ends = [
        visit
        for visit in walk.visits
        if visit.parent and not (visit.children or visit.repeated or visit.symbol.is_test)
        if visit not in unfinished
    ]
    ends.sort(key=lambda visit: (-shared_depth(visit.symbol.file, goal.file), -visit.depth))
    return ends[:_MOST_ENDS]


def _path(last: Visit, upward: bool) -> Path:
    """From caller to callee. Each step says how the one before leads to it."""
    visits = [last]
    while parent := visits[-1].parent:
        visits.append(parent)
    if not upward:
        return tuple(visit.step for visit in reversed(visits))
    steps = [evolve(caller.step, symbol=callee.symbol) for caller, callee in pairwise(visits)]
    return Neighbor(last.symbol, ""), *steps


def _sources(snapshot: Snapshot, paths: Iterable[Path]) -> dict[str, str]:
    places = {
        (caller.symbol.file, callee.lines[0])
        for path in paths
        for caller, callee in pairwise(path)
        if callee.lines and callee.relation != "overrides"
    }
    texts = {path: snapshot.text(path).split("\n") for path, _ in places}
    return {f"{path}:{n}": texts[path][n - 1].strip()[:_WIDEST_LINE] for path, n in sorted(places)}
