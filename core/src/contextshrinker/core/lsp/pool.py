"""The language servers of one workspace: started on demand, and stopped when idle."""

from __future__ import annotations

import shlex
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from attrs import define, field

from contextshrinker.core.dependencies import Dependencies
from contextshrinker.core.language import Language
from contextshrinker.core.lsp.answers import Answer, Failure, Site
from contextshrinker.core.lsp.process import ServerError
from contextshrinker.core.lsp.provision import Installation
from contextshrinker.core.lsp.spec import LspServerSpec
from contextshrinker.core.registry import Registry, describe

if TYPE_CHECKING:
    from contextshrinker.core.lsp.session import Session

BACKGROUND_MEGABYTES = 100


@define
class _Slot:
    """One language's server. Whoever holds `lock` may use or stop it."""

    lock: threading.Lock = field(factory=threading.Lock)
    session: Session | None = None
    timer: threading.Timer | None = None
    dependencies: Sequence[Dependencies] = ()

    def stop(self) -> None:
        session, self.session = self.session, None
        if session:
            session.close()

    def stop_if_idle(self) -> None:
        if self.lock.acquire(blocking=False):
            try:
                self.stop()
            finally:
                self.lock.release()


class ServerPool:
    """Asks language servers for definitions. Each language may be asked from its own thread."""

    def __init__(
        self,
        root: Path,
        registry: Registry,
        *,
        download: bool = True,
        commands: Mapping[str, Sequence[str]] | None = None,
        background: bool = False,
        report: Callable[[str], None] = lambda line: None,
        idle_seconds: float = 300,
    ) -> None:
        self._root = root
        self._registry = registry
        self._download = download
        self._commands = commands or {}
        self._background = background
        self._report = report
        self._idle_seconds = idle_seconds
        self._slots: dict[str, _Slot] = {}
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def serves(self, language: Language) -> bool:
        return bool(self.release(language))

    def release(self, language: Language) -> str:
        """Names the server that answers for a language. Empty if there is none."""
        if command := self._commands.get(language.name):
            return shlex.join(command)
        try:
            spec = self._registry.server_spec(language, self._root)
        except Exception:  # `definitions` reports it
            return f"The {language.name} language server"
        return f"{spec.name} {spec.version}" if spec else ""

    def definitions(
        self,
        language: Language,
        files: Mapping[str, object],
        sites: Sequence[Site],
        budget: float,
        stop: threading.Event | None = None,
        dependencies: Sequence[Dependencies] = (),
    ) -> Iterator[Answer | Failure]:
        """Yield answers as they come, and last the failure, if any. Other sites were not asked.

        `files` maps each file of the language, manifests too, to its content hash. The `budget` is
        in seconds, and starts after any download.
        """
        if not sites or not self.serves(language):
            return
        slot = self._slots.setdefault(language.name, _Slot())
        failure = None
        with slot.lock:
            if slot.timer:
                slot.timer.cancel()
            try:
                if slot.dependencies != dependencies:
                    slot.stop()
                    slot.dependencies = dependencies
                yield from self._ask(
                    slot,
                    language,
                    files,
                    sites,
                    budget,
                    lambda: self._closed.is_set() or bool(stop and stop.is_set()),
                )
            except Exception as error:  # a server or its plugin costs only its own refinement
                slot.stop()
                failure = self._failure(language, error)
            finally:
                if self._closed.is_set():
                    slot.stop()
                elif slot.session:
                    slot.timer = threading.Timer(self._idle_seconds, slot.stop_if_idle)
                    slot.timer.daemon = True
                    slot.timer.start()
        if failure:
            yield failure

    def close(self) -> None:
        """Stop every server. One that is being asked stops as that call ends, which is at once."""
        self._closed.set()
        for slot in list(self._slots.values()):
            if slot.timer:
                slot.timer.cancel()
            slot.stop_if_idle()

    def _ask(
        self,
        slot: _Slot,
        language: Language,
        files: Mapping[str, object],
        sites: Sequence[Site],
        budget: float,
        is_stopped: Callable[[], bool],
    ) -> Iterator[Answer]:
        custom = self._commands.get(language.name)
        spec = self._registry.server_spec(language, self._root)
        installation = Installation(
            spec or LspServerSpec(name=language.name, version="custom", command=lambda _: ())
        )
        if not custom:
            self._provision(installation, is_stopped)
        if is_stopped():
            return
        from contextshrinker.core.lsp.session import Session  # lsprotocol is slow to import

        started = time.monotonic()
        if slot.session and not slot.session.update(files):
            slot.stop()
        if slot.session is None:
            slot.session = Session(self._root, language, installation, slot.dependencies)
            slot.session.update(files)
            slot.session.start(custom, nice=self._background)

        def is_over() -> bool:
            return is_stopped() or time.monotonic() - started > budget

        def impatient() -> bool:
            """The user's own server may never send the signal that the plugin's does."""
            return bool(custom) and time.monotonic() - started > budget / 2

        answered = False
        if slot.session.wait_until_ready(is_over, impatient):
            for answer in slot.session.ask(sites, is_over):
                answered = True
                yield answer
        if not answered and is_over() and not is_stopped():
            raise ServerError(
                f"gave no answer in {budget:.3g} s",
                "Run `contextshrinker index` when the machine is less busy",
            )

    def _provision(self, installation: Installation, is_stopped: Callable[[], bool]) -> None:
        megabytes = installation.missing_megabytes
        if megabytes is None:
            return
        if not self._download:
            raise ServerError(
                "is not installed, and downloads are turned off",
                "Set languageServers.download or languageServers.commands in your user settings",
            )
        if self._background and megabytes > BACKGROUND_MEGABYTES:
            raise ServerError(
                f"is not installed, and {megabytes} MB is too much to download in the background",
                "Run `contextshrinker index` to download it",
            )
        installation.install(self._root, self._report, is_stopped)

    def _failure(self, language: Language, error: Exception) -> Failure:
        if language.name in self._commands:
            remedy = f"Check languageServers.commands.{language.name} in your user settings"
        else:
            remedy = (
                f"Run `contextshrinker index` to try again, after `contextshrinker plugins"
                f" --remove {language.name}` if it keeps failing"
            )
        name = self.release(language)
        if isinstance(error, ServerError):
            return Failure(language.name, f"{name} {error}".rstrip("."), error.remedy or remedy)
        return Failure(language.name, f"{name} could not be run: {describe(error)}", remedy)
