"""Follows a name into an installed package, as an import of it would.

`import { z } from "zod"` and then `z.object` may pass through several re-exports and packages, and
a package may declare that name several times. So the language's own resolver is asked, in a
workspace made of the package and those that it needs, each lying at the name that imports it.
A file is read only when the resolver reaches it.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from contextshrinker.core.dependencies import readable_files, text_of
from contextshrinker.core.facts import Declaration, FileFacts, Trait
from contextshrinker.core.index.jobs.libraries import masked_facts
from contextshrinker.core.index.jobs.linker import Linker
from contextshrinker.core.registry import installed
from contextshrinker.core.resolve.engine import Listing
from contextshrinker.core.resolve.memo import TooComplexError
from contextshrinker.core.resolve.values import Entity, Module, Symbol, Unit, Value, parts
from contextshrinker.core.text import whole_word

_MOST_FILES = 50_000  # after these, no further package is listed
_MOST_EXPORTS = 400
_MOST_SEARCHED = 3_000  # files, for those that add to a type
_MOST_ADDITIONS = 8
_ADDITION = "declare module"


class Import(NamedTuple):
    specifier: str  # "svelte/store"
    steps: tuple[str, ...]  # the members that are then taken, one from the other

    @property
    def last_name(self) -> str:
        return self.steps[-1] if self.steps else self.specifier.rpartition("/")[2]


class Declared(NamedTuple):
    module: str
    file: Path
    path: str  # from the module's location
    declaration: Declaration
    members: list[Declaration]
    name: str  # by which it was reached


class Exported(NamedTuple):
    """What a name stands for: some declarations, or a module that offers them."""

    found: list[Declared]
    is_module: bool = False
    unlisted: int = 0


class Exports(Struct):
    """`modules` gives the location of each, those of the package itself first."""

    language: str
    modules: dict[str, Path]
    manifests: dict[str, str]
    lists_modules: bool = False

    def __call__(self, imports: Sequence[Import]) -> list[Exported]:
        packages = _Packages(self.language, self.modules, self.manifests)
        answers = [packages.exported(name, self.lists_modules) for name in imports]
        if len(imports) == 1 and not answers[0].found and not self.lists_modules:
            packages.notice_additions(imports[0].last_name)
            return [packages.exported(imports[0], lists_modules=False)]
        return answers


class _Packages:
    def __init__(self, name: str, modules: Mapping[str, Path], texts: Mapping[str, str]) -> None:
        self._language = language = installed().languages[name]
        importer = f"importer{language.extensions[0]}"
        self._texts = {importer: "", **texts}
        self._files: dict[str, tuple[str, Path, str]] = {}
        for module, location in modules.items():
            if len(self._files) > _MOST_FILES:
                break
            for file, path in readable_files(location, language, with_manifests=True):
                place = f"{module}/{path}" if path else module + "".join(file.suffixes)
                self._files[place] = module, file, path
        self._loaded: dict[str, FileFacts] = {}
        self._listed = dict.fromkeys([*self._texts, *self._files], Listing(name, ()))
        self._start()

    def _start(self) -> None:
        importer = next(iter(self._texts))
        self._importer = Linker(installed(), self._listed, self._load).code(importer).unit
        self._resolver = self._importer.resolver

    def notice_additions(self, word: str) -> None:
        """Read the files that may add a member to another file's type, as lodash's typings do."""
        if not self._resolver.has_extensions:
            return
        is_named = whole_word(word).search
        holders = (
            place
            for place, (_, file, _) in islice(self._files.items(), _MOST_SEARCHED)
            if _ADDITION in (text := text_of(file)) and is_named(text)
        )
        for place in islice(holders, _MOST_ADDITIONS):
            self._listed[place] = Listing(self._language.name, self._load(place).labels())
        self._start()

    def exported(self, name: Import, lists_modules: bool) -> Exported:
        with suppress(TooComplexError, RecursionError):
            return self._exported(name, lists_modules)
        return Exported([])

    def _exported(self, name: Import, lists_modules: bool) -> Exported:
        value = self._resolver.import_module(self._importer, name.specifier)
        for step in name.steps:
            value = self._member(value, step)
        if not isinstance(value, Module):
            return Exported(self._declared(value, "".join(name.steps[-1:])))
        if not lists_modules:  # it may stand for one thing, as `lodash/debounce` does
            wholes = (self._resolver.exported(value.key, n) for n in self._resolver.whole_exports)
            return Exported(self._declared(next(filter(None, wholes), None), name.last_name), True)
        if not self._resolver.is_file(value.key):
            return Exported([], is_module=True)
        offered = list(dict.fromkeys(self._names(self._resolver.unit(value.key), set())))
        found = [
            declared
            for word in offered[:_MOST_EXPORTS]
            for declared in self._declared(self._member(value, word), word)[-1:]
        ]
        return Exported(found, True, len(offered[_MOST_EXPORTS:]))

    def _member(self, value: Value, name: str) -> Value:
        for owner in self._owners(value):
            for found in parts(owner and self._resolver.member(owner, name)):
                if isinstance(found, Module) or self._symbols(found):
                    return found
        return None

    def _owners(self, value: Value) -> Iterator[Value]:
        """A name does not say whether it means a thing, an instance of it, or its result."""
        if value is None:
            return
        resolver = self._resolver
        yield value
        if isinstance(value, Module):
            for whole in resolver.whole_exports:
                if not isinstance(export := resolver.exported(value.key, whole), Module):
                    yield from self._owners(export)
            return
        yield (held := resolver.settle(value))
        yield resolver.instantiate(value)
        results = {resolver.returned(signature) for signature in resolver.signatures(held)}
        if len(results) == 1:
            yield resolver.awaited(*results)

    def _names(self, unit: Unit, seen: set[str]) -> Iterator[str]:
        """All that a file may offer, its own names first."""
        seen.add(unit.path)
        facts = unit.file
        if facts.exports is None:
            own = [d for d in facts.declarations if not d.owner and Trait.PRIVATE not in d.traits]
            yield from (declaration.name for declaration in own)
            yield from (name for name in facts.imports if not name.startswith("_"))
        else:
            yield from facts.exports
        for ref in facts.wildcard_imports if facts.exports is None else facts.wildcard_exports:
            source = self._resolver.content(unit, ref, ())
            if isinstance(source, Module) and source.key in self._files and source.key not in seen:
                yield from self._names(self._resolver.unit(source.key), seen)

    def _symbols(self, value: Value) -> list[Symbol]:
        symbols = value.symbols if isinstance(value, Entity) else ()
        return [symbol for symbol in symbols if symbol.unit.path in self._files]

    def _declared(self, value: Value, name: str) -> list[Declared]:
        found = []
        for symbol in self._symbols(value):
            own, unit = symbol.declaration, symbol.unit
            members = [member for member in unit.file.declarations if member.owner == own.id]
            found.append(Declared(*self._files[unit.path], own, members, name))
        return found

    def _load(self, place: str) -> FileFacts:
        if place not in self._loaded:
            text = self._texts[place] if place in self._texts else text_of(self._files[place][1])
            facts = masked_facts(place, text)
            self._loaded[place] = facts or FileFacts(place, self._language.name, place)
        return self._loaded[place]
