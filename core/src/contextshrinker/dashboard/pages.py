"""Assembles each page as one HTML file that loads nothing and runs only our scripts."""

import base64
import hashlib
from importlib.resources import files
from pathlib import Path

from attrs import frozen

from contextshrinker.core.project import Project
from contextshrinker.core.text import decode
from contextshrinker.core.workspace.folders import project_dir
from contextshrinker.dashboard.packing import packed
from contextshrinker.render.output import write_document

GRAPH_FILE = "contextshrinker_graph.html"
_GRAPH_SCRIPTS = (
    *("vendor/vis-network.min.js", "dom.js", "atlas.js", "canvas.js"),
    *("inside.js", "columns.js", "changes.js", "system.js", "card.js", "graph.js"),
)


@frozen
class GraphPage:
    path: str
    files: int
    symbols: int


def write_graph_page(project: Project, output: Path | None = None) -> GraphPage:
    atlas = project.atlas()
    path = output.absolute() if output else project_dir(project.root, "--output FILE") / GRAPH_FILE
    data = base64.b64encode(packed(atlas, project.root.name)).decode()
    body = f'{_asset("graph.html")}<script id="data" type="application/gzip">{data}</script>'
    write_document(path, _page("graph.css", body, _GRAPH_SCRIPTS, project=""))
    return GraphPage(str(path), len(atlas.files), len(atlas.symbols))


def graph_page(project: str) -> str:
    """The page that the dashboard serves holds no graph. It asks for one, and follows edits."""
    return _page("graph.css", _asset("graph.html"), _GRAPH_SCRIPTS, project)


def dashboard_page(project: str) -> str:
    scripts = "dom.js", "overview.js", "dashboard.js"
    return _page("dashboard.css", _asset("dashboard.html"), scripts, project)


def _page(style: str, body: str, scripts: tuple[str, ...], project: str) -> str:
    sources = list(map(_asset, scripts))
    digests = (base64.b64encode(hashlib.sha256(each.encode()).digest()) for each in sources)
    allowed = " ".join(f"'sha256-{each.decode()}'" for each in digests)
    policy = (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    if project:
        policy += "; connect-src 'self'; frame-src 'self'"
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>contextshrinker</title>
<link rel="icon" href="data:,">
<style>{_asset("theme.css")}{_asset(style)}</style>
</head>
<body data-project="{project}">
{body}
{"".join(f"<script>{each}</script>" for each in sources)}
</body>
</html>
"""


def _asset(name: str) -> str:
    return decode(files("contextshrinker.dashboard").joinpath("assets", name).read_bytes())
