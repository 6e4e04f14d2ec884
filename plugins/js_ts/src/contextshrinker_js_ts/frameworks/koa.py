"""Koa's router."""

from contextshrinker.core import Code, Found, Mount, Router, Site, Term, on_call, on_file
from contextshrinker_js_ts.frameworks.common import (
    UNTYPED,
    VERBS,
    ScriptFramework,
    endpoints,
    is_given_router,
    passed_routers,
)

_PACKAGES = ("@koa/router", "koa-router")
_CLASSES = tuple(f"{package}{export}" for package in _PACKAGES for export in ("", ".Router"))
_ROUTERS = tuple(f"{name}()*" for name in _CLASSES)
_ROUTING = (*VERBS, "all", "del")
_CHAINED = ("use", "prefix", *_ROUTING)


def _methods(*names: str) -> list[str]:
    return [f"{router}.{name}" for router in _ROUTERS for name in names]


class Koa(ScriptFramework):
    name = "koa"

    @on_call(*_CLASSES)
    def router(self, call: Site) -> Found:
        if prefix := call.argument(0).get("prefix"):
            yield Router(call.identity, prefix.text)

    @on_call(*_methods("prefix"))
    def prefix(self, call: Site) -> Found:
        yield Router(_router(call.receiver).identity, call.argument(0).text)

    @on_call(*_methods(*_ROUTING))
    def route(self, call: Site) -> Found:
        is_named = bool(call.argument(1).strings)  # `get("user", "/users/:id", handler)`
        path = call.argument(1 if is_named else 0)
        verb = "delete" if call.name == "del" else call.name
        yield from endpoints(_router(call.receiver), verb, path, call.argument(-1))

    @on_call(*[f"{UNTYPED}.{name}" for name in _ROUTING])
    def route_on_parameter(self, call: Site) -> Found:
        if is_given_router(call, *_PACKAGES):
            yield from self.route(call)

    @on_call(*_methods("use"))
    def mount(self, call: Site) -> Found:
        for child in _mounted(call):
            for prefix in call.argument(0).strings or [""]:
                yield Mount(_router(call.receiver).identity, child, prefix)

    @on_call("koa-mount")
    def mount_on_application(self, call: Site) -> Found:
        yield from (Mount("", child, call.argument(0).text) for child in _mounted(call))

    @on_file()
    def passed_on(self, code: Code) -> Found:
        return passed_routers(code, _PACKAGES, _ROUTERS, *_CHAINED)


def _mounted(call: Site) -> list[str]:
    """The routers whose `routes()` are among a call's arguments."""
    given = [term for term in call.arguments if term.name in ("routes", "middleware")]
    return [_router(term.receiver).identity for term in given]


def _router(term: Term) -> Term:
    return term.behind(*_CHAINED)
