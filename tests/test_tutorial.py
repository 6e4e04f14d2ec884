"""Follows the tutorials as written, from an empty folder to an installed plugin."""

import os
import re
import site
import subprocess
import sys

import pytest

from manual import blocks
from support import write


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="the page's commands are run by a POSIX shell")
@pytest.mark.parametrize("page", ["plugins.md", "framework-plugins.md", "evaluator.md"])
def test_a_tutorial(tmp_path, page):
    # An environment that sees this one's packages, and takes the installs in its place.
    home, folder = tmp_path / "environment", tmp_path / "plugin"
    subprocess.run([sys.executable, "-m", "venv", home], check=True)
    seen = f"import site; site.addsitedir({site.getsitepackages()[0]!r})"
    write(next(home.glob("lib/*/site-packages")), {"outer.pth": seen})
    write(home, {"bin/contextshrinker": '#!/bin/sh\nexec python -m contextshrinker "$@"\n'})
    (home / "bin/contextshrinker").chmod(0o755)
    environment = os.environ | {"PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"}

    commands = []
    for path, language, text in blocks(page):
        if path:
            write(folder, {path: text})
        for step in f"\n{text}".split("\n$ ")[1:] if language == "console" else ():
            command, _, shown = step.partition("\n")
            done = subprocess.run(
                command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stderr
            pattern = re.escape(shown.strip())
            pattern = re.sub(r"(?m)^(\\\.){3}(\\\n|\Z)", r"(?s:.*)", pattern)  # any lines
            pattern = pattern.replace(re.escape("..."), ".*")
            assert re.fullmatch(pattern, done.stdout.strip()), done.stdout
            commands.append(command)
    assert "contextshrinker.testing" in commands[-1]


def test_the_framework_of_the_tutorial_is_short():
    files = {path: text for path, _, text in blocks("framework-plugins.md")}
    assert files["contextshrinker_eel/__init__.py"].count("\n") < 60
