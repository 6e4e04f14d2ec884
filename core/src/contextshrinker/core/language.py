"""How a plugin describes a language."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from attrs import Factory, frozen

from contextshrinker.core.roles import lies_among_tests

if TYPE_CHECKING:
    import tree_sitter

    from contextshrinker.core.facts import Declaration
    from contextshrinker.core.resolve.resolver import Resolver

Privacy: TypeAlias = Literal["none", "convention", "module", "package", "keyword", "sealed"]
"""From the weakest to the strongest:

- none: some tool may call it by its name.
- convention: anyone can call it, such as a library's base class, and any class can stand in.
- module: it can still be the method that an interface asks for.
- package: other files may name it too, as within a Rust crate, but no interface asks for it.
- keyword: only reflection reaches it from outside.
- sealed: not even that does.
"""


@frozen(kw_only=True, eq=False)
class Language:
    """A language: its files, its grammar and its rules."""

    name: str
    extensions: tuple[str, ...]
    """Endings such as `.php` or `.blade.php`, and whole names such as `Gemfile`."""
    grammar: Callable[[str], Callable[[], object]]
    """Picks the grammar for a path: the `language` function of a tree-sitter package."""
    manifests: tuple[str, ...] = ()
    """Glob patterns for the names of files that module resolution reads, such as `go.mod`."""
    tests: str = ""
    """A regular expression that finds the paths of test files, beside the usual test folders."""
    tags: str = ""
    """A tree-sitter tags query, for a plugin with no `extract_nodes` hook."""
    resolver: type[Resolver] | None = None
    """The subclass that holds the language's module system and member rules."""
    builtins: Path | None = None
    """Stubs for built-in types, written in the language, in a file such as `builtins.go.stub`."""
    prepare: Callable[[str, bytes], bytes] | None = None
    """Repairs a file that the grammar could not read, keeping every offset."""
    regions: Callable[[str, bytes], list[tuple[int, int]] | None] | None = None
    """The spans of a file that are in the language, such as a page's scripts. None is all of it."""
    recognises: Callable[[str, str], Literal["source", "manifest"] | None] | None = None
    """Claims a file by its path and text, such as a script by its shebang, if no name claims it."""
    priority: int = 0
    """Of two languages that claim one extension, the higher reads it."""
    platform: str = Factory(lambda language: language.name, takes_self=True)
    """Languages of one platform, such as `jvm`, see each other's modules and declarations."""
    signatures_are_written: bool = False
    """Whether no type is inferred from a function's body, so that no other file depends on it."""
    privacy: Callable[[Declaration], Privacy] = lambda _: "module"
    """Tells what keeps others from a private function, which decides whether it can be dead."""
    ignores_case: bool = False
    """Whether a library's names may be written in any case."""
    prelude: tuple[str, ...] = ()
    """The modules whose names need no import, such as `java.lang`."""
    literals: str = ""
    """A regular expression that finds each comment and string, which spares `uses` the parser.

    The group that matches last is named `comment` or `string`, or is absent where only a parser can
    tell. It is for a language that imports as Java does: `import a.b.Type` decides every `Type`.
    """
    sigils: str = ""
    """The characters that can start a declared name, and that people leave out, such as `$`."""
    spellings: tuple[tuple[str, str], ...] = ()
    """Regular expressions, each with its replacement, that turn what people type into a name."""
    stand_ins: Callable[[str], Iterable[str]] = lambda _: ()
    """The names to try for one that nothing declares, such as the field of a generated accessor."""

    def is_manifest(self, path: str, text: str) -> bool:
        """A source can be one too, such as `vite.config.ts`."""
        name = path.rpartition("/")[2]
        if any(fnmatchcase(name, pattern) for pattern in self.manifests):
            return True
        if self.recognises is None or path.endswith(self.extensions):
            return False
        return self.recognises(path, text) == "manifest"

    def is_test(self, path: str, text: str = "") -> bool:
        return bool(self.tests and re.search(self.tests, path)) or lies_among_tests(path, text)


def interpreter(text: str) -> str:
    """The program that a script's shebang runs, such as `python3`. Empty if it has none."""
    if not text.startswith("#!"):
        return ""
    for word in text[2:256].partition("\n")[0].split():
        program = word.rpartition("/")[2]
        if program != "env" and not word.startswith("-") and "=" not in word:
            return program
    return ""


@frozen
class ParsedFile:
    """One source file, as `extract_nodes` gets it."""

    path: str
    language: Language
    source: bytes  # valid UTF-8, with no BOM and line feeds only
    root: tree_sitter.Node
    grammar: tree_sitter.Language
    is_repaired: bool = False  # the tree is of what `Language.prepare` made of the source
