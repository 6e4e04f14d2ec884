"""Express: routes, and the routers that are mounted on each other."""

from contextshrinker.core import Code, Found, Mount, Site, Term, on_call, on_file
from contextshrinker_js_ts.frameworks.common import (
    UNTYPED,
    VERBS,
    ScriptFramework,
    endpoints,
    is_given_router,
    passed_routers,
    rows,
)

_ROUTERS = (
    "express()*",
    "express{,-serve-static-core}.{Router,IRouter,Express,Application}()*",
    "express-promise-router()*",
)
_ROUTING = (*VERBS, "all")
_CHAINED = ("use", *_ROUTING)


def _methods(*names: str) -> list[str]:
    return [f"{router}.{name}" for router in _ROUTERS for name in names]


class Express(ScriptFramework):
    name = "express"

    @on_call(*_methods(*_ROUTING))
    def route(self, call: Site) -> Found:
        router = _router(call.receiver)
        if router.name == "route":  # `router.route(path).get(handler)`
            yield from endpoints(
                _router(router.receiver), call.name, router.argument(0), call.argument(-1)
            )
        elif len(call.arguments) > 1:  # with one, `get` reads a setting
            yield from endpoints(router, call.name, call.argument(0), call.argument(-1))

    @on_call(*[f"{UNTYPED}{step}.{name}" for name in _ROUTING for step in ("", ".route()*")])
    def route_on_parameter(self, call: Site) -> Found:
        router = _router(call.receiver)
        follows_path = router.name == "route" and router.argument(0).text.startswith("/")
        if follows_path or is_given_router(call, "express"):
            yield from self.route(call)

    @on_call(*[f"app{step}.{name}" for name in _ROUTING for step in ("", ".route()*")])
    def route_on_global(self, call: Site) -> Found:
        """Older applications share their `app` as a global."""
        if call.argument(-1).is_function:
            yield from self.route(call)

    @on_call(*_methods("use"), f"{UNTYPED}.use")
    def mount(self, call: Site) -> Found:
        parent = _router(call.receiver).identity
        for arguments in rows(call.arguments):
            given = [item for term in arguments for item in term.items or [term]]
            children = [term for term in given if term.matches(*_ROUTERS)]
            for prefix in _prefixes(arguments[0]) if children else ():
                yield from (Mount(parent, _router(child).identity, prefix) for child in children)

    @on_file()
    def passed_on(self, code: Code) -> Found:
        return passed_routers(code, ("express",), _ROUTERS, *_CHAINED)


def _prefixes(first: Term) -> list[str]:
    """The first argument of `use` is a path, several, or already a middleware or a router."""
    is_middleware = first.is_function or first.call or first.matches(*_ROUTERS) or first.items
    return first.strings or ["" if is_middleware else first.text]


def _router(term: Term) -> Term:
    return term.behind(*_CHAINED)
