"""Routes and the edges of frameworks follow edits, as all other edges do."""

import random
import tomllib
from pathlib import Path

import pytest

from editing import Editor, fresh_graph, whole_graph
from support import write

CASES = ["django-models", "django-urls", "fastapi", "flask", "pytest"]
CASES += ["laravel-routes", "laravel-services"]


def files_of(case):
    path = Path(__file__).parent / "cases" / f"frameworks-{case}.toml"
    return tomllib.loads(path.read_text())["files"]


def test_an_edit_to_a_mount_moves_the_routes_of_other_files(project):
    files = files_of("django-urls")
    found = project(files)
    assert found.search_codebase("/ferry/trips/3/").results
    edited = files["site_config/urls.py"].replace('"ferry/"', '"boats/"')
    write(found.root, {"site_config/urls.py": edited})
    (hit,) = found.search_codebase("/boats/trips/3/").results
    assert hit.routes == ("/boats/trips/<int:pk>/",)
    senders = {edge.source.name for edge in found.edges() if edge.kind == "sends"}
    assert "Trips.test_name" in senders
    assert "Trips.test_path" not in senders


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_random_edits_leave_the_graph_of_a_fresh_index(project, tmp_path, case):
    files = files_of(case)
    kept = project(files)
    editor, history = Editor(kept.root, files, random.Random(0)), []
    for number in range(1, 25):
        history.append(editor.edit())
        assert not kept.index(quick=True).unlinked, history
        if number % 4 == 0:
            assert whole_graph(kept) == fresh_graph(kept.root, tmp_path / str(number)), history
