"""Requests through net/http, httptest and resty, and the functions that build their URLs."""

import re

from contextshrinker.core import HOLE, Found, Framework, Request, Site, Term, means, on_call
from contextshrinker_go.frameworks.routing import methods_of
from contextshrinker_go.frameworks.tables import rows

_CLIENT = "net/http{,.DefaultClient,.Client(),/httptest.*.Client()}"
_RESTY = "{github.com/go-resty/resty*,resty.dev/*}.{R,NewRequest}()*"
_VERB = re.compile(r"%%|%[-+# 0-9.]*[a-zA-Z]")


class HttpClients(Framework):
    name = "go-http-clients"
    languages = ("go",)

    @on_call(f"{_CLIENT}.{{Get,Head,Post,PostForm}}", f"{_RESTY}.{{Get,Post,Put,Patch,Delete}}")
    def verb(self, call: Site) -> Found:
        method = call.name.removesuffix("Form").upper()
        return [Request(method, url) for url in call.argument(0).texts]

    @on_call("net/http{,/httptest}.{NewRequest,NewRequestWithContext}")
    def request(self, call: Site) -> Found:
        """The method, the URL and the body come last."""
        for method, url in rows(call.argument(-3), call.argument(-2)):
            yield from (Request(verb, text) for verb in methods_of(method) for text in url.texts)

    @means("fmt.Sprintf")
    def formatted(self, call: Term) -> str | None:
        if not call.argument(0).texts:
            return None
        values = iter(call.arguments[1:])

        def filled(verb: re.Match[str]) -> str:
            if verb[0] == "%%":
                return "%"
            return _only_text(next(values, None))

        return _VERB.sub(filled, call.argument(0).text)

    @means("path.Join", "net/url.JoinPath")
    def joined(self, call: Term) -> str:
        parts = map(_only_text, call.arguments)
        return re.sub(r"(?<!:)//+", "/", "/".join(filter(None, parts)))


def _only_text(term: Term | None) -> str:
    if term is None or len(term.texts) != 1:
        return HOLE
    return term.text
