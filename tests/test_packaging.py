"""What users install: the wheels of a release, and a clone through pip."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support import commit, write

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
SAMPLE = {
    "a.py": "class Door:\n    def open(self): ...\ndef enter(doors: list[Door]): doors[0].open()\n",
    "b.php": "<?php class Gate { function open() {} } function leave(Gate $g) { $g->open(); }",
}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a clone é")
    for name in ("core", "plugins"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns(".*", "*.pyc"))
    for name in ("LICENSE", "README.md", "hatch_build.py", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    commit(folder)
    return folder


def test_a_release_holds_every_file_and_no_local_path(clone, tmp_path):
    for project in (clone, *clone.glob("plugins/*")):
        out = tmp_path / project.name
        run(sys.executable, "-m", "uv", "build", "-q", "--wheel", "--out-dir", out, cwd=project)
        source = project / ("core/src" if project == clone else "src")
        expected = {p.relative_to(source).as_posix() for p in source.rglob("*") if p.is_file()}
        with zipfile.ZipFile(*out.glob("*.whl")) as wheel:
            assert expected <= set(wheel.namelist())
            (metadata,) = [name for name in wheel.namelist() if name.endswith("/METADATA")]
            assert not re.search(r"(?m)^Requires-Dist:.*@", wheel.read(metadata).decode())


def test_pip_takes_an_extra_from_the_clone_and_it_runs_elsewhere(clone, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "environment")
    programs = tmp_path / "environment" / ("Scripts" if os.name == "nt" else "bin")
    run(programs / "pip", "install", "--no-compile", ".[php,python]", cwd=clone)
    workspace = write(tmp_path / "workspace", SAMPLE)

    def ask(*arguments):
        return run(programs / "contextshrinker", *arguments, cwd=workspace)

    edges = map(json.loads, ask("export", "edges").splitlines())
    calls = {(e["from"]["name"], e["to"]["name"]) for e in edges if e["kind"] == "calls"}
    assert calls == {("enter", "Door.open"), ("leave", "Gate.open")}
    ask("visualize")
    assert (workspace / ".contextshrinker/contextshrinker_graph.html").stat().st_size
