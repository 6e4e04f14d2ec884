"""Hono: routes, base paths and sub-applications."""

from contextshrinker.core import Code, Found, Mount, Router, Site, Term, on_call, on_file
from contextshrinker_js_ts.frameworks.common import (
    VERBS,
    ScriptFramework,
    endpoints,
    passed_routers,
)

APPLICATIONS = ("hono{,/tiny,/quick}.Hono()*", "@hono/zod-openapi.OpenAPIHono()*")
_ROUTING = (*VERBS, "all")
_CHAINED = ("notFound", "on", "onError", "openapi", "route", "use", *_ROUTING)


def _methods(*names: str) -> list[str]:
    return [f"{application}.{name}" for application in APPLICATIONS for name in names]


class Hono(ScriptFramework):
    name = "hono"

    @on_call(*_methods(*_ROUTING))
    def route(self, call: Site) -> Found:
        with_path: Term = call  # in `get(path, a).post(b)`, the second takes the first one's path
        while with_path.argument(0).is_function and with_path.receiver.name in _ROUTING:
            with_path = with_path.receiver
        yield from endpoints(
            _app(call.receiver), call.name, with_path.argument(0), call.argument(-1)
        )

    @on_call(*_methods("on"))
    def route_by_methods(self, call: Site) -> Found:
        for method in call.argument(0).strings:
            yield from endpoints(_app(call.receiver), method, call.argument(1), call.argument(-1))

    @on_call(*_methods("openapi"))
    def route_by_description(self, call: Site) -> Found:
        described = call.argument(0).argument(0) or call.argument(0)  # in `createRoute({...})`
        method, path = described.get("method").text, described.get("path")
        yield from endpoints(_app(call.receiver), method, path, call.argument(1))

    @on_call(*_methods("basePath"))
    def base_path(self, call: Site) -> Found:
        yield Router(call.identity, call.argument(0).text)

    @on_call(*_methods("route"))
    def mount(self, call: Site) -> Found:
        child = _app(call.argument(1)).identity
        yield Mount(_app(call.receiver).identity, child, call.argument(0).text)

    @on_file()
    def passed_on(self, code: Code) -> Found:
        return passed_routers(code, ("hono",), APPLICATIONS, *_CHAINED)


def _app(term: Term) -> Term:
    return term.behind(*_CHAINED)
