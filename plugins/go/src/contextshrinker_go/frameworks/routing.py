"""What Go's routers share: how one is handed on, and how a handler is wrapped."""

import re
from collections.abc import Iterator
from typing import ClassVar

from contextshrinker.core import (
    HOLE,
    Code,
    Endpoint,
    Found,
    Framework,
    Kind,
    Mount,
    Resolver,
    Router,
    Term,
    Trait,
    on_file,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_go.frameworks.tables import rows
from contextshrinker_go.terms import STORE, receiving

_METHOD_CONSTANT = "net/http.Method"
_MAX_MIDDLEWARE = 8
_DEPLOYMENT_BASE = re.compile(r"(?i)(base|sub|context)_?(url|path)$")


class Routing(Framework):
    """A library whose routers are values, which a program may pass on and store."""

    languages = ("go",)
    package: ClassVar[str]
    """The start of the paths under which it is imported."""
    routers: ClassVar[tuple[str, ...]]
    """Patterns for the origins of its routers."""
    groups: ClassVar[tuple[str, ...]] = ()
    """Patterns for the types of routers that are never a root."""
    chained: ClassVar[tuple[str, ...]] = ()
    """The methods that give their router back."""

    def is_used_in(self, code: Code) -> bool:
        """A file can make a group of a router that it finds in a field, and import nothing."""
        imports = _external_imports(code.resolver, code.unit) or ()
        if any(path.startswith(self.package) for path in imports):
            return True
        return bool(code.calls(f"{self.package}*.{{Group,Subrouter}}"))

    def router(self, term: Term) -> str:
        return term.behind(*self.chained).identity

    def endpoints(self, router: Term, method: Term | str, path: Term, handler: Term) -> Found:
        """The method is written in an argument, or else is known. An empty one is any."""
        yield from self._place(router)
        if isinstance(method, str):
            routes = [([method], row) for row in rows(path, handler)]
        else:
            routes = [(methods_of(verbs), row) for verbs, *row in rows(method, path, handler)]
        for methods, (row_path, row_handler) in routes:
            handler_id = handler_of(row_handler)
            for key, text in [self.located(router, text) for text in paths(row_path)]:
                yield from (Endpoint(key, verb, text, handler_id) for verb in methods)

    def located(self, router: Term, path: str) -> tuple[str, str]:
        """The router that a path is below, after a slash, and that path."""
        return self.router(router), path

    def patterns(self, router: Term, pattern: Term, handler: Term) -> Found:
        """For a pattern such as `GET /items`."""
        for row_pattern, row_handler in rows(pattern, handler):
            for method, path in map(_method_and_path, paths(row_pattern)):
                yield Endpoint(self.router(router), method, path, handler_of(row_handler))

    def _place(self, router: Term) -> Found:
        if self.groups and router.matches(*self.groups):
            yield Router(self.router(router), HOLE)  # unless a mount says where it is

    def mounts(self, parent: Term, prefix: Term, child: str) -> Found:
        yield from self._place(parent)
        key = self.router(parent)
        yield from (Mount(key, child, text) for text in paths(prefix) or [prefix.text])

    @on_file()
    def handed_on(self, code: Code) -> Found:
        """A parameter or a field that is given a router has that router's routes."""
        if not self.is_used_in(code):
            return
        for call, given, parameter in code.passed(*self.routers):
            yield from self._place(given)
            for receiver in _receivers(call.callee, parameter):
                yield Mount(self.router(given), receiver, source=call.source, line=call.line)
        for store in code.calls(STORE):
            holder, given = store.arguments
            if given.matches(*self.routers):
                yield from self._place(given)
                yield Mount(self.router(given), holder.identity)


@remembered
def _external_imports(resolver: Resolver, unit: v.Unit) -> list[str]:
    imported = [resolver.evaluate(unit, ref, ()) for ref in resolver.imports_of(unit).values()]
    return [package.name for package in imported if isinstance(package, v.External)]


def _receivers(callee: Term, parameter: str) -> Iterator[str]:
    """A call of an interface's method may run any method of that name that takes such a value."""
    method = callee.symbol
    if method is None or Trait.ABSTRACT not in method.declaration.traits:
        yield parameter
        return
    for implementation in callee.resolver.labelled(receiving(method.name)):
        yield parameter.replace(method.id, implementation.id)


def paths(term: Term) -> list[str]:
    """A field such as `BaseURL` moves a whole deployment. Unless it is set, it is empty."""
    texts = list(term.texts)
    if all(text.startswith(HOLE) for text in texts):
        fields = [part.symbol for part in term.parts if not part.texts]
        if any(s and s.kind is Kind.FIELD and _DEPLOYMENT_BASE.search(s.name) for s in fields):
            return [text.removeprefix(HOLE) for text in texts] or [""]
    return texts


def methods_of(term: Term) -> list[str]:
    """The HTTP methods that a value or a list stands for. An empty one is any."""
    methods: list[str] = []
    for item in term.items or [term]:
        constants = [name for name in item.origins if name.startswith(_METHOD_CONSTANT)]
        methods += [name.removeprefix(_METHOD_CONSTANT) for name in constants] or item.texts
    return [method.upper() for method in methods if HOLE not in method] or [""]


def _method_and_path(pattern: str) -> tuple[str, str]:
    """The parts of one of net/http's patterns: `GET example.com/items/{id}`."""
    method, _, rest = pattern.strip().rpartition(" ")
    host, slash, path = rest.partition("/")
    if HOLE not in host:
        rest = slash + path
    return method.strip().replace(HOLE, ""), rest.removesuffix("{$}")


def layers(handler: Term) -> Iterator[Term]:
    """A handler and each value that its middleware may wrap, the innermost first."""
    yield from _layers(handler, _MAX_MIDDLEWARE)


def _layers(term: Term, depth: int) -> Iterator[Term]:
    for argument in reversed(term.arguments if depth else []):
        yield from _layers(argument, depth - 1)
    yield term


def handler_of(handler: Term) -> str:
    """The ID of the function that answers, or of the one that makes it. Empty if none is ours."""
    for layer in layers(handler):
        serve = layer.get("ServeHTTP").symbol
        if serve and not layer.is_function and Trait.ABSTRACT not in serve.declaration.traits:
            return serve.id
        if layer.is_function and not layer.call and _takes_request(layer):
            return layer.id
        if layer.callee.is_function and _takes_request(layer):
            return layer.callee.id
    if handler.callee.is_function:
        return handler.callee.id
    return handler.id


def _takes_request(function: Term) -> bool:
    """A handler takes a request or a context first. A callback of its maker takes plain data."""
    resolver = function.resolver
    for signature in resolver.signatures(function.value):
        first = resolver.parameter(signature, 0) if signature.arities else None
        if isinstance(first, v.External):
            return "." in first.name
        return isinstance(first, v.Instance) and not v.is_builtin(first, "slice", "http_Handler")
    return function.is_function and bool(function.call)
