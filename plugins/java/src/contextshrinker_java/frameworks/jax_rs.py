"""JAX-RS resources, and MicroProfile's clients, which have the same annotations.

Each resource class is a router. One with a `@Path` is mounted on its module's application, and a
sub-resource on the class whose method gives it.
"""

from contextshrinker.core import (
    HOLE,
    Code,
    Endpoint,
    Found,
    Framework,
    Mount,
    Request,
    Router,
    Site,
    Term,
    on_annotation,
    on_file,
)
from contextshrinker_java.frameworks.common import (
    ancestry,
    as_url,
    concrete_classes,
    element,
    first_annotation,
    joined,
    line_in,
    methods,
)
from contextshrinker_java.frameworks.settings import module_root, setting

_PACKAGE = "{javax,jakarta}.ws.rs"
_PATH = f"{_PACKAGE}.Path"
_VERB = f"{_PACKAGE}.{{GET,POST,PUT,PATCH,DELETE,HEAD,OPTIONS}}"
_ROOT_SETTINGS = ("quarkus.rest.path", "quarkus.resteasy.path", "spring.jersey.application-path")


class JaxRs(Framework):
    name = "jax-rs"
    languages = ("java",)

    @on_annotation(f"{_PACKAGE}.ApplicationPath")
    def application(self, mark: Site) -> Found:
        yield Mount("", _application(mark), element(mark).text)

    @on_file()
    def resources(self, code: Code) -> Found:
        is_annotated = bool(code.annotations(_PATH, _VERB))
        for resource, line in concrete_classes(code):
            ancestors = ancestry(resource)
            if path := first_annotation(ancestors, _PATH):
                root = setting(resource, "quarkus.http.root-path")
                prefix = joined(root, setting(resource, *_ROOT_SETTINGS), element(path).text)
                yield Mount(_application(resource), resource.id, prefix)
            elif is_annotated:
                yield Router(resource.id, HOLE)
            else:
                continue
            yield from _members(code, resource, line)

    @on_annotation("org.eclipse.microprofile.rest.client.inject.RegisterRestClient")
    def client(self, mark: Site) -> Found:
        prefix = joined(HOLE, element(mark.target.annotation(_PATH)).text)
        for method in mark.target.members:
            if method.symbol and (verb := method.annotation(_VERB)):
                url = as_url(joined(prefix, element(method.annotation(_PATH)).text))
                yield Request(verb.name, url, source=method.id, line=method.symbol.declaration.line)


def _application(near: Term) -> str:
    return f"jax-rs {module_root(near.unit.path)}"


def _members(code: Code, resource: Term, line: int) -> Found:
    for versions in methods(resource):
        method, path = versions[0], first_annotation(versions, _PATH)
        if verb := first_annotation(versions, _VERB):
            own_line = line_in(code, method, line)
            text = element(path).text
            yield Endpoint(
                resource.id, verb.name, text, method.id, source=resource.id, line=own_line
            )
        elif path:
            yield Mount(resource.id, method.result.type.id, element(path).text)
