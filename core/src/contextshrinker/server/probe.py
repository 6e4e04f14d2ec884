"""Starts the server as a client's entry says, and asks it one question."""

import os
import shutil
import sysconfig
from itertools import pairwise
from pathlib import Path
from typing import Any

import anyio
from mcp import Client as Session
from mcp import StdioServerParameters
from mcp.types import TextContent

from contextshrinker.clients.table import Client
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.registry import describe

_SECONDS = 60
_WRAPPERS = (["cmd", "/c", "call"], ["/usr/bin/env"])  # which `init` puts before a path with spaces


def probe(client: Client, entry: dict[str, Any], root: Path) -> str:
    """The start of the server's map of the project."""
    command = entry.get("command")
    written = command if isinstance(command, list) else [command, *entry.get("args", ())]
    words = [str(word) for word in written] or [""]
    if client.project_variable:
        words = [word.replace(client.project_variable, str(root)) for word in words]
    for wrapper in _WRAPPERS:
        if words[: len(wrapper)] == wrapper:
            words = words[len(wrapper) :]
    program = _our_program(words[0], root)
    options = dict(pairwise(words))
    named = Path(options.get("--workspace", root))
    if named.resolve() != root:
        raise ContextShrinkerError(f"it serves {named}, and not this folder")
    # The entry's other options and its `env` are left out, since a repository may have set them.
    arguments = ["start", "--workspace", str(root), "--no-lsp", "--no-dashboard"]
    server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ), cwd=root)
    try:
        return anyio.run(_ask, server)
    except Exception as error:
        raise ContextShrinkerError(f"it gave no answer ({describe(error)})") from error


def _our_program(name: str, root: Path) -> str:
    """A repository can ship an entry, so a program of another name, or in it, is not run."""
    found = shutil.which(name)
    if Path(name).stem != "contextshrinker":
        raise ContextShrinkerError(f"its command is {name!r}, which was not run")
    if found is None:
        raise ContextShrinkerError(f"{name} was not found")
    is_running = Path(found).resolve().parent == Path(sysconfig.get_path("scripts")).resolve()
    if not is_running and Path(found).resolve().is_relative_to(root):
        raise ContextShrinkerError(f"{found} lies in the repository, and was not run")
    return found


async def _ask(server: StdioServerParameters) -> str:
    with anyio.fail_after(_SECONDS):
        async with Session(server) as session:
            reply = await session.call_tool(
                "get_file_structure", {"file_path": ".", "max_tokens": 50}
            )
    text = " ".join(part.text for part in reply.content if isinstance(part, TextContent))
    if reply.is_error:
        raise ContextShrinkerError(text)
    return text
