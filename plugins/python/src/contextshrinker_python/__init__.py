"""Python for contextshrinker."""

from collections.abc import Sequence
from pathlib import Path

import tree_sitter_python

from contextshrinker.core import FileFacts, Language, LspServerSpec, ParsedFile, hookimpl
from contextshrinker_python.prepare import prepare
from contextshrinker_python.resolver import PythonResolver


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="python",
            extensions=(".py", ".pyi", ".pyw"),
            grammar=lambda _: tree_sitter_python.language,
            manifests=("pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini"),
            tests=r"(^|/)(test_[^/]*|[^/]*_test|tests|conftest)\.py$",
            resolver=PythonResolver,
            builtins=Path(__file__).with_name("builtins.pyi.stub"),
            prepare=prepare,
        )
    ]


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    from contextshrinker_python.lowering.file import PythonFile

    return PythonFile(source).run()


@hookimpl
def lsp_server_spec(root: Path) -> LspServerSpec:
    from contextshrinker_python.server import server_spec

    return server_spec(root)
