"""Finds virtual and conda environments, and reads their packages from the installers' records."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from contextshrinker.core import Dependencies, Package, Workspace, folders
from contextshrinker_python.environments import own_environment
from contextshrinker_python.requirements import PROJECT_FILE, normal, requirements_in

_HEADER = re.compile(r"^(Name|Version|Requires-Dist): *(.*)", re.MULTILINE)


def installed_packages(workspace: Workspace) -> list[Dependencies]:
    """Each project's own environment, or else the active one."""
    required: dict[str, set[str]] = {}
    for path in workspace.files:
        if PROJECT_FILE.fullmatch(path.rpartition("/")[2]):
            names = requirements_in(path, workspace.read(workspace.root / path))
            required.setdefault(folders(path)[0], set()).update(names)
    projects: dict[Path | None, list[str]] = {}
    for project in required or [""]:
        projects.setdefault(own_environment(workspace, project), []).append(project)
    found = []
    for environment, users in projects.items():
        wanted = {name for project in users for name in required.get(project, ())}
        if environment:
            place = environment.as_posix().removeprefix(f"{workspace.root.as_posix()}/")
            packages = list(_packages(workspace, environment))
        else:
            place, packages = _active(workspace, wanted)
        missing = sorted(wanted - {package.name for package in packages})
        if packages or (missing and len(projects) == 1):
            listed = tuple(packages), tuple(missing)
            found.append(Dependencies(place, users[0], *listed, has_modules_by_path=True))
    return found


def _active(workspace: Workspace, wanted: set[str]) -> tuple[str, list[Package]]:
    """The user's shell names it. It may be another project's, if it lacks most of what we need."""
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if folder := os.environ.get(variable):
            packages = list(_packages(workspace, Path(folder)))
            if 2 * len(wanted.intersection(each.name for each in packages)) > len(wanted):
                return folder, packages
    return "any environment", []


def _packages(workspace: Workspace, environment: Path) -> Iterator[Package]:
    sites = [*environment.glob("lib/python*/site-packages"), environment / "Lib/site-packages"]
    found = dict.fromkeys(filter(None, (workspace.resolve(site, environment) for site in sites)))
    if not found:
        workspace.watch(environment / "lib")
        workspace.report(environment, "has no site-packages")
    for site in found:
        workspace.watch(site)
        for record in sorted(site.glob("*.dist-info")):
            metadata = workspace.read(record / "METADATA", site).partition("\n\n")[0]
            headers = _HEADER.findall(metadata)
            if not {"Name", "Version"} <= (fields := dict(headers)).keys():
                workspace.report(record, "is damaged")
                continue
            listed = workspace.read(record / "RECORD", site).splitlines()
            files = (line.partition(",")[0] for line in listed)
            tops = {file.partition("/")[0] for file in files if file.endswith((".py", ".pyi"))}
            modules = {
                top.removesuffix(".py"): path
                for top in sorted(tops - {".."})
                if (path := workspace.resolve(site / top, site))
            }
            requires = [normal(text) for key, text in headers if key == "Requires-Dist"]
            yield Package(normal(fields["Name"]), fields["Version"], modules, tuple(requires))
