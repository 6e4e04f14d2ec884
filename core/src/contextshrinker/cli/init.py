"""`init`: from nothing to a registered server, and back."""

import difflib
import sys
from contextlib import suppress
from pathlib import Path

import click

from contextshrinker.cli.options import command, given, workspace
from contextshrinker.clients.changes import Change, backups_folder
from contextshrinker.clients.edits import ServerEntry, is_on_path
from contextshrinker.clients.steps import STEP_ERRORS, Step, setup_steps, undo_steps
from contextshrinker.clients.table import CLIENTS
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.workspace.folders import PROJECT_DIR, project_dir

_NOT_ON_PATH = (
    "Clients will look for `contextshrinker` on their PATH, and may not find this one there. "
    "Install it with `uv tool install` or `pipx install`, or run `init --absolute`."
)


@command()
@click.option(
    "--client",
    "names",
    multiple=True,
    type=click.Choice(list(CLIENTS), case_sensitive=False),
    metavar="NAME",
    help=f"One of {', '.join(CLIENTS)}. Repeat it for more. Default: those that are installed.",
)
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@click.option("--dry-run", is_flag=True, help="Show the changes and make none.")
@click.option("--undo", is_flag=True, help="Remove what init added.")
@click.option("--hook", is_flag=True, help="Count Claude Code's own reads and searches in `usage`.")
@click.option("--no-guidance", is_flag=True, help="Leave CLAUDE.md and AGENTS.md alone.")
@click.option(
    "--absolute", is_flag=True, help="Name the program by its path, in files kept out of git."
)
def init(
    names: tuple[str, ...],
    yes: bool,
    dry_run: bool,
    undo: bool,
    hook: bool,
    no_guidance: bool,
    absolute: bool,
) -> None:
    """Set the project up, and register the server with your coding agents."""
    if not (yes or dry_run or sys.stdin.isatty()):
        raise click.UsageError("There is no terminal to ask on. Pass --yes, or --dry-run to look.")
    root = workspace()
    clients = [CLIENTS[name] for name in dict.fromkeys(names)]
    if undo:
        steps = undo_steps(root, clients)
    else:
        clients = clients or [client for client in CLIENTS.values() if client.is_present(root)]
        if not clients:
            click.echo("Found no MCP client. Name one with --client (see `init --help`).", err=True)
        db = Path(given("db")).expanduser().resolve() if given("db") else None
        entries = [ServerEntry(client, root, db, absolute) for client in clients]
        if not (is_on_path() or all(entry.is_by_path for entry in entries)):
            click.echo(_NOT_ON_PATH, err=True)
        steps = setup_steps(root, entries, guidance=not no_guidance, hook=hook)

    changes, failures = [], 0
    for step in steps:
        label = f"{step.title}: {_shown(step.path, root)}"
        try:
            change = step.plan(undo=undo)
            if change is None:
                if not undo:
                    click.echo(f"{label} is up to date")
            elif dry_run:
                click.echo(f"{label} would be {_outcome(change)}\n{_difference(change)}")
                changes.append(change)
            elif yes or click.confirm(f"{label} will be {_outcome(change)}. Go on?", default=True):
                if step.path.parent.name == PROJECT_DIR:
                    project_dir(root)
                change.apply()
                changes.append(change)
                click.echo(f"{label} {_outcome(change)}")
                if step.note and not undo:
                    click.echo(f"  {step.note}")
        except BrokenPipeError:  # our own output, not the file
            raise
        except STEP_ERRORS as error:
            failures += 1
            click.echo(f"{label} was left alone: {_explain(step, error, undo)}", err=True)
    if undo and not changes and not failures:
        click.echo("Nothing to undo.")
    if not dry_run and any(change.before is not None for change in changes):
        click.echo(f"The earlier versions are in {backups_folder()}")
    if failures:
        raise ContextShrinkerError(f"{failures} of {len(steps)} files could not be changed.")


def _shown(path: Path, root: Path) -> Path:
    return path.relative_to(root) if path.is_relative_to(root) else path


def _outcome(change: Change) -> str:
    return "created" if change.before is None else "deleted" if change.after is None else "changed"


def _difference(change: Change) -> str:
    """The changed lines alone, since the lines around them may hold another server's key."""
    before, after = ((text or "").splitlines() for text in (change.before, change.after))
    lines = [line for line in difflib.unified_diff(before, after, n=0) if line[0] in "+-"][2:]
    return "\n".join(f"  {line}" for line in lines).encode(errors="replace").decode()


def _explain(step: Step, error: Exception, undo: bool) -> str:
    cause = str(getattr(error, "strerror", None) or error).rstrip(".")
    if not undo:
        with suppress(*STEP_ERRORS):
            return f"{cause}. Mend that and run init again, or add this:\n{step.edit.add('')}"
    return f"{cause}."
