"""PHP for contextshrinker."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from contextshrinker.core import Language, hookimpl, lazy

if TYPE_CHECKING:
    from contextshrinker.core import Dependencies, FileFacts, Framework, ParsedFile, Workspace

BESIDE_A_TRAIT = "beside a trait"
"""The flag of a private method whose class uses a trait, which can call it."""
_BLADE = ".blade.php"


def _grammar(path: str) -> Callable[[], object]:
    import tree_sitter_php

    is_template = path.endswith(_BLADE)
    return tree_sitter_php.language_php_only if is_template else tree_sitter_php.language_php


@hookimpl
def register_languages() -> list[Language]:
    php = Language(
        name="php",
        extensions=(".php",),
        grammar=_grammar,
        tests=r"(^|/)Tests/|Test\.php$",
        resolver=lazy("contextshrinker_php.resolver:PhpResolver"),
        privacy=lambda method: "convention" if BESIDE_A_TRAIT in method.flags else "keyword",
        ignores_case=True,
        sigils="$",
        builtins=Path(__file__).with_name("builtins.php.stub"),
        prepare=lambda _, source: source.replace(b"(void)", b"      "),  # newer than the grammar
        regions=lambda path, _: [] if path.endswith(_BLADE) else None,  # `blade` parses those
    )
    return [php]


@hookimpl
def register_frameworks() -> list[Framework]:
    from contextshrinker_php.frameworks import FRAMEWORKS

    return FRAMEWORKS


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    from contextshrinker_php.blade import extract_blade
    from contextshrinker_php.lowering.file import PhpFile

    if source.path.endswith(_BLADE):
        return extract_blade(source)
    return PhpFile(source).run()


@hookimpl
def find_dependencies(workspace: Workspace) -> list[Dependencies]:
    from contextshrinker_php.dependencies import installed_packages

    return installed_packages(workspace)
