"""Tells when files change, so that the index is warm before it is asked.

No answer depends on this: every question scans for itself.
"""

from __future__ import annotations

import logging
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from contextshrinker.core.workspace.folders import PROJECT_DIR
from contextshrinker.core.workspace.scan import Scan

logger = logging.getLogger(__name__)

_MAX_WATCHES = 16  # each takes threads and, on Linux, one of a user's 128 inotify instances
_MAX_DELAYS = 20  # a file that is written all the time must not put off the call for ever
_SMALL = ("__pycache__", "LC_MESSAGES")  # ignored, but cheaper to watch than to go around
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]


class Watcher(events.FileSystemEventHandler):
    """Calls `on_change` on its own thread, once changes have stopped for `delay` seconds."""

    def __init__(self, root: Path, on_change: Callable[[], None], delay: float = 0.1) -> None:
        self.problem: str | None = None
        self._root, self._on_change, self._delay = root, on_change, delay
        self._scan = Scan("")
        self._watches: dict[tuple[str, bool], ObservedWatch] = {}
        self._lock = threading.Lock()
        self._touched, self._closed = threading.Event(), threading.Event()
        self._observer = Observer()
        self._observer.start()
        self._thread = threading.Thread(target=self._debounce, name="watcher", daemon=True)
        self._thread.start()

    def follow(self, scan: Scan) -> None:
        """Watch the folders that a scan kept."""
        with self._lock:
            old, self._scan = self._scan, scan
            same = old.folders.keys() == scan.folders.keys() and old.ignored == scan.ignored
            if same or self.problem or self._closed.is_set():
                return
            wanted = _plan(scan)
            for key in self._watches.keys() - wanted:
                self._observer.unschedule(self._watches.pop(key))
            for folder, recursive in wanted - self._watches.keys():
                try:
                    self._watches[folder, recursive] = self._observer.schedule(
                        self, str(self._root / folder), recursive=recursive, event_filter=_CHANGES
                    )
                except FileNotFoundError:
                    continue  # the next scan will not list it
                except OSError as error:
                    self.problem = f"Cannot watch files ({error}). Questions still find changes."
                    logger.warning(self.problem)
                    return

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            self._touched.set()
            self._observer.stop()
        self._observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if isinstance(event, events.FileModifiedEvent):
            path = Path(str(event.src_path))
            known = path.relative_to(self._root).as_posix() in self._scan.files
            if not known and str(path) not in self._scan.rule_files:
                return  # a log, say
        if any(self._matters(Path(str(end))) for end in (event.src_path, event.dest_path) if end):
            self._touched.set()

    def _matters(self, path: Path) -> bool:
        """Outside Linux one watch covers everything, ignored folders too."""
        folder = path.relative_to(self._root).as_posix().rpartition("/")[0]
        return folder in self._scan.folders or str(path) in self._scan.rule_files

    def _debounce(self) -> None:
        while self._touched.wait():
            for _ in range(_MAX_DELAYS):
                self._touched.clear()
                if self._closed.wait(self._delay):
                    return
                if not self._touched.is_set():
                    break
            try:
                self._on_change()
            except Exception as error:
                logger.warning("Cannot refresh the index: %s", error)


def _plan(scan: Scan) -> set[tuple[str, bool]]:
    """The watches that cover the most files. A recursive one never holds an ignored folder."""
    if sys.platform != "linux":
        # There a recursive watch costs nothing, and on Windows one on a subfolder would keep the
        # folders above it from being renamed.
        return {("", True)}
    avoided = [each for each in scan.ignored if not each.endswith(_SMALL)]
    avoided += [f"{each}/.git" if each else ".git" for each in scan.checkouts]
    flat = {parent for path in [PROJECT_DIR, *avoided] for parent in _parents(path)}
    covered: Counter[str] = Counter({"": len(scan.files) + 1})
    for path in scan.files:
        trees = [each for each in _parents(path) if each not in flat]
        covered[trees[-1] if trees else path.rpartition("/")[0]] += 1
    return {(folder, folder not in flat) for folder, _ in covered.most_common(_MAX_WATCHES)}


def _parents(path: str) -> Iterator[str]:
    while path:
        path = path.rpartition("/")[0]
        yield path
