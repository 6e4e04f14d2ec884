"""The two searches: for declarations, and for code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

from contextshrinker.core.index.search_state import SearchState
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import SymbolHit, SymbolSearch
from contextshrinker.core.query.lookup import clean, outside_graph
from contextshrinker.core.query.routes import is_route, routes_for
from contextshrinker.core.query.surroundings import with_surroundings
from contextshrinker.core.query.symbols import declared
from contextshrinker.core.workspace.root import relative_path

if TYPE_CHECKING:
    from contextshrinker.core.search.results import CodeSearch

_CALLS = "(s:Symbol)-[r:CALLS]->(o:Symbol)", "s.id, o.id, s.line + r.line_offset"
_SUCCESSORS = "(s:Symbol)-[:CALLS|REFERENCES]->(o:Symbol)", "(s:Symbol)<-[:OVERRIDES]-(o:Symbol)"


class Searcher:
    def __init__(self, root: Path, state: SearchState) -> None:
        self._root = root
        self._state = state

    def declarations(self, snapshot: Snapshot, query: str, limit: int, path: str) -> SymbolSearch:
        from contextshrinker.core.search.declarations import search_declarations

        query, limit = clean(query, "query"), max(limit, 1)
        path = relative_path(self._root, path)
        if is_route(query):
            return self._handlers(snapshot, query, limit, path)
        ids, total = search_declarations(self._state.index(snapshot), query, limit, path)
        places = [id.partition("::")[::2] for id in ids]
        outlines = snapshot.outlines(file for file, _ in places)
        hits = []
        for file, id in places:
            declaration = next(each for each in outlines[file].declarations if each.id == id)
            hits.append(SymbolHit(declared(snapshot, file, declaration), declaration.doc))
        return SymbolSearch(query, tuple(hits), total, outside_graph(snapshot))

    def _handlers(self, snapshot: Snapshot, query: str, limit: int, path: str) -> SymbolSearch:
        routes = routes_for(snapshot, query)
        if path:
            index = self._state.index(snapshot)
            allowed = set(compress(index.paths, index.files_under(path)))
            routes = [each for each in routes if each.handler.file in allowed]
        served = defaultdict(list)
        for route in routes:
            served[route.handler].append(f"{route.method} {route.path}".lstrip())
        hits = [SymbolHit(handler, "", tuple(each)) for handler, each in served.items()]
        note = "" if hits else "No route is known for it. Ask for `/` to list all that are."
        return SymbolSearch(query, tuple(hits[:limit]), len(hits), note)

    def code(self, snapshot: Snapshot, query: str, top_k: int | None, path: str) -> CodeSearch:
        from contextshrinker.core.search.code import search_code

        def calls(callers: list[str]) -> list[tuple[str, str, int]]:
            return sorted(
                (a, b, line) for a, b, line in snapshot.graph().for_each(*_CALLS, callers)
            )

        def successors(ids: list[str]) -> Iterator[tuple[str, str]]:
            for pattern in _SUCCESSORS:
                yield from (
                    (a, b) for a, b in snapshot.graph().for_each(pattern, "s.id, o.id", ids)
                )

        semantics = self._state.semantics()
        found = search_code(
            self._state.index(snapshot),
            query,
            read=snapshot.text,
            settings=semantics.settings,
            top_k=top_k,
            path=relative_path(self._root, path),
            semantics=semantics,
            calls=calls,
            successors=successors,
        )
        return with_surroundings(snapshot, found)
