"""What workers do. Each job takes a batch of files, and leaves its bulky results in the cache."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from contextshrinker.core.index.jobs.linking import Affected, Join, Link, Outcome
from contextshrinker.core.index.jobs.reading import Digest, Extract, declared_names
from contextshrinker.core.index.jobs.writing import BeginDraft, Load, Patch, SpareDraft, Stage
from contextshrinker.core.registry import installed
from contextshrinker.core.search.secrets import find_secrets
from contextshrinker.core.workspace.stamps import outdated

__all__ = [
    "Affected",
    "BeginDraft",
    "Digest",
    "Extract",
    "Join",
    "Link",
    "Load",
    "Outcome",
    "Patch",
    "SpareDraft",
    "Stage",
    "Touched",
    "WarmUp",
    "WarmUpReading",
    "declared_names",
    "import_jobs",
]


class WarmUp(Struct):
    """Load some languages' rules ahead of the jobs that need them, or with none, Kùzu."""

    languages: Collection[str] = ()

    def __call__(self, _: Sequence[object]) -> None:
        from contextshrinker.core.index.jobs.linker import load_rules
        from contextshrinker.core.store.engine import preload

        if not self.languages:
            preload()
        for name in self.languages:
            with suppress(Exception):  # it is reported of the files that it fails for
                load_rules(installed(), installed().languages[name])


class WarmUpReading(Struct):
    """Load the grammar of a file, and the frameworks whose queries are run on it."""

    path: str

    def __call__(self, _: Sequence[object]) -> None:
        from contextshrinker.core.extract.parsing import load_grammar

        if language := installed().language_for(self.path):
            with suppress(Exception):  # it is reported of the file
                load_grammar(language.grammar(self.path))
                installed().frameworks_for(language.name)


def import_jobs(_: Sequence[object]) -> None:
    """Load what reading and linking any file needs."""
    import contextshrinker.core.index.jobs.linker  # noqa: F401

    find_secrets("", 'password = name("Abcdefgh12345678")')  # which compiles its commonest patterns


class Touched(Struct):
    """Tell which of some files have a new stamp."""

    root: Path
    stamps: dict[str, int]

    def __call__(self, _: Sequence[object]) -> list[str]:
        return outdated(self.root, self.stamps)
