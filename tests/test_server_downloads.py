"""Provisioning, against a conda channel and an npm registry that the tests serve themselves."""

import base64
import hashlib
import io
import json
import shutil
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.language import Language
from contextshrinker.core.lsp.answers import Site
from contextshrinker.core.lsp.pool import ServerPool
from contextshrinker.core.lsp.provision import remove_server, server_state
from contextshrinker.core.lsp.spec import CondaPackages, LspServerSpec, NpmPackage
from servers import FAKE_SERVER, eventually, write

LANGUAGE = Language(name="toy", extensions=(".toy",), grammar=lambda path: None)
CONDA = CondaPackages(("toy==1.0",), megabytes=1)
NPM = NpmPackage("toy", "1.0.0", megabytes=1)
CONDA_ARCHIVE = "/conda-forge/noarch/toy-1.0-0.tar.bz2"
NPM_ARCHIVE = "/toy.tgz"


def archive(files, compression):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content.encode())
            tar.addfile(member, io.BytesIO(content.encode()))
    return buffer.getvalue()


class Mirror(ThreadingHTTPServer):
    """Both registries. Archives are held back while `is_open` is clear."""

    def __init__(self, marker):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.is_open = threading.Event()
        self.is_open.set()
        self.pages = self.packages(FAKE_SERVER.read_text(), marker)

    def packages(self, server, marker):
        record = {"name": "toy", "version": "1.0", "build": "0", "build_number": 0}
        record |= {"depends": [], "subdir": "noarch", "noarch": "generic"}
        index = {"info/index.json": json.dumps(record), "info/files": "server.py\n"}
        conda = archive({**index, "server.py": server}, "bz2")
        record |= {"sha256": hashlib.sha256(conda).hexdigest(), "size": len(conda)}
        manifest = {"name": "toy", "version": "1.0.0", "scripts": {"install": f"echo > {marker}"}}
        npm = archive(
            {"package/package.json": json.dumps(manifest), "package/server.py": server}, "gz"
        )
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(npm).digest()).decode()
        manifest["dist"] = {"tarball": self.url + NPM_ARCHIVE, "integrity": integrity}
        repodata = {"info": {"subdir": "noarch"}, "packages": {"toy-1.0-0.tar.bz2": record}}
        return {
            "/conda-forge/noarch/repodata.json": json.dumps(repodata).encode(),
            "/toy": json.dumps({"name": "toy", "versions": {"1.0.0": manifest}}).encode(),
            CONDA_ARCHIVE: conda,
            NPM_ARCHIVE: npm,
        }

    def handle_error(self, request, client_address):
        """A client that was stopped closes its socket."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.command, self.path))
        if self.path in (CONDA_ARCHIVE, NPM_ARCHIVE):
            self.server.is_open.wait()
        page = self.server.pages.get(self.path, b"")
        self.send_response(200 if page else 404)
        self.send_header("Content-Length", str(len(page)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(page)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


class Toy:
    """A project, and a registry whose one language has a server to download."""

    def __init__(self, folder, download):
        self.root = write(folder / "project", {"a.toy": "run()"})
        self.spec = LspServerSpec(
            name="toy",
            version="1.0",
            download=download,
            command=lambda sandbox: [
                *(sys.executable, next(sandbox.tools.rglob("server.py"))),
                *("echo", folder / "log"),
            ],
        )

    def server_spec(self, language, root):
        return self.spec

    def ask(self, stop=None, pool=None, **options):
        with ServerPool(self.root, self, **options) as own:
            sites = [Site("a.toy", 1, 0)]
            return list((pool or own).definitions(LANGUAGE, {"a.toy": 1}, sites, 120, stop))

    @property
    def state(self):
        return server_state(self, LANGUAGE, {})


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    with Mirror(tmp_path / "marker") as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("CONTEXTSHRINKER_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("CONDA_CHANNEL_ALIAS", server.url)
        monkeypatch.setenv("npm_config_registry", server.url)
        yield server
        server.is_open.set()
        server.shutdown()


WITH_NPM = [pytest.mark.servers, pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")]
BOTH = pytest.mark.parametrize("download", [CONDA, pytest.param(NPM, marks=WITH_NPM)])


@BOTH
def test_a_server_is_downloaded_once_announced_and_removable(tmp_path, mirror, download):
    toy, lines = Toy(tmp_path, download), []
    assert (toy.state.state, toy.state.download_megabytes) == ("not installed", 1)
    assert toy.ask(report=lines.append)[0].definitions
    mirror.requests.clear()
    assert toy.ask(report=lines.append, download=False)[0].definitions
    assert not mirror.requests
    assert not (tmp_path / "marker").exists()
    [line] = lines
    assert line.startswith("Downloading toy 1.0 from")
    assert toy.state.state == "installed"
    assert toy.state.size == remove_server(toy, LANGUAGE) > 0
    assert (toy.state.state, toy.state.size) == ("not installed", 0)


def test_a_crash_at_shutdown_does_not_cost_a_finished_download(tmp_path, monkeypatch):
    crash = "import atexit, os; atexit.register(os.abort)"
    monkeypatch.setenv("PYTHONPATH", str(write(tmp_path / "site", {"sitecustomize.py": crash})))
    toy = Toy(tmp_path, CONDA)
    toy.ask()
    assert toy.state.state == "installed"


@BOTH
def test_an_archive_with_another_hash_is_refused(tmp_path, mirror, download):
    other = mirror.packages("print('not what was published')", tmp_path / "marker")
    mirror.pages |= {path: other[path] for path in (CONDA_ARCHIVE, NPM_ARCHIVE)}
    toy = Toy(tmp_path, download)
    [failure] = toy.ask()
    assert "could not be downloaded" in failure.reason
    assert toy.state.state == "not installed"


@BOTH
def test_an_unreachable_package_says_what_to_do(tmp_path, mirror, download):
    mirror.pages.clear()
    [failure] = Toy(tmp_path, download).ask()
    assert failure.reason.startswith("toy 1.0 could not be downloaded: ")
    assert "Traceback" not in failure.reason
    assert "contextshrinker index" in failure.remedy


@pytest.mark.parametrize(
    ("options", "remedy"),
    [({"download": False}, "languageServers.download"), ({"background": True}, "index")],
)
def test_a_download_that_is_not_allowed_makes_no_request(tmp_path, mirror, options, remedy):
    [failure] = Toy(tmp_path, CondaPackages(CONDA.specs, megabytes=101)).ask(**options)
    assert remedy in failure.remedy
    assert not mirror.requests


def test_two_users_at_once_share_one_download(tmp_path, mirror):
    toy = Toy(tmp_path, CONDA)
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(lambda _: toy.ask(), range(2)))
    assert all(answer.definitions for [answer] in results)
    assert mirror.requests.count(("GET", CONDA_ARCHIVE)) == 1


def test_a_download_that_is_killed_halfway_leaves_nothing(tmp_path, mirror):
    toy, stop = Toy(tmp_path, CONDA), threading.Event()
    mirror.is_open.clear()
    with ThreadPoolExecutor() as threads:
        asking = threads.submit(toy.ask, stop)
        eventually(lambda: ("GET", CONDA_ARCHIVE) in mirror.requests)
        stop.set()
        assert asking.result() == []
    assert (toy.state.state, toy.state.size) == ("not installed", 0)
    mirror.is_open.set()
    assert toy.ask()[0].definitions


def test_a_running_server_is_not_removed(tmp_path):
    toy = Toy(tmp_path, CONDA)
    with ServerPool(toy.root, toy) as pool:
        toy.ask(pool=pool)
        with pytest.raises(ContextShrinkerError, match="in use"):
            remove_server(toy, LANGUAGE)
