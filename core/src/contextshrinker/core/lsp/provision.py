"""The per-user cache of language servers."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

from attrs import frozen

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.language import Language
from contextshrinker.core.lsp.process import GuardedProcess, ServerError, search_path, sweep
from contextshrinker.core.lsp.spec import CondaPackages, LspServerSpec
from contextshrinker.core.registry import Registry
from contextshrinker.core.store.locks import LockHeldError, ProcessLock
from contextshrinker.core.workspace.folders import cache_dir

_DOWNLOAD_SECONDS = 1800
_POLL_SECONDS = 0.1


class Installation:
    """One version of a server. Its `tools` folder is either complete or absent."""

    def __init__(self, spec: LspServerSpec) -> None:
        self.spec = spec
        self.folder = cache_dir().resolve() / "servers" / spec.name
        self.tools = self.folder / spec.version
        self.cache = self.folder / "cache"
        self.runs = self.folder / "runs"

    @property
    def missing_megabytes(self) -> int | None:
        """What must still be downloaded, or None if the server is there."""
        download = self.spec.download
        return download.megabytes if download and not self.tools.is_dir() else None

    def install(
        self, root: Path, report: Callable[[str], None], is_stopped: Callable[[], bool]
    ) -> None:
        """Download the server, or wait for the process that is doing so, unless stopped."""
        self.folder.mkdir(parents=True, exist_ok=True)
        name = f"{self.spec.name} {self.spec.version}"
        source = "conda-forge" if isinstance(self.spec.download, CondaPackages) else "npm"
        report(f"Downloading {name} from {source} (about {self.missing_megabytes} MB)")
        lock = ProcessLock(self.folder / "download.lock")
        while self.missing_megabytes is not None and not is_stopped():
            try:
                if lock.acquire() and self.missing_megabytes is not None:
                    self._download(root, is_stopped)
            except LockHeldError as error:
                raise ServerError(str(error)) from error
            finally:
                lock.release()

    def _download(self, root: Path, is_stopped: Callable[[], bool]) -> None:
        download = self.spec.download
        assert download
        command = [sys.executable, "-P", str(Path(__file__).with_name("download.py"))]
        if isinstance(download, CondaPackages):
            command += ["conda", str(self.tools), *download.specs]
        else:
            command += ["npm", str(self.tools), download.name, download.version]
        remedy = "Check the network and its proxy settings, then run `contextshrinker index`"
        deadline = time.monotonic() + _DOWNLOAD_SECONDS
        with closing(GuardedProcess(self.runs)) as process:
            child = process.start(command, {**os.environ, "PATH": search_path(root)})
            while child.returncode is None:
                if is_stopped():
                    return
                if time.monotonic() > deadline:
                    raise ServerError("took too long to download", remedy)
                with suppress(subprocess.TimeoutExpired):
                    child.communicate(timeout=_POLL_SECONDS)
            if child.returncode:
                cause = process.last_words() or f"the download ended with code {child.returncode}"
                raise ServerError(f"could not be downloaded: {cause}", remedy)
            (process.home / "tools").rename(self.tools)

    def size(self) -> int:
        """The bytes that every version of the server and its cache take."""
        total = 0
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(OSError):
                    total += os.lstat(os.path.join(folder, name)).st_size
        return total


@frozen
class ServerState:
    """A language's server on this machine."""

    name: str
    version: str
    state: Literal["bundled", "installed", "not installed", "custom"]
    size: int
    download_megabytes: int


def server_state(
    registry: Registry, language: Language, commands: Mapping[str, Sequence[str]]
) -> ServerState | None:
    """Describe the language's server, if its plugin has one."""
    spec = registry.server_spec(language, Path.cwd())
    if spec is None:
        return None
    installation = Installation(spec)
    size = installation.size()
    if command := commands.get(language.name):
        return ServerState(command[0], "", "custom", size, 0)
    if (missing := installation.missing_megabytes) is not None:
        return ServerState(spec.name, spec.version, "not installed", size, missing)
    state: Literal["installed", "bundled"] = "installed" if spec.download else "bundled"
    return ServerState(spec.name, spec.version, state, size, 0)


def remove_server(registry: Registry, language: Language) -> int:
    """Delete what was downloaded and cached for the language's server. Give the bytes freed."""
    spec = registry.server_spec(language, Path.cwd())
    if spec is None or not (installation := Installation(spec)).folder.exists():
        return 0
    if sweep(installation.runs):
        raise ContextShrinkerError(
            f"{spec.name} is in use. Stop the contextshrinker process that runs it, and try again."
        )
    size = installation.size()
    # Move it away first: a removal that is interrupted must not leave half a server in place.
    removed = installation.folder.with_name(f"{spec.name}.removed")
    shutil.rmtree(removed, ignore_errors=True)
    shutil.rmtree(installation.folder.rename(removed), ignore_errors=True)
    return size
