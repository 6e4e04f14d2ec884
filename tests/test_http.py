"""`start --http`, through a real client. Nothing here binds an address beyond loopback."""

import asyncio
import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import pytest
from click.testing import CliRunner
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from contextshrinker.cli import contextshrinker
from contextshrinker.dashboard.server import Dashboard
from support import write

TOKEN = "a-secret-for-this-test"
CLIENT = {"name": "test", "version": "1"}
HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT},
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    source = "def leaf(): ...\ndef branch(): leaf()\n"
    return write(tmp_path_factory.mktemp("served"), {"tree.py": source})


@contextmanager
def serving(root, token):
    command = [sys.executable, "-m", "contextshrinker", "--workspace", root, "start"]
    with subprocess.Popen(
        [*command, "--no-lsp", "--no-dashboard", "--http", "0"],
        env=os.environ | {"CONTEXTSHRINKER_TOKEN": token},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as server:
        try:
            line = server.stdout.readline()
            found = re.fullmatch(r"Serving MCP at (http://127\.0\.0\.1:\d+/mcp)\n", line)
            assert found, line
            yield found[1]
        finally:
            server.terminate()
        output = server.communicate(timeout=30)[0]
    assert server.returncode == 0 or os.name == "nt"
    assert TOKEN not in output
    assert "Traceback" not in output


@pytest.fixture(scope="module")
def open_url(root):
    with serving(root, "") as url:
        yield url


@pytest.fixture(scope="module")
def guarded_url(root):
    with serving(root, TOKEN) as url:
        yield url


def callers(url, mode="auto", **headers):
    async def ask():
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            return await client.call_tool("get_call_chain", {"target_function": "leaf"})

    return asyncio.run(ask()).content[0].text


def status(url, **headers):
    headers |= {"Accept": "application/json, text/event-stream"}
    return httpx2.post(url, json=HELLO, headers=headers, trust_env=False, timeout=60).status_code


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_loopback_needs_no_token(open_url, mode):
    assert "branch" in callers(open_url, mode)


AS_ANOTHER_USER = """
import http.client, os, sys, encodings.idna
os.setuid(54321)
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
connection.request("GET", sys.argv[2])
print(connection.getresponse().status)
"""


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs a second user")
def test_another_user_of_the_machine_is_refused(open_url, project):
    def asked(port, path):
        command = [sys.executable, "-c", AS_ANOTHER_USER, str(port), path]
        return subprocess.run(command, capture_output=True, text=True, timeout=60)

    assert asked(httpx2.URL(open_url).port, "/mcp").stdout == "403\n"
    with Dashboard(project({"a.py": ""}), 0) as dashboard:
        assert re.search("ConnectionReset|RemoteDisconnected", asked(dashboard.port, "/").stderr)


def test_a_foreign_host_or_origin_is_refused(open_url):
    assert status(open_url, Origin="http://localhost:3000") == 200
    assert status(open_url, Host="example.com") == 421
    assert status(open_url, Origin="https://example.com") == 403
    assert status(open_url, Origin="null") == 403


def test_the_token_admits_a_client_under_any_host_name(guarded_url):
    right = f"Bearer {TOKEN}"
    assert "branch" in callers(guarded_url, Authorization=right)
    assert status(guarded_url, Authorization=right, Host="example.com") == 200
    assert status(guarded_url, Authorization=right, Origin="https://example.com") == 403


@pytest.mark.parametrize(
    "given", ["", "Bearer", TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN}x", "Bearer é".encode()]
)
def test_nothing_else_passes_for_the_token(guarded_url, given):
    assert status(guarded_url, **{"Authorization": given} if given else {}) == 401


def start(root, *arguments, token=""):
    arguments = ["--workspace", str(root), "start", *map(str, arguments)]
    environment = {"CONTEXTSHRINKER_TOKEN": token}
    return CliRunner().invoke(contextshrinker, arguments, env=environment, catch_exceptions=False)


@pytest.mark.parametrize(
    ("host", "token", "cause"),
    [
        ("0.0.0.0", "", "Set CONTEXTSHRINKER_TOKEN"),
        ("::", "  ", "Set CONTEXTSHRINKER_TOKEN"),
        ("0.0.0.0", "hunter2", "at least 16"),
        ("", "", "IP address"),
        ("my laptop", TOKEN, "IP address"),
    ],
)
def test_an_unsafe_address_is_refused_before_binding(root, monkeypatch, host, token, cause):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it would bind"))
    result = start(root, "--http", 0, "--host", host, token=token)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert "hunter2" not in result.output


def test_a_taken_port_and_wrong_usage_are_explained(root):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another" in start(root, "--http", taken.getsockname()[1]).stderr
    assert start(root, "--http", 70000).exit_code == 2
    assert start(root, "--host", "127.0.0.1").exit_code == 2
    assert start(root / "absent", "--http", 0).exit_code == 1
