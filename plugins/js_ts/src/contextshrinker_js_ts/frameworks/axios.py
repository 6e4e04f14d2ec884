"""Requests through axios."""

from contextshrinker.core import HOLE, Found, Site, Term, on_call
from contextshrinker_js_ts.frameworks.common import ANY_VERB, ScriptFramework, method_in, requests

_CLIENTS = (
    "axios{,.create(),.AxiosInstance(),.AxiosStatic(),.Axios()}",
    "@nestjs/axios.HttpService(){,.axiosRef}",
)
_FORMS = "{postForm,putForm,patchForm}"


class Axios(ScriptFramework):
    name = "axios"

    @on_call(*[f"{client}.{verbs}" for client in _CLIENTS for verbs in (ANY_VERB, _FORMS)])
    def request_by_verb(self, call: Site) -> Found:
        base = _base(call.receiver, call.argument(-1))
        return requests(call.name.removesuffix("Form"), call.argument(0), base)

    @on_call(*_CLIENTS, *[f"{client}.request" for client in _CLIENTS])
    def request(self, call: Site) -> Found:
        client = call.callee if call.invokes(*_CLIENTS) else call.receiver
        given = call.argument(0)
        if given.texts:
            return requests(method_in(call.argument(1)), given, _base(client, call.argument(1)))
        return requests(method_in(given), given.get("url"), _base(client, given))


def _base(client: Term, options: Term) -> Term | str:
    """Where no base is given, `axios.defaults` or an interceptor may still set one."""
    return options.get("baseURL") or client.argument(0).get("baseURL") or HOLE
