"""Symfony: routes in attributes, their names, and the requests of its tests."""

from contextshrinker.core import (
    HOLE,
    EdgeKind,
    Endpoint,
    Found,
    Framework,
    Request,
    Router,
    Site,
    Term,
    means,
    on_annotation,
    on_call,
    route_named,
)
from contextshrinker_php.frameworks.common import method

_ROUTE = "symfony.component.routing.{attribute,annotation}.route"
_GENERATING = ("symfony.*.{generateUrl,redirectToRoute}", "symfony.component.routing.*.generate")


class Symfony(Framework):
    name = "symfony"
    languages = ("php",)

    @on_annotation(_ROUTE)
    def route(self, attribute: Site) -> Found:
        """On a class it is the prefix of its methods' routes, or else the route of `__invoke`."""
        target, name = attribute.target, attribute.argument(1, "name").text
        path = attribute.argument(0, "path")
        paths = [term.text for term in path.entries.values()] or [path.text]  # one for each locale
        router = target.owner.id
        if not target.is_function:
            if any(member.annotation(_ROUTE) for member in target.members):
                yield Router(target.id, paths[0], name)
                return
            target = method(target, "__invoke")
        for verb in attribute.argument(None, "methods").strings or [""]:
            yield from (Endpoint(router, verb, own, target.id, name) for own in paths)

    @means(*_GENERATING)
    def url(self, call: Term) -> str:
        return route_named(call.argument(0).text)

    @on_call(*_GENERATING)
    def link(self, call: Site) -> Found:
        return [Request("", route_named(n), EdgeKind.REFERENCES) for n in call.argument(0).texts]

    @on_call("{symfony.*,?}.{request,jsonRequest,xmlHttpRequest}")
    def test_request(self, call: Site) -> Found:
        if call.unit.is_test:
            verb = call.argument(0, "method").text.replace(HOLE, "")
            yield from (Request(verb, url) for url in call.argument(1, "uri").texts)
