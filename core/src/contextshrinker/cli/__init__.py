"""The command line. A command's module is imported only when it runs."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from contextshrinker.cli.options import GLOBAL_OPTIONS
from contextshrinker.core.errors import ContextShrinkerError

COMMANDS = {
    "start": "start:start",
    "index": "index:index",
    "search-code": "questions:search_code",
    "search": "questions:search",
    "symbol": "questions:symbol",
    "uses": "questions:uses",
    "call-chain": "questions:call_chain",
    "structure": "questions:structure",
    "routes": "questions:routes",
    "impact": "questions:impact",
    "analyze": "analyze:analyze",
    "visualize": "graph:visualize",
    "query": "graph:query",
    "status": "questions:status",
    "dashboard": "dashboard:dashboard",
    "prompt": "analyze:prompt",
    "export": "export:export",
    "plugins": "plugins:plugins",
    "init": "init:init",
    "doctor": "doctor:doctor",
    "usage": "usage:usage",
    "approve": "approve:approve",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, function = COMMANDS[cmd_name].partition(":")
        found: click.Command = getattr(import_module(f"{__name__}.{module}"), function)
        return found

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(args))
        except click.NoSuchOption:
            if not COMMANDS.keys().isdisjoint(args):
                raise
            return super().parse_args(ctx, ["start", *args])  # which is what no command means

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ContextShrinkerError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(str(error)) from error


@click.group(
    cls=_Commands,
    params=list(GLOBAL_OPTIONS),
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="contextshrinker")
@click.pass_context
def contextshrinker(context: click.Context) -> None:
    """Answer questions about a repository in a few hundred tokens.

    With no command, serve them to a coding agent over MCP.
    """
    if context.invoked_subcommand is None:
        from contextshrinker.cli.start import start

        context.invoke(start)


def main() -> None:
    gc.freeze()
    atexit.register(gc.freeze)  # or the interpreter would search all objects for garbage as it ends
    gc.set_threshold(50_000)  # a command is over before it has made much garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads cost more than they save
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Wildcards in a query or a path filter are ours to read, not the Windows shell's to expand.
    contextshrinker(prog_name="contextshrinker", windows_expand_args=False)
