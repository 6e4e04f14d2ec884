"""JavaScript and TypeScript for contextshrinker."""

from collections.abc import Callable, Sequence
from pathlib import Path

import tree_sitter_typescript

from contextshrinker.core import FileFacts, Language, LspServerSpec, ParsedFile, hookimpl
from contextshrinker_js_ts.prepare import COMPONENTS, prepare
from contextshrinker_js_ts.resolver import ScriptResolver

_MANIFESTS = (
    *("package.json", "tsconfig*.json", "jsconfig*.json", "*.tsconfig.json"),
    *("*.config.[jt]s", "*.config.[cm][jt]s", "webpack.*[jt]s"),
    *(".babelrc", "babel.config.json", "jest.config.json"),
)
_WITHOUT_JSX = (".ts", ".mts", ".cts", *COMPONENTS)


def _grammar(path: str) -> Callable[[], object]:
    """The TSX grammar reads plain JavaScript too, so that one extractor serves both languages."""
    is_plain = path.endswith(_WITHOUT_JSX)
    return (
        tree_sitter_typescript.language_typescript
        if is_plain
        else tree_sitter_typescript.language_tsx
    )


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="js_ts",
            extensions=(".js", ".jsx", ".mjs", ".cjs", ".tsx", *_WITHOUT_JSX),
            grammar=_grammar,
            manifests=_MANIFESTS,
            tests=r"\.(test|spec|test-d|cy)\.\w+$|(^|/)(__mocks__|cypress)/",
            resolver=ScriptResolver,
            builtins=Path(__file__).with_name("builtins.d.ts.stub"),
            prepare=prepare,
        )
    ]


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    from contextshrinker_js_ts.exports import ScriptFile

    return ScriptFile(source).run()


@hookimpl
def lsp_server_spec(root: Path) -> LspServerSpec:
    from contextshrinker_js_ts.server import server_spec

    return server_spec(root)
