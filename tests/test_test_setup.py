"""What only a set-up method calls is reached by the tests that the method runs for."""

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
