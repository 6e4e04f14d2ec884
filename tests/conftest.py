"""Small repositories, and the three ways to ask about them."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from browsing import chromium, page, served  # noqa: F401
from contextshrinker.core.project import Project
from support import write


@pytest.fixture(autouse=True, scope="session")
def private_home(tmp_path_factory):
    """No test touches the user's folders, or downloads a model unless it asks to."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTEXTSHRINKER_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("CONTEXTSHRINKER_EMBEDDINGS", "none")
        patch.delenv("CLAUDE_PROJECT_DIR", raising=False)
        yield


@pytest.fixture(autouse=sys.platform == "win32")
def links_or_skip(monkeypatch):
    """Windows lets only some users make links, and Wine only pretends to."""
    make = Path.symlink_to

    def symlink_to(link, *arguments):
        with suppress(OSError):
            make(link, *arguments)
        if not link.is_symlink() and not link.name.endswith("current"):  # which is pytest's own
            pytest.skip("links cannot be made here")

    monkeypatch.setattr(Path, "symlink_to", symlink_to)


@pytest.fixture
def lasting_cache(monkeypatch):
    """Language servers' downloads are kept between runs, away from the user's own."""
    default = Path(tempfile.gettempdir(), "contextshrinker-test-servers")
    folder = os.environ.get("CONTEXTSHRINKER_TEST_SERVERS", str(default))
    monkeypatch.setenv("CONTEXTSHRINKER_HOME", folder)


@pytest.fixture
def repository(tmp_path_factory):
    """Makes a folder from a mapping of paths to text or bytes."""
    return lambda files: write(tmp_path_factory.mktemp("repository").resolve(), files)


@pytest.fixture
def project(repository):
    """Opens a project on such a folder, until the test ends."""
    opened = []

    def open_project(files):
        opened.append(Project(repository(files)))
        return opened[-1]

    yield open_project
    for each in opened:
        each.close()


@pytest.fixture(scope="session")
def cli():
    """Runs the real command on a workspace."""

    def run(root, *arguments, **options):
        command = [sys.executable, "-m", "contextshrinker", "--workspace", root, *arguments]
        options = {"stdin": subprocess.DEVNULL, "timeout": 120} | options
        return subprocess.run(
            list(map(str, command)), capture_output=True, encoding="utf-8", **options
        )

    return run
