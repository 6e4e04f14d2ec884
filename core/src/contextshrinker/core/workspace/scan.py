"""Lists a project's files, and later finds what changed without walking it again."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from contextshrinker.core.errors import ContextShrinkerError, UnreadableFileError
from contextshrinker.core.text import decode
from contextshrinker.core.workspace import git, kinds
from contextshrinker.core.workspace.filter import (
    IGNORE_FILES,
    SIGNS,
    Checkout,
    Filter,
    Scope,
    ask_git,
)
from contextshrinker.core.workspace.folders import PROJECT_DIR
from contextshrinker.core.workspace.settings import CONFIG
from contextshrinker.core.workspace.stamps import ABSENT, UNSETTLED, outdated, stamp

if TYPE_CHECKING:
    from contextshrinker.core.registry import Registry

_OURS_OR_GITS = (".git", PROJECT_DIR)
LINK, SECRET = "a link, and links are not followed", "may hold secrets"
_JUNCTION = 0xA0000003  # the reparse tag of Windows' other kind of link to a folder


class Scan(Struct):
    """The files to index, and all that must be looked at to know that the list still holds."""

    basis: str  # the root and the kinds of file that plugins read
    files: dict[str, int] = {}
    folders: dict[str, int] = {}
    skipped: dict[str, str] = {}  # what a user would expect to find, with the reason
    ignored: dict[str, str] = {}  # folders that a rule leaves out
    rule_files: dict[str, int] = {}
    git_indexes: dict[str, int] = {}
    checkouts: dict[str, Checkout] = {}
    signs: dict[str, list[str]] = {}

    @property
    def is_part_of_checkout(self) -> bool:
        """Whether the workspace is one folder of a larger repository."""
        return "" in self.checkouts and ".git" not in self.signs.get("", ())

    def changed_since(self, old: Scan | None) -> set[str]:
        """The files that are new, or whose contents may differ."""
        known = old.files if old else {}
        return {path for path, new in self.files.items() if new != (known.get(path) or ABSENT)}


class Verdict(NamedTuple):
    """Whether a path is indexed, and why."""

    included: bool
    reason: str


def scan(
    root: Path, registry: Registry, previous: Scan | None = None, touched: list[str] | None = None
) -> Scan:
    """The state of the project now. It is `previous` itself if nothing has been touched.

    `touched` lists its outdated files, if the caller has just looked.
    """
    languages = registry.languages.values()
    basis = ascii([str(root), *(each.extensions + each.manifests for each in languages)])
    try:
        current = (
            previous and previous.basis == basis and _rescan(root, registry, previous, touched)
        )
        return current or _Walk(root, registry, Scan(basis)).everything()
    except OSError as error:
        raise ContextShrinkerError(
            f"Cannot read the workspace {root}: {error.strerror}."
        ) from error


def explain(root: Path, registry: Registry, path: str) -> Verdict:
    """Follow one path down from the root, as a scan would."""
    walk = _Walk(root, registry, Scan(""))
    if not os.path.lexists(root / path):
        return Verdict(False, "does not exist")
    scope, here = Scope(), ""
    for name in filter(None, path.split("/")):
        if name in _OURS_OR_GITS:
            return Verdict(False, f"{name} is never indexed")
        inside, entries = walk.open(here, scope)
        folder, here = here, f"{here}/{name}" if here else name
        entry = next((each for each in entries if each.name == name), None)
        if entry is None:
            return Verdict(False, walk.scan.skipped.get(folder, "is spelt differently on disk"))
        scope = walk.filter.judge(here, entry.is_dir(follow_symlinks=False), inside)
        if reason := _refusal(entry, here):
            return Verdict(False, reason)
        if entry.is_dir() and not walk.filter.is_worth_entering(here, scope):
            return Verdict(False, str(scope.excluded or scope.ignored))
    if (root / path).is_dir():
        scope, _ = walk.open(path, scope)
        reason = scope.excluded or scope.ignored or walk.scan.skipped.get(path)
        return Verdict(not reason, reason or "no rule leaves it out")
    if reason := scope.excluded or scope.ignored:
        return Verdict(False, reason)
    if not walk.filter.wants(path):
        return Verdict(False, kinds.NOT_TEXT)
    try:
        data = kinds.read_source(root, path)
    except UnreadableFileError as error:
        return Verdict(False, str(error))
    language = registry.language_for(path, decode(data))
    return Verdict(True, f"read by the {language.name} plugin" if language else "searched as text")


def _rescan(root: Path, registry: Registry, old: Scan, touched: list[str] | None) -> Scan | None:
    """Look again at what was touched. None if the rules have changed, and all must be walked."""
    if outdated(root, old.rule_files):
        return None
    indexes = outdated(root, old.git_indexes)
    folders = outdated(root, old.folders)
    files = outdated(root, old.files) if touched is None else touched
    if not (indexes or folders or files):
        return old
    started = time.time_ns()
    new = Scan(old.basis, *(dict(getattr(old, name)) for name in Scan.__struct_fields__[1:]))
    new.git_indexes |= {path: stamp(path, started) for path in indexes}
    if indexes and any(ask_git(root / top) != known for top, known in old.checkouts.items()):
        return None
    if folders and not _Walk(root, registry, new).again(folders):
        return None
    for path in new.files.keys() & files:
        new.files[path] = stamp(f"{root}/{path}", started)
    return None if any(new.files.get(path) == ABSENT for path in files) else new


class _Walk:
    """Fills in a scan. Each thing is stamped before it is read, so that no change slips between."""

    def __init__(self, root: Path, registry: Registry, scan: Scan) -> None:
        self._started = time.time_ns()
        self._root = root
        self.scan = scan
        self.filter = Filter(root, registry, scan.checkouts)

    def everything(self) -> Scan:
        self._descend("", Scope())
        if "" in self.scan.skipped:
            raise ContextShrinkerError(f"The workspace {self._root} {self.scan.skipped['']}.")
        rule_files = [self._root / name for name in (CONFIG, *IGNORE_FILES)] + self.filter.sources
        for folder in self.scan.checkouts:
            top = git.checkout_around(self._root / folder) or self._root
            index = str(git.git_dir(top) / "index")
            self.scan.git_indexes[index] = stamp(index, self._started)
            rule_files += [git.common_dir(top) / "config", Path(os.path.expanduser("~/.gitconfig"))]
        self.scan.rule_files = {str(file): stamp(file, self._started) for file in rule_files}
        return self.scan

    def again(self, touched: list[str]) -> bool:
        """List some folders anew. False if rules have come or gone with them."""
        scan, signs, scopes = self.scan, dict(self.scan.signs), {"": Scope()}
        stale = set(touched)
        for entries in (scan.files, scan.skipped, scan.ignored):
            for path in [each for each in entries if each.rpartition("/")[0] in stale]:
                # A known folder that is still there is looked at only if it was touched itself.
                if path not in scan.folders or path in stale:
                    del entries[path]
        for folder in sorted(touched):
            if folder in scan.folders:
                self._descend(folder, self._scope_of(folder, scopes), stale)
        return scan.signs == signs and "" not in scan.skipped

    def _scope_of(self, folder: str, known: dict[str, Scope]) -> Scope:
        if folder not in known:
            parent = folder.rpartition("/")[0]
            outer = self._scope_of(parent, known)
            inside = self.filter.enter(parent, outer, self.scan.signs.get(parent, []))
            known[folder] = self.filter.judge(folder, True, inside)
        return known[folder]

    def open(self, folder: str, outer: Scope) -> tuple[Scope, list[os.DirEntry[str]]]:
        """The scope inside a folder, and its entries."""
        full = f"{self._root}/{folder}"
        self.scan.folders[folder] = stamp(full, self._started)
        self.scan.skipped.pop(folder, None)
        self.scan.signs.pop(folder, None)
        try:
            with os.scandir(full) as listing:
                entries = list(listing)
        except OSError as error:
            self.scan.skipped[folder] = f"cannot be read: {error.strerror}"
            entries = []
        if signs := sorted(SIGNS.intersection([entry.name for entry in entries])):
            self.scan.signs[folder] = signs
        return self.filter.enter(folder, outer, signs), entries

    def _descend(self, start: str, outer: Scope, stale: set[str] | None = None) -> None:
        """List a folder, and those below it that are not yet known."""
        scan, pending, seen = self.scan, [(start, outer)], set()
        while pending:
            folder, outer = pending.pop()
            inside, entries = self.open(folder, outer)
            scan.ignored.pop(folder, None)
            if not self.filter.is_worth_entering(folder, inside):
                scan.ignored[folder], entries = str(inside.excluded), []
            prefix = folder and f"{folder}/"
            for entry in entries:
                path = prefix + entry.name
                if (scope := self._visit(entry, path, inside)) is not None:
                    seen.add(path)
                    if path not in scan.folders:
                        pending.append((path, scope))
        if stale:
            self._forget([each for each in stale - seen if each and _parent(each) == start])

    def _visit(self, entry: os.DirEntry[str], path: str, inside: Scope) -> Scope | None:
        """Record one entry. A folder that is to be entered gives its scope."""
        is_folder = entry.is_dir(follow_symlinks=False)
        relevant = is_folder or self.filter.wants(path) or _leads_to_folder(entry)
        if not relevant or entry.name in _OURS_OR_GITS:
            return None
        scope = self.filter.judge(path, is_folder, inside)
        if is_folder and not self.filter.is_worth_entering(path, scope):
            self.scan.ignored[_printable(path)] = str(scope.excluded or scope.ignored)
        elif not is_folder and (scope.excluded or scope.ignored):
            pass
        elif reason := _refusal(entry, path):
            self.scan.skipped[_printable(path)] = reason
        elif is_folder:
            return scope
        else:
            found = stamp(entry.path, self._started)
            self.scan.files[path] = UNSETTLED if found == ABSENT else found
        return None

    def _forget(self, folders: list[str]) -> None:
        """Drop folders that have gone, with all that they held."""
        if not folders:
            return
        scan, below = self.scan, tuple(f"{each}/" for each in folders)
        for entries in (scan.files, scan.folders, scan.skipped, scan.ignored, scan.signs):
            for path in [each for each in entries if each.startswith(below)]:
                del entries[path]
        for folder in folders:
            scan.folders.pop(folder, None)
            scan.signs.pop(folder, None)


def _refusal(entry: os.DirEntry[str], path: str) -> str | None:
    """Why an entry is never read, whatever the rules say."""
    if entry.is_symlink() or (os.name == "nt" and _is_junction(entry)):
        return LINK
    if _printable(path) != path:
        return "its name is not UTF-8"
    if "::" in path:
        return "its name holds `::`, which ends the path in a symbol's ID"
    if entry.is_dir():
        return None
    if not entry.is_file():
        return "not a regular file"
    return SECRET if kinds.is_secret(path) else None


def _leads_to_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_symlink() and os.path.isdir(entry.path)


def _is_junction(entry: os.DirEntry[str]) -> bool:
    return getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _printable(path: str) -> str:
    return path if path.isascii() else path.encode(errors="replace").decode()
