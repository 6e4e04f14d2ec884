"""The versions of all that makes an index, so that a change to any of it rebuilds unasked."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from contextshrinker.core.registry import Registry
from contextshrinker.core.search.format import FORMAT
from contextshrinker.core.store.blobs import key_of

_CORE = Path(__file__).parents[1]
_PARTS = """
    facts.py links.py ports.py text.py roles.py language.py extract resolve store index/jobs
    frameworks search/secrets.py search/secret_values.py
"""


@cache
def recipe(registry: Registry) -> dict[str, str]:
    """A fingerprint for each language, and under the empty name one for plain text."""
    core = f"{FORMAT} {_fingerprint(*(_CORE / part for part in _PARTS.split()))}"
    return {"": core} | {
        name: f"{core} {registry.release(language)} {_fingerprint(*registry.sources(language))}"
        for name, language in registry.languages.items()
    }


def content_key(recipe: Mapping[str, str], language: str, path: str, data: bytes) -> bytes:
    return key_of(recipe[language].encode(), path.encode(), data)


@cache
def _fingerprint(*paths: Path) -> str:
    """Code that is being worked on changes while its version does not."""
    files = []
    for path in paths:
        files += [str(path)] if path.is_file() else []
        for folder, folders, names in os.walk(path):
            folders[:] = set(folders) - {"__pycache__"}
            files += [os.path.join(folder, name) for name in names if not name.startswith(".")]
    stamps = [(stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, sorted(files))]
    return key_of(repr(stamps).encode()).hex()
