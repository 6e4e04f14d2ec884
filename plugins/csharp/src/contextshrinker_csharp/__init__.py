"""C# for contextshrinker."""

from collections.abc import Callable, Sequence
from pathlib import Path

from contextshrinker.core import FileFacts, Framework, Language, ParsedFile, hookimpl
from contextshrinker_csharp import directives
from contextshrinker_csharp.resolver import CSharpResolver


def _grammar(path: str) -> Callable[[], object]:
    import tree_sitter_c_sharp

    return tree_sitter_c_sharp.language


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="csharp",
            extensions=(".cs",),
            grammar=_grammar,
            tests=r"(^|/)([\w.]*[a-z.]|)Tests?/|\.Specs/",
            signatures_are_written=True,
            resolver=CSharpResolver,
            builtins=Path(__file__).with_name("Builtins.cs.stub"),
            regions=directives.all_branches,
            prepare=directives.first_branches,
            privacy=lambda _: "keyword",
        ),
        Language(
            name="msbuild",
            extensions=(".csproj", "Directory.Build.props", "Directory.Build.targets"),
            platform="csharp",
            grammar=_grammar,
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
