"""`doctor` starts what each client would start, and runs nothing that a repository names."""

import json
import os
import sysconfig

import pytest

from support import write


@pytest.fixture
def root(repository, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", os.pathsep.join([sysconfig.get_path("scripts"), os.defpath]))
    return repository({"a.py": "def a(): ...\n"})


def test_it_asks_through_each_registered_entry(root, cli):
    assert "FAIL clients: none is registered" in cli(root, "doctor").stdout
    cli(root, "init", "--yes", "--client", "codex", "--client", "cursor")
    done = cli(root, "doctor")
    assert done.returncode == 0, done.stdout
    assert "ok   Codex: its entry starts a server that answers" in done.stdout
    assert "ok   Cursor" in done.stdout
    assert "ok   index: 1 source file" in done.stdout


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("{root}/bin/run", "was not run"),
        ("{root}/bin/contextshrinker", "lies in the repository"),
        ("/absent/contextshrinker", "was not found"),
    ],
)
def test_a_bad_entry_gets_its_cause_and_a_fix(root, cli, command, cause):
    entry = {"command": command.format(root=root), "args": ["start"]}
    write(root, {".mcp.json": json.dumps({"mcpServers": {"contextshrinker": entry}})})
    for name in ("run", "contextshrinker"):
        write(root, {f"bin/{name}": f"#!/bin/sh\ntouch '{root}/marker'\n"})
        (root / "bin" / name).chmod(0o755)
    done = cli(root, "doctor")
    assert done.returncode == 1
    assert cause in done.stdout
    assert "init --client claude-code" in done.stdout
    assert not (root / "marker").exists()
