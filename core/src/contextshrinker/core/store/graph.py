"""A connection to one Kùzu file."""

import threading
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

from contextshrinker.core.store.batches import FEW_NODES, Batches
from contextshrinker.core.store.engine import engine, open_database

_MEMORY = 256 << 20  # a ceiling, where Kùzu's own is most of the machine
_ROOM_TO_GROW = 16  # times the size of a graph, or of the rows that it is loaded from

_abandoned: list[object] = []  # until the worker is ended, as it is after any error


class Graph:
    """Runs Cypher, from any thread. The file is closed when the last reference goes."""

    def __init__(self, path: Path, size: int, *, writable: bool = False, threads: int = 1) -> None:
        self._database = open_database(
            path,
            read_only=not writable,
            buffer_pool_size=_MEMORY + 4 * size,
            max_db_size=address_space(size),
            max_num_threads=threads,
        )
        self._connection = engine().Connection(self._database)
        self._prepare = partial(engine().PreparedStatement, self._connection)
        self._prepared: dict[str, Any] = {}
        self._batches = Batches()
        self._lock = threading.Lock()
        if writable:  # `commit` makes one, and another would wait for the disk again
            self.run("CALL force_checkpoint_on_close = false")

    def run(self, cypher: str, /, **parameters: object) -> list[list[Any]]:
        return list(self.stream(cypher, **parameters))

    def stream(self, cypher: str, /, **parameters: object) -> Iterator[list[Any]]:
        with self._lock:
            statement = self._prepared.get(cypher, cypher)
            if parameters and isinstance(statement, str):  # parsing is a third of a lookup's time
                statement = self._prepared[cypher] = self._prepare(cypher, parameters)
            result: Any = self._connection.execute(statement, parameters)
        with result:
            for _ in range(result.get_num_tuples()):  # twice as quick as its own iterator
                yield result.get_next()

    def for_each(self, pattern: str, returns: str, ids: Collection[str]) -> list[Sequence[Any]]:
        """Match a node `s`, or its edges `r` to nodes `o`, for each of some IDs of `s`."""
        if len(ids) > FEW_NODES or self._batches.is_ready_for(pattern):
            return self._batches.match(self.run, pattern, returns, ids)
        query = f"MATCH {pattern} WHERE s.id = $id RETURN {returns}"
        return [row for id in ids for row in self.stream(query, id=id)]

    def commit(self) -> None:
        """End a transaction, and bring all of it into the graph's own file."""
        self.run("COMMIT")
        self.run("CHECKPOINT")

    def close(self) -> None:
        self._prepared.clear()
        self._connection.close()
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        """After a failed write, closing can spin for ever, so it is not tried."""
        _abandoned.append(self)
        if failure is None:
            self.close()
            _abandoned.remove(self)


def address_space(size: int) -> int:
    """What Kùzu is to reserve for a graph, in place of 8 TB. It takes only a power of two."""
    return 1 << (_MEMORY // 2 + _ROOM_TO_GROW * size).bit_length()
