"""The routes of fiber. A route's handler comes last, after its middleware."""

from contextshrinker.core import Found, Site, on_call
from contextshrinker_go.frameworks.routing import Routing

_PACKAGE = "github.com/gofiber/fiber"
_ROOT = f"{_PACKAGE}{{,/v2,/v3}}.{{New,App,Router,Group}}()"
_VERBS = ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options", "All")


class Fiber(Routing):
    name = "fiber"
    package = _PACKAGE
    routers = (_ROOT, f"{_ROOT}*.{{Group,Use}}()")
    groups = (f"{_PACKAGE}{{,/v2,/v3}}.Group()",)
    chained = ("Use", "Name", "Add", *_VERBS)

    @on_call(f"{_ROOT}*.{{Group,Route}}")
    def group(self, call: Site) -> Found:
        yield from self.mounts(call.receiver, call.argument(0), call.identity)
        if call.name == "Route":
            yield from self.mounts(call.receiver, call.argument(0), call.argument(1).parameter(0))

    @on_call(f"{_ROOT}*.{{Mount,Use}}")
    def mount(self, call: Site) -> Found:
        if call.argument(1).matches(_ROOT):
            yield from self.mounts(call.receiver, call.argument(0), self.router(call.argument(1)))

    @on_call(*(f"{_ROOT}*.{verb}" for verb in _VERBS))
    def verb(self, call: Site) -> Found:
        method = call.name.removeprefix("All").upper()
        return self.endpoints(call.receiver, method, call.argument(0), call.argument(-1))

    @on_call(f"{_ROOT}*.Add")
    def add(self, call: Site) -> Found:
        return self.endpoints(call.receiver, call.argument(0), call.argument(1), call.argument(-1))
