"""Kotlin for contextshrinker."""

from collections.abc import Callable, Sequence
from pathlib import Path

from contextshrinker.core import FileFacts, Framework, Language, ParsedFile, hookimpl
from contextshrinker_kotlin.resolver import KotlinResolver


def _grammar(path: str) -> Callable[[], object]:
    import tree_sitter_kotlin

    return tree_sitter_kotlin.language


def _prepare(path: str, source: bytes) -> bytes:
    from contextshrinker_kotlin.repairs import prepare

    return prepare(source)


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="kotlin",
            extensions=(".kt",),
            platform="jvm",
            grammar=_grammar,
            tests=r"(^|/)src/(\w+Test|test[\w-]*|it)/",
            resolver=KotlinResolver,
            builtins=Path(__file__).with_name("Builtins.kt.stub"),
            prepare=_prepare,
            privacy=lambda _: "keyword",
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
