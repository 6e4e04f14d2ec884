"""What several frameworks' rules share."""

import re
from collections.abc import Iterator
from pathlib import Path

from contextshrinker.core import (
    HOLE,
    Code,
    Endpoint,
    Framework,
    Mount,
    Op,
    Request,
    Resolver,
    Term,
    folders,
)
from contextshrinker_js_ts.modules.packages import dependency
from contextshrinker_js_ts.vocabulary import Member, Specifier

VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
ANY_VERB = "{" + ",".join(VERBS) + "}"
"""Those names, as a choice in a pattern."""
UNTYPED = "?"
"""The origin of a value of which nothing is known."""

_ABSOLUTE = re.compile(r"(\w+:)?//")


class ScriptFramework(Framework):
    languages = ("js_ts",)


def stubs(name: str, *modules: str) -> dict[str, Path]:
    return dict.fromkeys(modules, Path(__file__).with_name("stubs") / f"{name}.d.ts.stub")


def depends_on(resolver: Resolver, path: str, *packages: str) -> bool:
    """Whether a `package.json` around a file lists one of some packages."""
    return any(dependency(resolver, folders(path)[0], package) for package in packages)


# Servers


def passed_routers(
    code: Code, packages: tuple[str, ...], origins: tuple[str, ...], *chained: str
) -> Iterator[Mount]:
    """`addRoutes(router)` registers on the function's parameter, which stands for the router."""
    # Reading every argument is slow, so first see whether the file imports the framework at all.
    specifiers = [mark + package for package in packages for mark in ("", Specifier.VALUE)]
    if any((Op.MODULE, specifier, ()) in code.unit.expressions for specifier in specifiers):
        for _, router, parameter in code.passed(*origins):
            yield Mount(router.behind(*chained).identity, parameter)


def handler_id(handler: Term) -> str:
    """The symbol that handles a request, also inside a wrapper such as `asyncHandler(...)`."""
    wrapped = [argument for argument in handler.arguments if argument.is_function]
    if not wrapped:
        return handler.id
    if handler.symbol and not wrapped[-1].symbol:  # a variable owns the lambda that it holds
        return handler.symbol.id
    return handler_id(wrapped[-1])


def endpoints(router: Term, verb: str, paths: Term, handler: Term) -> Iterator[Endpoint]:
    """The routes that one registration makes. A verb that is no HTTP method, as `all`, is any."""
    method = verb.upper() if verb.lower() in VERBS else ""
    last = next(reversed(handler.items), handler)  # it may be a list that ends in the handler
    for path in paths.strings or [HOLE]:
        yield Endpoint(router.identity, method, path.rstrip("/"), handler_id(last))


def rows(arguments: list[Term]) -> list[list[Term]]:
    """The arguments of a call, or in a loop over a table of objects those for each of its rows.

    `for (const { path, router } of table) app.use(path, router)` pairs each path with its router.
    """
    looped = [
        term for term in arguments if term.member_name and term.receiver.name == Member.ELEMENT
    ]
    table = looped[0].receiver.receiver.items if looped else []
    if not table:
        return [arguments]
    return [
        [row.get(term.member_name) if term in looped else term for term in arguments]
        for row in table
    ]


def is_given_router(call: Term, *packages: str) -> bool:
    """Whether a call looks like a route on a parameter with no type: `(app) => app.get(...)`.

    Only the project's dependencies can then tell whose router that is.
    """
    if not (call.argument(0).text.startswith("/") and call.receiver.identity.endswith(")")):
        return False
    last = call.argument(-1)
    has_handler = last.is_function or last.symbol or last.get("handler")
    is_route = len(call.arguments) > 1 and bool(has_handler)
    return is_route and depends_on(call.resolver, call.unit.path, *packages)


def file_route(code: Code, package: str, pattern: re.Pattern[str]) -> re.Match[str] | None:
    """Match a file's path, from the root of its project, if that project uses a package."""
    if depends_on(code.resolver, code.path, package):
        for folder in folders(code.path):
            if is_project(code.resolver, folder):
                return pattern.fullmatch(code.path, len(folder))
    return None


def is_project(resolver: Resolver, folder: str) -> bool:
    return any(resolver.exists(folder + name) for name in ("package.json", "tsconfig.json"))


def path_of_folders(route: str, unseen: tuple[str, ...] = ("(",)) -> str:
    """The URL path of a file route. A folder such as `(group)` leaves no trace in it."""
    kept = [name for name in route.split("/") if name and not name.startswith(unseen)]
    return "/" + "/".join(kept)


# Clients


def requests(methods: Term | str, url: Term, base: Term | str = "") -> Iterator[Request]:
    """A request for each text that a URL may have, below a base unless it has a host."""
    verbs = [methods] if isinstance(methods, str) else methods.texts or [HOLE]
    bases = [base] if isinstance(base, str) else base.texts or [HOLE]
    for verb in verbs:
        method = verb.upper() if verb.lower() in VERBS else ""
        for text in url.texts:
            yield from (Request(method, _below(base, text)) for base in bases)


def _below(base: str, url: str) -> str:
    if not base or _ABSOLUTE.match(url):
        return url
    if base == HOLE or url.startswith(HOLE):
        return HOLE + url
    return f"{base.rstrip('/')}/{url.lstrip('/')}"


def method_in(options: Term) -> Term | str:
    """The `method` among a request's options. If they cannot be read, it is not known."""
    if method := options.get("method"):
        return method
    return "" if options and not options.entries else "GET"
