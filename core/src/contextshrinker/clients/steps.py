"""The files that `init` sets up, each a step that succeeds or fails on its own."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import evolve, frozen

from contextshrinker.clients.changes import Change, plan_addition, plan_removal
from contextshrinker.clients.edits import (
    IMPORT_OF_AGENTS,
    Edit,
    Guidance,
    IgnoreRule,
    ServerEntry,
    StarterFile,
    UsageHook,
)
from contextshrinker.clients.instructions import Instructions
from contextshrinker.clients.table import AGENTS, CLIENTS, Client
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.workspace.git import GitError, run_git
from contextshrinker.core.workspace.settings import CONFIG, DEFAULT_CONFIG

STEP_ERRORS = (ContextShrinkerError, OSError, ValueError, RecursionError)

_CSIGNORE = """\
# Paths for contextshrinker to leave out, in gitignore syntax. What git ignores, dependency folders
# and minified files are left out already. `contextshrinker status PATH` tells which rule applies.
#
# testdata/
# *.generated.ts
#
# A leading ! brings a path back:
# !vendor/our-fork/
"""


@frozen
class Step:
    title: str
    path: Path
    edit: Edit
    project: Path | None
    """The folder that the file must stay in. The user's own files may be links to anywhere."""
    note: str = ""
    retracts: bool = False
    """Setting up takes our part out of this file, as undoing does."""
    objection: str = ""

    def plan(self, *, undo: bool) -> Change | None:
        """What would change, if anything. Raises one of `STEP_ERRORS`."""
        target = Path(os.path.realpath(self.path))
        if self.project and not (
            target.is_relative_to(self.project) and target.suffix == self.path.suffix
        ):
            raise ContextShrinkerError(f"it is a link to {target}")
        if self.objection:
            raise ContextShrinkerError(self.objection)
        return (plan_removal if undo or self.retracts else plan_addition)(target, self.edit)

    def is_done(self) -> bool:
        with suppress(*STEP_ERRORS):
            return self.plan(undo=True) is not None
        return False


def setup_steps(
    root: Path, entries: Sequence[ServerEntry], *, guidance: bool, hook: bool
) -> list[Step]:
    steps = _starters(root)
    for entry in entries:
        steps += _registering(entry)
    if guidance:
        steps += _guiding(root, [entry.client for entry in entries])
    return [*steps, _hook(root)] if hook else steps


def undo_steps(root: Path, clients: Sequence[Client]) -> list[Step]:
    """Undo the given clients, or all. What clients share goes with the last of them."""
    chosen = clients or list(CLIENTS.values())
    steps = [_registration(ServerEntry(client, root)) for client in chosen]
    rules = [_ignore_rule(step) for step in steps if step.project]
    steps += filter(Step.is_done, rules)
    if CLIENTS["claude-code"] in chosen:
        steps.append(_hook(root))
    others = [ServerEntry(client, root) for client in CLIENTS.values() if client not in chosen]
    if not any(_registration(entry).is_done() for entry in others):
        steps += _guidance(root, Instructions(root).with_guidance())
        steps += _starters(root)
    return steps


def _registering(entry: ServerEntry) -> list[Step]:
    """A team commits a project's files, so one that names this machine is kept out of git."""
    step = _registration(entry)
    if not (step.project and entry.names_this_machine):
        return [step]
    if _is_tracked(step.path):
        objection = "git tracks it, and the entry would hold a path of this machine"
        return [evolve(step, objection=objection)]
    return [step, _ignore_rule(step)]


def _registration(entry: ServerEntry) -> Step:
    client = entry.client
    project = None if client.is_per_user else entry.root
    return Step(client.title, client.file(entry.root), entry, project, client.note)


def _ignore_rule(registration: Step) -> Step:
    file = registration.path
    return Step(
        "Ignored by git", file.with_name(".gitignore"), IgnoreRule(file.name), registration.project
    )


def _is_tracked(file: Path) -> bool:
    with suppress(GitError):
        return file.exists() and bool(run_git(file.parent, "ls-files", "--", file.name))
    return False


def _starters(root: Path) -> list[Step]:
    return [
        Step("Settings", root / CONFIG, StarterFile(DEFAULT_CONFIG), root),
        Step("Ignore rules", root / ".csignore", StarterFile(_CSIGNORE), root),
    ]


def _hook(root: Path) -> Step:
    return Step("Usage hook", root / ".claude/settings.local.json", UsageHook(root), root)


def _guiding(root: Path, clients: Sequence[Client]) -> list[Step]:
    instructions = Instructions(root)
    wanted = [instructions.file_for(client) for client in clients if client.guidance]
    names = [name for name in (wanted if clients else [AGENTS]) if not instructions.hidden_by(name)]
    steps = [
        Step("Guidance", root / name, Guidance(), root, f"It hid {hidden}.", retracts=True)
        for name in instructions.with_guidance()
        if (hidden := instructions.hidden_by(name))
    ]
    if AGENTS in names and "CLAUDE.md" in names and not instructions.exists("CLAUDE.md"):
        names = [name for name in names if name != "CLAUDE.md"]
        steps.append(Step("Guidance", root / "CLAUDE.md", Guidance(IMPORT_OF_AGENTS), root))
    return steps + _guidance(root, names)


def _guidance(root: Path, names: Iterable[str]) -> list[Step]:
    paths = {os.path.realpath(root / name): root / name for name in names}  # one may link another
    return [Step("Guidance", path, Guidance(), root) for path in paths.values()]
