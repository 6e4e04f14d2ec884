"""Which folder an import path stands for, going by `go.mod` and `go.work`."""

import posixpath
import re

from contextshrinker.core import Resolver, remembered, shared_depth
from contextshrinker.core import values as v
from contextshrinker_go.terms import package_of

_REPLACEMENT = re.compile(r'(?m)^\s*(?:replace\s+)?"?([^\s"]+)"?(?:\s+v\S+)?\s+=>\s+"?(\.[^\s"]*)')
_MODULE_LINE = re.compile(r'(?m)^\s*module\s+"?([^\s"]+)')
_REQUIREMENT = re.compile(r'(?m)^\s*(?:require\s+)?"?([^\s"]+)"?\s+v\d\S*\s*(?://.*)?$')


def import_package(resolver: Resolver, unit: v.Unit, path: str) -> v.Value:
    """A package of ours, an external one, or None for one that may be ours and is not found."""
    if folders := _folders_of(resolver, path):
        if len(folders) > 1:
            folders = sorted(folders, key=lambda folder: -shared_depth(folder, unit.path))
        return v.Module(package_of(folders[0]))
    if _may_be_ours(resolver, path):
        return None
    return v.External(path)


@remembered
def _folders_of(resolver: Resolver, path: str) -> list[str]:
    modules = _modules(resolver) or []
    folders = [
        f"{folder}{path[len(name) :]}/".lstrip("/").replace("//", "/")
        for name, folder in modules
        if _is_within(path, name)
    ]
    if not modules and not is_standard(path):  # part of a module, or GOPATH
        folders = _endings(path)
    return [folder for folder in folders if resolver.paths_of(package_of(folder))]


@remembered
def _may_be_ours(resolver: Resolver, path: str) -> bool:
    """Whether a package is generated or deleted, or is reached by a rule that is not read.

    Such a path is in one of our modules. Or no module requires it, and it ends like a folder here.
    """
    owners = [name for name, _ in _modules(resolver) or () if _is_within(path, name)]
    required = [name for name in _requirements(resolver) or () if _is_within(path, name)]
    if owners or required:
        return max(map(len, owners), default=0) >= max(map(len, required), default=0)
    folders = [] if is_standard(path) else _endings(path)[:-1]
    return any(resolver.paths_of(package_of(folder)) for folder in folders)


@remembered
def _modules(resolver: Resolver) -> list[tuple[str, str]]:
    """The name and the folder of each module, and of each that a folder replaces."""
    modules = []
    for manifest in (*resolver.paths_ending("go.work"), *resolver.paths_ending("go.mod")):
        text, folder = resolver.manifest(manifest) or "", manifest[: manifest.rfind("/") + 1]
        modules += [(name, folder) for name in _MODULE_LINE.findall(text)[:1]]
        for name, relative in _REPLACEMENT.findall(text):
            modules.append((name, f"{posixpath.normpath(folder + relative)}/".removeprefix("./")))
    return list(dict.fromkeys(modules))


@remembered
def _requirements(resolver: Resolver) -> set[str]:
    texts = [resolver.manifest(manifest) or "" for manifest in resolver.paths_ending("go.mod")]
    return {name for text in texts for name in _REQUIREMENT.findall(text)}


def is_standard(path: str) -> bool:
    return "." not in path.partition("/")[0]


def _is_within(path: str, module: str) -> bool:
    return f"{path}/".startswith(f"{module}/")


def _endings(path: str) -> list[str]:
    steps = path.split("/")
    return ["/".join(steps[start:]) + "/" for start in range(len(steps))]
