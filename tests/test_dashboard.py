"""The dashboard's server."""

import asyncio
import gzip
import http.client
import json
import os
import re
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from mcp import Client, StdioServerParameters

from browsing import PATIENCE_SECONDS, SHOP, TOKEN
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.dashboard import address
from contextshrinker.dashboard.server import Dashboard
from support import write


@pytest.fixture
def shop(project):
    return project(SHOP)


@pytest.fixture
def dashboard(shop):
    with Dashboard(shop, 0) as served:
        yield served


def fetch(port, path, **headers):
    with closing(
        http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)
    ) as connection:
        connection.request(
            "GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        reply = connection.getresponse()
        body = reply.read()
        if reply.headers.get_content_type() == "application/gzip":
            body = gzip.decompress(body)
        return reply.status, body.decode()


def test_a_page_is_outdated_by_an_edit_and_not_by_a_touch(shop):
    first = shop.revision()
    os.utime(shop.root / "shop/prices.py", (1e9, 1e9))
    assert shop.revision() == first
    write(shop.root, {"shop/prices.py": "def tax(): ...\n"})
    assert shop.revision() != first


def test_only_its_own_pages_may_ask(dashboard):
    port = dashboard.port
    assert fetch(port, "/api/files", Origin=f"http://127.0.0.1:{port}")[0] == 200
    assert fetch(port, "/api/files", Host=f"localhost:{port}")[0] == 200
    assert fetch(port, "/", Sec_Fetch_Site="cross-site")[0] == 200
    for headers in (
        {"Host": f"other.example:{port}"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "same-site"},
    ):
        assert fetch(port, "/api/files", **headers)[0] == 403


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs a second user")
def test_another_user_gets_nothing(dashboard):
    ask = f"exec 3<>/dev/tcp/127.0.0.1/{dashboard.port}; "
    ask += r"printf 'GET / HTTP/1.0\r\nHost: localhost\r\n\r\n' >&3; cat <&3"
    replies = [
        subprocess.run(["bash", "-c", ask], user=user, cwd="/", capture_output=True).stdout[:12]
        for user in (0, 65534)
    ]
    assert replies == [b"HTTP/1.0 200", b""]


def test_it_serves_only_indexed_files_and_no_credentials(shop, dashboard):
    write(shop.root, {".env": "PASSWORD=private"})
    for path in (".env", "../x.py", "", "%00", "%ff"):
        status, body = fetch(dashboard.port, f"/api/chunks?path={path}")
        assert (status, "private" in body) == (400, False)
    assert fetch(dashboard.port, "/assets/../server.py")[0] == 404
    for path in ("/api/atlas", "/api/chunks?path=web/views.py", "/api/symbol?id=checkout"):
        status, body = fetch(dashboard.port, path)
        assert (status, "checkout" in body, TOKEN in body) == (200, True, False)
    assert TOKEN not in str(shop.query_graph("MATCH (s:Symbol) RETURN s"))


def test_a_taken_port_is_passed_over_unless_it_was_asked_for(shop, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(address, "_USUAL_PORT", port)
        with Dashboard(shop) as served:
            assert address.running(shop.root) == [served.port] != [port]
        assert address.running(shop.root) == []
        with pytest.raises(ContextShrinkerError, match=f"port {port}"):
            Dashboard(shop, port)


def test_the_command_serves_alone_or_finds_the_one_that_runs(shop, cli):
    command = [sys.executable, "-m", "contextshrinker", "--workspace", shop.root, "dashboard"]
    with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as first:
        try:
            url = first.stdout.readline()
            assert cli(shop.root, "dashboard").stdout == url
            assert fetch(int(re.search(r":(\d+)", url)[1]), "/")[0] == 200
        finally:
            first.kill()


@pytest.mark.parametrize("options", [[], ["--no-dashboard"]])
def test_it_runs_with_the_server(shop, options):
    arguments = ["-m", "contextshrinker", "--workspace", str(shop.root), "start", "--no-lsp"]
    server = StdioServerParameters(
        command=sys.executable, args=arguments + options, env=dict(os.environ)
    )

    shop.index(quick=True)

    async def session():
        async with Client(server) as client:
            reply = "Ask again"
            while "Ask again" in reply:  # as a busy machine may say
                reply = (await client.call_tool("get_architecture_report", {})).content[0].text
            assert "_odd" in reply
            prompt = await client.get_prompt("architect")
            assert "domain-driven" in prompt.messages[0].content.text
            return [json.loads(fetch(p, "/api/activity")[1]) for p in address.running(shop.root)]

    seen = [{event["tool"] for event in events} for events in asyncio.run(session())]
    assert seen == ([] if options else [{"get_architecture_report"}])
