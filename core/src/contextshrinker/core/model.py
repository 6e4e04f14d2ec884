"""The answers that `Project` gives. Paths are relative and POSIX, and lines count from 1."""

from typing import Literal, TypeAlias

from attrs import Factory, frozen

from contextshrinker.core.state import PathStatus, Progress, Status

__all__ = [
    "Account",
    "AffectedSymbol",
    "CallChain",
    "CallNode",
    "CallPaths",
    "CallTree",
    "Edge",
    "FileOutline",
    "FileSummary",
    "FolderMap",
    "Impact",
    "Neighbor",
    "Occurrence",
    "Overview",
    "PathStatus",
    "Progress",
    "RankedSymbol",
    "RemovedSymbol",
    "Route",
    "Status",
    "Symbol",
    "SymbolDetail",
    "SymbolHit",
    "SymbolReport",
    "SymbolSearch",
    "Uses",
]

Direction: TypeAlias = Literal["callers", "callees"]

DECLARES = "declares"
"""The relation between a callback and the function or object around it, which is no edge."""


@frozen
class Symbol:
    """A declaration, or with line 0 and no name, a file's top level."""

    id: str
    name: str  # qualified within its file
    kind: str
    file: str
    line: int  # of the name
    start_line: int  # with its comment and decorators
    end_line: int
    signature: str
    is_test: bool


@frozen
class Edge:
    kind: str
    source: Symbol
    target: Symbol
    lines: tuple[int, ...]  # in the source's file
    evidence: str
    via: str = ""  # for `sends`, the route or the key, such as "POST /api/orders"


@frozen
class Neighbor:
    """The symbol at the other end of an edge, or of a use that only shares its name."""

    symbol: Symbol
    relation: str  # an edge's kind; for an unproved use, "call", "read" or "base"
    lines: tuple[int, ...] = ()  # in the file of whichever end makes the call
    evidence: str = "static"
    """Or "lsp". For an unproved use it is "name", or "pending" before the second pass."""
    is_likely: bool = True  # False for an unproved use with nothing but the name in its favour
    via: str = ""  # as in `Edge`

    @property
    def is_by_name(self) -> bool:
        """Whether this is an unproved use, and no edge."""
        return self.evidence in ("name", "pending")


@frozen
class Occurrence:
    """A line that holds a name."""

    file: str
    line: int
    kind: str
    """"site", "possible" or "other"; for a mention, "file", "string", "comment" or "doc"."""
    text: str
    target: str = ""  # for a site, the ID of the namesake that it means
    is_likely: bool = False  # for a possible use, as in `Neighbor`
    context: str = ""  # for one of a few possible uses, its function and its receiver's origin


@frozen
class Uses:
    """Between them, the four lists have every line on which the name stands as a whole word."""

    name: str
    symbols: tuple[Symbol, ...]  # one for each family of namesakes
    sites: tuple[Occurrence, ...]
    possible: tuple[Occurrence, ...]
    mentions: tuple[Occurrence, ...]
    others: tuple[Occurrence, ...]
    unread: tuple[str, ...]  # the places that could not be searched, each with the reason


@frozen
class Account:
    """Where else a name stands than in the users that an answer lists."""

    lines: tuple[Occurrence, ...] = ()  # possible uses and mentions
    unsorted_files: int = 0  # source that may hold it too, which only `get_uses` goes through
    unread: tuple[str, ...] = ()
    is_searched: bool = True  # not so where there is no name to look for, as for a constructor


@frozen
class Route:
    method: str  # empty for any
    path: str  # in full, with `{}` for a part that is not known
    handler: Symbol
    file: str  # these two say where it is registered
    line: int


@frozen
class SymbolHit:
    symbol: Symbol
    doc: str
    routes: tuple[str, ...] = ()


@frozen
class SymbolSearch:
    query: str
    results: tuple[SymbolHit, ...]
    total: int
    note: str = ""


@frozen
class SymbolDetail:
    symbol: Symbol
    doc: str
    source: str  # from `symbol.start_line`
    routes: tuple[str, ...]
    members: tuple[Symbol, ...]
    callers: tuple[Neighbor, ...]
    possible_callers: tuple[Neighbor, ...]
    callees: tuple[Neighbor, ...]
    references: tuple[Neighbor, ...]
    supertypes: tuple[Neighbor, ...]  # for a method, those that it overrides
    subtypes: tuple[Neighbor, ...]
    unread_files: int  # that may hide a caller: skipped, not linked, or with a syntax error
    called_unseen: bool  # it has no caller here, but a runtime, framework or library may call it
    account: Account = Account()
    asked_lines: tuple[int, ...] = ()  # the line that the name gave, or the ends of its range
    package: str = ""  # for a declaration of a dependency, as `httpx@0.28.1`


@frozen
class SymbolReport:
    name: str
    matches: tuple[SymbolDetail, ...]
    namesakes: tuple[Symbol, ...]  # those that are only listed, when the name has many
    unknown: tuple[str, ...] = ()  # what is to be said of each of several names that was not found


@frozen
class CallNode:
    """A caller or a callee. With the relation "overrides", a call may be dispatched through it."""

    symbol: Symbol
    relation: str
    lines: tuple[int, ...]
    evidence: str
    children: tuple["CallNode", ...]
    repeated: bool  # its children are given where it first appears
    possible: tuple["CallNode", ...] = ()  # likely callers, by name only, with their own callers
    unlikely: int = 0  # other calls of its name, which are not followed
    via: str = ""
    is_aside: bool = False  # in a chain that was asked for in words, a call beside its way


@frozen
class CallTree:
    symbol: Symbol
    children: tuple[CallNode, ...]
    possible: tuple[Neighbor, ...]  # unproved calls of its name
    references: tuple[Neighbor, ...]  # where it is named without being called
    unresolved: tuple[str, ...]  # for callees, the names that it calls on unknown receivers
    unread_files: int  # these two as in `SymbolDetail`
    called_unseen: bool
    likely: tuple[CallNode, ...] = ()  # those of `possible` that are likely, with their callers
    account: Account = Account()
    routes: tuple[str, ...] = ()  # those that it handles, in a chain that was asked for in words


@frozen
class CallChain:
    direction: Direction
    depth: int
    trees: tuple[CallTree, ...]  # one for each namesake
    complete: bool  # False if the limit stopped the walk, or if it was asked for in words
    words: str = ""  # if it was asked for in words, these; its trees then hold only chosen calls
    quotes: dict[str, str] = Factory(dict)  # then, a telling line of some functions, by their IDs
    is_weak: bool = False  # then, whether most of the words are in none of its functions


@frozen
class CallPaths:
    """Each path runs from caller to callee. A step's lines are in the file of the step before."""

    start: str
    end: str
    paths: tuple[tuple[Neighbor, ...], ...]
    depth: int  # how many calls deep the search went
    sources: dict[str, str] = Factory(dict)  # the text at each step, by `file:line`
    # Without a path: the ways on which the start's calls, and the end's callers, run out.
    from_start: tuple[tuple[Neighbor, ...], ...] = ()
    to_end: tuple[tuple[Neighbor, ...], ...] = ()


@frozen
class FileOutline:
    file: str
    lines: int
    symbols: tuple[Symbol, ...]
    note: str = ""


@frozen
class RankedSymbol:
    symbol: Symbol
    used_by: int  # other files, tests aside


@frozen
class FileSummary:
    file: str
    lines: int
    is_test: bool


@frozen
class Overview:
    """What an application is made of."""

    parts: dict[str, tuple[str, ...]]  # each project's folder, with its languages and frameworks
    entry_points: tuple[Symbol, ...]
    routes: tuple[Route, ...]
    tasks: tuple[Symbol, ...]  # the handlers of queued tasks and of events
    models: tuple[Symbol, ...]  # most used first


@frozen
class FolderMap:
    folder: str
    files: tuple[FileSummary, ...]
    symbols: tuple[RankedSymbol, ...]  # most used first
    overview: Overview | None = None  # of the root alone


@frozen
class AffectedSymbol:
    symbol: Symbol
    distance: int
    relation: str
    through: Symbol  # the next symbol on its way to the change
    lines: tuple[int, ...]
    is_possible: bool = False  # a step on that way is not proven
    via: str = ""
    entry: Symbol | None = None  # of a test: the first symbol on its way that is in another file


@frozen
class RemovedSymbol:
    file: str
    name: str
    possible_users: tuple[Neighbor, ...]


@frozen
class Impact:
    changed: tuple[Symbol, ...]
    affected: tuple[AffectedSymbol, ...]  # nearest first
    tests: tuple[AffectedSymbol, ...]
    possible: tuple[Neighbor, ...]
    removed: tuple[RemovedSymbol, ...]
    other_files: tuple[str, ...]  # changed, but not in the graph
    depth: int
    complete: bool
    notes: tuple[str, ...] = ()  # on what could not be compared as asked
    test_helpers: tuple[AffectedSymbol, ...] = ()  # fixtures and fakes that use it directly
    has_all_tests: bool = True  # False if the limit stopped the search for tests
    unfollowed: int = 0  # unlikely callers, by name only, of the affected code
    account: Account = Account()
    routes: tuple[Route, ...] = ()  # whose handlers reach the change, at any distance
    untested: tuple[Symbol, ...] = ()  # changed functions that no test is known to reach
