"""Python's import system.

Which folders are on `sys.path` depends on how a program is started, so it is inferred. For
`import shop.cart` in `api/tests/unit/test_cart.py`, these are tried in order:

1. The folders that the file, or a `conftest.py` above it, adds to `sys.path`.
2. The folders around the file that are no packages: from `api/tests/unit/` up to the root.
3. The roots of the repository's projects, the nearest first: the folder of each `pyproject.toml`,
   its `src/`, and those that its settings name.
4. The one folder, if there is only one, that holds a package `shop`.

A module that is not found is external, unless a file of its name could be on the path after all.
"""

import posixpath
import sys
from collections.abc import Iterable

from contextshrinker.core import Resolver, folders, remembered, shared_depth
from contextshrinker.core import values as v
from contextshrinker_python.projects import PROJECT_FILES, SETTINGS_FILES, source_folders
from contextshrinker_python.terms import ALL, SEARCH_PATH, SUPERSEDED

_FEW_ROOTS = 8  # so many are tried one by one, which makes a file depend on less


class PythonModules(Resolver):
    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        around, name = folders(unit.path), specifier.lstrip(".")
        if dots := len(specifier) - len(name):
            return self._descend(around[dots - 1], name) if dots <= len(around) else None
        for root in self._added_roots(unit) or ():
            found: v.Value = self._descend(root, name)
            if type(found) is v.Module and self.is_file(found.key):
                break
        else:
            found = self._absolute(around[0], name)
        if found == v.Module(unit.path) and _is_standard(name):
            return v.External(name)
        return found

    @remembered
    def _added_roots(self, unit: v.Unit) -> list[str]:
        """The folders that a file puts on `sys.path`, or that a `conftest.py` does for it."""
        paths = [unit.path]
        if unit.is_test:
            paths += filter(self.exists, [f"{folder}conftest.py" for folder in folders(unit.path)])
        roots = []
        for adder in map(self.unit, paths):
            listed = adder.expressions[self.noted(adder, SEARCH_PATH)][2]
            roots += [_as_folder(adder.expressions[ref][1]) for ref in listed]
        return roots

    @remembered
    def _absolute(self, folder: str, dotted: str) -> v.Value:
        """A module by its full name, for a file in `folder`."""
        name, dot, _ = dotted.partition(".")
        roots = self._roots(folder, name) or []
        # A script may run from within a package, but only a dotted name is telling enough.
        outermost = self._packages(folder)[-1:] if dot and not _is_standard(name) else []
        if found := self._first_below(roots + outermost, dotted):
            return found
        if roots or (not _is_standard(name) and self._could_be_ours(dotted)):
            return None
        return v.External(dotted)

    def _first_below(self, roots: list[str], dotted: str) -> v.Module | None:
        """Hundreds of projects may share a namespace package, such as `google`."""
        likely: Iterable[str] = roots
        if len(roots) > _FEW_ROOTS:
            likely = filter((self._above(dotted) or set()).__contains__, roots)
        return next(filter(None, (self._descend(root, dotted) for root in likely)), None)

    @remembered
    def _above(self, dotted: str) -> set[str]:
        """Every folder below which a module of this name is found."""
        *outer, name = dotted.split(".")
        packages = [folder.removesuffix(f"{name}/") for folder in self.folders_named(name)]
        inner = "".join(f"{step}/" for step in outer)
        return {f.removesuffix(inner) for f in packages + self._holders(name) if f.endswith(inner)}

    def _could_be_ours(self, dotted: str) -> bool:
        """Whether putting some folder that is no package on the path would provide a module."""
        holders = self._holders(dotted.partition(".")[0])
        return any(not self._is_package(root) and self._descend(root, dotted) for root in holders)

    @remembered
    def _descend(self, folder: str, dotted: str) -> v.Module | None:
        """A module by its name below a folder. One with no `__init__.py` is named by its folder."""
        inside = folder + dotted.replace(".", "/") + "/" if dotted else folder
        files = [f"{inside}__init__.py", f"{inside}__init__.pyi"]
        if dotted:
            files[1:1] = [f"{inside[:-1]}.py", f"{inside[:-1]}.pyi"]
        found = next(filter(self.exists, files), None)
        return v.Module(found or inside) if found or self.has_folder(inside) else None

    def _is_package(self, folder: str) -> bool:
        return bool(folder) and self.exists(f"{folder}__init__.py")

    def _packages(self, folder: str) -> list[str]:
        return list(filter(self._is_package, folders(folder)))

    def _holders(self, name: str) -> list[str]:
        """Every folder that has a module or a regular package of a name."""
        endings = f"{name}/__init__.py", f"{name}.py", f"{name}.pyi"
        return [path.removesuffix(end) for end in endings for path in self.paths_ending(end)]

    @remembered
    def _roots(self, folder: str, name: str) -> list[str]:
        """The folders on `sys.path` that may hold a top-level module, the likeliest first."""
        projects, holders = self._project_roots() or {}, self._holders(name)
        inside_layout, around = self._around(folder)
        if _is_standard(name):  # only the folder that a program starts in comes before the library
            if folder in around and self.exists(f"{folder}{name}.py"):
                return [folder]
            return [root for root in around if root in projects and root in holders]
        in_projects = [root for root in holders if root in projects]
        in_projects.sort(key=lambda root: -shared_depth(root, folder))
        regular = [root for root in around if root in holders] + in_projects
        if regular and not inside_layout:
            return regular
        namespaces = [root for root in around if self.has_folder(f"{root}{name}/")]
        namespaces += self._projects_with(name) or []
        if around[0] in namespaces and self._is_layout(around[0]):
            return regular + namespaces
        # A file in a namespace package may yet be run as a script, beside the modules it imports.
        beside = [root for root in inside_layout if self._descend(root, name)]
        return beside + regular + self._sole_holder(name) + namespaces

    @remembered
    def _projects_with(self, package: str) -> list[str]:
        """The roots of the projects that have a folder of a name, in their order."""
        projects = self._project_roots() or {}
        roots = [folder.removesuffix(f"{package}/") for folder in self.folders_named(package)]
        return sorted(filter(projects.__contains__, roots), key=projects.__getitem__)

    def _around(self, folder: str) -> tuple[list[str], list[str]]:
        """The folders around one that have no `__init__.py`: those inside a `src/`, and the rest.

        A folder in a `src/` layout is a package even so.
        """
        around = [parent for parent in folders(folder) if not self._is_package(parent)]
        layout = next((index for index, root in enumerate(around) if self._is_layout(root)), 0)
        return around[:layout], around[layout:]

    def _is_layout(self, folder: str) -> bool:
        return folder.endswith("src/") and folder in (self._project_roots() or ())

    def _sole_holder(self, name: str) -> list[str]:
        """The folder that has a top-level package of a name, if only one does."""
        holders = [
            root
            for root in self._holders(name)
            if self._is_package(f"{root}{name}/") and not self.exists(f"{root}__init__.py")
        ]
        return holders if len(holders) == 1 else []

    @remembered
    def _project_roots(self) -> dict[str, int]:
        """Each with its rank."""
        tops = {path.removesuffix(end) for end in PROJECT_FILES for path in self.paths_ending(end)}
        roots = [top + layout for top in sorted(tops | {""}) for layout in ("", "src/")]
        for name in SETTINGS_FILES:
            for path in self.paths_ending(name):
                named = source_folders(name, self.manifest(path) or "")
                roots += [_as_folder(path.removesuffix(name) + folder) for folder in named]
        return {root: rank for rank, root in enumerate(dict.fromkeys(roots))}

    def module_member(self, module: v.Module, name: str) -> v.Value:
        folder, _, file = module.key.rpartition("/")
        if file and not file.startswith("__init__."):
            return self.exported(module.key, name)
        inner = self._descend(f"{folder}/" if folder else "", name)
        if not file:
            return inner or self._other_part(module.key, name)
        if inner and self._imports_own(module, name):
            return inner
        return self.exported(module.key, name) or inner

    def _other_part(self, namespace: str, name: str) -> v.Value:
        """A module that another project of the repository adds to a namespace package."""
        projects = self._project_roots() or {}
        inner = namespace.removeprefix(next((f for f in folders(namespace) if f in projects), ""))
        roots = self._projects_with(inner.partition("/")[0]) if inner else None
        return self._first_below(roots or [], inner.replace("/", ".") + name)

    def _imports_own(self, package: v.Module, name: str) -> bool:
        """Whether a package has `from . import name`, which is no cycle."""
        unit = self.unit(package.key)
        _, member, operands = unit.expressions[self.imported(unit, name)]
        return member == name and bool(operands) and self.evaluate(unit, operands[0], ()) == package

    def through_wildcard(self, source: v.Value, name: str) -> v.Value:
        if type(source) is v.External:
            stub = self.external(f"{source.name}.{name}", v.Distance.VALUE)
            return stub if type(stub) is v.Entity else None
        if type(source) is not v.Module or not self.is_file(source.key):
            return None
        unit = self.unit(source.key)
        listed = self.noted(unit, ALL)
        if listed:
            is_listed = name in v.Record(unit, listed).members
            return self.module_member(source, name) if is_listed else None
        return None if name.startswith("_") else self.exported(source.key, name)

    def has_only_its_names(self, module: v.Module) -> bool:
        return "__init__." not in module.key  # a package has its modules too

    def nearest(self, symbols: tuple[v.Symbol, ...], unit: v.Unit) -> tuple[v.Symbol, ...]:
        if len(symbols) == 1:
            return symbols
        return tuple([symbol for symbol in symbols if not _is_superseded(symbol)]) or symbols

    def own_name(self, unit: v.Unit, name: str) -> v.Value:
        """Choose between an import and the definition in its `except ImportError`.

        The definition is meant if the import is of a library that may not be installed.
        """
        own = super().own_name(unit, name)
        if not self.imported(unit, name) or type(own) is not v.Entity:
            return own
        if own.symbols[0].unit is not unit or not _is_superseded(own.symbols[0]):
            return own
        imported = self.evaluate(unit, self.imported(unit, name), ())
        if imported is None or (type(imported) is v.External and not _is_standard(imported.name)):
            return own
        return v.either([imported, None])


def _is_standard(dotted: str) -> bool:
    return dotted.partition(".")[0] in sys.stdlib_module_names


def _is_superseded(symbol: v.Symbol) -> bool:
    return SUPERSEDED in symbol.declaration.flags


def _as_folder(path: str) -> str:
    """A folder as the resolver spells it: with a final slash, and the root as nothing."""
    return f"{posixpath.normpath(path)}/".removeprefix("./")
