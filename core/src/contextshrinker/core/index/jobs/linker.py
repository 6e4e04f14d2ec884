"""Joins the engine to the installed plugins, and gives all that one file links to."""

import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial

from contextshrinker.core.extract.pipeline import MAX_FRAMES, extract_source
from contextshrinker.core.facts import FileFacts
from contextshrinker.core.language import Language
from contextshrinker.core.links import FileLinks
from contextshrinker.core.registry import Registry
from contextshrinker.core.resolve import lookups
from contextshrinker.core.resolve.engine import Engine, Listing
from contextshrinker.core.resolve.linker import FileLinker
from contextshrinker.core.resolve.memo import TooComplexError
from contextshrinker.core.resolve.questions import BUILTINS, Supplements
from contextshrinker.core.text import decode


class Linker:
    """Links files against one state of the workspace."""

    def __init__(
        self, registry: Registry, files: Mapping[str, Listing], load: Callable[[str], FileFacts]
    ) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_FRAMES))
        self._registry = registry
        stubs = partial(_stub, registry)
        self._engine = Engine(registry.languages, files, load, stubs, lambda _: Supplements())

    def link(self, path: str) -> FileLinks:
        unit = self._engine.unit(path)
        file = FileLinker(unit, unit.file.uses)
        links = file.links()
        with suppress(TooComplexError):
            hook = self._registry.hook(
                "resolve_edges", self._registry.languages[unit.file.language]
            )
            links += hook(file=unit.file, resolver=unit.resolver) or ()
        distinct = {(link.kind, link.source, link.target, link.evidence): link for link in links}
        return FileLinks(
            list(distinct.values()),
            file.unresolved,
            sorted(file.namings),
            file.routes,
            lookups.pack(self._engine.memo.take_lookups()),
            file.needs(),
        )


@cache
def _stub(registry: Registry, language: Language, module: str) -> FileFacts:
    key = f"<{language.name} {module}>"
    stub = language.builtins if module == BUILTINS else None
    if stub is None:
        return FileFacts(key, language.name, key)
    facts = extract_source(registry, language, stub.stem, decode(stub.read_bytes()))
    facts.path = facts.module = key
    return facts
