"""Nothing leaves the machine or reaches its other users, and what is stuck says why."""

import asyncio
import os
import socket
import stat
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from mcp import Client
from mcp.shared.exceptions import MCPError

from contextshrinker.core import ContextShrinkerError, Project
from contextshrinker.core.search.cache import ResultCache
from contextshrinker.core.store import locks
from contextshrinker.core.store.errors import unwritable
from contextshrinker.loopback import is_held_by_own_process, is_own_connection
from contextshrinker.render.output import write_document
from contextshrinker.server import create_server
from contextshrinker.usage.history import history_folder
from support import callers, not_under_wine, write

posix = pytest.mark.skipif(os.name != "posix", reason="needs file modes, signals or forks")
TREE = {"tree.py": "def leaf(): ...\ndef branch(): leaf()\n"}


def python(script, *arguments, **options):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def as_a_new_user(home, **variables):
    """An environment with an empty home, and with none of the switches that our own may hold."""
    home.mkdir()
    switches = ("ORT_", "XDG_", "CONTEXTSHRINKER_", "HF_HOME", "HF_HUB_DISABLE", "DO_NOT_TRACK")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(switches)}
    ours = {"HOME": str(home), "USERPROFILE": str(home), "CONTEXTSHRINKER_HOME": f"{home}-ours"}
    return kept | ours | variables


OFFLINE_SESSION = """
import sys
from contextshrinker.core import Project
reaching_out = ("socket.connect", "socket.getaddrinfo")
sys.addaudithook(lambda event, details: event in reaching_out and print(event, details))
with Project(sys.argv[1]) as project:
    project.index()
    print(project.search_code("what does branch call").results[0].file)
"""


@pytest.mark.models
def test_a_fresh_home_stays_empty_and_only_the_download_connects(repository, cli, tmp_path):
    root, environment = repository(TREE), as_a_new_user(tmp_path / "home")
    assert "2 of 2 chunks" in cli(root, "index", env=environment).stdout
    write(root, {"more.py": "def grow(tree): tree.leaf()\n"})  # for the model and the server
    session = python(OFFLINE_SESSION, root, env=environment)
    assert session.stdout == "tree.py\n", session.stderr
    assert list((tmp_path / "home").iterdir()) == []


@pytest.mark.slow
def test_the_default_model_is_asked_for_by_revision_and_without_a_token(repository, cli, tmp_path):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers["Authorization"]))
            self.send_error(403)

        do_GET = do_POST = do_HEAD

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        endpoint = f"http://127.0.0.1:{hub.server_port}"
        environment = as_a_new_user(
            tmp_path / "home", HF_ENDPOINT=endpoint, HF_TOKEN="made-up", no_proxy="127.0.0.1"
        )
        cli(repository(TREE), "index", "--no-lsp", env=environment)
        hub.shutdown()
    ((path, token),) = set(requests)
    assert len(path.removesuffix("/tokenizer.json").rpartition("/")[2]) == 40
    assert token is None


@pytest.mark.parametrize("is_own", [is_own_connection, is_held_by_own_process])
@not_under_wine("Wine lists no connections of a process")
def test_only_a_connection_that_this_user_holds_is_its_own(is_own):
    with socket.create_server(("127.0.0.1", 0)) as server:
        with socket.create_connection(server.getsockname()) as client:
            ports = client.getsockname()[1], server.getsockname()[1]
            assert is_own(*ports)
        assert not is_own(*ports)


@posix
def test_what_we_write_is_for_this_user_alone(repository, cli):
    root = repository(TREE)
    for command in ("visualize", "analyze"):
        assert cli(root, command, umask=0o022).returncode == 0
    ResultCache(root / ".contextshrinker/db/vectors.0.sqlite").set_note("problem", "none")
    written = [
        *root.glob(".contextshrinker/db/index-*"),
        *root.glob(".contextshrinker/db/*.sqlite"),
        *root.glob(".contextshrinker/*.html"),
        *root.glob("*.md"),
        *history_folder(root).iterdir(),
    ]
    assert [stat.S_IMODE(path.stat().st_mode) for path in written] == [0o600] * 7

    (cache,) = root.glob(".contextshrinker/db/*.cache")
    cache.chmod(0o644)
    cli(write(root, {"new.py": ""}), "index", "--quick")
    assert stat.S_IMODE(cache.stat().st_mode) == 0o600


@posix
def test_a_pipe_is_written_to_and_a_link_to_one_is_not(tmp_path):
    pipe, link = tmp_path / "pipe", tmp_path / "link"
    os.mkfifo(pipe)
    link.symlink_to(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_document(pipe, "named")
        write_document(link, "planted")
        assert reader.read() == b"named"
    assert pipe.is_fifo()


def test_two_data_folders_keep_an_index_each_until_one_is_abandoned(
    repository, tmp_path, monkeypatch
):
    root = repository(TREE)

    def indexes_after_an_edit(user):
        monkeypatch.setenv("CONTEXTSHRINKER_HOME", str(tmp_path / user))
        write(root, {f"{user}.py": ""})
        with Project(root) as project:
            project.index(quick=True)
            return len(list(project.db.glob("*.kuzu")))

    assert [indexes_after_an_edit("host"), indexes_after_an_edit("container")] == [1, 2]
    for path in root.glob(".contextshrinker/db/*"):
        os.utime(path, (1, 1))
    assert indexes_after_an_edit("new") == 1


KILLED_AS_LINKING_STARTS = """
import os, sys
from contextshrinker.core import Project
Project(sys.argv[1], on_progress=lambda at: at.stage == "Linking" and os._exit(9)).index(quick=True)
"""


@pytest.mark.slow
def test_killed_runs_pile_nothing_up_and_keep_what_was_parsed(repository):
    root = repository(TREE)
    for _ in range(2):
        assert python(KILLED_AS_LINKING_STARTS, root).returncode == 9
    assert len(list(root.glob(".contextshrinker/db/*.texts"))) == 1
    unable_to_parse = "import contextshrinker.core.extract as package; package.extract = None\n"
    asking = (
        "import sys; from contextshrinker.core import Project\n"
        "print(Project(sys.argv[1]).search_codebase('leaf'))"
    )
    assert "tree.py::leaf" in python(unable_to_parse + asking, root).stdout


HOLDING_THE_LOCK = """
import pathlib, sys
from contextshrinker.core.store.folder import IndexFolder
with IndexFolder(pathlib.Path(sys.argv[1])).lock("writer", print):
    print(flush=True)
    input()
"""


@not_under_wine("Wine does not show that a process is suspended")
def test_a_suspended_writer_is_named(repository, monkeypatch):
    monkeypatch.setattr(locks, "SUSPENDED_SECONDS", 0.3)
    root, stages = repository(TREE), []
    command = [sys.executable, "-c", HOLDING_THE_LOCK, root]

    def suspend_the_writer(progress):
        stages.append(progress.stage)
        if progress.stage.startswith("Waiting"):
            writer.suspend()

    with Project(root, on_progress=suspend_the_writer) as project:
        with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
            try:
                writer.stdout.readline()
                with pytest.raises(ContextShrinkerError, match=f"{writer.pid}, which is suspended"):
                    project.get_symbol("leaf")
            finally:
                writer.kill()
        assert stages[0] == f"Waiting for process {writer.pid}, which is indexing"
        assert callers(project, "leaf") == {"tree.py::branch"}


FORKING = """
import os, sys
from contextshrinker.core import ContextShrinkerError, Project
project = Project(sys.argv[1])
project.get_symbol("leaf")
if os.fork() == 0:
    try:
        project.get_symbol("leaf")
    except ContextShrinkerError as error:
        print(error)
    print(len(Project(sys.argv[1]).get_call_chain("leaf").trees))
    sys.exit()
os.wait()
print(len(project.get_call_chain("leaf").trees))
"""


@posix
@pytest.mark.slow
def test_after_a_fork_the_old_project_refuses_and_a_new_one_answers(repository):
    refusal, *answers = python(FORKING, repository(TREE)).stdout.splitlines()
    assert "after a fork" in refusal
    assert answers == ["1", "1"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.slow
def test_a_small_project_needs_little_address_space(repository, cli):
    import resource

    def within(megabytes):
        return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)

    root = repository(TREE)
    assert "ulimit -v" in cli(root, "call-chain", "leaf", preexec_fn=within(500)).stderr
    assert "branch" in cli(root, "call-chain", "leaf", preexec_fn=within(3000)).stdout
    assert "ulimit -v" in cli(root, "call-chain", "leaf", preexec_fn=within(500)).stderr


@pytest.mark.parametrize(
    ("cause", "remedy"),
    [
        ("No space left on device", "Free some disk space"),
        ("Too many open files", "ulimit -n"),
        ("File name too long", "short, plain path"),
        ("Permission denied", "that you can write"),
    ],
)
def test_a_failure_to_write_gets_the_remedy_of_its_cause(tmp_path, cause, remedy):
    message = str(unwritable(tmp_path, cause))
    assert remedy in message
    assert ("disk space" in message) == ("disk space" in remedy)


@posix
def test_a_project_that_has_moved_says_so(project):
    opened = project(TREE)
    opened.index(quick=True)
    opened.root.rename(f"{opened.root}-moved")
    with pytest.raises(ContextShrinkerError, match="has been moved or deleted"):
        opened.get_symbol("leaf")
    assert not opened.root.exists()


def test_an_unknown_tool_is_an_error_of_the_protocol(project):
    async def call():
        async with Client(create_server(project(TREE))) as client:
            with pytest.raises(MCPError) as raised:
                await client.call_tool("absent", {})
            return raised.value.code

    assert asyncio.run(call()) == -32602


@pytest.mark.slow
def test_a_cancelled_query_ends_its_worker(project, monkeypatch):
    monkeypatch.setattr("contextshrinker.core.query.cypher.SECONDS", 600)
    opened = project(TREE)
    opened.index(quick=True)
    endless = "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN max(sqrt(a * b))"
    others = set(psutil.Process().children())

    async def cancel_once_it_runs():
        async with Client(create_server(opened)) as client:
            call = asyncio.create_task(client.call_tool("query_graph", {"cypher": endless}))
            while not (started := set(psutil.Process().children()) - others):
                await asyncio.sleep(0.01)
            call.cancel()
            deadline = time.monotonic() + 30
            while any(worker.is_running() for worker in started):
                assert time.monotonic() < deadline
                await asyncio.sleep(0.01)

    asyncio.run(cancel_once_it_runs())
