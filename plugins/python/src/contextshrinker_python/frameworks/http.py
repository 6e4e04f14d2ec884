"""Requests by HTTP clients and test clients, and the routes of frameworks that have no module."""

from contextshrinker.core import (
    HOLE,
    Endpoint,
    Found,
    Framework,
    Request,
    Site,
    Term,
    means,
    on_annotation,
    on_call,
)
from contextshrinker_python.frameworks import fastapi, flask
from contextshrinker_python.frameworks.common import (
    VERBS,
    default_text,
)

_CLIENTS = "{requests,httpx,aiohttp,niquests}*"
_TEST_CLIENTS = (
    "{fastapi,starlette,litestar}*TestClient()*",
    "{django,rest_framework}.test*{Client(),client}",
    "{flask,quart}*{test_client(),FlaskClient()}*",
)
_CALLS = f"{{{VERBS},request,generic,stream,open,websocket_connect}}"


class Http(Framework):
    name = "python-http"
    languages = ("python",)

    @on_call(f"{_CLIENTS}.{_CALLS}")
    def request(self, call: Site) -> Found:
        method, url = _method_and_url(call)
        bases = (client.argument(None, "base_url") for client in call.receiver.parts)
        base = next(filter(None, bases), None)
        for text in url.texts:
            if base and "://" not in text:
                text = f"{default_text(base).rstrip('/')}/{text.lstrip('/')}"
            # A server's request to an unknown host is more likely for another's service.
            yield Request(method, text, is_ours=call.unit.is_test or not text.startswith(HOLE))

    @on_call(*[f"{client}.{_CALLS}" for client in _TEST_CLIENTS])
    def test_request(self, call: Site) -> Found:
        method, url = _method_and_url(call)
        return [Request(method, text) for text in url.texts]

    @on_call(f"?.{_CALLS}", f"?.client.{_CALLS}")
    def fixture_request(self, call: Site) -> Found:
        """A test's client often comes from a library's fixture, and so has no type."""
        if call.unit.is_test:
            method, url = _method_and_url(call)
            yield from (Request(method, text) for text in url.texts if text.startswith(("/", "<")))

    @on_annotation(f"*.{{{VERBS},route}}")
    def route(self, decorator: Site) -> Found:
        """Sanic, Bottle, aiohttp, Litestar and others register a handler as Flask does."""
        path = default_text(decorator.argument(0, "path"))
        if not path.startswith("/") or decorator.invokes(f"{fastapi.ROUTER}*", f"{flask.ROUTER}*"):
            return
        methods = decorator.argument(None, "methods", "method").strings
        for method in methods or [decorator.name.replace("route", "")]:
            yield Endpoint(decorator.receiver.identity, method.replace(HOLE, ""), path, "")

    @means(*[f"{client}.{{__enter__,__aenter__}}" for client in (_CLIENTS, *_TEST_CLIENTS)])
    def entered(self, call: Term) -> Term:
        return call.receiver

    @means("os.getenv", "os.environ.get")
    def environment(self, call: Term) -> Term | None:
        """A base URL or a prefix from the environment is taken at its default."""
        default = call.argument(1, "default")
        return default if default.texts else None


def _method_and_url(call: Site) -> tuple[str, Term]:
    if call.name in ("request", "generic", "stream"):
        return call.argument(0, "method").text.replace(HOLE, ""), call.argument(1, "url", "path")
    method = call.name
    if method in ("open", "websocket_connect"):
        method = call.argument(None, "method").text.replace(HOLE, "")
    return method, call.argument(0, "url", "path")
