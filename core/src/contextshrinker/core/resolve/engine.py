"""One state of the workspace, ready to be asked about: one memo, and a catalogue a platform."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from contextshrinker.core.facts import FileFacts
from contextshrinker.core.language import Language
from contextshrinker.core.resolve.catalog import Catalog
from contextshrinker.core.resolve.memo import Memo
from contextshrinker.core.resolve.questions import BUILTINS, Supplements
from contextshrinker.core.resolve.resolver import Resolver
from contextshrinker.core.resolve.values import Unit


class Listing(NamedTuple):
    """What is known of a file without loading it."""

    language: str
    labels: Sequence[str]


class Engine:
    """It is given functions that load a file's facts, and those of a language's stub by module."""

    def __init__(
        self,
        languages: Mapping[str, Language],
        files: Mapping[str, Listing],
        load: Callable[[str], FileFacts],
        load_stub: Callable[[Language, str], FileFacts],
        supplements: Callable[[Language], Supplements],
    ) -> None:
        self.memo = Memo()
        self._languages = languages
        self._files = files
        self._load = load
        self._load_stub = load_stub
        self._supplements = supplements
        self._resolvers: dict[str, Resolver] = {}
        labels: defaultdict[str, dict[str, Sequence[str]]] = defaultdict(dict)
        for path, listing in files.items():
            labels[languages[listing.language].platform][path] = listing.labels
        self._catalogs = {
            platform: Catalog(self.memo, listed, self._load_unit)
            for platform, listed in labels.items()
        }

    def unit(self, path: str) -> Unit:
        return self._resolver(self._files[path].language).catalog.unit(path)

    def close(self) -> None:
        """Break the cycles among all that is known, which frees it sooner than the collector."""
        self.memo.answers.clear()
        for catalog in self._catalogs.values():
            catalog.clear()

    def _resolver(self, name: str) -> Resolver:
        if name not in self._resolvers:
            language = self._languages[name]
            catalog = self._catalogs[language.platform]
            stub = cache(partial(self._stub, language))
            rules = language.resolver or Resolver
            self._resolvers[name] = rules(self.memo, catalog, stub, self._supplements(language))
        return self._resolvers[name]

    def _load_unit(self, path: str) -> Unit:
        return Unit(self._load(path), self._resolver(self._files[path].language))

    def _stub(self, language: Language, module: str) -> Unit:
        resolver = self._resolver(language.name)
        library = None if module == BUILTINS else module
        unit = Unit(self._load_stub(language, module), resolver, is_builtin=True, library=library)
        resolver.catalog.add_stub(unit)
        return unit
