"""JavaScript and TypeScript for contextshrinker."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from contextshrinker.core import Kind, Language, hookimpl, interpreter, lazy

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

_MANIFESTS = (
    *("package.json", "tsconfig*.json", "jsconfig*.json", "*.tsconfig.json"),
    *("*.config.[jt]s", "*.config.[cm][jt]s", "webpack.*[jt]s"),
    *(".babelrc", "babel.config.json", "jest.config.json"),
)
_RUNTIMES = frozenset({"bun", "deno", "node", "nodejs", "ts-node", "tsx", "zx"})
_TSCONFIG = r'"(?:compilerOptions"\s*:\s*\{|extends"\s*:\s*["\[])'
_ANGULAR_SYNTAX = (
    r"""\s(?:\*ng\w+|\[\(?[\w.-]+\)?\]|\([\w.]+\))=["']|@(?:if|for|switch) \(|<router-outlet\b"""
)
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_COMPONENTS = (".vue", ".svelte", ".astro")
_WITH_MARKUP = (*_COMPONENTS, ".html")
_WITHOUT_JSX = (".ts", ".mts", ".cts", ".vue", ".svelte", ".html")


def _grammar(path: str) -> Callable[[], object]:
    """The TSX grammar reads plain JavaScript too, so that one extractor serves both languages."""
    import tree_sitter_typescript

    is_plain = path.endswith(_WITHOUT_JSX)
    return (
        tree_sitter_typescript.language_typescript
        if is_plain
        else tree_sitter_typescript.language_tsx
    )


def _recognises(path: str, text: str) -> Literal["source", "manifest"] | None:
    if interpreter(text) in _RUNTIMES:
        return "source"
    if path.endswith((".json", ".jsonc")) and re.search(_TSCONFIG, text):
        return "manifest"  # a `tsconfig.json` may extend a file of any name
    if path.endswith(".html") and "{%" not in text and re.search(_ANGULAR_SYNTAX, text):
        return "source"
    return None


def _privacy(function: Declaration) -> Literal["keyword", "sealed"]:
    """TypeScript's `private` is gone at run time. A `#` is not, nor is a missing export."""
    return "sealed" if function.name[0] == "#" or function.kind is Kind.FUNCTION else "keyword"


def _regions(path: str, source: bytes) -> list[tuple[int, int]] | None:
    if not path.endswith(_WITH_MARKUP):
        return None
    from contextshrinker_js_ts.templates.markup import scripts_of

    return scripts_of(path, source)


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="js_ts",
            extensions=(*_SCRIPTS, *_COMPONENTS, ".component.html"),
            grammar=_grammar,
            manifests=_MANIFESTS,
            tests=r"\.(test|spec|test-(d|utils|suite)|cy)\.\w+$|(^|/)(__mocks__|cypress)/",
            resolver=lazy("contextshrinker_js_ts.resolver:ScriptResolver"),
            builtins=Path(__file__).with_name("builtins.d.ts.stub"),
            prepare=lazy("contextshrinker_js_ts.prepare:prepare"),
            privacy=_privacy,
            prelude=("globalThis", "window"),
            sigils="#",
            spellings=((r"\.prototype\.", "."),),
            regions=_regions,
            recognises=_recognises,
        )
    ]


@hookimpl
def register_frameworks() -> Sequence[Framework]:
    from contextshrinker_js_ts.frameworks import FRAMEWORKS

    return FRAMEWORKS


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    if source.path.endswith(_WITH_MARKUP) or b"@angular/core" in source.source:
        from contextshrinker_js_ts.templates.walk import TemplateWalk

        return TemplateWalk(source).run()
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

    return ScriptWalk(source).run()


@hookimpl
def lsp_server_spec(root: Path) -> LspServerSpec:
    from contextshrinker_js_ts.server import server_spec

    return server_spec(root)


@hookimpl
def find_dependencies(workspace: Workspace) -> list[Dependencies]:
    from contextshrinker_js_ts.dependencies import installed_packages

    return installed_packages(workspace)
