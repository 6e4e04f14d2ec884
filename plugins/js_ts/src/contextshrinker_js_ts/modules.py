"""Which file an import specifier means.

A relative specifier is a path. Any other is tried against `package.json`'s `imports`, the
`tsconfig`'s `paths` and `baseUrl`, the bundlers' aliases and the workspace's packages, in that
order. One that leads to no file is external only if it cannot be ours. Otherwise it stays unknown,
so that the calls through it are listed as possible.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from contextshrinker.core import Resolver, folders, remembered, shared_depth
from contextshrinker.core import values as v
from contextshrinker_js_ts import manifests
from contextshrinker_js_ts.bundlers import SETTINGS_FILES, Aliases, aliases_in
from contextshrinker_js_ts.manifests import Json, strings
from contextshrinker_js_ts.vocabulary import WHOLE, Label, Specifier

_SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_ENDINGS = (*_SCRIPTS, ".vue", ".svelte", ".astro")
# TypeScript has an import name the file that will be built, and not its source.
_SOURCES = {ending: (ending,) for ending in (*_ENDINGS, ".html")} | {
    ".js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    ".jsx": (".tsx", ".jsx"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}
_DECLARATIONS = re.compile(r"(.*)\.d\.([cm]?)ts")
_PACKAGE = re.compile(r"(?:@[^/]+/)?[^/]*")
_LINKED = re.compile(r"(?:file|link|portal):(.*)|(?:workspace:)?(\..*)")
_RENAMED = re.compile(r"workspace:(@?[^@]+)@.*")
_PLATFORM = re.compile(
    r"\w+:.*|\$app|\$env|assert|async_hooks|buffer|child_process|cluster|console|constants|crypto"
    r"|dgram|diagnostics_channel|dns|domain|events|fs|https?|http2|inspector|module|net|os|path"
    r"|perf_hooks|process|querystring|readline|repl|stream|string_decoder|timers|tls|tty|url|util"
    r"|v8|vm|worker_threads|zlib"
)
# SvelteKit and Nuxt write these into a generated `tsconfig`, which a fresh checkout lacks.
_SVELTEKIT = {"$lib": ["src/lib"], "$lib/*": ["src/lib/*"]}
_NUXT = {
    "~/*": ["app/*", "*", "src/*"],
    "@/*": ["app/*", "*", "src/*"],
    "~~/*": ["*"],
    "@@/*": ["*"],
    "#shared/*": ["shared/*"],
}
_CONFIG_DIR = "${configDir}"


class Importer(NamedTuple):
    """All that resolution needs to know of the importing side."""

    folder: str
    is_required: bool = False
    is_test: bool = False


class _Project(NamedTuple):
    """The options of a `tsconfig` that bear on imports. Paths are from the workspace's root."""

    paths: Aliases
    base_urls: Sequence[str] = ()
    root_dirs: Sequence[str] = ()
    suffixes: Sequence[str] = ("",)


class Modules(Resolver):
    def import_module(self, unit: v.Unit, specifier: str) -> v.Value:
        wants_whole = specifier.startswith(Specifier.VALUE)
        name = specifier.removeprefix(Specifier.VALUE).removeprefix(Specifier.REQUIRED)
        is_required = name != specifier or unit.path.endswith((".cjs", ".cts"))
        importer = Importer(folders(unit.path)[0], is_required, unit.is_test)
        path = self.resolve(importer, name.partition("?")[0]) if name else unit.path
        if path is None:
            if self._may_be_ours(importer, name):
                return None
            return self._described(unit, name, wants_whole) or v.External(name)
        if wants_whole and isinstance(self.settle(whole := self.exported(path, WHOLE)), v.Entity):
            return whole
        return v.Module(path)

    def _described(self, unit: v.Unit, package: str, wants_whole: bool) -> v.Value:
        """A package for which the repository has a `declare module`."""
        for module in self.nearest_labelled(Label.AMBIENT + package, unit):
            exports = self.content(module.unit, module.declaration.type, ())
            whole = self.find_member(exports, WHOLE)
            if whole and wants_whole:
                return whole
            return v.both(filter(None, (exports, v.Entity((module,)), self.settle(whole))))
        return None

    @remembered
    def resolve(self, importer: Importer, specifier: str) -> str | None:
        suffixes = self._project(importer.folder).suffixes
        for candidate in self._candidates(importer, specifier):
            if path := self._probe(candidate, suffixes):
                described = _DECLARATIONS.fullmatch(path)
                if described and self.exists(code := f"{described[1]}.{described[2]}js"):
                    return code  # calls go to the code, and not to its description
                return path
        return None

    def _candidates(self, importer: Importer, specifier: str) -> Iterator[str]:
        folder, project = importer.folder, self._project(importer.folder)
        if specifier.startswith("."):
            yield folder + specifier
            yield from _in_other_roots(folder + specifier, project.root_dirs)
            return
        home = self._home(folder)
        if specifier.startswith("#"):
            imports = self._json(f"{home}package.json").get("imports")
            entries = manifests.targets(imports, specifier, is_required=importer.is_required)
            yield from (home + entry for entry in manifests.sources_first(entries))
        yield from manifests.targets(project.paths, specifier)
        yield from (f"{base}/{specifier}" for base in project.base_urls)
        for owner, aliases in self._aliases_for(importer):
            for target in manifests.targets(aliases, specifier):
                if target.startswith("/"):
                    yield target.lstrip("/")
                else:
                    yield owner + target
                    yield from self._in_workspace(importer, target)
        if specifier.startswith("/"):  # bundlers serve the project's folder as the root
            yield home + specifier[1:]
        yield from self._in_workspace(importer, specifier)

    def _probe(self, candidate: str, suffixes: Sequence[str]) -> str | None:
        """The file that a path means: with an ending added, or as a folder's entry point."""
        path = posixpath.normpath(candidate or ".")
        stem, written = posixpath.splitext(path)
        files = [(stem, ending) for ending in _SOURCES.get(written, ())]
        if not candidate.endswith("/"):
            files += [(path, ending) for ending in _ENDINGS]
        if found := self._first_file(files, suffixes):
            return found
        folder = "" if path == "." else f"{path}/"
        package = self._json(f"{folder}package.json")
        files = []
        for main in strings([package.get(field) for field in ("source", "main", "types")]):
            entry = posixpath.normpath(folder + main)
            files.append((entry, "" if entry.endswith(_ENDINGS) else ".js"))
        files += [(f"{folder}index", ending) for ending in _ENDINGS]
        return self._first_file(files, suffixes)

    def _first_file(self, files: list[tuple[str, str]], suffixes: Sequence[str]) -> str | None:
        paths = (stem + suffix + ending for stem, ending in files for suffix in suffixes)
        return next(filter(self.exists, paths), None)

    @remembered
    def _may_be_ours(self, importer: Importer, specifier: str) -> bool:
        """Whether a specifier that leads to no file may still mean one of the workspace's."""
        package = _PACKAGE.findall(specifier)[0]
        if specifier.startswith((".", "/", "#", "@/", "~")) or self._package(importer, package):
            return True
        if _PLATFORM.fullmatch(package) or self.dependency(importer.folder, package):
            return False
        tables = [self._project(importer.folder).paths]
        tables += [aliases for _, aliases in self._aliases_for(importer)]
        if any(manifests.match(table, specifier)[1] not in ("", specifier) for table in tables):
            return True
        # Nothing declares it, so it may be an alias that is set up in a way that is not read.
        stem = posixpath.splitext(posixpath.basename(specifier))[0].lstrip("@$")
        names = [name + ending for name in (stem, f"{stem}/index") for ending in _ENDINGS]
        return any(map(self.paths_ending, names))

    # Packages

    def dependency(self, folder: str, name: str) -> tuple[str, str] | None:
        """The nearest folder whose `package.json` depends on a package, and the version."""
        for home in folders(folder):
            for version in strings((self._dependencies(home) or {}).get(name)):
                return home, version
        return None

    @remembered
    def _dependencies(self, home: str) -> Json:
        return manifests.dependencies(self._json(f"{home}package.json"))

    def _in_workspace(self, importer: Importer, specifier: str) -> Iterator[str]:
        name = _PACKAGE.findall(specifier)[0]
        if manifest := self._package(importer, name):
            subpath = "." + specifier[len(name) :]
            entries = manifests.entry_points(
                self._json(manifest), subpath, is_required=importer.is_required
            )
            yield from (folders(manifest)[0] + entry for entry in entries)

    def _package(self, importer: Importer, name: str) -> str | None:
        """The `package.json` of the workspace's package that an importer knows by a name."""
        home, version = self.dependency(importer.folder, name) or ("", "")
        if linked := _LINKED.fullmatch(version):
            manifest = posixpath.normpath(f"{home}{linked[1] or linked[2]}/package.json")
            if self.exists(manifest):
                return manifest
        if renamed := _RENAMED.fullmatch(version):
            name = renamed[1]
        namesakes = (self._packages() or {}).get(name, ())
        return max(namesakes, key=lambda path: shared_depth(path, importer.folder), default=None)

    @remembered
    def _packages(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self.paths_ending("package.json"):
            for name in strings(self._json(path).get("name")):
                found.setdefault(name, []).append(path)
        return found

    def _home(self, folder: str) -> str:
        """The folder of the package that a folder is in."""
        return folders(self._nearest(folder, "package.json") or "")[0]

    # Bundlers

    def _aliases_for(self, importer: Importer) -> Iterator[tuple[str, Aliases]]:
        """The tables of aliases around an importer, nearest first, each with its folder."""
        by_home = self._aliases(importer.is_test) or {}
        for home in folders(importer.folder):
            yield from ((home, aliases) for aliases in by_home.get(home, ()))
        if project := self._nearest(importer.folder, "package.json", "tsconfig.json"):
            yield folders(project)[0], _SVELTEKIT

    @remembered
    def _aliases(self, for_tests: bool) -> dict[str, list[Aliases]]:
        by_home: dict[str, list[Aliases]] = {}
        for name in (*SETTINGS_FILES, "package.json"):
            for path in self.paths_ending(name):
                # Webpack's settings often stand in a folder below their project's.
                home = self._home(path) if name.startswith("webpack") else folders(path)[0]
                aliases = aliases_in(path, self.manifest(path) or "", home)
                if name.startswith(("jest", "vitest", "package")) and not for_tests:
                    # A test runner that replaces one whole module is putting a mock in its place.
                    aliases = {key: aliases[key] for key in aliases if "*" in key}
                if name.startswith("nuxt"):
                    aliases = _NUXT | aliases
                if aliases:
                    by_home.setdefault(home, []).append(aliases)
        return by_home

    # tsconfig.json

    def _project(self, folder: str) -> _Project:
        config = self._nearest(folder, "tsconfig.json", "jsconfig.json")
        return (config and self._project_of(config)) or _Project({})

    @remembered
    def _project_of(self, config: str) -> _Project:
        options, home = self._options(config) or {}, folders(config)[0]

        def located(folder: str, path: str) -> str:
            if path.startswith(_CONFIG_DIR):  # the final file's folder, wherever it was written
                folder, path = home, "." + path.removeprefix(_CONFIG_DIR)
            return posixpath.normpath(posixpath.join(folder, path))

        def listed(option: str) -> list[str]:
            folder, value = options.get(option, ("", None))
            return [located(folder, path) for path in strings(value)]

        base_urls = listed("baseUrl")[:1]
        folder, patterns = options.get("paths", ("", None))
        base = next(iter(base_urls), folder)
        paths = {
            pattern: [located(base, target) for target in strings(targets)]
            for pattern, targets in manifests.table(patterns).items()
        }
        suffixes = strings(options.get("moduleSuffixes", ("", None))[1])
        return _Project(paths, base_urls, listed("rootDirs"), suffixes or [""])

    @remembered
    def _options(self, config: str) -> dict[str, tuple[str, Any]]:
        """A `tsconfig`'s options, inherited ones too, each with the folder of the file it is in."""
        manifest, home = self._json(config), folders(config)[0]
        options: dict[str, tuple[str, Any]] = {}
        # A root file that only refers to others beside it, as Vite writes it, takes their aliases.
        for reference in strings(manifest.get("references")):
            other = self._config_file(home, reference)
            if other and folders(other)[0] == home:
                options |= self._options(other) or {}
        for parent in strings(manifest.get("extends")):
            if other := self._config_file(home, parent):
                options |= self._options(other) or {}
        own = manifests.table(manifest.get("compilerOptions"))
        return options | {option: (home, value) for option, value in own.items()}

    def _config_file(self, home: str, specifier: str) -> str | None:
        bases = [home + specifier]
        if not specifier.startswith("."):
            bases += self._in_workspace(Importer(home), specifier)
        files = [base + ending for base in bases for ending in ("", ".json", "/tsconfig.json")]
        return next(filter(self.exists, map(posixpath.normpath, files)), None)

    # Files

    def _nearest(self, folder: str, *names: str) -> str | None:
        paths = (outer + name for outer in folders(folder) for name in names)
        return next(filter(self.exists, paths), None)

    def _json(self, path: str) -> Json:
        return self._parsed(path) or {}

    @remembered
    def _parsed(self, path: str) -> Json:
        return manifests.parse(self.manifest(path) or "{}")


def _in_other_roots(path: str, roots: Sequence[str]) -> Iterator[str]:
    """`rootDirs` lays several folders over each other. The innermost one holds a path."""
    path = posixpath.normpath(path)
    holders = [root for root in roots if root == "." or path.startswith(f"{root}/")]
    if holders:
        inner = posixpath.relpath(path, max(holders, key=len))
        yield from (f"{root}/{inner}" for root in roots)
