"""Gives each endpoint its full paths and names, and finds the endpoints that a request reaches."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from contextshrinker.core.frameworks.patterns import readable
from contextshrinker.core.frameworks.urls import (
    Fit,
    Fits,
    RouteTrie,
    Url,
    parse_route,
    parse_url,
    template_of,
)
from contextshrinker.core.ports import HOLE, Endpoint, Mount, Router

_MAX_PLACES = 64  # of one router, which mounts of mounts would multiply
_MAX_DEPTH = 50
_MAX_BASE = 4  # segments of a base URL
_NAMED = re.compile(r"[^?#]*?<route ([^>]*)>(.*)")


class Place(NamedTuple):
    """Where a router's routes stand in the application."""

    prefix: str = ""
    namespace: str = ""
    root: str = ""


class Served(NamedTuple):
    """An endpoint at one of its full paths."""

    method: str
    path: str
    name: str
    handler: str
    file: str
    source: str
    line: int
    is_page: bool

    @property
    def route(self) -> str:
        return f"{self.method} {readable(self.path)}".lstrip()


class Mounts:
    def __init__(self, ports: Iterable[object]) -> None:
        self._own: dict[str, Place] = {}
        self._mounts: defaultdict[str, list[Mount]] = defaultdict(list)
        self._places: dict[str, list[Place]] = {}
        self._unprefixed: defaultdict[str, RouteTrie[str]] = defaultdict(RouteTrie)
        for port in ports:
            if isinstance(port, Router):
                self._own.setdefault(port.router, Place(port.prefix, port.namespace, port.router))
                for route in port.unprefixed:
                    method, _, path = route.partition("/")
                    self._unprefixed[port.router].add(parse_route(path), method.strip())
            elif isinstance(port, Mount) and port.child:
                self._mounts[port.child].append(port)

    def serve(self, endpoint: Endpoint, file: str) -> Iterator[Served]:
        handler, method = endpoint.handler or endpoint.source, endpoint.method.upper()
        for prefix, namespace, root in self._places_of(endpoint.router, 0):
            path = "/" + _joined(prefix, endpoint.path).lstrip("/")
            if root in self._unprefixed:
                path = self._unless_exempt(root, method, path)
            name = endpoint.name and namespace + endpoint.name
            place = file, endpoint.source, endpoint.line
            yield Served(method, path, name, handler, *place, endpoint.is_page)

    def _unless_exempt(self, root: str, method: str, path: str) -> str:
        """A full path, or that path without its root's prefix if the root exempts it."""
        rest = path[1:].removeprefix(self._own[root].prefix.strip("/")).lstrip("/")
        found = self._unprefixed[root].find([*filter(None, rest.split("/"))], guesses=False)
        return f"/{rest}" if any("" in exempt or method in exempt for _, exempt in found) else path

    def _places_of(self, router: str, depth: int) -> list[Place]:
        if router in self._places:
            return self._places[router]
        self._places[router] = []  # so a mount that closes a cycle adds nothing
        own, places = self._own.get(router, Place()), []
        if own.prefix == HOLE and router in self._mounts:  # it was only known to be no root
            own = Place()
        for mount in self._mounts.get(router, ()) if depth < _MAX_DEPTH else ():
            if mount.replaces:
                inner = Place(mount.prefix or own.prefix, mount.namespace or own.namespace)
            else:
                inner = Place(_joined(mount.prefix, own.prefix), mount.namespace + own.namespace)
            for prefix, namespace, root in self._places_of(mount.parent, depth + 1):
                whole = _joined(prefix, inner.prefix)
                places.append(Place(whole, namespace + inner.namespace, root))
        self._places[router] = list(dict.fromkeys(places))[:_MAX_PLACES] or [own]
        return self._places[router]


def _joined(prefix: str, path: str) -> str:
    """Two parts of a path with one slash between, and without a regular expression's anchors."""
    path = path.removeprefix("^").removesuffix("$").removesuffix(r"\Z")
    prefix = prefix.removeprefix("^")
    if prefix and path:
        return f"{prefix.rstrip('/')}/{path.lstrip('/')}"
    return prefix or path


class Match(NamedTuple):
    routes: Sequence[Served] = ()  # all equally good
    is_sure: bool = False


class _Attempt(NamedTuple):
    trie: RouteTrie[Served]
    segments: Sequence[str]
    guesses: bool = False  # whether a hole may stand for a word
    is_sure: bool = False


class Routes:
    def __init__(self, served: Sequence[Served]) -> None:
        self._served = served
        self._matches: dict[tuple[str, str], Match] = {}

    def match(self, method: str, url: str) -> Match:
        key = method.upper(), url
        if key not in self._matches:
            self._matches[key] = self._match(*key)
        return self._matches[key]

    def _match(self, method: str, text: str) -> Match:
        if named := _NAMED.fullmatch(text):
            routes, rest = self._by_name.get(named[1], []), named[2]
            if not routes or rest.replace(HOLE, "")[:1] in "?#":
                return Match(_for_method(routes, method), is_sure=True)
            text = template_of(routes[0].path) + rest
        url = parse_url(text)
        if url is None:
            return Match()
        for attempt in self._attempts(url):
            found = attempt.trie.find(attempt.segments, guesses=attempt.guesses)
            if best := _most_specific(found, method, url):
                return Match(_for_method(best, method), attempt.is_sure)
        if url.has_base:
            return Match()
        fallbacks = self._whole.find(url.segments, guesses=False)
        return Match(_for_method([route for _, group in fallbacks for route in group], method))

    def _attempts(self, url: Url) -> Iterator[_Attempt]:
        """The ways to read a URL, the likeliest first. A hole at its end may be a query string."""
        segments, last = url.segments, "".join(url.segments[-1:])
        if last.endswith(HOLE) and last != HOLE:
            segments = *segments[:-1], last.removesuffix(HOLE)
        for reading in dict.fromkeys((segments, url.segments)):
            yield _Attempt(self._whole, reading, is_sure=True)
            if url.has_base:
                yield _Attempt(self._tails, reading, is_sure=True)
        yield _Attempt(self._tails, segments)
        if segments[:1] == ("api",):  # which a development proxy often takes off
            yield _Attempt(self._whole, segments[1:])
        yield _Attempt(self._whole, url.segments, guesses=True)
        if url.has_base:
            yield _Attempt(self._tails, url.segments, guesses=True)
        if last == HOLE:
            yield _Attempt(self._whole, segments[:-1])

    @cached_property
    def _by_name(self) -> dict[str, list[Served]]:
        by_name = defaultdict(list)
        for route in self._served:
            by_name[route.name].append(route)
        return by_name

    @cached_property
    def _whole(self) -> RouteTrie[Served]:
        trie = RouteTrie[Served]()
        for route in self._served:
            trie.add(parse_route(route.path), route)
        return trie

    @cached_property
    def _tails(self) -> RouteTrie[Served]:
        """What is left of each path after words that a client's base URL may end with."""
        trie = RouteTrie[Served]()
        for route in self._served:
            segments = parse_route(route.path)
            for start in range(1, min(len(segments), _MAX_BASE + 1)):
                if len(segments[start - 1].texts) > 1:
                    break
                if len(segments[start].texts) == 1:
                    trie.add(segments[start:], route)
        return trie


def _takes(route: Served, method: str) -> bool:
    return not method or route.method in ("", method) or (method, route.method) == ("HEAD", "GET")


def _for_method(routes: Sequence[Served], method: str) -> Sequence[Served]:
    """The routes that take a method. One that names it comes before one that takes any."""
    own = [route for route in routes if method and route.method == method]
    return own or [route for route in routes if _takes(route, method)]


def _names_page(url: Url, fits: Fits) -> bool:
    """A back end often has the same paths as the pages in front of it, below some base."""
    return not url.has_base and (not fits or Fit.WORD in fits)


def _most_specific(
    found: Iterable[tuple[Fits, Sequence[Served]]], method: str, url: Url
) -> list[Served]:
    """Unless the whole URL is known, and fits no catch-all, one word at least must be the same."""
    is_known = not url.has_base and not any(HOLE in segment for segment in url.segments)
    telling = defaultdict(list)
    for fits, group in found:
        if Fit.WORD in fits or (is_known and Fit.CATCH_ALL not in fits):
            telling[fits].append(group)
    for fits in sorted(telling, reverse=True):
        taking = [route for group in telling[fits] for route in group if _takes(route, method)]
        if best := [route for route in taking if not route.is_page or _names_page(url, fits)]:
            return best
    return []
