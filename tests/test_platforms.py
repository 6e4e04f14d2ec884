"""A user's first steps, in a folder whose name has tripped Windows. `.ci/wine` runs these there."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from mcp import Client, StdioServerParameters

from contextshrinker.core import Project
from contextshrinker.core.long_paths import unlimited
from contextshrinker.core.store.blobs import sqlite_uri
from servers import TYPINGS
from support import callers, write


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


def test_init_can_name_the_program_by_its_path(root, cli):
    assert cli(root, "init", "--yes", "--client", "cursor", "--absolute").returncode == 0
    servers = json.loads((root / ".cursor/mcp.json").read_bytes())["mcpServers"]
    done = subprocess.run([servers["contextshrinker"]["command"], "--help"], capture_output=True)
    assert b"call-chain" in done.stdout


SCRIPTS = TYPINGS | {"등 불/lamp.ts": "export class Lamp { glow() {} }"}
ROOM = """
    import { box, light } from "boxes"
    import { Lamp } from "%s등 불/lamp"
    export function ours() { "é😀"; box(new Lamp()).take().glow() }
    export function theirs() { light().glow() }
    export function unknown(thing) { thing.glow() }
"""
# Wine and Linux have no limit of their own, so this stands in for that of Windows.
INDEX_WITH_MAX_PATH = """
import os, sys
from contextshrinker.core import Project

def refuse_long_paths(event, arguments):
    if event in ("open", "os.mkdir", "os.remove") and sys.platform == "win32":
        path = str(arguments[0])
        if len(path) >= 260 and not path.startswith(2 * os.sep + "?"):
            raise FileNotFoundError(path)

sys.addaudithook(refuse_long_paths)
with Project(sys.argv[1]) as project:
    print(project.index().second_pass["js_ts"])
"""


def test_a_dependency_is_read(root):
    with Project(write(root, SCRIPTS)) as project:
        [detail] = project.get_symbol("boxes.light").matches
    assert "glow" in detail.source


def outcome(project):
    [detail] = project.get_symbol("Lamp.glow").matches
    return callers(project, "Lamp.glow"), {use.symbol.name for use in detail.possible_callers}


@pytest.mark.servers
@pytest.mark.usefixtures("lasting_cache")
class TestTheTypeScriptServer:
    def test_it_settles_calls_and_follows_an_edit(self, root):
        with Project(write(root, SCRIPTS | {"방.ts": ROOM % "./"})) as project:
            project.index(quick=True)
            assert outcome(project) == (set(), {"ours", "theirs", "unknown"})
            project.index()
            assert outcome(project) == ({"방.ts::ours"}, {"unknown"})
            write(root, {"방.ts": None, "José/Hall.ts": ROOM % "../"})
            project.index()
            assert outcome(project) == ({"José/Hall.ts::ours"}, {"unknown"})

    def test_it_reads_a_file_whose_copy_has_too_long_a_path(self, root):
        path = "deep".ljust(250 - len(str(root / "room.ts")), "p") + "/room.ts"
        write(root, SCRIPTS | {path: ROOM % "../"})
        command = [sys.executable, "-c", INDEX_WITH_MAX_PATH, root]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.stdout.startswith("done"), done.stdout + done.stderr
        with Project(root) as project:
            assert outcome(project) == ({f"{path}::ours"}, {"unknown"})


@pytest.mark.parametrize(
    ("path", "spelling"),
    [
        (r"C:\a", r"\\?\C:\a"),
        (r"\\server\share\a", r"\\?\UNC\server\share\a"),
        (r"\\?\C:\a", r"\\?\C:\a"),
    ],
)
def test_a_long_path_is_spelt_as_windows_asks(path, spelling):
    assert str(unlimited(PureWindowsPath(path))) == spelling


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
