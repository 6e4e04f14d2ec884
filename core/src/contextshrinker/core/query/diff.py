"""The files that differ from a commit, with their earlier contents, in each repository."""

import os
from pathlib import Path
from typing import NamedTuple

from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.workspace.git import (
    GitError,
    is_submodule,
    list_files,
    read_blobs,
    resolve_revision,
    run_git,
)

_FILE_MODES = "100644", "100755"


class Diff(NamedTuple):
    earlier: dict[str, bytes]  # by path; empty for a new file, and for one that is not text
    notes: list[str]  # on each repository that could not be compared as asked


def diff_since(snapshot: Snapshot, ref: str) -> Diff:
    """From a commit to the files on disk. For a branch, from where this one left it."""
    root = snapshot.folder.root
    folders = sorted(snapshot.scan.checkouts)
    if not folders:
        raise GitError(f"{root} is not in a git repository. Name the symbols instead.")
    if refusal := snapshot.scan.checkouts[folders[0]].refusal:
        raise GitError(refusal)
    earlier: dict[str, bytes] = {}
    bases: dict[Path, str] = {}
    failures: dict[str, GitError] = {}
    for folder in folders:
        checkout = root / folder
        outer = next((each for each in checkout.parents if each in bases), None)
        try:
            if outer and is_submodule(checkout):
                bases[checkout] = _recorded_commit(outer, bases[outer], checkout)
            else:
                bases[checkout] = _base(checkout, ref)
        except GitError as error:
            failures[folder] = error
            if ref == "HEAD" and not outer:
                continue
            bases[checkout] = _base(checkout, "HEAD")
        earlier |= _earlier_contents(snapshot, folder, bases[checkout])
    repositories = {folders[0], *(each for each in folders if not is_submodule(root / each))}
    if repositories <= failures.keys():
        raise failures[folders[0]]
    notes = [f"{each or '.'} is not compared with {ref}: {why}" for each, why in failures.items()]
    return Diff(earlier, notes)


def _base(checkout: Path, ref: str) -> str:
    start, dots, end = ref.replace("...", "..").partition("..")
    if dots and resolve_revision(checkout, end or "HEAD") != resolve_revision(checkout, "HEAD"):
        raise GitError(
            f"Only the files on disk are indexed. Check out {end}, or give {start} alone."
        )
    is_shallow = run_git(checkout, "rev-parse", "--is-shallow-repository").strip() == b"true"
    try:
        commit = resolve_revision(checkout, start or "HEAD")
    except GitError as error:
        if ref == "HEAD":  # before the first commit, everything is new
            return _empty_tree(checkout)
        if is_shallow:
            raise GitError(f"{error} This is a shallow clone: fetch it first.") from error
        raise
    try:
        return run_git(checkout, "merge-base", commit, "HEAD").decode().strip()
    except GitError:
        # A shallow clone hides the parents of its last commit, whose own text still names them.
        header = run_git(checkout, "cat-file", "commit", "HEAD").partition(b"\n\n")[0]
        if is_shallow and f"\nparent {commit}".encode() not in header:
            raise GitError(
                f"This shallow clone has no commit in common with {start}. "
                "Run `git fetch --unshallow`, or deepen it to where the branch began."
            ) from None
        return commit  # unrelated histories have no common commit


def _recorded_commit(outer: Path, base: str, submodule: Path) -> str:
    """Where a submodule stood at a commit of the repository around it."""
    path = submodule.relative_to(outer).as_posix()
    listed = run_git(outer, "ls-tree", base, "--", path).split()
    if listed[1:2] != [b"commit"]:
        return _empty_tree(submodule)
    return resolve_revision(submodule, listed[2].decode())


def _empty_tree(checkout: Path) -> str:
    return run_git(checkout, "hash-object", "-t", "tree", "--stdin").decode().strip()


def _earlier_contents(snapshot: Snapshot, folder: str, base: str) -> dict[str, bytes]:
    checkout, prefix = snapshot.folder.root / folder, folder and f"{folder}/"
    options = "--raw", "-z", "--no-abbrev", "--relative", "--no-renames"
    fields = run_git(checkout, "diff", *options, base, "--").decode(errors="replace").split("\0")
    objects = {}  # the hash of each file at the base, or nothing if it was none
    for record, path in zip(fields[::2], fields[1::2], strict=False):
        mode, _, name, *_ = record.removeprefix(":").split()
        objects[path] = name if mode in _FILE_MODES else ""
    # Git does not look at a file that is marked skip-worktree or assume-unchanged.
    for record in list_files(checkout, "-v", "--stage"):
        about, _, path = record.partition("\t")
        if not about.startswith("H") and prefix + path in snapshot.entries:
            objects.setdefault(path, about.split()[2])
    for path in list_files(checkout, "--others", "--exclude-standard"):
        if prefix + path in snapshot.entries:
            objects.setdefault(path, "")
    wanted = [
        path
        for path, name in objects.items()
        if name and (prefix + path in snapshot.entries or not os.path.lexists(checkout / path))
    ]
    blobs = dict(zip(wanted, read_blobs(checkout, [objects[path] for path in wanted]), strict=True))
    return {prefix + path: blobs.get(path, b"") for path in objects}
