"""The digests of all files, joined column by column.

There is no inverted index to build, store or mend. Comparing a term with a column of a million
takes NumPy a fraction of a millisecond, and replacing a file is one copy of each column.
"""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from itertools import groupby
from typing import Any, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from contextshrinker.core.search.format import COLUMNS, Digest, Mark
from contextshrinker.core.search.terms import term_for

Array: TypeAlias = NDArray[Any]

_SIEVE = 1 << 16


class Postings:
    """Finds the rows that hold a term."""

    def __init__(self, terms: Array, sizes: Array) -> None:
        self.terms, self.sizes = terms, sizes
        self._ends = np.cumsum(sizes, dtype=np.int64)

    def find(self, term: int) -> tuple[Array, Array]:
        """The rows, and the term's positions in the column."""
        positions = np.flatnonzero(self.terms == term)
        return np.searchsorted(self._ends, positions, side="right"), positions

    def find_all(self, terms: Array) -> tuple[Array, Array, Array]:
        """In one pass for many sorted terms: the rows, which of the terms, and the positions."""
        sieve = np.zeros(_SIEVE, bool)
        sieve[terms % _SIEVE] = True
        positions = np.flatnonzero(sieve[self.terms & (_SIEVE - 1)])
        which = np.minimum(np.searchsorted(terms, self.terms[positions]), len(terms) - 1)
        is_wanted = terms[which] == self.terms[positions]
        positions = positions[is_wanted]
        return np.searchsorted(self._ends, positions, side="right"), which[is_wanted], positions

    def rows(self, term: int) -> Array:
        return self.find(term)[0]


class Texts:
    """A column of strings, each ended by a NUL."""

    def __init__(self, data: Array) -> None:
        self._data = data
        self._ends = np.flatnonzero(data == 0)
        self.lengths = np.diff(self._ends, prepend=-1) - 1

    def __getitem__(self, row: int) -> str:
        end = self._ends[row]
        return self._data[end - self.lengths[row] : end].tobytes().decode()

    def between(self, start: int, stop: int) -> list[str]:
        first = self._ends[start] - self.lengths[start]
        return self._data[first : self._ends[stop - 1]].tobytes().decode().split("\0")

    def starting_with(self, letter: str) -> Array:
        return np.asarray(self._data[self._ends - self.lengths] == ord(letter))

    @cached_property
    def _lowered(self) -> Array:
        return np.frombuffer(self._data.tobytes().lower(), np.uint8)

    def containing(self, text: str) -> tuple[Array, Array]:
        """The rows that hold a text, whatever its ASCII case, and whether each is only that."""
        wanted, data = text.encode(errors="replace").lower(), self._lowered
        starts = np.flatnonzero(data[: max(len(data) - len(wanted), 0)] == wanted[0])
        for offset, byte in enumerate(wanted[1:], 1):
            starts = starts[data[starts + offset] == byte]
        rows = np.searchsorted(self._ends, starts)
        return rows, self.lengths[rows] == len(wanted)

    def equal(self, rows: Array, text: str) -> Array:
        """Which of some rows, all as long as a text, also have its case."""
        wanted = np.frombuffer(text.encode(errors="replace"), np.uint8)
        same: Array = self._data[self._ends[rows, None] + np.arange(-len(wanted), 0)] == wanted
        return np.asarray(same.all(axis=1))


class SearchIndex:
    """Never changes, so any thread may search it while the next one is made."""

    def __init__(self) -> None:
        self.paths: list[str] = []
        self.columns: dict[str, Array] = {name: np.empty(0, code) for name, code in COLUMNS.items()}
        self._keys: dict[str, Hashable] = {}
        self._sizes: dict[str, Array] = {name: np.empty(0, np.int64) for name in COLUMNS}

    def updated(
        self,
        keys: Mapping[str, Hashable],
        load: Callable[[list[str]], Iterable[tuple[str, bytes]]],
    ) -> SearchIndex:
        """The index of the files in `keys`. `load` gives the digests of those with a new key."""
        if keys == self._keys:
            return self
        kept = [path in keys and keys[path] == self._keys[path] for path in self.paths]
        new = SearchIndex()
        new.paths = [path for path, keep in zip(self.paths, kept, strict=True) if keep]
        known, digests = set(new.paths), []
        decode = msgspec.msgpack.Decoder(tuple[bytes, ...]).decode
        for path, data in load([path for path in keys if path not in known]):
            new.paths.append(path)
            digests.append(decode(data))
        new._keys = {path: keys[path] for path in new.paths}
        runs, keep = list(_runs(kept)), np.array(kept, bool)
        for number, name in enumerate(Digest.__struct_fields__):
            old, added = self.columns[name], [each[number] for each in digests]
            starts = _starts(self._sizes[name])
            pieces = [old[starts[first] : starts[stop]].data for first, stop in runs]
            new.columns[name] = np.frombuffer(b"".join(pieces + added), old.dtype)
            sizes = np.fromiter(map(len, added), np.int64, len(added)) // old.itemsize
            new._sizes[name] = np.concatenate([self._sizes[name][keep], sizes])
        return new

    def files_under(self, path: str) -> Array:
        """Which files are a given file, lie in a given folder, or match a glob.

        If none does from the root, it may start at any depth.
        """
        if not path:
            return np.ones(len(self.paths), bool)
        folder = path.rstrip("/") + "/"
        globs = _globs(path)
        found = (
            {each for each in self.paths if f"{each}/".startswith(folder)}
            or {each for glob in globs for each in fnmatch.filter(self.paths, glob)}
            or {each for each in self.paths if f"/{folder}" in f"{each}/"}
            or {each for glob in globs for each in fnmatch.filter(self.paths, f"*/{glob}")}
        )
        return np.fromiter(map(found.__contains__, self.paths), bool, len(self.paths))

    def name_of(self, chunk: int) -> str:
        """The qualified name of the definition that a chunk is part of, if any."""
        row = self.chunk_definitions[chunk]
        return "" if row < 0 else re.sub(r"\([^()]*\)|#\d+", "", self.ids[row])

    def id_of(self, chunk: int) -> str:
        """The ID in the graph of the definition that a chunk is part of, if it has one."""
        row = self.chunk_definitions[chunk]
        if row < 0 or self.definition_marks[row] & Mark.GUESSED:
            return ""
        return f"{self.paths[self.chunk_files[chunk]]}::{self.ids[row]}"

    def definition_of(self, id: str) -> int | None:
        path, _, own = id.partition("::")
        rows = self.definitions_in(self._numbers[path]) if path in self._numbers else ()
        ids = self.ids.between(rows[0], rows[-1] + 1) if rows else []
        return rows[ids.index(own)] if own in ids else None

    def definitions_in(self, file: int) -> range:
        return range(*self._first_definitions[file : file + 2])

    def definitions_named(self, name: str) -> Array:
        """Those with a bare name, or with a name and an owner, as in `Store.open`."""
        owner, _, bare = name.rpartition(".")
        rows = self.postings["name"].rows(term_for(bare) or 0)
        rows = rows[self.names.lengths[rows] == len(bare.encode(errors="replace"))]
        rows = rows[self.names.equal(rows, bare)]
        if owner:
            ids = (f".{self.ids[row].partition('(')[0]}" for row in rows)
            rows = rows[np.fromiter((id.endswith(f".{name}") for id in ids), bool, len(rows))]
        return np.asarray(rows)

    def members_of(self, row: int) -> list[int]:
        rows, prefix = self.definitions_in(self.definition_files[row]), f"{self.ids[row]}."
        ids = self.ids.between(rows.start, rows.stop)
        return [each for each, id in zip(rows, ids, strict=True) if id.startswith(prefix)]

    def chunk_at(self, path: str, line: int, name: str = "") -> int | None:
        """The chunk at a line. A trace may be of another version, so a function's name wins."""
        file = self._numbers.get(path)
        if file is None or not len(chunks := np.arange(*self.first_chunks[file : file + 2])):
            return None
        named = chunks[np.isin(self.chunk_definitions[chunks], self.definitions_named(name))]
        chunks = named if len(named) else chunks
        first, last = self.spans[chunks].astype(np.int64).T
        return int(chunks[np.maximum(first - line, line - last).argmin()])

    def chunks_of(self, row: int) -> Array:
        file = self.definition_files[row]
        chunks = np.arange(*self.first_chunks[file : file + 2])
        return np.asarray(chunks[self.chunk_definitions[chunks] == row])

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {path: number for number, path in enumerate(self.paths)}

    @cached_property
    def _first_definitions(self) -> Array:
        return _starts(self._sizes["marks"])

    def best(self, scores: Array, files: Array, count: int) -> Array:
        """The positions of the highest scores. Ties go by path, not by the order of updates."""
        floor = np.partition(scores, -count)[-count] if len(scores) > count else -np.inf
        top = np.flatnonzero(scores >= floor)
        ranked: Array = top[np.lexsort((self._path_ranks[files[top]], -scores[top]))]
        return ranked[:count]

    @cached_property
    def _path_ranks(self) -> Array:
        return np.argsort(sorted(range(len(self.paths)), key=self.paths.__getitem__))

    @cached_property
    def spans(self) -> Array:
        return self.columns["spans"].reshape(-1, 2)

    @cached_property
    def first_chunks(self) -> Array:
        """Each file's first chunk, and then the number of chunks."""
        return _starts(self._sizes["lengths"])

    @cached_property
    def chunk_files(self) -> Array:
        return np.repeat(np.arange(len(self.paths)), self._sizes["lengths"])

    @cached_property
    def file_lengths(self) -> Array:
        return np.bincount(self.chunk_files, self.columns["lengths"], len(self.paths))

    @cached_property
    def definition_files(self) -> Array:
        return np.repeat(np.arange(len(self.paths)), self._sizes["marks"])

    @cached_property
    def chunk_definitions(self) -> Array:
        """Each chunk's definition, or -1."""
        local = self.columns["chunk_definitions"]
        return np.where(local < 0, -1, local + self._first_definitions[self.chunk_files])

    @cached_property
    def chunk_marks(self) -> Array:
        marks: Array = self.columns["chunk_marks"] | self.columns["file_marks"][self.chunk_files]
        return marks

    @cached_property
    def definition_marks(self) -> Array:
        marks: Array = self.columns["marks"] | self.columns["file_marks"][self.definition_files]
        return marks

    @cached_property
    def ids(self) -> Texts:
        return Texts(self.columns["ids"])

    @cached_property
    def names(self) -> Texts:
        return Texts(self.columns["names"])

    @cached_property
    def postings(self) -> dict[str, Postings]:
        """`body` finds chunks; `name`, `owner` and `doc`, definitions; the rest, files."""
        columns = self.columns
        return {
            name: Postings(
                columns[f"{name}_terms"], columns.get(f"{name}_sizes", self._sizes[f"{name}_terms"])
            )
            for name in ("body", "name", "owner", "doc", "stem", "folder")
        }


def _starts(sizes: Array) -> Array:
    return np.concatenate([[0], np.cumsum(sizes)])


def _runs(flags: list[bool]) -> Iterable[tuple[int, int]]:
    """The start and stop of each run of true flags."""
    start = 0
    for flag, run in groupby(flags):
        stop = start + len(list(run))
        if flag:
            yield start, stop
        start = stop


def _globs(path: str) -> set[str]:
    """A pattern in the forms that `fnmatch` reads, which knows neither `{a,b}` nor `**/`."""
    if path.count("*") > 6 or not re.search(r"[*{]", path):
        return set()
    choice = re.fullmatch(r"([^{]*)\{([^{}]{1,200})\}(.*)", path)
    paths = [choice[1] + each + choice[3] for each in choice[2].split(",")] if choice else [path]
    return {*paths, *(each.replace("**/", "") for each in paths)}
