"""Where a project's environment may lie."""

import base64
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from contextshrinker.core import Workspace, folders

_FOLDERS = ".venv", "venv", "env", ".env", ".conda", ".pixi/envs/default"
_CONDA_NAME = re.compile(r"""^name: *["']?(\w[\w.-]*)""", re.MULTILINE)


def own_environment(workspace: Workspace, project: str) -> Path | None:
    """One in the project's folder or above it, or else the one that a tool keeps for it."""
    for folder in folders(project):
        for name in _FOLDERS:
            for marker in ("pyvenv.cfg", "conda-meta"):
                workspace.watch(workspace.root / folder / name / marker)
                if found := workspace.resolve(workspace.root / folder / name / marker):
                    return found.parent
    home = workspace.root / project
    return next(_of_poetry(workspace, home), None) or next(_of_conda(workspace, home), None)


def _of_poetry(workspace: Workspace, project: Path) -> Iterator[Path]:
    """Poetry names one after the project, a hash of its folder, and the version of Python."""
    cache = os.environ.get("POETRY_CACHE_DIR") or platformdirs.user_cache_dir("pypoetry", False)
    home = Path(os.environ.get("POETRY_VIRTUALENVS_PATH") or Path(cache, "virtualenvs"))
    digest = hashlib.sha256(os.fsencode(os.path.normcase(project))).digest()
    workspace.watch(home)
    found = home.glob(f"*-{base64.urlsafe_b64encode(digest).decode()[:8]}-py*")
    yield from sorted(found, key=os.path.getmtime, reverse=True)


def _of_conda(workspace: Workspace, project: Path) -> Iterator[Path]:
    """Conda lists the user's environments in one file. `environment.yml` may name one of them."""
    registry = Path.home() / ".conda/environments.txt"
    for file in (project / "environment.yml", project / "environment.yaml"):
        workspace.watch(file)
        if named := _CONDA_NAME.search(workspace.read(file)):
            workspace.watch(registry)
            for folder in map(Path, workspace.read(registry, registry.parent).splitlines()):
                if folder.parts[-2:] == ("envs", named[1]) and folder.is_dir():
                    yield folder
