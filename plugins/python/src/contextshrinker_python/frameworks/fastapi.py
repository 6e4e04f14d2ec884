"""FastAPI's routes and routers."""

from contextshrinker.core import (
    Endpoint,
    Found,
    Framework,
    Mount,
    Router,
    Site,
    Term,
    on_annotation,
    on_call,
)

_ROUTER = "fastapi*.{APIRouter,FastAPI}"
_VERBS = "{get,post,put,patch,delete,head,options}"


class FastApi(Framework):
    name = "fastapi"
    languages = ("python",)

    @on_call(_ROUTER)
    def router(self, call: Site) -> Found:
        yield Router(call.identity, call.argument(None, "prefix").text)

    @on_call(f"{_ROUTER}().include_router")
    def include(self, call: Site) -> Found:
        child = call.argument(0, "router")
        yield Mount(call.receiver.identity, child.identity, call.argument(None, "prefix").text)

    @on_call(f"{_ROUTER}().mount")
    def mount(self, call: Site) -> Found:
        child = call.argument(1, "app")
        yield Mount(call.receiver.identity, child.identity, call.argument(0, "path").text)

    @on_annotation(f"{_ROUTER}().{_VERBS}")
    def verb(self, decorator: Site) -> Found:
        return _endpoints(decorator, [decorator.name], decorator.target)

    @on_annotation(f"{_ROUTER}().websocket")
    def websocket(self, decorator: Site) -> Found:
        return _endpoints(decorator, [""], decorator.target)

    @on_annotation(f"{_ROUTER}().{{api_route,route}}")
    def route(self, decorator: Site) -> Found:
        return _endpoints(decorator, _methods(decorator), decorator.target)

    @on_call(f"{_ROUTER}().{{add_api_route,add_route}}")
    def add_route(self, call: Site) -> Found:
        return _endpoints(call, _methods(call), call.argument(1, "endpoint", "route"))


def _methods(call: Site) -> list[str]:
    return call.argument(None, "methods").strings or ["GET"]


def _endpoints(call: Site, methods: list[str], handler: Term) -> Found:
    name = call.argument(None, "name").text or handler.name
    for method in methods:
        path = call.argument(0, "path").text
        yield Endpoint(call.receiver.identity, method.upper(), path, handler.id, name)
