"""The routes of gin. A route's handler comes last, after its middleware."""

from contextshrinker.core import Found, Site, on_call
from contextshrinker_go.frameworks.routing import Routing

_PACKAGE = "github.com/gin-gonic/gin"
_ROOT = f"{_PACKAGE}.{{New,Default,Engine,RouterGroup,IRouter,IRoutes}}()"
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "Any")


class Gin(Routing):
    name = "gin"
    package = _PACKAGE
    routers = (_ROOT, f"{_ROOT}*.{{Group(),Use(),RouterGroup}}")
    groups = (f"{_PACKAGE}.RouterGroup()",)
    chained = ("Use", "With", "Handle", "Match", *_VERBS)

    @on_call(f"{_ROOT}*.Group")
    def group(self, call: Site) -> Found:
        return self.mounts(call.receiver, call.argument(0), call.identity)

    @on_call(*(f"{_ROOT}*.{verb}" for verb in _VERBS))
    def verb(self, call: Site) -> Found:
        method = call.name.removeprefix("Any")
        return self.endpoints(call.receiver, method, call.argument(0), call.argument(-1))

    @on_call(f"{_ROOT}*.{{Handle,Match}}")
    def handle(self, call: Site) -> Found:
        return self.endpoints(call.receiver, call.argument(0), call.argument(1), call.argument(-1))
