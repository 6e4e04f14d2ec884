"""Plugins are found by entry point, need little, and cannot take each other down."""

import json
import os

import pytest

from support import write

TAGS_ONLY = '''
import tree_sitter_go
from contextshrinker.core import Language, hookimpl

TAGS = """
(function_declaration name: (identifier) @name) @definition.function
(call_expression function: (identifier) @name) @reference.call
(call_expression function: (selector_expression field: (_) @name)) @reference.call
"""

@hookimpl
def register_languages():
    grammar = lambda _: tree_sitter_go.language
    return [Language(name="toy", extensions=(".toy",), grammar=grammar, tags=TAGS)]
'''
FILES = {
    "a.py": "def leaf(): ...\ndef root(): leaf()\n",
    "b.toy": "package b\n// Opens it.\nfunc open() {}\n"
    "func use() { open() }\nfunc far() { x.open() }\n",
}


@pytest.fixture
def with_plugin(tmp_path, repository, cli):
    """Runs commands with one more plugin installed."""

    def install(source, files=FILES):
        write(
            tmp_path,
            {
                "toy.py": source,
                "toy-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: toy\nVersion: 1.0\n",
                "toy-1.0.dist-info/entry_points.txt": "[contextshrinker]\ntoy = toy\n",
            },
        )
        root, environment = repository(files), os.environ | {"PYTHONPATH": str(tmp_path)}
        return lambda *arguments: cli(root, *arguments, env=environment)

    return install


def calls(run):
    edges = [json.loads(line) for line in run("export", "edges").stdout.splitlines()]
    return {(e["from"]["name"], e["to"]["name"]) for e in edges if e["kind"] == "calls"}


def test_a_grammar_and_a_tags_query_are_enough(with_plugin):
    run = with_plugin(TAGS_ONLY)
    assert calls(run) == {("root", "leaf"), ("use", "open")}
    assert "3 open()" in run("structure", "b.toy").stdout
    assert "Possible callers, by name only (1):\n b.toy: far" in run("call-chain", "open").stdout


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("raise RuntimeError('out of order')", "out of order"),
        (TAGS_ONLY + "api_version = 99", "needs version 99 of the plugin API"),
        ("import sys; sys.exit('out of order')", "out of order"),
        (TAGS_ONLY + "@hookimpl\ndef extract_node(source): ...", "extract_node"),
        (TAGS_ONLY.replace('name="toy"', 'name="python"'), "a language named python"),
    ],
)
def test_a_plugin_that_cannot_load_is_reported(with_plugin, source, cause):
    run = with_plugin(source)
    assert calls(run) == {("root", "leaf")}
    assert cause in run("plugins").stdout
    assert cause in run("status").stdout


def test_a_contested_extension_costs_neither_plugin_its_other_files(with_plugin):
    contested = TAGS_ONLY.replace('(".toy",)', '(".toy", ".pyi")')
    run = with_plugin(contested)
    assert calls(run) == {("root", "leaf"), ("use", "open")}
    assert "python already reads .pyi" in run("plugins").stdout

    preferred = contested.replace("tags=TAGS", "tags=TAGS, priority=1")
    run = with_plugin(preferred, {"a.py": FILES["a.py"], "b.pyi": FILES["b.toy"]})
    assert calls(run) == {("root", "leaf"), ("use", "open")}


@pytest.mark.parametrize("name", ["Toyfile", "sub/Toyfile", "page.toy.py", "LOUD.TOY"])
def test_a_plugin_claims_whole_names_and_long_extensions(with_plugin, name):
    source = TAGS_ONLY.replace('(".toy",)', '(".toy", "Toyfile", ".toy.py")')
    files = {"a.py": FILES["a.py"], name: FILES["b.toy"]}
    files["NoToyfile"] = "package c\nfunc x() { x() }\n"
    assert calls(with_plugin(source, files)) == {("root", "leaf"), ("use", "open")}


@pytest.mark.parametrize("hook", ["extract_nodes(source)", "resolve_edges(file)"])
def test_a_failing_hook_costs_only_its_files(with_plugin, hook):
    run = with_plugin(f"{TAGS_ONLY}@hookimpl\ndef {hook}: raise KeyError('out of order')")
    assert calls(run) == {("root", "leaf")}
    status = run("status").stdout
    assert "b.toy" in status
    assert "out of order" in status


def test_impossible_lines_from_a_plugin_cost_no_other_file(with_plugin):
    run = with_plugin(
        f"""{TAGS_ONLY}
from contextshrinker.core import Declaration, FileFacts, Kind
@hookimpl
def extract_nodes(source):
    declared = [Declaration("use", "use", "", Kind.FUNCTION, -4, -4, 2)]
    return FileFacts(source.path, "toy", source.path, declared)
"""
    )
    assert calls(run) == {("root", "leaf")}
    assert "b.toy" in run("search-code", "opens").stdout


FRAMEWORK = """
from contextshrinker.core import Framework, hookimpl, on_call

class Timers(Framework):
    name, languages = "timers", ("python",)

    @on_call("timers.later")
    def later(self, call):
        yield call.link(call.argument(0))

@hookimpl
def register_frameworks():
    return [Timers()]
"""
TIMED = {"a.py": FILES["a.py"] + "import timers\ndef plan(): timers.later(root)\n"}


def test_a_plugin_with_only_a_framework_adds_edges_and_is_listed(with_plugin):
    run = with_plugin(FRAMEWORK, TIMED)
    assert calls(run) == {("root", "leaf"), ("plan", "root")}
    assert '"evidence":"timers"' in run("export", "edges").stdout
    assert "toy 1.0, frameworks: timers" in run("plugins").stdout


@pytest.mark.parametrize("line", ["yield call.link(call.argument(0))", "return [Timers()]"])
def test_a_failing_framework_costs_only_its_own_edges(with_plugin, line):
    run = with_plugin(FRAMEWORK.replace(line, "raise KeyError('out of order')"), TIMED)
    assert calls(run) == {("root", "leaf")}
    assert "out of order" in run("status").stdout


def test_a_plugin_with_only_the_hook_for_edges_is_called(with_plugin):
    run = with_plugin(
        "from contextshrinker.core import hookimpl\n@hookimpl\ndef resolve_edges(code):\n"
        "    return [call.link(call.argument(0)) for call in code.calls('timers.later')]",
        TIMED,
    )
    assert calls(run) == {("root", "leaf"), ("plan", "root")}


def test_a_plugin_that_is_installed_or_upgraded_later_is_found(with_plugin, tmp_path):
    """What was found is kept between commands."""
    run, metadata = with_plugin(TAGS_ONLY), tmp_path / "toy-1.0.dist-info"
    aside = metadata.rename(tmp_path / "aside")
    for _ in range(2):
        assert "toy" not in run("plugins").stdout
    (aside / "METADATA").write_text("Metadata-Version: 2.1\nName: toy\nVersion: 2.5\n")
    aside.rename(tmp_path / "toy-2.5.dist-info")
    assert "toy 2.5" in run("plugins").stdout
