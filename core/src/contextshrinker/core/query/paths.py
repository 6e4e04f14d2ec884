"""The shortest ways from one function to another, or else how far each end's calls lead."""

from collections.abc import Iterable
from itertools import pairwise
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
        if arrivals := _arrivals(walks[-1], goals):
            paths = sorted((_path(visit, upward) for visit in arrivals), key=len)[:_MOST_PATHS]
            return CallPaths(start, end, tuple(paths), _LONGEST_PATH, _sources(snapshot, paths))
    onward = [_path(visit, upward=False) for visit in _ends(walks[0], second[0])]
    inward = [_path(visit, upward=True) for visit in _ends(walks[2], first[0])]
    return CallPaths(start, end, (), _LONGEST_PATH, {}, tuple(onward), tuple(inward))


def _with_members(snapshot: Snapshot, name: str) -> list[Symbol]:
    """To name a class or a file is to name all that it holds."""
    found = find(snapshot, name)
    return list(dict.fromkeys([*found, *(m for each in found for m in members(snapshot, each))]))


def _arrivals(walk: Walk, goals: list[Symbol]) -> list[Visit]:
    wanted = {symbol.id for symbol in goals}
    while True:
        arrivals = [visit for visit in walk.visits if visit.parent and visit.symbol.id in wanted]
        if arrivals or walk.depth == _LONGEST_PATH or not walk.advance(RUNNING):
            return arrivals


def _ends(walk: Walk, goal: Symbol) -> list[Visit]:
    """Where a walk ran out, nearest to the goal by folder, and then furthest from its start."""
    ends = [
        visit
        for visit in walk.visits
        if visit.parent and not (visit.children or visit.repeated or visit.symbol.is_test)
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
