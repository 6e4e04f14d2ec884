"""A way between two functions is found however much else either end reaches."""

import gc

import pytest

WIDE = "".join(f"def side{n}(): ...\n" for n in range(80))
WIDE += "".join(f"def user{n}(): end()\n" for n in range(80))
WIDE += "def start():\n" + "".join(f"    side{n}()\n" for n in range(80))
WAYS = {
    "calls": "    one()\ndef one(): two()\ndef two(): end()\n",
    "dispatch": "    one(Base())\ndef one(base: 'Base'): base.run()\n"
    "class Base:\n    def run(self): ...\nclass Heir(Base):\n    def run(self): end()\n",
    "passing": "    one()\ndef one(): print(two)\ndef two(): end()\n",
    "declaring": "    one()\ndef one():\n    def hook(): end()\n",
    "possible": "    one(None)\ndef one(given): given.send_late_invoice()\n"
    "class Desk:\n    def send_late_invoice(self): end()\n",
}


@pytest.mark.parametrize("way", WAYS)
def test_each_kind_of_step_is_taken_among_many_others(project, way):
    opened = project({"a.py": WIDE + WAYS[way] + "def end(): ...\n"})
    for ends in (("start", "end"), ("end", "start")):
        [path] = opened.get_call_paths(*ends).paths
        assert [step.symbol.name for step in (*path[:2], path[-1])] == ["start", "one", "end"]


def test_without_a_way_each_end_shows_where_it_runs_out(project):
    found = project({"a.py": WIDE + "def end(): ...\n"}).get_call_paths("start", "end")
    assert not found.paths
    assert found.from_start[0][-1].symbol.name == "side0"
    assert found.to_end[0][0].symbol.name == "user0"


def test_a_question_leaves_the_garbage_collector_as_it_was(project):
    before = gc.get_threshold()
    project({"a.py": "def a(): ...\n"}).get_call_paths("a", "a")
    assert gc.get_threshold() == before


def test_a_test_is_not_called_by_the_name_that_is_its_title(project):
    files = {
        "a.ts": "export function start() {}\n",
        "a.test.ts": 'import { start } from "./a";\ntest("sendLateInvoice", () => { start(); });\n',
        "b.test.ts": "function end(desk) { desk.sendLateInvoice(); sendLateInvoice(); }\n",
    }
    assert not project(files).get_call_paths("end", "start").paths
