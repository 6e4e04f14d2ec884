"""The dashboard's pages in Chromium, and in Firefox."""

import gc
import os
import re
import shutil
import sys
from urllib.parse import urlencode

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from browsing import MARKUP, ODD_FILE, PATIENCE_SECONDS, SHOP, expect, listed, open_graph
from contextshrinker.core.project import Project
from contextshrinker.dashboard import address
from contextshrinker.dashboard.pages import write_graph_page
from contextshrinker.usage import hook
from contextshrinker.usage.history import history_folder, record
from support import commit, write

pytestmark = pytest.mark.browser

LONG = {
    f"{name}.py": "".join(f"def {name}_{n}():\n    return '{name}{n}'\n\n" for n in range(120))
    for name in ("word", "term")
}
# The page's text, where it runs out of the window or out of an element that hides the rest.
CUT_OFF = """() => [...document.querySelectorAll("body *")].filter((node) => {
  const isHidden = getComputedStyle(node).overflowX !== "visible" && node.tagName !== "INPUT";
  const isOutside = node.getBoundingClientRect().right > innerWidth + 1;
  return isOutside || (isHidden && node.scrollWidth > node.clientWidth + 1);
}).map((node) => node.outerHTML.slice(0, 200))"""


@pytest.fixture
def visit(project, served, page):
    """Opens a page of the dashboard of some files."""

    def open_page(files, place=""):
        opened = project(files)
        page.goto(f"{served(opened).url}#{place}")
        return opened

    return open_page


def test_every_page_of_the_dashboard(visit, cli, page):
    root, main = visit(SHOP).root, page.locator("main")
    for text in ("Fresh", "python · 4 files", "Dead private functions · 1", ODD_FILE):
        expect(main).to_contain_text(text)

    page.click("nav >> text=Activity")
    expect(main).to_contain_text("Nothing has been asked yet.")
    cli(root, "search", MARKUP)
    expect(main).to_contain_text(f"query={MARKUP}")
    page.click("nav >> text=Usage")
    expect(main).to_contain_text("search_codebase")
    expect(main).to_contain_text("Saved is an estimate")

    page.click("nav >> text=Search")
    page.get_by_label("Question").fill("tax onerror")
    page.get_by_label("Question").press("Enter")
    expect(main).to_contain_text(MARKUP)
    expect(page.locator(".score").first).to_have_text(re.compile(r"[01]\.\d\d"))

    page.click("nav >> text=Files")
    page.get_by_label("Filter").fill("#1")
    page.click(".file")
    expect(page.locator(".piece")).to_contain_text("def _odd(): pass")

    page.click("nav >> text=Overview")
    page.get_by_role("link", name="_odd", exact=True).click()
    expect(page.frame_locator("iframe").locator("#card")).to_contain_text(f"{ODD_FILE}:1")


def test_a_tab_finds_its_project_when_the_port_has_passed_to_another(project, served, page):
    shop, other = project(SHOP), project({"other.py": ""})
    first = served(shop)
    page.goto(first.url)
    expect(page.locator("#project")).to_contain_text(str(shop.root))
    first.close()
    assert served(other).port == first.port
    expect(page.locator("main")).to_contain_text("now serves another project")
    expect(page).to_have_url(re.compile(f":{served(shop).port}/"))
    expect(page.locator("#project")).to_contain_text(str(shop.root))


def test_projects_of_one_name_are_told_apart(repository, served, page):
    folder = repository({"old/shop/a.py": "", "new/shop/a.py": ""})
    for root in (folder / "old/shop", folder / "new/shop"):
        with Project(root) as opened, served(opened) as dashboard:
            page.goto(dashboard.url)
            expect(page.locator("#project")).to_contain_text(str(root))
            expect(page.locator("main")).to_contain_text("Import cycles")


def test_the_findings_follow_an_edit_and_a_mended_setting(visit, page):
    root, main = visit({"a.py": "import b\n", "b.py": ""}).root, page.locator("main")
    expect(main).to_contain_text("Import cycles · 0")
    expect(main).to_contain_text("boundaries.json has no rules")
    write(root, {"b.py": "import a\ndef _unused(): ...\n"})
    expect(main).to_contain_text("Import cycles · 1")
    expect(main).to_contain_text("Dead private functions · 1")
    write(root, {".contextshrinker/config.json": "{"})
    expect(main).to_contain_text("config.json")
    write(root, {".contextshrinker/config.json": "{}"})
    expect(main).not_to_contain_text("config.json")
    expect(main).to_contain_text("Import cycles · 1")
    write(
        root, {".contextshrinker/boundaries.json": '[{"from_pattern": "a.", "to_pattern": "b."}]'}
    )
    expect(main).to_contain_text("Boundary violations · 1")


def test_the_files_and_their_chunks_follow_edits(visit, page):
    root = visit({"a.py": "def first(): ...\n", "gone.py": ""}, "files?path=a.py").root
    expect(page.locator(".piece")).to_contain_text("first")
    write(root, {"a.py": "def second(): ...\n", "added.py": "", "gone.py": None})
    expect(page.locator(".piece")).to_contain_text("second")
    expect(page.locator(".file > :first-child")).to_have_text(["a.py", "added.py"])


def test_a_hit_opens_at_its_chunk_and_another_file_at_its_top(visit, page):
    visit(LONG, "search?q=word117")
    page.locator(".piece header a.soft").first.click()
    expect(page.locator("h1")).to_have_text("Files")
    expect(page.locator(".matched")).to_be_in_viewport()
    expect(page.locator(".matched")).to_contain_text(re.compile("word_?117"))
    page.locator(".file", has_text="term.py").click()
    expect(page.get_by_text("def term_0():")).to_be_in_viewport()


def test_a_view_of_the_graph_survives_a_reload_back_and_sharing(project, served, page):
    opened = project(SHOP)
    commit(opened.root)  # before a page starts the index, whose files come and go
    page.goto(f"{served(opened).url}#graph")
    graph = page.frame_locator("iframe")
    expect(graph.locator("body[aria-busy=false]")).to_be_attached()
    graph.get_by_text("Show changes").click()
    expect(graph.locator("#changes h2")).to_have_text("HEAD")
    graph.locator("#search").fill("checkout")
    graph.locator("#search").press("Enter")

    def expect_the_view(tab):
        expect(tab.frame_locator("iframe").locator("aside h2")).to_have_text(["HEAD", "checkout"])

    expect_the_view(page)
    page.reload()
    expect_the_view(page)
    page.click("nav >> text=Files")
    expect(page.locator("h1")).to_have_text("Files")
    page.evaluate("history.back()")
    expect_the_view(page)
    shared = page.context.new_page()
    shared.goto(page.url)
    expect_the_view(shared)


@pytest.mark.parametrize("width", [700, 1280])
def test_nothing_is_cut_off_in_deep_folders(project, served, page, width):
    folder = "src/main/java/org/example/warehouse/inventory/reconciliation/scheduling/internal"
    body = "if (a > b) {\n a = a * b + 1;\n} else {\n b = b * a - 1;\n}\na += b;\nreturn a + b;"
    names = [f"QuarterlyStockReconciliationScheduleCalculator{n}" for n in range(18)]
    files = {
        f"{folder}/{name}.java": f"class {name} {{\n int estimate(int a, int b) {{\n{body}\n}}\n}}"
        for name in names
    }
    opened, path = project(files), f"{folder}/{names[0]}.java"
    record(opened.root, tool="get_uses", client="", arguments={"name": path}, seconds=0, tokens=1)
    url = served(opened).url
    page.set_viewport_size({"width": width, "height": 800})
    for place, awaited in (
        ("overview", f"{names[-1]}.estimate"),
        ("activity", path),
        ("usage", "get_uses"),
        ("search?q=estimate", folder),
        (f"files?{urlencode({'path': path})}", "int estimate"),
    ):
        page.goto(f"{url}#{place}")
        expect(page.locator("h1")).to_have_text(place.partition("?")[0].title())
        expect(page.locator("main")).to_contain_text(awaited)
        assert page.evaluate(CUT_OFF) == [], place
    for id in (folder, f"{path}::{names[0]}.estimate(int,int)"):
        open_graph(page, f"{url}graph", at=id)
        assert page.evaluate(CUT_OFF) == [], id


def test_the_agents_own_reads_push_no_question_out_of_activity(visit, page):
    root = visit(SHOP, "usage").root
    record(root, tool="get_uses", client="cli", arguments={"name": ["a", "b"]}, seconds=0, tokens=1)
    read = {"kind": "agent", "tool": "Read", "client": "", "arguments": "", "seconds": 0}
    for _ in range(205):
        hook.append(str(history_folder(root)), read | {"tokens": 1})
    expect(page.locator("tr", has_text="Read")).to_contain_text("205")
    page.click("nav >> text=Activity")
    expect(page.locator("td code")).to_have_text(["name=a,b"])


def test_the_pages_under_the_mcp_server(repository, page):
    root, main = repository(SHOP), page.locator("main")
    arguments = ["-m", "contextshrinker", "--workspace", str(root), "start", "--no-lsp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    with start_blocking_portal() as loop, loop.wrap_async_context_manager(Client(server)) as client:
        assert loop.call(client.call_tool, "get_symbol", {"nmae": "tax"}).is_error
        (port,) = address.running(root)
        page.goto(f"{address.url(port)}#activity")
        expect(page.locator("tr", has_text="failed")).to_contain_text("has no argument 'nmae'")
        page.click("nav >> text=Overview")
        expect(main).to_contain_text("Dead private functions · 1")
        page.get_by_role("link", name="_odd", exact=True).click()
        graph = page.frame_locator("iframe")
        expect(graph.locator("#card h2")).to_have_text("_odd")
        write(root, {ODD_FILE: "def _odd(): pass\ndef user(): _odd()\n"})
        expect(listed(graph, "Callers")).to_have_text(["user"])
        page.goto("about:blank")  # another program may take the port


@pytest.mark.servers
def test_the_pages_follow_a_language_servers_pass(visit, page):
    files = {
        # Only a type checker knows this corner of the library.
        "lamps.py": "from graphlib import TopologicalSorter\nclass Lamp:\n    def glow(self): ...\n"
        "def lamps() -> TopologicalSorter[Lamp]: ...\n",
        "room.py": "from lamps import lamps\ndef enter():\n"
        "    for lamp in lamps().get_ready():\n        lamp.glow()\n",
    }
    opened = visit(files, "graph?at=lamps.py::Lamp.glow")
    graph, overview = page.frame_locator("iframe"), page.context.new_page()
    overview.goto(page.url.partition("#")[0])
    expect(overview.locator("main")).to_contain_text("has not run")
    expect(listed(graph, "Possible callers, by name only")).to_have_text(["enter"])
    opened.index()
    expect(listed(graph, "Callers")).to_have_text(["enter"])
    expect(graph.locator("#card [aria-busy=true]")).to_have_count(0)
    expect(listed(graph, "Possible callers, by name only")).to_have_count(0)
    expect(overview.locator("main")).to_contain_text("; done")


@pytest.mark.filterwarnings("ignore:'telnetlib' is deprecated")
def test_both_pages_work_in_firefox(project, served, tmp_path):
    from marionette_driver.keys import Keys
    from marionette_driver.marionette import Marionette
    from marionette_driver.wait import Wait

    program = shutil.which("firefox-esr") or pytest.skip("firefox-esr is not on the PATH")
    opened = project(SHOP)
    url, file = served(opened).url, tmp_path / "graph.html"
    write_graph_page(opened, file)
    firefox = Marionette(
        bin=program,
        port=0,
        headless=True,
        prefs={"network.dns.disabled": True},
        gecko_log=str(tmp_path / "gecko.log"),
        startup_timeout=PATIENCE_SECONDS,
    )
    try:
        firefox.start_session()

        def wait_for(text):
            def is_shown(_):
                return text in firefox.execute_script("return document.body?.innerText ?? ''")

            Wait(firefox, timeout=PATIENCE_SECONDS).until(is_shown, message=text)

        for place, text in (
            (url, "_odd"),
            (f"{url}#search?q=onerror", MARKUP),
            (f"{url}graph", "1 of 1 tie drawn"),
            (f"{file.as_uri()}#at=shop/prices.py::price", "checkout"),
        ):
            firefox.navigate(place)
            wait_for(text)
        firefox.find_element("id", "search").send_keys("tax", Keys.ENTER)
        wait_for(MARKUP)
    finally:
        firefox.cleanup()
        firefox.instance = None
        gc.collect()  # its profiles delete themselves, which fails once Python is exiting
