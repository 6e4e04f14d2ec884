"""The one decision of whether a path belongs in the index, and why.

In order: secrets are never read; the project's own rules; the built-in ones; then git's.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from contextshrinker.core.workspace import git, kinds
from contextshrinker.core.workspace.folders import PROJECT_DIR
from contextshrinker.core.workspace.rules import Rules, lines_of
from contextshrinker.core.workspace.settings import CONFIG, load_settings

if TYPE_CHECKING:
    from contextshrinker.core.registry import Registry

IGNORE_FILES = (".csignore", f"{PROJECT_DIR}/ignore")
SIGNS = frozenset([".git", ".gitignore", *kinds.MARKERS, *kinds.VENDOR_MARKERS])
"""Names whose presence changes what is kept of the folder that holds them."""


class Checkout(Struct, frozen=True):
    """What only git can tell about a checkout. A scan keeps it, so that a rescan runs no git."""

    tracked: tuple[str, ...] = ()  # files that git tracks although its rules ignore them
    global_rules: str = ""
    ignore_case: bool = False
    absent: tuple[str, ...] = ()  # files that a sparse checkout leaves off the disk
    refusal: str = ""  # why git, though it is there, will not tell


def ask_git(folder: Path) -> Checkout:
    """Ask about the part of a checkout that lies below a folder."""
    try:
        config = git.read_config(folder)
        tracked = git.list_files(folder, "-c", "-i", "--exclude-standard")
        is_sparse = any(each == "true" for key, each in config.items() if "sparsecheckout" in key)
        tagged = git.list_files(folder, "-t") if is_sparse else []
    except git.OwnershipError as error:
        return Checkout(refusal=str(error))
    except git.GitError:
        return Checkout()  # the ignore files still apply
    default = os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "ignore")
    return Checkout(
        tuple(tracked),
        os.path.join(folder, os.path.expanduser(config.get("core.excludesfile", default))),
        config.get("core.ignorecase") == "true",
        tuple(each[2:] for each in tagged if each.startswith("S ")),
    )


class _Layer(NamedTuple):
    """One of git's ignore files, and how to make a workspace path relative to it."""

    rules: Rules
    cut: int
    prefix: str = ""


class Scope(NamedTuple):
    """What holds inside one folder."""

    layers: tuple[_Layer, ...] = ()  # the nearest first
    checkout: str | None = None
    excluded: str | None = None  # why the folder is out, if it is entered only for exceptions
    ignored: str | None = None  # the same, by git's rules


class Filter:
    """Decides top down: `enter` a folder, then ask about each of its entries."""

    def __init__(self, root: Path, registry: Registry, checkouts: dict[str, Checkout]) -> None:
        settings = load_settings(root)
        self.root = root
        self.checkouts = checkouts
        self._registry = registry
        self._extensions = {
            spelling
            for each in settings.extensions
            for spelling in (each.lower(), "." + each.lower().lstrip("*."))
        }
        own = [(f"the `ignore` setting of {CONFIG}", each) for each in settings.ignore]
        for name in IGNORE_FILES:
            own += [] if os.path.islink(root / name) else lines_of(root / name, name)
        self._own = Rules(own)
        self._built_in = Rules(("the built-in rules", each) for each in kinds.SKIPPED)
        self._build_output = Rules(("the built-in rules", each) for each in kinds.BUILD_OUTPUT)
        self._tracked: set[str] = set()  # with their folders
        self.sources: list[Path] = []  # the files of rules that have been read

    def wants(self, path: str) -> bool:
        """Whether this is a kind of file that is indexed."""
        kind = kinds.extension(path)
        return kind not in kinds.BINARY or kind in self._extensions

    def enter(self, folder: str, outer: Scope, signs: list[str]) -> Scope:
        """The scope inside a folder, from what `judge` said of it and the `SIGNS` that it holds."""
        scope = outer
        here = self.root / folder if signs else self.root
        if folder and signs and (what := self._foreign(folder, outer, signs)):
            rule = self._own.match(folder, True)
            if rule is None or rule.excludes:
                return scope._replace(excluded=scope.excluded or what)
        if ".git" in signs:
            scope = self._enter_checkout(folder, here)._replace(excluded=scope.excluded)
        elif not folder and (top := git.checkout_around(self.root)):
            scope = self._enter_checkout(folder, top)
        if ".gitignore" in signs and not os.path.islink(here / ".gitignore"):
            prefix = folder and f"{folder}/"
            rules = self._read(here / ".gitignore", f"{prefix}.gitignore", scope.checkout)
            scope = scope._replace(layers=(_Layer(rules, len(prefix)), *scope.layers))
        return scope

    def judge(self, path: str, is_folder: bool, scope: Scope) -> Scope:
        """The scope with the reasons, if any, why one of its entries is out."""
        if rule := self._own.match(path, is_folder):
            excluded = f"ignored by {rule}" if rule.excludes else None
            return scope._replace(excluded=excluded, ignored=None)
        if scope.excluded:
            return scope
        rule = self._built_in.match(path, is_folder)
        if is_folder and scope.checkout is None:
            rule = rule or self._build_output.match(path, True)
        if rule:
            return scope._replace(excluded=f"ignored by {rule}; `!` in .csignore brings it back")
        if not is_folder and path in self._tracked:
            return scope._replace(ignored=None)
        ignored = scope.ignored or _ignored(scope.layers, path, is_folder)
        # Outside git nothing says what was tracked, and a lost manifest breaks every import.
        if ignored and scope.checkout is None and not is_folder and self._is_manifest(path):
            return scope
        return scope._replace(ignored=ignored) if ignored else scope

    def is_worth_entering(self, folder: str, scope: Scope) -> bool:
        """Whether a folder is kept, or holds an exception to the rule that leaves it out."""
        if scope.excluded or (scope.ignored and folder not in self._tracked):
            return self._own.brings_back_below(folder)
        return True

    def _is_manifest(self, path: str) -> bool:
        language = self._registry.language_for(path)
        return language is not None and not path.endswith(language.extensions)

    def _foreign(self, folder: str, outer: Scope, signs: list[str]) -> str | None:
        here = self.root / folder
        nested = ".git" in signs and outer.checkout is not None
        if nested and git.common_dir(here) != git.git_dir(here):
            return "a git worktree, which has an index of its own"
        if here.name == "vendor" and kinds.VENDOR_MARKERS.intersection(signs):
            return "a folder of dependencies"
        marker = next((each for each in signs if each in kinds.MARKERS), None)
        if marker is None or (outer.checkout is not None and _holds_tracked_source(here, marker)):
            return None
        return kinds.MARKERS[marker]

    def _enter_checkout(self, folder: str, top: Path) -> Scope:
        """Start afresh, as git does in each checkout. Its top may lie above the workspace."""
        here = self.root / folder
        if folder not in self.checkouts:
            self.checkouts[folder] = ask_git(here)
        checkout, prefix = self.checkouts[folder], folder and f"{folder}/"
        for path in checkout.tracked:
            while path:
                self._tracked.add(prefix + path)
                path = path.rpartition("/")[0]
        files = [(top, git.common_dir(top) / "info" / "exclude")]
        files += [(top, Path(checkout.global_rules))] if checkout.global_rules else []
        above = [each for each in here.parents if each.is_relative_to(top)]
        layers = tuple(
            _Layer(
                self._read(file, str(file), folder),
                len(prefix),
                "".join(f"{part}/" for part in here.relative_to(base).parts),
            )
            for base, file in [*((each, each / ".gitignore") for each in above), *files]
        )
        # A workspace that its checkout ignores was chosen on purpose, and is no part of it.
        for depth in range(len(above)):
            outer = [
                _Layer(each.rules, 0, "/".join(each.prefix.split("/")[: -1 - depth]))
                for each in layers[depth:]
            ]
            if _ignored(tuple(outer), "", True):
                del self.checkouts[folder]
                return Scope()
        return Scope(layers, folder)

    def _read(self, file: Path, name: str, checkout: str | None) -> Rules:
        self.sources.append(file)
        ignore_case = checkout is not None and self.checkouts[checkout].ignore_case
        return Rules(lines_of(file, name), ignore_case)


def _holds_tracked_source(folder: Path, marker: str) -> bool:
    """Whether an environment was made in a folder of source, as by `python -m venv .`."""
    try:
        tracked = {path.partition("/")[0] for path in git.list_files(folder)}
    except git.GitError:
        return False
    return bool(tracked - {".gitignore", ".gitkeep"}) and marker not in tracked


def _ignored(layers: tuple[_Layer, ...], path: str, is_folder: bool) -> str | None:
    for rules, cut, prefix in layers:
        if rules.rules and (rule := rules.match(prefix + path[cut:], is_folder)):
            return f"ignored by {rule}" if rule.excludes else None
    return None
