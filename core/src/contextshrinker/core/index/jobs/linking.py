"""Jobs that find the files to link, and link them."""

import gc
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.msgpack import Decoder, encode

from contextshrinker.core.facts import FileFacts
from contextshrinker.core.index.jobs.reading import Saved, reason_for
from contextshrinker.core.index.workers import cores
from contextshrinker.core.links import Needs
from contextshrinker.core.registry import installed
from contextshrinker.core.store.blobs import Blob, Blobs, key_of
from contextshrinker.core.store.errors import DamagedIndexError
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.store.manifest import Entry
from contextshrinker.core.store.records import (
    load_facts,
    load_packed_facts,
    load_ports,
)
from contextshrinker.core.store.schema import (
    FileGraph,
    symbol_rows,
)

if TYPE_CHECKING:
    from contextshrinker.core.frameworks.code import Code
    from contextshrinker.core.index.jobs.linker import Linked

# The source whose facts a linker holds before it is replaced, which takes 15 times the memory.
_LEAST_HELD, _MOST_HELD_BY_ALL = 15 << 20, 56 << 20
_FEWEST_LINKED = 300  # files, before which a linker is not replaced, as they may all need the same


class Affected(Struct):
    """Find the files whose links can change, given pairs of a file's old and new entry."""

    folder: IndexFolder
    lookups: dict[str, tuple[bytes, ...]]  # the keys of each file's

    def __call__(self, changes: Sequence[tuple[Entry | None, Entry | None]]) -> list[str]:
        from contextshrinker.core.resolve import affected_by, changed_lookups

        changed: set[int] = set()
        with self.folder.blobs() as blobs:
            for pair in changes:
                old, new = (load_facts(blobs, e) if e and e.has_facts else None for e in pair)
                if old or new:
                    changed |= changed_lookups(old, new)
            if not changed:
                return []
            lookups = _lookups(blobs, set().union(*self.lookups.values()))
        is_affected = affected_by(changed)
        affected = {key for key, packed in lookups.items() if is_affected(packed)}
        return [path for path, keys in self.lookups.items() if not affected.isdisjoint(keys)]


_known_lookups: dict[bytes, bytes] = {}


def _lookups(blobs: Blobs, keys: Collection[bytes]) -> Mapping[bytes, bytes]:
    """Nearly all are those of the last edit, so a worker that lingers keeps them."""
    global _known_lookups
    kept = {key: _known_lookups[key] for key in keys if key in _known_lookups}
    _known_lookups = kept | blobs.load_all(Blob.LOOKUPS, set(keys) - kept.keys())
    return _known_lookups


class Outcome(NamedTuple):
    """Where one file's links are in the cache. With a failure, some or all are missing."""

    graph: bytes
    failure: str = ""
    ports: bytes = b""
    shared_lookups: tuple[bytes, ...] = ()


class Link:
    """Resolve files."""

    def __init__(
        self, folder: IndexFolder, entries: Mapping[str, Entry], failure: str = ""
    ) -> None:
        self._folder = folder
        self._entries = encode({path: entry for path, entry in entries.items() if entry.has_facts})
        size = sum(entry.size for entry in entries.values() if entry.is_source)
        self._most_held = max(_LEAST_HELD, min(size, _MOST_HELD_BY_ALL) // cores())
        self._failure = failure  # set for a file that has crashed a worker
        self._session: Session | None = None
        self._linked = 0  # by that session
        self._shared: dict[bytes, bytes] = {}  # the key of each share of lookups that it has stored

    def __call__(self, paths: Sequence[str]) -> dict[str, Outcome]:
        saved: Saved = {}
        outcomes = {}
        with self._folder.blobs() as blobs:
            for path in paths:
                if self._linked >= _FEWEST_LINKED:
                    self._retire_if_full()
                self._session = self._session or Session(self._entries)
                linked = self._session.link(path, blobs, self._failure)
                shared = self._stored_once(linked.shared_lookups, saved)
                outcomes[path] = _stored(linked, saved)._replace(shared_lookups=shared)
                self._linked += 1
                if outcomes[path].failure:
                    self._session = None  # it may have been left halfway through a lookup
            blobs.save(saved)
        return outcomes

    def _stored_once(self, shares: Sequence[bytes], saved: Saved) -> tuple[bytes, ...]:
        for packed in set(shares).difference(self._shared):
            key = self._shared[packed] = key_of(packed)
            saved[Blob.LOOKUPS, key] = packed
        return tuple(sorted({self._shared[packed] for packed in shares}))

    def _retire_if_full(self) -> None:
        if self._session and self._session.loaded_bytes > self._most_held:
            self._session.close()
            self._session, self._linked, self._shared = None, 0, {}
            gc.collect()


def _stored(linked: "Linked", saved: Saved) -> Outcome:
    parts = {
        Blob.GRAPH: encode(linked.graph),
        Blob.LOOKUPS: linked.lookups,
        Blob.NEEDS: encode(linked.needs),
    }
    key = key_of(*parts.values())
    saved |= {(kind, key): data for kind, data in parts.items()}
    if not linked.ports:
        return Outcome(key, linked.failure)
    ports = encode(linked.ports)
    saved[Blob.PORTS, key_of(ports)] = ports
    return Outcome(key, linked.failure, key_of(ports))


class Session:
    """A linker, and the facts that it has asked for."""

    def __init__(self, entries: bytes) -> None:
        from contextshrinker.core.index.jobs.linker import Linker
        from contextshrinker.core.index.jobs.stubs import cached_stub
        from contextshrinker.core.resolve.engine import Listing

        self.entries = Decoder(dict[str, Entry]).decode(entries)
        self._facts: dict[str, FileFacts] = {}
        files = {path: Listing(e.language, e.labels) for path, e in sorted(self.entries.items())}
        self._linker = Linker(installed(), files, self._load, cached_stub)
        self.loaded_bytes = 0

    def link(self, path: str, blobs: Blobs, failure: str) -> "Linked":
        """A file that cannot be linked keeps its symbols, which other files link to."""
        from contextshrinker.core.index.jobs.linker import Linked

        self._blobs = blobs
        facts, lines = self._load(path), self.entries[path].lines
        if not failure:
            try:
                return self._linker.link(path, lines)
            except (DamagedIndexError, sqlite3.Error):
                raise
            except (Exception, SystemExit) as error:
                failure = reason_for(error)
        return Linked(FileGraph(symbol_rows(facts, lines)), Needs(facts.module), failure=failure)

    def code(self, path: str, blobs: Blobs) -> "Code":
        self._blobs = blobs
        return self._linker.code(path)

    def close(self) -> None:
        self._facts.clear()
        self._linker.close()

    def _load(self, path: str) -> FileFacts:
        if path not in self._facts:
            self._facts[path] = load_packed_facts(self._blobs, self.entries[path])
            self.loaded_bytes += self.entries[path].size
        return self._facts[path]


class Join(Struct):
    """Join the ports of all files. Gives the key of each file's share."""

    folder: IndexFolder
    ports: dict[str, bytes]
    tests: set[str]

    def __call__(self, _: Sequence[object]) -> dict[str, bytes]:
        from contextshrinker.core.frameworks.join import join

        with self.folder.blobs() as blobs:
            ports = {path: load_ports(blobs, key) for path, key in self.ports.items()}
            shares = {path: encode(share) for path, share in join(ports, self.tests).items()}
            blobs.save({(Blob.JOINED, key_of(data)): data for data in shares.values()})
        return {path: key_of(data) for path, data in shares.items()}
