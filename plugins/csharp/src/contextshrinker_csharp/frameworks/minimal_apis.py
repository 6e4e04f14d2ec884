"""ASP.NET Core's minimal APIs: `app.MapGet("/doors", handler)`, and groups of those."""

from contextshrinker.core import (
    HOLE,
    Code,
    Endpoint,
    Found,
    Framework,
    Mount,
    Router,
    Site,
    Term,
    on_call,
    on_file,
)

_CONVENTIONS = (
    *("AddEndpointFilter", "AllowAnonymous", "DisableAntiforgery", "ExcludeFromDescription"),
    *("HasApiVersion", "HasDeprecatedApiVersion", "MapToApiVersion", "ProducesProblem"),
    *("RequireAuthorization", "RequireCors", "RequireHost", "RequireRateLimiting"),
    *("WithApiVersionSet", "WithDescription", "WithDisplayName", "WithGroupName", "WithMetadata"),
    *("WithName", "WithOpenApi", "WithSummary", "WithTags"),
)
"""The methods that give their group back."""


class MinimalApis(Framework):
    name = "aspnet-minimal-apis"
    languages = ("csharp",)

    @on_call("*.Map{Get,Post,Put,Patch,Delete}")
    def verb(self, call: Site) -> Found:
        return _endpoints(
            call, [call.name.removeprefix("Map").upper()], call.argument(1, "handler")
        )

    @on_call("*.MapMethods")
    def verbs(self, call: Site) -> Found:
        verbs = [verb for verb in call.argument(1).strings if HOLE not in verb]
        return _endpoints(call, verbs or [""], call.argument(2, "handler"))

    @on_call("*.MapGroup")
    def group(self, call: Site) -> Found:
        yield from _placed(call.receiver)
        yield Mount(_router(call.receiver), call.identity, _path(call.argument(0, "prefix").text))

    @on_file()
    def handed_on(self, code: Code) -> Found:
        """A method that is called on a group, or is given one, adds its routes to that group."""
        if not code.calls("*.MapGroup"):
            return
        for call in map(code.site, code.unit.facts.calls):
            method = call.callee.symbol
            if method is None or not call.callee.is_function:
                continue
            given = call.arguments
            if call.receiver and not call.receiver.symbol and method.declaration.labels:
                given = [call.receiver, *given]  # an extension method
            for index, group in enumerate(given):
                if group.matches("*.MapGroup()*"):
                    parameter = call.callee.parameter(index)
                    yield Mount(_router(group), parameter, source=call.source, line=call.line)


def _endpoints(call: Site, verbs: list[str], handler: Term) -> Found:
    yield from _placed(call.receiver)
    for path in call.argument(0, "pattern").texts or [HOLE]:
        for verb in verbs:
            yield Endpoint(_router(call.receiver), verb, _path(path), handler.id)


def _placed(router: Term) -> Found:
    """A group that comes through a parameter is no root, so only a mount says where it is."""
    if router.behind(*_CONVENTIONS).matches("{,*.}RouteGroupBuilder()"):
        yield Router(_router(router), HOLE)


def _router(term: Term) -> str:
    return term.behind(*_CONVENTIONS).identity


def _path(pattern: str) -> str:
    return "/" + pattern.strip("/") if pattern.strip("/") else ""
