"""Settles the sites whose value a server loses in functions that have no annotations.

    def client(): return Flask("shop").test_client()
    client().get("/")

Our own facts give the way to the callee, `flask.Flask().test_client().get`. If that leads to a
declaration in the installed package, the site is external.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct

from contextshrinker.core.dependencies import Dependencies
from contextshrinker.core.frameworks.code import Code
from contextshrinker.core.index.jobs.exports import Exports, Import
from contextshrinker.core.index.jobs.linking import Session
from contextshrinker.core.lsp.answers import Site
from contextshrinker.core.resolve.memo import TooComplexError
from contextshrinker.core.store.folder import IndexFolder


class TracedToLibraries(Struct):
    """Of some sites, gives those whose every origin is found in one set of packages."""

    folder: IndexFolder
    entries: bytes
    language: str
    dependencies: tuple[Dependencies, ...]

    def __call__(self, sites: Sequence[Site]) -> set[Site]:
        session, wanted = Session(self.entries), set(sites)
        origins: dict[Site, tuple[str, ...]] = {}
        with self.folder.blobs() as blobs:
            for path in sorted({site.path for site in sites}):
                origins.update(_origins(session.code(path, blobs), wanted))
        ways = {way for listed in origins.values() for way in listed}
        declared = {way for found in self.dependencies for way in self._declared(ways, found)}
        return {site for site, listed in origins.items() if listed and declared.issuperset(listed)}

    def _declared(self, origins: set[str], found: Dependencies) -> list[str]:
        owners = {module: package.name for package in found.packages for module in package.modules}
        imports = {}
        for origin in sorted(origins):
            module, *steps = origin.replace("()", "").split(".")
            if module in owners and steps:
                imports[origin] = Import(module, tuple(steps))
        if not imports or not found.has_modules_by_path:
            return []
        packages = found.with_requirements({owners[name.specifier] for name in imports.values()})
        modules = {name: path for package in packages for name, path in package.modules.items()}
        answers = Exports(self.language, modules, dict(found.manifests))(list(imports.values()))
        return [origin for origin, answer in zip(imports, answers, strict=True) if answer.found]


def _origins(code: Code, wanted: set[Site]) -> Iterator[tuple[Site, tuple[str, ...]]]:
    for use in code.unit.file.uses:
        if (site := Site(code.path, use.line, use.column)) in wanted:
            with suppress(TooComplexError, RecursionError):
                yield site, code.site(use).origins
