"""What the engine offers to languages that are not shipped, shown with those of `toys.py`."""

import json
import os
from pathlib import Path

import pytest

from support import write


@pytest.fixture
def edges(tmp_path, repository, cli):
    """Writes some files into one workspace, and gives its edges by kind."""
    metadata = "Metadata-Version: 2.1\nName: toys\nVersion: 1.0\n"
    write(tmp_path, {"toys-1.0.dist-info/METADATA": metadata})
    write(tmp_path, {"toys-1.0.dist-info/entry_points.txt": "[contextshrinker]\ntoys = toys\n"})
    path = os.pathsep.join([str(tmp_path), str(Path(__file__).parent)])
    root = repository({})

    def after(files):
        done = cli(write(root, files), "export", "edges", env=os.environ | {"PYTHONPATH": path})
        found = map(json.loads, done.stdout.splitlines())
        return {f"{edge['from']['name']} {edge['kind']} {edge['to']['name']}" for edge in found}

    return after


def test_a_type_keeps_the_member_rules_of_its_own_language(edges):
    assert edges(
        {
            "horn.loud": "class Horn:\n def BLOW(self): ...\ndef shout(a: Flute): a.PLAY()\n",
            "flute.toy": "class Flute:\n def play(self): ...\ndef toot(a: Horn): a.blow()\n",
            "other.py": "def elsewhere(): toot()\n",
        }
    ) == {"toot calls Horn.BLOW"}


def test_a_field_and_a_method_may_share_a_name(edges):
    found = edges(
        {
            "a.toy": "class A:\n def a(self): ...\nclass B:\n def b(self): ...\n"
            "class Box:\n size: A\n def size(self) -> B: ...\n"
            "def use(box: Box):\n box.size.a()\n box.size().b()\n"
        }
    )
    assert {"use calls A.a", "use calls B.b"} <= found


def test_named_arguments_choose_an_overload_and_bind_type_variables(edges):
    found = edges(
        {
            "a.toy": "class A:\n def go(self): ...\nclass B:\n def go(self): ...\n"
            "def make(width: A) -> A: ...\ndef make(height: A) -> B: ...\n"
            "def pick(first: A, second: T) -> T: ...\n"
            "def by_name(a: A): make(height=a).go()\n"
            "def by_type(a: A, b: B): pick(second=b, first=a).go()\n"
        }
    )
    assert {edge for edge in found if edge.endswith(".go")} == {
        "by_name calls B.go",
        "by_type calls B.go",
    }


DOORS = {
    "door.toy": "class Door:\n def open(self): ...\nclass Gate(Door): ...\n",
    "lock.toy": "class Lockable:\n def lock(self): ...\n def test(self): ...\n",
    "use.toy": "def use(gate: Gate):\n gate.lock()\n gate.test()\n",
}
LOCKS = "@extension\nclass Locks(Door, Lockable):\n def lock(self): self.open()\n"


def test_members_and_parents_from_another_file_come_and_go_with_it(edges):
    before = edges(DOORS)
    assert before == {"Gate extends Door"}
    assert edges({"more.toy": LOCKS}) - before == {
        "Door extends Lockable",
        "Locks.lock calls Door.open",
        "Locks.lock overrides Lockable.lock",
        "use calls Locks.lock",
        "use calls Lockable.test",
    }
    assert "use calls Lockable.lock" in edges({"more.toy": LOCKS.replace("lock(", "bolt(")})
    assert edges({"more.toy": None}) == before


def test_a_scoped_extension_serves_only_the_files_that_see_it(edges):
    use = "def {}(gate: Gate): gate.twice().open()\n"
    found = edges(
        {
            "door.toy": DOORS["door.toy"],
            "a/any.toy": "@scoped\nclass Any(T):\n def twice(self) -> T: ...\n",
            "a/near.toy": use.format("near"),
            "b/far.toy": use.format("far"),
        }
    )
    assert found == {"Gate extends Door", "near calls Any.twice", "near calls Door.open"}


def test_a_call_through_super_beside_a_plain_one_still_dispatches(project):
    found = project(
        {
            "a.py": "class Top:\n def step(self): ...\n"
            "class Middle(Top):\n def both(self):\n  super().step()\n  self.step()\n"
            " def one_line(self): super().step(); self.step()\n"
            " def only(self): super().step()\n"
            "class Bottom(Middle):\n def step(self): ...\n"
        }
    )
    affected = {each.symbol.name for each in found.get_impact(["Bottom.step"]).affected}
    assert {"Middle.both", "Middle.one_line"} <= affected
    assert "Middle.only" not in affected
    lines = {(e.evidence, e.lines) for e in found.edges() if e.source.name == "Middle.both"}
    assert lines == {("super", (5,)), ("static", (6,))}


def test_a_call_of_an_inherited_method_names_its_receiver(project):
    found = project(
        {
            "a.py": "class Top:\n def step(self): ...\n"
            "class Left(Top):\n def own(self): self.step()\nclass Right(Top): ...\n"
            "def plain(top: Top): top.step()\ndef left(one: Left): one.step()\n"
            "def both(one: Left, other: Right): one.step(); other.step()\n"
        }
    )
    rows = found.query_graph("MATCH (a)-[r:CALLS]->() RETURN a.name, r.receiver").rows
    assert dict(rows) == {"own": "a.py::Left", "left": "a.py::Left", "plain": None, "both": None}
