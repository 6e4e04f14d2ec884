"""ty, which is installed with this plugin."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ty import find_ty_bin

from contextshrinker.core import LspServerSpec, Sandbox, ServerSetup

_IMPORT = re.compile(r"^[ \t]*(?:from|import)[ \t]+(\w+)", re.MULTILINE)
# Many folders have these, and nothing imports them from afar.
_LOCAL_NAMES = {"conftest", "docs", "examples", "scripts", "setup", "test", "tests"}


def server_spec(root: Path) -> LspServerSpec:
    return LspServerSpec(
        name="ty",
        version="1.5.0",
        command=lambda _: [find_ty_bin(), "server"],
        setup=_setup,
        needs_annotations=True,
    )


def _setup(sandbox: Sandbox) -> ServerSetup:
    roots = [str(sandbox.source / folder) for folder in _import_roots(sandbox)]
    environment = {"root": [str(sandbox.source), *roots]}
    packages = sandbox.home / "packages"
    if libraries := {packages / path.name: path for path in _imported_modules(sandbox)}:
        environment["extra-paths"] = [str(packages)]
    return ServerSetup(
        libraries=libraries,
        library_files=(".py", ".pyi", "py.typed"),
        generated={sandbox.source / "ty.toml": ""},  # ends the search for settings further up
        options={"diagnosticMode": "off", "untrustedWorkspace": True},
        settings={"ty": {"diagnosticMode": "off", "configuration": {"environment": environment}}},
    )


def _imported_modules(sandbox: Sandbox) -> Iterator[Path]:
    """The installed modules that the source needs. An installed copy of its own would hide it."""
    if not sandbox.dependencies:
        return
    names = {name for path in sandbox.files for name in _IMPORT.findall(sandbox.read(path))}
    roots = [PurePosixPath(), *_import_roots(sandbox)]
    files = map(PurePosixPath, sandbox.files)
    own = {
        f.relative_to(r).parts[0].removesuffix(".py")
        for f in files
        for r in roots
        if f.is_relative_to(r)
    }
    for found in sandbox.dependencies:
        imported = [
            package.name
            for package in found.packages
            if any(module.removesuffix("-stubs") in names for module in package.modules)
        ]
        for package in found.with_requirements(imported):
            yield from (path for module, path in package.modules.items() if module not in own)


def _import_roots(sandbox: Sandbox) -> list[PurePosixPath]:
    """The folders that hold top-level packages, except those that would hide another's module."""
    files = [PurePosixPath(path) for path in sandbox.files]
    packages = {file.parent for file in files if file.stem == "__init__"}
    names: defaultdict[PurePosixPath, set[str]] = defaultdict(set)
    for package in packages:
        if packages.isdisjoint(package.parents):
            names[package.parent].add(package.name)
    top = PurePosixPath()
    for file in files:
        if file.parent in names or file.parent == top:
            names[file.parent].add(file.stem)
    counts = Counter(name for each in names.values() for name in each)
    counts.update(sys.stdlib_module_names)
    return sorted(
        folder
        for folder, found in names.items()
        if folder != top and all(counts[name] == 1 for name in found - _LOCAL_NAMES)
    )
