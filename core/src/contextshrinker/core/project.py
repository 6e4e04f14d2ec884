"""The library's entry point. Each question imports its own modules, and loads no others."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from attrs import evolve

from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.index.search_state import SearchState
from contextshrinker.core.index.second_pass import SecondPass
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.query import status
from contextshrinker.core.store.errors import DamagedIndexError
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.workspace.root import find_root

if TYPE_CHECKING:
    from contextshrinker.core.analysis.atlas import Atlas, Chunk, IndexedFile
    from contextshrinker.core.analysis.results import ArchitectureReport, Metrics, Review
    from contextshrinker.core.index.upkeep import Upkeep
    from contextshrinker.core.model import (
        CallChain,
        CallPaths,
        Direction,
        Edge,
        FileOutline,
        FolderMap,
        Impact,
        Route,
        Symbol,
        SymbolReport,
        SymbolSearch,
        Uses,
    )
    from contextshrinker.core.query.libraries import Libraries
    from contextshrinker.core.query.search import Searcher
    from contextshrinker.core.search.results import CodeSearch
    from contextshrinker.core.state import PathStatus, Progress, Status
    from contextshrinker.core.store.cypher import QueryResult

_WIND_DOWN_SECONDS = 10  # only a wait for the network takes longer, and that can be left


class Project:
    """One workspace and its index. Every question first catches up with the files on disk.

    Any number of threads and processes can use the same project at once. A `limit` bounds the
    work of a question whose answer will be cut anyway; without one, the answer is complete.
    """

    def __init__(
        self,
        workspace: str | Path | None = None,
        db: str | Path | None = None,
        *,
        reindex: bool = False,
        on_progress: Callable[[Progress], None] = lambda _: None,
    ) -> None:
        self.root = find_root(workspace)
        folder = IndexFolder(self.root, Path(db).expanduser().resolve() if db else None)
        self.db = folder.path
        self._indexer = Indexer(folder, reindex, on_progress)
        self._search = SearchState(folder)
        self._second_pass = SecondPass(self._indexer, self._search)
        self._upkeep: Upkeep | None = None
        parts = self._indexer, self._second_pass, self._search
        self._closers: list[Callable[[], None]] = [part.close for part in parts]
        # At exit, if not before.
        self._close = weakref.finalize(self, _close, self._closers, os.getpid())

    def index(self, *, quick: bool = False, language_servers: bool = True) -> Status:
        """Refresh the graph and keyword search and, unless `quick`, run the second pass too."""
        summary = self._indexer.ask(partial(status.checked_summary, self._indexer))
        if quick:
            return summary
        self._second_pass.run(language_servers=language_servers, background=False)
        return self.index_status()

    def watch(self, *, language_servers: bool = True) -> None:
        """Keep the index warm and run the second pass in the background, until `close`."""
        from contextshrinker.core.index.upkeep import Upkeep

        self._indexer.check_open()
        if self._upkeep:
            return
        second_pass, running = self._second_pass, threading.RLock()

        def run() -> bool:
            with running:
                return second_pass.run(language_servers=language_servers, background=True)

        def wind_down() -> None:
            """A thread that is inside Kùzu or ONNX Runtime as Python exits aborts the process."""
            if running.acquire(timeout=_WIND_DOWN_SECONDS):
                running.release()

        self._upkeep = Upkeep(self._indexer, run)
        self._closers += [self._upkeep.close, wind_down]

    def search_code(self, query: str, top_k: int | None = None, path: str = "") -> CodeSearch:
        """The pieces of code that best answer a question, and the calls between them."""
        return self._indexer.ask(lambda now: self._searcher().code(now, query, top_k, path))

    def search_codebase(self, query: str, limit: int = 20, path: str = "") -> SymbolSearch:
        """Declarations whose name or doc matches, or the handlers of a route."""
        return self._indexer.ask(lambda now: self._searcher().declarations(now, query, limit, path))

    def get_symbol(self, name: str | Sequence[str], *, limit: int | None = None) -> SymbolReport:
        """The source and the direct relations of each declaration that has one of some names."""
        from contextshrinker.core.query import details

        names = [name] if isinstance(name, str) else name
        return self._indexer.ask(
            lambda now: details.symbol_report(now, self._libraries(now), names, limit)
        )

    def get_uses(self, name: str) -> Uses:
        """Every line that holds a name, sorted by whether a change to it must touch the line."""
        from contextshrinker.core.query import uses

        return self._indexer.ask(lambda now: uses.uses(self._indexer, now, name))

    def get_call_chain(
        self,
        target_function: str,
        depth: int = 3,
        direction: Direction = "callers",
        *,
        limit: int | None = None,
    ) -> CallChain:
        """A tree of callers or callees for each namesake, at most five calls deep.

        Three words or more, in place of a name, give the chains of calls that best fit them.
        """
        from contextshrinker.core.query import calls
        from contextshrinker.core.query.descriptions import is_description

        def answer(now: Snapshot) -> CallChain:
            if is_description(now, target_function):
                from contextshrinker.core.query import flows

                hits = self._searcher().code(now, target_function, flows.MOST_HITS, "").results
                return flows.flow(now, target_function, hits)
            libraries = self._libraries(now)
            return calls.call_chain(now, libraries, target_function, depth, direction, limit)

        return self._indexer.ask(answer)

    def get_call_paths(self, start: str, end: str) -> CallPaths:
        """The shortest chains of calls between two functions."""
        from contextshrinker.core.query import paths

        return self._indexer.ask(lambda now: paths.call_paths(now, start, end))

    def get_file_structure(
        self, file_path: str | Path = ".", *, limit: int | None = None
    ) -> FileOutline | FolderMap:
        """A file's outline, or a folder's most used symbols."""
        from contextshrinker.core.query import structure

        return self._indexer.ask(
            lambda now: structure.structure(now, self._libraries(now), str(file_path), limit)
        )

    def get_impact(
        self,
        symbols: Sequence[str] = (),
        diff: str | None = None,
        depth: int = 3,
        *,
        limit: int | None = None,
    ) -> Impact:
        """What a change to some symbols, or since a commit, can break. By default, since HEAD."""
        from contextshrinker.core.query.impact import asked_changes, impact

        names = [symbols] if isinstance(symbols, str) else symbols

        def answer(now: Snapshot) -> Impact:
            changes = asked_changes(now, names, diff, self._indexer.declared_names)
            return impact(now, names, changes, depth, limit)

        return self._indexer.ask(answer)

    def get_review(
        self, symbols: Sequence[str] = (), diff: str | None = None, depth: int = 3
    ) -> Review:
        """The impact of a change, with the cycles, dead code and violations that it brings."""
        from contextshrinker.core.analysis.review import review
        from contextshrinker.core.query.impact import asked_changes

        def answer(now: Snapshot) -> Review:
            changes = asked_changes(now, symbols, diff, self._indexer.declared_names)
            return review(now, symbols, changes, depth)

        return self._indexer.ask(answer)

    def get_architecture_report(self, thresholds: Metrics | None = None) -> ArchitectureReport:
        """Metrics, cycles, dead code and other findings about the production code."""
        from contextshrinker.core.analysis.report import architecture_report
        from contextshrinker.core.query import lookup

        def report(now: Snapshot) -> ArchitectureReport:
            found, note = architecture_report(now, thresholds), lookup.outside_graph(now)
            return evolve(found, notes=(note, *found.notes)) if note else found

        return self._indexer.ask(report)

    def query_graph(self, cypher: str, *, limit: int | None = None) -> QueryResult:
        """The rows of a Cypher query that only reads the graph, within limits of time and size."""
        from contextshrinker.core.query.cypher import run_cypher

        return self._indexer.ask(lambda now: run_cypher(now, cypher, limit))

    def atlas(self) -> Atlas:
        """The whole graph, packed for drawing."""
        from contextshrinker.core.analysis.atlas import atlas

        return self._indexer.ask(atlas)

    def revision(self) -> str:
        """A text that changes when what is indexed does, which is first brought up to date."""
        return self._indexer.ask(lambda now: now.revision)

    def files(self) -> list[IndexedFile]:
        """Every file in the graph or in search."""
        from contextshrinker.core.analysis.atlas import indexed_files

        return self._indexer.ask(indexed_files)

    def chunks(self, path: str | Path) -> list[Chunk]:
        """The pieces into which search cuts a file."""
        from contextshrinker.core.analysis.atlas import chunks

        return self._indexer.ask(lambda now: chunks(now, self._search.index(now), str(path)))

    def index_status(self) -> Status:
        """Counts, freshness, and what was skipped or failed. It never waits."""
        found = status.status(self._indexer)
        notes = dict(found.second_pass)
        if snapshot := self._indexer.published():
            with suppress(DamagedIndexError):
                notes["embeddings"] = self._embeddings(snapshot)
        return evolve(
            found,
            progress=self.progress,
            second_pass=notes,
            problems=(*found.problems, *(self._upkeep.problems if self._upkeep else ())),
        )

    def path_status(self, path: str | Path) -> PathStatus:
        """Whether a file or a folder is indexed, and why."""
        return status.path_status(self._indexer, str(path))

    def routes(self, text: str = "") -> list[Route]:
        """The HTTP routes: all, those that answer or lie under a URL, or those that hold a text."""
        from contextshrinker.core.query.routes import routes_for

        return self._indexer.ask(lambda now: routes_for(now, text))

    def symbols(self) -> list[Symbol]:
        """Every declaration."""
        from contextshrinker.core.query import edges

        return [symbol for symbol in self._indexer.ask(edges.all_symbols) if symbol.line]

    def edges(self) -> list[Edge]:
        """Every proven edge."""
        from contextshrinker.core.query import edges

        return self._indexer.ask(lambda now: list(edges.all_edges(now)))

    @property
    def progress(self) -> Progress | None:
        """What this process is indexing, if anything."""
        return self._indexer.progress or self._second_pass.progress

    def close(self) -> None:
        """Stop the workers, the watcher and the language servers."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _searcher(self) -> Searcher:
        from contextshrinker.core.query.search import Searcher

        return Searcher(self.root, self._search)

    def _libraries(self, snapshot: Snapshot) -> Libraries:
        from contextshrinker.core.query.libraries import Libraries

        return Libraries(self._indexer, snapshot)

    def _embeddings(self, snapshot: Snapshot) -> str:
        return str(self._search.semantics().status(self._search.index(snapshot)))


def _close(closers: list[Callable[[], None]], process_id: int) -> None:
    if os.getpid() == process_id:  # a fork must leave its parent's workers and servers running
        for close in closers:
            close()
