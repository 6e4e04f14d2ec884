"""Runs git on a repository that is not trusted, and finds git's own folders without it."""

import io
import os
from collections.abc import Sequence
from pathlib import Path

from contextshrinker.core.errors import ContextShrinkerError

_TIMEOUT = 60

# Every setting through which a command that only reads would start another program.
_HARMLESS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "color.ui": "never",
    "diff.autoRefreshIndex": "false",
    "log.showSignature": "false",
}
_NO_FILTER = {"clean": "", "smudge": "", "process": "", "required": "false"}
_NO_DRIVERS = ("--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all")
_DIFFING = {"diff", "diff-files", "diff-index", "diff-tree", "log", "show"}
_NEVER_FILTERING = {"config", "rev-parse", "merge-base", "cat-file"}


class GitError(ContextShrinkerError):
    """Git is missing, or refused a command."""


class OwnershipError(GitError):
    """Git does not trust a checkout that another user owns."""


def run_git(folder: Path, command: str, *arguments: str, given: bytes = b"") -> bytes:
    """The output of a command that reads. No program that the repository names is started."""
    settings = dict(_HARMLESS)
    if command not in _NEVER_FILTERING:
        for key in read_config(folder):
            if key.startswith("filter."):
                driver = key.rpartition(".")[0]
                settings |= {f"{driver}.{name}": value for name, value in _NO_FILTER.items()}
    options = _NO_DRIVERS if command in _DIFFING else ()
    return _run(folder, [command, *options, *arguments], settings, given)


def list_files(folder: Path, *options: str) -> list[str]:
    return run_git(folder, "ls-files", "-z", *options).decode(errors="replace").split("\0")[:-1]


def read_blobs(folder: Path, names: Sequence[str]) -> list[bytes]:
    """The contents of some objects, by their hashes, in one call. Each must be there."""
    given = "".join(f"{name}\n" for name in names).encode()
    output = io.BytesIO(run_git(folder, "cat-file", "--batch", given=given) if names else b"")
    blobs = []
    for name in names:
        size = output.readline().split()[-1]
        if not size.isdigit():
            raise GitError(f"This partial clone lacks the object {name}. Run `git diff` to get it.")
        blobs.append(output.read(int(size)))
        output.readline()
    return blobs


def read_config(folder: Path) -> dict[str, str]:
    entries = os.fsdecode(run_git(folder, "config", "--list", "-z")).split("\0")
    return {key: value for key, _, value in (each.partition("\n") for each in entries)}


def resolve_revision(folder: Path, name: str) -> str:
    """The hash of the commit that a user named, which is safe to pass on as an argument."""
    try:
        found = run_git(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except GitError as error:
        raise GitError(f"Cannot find the commit {name!r}. {error}") from error
    return found.decode().strip()


def _run(folder: Path, arguments: list[str], settings: dict[str, str], given: bytes) -> bytes:
    import shutil
    import subprocess

    # Windows looks in the working folder first, where a repository may ship a `git.exe`.
    folders = [each for each in os.get_exec_path() if os.path.isabs(each)]
    name = "git.exe" if os.name == "nt" else "git"
    program = next(filter(None, (shutil.which(os.path.join(each, name)) for each in folders)), None)
    if program is None:
        raise GitError("git is not on the PATH. Install it, or add its folder.")
    # A hook that starts us exports GIT_DIR and the like, which would point git elsewhere.
    environment = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith("GIT_") or key.startswith("GIT_CONFIG_")
    }
    # The user's own settings, such as `safe.directory`, stay. Ours come last, and so win.
    count = environment.get("GIT_CONFIG_COUNT", "")
    first = int(count) if count.isdecimal() else 0
    environment |= {
        "GIT_ALLOW_PROTOCOL": "",  # a partial clone would fetch, through a command of its choice
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_CONFIG_COUNT": str(first + len(settings)),
    }
    for number, (key, value) in enumerate(settings.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    try:
        done = subprocess.run(
            # Git before 2.31 ignores the variables, and fails on this option.
            [program, "--no-pager", "--config-env=gc.auto=GIT_OPTIONAL_LOCKS", *arguments],
            cwd=folder,
            env=environment,
            input=given,
            capture_output=True,
            timeout=_TIMEOUT,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise GitError(f"git {arguments[0]} failed: {error}") from error
    if b"dubious ownership" in done.stderr:
        raise OwnershipError(
            f"git refuses {folder}, which another user owns (dubious ownership). If you trust it, "
            f"run `git config --global --add safe.directory {checkout_around(folder)}`."
        )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git {arguments[0]} failed: {cause}")
    return done.stdout


def checkout_around(folder: Path) -> Path | None:
    """The top of the checkout that holds a folder."""
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def git_dir(top: Path) -> Path:
    """Where a checkout keeps its own state, such as its index."""
    return pointer(top / ".git") or top / ".git"


def common_dir(top: Path) -> Path:
    """Where a checkout keeps what it shares with its other worktrees."""
    own = git_dir(top)
    return pointer(own / "commondir") or own


def is_ignored(folder: Path) -> bool:
    """Whether the checkout around a folder leaves all of it out."""
    top = checkout_around(folder) or folder
    try:
        path = f"./{folder.relative_to(top).as_posix()}"
        return top != folder and bool(run_git(top, "check-ignore", path))
    except GitError:  # which is also how it says no
        return False


def is_submodule(top: Path) -> bool:
    """Its state is kept elsewhere, and unlike a worktree's is not shared."""
    return top / ".git" != git_dir(top) == common_dir(top)


def pointer(file: Path) -> Path | None:
    """The path that one of git's one-line files leads to."""
    try:
        if not file.is_file():
            return None
        with file.open("rb") as lines:
            target = os.fsdecode(lines.readline(4096)).removeprefix("gitdir:").strip()
        return Path(os.path.realpath(file.parent / target))
    except (OSError, ValueError):
        return None
