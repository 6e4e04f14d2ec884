"""One running language server, in its sandbox."""

import os
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from lsprotocol import types

from contextshrinker.core.dependencies import Dependencies
from contextshrinker.core.language import Language
from contextshrinker.core.lsp.answers import Answer, Site
from contextshrinker.core.lsp.connection import Connection, Message, ServerExitedError
from contextshrinker.core.lsp.inquiry import Inquiry
from contextshrinker.core.lsp.mirror import Mirror, copy_libraries, write
from contextshrinker.core.lsp.process import GuardedProcess, ServerError, is_inside, search_path
from contextshrinker.core.lsp.provision import Installation
from contextshrinker.core.lsp.spec import Sandbox, ServerSetup

_POLL_SECONDS = 0.05
_CAPABILITIES = types.ClientCapabilities(
    workspace=types.WorkspaceClientCapabilities(
        configuration=True,
        did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(
            dynamic_registration=True
        ),
    ),
    window=types.WindowClientCapabilities(work_done_progress=True),
)
_PRIVATE_FOLDERS = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP")


class Session:
    """Call `update`, `start`, and then `ask` and `update` in any order."""

    def __init__(
        self,
        root: Path,
        language: Language,
        installation: Installation,
        dependencies: Sequence[Dependencies] = (),
    ) -> None:
        self._dependencies = dependencies
        self._root = root
        self._installation = installation
        self._spec = installation.spec
        self._process = GuardedProcess(installation.runs)
        source = self._process.folder / "source"
        self._mirror = Mirror(root, language, source, self._spec.embedded_ending)
        self._setup: ServerSetup | None = None
        self._connection: Connection | None = None
        self._handshake: int | None = None
        self._ready = threading.Event()
        self._opened: dict[str, int] = {}  # the version of each open file

    def update(self, files: Mapping[str, object]) -> bool:
        """Follow the edits. False means that a new session is needed."""
        manifests = dict(self._mirror.manifests)
        changes = self._mirror.update(files)
        if self._connection is None:
            return True
        if not self._connection.is_open:
            return False
        if not changes and manifests == self._mirror.manifests:
            return True
        if self._handshake or not self._spec.follows_edits:
            return False
        if self._spec.setup(self._sandbox()) != self._setup:
            return False
        events = [types.FileEvent(self._mirror.uri(path), kind) for path, kind in changes.items()]
        changed = types.DidChangeWatchedFilesParams(events)
        self._connection.notify(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, changed)
        for path in changes.keys() & self._opened.keys():
            self._send_text(path)
        return True

    def start(self, custom_command: Sequence[str] | None, *, nice: bool) -> None:
        sandbox = self._sandbox()
        self._setup = setup = self._spec.setup(sandbox)
        sandbox.cache.mkdir(exist_ok=True)
        sandbox.cache.chmod(0o700)  # it holds what the server has learnt of the source
        copy_libraries(setup.libraries, setup.library_files)
        for file, content in setup.generated.items():
            write(file, content)
        environment = dict.fromkeys(_PRIVATE_FOLDERS, str(sandbox.home))
        environment |= {"LC_ALL": "C.UTF-8", "PATH": str(sandbox.tools), **setup.environment}
        if "SYSTEMROOT" in os.environ:  # Windows starts nothing without it
            environment["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
        command: Sequence[str | Path]
        if custom_command:
            environment["PATH"] = search_path(self._root)
            command = [self._find(custom_command[0]), *custom_command[1:]]
        else:
            command = self._spec.command(sandbox)
        child = self._process.start(command, environment, nice=nice)
        self._connection = Connection(child, setup.settings, self._on_notification)
        uri = sandbox.source.as_uri()
        params = types.InitializeParams(
            capabilities=_CAPABILITIES,
            process_id=os.getpid(),
            root_uri=uri,
            workspace_folders=[types.WorkspaceFolder(uri, "source")],
            initialization_options=dict(setup.options),
        )
        self._handshake = self._connection.request(types.INITIALIZE, params)

    def wait_until_ready(self, is_over: Callable[[], bool], impatient: Callable[[], bool]) -> bool:
        """Finish the handshake, and wait for the ready signal unless `impatient` says otherwise."""
        assert self._connection
        while self._handshake or not (self._ready.is_set() or impatient()):
            if is_over():
                return False
            # The reply stays a dictionary: lsprotocol cannot structure every server's.
            if (reply := self._reply()) and reply["id"] == self._handshake:
                if "result" not in reply:
                    raise ServerError(f"refused to start: {str(reply.get('error'))[:300]}")
                self._handshake = None
                self._connection.notify(types.INITIALIZED, types.InitializedParams())
                if self._spec.is_ready is None:
                    self._ready.set()
        self._ready.set()
        return True

    def ask(self, sites: Sequence[Site], is_over: Callable[[], bool]) -> Iterator[Answer]:
        assert self._connection
        if self._spec.to_open:
            paths = sorted({site.path for site in sites} & self._mirror.sources.keys())
            for path in self._spec.to_open(self._sandbox(), paths):
                if path not in self._opened:
                    self._send_text(path)
        yield from Inquiry(self._connection, self._mirror, self._reply).answers(sites, is_over)

    def close(self) -> None:
        """Kill the server: it has nothing to save, and some take seconds to leave politely."""
        self._process.close()

    def _sandbox(self) -> Sandbox:
        return Sandbox(
            source=self._mirror.folder,
            home=self._process.home,
            cache=self._installation.cache,
            tools=self._installation.tools,
            files=sorted(self._mirror.sources),
            manifests=dict(sorted(self._mirror.manifests.items())),
            dependencies=self._dependencies,
        )

    def _find(self, program: str) -> str:
        found = shutil.which(os.path.expanduser(program), path=search_path(self._root))
        if found is None:
            raise ServerError("was not found")
        if not os.path.isabs(found) or is_inside(Path(found), self._root):
            raise ServerError("was not run, because it may be a file of the repository")
        return found

    def _on_notification(self, method: str, params: Mapping[str, object]) -> None:
        if self._spec.is_ready and self._spec.is_ready(method, params):
            self._ready.set()

    def _send_text(self, path: str) -> None:
        """Open a file, replace the text of an open one, or close one that is gone."""
        assert self._connection
        notify, uri = self._connection.notify, self._mirror.uri(path)
        content, version = self._mirror.sources.get(path), self._opened.pop(path, 0) + 1
        if content is None:
            closed = types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri))
            notify(types.TEXT_DOCUMENT_DID_CLOSE, closed)
            return
        self._opened[path] = version
        if version == 1:
            item = types.TextDocumentItem(uri, self._spec.language_id, version, content)
            notify(types.TEXT_DOCUMENT_DID_OPEN, types.DidOpenTextDocumentParams(item))
        else:
            change = types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(version, uri),
                [types.TextDocumentContentChangeWholeDocument(content)],
            )
            notify(types.TEXT_DOCUMENT_DID_CHANGE, change)

    def _reply(self) -> Message | None:
        assert self._connection
        try:
            return self._connection.reply(_POLL_SECONDS)
        except ServerExitedError as error:
            words = self._process.last_words()
            raise ServerError(f"{error}: {words}" if words else str(error)) from None
