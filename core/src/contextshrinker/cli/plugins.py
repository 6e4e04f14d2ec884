"""`plugins`: the installed languages and their language servers."""

import click
import msgspec

from contextshrinker.cli.options import command
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.lsp.provision import ServerState, remove_server, server_state
from contextshrinker.core.registry import installed
from contextshrinker.core.workspace.settings import load_user_settings


@command()
@click.option("--remove", "removed", metavar="LANGUAGE", help="Delete a downloaded server.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def plugins(removed: str | None, as_json: bool) -> None:
    """List the installed languages and frameworks, and the state of the language servers."""
    registry = installed()
    if removed:
        if removed not in registry.languages:
            known = ", ".join(registry.languages) or "none"
            raise ContextShrinkerError(f"No plugin reads {removed!r}. Installed: {known}.")
        freed = remove_server(registry, registry.languages[removed])
        click.echo(f"Freed {freed / 1e6:.0f} MB.")
        return
    commands = load_user_settings().language_servers.commands
    rows: list[dict[str, object]] = []
    lines = []
    for plugin in registry.plugins:
        about = {"plugin": plugin.name, "version": plugin.version}
        if plugin.error:
            rows.append({**about, "error": plugin.error})
            lines.append(f"{plugin.name} {plugin.version}: cannot be loaded: {plugin.error}")
        for language in plugin.languages:
            server = server_state(registry, language, commands)
            extensions = language.extensions
            rows.append(
                {**about, "language": language.name, "extensions": extensions, "server": server}
            )
            claimed = [" ".join(extensions), "by content" if language.recognises else ""]
            files = ", or ".join(filter(None, claimed))
            lines.append(f"{language.name} {plugin.version} ({files}): {_server(server)}")
        frameworks, failure = ([], "") if plugin.error else registry.frameworks_of(plugin)
        if names := [framework.name for framework in frameworks]:
            rows.append({**about, "frameworks": names})
            lines.append(f"{plugin.name} {plugin.version}, frameworks: {' '.join(names)}")
        if failure:
            rows.append({**about, "error": failure})
            lines.append(f"{plugin.name} {plugin.version}: {failure}")
        lines += [f" {note}" for note in plugin.notes]
    nothing = "No language plugin is installed. Install contextshrinker[all]."
    click.echo(msgspec.json.encode({"plugins": rows}) if as_json else "\n".join(lines) or nothing)


def _server(server: ServerState | None) -> str:
    if server is None:
        return "no language server"
    size = f", {server.size / 1e6:.0f} MB" if server.size else ""
    if server.state == "not installed":
        size = f", {server.download_megabytes} MB to download when it is first needed"
    return f"{f'{server.name} {server.version}'.strip()}, {server.state}{size}"
