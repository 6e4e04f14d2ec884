"""The values that describe an index. They stand apart, so that a refresh loads no others."""

from typing import Literal

from attrs import Factory, frozen


@frozen
class Progress:
    stage: str
    done: int = 0
    total: int = 0

    def __str__(self) -> str:
        return f"{self.stage}: {self.done} of {self.total}" if self.total else self.stage


@frozen(kw_only=True)
class Status:
    root: str
    db: str
    state: Literal["fresh", "outdated", "indexing", "absent"]
    progress: Progress | None = None
    changed_files: int = 0
    languages: dict[str, int] = Factory(dict)  # source files of each
    text_files: dict[str, int] = Factory(dict)  # by extension: searched, but not in the graph
    # These three are None after a quick index, which does not open the graph to count them.
    symbols: int | None = 0
    edges: dict[str, int] | None = Factory(dict)
    unresolved: int | None = 0
    index_bytes: int = 0
    skipped: dict[str, str] = Factory(dict)
    unlinked: dict[str, str] = Factory(dict)
    syntax_errors: tuple[str, ...] = ()
    second_pass: dict[str, str] = Factory(dict)  # for each language, and for "embeddings"
    problems: tuple[str, ...] = ()
    dependencies: dict[str, str] = Factory(dict)  # for each language, what is installed


@frozen
class PathStatus:
    path: str
    indexed: bool
    reason: str
