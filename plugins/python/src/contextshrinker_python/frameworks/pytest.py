"""pytest: a test or a fixture refers to the fixtures that run for it, and is given their values."""

import re
from collections.abc import Iterator

from contextshrinker.core import (
    Code,
    EdgeKind,
    Found,
    Framework,
    Resolver,
    Term,
    Trait,
    folders,
    on_file,
    remembered,
)
from contextshrinker.core import values as v
from contextshrinker_python.frameworks.common import (
    imports,
    is_true,
    provided,
)

_FIXTURE = "{pytest,pytest_asyncio}.fixture"


class Pytest(Framework):
    name = "pytest"
    languages = ("python",)

    def argument(self, function: Term, name: str, default: Term) -> v.Value:
        if default or not _takes_fixtures(function) or name in _parametrized(function):
            return None
        fixture = _fixture(function, name)
        return provided(fixture) if fixture else None

    @on_file()
    def fixtures(self, code: Code) -> Found:
        if not _may_use_fixtures(code.resolver, code.unit):
            return
        module_marks = code.named("pytestmark")
        for function in filter(_takes_fixtures, code.declarations):
            names = [name for name, _, default in function.parameters if not default]
            if names:
                names = [name for name in names if name not in _parametrized(function)]
            if _is_test(function):
                marks = [*function.annotations(), *function.owner.annotations()]
                for mark in (*marks, module_marks, *module_marks.items):
                    if mark.name == "usefixtures" and mark.invokes("pytest.mark.usefixtures"):
                        names += [argument.text for argument in mark.arguments]
                for holder in _holders(function):
                    names += _automatic(code.resolver, holder) or ()
            for name in dict.fromkeys(names):
                if fixture := _fixture(function, name):
                    yield function.link(fixture, EdgeKind.REFERENCES)


@remembered
def _may_use_fixtures(resolver: Resolver, unit: v.Unit) -> bool:
    if imports(unit, "pytest", "pytest_asyncio"):
        return True
    return unit.is_test and len(_files_around(resolver, unit) or ()) > 1


def _is_test(function: Term) -> bool:
    symbol = function.symbol
    return symbol is not None and Trait.TEST in symbol.declaration.traits


def _takes_fixtures(function: Term) -> bool:
    if not _may_use_fixtures(function.resolver, function.unit):
        return False
    return function.name.startswith("test") or bool(function.annotation(_FIXTURE))


def _parametrized(function: Term) -> set[str]:
    """The parameters that a test is given by `parametrize`, in place of fixtures."""
    pattern = "pytest.mark.parametrize"
    marks = [*function.annotations(pattern), *function.owner.annotations(pattern)]
    direct = [mark.argument(0, "argnames") for mark in marks if not mark.argument(None, "indirect")]
    return {name for names in direct for text in names.strings for name in re.findall(r"\w+", text)}


def _fixture(asker: Term, name: str) -> Term | None:
    """The nearest fixture of a name. One that overrides another can ask for that."""
    for holder in _holders(asker):
        found = (_offered(asker.resolver, holder) or {}).get(name)
        if found is not None and found is not asker.symbol:
            return Term.of(found)
    return None


def _holders(function: Term) -> Iterator[v.Symbol | v.Unit]:
    """Where a function's fixtures may be, the nearest first."""
    if class_ := function.owner.symbol:
        yield class_
    yield from _files_around(function.resolver, function.unit) or ()


@remembered
def _files_around(resolver: Resolver, unit: v.Unit) -> list[v.Unit]:
    """A file, each `conftest.py` above it, and the plugins that those name."""
    conftests = filter(resolver.exists, [f"{folder}conftest.py" for folder in folders(unit.path)])
    units = [unit, *map(resolver.unit, conftests)]
    for holder in units.copy():
        for variable in resolver.declared(holder.module, "", "pytest_plugins"):
            for name in Term.of(variable).strings:
                plugin = resolver.import_module(holder, name)
                if isinstance(plugin, v.Module) and resolver.is_file(plugin.key):
                    units.append(resolver.unit(plugin.key))
    return units


@remembered
def _offered(resolver: Resolver, holder: v.Symbol | v.Unit) -> dict[str, v.Symbol]:
    """The fixtures of a class or a file, by the names that tests ask for."""
    offered: dict[str, v.Symbol] = {}
    if isinstance(holder, v.Symbol):
        for base in reversed(resolver.bases(v.Instance(holder))):
            if isinstance(base, v.Instance):
                offered |= _offered(resolver, base.symbol) or {}
        candidates = Term.of(holder).members
    else:
        candidates = [Term.of(symbol) for symbol in resolver.top_level(holder)]
        if holder.path.endswith("conftest.py") or resolver.imported(holder, "pytest"):
            offered, candidates = _starred(resolver, holder), candidates + _imported(holder)
    for function in candidates:
        if (mark := function.annotation(_FIXTURE)) and function.symbol:
            offered[mark.argument(None, "name").text or function.name] = function.symbol
    return offered


def _imported(unit: v.Unit) -> list[Term]:
    named = [unit.resolver.evaluate(unit, ref) for ref in unit.resolver.imports_of(unit).values()]
    return [Term.of(value.symbols[0]) for value in named if isinstance(value, v.Entity)]


def _starred(resolver: Resolver, unit: v.Unit) -> dict[str, v.Symbol]:
    offered: dict[str, v.Symbol] = {}
    for ref in resolver.wildcards_of(unit):
        source = resolver.evaluate(unit, ref)
        if isinstance(source, v.Module) and resolver.is_file(source.key):
            offered |= _offered(resolver, resolver.unit(source.key)) or {}
    return offered


@remembered
def _automatic(resolver: Resolver, holder: v.Symbol | v.Unit) -> list[str]:
    return [
        name
        for name, fixture in (_offered(resolver, holder) or {}).items()
        if is_true(Term.of(fixture).annotation(_FIXTURE).argument(None, "autouse"))
    ]
