"""Whatever grep finds for a name is accounted for, and no answer looks more complete than it is."""

import json
import random

import pytest

from contextshrinker import questions
from contextshrinker.core import ContextShrinkerError, Project
from contextshrinker.core.query import sharing
from support import commit, git, write

BILLING = {
    "billing/base.py": "class Payable:\n    def settle_up(self, amount): ...\n",
    "billing/order.py": (
        "from billing.base import Payable\n"
        "class Order(Payable):\n"
        "    def settle_up(self, amount):\n"
        '        """Like settle_up of the base."""\n'
        "        return amount\n"
        "class Rival:\n"
        "    def close(self, settle_up):\n"
        "        return settle_up\n"
    ),
    "billing/run.py": (
        "from billing.order import Order, Payable\n"
        "def pay(order: Order, base: Payable, unknown):\n"
        "    order.settle_up(1)\n"
        "    base.settle_up(2)\n"
        "    unknown.settle_up(3)\n"
        '    schedule(order, "settle_up")\n'
        "    # settle_up is slow\n"
    ),
    "bill.hbs": "<p>{{ order.settle_up }}</p>\n",
    "README.md": "Call settle_up. Never unsettle_up.\n",
}


def reply(project, question, **arguments):
    return questions.respond(project, question, arguments, "test")


def places(lines):
    return [f"{each.file.rpartition('/')[2]}:{each.line}" for each in lines]


def test_each_line_is_a_site_a_possible_use_a_mention_or_something_else(project):
    found = project(BILLING)
    uses = found.get_uses("Order.settle_up")
    assert places(uses.sites) == ["base.py:2", "order.py:3", "run.py:3", "run.py:4"]
    assert places(uses.possible) == ["run.py:5"]
    assert [(*places([each]), each.kind) for each in uses.mentions] == [
        ("README.md:1", "doc"),
        ("bill.hbs:1", "file"),
        ("order.py:4", "comment"),
        ("run.py:6", "string"),
        ("run.py:7", "comment"),
    ]
    assert places(uses.others) == ["order.py:7", "order.py:8"]
    text = reply(found, questions.get_uses, name="settle_up")
    assert "billing/run.py:3 order.settle_up(1)\n4 base.settle_up(2)\n" in text
    assert text.endswith("Complete: 4 sites, 1 possible, 5 mentions, 2 unrelated.")


def test_imports_aliases_and_closing_tags_are_sites(project):
    found = project(
        {
            "Card.tsx": "export function Card(props) { return null }\n",
            "index.ts": 'export { Card } from "./Card"\n',
            "Page.tsx": 'import {\n  Card,\n} from "./index"\nconst page = <Card>\n</Card>\n',
            "alias.ts": 'import { Card as Tile } from "./Card"\nTile({})\n',
            "other.ts": "function f(Card) {\n  return Card\n}\n",
        }
    )
    uses = found.get_uses("Card")
    assert places(uses.sites) == [
        *["Card.tsx:1", "Page.tsx:2", "Page.tsx:4", "Page.tsx:5"],
        *["alias.ts:1", "alias.ts:2", "index.ts:1"],
    ]
    assert (uses.possible, places(uses.others)) == ((), ["other.ts:1", "other.ts:2"])


def test_a_keyword_or_a_write_that_may_mean_a_field_is_never_ruled_out(project):
    source = "class Pot:\n    glaze = 1\ndef f(x):\n    x.filter(glaze=2)\n    x.glaze = 3\n"
    assert places(project({"a.py": source}).get_uses("glaze").possible) == ["a.py:4", "a.py:5"]


WORDS = ["pay", "Pay", "to", "pay_out", "payOut", "größe", "pay2", "_pay"]
AROUND = ["", " ", "é", "调用", "“", "-", "$", "_", "s", ".", "\t", '"', "x" * 130 + " "]


@pytest.mark.parametrize("seed", range(4))
def test_the_four_lists_hold_every_line_that_git_grep_finds(project, seed):
    rng = random.Random(seed)

    def noise():
        return "".join(rng.choice(AROUND) + rng.choice(WORDS) for _ in range(rng.randint(1, 2)))

    files = {"lib.py": "".join(f"def {word}(): ...\n" for word in WORDS)}
    for number in range(24):
        ending = rng.choice([".py", ".ts", ".go", ".java", ".php", ".html", ".md", ".csv", ""])
        forms = ["{}", "# {}", "// {}", "x.{}()", "{}()", "'{}'", "def {}():", "", "({}"]
        files[f"f{number}{ending}"] = "\n".join(rng.choice(forms).format(noise()) for _ in range(4))
    files["large.json"] = " " * 1_000_000 + "\n" + " ".join(WORDS)
    found = project(files)
    commit(found.root)
    for word in WORDS:
        grepped = git(found.root, "grep", "-nwFz", word).decode().splitlines()
        expected = {(line.split("\0")[0], int(line.split("\0")[1])) for line in grepped}
        uses = found.get_uses(f"lib.py::{word}")
        lists = uses.sites + uses.possible + uses.mentions + uses.others
        assert sorted((each.file, each.line) for each in lists) == sorted(expected), word


@pytest.mark.parametrize(
    ("question", "argument"),
    [
        (questions.get_symbol, "name"),
        (questions.get_call_chain, "target_function"),
        (questions.get_impact, "symbols"),
    ],
)
def test_a_list_of_users_names_what_lies_outside_the_graph(project, repository, question, argument):
    found = project({"a.py": "def brew(): ...\ndef go(): brew()\n"})
    assert "no other use" in reply(found, question, **{argument: "brew"})
    write(found.root, {"Makefile": "\tpython -m a brew\n", "big.py": "brew()\n" + "#" * 4_000_000})
    (found.root / "linked").symlink_to(repository({"b.py": "brew()"}))
    text = reply(found, question, **{argument: "brew"})
    assert "no other use" not in text
    for place in ("Makefile:1", "big.py (larger", "linked (a link out of the workspace)"):
        assert place in text


def test_a_part_of_a_checkout_and_a_sparse_one_say_so(repository):
    root = repository({"pkg/a.py": "def _brew(): ...\n", "app/b.py": "_brew()\n"})
    commit(root)
    with Project(root / "pkg") as part:
        assert f"the rest of {root}" in reply(part, questions.get_symbol, name="_brew")
    git(root, "sparse-checkout", "set", "--cone", "pkg")
    with Project(root) as sparse:
        assert "app/b.py (outside the sparse" in reply(sparse, questions.get_uses, name="_brew")
        assert "app/b.py" in " ".join(sparse.get_architecture_report().notes)


def test_scripts_notebooks_and_upper_case_extensions_are_in_the_graph(project):
    cells = [
        {"cell_type": "markdown", "source": ["brew() is not run here"]},
        {"cell_type": "code", "source": ["%%bash\n", "brew install x"]},
        {"cell_type": "code", "source": ["!ls\n", "from a import brew\n", "%time brew()"]},
    ]
    notebook = json.dumps({"cells": cells}, indent=1)
    script = "#!/usr/bin/env python3\nfrom a import brew\nbrew()\n"
    files = {"n.ipynb": notebook, "flat.ipynb": json.dumps({"cells": cells})}
    found = project(files | {"a.py": "def brew(): ...\n", "bin/run": script, "OLD.PY": script})
    (tree,) = found.get_call_chain("brew").trees
    call = notebook[: notebook.index("%time")].count("\n") + 1
    assert {node.symbol.file: node.lines for node in tree.children} == {
        "OLD.PY": (3,),
        "bin/run": (3,),
        "flat.ipynb": (1,),
        "n.ipynb": (call,),
    }


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "shift_jis", "gb18030", "utf-8-sig"])
def test_a_file_reads_alike_in_any_encoding(project, encoding):
    source = 'def f(): ...\ndef go():\n    """注文を保存する"""\n    print("一覧表", f(), "x")'
    (detail,) = project({"a.py": source.encode(encoding)}).get_symbol("go").matches
    assert detail.source == source.partition("\n")[2]
    assert [each.symbol.name for each in detail.callees] == ["f"]


def test_a_chain_goes_on_through_a_likely_caller_and_counts_the_unlikely(project):
    found = project(
        {
            "cache.py": "def hashed(): ...\n"
            "class Cache:\n    def get(self, key): hashed()\n"
            "    def evict_stale_rows(self): hashed()\n",
            "use.py": "def sweep(x): x.evict_stale_rows()\ndef nightly(): sweep(1)\n"
            "def read(self): self.cache.get(1)\ndef setting(env): env.get(1)\n"
            "def wrong(x): x.evict_stale_rows(1, 2)\n",
            "test_use.py": "import use\ndef test_nightly(): use.nightly()\n",
        }
    )
    text = reply(found, questions.get_call_chain, target_function="hashed")
    for part in ("possibly read", "possibly sweep", "nightly", "+1 unlikely"):
        assert part in text
    assert "setting" not in text
    assert "wrong" not in text
    impact = found.get_impact(["hashed"])
    assert {each.symbol.name for each in impact.possible} == {"read", "sweep", "nightly"}
    assert [(each.symbol.name, each.is_possible) for each in impact.tests] == [
        ("test_nightly", True)
    ]
    (path,) = found.get_call_paths("nightly", "hashed").paths
    assert [step.is_by_name for step in path] == [False, False, True, False]


def test_chains_paths_and_impact_step_between_a_component_and_its_callbacks(project):
    found = project(
        {
            "api.ts": "export function save() {}\nexport function drop() {}\n",
            "Form.tsx": 'import { useMutation } from "lib"\nimport { save, drop } from "./api"\n'
            "export function Form() {\n  useMutation({ mutationFn: () => save() })\n"
            "  const remove = () => { drop() }\n  return <button onClick={remove} />\n}\n"
            "export function Page() { return <Form /> }\n",
        }
    )
    down = reply(found, questions.get_call_chain, target_function="Page", direction="callees")
    assert "callback Form.mutationFn" in down
    for name in ("save", "drop"):
        assert name in down
        assert "Page" in reply(found, questions.get_call_chain, target_function=name)
        assert "Page" in {each.symbol.name for each in found.get_impact([name]).affected}
        assert len(found.get_call_paths("Page", name).paths[0]) == 4


@pytest.mark.parametrize(
    ("path", "text", "is_test"),
    [
        ("app/test/[id]/page.tsx", "export default function f() { expect(1) }", False),
        ("src/main/java/acme/test/Quiz.java", "class Quiz { void f() {} }", False),
        ("src/features/test/grade.ts", "export function f() {}", False),
        ("src/features/test/setup.ts", 'import "vitest"\nexport function f() {}', True),
        ("src/test/java/Helper.java", "class Helper { void f() {} }", True),
        ("packages/ui/test/helper.js", "function f() {}", True),
        ("app/tests/helper.py", "def f(): ...", True),
    ],
)
def test_a_folder_named_test_may_hold_a_feature(project, path, text, is_test):
    assert {each.is_test for each in project({path: text}).symbols()} == {is_test}


def test_a_folder_does_not_stand_in_for_a_class_of_its_name(project):
    found = project({"pot.py": "class Pot: ...\n", "Pot/update.py": "class Update:\n glaze = 1\n"})
    with pytest.raises(ContextShrinkerError, match="No symbol"):
        found.get_symbol("Pot.glaze")


def test_status_sees_that_a_skipped_file_was_mended(project):
    found = project({"a.py": b"\0\1" * 50})
    found.index(quick=True)
    write(found.root, {"a.py": "def f(): ...\n"})
    assert found.index_status().state == "outdated"


SHAPES = """
class Shape:
    def draw(self): ...
class Circle(Shape): ...
class Square(Shape):
    def draw(self): ...
class Round(Shape):
    def draw(self): ...
class Coin(Round, Circle): ...

def circle(shape: Circle): shape.draw()
def any_shape(shape: Shape): shape.draw()
def both():
    circle(Circle())
    later()
def later(): any_shape(Square())
"""


@pytest.mark.parametrize(
    ("name", "direction", "reached", "ruled_out"),
    [
        ("circle", "callees", {"Shape.draw", "Round.draw"}, {"Square.draw"}),
        ("both", "callees", {"Round.draw", "Square.draw"}, set()),
        ("Square.draw", "callers", {"any_shape"}, {"circle"}),
        ("Round.draw", "callers", {"any_shape", "circle"}, set()),
    ],
)
def test_a_receiver_rules_out_overrides(project, name, direction, reached, ruled_out):
    [tree] = project({"a.py": SHAPES}).get_call_chain(name, direction=direction, depth=4).trees
    names, pending = set(), [tree]
    while pending:
        names.add(pending[-1].symbol.name)
        pending += pending.pop().children
    assert reached <= names
    assert not names & ruled_out


def test_a_complete_reply_names_every_possible_place(project):
    files = {f"user_{n}.py": "def f(x): x.save()\n" for n in range(15)}
    files["model.py"] = "class UserSportPreference:\n    def save(self): ...\n"
    files["other.py"] = "class Other:\n    def save(self): ...\n"
    files["view.py"] = "def g(sport_preferences): sport_preferences.save()\n"
    text = questions.get_uses(project(files), "UserSportPreference.save").render()
    assert "Possible:\nview.py:1" in text
    assert all(f"user_{n}.py:1" in text for n in range(15))


def test_a_setting_may_be_meant_by_a_keyword_and_by_an_env_file(project):
    opened = project(
        {
            "settings.py": 'import os\nPAGE_SIZE = os.getenv("PAGE_SIZE")\nRETRIES = 3\n',
            "check.py": "from web import override\n@override(PAGE_SIZE=1)\ndef check(): ...\n",
            ".env.sample": "PAGE_SIZE=10\n",
        }
    )
    found = opened.get_uses("PAGE_SIZE")
    assert [(use.file, use.line) for use in found.possible] == [("check.py", 2)]
    assert found.unread == (".env.sample (may hold secrets)",)
    assert opened.get_uses("RETRIES").unread == ()


def test_a_receiver_that_its_own_line_binds_is_not_traced_to_an_earlier_one(project):
    source = (
        "class Order:\n    def settle_up(self): ...\n"
        "def run(old, new):\n    row = old.first()\n    row.settle_up()\n"
        "    return [row.settle_up() for row in new]\n"
    )
    found = project({"a.py": source}).get_uses("settle_up")
    assert [use.context for use in found.possible] == ["in run, after row = old.first()", "in run"]


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("tidy", {"a.lua": "function tidy() end", "b.lua": "\npcall(tidy)"}),
        ("LIMIT", {"a.h": "#define LIMIT 3\n", "b.c": '#include "a.h"\n#if LIMIT > 2\n#endif\n'}),
        (
            "loadUser",
            {
                "a.ts": "export function loadUser() {}",
                "b.ts": 'vi.mock("./a", () => ({\nloadUser: vi.fn() }));',
            },
        ),
    ],
)
def test_a_name_that_no_edge_records_is_not_called_unrelated(project, name, files):
    found = project(files).get_uses(name)
    assert [use.line for use in found.possible] == [2]
    assert found.others == ()


def test_impact_claims_no_other_use_only_of_a_name_that_it_looked_for(project):
    opened = project(
        {
            "nightly.py": "class Job:\n    def __init__(self): ...\n",
            "Makefile": "python nightly.py\n",
        }
    )
    assert "outside the graph Makefile:1" in reply(
        opened, questions.get_impact, symbols=["nightly.py"]
    )
    assert "no other use" not in reply(opened, questions.get_impact, symbols=["Job.__init__"])


def test_lines_that_read_the_same_are_one_entry_and_unlikely_ones_name_their_receiver(project):
    unknown = "".join(f"    thing{n % 2}.close(  {n}  )\n" for n in range(10))
    files = {
        "door.py": "class Door:\n    def close(self, force): ...\n"
        "def leave(door: Door):\n    door.close(1)\n    door.close(1)\n",
        "other.py": f"def tidy(thing0, thing1):\n{unknown}",
    }
    reply = questions.get_uses(project(files), "Door.close").render()
    assert "\n4,5 door.close(1)\n" in reply
    assert "other.py:2,4,6,8,10 thing0.close(\n3,5,7,9,11 thing1.close(\n" in reply


def test_namesakes_that_do_not_fit_are_counted_and_hide_no_likely_use(project):
    source = "class Ledger{0}:\n    def settle_up(self): ...\nLedger{0}().settle_up()\n"
    files = {f"ledger{n}.py": source.format(n) for n in range(9)}
    files["pay.py"] = "def pay(ledger0):\n    ledger0.settle_up()\n"
    text = reply(project(files), questions.get_uses, name="settle_up", max_tokens=120)
    assert f"+{9 - text.count('# ledger')} namesakes" in text
    assert "Possible:\npay.py:2" in text


@pytest.mark.parametrize("arguments", ["1, loud=True, late=True", "roles=1"])
def test_keyword_arguments_do_not_make_a_caller_unlikely(project, arguments):
    files = {
        "model.py": "class Ticket:\n    def send(self, roles, **options): ...\n",
        "form.py": f"def submit(ticket):\n    ticket.send({arguments})\n",
    }
    (use,) = project(files).get_uses("Ticket.send").possible
    assert use.is_likely


def test_a_long_list_does_not_repeat_a_line_from_file_to_file(project):
    caller = "from books import *\ndef run(number):\n    return find_by_number(number)\n"
    files = {"books.py": "def find_by_number(number): ...\n"}
    files |= {f"run{n}.py": caller for n in range(9)}
    lines = questions.get_uses(project(files), "find_by_number").render().split("\n")
    assert lines[1:3] == ["run0.py:3 return find_by_number(number)", "run1.py:3 (as above)"]


def test_an_import_of_a_librarys_namesake_is_no_possible_use(project):
    files = {
        "own/Marker.java": "package own;\npublic @interface Marker {}\n",
        "app/Ours.java": "package app;\nimport own.Marker;\n@Marker class Ours {}\n",
        "app/Theirs.java": "package app;\nimport org.lib.Marker;\n@Marker class Theirs {}\n",
    }
    uses = project(files).get_uses("Marker")
    assert places(uses.sites) == ["Ours.java:2", "Ours.java:3", "Marker.java:2"]
    assert places(uses.others) == ["Theirs.java:2", "Theirs.java:3"]
    assert not uses.possible


def test_what_only_looks_like_a_comment_is_told_from_one(project):
    source = (
        "# tally, at the top\n"
        "def tally(): ...\n"
        "def unrelated():\n"
        "    return 1\n"
        "# tally, above a function\n"
        "def script(tally):\n"
        '    text = """\n'
        "# tally, in a string\n"
        '"""\n'
        "    # tally, in a body\n"
        "    return text\n"
    )
    uses = project({"count.py": source}).get_uses("tally")
    kinds = {mention.line: mention.kind for mention in uses.mentions}
    assert kinds == {1: "comment", 5: "comment", 8: "string", 10: "comment"}


def test_many_namesakes_keep_their_own_users_through_edits(project):
    def module(number):
        return f"class C{number}:\n    def run(self): ...\ndef use{number}(): C{number}().run()\n"

    found = project({f"m{number}.py": module(number) for number in range(80)})
    found.index(quick=True)
    (found.root / "m3.py").unlink()
    write(found.root, {"m80.py": module(80)})
    trees = found.get_call_chain("run").trees
    callers = {tree.symbol.name: [node.symbol.name for node in tree.children] for tree in trees}
    assert callers == {f"C{n}.run": [f"use{n}"] for n in range(81) if n != 3}


def test_lines_that_a_worker_sorts_come_out_the_same(project, monkeypatch):
    found = project(BILLING)
    alone = found.get_uses("settle_up")
    monkeypatch.setattr(sharing, "MANY_FILES", 2)
    assert found.get_uses("settle_up") == alone


def test_a_comment_in_a_file_that_needs_repair_is_still_one(project):
    source = (
        "void tally();\nAPI int count(int n) LOCKS(mutex) {\n  return n;  // as tally does\n}\n"
    )
    (mention,) = project({"count.cc": source}).get_uses("tally").mentions
    assert (mention.line, mention.kind) == (3, "comment")


def test_a_type_s_every_mention_is_a_site_also_beside_a_call_that_takes_it(project):
    source = """class Shelf {
  void add(Box box, String label) {}
  @Override
  public void fill(Object thing) {
    Box first = null; String name = null;
    @Spare Box second = first;
    add((Box) thing, (String) thing);
  }
}
"""
    found = project({"Box.java": "class Box {}\n@interface Spare {}\n", "Shelf.java": source})
    expected = {"Box": [2, 5, 6, 7], "String": [2, 5, 7], "Override": [3], "Spare": [6]}
    for name, lines in expected.items():
        uses = found.get_uses(name)
        assert [use.line for use in uses.sites if use.file == "Shelf.java"] == lines
        assert not uses.possible + uses.others


def test_a_receiver_that_is_spelt_as_those_of_the_sites_makes_a_use_likely(project):
    source = (
        "class Settings:\n    def save(self): ...\n    def reset(self): self.save()\n"
        "class Image:\n    def save(self): ...\n"
        "def proved(config: Settings, item: Settings):\n    config.save()\n    item.save()\n"
        "def rival(item: Image): item.save()\n"
        "def unknown(config, item, pad):\n    config.save()\n    item.save()\n    pad.save()\n"
    )
    uses = project({"a.py": source}).get_uses("Settings.save")
    assert {use.line: use.is_likely for use in uses.possible} == {11: True, 12: False, 13: False}


def test_a_long_line_is_cut_around_the_name(project):
    source = f"def tally(n): ...\nrows = [{'1234567, ' * 25}tally(7)]\n"
    assert "1234567, tally(7)]" in reply(
        project({"a.py": source}), questions.get_uses, name="tally"
    )


def test_a_source_file_with_nuls_in_a_string_is_read(project):
    source = (
        "<?php\nfunction tally() {}\n$job = '" + "\0*\0attempts;i:1;s:9:queue_name;" * 3 + "';\n"
    )
    source += "tally(); // counts the jobs that have failed, and so are in this fixture\n"
    uses = project({"a.php": source}).get_uses("tally")
    assert (places(uses.sites), uses.unread) == (["a.php:2", "a.php:4"], ())


def test_a_plain_name_is_told_from_a_member_and_a_key_however_lines_break(project):
    source = """class Shelf {
  @Label(size = 1)
  int fill(int[] rows, int size, Missing unknown) {
    rows[size] = size;
    int first = unknown.size;
    int second = unknown. // of the row
        size + 1;
    return size;
  }
}
"""
    uses = project({"Box.java": "class Box { int size; }\n", "Shelf.java": source}).get_uses("size")
    assert [use.line for use in uses.others] == [3, 4, 8]
    assert [use.line for use in uses.possible] == [2, 5, 7]


@pytest.mark.parametrize(
    "other", ["java.awt.\n    List menu;", "java.awt. /* old */ List menu;", "int List$1;"]
)
def test_a_longer_name_is_no_use_of_an_imported_type(project, other):
    source = f"import java.util.List;\nclass Shelf {{\n  List<String> rows;\n  {other}\n}}\n"
    uses = project({"Shelf.java": source}).get_uses("java.util.List")
    assert [use.line for use in uses.sites] == [1, 3]


def test_a_type_that_a_repair_hides_from_the_linker_is_not_called_unrelated(project):
    source = "class Shelf {\n  void fill(String @Spare ... rows) {}\n}\n"
    uses = project({"Spare.java": "@interface Spare {}\n", "Shelf.java": source}).get_uses("Spare")
    assert not uses.others
    assert "Shelf.java" in {use.file for use in uses.sites + uses.possible + uses.mentions}


def test_one_language_s_sigil_finds_nothing_in_another(project):
    source = "class Job {\n  Runnable task = new Runnable() {\n    public void run() {}\n  };\n}\n"
    uses = project({"Job.java": source}).get_uses("Runnable")
    assert [symbol.kind for symbol in uses.symbols] == ["library"]
    assert [use.line for use in uses.sites] == [2]


def test_answers_stay_the_same_once_all_symbols_are_in_memory(project):
    files = {
        f"m{number}.py": f"def run{number % 20}(): ...\nrun{number % 20}()\n"
        for number in range(200)
    }
    warm = project(files)
    for number in range(20):
        with Project(warm.root) as cold:
            assert warm.get_call_chain(f"run{number}") == cold.get_call_chain(f"run{number}")
        assert len(warm.get_impact([f"run{number}"]).affected) == 10


REPEATED = {
    "Box.java": "class Box {\n  int size;\n  int fill(int[] rows) {\n    size++;\n"
    "    rows[size] = 1;\n    { int size = 0; }\n    return size;\n  }\n}\n",
    "Box.kt": "class Box {\n  var size = 0\n  fun fill(rows: IntArray): Int {\n    size++\n"
    "    rows[size] = 1\n    rows.map { size -> size }\n    return size\n  }\n}\n",
    "Box.cs": "class Box {\n  int size;\n  int Fill(int[] rows) {\n    size++;\n"
    "    rows[size] = 1;\n    { int size = 0; }\n    return size;\n  }\n}\n",
    "box.cc": "class Box {\n  int size;\n  int fill(int* rows) {\n    size++;\n"
    "    rows[size] = 1;\n    { int size = 0; }\n    return size;\n  }\n};\n",
    "box.py": "class Box:\n  size = 0\n  def fill(self, rows):\n    print(self.size)\n"
    "    rows[self.size] = 1\n    size = 0\n    return self.size\n",
    "box.ts": "class Box {\n  size = 0;\n  fill(rows: number[]) {\n    console.log(this.size);\n"
    "    rows[this.size] = 1;\n    const size = 0;\n    return this.size;\n  }\n}\n",
    "box.go": "package box\ntype Box struct{ size int }\nfunc (b Box) fill(rows []int) int {\n"
    "\tprintln(b.size)\n\trows[b.size] = 1\n\tsize := 0\n\treturn b.size\n}\n",
    "box.php": "<?php class Box {\n  public $size;\n  function fill($rows) {\n"
    "    echo $this->size;\n    $rows[$this->size] = 1;\n    $size = 0;\n"
    "    return $this->size;\n  }\n}\n",
    "lib.rs": "struct Box {\n  size: usize }\nimpl Box { fn fill(&self, rows: &[u8]) -> usize {\n"
    "    drop(self.size);\n    rows[self.size];\n    let size = 0;\n    self.size\n} }\n",
}


@pytest.mark.parametrize("path", REPEATED)
def test_every_read_of_a_field_in_one_method_is_a_site(project, path):
    uses = project({path: REPEATED[path]}).get_uses("Box.size")
    assert [use.line for use in uses.sites] == [2, 4, 5, 7]
    assert [use.line for use in uses.others] == [6]


def test_a_repeated_read_is_only_as_sure_as_the_first(project):
    source = (
        "class Box:\n  size = 0\nclass Bag:\n  size = 0\n"
        "def fill(box: Box, bag: Bag, unknown):\n"
        "  print(box.size, bag.size)\n  print(bag.size)\n"
        "  print(unknown.size)\n  print(unknown.size)\n"
    )
    uses = project({"box.py": source}).get_uses("Box.size")
    assert [use.line for use in uses.sites] == [2, 6]
    assert {8, 9} <= {use.line for use in uses.possible}


def test_what_a_repair_or_a_comment_hides_is_not_called_unrelated(project):
    files = {
        "Keys.kt": 'package a\nobject Keys { const val KEY = "k" }\nclass Cart(val total: Int)\n',
        "Shop.kt": "import a.Keys.KEY\nclass Shop\n@Inject(KEY) constructor(val x: Int)\n",
        "Till.kt": "package a\nfun one() = Cart(/* n */ total = 1)\n"
        "fun two() = Cart(total /* n */ = 2)\n",
    }
    assert not project(files).get_uses("Keys.KEY").others
    assert not project(files).get_uses("Cart.total").others
