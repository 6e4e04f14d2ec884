"""What each question answers, as values and as text."""

import json
import os
import random

import pytest

from contextshrinker import questions
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.project import Project
from contextshrinker.render.budget import tokens
from samples import EVERY_LANGUAGE
from support import callers, commit, write

CROWD = {
    "crowd/hub.py": "def hub():\n    pass\n"
    + "".join(f"def f{n}(a, b):\n    hub()\n" for n in range(400)),
    "crowd/big.py": "class Big:\n"
    + "".join(f"    def run{n}(self):\n        pass\n" for n in range(300)),
    "crowd/twins.py": "".join(f"class Twin{n}:\n    def twin(self): ...\n" for n in range(60)),
    "crowd/long.py": "def long():\n" + "    print('긴 줄')\n" * 2000,
    "tests/test_hub.py": "from crowd.hub import hub\n"
    + "".join(f"def test_{n}():\n    hub()\n" for n in range(30)),
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with Project(write(tmp_path_factory.mktemp("shop"), EVERY_LANGUAGE | CROWD)) as project:
        yield project


def reply(project, question, **arguments):
    return questions.respond(project, question, arguments, "test")


def test_callers_come_with_their_lines_dispatch_and_guesses_apart(shop):
    assert reply(shop, questions.get_call_chain, target_function="Store.save", depth=2) == (
        "Callers to depth 2, at the lines of their calls. No file = same as above.\n"
        "shop/store.py::Store.save :12-14\n"
        " place shop/orders.py:6\n"
        "  checkout :18,19\n"
        " by dispatch from Base.save shop/store.py:2\n"
        "  place_in shop/orders.py:10\n"
        " +1 in tests (tests=true)\n"
        "1 unlikely possible use, by name only: shop/orders.py:14\n"
        "The name has no other use in any file."
    )


def test_callees_lead_on_to_implementations(shop):
    (tree,) = shop.get_call_chain("place_in", depth=2, direction="callees").trees
    (declared,) = tree.children
    (implementation,) = declared.children
    assert (declared.symbol.name, declared.lines) == ("Base.save", (10,))
    assert (implementation.symbol.name, implementation.relation) == ("Store.save", "overrides")
    assert [node.symbol.name for node in implementation.children] == ["check"]


def test_no_callers_is_said_only_when_it_is_true(project):
    found = project(
        {"a.py": "class A:\n def go(self): ...\n def idle(self): ...\ndef f(x):\n x.go()\n"}
    )
    assert "No proven callers" in reply(found, questions.get_call_chain, target_function="go")
    assert "a.py:5" in reply(found, questions.get_symbol, name="go")
    assert "No callers" in reply(found, questions.get_call_chain, target_function="idle")
    write(found.root, {"b.py": bytes(100)})
    assert "read in full: b.py (binary)" in reply(found, questions.get_symbol, name="idle")


def test_a_syntax_error_that_may_hide_a_call_is_owned_up_to(project):
    broken = "from a import *\ndef g(:\n    hidden = = (\n"
    found = project({"a.py": "def hidden(): ...\ndef idle(): ...\n", "b.py": broken})
    assert "read in full: b.py (syntax error)" in reply(found, questions.get_symbol, name="hidden")
    assert [found.get_call_chain(n).trees[0].unread_files for n in ("hidden", "idle")] == [1, 0]


def test_a_file_whose_name_would_confuse_ids_is_skipped_and_named(project):
    if os.name == "nt":
        pytest.skip("Windows allows no such name")
    found = project({"a::b.py": "def f(): ...\n"})
    assert found.search_codebase("f").results == ()
    assert "::" in found.index_status().skipped["a::b.py"]


def test_what_a_runtime_or_a_library_calls_is_not_said_to_have_no_callers(project):
    source = (
        "import threading\nfrom web import route\n"
        "class Base(threading.Thread): ...\n"
        "class Job(Base):\n def run(self): ...\n"
        "class Own: ...\n"
        "class Bag(Own):\n def __len__(self): ...\n def idle(self): ...\n"
        "@route('/')\ndef home(): ...\n"
        "def callback(): ...\nprint(callback)\n"
    )
    found = project({"a.py": source})
    for question, key in (
        (questions.get_symbol, "name"),
        (questions.get_call_chain, "target_function"),
    ):
        for name in "run", "__len__", "home":
            assert "library may call it" in reply(found, question, **{key: name})
        assert "No proven callers" in reply(found, question, **{key: "callback"})
        assert "No callers in this workspace.\n" in reply(found, question, **{key: "idle"})


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a.jl", "no plugin reads it"),
        ("node_modules/b.py::f", "not indexed: ignored"),
        ("a.py:9", "ends at line 1"),
        ("a.py::g", "No symbol is named"),
        ("g, f", "No symbol is named"),
        ("node_modules/", "is a folder"),
    ],
)
def test_a_place_that_has_no_symbol_says_why(project, name, cause):
    found = project({"a.py": "def f(): ...\n", "a.jl": "x\n", "node_modules/b.py": "def f(): ..."})
    with pytest.raises(ContextShrinkerError, match=cause):
        found.get_symbol(name)


def test_a_call_through_super_reaches_no_other_override(project):
    child = "class {}(Base):\n def run(self): super().run()\n"
    found = project(
        {"a.py": "class Base:\n def run(self): ...\n" + child.format("A") + child.format("B")}
    )
    assert callers(found, "Base.run") == {"a.py::A.run", "a.py::B.run"}
    assert callers(found, "A.run") == set()
    (base,) = found.get_call_chain("A.run", direction="callees").trees[0].children
    assert base.children == ()


def test_a_credential_is_masked_wherever_a_declaration_is_quoted(project):
    secret = "ghp_" + "a1B2c3" * 6
    found = project({"a.py": f'def connect(token="{secret}"):\n """Uses {secret}."""\n'})
    for answer in (found.get_symbol("connect"), found.search_codebase("connect"), found.symbols()):
        assert "connect" in repr(answer)
        assert secret not in repr(answer)


def test_paths_are_found_whichever_end_is_named_first(shop):
    for start, end in (("show_user", "check"), ("check", "show_user")):
        (path,) = shop.get_call_paths(start, end).paths
        names = [step.symbol.name for step in path]
        assert names == ["show_user", "checkout", "place", "Store.save", "check"]
    assert "No known calls lead" in reply(
        shop, questions.get_call_chain, target_function="hub", to="check"
    )


@pytest.mark.parametrize(
    "name",
    [
        "Store.save",
        "shop/store.py::Store.save",
        "store.py::Store.save",
        "shop.store.Store.save",
        "Store.save()",
        " `Store#save` ",
        "Store.prototype.save",
        "\\shop\\Store::save",
        "Store->save()",
        "Store<K, List<V>>.save",
        "shop.(*Store).save",
        "func (s *Store) save(item Item, n int) error",
        "def Store.save(self, item) -> None:",
        "shop/store.py:13",
        "shop/store.py:13:9",
        "shop/store.py#L13-L14",
        "shop/store.py::Store.save :12-14",
        "{root}/shop/store.py::Store.save",
    ],
)
def test_a_name_can_be_spelt_in_many_ways(shop, name):
    report = shop.get_symbol(name.format(root=shop.root))
    assert [each.symbol.id for each in report.matches] == ["shop/store.py::Store.save"]


@pytest.mark.parametrize("name", ["shop/store.py", "store.py", "shop.store"])
def test_a_file_is_named_by_its_path_or_as_a_module(shop, name):
    assert [each.symbol.id for each in shop.get_symbol(name).matches] == ["shop/store.py"]


def test_a_member_is_found_through_a_type_that_inherits_it(project):
    source = "class A:\n def go(self): ...\n def stop(self): ...\nclass B(A):\n def go(self): ...\n"
    found = project({"a.py": source + "class C(B): ...\nclass D:\n def go(self): ...\n"})
    for asked, declared in (("C.go", "B.go"), ("a.C.stop", "A.stop")):
        assert [each.symbol.name for each in found.get_symbol(asked).matches] == [declared]
    with pytest.raises(ContextShrinkerError, match="No symbol"):
        found.get_symbol("D.stop")


def test_a_class_or_a_file_is_not_said_to_take_part_in_no_calls(shop):
    for name, direction in (("shop/store.py::Store", "callees"), ("shop/store.py", "callers")):
        text = reply(shop, questions.get_call_chain, target_function=name, direction=direction)
        assert text.partition("\n ")[2].startswith("What it declares is not followed")
    (path,) = shop.get_call_paths("shop/store.py::Store", "check").paths
    assert [step.symbol.name for step in path] == ["Store.save", "check"]


def test_impact_takes_a_list_in_one_string(shop, project):
    assert project({"a,b.py": "def f(): ..."}).get_impact("a,b.py::f").changed
    changed = shop.get_impact("check, Animal.feed(String),checkout").changed
    assert [each.name for each in changed] == ["check", "Animal.feed", "checkout"]


def test_namesakes_are_never_merged(shop):
    trees = {tree.symbol.name: tree for tree in shop.get_call_chain("save", depth=1).trees}
    assert [node.symbol.name for node in trees["Base.save"].children] == ["place_in"]
    assert trees["Store.save"].children[0].symbol.name == "place"
    assert "60 symbols are named twin" in reply(shop, questions.get_symbol, name="twin")


def test_an_overload_is_named_by_its_parameters(shop):
    assert callers(shop, "Animal.feed(String)") == {"java/park/Keeper.java::Keeper.work(Animal)"}
    assert len(shop.get_symbol("Animal.feed").matches) == 2


def test_a_name_may_be_copied_from_the_source(project):
    found = project(
        {
            "A.java": "class A { void add(Map<K, List<V>> all) {} void add(int n, int... m) {} }",
            "b.php": "<?php class B { private array $items; }",
        }
    )
    for written, id in {
        "add(final Map<K, List<V>> all)": "A.java::A.add(Map)",
        "A.add(int n, int... m)": "A.java::A.add(int,int[])",
        "B->items": "b.php::B.$items",
    }.items():
        assert [each.symbol.id for each in found.get_symbol(written).matches] == [id]


def test_code_that_no_plugin_reads_is_owned_up_to(project, shop):
    found = project({"cart.jl": "struct Cart\nend\n", "tool.py": "def chart(): ...\n"})
    note = "No plugin reads the .jl files"
    with pytest.raises(
        ContextShrinkerError, match=r"cart\.jl holds the word, but no plugin reads it"
    ):
        found.get_symbol("Cart")
    assert note in reply(found, questions.search_codebase, query="Cart")
    assert note in reply(found, questions.search_codebase, query="chart")
    assert note in reply(found, questions.get_architecture_report)
    assert not shop.search_codebase("save").note


@pytest.mark.parametrize("name", ["chekout", "Cart.checkout", "CHECKOUT"])
def test_an_unknown_name_gets_the_nearest(shop, name):
    with pytest.raises(ContextShrinkerError, match=r"Nearest:\s+shop/orders.py::checkout"):
        shop.get_symbol(name)


def test_a_symbol_comes_with_its_source_and_relations(shop):
    text = reply(shop, questions.get_symbol, name="Store.save")
    assert "12 def save(self, item):\n13     check(item)" in text
    assert "Callers (1):\n shop/orders.py: place :6" in text
    assert "Overrides (1):\n store.py: Base.save :2" in text


def test_a_large_class_comes_as_an_outline(shop):
    text = reply(shop, questions.get_symbol, name="Big", max_tokens=5000)
    assert "600-601 run299()" in text
    assert "pass" not in text


def test_a_type_lists_the_methods_that_other_files_give_it(shop):
    (detail,) = shop.get_symbol("Lamp").matches
    assert "go/lamp/glow.go::Lamp.Glow" in [member.id for member in detail.members]


@pytest.mark.parametrize("route", ["/users/{id}", "GET /users/:id", "/users/42", "/users/<id>"])
def test_a_route_finds_its_handler(shop, route):
    assert [hit.symbol.name for hit in shop.search_codebase(route).results] == ["show_user"]
    assert shop.get_symbol("show_user").matches[0].routes == ("GET /users/<int:id>",)


def test_search_matches_docs_and_shows_the_calls_between_hits(shop):
    assert shop.search_codebase("refuse empty").results[0].symbol.name == "check"
    found = shop.search_code("place checkout", path="shop")
    assert ("shop/orders.py::checkout", "shop/orders.py::place") in [
        (call.caller, call.callee) for call in found.calls
    ]


def test_an_outline_nests_in_the_order_of_the_file(shop):
    assert reply(shop, questions.get_file_structure, file_path="shop/store.py").splitlines() == [
        "shop/store.py: 23 lines.",
        "1-3 class Base",
        " 2-3 save(item)",
        "6-14 class Store(Base)",
        " 9-10 __init__()",
        " 10 field items",
        " 12-14 save(item)",
        "17-19 check(item)",
        "22-23 open_store() -> Store",
    ]


def test_a_signature_leaves_out_comments(project):
    source = (
        "def paint(\n    color=' #fff',  # it's CSS\n    width=1,\n) -> int:  # noqa\n    pass\n"
    )
    (symbol,) = project({"a.py": source}).symbols()
    assert symbol.signature == "def paint(color=' #fff', width=1) -> int"


def test_a_folder_is_ranked_by_use_outside_tests(shop):
    ranked = {each.symbol.name: each.used_by for each in shop.get_file_structure("shop").symbols}
    assert (ranked["open_store"], ranked["place"]) == (1, 0)
    assert list(ranked.values()) == sorted(ranked.values(), reverse=True)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../elsewhere", "outside"),
        ("nothing.py", "does not exist"),
        ("x/store.py", "shop/store.py"),
    ],
)
def test_a_bad_path_names_its_cause(shop, path, cause):
    with pytest.raises(ContextShrinkerError, match=cause):
        shop.get_file_structure(path)


def test_impact_goes_through_overrides_to_the_tests(shop):
    impact = shop.get_impact(["check"])
    distances = {each.symbol.name: each.distance for each in impact.affected}
    assert distances == {"Store.save": 1, "place": 2, "place_in": 2, "checkout": 3}
    assert [each.symbol.name for each in impact.tests] == ["test_place"]
    assert "Store.save" in [each.symbol.name for each in shop.get_impact(["Base.save"]).affected]


def test_production_comes_first_and_what_is_cut_is_counted(shop):
    text = reply(shop, questions.get_call_chain, target_function="hub", max_tokens=200)
    shown = text.count("\n f")
    assert f"+{400 + 10 - shown} more" in text
    assert "+20 in tests" in text
    assert "test_" not in text
    whole = json.loads(
        questions.respond(shop, questions.get_call_chain, {"target_function": "hub"}, "test", True)
    )
    assert len(whole["trees"][0]["children"]) == 430


def test_no_reply_exceeds_its_budget(shop):
    asked = [
        (questions.get_call_chain, {"target_function": "hub", "tests": True, "depth": 10**9}),
        (questions.get_call_chain, {"target_function": "twin", "depth": -1}),
        (questions.get_call_chain, {"target_function": "check", "to": "show_user"}),
        *(
            (questions.get_symbol, {"name": name})
            for name in ("hub", "Big", "twin", "long", "save")
        ),
        *((questions.get_file_structure, {"file_path": path}) for path in (".", "crowd/hub.py")),
        (questions.get_impact, {"symbols": ["hub"]}),
        (questions.search_codebase, {"query": "twin", "limit": 10**9}),
        (questions.index_status, {}),
    ]
    generator = random.Random(1)
    for question, arguments in asked:
        for budget in (-5, generator.randint(50, 300), generator.randint(300, 3000), 10**9):
            text = reply(shop, question, **arguments, max_tokens=budget)
            assert 0 < tokens(text) <= min(max(budget, 50), 16_000), (arguments, budget)


def test_any_name_gets_an_answer_or_a_plain_error(shop):
    pieces = [
        *"'\"\\`.:#()/*$%{}\0\n \udcff한",
        "::",
        "save",
        "shop/store.py",
        "9" * 30,
        "..",
        "x" * 3000,
    ]
    generator = random.Random(2)
    outcomes = set()
    for _ in range(150):
        text = "".join(generator.choices(pieces, k=generator.randint(0, 4)))
        ask = generator.choice(
            [shop.get_symbol, shop.search_codebase, shop.get_file_structure, shop.path_status]
        )
        try:
            outcomes.add(bool(ask(text)))
        except ContextShrinkerError as error:
            outcomes.add(not str(error))
    assert outcomes == {True, False}


def test_impact_names_a_removed_overload_and_the_call_that_it_breaks(project):
    source = "class A {\n  void f(int a) {}\n\n  void f(int a, int b) {}\n}\n"
    found = project({"A.java": source, "B.java": "class B { void g(A a) { a.f(1, 2); } }"})
    commit(found.root)
    write(found.root, {"A.java": source.replace("\n  void f(int a, int b) {}\n", "")})
    (removed,) = found.get_impact().removed
    assert (removed.name, removed.possible_users[0].symbol.name) == ("A.f(int,int)", "B.g")
