"""The invariants of docs/architecture.md."""

import ast
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from contextshrinker.core import resolve

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "core/src/contextshrinker"


def imports(folder):
    """Each file below a folder, with each module that it imports."""
    found = []
    for path in sorted(folder.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                found += [(path, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                found.append((path, node.module))
    assert found
    return found


def test_the_core_imports_no_frontend_and_no_plugin():
    for path, module in imports(PACKAGE / "core"):
        if module.startswith(("contextshrinker", "tree_sitter_")):
            assert module.startswith("contextshrinker.core"), path


@pytest.mark.parametrize("plugin", sorted(ROOT.glob("plugins/*/src/*")), ids=lambda path: path.name)
def test_a_plugin_imports_only_the_public_api(plugin):
    for path, module in imports(plugin):
        if module.startswith("contextshrinker"):
            assert module == "contextshrinker.core" or module.startswith(plugin.name), path


@pytest.mark.parametrize(
    ("library", "owner"),
    [
        ("mcp", "server"),
        ("kuzu", "core/store"),
        ("lsprotocol", "core/lsp"),
        ("watchdog", "core/workspace"),
    ],
)
def test_a_library_has_one_owner(library, owner):
    users = [path for path, module in imports(PACKAGE) if module.split(".")[0] == library]
    assert users
    assert [path for path in users if not path.is_relative_to(PACKAGE / owner)] == []


def test_the_resolver_reaches_no_storage():
    for path, module in imports(PACKAGE / "core/resolve"):
        assert not any(part in module for part in ("store", "index", "workspace", "sqlite")), path


def test_importing_the_library_loads_nothing_heavy():
    script = (
        "import sys\nfrom contextshrinker.core import *\n"
        "print(sorted({'mcp', 'kuzu', 'lsprotocol', 'watchdog', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


# Each may import only those before it.
LAYERS = """
    errors long_paths cancellation text roles facts links ports lazy language hookspecs
    workspace discovery registry state model extract resolve frameworks dependencies store
    search lsp index query analysis project
"""


def running_imports():
    """Each module of the core with those that it imports, but not only for a type checker."""
    names = {
        path: path.relative_to(PACKAGE.parent).with_suffix("") for path in PACKAGE.rglob("*.py")
    }
    modules = {".".join(name.parts).removesuffix(".__init__"): path for path, name in names.items()}
    found = {}
    for module, path in modules.items():
        found[module], nodes = set(), [ast.parse(path.read_bytes())]
        for node in nodes:
            if isinstance(node, ast.ImportFrom):
                inner = [f"{node.module}.{alias.name}" for alias in node.names]
                found[module] |= {name if name in modules else node.module for name in inner}
            elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
                nodes += ast.iter_child_nodes(node)
    return found


def test_no_modules_import_each_other():
    assert len(list(TopologicalSorter(running_imports()).static_order())) > 100


def test_the_layers_of_the_core_are_in_order():
    prefix, rank = "contextshrinker.core.", LAYERS.split().index

    def layer(module):
        return rank(module.removeprefix(prefix).partition(".")[0])

    for module, imported in running_imports().items():
        if module.startswith(prefix):
            later = [m for m in imported if m.startswith(prefix) and layer(m) > layer(module)]
            assert later == [], module


def test_the_modules_of_the_resolver_are_in_the_order_that_it_states():
    order = re.findall(r"\w+", " ".join(re.findall(r"(?m)^    (\w.*?)  ", resolve.__doc__)))
    prefix = f"{resolve.__name__}."
    modules = {m: found for m, found in running_imports().items() if m.startswith(prefix)}
    assert sorted(modules) == sorted(prefix + name for name in order)
    for number, name in enumerate(order):
        assert modules[prefix + name].isdisjoint(prefix + later for later in order[number:]), name


def test_no_class_is_over_four_levels_deep():
    def depth(kind):
        ours = [base for base in kind.__bases__ if base.__module__.startswith("contextshrinker")]
        return 1 + max(map(depth, ours), default=0)

    depths = {}
    for package in [PACKAGE, *ROOT.glob("plugins/*/src/*")]:
        for found in pkgutil.walk_packages([str(package)], f"{package.name}."):
            if not found.name.endswith("__main__"):
                for kind in vars(importlib.import_module(found.name)).values():
                    if inspect.isclass(kind) and getattr(kind, "__module__", "") == found.name:
                        depths[f"{found.name}.{kind.__name__}"] = depth(kind)
    assert depths["contextshrinker.core.resolve.resolver.Resolver"] == 2
    assert {name: levels for name, levels in depths.items() if levels > 4} == {}


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, Python matches `(?:...)*+` wrongly. `(?>(?:...)*)` means the same."""
    root = Path(__file__).parents[1]
    sources = [*root.glob("core/src/**/*.py"), *root.glob("plugins/*/src/**/*.py")]
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    assert sources
    assert [path for path in sources if possessive.search(path.read_text(encoding="utf-8"))] == []


def test_loading_the_plugins_imports_no_grammar_and_no_resolver():
    script = (
        "import sys\nfrom contextshrinker.core.registry import installed\n"
        "assert 'python' in installed().languages\n"
        "print([name for name in sys.modules if 'tree_sitter' in name or 'resolve' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
