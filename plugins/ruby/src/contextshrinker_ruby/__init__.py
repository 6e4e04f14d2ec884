"""Ruby for contextshrinker."""

from __future__ import annotations

from typing import TYPE_CHECKING

from contextshrinker.core import Language, hookimpl, interpreter, lazy
from contextshrinker_ruby.terms import PATCH

if TYPE_CHECKING:
    from contextshrinker.core import FileFacts, Framework, ParsedFile


@hookimpl
def register_languages() -> list[Language]:
    ruby = Language(
        name="ruby",
        extensions=(".rb", ".rake", ".ru", ".gemspec", ".jbuilder", ".erb", "Gemfile", "Rakefile"),
        grammar=lambda _: lazy("tree_sitter_ruby:language"),
        recognises=lambda _, text: "source" if interpreter(text) == "ruby" else None,
        regions=lambda path, _: [] if path.endswith(".erb") else None,  # the lowering parses it
        prepare=lazy("contextshrinker_ruby.repairs:prepare"),
        tests=r"(^|/)spec/|_(spec|test)\.rb$",
        resolver=lazy("contextshrinker_ruby.resolver:RubyResolver"),
        # `send` and a subclass in any file reach a private method.
        privacy=lambda method: "none" if PATCH in method.flags else "convention",
        prelude=("Kernel",),
        sigils="@",
        spellings=((r"(?<=\w)#(?=[^\W\d])", "."),),
    )
    return [ruby]


@hookimpl
def register_frameworks() -> list[Framework]:
    from contextshrinker_ruby.frameworks import Minitest, Rails

    return [Minitest(), Rails()]


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    from contextshrinker_ruby.lowering.file import RubyFile

    return RubyFile(source).run()
