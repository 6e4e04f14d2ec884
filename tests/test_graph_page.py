"""The graph page in Chromium, exported and served."""

import random
import re
import string

import pytest

from browsing import MARKUP, ODD_FILE, SHOP, column, drawn, expect, listed, open_graph
from contextshrinker.dashboard import packing
from contextshrinker.dashboard.pages import write_graph_page
from support import commit, write

pytestmark = pytest.mark.browser

SHAPE_FILE = "a/b/c/d/e/f/shapes.py"
SHAPES = {
    SHAPE_FILE: """
class Shape:
    sides = 0
    def draw(self): return self.sides
class Circle(Shape): ...
class Square(Shape):
    def draw(self): return super().draw()
def paint(shape: Shape): shape.draw()
def ring(shape: Circle): shape.draw()
def scene(): paint(Square())
def guess(thing): thing.draw()
def old(): ...
""",
    "a/b/c/d/e/f/main.py": "from shapes import old\ndef main(): old()\n",
    "settings.toml": "debug = true\n",
}


@pytest.fixture
def graph(project, served, page):
    """Commits some files, makes some edits, and opens the served page at a view."""

    def open_at(files, edits=None, **view):
        opened = project(files)
        commit(opened.root)
        write(opened.root, edits or {})
        open_graph(page, f"{served(opened).url}graph", **view)
        return opened

    return open_at


def exported(opened, folder):
    write_graph_page(opened, folder / "graph.html")
    return folder / "graph.html"


def shapes_with(old, new):
    return {SHAPE_FILE: SHAPES[SHAPE_FILE].replace(old, new)}


def double_click(page, id):
    place = "(id) => network.canvasToDOM(network.getPosition(drawn.nodes.indexOf(byId.get(id))))"
    page.locator("#canvas canvas").dblclick(position=page.evaluate(place, id))


def test_the_exported_page_expands_from_folders_to_callers(project, cli, page):
    root, requests = project(SHOP).root, []
    assert cli(root, "visualize").returncode == 0
    page.on("request", lambda request: requests.append(request.url))
    open_graph(page, (root / ".contextshrinker/contextshrinker_graph.html").as_uri())
    assert drawn(page) == ["shop", "web"]
    page.click("#tests")
    expect(page.locator("#hint")).to_contain_text("2 of 2 ties drawn")
    assert drawn(page) == ["shop", "tests", "web"]
    page.click("#tests")
    expect(page.locator("#hint")).to_contain_text("1 of 1 tie drawn")

    for id in ("shop", "shop/prices.py", "shop/prices.py::price"):
        double_click(page, id)
        expect(page.locator("#trail a").last).to_have_attribute("title", id)
    assert drawn(page) == ["shop/prices.py::price", "shop/prices.py::tax", "web/views.py::checkout"]
    column(page, "What it uses").dblclick()
    expect(page.locator("#trail a").last).to_have_text("tax")
    expect(listed(page, "Callers")).to_have_text(["price", "test_tax"])
    page.go_back()
    expect(page.locator("#card h2")).to_have_text("price")
    assert len(requests) == 1


def test_names_docs_and_refs_stay_text(graph, page, tmp_path):
    graph(SHOP, at="shop")
    expect(page.locator("#card")).to_contain_text(ODD_FILE.removeprefix("shop/"))
    page.fill("#search", "TAX")
    page.press("#search", "Enter")
    expect(page.locator("#card")).to_contain_text(MARKUP)
    for ref in (f"--output={tmp_path.as_posix()}/written", MARKUP):
        page.fill("#ref", ref)
        page.press("#ref", "Enter")
        expect(page.locator("#changes .error")).to_contain_text(ref)
    assert not (tmp_path / "written").exists()
    assert page.locator("img").count() == 0


def test_the_graph_of_an_empty_project_says_so(project, page, tmp_path):
    open_graph(page, exported(project({"README.md": ""}), tmp_path).as_uri())
    expect(page.locator("#hint")).to_have_text("Nothing is declared here.")


def test_a_large_page_keeps_every_name_and_the_texts_of_what_is_used(
    project, served, page, tmp_path, monkeypatch
):
    pick = random.Random(0)
    docs = ["".join(pick.choices(string.ascii_lowercase + "    ", k=200)) for _ in range(1000)]
    source = "".join(f'def f{n}():\n    """{doc}."""\n    f999()\n' for n, doc in enumerate(docs))
    opened = project({"many.py": source})
    whole = exported(opened, tmp_path).stat().st_size
    monkeypatch.setattr(packing, "_TEXT_CHARACTERS", 1000)
    file = exported(opened, tmp_path)
    assert file.stat().st_size < whole - 100_000

    open_graph(page, file.as_uri(), at="many.py::f999")
    expect(page.locator("#card")).to_contain_text("def f999()")
    expect(page.locator("#card")).to_contain_text("Callers · 1,000")
    open_graph(page, file.as_uri(), at="many.py::f500")
    expect(page.locator("#card")).to_contain_text("Its signature and doc are left out")
    open_graph(page, f"{served(opened).url}graph", at="many.py::f500")
    expect(page.locator("#card")).to_contain_text("def f500()")


def test_the_colours_follow_the_system(graph, page):
    graph(SHOP)
    label_colour = "network.body.nodes[0].options.font.color"
    for scheme, background, text in (
        ("dark", "rgb(13, 17, 23)", "#e3e9f2"),
        ("light", "rgb(246, 248, 251)", "#1a2330"),
    ):
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("body")).to_have_css("background-color", background)
        page.evaluate("new Promise(requestAnimationFrame).then(() => queue)")
        assert page.evaluate(label_colour) == text


def test_a_rename_shows_its_broken_users_and_what_is_outside_the_graph(graph, page):
    graph(SHAPES, shapes_with("def old", "def fresh") | {"settings.toml": ""}, ref="HEAD")
    expect(listed(page, "Removed")).to_have_text([f"{SHAPE_FILE}::old"])
    expect(listed(page, "Still uses a removed name")).to_contain_text(["main"])
    expect(listed(page, "Changed outside the graph")).to_have_text(["settings.toml"])
    expect(page.locator("#changes")).not_to_contain_text("0 affected")


def test_a_change_to_an_override_shows_what_it_affects_by_distance(graph, page):
    opened = graph(SHAPES, shapes_with("super().draw()", "4"), ref="HEAD")
    expect(column(page, "Changed")).to_have_text(["draw"])
    expect(column(page, "1 step away")).to_contain_text(["paint"])
    expect(column(page, "2 steps away")).to_have_text(["scene"])
    expect(page.locator(".board path")).to_have_count(2)
    affected = [each.symbol.name for each in opened.get_impact(diff="HEAD").affected]
    expect(listed(page, "Affected")).to_have_text(affected)


def test_a_changed_field_is_named_and_not_its_class(graph, page):
    graph(SHAPES, shapes_with("sides = 0", "sides = 1"), ref="HEAD")
    expect(listed(page, "Changed")).to_have_text(["Shape.sides"])
    expect(listed(page, "Affected")).to_contain_text(["Shape.draw"])


def test_an_override_has_the_callers_that_can_run_it(graph, page):
    graph(SHAPES, at=f"{SHAPE_FILE}::Square.draw")
    expect(listed(page, "Callers by dispatch")).to_have_text(["paint"])
    expect(listed(page, "Possible callers, by name only")).to_have_text(["guess"])
    expect(column(page, "Its users")).to_have_text(["paint", "draw"])


def test_a_field_that_is_called_is_a_callee(graph, page):
    source = "export class Cart { size = signal(0); show() { return this.size() } }"
    graph({"cart.ts": source}, at="cart.ts::Cart.show")
    expect(listed(page, "Callees")).to_have_text(["Cart.size"])


def test_an_implicit_interface_is_no_tie_and_the_picture_explains_itself(graph, page):
    files = {
        "go.mod": "module m\n",
        "core/server.go": "package core\ntype Server struct{}\nfunc (Server) Info() {}\n",
        "extra/use.go": 'package extra\nimport "m/core"\ntype Informer interface{ Info() }\n'
        "var Default Informer = core.Server{}\n",
    }
    opened = graph(files)
    assert "implements" in {edge.kind for edge in opened.edges()}
    ties = "drawn.edges.map(({ from, to }) => [drawn.nodes[from].id, drawn.nodes[to].id])"
    assert page.evaluate(ties) == [["extra", "core"]]
    expect(page.locator("#hint")).to_contain_text('1 of 1 tie drawn. An arrow means "uses", and a')
    expect(page.locator("#legend")).to_have_text("folder")
    page.locator("#card .row", has_text="core").click()
    expect(listed(page, "Used by")).to_have_text(["extra"])


def test_a_method_of_an_anonymous_class_goes_by_its_own_name(graph, page):
    source = """
class Adapters {
  static void parse() {}
  Runnable adapterForVeryLongNumbers(boolean isLenient, String locale) {
    return new Runnable() { public void run() { parse(); } };
  }
}"""
    graph({"Adapters.java": source}, at="Adapters.java::Adapters.parse()")
    expect(column(page, "Its users")).to_have_text([re.compile(r"\brun\(\)$")])


def test_a_type_holds_its_methods_wherever_they_stand(graph, page):
    files = {
        "conn/early.go": "package conn\nfunc (c *Conn) Close() {}\n",
        "conn/type.go": "package conn\nfunc (c *Conn) Open() {}\ntype Conn struct{}\n",
    }
    graph(files, at="conn/type.go::Conn")
    expect(listed(page, "Contains")).to_have_text(["Close", "Open"])


def test_the_changes_name_the_ref_that_was_compared_and_can_be_left(graph, page):
    graph(SHOP, {"web/views.py": SHOP["web/views.py"].replace("price()", "-price()")})
    page.click("text=Show changes")
    expect(listed(page, "Changed")).to_have_text(["checkout"])
    page.fill("#ref", "other")
    page.locator("#trail a").first.click()
    expect(page.locator("#changes")).to_contain_text("Show only the changes")
    expect(page.locator("#changes h2")).to_have_text("HEAD")
    page.click("text=Leave")
    expect(page.locator("#changes")).to_be_empty()


def test_search_counts_its_matches_and_takes_qualified_names(graph, page):
    files = {
        "many.py": "".join(f"def new_{n}(): ...\n" for n in range(120)),
        "status/code.go": "package status\nfunc Errorf() {}\ntype bb int\nfunc (bb) Build() {}\n",
        "log/log.go": "package log\nfunc Errorf() {}\n",
    }
    graph(files)
    page.fill("#search", "new_")
    expect(page.locator("#hits")).to_contain_text("50 of 120")
    for name, id in (
        ("status.Errorf", "status/code.go::Errorf"),
        ("bb.Build", "status/code.go::bb.Build"),
        ("log/log.go::Errorf", "log/log.go::Errorf"),
    ):
        page.fill("#search", name)
        expect(page.locator("#hits a")).to_have_attribute("title", id)


def test_a_deep_trail_can_be_clicked(graph, page):
    folders = [f"a_rather_long_folder_{depth}" for depth in range(8)]
    files = {"/".join([*folders[:depth], "m.py"]): "def f(): ...\n" for depth in range(1, 9)}
    page.set_viewport_size({"width": 700, "height": 800})
    graph(files, at="/".join([*folders, "m.py::f"]))
    widths = page.locator("#trail a").evaluate_all("(all) => all.map((a) => a.offsetWidth)")
    assert min(widths[1:-2]) > 100
    page.locator("#trail a", has_text=folders[3]).click()
    expect(page.locator("#card h2")).to_have_text(folders[3])


def test_the_graph_follows_an_edit_and_keeps_what_is_typed(graph, page):
    opened = graph(SHOP, at="shop/prices.py::price", ref="HEAD")
    page.fill("#ref", "half-typed")
    write(opened.root, {"web/cart.py": "from shop.prices import price\ndef total(): price()\n"})
    expect(listed(page, "Callers")).to_have_count(2)
    expect(page.locator("#changes")).not_to_contain_text("0 changed")
    expect(page.locator("#ref")).to_have_value("half-typed")
    write(opened.root, {"shop/prices.py": "def tax(): ...\n"})
    expect(page.locator("#hint")).to_contain_text("shop/prices.py::price is not in the graph.")


def test_a_stopped_server_is_told_in_our_own_words(project, served, page):
    dashboard = served(project(SHOP))
    open_graph(page, f"{dashboard.url}graph")
    dashboard.close()
    page.click("text=Show changes")
    expect(page.locator("#changes")).to_contain_text("The server has stopped")


def test_the_map_leads_from_a_route_or_a_page_to_its_way_and_its_tests(graph, page):
    files = {
        "api.py": "from fastapi import FastAPI\nfrom service import total\napp = FastAPI()\n"
        "@app.get('/api/total')\ndef show(): return total()\n",
        "service.py": "from models import rows\ndef total(): return rows()\n",
        "models.py": "def rows(): ...\n",
        "client.ts": "export function load() { fetch('/api/total') }",
        "Page.tsx": "import { load } from './client'\nexport function Page() { load() }",
        "test_api.py": "from api import show\ndef test_show(): show()\n",
    }
    graph(files)
    page.click("#system")
    expect(page.locator(".column h3")).to_have_text(
        ["Pages", "Clients", "Routes", "Services", "Models"]
    )
    expect(page.locator(".box > span")).to_have_text(
        ["Page.tsx", "client.ts", "api.py", "service.py", "models.py"]
    )
    page.click("text=GET /api/total")
    expect(listed(page, "Tests that cover it")).to_have_text(["test_show"])
    expect(page.locator(".box > span")).to_have_text(["Page", "load", "show", "total", "rows"])
    page.go_back()
    listed(page, "Pages").click()
    expect(page.locator(".box > span")).to_have_text(["Page.tsx", "load", "show", "total"])


def test_an_inline_handler_is_on_the_map(graph, page):
    files = {
        "app.js": 'import express from "express"\nimport { load } from "./db.js"\n'
        'const app = express()\napp.get("/rows", (req, res) => {\n  load()\n})\n',
        "db.js": "export function load() {}\n",
    }
    graph(files, system="")
    listed(page, "Routes").click()
    expect(page.locator(".box > span")).to_have_text(["GET /rows", "load"])


def test_call_chain_takes_the_id_that_the_page_shows_for_a_titled_test(graph, page):
    source = 'function pay() {}\ndescribe("the cart", () => { it("pays for it", () => { pay() }) })'
    opened = graph({"cart.test.js": source}, at="cart.test.js::pay")
    id = page.locator("#card a.row", has_text="pays for it").get_attribute("title")
    (tree,) = opened.get_call_chain(id, direction="callees").trees
    assert (tree.symbol.id, [call.symbol.name for call in tree.children]) == (id, ["pay"])


def test_a_rendered_template_is_a_page_and_what_links_to_a_route_is_no_client(graph, page):
    files = {
        "app.py": "from flask import Flask, render_template\nfrom links import home\n"
        "app = Flask(__name__)\n@app.get('/')\n"
        "def index(): return render_template('index.html', home=home())\n",
        "links.py": "from flask import url_for\ndef home(): return url_for('index')\n",
        "templates/index.html": "<p>{{ home }}</p>\n",
    }
    graph(files, system="")
    expect(column(page, "Pages")).to_have_text(["index.html"])
    expect(column(page, "Services")).to_have_text(["links.py"])
