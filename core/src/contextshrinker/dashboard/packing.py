"""Packs the atlas for `assets/atlas.js`, so that a page for a large repository stays small.

Like values stand together in columns, numbers that mostly rise are given as steps, and the whole
is gzipped. Every name and edge is kept. Signatures and docs outweigh both, so they have a budget.
"""

import gzip
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import msgspec

from contextshrinker.core.analysis.atlas import Atlas

_TEXT_CHARACTERS = 2_000_000


def packed(atlas: Atlas, name: str, revision: str = "") -> bytes:
    symbols = atlas.symbols
    data = {
        "name": name.encode(errors="replace").decode(),
        "revision": revision,
        "files": [(file.file, file.lines, file.is_test) for file in atlas.files],
        "homes": _steps(symbol[0] for symbol in symbols),
        "names": [symbol[1] for symbol in symbols],
        "kinds": [symbol[2] for symbol in symbols],
        "starts": _steps(symbol[3] for symbol in symbols),
        "lengths": [symbol[4] - symbol[3] + 1 for symbol in symbols],
        "texts": _texts(atlas),
        "edges": {kind: (_steps(ends[::2]), ends[1::2]) for kind, ends in atlas.edges.items()},
        "routes": atlas.routes,
        "fixedCalls": atlas.fixed_calls,
        "testCode": atlas.test_code,
    }
    return gzip.compress(msgspec.json.encode(data), compresslevel=6, mtime=0)


def _steps(numbers: Iterable[int]) -> list[int]:
    return [number - last for last, number in pairwise((0, *numbers))]


def _texts(atlas: Atlas) -> list[tuple[str, str] | None]:
    """Each symbol's signature and doc. The most used production code is the last to lose them."""
    uses = Counter(target for ends in atlas.edges.values() for target in ends[1::2])

    def rank(index: int) -> tuple[bool, int]:
        return atlas.files[atlas.symbols[index][0]].is_test, -uses[len(atlas.files) + index]

    texts: list[tuple[str, str] | None] = [None] * len(atlas.symbols)
    room = _TEXT_CHARACTERS
    for index in sorted(range(len(texts)), key=rank):
        *_, signature, doc = atlas.symbols[index]
        room -= len(signature) + len(doc)
        if room < 0:
            break
        texts[index] = signature, doc
    return texts
