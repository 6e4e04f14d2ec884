"""Answers for a name that is a dependency's, such as `httpx.Client.get`.

Its declaration is read from the installed package when it is asked for, so dependencies never
enter the index. Its uses need nothing installed: they are found by following our imports.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.msgpack import encode

from contextshrinker.core.dependencies import Package, files_in
from contextshrinker.core.errors import UnreadableFileError
from contextshrinker.core.facts import CALLABLE_KINDS, Declaration, Kind, Trait
from contextshrinker.core.index.indexer import Indexer
from contextshrinker.core.index.jobs.libraries import LibraryUses, outlines
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.language import Language
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import FileOutline, Neighbor, Symbol, SymbolDetail
from contextshrinker.core.query.symbols import columns, in_order, to_symbol
from contextshrinker.core.registry import installed
from contextshrinker.core.search.secrets import redact
from contextshrinker.core.text import decode, whole_word
from contextshrinker.core.workspace.kinds import MAX_BYTES, is_secret, read_text_file

LIBRARY = "library"  # the kind of a symbol that stands for a dependency's name
_SEPARATOR = re.compile(r"\.|::|\\|->")
_MAJOR_VERSION = re.compile(r"[./]v\d+$")
_DECLARING = "class|def|func|function|interface|type|const|fn|struct"  # only to order the files
_MOST_BYTES = 60_000_000  # of one package that are searched for a name
_MOST_PARSED = 30  # files
_MOST_MATCHES = 3


class _Module(NamedTuple):
    language: Language
    package: Package
    location: Path
    steps: list[str]  # what the name says after the module's own


class _File(NamedTuple):
    path: str  # as replies give it: `httpx@0.28.1/httpx/_client.py`
    text: str


class Libraries:
    """The dependencies of one snapshot."""

    def __init__(self, indexer: Indexer, snapshot: Snapshot) -> None:
        self._indexer, self._snapshot = indexer, snapshot

    def details(self, name: str) -> list[SymbolDetail]:
        """The declarations that bear a name, at the installed version."""
        found = [match for module in self._modules(name) for match in self._matches(module)]
        users = self.users(name) if found else []
        callers = tuple(each for each in users if each.relation == EdgeKind.CALLS)
        references = tuple(each for each in users if each not in callers)
        details = []
        for file, declaration, members in found[:_MOST_MATCHES]:
            lines = redact(file.path, file.text).split("\n")
            detail = SymbolDetail(
                _symbol(file.path, declaration),
                doc=declaration.doc,
                source="\n".join(lines[declaration.start_line - 1 : declaration.end_line]),
                routes=(),
                members=tuple(_symbol(file.path, member) for member in members),
                callers=callers,
                possible_callers=(),
                callees=(),
                references=references,
                supertypes=(),
                subtypes=(),
                unread_files=0,
                called_unseen=False,
                package=file.path.partition("/")[0],
            )
            details.append(detail)
        return details

    def outline(self, name: str) -> FileOutline | None:
        """What a package or one of its modules offers, from its shallowest files."""
        for module in self._modules(name):
            files = [file for file in _files(module) if _lies_under(file.path, module.steps)]
            declared = self._indexer.run(outlines, files[:_MOST_PARSED])
            symbols = [
                _symbol(path, each)
                for path, declarations in declared.items()
                for each in declarations
                if not each.owner and not {Trait.PRIVATE, Trait.LOCAL} & set(each.traits)
            ]
            if files:
                left = len(files) - _MOST_PARSED
                note = f"{left:,} more files: name a module in it. " if left > 0 else ""
                note += f"Ask get_symbol for {name}.NAME."
                lines = sum(file.text.count("\n") for file in files)
                label = f"{module.package.name}@{module.package.version}"
                return FileOutline(label, lines, tuple(symbols), note)
        return None

    def users(self, name: str) -> list[Neighbor]:
        """Our code that an import proves to use a dependency's name, or anything under it."""
        snapshot, steps = self._snapshot, _SEPARATOR.split(name.removesuffix("()"))
        word = re.split(r"\W", steps[-1])[-1]
        paths = [path for path in snapshot.holders([word])[word] if snapshot.entries[path].graph]
        if not word or not paths:
            return []
        # `mux.Router` is short for `example.org/mux.Router`, and `Parser` has a package.
        folders = r"(?:[^?].*/)?" if steps[0].islower() else r"(?:[^?].*\.)?"
        rest = "".join(rf"\.{re.escape(step)}" for step in steps[1:])
        pattern = rf"{folders}{re.escape(steps[0])}(?:[./]v\d+)?{rest}(?:[./].*)?"
        entries = encode({path: each for path, each in snapshot.entries.items() if each.has_facts})
        lines = defaultdict(set)
        for use in self._indexer.run(LibraryUses(snapshot.folder, entries, pattern), paths):
            lines[use.source, EdgeKind.CALLS if use.is_call else EdgeKind.REFERENCES].add(use.line)
        rows = snapshot.graph().for_each("(s:Symbol)", columns("s"), {id for id, _ in lines})
        symbols = {symbol.id: symbol for symbol in map(to_symbol, rows)}
        users = [
            Neighbor(symbols[id], kind.value, tuple(sorted(numbers)))
            for (id, kind), numbers in lines.items()
            if id in symbols
        ]
        return sorted(users, key=lambda each: (*in_order(each.symbol), each.relation))

    def _modules(self, name: str) -> Iterator[_Module]:
        """The installed modules with which a name may start."""
        spelt = ".".join(_SEPARATOR.split(name.removesuffix("()")))
        seen = set()
        for language in sorted(
            {e.language for e in self._snapshot.entries.values() if e.is_source}
        ):
            for found in self._indexer.inventory.of(self._snapshot, language).found:
                for package in found.packages:
                    for module, location in package.modules.items():
                        steps = _after(spelt, ".".join(_SEPARATOR.split(module)))
                        if steps is not None and (module, package) not in seen:
                            seen.add((module, package))
                            yield _Module(installed().languages[language], package, location, steps)

    def _matches(self, module: _Module) -> list[tuple[_File, Declaration, list[Declaration]]]:
        """Packages re-export freely, so a declaration is found by its name, wherever it lies."""
        if not module.steps:
            return []
        *outer, bare = module.steps
        word = whole_word(bare)
        files = [file for file in _files(module) if word.search(file.text)]
        names = "|".join(map(re.escape, module.steps[-2:]))
        heading = re.compile(rf"\b(?:{_DECLARING}) (?:\(.*\) )?({names})\b")
        files.sort(key=lambda file: -len(set(heading.findall(file.text))))
        texts = dict(files[:_MOST_PARSED])
        scored = []
        for path, declarations in self._indexer.run(outlines, list(texts.items())).items():
            for each in declarations:
                owners = each.qualified_name.split(".")[:-1]
                if each.name != bare or Trait.LOCAL in each.traits:
                    continue
                is_exact = owners == outer[len(outer) - len(owners) :] and len(owners) <= len(outer)
                folders = outer[: len(outer) - len(owners)]
                # A member that the class inherits is given under its own owner's name.
                is_inherited = bool(owners and outer) and outer[-1][:1].isupper()
                if (is_exact and not (folders and folders[-1][:1].isupper())) or is_inherited:
                    rank = not is_exact, not _lies_under(path, folders), each.kind is Kind.VARIABLE
                    inside = [] if each.kind in CALLABLE_KINDS else declarations
                    members = [member for member in inside if member.owner == each.id]
                    scored.append((rank, (_File(path, texts[path]), each, members)))
        best = min((rank for rank, _ in scored), default=None)
        return [match for rank, match in scored if rank == best]


def stand_in(name: str) -> Symbol:
    """The symbol for a dependency's name, where only its uses are asked for."""
    return Symbol(name, name, LIBRARY, "", 0, 0, 0, "", False)


def _after(name: str, module: str) -> list[str] | None:
    """The steps of a name after a module's, which may be given by its last folder alone."""
    for start in (module, _MAJOR_VERSION.sub("", module).rpartition("/")[2]):
        if name == start or name.startswith((f"{start}.", f"{start}/")):
            return [step for step in re.split(r"[./]", name[len(start) :]) if step]
    return None


def _lies_under(path: str, steps: list[str]) -> bool:
    folders = iter(re.split(r"[./]", path))
    return all(step in folders for step in steps)


def _files(module: _Module) -> list[_File]:
    """Its sources without its tests, the shallowest first, and typings before the code."""
    label = f"{module.package.name}@{module.package.version}"
    found, room = [], _MOST_BYTES
    for path, data in _contents(module.location, module.language.extensions):
        if (room := room - len(data)) < 0:
            break
        if not module.language.is_test(path) and not is_secret(path):
            found.append(_File(f"{label}/{path}", decode(data)))
    if any(".d." in file.path for file in found):
        found = [file for file in found if file.path.endswith(".d.ts")] or found
    return sorted(found, key=lambda file: (file.path.count("/"), file.path))


def _contents(location: Path, endings: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    if location.suffix == ".jar":
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(location) as archive:
            for entry in archive.infolist():
                if entry.filename.endswith(endings) and entry.file_size <= MAX_BYTES:
                    yield entry.filename, archive.read(entry)
        return
    for file, path in files_in(location, endings):
        with suppress(UnreadableFileError):
            yield (
                f"{location.name}/{path}".rstrip("/"),
                read_text_file(file.parent, file.name, MAX_BYTES),
            )


def _symbol(path: str, each: Declaration) -> Symbol:
    lines = each.line, each.start_line, each.end_line
    name, kind = each.qualified_name, each.kind.value
    return Symbol(f"{path}::{each.id}", name, kind, path, *lines, each.signature, False)
