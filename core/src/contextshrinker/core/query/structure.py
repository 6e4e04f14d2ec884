"""The outline of a file, and the map of a folder."""

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import FileOutline, FileSummary, FolderMap, RankedSymbol
from contextshrinker.core.query.libraries import Libraries
from contextshrinker.core.query.lookup import clean, matching_files
from contextshrinker.core.query.overview import overview
from contextshrinker.core.query.symbols import columns, symbols_in, to_symbol
from contextshrinker.core.registry import installed
from contextshrinker.core.workspace.root import relative_path
from contextshrinker.core.workspace.scan import explain

_SUGGESTIONS = 8
_MOST_USED = f"""
MATCH (s:Symbol) WHERE s.file STARTS WITH $prefix AND s.line > 0
    AND NOT s.kind IN ['field', 'constructor'] AND NOT s.is_generated
    AND (NOT s.is_test OR $only_tests)
OPTIONAL MATCH (s)<-[:CALLS|REFERENCES|EXTENDS|IMPLEMENTS]-(user:Symbol)
WHERE user.file <> s.file AND (NOT user.is_test OR $only_tests)
WITH s.id AS id, s.is_private AS private, s.end_line - s.line AS size,
    count(DISTINCT user.file) AS users
ORDER BY users DESC, private, size DESC, id LIMIT $limit
MATCH (s:Symbol {{id: id}}) RETURN users, private, size, {columns("s")}
"""


def structure(
    snapshot: Snapshot, libraries: Libraries, path: str, limit: int | None
) -> FileOutline | FolderMap:
    root = snapshot.folder.root
    path = relative_path(root, clean(path or ".", "path"))
    prefix = path and f"{path}/"
    if path in snapshot.entries:
        return _outline(snapshot, path)
    if not path or any(each.startswith(prefix) for each in snapshot.entries):
        return _map(snapshot, path, limit)
    verdict = explain(root, installed(), path)
    if not (root / path).exists():
        if len(ending := matching_files(snapshot, path)) == 1:
            return _outline(snapshot, ending[0])
        if not ending and (outline := libraries.outline(path)):
            return outline
        similar = ending or matching_files(snapshot, path.rpartition("/")[2])
        advice = "".join(f"\n  {each}" for each in similar[:_SUGGESTIONS])
        advice = f"Nearest:{advice}" if advice else "Ask for `.` to see the workspace."
        raise ContextShrinkerError(f"{path} does not exist in {root}. {advice}")
    reason = "it holds no file that we read" if verdict.included else verdict.reason
    raise ContextShrinkerError(f"{path} is not indexed: {reason}.")


def _outline(snapshot: Snapshot, path: str) -> FileOutline:
    entry = snapshot.entries[path]
    if entry.skipped:
        raise ContextShrinkerError(f"{path} is not indexed: {entry.skipped}.")
    if not entry.is_source:
        note = "No installed plugin outlines this kind of file. It is searched as text."
        return FileOutline(path, entry.lines, (), note)
    note = "It has syntax errors, so some may be missing." if entry.has_syntax_errors else ""
    return FileOutline(path, entry.lines, tuple(symbols_in(snapshot, path)), note)


def _map(snapshot: Snapshot, folder: str, limit: int | None) -> FolderMap:
    prefix = folder and f"{folder}/"
    inside = {p: e for p, e in snapshot.entries.items() if p.startswith(prefix) and not e.skipped}
    only_tests = all(entry.is_test for entry in inside.values() if entry.is_source)
    rows = snapshot.graph().run(
        _MOST_USED, prefix=prefix, only_tests=only_tests, limit=limit or 1 << 30
    )
    rows.sort(key=lambda row: (-row[0], row[1], -row[2], row[3]))
    return FolderMap(
        folder or ".",
        tuple(FileSummary(path, entry.lines, entry.is_test) for path, entry in inside.items()),
        tuple(RankedSymbol(to_symbol(row[3:]), row[0]) for row in rows),
        None if folder else overview(snapshot),
    )
