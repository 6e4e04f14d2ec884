"""Offers each question as a tool."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_PARAMS, CallToolResult, InputRequiredResult, Tool, ToolAnnotations

from contextshrinker import questions
from contextshrinker.core.cancellation import cancellation
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.project import Project
from contextshrinker.render.prompts import ARCHITECT
from contextshrinker.render.words import clip
from contextshrinker.usage.history import record

PATIENCE_SECONDS = 19  # no call blocks for longer
_PROGRESS_SECONDS = 1
_LONGEST_ERROR = 3000  # characters, since an error may repeat an argument
_ALWAYS_LOADED = (
    questions.search_code,
    questions.get_symbol,
    questions.get_uses,
    questions.get_call_chain,
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)

_INSTRUCTIONS = """\
A code graph and search over this workspace, always up to date with the files on disk. \
Use it in place of grep and of reading files: search_code to find code or a bug, get_symbol to \
read functions or lines, get_uses for every place to change, get_call_chain to trace, \
get_impact for the tests to run. A name is bare (open), qualified (Store.open), an ID \
from a reply (db.py::Store.open) or path:line. Listed calls are proven; "possible" ones only share \
the name. A reply that says "Complete" or "no other use" has searched every file, so do not \
grep again."""


class _Server(MCPServer):
    root: Path | None = None

    async def list_tools(self) -> list[Tool]:
        """The schemas without their titles, which only repeat the names."""
        tools = await super().list_tools()
        for tool in tools:
            for schema in (tool.input_schema, *tool.input_schema["properties"].values()):
                schema.pop("title", None)
                if not schema.get("default"):
                    schema.pop("default", None)
        return tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        tools = {tool.name: tool for tool in await self.list_tools()}
        if name not in tools:
            raise MCPError(INVALID_PARAMS, f"Unknown tool: {clip(name)}")
        try:
            understood = _understood(tools[name], arguments)
        except ToolError as error:
            if self.root:
                client, reason = _client(context) if context else "", {"error": str(error)}
                record(
                    self.root,
                    tool=name,
                    client=client,
                    arguments=reason,
                    seconds=0,
                    tokens=0,
                    failed=True,
                )
            raise
        return await super().call_tool(name, understood, context)


def _understood(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    """The SDK drops a misspelt argument, which would answer another question than was asked."""
    known = tool.input_schema["properties"]
    given = {name: value for name, value in arguments.items() if value is not None}
    faults = [f"has no argument {clip(name)!r}" for name in given if name not in known][:3]
    faults += [f"needs {n!r}" for n in tool.input_schema.get("required", ()) if n not in given]
    if faults:
        raise ToolError(f"{tool.name} {' and '.join(faults)}. It takes {', '.join(known)}.")
    for name, value in given.items():
        # The SDK itself reads a list that was sent as JSON text.
        if known[name].get("type") == "array" and isinstance(value, str) and value[:1] != "[":
            given[name] = [value] if value else []
    return given


def create_server(project: Project | ContextShrinkerError) -> MCPServer:
    """A server for a project, or one whose every tool says why there is none."""
    server = _Server(
        "contextshrinker",
        version=version("contextshrinker"),
        instructions=_INSTRUCTIONS,
        log_level="WARNING",
    )
    server.root = None if isinstance(project, ContextShrinkerError) else project.root
    for question in questions.TOOLS:
        server.add_tool(
            _tool(project, question),
            name=question.__name__,
            description=" ".join((question.__doc__ or "").split()),
            annotations=_WRITES if question is questions.visualize_codebase else _READS,
            meta={"anthropic/alwaysLoad": True} if question in _ALWAYS_LOADED else None,
            structured_output=False,
        )
    server.prompt("architect", description="A domain-driven design review.")(lambda: ARCHITECT)
    return server


def _tool(
    project: Project | ContextShrinkerError, question: questions.Question
) -> Callable[..., Awaitable[str]]:
    async def tool(context: Context, **arguments: Any) -> str:
        try:
            if isinstance(project, ContextShrinkerError):
                raise ToolError(str(project))
            respond = partial(questions.respond, project, question, arguments, _client(context))
            return await _patiently(respond, project, context)
        except (ContextShrinkerError, OSError) as error:
            raise ToolError(clip(str(error), _LONGEST_ERROR)) from error

    _, *parameters = inspect.signature(question).parameters.values()
    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
    tool.__signature__ = inspect.Signature([*parameters, context])  # type: ignore[attr-defined]
    return tool


async def _patiently(respond: Callable[[], str], project: Project, context: Context) -> str:
    """The reply, or how far indexing is if that takes too long. Indexing goes on either way."""
    cancelled = threading.Event()
    answer = asyncio.wrap_future(_in_thread(respond, cancelled))
    answer.add_done_callback(lambda done: done.exception())  # nobody may be waiting any longer
    try:
        for tick in range(1, PATIENCE_SECONDS // _PROGRESS_SECONDS + 1):
            if (await asyncio.wait([answer], timeout=_PROGRESS_SECONDS))[0]:
                return answer.result()
            await context.report_progress(tick, message=str(project.progress or "Working"))
    finally:
        cancelled.set()
    if progress := project.progress:
        return f"Still indexing. {progress}. Ask again in a few seconds."
    return f"No answer within {PATIENCE_SECONDS} s. Ask again, or ask something narrower."


def _in_thread(work: Callable[[], str], cancelled: threading.Event) -> Future[str]:
    """Run on a daemon thread, so that a long first index never holds up the server's exit."""
    future: Future[str] = Future()

    def run() -> None:
        cancellation.set(cancelled)
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _client(context: Context) -> str:
    parameters = context.session.client_params
    return parameters.client_info.name if parameters else "mcp"
