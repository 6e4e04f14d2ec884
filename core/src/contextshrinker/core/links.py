"""What one file's uses resolve to.

A symbol's ID is `path::Declaration.id`, and a file's ID is its path.
"""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from contextshrinker.core.facts import Kind, Role

STATIC = "static"
SUPER = "super"  # a call through `super`, which no override can take
ASSIGNED = "assigned"  # a function overrides the field that it is put in, whatever their names
LSP = "lsp"  # an edge that a language server found


class EdgeKind(StrEnum):
    CALLS = "calls"
    REFERENCES = "references"
    IMPORTS = "imports"
    EXTENDS = "extends"
    IMPLEMENTS = "implements"
    OVERRIDES = "overrides"
    SENDS = "sends"  # from a request, a queued task or an event to the code that handles it


def edge_kind(role: Role, target: str, source: str = "") -> EdgeKind:
    """The kind of edge that a use gives, from the `Kind`s of its ends. Both passes go by this."""
    if role is Role.BASE:
        implements = target == Kind.INTERFACE and source != Kind.INTERFACE
        return EdgeKind.IMPLEMENTS if implements else EdgeKind.EXTENDS
    if role is Role.CALL or target == Kind.PROPERTY:  # to read or write one runs an accessor
        return EdgeKind.CALLS
    return EdgeKind.REFERENCES


def is_frameworks_reference(kind: str, evidence: str) -> bool:
    """Whether a framework uses the target on the source's behalf, as a form's hook or a fixture."""
    return kind == EdgeKind.REFERENCES and evidence not in (STATIC, SUPER, LSP, "http")


class Link(Struct, frozen=True, array_like=True, gc=False):
    """A proven edge between two IDs.

    Its source is in the linked file, except for a method that overrides only on behalf of a type
    declared there, or a type that it adds a parent to. Such an edge has no lines, and several
    files may give it.
    """

    kind: EdgeKind
    source: str
    target: str
    lines: tuple[int, ...] = ()  # ascending; empty when the edge holds at the declaration itself
    evidence: str = STATIC  # an import may also be "type-only" or "late"
    via: str = ""  # what is sent: "POST /api/orders", or the key of a task or an event
    receiver: str = ""  # for a call of an inherited method, the subtype that it is called on


class Unresolved(Struct, frozen=True, array_like=True, gc=False):
    """A use of a name that is neither proved nor known to be external."""

    role: Role
    source: str
    name: str
    line: int
    column: int  # in UTF-8 bytes from 0
    arguments: int = -1  # how many a call passes; -1 if that is not known, or it is no call
    is_member: bool = True  # written as `x.name`, and not bare


class Naming(NamedTuple):
    """A line that is proved to name a symbol, and has no edge to it, such as that of an import."""

    target: str
    line: int


class Route(Struct, frozen=True, array_like=True, gc=False):
    """An HTTP route, with its full path, that this file registers. The handler may be anywhere."""

    handler: str
    route: str  # "GET /users/{id}", or the bare path when it takes any method
    line: int


class Needs(NamedTuple):
    """A file's own module, and those that it imports or uses."""

    module: str
    modules: tuple[str, ...] = ()
