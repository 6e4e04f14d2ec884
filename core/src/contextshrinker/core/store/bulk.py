"""Builds a graph from nothing. Rows go through CSV files, which is by far Kùzu's fastest way in."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import json

from contextshrinker.core.store.graph import Graph
from contextshrinker.core.store.schema import NODES, RELATIONS, Row

# An edge to a symbol that does not exist, which only a faulty plugin gives, is dropped.
_FORMAT = "header=false, auto_detect=false, escape='\"', ignore_errors=true"
_BROKEN = "-broken"  # marks a file with a line break in a field, which one thread must read
_THREAD_BYTES = 3 << 20  # of rows; below that, another thread costs more than it gives
_ESCAPE = re.compile(rb"\\(?:u....|.)")


def stage(folder: Path, rows: Mapping[str, Sequence[Row]]) -> None:
    """Write one batch of rows. Any number of processes can do so at once."""
    for table, batch in rows.items():
        if batch:
            data = _csv(batch)
            mark = _BROKEN if data.count(b"\n") > len(batch) or b"\r" in data else ""
            with (folder / f"{table}-{os.getpid()}{mark}.csv").open("ab") as file:
                file.write(data)


def _csv(rows: Sequence[Row]) -> bytes:
    """A row in JSON is nearly one in CSV, and is written many times as fast as `csv` does it.

    The brackets go, and the escapes are undone. An empty field loses its quotes, since only then do
    both Kùzu and Ladybug read it as NULL. Neither replacement can match inside a string, where JSON
    escapes every line break and every quote.
    """
    lines = json.Encoder().encode_lines(rows)[1:-2].replace(b"]\n[", b"\n")
    return _ESCAPE.sub(_as_in_csv, lines.replace(b',""', b",")) + b"\n"


def _as_in_csv(escape: re.Match[bytes]) -> bytes:
    return json.decode(b'"%s"' % escape[0], type=str).encode().replace(b'"', b'""')


def load(staged: Path, target: Path, threads: int) -> None:
    size = sum(path.stat().st_size for path in staged.iterdir())
    with Graph(
        target, size, writable=True, threads=min(threads, 1 + size // _THREAD_BYTES)
    ) as graph:
        graph.run("BEGIN TRANSACTION")  # or each table would pay for a checkpoint of its own
        for table, columns in NODES.items():
            graph.run(f"CREATE NODE TABLE {table} ({_declare(columns)}, PRIMARY KEY (id))")
        for table, (end, columns) in RELATIONS.items():
            parts = filter(None, [f"FROM Symbol TO {end}", _declare(columns)])
            graph.run(f"CREATE REL TABLE {table} ({', '.join(parts)})")
        # Kùzu reads a path as a glob pattern, so it is given none but the files' plain names.
        home = Path.cwd()
        os.chdir(staged)
        try:
            for table in NODES | RELATIONS:
                if files := sorted(path.name for path in staged.glob(f"{table}-*.csv")):
                    parallel = not any(_BROKEN in name for name in files)
                    graph.run(f"COPY {table} FROM {files} ({_FORMAT}, {parallel=})")
        finally:
            os.chdir(home)
        graph.commit()


def _declare(columns: Mapping[str, str]) -> str:
    return ", ".join(f"{column} {kind}" for column, kind in columns.items())
