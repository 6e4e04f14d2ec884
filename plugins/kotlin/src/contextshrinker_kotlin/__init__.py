"""Kotlin for contextshrinker."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from contextshrinker.core import Language, hookimpl, lazy

if TYPE_CHECKING:
    from contextshrinker.core import FileFacts, Framework, ParsedFile

_IMPORTED = "annotation collections comparisons io jvm ranges sequences text"
# A template holds code. After a nested comment or a long template, the rest is left to the parser.
_TEMPLATE = r"""\$\{(?:[^{}"'`/]|/(?![/*])|"[^{}"$\\]*")*\}"""
_LITERALS = (
    r"/(?P<comment>/.*|\*(?:[^*/]|\*(?!/)|/(?!\*))*\*/)"
    r'|"(?P<string>""[^$]*?""""*|(?!"")(?:\\.|[^"\\$])*")'
    rf'|"(?!"")(?:\\.|{_TEMPLATE}|\$(?!\{{)|[^"\\$])*"'
    r"|'(?:\\.|[^'\\])+'|`[^`]*`"
    r'|"[\s\S]*|/\*[\s\S]*'
)


def _prepare(path: str, source: bytes) -> bytes:
    from contextshrinker_kotlin.repairs import prepare

    return prepare(source)


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="kotlin",
            extensions=(".kt", ".kts"),
            platform="jvm",
            grammar=lambda _: lazy("tree_sitter_kotlin:language"),
            tests=r"(^|/)src/(\w+Test|test[\w-]*|it)/",
            resolver=lazy("contextshrinker_kotlin.resolver:KotlinResolver"),
            builtins=Path(__file__).with_name("Builtins.kt.stub"),
            prepare=_prepare,
            privacy=lambda _: "keyword",
            prelude=("java.lang", "kotlin", *(f"kotlin.{name}" for name in _IMPORTED.split())),
            literals=_LITERALS,
        )
    ]


@hookimpl
def register_frameworks() -> Sequence[Framework]:
    from contextshrinker_kotlin.frameworks import FRAMEWORKS

    return FRAMEWORKS


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    from contextshrinker_kotlin.lowering.file import KotlinFile

    return KotlinFile(source).run()
