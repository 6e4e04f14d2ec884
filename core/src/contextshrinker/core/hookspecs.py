"""The hooks of a plugin. One that has languages is asked only about its own files."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from contextshrinker.core.dependencies import Dependencies, Workspace
    from contextshrinker.core.facts import FileFacts
    from contextshrinker.core.frameworks.code import Code
    from contextshrinker.core.frameworks.framework import Framework
    from contextshrinker.core.language import Language, ParsedFile
    from contextshrinker.core.links import Link
    from contextshrinker.core.lsp.spec import LspServerSpec
    from contextshrinker.core.ports import Port
    from contextshrinker.core.resolve.resolver import Resolver

PROJECT = "contextshrinker"
API_VERSION = 2
"""It rises when the plugin API gains something. A plugin may name the lowest that it needs."""
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def register_languages() -> Sequence[Language]:
    """Name the languages that this plugin reads."""
    raise NotImplementedError


@hookspec
def register_frameworks() -> Sequence[Framework]:
    """Name the frameworks that this plugin knows. It is asked only once one may be needed."""
    raise NotImplementedError


@hookspec(firstresult=True)
def extract_nodes(source: ParsedFile) -> FileFacts:
    """Give one file's facts, from that file alone. The default runs `Language.tags`."""
    raise NotImplementedError


@hookspec(firstresult=True)
def resolve_edges(file: FileFacts, resolver: Resolver, code: Code) -> Iterable[Link | Port]:
    """Give the edges that the shared resolver cannot know, such as implicit interfaces.

    Each framework implements it too, and delivers what its rules find.
    """
    raise NotImplementedError


@hookspec(firstresult=True)
def lsp_server_spec(language: Language, root: Path) -> LspServerSpec | None:
    """Describe the language server that answers what the first pass leaves unknown."""
    raise NotImplementedError


@hookspec(firstresult=True)
def find_dependencies(language: Language, workspace: Workspace) -> Iterable[Dependencies] | None:
    """Find what is installed for the workspace's projects, by reading files alone."""
    raise NotImplementedError
