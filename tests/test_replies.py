"""A reply finishes the job: it takes what users paste, and shows what was asked for."""

import json

import pytest

from contextshrinker import questions
from support import commit, write

SHOP = {
    "shop/cart.py": (
        "def add_item(cart, item):\n"
        "    if item.stock < 1:\n"
        '        raise ValueError(f"Cannot add {item.name}: none left in {item.depot}")\n'
        "    cart.append(item)\n"
        "def add_items(cart, items):\n"
        '    """Cannot add items when none are left."""\n'
        "    for item in items:\n"
        "        add_item(cart, item)\n"
    ),
    "shop/__init__.py": "",
    "src/main/java/acme/Till.java": "package acme;\nclass Till {\n  void ring() {\n  }\n}\n",
    "web/src/pay.ts": 'export function pay() {\n  return t("checkout.button.submit")\n}\n',
    "web/src/form.ts": 'export function placeYourOrder() {\n  return t("form.submit")\n}\n',
    "web/locales/en.json": json.dumps(
        {"checkout": {"button": {"submit": "Place your order"}}, "form": {"submit": "Send"}},
        indent=2,
    ),
    "cmd/run.go": "package main\nfunc serve() {\n\tpanic(1)\n}\n",
    "app/Job.php": "<?php\nfunction handle() {\n  fail();\n}\n",
}


def reply(project, question, **arguments):
    return questions.respond(project, question, arguments, "test")


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("ValueError: Cannot add Blue Mug: none left in Leeds", "add_item"),
        ("Place your order", "pay"),
        ('the "Place your order" button', "pay"),
        (
            'Traceback (most recent call last):\n  File "/srv/shop/cart.py", line 8, in add_items\n'
            '  File "/srv/shop/cart.py", line 30, in add_item\n'
            '  File "/usr/lib/python3.12/cart.py", line 6, in run\nKeyError',
            "add_item",
        ),
        (
            "\tat acme.Till.ring(Till.java:4)\n\tat java.base/java.lang.Thread.run(Thread.java:1)",
            "Till.ring",
        ),
        (
            "at x (/app/node_modules/a/src/form.ts:2:1)\nat Object.y (/app/web/src/pay.ts:2:10)",
            "pay",
        ),
        ("goroutine 1:\n\t/build/cmd/run.go:3 +0x1d", "serve"),
        ("#0 C:\\www\\app\\Job.php(3): fail()", "handle"),
    ],
)
def test_what_users_paste_finds_its_code(project, query, name):
    assert project(SHOP).search_code(query).results[0].name == name


def test_the_end_of_a_long_report_counts(project):
    chatter = " ".join(f"word{letter}{other}" for letter in "abcdefgh" for other in "abcdefghij")
    report = f"It breaks\n{chatter}\n```\nTill().ring()\n```"
    assert project(SHOP).search_code(report).results[0].name == "Till.ring"


def test_a_report_favours_the_file_with_several_likely_functions(project):
    functions = "".join(f"def step{n}(refund):\n    return round(refund)\n" for n in range(5))
    classes = "".join(f"class Step{n}:\n    refund = round(refund)\n" for n in range(4))
    one = "def one(refund):\n    return round(refund)\n"
    report = (
        "Refunds are rounded down\nA customer returned two items yesterday, and the refund that we"
        " paid\nwas a cent short."
    )
    found = project({"a.py": one + classes, "b.py": functions}).search_code(report)
    assert [hit.file for hit in found.results[:2]] == ["b.py", "b.py"]


def test_a_long_function_loses_its_logging_before_its_logic(project):
    steps = "".join(
        f'    log.debug(\n        "step {n} of the long way round is now done",\n    )\n'
        f"    total += fee{n}\n"
        for n in range(12)
    )
    found = project({"a.py": f"def settle_invoice(total):\n{steps}    return total\n"})
    text = reply(found, questions.search_code, query="settle invoice", max_tokens=250)
    assert all(f"total += fee{n}\n" in text for n in range(12))
    assert "long way" not in text


def test_a_sure_answer_gives_no_source_of_weaker_hits(project):
    text = reply(project(SHOP), questions.search_code, query="Cannot add Mug: none left in Leeds")
    assert "cart.append(item)" in text
    assert "for item in items" not in text


def test_symbol_shows_the_lines_that_were_asked_for(project):
    job = "def job(rows):\n" + "".join(f"    rows.append(step(rows, {n}))\n" for n in range(2, 700))
    found = project(SHOP | {"job.py": job})
    for name in ("job.py:650", "/srv/app/job.py:650", 'File "/srv/job.py", line 650, in job'):
        assert "step(rows, 650)" in reply(found, questions.get_symbol, name=name)
    text = reply(
        found, questions.get_symbol, name=["job.py:5-6", "web/locales/en.json:4-4", "nope"]
    )
    assert [line.split()[0] for line in text.split("\n") if line[:1].isdigit()] == ["5", "6", "4"]
    assert "No symbol is named 'nope'" in text


def test_a_name_can_be_given_as_the_code_spells_it(project):
    source = (
        "class Disks { mount() {} }\nclass Routes { mount() {} }\n"
        "const volumeService = new Disks()\nvolumeService.mount()\nnew Routes().mount()\n"
    )
    (detail,) = project({"a.ts": source}).get_symbol("volumeService.mount").matches
    assert detail.symbol.name == "Disks.mount"


def test_accessors_and_constructors_are_folded_in_a_tree_of_callees(project):
    setters = "".join(f"  void setF{n}(int v) {{}}\n" for n in range(99))
    calls = "".join(f"    o.setF{n}(1);\n" for n in range(99))
    source = (
        f"class O {{\n{setters}  void store() {{}}\n  void fill() {{\n    O o = new O();\n{calls}"
    )
    found = project({"O.java": f"{source}    store();\n  }}\n}}\n"})
    text = reply(found, questions.get_call_chain, target_function="fill", direction="callees")
    assert "O.store :" in text
    assert " trivial: O, O.setF0," in text
    assert text.count("\n") == 3


STACK = {
    "api/pyproject.toml": '[project]\ndependencies = ["fastapi"]\n',
    "api/models.py": "class Order: ...\ndef insert(): Order()\n",
    "api/main.py": "from fastapi import FastAPI\nfrom models import insert\napp = FastAPI()\n"
    '@app.post("/api/orders/{id}")\ndef create(id): insert()\n'
    '@app.post("/api/orders/all")\ndef create_all(): ...\n',
    "web/package.json": "{}",
    "web/buy.ts": 'function buy(id) {\n  fetch(`/api/orders/${id}`, { method: "POST" })\n}\n',
}


def test_a_path_gives_each_line_and_says_how_a_request_gets_there(project):
    assert reply(project(STACK), questions.get_call_chain, target_function="buy", to="insert") == (
        "Shortest paths, each caller at the line of its call:\n"
        "buy web/buy.ts:2 (by POST /api/orders/{id})  "
        'fetch(`/api/orders/${id}`, { method: "POST" })\n'
        " > create api/main.py:5  def create(id): insert()\n"
        " > insert api/models.py:2"
    )


def test_routes_are_listed_and_an_unknown_one_gets_no_lookalike(project, cli):
    found = project(STACK)
    assert [each.handler.name for each in found.routes("POST /api/orders/7")] == ["create"]
    assert [each.handler.name for each in found.routes("/api/orders/all")] == ["create_all"]
    assert len(found.routes("/api")) == 2
    for unknown in ("GET /api/orders/7", "/v2/api/orders/7", "/orders/all"):
        assert "No route is known" in reply(found, questions.search_codebase, query=unknown)
    rows = map(json.loads, cli(found.root, "export", "routes").stdout.splitlines())
    assert [(row["method"], row["path"], row["handler"]["line"]) for row in rows] == [
        ("POST", "/api/orders/all", 7),
        ("POST", "/api/orders/{id}", 5),
    ]


def test_the_map_of_the_root_says_what_the_application_is(project):
    text = reply(project(STACK), questions.get_file_structure, file_path=".")
    for part in (
        "api/ (python, fastapi)",
        "Entry points: api/main.py",
        "/api/orders 2",
        "Order :1",
    ):
        assert part in text


def test_a_class_that_inherits_a_test_is_run_too(project):
    found = project(
        {
            "a.py": "def f(): ...\n",
            "tests/test_base.py": "import a\nclass TestBase:\n    def test_f(self): a.f()\n",
            "tests/test_sub.py": "from test_base import TestBase\nclass TestSub(TestBase): ...\n",
        }
    )
    commit(found.root)
    write(found.root, {"a.py": "def f(): 1\n"})
    assert [each.symbol.name for each in found.get_impact().tests] == ["TestBase.test_f", "TestSub"]


def test_a_hit_comes_with_its_limit_and_the_caller_that_the_query_speaks_of(project):
    files = {
        "batches.py": "CHUNK = 4096\ndef split_rows(rows):\n    return rows[:CHUNK]\n",
        "jobs.py": "from batches import split_rows\n"
        + "".join(
            f"def {verb}(r):\n    split_rows(r.{verb}d)\n" for verb in ("save", "move", "purge")
        ),
    }
    found = project(files).search_code("split_rows chunk limit on purge")
    assert [each.source for each in found.constants] == ["CHUNK = 4096"]
    assert [each.source for each in found.callers] == ["split_rows(r.purged)"]


def test_tests_inside_a_source_file_rank_below_its_code(project):
    source = """
        pub fn parse(text: &str) -> bool { text.ends_with("trailing") }
        #[cfg(test)]
        mod checks {
            #[test]
            fn rejects_trailing_chars() { assert!(super::parse("trailing chars")); }
        }
    """
    found = project({"Cargo.toml": "[package]\nname = 'a'", "src/lib.rs": source})
    assert found.search_code("trailing chars").results[0].name == "parse"


def test_a_runtimes_own_words_in_an_error_find_nothing(project):
    files = {
        "album.js": "export function firstSong(album) {\n  return album.tracks[0]\n}",
        "guard.js": "export function readProperties(type) {\n"
        "  if (type === undefined) throw new TypeError('cannot read')\n}",
    }
    player = project(files)
    error = "TypeError: Cannot read properties of undefined (reading 'tracks')"
    for pasted in (error, f"album {error}"):
        assert [hit.name for hit in player.search_code(pasted).results] == ["firstSong"]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("chart axis not defined label", "axis"),
        ("default for nilable column", "nilable"),
        ("reindex out of range rows", "reindex"),
    ],
)
def test_a_word_that_overlaps_a_runtime_s_message_is_kept(project, query, name):
    source = "def axis(): ...\ndef nilable(): ...\ndef reindex(): ...\n"
    assert [hit.name for hit in project({"a.py": source}).search_code(query).results] == [name]


def test_a_word_with_a_mark_inside_points_at_the_line_that_spells_it(project):
    files = {
        "filters.py": "def build(w):\n    is_tagged = tagged = 0\n    return w == 'is:tagged'",
        "tags.py": "def tagged(search):\n    return search.tagged or search.is_tagged",
    }
    hits = {hit.name: hit for hit in project(files).search_code("search is:tagged").results}
    assert hits["build"].matched_lines[0] == 3


def test_a_second_function_that_the_query_names_is_whole_too(project):
    steps = "".join(f"    step_{number}()\n" for number in range(8))
    files = {
        "auth.py": "def login_with_password(user, session):\n    session.username = user\n"
        f"def plain_login(line):\n{steps}"
    }
    query = "session username password login_with_password plain_login"
    reply = questions.search_code(project(files), query).render()
    assert "session.username = user" in reply
    assert "step_7()" in reply
