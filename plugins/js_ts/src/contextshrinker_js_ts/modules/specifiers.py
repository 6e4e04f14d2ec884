"""Which file an import specifier means.

A relative specifier is a path. Any other is tried against `package.json`'s `imports`, the
`tsconfig`'s `paths` and `baseUrl`, the bundlers' aliases and the workspace's packages, in that
order. One that leads to no file is external only if it cannot be ours. Otherwise it stays unknown,
so that the calls through it are listed as possible.
"""

import posixpath
import re
from collections.abc import Iterator

from contextshrinker.core import Resolver, folders, remembered
from contextshrinker.core import values as v
from contextshrinker_js_ts.modules import manifests
from contextshrinker_js_ts.modules.aliases import aliases_for
from contextshrinker_js_ts.modules.files import ENDINGS, Importer, nearest, probe, read_json
from contextshrinker_js_ts.modules.packages import (
    PACKAGE,
    dependency,
    in_workspace,
    own_package,
    package_home,
)
from contextshrinker_js_ts.modules.tsconfig import in_other_roots, project_of
from contextshrinker_js_ts.vocabulary import WHOLE, Label, Specifier

_DECLARATIONS = re.compile(r"(.*)\.d\.([cm]?)ts")
_PLATFORM = re.compile(
    r"\w+:.*|\$app|\$env|assert|async_hooks|buffer|child_process|cluster|console|constants|crypto"
    r"|dgram|diagnostics_channel|dns|domain|events|fs|https?|http2|inspector|module|net|os|path"
    r"|perf_hooks|process|querystring|readline|repl|stream|string_decoder|timers|tls|tty|url|util"
    r"|v8|vm|worker_threads|zlib"
)


def import_module(resolver: Resolver, unit: v.Unit, specifier: str) -> v.Value:
    wants_whole = specifier.startswith(Specifier.VALUE)
    name = specifier.removeprefix(Specifier.VALUE).removeprefix(Specifier.REQUIRED)
    is_required = name != specifier or unit.path.endswith((".cjs", ".cts"))
    importer = Importer(folders(unit.path)[0], is_required, unit.is_test)
    path = resolve(resolver, importer, name.partition("?")[0]) if name else unit.path
    if path is None:
        if _may_be_ours(resolver, importer, name):
            return None
        return _described(resolver, unit, name, wants_whole) or v.External(name)
    if wants_whole and isinstance(
        resolver.settle(whole := resolver.exported(path, WHOLE)), v.Entity
    ):
        return whole
    return v.Module(path)


def _described(resolver: Resolver, unit: v.Unit, package: str, wants_whole: bool) -> v.Value:
    """A package for which the repository has a `declare module`."""
    for module in resolver.nearest_labelled(Label.AMBIENT + package, unit):
        exports = resolver.content(module.unit, module.declaration.type, ())
        whole = resolver.find_member(exports, WHOLE)
        if whole and wants_whole:
            return whole
        return v.both(filter(None, (exports, v.Entity((module,)), resolver.settle(whole))))
    return None


@remembered
def resolve(resolver: Resolver, importer: Importer, specifier: str) -> str | None:
    suffixes = project_of(resolver, importer.folder).suffixes
    for candidate in _candidates(resolver, importer, specifier):
        if path := probe(resolver, candidate, suffixes):
            described = _DECLARATIONS.fullmatch(path)
            if described and resolver.exists(code := f"{described[1]}.{described[2]}js"):
                return code  # calls go to the code, and not to its description
            return path
    return None


def _candidates(resolver: Resolver, importer: Importer, specifier: str) -> Iterator[str]:
    folder, project = importer.folder, project_of(resolver, importer.folder)
    if specifier.startswith("."):
        yield folder + specifier
        yield from in_other_roots(folder + specifier, project.root_dirs)
        return
    home = package_home(resolver, folder)
    if specifier.startswith("#"):
        imports = read_json(resolver, f"{home}package.json").get("imports")
        entries = manifests.targets(imports, specifier, is_required=importer.is_required)
        yield from (home + entry for entry in manifests.sources_first(entries))
    yield from manifests.targets(project.paths, specifier)
    yield from (f"{base}/{specifier}" for base in project.base_urls)
    for owner, aliases in aliases_for(resolver, importer):
        for target in manifests.targets(aliases, specifier):
            if target.startswith("/"):
                yield target.lstrip("/")
            else:
                yield owner + target
                yield from in_workspace(resolver, importer, target)
    if specifier.startswith("/"):  # bundlers serve the project's folder as the root
        yield home + specifier[1:]
    yield from in_workspace(resolver, importer, specifier)


@remembered
def _may_be_ours(resolver: Resolver, importer: Importer, specifier: str) -> bool:
    """Whether a specifier that leads to no file may still mean one of the workspace's."""
    package = PACKAGE.findall(specifier)[0]
    if specifier.startswith((".", "/", "#", "@/", "~")) or own_package(resolver, importer, package):
        return True
    if _PLATFORM.fullmatch(package) or dependency(resolver, importer.folder, package):
        return False
    tables = [project_of(resolver, importer.folder).paths]
    tables += [aliases for _, aliases in aliases_for(resolver, importer)]
    if any(manifests.match(table, specifier)[1] not in ("", specifier) for table in tables):
        return True
    if "/" not in specifier and not nearest(resolver, importer.folder, "package.json"):
        return False  # nothing could have declared it, and it looks like a package
    # Nothing declares it, so it may be an alias that is set up in a way that is not read.
    stem = posixpath.splitext(posixpath.basename(specifier))[0].lstrip("@$")
    names = [name + ending for name in (stem, f"{stem}/index") for ending in ENDINGS]
    return any(map(resolver.paths_ending, names))
