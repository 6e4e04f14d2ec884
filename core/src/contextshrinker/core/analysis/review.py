"""The findings that a change brings, told from those that were there before by the diff itself.

A dependency is new if its line is, and no removed line of that file had it. A function is newly
dead if it is new itself, or if a removed line used its name.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import networkx as nx

from contextshrinker.core.analysis.production import Production
from contextshrinker.core.analysis.report import architecture_report
from contextshrinker.core.analysis.results import Review
from contextshrinker.core.analysis.shape import load_time_imports
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Symbol
from contextshrinker.core.query.changes import Changes
from contextshrinker.core.query.impact import impact
from contextshrinker.core.query.symbols import word_of
from contextshrinker.core.text import whole_word


def review(snapshot: Snapshot, names: Sequence[str], changes: Changes, depth: int) -> Review:
    found = impact(snapshot, names, changes, depth, None)
    if not changes.hunks:
        return Review(found, (), (), ())
    diff, report = _Diff(changes), architecture_report(snapshot, None)
    return Review(
        found,
        tuple(dict.fromkeys(_new_cycles(Production(snapshot), diff))),
        tuple(each for each in report.dead_code if diff.leaves_unused(each)),
        tuple(each for each in report.violations if diff.adds(each.file, each.line, each.target)),
    )


class _Diff:
    def __init__(self, changes: Changes) -> None:
        self._hunks = changes.hunks
        self._removed = {
            path: "\n".join(line for hunk in hunks for line in hunk.removed)
            for path, hunks in changes.hunks.items()
        }

    def adds(self, file: str, line: int, target: str) -> bool:
        """Whether a line is a new use of a symbol or a file."""
        path, _, own = target.partition("::")
        name = own.partition("(")[0].rpartition(".")[2] or path.rpartition("/")[2].partition(".")[0]
        return self._is_added(file, line) and not whole_word(name).search(self._removed[file])

    def leaves_unused(self, function: Symbol) -> bool:
        name = whole_word(word_of(function))
        is_new = self._is_added(function.file, function.line)
        return is_new or any(map(name.search, self._removed.values()))

    def _is_added(self, file: str, line: int) -> bool:
        return any(0 <= line - hunk.start < hunk.added for hunk in self._hunks.get(file, ()))


def _new_cycles(code: Production, diff: _Diff) -> Iterator[tuple[str, ...]]:
    imports = load_time_imports(code)
    for file, target, line in imports.edges(data="line", default=0):
        if diff.adds(file, line, target):
            with suppress(nx.NetworkXNoPath):
                cycle = nx.shortest_path(imports, target, file)
                first = cycle.index(min(cycle))
                yield (*cycle[first:], *cycle[:first])
