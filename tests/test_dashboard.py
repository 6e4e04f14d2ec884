"""The dashboard's server, and both pages in Chromium."""

import asyncio
import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from mcp import Client, StdioServerParameters

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.dashboard import address
from contextshrinker.dashboard.server import Dashboard
from support import commit, write

MARKUP = "</script><img src=x onerror=alert(1)><!--"
ODD_FILE = "shop/a&amp;b #1.py" if os.name == "nt" else "shop/<img src=x onerror=alert(1)> #1.py"
TOKEN = "ghp_" + "a1B2" * 9
FILES = {
    "shop/prices.py": f'def tax():\n    """{MARKUP}"""\n    return 2\ndef price(): tax()\n',
    "web/views.py": f"from shop.prices import price\nKEY = '{TOKEN}'\ndef checkout(): price()\n",
    ODD_FILE: "def _odd(): pass\n",
    "tests/test_shop.py": "from shop.prices import tax\ndef test_tax(): tax()\n",
}


@pytest.fixture
def shop(project):
    return project(FILES)


@pytest.fixture
def dashboard(shop):
    with Dashboard(shop, 0) as served:
        yield served


def fetch(port, path, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request(
            "GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()}
        )
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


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
    for path in ("/graph", "/api/chunks?path=web/views.py"):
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

    async def session():
        async with Client(server) as client:
            report = await client.call_tool("get_architecture_report", {})
            assert "_odd" in report.content[0].text
            prompt = await client.get_prompt("architect")
            assert "domain-driven" in prompt.messages[0].content.text
            return [json.loads(fetch(p, "/api/activity")[1]) for p in address.running(shop.root)]

    seen = [[event["tool"] for event in events] for events in asyncio.run(session())]
    assert seen == ([] if options else [["get_architecture_report"]])


@pytest.fixture
def page():
    """A page that fails its test on an error, a dialog or a request to anywhere but our server."""
    from playwright.sync_api import expect, sync_playwright

    program = shutil.which("chromium") or pytest.skip("Chromium is not on the PATH")
    quiet = "quic background-networking component-update sync gpu".split()  # noqa: SIM905
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{each}" for each in quiet)]
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        page, faults = browser.new_page(), []
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        elsewhere = re.compile(r"^(?!file:|http://127\.0\.0\.1:)")
        page.route(elsewhere, lambda route: (faults.append(route.request.url), route.abort()))
        yield page
        assert not any(frame.locator("img").count() for frame in page.frames)
        browser.close()
    assert faults == []


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


def drawn(frame):
    return sorted(frame.evaluate("drawn.nodes.map((node) => node.id)"))


def double_click(page, id):
    place = "(id) => network.canvasToDOM(network.getPosition(drawn.nodes.indexOf(byId.get(id))))"
    page.locator("#canvas canvas").dblclick(position=page.evaluate(place, id))


@pytest.mark.browser
def test_the_graph_page_expands_from_folders_to_callers(shop, cli, page):
    assert cli(shop.root, "visualize").returncode == 0
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((shop.root / ".contextshrinker/contextshrinker_graph.html").as_uri())
    assert drawn(page) == ["shop", "web"]
    page.check("#tests")
    expect(page.locator("#hint")).to_contain_text("2 of 2 ties drawn")
    assert drawn(page) == ["shop", "tests", "web"]
    page.uncheck("#tests")
    expect(page.locator("#hint")).to_contain_text("1 of 1 tie drawn")

    double_click(page, "shop")
    expect(page.locator("#card")).to_contain_text(ODD_FILE.removeprefix("shop/"))
    double_click(page, "shop/prices.py")
    expect(page.locator("#trail")).to_contain_text("prices.py")
    double_click(page, "shop/prices.py::price")
    expect(page.locator("#trail a").last).to_have_text("price")
    assert drawn(page) == ["shop/prices.py::price", "shop/prices.py::tax", "web/views.py::checkout"]

    page.fill("#search", "TAX")
    page.press("#search", "Enter")
    expect(page.locator("#card")).to_contain_text(MARKUP)
    expect(page.locator("#card")).to_contain_text("Callers · 2")
    page.go_back()
    expect(page.locator("#card h2")).to_have_text("price")
    assert len(requests) == 1


@pytest.mark.browser
def test_the_graph_of_an_empty_project_says_so(project, cli, page, tmp_path):
    cli(project({"README.md": ""}).root, "visualize", "--output", tmp_path / "graph.html")
    page.goto((tmp_path / "graph.html").as_uri())
    expect(page.locator("#hint")).to_have_text("Nothing is declared here.")


@pytest.mark.browser
def test_every_page_of_the_dashboard(shop, dashboard, cli, page):
    main = page.locator("main")
    page.goto(dashboard.url)
    for text in ("Fresh", "python · 4 files", "Dead private functions · 1", ODD_FILE):
        expect(main).to_contain_text(text)

    page.click("nav >> text=Activity")
    expect(main).to_contain_text("Nothing has been asked yet.")
    cli(shop.root, "search", MARKUP)
    expect(main).to_contain_text(f"query={MARKUP}")
    page.click("nav >> text=Usage")
    expect(main).to_contain_text("search_codebase")
    expect(main).to_contain_text("Saved is an estimate")

    page.click("nav >> text=Search")
    page.get_by_label("Question").fill("tax onerror")
    page.keyboard.press("Enter")
    expect(main).to_contain_text(MARKUP)
    expect(page.locator(".score").first).to_have_text(re.compile(r"[01]\.\d\d"))

    page.click("nav >> text=Files")
    page.get_by_label("Filter").fill("#1")
    page.click(".file")
    expect(page.locator(".piece")).to_contain_text("def _odd(): pass")

    page.click("nav >> text=Overview")
    page.click("main >> text=_odd")
    expect(page.frame_locator("iframe").locator("#card")).to_contain_text(f"{ODD_FILE}:1")


@pytest.mark.browser
def test_the_graph_marks_a_diff_and_a_ref_stays_text(shop, dashboard, page, tmp_path):
    commit(shop.root)
    write(shop.root, {"shop/prices.py": FILES["shop/prices.py"].replace("return 2", "return 3")})
    page.goto(f"{dashboard.url}graph")
    page.click("text=Show changes")
    expect(page.locator("#changes")).to_contain_text("1 changed2 affected1 test")
    assert page.evaluate("drawn.nodes.map((node) => [node.label, node.state])") == [
        ["tax", "changed"],
        ["price", "affected"],
        ["checkout", "affected"],
    ]
    for ref in (f"--output={tmp_path.as_posix()}/written", MARKUP):
        page.fill("#ref", ref)
        page.press("#ref", "Enter")
        expect(page.locator("#changes .error")).to_contain_text(ref)
    assert not (tmp_path / "written").exists()


SHAPES = {
    "a/b/c/d/e/f/shapes.py": """
class Shape:
    sides = 0
    def draw(self): return self.sides
class Circle(Shape): ...
class Square(Shape):
    def draw(self): return super().draw()
def paint(shape: Shape): shape.draw()
def ring(shape: Circle): shape.draw()
def old(): ...
""",
    "a/b/c/d/e/f/main.py": "from shapes import old\ndef main(): old()\n",
    "conn/early.go": "package conn\nfunc (c *Conn) Close() {}\n",
    "conn/type.go": "package conn\nfunc (c *Conn) Open() {}\ntype Conn struct{}\n",
    "many.py": "".join(f"def new_{n}():\n    return 'word{n}'\n\n" for n in range(120)),
}
SHAPE_FILE = "a/b/c/d/e/f/shapes.py"


@pytest.fixture
def shapes(project):
    opened = project(SHAPES)
    commit(opened.root)
    with Dashboard(opened, 0) as served:
        yield opened, served


@pytest.mark.browser
def test_the_graph_agrees_with_the_questions(shapes, page):
    opened, served = shapes
    card, changes = page.locator("#card"), page.locator("#changes")
    page.goto(f"{served.url}graph#at={SHAPE_FILE}::Square.draw")
    expect(card.locator("section", has_text="Callers by dispatch")).to_have_text(
        "Callers by dispatch · 1paintshapes.py"
    )
    assert min(link.bounding_box()["width"] for link in page.locator("#trail a").all()) > 20
    page.goto(f"{served.url}graph#at=conn/type.go::Conn")
    expect(card).to_contain_text("Contains · 2")
    page.fill("#search", "new_")
    expect(page.locator("#hits")).to_contain_text("50 of 120")
    page.fill("#search", "conn.Conn.Close")
    expect(page.locator("#hits a")).to_have_count(1)

    edited = SHAPES[SHAPE_FILE].replace("def old", "def fresh").replace("sides = 0", "sides = 1")
    write(opened.root, {SHAPE_FILE: edited})
    page.goto(f"{served.url}graph#ref=HEAD")
    expect(changes.locator("section", has_text="Still uses a removed")).to_contain_text("main")
    expect(changes.locator("section", has_text="Changed ·")).to_contain_text("Shape.sides")
    affected = {each.symbol.id for each in opened.get_impact(diff="HEAD").affected}
    assert set(page.evaluate("changes.affected.map((node) => node.id)")) == affected
    assert affected <= set(drawn(page))
    page.fill("#ref", "other")
    page.locator("#trail a").first.click()
    expect(changes.locator("h2")).to_have_text("HEAD")
    page.click("text=Leave")
    expect(changes).to_be_empty()


@pytest.mark.browser
def test_pages_follow_the_index_and_keep_their_place(shapes, page):
    opened, served = shapes
    main = page.locator("main")
    page.goto(served.url)
    expect(page.locator("#project")).to_contain_text(str(opened.root))
    expect(main).to_contain_text("Dead private functions · 0")
    write(opened.root, {"dead.py": "def _unused(): ...\n"})
    expect(main).to_contain_text("Dead private functions · 1")

    page.goto(f"{served.url}#search?q=word117")
    page.locator(".piece header a.soft").first.click()
    expect(page.locator(".matched")).to_be_in_viewport()
    expect(page.locator(".matched")).to_contain_text("word117")
    page.locator(".file", has_text="dead.py").click()
    write(opened.root, {"dead.py": "def _other(): ...\n", "added.py": ""})
    expect(page.locator(".piece")).to_contain_text("_other")
    expect(page.locator(".file", has_text="added.py")).to_be_visible()

    page.click("nav >> text=Graph")
    graph = page.frame_locator("iframe")
    graph.locator("#search").fill("paint")
    graph.locator("#search").press("Enter")
    expect(graph.locator("#card h2")).to_have_text("paint")
    page.reload()
    expect(graph.locator("#card h2")).to_have_text("paint")
    served.close()
    graph.locator("text=Show changes").click()
    expect(graph.locator("#changes")).to_contain_text("The server has stopped")


@pytest.mark.browser
def test_a_tab_finds_its_project_when_the_port_has_passed_to_another(shop, project, page):
    with Dashboard(shop, 0) as first:
        page.goto(first.url)
        expect(page.locator("#project")).to_contain_text(str(shop.root))
    with Dashboard(project({"other.py": ""}), first.port):
        expect(page.locator("main")).to_contain_text("now serves another project")
        with Dashboard(shop, 0) as again:
            expect(page).to_have_url(re.compile(f":{again.port}/"))
            expect(page.locator("#project")).to_contain_text(str(shop.root))


@pytest.mark.browser
def test_the_map_leads_from_a_route_to_its_way_and_its_tests(project, page):
    files = {
        "api.py": "from fastapi import FastAPI\nfrom service import total\napp = FastAPI()\n"
        "@app.get('/api/total')\ndef show(): return total()\n",
        "service.py": "from models import rows\ndef total(): return rows()\n",
        "models.py": "def rows(): ...\n",
        "page.ts": "export function Page() { fetch('/api/total') }",
        "test_api.py": "from api import show\ndef test_show(): show()\n",
    }
    with Dashboard(project(files), 0) as served:
        page.goto(f"{served.url}graph#system=")
        expect(page.locator("#hint")).to_contain_text("requests; routes; services; models")
        order = page.evaluate("drawn.nodes.map((node) => node.id)")
        assert order == ["page.ts", "api.py", "service.py", "models.py"]
        page.click("text=GET /api/total")
        expect(page.locator("#card")).to_contain_text("Tests that cover it · 1test_show")
        assert drawn(page) == [
            "api.py::show",
            "models.py::rows",
            "page.ts::Page",
            "service.py::total",
        ]
