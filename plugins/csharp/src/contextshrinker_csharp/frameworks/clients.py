"""The requests of `HttpClient`, with which tests also reach an application."""

import re

from contextshrinker.core import HOLE, Found, Framework, Request, Site, on_call

_CLIENT = "{{,*.}HttpClient(),*.CreateClient()}"
_SENDS = "{Get,GetString,GetStream,GetByteArray,GetFromJson,Delete}Async"
_SENDS_BODY = "{Post,Put,Patch}{,AsJson}Async"
_VERB = re.compile(r"[A-Z][a-z]+")


class HttpClients(Framework):
    name = "dotnet-http"
    languages = ("csharp",)

    @on_call(f"{_CLIENT}.{_SENDS}", f"{_CLIENT}.{_SENDS_BODY}")
    def request(self, call: Site) -> Found:
        verb = _VERB.findall(call.name)[0].upper()
        for url in call.argument(0, "requestUri").texts:
            if "://" not in url and not url.startswith(("/", HOLE)):
                url = f"{HOLE}/{url}"  # it is below the client's base address
            yield Request(verb, url)
