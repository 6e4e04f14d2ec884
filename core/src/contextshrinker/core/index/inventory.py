"""The installed dependencies of each language, found again only when they may have changed."""

import threading
from typing import NamedTuple

from contextshrinker.core.dependencies import Dependencies, Workspace
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.language import Language
from contextshrinker.core.registry import describe, installed
from contextshrinker.core.store.blobs import key_of
from contextshrinker.core.workspace.stamps import outdated

_NAMED = 5  # of the missing packages, and of the problems


class Installed(NamedTuple):
    found: tuple[Dependencies, ...]
    stamps: dict[str, int]
    problems: tuple[str, ...] = ()

    @property
    def fingerprint(self) -> str:
        """Empty if nothing is installed."""
        packages = [
            f"{each.project} {package.name} {package.version}".encode(errors="replace")
            for each in self.found
            for package in each.packages
        ]
        return key_of(*packages).hex() if packages else ""

    def __str__(self) -> str:
        return "; ".join([*map(_described, self.found), *self.problems[:_NAMED]])


class Inventory:
    def __init__(self) -> None:
        self._known: dict[str, tuple[bytes, Installed]] = {}
        self._lock = threading.Lock()

    def of(self, snapshot: Snapshot, language: str) -> Installed:
        with self._lock:
            paths = key_of("\0".join(snapshot.entries).encode(errors="replace"))
            key, known = self._known.get(language, (b"", None))
            if known is None or key != paths or outdated(snapshot.folder.root, known.stamps):
                known = _find(snapshot, language)
                self._known[language] = paths, known
            return known


def _find(snapshot: Snapshot, language: str) -> Installed:
    workspace = Workspace(snapshot.folder.root, list(snapshot.entries))
    try:
        for finder in _finders(snapshot, language):
            hook = installed().hook("find_dependencies", finder)
            if (found := hook(language=finder, workspace=workspace)) is not None:
                return Installed(tuple(found), workspace.stamps, tuple(workspace.problems))
        return Installed((), workspace.stamps)
    except Exception as error:  # a broken environment costs only what it would have added
        return Installed((), workspace.stamps, (f"cannot be read: {describe(error)}"[:300],))


def _finders(snapshot: Snapshot, name: str) -> list[Language]:
    """A language, and the absent ones whose packages it shares, as Kotlin does Java's."""
    own = installed().languages[name]
    present = {entry.language for entry in snapshot.entries.values() if entry.is_source}
    others = (
        language for language in installed().languages.values() if language.name not in present
    )
    return [own, *(language for language in others if language.platform == own.platform)]


def _described(each: Dependencies) -> str:
    text = f"{len(each.packages):,} in {each.place}" if each.packages else f"none in {each.place}"
    if not each.missing:
        return text
    more = f" and {len(each.missing) - _NAMED} more" if len(each.missing) > _NAMED else ""
    return f"{text}, missing {', '.join(each.missing[:_NAMED])}{more}"
