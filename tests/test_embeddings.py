"""Providers, approval and the cache, against a small server that can be made to fail."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.project import Project
from contextshrinker.core.search.endpoints import EVERYWHERE, set_approval
from contextshrinker.core.workspace.settings import UserSettings, save_user_settings
from searching import SHOP, Searchable
from support import commit, git, write

TOPICS = [("photo", "thumbnail"), ("card", "money"), ("webhook", "callback")]
KEY = "key-of-the-test"


def texts_in(body):
    return body.get("input") or [message["content"] for message in body["messages"]]


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        state = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        state.requests.append(body)
        status, reply = 200, {}
        if state.failures:
            status, reply = state.failures.pop(0), {"error": self.headers["Authorization"]}
        elif any(refuse(text) for refuse in state.refusals for text in texts_in(body)):
            status, reply = 400, {"error": "the input length exceeds the context length"}
        elif "messages" in body:
            about = "origami" if "rotate_image" in body["messages"][0]["content"] else "something"
            reply = {"choices": [{"message": {"content": f"Does {about}.\nMore."}}]}
        else:
            vectors = [
                [sum(word in text for word in topic) for topic in TOPICS] + [0.1] * state.padding
                for text in body["input"]
            ]
            reply = {"data": [{"index": i, "embedding": v} for i, v in enumerate(vectors)][::-1]}
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTEXTSHRINKER_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.requests, server.failures, server.padding = [], [], 1
        server.refusals = []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def open_shop(server, tmp_path):
    def open_shop(files=SHOP, approved=True, contextual=None, **embeddings):
        set_approval(str(tmp_path), server.url, approved)
        embeddings = {"provider": "openai", "openaiUrl": server.url} | embeddings
        return Searchable(files, tmp_path, embeddings=embeddings, contextual=contextual or {})

    return open_shop


def sent(server):
    texts = [text for body in server.requests for text in body.get("input", ())]
    server.requests.clear()
    return texts


def test_nothing_is_sent_until_this_user_approves_it_for_this_project(server, open_shop):
    set_approval("/another/project", server.url, True)
    shop = open_shop(
        approved=False, contextual={"enabled": True, "provider": "openai", "model": "m"}
    )
    assert "contextshrinker approve" in shop.catch_up().problem
    assert shop.names("webhook")
    assert server.requests == []
    set_approval(EVERYWHERE, server.url + "/", True)
    assert shop.catch_up().problem is None
    set_approval(EVERYWHERE, server.url, False)
    server.requests.clear()
    assert shop.names("webhook")
    assert server.requests == []


def test_the_command_says_revoked_only_when_no_more_is_sent(server, project, cli, monkeypatch):
    monkeypatch.delenv("CONTEXTSHRINKER_EMBEDDINGS")
    settings = json.dumps({"embeddings": {"provider": "openai", "openaiUrl": server.url}})
    found = project({".contextshrinker/config.json": settings, "a.py": "A = 1"})
    assert cli(found.root, "approve", stdin=None, input="y\n").returncode == 0
    assert cli(found.root, "approve", server.url, "--everywhere").returncode == 0
    refused = cli(found.root, "approve", "--revoke")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "--everywhere" in refused.stderr
    assert cli(found.root, "approve", server.url).returncode == 0
    assert "Revoked" in cli(found.root, "approve", "--revoke", "--everywhere").stdout
    assert "has not approved" in found.index(language_servers=False).second_pass["embeddings"]
    assert server.requests == []


def test_only_changed_chunks_are_embedded_again(server, open_shop):
    status = open_shop().catch_up()
    assert status.embedded == status.total == len(sent(server))
    shop = open_shop()
    assert shop.names("thumbnail") == ["Pictures.resize_image"]
    assert sent(server) == ["thumbnail"]
    shop.files["shop/hooks.py"] = "\n\n" + SHOP["shop/hooks.py"].replace('"ok"', '"fine"')
    assert shop.catch_up() == status
    assert ["fine" in text for text in sent(server)] == [True]
    assert shop.names("thumbnail") == ["Pictures.resize_image"]


def test_a_new_worktree_starts_from_the_vectors_of_its_sibling(
    server, project, tmp_path, monkeypatch
):
    monkeypatch.delenv("CONTEXTSHRINKER_EMBEDDINGS")
    set_approval(EVERYWHERE, server.url, True)
    settings = json.dumps({"embeddings": {"provider": "openai", "openaiUrl": server.url}})
    first = project(SHOP | {".contextshrinker/config.json": settings})
    commit(first.root)
    done = first.index(language_servers=False).second_pass["embeddings"]
    assert len(sent(server)) > 1
    git(first.root, "worktree", "add", tmp_path / "second")
    write(tmp_path / "second", {"shop/hooks.py": SHOP["shop/hooks.py"].replace('"ok"', '"fine"')})
    with Project(tmp_path / "second") as second:
        assert second.index(language_servers=False).second_pass["embeddings"] == done
        assert ["fine" in text for text in sent(server)] == [True]
        assert second.search_code("thumbnail").results[0].name == "Pictures.resize_image"


def test_vectors_of_two_models_never_mix(server, open_shop):
    open_shop().catch_up()
    other = open_shop(openaiModel="other")
    assert other.names("thumbnail") == []
    other.catch_up()
    server.padding = 5  # the same name now gives another size
    assert other.names("thumbnail") == []
    assert other.semantics.status(other.index).embedded == 0
    other.catch_up()
    assert other.names("thumbnail") == ["Pictures.resize_image"]


def test_stopped_work_is_kept_and_requests_are_batched(server, open_shop):
    shop = open_shop({"a.rb": "".join(f"def f{number}\nend\n" for number in range(100))})
    shop.catch_up(stop=lambda: bool(server.requests))
    assert len(sent(server)) == 32
    assert shop.catch_up().embedded == 100
    assert len(sent(server)) == 68


def test_a_passing_failure_is_retried(server, open_shop):
    server.failures = [429, 503]
    status = open_shop().catch_up()
    assert (status.problem, status.embedded) == (None, status.total)


@pytest.mark.parametrize("code", [401, 307, 200])
def test_a_lasting_failure_is_explained_without_the_key(server, open_shop, code):
    server.failures = [code] * 9
    open_shop().catch_up()
    assert len(server.requests) == 1
    shop = open_shop()
    status = str(shop.semantics.status(shop.index))
    assert server.url in status
    assert KEY not in status + repr(open_shop(openaiApiKey=KEY).settings)
    assert shop.names("signature")[0] == "verify_signature"


def test_a_question_does_not_wait_again_for_a_provider_that_is_down(server, open_shop):
    shop = open_shop()
    shop.catch_up()
    server.failures = [500] * 9
    assert shop.names("signature") == shop.names("signature") != []
    assert len(server.failures) == 8
    assert "500" in shop.semantics.status(shop.index).problem


def test_loopback_does_not_go_through_a_proxy(server, open_shop, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as proxy:
        closed_port = proxy.server_port
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{closed_port}")
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    assert open_shop().catch_up().problem is None


def test_credentials_are_not_sent(server, project, monkeypatch):
    monkeypatch.delenv("CONTEXTSHRINKER_EMBEDDINGS")
    set_approval(EVERYWHERE, server.url, True)
    settings = json.dumps({"embeddings": {"provider": "openai", "openaiUrl": server.url}})
    files = {"app.yml": "host: db\npassword: hunter2\n", ".contextshrinker/config.json": settings}
    opened = project(files)
    opened.index(language_servers=False)
    opened.search_code("who uses pg://app:hunter2@db")
    texts = " ".join(sent(server))
    assert "host db" in texts
    assert "who uses" in texts
    assert "hunter" not in texts


def test_a_damaged_store_is_made_again(open_shop, tmp_path):
    status = open_shop().catch_up()
    (store,) = tmp_path.glob("vectors.*.sqlite")
    store.write_bytes(b"no database" * 1000)
    assert open_shop().catch_up() == status


def test_summaries_are_searched_and_cached(server, open_shop):
    options = {
        "provider": "none",
        "contextual": {"enabled": True, "provider": "openai", "model": "m"},
    }
    open_shop(**options).catch_up()
    server.requests.clear()
    shop = open_shop(**options)
    shop.catch_up()
    assert shop.names("origami") == ["Pictures.rotate_image"]
    assert server.requests == []


def test_a_missing_model_folder_is_explained(server, tmp_path):
    save_user_settings(UserSettings(local_model=str(tmp_path / "absent")))
    shop = Searchable(SHOP, tmp_path)
    assert "model.onnx" in shop.catch_up().problem
    assert shop.names("signature")[0] == "verify_signature"


@pytest.mark.parametrize("url", ["ftp://127.0.0.1", "http://me:pw@127.0.0.1", "127.0.0.1:1"])
def test_only_a_plain_url_can_be_approved(server, url):
    with pytest.raises(ContextShrinkerError, match="plain http"):
        set_approval(EVERYWHERE, url, True)


@pytest.mark.parametrize("contextual", [{}, {"enabled": True, "provider": "openai", "model": "m"}])
def test_a_refused_chunk_holds_up_no_other(server, open_shop, contextual):
    server.refusals = [lambda text: len(text) > 400, lambda text: "cursed" in text]
    files = {"a/long.py": "def f():\n" + "    thumbnail()\n" * 50, "a/cursed.py": "def g(): ..."}
    shop = open_shop(files | SHOP, contextual=contextual)
    shop.semantics.catch_up(shop.index, shop.files.__getitem__)
    status = shop.semantics.status(shop.index)
    assert (status.embedded, status.problem) == (len(shop.index.chunk_files), None)
    assert "a/long.py" in [hit.file for hit in shop.search("photo").results]


def test_an_endpoint_that_refuses_every_text_is_reported(server, open_shop):
    server.refusals = [bool]
    shop = open_shop()
    shop.semantics.catch_up(shop.index, shop.files.__getitem__)
    status = shop.semantics.status(shop.index)
    assert status.embedded == 0
    assert "answered 400" in status.problem
