"""PHP for contextshrinker."""

from pathlib import Path

import tree_sitter_php

from contextshrinker.core import FileFacts, Language, ParsedFile, hookimpl
from contextshrinker_php.resolver import PhpResolver


@hookimpl
def register_languages() -> list[Language]:
    php = Language(
        name="php",
        extensions=(".php",),
        grammar=lambda _: tree_sitter_php.language_php,
        tests=r"(^|/)Tests/|Test\.php$",
        resolver=PhpResolver,
        builtins=Path(__file__).with_name("builtins.php.stub"),
        prepare=lambda _, source: source.replace(b"(void)", b"      "),  # newer than the grammar
    )
    return [php]


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    from contextshrinker_php.lowering.file import PhpFile

    return PhpFile(source).run()
