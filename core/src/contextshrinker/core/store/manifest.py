"""The record of one generation of the index. Replacing it is what publishes a generation."""

from msgspec import Struct

from contextshrinker.core.workspace.scan import Scan


class Overlay(Struct, frozen=True, array_like=True, gc=False):
    """What a language server said of one file's unknown sites."""

    key: bytes
    server: str
    points_into: tuple[str, ...]  # the files of the answers' targets
    dependencies: str = ""  # the fingerprint of the installed packages that the server saw


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """One file. It is a source, a manifest, plain text for search, or skipped."""

    content: bytes = b""  # the key of its facts and its digest; empty if it could not be read
    language: str = ""  # empty for plain text
    size: int = 0
    lines: int = 0
    skipped: str = ""  # the reason
    labels: tuple[str, ...] = ()
    is_source: bool = False
    is_test: bool = False
    has_syntax_errors: bool = False
    graph: bytes = b""  # the key of its share of the graph, and of its lookups
    unlinked: str = ""  # why its symbols have no outgoing edges
    overlay: Overlay | None = None
    secrets: tuple[tuple[int, int], ...] = ()  # the spans of its text that are masked
    surface: int = 0  # as in `FileFacts`
    ports: bytes = b""  # the key of its ports; empty if it has none
    joined: bytes = b""  # the key of its share of all files' ports, joined
    shared_lookups: tuple[bytes, ...] = ()  # the keys of those that it has in common with others
    is_repaired: bool = False  # as in `FileFacts`

    @property
    def has_facts(self) -> bool:
        return bool(self.language) and not self.skipped

    @property
    def rows(self) -> tuple[bytes, bytes, bytes]:
        """The keys of all that decides the file's rows in the graph."""
        return self.graph, self.overlay.key if self.overlay else b"", self.joined


class GraphFile(Struct, frozen=True, array_like=True):
    name: str
    checksum: bytes
    size: int
    loaded_size: int  # what its size was after the last bulk load


class Manifest(Struct, frozen=True, array_like=True):
    recipe: dict[str, str]  # for each language, the versions of all that made its facts
    scan: Scan
    entries: dict[str, Entry]
    graph: GraphFile
    cache_bytes: int  # the size of the cache when it was last collected
    has_server: dict[str, bool]  # for each language, whether a second pass can be pending
    notes: dict[str, str]  # for each language, how its last second pass ended
    environment: dict[str, int] = {}  # stamps of the dependencies that the overlays rest on

    def pinned(self) -> set[bytes]:
        return {
            key
            for entry in self.entries.values()
            for key in (entry.content, entry.ports, *entry.rows, *entry.shared_lookups)
        }
