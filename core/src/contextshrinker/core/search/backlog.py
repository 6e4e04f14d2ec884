"""Puts every chunk through a model once, keeping what is finished."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from xxhash import xxh3_64_intdigest

from contextshrinker.core.errors import UnreadableFileError
from contextshrinker.core.search.cache import ResultCache, Results
from contextshrinker.core.search.digest import file_key
from contextshrinker.core.search.index import SearchIndex
from contextshrinker.core.search.providers import MAX_CHARACTERS, Stop

Read: TypeAlias = Callable[[str], str]

_UNFINISHED = 1  # flips a key, so that part of a file is found by its path but never as the file


class Job(NamedTuple):
    """One model's work on a project."""

    model: str
    keys: list[int]  # for each file of the index, all that decides its results
    texts: Callable[[int], list[str] | None]
    compute: Callable[[list[str]], list[bytes]]
    batch: int


def work_off(
    job: Job,
    index: SearchIndex,
    cache: ResultCache,
    stop: Stop,
    progress: Callable[[int, int], None],
) -> None:
    finished, sizes = cache.keys(job.model), np.diff(index.first_chunks).tolist()
    order = np.argsort(index.columns["file_marks"], kind="stable").tolist()  # production first
    files = [file for file in order if sizes[file] and job.keys[file] not in finished]
    done = sum(sizes) - sum(sizes[file] for file in files)
    for group, known, missing in _groups(job, index, cache, files, stop):
        try:
            while missing and not stop():
                batch = list(missing)[: job.batch]
                known.update(zip(batch, job.compute(list(map(missing.pop, batch))), strict=True))
        finally:
            rows = []
            for file, hashes in group.items():
                have = [each for each in hashes if each in known]
                key = job.keys[file] ^ (0 if have == hashes else _UNFINISHED)
                if have:
                    rows.append((key, index.paths[file], Results(have, [known[h] for h in have])))
            cache.save(job.model, rows)
        if stop():
            return
        done += sum(sizes[file] for file in group)
        progress(done, sum(sizes))


def _groups(
    job: Job, index: SearchIndex, cache: ResultCache, files: list[int], stop: Stop
) -> Iterator[tuple[dict[int, list[int]], dict[int, bytes], dict[int, str]]]:
    """Enough files to fill a batch: their chunks' hashes, the known results, the other texts."""
    pending = files[::-1]
    while pending and not stop():
        group: dict[int, list[int]] = {}
        known: dict[int, bytes] = {}
        missing: dict[int, str] = {}
        while pending and len(missing) < job.batch and len(group) < job.batch:
            file = pending.pop()
            if texts := job.texts(file):
                known |= cache.known(job.model, index.paths[file])
                group[file] = [xxh3_64_intdigest(text.encode()) for text in texts]
                pairs = zip(group[file], texts, strict=True)
                missing |= {key: text for key, text in pairs if key not in known}
        yield group, known, missing


def chunk_texts(index: SearchIndex, file: int, read: Read) -> list[str] | None:
    """A file's chunks as a model gets them, or None if it has changed since it was indexed."""
    path, chunks = index.paths[file], slice(*index.first_chunks[file : file + 2])
    try:
        text = read(path)
    except UnreadableFileError:
        return None
    if file_key(path, text, index.spans[chunks].tobytes()) != index.columns["key"][file].tobytes():
        return None
    lines, texts = text.split("\n"), []
    for chunk in range(chunks.start, chunks.stop):
        first, last = index.spans[chunk]
        source = "\n".join(lines[first - 1 : last])[:MAX_CHARACTERS]
        texts.append(f"{path.rpartition('/')[2]} {index.name_of(chunk)}\n{source}")
    return texts


def as_prose(text: str) -> str:
    """Code as the words that it is made of, which is what an embedding model can read."""
    return (
        " ".join(re.findall(r"(?:[^\W_]|[^\0-\x7f])+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))
        or text
    )
