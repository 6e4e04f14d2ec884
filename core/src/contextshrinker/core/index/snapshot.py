"""One generation of the index, as a question sees it. A reply never mixes two."""

import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial

from msgspec import msgpack
from xxhash import xxh3_64_hexdigest

from contextshrinker.core.errors import ContextShrinkerError, UnreadableFileError
from contextshrinker.core.facts import Declaration
from contextshrinker.core.index.recipe import content_key
from contextshrinker.core.index.vocabulary import Vocabulary
from contextshrinker.core.search.secrets import masked
from contextshrinker.core.store.blobs import Blob
from contextshrinker.core.store.errors import unopenable
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.store.graph import Graph
from contextshrinker.core.store.manifest import Entry, Manifest
from contextshrinker.core.store.records import Outline, load_outline
from contextshrinker.core.text import decode
from contextshrinker.core.workspace.kinds import CODE, extension, read_source
from contextshrinker.core.workspace.stamps import UNSETTLED

_KEPT_OUTLINES = 64
_NOTABLE_SHARE = 0.1  # of a project's code, since most have a script or two that no plugin reads


class FileChangedError(ContextShrinkerError):
    """A file was saved between the check for changes and the reading of its source."""


class Snapshot:
    def __init__(self, folder: IndexFolder, generation: bytes, manifest: Manifest) -> None:
        self.folder = folder
        self.generation = generation
        self.manifest = manifest
        self.entries = manifest.entries
        self.scan = manifest.scan  # replaced by any later scan that finds the same files
        self._graph: Graph | None = None
        self._stamp: tuple[int, int] | None = None
        self._vocabulary = Vocabulary()
        # By path, a file's declarations by their IDs. Namesakes ask for one file many times.
        self.declarations = lru_cache(_KEPT_OUTLINES)(partial(_declarations, folder, self.entries))
        self._opening = threading.Lock()

    def graph(self) -> Graph:
        """The graph, checked when it is opened and again if its file has been touched since."""
        file = self.manifest.graph
        with self._opening:
            stamp = self._stamp  # a file that a later generation has deleted stays readable
            with suppress(OSError):
                stamp = self.folder.stamp(file)
            if self._graph is None or stamp != self._stamp:
                try:
                    self._graph = Graph(self.folder.verified(file), file.size)
                except RuntimeError as error:
                    raise unopenable(error) from error
                self._stamp = stamp
            return self._graph

    def holders(self, words: Collection[str]) -> dict[str, list[str]]:
        """For each word, the files that may hold it. No other file that was indexed does."""
        return self._vocabulary.holders(words, self._contents, self.digests)

    @cached_property
    def revision(self) -> str:
        """Unlike the generation, it stays the same when a file is only touched."""
        return xxh3_64_hexdigest(msgpack.encode(self.entries, order="sorted"))

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        return {path: entry.content for path, entry in self.entries.items() if not entry.skipped}

    @cached_property
    def kinds_without_plugin(self) -> list[str]:
        """The extensions of a notable share of the code, which no plugin reads."""
        unread = Counter(
            kind
            for path, entry in self.entries.items()
            if not entry.language and (kind := extension(path)) in CODE
        )
        code = unread.total() + sum(entry.is_source for entry in self.entries.values())
        return [kind for kind, count in sorted(unread.items()) if count >= _NOTABLE_SHARE * code]

    def inherit(self, earlier: "Snapshot | None") -> None:
        if earlier:
            self._vocabulary = earlier._vocabulary
        if earlier and earlier.manifest.graph == self.manifest.graph:
            self._graph, self._stamp = earlier._graph, earlier._stamp

    def outlines(self, paths: Iterable[str]) -> dict[str, Outline]:
        with self.folder.blobs() as blobs, blobs.reading():
            return {path: load_outline(blobs, self.entries[path]) for path in set(paths)}

    def digests(self, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        with self.folder.blobs() as blobs:
            found = blobs.load_all(Blob.DIGEST, [self.entries[path].content for path in paths])
        return ((path, found[self.entries[path].content]) for path in paths)

    def unchanged(self, path: str) -> bytes | None:
        """The file's bytes, if they are still those that were indexed."""
        if entry := self.entries.get(path):
            with suppress(UnreadableFileError):
                data = read_source(self.folder.root, path)
                if content_key(self.manifest.recipe, entry.language, path, data) == entry.content:
                    return data
        return None

    def text(self, path: str) -> str:
        """The file as it was indexed, with its credentials masked and every line in its place."""
        return masked(decode(self.data(path)), self.entries[path].secrets)

    def data(self, path: str) -> bytes:
        """The bytes that were indexed. Nothing in them is masked, so no reply may quote them."""
        data = self.unchanged(path)
        if data is None:
            self.scan.files[path] = UNSETTLED  # whatever `stat` says
            raise FileChangedError(f"{path} keeps changing. Ask again when it has been saved.")
        return data


def _declarations(
    folder: IndexFolder, entries: dict[str, Entry], path: str
) -> dict[str, Declaration]:
    with folder.blobs() as blobs:
        return {
            declared.id: declared for declared in load_outline(blobs, entries[path]).declarations
        }
