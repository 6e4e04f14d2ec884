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
