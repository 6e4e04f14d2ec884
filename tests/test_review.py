"""The review of a pull request."""

import json
import os

import pytest
from markdown_it import MarkdownIt

from support import commit, git, write

BEFORE = {
    ".contextshrinker/boundaries.json": json.dumps([{"from_pattern": "db", "to_pattern": "web"}]),
    "db.py": "def _quote(): ...\ndef _long_dead(): ...\n"
    "def save():\n    _quote()\ndef old(): ...\n",
    "web.py": "from fastapi import FastAPI\nimport db\napp = FastAPI()\n"
    '@app.post("/orders")\ndef create():\n    db.save()\n',
    "job.py": "import db\ndef nightly():\n    db.old()\n",
    "test_web.py": "import web\ndef test_create():\n    web.create()\n",
}
AFTER = "import web\ndef _quote(): ...\ndef _long_dead(): ...\ndef save():\n    1\ndef new(): ...\n"


def sections(markdown):
    parts = [part.strip().split("\n") for part in markdown.split("### ")[1:]]
    return {title.rpartition(" (")[0]: items for title, _, *items in parts}


def test_a_review_gives_what_a_merge_brings_on_a_shallow_clone(repository, cli):
    origin, clone = repository(BEFORE), repository({})
    commit(origin)
    git(origin, "checkout", "-b", "work")
    commit(write(origin, {"db.py": AFTER}))
    git(origin, "checkout", "main")
    git(origin, "merge", "--no-ff", "work")
    git(clone, "clone", "--depth=2", origin.as_uri(), ".")
    markdown = cli(clone, "impact", "--diff", "HEAD^1", "--markdown").stdout
    found = sections(markdown)
    assert found["Still using a removed name"] == ["- `nightly` in `job.py:3`"]
    assert found["New import cycles"] == ["- `db.py` → `web.py` → `db.py`"]
    assert found["New boundary violations"] == ["- `db.py:1` imports `web.py`"]
    assert found["Newly dead code"] == ["- `_quote` in `db.py:2`"]
    assert found["Changed, and reached by no test"] == ["- `new` in `db.py:6`"]
    assert found["Routes affected"] == ["- `POST /orders`"]
    assert found["Tests to run"] == ["- `test_web.py`: 1 test"]
    assert '["save"]:::changed' in markdown
    assert cli(clone, "impact", "--diff", "HEAD^1", "--test-files").stdout == "test_web.py\n"


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such names")
@pytest.mark.parametrize(
    "name", ["`<b>x", "a`` <img src=x> ", "[x](y)*z*", "<details>\n\n# a", "|a|\r<hr>```"]
)
def test_no_name_becomes_markup(repository, cli, name):
    root = repository({"a.py": "def f(): ...\n", f"{name}.py": "import a\ndef g(): a.f()\n"})
    commit(root)
    write(root, {"a.py": "def f(): 1\n", f"{name}.txt": "new", f"{name}_test.py": "import a\n"})
    blocks = MarkdownIt().parse(cli(root, "impact", "--diff", "HEAD", "--markdown").stdout)
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans} == {"text", "code_inline"}
    assert any(span.content.startswith(" ".join(name.splitlines())) for span in spans)
    assert {block.tag for block in blocks} <= {"", "h2", "h3", "p", "ul", "li", "code"}
    assert "html_block" not in {block.type for block in blocks}


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
def test_names_stay_text_in_markdown_and_mermaid(repository, cli):
    name = 'x`<b>"](y)@me.py'
    root = repository({"a.py": "def f(): ...\n", name: "import a\na.f()\n"})
    markdown = cli(root, "impact", "f", "--markdown").stdout
    assert '["x#96;#60;b#62;#34;#93;#40;y#41;#64;me.py"]' in markdown
    assert sections(markdown)["Affected"] == [f"- `` {name}:2 ``"]


def test_the_diagram_leads_from_a_caller_by_dispatch_to_the_changed_override(repository, cli):
    source = """
class Shape:
    def draw(self): ...
class Square(Shape):
    def draw(self): ...
def paint(shape: Shape): shape.draw()
"""
    markdown = cli(repository({"a.py": source}), "impact", "Square.draw", "--markdown").stdout
    assert '  n0["Square.draw"]:::changed\n  n1["paint"]\n  n1 --> n0\n' in markdown


def test_a_mention_shows_its_line_and_a_default_export_has_none(repository, cli):
    source = "export function ship() {{ return {0} }}\nexport default {{ size: {0} }}\n"
    root = repository({"a.ts": source.format(1), "jobs.yml": "run: ship\nmode: default\n"})
    commit(root)
    write(root, {"a.ts": source.format(2), "notes.txt": "new"})
    markdown = cli(root, "impact", "--diff", "HEAD", "--markdown").stdout
    assert "2 symbols and 1 other file changed" in markdown
    assert sections(markdown)["May be affected, by name only"] == ["- `jobs.yml:1`: `run: ship`"]
