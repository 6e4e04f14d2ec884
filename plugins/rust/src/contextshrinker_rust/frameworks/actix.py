"""The routes of actix-web. A handler under `#[get("/items")]` is a router of its own."""

from contextshrinker.core import (
    HTTP_METHODS,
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

_HOLDER = "actix_web.{App,Scope,Resource,web.scope,web.resource,web.ServiceConfig}*"
_CHAINED = (
    *("route", "service", "configure", "wrap", "wrap_fn", "app_data", "data", "guard", "name"),
    *("default_service", "external_resource", "to"),
)


class Actix(Framework):
    name = "actix"
    languages = ("rust",)

    @on_annotation("actix_web.{get,post,put,patch,delete,head,options}")
    def attribute(self, attribute: Site) -> Found:
        handler = attribute.target.id
        yield Endpoint(handler, attribute.name.upper(), attribute.argument(0).text, handler)

    @on_annotation("actix_web.route")
    def attribute_with_methods(self, attribute: Site) -> Found:
        handler, (path, *others) = attribute.target.id, [a.text for a in attribute.arguments]
        for method in [text for text in others if text.lower() in HTTP_METHODS]:
            yield Endpoint(handler, method, path, handler)

    @on_call("actix_web.web.{scope,resource}")
    def prefixed(self, call: Site) -> Found:
        yield Router(call.identity, call.argument(0).text)

    @on_call(f"{_HOLDER}.service")
    def service(self, call: Site) -> Found:
        given = call.argument(0)
        is_handler = given.is_function and not given.call
        yield Mount(_router(call.receiver), given.id if is_handler else _router(given))

    @on_call(f"{_HOLDER}.configure")
    def configure(self, call: Site) -> Found:
        yield Mount(_router(call.receiver), call.argument(0).parameter(0))

    @on_call(f"{_HOLDER}.route")
    def route(self, call: Site) -> Found:
        path = call.argument(0).text if len(call.arguments) > 1 else ""
        route = call.argument(-1).behind("wrap", "guard")
        verb = route.receiver.behind("wrap", "guard").name
        if route.name == "to":
            method = verb.upper() if verb in HTTP_METHODS else ""
            yield Endpoint(_router(call.receiver), method, path, route.argument(0).id)

    @on_call("actix_web.web.resource*.to")
    def any_method(self, call: Site) -> Found:
        yield Endpoint(_router(call.receiver), "", "", call.argument(0).id)


def _router(term: Term) -> str:
    return term.behind(*_CHAINED).identity
