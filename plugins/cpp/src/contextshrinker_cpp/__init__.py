"""C and C++ for contextshrinker."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from contextshrinker.core import Language, hookimpl, lazy
from contextshrinker_cpp.grammars import grammar_for
from contextshrinker_cpp.terms import HEADERS, SOURCES

if TYPE_CHECKING:
    from contextshrinker.core import FileFacts, Link, ParsedFile
    from contextshrinker_cpp.resolver import CppResolver


def _prepare(path: str, source: bytes) -> bytes:
    from contextshrinker_cpp.prepare import prepare

    return prepare(source)


def _regions(path: str, source: bytes) -> list[tuple[int, int]] | None:
    from contextshrinker_cpp.prepare import without_silent_macros

    return without_silent_macros(source)


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="cpp",
            extensions=(*SOURCES, *HEADERS),
            grammar=grammar_for,
            manifests=("compile_commands.json",),
            tests=r"(^|/)test[_-][^/]*$|[_-](unit)?tests?\.\w+$|[a-z]Tests?\.\w+$",
            resolver=lazy("contextshrinker_cpp.resolver:CppResolver"),
            builtins=Path(__file__).with_name("builtins.hpp.stub"),
            prepare=_prepare,
            regions=_regions,
            privacy=lambda _: "keyword",
        )
    ]


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    from contextshrinker_cpp.lowering.file import CppFile

    return CppFile(source).run()


@hookimpl
def resolve_edges(file: FileFacts, resolver: CppResolver) -> Iterable[Link]:
    from contextshrinker_cpp.virtuals import overrides

    return list(overrides(resolver, resolver.unit(file.path)))
