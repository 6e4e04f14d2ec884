"""What a search gives back."""

from attrs import frozen


@frozen
class CodeHit:
    """A piece of code that answers a query."""

    file: str
    start_line: int
    end_line: int
    line: int  # of the definition's name, which lies before `start_line` in a long one
    name: str  # empty outside any definition
    symbol: str  # its ID in the graph; empty where no plugin reads the file
    score: float  # the evidence for it, from 0 to 1; the order also weighs names, paths and kinds
    source: str = ""
    matched_lines: tuple[int, ...] = ()  # those that hold words of the query, the best first
    strength: float = 1.0  # its rank's score, as a share of the best hit's
    is_named: bool = False  # the query spells this function's name, and few others have it


@frozen
class HitCall:
    """A call that links hits, between two symbol IDs. The line is in the caller's file."""

    caller: str
    callee: str
    line: int
    source: str = ""  # of that line


@frozen
class CodeSearch:
    query: str
    results: tuple[CodeHit, ...]
    calls: tuple[HitCall, ...] = ()
    more: tuple[CodeHit, ...] = ()  # the next best
    note: str = ""
    helpers: tuple[CodeHit, ...] = ()  # what the best hits call, where it bears on the query too
    callers: tuple[HitCall, ...] = ()  # of the best hit, in production code
    constants: tuple[HitCall, ...] = ()  # that the best hits read, each with its declaration's line


@frozen
class SemanticStatus:
    """How far the embeddings are, counted in chunks."""

    provider: str
    model: str
    embedded: int
    total: int
    problem: str | None = None

    def __str__(self) -> str:
        if self.provider == "none":
            state = "off"
        else:
            state = f"{self.embedded:,} of {self.total:,} chunks, {self.provider} {self.model}"
        return f"{state}. {self.problem}" if self.problem else state
