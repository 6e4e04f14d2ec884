"""The folder that holds an index. Any number of processes read it, and one at a time writes."""

import os
import re
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import msgspec
import xxhash

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.store.blobs import Blobs, open_blobs
from contextshrinker.core.store.errors import DamagedIndexError, unwritable
from contextshrinker.core.store.locks import ProcessLock
from contextshrinker.core.store.manifest import GraphFile, Manifest
from contextshrinker.core.store.signing import SIGNATURE_BYTES, seal, signature, unseal, user_key
from contextshrinker.core.workspace.folders import project_dir

DEFAULT = Path(".contextshrinker", "db")
_OURS = re.compile(r"index-[0-9a-f]{16}\.")
_FIXED_NAMES = ("contextshrinker-", "vectors.")  # locks, and the search's own store
_ABANDONED_SECONDS = 14 * 86400


class IndexFolder:
    """Names, reads and publishes the files of one workspace's index.

    Their names hold a secret tag, so a repository cannot ship a file or a link in their place, and
    other files in the folder are never touched.
    """

    def __init__(self, root: Path, db: Path | None = None) -> None:
        self.root = root
        self.path = db or root / DEFAULT
        if db and db.exists() and not db.is_dir():
            raise ContextShrinkerError(f"{db} is not a folder. Name a folder with --db DIR.")
        self._is_default = db is None
        self._secret = user_key()
        self._prefix = f"index-{signature(self._secret, os.fsencode(root))[:8].hex()}."
        self._manifest = self._file("manifest")
        self._cache = self._file("cache")
        self.spare: Path | None = None  # a copy of the graph that awaits this process's next edit
        self._whole: tuple[GraphFile, tuple[int, int]] | None = None

    def blobs(self, mode: str = "rw") -> AbstractContextManager[Blobs]:
        return open_blobs(self._cache, self._secret, mode)

    def generation(self) -> bytes:
        """A cheap token that changes whenever a manifest is published."""
        try:
            with self._manifest.open("rb", buffering=0) as file:
                return file.read(SIGNATURE_BYTES)
        except OSError:
            return b""

    def read(self) -> tuple[bytes, Manifest] | None:
        """The published generation, unless it is absent, damaged, forged or in another format."""
        try:
            sealed = self._manifest.read_bytes()
            data = unseal(self._secret, self._prefix.encode(), sealed) or b""
            return sealed[:SIGNATURE_BYTES], msgspec.msgpack.decode(data, type=Manifest)
        except (OSError, msgspec.DecodeError):
            return None

    def publish(self, manifest: Manifest) -> bytes:
        sealed = seal(self._secret, self._prefix.encode(), msgspec.msgpack.encode(manifest))
        draft = self.new_file("draft")
        draft.touch(0o600)
        draft.write_bytes(sealed)
        _replace(draft, self._manifest)
        return sealed[:SIGNATURE_BYTES]

    def new_file(self, suffix: str) -> Path:
        return self._file(f"{os.urandom(8).hex()}.{suffix}")

    def verified(self, graph: GraphFile) -> Path:
        """The path of a graph that is whole. Kùzu can crash the process on one that is not."""
        path = self.path / graph.name
        with suppress(OSError):
            if (seen := (graph, self.stamp(graph))) == self._whole:
                return path
            if describe_graph(path, graph.loaded_size) == graph:
                self._whole = seen
                return path
        raise DamagedIndexError("The index's graph is damaged.")

    def accept(self, graph: GraphFile) -> None:
        """Take a graph that a worker has just written and read back as whole."""
        self._whole = graph, self.stamp(graph)

    def stamp(self, graph: GraphFile) -> tuple[int, int]:
        stat = (self.path / graph.name).stat()
        return stat.st_size, stat.st_mtime_ns

    def sweep(self, keep: Manifest | None, *, cache: bool) -> None:
        """Delete what we wrote, except one generation and, unless asked to, the cache."""
        kept = {self._manifest.name, keep.graph.name} if keep else set()
        if keep and self.spare:
            kept.add(self.spare.name)
        swept = (self._prefix, *self._abandoned_prefixes())
        for path in self.path.iterdir():
            if path.name in kept or (not cache and path.name.startswith(self._cache.name)):
                continue
            if path.name.startswith(swept):
                with suppress(OSError):  # Windows keeps a file that is open; a later sweep gets it
                    shutil.rmtree(path) if path.is_dir() else _delete(path)

    def size(self) -> int:
        sizes = 0
        for path in self.path.glob(f"{self._prefix}*"):
            with suppress(OSError):
                sizes += path.stat().st_size if path != self.spare else 0
        return sizes

    @contextmanager
    def lock(self, name: str, waiting: Callable[[str], None]) -> Iterator[None]:
        """Exclude other threads and processes. `waiting` is told who holds the lock meanwhile."""
        try:
            self._prepare()
            lock = ProcessLock(self.path / f"contextshrinker-{name}.lock")
            while not lock.acquire():
                waiting(lock.holder)
            try:
                yield
            finally:
                lock.release()
        except OSError as error:
            raise unwritable(self.path, error.strerror or error) from error

    def _prepare(self) -> None:
        if self._is_default:
            project_dir(self.root)
            if self.path.is_symlink():
                raise ContextShrinkerError(
                    f"{self.path} is a symbolic link, which is never followed. "
                    "Delete it, or name a folder with --db DIR."
                )
        self.path.mkdir(parents=True, exist_ok=True)
        for path in self.path.iterdir():
            if path.name.startswith((self._prefix, *_FIXED_NAMES)) and path.is_symlink():
                path.unlink(missing_ok=True)
            elif _OURS.match(path.name) or path.match("vectors.*.sqlite*"):
                _make_private(path)

    def _abandoned_prefixes(self) -> list[str]:
        """Another tag is from before a move, or of another data folder that may be in use."""
        last_written: dict[str, float] = {}
        for path in self.path.iterdir() if self._is_default else ():
            if (tag := _OURS.match(path.name)) and tag[0] != self._prefix:
                with suppress(OSError):
                    last_written[tag[0]] = max(last_written.get(tag[0], 0), path.lstat().st_mtime)
        long_ago = time.time() - _ABANDONED_SECONDS
        return [prefix for prefix, written in last_written.items() if written < long_ago]

    def _file(self, suffix: str) -> Path:
        return self.path / f"{self._prefix}{suffix}"


def describe_graph(path: Path, loaded_size: int = 0) -> GraphFile:
    hasher = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 18):
            hasher.update(block)
        return GraphFile(path.name, hasher.digest(), file.tell(), loaded_size or file.tell())


def _delete(path: Path) -> None:
    """A large file's space takes a while to free. That happens as it is closed, so not here."""
    if os.name == "posix" and path.suffix == ".kuzu" and not path.is_symlink():
        held = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        path.unlink()
        threading.Thread(target=os.close, args=(held,), daemon=True).start()
    else:
        path.unlink()


def _make_private(path: Path) -> None:
    """A file that was copied, or restored from an archive, may have become readable to all."""
    with suppress(OSError):
        if not path.is_symlink() and (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)


def _replace(source: Path, target: Path) -> None:
    """Windows refuses to replace a file during the moment that a reader has it open."""
    for _ in range(100):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.01)
    source.replace(target)
