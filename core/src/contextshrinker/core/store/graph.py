"""A connection to one Kùzu file."""

import threading
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

from contextshrinker.core.store.engine import engine, open_database

_MEMORY = 256 << 20  # a ceiling, where Kùzu's own is most of the machine
_ROOM_TO_GROW = 16  # times the size of a graph, or of the rows that it is loaded from
_BYTES_PER_LOOKUP = 1 << 20  # a join that reads so much of a graph takes as long as one lookup
_EACH = "UNWIND $ids AS each MATCH {} WHERE s.id = each"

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
        self._most_lookups = size // _BYTES_PER_LOOKUP
        self._lock = threading.Lock()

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

    def for_each(
        self, pattern: str, returns: str, ids: Collection[str], fan_out: int = 1
    ) -> list[list[Any]]:
        """Match a pattern at each of some nodes, which it calls `s`, by the quickest plan."""
        if self._are_few(ids, fan_out):
            query = f"MATCH {pattern} WHERE s.id = $id RETURN {returns}"
            return [row for id in ids for row in self.stream(query, id=id)]
        return self.run(f"{_EACH.format(pattern)} RETURN {returns}", ids=list(ids))

    def for_each_with_ends(
        self, pattern: str, own: Sequence[str], of_end: str, ids: Collection[str], fan_out: int = 1
    ) -> list[list[Any]]:
        """The same, where each row goes on with many columns of a symbol `o` at the other end.

        Left to itself, Kùzu would fetch those for every edge in the graph, and filter afterwards.
        """
        if self._are_few(ids, fan_out):
            return self.for_each(pattern, ", ".join([*own, of_end]), ids)
        aliases = [f"column{number}" for number in range(len(own))]
        carried = ", ".join(map("{} AS {}".format, own, aliases))
        query = (
            f"{_EACH.format(pattern)} WITH {carried}, id(o) AS far "
            f"MATCH (o:Symbol) WHERE id(o) = far RETURN {', '.join(aliases)}, {of_end}"
        )
        return self.run(query, ids=list(ids))

    def _are_few(self, ids: Collection[str], fan_out: int) -> bool:
        return len(ids) * fan_out <= self._most_lookups

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        """Finish writing. After a failed write, closing can spin for ever, so it is not tried."""
        _abandoned.append(self)
        if failure is None:
            if not self._database.read_only:
                self.run("CHECKPOINT")  # closing would do it too, but in silence if it fails
            _abandoned.remove(self)
            self._prepared.clear()
            self._connection.close()
            self._database.close()


def address_space(size: int) -> int:
    """What Kùzu is to reserve for a graph, in place of 8 TB. It takes only a power of two."""
    return 1 << (_MEMORY // 2 + _ROOM_TO_GROW * size).bit_length()
