"""Joins the engine to the installed plugins, and gives all that one file links to."""

import sqlite3
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from contextshrinker.core.extract.pipeline import MAX_FRAMES
from contextshrinker.core.facts import FileFacts
from contextshrinker.core.frameworks.code import Code
from contextshrinker.core.frameworks.framework import Found
from contextshrinker.core.frameworks.handlers import InlineHandlers
from contextshrinker.core.frameworks.rulebook import Rulebook
from contextshrinker.core.frameworks.supplements import supplements_of
from contextshrinker.core.frameworks.wrappers import Wrappers
from contextshrinker.core.index.jobs.stubs import parse_stub
from contextshrinker.core.language import Language
from contextshrinker.core.links import Link, Needs, Route
from contextshrinker.core.ports import Endpoint, Port
from contextshrinker.core.registry import Registry, describe
from contextshrinker.core.resolve import lookups
from contextshrinker.core.resolve.assigned import assigned_functions
from contextshrinker.core.resolve.engine import Engine, Listing
from contextshrinker.core.resolve.frame import Frame
from contextshrinker.core.resolve.linker import FileLinker
from contextshrinker.core.resolve.memo import TooComplexError
from contextshrinker.core.resolve.questions import BUILTINS, Supplements
from contextshrinker.core.resolve.values import Unit
from contextshrinker.core.store.errors import DamagedIndexError
from contextshrinker.core.store.schema import FileGraph, symbol_rows


class Linked(NamedTuple):
    graph: FileGraph
    needs: Needs
    lookups: bytes = b""  # what all this depends on, for `resolve.affected_by`
    ports: tuple[Port, ...] = ()
    failure: str = ""
    shared_lookups: tuple[bytes, ...] = ()  # more of them, which many files may have in common


class Linker:
    """Links files against one state of the workspace."""

    def __init__(
        self,
        registry: Registry,
        files: Mapping[str, Listing],
        load: Callable[[str], FileFacts],
        load_stub: Callable[[Language, Path], FileFacts] | None = None,
    ) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_FRAMES))
        self._registry = registry
        self._load_stub = load_stub or partial(parse_stub, registry)
        supplements = partial(_supplements, registry)
        self._engine = Engine(registry.languages, files, load, self._stub, supplements)

    def close(self) -> None:
        self._engine.close()

    def link(self, path: str, lines: int) -> Linked:
        unit = self._engine.unit(path)
        with unit.being_linked():
            return self._link(unit, lines)

    def code(self, path: str) -> Code:
        """A file as frameworks read it."""
        unit = self._engine.unit(path)
        language = self._registry.languages[unit.file.language]
        return Code(Frame(unit), _rulebook(self._registry, language))

    def _link(self, unit: Unit, lines: int) -> Linked:
        """Frameworks go first, as the lambdas that they name become the sources of edges."""
        frame, handlers = Frame(unit), InlineHandlers(unit.file)
        failures = list(self._registry.frameworks_for(unit.file.language).errors)
        found = handlers.resolve([*self._from_plugins(frame, failures), *assigned_functions(frame)])
        file = FileLinker(frame, handlers.uses())
        links = file.links() + [item for item in found if isinstance(item, Link)]
        ports = [item for item in found if not isinstance(item, Link)]
        ports += [_endpoint(unit.path, route) for route in file.routes]

        facts = replace(unit.file, declarations=unit.file.declarations + handlers.declarations)
        graph = FileGraph(symbol_rows(facts, lines), links, file.unresolved, sorted(file.namings))
        own, shared = self._engine.memo.take_lookups()
        distinct, failure = tuple(dict.fromkeys(ports)), "; ".join(failures)
        return Linked(graph, file.needs(), lookups.pack(own), distinct, failure, tuple(shared))

    def _stub(self, language: Language, module: str) -> FileFacts:
        key = f"<{language.name} {module}>"
        libraries = _supplements(self._registry, language).libraries
        stub = language.builtins if module == BUILTINS else libraries[module]
        if stub is None:
            return FileFacts(key, language.name, key)
        return replace(self._load_stub(language, stub), path=key, module=key)

    def _from_plugins(self, frame: Frame, failures: list[str]) -> Iterator[Link | Port]:
        """A framework that fails costs only what it would have added."""
        language = self._registry.languages[frame.unit.file.language]
        code = Code(frame, _rulebook(self._registry, language))
        given = {"file": code.unit.file, "resolver": code.resolver, "code": code}
        with suppress(TooComplexError):
            yield from self._registry.hook("resolve_edges", language)(**given) or ()
        finders: list[tuple[str, Callable[[], Found | None]]] = [
            (name, partial(hook, **given))
            for name, hook, framework in self._registry.frameworks_for(language.name).hooks
            if framework is None or framework in code.due
        ]
        finders.append(("a wrapper", partial(_wrappers(self._registry, language).found, code)))
        for name, find in finders:
            try:
                found = list(find() or ())
            except (DamagedIndexError, sqlite3.Error):
                raise
            except Exception as error:
                failures.append(f"the rules for {name} failed with {describe(error)}"[:300])
                continue
            for item in found:
                is_unsigned = isinstance(item, Link) and not item.evidence
                yield replace(item, evidence=name) if is_unsigned else item


def load_rules(registry: Registry, language: Language) -> None:
    """Import what linking the language needs, by linking an empty file."""
    empty = FileFacts("", language.name, "")
    Linker(registry, {"": Listing(language.name, ())}, lambda _: empty, lambda *_: empty).link(
        "", 0
    )


def _endpoint(path: str, route: Route) -> Endpoint:
    """A route that a lowering has recorded by itself."""
    method, _, address = route.route.partition("/")
    return Endpoint("", method.strip(), f"/{address}", route.handler, source=path, line=route.line)


@cache
def _rulebook(registry: Registry, language: Language) -> Rulebook:
    return Rulebook(registry.frameworks_for(language.name).frameworks)


@cache
def _supplements(registry: Registry, language: Language) -> Supplements:
    frameworks = registry.frameworks_for(language.name).frameworks
    return supplements_of(frameworks, _rulebook(registry, language))


@cache
def _wrappers(registry: Registry, language: Language) -> Wrappers:
    return Wrappers(_rulebook(registry, language))
