"""Ruby for contextshrinker."""

from collections.abc import Callable

from contextshrinker.core import FileFacts, Framework, Language, ParsedFile, hookimpl, interpreter
from contextshrinker_ruby.resolver import RubyResolver


def _grammar(_: str) -> Callable[[], object]:
    import tree_sitter_ruby

    return tree_sitter_ruby.language


@hookimpl
def register_languages() -> list[Language]:
    ruby = Language(
        name="ruby",
        extensions=(".rb", ".rake", ".ru", ".gemspec", ".jbuilder", "Gemfile", "Rakefile"),
        grammar=_grammar,
        recognises=lambda _, text: "source" if interpreter(text) == "ruby" else None,
        tests=r"(^|/)spec/|_(spec|test)\.rb$",
        resolver=RubyResolver,
        privacy=lambda _: "convention",  # `send` and a subclass in any file reach it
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
