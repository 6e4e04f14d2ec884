"""The packages that an importer depends on, and those that the workspace holds itself."""

import posixpath
import re
from collections.abc import Iterator

from contextshrinker.core import Resolver, folders, remembered, shared_depth
from contextshrinker_js_ts.modules import manifests
from contextshrinker_js_ts.modules.files import Importer, nearest, read_json
from contextshrinker_js_ts.modules.manifests import Json, strings

PACKAGE = re.compile(r"(?:@[^/]+/)?[^/]*")
_LINKED = re.compile(r"(?:file|link|portal):(.*)|(?:workspace:)?(\..*)")
_RENAMED = re.compile(r"workspace:(@?[^@]+)@.*")


def dependency(resolver: Resolver, folder: str, name: str) -> tuple[str, str] | None:
    """The nearest folder whose `package.json` depends on a package, and the version."""
    for home in folders(folder):
        for version in strings((_dependencies(resolver, home) or {}).get(name)):
            return home, version
    return None


@remembered
def _dependencies(resolver: Resolver, home: str) -> Json:
    return manifests.dependencies(read_json(resolver, f"{home}package.json"))


def in_workspace(resolver: Resolver, importer: Importer, specifier: str) -> Iterator[str]:
    name = PACKAGE.findall(specifier)[0]
    if manifest := own_package(resolver, importer, name):
        subpath = "." + specifier[len(name) :]
        entries = manifests.entry_points(
            read_json(resolver, manifest), subpath, is_required=importer.is_required
        )
        yield from (folders(manifest)[0] + entry for entry in entries)


def own_package(resolver: Resolver, importer: Importer, name: str) -> str | None:
    """The `package.json` of the workspace's package that an importer knows by a name."""
    home, version = dependency(resolver, importer.folder, name) or ("", "")
    if linked := _LINKED.fullmatch(version):
        manifest = posixpath.normpath(f"{home}{linked[1] or linked[2]}/package.json")
        if resolver.exists(manifest):
            return manifest
    if renamed := _RENAMED.fullmatch(version):
        name = renamed[1]
    namesakes = (_packages(resolver) or {}).get(name, ())
    return max(namesakes, key=lambda path: shared_depth(path, importer.folder), default=None)


@remembered
def _packages(resolver: Resolver) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in resolver.paths_ending("package.json"):
        for name in strings(read_json(resolver, path).get("name")):
            found.setdefault(name, []).append(path)
    return found


def package_home(resolver: Resolver, folder: str) -> str:
    """The folder of the package that a folder is in."""
    return folders(nearest(resolver, folder, "package.json") or "")[0]
