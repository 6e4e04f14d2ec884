"""The routes of chi, which nests routers by passing them to functions."""

from contextshrinker.core import Endpoint, Found, Mount, Site, on_call
from contextshrinker_go.frameworks.net_http import delegation
from contextshrinker_go.frameworks.routing import Routing, handler_of

_PACKAGE = "github.com/go-chi/chi"
_ROOT = f"{_PACKAGE}{{,/v5}}.{{NewRouter,NewMux,Router,Mux}}()"


class Chi(Routing):
    name = "chi"
    package = _PACKAGE
    routers = (_ROOT, f"{_ROOT}*.{{With,Group,Route}}()")
    chained = ("With", "Group")

    @on_call(f"{_ROOT}*.Route")
    def route(self, call: Site) -> Found:
        for child in (call.identity, call.argument(1).parameter(0)):
            yield from self.mounts(call.receiver, call.argument(0), child)

    @on_call(f"{_ROOT}*.Group")
    def group(self, call: Site) -> Found:
        yield Mount(self.router(call.receiver), call.argument(0).parameter(0))

    @on_call(f"{_ROOT}*.Mount")
    def mount(self, call: Site) -> Found:
        prefix, handler = call.argument(0), call.argument(1)
        if inner := delegation("", handler):
            return self.mounts(call.receiver, prefix, inner.child)
        if handler_id := handler_of(handler):
            path = f"{prefix.text.rstrip('/')}/*"
            return [Endpoint(self.router(call.receiver), "", path, handler_id)]
        return []

    @on_call(f"{_ROOT}*.{{Get,Post,Put,Patch,Delete,Head,Options,Connect,Trace}}")
    def verb(self, call: Site) -> Found:
        return self.endpoints(call.receiver, call.name.upper(), call.argument(0), call.argument(1))

    @on_call(f"{_ROOT}*.{{Method,MethodFunc}}")
    def method(self, call: Site) -> Found:
        return self.endpoints(call.receiver, call.argument(0), call.argument(1), call.argument(2))

    @on_call(f"{_ROOT}*.{{Handle,HandleFunc}}")
    def handle(self, call: Site) -> Found:
        return self.patterns(call.receiver, call.argument(0), call.argument(1))
