"""Java for contextshrinker."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from contextshrinker.core import Language, hookimpl, lazy
from contextshrinker_java import claims

if TYPE_CHECKING:
    from contextshrinker.core import (
        Dependencies,
        FileFacts,
        Framework,
        LspServerSpec,
        ParsedFile,
        Workspace,
    )

_LITERALS = (
    r"/(?P<comment>/.*|\*[^*]*\*+(?:[^/*][^*]*\*+)*/)"
    r'|"(?P<string>""(?:\\[\s\S]|[^\\])*?"""|[^"\\]*(?:\\.[^"\\]*)*")'
    r"|'(?:\\.|[^'\\])+'"
)


def _accessed_fields(method: str) -> list[str]:
    """A use of a generated accessor is linked to its field."""
    accessor = re.fullmatch(r"(?:get|set|is|with)([A-Z])(\w*)", method)
    return [accessor[1].lower() + accessor[2]] if accessor else []


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="java",
            extensions=(".java",),
            platform="jvm",
            grammar=lambda _: lazy("tree_sitter_java:language"),
            manifests=("application.properties", "application.yml", "application.yaml"),
            tests=r"(^|/)src/(\w+Test|test[\w-]*|it)/",
            recognises=claims.openapi,
            signatures_are_written=True,
            resolver=lazy("contextshrinker_java.resolver:JavaResolver"),
            builtins=Path(__file__).with_name("Builtins.java.stub"),
            prepare=lazy("contextshrinker_java.prepare:prepare"),
            privacy=lambda _: "keyword",
            prelude=("java.lang",),
            literals=_LITERALS,
            spellings=((r"\bfinal\s", ""), (r"(?<=[\w\]]) ?\.\.\.(?=[^()]*\))", "[] ")),
            stand_ins=_accessed_fields,
        ),
        Language(
            name="thymeleaf",
            extensions=(),
            recognises=claims.template,
            platform="jvm",
            grammar=lambda _: lazy("tree_sitter_java:language"),
            regions=lambda *_: [],  # the walk parses it as HTML
        ),
        Language(
            name="mybatis",
            extensions=(),
            recognises=claims.mapper,
            platform="jvm",
            resolver=lazy("contextshrinker_java.resolver:JavaResolver"),
            grammar=lambda _: lazy("tree_sitter_java:language"),
            regions=lambda *_: [],  # an XML parser reads it
        ),
    ]


@hookimpl
def register_frameworks() -> Sequence[Framework]:
    from contextshrinker_java.frameworks import FRAMEWORKS

    return FRAMEWORKS


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    if source.language.name == "thymeleaf":
        from contextshrinker_java.templates import TemplateFile

        return TemplateFile(source).run()
    if source.language.name == "mybatis":
        from contextshrinker_java.mappers import MapperFile

        return MapperFile(source).run()
    from contextshrinker_java.lowering.file import JavaFile

    return JavaFile(source).run()


@hookimpl
def lsp_server_spec(language: Language, root: Path) -> LspServerSpec | None:
    from contextshrinker_java.server import server_spec

    return server_spec(root) if language.name == "java" else None


@hookimpl
def find_dependencies(language: Language, workspace: Workspace) -> list[Dependencies] | None:
    from contextshrinker_java.dependencies import installed_packages

    return installed_packages(workspace) if language.name == "java" else None
