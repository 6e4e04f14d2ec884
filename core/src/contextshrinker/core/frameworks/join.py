"""Pairs the ports of all files: endpoints with mounts and requests, and offers with demands.

    api/items.py    Endpoint(router, "GET", "/{id}", show)
    main.py         Mount(app, router, "/api/items")          route  GET /api/items/{id} -> show
    web/items.ts    Request("GET", "/api/items/{}")           edge   sends to show

Invariants:
- The result depends only on the ports, not on their order.
- An edge is proven only if one target fits best. Of equal targets, the one nearest to the source
  counts, as a repository may hold several applications. The rest are possible.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from contextshrinker.core.frameworks.routing import Mounts, Routes, Served
from contextshrinker.core.frameworks.urls import fits_with_holes
from contextshrinker.core.links import EdgeKind, Link, Route
from contextshrinker.core.ports import HOLE, Demand, Endpoint, Joined, Offer, Port, Request
from contextshrinker.core.resolve.lookups import shared_depth

HTTP = "http"
_SEVERAL_WORDS = r"[a-z][A-Z]|\w[-_.: ]\w"
_MAX_POSSIBLE = 40  # a request or a key that fits more targets says nothing


class _Target(NamedTuple):
    id: str
    via: str
    file: str  # where it is offered
    source: str


def join(ports: Mapping[str, Sequence[Port]], tests: Container[str] = ()) -> dict[str, Joined]:
    """Each file's share. What one of the `tests` files offers, only such files reach."""
    located = [(path, port) for path in sorted(ports) for port in ports[path]]
    endpoints = [(path, port) for path, port in located if isinstance(port, Endpoint)]
    mounts = Mounts(port for _, port in located)
    real_mounts = Mounts(port for path, port in located if path not in tests)
    served: list[Served] = []
    for_tests: list[Served] = []  # a test may mount a real router at a path of its own
    for path, endpoint in endpoints:
        for_tests += mounts.serve(endpoint, path)
        served += (mounts if path in tests else real_mounts).serve(endpoint, path)
    joined: defaultdict[str, Joined] = defaultdict(Joined)
    for route, path in dict.fromkeys((Route(r.handler, r.route, r.line), r.file) for r in served):
        joined[path].routes.append(route)
    all_routes, all_offers = Routes([*dict.fromkeys(served + for_tests)]), _Offers(located)
    real_routes = Routes([route for route in served if route.file not in tests])
    real_offers = _Offers((path, port) for path, port in located if path not in tests)
    edges = _Edges()
    for path, port in located:
        if isinstance(port, Request):
            _request(edges, path, port, all_routes if path in tests else real_routes)
        elif isinstance(port, Demand):
            _demand(edges, path, port, all_offers if path in tests else real_offers)
    edges.share(joined)
    return dict(joined)


def _space(port: Offer | Demand) -> str:
    """Where a key is looked up."""
    return f"{port.channel} {port.scope}"


class _Offers:
    def __init__(self, located: Iterable[tuple[str, Port]]) -> None:
        self._by_key: defaultdict[str, dict[str, list[_Target]]] = defaultdict(dict)
        self._patterns: defaultdict[str, list[str]] = defaultdict(list)  # the keys with holes
        self._in_any_scope: defaultdict[tuple[str, str], list[_Target]] = defaultdict(list)
        self._similar: dict[tuple[str, str], list[_Target]] = {}
        for path, port in located:
            if isinstance(port, Offer):
                target = _Target(port.target or port.source, port.key, path, port.source)
                self._by_key[_space(port)].setdefault(port.key, []).append(target)
                if port.scope and re.search(_SEVERAL_WORDS, port.key):
                    self._in_any_scope[port.channel, port.key].append(target)
                if HOLE in port.key and port.key.replace(HOLE, ""):
                    self._patterns[_space(port)].append(port.key)

    def exact(self, channel: str, key: str) -> list[_Target]:
        return self._by_key[channel].get(key, []) if HOLE not in key else []

    def in_any_scope(self, demand: Demand) -> list[_Target]:
        """One emitter may be known by several types, and a rare key then tells what is meant."""
        return self._in_any_scope.get((demand.channel, demand.key), []) if demand.scope else []

    def similar(self, channel: str, key: str) -> list[_Target]:
        """The offers that a key may mean, if a hole on either side is filled."""
        if (channel, key) not in self._similar:
            offers = self._by_key[channel]
            if HOLE not in key:
                keys = [other for other in self._patterns[channel] if fits_with_holes(other, key)]
            elif key.replace(HOLE, ""):
                keys = [other for other in offers if fits_with_holes(key, other)]
            else:
                keys = []
            self._similar[channel, key] = [target for other in keys for target in offers[other]]
        return self._similar[channel, key]


class _Edges:
    """Gathers the lines of each edge."""

    def __init__(self) -> None:
        self._lines: defaultdict[tuple[str, bool, Link], set[int]] = defaultdict(set)

    def add(self, path: str, port: Request | Demand, targets: list[_Target], is_sure: bool) -> None:
        by_id = {target.id: target for target in reversed(targets) if target.id != port.source}
        evidence = port.channel if isinstance(port, Demand) else HTTP
        for target in by_id.values() if is_sure or len(by_id) <= _MAX_POSSIBLE else ():
            link = Link(port.kind, port.source, target.id, (), evidence, target.via)
            self._lines[path, is_sure, link].add(port.line)

    def share(self, joined: defaultdict[str, Joined]) -> None:
        for (path, is_sure, link), lines in self._lines.items():
            links = joined[path].links if is_sure else joined[path].possible
            ordered = tuple(sorted(lines))
            links.append(
                Link(link.kind, link.source, link.target, ordered, link.evidence, link.via)
            )


def _request(edges: _Edges, path: str, request: Request, routes: Routes) -> None:
    match = routes.match(request.method, request.url)
    targets = _nearest([_target_of(route) for route in match.routes], path, request.source)
    if request.kind is EdgeKind.SENDS:
        distinct = {target.id for target in targets}
    else:  # a link leads to a path, whichever method is used on it
        distinct = {target.via.rpartition(" ")[2] for target in targets}
    is_one = len(distinct) == 1 or len({target.id for target in targets}) == 1
    edges.add(path, request, targets, match.is_sure and is_one and request.is_ours)


def _target_of(route: Served) -> _Target:
    return _Target(route.handler, route.route, route.file, route.source)


def _demand(edges: _Edges, path: str, demand: Demand, offers: _Offers) -> None:
    targets = offers.exact(_space(demand), demand.key)
    if not targets:
        edges.add(path, demand, offers.in_any_scope(demand), is_sure=False)
    elif demand.reaches_all:
        edges.add(path, demand, targets, is_sure=True)
    else:
        targets = _nearest(targets, path, demand.source)
        edges.add(path, demand, targets, len({target.id for target in targets}) == 1)
        return
    edges.add(path, demand, offers.similar(_space(demand), demand.key), is_sure=False)


def _nearest(targets: list[_Target], path: str, source: str) -> list[_Target]:
    """Those offered in the same function, else in the same file, else in the closest folder."""
    if len(targets) < 2:
        return targets
    ranks = [
        (target.source == source, target.file == path, shared_depth(target.file, path))
        for target in targets
    ]
    best = max(ranks)
    return [target for target, rank in zip(targets, ranks, strict=True) if rank == best]
