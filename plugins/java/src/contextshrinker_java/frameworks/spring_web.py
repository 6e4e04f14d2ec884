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
from contextshrinker_java import openapi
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
from contextshrinker_java.frameworks.settings import configured, module_root
from contextshrinker_java.frameworks.spring_prefixes import configured_prefix, context_path

WEB = "{org.springframework.web.bind.annotation.,}"
MAPPING = f"{WEB}{{Request,Get,Post,Put,Patch,Delete}}Mapping"
_EXCHANGE = "org.springframework.web.service.annotation.{Http,Get,Post,Put,Patch,Delete}Exchange"
_CONTROLLER = (f"{WEB}RestController", "{org.springframework.stereotype.,}Controller")
_GENERATED = "*{Api,ApiDelegate}"  # how OpenAPI Generator names its interfaces
_FEIGN = "org.springframework.cloud.*.FeignClient"


class SpringWeb(Framework):
    name = "spring-web"
    languages = ("java", "kotlin")

    @on_file()
    def routes(self, code: Code) -> Found:
        for controller, line in controllers(code):
            base = joined(context_path(controller), configured_prefix(controller))
            prefixes = _paths(first_annotation(ancestry(controller), MAPPING, _EXCHANGE))
            for method, verb, path in _mapped(controller):
                source = method.id if method.unit is code.unit else controller.id
                own_line = line_in(code, method, line)
                for prefix in prefixes:
                    whole = joined(base, prefix, path)
                    yield Endpoint("", verb, whole, method.id, source=source, line=own_line)

    @on_annotation(_FEIGN)
    def feign(self, client: Site) -> Found:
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
        if not candidate.annotations():
            continue
        if annotation(candidate, *_CONTROLLER, MAPPING) or candidate.matches("*ApiDelegate"):
            yield candidate, line


def handlers(controller: Term) -> Iterator[tuple[Term, Term]]:
    """Each method that answers requests, with its mapping, which may be on what it overrides."""
    for versions in methods(controller):
        if mapping := first_annotation(versions, MAPPING, _EXCHANGE):
            yield versions[0], mapping


def _mapped(controller: Term) -> Iterator[tuple[Term, str, str]]:
    """Each handler, method and path. A generated interface's are read from what it is made of."""
    mapped = set()
    for method, mapping in handlers(controller):
        mapped.add(method.id)
        yield from ((method, verb, path) for verb in _verbs(mapping) for path in _paths(mapping))
    if controller.matches(_GENERATED):
        operations = (
            openapi.operations(controller.resolver, module_root(controller.unit.path)) or {}
        )
        for method in controller.members:
            if method.is_function and method.id not in mapped and _is_public(method):
                for verb, path in operations.get(openapi.key(method.name), ()):
                    yield method, verb, path


def _is_public(method: Term) -> bool:
    return method.symbol is not None and method.symbol.declaration.signature.startswith("public ")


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
