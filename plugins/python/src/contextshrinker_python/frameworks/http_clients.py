"""Requests through requests, httpx and the test clients that are built on them."""

from contextshrinker.core import Found, Framework, Request, Site, Term, means, on_call

_CLIENTS = (
    "{requests,httpx}",
    "requests.{Session,session}()",
    "httpx.{Client,AsyncClient}()",
    "{fastapi,starlette}.testclient.TestClient()",
)


class HttpClients(Framework):
    name = "requests"
    languages = ("python",)

    @means(*(f"{client}.{{__enter__,__aenter__}}" for client in _CLIENTS))
    def entered(self, call: Term) -> Term:
        return call.receiver

    @on_call(*(f"{client}.{{get,post,put,patch,delete,head,options}}" for client in _CLIENTS))
    def verb(self, call: Site) -> Found:
        for url in call.argument(0, "url").texts:
            yield Request(call.name.upper(), url)

    @on_call(*(f"{client}.{{request,stream}}" for client in _CLIENTS))
    def request(self, call: Site) -> Found:
        for url in call.argument(1, "url").texts:
            for method in call.argument(0, "method").texts or [""]:
                yield Request(method.upper(), url)
