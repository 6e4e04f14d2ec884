"""What real coding agents make of `init`. `.ci/clients` installs them, and runs this offline.

Each is started once, with a stand-in for its model that refuses every request. What the client
sent to that shows the instructions that it loaded and the tools that it was given.
"""

import json
import os
import shutil
import socket
import subprocess
import sysconfig
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from support import commit, write

INSTALLED = os.environ.get("CONTEXTSHRINKER_TEST_CLIENTS")
pytestmark = pytest.mark.skipif(not INSTALLED, reason="`.ci/clients` runs these")

OWN_INSTRUCTION = "Always water the ferns first."
VARIABLES = {
    "CONTEXTSHRINKER_EMBEDDINGS": "none",
    "HF_ENDPOINT": "http://127.0.0.1",
    "NO_PROXY": "127.0.0.1",
    "OPENAI_API_KEY": "not-a-key",
}


def program(pattern):
    """npm ran no install script, so this is the platform's own binary."""
    return min(Path(INSTALLED, "node_modules").glob(pattern))


def claude_code(root, home, model):
    write(home, {".claude/settings.json": '{"enabledMcpjsonServers": ["contextshrinker"]}'})
    command = [program("@anthropic-ai/claude-code-*/claude"), "--print", "Hello"]
    waiting = {"MCP_CONNECTION_NONBLOCKING": "0", "MCP_CONNECT_TIMEOUT_MS": "120000"}
    return command, {"ANTHROPIC_BASE_URL": model, "ANTHROPIC_API_KEY": "not-a-key"} | waiting


def codex(root, home, model):
    settings = f"""
        model = "stand-in"
        model_provider = "local"
        model_providers.local = {{name = "local", base_url = "{model}"}}
        projects."{root}".trust_level = "trusted"
    """
    write(home, {".codex/config.toml": settings})
    waiting = ["--config", "mcp_servers.contextshrinker.required=true"]
    return [program("@openai/codex-*/vendor/*/bin/codex"), "exec", *waiting, "Hello"], {}


def gemini(root, home, model):
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    trusted = {str(root): "TRUST_FOLDER"}
    write(home / ".gemini", {"settings.json": json.dumps(settings)})
    write(home / ".gemini", {"trustedFolders.json": json.dumps(trusted)})
    command = [program(".bin/gemini"), "--model", "gemini-2.5-pro", "--prompt", "Hello"]
    command += ["--allowed-mcp-server-names", "contextshrinker"]  # nobody is there to approve
    return command, {"GOOGLE_GEMINI_BASE_URL": model, "GEMINI_API_KEY": "not-a-key"}


def opencode(root, home, model):
    provider = {"options": {"baseURL": model}, "models": {"stand-in": {}}}
    settings = {"provider": {"local": provider}, "model": "local/stand-in"}
    write(home, {".config/opencode/opencode.json": json.dumps(settings)})
    return [program("opencode-linux-*/bin/opencode"), "run", "Hello"], {}


@pytest.fixture
def model():
    """Its address, and the bodies of the requests that it got."""
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the network must be off"
    bodies = []

    class Refusing(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_error(400)

    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", bodies
        server.shutdown()


@pytest.fixture
def noting_program(tmp_path):
    """A folder with a `contextshrinker` that notes its environment, and then is the real one."""
    folder, real = tmp_path / "bin", Path(sysconfig.get_path("scripts"), "contextshrinker")
    write(folder, {real.name: f"#!/bin/sh\nenv > '{folder}/environment'\nexec '{real}' \"$@\"\n"})
    (folder / real.name).chmod(0o755)
    return folder


@pytest.mark.parametrize(
    ("client", "own_file"),
    [
        (claude_code, "CLAUDE.md"),
        (claude_code, "AGENTS.md"),
        (codex, "AGENTS.md"),
        (gemini, "GEMINI.md"),
        (opencode, "AGENTS.md"),
        (opencode, "CLAUDE.md"),
    ],
)
def test_a_client_gets_our_tools_and_keeps_the_user_s_instructions(
    client, own_file, tmp_path, cli, model, noting_program
):
    root = write(tmp_path / "my prøject", {"a.py": "def a(): ...\n", own_file: OWN_INSTRUCTION})
    commit(root)
    names = ["claude-code", "codex", "gemini", "opencode"]  # none's file may hide another's
    assert cli(root, "init", "--yes", *(f"--client={name}" for name in names)).returncode == 0

    address, bodies = model
    home = write(tmp_path / "home", {".profile": ""})
    command, own_variables = client(root, home, address)
    folders = [noting_program, Path(shutil.which("node")).parent, os.defpath]
    ours = VARIABLES | {"CONTEXTSHRINKER_HOME": str(home / "ours")}
    environment = {"HOME": str(home), "PATH": os.pathsep.join(map(str, folders))}
    done = subprocess.run(
        command,
        cwd=root,
        env=environment | ours | own_variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=300,
    )
    assert bodies, done.stdout + done.stderr
    sent = max(bodies, key=len)
    assert OWN_INSTRUCTION in sent
    assert "Finding code with contextshrinker" in sent
    assert "get_call_chain" in json.dumps(json.loads(sent)["tools"])
    passed = set((noting_program / "environment").read_text().splitlines())
    withheld = {name for name, value in ours.items() if f"{name}={value}" not in passed}
    assert withheld == ({"OPENAI_API_KEY"} if client is gemini else set())
