"""A cache of signed, compressed blobs in SQLite. Keys derive from content, so none goes stale."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from enum import Enum
from hashlib import sha256
from pathlib import Path, PurePath
from urllib.parse import quote

from cramjam import lz4

from contextshrinker.core.store.errors import DamagedIndexError, unwritable
from contextshrinker.core.store.signing import seal, unseal

_BUSY_SECONDS = 120
_PAGE_BYTES = 16384  # each page is written, and journalled, by system calls of its own
_DAMAGE = {
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CONSTRAINT,
}


def sqlite_uri(path: PurePath, mode: str) -> str:
    """SQLite takes no host in a URI, so a share's server becomes part of the path."""
    spelt = path.as_posix()
    from_root = spelt if spelt.startswith("/") else f"/{spelt}"
    return f"file://{quote(os.fsencode(from_root), '/:')}?mode={mode}"


class Blob(bytes, Enum):
    """What is stored under a key."""

    FACTS = b"f"
    DIGEST = b"d"  # the file's terms and chunks, for search
    GRAPH = b"g"  # the file's share of the graph
    LOOKUPS = b"l"
    NEEDS = b"n"  # the modules that the file uses
    PORTS = b"p"
    JOINED = b"j"
    ANSWERS = b"a"  # from a language server


def key_of(*parts: bytes) -> bytes:
    hasher = sha256()  # which most processors compute themselves
    for part in parts:
        hasher.update(len(part).to_bytes(8))
        hasher.update(part)
    return hasher.digest()[:16]


class Blobs:
    """An open cache, for one thread and a short while."""

    def __init__(self, connection: sqlite3.Connection, secret: bytes) -> None:
        self._connection = connection
        self._secret = secret

    def find(self, kind: Blob, key: bytes) -> bytes | None:
        name = key + kind
        rows = self._execute("SELECT CAST(data AS BLOB) FROM blobs WHERE name = ?", name)
        data = unseal(self._secret, name, rows[0][0] or b"") if rows else None
        return data and bytes(lz4.decompress_block(data))

    def load(self, kind: Blob, key: bytes) -> bytes:
        """A blob that a manifest pins."""
        data = self.find(kind, key)
        if data is None:
            raise DamagedIndexError("The index has lost a cached file.")
        return data

    def load_all(self, kind: Blob, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        with self.reading():
            return {key: self.load(kind, key) for key in keys}

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Lock the file once for many reads, which halves their cost. Writers wait meanwhile."""
        with self._connection:
            self._execute("BEGIN")
            yield

    def save(self, blobs: Mapping[tuple[Blob, bytes], bytes]) -> None:
        named = (
            (key + kind, bytes(lz4.compress_block(data))) for (kind, key), data in blobs.items()
        )
        rows = [(name, seal(self._secret, name, data)) for name, data in named]
        self._write("INSERT OR REPLACE INTO blobs VALUES (?, ?)", rows)

    def create(self) -> None:
        self._execute(f"PRAGMA page_size = {_PAGE_BYTES}")
        self._execute("CREATE TABLE IF NOT EXISTS blobs (name BLOB PRIMARY KEY, data BLOB)")

    def is_empty(self) -> bool:
        return not self._execute("SELECT name FROM blobs LIMIT 1")

    def keep_only(self, keys: Collection[bytes]) -> None:
        names = self._execute("SELECT CAST(name AS BLOB) FROM blobs")
        unpinned = [row for row in names if (row[0] or b"")[:-1] not in keys]
        self._write("DELETE FROM blobs WHERE name = ?", unpinned)

    def used_bytes(self) -> int:
        size = self._connection.execute(
            "SELECT (page_count - freelist_count) * page_size"
            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        return int(size.fetchall()[0][0])

    def _execute(self, statement: str, *parameters: bytes) -> list[tuple[bytes | None]]:
        return self._connection.execute(statement, parameters).fetchall()

    def _write(self, statement: str, rows: Iterable[tuple[bytes | None, ...]]) -> None:
        # A crash of the machine can damage the file, but every blob is checked when it is read.
        self._execute("PRAGMA synchronous = OFF")
        with self._connection:
            self._connection.executemany(statement, rows)


@contextmanager
def open_blobs(path: Path, secret: bytes, mode: str = "rw") -> Iterator[Blobs]:
    """Open the cache in one of SQLite's modes, and turn its errors into ours."""
    if mode != "rwc" and not path.is_file():
        raise DamagedIndexError("The index has lost its cache.")
    if mode == "rwc" and not path.exists():
        path.touch(0o600)  # SQLite would let every user read it
    try:
        uri = sqlite_uri(path, mode)
        connection = sqlite3.connect(uri, _BUSY_SECONDS, isolation_level="IMMEDIATE", uri=True)
        with closing(connection):
            yield Blobs(connection, secret)
    except UnicodeDecodeError as error:  # SQLite quotes a damaged schema in its message
        raise DamagedIndexError("The index's cache is damaged.") from error
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF in _DAMAGE:
            raise DamagedIndexError(f"The index's cache is damaged: {error}.") from error
        raise unwritable(path.parent, error) from error
