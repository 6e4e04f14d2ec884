"""Which tests reach code that only a framework joins to them."""

import pytest

PYTHON = {
    "pond.py": "def fill(): ...\n",
    "tests/base.py": (
        "import unittest, pond\nclass Base(unittest.TestCase):\n    def setUp(self): pond.fill()\n"
    ),
    "tests/test_frogs.py": (
        "from tests.base import Base\nclass Frogs(Base):\n    def test_jump(self): ...\n"
    ),
    "tests/test_dry.py": "def test_dry(): ...\n",
}
CHAINED = PYTHON | {
    "tests/test_newts.py": (
        "from tests.base import Base\nclass Newts(Base):\n"
        "    def setUp(self): super().setUp()\n    def test_swim(self): ...\n"
    ),
}
PHP = {
    "pond.php": "<?php function fill() {}",
    "tests/Base.php": "<?php class Base { function setUp() { fill(); } }",
    "tests/FrogsTest.php": "<?php class FrogsTest extends Base { function testJump() {} }",
    "tests/DryTest.php": "<?php class DryTest { function testDry() {} }",
}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (PYTHON, {"tests/test_frogs.py"}),
        (CHAINED, {"tests/test_frogs.py", "tests/test_newts.py"}),
        (PHP, {"tests/FrogsTest.php"}),
    ],
)
def test_an_inherited_set_up_leads_to_the_tests_of_each_subclass(project, files, expected):
    tests = project(files).get_impact(["fill"]).tests
    assert {test.symbol.file for test in tests} - {"tests/base.py", "tests/Base.php"} == expected


def test_a_link_to_a_page_does_not_run_its_view(project):
    files = {
        "urls.py": (
            "from django.urls import path, reverse\n"
            "def help_page(request): ...\ndef home(request): return reverse('help')\n"
            "urlpatterns = [path('help/', help_page, name='help'), path('home/', home)]\n"
        ),
        "tests/test_pages.py": (
            "def test_home(client): client.get('/home/')\n"
            "def test_help(client): client.get('/help/')\n"
        ),
    }
    tests = project(files).get_impact(["help_page"]).tests
    assert [test.symbol.name for test in tests] == ["test_help"]


GATES = """
from fastapi import Depends, FastAPI
from django import forms

def ticket(): ...
def inspect(): ticket()

@FastAPI().get("/enter")
def enter(shown=Depends(ticket)): ...

class Entry(forms.Form):
    def clean_age(self): ...
def admit(): Entry()
"""


def test_what_a_framework_runs_is_a_reference_that_chains_follow(project):
    gates = project({"gates.py": GATES})
    edges = {(e.source.name, e.target.name): (e.kind, e.evidence) for e in gates.edges()}
    assert edges["enter", "ticket"] == ("references", "fastapi")
    assert edges["Entry", "Entry.clean_age"] == ("references", "django")

    [tree] = gates.get_call_chain("ticket").trees
    assert {node.symbol.name for node in tree.children} == {"inspect", "enter"}
    [form] = gates.get_call_chain("clean_age").trees[0].children
    assert [node.symbol.name for node in form.children] == ["admit"]


def test_a_wrapped_component_is_called_by_the_frameworks_word(project):
    page = (
        "import { memo } from 'react'\nfunction Plain() {}\nconst Quick = memo(Plain)\n"
        "const Same = Quick\nexport function Page() { return <Quick /> }\n"
    )
    calls = {
        e.target.name: e.evidence for e in project({"a.tsx": page}).edges() if e.kind == "calls"
    }
    assert calls == {"Quick": "static", "Plain": "react"}
