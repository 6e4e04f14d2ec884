"""Clients that are generated from an OpenAPI description.

Most bring their own runtime, which is too deep to follow, and hand it each request as a literal:

    client.post({ url: "/pets/{id}" })                    Hey API
    request(config, { method: "POST", url: "/pets" })     openapi-typescript-codegen, Orval
    this.request({ method: "POST", path: `/pets` })       OpenAPI Generator, swagger-typescript-api
"""

import re

from contextshrinker.core import HOLE, Code, Found, Match, Request, Site, on_call, on_file, on_query
from contextshrinker_js_ts.frameworks.common import (
    ANY_VERB,
    VERBS,
    ScriptFramework,
    requests,
)

# OpenAPI Generator's template for axios keeps the two in variables of one function.
_PATH_AND_OPTIONS = """
(statement_block
  (lexical_declaration (variable_declarator name: (identifier) @first value: (_) @path))
  (lexical_declaration (variable_declarator name: (identifier) @second
    value: (object . (pair value: (string (string_fragment) @method)))))
  (#eq? @first "localVarPath") (#eq? @second "localVarRequestOptions"))
"""
_FIRST_PATH = re.compile(r"/[^`'\"]*")
_PARAMETER = re.compile(r"\{\w+\}")


class GeneratedClients(ScriptFramework):
    name = "openapi-client"

    @on_file()
    def described_requests(self, code: Code) -> Found:
        for call, options in code.calls_given("url", "path"):
            given = options.entries
            if call.unit.is_test or "handler" in given or call.invokes("axios*", "cy.*"):
                continue  # a mock, a route, or a library that has a rule of its own
            if "method" not in given and not ("url" in given and call.name in VERBS):
                continue
            url = given.get("url") or options.get("path")
            for request in requests(given.get("method") or call.name, url, HOLE):
                if request.method and request.url.startswith(f"{HOLE}/"):
                    yield _with_holes(request, call)

    @on_query(_PATH_AND_OPTIONS, mentions="localVarRequestOptions")
    def axios_template(self, match: Match) -> Found:
        if path := _FIRST_PATH.search(match.captures["path"]):
            url = HOLE + _PARAMETER.sub(HOLE, path[0])
            yield Request(match.captures["method"].upper(), url)

    @on_call(f"openapi-fetch{{(),.Client()}}.{ANY_VERB.upper()}")
    def openapi_fetch(self, call: Site) -> Found:
        base = call.receiver.argument(0).get("baseUrl") or HOLE
        return [_with_holes(sent, call) for sent in requests(call.name, call.argument(0), base)]


def _with_holes(request: Request, call: Site) -> Request:
    url = _PARAMETER.sub(HOLE, request.url)
    return Request(request.method, url, source=call.source, line=call.line)
