"""Python for contextshrinker."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import tree_sitter_python

from contextshrinker.core import (
    Declaration,
    Dependencies,
    FileFacts,
    Framework,
    Language,
    LspServerSpec,
    ParsedFile,
    Workspace,
    hookimpl,
    interpreter,
)
from contextshrinker_python import templates
from contextshrinker_python.notebooks import has_python_kernel, notebook_facts
from contextshrinker_python.prepare import around_long_comments, prepare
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
            privacy=_privacy,
            recognises=_recognises,
            regions=_regions,
        ),
        Language(
            name="jinja",
            extensions=(".jinja", ".jinja2", ".j2"),
            recognises=templates.recognises,
            priority=-1,  # other engines keep their templates in `templates/` too
            platform="python",
            grammar=lambda _: tree_sitter_python.language,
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
        return templates.TemplateFile(source).run()
    if _is_notebook(source.path):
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


def _recognises(path: str, text: str) -> Literal["source"] | None:
    is_script = interpreter(text).startswith(("python", "pypy", "uv"))
    return "source" if is_script or (_is_notebook(path) and has_python_kernel(text)) else None


def _privacy(function: Declaration) -> Literal["none", "convention", "module"]:
    if function.name.endswith("_"):  # the hooks of enums and of notebooks are spelt `_like_this_`
        return "none"
    return "module" if function.name.startswith("__") else "convention"  # `__x` is mangled


def _regions(path: str, source: bytes) -> list[tuple[int, int]] | None:
    if _is_notebook(path):
        return []
    return around_long_comments(source)


def _is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")
