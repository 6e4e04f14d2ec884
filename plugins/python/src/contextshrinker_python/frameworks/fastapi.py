"""FastAPI: routers, dependencies and background tasks."""

from contextshrinker.core import (
    HOLE,
    Code,
    Demand,
    EdgeKind,
    Endpoint,
    Found,
    Framework,
    Link,
    Mount,
    Offer,
    Router,
    Site,
    Term,
    on_annotation,
    on_call,
    on_file,
)
from contextshrinker.core import values as v
from contextshrinker_python.frameworks.common import (
    VERBS,
    default_text,
    handed_links,
    imports,
    provided,
)

ROUTER = "{fastapi,starlette}*.{FastAPI,APIRouter,Starlette,Router}"
_DEPENDS = "fastapi*.{Depends,Security}"
_SHARED = "router's dependency"  # the channel on which a router offers them to its handlers


class FastApi(Framework):
    name = "fastapi"
    languages = ("python",)

    @on_call(ROUTER)
    def router(self, call: Site) -> Found:
        yield Router(call.identity, default_text(call.argument(None, "prefix")))
        yield from _shared_dependencies(call, call)

    @on_call(f"{ROUTER}().include_router")
    def include(self, call: Site) -> Found:
        child, prefix = call.argument(0, "router"), call.argument(None, "prefix")
        yield Mount(call.receiver.identity, child.identity, default_text(prefix))
        yield from _shared_dependencies(call, child)

    @on_call(f"{ROUTER}().mount")
    def mount(self, call: Site) -> Found:
        path, application = call.argument(0, "path"), call.argument(1, "app")
        yield Mount(call.receiver.identity, application.identity, default_text(path))

    @on_annotation(f"{ROUTER}().{{{VERBS},trace,api_route,route,websocket}}")
    def decorated(self, decorator: Site) -> Found:
        yield from _endpoints(decorator, decorator.target)

    @on_call(f"{ROUTER}().{{add_api_route,add_route,add_api_websocket_route}}")
    def added(self, call: Site) -> Found:
        yield from _endpoints(call, call.argument(1, "endpoint", "route"))

    @on_file()
    def dependencies(self, code: Code) -> Found:
        """A dependency is a parameter's default, or is in its type or in the alias that is."""
        if not imports(code.unit, "fastapi"):
            return
        for function in code.declarations:
            marks = function.annotations(_DEPENDS)
            for name, written, default in function.parameters:
                asked: list[Term] = [mark for mark in marks if mark.parameter_name == name]
                asked += written.annotations(_DEPENDS)
                if default.invokes(_DEPENDS):
                    asked.append(default)
                for depends in asked:
                    provider = depends.argument(0, "dependency") or written
                    yield from handed_links(function.source, function.line, provider)

    def argument(self, function: Term, name: str, default: Term) -> v.Value:
        if default and default.invokes(_DEPENDS):
            return provided(default.argument(0, "dependency"))
        return None

    @on_call("{fastapi,starlette}*.BackgroundTasks().add_task")
    def background_task(self, call: Site) -> Found:
        task = call.argument(0, "func")
        yield Link(EdgeKind.SENDS, call.source, task.id, (call.line,), "task", task.name)


def _endpoints(site: Site, handler: Term) -> Found:
    router, path = site.receiver.identity, default_text(site.argument(0, "path"))
    methods = site.argument(None, "methods").strings
    if "websocket" in site.name:
        methods = [""]
    elif "route" not in site.name:
        methods = [site.name]
    name = site.argument(None, "name").text or handler.name
    for method in methods or ["GET"]:
        yield Endpoint(router, method.replace(HOLE, ""), path, handler.id, name)
    if site.target:
        yield Demand(_SHARED, router, EdgeKind.REFERENCES, reaches_all=True)
        for depends in site.argument(None, "dependencies").items:
            yield from handed_links(site.source, site.line, depends.argument(0, "dependency"))


def _shared_dependencies(call: Site, router: Term) -> Found:
    for depends in call.argument(None, "dependencies").items:
        if (provider := depends.argument(0, "dependency")).is_function:
            yield Offer(_SHARED, router.identity, provider.id)
