"""The questions that the CLI and the MCP server share, so that both give the same text.

To add one, write a function here and list it in `TOOLS`: its signature and its docstring are the
tool's schema and description. Its command in `cli/questions.py` only names its options.
"""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import msgspec

from contextshrinker.core.model import Direction, FileOutline
from contextshrinker.core.project import Project
from contextshrinker.render.budget import fit, tokens
from contextshrinker.render.calls import render_call_chain
from contextshrinker.render.flows import render_flow
from contextshrinker.render.impact import render_impact
from contextshrinker.render.outline import render_map, render_outline
from contextshrinker.render.paths import render_call_paths
from contextshrinker.render.routes import render_routes
from contextshrinker.render.status import render_path_status, render_status
from contextshrinker.render.symbols import render_search, render_symbol
from contextshrinker.render.uses import render_uses
from contextshrinker.usage.history import record

DEFAULT_TOKENS = 2400
_FEWEST_TOKENS, _MOST_TOKENS = 50, 16_000
_NO_BUDGET = 1 << 40  # for JSON, which is complete


class Reply(NamedTuple):
    value: object
    render: Callable[[], str]


Question: TypeAlias = Callable[..., Reply]


def search_code(
    project: Project, query: str, top_k: int = 0, path: str = "", max_tokens: int = 1500
) -> Reply:
    """Start here for "where is X done?" or a bug. Give the words and names that the code likely
    uses, or paste a report, error, trace or label whole. Gives the best functions with their
    source. `path` is a folder or a glob."""
    from contextshrinker.render.code_search import render_code_search

    found = project.search_code(query, top_k or None, path)
    return Reply(found, lambda: render_code_search(found, max_tokens))


def search_codebase(
    project: Project, query: str, limit: int = 10, path: str = "", max_tokens: int = DEFAULT_TOKENS
) -> Reply:
    """Find declarations by name or doc words, or a handler by its route ("GET /users/{id}")."""
    found = project.search_codebase(query, limit, path)
    return Reply(found, lambda: render_search(found, max_tokens))


def get_symbol(project: Project, name: str | list[str], max_tokens: int = DEFAULT_TOKENS) -> Reply:
    """The source of one or several declarations, with callers, callees and types. A name may also
    be path:FROM-TO, or a stack frame."""
    report = project.get_symbol(name, limit=_limit(max_tokens, 800))
    return Reply(report, lambda: render_symbol(report, max_tokens))


def get_uses(project: Project, name: str, max_tokens: int = DEFAULT_TOKENS) -> Reply:
    """Every line that a rename or a change of signature must touch, overrides included. It accounts
    for all that grep would find, so there is no need to grep after it."""
    uses = project.get_uses(name)
    return Reply(uses, lambda: render_uses(uses, max_tokens))


def get_call_chain(
    project: Project,
    target_function: str,
    depth: int = 3,
    direction: Direction = "callers",
    to: str = "",
    tests: bool = False,
    max_tokens: int = DEFAULT_TOKENS,
) -> Reply:
    """Who calls a function, or what it calls: a tree with the line of each call, through
    interfaces, callbacks, HTTP requests and queues. With `to`, the shortest paths between two
    functions. For "how does X work?", give words in place of a name."""
    if to:
        paths = project.get_call_paths(target_function, to)
        return Reply(paths, lambda: render_call_paths(paths, max_tokens))
    chain = project.get_call_chain(target_function, depth, direction, limit=_limit(max_tokens, 8))
    if chain.words:
        return Reply(chain, lambda: render_flow(chain, max_tokens))
    return Reply(chain, lambda: render_call_chain(chain, max_tokens, tests))


def list_routes(project: Project, text: str = "", max_tokens: int = DEFAULT_TOKENS) -> Reply:
    """Agents ask `search_codebase` for this."""
    routes = project.routes(text)
    return Reply({"routes": routes}, lambda: render_routes(routes, text, max_tokens))


def get_file_structure(project: Project, file_path: str, max_tokens: int = DEFAULT_TOKENS) -> Reply:
    """A file's outline with signatures and line ranges: use it before reading a long file. For a
    folder ("." is the root), a map of its most used symbols."""
    found = project.get_file_structure(file_path, limit=_limit(max_tokens, 23))
    if isinstance(found, FileOutline):
        return Reply(found, lambda: render_outline(found, max_tokens))
    return Reply(found, lambda: render_map(found, max_tokens))


def get_impact(
    project: Project,
    symbols: tuple[str, ...] = (),
    diff: str = "",
    depth: int = 3,
    max_tokens: int = DEFAULT_TOKENS,
) -> Reply:
    """What a change can break, and which tests reach it. Give symbols, or a git ref as `diff`, or
    neither for the uncommitted changes."""
    impact = project.get_impact(symbols, diff, depth, limit=_limit(max_tokens, 2))
    return Reply(impact, lambda: render_impact(impact, max_tokens))


def get_architecture_report(project: Project, max_tokens: int = DEFAULT_TOKENS) -> Reply:
    """Design health: import cycles, god objects, dead code, clones, boundary violations and
    candidate modules."""
    from contextshrinker.render.report import render_report

    report = project.get_architecture_report()
    return Reply(report, lambda: render_report(report, max_tokens))


def visualize_codebase(project: Project) -> Reply:
    """Write an interactive HTML graph for the user to open."""
    return graph_page(project, None)


def graph_page(project: Project, output: Path | None) -> Reply:
    from contextshrinker.dashboard.pages import write_graph_page

    page = write_graph_page(project, output)
    return Reply(page, lambda: f"Wrote {page.path}. Open it in a browser.")


def query_graph(project: Project, cypher: str, max_tokens: int = DEFAULT_TOKENS) -> Reply:
    """Read-only Cypher on (:Symbol {id,name,kind,file,line,is_test}) and the edges CALLS,
    REFERENCES, IMPORTS, EXTENDS, IMPLEMENTS, OVERRIDES."""
    from contextshrinker.render.rows import render_rows

    result = project.query_graph(cypher, limit=_limit(max_tokens, 2))
    return Reply(result, lambda: render_rows(result, max_tokens))


def index_status(project: Project, path: str = "", max_tokens: int = DEFAULT_TOKENS) -> Reply:
    """The index's progress, counts and skipped files. With `path`, why it is or is not indexed."""
    if path:
        verdict = project.path_status(path)
        return Reply(verdict, lambda: render_path_status(verdict))
    status = project.index_status()
    return Reply(status, lambda: render_status(status, max_tokens))


TOOLS: list[Question] = [
    search_code,
    search_codebase,
    get_symbol,
    get_uses,
    get_call_chain,
    get_file_structure,
    get_impact,
    get_architecture_report,
    visualize_codebase,
    query_graph,
    index_status,
]


def respond(
    project: Project,
    question: Question,
    arguments: Mapping[str, Any],
    client: str,
    as_json: bool = False,
) -> str:
    """Every question passes through here: it is budgeted, answered, rendered and recorded."""
    started, given = time.perf_counter(), dict(arguments)
    if as_json:
        given["max_tokens"] = _NO_BUDGET
    elif "max_tokens" in given:
        given["max_tokens"] = min(max(given["max_tokens"], _FEWEST_TOKENS), _MOST_TOKENS)
    text = ""
    try:
        reply = question(project, **given)
        if as_json:
            text = msgspec.json.encode(reply.value).decode()
        else:
            whole = reply.render()  # which may repeat an argument of any length
            text = fit(lambda _: whole, 0, given.get("max_tokens", DEFAULT_TOKENS))
        return text
    finally:
        record(
            project.root,
            tool=question.__name__,
            client=client,
            arguments=arguments,
            seconds=time.perf_counter() - started,
            tokens=tokens(text),
            failed=not text,
        )


def _limit(max_tokens: int, tokens_each: int) -> int | None:
    """How many things are worth finding, when only so many can be shown."""
    return None if max_tokens == _NO_BUDGET else max(max_tokens // tokens_each, 1)
