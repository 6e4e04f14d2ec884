"""The HTTP routes, and the handler of a URL."""

import re
from typing import Any

from contextshrinker.core.frameworks.urls import RouteTrie, parse_route, template_of
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Route, Symbol
from contextshrinker.core.query.per_graph import per_graph
from contextshrinker.core.query.symbols import columns, to_symbol
from contextshrinker.core.store.graph import Graph

_ASKED = re.compile(r"(?:([A-Za-z]{3,7})\s+)?(?:https?://[^/\s]+)?(/\S*)")
_ROUTES = f"""
MATCH (f:Symbol)-[r:ROUTES]->(s:Symbol) RETURN r.route, f.id, r.line_offset, {columns("s")}
"""


def is_route(text: str) -> bool:
    return _ASKED.fullmatch(text) is not None


def all_routes(snapshot: Snapshot) -> list[Route]:
    """In order of path. Those that tests register come last."""
    found = {}
    for route, file, line, *row in _rows(snapshot.graph()):
        method, space, path = route.partition(" ")
        if not space or method.startswith("/"):
            method, path = "", route
        handler = to_symbol(row)
        found[snapshot.entries[file].is_test, path, method, handler.id] = Route(
            method, path, handler, file, line
        )
    return [found[key] for key in sorted(found)]


@per_graph
def _rows(graph: Graph) -> list[list[Any]]:
    return graph.run(_ROUTES)


def routes_for(snapshot: Snapshot, text: str) -> list[Route]:
    """The routes that answer a URL or else lie under it, or whose path or handler holds a text."""
    routes, asked = all_routes(snapshot), _ASKED.fullmatch(text.strip())
    if asked is None:
        words = text.lower().split()
        described = (f"{each.method} {each.path} {each.handler.id}".lower() for each in routes)
        return [
            r for r, said in zip(routes, described, strict=True) if all(w in said for w in words)
        ]
    method = (asked[1] or "").upper()
    routes = [each for each in routes if not method or each.method in (method, "")]
    url = _segments(_path_of(asked))
    under = [each for each in routes if _segments(each.path)[: len(url)] == url]
    exact = [each for each in under if len(_segments(each.path)) == len(url)]
    if exact and method:
        return exact
    return list(dict.fromkeys([*(exact or _answering(routes, url)), *under]))


def handlers_of(snapshot: Snapshot, text: str) -> list[Symbol]:
    """The handlers of a route or a URL, without those of the routes under it."""
    asked = _ASKED.fullmatch(text)
    if asked is None:
        return []
    routes, url = routes_for(snapshot, text), _segments(_path_of(asked))
    chosen = [each for each in routes if _segments(each.path) == url] or _answering(routes, url)
    real = [each for each in chosen if not snapshot.entries[each.file].is_test]
    return list(dict.fromkeys(each.handler for each in real or chosen))


def _path_of(asked: re.Match[str]) -> str:
    return re.split(r"\?(?!P?<)", asked[2])[0]


def _answering(routes: list[Route], url: list[str]) -> list[Route]:
    """As a server would choose: a word before a parameter. A route that takes all is no answer."""
    trie: RouteTrie[Route] = RouteTrie()
    for route in routes:
        if any(any(segment.texts) for segment in parse_route(route.path)):
            trie.add(parse_route(route.path), route)
    found = list(trie.find(url, guesses=False))
    best = max((fits for fits, _ in found), default=())
    chosen = {route for fits, group in found if fits == best for route in group}
    return [route for route in routes if route in chosen]


def _segments(path: str) -> list[str]:
    """With every spelling of a parameter as `{}`."""
    return [segment for segment in template_of(path).split("/") if segment]
