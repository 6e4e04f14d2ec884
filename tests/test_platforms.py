"""A user's first steps, in a folder whose name has tripped Windows. `.ci/wine` runs these there."""

import asyncio
import json
import os
import sys
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from mcp import Client, StdioServerParameters

from contextshrinker.core.store.blobs import sqlite_uri
from support import write


@pytest.fixture
def root(tmp_path):
    files = {"가게/José.py": "def price(): ...\n", "main.py": "from 가게.José import *\nprice()\n"}
    return write(tmp_path / "한글 José", files)


def test_the_command_follows_an_edit(root, cli):
    assert "main.py:2" in cli(root, "call-chain", "price").stdout
    write(root, {"more.py": "from 가게.José import price\ndef total(): price()\n"})
    assert "total more.py:2" in cli(root, "call-chain", "price").stdout
    assert (
        "가게/José.py"
        in cli(root, "query", "MATCH (s:Symbol {name: 'price'}) RETURN s.file").stdout
    )


def test_the_server_answers(root):
    arguments = ["-m", "contextshrinker", "--workspace", str(root), "start", "--no-lsp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def ask():
        async with Client(server) as client:
            return (await client.call_tool("get_uses", {"name": "price"})).content[0].text

    assert "Complete: 2 sites" in asyncio.run(ask())


def test_init_registers_and_takes_back_its_hook(root, cli):
    done = cli(root, "init", "--yes", "--client", "claude-code", "--hook")
    assert done.returncode == 0, done.stderr
    assert "contextshrinker" in json.loads((root / ".mcp.json").read_bytes())["mcpServers"]
    assert "hook.py" in (root / ".claude/settings.local.json").read_text(encoding="utf-8")
    assert cli(root, "init", "--yes", "--undo").returncode == 0
    assert not (root / ".claude/settings.local.json").exists()


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\a b"), "file:////server/share/a%20b?mode=ro"),
        (PureWindowsPath(r"C:\a#b"), "file:///C:/a%23b?mode=ro"),
        (PurePosixPath("/a?b"), "file:///a%3Fb?mode=ro"),
    ],
)
def test_sqlite_is_given_no_host(path, uri):
    assert sqlite_uri(path, "ro") == uri
