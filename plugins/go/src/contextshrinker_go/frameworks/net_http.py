"""The routes of the standard library's `ServeMux`."""

from contextshrinker.core import Code, Found, Mount, Site, Term, on_call
from contextshrinker_go.frameworks.routing import Routing, layers

_MUX = "net/http.{NewServeMux(),ServeMux(),DefaultServeMux}"
_ANY_ROUTER = (
    _MUX,
    "github.com/go-chi/chi*.{NewRouter,NewMux,Router,Mux}()",
    "github.com/gorilla/mux.{NewRouter,Router}()*",
    "github.com/gin-gonic/gin.{New,Default,Engine}()",
    "github.com/labstack/echo*.{New,Echo}()",
)


class NetHttp(Routing):
    name = "net/http"
    package = "net/http"
    routers = (_MUX,)

    def is_used_in(self, code: Code) -> bool:
        """Most files that import the package only have handlers."""
        declarations = [symbol.declaration for symbol in code.unit.symbols.values()]
        is_taken = any("ServeMux" in declaration.signature for declaration in declarations)
        return is_taken or bool(code.calls("net/http.NewServeMux"))

    @on_call("net/http.{Handle,HandleFunc}", f"{_MUX}.{{Handle,HandleFunc}}")
    def handle(self, call: Site) -> Found:
        if mount := delegation(self.router(call.receiver), call.argument(1)):
            return [mount]
        return self.patterns(call.receiver, call.argument(0), call.argument(1))


def delegation(parent: str, handler: Term) -> Mount | None:
    """A router that is given as a handler sees the whole path, less what `StripPrefix` takes."""
    prefix = ""
    for layer in reversed(list(layers(handler))):
        if layer.invokes("net/http.StripPrefix"):
            prefix += layer.argument(0).text
        elif layer.matches(*_ANY_ROUTER):
            return Mount(parent, layer.identity, prefix)
    return None
