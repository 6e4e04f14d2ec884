"""Where a project starts."""

import os
import stat
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.workspace.folders import PROJECT_DIR
from contextshrinker.core.workspace.git import checkout_around, common_dir, is_ignored, pointer

_FIX = "Pass --workspace with the folder of one project."
_CHECKOUTS = ".git", ".hg", ".jj"
_SETTINGS = [f"{PROJECT_DIR}/{name}" for name in ("config.json", "boundaries.json", "ignore")]
_SIGNS = PROJECT_DIR, "pyproject.toml", "package.json", "go.mod", "pom.xml", "composer.json"


def find_root(workspace: str | Path | None = None) -> Path:
    """The given folder, else the project around `CLAUDE_PROJECT_DIR` or the working folder."""
    chosen = workspace or os.environ.get("CLAUDE_PROJECT_DIR")
    try:
        root = Path(chosen or ".").expanduser().resolve(strict=True)
        if not workspace:
            root = _enclosing(root)
    except (OSError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ContextShrinkerError(
            f"Cannot open the workspace {chosen or '.'}: {cause}. {_FIX}"
        ) from error
    if not root.is_dir():
        raise ContextShrinkerError(f"The workspace {root} is not a folder. {_FIX}")
    if _is_too_wide(root):
        raise ContextShrinkerError(
            f"No project found: {root} is your home folder, holds it, or is a filesystem root. "
            + _FIX
        )
    return root


def _enclosing(start: Path) -> Path:
    """The nearest checkout or folder with settings. Failing that, the outermost project.

    A bare index does not make a project, as one `--workspace pkg` leaves one behind.
    """
    outermost = start
    for folder in (start, *start.parents):
        if _is_too_wide(folder) or (folder != start and folder.stat().st_mode & stat.S_ISVTX):
            break  # the sticky bit marks a folder that all users share, such as /tmp
        if _holds(folder, _SETTINGS):
            return folder
        if _holds(folder, _CHECKOUTS):
            return outermost if is_ignored(start) else folder
        if _holds(folder, _SIGNS):
            outermost = folder
    return outermost


def _holds(folder: Path, names: Iterable[str]) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def _is_too_wide(folder: Path) -> bool:
    home = Path(os.path.realpath(os.path.expanduser("~")))
    return folder == folder.parent or home.is_relative_to(folder)


def relative_path(root: Path, path: str) -> str:
    """A path as a user gave it, in the form that the index uses. The root itself is empty."""
    if "\0" in path:
        raise ContextShrinkerError("A path cannot hold a NUL character.")
    full = Path(os.path.normpath(root / path.strip().replace("\\", "/")))
    if not full.is_relative_to(root):
        full = Path(os.path.realpath(full))  # the root may have been reached through a link
    if not full.is_relative_to(root):
        raise ContextShrinkerError(
            f"{path} is outside the workspace {root}. Give a path inside it."
        )
    relative = "/".join(full.relative_to(root).parts)
    # People type a name with accents composed, and macOS often stores it decomposed.
    spellings = [relative, *(unicodedata.normalize(form, relative) for form in ("NFC", "NFD"))]
    if len(set(spellings)) == 1:
        return relative
    return next((each for each in spellings if _is_listed(root / each)), relative)


def _is_listed(path: Path) -> bool:
    return path.parent.is_dir() and path.name in os.listdir(path.parent)


def sibling_worktrees(root: Path) -> list[Path]:
    """The same folder in the other worktrees of its repository, the main one first."""
    top = checkout_around(root)
    if top is None:
        return []
    common = common_dir(top)
    markers = [common, *(pointer(each) for each in sorted(common.glob("worktrees/*/gitdir")))]
    tops = [marker.parent for marker in markers if marker and marker.name == ".git"]
    siblings = [each / root.relative_to(top) for each in tops if each != top]
    return [each for each in siblings if os.path.isdir(each)]
