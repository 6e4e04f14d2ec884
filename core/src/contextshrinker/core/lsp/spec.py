"""How a plugin describes its language server. The core installs, confines and drives it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from attrs import field, frozen

from contextshrinker.core.dependencies import Dependencies
from contextshrinker.core.long_paths import unlimited

__all__ = ["CondaPackages", "LspServerSpec", "NpmPackage", "Sandbox", "ServerSetup"]


@frozen
class CondaPackages:
    """Pinned conda-forge packages, such as `gopls==0.20.0`, installed with what they need."""

    specs: tuple[str, ...]
    megabytes: int
    """Roughly what is downloaded, to decide whether that may happen in the background."""


@frozen
class NpmPackage:
    """A pinned npm package, installed under `node_modules` without running its scripts."""

    name: str
    version: str
    megabytes: int


@frozen
class Sandbox:
    """The folders of one running server. It is never told where the repository is."""

    source: Path
    """The folder that the server opens: a copy of the language's source files."""
    home: Path
    """The server's home and working folder, deleted when it stops."""
    cache: Path
    """Kept between runs and shared by all projects."""
    tools: Path
    """Where `LspServerSpec.download` is installed."""
    files: Sequence[str]
    """The paths of the source files."""
    manifests: Mapping[str, str]
    """The text of each manifest. None is copied: they can name programs and downloads."""
    dependencies: Sequence[Dependencies] = ()
    """What `find_dependencies` found. A server sees only what `ServerSetup.libraries` copies."""

    def read(self, path: str) -> str:
        """The text of one of the source files."""
        return unlimited(self.source / path).read_text(encoding="utf-8")


@frozen(kw_only=True)
class ServerSetup:
    """What a server needs in one sandbox. When an edit changes this, the server is restarted."""

    environment: Mapping[str, str] = field(factory=dict)
    """Added to an environment that holds nothing of the user's."""
    generated: Mapping[Path, str] = field(factory=dict)
    """Files to write into the sandbox, such as a harmless stand-in for a manifest."""
    libraries: Mapping[Path, Path] = field(factory=dict)
    """For places in the sandbox, the installed module to copy there."""
    library_files: tuple[str, ...] = ()
    """The endings of the files that are copied: those that a server reads, and cannot run."""
    options: Mapping[str, object] = field(factory=dict)
    """The `initializationOptions`."""
    settings: Mapping[str, object] = field(factory=dict)
    """The answer to `workspace/configuration`, by section."""


@frozen(kw_only=True)
class LspServerSpec:
    """A language server that answers `textDocument/definition`."""

    name: str
    version: str
    command: Callable[[Sandbox], Sequence[str | Path]]
    """Gives the program and its arguments. A user's own settings may name another."""
    setup: Callable[[Sandbox], ServerSetup] = lambda _: ServerSetup()
    download: CondaPackages | NpmPackage | None = None
    """None when the server is installed with the plugin."""
    is_ready: Callable[[str, Mapping[str, object]], bool] | None = None
    """Tells, from a notification's method and parameters, that the server can be asked."""
    follows_edits: bool = True
    """False for a server that may answer before it has read a change. It is restarted instead."""
    guesses_overloads: bool = False
    """True for a server that picks an overload even where a library's types are missing."""
    needs_annotations: bool = False
    """True for a server that does not work out what a function with no annotation returns."""
    embedded_ending: str = ""
    """If given, the server reads the `Language.regions` of a file under its name and this."""
    language_id: str = ""
    """The protocol's name for the language, if `to_open` is given."""
    to_open: Callable[[Sandbox, Sequence[str]], Iterable[str]] | None = None
    """Chooses the files that must be open before the given ones are asked about."""
