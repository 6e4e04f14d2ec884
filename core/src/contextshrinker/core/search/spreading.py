"""Spreads relevance along the graph, as a few steps of a random walk with restarts would.

A report names the function that was called, and the fault is often a few calls further. So each of
the strongest definitions divides its strength among what it uses, its overrides and its members.
A helper that several good hits lean on then gathers more than one of a hub's hundred callees.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from contextshrinker.core.search.index import Array, SearchIndex

Successors: TypeAlias = Callable[[list[str]], Iterable[tuple[str, str]]]
"""Gives pairs of IDs: one of some symbols, and a symbol that it uses or that overrides it."""

_MOST_SEEDS = 20  # at each step


class Spreader:
    def __init__(self, index: SearchIndex, successors: Successors) -> None:
        self._index, self._successors = index, successors
        self._targets: dict[int, list[int]] = {}  # by rows of definitions

    def spread(self, strengths: Array, steps: int) -> Array:
        """For each chunk, what its definition gathers from the strengths of all chunks."""
        index = self._index
        held, gathered = np.zeros((2, len(index.definition_marks) + 1))
        np.maximum.at(held, index.chunk_definitions, strengths)
        for _ in range(steps):
            rows = index.best(held[:-1], index.definition_files, _MOST_SEEDS).tolist()
            seeds = {row: held[row] for row in rows if held[row] > 0}
            self._look_up(seeds.keys() - self._targets.keys())
            held = np.zeros_like(held)
            for row, strength in seeds.items():
                targets = self._targets[row]
                held[targets] += strength / max(len(targets), 1) ** 0.75
            gathered += held
        return np.asarray(gathered[index.chunk_definitions])

    def _look_up(self, rows: set[int]) -> None:
        index = self._index
        ids = {f"{index.paths[index.definition_files[row]]}::{index.ids[row]}": row for row in rows}
        reached = defaultdict(set)
        for source, target in self._successors(sorted(ids)):
            reached[source].add(target)
        for id, row in ids.items():
            found = (index.definition_of(target) for target in reached[id] - {id})
            targets = {target for target in found if target is not None}
            self._targets[row] = sorted(targets.union(index.members_of(row)))
