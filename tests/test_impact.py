"""What a git diff changes, in one repository or several."""

import pytest

from contextshrinker import questions
from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.project import Project
from samples import SHOP
from support import commit, git, write


def reply(project, question, **arguments):
    return questions.respond(project, question, arguments, "test")


def test_impact_of_a_diff_covers_edits_new_files_and_removals(project):
    found = project(SHOP | {"shop/größe datei.py": "def size():\n    return 1\n"})
    commit(found.root)
    assert "Nothing has changed" in reply(found, questions.get_impact)
    git(found.root, "checkout", "-b", "work")
    store = SHOP["shop/store.py"].replace("assert item", "assert item, 'empty'")
    write(found.root, {"shop/store.py": store})
    commit(found.root)
    orders = SHOP["shop/orders.py"].partition("\n\ndef checkout")[0]
    edits = {"shop/größe datei.py": "def size():\n    return 2\n", "new.py": "def new(): ...\n"}
    write(found.root, edits | {"shop/orders.py": orders})

    uncommitted = found.get_impact()
    assert {"size", "new"} <= {each.name for each in uncommitted.changed}
    assert "check" not in {each.name for each in uncommitted.changed}
    (removed,) = uncommitted.removed
    users = [each.symbol.name for each in removed.possible_users]
    assert (removed.name, users) == ("checkout", ["", "show_user"])  # its import, and its call
    assert "check" in {each.name for each in found.get_impact(diff="main").changed}
    with pytest.raises(ContextShrinkerError, match="Cannot find the commit"):
        found.get_impact(diff="--output=stolen")


def test_impact_of_a_rename_lists_all_that_it_breaks(project):
    users = "from a import old\n" + "".join(f"def f{n}(): old()\n" for n in range(30))
    found = project({"a.py": "def old(): ...\n", "b.py": users})
    commit(found.root)
    write(found.root, {"a.py": "def new(): ...\n"})
    assert reply(found, questions.get_impact).count("f28 :30, f29 :31") == 1


TWO = "def kept():\n    return 1\ndef gone(): ...\n"


def changes(project, ref=None):
    impact = project.get_impact(diff=ref)
    removed = [f"-{each.file}::{each.name}" for each in impact.removed]
    return [each.id for each in impact.changed] + removed


def test_impact_covers_each_repository_of_a_folder(project):
    found = project({"api/a.py": TWO, "apps/web/b.py": TWO, "notes.py": TWO})
    with pytest.raises(ContextShrinkerError, match="not in a git repository"):
        found.get_impact()
    for each in ("api", "apps/web"):
        commit(found.root / each)
    git(found.root / "api", "tag", "v1")
    commit(write(found.root / "api", {"a.py": TWO.replace("1", "2")}))
    edits = {"apps/web/b.py": TWO.partition("def gone")[0], "api/new.py": "def new(): ...\n"}
    write(found.root, edits)

    uncommitted = ["api/new.py::new", "-apps/web/b.py::gone"]
    assert changes(found) == uncommitted
    assert changes(found, "v1") == ["api/a.py::kept", *uncommitted]
    assert "apps/web is not compared with v1" in reply(found, questions.get_impact, diff="v1")
    with pytest.raises(ContextShrinkerError, match="Cannot find the commit 'v2'"):
        found.get_impact(diff="v2")


def test_impact_in_a_subfolder_of_a_repository_sees_only_that(repository):
    root = repository({"inner/a.py": TWO, "b.py": TWO})
    commit(root)
    write(root, {"inner/a.py": "def kept():\n    return 2\n", "inner/c.py": "C = 1", "b.py": ""})
    with Project(root / "inner") as found:
        assert changes(found) == changes(found, "main") == ["a.py::kept", "c.py::C", "-a.py::gone"]


def test_impact_in_a_folder_that_git_ignores_does_not_say_that_nothing_changed(repository):
    root = repository({".gitignore": "inner/\n", "inner/a.py": TWO})
    commit(root)
    with (
        Project(root / "inner") as found,
        pytest.raises(ContextShrinkerError, match="not in a git"),
    ):
        found.get_impact()
    write(root, {".gitignore": "inner/*\n!inner/*.py\n"})
    with Project(root / "inner") as found:
        assert changes(found) == ["a.py::kept", "a.py::gone"]


def test_a_submodule_is_compared_with_the_commit_that_the_repository_records(project, repository):
    library = repository({"a.py": ""})
    commit(library)
    commit(write(library, {"a.py": TWO}))
    found = project({"b.py": TWO})
    commit(found.root)
    git(found.root, "-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
    commit(found.root)
    write(found.root, {"lib/a.py": TWO.replace("1", "2")})
    assert changes(found) == ["lib/a.py::kept"]
    commit(found.root / "lib")
    assert changes(found) == ["lib/a.py::kept"]
    commit(found.root)
    assert (changes(found), changes(found, "HEAD~1")) == ([], ["lib/a.py::kept"])
    assert changes(found, "HEAD~2") == ["lib/a.py::kept", "lib/a.py::gone"]


def test_removed_lines_count_for_the_declaration_that_held_them(project):
    source = (
        "import os\n\ndef a():\n    first()\n    last()\n\ndef b():\n    pass\n\n"
        "class C:\n    def d(self):\n        pass\n\n"
        "    @cached\n    def e(self):\n        return\n"
    )
    found = project({"a.py": source})
    commit(found.root)
    for lost, changed, removed in [
        ("    first()\n", ["a"], []),
        ("    last()\n", ["a"], []),
        ("    @cached\n", ["C.e"], []),
        ("import os\n", [""], []),
        ("\ndef b():\n    pass\n", [], ["b"]),
        ("\n    @cached\n    def e(self):\n        return\n", [], ["C.e"]),
    ]:
        write(found.root, {"a.py": source.replace(lost, "")})
        impact = found.get_impact()
        names = [[each.name for each in some] for some in (impact.changed, impact.removed)]
        assert names == [changed, removed], lost


def test_impact_names_each_thing_once_and_needs_no_commit(project):
    user = "def use(x): x.go(), x.stop()\n"
    found = project({"a.py": "class A:\n def go(self): ...\n def stop(self): ...\n", "b.py": user})
    git(found.root, "init")
    git(found.root, "add", "a.py")
    assert {each.name for each in found.get_impact().changed} == {"A", "A.go", "A.stop", "use"}
    assert [each.symbol.name for each in found.get_impact(["A"]).possible] == ["use"]
    commit(found.root)
    write(found.root, {"a.py": None})
    assert reply(found, questions.get_impact) == (
        "Removed: a.py::A\nStill using a removed name (1):\n b.py: use :1\n"
        "The name has no other use in any file."
    )


@pytest.mark.parametrize(
    ("saved", "step"),
    [
        (str.encode, ["config", "color.diff", "always"]),
        (str.encode, ["update-index", "--skip-worktree", "a.py"]),
        (str.encode, ["update-index", "--assume-unchanged", "a.py"]),
        (lambda text: text.replace("\n", "\r").encode(), ["status"]),
        (lambda text: text.encode("utf-16"), ["status"]),
    ],
)
def test_a_change_is_found_however_git_is_set_and_the_file_is_saved(project, saved, step):
    source = "def first():\n    return 1\ndef second():\n    return 2\n"
    found = project({"a.py": saved(source), ".gitattributes": "*.py -diff"})
    commit(found.root)
    git(found.root, *step)
    assert changes(found) == []
    write(found.root, {"a.py": saved(source.replace("2", "3"))})
    assert changes(found) == ["a.py::second"]


def test_a_shallow_clone_without_the_branch_point_is_refused(repository):
    origin = repository({"a.py": TWO})
    commit(origin)
    git(origin, "checkout", "-b", "work")
    commit(write(origin, {"a.py": TWO.replace("1", "2")}))
    git(origin, "branch", "one-ahead")
    git(origin, "branch", "old-main", "main")
    git(origin, "checkout", "main")
    commit(write(origin, {"newer.py": "def newer(): ...\n"}))
    clone = repository({})
    git(clone, "clone", "--depth=1", "--no-single-branch", "-b", "work", origin.as_uri(), ".")
    with Project(clone) as found:
        assert changes(found, "origin/old-main") == ["a.py::kept"]
        with pytest.raises(ContextShrinkerError, match="git fetch --unshallow"):
            found.get_impact(diff="origin/main")


def test_git_keeps_the_settings_that_the_user_gave_in_the_environment(project, monkeypatch):
    found = project({"a.py": TWO, "b.py": ""})
    commit(found.root)
    write(found.root, {"c.py": "C = 1", ".mine": "c.py"})
    for name, value in {"COUNT": "1", "KEY_0": "core.excludesFile", "VALUE_0": ".mine"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    assert changes(found) == []


def test_a_half_typed_file_has_removed_nothing(project):
    found = project({"a.py": TWO})
    commit(found.root)
    write(found.root, {"a.py": TWO.replace("return 1", "return max(1,")})
    impact = found.get_impact()
    assert not impact.removed
    assert "a.py has a syntax error" in impact.notes[0]
    with pytest.raises(ContextShrinkerError, match="has a syntax error"):
        found.get_symbol("gone")


def test_the_users_of_every_removed_name_are_found(project):
    many = "".join(f"def step{n}(): ...\n" for n in range(150))
    user = "import steps\ndef go():\n    steps.step140()\n"
    found = project({"steps.py": many, "b.py": user, "run.sh": "python -m steps step141"})
    commit(found.root)
    write(found.root, {"steps.py": None})
    text = reply(found, questions.get_impact)
    assert "b.py" in text
    assert "run.sh:1" in text


def test_only_what_a_runner_can_run_is_a_test_however_far_it_lies(project, cli):
    layers = "".join(f"def layer{n + 1}():\n    layer{n}()\n" for n in range(8))
    found = project(
        {
            "app.py": f"def layer0(): ...\n{layers}def apart(): ...\n",
            "tests/conftest.py": "import app, pytest\n@pytest.fixture\ndef made(): app.layer0()\n",
            "tests/test_far.py": "import app\ndef test_far(): app.layer8()\n",
            "tests/test_made.py": "def test_made(made): ...\ndef test_not(): ...\n",
            "tests/test_case.py": "import app, unittest\nclass Case(unittest.TestCase):\n"
            "    def setUp(self): app.layer0()\n    def test_set_up(self): ...\n",
            "tests/test_apart.py": "import app\ndef test_apart(): app.apart()\n",
        }
    )
    impact = found.get_impact(["layer0"])
    assert {each.symbol.name for each in impact.tests} == {
        "test_far",
        "test_made",
        "Case.test_set_up",
    }
    assert {each.symbol.name for each in impact.test_helpers} == {"made", "Case.setUp"}
    commit(found.root)
    write(found.root, {"tests/test_apart.py": "import app\ndef test_apart(): app.apart(), 1\n"})
    assert cli(found.root, "impact", "--test-files").stdout == "tests/test_apart.py\n"


def test_one_implementation_does_not_affect_its_siblings(project):
    found = project(
        {
            "a.py": "class Base:\n def go(self): ...\nclass A(Base):\n def go(self): ...\n"
            "class B(Base):\n def go(self): ...\ndef run(x: Base): x.go()\n"
        }
    )
    assert [each.symbol.name for each in found.get_impact(["A.go"]).affected] == ["run"]
    assert {e.symbol.name for e in found.get_impact(["Base.go"]).affected} == {
        "A.go",
        "B.go",
        "run",
    }


def test_a_script_that_names_a_deleted_file_is_told_of(project):
    found = project({"nightly.py": "def main(): ...\n", "cron.sh": "python nightly.py\n"})
    commit(found.root)
    (found.root / "nightly.py").unlink()
    assert ("cron.sh", 1) in [(each.file, each.line) for each in found.get_impact().account.lines]


def test_a_test_file_says_how_it_reaches_the_change_and_a_crowd_is_counted(project):
    users = "".join(f"def user{n}(): middle()\n" for n in range(30))
    files = {
        "app.py": f"def core(): ...\ndef middle(): core()\n{users}",
        "test_near.py": "import app\ndef made(): app.core()\ndef test_near(): made()\n",
        "test_middle.py": "import app\ndef test_middle(): app.user0(), app.middle()\n",
    }
    files |= {f"test_far{n}.py": "import app\ndef test_far(): app.user1()\n" for n in range(60)}
    found = project(files)
    reply = questions.get_impact(found, ("core",)).render()
    assert " test_near.py (directly): test_near" in reply
    assert " test_middle.py (through middle): test_middle" in reply
    assert "+30 more within 3 steps" in reply
    assert "+49 files further out" in reply
    larger = questions.get_impact(found, ("core",), max_tokens=16_000).render()
    assert "user29" in larger
    assert all(name in larger for name in files)


def test_an_unlikely_caller_counts_once_however_many_namesakes_it_may_call(project):
    handlers = "".join(f"class Job{n}:\n    def run(self): log()\n" for n in range(12))
    found = project(
        {
            "jobs.py": f"def log(): ...\n{handlers}",
            "other/one.py": "def first(thing): thing.run(1, 2)\n",
            "other/two.py": "def second(thing):\n    thing.run(1, 2)\n    return thing.run\n",
        }
    )
    assert found.get_impact(["log"]).unfollowed == 2


def test_a_file_of_tests_is_listed_once_and_long_titles_are_counted(project):
    title = "gives the total of an order whose lines have all been taken back by the customer"
    spec = (
        "const { total } = require('./total');\n"
        f"test('{title}', () => total());\ntest('{title} twice', () => total());\n"
    )
    module = "function total() {}\nmodule.exports = { total };\n"
    found = project({"total.js": module, "total.test.js": spec})
    text = reply(found, questions.get_impact, symbols=["total.js::total"])
    assert text.count("total.test.js") == 1
    assert "total.test.js (directly): 2 tests" in text
