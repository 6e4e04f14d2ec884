"""Native TypeScript, on generated projects that fetch no types and load no plugins."""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from contextshrinker.core import LspServerSpec, NpmPackage, Resolver, Sandbox, ServerSetup, folders
from contextshrinker_js_ts.dependencies import typings_of
from contextshrinker_js_ts.modules.files import Importer
from contextshrinker_js_ts.modules.specifiers import resolve

_VERSION = "7.1.2"
_BARE_IMPORT = re.compile(r"""(?:from|import|require)[\s(]{0,9}["']([\w@#~$][^"'*\s]{0,200})["']""")
_HIDDEN = re.compile(r"(?:[^/]*/)*\.[^/]*")  # a path up to its last such name
_GLOBAL_TYPES = {"node", "jest", "mocha", "jasmine"}  # which no file imports
_COMPILER_OPTIONS = {
    "allowJs": True,
    "allowImportingTsExtensions": True,
    "experimentalDecorators": True,
    "jsx": "preserve",
    "module": "preserve",
    "moduleDetection": "force",
    "moduleResolution": "bundler",
    "noEmit": True,
    "strict": True,
    "target": "esnext",
}
_NO_TYPE_DOWNLOADS = {
    "disableAutomaticTypeAcquisition": True,
    "tsserver": {"automaticTypeAcquisition": {"enabled": False}},
}


def server_spec(root: Path) -> LspServerSpec:
    return LspServerSpec(
        name="typescript",
        version=_VERSION,
        download=NpmPackage("typescript", _VERSION, megabytes=12),
        command=_command,
        setup=_setup,
        embedded_ending=".script.ts",
    )


def _command(sandbox: Sandbox) -> list[str | Path]:
    program = "tsc.exe" if sys.platform == "win32" else "tsc"
    # npm installs the one binary that fits the platform, and it needs no Node.js.
    found = sandbox.tools.glob(f"**/@typescript/typescript-*/lib/{program}")
    return [next(found), "--lsp", "--stdio"]


def _setup(sandbox: Sandbox) -> ServerSetup:
    generated, libraries = {}, dict(_libraries(sandbox))
    at_top = sandbox.source / "node_modules/@types"
    types = sorted(_GLOBAL_TYPES & {path.name for path in libraries if path.parent == at_top})
    for folder, aliases in _projects(sandbox).items():
        paths = {name: [(sandbox.source / path).as_posix()] for name, path in aliases.items()}
        options = {**_COMPILER_OPTIONS, "paths": paths, "types": types}
        project = {"compilerOptions": options, "include": _included(sandbox, folder)}
        generated[sandbox.source / folder / "tsconfig.json"] = json.dumps(project, sort_keys=True)
    return ServerSetup(
        generated=generated,
        libraries=libraries,
        library_files=(".d.ts", ".d.mts", ".d.cts", "package.json"),
        options={"disablePushDiagnostics": True, "userPreferences": _NO_TYPE_DOWNLOADS},
        settings={"typescript": _NO_TYPE_DOWNLOADS, "js/ts": _NO_TYPE_DOWNLOADS},
    )


def _included(sandbox: Sandbox, project: str) -> list[str]:
    """TypeScript's wildcards pass over names that start with a dot, so those are spelt out."""
    patterns = {"**/*"}
    for path in sandbox.files:
        if path.startswith(project) and (hidden := _HIDDEN.match(path, len(project))):
            patterns.add(hidden[0] if hidden.end() == len(path) else f"{hidden[0]}/**/*")
    return sorted(patterns)


def _libraries(sandbox: Sandbox) -> Iterator[tuple[Path, Path]]:
    """The typings of the packages that the source imports, and of those that they import."""
    if not sandbox.dependencies:
        return
    imports = {name for path in sandbox.files for name in _BARE_IMPORT.findall(sandbox.read(path))}
    names = {"/".join(name.split("/")[: 1 + name.startswith("@")]) for name in imports}
    for found in sandbox.dependencies:
        typings = map(typings_of, names | _GLOBAL_TYPES)
        for package in found.with_requirements([*names, *typings]):
            folder = sandbox.source / found.project / "node_modules" / package.name
            if package.modules:
                yield folder, next(iter(package.modules.values()))


def _projects(sandbox: Sandbox) -> dict[str, dict[str, str]]:
    """The `paths` of each project. A package is its own only if it reads a name in its own way."""
    homes = {folders(path)[0] for path in sandbox.manifests} | {""}
    targets: defaultdict[str, dict[str, str | None]] = defaultdict(dict)
    for path, name, target in _resolved_imports(sandbox):
        targets[name][next(folder for folder in folders(path) if folder in homes)] = target
    shared: dict[str, str] = {}
    own: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name, by_home in targets.items():
        is_agreed = len(set(by_home.values())) == 1
        for home, target in by_home.items():
            if target:
                (shared if is_agreed else own[home])[name] = target
    return {home: shared | own[home] for home in {"", *own}}


def _resolved_imports(sandbox: Sandbox) -> Iterator[tuple[str, str, str | None]]:
    """Each importing file, a name that it imports, and the file that the first pass finds."""
    resolver = Resolver.of_paths(sandbox.files, sandbox.manifests)
    for path in sandbox.files:
        for name in _BARE_IMPORT.findall(sandbox.read(path)):
            yield path, name, resolve(resolver, Importer(folders(path)[0]), name)
