"""The state of the index. It never waits for a writer, and never builds anything."""

from collections import Counter

from attrs import evolve

from contextshrinker.core.errors import UnreadableFileError
from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.query import coverage
from contextshrinker.core.registry import installed
from contextshrinker.core.state import PathStatus, Status
from contextshrinker.core.store.errors import DamagedIndexError
from contextshrinker.core.workspace.kinds import read_source
from contextshrinker.core.workspace.root import relative_path
from contextshrinker.core.workspace.scan import explain


def summary(indexer: Indexer, snapshot: Snapshot | None) -> Status:
    """What the manifest says, without opening the graph."""
    plugins = installed().plugins
    problems = [f"The plugin {p.name} cannot be loaded: {p.error}" for p in plugins if p.error]
    folder = indexer.folder
    status = Status(
        root=str(folder.root), db=str(folder.path), state="absent", problems=tuple(problems)
    )
    if snapshot is None:
        return status
    entries = snapshot.entries.items()
    languages = dict(Counter(e.language for _, e in entries if e.is_source).most_common())
    texts = (path for path, entry in entries if not entry.language and not entry.skipped)
    return evolve(
        status,
        state="fresh",
        languages=languages,
        text_files=dict(
            Counter(
                path[path.rfind(".") :].lower() for path in texts if "." in path.rpartition("/")[2]
            ).most_common()
        ),
        index_bytes=folder.size(),
        skipped=coverage.skipped(snapshot),
        problems=(*problems, *(f"Not read: {each}" for each in coverage.checkout_gaps(snapshot))),
        unlinked={path: entry.unlinked for path, entry in entries if entry.unlinked},
        syntax_errors=tuple(path for path, entry in entries if entry.has_syntax_errors),
        second_pass={
            name: "has not run" for name in languages if snapshot.manifest.has_server[name]
        }
        | snapshot.manifest.notes,
    )


def checked_summary(indexer: Indexer, snapshot: Snapshot) -> Status:
    snapshot.folder.verified(snapshot.manifest.graph)
    return evolve(summary(indexer, snapshot), symbols=None, edges=None, unresolved=None)


def status(indexer: Indexer) -> Status:
    snapshot = indexer.published()
    found = summary(indexer, snapshot)
    if snapshot:
        try:
            found = _counted(found, snapshot)
        except DamagedIndexError as error:
            if indexer.folder.generation() != snapshot.generation:
                return status(indexer)
            problem = f"{error} The next question rebuilds it."
            found = evolve(summary(indexer, None), problems=(*found.problems, problem))
        else:
            scan = indexer.scan(snapshot)
            changed = indexer.changed(snapshot, scan) | (
                snapshot.entries.keys() - scan.files.keys()
            )
            # A file that was skipped unread has no contents to compare.
            changed -= {
                path
                for path, entry in snapshot.entries.items()
                if not entry.content and path in scan.files and _is_still_unreadable(snapshot, path)
            }
            inventory = {
                name: str(indexer.inventory.of(snapshot, name)) for name in found.languages
            }
            found = evolve(
                found,
                state="outdated" if changed else "fresh",
                changed_files=len(changed),
                dependencies={name: text for name, text in inventory.items() if text},
            )
    else:
        indexer.scan(None)  # malformed settings or an unreadable root are worth an error here too
    if progress := indexer.progress:
        return evolve(found, state="indexing", progress=progress)
    return found


def _is_still_unreadable(snapshot: Snapshot, path: str) -> bool:
    try:
        read_source(snapshot.folder.root, path)
    except UnreadableFileError as error:
        return str(error) == snapshot.entries[path].skipped
    return False


def _counted(found: Status, snapshot: Snapshot) -> Status:
    def count(pattern: str) -> int:
        return int(snapshot.graph().run(f"MATCH {pattern} RETURN count(*)")[0][0])

    return evolve(
        found,
        symbols=count("(s:Symbol) WHERE s.line > 0"),
        edges={kind.value: count(f"()-[:{kind.name}]->()") for kind in EdgeKind},
        unresolved=count("()-[:UNRESOLVED {role: 'call'}]->()"),
    )


def path_status(indexer: Indexer, path: str) -> PathStatus:
    path = relative_path(indexer.folder.root, path)
    verdict = explain(indexer.folder.root, installed(), path)
    snapshot = indexer.published()
    entry = snapshot.entries.get(path) if snapshot else None
    if verdict.included and snapshot and entry:
        if entry.skipped and (not entry.content or snapshot.unchanged(path) is not None):
            return PathStatus(path, False, entry.skipped)
        if entry.unlinked:
            return PathStatus(path, True, f"{verdict.reason}, but not linked: {entry.unlinked}")
    return PathStatus(path or ".", verdict.included, verdict.reason)
