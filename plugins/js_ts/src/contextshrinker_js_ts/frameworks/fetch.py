"""Requests through the platform's own APIs, and through libraries that take what `fetch` takes."""

import re

from contextshrinker.core import HOLE, Found, Site, Term, means, on_call
from contextshrinker_js_ts.frameworks.common import (
    ANY_VERB,
    UNTYPED,
    ScriptFramework,
    method_in,
    requests,
)

_GLOBAL = "{,window.,globalThis.,self.}"
_FETCHES = (
    f"{_GLOBAL}fetch",
    f"{_GLOBAL}fetch()",  # a value of the type `typeof fetch`
    f"{UNTYPED}.fetch",  # as SvelteKit hands it to its functions
    "{node,cross,isomorphic}-fetch",
    "undici.fetch",
)
_KY = "ky{,.create(),.extend(),.create().extend(),.KyInstance()}"
_JQUERY = "{$,jQuery,jquery}"
_HOST = re.compile(r"(\w+:)?//[^/]*")


class Fetch(ScriptFramework):
    name = "fetch"

    @on_call(*_FETCHES)
    def fetch(self, call: Site) -> Found:
        given = call.argument(0)
        if given.invokes(f"{_GLOBAL}Request"):
            return requests(method_in(call.argument(1) or given.argument(1)), given.argument(0))
        return requests(method_in(call.argument(1)), given)

    @on_call("XMLHttpRequest().open")
    def open(self, call: Site) -> Found:
        return requests(call.argument(0), call.argument(1))

    @on_call("{EventSource,WebSocket}", "swr{,/immutable}")
    def read(self, call: Site) -> Found:
        return requests("GET", call.argument(0))

    @on_call(f"{_GLOBAL}navigator.sendBeacon")
    def beacon(self, call: Site) -> Found:
        return requests("POST", call.argument(0))

    @on_call(_KY, f"{_KY}.{ANY_VERB}")
    def ky(self, call: Site) -> Found:
        has_verb = call.invokes(f"{_KY}.{ANY_VERB}")
        client, options = call.receiver if has_verb else call.callee, call.argument(1)
        base = options.get("prefixUrl") or client.argument(0).get("prefixUrl")
        return requests(call.name if has_verb else method_in(options), call.argument(0), base or "")

    @on_call(f"{_JQUERY}.{{get,getJSON,post}}")
    def jquery(self, call: Site) -> Found:
        return requests(call.name.removesuffix("JSON"), call.argument(0))

    @on_call(f"{_JQUERY}.ajax")
    def ajax(self, call: Site) -> Found:
        options = call.argument(-1)
        method = options.get("type") or method_in(options)
        return requests(method, options.get("url") or call.argument(0))

    # URLs

    @means(f"{_GLOBAL}URL")
    def url(self, call: Term) -> Term | str:
        path, base = call.argument(0), call.argument(1).text
        if not base or _HOST.match(path.text):
            return path
        if not path.text.startswith("/"):
            return (base.rpartition("/")[0] + "/" if "/" in base else HOLE) + path.text
        host = _HOST.match(base)
        return host[0] + path.text if host else path

    @means(f"{_GLOBAL}URL().toString")
    def url_text(self, call: Term) -> Term:
        return call.receiver
