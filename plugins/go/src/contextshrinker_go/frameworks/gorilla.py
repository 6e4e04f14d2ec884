"""The routes of gorilla/mux, each of which is built by a chain of calls in any order."""

from contextshrinker.core import Code, Endpoint, Found, Mount, Site, Term, on_file
from contextshrinker_go.frameworks.net_http import delegation
from contextshrinker_go.frameworks.routing import Routing, handler_of, methods_of
from contextshrinker_go.frameworks.tables import rows

_PACKAGE = "github.com/gorilla/mux"
_ROOT = f"{_PACKAGE}.{{NewRouter,Router}}()"
_PATHS = ("Path", "PathPrefix", "Handle", "HandleFunc")
_HANDLERS = ("Handle", "HandleFunc", "Handler", "HandlerFunc")
_MATCHERS = ("Methods", "Name", "Host", "Schemes", "Headers", "Queries", "MatcherFunc", "NewRoute")
_STEPS = frozenset({*_PATHS, *_HANDLERS, *_MATCHERS})


class Gorilla(Routing):
    name = "gorilla/mux"
    package = _PACKAGE
    routers = (_ROOT, f"{_ROOT}*.{{Subrouter,StrictSlash,SkipClean,UseEncodedPath}}()")
    chained = ("StrictSlash", "SkipClean", "UseEncodedPath")

    @on_file()
    def routes(self, code: Code) -> Found:
        calls = code.calls(*(f"{_ROOT}*.{step}" for step in (*sorted(_STEPS), "Subrouter")))
        continued = {call.receiver.identity for call in calls}
        for call in calls:
            if call.name == "Subrouter":
                router, steps = self._chain(call.receiver)
                prefix = _path([step.argument(0) for step in _path_steps(steps)])
                yield Mount(router, call.identity, prefix, source=call.source, line=call.line)
            elif call.identity not in continued:
                yield from self._route(call)

    def _chain(self, last: Term) -> tuple[str, list[Term]]:
        """The router that a route is added to, and the calls that build it."""
        steps = []
        while last.call and last.name in _STEPS:
            steps.append(last.call)
            last = last.call.receiver
        return self.router(last), steps[::-1]

    def _route(self, last: Site) -> Found:
        router, steps = self._chain(last)
        handlers = [step.argument(-1) for step in steps if step.name in _HANDLERS]
        if not handlers:
            return
        if mount := delegation(router, handlers[-1]):
            yield mount
            return
        paths = _path_steps(steps)
        listed = [given for step in steps if step.name == "Methods" for given in step.arguments]
        for handler, *cells in rows(handlers[-1], *[step.argument(0) for step in paths], *listed):
            path, methods = _path(cells[: len(paths)]), cells[len(paths) :]
            if paths and paths[-1].name == "PathPrefix":
                path = f"{path.rstrip('/')}/*"
            for method in [method for given in methods for method in methods_of(given)] or [""]:
                endpoint = router, method, path, handler_of(handler)
                yield Endpoint(*endpoint, source=last.source, line=last.line)


def _path_steps(steps: list[Term]) -> list[Term]:
    return [step for step in steps if step.name in _PATHS]


def _path(parts: list[Term]) -> str:
    path = ""
    for part in parts:
        path = path.rstrip("/") + part.text
    return path
