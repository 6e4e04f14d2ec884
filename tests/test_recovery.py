"""Damage, forgery, kills, a full disk and faulty plugins end in a right answer or a clear error."""

import os
import random
import shutil
import subprocess
import sys
import time

import psutil
import pytest

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.project import Project
from editing import whole_graph
from samples import SHOP
from servers import eventually
from support import callers, commit, git, write

posix = pytest.mark.skipif(os.name == "nt", reason="needs links and resource limits")

# A plugin that notes each file that it parses, and does what the file says.
PLUGIN = """
import os, time
import tree_sitter_python as grammar
from contextshrinker.core import Declaration, FileFacts, Kind, Language, hookimpl

@hookimpl
def register_languages():
    return [Language(name="toy", extensions=(".toy",), grammar=lambda _: grammar.language)]

def obey(order):
    print("noise")
    if order == "crash":
        os._exit(11)
    if order == "fail":
        raise ValueError("on purpose")
    if order == "hang":
        time.sleep(600)

@hookimpl
def extract_nodes(source):
    with open(os.path.join(os.path.dirname(__file__), "parsed.log"), "a") as log:
        print(source.path, file=log)
    word = source.source.decode().strip()
    obey(word)
    declaration = Declaration(word, word, "", Kind.FUNCTION, 1, 1, 1)
    return FileFacts(source.path, "toy", source.path, [declaration])

@hookimpl
def resolve_edges(file, resolver):
    obey(file.declarations[0].name.removeprefix("link_"))
"""


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Installs the plugin for child processes. Gives the files parsed since it last did."""
    metadata = {
        "toy-1.dist-info/METADATA": "Name: toy\nVersion: 1\n",
        "toy-1.dist-info/entry_points.txt": "[contextshrinker]\ntoy=toy_plugin\nbroken=absent\n",
    }
    site = write(tmp_path / "site", metadata | {"toy_plugin.py": PLUGIN, "parsed.log": ""})
    monkeypatch.setenv("PYTHONPATH", str(site))

    def parsed():
        paths = (site / "parsed.log").read_text().split()
        write(site, {"parsed.log": ""})
        return sorted(paths)

    parsed.site = site
    return parsed


@pytest.mark.slow
def test_a_faulty_plugin_costs_only_the_file_that_it_fails_on(toy, repository, cli):
    words = ["fine", "crash", "fail", "link_crash", "link_fail"]
    root = repository(SHOP | {f"{word}.toy": word for word in words})
    done = cli(root, "index", "--quick")
    assert done.returncode == 0
    assert "noise" not in done.stdout
    assert "The plugin broken cannot be loaded" in done.stderr
    assert "Skipped (2):\n crash.toy: the worker process crashed" in done.stderr
    assert " fail.toy: the plugin failed with ValueError: on purpose" in done.stderr
    assert "Not linked (2):\n link_crash.toy" in done.stderr
    symbols = cli(root, "export", "symbols").stdout
    assert all(f'"{name}"' in symbols for name in ("fine", "link_crash", "link_fail", "checkout"))
    assert "on purpose" in cli(root, "status", "fail.toy").stdout


@pytest.mark.slow
def test_a_file_that_hangs_its_parser_is_skipped(toy, repository):
    root = repository({"hang.toy": "hang", "fine.toy": "fine"})
    script = """
import sys
from contextshrinker.core.index.workers import _Worker
from contextshrinker.core.project import Project
send = _Worker.send
# Only that file's time runs faster, so that a slow machine costs no other its place.
_Worker.send = lambda self, job, batch, seconds: send(
    self, job, batch, seconds / 30 if "hang.toy" in batch else seconds
)
status = Project(sys.argv[1]).index(quick=True)
print(status.languages, status.skipped)
"""
    write(root.parent, {"script_with_no_main_guard.py": script})
    command = [sys.executable, root.parent / "script_with_no_main_guard.py", root]
    output = subprocess.check_output(command, text=True, timeout=120)
    assert output.startswith("{'toy': 1} {'hang.toy': 'the worker process took more than 2 s")


@pytest.mark.slow
def test_facts_are_reused_by_content_until_the_plugin_changes(toy, repository, cli, tmp_path):
    root = repository({"a.toy": "first", "b.toy": "second"})
    commit(root)

    def parsed(workspace):
        assert cli(workspace, "index", "--quick").returncode == 0
        return toy()

    assert parsed(root) == ["a.toy", "b.toy"]
    git(root, "checkout", "-b", "other")
    commit(write(root, {"a.toy": "changed"}))
    assert parsed(root) == ["a.toy"]
    git(root, "checkout", "main")
    assert parsed(root) == []
    git(root, "worktree", "add", tmp_path / "sibling", "other")
    assert parsed(tmp_path / "sibling") == []
    write(toy.site, {"toy_plugin.py": PLUGIN + "\n"})
    assert parsed(root) == ["a.toy", "b.toy"]


def damage(path, how, generator):
    data = bytearray(path.read_bytes())
    if how == "deleted":
        return path.unlink()
    if how == "truncated":
        del data[generator.randrange(len(data)) :]
    else:
        for _ in range(len(data) // 500 + 1):
            data[generator.randrange(len(data))] ^= 0xFF
    return path.write_bytes(data)


@pytest.mark.parametrize(
    "how",
    ["scrambled", *(pytest.param(how, marks=pytest.mark.slow) for how in ("truncated", "deleted"))],
)
def test_a_damaged_index_is_rebuilt(project, how):
    running = project(SHOP)
    expected = running.get_symbol("Store.save"), whole_graph(running)
    for suffix in ("manifest", "kuzu", "cache"):
        # On Windows, an old file stays for as long as it is open.
        path = max(running.db.glob(f"*.{suffix}"), key=lambda file: file.stat().st_mtime_ns)
        damage(path, how, random.Random(1))
        assert running.get_symbol("Store.save") == expected[0]
        with Project(running.root) as restarted:
            assert (restarted.get_symbol("Store.save"), whole_graph(restarted)) == expected


@pytest.mark.parametrize("how", ["scrambled", "truncated"])
def test_a_damaged_cache_of_stubs_is_replaced(project, how, monkeypatch, tmp_path):
    monkeypatch.setenv("CONTEXTSHRINKER_HOME", str(tmp_path))
    source = (
        "class Door:\n    def open(self): ...\ndef visit(doors: list[Door]): doors.pop().open()"
    )
    assert project({"a.py": source}).get_symbol("open").matches
    kept = {path: path.read_bytes() for path in (tmp_path / "cache/stubs").iterdir()}
    assert kept
    for path in kept:
        damage(path, how, random.Random(0))
    assert callers(project({"a.py": source}), "Door.open") == {"a.py::visit"}
    assert {path: path.read_bytes() for path in kept} == kept


def test_an_index_that_a_repository_ships_is_not_trusted(project, monkeypatch, tmp_path):
    stages = []
    with monkeypatch.context() as patch:
        patch.setenv("CONTEXTSHRINKER_HOME", str(tmp_path))
        theirs = project(SHOP)
        theirs.index(quick=True)
    shipped = {path.suffix: path.read_bytes() for path in theirs.db.glob("index-*")}
    with Project(theirs.root, on_progress=lambda now: stages.append(now.stage)) as ours:
        assert ours.index_status().state == "absent"
        ours.index(quick=True)
        for path in ours.db.glob("index-*"):  # even under the names that this user's files have
            path.write_bytes(shipped[path.suffix])
        stages.clear()
        assert callers(ours, "check") == {"shop/store.py::Store.save"}
    assert "Reading" in stages


@posix
def test_nothing_is_written_through_a_link(project, tmp_path):
    found = project(SHOP)
    found.index(quick=True)
    victim = write(tmp_path, {"victim": "precious"}) / "victim"
    for path in list(found.db.iterdir()):
        path.unlink()
        path.symlink_to(victim)
    write(found.root, {"new.py": "def new(): ...\n"})
    assert callers(found, "new") == set()
    shutil.rmtree(found.db)
    found.db.symlink_to(tmp_path)
    with pytest.raises(ContextShrinkerError, match="symbolic link"):
        found.index(quick=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("victim", "precious")
    ]


def test_reindex_deletes_only_what_we_wrote(repository):
    root = repository(SHOP | {"notes/index-0123456789abcdef.txt": "mine", "notes/db/a": "mine"})
    with Project(root, root / "notes", reindex=True) as found:
        assert callers(found, "check") == {"shop/store.py::Store.save"}
    assert (root / "notes/index-0123456789abcdef.txt").exists()
    assert (root / "notes/db/a").exists()
    assert not (root / ".contextshrinker").exists()


@posix
@pytest.mark.slow
@pytest.mark.parametrize("room", [10_000, 1_000_000])
def test_a_disk_that_refuses_more_gives_a_clear_error(repository, cli, room):
    import resource

    root = repository(SHOP)
    failed = cli(
        root,
        "symbol",
        "check",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        # Python would cache bytecode that the limit has cut short, and fail on it ever after.
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "Cannot write the index" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert "Store.save :13" in cli(root, "symbol", "check").stdout


@pytest.mark.slow
def test_a_kill_leaves_no_child_and_the_next_run_recovers(repository, cli):
    root, generator = repository(SHOP), random.Random(1)
    for turn in range(6):
        write(root, {"new.py": f"from shop.store import check\ndef f{turn}(): check(1)\n"})
        options = ["--reindex"] if turn % 2 else []
        command = [sys.executable, "-m", "contextshrinker", "--workspace", root, "index", "--quick"]
        with subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL) as process:
            parent = psutil.Process(process.pid)
            while not (children := parent.children()) and process.poll() is None:
                time.sleep(0.01)
            time.sleep(generator.random() / 2)
            process.kill()
        eventually(lambda children=children: not any(map(is_alive, children)))
        assert f"f{turn} new.py:2" in cli(root, "call-chain", "check").stdout
    # A run that is killed just after it publishes leaves its sweeping to the next writer.
    assert cli(write(root, {"new.py": None}), "index", "--quick").returncode == 0
    assert len(list((root / ".contextshrinker/db").glob("index-*"))) == 3


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
