"""The second pass over the graph: asks language servers about the sites that are still unknown."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import closing
from typing import NamedTuple

from msgspec.msgpack import encode
from msgspec.structs import replace

from contextshrinker.core.dependencies import Dependencies
from contextshrinker.core.errors import WorkerLostError
from contextshrinker.core.facts import TYPE_KINDS, Role
from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.index.overlay import file_of, in_doubt, save_answers
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.index.workers import FILE_SECONDS, Workers
from contextshrinker.core.language import Language
from contextshrinker.core.links import LSP, EdgeKind, Link, Unresolved, edge_kind
from contextshrinker.core.lsp.answers import Answer, Definition, Failure, Site
from contextshrinker.core.lsp.pool import ServerPool
from contextshrinker.core.model import Progress
from contextshrinker.core.registry import installed
from contextshrinker.core.store.blobs import Blobs
from contextshrinker.core.store.manifest import Entry, Overlay
from contextshrinker.core.store.records import load_answers, load_facts, load_graph
from contextshrinker.core.store.schema import FileGraph, Settled, SymbolRow
from contextshrinker.core.workspace.settings import load_user_settings

_BUDGET_SECONDS = 110  # for one language in one pass; the next pass goes on from there

# Only a site whose name some declaration bears can lead to one. Overloads are left out for a
# server that guesses between them. Their IDs end in their parameters.
_DECLARED = """
MATCH (d:Symbol) WHERE d.language = $language AND d.line > 0
WITH d.file AS file, d.qualified_name AS qualified, d.name AS name,
    sum(CASE WHEN d.id ENDS WITH ')' THEN 1 ELSE 0 END) AS overloads
WHERE overloads <= 1 OR NOT $guesses RETURN DISTINCT name
"""


class _Server(NamedTuple):
    """What an answer depends on, beside the source."""

    release: str
    dependencies: str


class _Unasked(NamedTuple):
    """The names of a file's sites that have no answer, for as long as its entry is this one."""

    entry: Entry
    names: frozenset[str]


class Refiner:
    def __init__(
        self, indexer: Indexer, background: bool, report: Callable[[Progress], None]
    ) -> None:
        settings = load_user_settings().language_servers
        self._indexer = indexer
        self._report = report
        self._unasked: dict[str, _Unasked] = {}
        self._pool = ServerPool(
            indexer.folder.root,
            installed(),
            download=settings.download,
            commands=settings.commands,
            background=background,
            report=lambda line: report(Progress(line)),
        )

    def refine(self, snapshot: Snapshot, language: Language) -> tuple[str, bool]:
        """Ask and publish. Gives a line for `status`, and whether another pass would do more."""
        if not self._pool.serves(language):
            return "", False
        release = self._pool.release(language)
        dependencies = self._indexer.inventory.of(snapshot, language.name)
        server = _Server(release, dependencies.fingerprint)
        files = {p: e for p, e in snapshot.entries.items() if e.language == language.name}
        # A server knows a file by its name, so it cannot read a script or a notebook.
        named = {path: entry for path, entry in files.items() if installed().claim(path)}
        spec = installed().server_spec(language, snapshot.folder.root)
        guesses = bool(spec and spec.guesses_overloads)
        declared = snapshot.graph().stream(_DECLARED, language=language.name, guesses=guesses)
        sites = self._open_sites(snapshot, {name for (name,) in declared}, named, server)
        answers: list[Answer] = []
        failure = None
        if sites:
            keys = {path: entry.content for path, entry in files.items() if entry.has_facts}
            stop = self._indexer.closed
            for result in self._pool.definitions(
                language, keys, list(sites), _BUDGET_SECONDS, stop, dependencies.found
            ):
                if isinstance(result, Failure):
                    failure = result
                else:
                    answers.append(result)
                    self._report(Progress(f"Asking {release}", len(answers), len(sites)))
        if spec and spec.needs_annotations and dependencies.fingerprint:
            answers = self._traced(snapshot, language, dependencies.found, answers)
        if answers:
            self._indexer.current()  # an edit that was made meanwhile voids the answers it touches
            self._indexer.amend(
                lambda now: _overlays(snapshot, now, server, sites, answers, guesses)
            )
        if failure:
            return str(failure), False
        finished = sum(not answer.is_partial for answer in answers)
        if left := len(sites) - finished:
            note = f"{release} has {left} sites left; `contextshrinker index` goes on"
            return note, finished > 0
        return f"done ({release})", False

    def close(self) -> None:
        self._pool.close()

    def _traced(
        self,
        snapshot: Snapshot,
        language: Language,
        dependencies: tuple[Dependencies, ...],
        answers: list[Answer],
    ) -> list[Answer]:
        """The answers, of which the empty ones are settled where our own facts can do so."""
        lost = [answer.site for answer in answers if answer == Answer(answer.site)]
        if not lost:
            return answers
        from contextshrinker.core.index.jobs.tracing import TracedToLibraries

        entries = encode({p: entry for p, entry in snapshot.entries.items() if entry.has_facts})
        job = TracedToLibraries(snapshot.folder, entries, language.name, dependencies)
        try:
            with closing(Workers()) as workers:  # its own, so that no question waits for it
                traced = workers.run(job, lost, FILE_SECONDS)
        except WorkerLostError:  # a package that cannot be read costs only this step
            return answers
        return [Answer(old.site, external=True) if old.site in traced else old for old in answers]

    def _open_sites(
        self, snapshot: Snapshot, declared: Set[str], files: Mapping[str, Entry], server: _Server
    ) -> dict[Site, list[Unresolved]]:
        """What has not been asked since it could have changed: production code and calls first."""
        found: list[tuple[bool, bool, Site, Unresolved]] = []
        with snapshot.folder.blobs() as blobs:
            for path, entry in files.items():
                known = self._unasked.get(path)
                if not entry.graph or (
                    known and known.entry == entry and known.names.isdisjoint(declared)
                ):
                    continue
                asked = {each.site for each in _current_answers(blobs, entry, server)}
                unknown = filter(_is_worth_asking, load_graph(blobs, entry.graph).unresolved)
                unasked = [site for site in unknown if site not in asked]
                self._unasked[path] = _Unasked(entry, frozenset(each.name for each in unasked))
                for use in unasked:
                    if use.name in declared:
                        site = Site(path, use.line, use.column)
                        found.append((use.role is Role.READ, entry.is_test, site, use))
        self._unasked = {p: v for p, v in self._unasked.items() if p in snapshot.entries}
        sites = defaultdict(list)
        for *_, site, unresolved in sorted(found, key=lambda row: row[:2]):
            sites[site].append(unresolved)
        return sites


def _current_answers(blobs: Blobs, entry: Entry, server: _Server) -> list[Settled]:
    overlay = entry.overlay
    if overlay and (overlay.server, overlay.dependencies) == server:
        return load_answers(blobs, overlay.key)
    return []


def _overlays(
    asked: Snapshot,
    now: Snapshot,
    server: _Server,
    sites: Mapping[Site, list[Unresolved]],
    answers: Iterable[Answer],
    guesses: bool,
) -> dict[str, Entry]:
    """The entries that take new answers. A file is left out if it or what it needs has moved on."""
    by_file: defaultdict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        by_file[answer.site.path].append(answer)
    moved = {
        path
        for path, old in asked.entries.items()
        if (new := now.entries.get(path)) is None or new.content != old.content
    }
    settled = {}
    with now.folder.blobs() as blobs:
        places = _Places(blobs, now.entries, moved, guesses)
        doubtful = moved | in_doubt(blobs, asked.entries, now.entries)
        for path, replies in by_file.items():
            if path in doubtful or now.entries[path].graph != asked.entries[path].graph:
                continue
            named = {place.path for reply in replies for place in reply.definitions + reply.origins}
            if doubtful.isdisjoint(named):
                graph = load_graph(blobs, now.entries[path].graph)
                known = {e.site: e for e in _current_answers(blobs, now.entries[path], server)}
                known |= _outcomes(replies, sites, graph, places)
                settled[path] = sorted(known.values(), key=lambda e: (e.site.line, e.site.column))
        keys = save_answers(blobs, settled.values())
    entries = {}
    for (path, known_answers), key in zip(settled.items(), keys, strict=True):
        targets = {file_of(link.target) for answer in known_answers for link in answer.links}
        overlay = Overlay(key, server.release, tuple(sorted(targets)), server.dependencies)
        entries[path] = replace(now.entries[path], overlay=overlay)
    return entries


class _Places:
    """Finds the declaration that a server points at, unless it is local or only a guess."""

    def __init__(
        self, blobs: Blobs, entries: Mapping[str, Entry], moved: Set[str], guesses: bool
    ) -> None:
        self._guesses = guesses
        self._blobs = blobs
        self._entries = entries
        self._moved = moved
        self._files: dict[str, dict[tuple[int, str], SymbolRow]] = {}
        self._lambdas: dict[str, set[tuple[int, int]]] = {}

    def declared(self, places: Iterable[Definition], asked: str) -> list[SymbolRow]:
        rows = (self._find(place, asked) for place in places)
        return list({row.id: row for row in rows if row}.values())

    def is_lambda(self, place: Definition) -> bool:
        """Whether a function with no name starts there, so that no namesake can be meant."""
        if place.path not in self._lambdas:
            entry = self._entries.get(place.path)
            spans = load_facts(self._blobs, entry).lambdas if entry and entry.has_facts else {}
            self._lambdas[place.path] = {span[:2] for span in spans.values()}
        return (place.line, place.column) in self._lambdas[place.path]

    def _find(self, place: Definition, asked: str) -> SymbolRow | None:
        """Instead of a name, a server may point at an overload's, or at the lambda after it."""
        entry = self._entries.get(place.path)
        if not entry or not entry.graph or place.path in self._moved:
            return None
        if place.path not in self._files:
            symbols = load_graph(self._blobs, entry.graph).symbols
            overloads = Counter(each.qualified_name for each in symbols if each.id.endswith(")"))
            certain = [
                row
                for row in reversed(symbols)
                if overloads[row.qualified_name] <= 1 or not self._guesses
            ]
            headings = {
                (line, row.name): row for row in certain for line in range(row.start_line, row.line)
            }
            self._files[place.path] = headings | {(row.line, row.name): row for row in certain}
        rows = self._files[place.path]
        return rows.get((place.line, place.name)) or rows.get((place.line, asked))


def _outcomes(
    answers: list[Answer], sites: Mapping[Site, list[Unresolved]], graph: FileGraph, places: _Places
) -> dict[Unresolved, Settled]:
    """Of one file. If `t()` means nothing of ours, nor does `t` in `const { t } = ...`."""
    outcomes = {}
    aliases: set[Site] = set()
    for answer in answers:
        for site in sites[answer.site]:
            outcome = _settle(site, answer, graph, places)
            if outcome.links or not answer.is_partial:  # or else it is asked again
                outcomes[site] = outcome
            if outcome.external and not outcome.links:
                aliases.update(place.site for place in answer.definitions)
    for alias in aliases & {answer.site for answer in answers}:
        for site in outcomes.keys() & sites[alias]:
            outcomes[site] = replace(outcomes[site], external=True)
    return outcomes


def _settle(site: Unresolved, answer: Answer, graph: FileGraph, places: _Places) -> Settled:
    targets = places.declared(answer.definitions, site.name)
    if not targets:  # for `table["key"]()` a server points at the table, which is not the callee
        targets = [
            row for row in places.declared(answer.origins, site.name) if row.name == site.name
        ]
    links = tuple(
        Link(kind, site.source, row.id, (site.line,), LSP)
        for row in targets
        if (kind := _edge_kind(site, row, graph))
    )
    is_anonymous = not links and any(map(places.is_lambda, answer.definitions))
    return Settled(site, links, answer.external or is_anonymous)


def _edge_kind(site: Unresolved, target: SymbolRow, graph: FileGraph) -> EdgeKind | None:
    if site.role is not Role.BASE:
        return edge_kind(site.role, target.kind)
    if target.kind not in TYPE_KINDS or target.id == site.source:
        return None
    child = next(symbol for symbol in graph.symbols if symbol.id == site.source)
    return edge_kind(site.role, target.kind, child.kind)


def _is_worth_asking(site: Unresolved) -> bool:
    """A bare name that the first pass cannot find is one that no server finds either."""
    return site.role in (Role.CALL, Role.BASE) or (site.is_member and site.role is Role.READ)
