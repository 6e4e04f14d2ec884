"""C# for contextshrinker."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from contextshrinker.core import Language, hookimpl, lazy

if TYPE_CHECKING:
    from contextshrinker.core import Dependencies, FileFacts, Framework, ParsedFile, Workspace

_IMPLICIT_USINGS = "Collections.Generic IO Linq Net.Http Threading Threading.Tasks"


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="csharp",
            extensions=(".cs",),
            grammar=lambda _: lazy("tree_sitter_c_sharp:language"),
            manifests=("*.cshtml",),  # for the route in a page's `@page`
            tests=r"(^|/)([\w.]*[a-z.]|)Tests?/|\.Specs/",
            signatures_are_written=True,
            resolver=lazy("contextshrinker_csharp.resolver:CSharpResolver"),
            builtins=Path(__file__).with_name("Builtins.cs.stub"),
            regions=lazy("contextshrinker_csharp.directives:all_branches"),
            prepare=lazy("contextshrinker_csharp.directives:first_branches"),
            privacy=lambda _: "keyword",
            prelude=("System", *(f"System.{name}" for name in _IMPLICIT_USINGS.split())),
        ),
        Language(
            name="msbuild",
            extensions=(".csproj", "Directory.Build.props", "Directory.Build.targets"),
            platform="csharp",
            grammar=lambda _: lazy("tree_sitter_c_sharp:language"),
            regions=lambda *_: [],  # it is XML
        ),
    ]


@hookimpl
def register_frameworks() -> Sequence[Framework]:
    from contextshrinker_csharp.frameworks import FRAMEWORKS

    return FRAMEWORKS


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    from contextshrinker_csharp.lowering.file import CSharpFile
    from contextshrinker_csharp.lowering.project import ProjectFile

    walk = ProjectFile if source.language.name == "msbuild" else CSharpFile
    return walk(source).run()


@hookimpl
def find_dependencies(language: Language, workspace: Workspace) -> list[Dependencies] | None:
    from contextshrinker_csharp.dependencies import installed_packages

    return installed_packages(workspace) if language.name == "csharp" else None
