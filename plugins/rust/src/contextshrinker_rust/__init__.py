"""Rust for contextshrinker."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from contextshrinker.core import Language, hookimpl, lazy

if TYPE_CHECKING:
    from contextshrinker.core import Dependencies, FileFacts, Framework, ParsedFile, Workspace

_PRELUDE = "boxed clone cmp convert default iter marker mem ops option result string vec"


@hookimpl
def register_languages() -> Sequence[Language]:
    return [
        Language(
            name="rust",
            extensions=(".rs",),
            grammar=lambda _: lazy("tree_sitter_rust:language"),
            manifests=("Cargo.toml",),
            tests=r"(^|/)(tests\.rs$|benches/)|_tests?\.rs$",
            signatures_are_written=True,
            resolver=lazy("contextshrinker_rust.resolver:RustResolver"),
            builtins=Path(__file__).with_name("builtins.rs.stub"),
            privacy=lambda _: "package",
            prelude=tuple(f"std.{name}" for name in _PRELUDE.split()),
            spellings=((r"^(?:crate|self|Self)::|(?<=\w)!$", ""),),
        )
    ]


@hookimpl
def extract_nodes(source: ParsedFile) -> FileFacts:
    from contextshrinker_rust.lowering.file import RustFile

    return RustFile(source).run()


@hookimpl
def register_frameworks() -> Sequence[Framework]:
    from contextshrinker_rust.frameworks import FRAMEWORKS

    return FRAMEWORKS


@hookimpl
def find_dependencies(workspace: Workspace) -> list[Dependencies]:
    from contextshrinker_rust.dependencies import installed_packages

    return installed_packages(workspace)
