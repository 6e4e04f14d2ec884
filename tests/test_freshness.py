"""An answer always reflects the files on disk, and the kept graph equals a fresh one."""

import os
import random
import threading
import tomllib
from pathlib import Path

import pytest

from contextshrinker.core.project import Project
from editing import Editor, fresh_graph, whole_graph
from samples import EVERY_LANGUAGE, SHOP
from servers import eventually
from support import callers, commit, git, write

CASES = Path(__file__).with_name("cases")
APPLICATIONS = [
    *(path.stem for path in sorted(CASES.glob("frameworks-*.toml"))),
    *("go-routers", "java-web", "java-templates-and-mappers", "csharp-web", "kotlin-web"),
    *("ruby-constants", "ruby-methods", "rust-routes", "rust-traits", "cpp-classes"),
    *("csharp-pages", "more-outlines"),
    *("js-express", "js-queues-and-events", "ts-file-routes", "ts-http-clients", "ts-nest"),
]
PAIR = {"a.py": "def one(): ...\ndef two(): ...\n", "b.py": "from a import *\ndef use(): one()\n"}


@pytest.mark.parametrize(
    ("seed", "edits"), [(0, 12), *(pytest.param(n, 60, marks=pytest.mark.slow) for n in (1, 2, 3))]
)
def test_random_edits_leave_the_graph_of_a_fresh_index(project, tmp_path, seed, edits):
    kept = project(EVERY_LANGUAGE)
    assert len(kept.index(quick=True).languages) >= 4
    editor, history = Editor(kept.root, EVERY_LANGUAGE, random.Random(seed)), []
    for number in range(1, edits + 1):
        history.append(editor.edit())
        kept.index(quick=True)
        if number % 12 == 0:
            assert whole_graph(kept) == fresh_graph(kept.root, tmp_path), history


def case_files(name):
    return tomllib.loads((CASES / f"{name}.toml").read_text(encoding="utf-8"))["files"]


@pytest.mark.parametrize(
    ("case", "edits"),
    [
        ("frameworks-routes-and-requests", 10),
        *(pytest.param(name, 40, marks=pytest.mark.slow) for name in APPLICATIONS),
    ],
)
def test_random_edits_to_an_application_leave_the_same_routes(project, tmp_path, case, edits):
    files = case_files(case)
    kept = project(files)
    kept.index(quick=True)
    editor, history = Editor(kept.root, files, random.Random(edits)), []
    for number in range(1, edits + 1):
        history.append(editor.edit())
        kept.index(quick=True)
        if number % 5 == 0:
            assert whole_graph(kept) == fresh_graph(kept.root, tmp_path), history


@pytest.mark.parametrize(
    ("path", "old", "new", "lost"),
    [
        ("pottery/main.py", "api.include_router(kilns.router)", "", "load"),
        ("pottery/config.py", '"/v2"', '"/v3"', "load"),
        ("pottery/base.py", "(APIRouter)", "", "byClosure"),
        ("web/http.ts", "fetch(BASE", "print(BASE", "byFunction"),
    ],
)
def test_a_request_follows_an_edit_to_a_file_on_its_way(project, path, old, new, lost):
    files = case_files("frameworks-routes-and-requests")
    found = project(files)

    def senders():
        return {edge.source.name for edge in found.edges() if edge.kind == "sends"}

    before = senders()
    write(found.root, {path: files[path].replace(old, new)})
    assert lost in before - senders()
    write(found.root, files)
    assert senders() == before


def test_a_save_that_keeps_the_size_and_the_time_is_seen(project):
    found = project(PAIR)
    file = found.root / "b.py"
    before = file.stat()
    for name, other in [("two", "one"), ("one", "two")] * 2:
        write(found.root, {"b.py": PAIR["b.py"].replace("one", name)})
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert (callers(found, name), callers(found, other)) == ({"b.py::use"}, set())


def test_unchanged_callers_follow_their_target(project):
    found = project(PAIR)
    assert callers(found, "one") == {"b.py::use"}
    write(found.root, {"a.py": "\n\ndef one(): ...\n"})
    assert [(edge.target.line, edge.lines) for edge in found.edges() if edge.kind == "calls"] == [
        (3, (2,))
    ]
    write(found.root, {"a.py": None})
    assert found.edges() == []
    write(found.root, {"a/__init__.py": PAIR["a.py"]})
    assert callers(found, "a/__init__.py::one") == {"b.py::use"}
    write(found.root, {".csignore": "b.py\n"})
    assert callers(found, "one") == set()


def test_removing_an_edge_keeps_those_that_are_stored_far_from_it(project):
    family = "class Base: ...\nclass Child(Base): ...\n"
    filler = "".join(f"v{number} = 0\n" for number in range(1500))
    found = project({"a.py": family, "b.py": filler, "c.py": family})
    assert [edge.source.file for edge in found.edges()] == ["a.py", "c.py"]
    write(found.root, {"c.py": family.replace("(Base)", "")})
    assert [edge.source.file for edge in found.edges()] == ["a.py"]


def test_only_what_an_edit_affects_is_read_and_linked(repository):
    root, totals = repository(SHOP), {}
    with Project(root, on_progress=lambda now: totals.update({now.stage: now.total})) as found:
        found.index(quick=True)
        totals.clear()
        write(root, {"shop/store.py": SHOP["shop/store.py"].replace("assert item", "print(item)")})
        found.index(quick=True)
    assert totals == {"Reading": 1, "Linking": 1}


def test_a_second_project_sees_what_the_first_has_published(project):
    first = project(PAIR)
    stages = []
    with Project(first.root, on_progress=lambda now: stages.append(now.stage)) as second:
        for name in ("one", "two"):
            write(first.root, {"b.py": PAIR["b.py"].replace("one", name)})
            assert callers(first, name) == callers(second, name) == {"b.py::use"}
    assert "Linking" not in stages


@pytest.mark.slow
def test_threads_that_save_and_ask_at_once_each_see_their_own_save(project):
    found, seen = project(PAIR), []

    def work(number):
        with Project(found.root) as own:
            for turn, asker in enumerate([found, own, found]):
                write(found.root, {f"t{number}.py": f"from a import two\ndef f{turn}(): two()\n"})
                seen.append(f"t{number}.py::f{turn}" in callers(asker, "two"))

    threads = [threading.Thread(target=work, args=(number,)) for number in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert seen == [True] * 9


def test_status_reports_without_building_and_the_watcher_catches_up(project):
    found = project(PAIR)
    assert found.index_status().state == "absent"
    assert not found.db.exists()
    found.index(quick=True)
    write(found.root, {"c.py": "def three(): ...\n"})
    assert (found.index_status().state, found.index_status().changed_files) == ("outdated", 1)
    found.watch(language_servers=False)
    eventually(lambda: found.index_status().symbols == 4)
    write(found.root, {"deep/d.py": "def four(): ...\n"})
    eventually(lambda: found.index_status().symbols == 5)


def test_line_endings_a_bom_and_a_stray_byte_change_nothing(project):
    odd = {p: b"\xef\xbb\xbf" + t.replace("\n", "\r\n").encode() for p, t in EVERY_LANGUAGE.items()}
    odd["shop/web.py"] = odd["shop/web.py"].replace(b"checkout()", b"checkout()  # caf\xe9")
    assert whole_graph(project(odd)) == whole_graph(project(EVERY_LANGUAGE))


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such names")
def test_awkward_names_survive_both_ways_into_the_graph(repository, tmp_path):
    names = ["it's [a]*,b", 'say "hi"\\', "줄\n바꿈", " NULL "]
    root = repository(PAIR)
    with Project(root, tmp_path / names[0] / names[1]) as found:
        found.index(quick=True)
        text = "from a import one\ndef größe(a='\\\\', b=\"x,\"): one()\nNULL = null = 0\n"
        write(root, {f"{name}/{name}.py": text for name in names})
        assert callers(found, "one") == {"b.py::use", *(f"{n}/{n}.py::größe" for n in names)}
        assert whole_graph(found) == fresh_graph(root, tmp_path / "fresh")


def test_indexing_leaves_git_status_clean(project):
    found = project(SHOP)
    commit(found.root)
    found.index(quick=True)
    assert git(found.root, "status", "--porcelain") == b""


@pytest.mark.parametrize(
    ("suffix", "barrel", "line", "user"),
    [
        (".py", "all.py", "from m{} import *", "from all import *\ndef use(): f3(); late()"),
        (
            ".ts",
            "all.ts",
            'export * from "./m{}"',
            'import {f3, late} from "./all"\nfunction use() { f3(); late() }',
        ),
    ],
)
def test_a_name_is_followed_among_many_wildcards(project, suffix, barrel, line, user):
    declare = {".py": "def {}(): ...", ".ts": "export function {}() {{}}"}[suffix].format
    files = {f"m{number}{suffix}": declare(f"f{number}") for number in range(12)}
    files |= {barrel: "\n".join(map(line.format, range(12))), f"use{suffix}": user}
    found = project(files)

    def callees():
        return {edge.target.id for edge in found.edges() if edge.kind == "calls"}

    assert callees() == {f"m3{suffix}::f3"}
    write(found.root, {f"m5{suffix}": declare("late"), f"m3{suffix}": declare("other")})
    assert callees() == {f"m5{suffix}::late"}
    write(found.root, {f"m5{suffix}": line.format("ore"), f"more{suffix}": declare("f3")})
    assert callees() == {f"more{suffix}::f3"}


def test_a_package_is_found_when_it_comes_to_one_of_many_projects(project):
    files = {f"p{number}/pyproject.toml": "[project]\nname = 'p'" for number in range(12)}
    files |= {f"p{number}/src/acme/m{number}/__init__.py": "" for number in range(12)}
    found = project(files | {"p0/src/acme/m0/use.py": "from acme.late import f\nf()"})
    assert not [edge for edge in found.edges() if edge.kind == "calls"]
    write(found.root, {"p7/src/acme/late/__init__.py": "def f(): ..."})
    assert callers(found, "f")


def test_a_new_type_in_a_namespace_relinks_no_file_that_only_uses_the_namespace(repository):
    root = repository(
        {
            "Door.cs": "namespace House.Parts;\npublic class Door { public void Open() {} }\n",
            "Hall.cs": "class Hall { void Go() { new House.Parts.Door().Open(); } }\n",
        }
    )
    steps = []
    with Project(root, on_progress=steps.append) as opened:
        assert len(opened.get_symbol("Door.Open").matches[0].callers) == 1
        with (root / "Door.cs").open("a", encoding="utf-8") as file:
            file.write("public class Bell {}\n")
        steps.clear()
        opened.index(quick=True)
    assert {step.total for step in steps if step.stage == "Linking"} == {1}


def test_an_edit_behind_a_barrel_of_many_modules_reaches_all_its_users(project):
    files = {f"m{n}.ts": f"export function f{n}() {{}}\n" for n in range(300)}
    files["index.ts"] = "".join(f'export * from "./m{n}";\n' for n in range(300))
    for user in "ab":
        files[f"{user}.ts"] = (
            f'import {{ late }} from "./index";\nfunction {user}() {{ late(); }}\n'
        )
    found = project(files)
    found.index(quick=True)
    write(found.root, {"m7.ts": "export function late() {}\n"})
    assert callers(found, "late") == {"a.ts::a", "b.ts::b"}
    write(
        found.root,
        {
            "m7.ts": "",
            "m8.ts": "export * from './deep';",
            "deep.ts": "export const late = () => 1;",
        },
    )
    assert callers(found, "late") == {"a.ts::a", "b.ts::b"}


@pytest.mark.parametrize("is_swept", [False, True])
def test_the_copy_that_awaits_an_edit_serves_it_and_is_not_left_behind(project, is_swept):
    def graphs():
        return set(found.db.glob("*.kuzu"))

    found = project({"a.py": "def target(): ...\n"})
    found.index(quick=True)
    for name in ("first", "second"):
        write(found.root, {"a.py": f"def target(): ...\ndef {name}(): target()\n"})
        assert callers(found, "target") == {f"a.py::{name}"}
        published = graphs()
        found._indexer.warm_up()
        (spare,) = graphs() - published
        if is_swept:
            spare.unlink()
    found.close()
    assert graphs() == published


def test_a_sender_follows_an_edit_that_shows_only_in_the_channel_s_signature(project, tmp_path):
    channel = "package a\ntype Job int\nvar jobs {}\n"
    users = "package a\nfunc put() { jobs <- 1 }\nfunc take() { <-jobs }\n"
    found = project({"go.mod": "module a\n", "users.go": users})
    for number, spelling in enumerate(["chan Job", "chan(Job)", "chan Job"]):
        write(found.root, {"jobs.go": channel.format(spelling)})
        with Project(found.root, tmp_path / str(number)) as fresh:
            assert found.edges() == fresh.edges()
    assert [edge.kind for edge in found.edges()].count("sends") == 1
