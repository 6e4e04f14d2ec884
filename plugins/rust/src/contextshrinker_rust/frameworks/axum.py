"""The routes of axum: `Router::new().route("/items", get(list).post(create))`."""

from collections.abc import Iterator

from contextshrinker.core import (
    HTTP_METHODS,
    Endpoint,
    Found,
    Framework,
    Mount,
    Site,
    Term,
    on_call,
)

_ROUTER = "axum*Router*"
_CHAINED = (
    *("route", "route_service", "nest", "nest_service", "merge", "layer", "route_layer"),
    *("with_state", "fallback", "fallback_service", "method_not_allowed_fallback", "clone"),
)
_MAX_CHAIN = 32


class Axum(Framework):
    name = "axum"
    languages = ("rust",)

    @on_call(f"{_ROUTER}.route")
    def route(self, call: Site) -> Found:
        for method, handler in _handlers(call.argument(1)):
            for path in call.argument(0).texts:
                yield Endpoint(_router(call.receiver), method, path, handler.behind("layer").id)

    @on_call(f"{_ROUTER}.nest")
    def nest(self, call: Site) -> Found:
        yield Mount(_router(call.receiver), _router(call.argument(1)), call.argument(0).text)

    @on_call(f"{_ROUTER}.merge")
    def merge(self, call: Site) -> Found:
        yield Mount(_router(call.receiver), _router(call.argument(0)))


def _router(term: Term) -> str:
    return term.behind(*_CHAINED).identity


def _handlers(chain: Term) -> Iterator[tuple[str, Term]]:
    """Each method of a chain such as `get(list).post(create)`, with its handler."""
    for _ in range(_MAX_CHAIN):
        if not chain.call:
            return
        if chain.name in (*HTTP_METHODS, "any"):
            yield chain.name.removeprefix("any").upper(), chain.argument(0)
        chain = chain.callee.result if chain.callee.is_function else chain.call.receiver
