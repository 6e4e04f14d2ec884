"""Small programs with their right graphs. The expected values are model-labelled."""

from pathlib import Path

import pytest

from contextshrinker.core import ContextShrinkerError
from contextshrinker.testing import describe_facts, failures

CASES = sorted(Path(__file__).with_name("cases").glob("*.toml"))


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_case(case):
    assert failures(case) == []


def test_the_runner_reports_what_is_wrong(tmp_path):
    case = tmp_path / "case.toml"
    case.write_text(
        'calls = [["a.py::f", "a.py::g"]]\nnot_calls = [["a.py::g", "a.py::f"]]\n'
        'symbols = ["a.py::h"]\n[files]\n"a.py" = "def f(): ...\\ndef g(): f()"\n'
    )
    assert failures(case) == [
        "missing symbol a.py::h",
        "missing calls: a.py::f -> a.py::g",
        "false calls: a.py::g -> a.py::f",
    ]


def test_the_runner_refuses_a_misspelt_key(tmp_path):
    (tmp_path / "case.toml").write_text("cals = []")
    with pytest.raises(ContextShrinkerError, match="cals"):
        failures(tmp_path / "case.toml")


def test_the_runner_refuses_a_misspelt_name_in_a_denial(tmp_path):
    case = tmp_path / "case.toml"
    case.write_text(
        'not_calls = [["a.py::gg", "a.py::f"]]\nnot_dead = ["a.py::_typo"]\n'
        '[files]\n"a.py" = "def f(): ...\\ndef g(): f()"\n'
    )
    assert failures(case) == [
        "unknown name in not_dead: a.py::_typo",
        "unknown name in not_calls: a.py::gg",
    ]


def test_the_runner_checks_possible_callers(tmp_path):
    case = tmp_path / "case.toml"
    pairs = '[["a.py::guess", "a.py::A.m"], ["a.py::know", "a.py::A.m"]]'
    case.write_text(
        f"possible = {pairs}\nnot_possible = {pairs}\n[files]\n"
        '"a.py" = "class A:\\n def m(self): ...\\ndef guess(x): x.m()\\ndef know(x: A): x.m()"'
    )
    assert failures(case) == [
        "missing possible: a.py::know -> a.py::A.m",
        "false possible: a.py::guess -> a.py::A.m",
    ]


def test_the_facts_of_a_file_can_be_printed():
    printed = describe_facts("a.py", "def f():\n    door.open()\n").splitlines()
    assert "1: function f" in printed
    assert "2: call in f: member('open', name('door'))" in printed
