"""Keeps what is worked out from a whole graph for as long as that graph is open."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from contextshrinker.core.store.graph import Graph

Result = TypeVar("Result")


def per_graph(work_out: Callable[[Graph], Result]) -> Callable[[Graph], Result]:
    """A published graph never changes. The result must not hold it, or its file would stay open."""
    results: WeakKeyDictionary[Graph, Result] = WeakKeyDictionary()

    @wraps(work_out)
    def kept(graph: Graph) -> Result:
        if graph not in results:
            results[graph] = work_out(graph)
        return results[graph]

    return kept
