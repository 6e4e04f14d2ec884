"""Checks a plugin against cases: small programs with their right graphs, in TOML.

A name is `path::Qualified.name`, with `@LINE` to pick an overload. A bare path is a file's top
level. Run `python -m contextshrinker.testing CASE...`, or call `failures` from a test. With
`--facts FILE...` it prints what the plugin makes of some source files.
"""

import sys
import tempfile
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from contextshrinker.core import ContextShrinkerError, Project, Symbol
from contextshrinker.core.extract import extract
from contextshrinker.core.facts import CallSite, FileFacts, Op, Ref, Use
from contextshrinker.core.registry import installed
from contextshrinker.core.text import decode

# The keys that list pairs of names, and the kinds of edge that each asks for.
_EDGES = {
    "calls": ("calls",),
    "references": ("references",),
    "imports": ("imports",),
    "inherits": ("extends", "implements"),
    "overrides": ("overrides",),
    "sends": ("sends",),
}
_PAIRS = (*_EDGES, "possible")
_KEYS = {"about", "files", "symbols", "not_symbols", "not_dead", "routes", "not_routes"}
_KEYS |= {*_PAIRS, *(f"not_{key}" for key in _PAIRS)}
_ROUTES = "MATCH ()-[r:ROUTES]->(s:Symbol) RETURN r.route, s.file, s.qualified_name"
_OP_NAMES = {number: name.lower() for name, number in vars(Op).items() if name.isupper()}


def failures(case_file: str | Path) -> list[str]:
    """What the first pass gets wrong about one case. It is empty if the case passes."""
    case = tomllib.loads(Path(case_file).read_text(encoding="utf-8-sig"))
    if unknown := case.keys() - _KEYS:
        raise ContextShrinkerError(f"{case_file}: unknown key {min(unknown)!r}")
    with tempfile.TemporaryDirectory() as root:
        for name, source in case.get("files", {}).items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(source, encoding="utf-8")
        with Project(root) as project:
            found = list(_Check(project, case).failures())
            status = project.index_status()
    return found + [f"{path}: {why}" for path, why in status.unlinked.items()]


class _Check:
    def __init__(self, project: Project, case: dict[str, Any]) -> None:
        self._project = project
        self._case = case
        self._symbols = project.symbols()
        self._edges = project.edges()

    def failures(self) -> Iterator[str]:
        case = self._case
        for name in case.get("symbols", ()):
            if not _named(name, self._symbols):
                yield f"missing symbol {name}"
        for name in case.get("not_symbols", ()):
            if _named(name, self._symbols):
                yield f"false symbol {name}"
        if "not_dead" in case:
            dead = self._project.get_architecture_report().dead_code
            yield from self._unknown("not_dead", case["not_dead"])
            yield from (f"wrongly dead {name}" for name in case["not_dead"] if _named(name, dead))
        if "routes" in case or "not_routes" in case:
            yield from self._route_failures()
        for key in _PAIRS:
            for source, target in case.get(key, ()):
                if not self._holds(key, source, target):
                    yield f"missing {key}: {source} -> {target}"
            for source, target in case.get(f"not_{key}", ()):
                yield from self._unknown(f"not_{key}", (source, target))
                if self._holds(key, source, target):
                    yield f"false {key}: {source} -> {target}"

    def _route_failures(self) -> Iterator[str]:
        rows = self._project.query_graph(_ROUTES).rows
        found = {(route, f"{file}::{name}" if name else file) for route, file, name in rows}
        for route, handler in self._case.get("routes", ()):
            if (route, handler) not in found:
                own = sorted([other for other, name in found if name == handler])
                yield f"missing route: {route} -> {handler}, which has {own or 'none'}"
        for route in self._case.get("not_routes", ()):
            if any(route == other for other, _ in found):
                yield f"false route: {route}"

    def _unknown(self, key: str, names: Iterable[str]) -> list[str]:
        """Nothing is ever said of a misspelt name, so a denial about it could not fail."""
        files = self._case.get("files", {})
        missing = [name for name in names if name not in files and not _named(name, self._symbols)]
        return [f"unknown name in {key}: {name}" for name in missing]

    def _holds(self, key: str, source: str, target: str) -> bool:
        if key in _EDGES:
            edges = [edge for edge in self._edges if edge.kind in _EDGES[key]]
            users = [edge.source for edge in edges if _named(target, [edge.target])]
        else:
            reports = [self._project.get_symbol(s.id) for s in _named(target, self._symbols)]
            details = [detail for report in reports for detail in report.matches]
            users = [user.symbol for detail in details for user in detail.possible_callers]
        return bool(_named(source, users))


def _named(wanted: str, symbols: Iterable[Symbol]) -> list[Symbol]:
    file, _, name = wanted.partition("::")
    stem, _, line = name.rpartition("@")
    if stem and line.isdecimal():
        return [s for s in symbols if (s.file, s.name, s.line) == (file, stem, int(line))]
    return [s for s in symbols if (s.file, s.name) == (file, name)]


def describe_facts(path: str, text: str) -> str:
    """The declarations, imports and uses that a plugin finds in a file, one a line."""
    facts = extract(installed(), path, text)
    lines = [f"{path}: {facts.language}, module {facts.module}"]
    for declaration in facts.declarations:
        words = [*declaration.traits, *declaration.flags, declaration.kind, declaration.id]
        lines.append(f"{declaration.line}: {' '.join(words)}")
        details = [("type", declaration.type), *(("base", ref) for ref in declaration.bases)]
        details += [("annotation", mark.expression) for mark in declaration.annotations]
        lines += [f"   {label} {_spelt(facts, ref)}" for label, ref in details if ref]
    for label, names in (("import", facts.imports), ("export", facts.exports or {})):
        lines += [f"{label} {name} = {_spelt(facts, ref)}" for name, ref in names.items()]
    places: list[tuple[str, Use | CallSite]] = [(use.role.name.lower(), use) for use in facts.uses]
    for label, place in [*places, *(("call site", site) for site in facts.calls)]:
        spelt = _spelt(facts, place.expression)
        lines.append(f"{place.line}: {label} in {place.source or 'the file'}: {spelt}")
    return "\n".join(lines)


def _spelt(facts: FileFacts, ref: Ref, depth: int = 6) -> str:
    op, text, operands = facts.expressions[ref]
    if operands and not depth:
        return "..."
    parts = [repr(text)] if text else []
    parts += [_spelt(facts, operand, depth - 1) for operand in operands]
    return f"{_OP_NAMES[op]}({', '.join(parts)})" if parts else _OP_NAMES[op]


def _main(arguments: list[str]) -> int:
    if arguments[:1] == ["--facts"]:
        for path in map(Path, arguments[1:]):
            print(describe_facts(path.as_posix(), decode(path.read_bytes())))
        return 0
    report = [f"{path}: {failure}" for path in arguments for failure in failures(path)]
    print("\n".join(report) or f"{len(arguments)} passed")
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
