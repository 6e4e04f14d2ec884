"""What one file's uses resolve to.

A symbol's ID is `path::Declaration.id`, and a file's ID is its path.
"""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from contextshrinker.core.facts import Role

STATIC = "static"
SUPER = "super"  # a call through `super`, which no override can take


class EdgeKind(StrEnum):
    CALLS = "calls"
    REFERENCES = "references"
    IMPORTS = "imports"
    EXTENDS = "extends"
    IMPLEMENTS = "implements"
    OVERRIDES = "overrides"


class Link(Struct, frozen=True, array_like=True, gc=False):
    """A proven edge between two IDs.

    Its source is in the linked file, except for a method that overrides only on behalf of a type
    declared there. Such an edge has no lines, and several files may give it.
    """

    kind: EdgeKind
    source: str
    target: str
    lines: tuple[int, ...] = ()  # ascending; empty when the edge holds at the declaration itself
    evidence: str = STATIC  # an import may also be "type-only" or "late"


class Unresolved(Struct, frozen=True, array_like=True, gc=False):
    """A call, a member read or a base type that is neither proved nor known to be external."""

    role: Role
    source: str
    name: str
    line: int
    column: int  # in UTF-8 bytes from 0


class Route(Struct, frozen=True, array_like=True, gc=False):
    """An HTTP route that this file registers. The handler may be anywhere."""

    handler: str
    route: str  # "GET /users/{id}", or the bare path when it takes any method
    line: int


class Needs(NamedTuple):
    """A file's own module, and those that it imports or uses."""

    module: str
    modules: tuple[str, ...] = ()


class FileLinks(Struct, array_like=True, gc=False):
    links: list[Link]
    unresolved: list[Unresolved]
    routes: list[Route]
    lookups: bytes  # what the result depends on, for `resolve.affected_by`
    needs: Needs
