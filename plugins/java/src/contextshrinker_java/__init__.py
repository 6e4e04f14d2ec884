"""Java for contextshrinker."""

from collections.abc import Sequence
from pathlib import Path

import tree_sitter_java

from contextshrinker.core import FileFacts, Language, LspServerSpec, ParsedFile, hookimpl
from contextshrinker_java.prepare import prepare
from contextshrinker_java.resolver import JavaResolver


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="java",
            extensions=(".java",),
            grammar=lambda _: tree_sitter_java.language,
            tests=r"(^|/)src/(\w+Test|test[\w-]*|it)/",
            signatures_are_written=True,
            resolver=JavaResolver,
            builtins=Path(__file__).with_name("Builtins.java.stub"),
            prepare=prepare,
        )
    ]


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    from contextshrinker_java.declarations import JavaFile

    return JavaFile(source).run()


@hookimpl
def lsp_server_spec(root: Path) -> LspServerSpec:
    from contextshrinker_java.server import server_spec

    return server_spec(root)
