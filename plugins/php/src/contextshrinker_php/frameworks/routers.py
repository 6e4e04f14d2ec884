"""Slim, FastRoute and league/route, whose routers are objects with much the same methods.

    $app->group('/users', function ($group) { $group->get('/{id}', [Users::class, 'show']); });

The router is often a variable with no type, or the project's own wrapper. So a call is also a route
if it has that shape: a path, perhaps after a method, and then something that can handle a request.

A route belongs to the group in whose closure it stands, or else to its function or its file. A
group mounts the files that it loads, and the functions that it gives its router to.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from contextshrinker.core import (
    Code,
    EdgeKind,
    Endpoint,
    Found,
    Framework,
    Kind,
    Link,
    Mount,
    Op,
    Site,
    Term,
    Trait,
    on_file,
)
from contextshrinker_php.frameworks.common import class_named, files_at, function_named, method
from contextshrinker_php.lowering.names import REQUIRE

# These give each group a router of its own. The others prefix all that is added meanwhile.
_WITH_GROUP_ROUTERS = (
    "slim.{routing.routecollectorproxy,interfaces.routecollectorproxyinterface}()",
    "{slim.factory.appfactory,di.bridge.slim.bridge}.{create,createFromContainer}()",
    "league.route.{router,routegroup,routecollection,routecollectioninterface}()",
)
_ROUTERS = (
    *_WITH_GROUP_ROUTERS,
    "slim.{app,slim}()",
    "fastroute.{routecollector,configureroutes}()",
)
_VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_BY_VERB = f"{','.join(_VERBS).lower()},any"
_MAPPING = "map,addRoute"
_GROUPING = "group,addGroup"
_VERB_NAMES = "methods", "method", "httpMethod"  # as the routers call their parameters
_PATH_NAMES = "pattern", "route", "path"
_HANDLER_NAMES = "callable", "handler"
_METHOD_NAME = re.compile(r"[:@](\w+)$")
_OPTIONAL_PART = re.compile(r"\{(?:[^{}]|\{[^{}]*\})*\}|([\[\]])")
_Span = tuple[int, int, int, int]


def _methods(names: str) -> list[str]:
    return [f"{router}.{{{names}}}" for router in (*_ROUTERS, "?")]


class Routers(Framework):
    name = "php-routers"
    languages = ("php",)

    @on_file()
    def routes(self, code: Code) -> Found:
        return _RouteFile(code).ports()


class _Closures:
    """Finds the closures that a call stands in."""

    def __init__(self, spans: Iterable[_Span]) -> None:
        self._spans = sorted(spans)
        self._nests: list[list[_Span]] = []  # each closure, after those around it
        for span in self._spans:
            nest = self._nests[-1] if self._nests else []
            self._nests.append([*(outer for outer in nest if span[:2] < outer[2:]), span])

    def around(self, call: Site) -> list[_Span]:
        """The outermost first."""
        position = call.line, call.column
        begun = bisect_right(self._spans, position, key=lambda span: span[:2])
        return [span for span in self._nests[begun - 1] if position < span[2:]] if begun else []


class _RouteFile:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._grouping = [call for call in code.calls(*_methods(_GROUPING)) if _is_group(call)]
        lambdas = code.unit.facts.lambdas
        spans = [lambdas.get(call.argument(1).id.partition("::")[2]) for call in self._grouping]
        self._groups = {
            span: call for span, call in zip(spans, self._grouping, strict=True) if span
        }
        self._closures = _Closures(lambdas.values() if self._groups else ())

    def ports(self) -> Found:
        for call in self._code.calls(*_methods(_BY_VERB)):
            yield from self._route(call, [call.name], 0)
        mapping = {call.identity: call for call in self._code.calls(*_methods(_MAPPING))}
        for call in (mapping | {call.identity: call for call in self._wrapped()}).values():
            yield from self._route(call, call.argument(0, *_VERB_NAMES).strings, 1)
        with_closures = {call.identity for call in self._groups.values()}
        for call in self._grouping:
            yield Mount(self._router(call), call.identity, call.argument(0).text)
            if call.identity not in with_closures:
                yield Mount(call.identity, _handler(call.argument(1)))
        if self._groups:
            yield from self._handed_on()

    def _router(self, call: Site) -> str:
        around = [self._groups[s] for s in self._closures.around(call) if s in self._groups]
        if around and call.receiver and _has_its_own_router(around[0]):
            # As with `$app` in `$app->group('/api', function ($api) use ($app) { ... })`.
            routers = {group.argument(1).parameter(0): group.identity for group in around}
            routers[around[0].receiver.identity] = call.source
            if router := routers.get(call.receiver.identity):
                return router
        return around[-1].identity if around else call.source

    def _is_right_in_group(self, call: Site) -> bool:
        """Not in a handler there, where `$cache->get('key', $compute)` has a route's shape."""
        return any(span in self._groups for span in self._closures.around(call)[-1:])

    def _wrapped(self) -> Iterator[Site]:
        """Calls of the project's own functions, such as `$routes->add('GET', '/', $action)`."""
        expressions = self._code.unit.expressions
        for site in () if self._code.unit.is_test else self._code.unit.facts.calls:
            operands = expressions[site.expression][2]
            is_shaped = len(operands) > 3 and expressions[operands[1]][1] in _VERBS
            if is_shaped and (call := self._code.site(site)).callee.is_function:
                yield call

    def _route(self, call: Site, verbs: list[str], position: int) -> Found:
        """The path is the argument at a position, and the handler follows it."""
        path = call.argument(position, *_PATH_NAMES)
        action = call.argument(position + 1, *_HANDLER_NAMES)
        if len(call.arguments) < position + 2 and not (path and action):
            return
        handler = _handler(action)
        if not call.receiver.matches(*_ROUTERS):
            is_path = path.text.startswith(("/", "[/")) or self._is_right_in_group(call)
            if call.unit.is_test or not (is_path and handler):
                return
        elif not handler and (function := function_named(action, action.text)):
            handler = function.id
        router = self._router(call)
        for own in [own for text in path.texts for own in _expanded(text)]:
            for verb in map(_verb, verbs or [""]):
                yield Endpoint(router, verb, own, handler, source=call.source, line=call.line)
        yield Link(EdgeKind.REFERENCES, call.source, handler, (call.line,), "")

    def _handed_on(self) -> Found:
        for call in self._code.calls(REQUIRE):
            yield from (Mount(self._router(call), path) for path in files_at(call.argument(0)))
        routers = {group.argument(1).parameter(0) for group in self._groups.values()}
        expressions = self._code.unit.expressions
        for site in self._code.unit.facts.calls:
            if any(expressions[ref][0] == Op.ARGUMENT for ref in expressions[site.expression][2]):
                call = self._code.site(site)
                if any(argument.identity in routers for argument in call.arguments):
                    yield Mount(self._router(call), call.callee.id)


def _is_group(call: Site) -> bool:
    """Laravel's groups take a list of attributes first."""
    if call.receiver.matches(*_ROUTERS):
        return True
    prefix = call.argument(0)
    return bool(prefix.texts) and prefix.text[:1] in "/" and call.argument(1).is_function


def _has_its_own_router(group: Site) -> bool:
    """Both Slims have an `App`. Only the later one's groups need a parameter for their router."""
    if group.receiver.matches("slim.app()"):
        closures = group.resolver.signatures(group.argument(1).value)
        return any(closure.arities for closure in closures)
    return group.receiver.matches(*_WITH_GROUP_ROUTERS)


def _verb(written: str) -> str:
    """Empty for a route that answers every method."""
    return written if written.isalpha() and written.lower() != "any" else ""


def _expanded(path: str) -> list[str]:
    """`/news[/{year}[/{month}]]` is three routes."""
    paths, offset, whole = [], 0, ""
    for found in _OPTIONAL_PART.finditer(path):
        if found[1]:
            whole, offset = whole + path[offset : found.start()], found.end()
            paths.append(whole)
    return list(dict.fromkeys([*paths, whole + path[offset:]]))


def _handler(action: Term) -> str:
    """A closure, a class, `[class, "method"]`, `"Class:method"` or `"Class@method"`."""
    if action.is_function:
        return action.id
    class_, name = action, ""
    if len(action.items) == 2:
        class_, name = action.items[0], action.items[1].text
    elif found := _METHOD_NAME.search(action.text):
        name = found[1]
        class_ = next((part for part in action.parts if part.type), action)  # `A::class . ":b"`
    if class_.texts:
        class_ = _class_at(class_, re.split("[:@]", class_.text)[0])
    if name:
        return method(class_.type, name).id or class_.type.id
    return _invoked(class_.type).id


def _invoked(class_: Term) -> Term:
    """Where many classes inherit one `__invoke`, the method that each overrides is what it does."""
    invoked = method(class_, "__invoke", "handle")
    own = [
        member
        for member in class_.members
        if member.symbol and member.symbol.kind is Kind.METHOD
        if Trait.PRIVATE not in member.symbol.declaration.traits
    ]
    is_hook = invoked and len(own) == 1 and method(invoked.owner, own[0].name)
    return own[0] if is_hook else invoked


def _class_at(near: Term, name: str) -> Term:
    """A name may lack the namespace of the controllers. The shortest that ends so is meant."""
    if found := class_named(near, name):
        return found
    resolver, ending = near.resolver, "\\" + name.lower().lstrip("\\")
    paths = resolver.paths_ending(name.rpartition("\\")[2] + ".php")
    classes = {
        label: symbol
        for unit in map(resolver.unit, paths)
        for symbol in resolver.top_level(unit)
        for label in symbol.declaration.labels
        if label.endswith(ending) and not unit.is_test
    }
    return Term.of(classes[min(sorted(classes), key=len)]) if classes else near
