"""Finds the installed module with which a name starts, and the declarations that it means."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from contextshrinker.core.dependencies import Dependencies, Package, readable_files, text_of
from contextshrinker.core.facts import Declaration, Kind, Trait
from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.index.jobs.libraries import outlines
from contextshrinker.core.language import Language
from contextshrinker.core.text import whole_word

SEPARATOR = re.compile(r"\.|::|\\|->")
MOST_PARSED = 30  # files
_MAJOR_VERSION = re.compile(r"[./]v\d+$")
_DECLARING = "class|def|func|function|interface|type|const|fn|struct"  # only to order the files
_MOST_SEARCHES = 12  # for one name, among the ancestors of its type
_HIDDEN = frozenset({Trait.PRIVATE, Trait.INTERNAL})
_MOST_BYTES = 60_000_000  # of one package that are searched for a name


class File(NamedTuple):
    path: str  # as replies give it: `httpx@0.28.1/httpx/_client.py`
    text: str

    @property
    def package(self) -> str:
        """With its version. Its name may have slashes, and start with `@`."""
        return self.path[: self.path.index("/", self.path.index("@", 1))]


class Match(NamedTuple):
    file: File
    declaration: Declaration
    members: list[Declaration]
    name: str  # under which the package offers it


class InstalledModule(NamedTuple):
    language: Language
    dependencies: Dependencies
    package: Package
    name: str
    rest: str  # what the name that was asked for says after the module's: "/store.writable"

    @property
    def steps(self) -> list[str]:
        return [step for step in re.split(r"[./]", self.rest) if step]

    @property
    def label(self) -> str:
        return f"{self.package.name}@{self.package.version}"

    def files(self) -> list[File]:
        """Its sources without its tests, the shallowest first."""
        found, room = [], _MOST_BYTES
        for path, text in self._contents():
            if (room := room - len(text)) < 0:
                break
            if not self.language.is_test(path):
                found.append(File(f"{self.label}/{path}", text))
        return sorted(found, key=lambda file: (file.path.count("/"), file.path))

    def _contents(self) -> Iterator[tuple[str, str]]:
        location = self.package.modules[self.name]
        if self.dependencies.unpack:
            folder = f"{self.name.replace('.', '/')}/"  # an archive may hold several modules
            yield from (file for file in self.dependencies.unpack(location) if folder in file[0])
            return
        for file, path in readable_files(location, self.language):
            yield _shown(location, path), text_of(file)


def modules_named(name: str, language: Language, found: Dependencies) -> Iterator[InstalledModule]:
    """The modules with which a name may start. One may be given by its last folder alone."""
    spelt = dotted(name)
    fold = str.lower if language.ignores_case else str
    for package in found.packages:
        for module in package.modules:
            full = dotted(module)
            short = _MAJOR_VERSION.sub("", full).rpartition("/")[2]
            for start in (full,) if found.has_modules_by_path else (full, short):
                if fold(f"{spelt}.").startswith((fold(f"{start}."), fold(f"{start}/"))):
                    yield InstalledModule(language, found, package, module, spelt[len(start) :])
                    break


def dotted(name: str) -> str:
    return ".".join(SEPARATOR.split(name.removesuffix("()"))).lstrip(".")


def imported(
    indexer: Indexer, modules: Sequence[InstalledModule], *, lists_modules: bool = False
) -> list[tuple[list[Match], int | None]]:
    """What an import of each of one package's names gives.

    A name that is a module comes with the number of its exports that are left out.
    """
    from contextshrinker.core.index.jobs.exports import Exports, Import

    language, found, package, *_ = modules[0]
    if not found.has_modules_by_path:
        return [([], None)] * len(modules)
    owners: dict[str, Package] = {}
    for needed in found.with_requirements([package.name]):
        for name in needed.modules:
            owners.setdefault(name, needed)
    locations = {name: owner.modules[name] for name, owner in owners.items()}
    imports = []
    for module in modules:
        subpath, _, steps = module.rest.partition(".")
        imports.append(Import(module.name + subpath, tuple(filter(None, steps.split(".")))))
    job = Exports(language.name, locations, dict(found.manifests), lists_modules)
    answers: list[tuple[list[Match], int | None]] = []
    for exported in indexer.run(job, imports):
        matches = []
        texts: dict[Path, str] = {}
        for name, file, path, declaration, members, offered_as in exported.found:
            if file not in texts:
                texts[file] = text_of(file)
            owner = owners[name]
            place = f"{owner.name}@{owner.version}/{_shown(locations[name], path)}"
            matches.append(Match(File(place, texts[file]), declaration, members, offered_as))
        answers.append((matches, exported.unlisted if exported.is_module else None))
    return answers


class NameSearch:
    """Finds a declaration wherever it lies in a module, since packages re-export freely."""

    def __init__(self, indexer: Indexer, module: InstalledModule) -> None:
        self._indexer, self._module = indexer, module
        self._files = module.files()
        self._tried: set[tuple[str, ...]] = set()

    def find(self, steps: list[str]) -> list[Match]:
        """A member that a type inherits is given under its own owner's name."""
        if tuple(steps) in self._tried or len(self._tried) >= _MOST_SEARCHES:
            return []
        self._tried.add(tuple(steps))
        if (found := self._declared(steps)) or len(steps) == 1:
            return found
        for owner in self._declared(steps[:-1]):
            for parent in _possible_parents(owner):
                if found := self.find([parent, steps[-1]]):
                    return found
        return []

    def _declared(self, steps: list[str]) -> list[Match]:
        word, names = whole_word(steps[-1]), "|".join(map(re.escape, steps[-2:]))
        heading = re.compile(rf"\b(?:{_DECLARING}) (?:\(.*\) )?({names})\b")
        files = [file for file in self._files if word.search(file.text)]
        files.sort(key=lambda file: -len(set(heading.findall(file.text))))
        texts = dict(files[:MOST_PARSED])
        scored = []
        for path, declarations in self._indexer.run(outlines, list(texts.items())).items():
            for declaration in declarations:
                folders = self._steps_before(declaration, steps)
                if folders is None or Trait.LOCAL in declaration.traits:
                    continue
                # A module may only re-export it, but a type must hold it.
                if lies_under(path, folders) or all(map(str.islower, folders)):
                    is_there = lies_under(path, folders or list(filter(str.islower, steps[:-1])))
                    members = [member for member in declarations if member.owner == declaration.id]
                    is_hidden = not _HIDDEN.isdisjoint(declaration.traits)
                    rank = is_hidden, not is_there, len(folders), declaration.kind is Kind.VARIABLE
                    match = Match(File(path, texts[path]), declaration, members, steps[-1])
                    scored.append((rank, match))
        best = min((rank for rank, _ in scored), default=None)
        return [match for rank, match in scored if rank == best]

    def _steps_before(self, declaration: Declaration, steps: list[str]) -> list[str] | None:
        """Those that the declaration's own owners leave over. None if it does not fit them."""
        # An owner may spell out the module too, as in `declare module "svelte/store"`.
        start = re.split(r"[./]", dotted(self._module.name))
        asked, own = start + steps, re.split(r"[./]", declaration.qualified_name)
        return asked[len(start) : -len(own)] if asked[-len(own) :] == own else None


def _possible_parents(owner: Match) -> list[str]:
    """The types that its heading names, and those that it embeds."""
    embedded = [
        member.name
        for member in owner.members
        if member.kind is Kind.FIELD and " " not in member.signature
    ]
    return re.findall(r"\b[A-Z]\w+", owner.declaration.signature) + embedded


def _shown(location: Path, path: str) -> str:
    """A file's path after the label of its package, which a cache may have as a folder's name."""
    return path if "@" in location.name else f"{location.name}/{path}".rstrip("/")


def lies_under(path: str, steps: list[str]) -> bool:
    folders = iter(re.split(r"[./]", path))
    return all(step in folders for step in steps)
