"""Python for contextshrinker."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from contextshrinker.core import Language, hookimpl, lazy
from contextshrinker_python import claims

if TYPE_CHECKING:
    from contextshrinker.core import (
        Declaration,
        Dependencies,
        FileFacts,
        Framework,
        LspServerSpec,
        ParsedFile,
        Workspace,
    )


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="python",
            extensions=(".py", ".pyi", ".pyw"),
            grammar=lambda _: lazy("tree_sitter_python:language"),
            manifests=("pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini"),
            tests=r"(^|/)(test_[^/]*|[^/]*_test|tests|conftest)\.py$",
            resolver=lazy("contextshrinker_python.resolver:PythonResolver"),
            builtins=Path(__file__).with_name("builtins.pyi.stub"),
            prepare=lazy("contextshrinker_python.prepare:prepare"),
            privacy=_privacy,
            prelude=("builtins",),
            recognises=claims.script,
            regions=_regions,
        ),
        Language(
            name="jinja",
            extensions=(".jinja", ".jinja2", ".j2"),
            recognises=claims.template,
            priority=-1,  # other engines keep their templates in `templates/` too
            platform="python",
            grammar=lambda _: lazy("tree_sitter_python:language"),
            regions=lambda *_: [],  # a template has no syntax tree
        ),
    ]


@hookimpl
def register_frameworks() -> Sequence[Framework]:
    from contextshrinker_python.frameworks import FRAMEWORKS

    return FRAMEWORKS


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    from contextshrinker_python.lowering.file import PythonFile

    if source.language.name == "jinja":
        from contextshrinker_python.templates import TemplateFile

        return TemplateFile(source).run()
    if claims.is_notebook(source.path):
        from contextshrinker_python.notebooks import notebook_facts

        return notebook_facts(source, lambda code: PythonFile(code).run())
    return PythonFile(source).run()


@hookimpl
def lsp_server_spec(language: Language, root: Path) -> LspServerSpec | None:
    from contextshrinker_python.server import server_spec

    return server_spec(root) if language.name == "python" else None


@hookimpl
def find_dependencies(language: Language, workspace: Workspace) -> list[Dependencies] | None:
    from contextshrinker_python.dependencies import installed_packages

    return installed_packages(workspace) if language.name == "python" else None


def _privacy(function: Declaration) -> Literal["none", "convention", "module"]:
    if function.name.endswith("_"):  # the hooks of enums and of notebooks are spelt `_like_this_`
        return "none"
    return "module" if function.name.startswith("__") else "convention"  # `__x` is mangled


def _regions(path: str, source: bytes) -> list[tuple[int, int]] | None:
    from contextshrinker_python.prepare import around_long_comments

    if claims.is_notebook(path):
        return []
    return around_long_comments(source)
