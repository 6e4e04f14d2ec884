"""Requests through Spring's clients and test clients, REST Assured, JAX-RS and the JDK."""

import re

from contextshrinker.core import HOLE, Found, Framework, Request, Site, Term, means, on_call
from contextshrinker_java.frameworks.common import as_url, chain, joined
from contextshrinker_java.frameworks.settings import configured
from contextshrinker_java.frameworks.spring_prefixes import context_path

_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_ANY_VERB = f"{{{','.join(_VERBS)}}}"
_MOCK_MVC = "org.springframework.*.{MockMvcRequestBuilders,RestDocumentationRequestBuilders}"
_TEMPLATE = "org.springframework.*.{RestTemplate,TestRestTemplate,RestOperations}()"
_FLUENT = "org.springframework.*.{WebClient,RestClient,WebTestClient,RestTestClient,MockMvcTester}"
_JAX_RS = "{javax.ws.rs.client,jakarta.ws.rs.client,org.glassfish.jersey.test}"
_URI_BUILDER = "org.springframework.web.*UriComponentsBuilder"
_OF_TESTS = "*.{Test*,*TestClient,MockMvc*,RestDocumentation*}"
_FORMAT = re.compile(r"%[-+# 0-9.,]*[a-zA-Z]")


class HttpClients(Framework):
    name = "java-http-clients"
    languages = ("java",)

    @on_call(f"{_MOCK_MVC}.{_ANY_VERB}")
    def mock_mvc(self, call: Site) -> Found:
        return _requests(call, call.name, call.argument(0))

    @on_call(f"{_MOCK_MVC}.{{request,multipart}}")
    def mock_mvc_with_method(self, call: Site) -> Found:
        if method := _method(call.argument(0)):
            return _requests(call, method, call.argument(1))
        if call.name == "multipart":
            return _requests(call, "POST", call.argument(0))
        return _requests(call, "", call.argument(1))

    @on_call(f"{_TEMPLATE}.{{getForObject,getForEntity,headForHeaders,put,delete,patchForObject}}")
    @on_call(f"{_TEMPLATE}.{{postForObject,postForEntity,postForLocation,optionsForAllow}}")
    def template(self, call: Site) -> Found:
        return _requests(call, call.name.partition("For")[0], call.argument(0))

    @on_call(f"{_TEMPLATE}.{{exchange,execute}}")
    def exchange(self, call: Site) -> Found:
        return _requests(call, _method(call.argument(1)), call.argument(0))

    @on_call(f"org.springframework.http.RequestEntity.{_ANY_VERB}")
    def entity(self, call: Site) -> Found:
        return _requests(call, call.name, call.argument(0))

    @on_call(f"{_FLUENT}*.uri")
    def fluent(self, call: Site) -> Found:
        start = call.receiver
        method = start.name if start.name in _VERBS else _method(start.argument(0))
        for step in chain(start):
            if step.name in ("baseUrl", "create") and step.arguments:
                base = next(iter(configured(step.argument(0))), HOLE)
                return _requests(call, method, call.argument(0), base)
        return _requests(call, method, call.argument(0), HOLE)

    @on_call(f"io.restassured.*.{{RestAssured,RestAssuredMockMvc}}.{_ANY_VERB}")
    @on_call(
        f"io.restassured.*{{RestAssured,RestAssuredMockMvc,RequestSpecification}}*.{_ANY_VERB}"
    )
    def rest_assured(self, call: Site) -> Found:
        if not any(step.name in _VERBS for step in chain(call.receiver)):  # not a response's `get`
            yield from _requests(call, call.name, call.argument(0), HOLE)

    @on_call(f"{_JAX_RS}*.request()*.{_ANY_VERB}")
    def jax_rs(self, call: Site) -> Found:
        steps = chain(call.receiver)
        if any(step.name in _VERBS for step in steps):  # a method of the response
            return
        url = ""
        for step in reversed(steps):
            if step.name in ("target", "path"):
                url = joined(url, next(iter(_urls(step.argument(0))), HOLE))
        if "://" not in url:
            url = joined(HOLE, url)
        yield Request(call.name.upper(), as_url(url))

    @on_call("java.net.http.HttpRequest.newBuilder()*.build")
    def jdk(self, call: Site) -> Found:
        steps = {step.name: step for step in chain(call)}
        method = next((name for name in steps if name.lower() in _VERBS), "GET")
        if "method" in steps:
            method = _method(steps["method"].argument(0))
        for step in (steps.get("uri"), steps.get("newBuilder")):
            if step and step.arguments:
                return _requests(call, method, step.argument(0))
        return []

    @means("{java.net.,}URI.create", "{java.net.,}URI")
    def uri(self, call: Term) -> str | None:
        return next(iter(_urls(call.argument(0))), None)

    @means("String.format")
    def format(self, call: Term) -> str | None:
        return _formatted(call.argument(0), call.arguments[1:])

    @means(f"{_URI_BUILDER}*.{{toUriString,toUri,build,buildAndExpand}}")
    def built(self, call: Term) -> str:
        url = ""
        for step in reversed(chain(call.receiver)):
            if step.name.startswith("from") or step.name in ("path", "pathSegment"):
                parts = [next(iter(_urls(given)), HOLE) for given in step.arguments]
                url = joined(url, *parts or [HOLE])
        return url or HOLE


def _requests(call: Site, method: str, url: Term, base: str = "") -> Found:
    """A test client's paths start after the application's context path."""
    is_test_client = call.invokes(f"{_OF_TESTS}*")
    for text in _urls(url):
        if is_test_client and text.startswith("/"):
            text = joined(context_path(call), text)
        elif "://" not in text:
            text = joined(base, text)
        yield Request(method.upper(), as_url(text))


def _urls(term: Term) -> list[str]:
    if term.call and term.name == "formatted":
        return list(filter(None, [_formatted(term.receiver, term.arguments)]))
    return configured(term)


def _formatted(template: Term, values: list[Term]) -> str | None:
    if not template.texts:
        return None
    texts = iter([value.text if len(value.texts) == 1 else HOLE for value in values])
    return _FORMAT.sub(lambda _: next(texts, HOLE), template.text)


def _method(term: Term) -> str:
    """The name of `HttpMethod.GET` or of `"GET"`. Empty for anything else."""
    names = [origin.rpartition(".")[2] for origin in term.origins] + list(term.texts)
    return next((name for name in names if name.isupper() and name.lower() in _VERBS), "")
