"""Fastify: routes, and the plugins that they are registered in.

A plugin's routes belong to its first parameter, which `register` mounts on its own instance.
"""

import re

from contextshrinker.core import Code, Found, Mount, Router, Site, Term, means, on_call, on_file
from contextshrinker_js_ts.frameworks.common import (
    UNTYPED,
    VERBS,
    ScriptFramework,
    depends_on,
    endpoints,
    file_route,
    is_given_router,
)

_INSTANCES = ("fastify()*", "fastify.{fastify,Fastify,FastifyInstance}()*")
_ROUTING = (*VERBS, "all")
_AUTOLOADED = re.compile(r"(?:src/)?routes/(?P<folders>.*/|)[^/]+")


def _methods(*names: str) -> list[str]:
    return [f"{instance}.{name}" for instance in _INSTANCES for name in names]


def _untyped(*names: str) -> list[str]:
    return [f"{UNTYPED}{step}.{name}" for name in names for step in ("", ".withTypeProvider()")]


class Fastify(ScriptFramework):
    name = "fastify"

    @on_call(*_methods(*_ROUTING))
    def route(self, call: Site) -> Found:
        handler = call.argument(-1).get("handler") or call.argument(-1)
        yield from endpoints(_instance(call), call.name, call.argument(0), handler)

    @on_call(*_untyped(*_ROUTING))
    def route_on_parameter(self, call: Site) -> Found:
        if is_given_router(call, "fastify"):
            yield from self.route(call)

    @on_call(*_methods("route"), *_untyped("route"))
    def route_by_options(self, call: Site) -> Found:
        options = call.argument(0)
        path, handler = options.get("url") or options.get("path"), options.get("handler")
        for method in options.get("method").strings if path and handler else ():
            yield from endpoints(_instance(call), method, path, handler)

    @on_call(*_methods("register"), *_untyped("register"))
    def register(self, call: Site) -> Found:
        plugin = call.argument(0)
        if plugin.is_function and depends_on(call.resolver, call.unit.path, "fastify"):
            # `fastify-plugin` makes a plugin share its parent's instance, so no prefix applies.
            is_shared = plugin.invokes("fastify-plugin*")
            prefix = "" if is_shared else call.argument(1).get("prefix").text
            yield Mount(_instance(call).identity, plugin.parameter(0), prefix)

    @means("fastify-plugin", "fastify-plugin.fastifyPlugin")
    def shared_plugin(self, call: Term) -> Term:
        return call.argument(0)

    @on_file(r"(^|/)routes/.*/")
    def autoloaded(self, code: Code) -> Found:
        """`@fastify/autoload` gives each plugin under `routes/` its folders as a prefix."""
        found = file_route(code, "@fastify/autoload", _AUTOLOADED)
        if found and (plugin := code.named("default") or code.named("=")).is_function:
            yield Router(plugin.parameter(0), found["folders"].rstrip("/"))


def _instance(call: Site) -> Term:
    return call.receiver.behind("register", "route", "withTypeProvider", *_ROUTING)
