"""Spring's request mappings: routes in a controller, and requests in a Feign or HTTP interface."""

from collections.abc import Iterator

from contextshrinker.core import (
    HOLE,
    Code,
    Endpoint,
    Found,
    Framework,
    Kind,
    Request,
    Site,
    Term,
    on_annotation,
    on_file,
)
from contextshrinker_java.frameworks.common import (
    ancestry,
    annotation,
    as_url,
    concrete_classes,
    element,
    first_annotation,
    joined,
    line_in,
    methods,
)
from contextshrinker_java.frameworks.settings import configured, setting

WEB = "{org.springframework.web.bind.annotation.,}"
MAPPING = f"{WEB}{{Request,Get,Post,Put,Patch,Delete}}Mapping"
_EXCHANGE = "org.springframework.web.service.annotation.{Http,Get,Post,Put,Patch,Delete}Exchange"
_CONTROLLER = (f"{WEB}RestController", "{org.springframework.stereotype.,}Controller")
_FEIGN = "org.springframework.cloud.*.FeignClient"


class SpringWeb(Framework):
    name = "spring-web"
    languages = ("java",)

    @on_file()
    def routes(self, code: Code) -> Found:
        for controller, line in controllers(code):
            base = context_path(controller)
            prefixes = _paths(first_annotation(ancestry(controller), MAPPING, _EXCHANGE))
            for method, mapping in handlers(controller):
                place = {"source": method.id, "line": line_in(code, method, line)}
                if method.unit is not code.unit:
                    place["source"] = controller.id
                paths = [joined(base, one, other) for one in prefixes for other in _paths(mapping)]
                for verb in _verbs(mapping):
                    yield from (Endpoint("", verb, path, method.id, **place) for path in paths)

    @on_annotation(_FEIGN)
    def feign(self, client: Site) -> Found:
        """A method that it inherits is shared with the server, and so is sent by its callers."""
        host = next(iter(configured(client.argument(None, "url"))), "") or HOLE
        base = joined(host, *configured(client.argument(None, "path"))[:1])
        return _requests(client.target, base, MAPPING)

    @on_file()
    def http_interfaces(self, code: Code) -> Found:
        if code.annotations(_EXCHANGE):
            for declared in code.declarations:
                if declared.symbol and declared.symbol.kind is Kind.INTERFACE:
                    yield from _requests(declared, HOLE, _EXCHANGE)


def controllers(code: Code) -> Iterator[tuple[Term, int]]:
    for candidate, line in concrete_classes(code):
        if candidate.annotations() and annotation(candidate, *_CONTROLLER, MAPPING):
            yield candidate, line


def handlers(controller: Term) -> Iterator[tuple[Term, Term]]:
    """Each method that answers requests, with its mapping, which may be on what it overrides."""
    for versions in methods(controller):
        if mapping := first_annotation(versions, MAPPING, _EXCHANGE):
            yield versions[0], mapping


def context_path(near: Term) -> str:
    """What the settings put before every route."""
    keys = "server.servlet.context-path", "server.context-path", "spring.webflux.base-path"
    return joined(setting(near, *keys), setting(near, "spring.mvc.servlet.path"))


def _requests(client: Term, base: str, pattern: str) -> Found:
    prefix = joined(base, _paths(client.annotation(pattern))[0])
    for method in client.members:
        if method.symbol and (mapping := method.annotation(pattern)):
            url = as_url(joined(prefix, _paths(mapping)[0]))
            verb = _verbs(mapping)[0] or "GET"
            yield Request(verb, url, source=method.id, line=method.symbol.declaration.line)


def _paths(mapping: Term) -> list[str]:
    paths = element(mapping, "path", "url")
    if not paths:
        return [""]
    return configured(paths) or [HOLE]


def _verbs(mapping: Term) -> list[str]:
    """An empty one is any."""
    verb = mapping.name.removesuffix("Mapping").removesuffix("Exchange").upper()
    if verb not in ("REQUEST", "HTTP"):
        return [verb]
    listed = mapping.argument(None, "method")
    return [item.name or item.text for item in listed.items or [listed]]
