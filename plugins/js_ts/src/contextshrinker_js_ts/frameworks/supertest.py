"""The clients with which tests request their own application's routes."""

from contextshrinker.core import Found, Site, on_call
from contextshrinker_js_ts.frameworks.common import (
    ANY_VERB,
    UNTYPED,
    ScriptFramework,
    method_in,
    requests,
)
from contextshrinker_js_ts.frameworks.hono import APPLICATIONS

_AGENTS = (
    "supertest{,.agent,.Agent,.SuperTest,.SuperAgentTest}()",
    "supertest/lib/agent()",
    "superagent{,.agent()}",
    "chai.request{,.agent,.execute}()",
    "@playwright/test.{APIRequestContext(),request.newContext()}",
    f"{UNTYPED}.request",  # Playwright's fixture
)


class TestClients(ScriptFramework):
    name = "supertest"

    @on_call(*[f"{agent}.{verbs}" for agent in _AGENTS for verbs in (ANY_VERB, "del")])
    def request(self, call: Site) -> Found:
        if call.argument(0).text.startswith(("/", "{", "http")):
            yield from requests("delete" if call.name == "del" else call.name, call.argument(0))

    @on_call("fastify*.inject", f"{UNTYPED}.inject", "cy.request")
    def request_by_options(self, call: Site) -> Found:
        first, second = call.argument(0), call.argument(1)
        if url := first.get("url"):
            yield from requests(method_in(first), url)
        elif second.texts:  # `cy.request("POST", url)`
            yield from requests(first, second)
        elif first.text.startswith("/"):
            yield from requests("GET", first)

    @on_call(f"{UNTYPED}.page.goto", "@playwright/test.Page().goto", "cy.visit")
    def visit(self, call: Site) -> Found:
        return requests("GET", call.argument(0))

    @on_call(*[f"{application}.request" for application in APPLICATIONS])
    def hono(self, call: Site) -> Found:
        return requests(method_in(call.argument(1)), call.argument(0))
