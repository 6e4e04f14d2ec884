"""Angular: its injector and signals, and its HTTP client. `templates/` reads its templates."""

from contextshrinker.core import HOLE, Found, Site, Term, means, on_call
from contextshrinker_js_ts.frameworks.common import (
    ANY_VERB,
    ScriptFramework,
    method_in,
    requests,
    stubs,
)

_HTTP = "@angular/common/http"
_CLIENT = _HTTP + ".HttpClient{,()}"  # what is injected has the origin of its class


class Angular(ScriptFramework):
    name = "angular"
    stubs = stubs("angular", "@angular/core", "@angular/core/testing")

    @means("@angular/core.inject", "@angular/core/testing.TestBed.inject")
    def injected(self, call: Term) -> Term | None:
        """The stubs type a service of ours. One of a library's is known by its class."""
        token = call.argument(0)
        return None if token.symbol else token

    # An interceptor often puts a base before every URL.

    @on_call(f"{_CLIENT}.{ANY_VERB}")
    def request(self, call: Site) -> Found:
        return requests(call.name, call.argument(0), HOLE)

    @on_call(f"{_CLIENT}.request", f"{_HTTP}.HttpRequest")
    def request_by_method(self, call: Site) -> Found:
        return requests(call.argument(0), call.argument(1), HOLE)

    @on_call(f"{_HTTP}.httpResource{{,.text,.blob,.arrayBuffer}}")
    def resource(self, call: Site) -> Found:
        wanted = call.argument(0).result
        if url := wanted.get("url"):
            return requests(method_in(wanted), url, HOLE)
        return requests("GET", wanted, HOLE)
