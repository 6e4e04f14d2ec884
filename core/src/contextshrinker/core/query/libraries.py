"""Answers for a name that is a dependency's, such as `httpx.Client.get`.

Its declaration is read from the installed package when it is asked for, so dependencies never
enter the index. Its uses need nothing installed: `imports` finds them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container
from typing import NamedTuple

from attrs import evolve
from msgspec.structs import replace

from contextshrinker.core.dependencies import Dependencies
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.facts import (
    CALLABLE_KINDS,
    Declaration,
    Trait,
)
from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.index.jobs.libraries import LibraryUse, outlines
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.language import Language
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import FileOutline, Neighbor, Symbol, SymbolDetail
from contextshrinker.core.query import packages
from contextshrinker.core.query.imports import Imports, origin_pattern
from contextshrinker.core.query.lookup import UnknownNameError
from contextshrinker.core.query.packages import MOST_PARSED, InstalledModule, Match, dotted
from contextshrinker.core.registry import installed
from contextshrinker.core.search.secrets import redact

LIBRARY = "library"  # the kind of a symbol that stands for a dependency's name
_MOST_MATCHES = 12
_COUNT = re.compile(r"#\d+")  # which tells the parts of a merged type apart
# A function of a module is no method of what a result holds, as in `get().headers.get`.
_IN_A_RESULT = re.compile(r"\(\).*[^)]\.\w+$").search
_ROLES = {EdgeKind.CALLS.value: "call", EdgeKind.REFERENCES.value: "read"}


class Users(NamedTuple):
    proven: list[Neighbor]  # by an import
    possible: list[Neighbor]


class Libraries:
    """The dependencies of one snapshot."""

    def __init__(self, indexer: Indexer, snapshot: Snapshot) -> None:
        self._indexer, self._snapshot = indexer, snapshot
        self._imports = Imports(indexer, snapshot)
        self._matches: dict[str, list[Match]] = {}
        self._named: dict[str, list[InstalledModule]] = {}
        self._installed: list[tuple[Language, Dependencies]] | None = None

    def details(self, name: str) -> list[SymbolDetail]:
        """The declarations that bear a name, at the installed version."""
        found = _with_overloads_joined(self._declarations(name))
        users, possible = self.users(name) if found else Users([], [])
        callers = tuple(user for user in users if user.relation == EdgeKind.CALLS)
        references = tuple(user for user in users if user.relation != EdgeKind.CALLS)
        details = []
        for file, declaration, members, _ in found[:_MOST_MATCHES]:
            lines = redact(file.path, file.text).split("\n")
            if declaration.kind in CALLABLE_KINDS:
                members = []
            detail = SymbolDetail(
                _symbol(file.path, declaration),
                doc=declaration.doc,
                source="\n".join(lines[declaration.start_line - 1 : declaration.end_line]),
                routes=(),
                members=tuple(_symbol(file.path, member) for member in members),
                callers=callers,
                possible_callers=tuple(possible),
                callees=(),
                references=references,
                supertypes=(),
                subtypes=(),
                unread_files=0,
                called_unseen=False,
                package=file.package,
            )
            details.append(detail)
        return details

    def language_of(self, name: str) -> str:
        """The language of the installed package that declares a name. Empty if none does."""
        return self._modules(name)[0].language.name if self._declarations(name) else ""

    def explained(self, name: str, error: UnknownNameError) -> UnknownNameError:
        """The error for an unknown name, with what is installed under that name."""
        advice = self._advice(name)
        return UnknownNameError(f"{error}\n{advice}") if advice else error

    def _advice(self, name: str) -> str:
        for module in self._modules(name):
            if self._declarations(name):
                return f"The installed {module.label} has it: ask get_symbol, or get_uses."
            return f"{module.label} is installed: get_file_structure {module.name} lists its names."
        if names := self._import_names(name):
            return f"The installed {name} is imported as {', '.join(names[:5])}: ask for that."
        if "." in dotted(name) and self._is_used(name):
            return "Its package is not installed. get_uses lists the code that uses it."
        return ""

    def _is_used(self, name: str) -> bool:
        """A few files mostly show it, where all of them would take seconds."""
        sample = self._imports.sampled_uses(name)
        return any(use.is_spelt for use in sample) or bool(self.users(name).proven)

    def _import_names(self, name: str) -> list[str]:
        """Of a package that goes by another name in manifests. A jar's may lack its group."""
        wanted = _plain(name)
        for _, found in self._dependencies():
            for package in found.packages:
                if wanted in (_plain(package.name), _plain(package.name.partition(":")[2])):
                    return sorted(package.modules, key=lambda module: module.startswith("_"))
        return []

    def outline(self, name: str) -> FileOutline | None:
        """What a package or one of its modules offers."""
        if not self._modules(name):
            name = next(iter(self._import_names(name)), name)
        for module in self._modules(name):
            [(offered, unlisted)] = packages.imported(self._indexer, [module], lists_modules=True)
            if unlisted is not None and offered:
                note = f"{unlisted:,} more names are left out. " if unlisted else ""
                return _outline(name, module, offered, note)
            block = re.compile(rf"""module ["']{re.escape(name)}["']""")
            files = [
                file
                for file in module.files()
                if packages.lies_under(file.path, module.steps) or block.search(file.text)
            ]
            declared = self._indexer.run(outlines, files[:MOST_PARSED])
            offered = [
                Match(file, declaration, [], declaration.name)
                for file in files[:MOST_PARSED]
                for declaration in _public(declared.get(file.path, []), name)
            ]
            if files:
                left = len(files) - MOST_PARSED
                note = f"{left:,} more files: name a module in it. " if left > 0 else ""
                return _outline(name, module, offered, note)
        if any(name in found.missing for _, found in self._dependencies()):
            raise ContextShrinkerError(f"{name} is a dependency that is not installed.")
        return None

    def users(self, name: str, settled: Container[str] = (), *, is_used: bool = False) -> Users:
        """Our code that uses a dependency's name, or anything under it.

        The caller may have `settled` some files by itself, and seen there that the name `is_used`.
        """
        name = self._imports.unaliased(name)
        steps = dotted(name).split(".")
        uses = self._imports.uses(name, settled)
        if not any(use.is_spelt for use in uses) and (whole := _whole_name(name, uses)):
            return self.users(whole)
        leads_there = self._leads_to(name, {o for u in uses if not u.is_spelt for o in u.origins})
        in_package = re.compile(origin_pattern(steps[0])).fullmatch
        is_member = len(steps) > 1 and steps[-2][:1].isupper()
        proven, likely, unlikely = [], list[LibraryUse](), list[LibraryUse]()

        def may_mean_it(origin: str) -> bool:
            """What a library's function returns may be of that type. A module's own name is not."""
            if is_member:
                return "()" in origin or (bool(in_package(origin)) and _has_owner(origin))
            return bool(in_package(origin)) and not _IN_A_RESULT(origin)

        for use in uses:
            verdicts = {leads_there[origin] for origin in use.origins if origin in leads_there}
            if use.is_spelt or True in verdicts:
                proven.append(use)
            elif not verdicts and (origins := list(filter(may_mean_it, use.origins))):
                is_likely = is_member or any(origin.count("()") < 2 for origin in origins)
                (likely if is_likely else unlikely).append(use)
        doubted = [
            evolve(user, relation=_ROLES[user.relation], evidence="name", is_likely=uses is likely)
            for uses in (likely, unlikely)
            for user in self._imports.neighbors(uses)
        ]
        is_imported = any(in_package(o) for use in likely + unlikely for o in use.origins)
        if is_used or proven or is_imported or self._declarations(name):
            return Users(self._imports.neighbors(proven), doubted)
        return Users([], [])

    def users_of_namesake(self, name: str, ours: Collection[Symbol]) -> list[Neighbor]:
        """Of a package that a variable of ours is named after, as in `celery = Celery()`."""
        return self.users(name).proven if self._imports.is_package_of(name, ours) else []

    def _leads_to(self, name: str, origins: Collection[str]) -> dict[str, bool]:
        """Of those that can be followed, whether they mean the name, as `zod.z.object` does."""
        wanted = _places(self._declarations(name)) if origins else set()
        if not wanted:
            return {}
        home = self._modules(name)[0].package
        groups = defaultdict(list)
        for origin in sorted(origins):
            for module in self._modules_starting(origin.replace("()", "")):
                if home in module.dependencies.with_requirements([module.package.name]):
                    groups[module.package].append((origin, module))
        verdicts = {}
        for group in groups.values():
            answers = packages.imported(self._indexer, [module for _, module in group])
            for (origin, _), (matches, _) in zip(group, answers, strict=True):
                if matches:
                    verdicts[origin] = not wanted.isdisjoint(_places(matches))
        return verdicts

    def _declarations(self, name: str) -> list[Match]:
        """Where imports can be followed they decide, and otherwise the name alone does."""
        if name not in self._matches:
            modules = [module for module in self._modules(name) if module.steps]
            answers = [packages.imported(self._indexer, [module])[0] for module in modules]
            found = [match for matches, _ in answers for match in matches]
            if not found and all(unlisted is None for _, unlisted in answers):
                for module in modules:
                    found += packages.NameSearch(self._indexer, module).find(module.steps)
            self._matches[name] = list({(m.file.path, m.declaration.id): m for m in found}.values())
        return self._matches[name]

    def _modules(self, name: str) -> list[InstalledModule]:
        """A name may also start as our code writes it, such as `z.object` or `Gson.toJson`."""
        if name not in self._named:
            found = self._modules_starting(name) or self._modules_starting(
                self._imports.unaliased(name)
            )
            if not found and any(listed.packages for _, listed in self._dependencies()):
                first, dot, rest = dotted(name).partition(".")
                uses = self._imports.sampled_uses(first)
                imports = Counter(way for use in uses for way in use.origins if "()" not in way)
                for origin, _ in imports.most_common():
                    # An origin is in lower case if its language ignores case.
                    start = origin[: -len(first)] + first
                    found = found or self._modules_starting(f"{start}{dot}{rest}")
            self._named[name] = found
        return self._named[name]

    def _modules_starting(self, name: str) -> list[InstalledModule]:
        found = {
            (module.package, module.name): module
            for language, dependencies in self._dependencies()
            for module in packages.modules_named(name, language, dependencies)
        }
        return list(found.values())

    def _dependencies(self) -> list[tuple[Language, Dependencies]]:
        if self._installed is None:
            names = {entry.language for entry in self._snapshot.entries.values() if entry.is_source}
            self._installed = [
                (installed().languages[language], found)
                for language in sorted(names)
                for found in self._indexer.inventory.of(self._snapshot, language).found
            ]
        return self._installed


def stand_in(name: str) -> Symbol:
    """The symbol for a dependency's name, where only its uses are asked for."""
    return Symbol(name, name, LIBRARY, "", 0, 0, 0, "", False)


def _whole_name(name: str, uses: list[LibraryUse]) -> str:
    """What a name that starts at an imported member is short for: `z.object`, `zod.z.object`."""
    if "." not in name or not name[0].islower():
        return ""
    ends_so = re.compile(rf"[^()]+\.{re.escape(name)}").fullmatch
    origins = Counter(origin for use in uses for origin in use.origins if ends_so(origin))
    return max(origins, key=origins.__getitem__, default="")


def _has_owner(origin: str) -> bool:
    return origin.rpartition("/")[2].count(".") > 1


def _plain(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


def _with_overloads_joined(matches: list[Match]) -> list[Match]:
    """Overloads that follow each other are shown as one, since they have the same users."""
    joined: list[Match] = []
    for match in matches:
        if joined and _follows(joined[-1], match):
            longer = replace(joined[-1].declaration, end_line=match.declaration.end_line)
            joined[-1] = joined[-1]._replace(declaration=replace(longer, id=longer.qualified_name))
        else:
            joined.append(match)
    return joined


def _follows(first: Match, second: Match) -> bool:
    one, other = first.declaration, second.declaration
    is_same = (first.file.path, one.qualified_name) == (second.file.path, other.qualified_name)
    return is_same and one.kind in CALLABLE_KINDS and 0 <= other.start_line - one.end_line <= 2


def _places(matches: list[Match]) -> set[tuple[str, str]]:
    return {(match.file.path, match.declaration.id) for match in matches}


def _public(declarations: list[Declaration], module: str) -> list[Declaration]:
    """Those in a block that describes the module, or else at the top of the file."""
    shown = [d for d in declarations if Trait.LOCAL not in d.traits]
    described = [d for d in shown if d.qualified_name == f"{module}.{d.name}"]
    return described or [d for d in shown if not d.owner and Trait.PRIVATE not in d.traits]


def _outline(name: str, module: InstalledModule, offered: list[Match], note: str) -> FileOutline:
    files = dict.fromkeys(match.file for match in offered)
    order = {file.path: number for number, file in enumerate(files)}
    symbols = [_symbol(match.file.path, match.declaration, match.name) for match in offered]
    symbols.sort(key=lambda symbol: (order[symbol.file], symbol.line))
    lines = sum(file.text.count("\n") for file in files)
    note += f"Ask get_symbol for {name}.NAME."
    return FileOutline(module.label, lines, tuple(symbols), note)


def _symbol(path: str, declaration: Declaration, name: str = "") -> Symbol:
    lines = declaration.line, declaration.start_line, declaration.end_line
    name, kind = name or declaration.qualified_name, declaration.kind.value
    id = f"{path}::{_COUNT.sub('', declaration.id)}"
    return Symbol(id, name, kind, path, *lines, declaration.signature, False)
