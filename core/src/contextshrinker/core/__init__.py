"""The public library: `Project` for programs, and the plugin API for languages.

Names load on first use, so that a command or a worker pays only for the half that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from contextshrinker.core.analysis.atlas import Atlas, Chunk, IndexedFile
    from contextshrinker.core.analysis.results import (
        ArchitectureReport,
        BlackHole,
        CandidateModule,
        ChainStep,
        DeepChain,
        GodObject,
        Guideline,
        Metrics,
        Violation,
    )
    from contextshrinker.core.errors import ContextShrinkerError
    from contextshrinker.core.extract.flow import Case, Condition, Flow
    from contextshrinker.core.extract.lowering import Lowering, children, first, text_of
    from contextshrinker.core.extract.routes import HTTP_METHODS
    from contextshrinker.core.extract.scope import Scope
    from contextshrinker.core.extract.states import Locals
    from contextshrinker.core.facts import (
        CALLABLE_KINDS,
        NULL,
        TYPE_KINDS,
        UNKNOWN,
        Annotation,
        Arity,
        Declaration,
        Extension,
        FileFacts,
        Kind,
        Match,
        Namespace,
        Op,
        Ref,
        Role,
        Trait,
    )
    from contextshrinker.core.frameworks.code import Code
    from contextshrinker.core.frameworks.framework import (
        Found,
        Framework,
        means,
        on_annotation,
        on_call,
        on_file,
        on_query,
        on_subclass,
    )
    from contextshrinker.core.frameworks.terms import Site, Term
    from contextshrinker.core.hookspecs import hookimpl
    from contextshrinker.core.language import Language, ParsedFile, interpreter
    from contextshrinker.core.links import EdgeKind, Link
    from contextshrinker.core.lsp.spec import (
        CondaPackages,
        LspServerSpec,
        NpmPackage,
        Sandbox,
        ServerSetup,
    )
    from contextshrinker.core.model import (
        Account,
        AffectedSymbol,
        CallChain,
        CallNode,
        CallPaths,
        CallTree,
        Direction,
        Edge,
        FileOutline,
        FileSummary,
        FolderMap,
        Impact,
        Neighbor,
        Occurrence,
        Overview,
        PathStatus,
        Progress,
        RankedSymbol,
        RemovedSymbol,
        Route,
        Status,
        Symbol,
        SymbolDetail,
        SymbolHit,
        SymbolReport,
        SymbolSearch,
        Uses,
    )
    from contextshrinker.core.ports import (
        HOLE,
        Demand,
        Endpoint,
        Mount,
        Offer,
        Request,
        Router,
        route_named,
    )
    from contextshrinker.core.project import Project
    from contextshrinker.core.resolve import (
        Call,
        Fit,
        Frame,
        Resolver,
        Targets,
        folders,
        most_specific,
        remembered,
        shared_depth,
        values,
    )
    from contextshrinker.core.search.results import CodeHit, CodeSearch, HitCall
    from contextshrinker.core.store.cypher import QueryResult

__all__ = [
    "CALLABLE_KINDS",
    "HOLE",
    "HTTP_METHODS",
    "NULL",
    "TYPE_KINDS",
    "UNKNOWN",
    "Account",
    "AffectedSymbol",
    "Annotation",
    "ArchitectureReport",
    "Arity",
    "Atlas",
    "BlackHole",
    "Call",
    "CallChain",
    "CallNode",
    "CallPaths",
    "CallTree",
    "CandidateModule",
    "Case",
    "ChainStep",
    "Chunk",
    "Code",
    "CodeHit",
    "CodeSearch",
    "CondaPackages",
    "Condition",
    "ContextShrinkerError",
    "Declaration",
    "DeepChain",
    "Demand",
    "Direction",
    "Edge",
    "EdgeKind",
    "Endpoint",
    "Extension",
    "FileFacts",
    "FileOutline",
    "FileSummary",
    "Fit",
    "Flow",
    "FolderMap",
    "Found",
    "Frame",
    "Framework",
    "GodObject",
    "Guideline",
    "HitCall",
    "Impact",
    "IndexedFile",
    "Kind",
    "Language",
    "Link",
    "Locals",
    "Lowering",
    "LspServerSpec",
    "Match",
    "Metrics",
    "Mount",
    "Namespace",
    "Neighbor",
    "NpmPackage",
    "Occurrence",
    "Offer",
    "Op",
    "Overview",
    "ParsedFile",
    "PathStatus",
    "Progress",
    "Project",
    "QueryResult",
    "RankedSymbol",
    "Ref",
    "RemovedSymbol",
    "Request",
    "Resolver",
    "Role",
    "Route",
    "Router",
    "Sandbox",
    "Scope",
    "ServerSetup",
    "Site",
    "Status",
    "Symbol",
    "SymbolDetail",
    "SymbolHit",
    "SymbolReport",
    "SymbolSearch",
    "Targets",
    "Term",
    "Trait",
    "Uses",
    "Violation",
    "children",
    "first",
    "folders",
    "hookimpl",
    "interpreter",
    "means",
    "most_specific",
    "on_annotation",
    "on_call",
    "on_file",
    "on_query",
    "on_subclass",
    "remembered",
    "route_named",
    "shared_depth",
    "text_of",
    "values",
]

# Where to look for a name. The first module to have it wins, so the plugin API loads no `Project`.
_HOMES = (
    *("errors", "facts", "links", "language", "hookspecs", "extract.lowering", "extract.routes"),
    "extract.flow",
    *("ports", "resolve", "frameworks.framework", "frameworks.terms", "frameworks.code"),
    *("lsp.spec", "model", "project", "search.results"),
    *("analysis.results", "analysis.atlas", "store.cypher"),
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home in _HOMES if name in __all__ else ():
            module = import_module(f"{__name__}.{home}")
            if hasattr(module, name):
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
