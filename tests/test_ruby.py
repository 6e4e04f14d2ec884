"""What Ruby and the outlined languages need beyond edges."""

import subprocess
import sys

from contextshrinker import questions

DOOR = "class Door\n  def open?; end\nend\n"


def test_a_method_is_found_as_rubyists_spell_it(project):
    assert "def open?" in questions.get_symbol(project({"door.rb": DOOR}), "Door#open?").render()


def test_a_receiver_named_after_the_class_makes_a_likely_caller(project):
    found = project({"door.rb": DOOR, "hall.rb": "def enter(door) = door&.open?\n"})
    text = questions.get_symbol(found, "Door.open?").render()
    assert "enter" in text
    assert "unlikely" not in text


def test_no_grammar_loads_before_its_language_is_read():
    script = (
        "import sys; from contextshrinker.core.registry import installed; installed();"
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert {"contextshrinker_ruby", "contextshrinker_more"} <= loaded
    assert not loaded & {"tree_sitter_ruby", "tree_sitter_swift", "contextshrinker_ruby.lowering"}


def test_a_block_that_is_handed_on_without_parentheses_keeps_its_module(project):
    code = "module Forms\n  def field(&)\n    tag :p, &\n  end\n\n  def tag(name); end\nend\n"
    calls = [e for e in project({"forms.rb": code}).edges() if e.kind == "calls"]
    assert [(e.source.name, e.target.name) for e in calls] == [("Forms.field", "Forms.tag")]


def test_a_parameter_may_hold_its_default(project):
    found = project({"door.rb": DOOR, "hall.rb": "def enter(way = Door.new) = way.open?\n"})
    assert "Door.open?" in [edge.target.name for edge in found.edges() if edge.kind == "calls"]


def test_new_names_the_constructor(project):
    files = {
        "month.rb": "module Stats\n  class Month\n    def initialize(year); end\n  end\nend\n",
        "job.rb": "def run\n  Stats::Month.new(1)\n  Time.new(2)\nend\n",
    }
    uses = project(files).get_uses("Stats::Month.new")
    assert [(each.file, each.line) for each in uses.sites] == [("job.rb", 2), ("month.rb", 3)]
    assert not uses.possible
