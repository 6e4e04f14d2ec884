"""Ktor's routes, which are nested in lambdas: `route("/doors") { get("{id}") { ... } }`.

A router is the lambda of a `route`, or a function that extends `Route`.
"""

from contextshrinker.core import (
    HOLE,
    HTTP_METHODS,
    Code,
    Endpoint,
    Found,
    Framework,
    Mount,
    NominalResolver,
    Router,
    Site,
    Term,
    on_file,
)
from contextshrinker.core import values as v

_PACKAGE = "io.ktor.{server.,}routing"
_ROUTE = "io.ktor.{server.,}{routing.route,resources.resource}"
_ROOT = f"{_PACKAGE}.routing"
_VERBS = f"{_PACKAGE}.{{{','.join(sorted(HTTP_METHODS))}}}"
_UNTYPED = 3  # how many operands a callee has with no type arguments


class Ktor(Framework):
    name = "ktor"
    languages = ("kotlin",)

    @on_file()
    def routes(self, code: Code) -> Found:
        if not code.imports(f"{_PACKAGE}*"):
            return
        routers = _Routers(code)
        for function in routers.functions:
            yield Router(function, HOLE)  # unless a call says where it is
        for recorded in code.unit.facts.calls:
            call = code.site(recorded)
            if call.callee.is_function:
                if _extends_route(call.callee.symbol):
                    yield Mount(routers.around(call), call.callee.id)
            elif (block := _block(call)) and not call.receiver:
                callee = code.unit.expressions[recorded.expression][2][0]
                is_typed = len(code.unit.expressions[callee][2]) > _UNTYPED
                path = HOLE if is_typed else call.argument(0, "path").text
                path = f"/{path.strip('/')}" if path.strip("/") else ""
                if call.invokes(_ROUTE):
                    yield Mount(routers.around(call), block.id, path)
                elif call.invokes(_VERBS):
                    verb, router = call.name.upper(), routers.around(call)
                    yield Endpoint(router, verb, path, block.id, source=call.source, line=call.line)


class _Routers:
    """Those of one file."""

    def __init__(self, code: Code) -> None:
        self.functions = [s.id for s in code.unit.symbols.values() if _extends_route(s)]
        self._blocks = []
        for call in code.calls(_ROUTE, _ROOT):
            key = _block(call).id
            if span := code.unit.facts.lambdas.get(key.removeprefix(f"{code.path}::")):
                self._blocks.append((span, "" if call.name == "routing" else key))

    def around(self, call: Site) -> str:
        place = call.line, call.column
        for span, router in sorted(self._blocks, reverse=True):
            if span[:2] <= place < span[2:]:
                return router
        return call.source if call.source in self.functions else ""


def _block(call: Site) -> Term:
    return call.argument(None, NominalResolver.LAST_ARGUMENT)


def _extends_route(function: v.Symbol | None) -> bool:
    resolver = function and function.unit.resolver
    if function is None or not isinstance(resolver, NominalResolver):
        return False
    extended = resolver.receiver_type(function)
    return isinstance(extended, v.External) and extended.name in ("Route", "Routing")
