"""What the dashboard's pages ask for. Nothing here changes a file or counts as an agent's usage."""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import TypeAlias

import msgspec

from contextshrinker.core.analysis.report import boundary_rules
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.lsp.provision import server_state
from contextshrinker.core.project import Project
from contextshrinker.core.registry import installed
from contextshrinker.core.workspace.settings import load_settings, load_user_settings
from contextshrinker.dashboard import address
from contextshrinker.dashboard.packing import packed
from contextshrinker.dashboard.pages import dashboard_page, graph_page
from contextshrinker.render.budget import tokens
from contextshrinker.render.code_search import render_code_search
from contextshrinker.render.report import figures
from contextshrinker.usage.history import recent, summarize

_Query: TypeAlias = Mapping[str, str]
_EVENTS = 200
_MOST_AFFECTED = 5000


def respond(project: Project, path: str, query: _Query) -> tuple[HTTPStatus, str, bytes]:
    own = address.identity(project.root)
    try:
        if path == "/":
            return HTTPStatus.OK, "text/html", dashboard_page(own).encode()
        if query.get("project", own) != own:  # the port has passed to another project
            ports = address.ports_of(query["project"])
            return HTTPStatus.CONFLICT, "text/plain", str(ports[0] if ports else "").encode()
        if path == "/graph":
            return HTTPStatus.OK, "text/html", graph_page(own).encode()
        if path == "/api/atlas":
            revision = _revision(project, query)  # first, so that a later edit is seen as one
            atlas = packed(project.atlas(), project.root.name, revision)
            return HTTPStatus.OK, "application/gzip", atlas
        if path in _API:
            answer = _API[path](project, query)
            return HTTPStatus.OK, "application/json", msgspec.json.encode(answer)
    except (ContextShrinkerError, OSError) as error:
        return HTTPStatus.BAD_REQUEST, "text/plain", str(error).encode(errors="replace")
    return HTTPStatus.NOT_FOUND, "text/plain", b"There is no such page."


def _status(project: Project, _: _Query) -> object:
    status, registry = project.index_status(), installed()
    commands = load_user_settings().language_servers.commands
    servers = {
        name: server_state(registry, registry.languages[name], commands)
        for name in status.languages
    }
    return {"status": status, "servers": servers}


def _revision(project: Project, _: _Query) -> str:
    """The settings and the boundaries count too, since the report depends on them."""
    try:
        rules = repr(boundary_rules(project.root))
    except ContextShrinkerError as error:  # which only the report has to show
        rules = str(error)
    return f"{project.revision()} {hash((repr(load_settings(project.root)), rules))}"


def _report(project: Project, _: _Query) -> object:
    report = project.get_architecture_report()
    return {"report": report, "figures": [each._asdict() for each in figures(report)]}


def _search(project: Project, query: _Query) -> object:
    found = project.search_code(query.get("q", ""), path=query.get("path", ""))
    return {"found": found, "tokens": tokens(render_code_search(found))}


def _changes(project: Project, query: _Query) -> object:
    return project.get_impact(diff=query.get("ref") or "HEAD", limit=_MOST_AFFECTED)


def _symbol(project: Project, query: _Query) -> object:
    """What the atlas lacks: uses that are not proven, and the texts that it had no room for."""
    id = query.get("id", "")
    # An ID also names the later definitions of its name.
    detail = max(project.get_symbol(id).matches, key=lambda match: match.symbol.id == id)
    return {
        "texts": (detail.symbol.signature, detail.doc),
        "possible": [use.symbol for use in detail.possible_callers],
        "isCalledUnseen": detail.called_unseen,
    }


def _tests(project: Project, query: _Query) -> object:
    impact = project.get_impact([query.get("id", "")], limit=_MOST_AFFECTED)
    return [test.symbol for test in impact.tests]


_API: dict[str, Callable[[Project, _Query], object]] = {
    "/api/project": lambda project, _: {"name": project.root.name, "root": str(project.root)},
    "/api/revision": _revision,
    "/api/status": _status,
    "/api/report": _report,
    "/api/activity": lambda project, _: recent(project.root, limit=_EVENTS, only_questions=True),
    "/api/usage": lambda project, _: summarize(project.root),
    "/api/search": _search,
    "/api/files": lambda project, _: project.files(),
    "/api/chunks": lambda project, query: project.chunks(query.get("path", "")),
    "/api/changes": _changes,
    "/api/symbol": _symbol,
    "/api/tests": _tests,
}
