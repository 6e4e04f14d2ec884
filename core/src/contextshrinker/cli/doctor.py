"""`doctor`: checks each part of an installation, and gives the fix for one that fails."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from contextshrinker.cli.options import command, project, workspace
from contextshrinker.clients.edits import ServerEntry
from contextshrinker.clients.steps import STEP_ERRORS
from contextshrinker.clients.table import CLIENTS
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.lsp.provision import server_state
from contextshrinker.core.registry import installed
from contextshrinker.core.text import decode
from contextshrinker.core.workspace.settings import load_user_settings


class _Check(NamedTuple):
    subject: str
    finding: str
    fix: str = ""  # only for one that failed


@command()
def doctor() -> None:
    """Check the plugins, the index, the servers, the model and each registered client."""
    failures = 0
    for checks in (_plugins(), _index(), _clients(workspace())):
        for check in checks:
            click.echo(f"{'FAIL' if check.fix else 'ok  '} {check.subject}: {check.finding}")
            if check.fix:
                click.echo(f"     {check.fix}")
                failures += 1
    if failures:
        raise ContextShrinkerError(f"{failures} of the checks failed.")


def _plugins() -> Iterator[_Check]:
    registry = installed()
    for plugin in registry.plugins:
        if error := plugin.error or registry.frameworks_of(plugin)[1]:
            yield _Check(f"plugin {plugin.name}", error, "Upgrade it, or uninstall it.")
    if registry.languages:
        yield _Check("languages", ", ".join(registry.languages))
    else:
        yield _Check("languages", "none", "Install contextshrinker[all].")


def _index() -> Iterator[_Check]:
    try:
        opened = project()
        opened.index(quick=True)
        status = opened.index_status()
        commands = load_user_settings().language_servers.commands
    except ContextShrinkerError as error:
        yield _Check("index", str(error), "Mend that, or run `contextshrinker --reindex index`.")
        return
    yield _Check("index", f"{sum(status.languages.values()):,} source files, {status.state}")
    for problem in status.problems:
        yield _Check("index", problem, "`contextshrinker status` has the details.")
    for subject, note in status.second_pass.items():
        language = installed().languages.get(subject)
        if language and (server := server_state(installed(), language, commands)):
            subject = f"{subject} server ({server.name}, {server.state})"
        is_well = note.startswith(("done", "has not run", "off")) or note[:1].isdigit()
        yield _Check(subject, note, "" if is_well else "Then run `contextshrinker index`.")


def _clients(root: Path) -> Iterator[_Check]:
    from contextshrinker.server.probe import probe  # or `--help` would wait for the MCP library

    registered = 0
    for client in CLIENTS.values():
        file = client.file(root)
        again = f"Run `contextshrinker init --client {client.name} --absolute`."
        try:
            text = decode(file.read_bytes()) if file.is_file() else ""
            entry = (
                ServerEntry(client, root).registered(text) if "contextshrinker" in text else None
            )
            if entry is not None:
                registered += 1
                probe(client, entry, root)
                yield _Check(client.title, f"its entry starts a server that answers. {client.note}")
        except ContextShrinkerError as error:
            yield _Check(client.title, f"{file}: {error}", again)
        except STEP_ERRORS as error:
            yield _Check(client.title, f"{file}: {error}", "Mend that file.")
    if not registered:
        yield _Check("clients", "none is registered", "Run `contextshrinker init`.")
