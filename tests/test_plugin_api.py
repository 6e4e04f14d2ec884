"""The manual lists the members of the plugin API, and the shipped plugins use no others."""

import ast
import inspect
import re
from pathlib import Path

import pytest

from contextshrinker import core
from manual import page

PLUGINS = sorted(Path(__file__).parents[1].glob("plugins/*/src/*"))
NAMES = "Language Lowering Scope Flow Resolver Frame Call Framework Term Site Code"
CLASSES = {name: getattr(core, name) for name in NAMES.split()} | {"Unit": core.values.Unit}


def members(kind):
    """What a class of ours defines or assigns to `self`, with what it inherits."""
    found = set()
    for own in kind.__mro__[:-1]:
        definition = ast.parse(inspect.getsource(own)).body[0]
        found |= defined_in(definition)
    return {name for name in found if not name.startswith("__")}


def defined_in(definition):
    found = set()
    for statement in definition.body:
        if isinstance(statement, ast.FunctionDef):
            found.add(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            stored = [n for n in ast.walk(statement) if isinstance(n, ast.Name)]
            found |= {name.id for name in stored if isinstance(name.ctx, ast.Store)}
    for node in ast.walk(definition):
        is_stored = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if is_stored and ast.unparse(node.value) == "self":
            found.add(node.attr)
    return found


def listed(name):
    """The members in the first column of the tables under a class's heading."""
    section = page("plugin-api.md").split(f"\n## {name}\n")[1].split("\n## ")[0]
    cells = [line.split("|")[1] for line in section.splitlines() if line.startswith("| `")]
    return {member for cell in cells for member in re.findall(r"`(\w+)", cell)}


def unlisted_uses(sources):
    """Python does not tell a receiver's class, so a member is known by its name.

    That is exact for `self` in a subclass, and for a `Unit`, which is always called so. Elsewhere
    a name counts if only the API defines it, and no class of the API lists it.
    """
    hidden = {name: members(kind) - listed(name) for name, kind in CLASSES.items()}
    hidden["Site"] -= listed("Term")
    trees = [ast.parse(source) for source in sources]
    classes = [n for tree in trees for n in ast.walk(tree) if isinstance(n, ast.ClassDef)]
    bases = {own.name: [ast.unparse(base) for base in own.bases] for own in classes}

    def inherited(name):
        return hidden.get(name, set()).union(*map(inherited, bases.get(name, ())))

    found = set()
    for own in classes:
        used = defined_in(own) | attributes(own, lambda receiver: receiver in ("self", "super()"))
        found |= used & inherited(own.name)
    known = set().union(*map(defined_in, classes), *map(listed, CLASSES))
    for tree in trees:
        found |= attributes(tree, lambda _: True) & set().union(*hidden.values()) - known
        found |= attributes(tree, lambda receiver: receiver.endswith("unit")) & hidden["Unit"]
    return sorted(found)


def attributes(tree, is_wanted):
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
    return {node.attr for node in nodes if is_wanted(ast.unparse(node.value))}


@pytest.mark.parametrize("name", CLASSES)
def test_each_listed_member_exists(name):
    assert listed(name)
    assert listed(name) - members(CLASSES[name]) == set()


@pytest.mark.parametrize("plugin", PLUGINS, ids=lambda path: path.name)
def test_a_plugin_uses_only_listed_members(plugin):
    assert unlisted_uses([path.read_bytes() for path in plugin.rglob("*.py")]) == []


def test_the_check_finds_what_is_not_listed():
    source = (
        "class Rules(Resolver):\n"
        "    def free_name(self, unit, name): return self.memo, unit.file, unit.path\n"
        "class More(Rules):\n"
        "    def builtins(self): ...\n"
        "def helper(resolver): return resolver.catalog, resolver.exists\n"
    )
    assert unlisted_uses([source]) == ["builtins", "catalog", "file", "memo"]
