"""Finds virtual and conda environments, and reads their packages from the installers' records."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from contextshrinker.core import Dependencies, Package, Workspace, folders

_PROJECT_FILE = re.compile(r"pyproject\.toml|setup\.py|requirements[\w-]*\.txt|environment\.ya?ml")
_ENVIRONMENTS = ".venv", "venv", "env", ".env", ".conda", ".pixi/envs/default"
_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")
_HEADER = re.compile(r"^(Name|Version|Requires-Dist): *(.*)", re.MULTILINE)


def installed_packages(workspace: Workspace) -> list[Dependencies]:
    """Each project's own environment, or that of a folder above it, or else the active one."""
    required: dict[str, set[str]] = {}
    for path in workspace.files:
        if _PROJECT_FILE.fullmatch(path.rpartition("/")[2]):
            required.setdefault(folders(path)[0], set()).update(_requirements(workspace, path))
    projects: dict[Path | None, list[str]] = {}
    for project in required or [""]:
        nearest = next((found for f in folders(project) for found in _local(workspace, f)), None)
        projects.setdefault(nearest, []).append(project)
    found = []
    for environment, users in projects.items():
        wanted = {name for project in users for name in required.get(project, ())}
        if environment:
            place = environment.relative_to(workspace.root).as_posix()
            packages = list(_packages(workspace, environment))
        else:
            place, packages = _active(workspace, wanted)
        missing = sorted(wanted - {package.name for package in packages})
        if packages or (missing and len(projects) == 1):
            listed = tuple(packages), tuple(missing)
            found.append(Dependencies(place, users[0], *listed, has_modules_by_path=True))
    return found


def _local(workspace: Workspace, folder: str) -> Iterator[Path]:
    for name in _ENVIRONMENTS:
        for marker in ("pyvenv.cfg", "conda-meta"):
            workspace.watch(workspace.root / folder / name / marker)
            if found := workspace.resolve(workspace.root / folder / name / marker):
                yield found.parent


def _active(workspace: Workspace, wanted: set[str]) -> tuple[str, list[Package]]:
    """The user's shell names it. It may be another project's, if it lacks most of what we need."""
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if folder := os.environ.get(variable):
            packages = list(_packages(workspace, Path(folder)))
            if 2 * len(wanted.intersection(each.name for each in packages)) > len(wanted):
                return folder, packages
    return "no environment", []


def _packages(workspace: Workspace, environment: Path) -> Iterator[Package]:
    sites = [*environment.glob("lib/python*/site-packages"), environment / "Lib/site-packages"]
    for site in dict.fromkeys(filter(None, (workspace.resolve(s, environment) for s in sites))):
        workspace.watch(site)
        for record in sorted(site.glob("*.dist-info")):
            metadata = workspace.read(record / "METADATA", site).partition("\n\n")[0]
            headers = _HEADER.findall(metadata)
            if not {"Name", "Version"} <= (fields := dict(headers)).keys():
                continue
            listed = workspace.read(record / "RECORD", site).splitlines()
            files = (line.partition(",")[0] for line in listed)
            tops = {file.partition("/")[0] for file in files if file.endswith((".py", ".pyi"))}
            modules = {
                top.removesuffix(".py"): path
                for top in sorted(tops - {".."})
                if (path := workspace.resolve(site / top, site))
            }
            requires = [_normal(text) for key, text in headers if key == "Requires-Dist"]
            yield Package(_normal(fields["Name"]), fields["Version"], modules, tuple(requires))


def _requirements(workspace: Workspace, path: str) -> set[str]:
    """Those that hold on every platform."""
    text = workspace.read(workspace.root / path)
    lines = text.split("\n") if path.endswith("requirements.txt") else []
    if path.endswith(".toml"):
        with suppress(tomllib.TOMLDecodeError):
            lines = tomllib.loads(text).get("project", {}).get("dependencies", [])
    return {_normal(line) for line in lines if ";" not in line and "://" not in line} - {""}


def _normal(requirement: str) -> str:
    name = _NAME.match(requirement.strip())
    return re.sub(r"[-_.]+", "-", name[0]).lower() if name else ""
