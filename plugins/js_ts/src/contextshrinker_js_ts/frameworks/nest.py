"""NestJS: controllers, events, microservices and the container.

A route's path is the application's global prefix, a version, a `RouterModule`'s path, and then
those of the controller and of the method. Each controller is a router, mounted on its application.
"""

from functools import reduce

from contextshrinker.core import (
    HOLE,
    Demand,
    Endpoint,
    Found,
    Mount,
    Offer,
    Router,
    Site,
    Term,
    folders,
    means,
    on_annotation,
    on_call,
)
from contextshrinker.core import values as v
from contextshrinker_js_ts.frameworks.common import UNTYPED, ScriptFramework, stubs

_COMMON = "@nestjs/common*"
_APPLICATIONS = ("@nestjs/*", UNTYPED)
_METHODS = {"All": "", "Sse": "GET"}


class Nest(ScriptFramework):
    name = "nestjs"
    stubs = stubs("nest", "@nestjs/common", "@nestjs/core", "@nestjs/testing")

    @on_annotation(_COMMON + ".{Get,Post,Put,Patch,Delete,Head,Options,All,Sse}")
    def route(self, mark: Site) -> Found:
        controller = mark.target.owner
        options = controller.annotation(f"{_COMMON}.Controller").argument(0)
        prefixes = _paths(options.get("path") if options.entries else options)
        own_version = mark.target.annotation(f"{_COMMON}.Version").argument(0)
        router = mark.target.id if own_version else controller.id
        versions = own_version or options.get("version")
        if versions:  # one that is no text is `VERSION_NEUTRAL`
            for version in [f"v{text}" for text in versions.strings] or [""]:
                yield Mount(_application(mark), router, version)
        else:
            yield Mount(_application(mark), _unversioned(mark))
            yield Mount(_unversioned(mark), router)
        verb = (mark.callee.origins or ("",))[0].rpartition(".")[2]
        for prefix in prefixes:
            for path in _paths(mark.argument(0)):
                whole = f"{prefix.rstrip('/')}/{path.lstrip('/')}".rstrip("/")
                yield Endpoint(router, _METHODS.get(verb, verb.upper()), whole, mark.target.id)

    @on_call(*[f"{application}.setGlobalPrefix" for application in _APPLICATIONS])
    def global_prefix(self, call: Site) -> Found:
        if not call.unit.is_test:
            excluded = call.argument(1).get("exclude").items
            unprefixed = tuple([route for item in excluded for route in _excluded(item)])
            yield Router(_application(call), call.argument(0).text, unprefixed=unprefixed)

    @on_call(*[f"{application}.enableVersioning" for application in _APPLICATIONS])
    def default_version(self, call: Site) -> Found:
        options = call.argument(0)
        is_in_path = options.get("type").name in ("", "URI")
        for version in options.get("defaultVersion").strings[:1] if is_in_path else ():
            yield Router(_unversioned(call), f"v{version}")

    @on_call("@nestjs/core.RouterModule.register")
    def module_paths(self, call: Site) -> Found:
        return _module_routers(call.argument(0), "")

    @means("@nestjs/{config.ConfigService,*.get}().{get,getOrThrow}")
    def setting(self, call: Term) -> Term | None:
        """A setting's default: in the call, or for `app.port` in `app.config.ts`."""
        namespace, *keys = call.argument(0).text.split(".")
        for path in call.resolver.paths_ending(f"{namespace}.config.ts") if keys else ():
            registered = call.resolver.exported(path, "default")
            if isinstance(registered, v.Entity):
                return reduce(Term.get, keys, Term.of(registered.symbols[0]).argument(1).result)
        return call.argument(1) if call.argument(1).texts else None

    # Messages

    @on_annotation("@nestjs/event-emitter.OnEvent")
    def listener(self, mark: Site) -> Found:
        for event in mark.argument(0).strings:
            yield Offer("event", event.replace("**", HOLE).replace("*", HOLE), mark.target.id)

    @on_call("@nestjs/event-emitter.EventEmitter2().{emit,emitAsync}")
    def event(self, call: Site) -> Found:
        yield from (Demand("event", event, reaches_all=True) for event in call.argument(0).texts)

    @on_annotation("@nestjs/microservices.{MessagePattern,EventPattern}")
    def message_handler(self, mark: Site) -> Found:
        yield Offer("event", _pattern(mark.argument(0)), mark.target.id)

    @on_call("@nestjs/microservices.Client{Proxy,Kafka,RMQ}().{send,emit}")
    def message(self, call: Site) -> Found:
        yield Demand("event", _pattern(call.argument(0)), reaches_all=call.name == "emit")


def _application(site: Site) -> str:
    """An application is known by the folder of its `main.ts`, or else of its package."""
    around = folders(site.unit.path)
    for name in ("main.ts", "package.json"):
        for folder in around:
            if site.resolver.exists(folder + name):
                return f"nestjs {folder}"
    return "nestjs"


def _unversioned(site: Site) -> str:
    return f"{_application(site)} unversioned"


def _excluded(route: Term) -> list[str]:
    """A path, or `{path, method}`. It is matched whatever version stands before it."""
    paths = (route.get("path") if route.entries else route).texts
    method = route.get("method").member_name.removeprefix("ALL")
    versions = "/", "/v{version}/"
    return [f"{method} {version}{path.lstrip('/')}" for path in paths for version in versions]


def _paths(given: Term) -> list[str]:
    return given.strings or [given.text]


def _module_routers(routes: Term, above: str) -> Found:
    for route in routes.items:
        path = f"{above}/{route.get('path').text.strip('/')}".rstrip("/")
        module = route.get("module") if route.entries else route
        options = module.annotation(f"{_COMMON}.Module").argument(0)
        yield from (Router(controller.id, path) for controller in options.get("controllers").items)
        yield from _module_routers(route.get("children"), path)


def _pattern(pattern: Term) -> str:
    """A message's pattern is a text, or an object such as `{ cmd: "sum" }`."""
    fields = [f"{key}={value.text}" for key, value in sorted(pattern.entries.items())]
    return " ".join(fields) or pattern.text
