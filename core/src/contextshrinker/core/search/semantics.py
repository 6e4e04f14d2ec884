"""Search's second pass: embeddings and summaries, made in the background and used when there."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.search.backlog import Job, Read, as_prose, chunk_texts, work_off
from contextshrinker.core.search.cache import DamagedError, ResultCache
from contextshrinker.core.search.endpoints import ProviderError
from contextshrinker.core.search.format import Mark
from contextshrinker.core.search.index import Array, Postings, SearchIndex
from contextshrinker.core.search.local_model import LocalModel
from contextshrinker.core.search.providers import BATCH, Embedder, RemoteEmbedder, Stop, Summariser
from contextshrinker.core.search.results import SemanticStatus
from contextshrinker.core.search.secrets import redact
from contextshrinker.core.search.terms import terms_of
from contextshrinker.core.search.vectors import Vectors, pack
from contextshrinker.core.store.folder import DEFAULT
from contextshrinker.core.store.locks import LockHeldError, ProcessLock
from contextshrinker.core.store.signing import signature, user_key
from contextshrinker.core.workspace.root import sibling_worktrees
from contextshrinker.core.workspace.settings import Settings, load_user_settings

_TEST_CHARACTERS = 160
_REST = 30  # seconds in which questions do not wait again for a provider that has failed


class Semantics:
    """One project's embeddings and summaries. A model that fails costs only its own part."""

    def __init__(self, root: Path, db_dir: Path, settings: Settings) -> None:
        self.settings = settings
        self._root, self._db_dir = root, db_dir
        self._summariser: Summariser | None = None
        if (contextual := settings.contextual).enabled:
            self._summariser = Summariser(
                root, settings.embeddings, contextual.provider, contextual.model
            )
        self._summaries: dict[int, list[bytes]] = {}
        self._summary_terms: tuple[SearchIndex, int, Postings] | None = None
        self._vectors: Vectors | None = None
        self._failure: tuple[float, str] | None = None
        self._lock = threading.RLock()

    def catch_up(
        self,
        index: SearchIndex,
        read: Read,
        stop: Stop = lambda: False,
        progress: Callable[[int, int], None] | None = None,
        cores: int = 1,
    ) -> None:
        """Do what is left to do. What goes wrong is kept for `status`."""
        if isinstance(self._embedder, LocalModel):
            self._embedder.threads = cores
        if not (self._embedder or self._summariser):
            return
        lock = ProcessLock(self._db_dir / "vectors.lock")
        restarts = 0
        while not stop():
            try:
                # Another process may be at it. Once it is done, nothing is left for this one.
                if lock.acquire():
                    self._work(index, read, stop, progress or (lambda *_: None))
                    return
            except (OSError, ProviderError, LockHeldError) as error:
                restarts += 1
                if restarts > 1 or not isinstance(error, DamagedError):
                    self._failure = time.monotonic(), str(error)
                    return
            finally:
                lock.release()

    def status(self, index: SearchIndex) -> SemanticStatus:
        embedded, problem = 0, self._failure[1] if self._failure else None
        try:
            for each in (self._embedder, self._summariser):
                if isinstance(each, RemoteEmbedder | Summariser):
                    each.check()
            if self._embedder or self._summariser:
                problem = problem or self._cache.note("problem")
        except ContextShrinkerError as error:
            problem = str(error)
        with suppress(ProviderError):
            if self._embedder and (model := self._embedder.identity()):
                finished = self._cache.keys(model)
                present = [key in finished for key in self._vector_keys(index)]
                embedded = int(np.diff(index.first_chunks)[np.array(present, bool)].sum())
        name = self._embedder.model if self._embedder else ""
        provider = self.settings.embeddings.provider
        return SemanticStatus(provider, name, embedded, len(index.chunk_files), problem)

    def similarity(self, index: SearchIndex, query: str) -> Array | None:
        """Each chunk's cosine with a query, NaN where it has no vector yet."""
        if not self._embedder or (self._failure and time.monotonic() < self._failure[0] + _REST):
            return None
        try:
            model = self._embedder.identity()
            if not model or not (vectors := self._load_vectors(index, model)):
                return None
            vector = self._embedder.embed([as_prose(redact("", query))], None)[0]
            self._failure = None
            return vectors.similarity(vector) if self._has_width(model, len(vector)) else None
        except ProviderError as error:
            self._failure = time.monotonic(), str(error)
            return None

    def summary_terms(self, index: SearchIndex) -> Postings | None:
        """Finds chunks by the words of their summaries."""
        if not self._summariser:
            return None
        with self._lock, suppress(ProviderError):
            summaries, last = self._load_summaries(index), self._summary_terms
            if not last or last[:2] != (index, len(summaries)):
                rows = [
                    terms_of(summary.decode(errors="replace"))
                    for key, size in zip(_keys(index), np.diff(index.first_chunks), strict=True)
                    for summary in summaries.get(key, [b""] * size)
                ]
                terms = np.array([term for row in rows for term in row], np.uint32)
                last = index, len(summaries), Postings(terms, np.array(list(map(len, rows))))
                self._summary_terms = last
            return last[2]
        return None

    def close(self) -> None:
        for each in (self.__dict__.get("_embedder"), self._summariser):
            if each:
                each.close()

    @cached_property
    def _embedder(self) -> Embedder | None:
        chosen = self.settings.embeddings
        if chosen.provider == "none":
            return None
        if chosen.provider == "local":
            return LocalModel(load_user_settings().local_model)
        model = chosen.ollama_model if chosen.provider == "ollama" else chosen.openai_model
        return RemoteEmbedder(self._root, chosen, chosen.provider, model)

    @cached_property
    def _cache(self) -> ResultCache:
        # A repository cannot know this name, so a store that it ships is never opened.
        name = signature(user_key(), b"vectors").hex()[:16]
        return ResultCache(self._db_dir / f"vectors.{name}.sqlite")

    def _work(
        self, index: SearchIndex, read: Read, stop: Stop, progress: Callable[[int, int], None]
    ) -> None:
        worktrees = sibling_worktrees(self._root)
        self._cache.start_from(each / DEFAULT / self._cache.path.name for each in worktrees)
        problems, wanted = [], {}
        for plan in (self._summarising, self._embedding):
            try:
                if job := plan(index, read, stop):
                    wanted[job.model] = set(job.keys)
                    work_off(job, index, self._cache, stop, progress)
            except DamagedError:
                raise
            except ProviderError as error:
                problems.append(str(error))
        if not stop():
            self._cache.set_note("problem", " ".join(problems) or None)
            if not problems:
                self._failure = None
                self._cache.collect(wanted)

    def _summarising(self, index: SearchIndex, read: Read, stop: Stop) -> Job | None:
        if not (summariser := self._summariser):
            return None
        return Job(
            summariser.identity(),
            _keys(index),
            lambda file: chunk_texts(index, file, read),
            lambda texts: [summariser.summarise(text, stop).encode() for text in texts],
            batch=1,
        )

    def _embedding(self, index: SearchIndex, read: Read, stop: Stop) -> Job | None:
        if not (embedder := self._embedder) or stop() or not index.paths:
            return None
        embedder.prepare()
        model, keys = str(embedder.identity()), _keys(index)
        summaries = self._load_summaries(index)

        def texts(file: int) -> list[str]:
            chunks = chunk_texts(index, file, read) or []
            said = summaries.get(keys[file], [b""] * len(chunks))
            # Most of a large project is tests, which are seldom the answer, and are named well.
            size = _TEST_CHARACTERS if index.columns["file_marks"][file] & Mark.TEST else None
            pairs = zip(said, chunks, strict=False)
            return [as_prose(f"{summary.decode()} {chunk[:size]}") for summary, chunk in pairs]

        def compute(batch: list[str]) -> list[bytes]:
            vectors = embedder.embed(batch, stop)
            if not self._has_width(model, vectors.shape[1]):
                raise DamagedError("The model's vectors have changed in size.")
            return pack(vectors)

        return Job(model, self._vector_keys(index), texts, compute, BATCH)

    def _has_width(self, model: str, width: int) -> bool:
        """Whether the stored vectors fit a new one. If not, another model has taken the name."""
        stored = self._cache.note(model)
        if stored not in (None, str(width)):
            self._cache.forget(model)
        self._cache.set_note(model, str(width))
        if self._vectors and self._vectors.width != width:
            self._vectors = None
            return False
        return stored in (None, str(width))

    def _load_summaries(self, index: SearchIndex) -> dict[int, list[bytes]]:
        if not self._summariser:
            return {}
        with self._lock:
            keys = set(_keys(index))
            kept = {key: self._summaries[key] for key in keys & self._summaries.keys()}
            kept.update(self._cache.load(self._summariser.identity(), keys - kept.keys()))
            self._summaries = kept
            return kept

    def _vector_keys(self, index: SearchIndex) -> list[int]:
        """A file's vectors depend on its text, and on its summaries once it has them."""
        summaries = self._load_summaries(index)
        return [
            key ^ xxh3_64_intdigest(b"\n".join(summaries[key])) >> 1 if key in summaries else key
            for key in _keys(index)
        ]

    def _load_vectors(self, index: SearchIndex, model: str) -> Vectors | None:
        with self._lock:
            keys, last = self._vector_keys(index), self._vectors
            files = dict(last.files) if last else {}
            sizes = np.diff(index.first_chunks).tolist()
            missing = {key for key, size in zip(keys, sizes, strict=True) if size} - files.keys()
            for key, rows in self._cache.load(model, missing) if missing else ():
                files[key] = np.frombuffer(b"".join(rows), np.int8).reshape(len(rows), -1)
            if not (
                last and last.index is index and last.keys == keys and len(files) == len(last.files)
            ):
                usable = len({files[key].shape[1] for key in keys if key in files}) == 1
                self._vectors = Vectors(index, keys, files) if usable else None
            return self._vectors


def _keys(index: SearchIndex) -> list[int]:
    return list(index.columns["key"].tolist())
