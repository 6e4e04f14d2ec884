"""Requests through `fetch`."""

from contextshrinker.core import Found, Framework, Request, Site, on_call


class Fetch(Framework):
    name = "fetch"
    languages = ("js_ts",)

    @on_call("fetch", "{window,globalThis}.fetch", "{node-fetch,cross-fetch,undici.fetch}")
    def fetch(self, call: Site) -> Found:
        for url in call.argument(0).texts:
            for method in _methods(call):
                yield Request(method.upper(), url)


def _methods(call: Site) -> tuple[str, ...]:
    """GET is the default, unless the options are not known."""
    options = call.argument(1)
    if method := options.get("method"):
        return method.texts or ("",)
    return ("",) if options and not options.entries else ("GET",)
