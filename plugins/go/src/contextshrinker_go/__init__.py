"""Go for contextshrinker."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from contextshrinker.core import Kind, Language, hookimpl, lazy

if TYPE_CHECKING:
    from contextshrinker.core import (
        Dependencies,
        FileFacts,
        Framework,
        Link,
        LspServerSpec,
        ParsedFile,
        Workspace,
    )
    from contextshrinker_go.resolver import GoResolver


_RECEIVER = r"(?<!\w)\((?:\w+ )?\*?(\w+)\)[. ](?=\w)"  # as in `(*Store).Open`


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="go",
            extensions=(".go",),
            grammar=lambda _: lazy("tree_sitter_go:language"),
            manifests=("go.mod", "go.work"),
            tests=r"_test\.go$",
            signatures_are_written=True,
            resolver=lazy("contextshrinker_go.resolver:GoResolver"),
            builtins=Path(__file__).with_name("builtins.go.stub"),
            prepare=lazy("contextshrinker_go.prepare:prepare"),
            privacy=lambda function: "sealed" if function.kind is Kind.FUNCTION else "module",
            spellings=((_RECEIVER, r"\1."),),
        )
    ]


@hookimpl
def register_frameworks() -> Sequence[Framework]:
    from contextshrinker_go.frameworks import FRAMEWORKS

    return FRAMEWORKS


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    from contextshrinker_go.lowering.file import GoFile

    return GoFile(source).run()


@hookimpl
def resolve_edges(file: FileFacts, resolver: GoResolver) -> Iterable[Link]:
    from contextshrinker_go.interfaces import implicit_interfaces

    return list(implicit_interfaces(resolver, resolver.unit(file.path)))


@hookimpl
def lsp_server_spec(root: Path) -> LspServerSpec:
    from contextshrinker_go.server import server_spec

    return server_spec(root)


@hookimpl
def find_dependencies(workspace: Workspace) -> list[Dependencies]:
    from contextshrinker_go.dependencies import installed_packages

    return installed_packages(workspace)
