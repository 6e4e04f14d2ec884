"""The routes of echo. A route's handler comes right after its path, before its middleware."""

from contextshrinker.core import Found, Site, Term, on_call
from contextshrinker_go.frameworks.routing import Routing

_PACKAGE = "github.com/labstack/echo"
_ROOT = f"{_PACKAGE}{{,/v4,/v5}}.{{New,Echo,Group}}()"


class Echo(Routing):
    name = "echo"
    package = _PACKAGE
    routers = (_ROOT, f"{_ROOT}*.{{Group,Host}}()")
    groups = (f"{_PACKAGE}{{,/v4,/v5}}.Group()",)
    chained = ("Host",)

    def located(self, router: Term, path: str) -> tuple[str, str]:
        """Echo puts no slash between the two, so `s` in the group `/user` is `/users`."""
        if path[:1] not in "/" and router.call and router.name == "Group":
            return self.located(router.call.receiver, router.argument(0).text + path)
        return super().located(router, path)

    @on_call(f"{_ROOT}*.Group")
    def group(self, call: Site) -> Found:
        return self.mounts(call.receiver, call.argument(0), call.identity)

    @on_call(f"{_ROOT}*.{{GET,POST,PUT,PATCH,DELETE,HEAD,OPTIONS,CONNECT,TRACE,Any}}")
    def verb(self, call: Site) -> Found:
        method = call.name.removeprefix("Any")
        return self.endpoints(call.receiver, method, call.argument(0), call.argument(1))

    @on_call(f"{_ROOT}*.{{Add,Match}}")
    def add(self, call: Site) -> Found:
        return self.endpoints(call.receiver, call.argument(0), call.argument(1), call.argument(2))
