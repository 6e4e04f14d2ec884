"""What the tests of the index share."""

import os
import shutil
import subprocess
import sys

import pytest


def not_under_wine(reason):
    return pytest.mark.skipif(sys.platform == "win32" and "WINEPREFIX" in os.environ, reason=reason)


def write(root, files):
    """Write files exactly as given. None deletes one."""
    for path, contents in files.items():
        file = root / path
        if contents is None:
            file.unlink()
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return root


def git(root, *arguments):
    if sys.platform == "win32" and not shutil.which("git"):
        pytest.skip("git is not installed, as under Wine")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.run(
        command, cwd=root, env=environment, check=True, capture_output=True
    ).stdout


def commit(root):
    git(root, "init", "--initial-branch=main")
    git(root, "add", "--all")
    git(root, "commit", "--message=Change")


def callers(project, name):
    """The direct callers of a function that has no namesake."""
    (tree,) = project.get_call_chain(name, depth=1).trees
    return {node.symbol.id for node in tree.children}
