"""What workers do. Each job takes a batch of files, and leaves its bulky results in the cache."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from contextshrinker.core.index.jobs.linking import Affected, Join, Link, Outcome
from contextshrinker.core.index.jobs.reading import Digest, Extract, declared_names
from contextshrinker.core.index.jobs.writing import Load, Patch, Stage
from contextshrinker.core.registry import installed
from contextshrinker.core.workspace.stamps import outdated

__all__ = [
    "Affected",
    "Digest",
    "Extract",
    "Join",
    "Link",
    "Load",
    "Outcome",
    "Patch",
    "Stage",
    "Touched",
    "declared_names",
    "prepare",
    "warm_up",
]


def prepare() -> None:
    """Load what every refresh needs while the parent is still looking for files."""
    import contextshrinker.core.index.jobs.linker
    import contextshrinker.core.search.digest  # noqa: F401

    installed()


def warm_up(_: Sequence[object]) -> None:
    """Load Kùzu ahead of the first write."""
    from contextshrinker.core.store.graph import preload

    preload()


class Touched(Struct):
    """Tell which of some files have a new stamp."""

    root: Path
    stamps: dict[str, int]

    def __call__(self, _: Sequence[object]) -> list[str]:
        return outdated(self.root, self.stamps)
