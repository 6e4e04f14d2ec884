"""What models have made of chunks, in SQLite: a row for each file and model."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from contextshrinker.core.search.endpoints import ProviderError
from contextshrinker.core.store.blobs import sqlite_uri

_SCHEMA = """
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS files (model TEXT, key INTEGER, path TEXT, results BLOB);
    CREATE UNIQUE INDEX IF NOT EXISTS by_key ON files (model, key);
    CREATE INDEX IF NOT EXISTS by_path ON files (model, path);
    CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT);
"""
_SPARE_ROWS = 200  # of files as they once were, for a switch back to another branch


class Results(msgspec.Struct, array_like=True, gc=False):
    """For each chunk of a file, the hash of the text that a model got, and what it gave."""

    hashes: list[int]
    values: list[bytes]


_decode = msgspec.msgpack.Decoder(Results).decode


class ResultCache:
    """Opens the file for each use, so any thread or process may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def keys(self, model: str) -> set[int]:
        return {key for (key,) in self._read("SELECT key FROM files WHERE model = ?", model)}

    def load(self, model: str, keys: Iterable[int]) -> Iterator[tuple[int, list[bytes]]]:
        query = "SELECT files.key, results FROM json_each(?) CROSS JOIN files"
        query += " WHERE model = ? AND files.key = value"
        for key, data in self._read(query, msgspec.json.encode(list(keys)).decode(), model):
            yield key, self._results(data).values

    def known(self, model: str, path: str) -> dict[int, bytes]:
        """The results for every chunk that a file has had, by the hash of its text."""
        rows = self._read("SELECT results FROM files WHERE model = ? AND path = ?", model, path)
        versions = [self._results(data) for (data,) in rows]
        return {
            key: value
            for each in versions
            for key, value in zip(each.hashes, each.values, strict=False)
        }

    def save(self, model: str, files: Iterable[tuple[int, str, Results]]) -> None:
        rows = [(model, key, path, msgspec.msgpack.encode(each)) for key, path, each in files]
        with self._open() as database:
            database.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", rows)

    def start_from(self, others: Iterable[Path]) -> None:
        """Begin as a copy of the first of some other caches that can be read."""
        for other in () if self.path.exists() else others:
            with (
                suppress(sqlite3.Error),
                closing(sqlite3.connect(sqlite_uri(other, "ro"), uri=True)) as source,
                closing(self._connect()) as copy,
            ):
                # `backup` would wait for ever on a cache that stays locked, and this does not.
                source.execute("SELECT 1 FROM files LIMIT 1")
                source.backup(copy)
                return

    def forget(self, model: str) -> None:
        with self._open() as database:
            database.execute("DELETE FROM files WHERE model = ?", [model])

    def collect(self, wanted: dict[str, set[int]]) -> None:
        """Drop all but the newest of the rows that no file needs."""
        rows = self._read("SELECT rowid, model, key FROM files")
        unused = sorted((row,) for row, model, key in rows if key not in wanted.get(model, ()))
        if len(unused) > _SPARE_ROWS:
            with self._open() as database:
                database.executemany("DELETE FROM files WHERE rowid = ?", unused[:-_SPARE_ROWS])

    def note(self, name: str) -> str | None:
        values = [value for (value,) in self._read("SELECT value FROM notes WHERE name = ?", name)]
        return values[0] if values else None

    def set_note(self, name: str, value: str | None) -> None:
        if self.note(name) != value:
            with self._open() as database:
                database.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", [name, value])

    def _read(self, query: str, *parameters: str) -> Iterator[Any]:
        if self.path.exists():
            with self._open() as database:
                yield from database.execute(query, parameters)

    def _results(self, data: bytes) -> Results:
        try:
            return _decode(data)
        except (msgspec.DecodeError, TypeError) as error:
            raise self._damaged() from error

    def _connect(self) -> sqlite3.Connection:
        if not self.path.exists():
            with suppress(OSError):  # SQLite says why
                self.path.touch(0o600)  # its journals take the same mode
        return sqlite3.connect(self.path, timeout=10)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(self._connect()) as database, database:
                if not database.execute(
                    "SELECT 1 FROM sqlite_master WHERE name = 'notes'"
                ).fetchall():
                    database.executescript(_SCHEMA)
                yield database
        except sqlite3.OperationalError as error:  # busy, read-only or full, but not damaged
            raise ProviderError(f"Cannot use {self.path}: {error}.") from error
        except sqlite3.DatabaseError as error:
            raise self._damaged() from error

    def _damaged(self) -> "DamagedError":
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{self.path}{suffix}").unlink()
        return DamagedError("The stored embeddings were damaged, and will be made again.")


class DamagedError(ProviderError):
    """The cache has been thrown away."""
