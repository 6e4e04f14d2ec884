"""Laravel's routes, their names, and the requests of its tests.

A group is a router. What belongs to it is what stands inside its closure, or in the file that it
loads. Each file of routes is a router too, which is a root unless something loads it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from contextshrinker.core import (
    HOLE,
    Code,
    EdgeKind,
    Endpoint,
    Found,
    Framework,
    Link,
    Mount,
    Request,
    Site,
    Term,
    means,
    on_call,
    on_file,
    route_named,
)
from contextshrinker_php.frameworks.common import class_named, facade, files_at, method
from contextshrinker_php.lowering.names import REQUIRE

_ROUTER = (
    f"{{{facade('route')},illuminate.routing.router(),illuminate.contracts.routing.registrar()}}"
)
_VERBS = "get,post,put,patch,delete,options"
_RESOURCES = "resource,apiResource,resources,apiResources"
_DEFINING = f"{_VERBS},any,match,view,redirect,permanentRedirect,fallback,{_RESOURCES}"
_REFINING = "name,names,only,except,parameters,shallow"
_URLS = ("route", f"{facade('url')}.{{route,signedRoute,temporarySignedRoute}}")
_REQUESTS = f"{{{_VERBS},head,json,call,getJson,postJson,putJson,patchJson,deleteJson}}"
_TESTS = ("{illuminate.foundation.testing,laravel.*testing,orchestra.testbench}.*", "pest.laravel*")
# Each action of a resource, with its methods, and its path below the collection's.
_ACTIONS = {
    "index": (("GET",), ""),
    "create": (("GET",), "/create"),
    "store": (("POST",), ""),
    "show": (("GET",), "/{key}"),
    "edit": (("GET",), "/{key}/edit"),
    "update": (("PUT", "PATCH"), "/{key}"),
    "destroy": (("DELETE",), "/{key}"),
}
_DEFAULT_NAMESPACE = "App\\Http\\Controllers"


class LaravelRoutes(Framework):
    name = "laravel-routes"
    languages = ("php",)

    @on_file()
    def routes(self, code: Code) -> Found:
        for port in _RouteFile(code).ports():
            yield port
            if isinstance(port, Endpoint):  # which names its method only by a string, if at all
                yield Link(EdgeKind.REFERENCES, port.source, port.handler, (port.line,), "")

    @on_call("illuminate.foundation.*.withRouting")
    def configured(self, call: Site) -> Found:
        prefix = call.argument(None, "apiPrefix")
        for path in files_at(call.argument(2, "api")):
            yield Mount("", path, prefix.text if prefix else "api")

    @means("base_path")
    def base_path(self, call: Term) -> Term:
        return call.argument(0)

    @means(*_URLS)
    def url(self, call: Term) -> str:
        return route_named(call.argument(0, "name").text)

    @on_call(*_URLS, "to_route", "redirect().route", f"{facade('redirect')}.route")
    def link(self, call: Site) -> Found:
        return [Request("", route_named(n), EdgeKind.REFERENCES) for n in call.argument(0).texts]

    @on_call(*[f"{owner}.{_REQUESTS}" for owner in (*_TESTS, "?")])
    def test_request(self, call: Site) -> Found:
        """In a trait or in one of Pest's closures, `$this` has no type."""
        verb, url = call.name.removesuffix("Json"), call.argument(0, "uri")
        if call.name in ("json", "call"):
            verb, url = call.argument(0, "method").text.replace(HOLE, ""), call.argument(1, "uri")
        is_typed = call.invokes(*_TESTS)
        for text in url.texts if call.unit.is_test else ():
            if is_typed or "/" in text or text.startswith("<"):
                yield Request(verb, f"/{text}" if re.match(r"(?!https?:)\w", text) else text)


class _Group(NamedTuple):
    router: str
    attributes: dict[str, Term]
    span: tuple[int, int, int, int]  # of its closure


class _RouteFile:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._groups: list[_Group] = []

    def ports(self) -> Found:
        groups, definitions = self._calls("group"), self._calls(_DEFINING)
        if not groups and not definitions and "routes/" not in self._code.path:
            return
        lambdas = self._code.unit.facts.lambdas
        for call in groups:
            if span := lambdas.get(call.argument(-1).id.partition("::")[2]):
                self._groups.append(_Group(call.identity, _attributes(call), span))
        for call in groups:
            yield from self._group(call)
        for call in self._code.calls(REQUIRE):
            yield from (Mount(self._router(call), path) for path in files_at(call.argument(0)))
        refinements: dict[str, dict[str, Term]] = {}
        for call in self._calls(_REFINING):
            for earlier in _chain(call):
                refinements.setdefault(earlier.identity, {})[call.name] = call
        for call in definitions:
            own = refinements.get(call.identity, {})
            if call.name in _RESOURCES.split(","):
                yield from self._resources(call, own)
            else:
                yield from self._route(call, own)

    def _calls(self, names: str) -> list[Site]:
        return self._code.calls(f"{_ROUTER}.{{{names}}}", f"{_ROUTER}.*.{{{names}}}")

    def _around(self, call: Site) -> list[_Group]:
        """The groups that a call stands in, the outermost first."""
        position = call.line, call.column
        around = [group for group in self._groups if group.span[:2] <= position < group.span[2:]]
        return sorted(around, key=lambda group: group.span)

    def _router(self, call: Site) -> str:
        around = self._around(call)
        return around[-1].router if around else self._code.path

    def _group(self, call: Site) -> Found:
        yield Mount(self._router(call), call.identity, *_prefix_and_name(_attributes(call)))
        yield from (Mount(call.identity, path) for path in files_at(call.argument(-1)))

    def _route(self, call: Site, refinements: dict[str, Term]) -> Found:
        verbs, path, action = [call.name], call.argument(0, "uri").text, call.argument(1, "action")
        if call.name == "match":
            verbs, path, action = call.argument(0).strings, call.argument(1).text, call.argument(2)
        elif call.name == "fallback":
            verbs, path, action = ["GET"], "{*fallback}", call.argument(0)
        elif call.name not in _VERBS.split(","):
            verbs = ["GET" if call.name == "view" else ""]
        prefix, name = _prefix_and_name(_attributes(call))
        own_name = refinements["name"].argument(0) if "name" in refinements else action.get("as")
        name += own_name.text
        for own_path, own_action in _unrolled(path, action).items():
            handler = self._handler(call, own_action.entries.get("uses", own_action))
            for verb in verbs:
                yield self._endpoint(call, verb, f"{prefix}/{own_path}", handler, name)

    def _endpoint(self, call: Site, verb: str, path: str, handler: str, name: str) -> Endpoint:
        path = "/".join(filter(None, path.split("/")))
        router = self._router(call)
        return Endpoint(router, verb, path, handler, name, source=call.source, line=call.line)

    def _handler(self, call: Site, action: Term) -> str:
        """A closure, a class, `[class, "method"]`, `"Class@method"`, or a method of the group's."""
        if action.is_function:
            return action.id
        if len(action.items) == 2:
            class_, name = action.items[0], action.items[1].text
        elif not action.texts:
            class_, name = action, "__invoke"
        elif "@" not in action.text and (shared := self._inherited(call, "controller")):
            class_, name = shared[-1], action.text
        else:
            class_, name = action, action.text.partition("@")[2] or "__invoke"
        class_ = self._controller(call, class_)
        return method(class_, name).id or class_.id

    def _controller(self, call: Site, named: Term) -> Term:
        """A class that is named by a string is looked for in the namespaces of the groups."""
        if not named.texts:
            return named
        name = named.text.partition("@")[0]
        inside = "\\".join([*(term.text for term in self._inherited(call, "namespace")), name])
        candidates = inside, f"{_DEFAULT_NAMESPACE}\\{inside}", name
        return next(filter(None, (class_named(named, full) for full in candidates)), named)

    def _inherited(self, call: Site, attribute: str) -> list[Term]:
        around = [*(group.attributes for group in self._around(call)), _attributes(call)]
        return [attributes[attribute] for attributes in around if attribute in attributes]

    def _resources(self, call: Site, refinements: dict[str, Term]) -> Found:
        prefix, namespace = _prefix_and_name(_attributes(call))
        listed = call.argument(0).entries or {call.argument(0).text: call.argument(1)}
        for name, controller in listed.items():
            class_ = self._controller(call, controller)
            *parents, own = name.split(".")
            nested = "".join(f"{parent}/{{{_singular(parent)}}}/" for parent in parents)
            for action in _actions(call, refinements):
                verbs, ending = _ACTIONS[action]
                is_shallow = "shallow" in refinements and "{key}" in ending
                path = f"{prefix}/{'' if is_shallow else nested}{own}"
                path += ending.replace("key", _singular(own))
                handler = method(class_, action).id or class_.id
                route = f"{namespace}{name.rpartition('/')[2]}.{action}"
                yield from (self._endpoint(call, verb, path, handler, route) for verb in verbs)


def _unrolled(path: str, action: Term) -> dict[str, Term]:
    """The routes of `foreach (["a" => A::class] as $path => $action)`, or else the one given."""
    table = action.receiver.entries if action.name == "_value" and path.count(HOLE) == 1 else {}
    return {path.replace(HOLE, key): value for key, value in table.items()} or {path: action}


def _chain(call: Term) -> Iterator[Term]:
    """The calls before one in a chain, the nearest first."""
    while call := call.receiver.call:
        yield call


def _attributes(call: Term) -> dict[str, Term]:
    """Those of `Route::prefix("a")->group(...)`, and of `Route::group(["prefix" => "a"], ...)`."""
    attributes = {earlier.name: earlier.argument(0) for earlier in _chain(call)}
    if call.name == "group":
        attributes |= call.argument(0).entries
    return attributes


def _prefix_and_name(attributes: dict[str, Term]) -> tuple[str, str]:
    prefix, name = attributes.get("prefix"), attributes.get("name") or attributes.get("as")
    return prefix.text if prefix else "", name.text if name else ""


def _actions(call: Site, refinements: dict[str, Term]) -> list[str]:
    listed = {name: [option] for name, option in call.argument(2).entries.items()}
    listed |= {name: refinement.arguments for name, refinement in refinements.items()}
    only, without = (
        {text for term in listed.get(name, ()) for text in term.strings}
        for name in ("only", "except")
    )
    if call.name.startswith("api") and not only:
        without |= {"create", "edit"}
    return [action for action in _ACTIONS if action in (only or _ACTIONS) and action not in without]


def _singular(name: str) -> str:
    """Near enough to Laravel's for the name of a parameter."""
    word = name.rpartition("/")[2].replace("-", "_")
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")
