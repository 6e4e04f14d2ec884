"""Half edges, which a framework finds in one file and `frameworks.join` pairs across all files.

A rule leaves out `source` and `line`, which are then those of the call or the annotation that it
was given. A router is any string that is the same in every file, usually a `Term.identity`. In a
path, a URL or a key, `HOLE` stands for a part that is not known.
"""

from typing import TypeAlias

from msgspec import Struct

from contextshrinker.core.links import EdgeKind, Link, Route

HOLE = "{}"


def route_named(name: str) -> str:
    """Stands at the start of a URL for the path of the route with a name, such as `shop:cart`."""
    return f"<route {name}>"


class _Port(Struct, frozen=True, array_like=True, gc=False, tag=True, kw_only=True):
    source: str = ""  # the ID of the symbol in which it stands
    line: int = 0


class Router(_Port, frozen=True):
    """What a router says of itself. One that says nothing needs no such port.

    The prefix `HOLE` says only that it is no root: unless it is mounted, its place is unknown.
    """

    router: str
    prefix: str = ""
    namespace: str = ""  # goes before the names of its routes, with its separator: `shop:`
    unprefixed: tuple[str, ...] = ()  # the routes that a root's prefix skips, as `GET /health`


class Mount(_Port, frozen=True):
    """The routes of `child` are also those of `parent`. A router that has no mount is a root."""

    parent: str
    child: str
    prefix: str = ""
    namespace: str = ""
    replaces: bool = False  # a prefix or a namespace given here stands in place of the child's own


class Endpoint(_Port, frozen=True):
    """A handler of HTTP requests, at a path below its router. The empty router is a root."""

    router: str
    method: str  # empty for any
    path: str  # parameters as the framework spells them: `{id}`, `:id`, `<int:id>` or `[id]`
    handler: str  # a `Term.id`; if it is empty, the source handles the request
    name: str = ""
    is_page: bool = False  # of a front end, which only a whole URL can mean


class Request(_Port, frozen=True):
    """Code that requests a URL, or with `REFERENCES` only spells it, as a link does."""

    method: str  # empty if it is not known
    url: str
    kind: EdgeKind = EdgeKind.SENDS
    is_ours: bool = True  # if its host may well be another's, a match is only possible


class Offer(_Port, frozen=True):
    """A symbol or a file that is found by a key, such as a task, a listener or a template."""

    channel: str
    key: str
    target: str  # a `Term.id`, or a file's path
    scope: str = ""  # if set, only a demand in the same one finds it, as with an emitter's events


class Demand(_Port, frozen=True):
    """Code that reaches whatever is offered under a key. The channel is the edge's evidence."""

    channel: str
    key: str
    kind: EdgeKind = EdgeKind.SENDS
    reaches_all: bool = False  # as an event does; otherwise several offers are only possible
    scope: str = ""


Port: TypeAlias = Router | Mount | Endpoint | Request | Offer | Demand


class Joined(Struct, array_like=True, gc=False):
    """One file's share of the join: for the sources and the endpoints that stand in it."""

    links: list[Link] = []
    possible: list[Link] = []  # where a request or a key fits several targets, or fits in part
    routes: list[Route] = []
