"""Search by meaning with real models: MiniLM on ONNX Runtime, and Ollama on loopback."""

import hashlib
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import pytest

from contextshrinker.core.search.endpoints import set_approval
from contextshrinker.core.workspace.folders import cache_dir
from contextshrinker.core.workspace.settings import DEFAULT_MODEL, UserSettings, save_user_settings
from searching import SHOP, Searchable

pytestmark = pytest.mark.models

BY_MEANING = {
    "make a thumbnail smaller": "Pictures.resize_image",
    "collect money via Visa or Mastercard": "Invoice.charge_card",
}
OLLAMA_MODELS = {
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
    "smol": "HuggingFaceTB/SmolLM2-135M-Instruct",
}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTEXTSHRINKER_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """The URL of a real Ollama that holds an embedding model and a chat model."""
    from huggingface_hub import snapshot_download

    if not shutil.which("ollama"):
        pytest.skip("Ollama is not installed; .ci/ollama installs it")
    folder = tmp_path_factory.mktemp("ollama")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{probe.getsockname()[1]}"
    settings = {"OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1", "OLLAMA_MODELS": str(folder / "models")}
    with (folder / "log").open("wb") as log:
        environment = os.environ | settings | {"HOME": str(folder)}
        process = subprocess.Popen(["ollama", "serve"], env=environment, stdout=log, stderr=log)
    try:
        with httpx2.Client(base_url=url, trust_env=False, timeout=120) as client:
            wait_for(client, process)
            for name, repository in OLLAMA_MODELS.items():
                patterns = ["*.json", "*.txt", "model.safetensors"]
                snapshot_download(repository, local_dir=folder / name, allow_patterns=patterns)
                create(client, name, folder / name)
        yield url
    finally:
        process.terminate()
        process.wait()
        shutil.rmtree(folder)


def wait_for(client, process):
    while process.poll() is None:
        try:
            return client.get("/api/version")
        except httpx2.TransportError:
            time.sleep(0.1)
    pytest.fail("Ollama did not start")


def create(client, name, folder: Path):
    """Through the API, since `ollama create` drops the pooling settings in their subfolder."""
    files = {}
    for file in [*folder.glob("*.*"), *folder.glob("1_Pooling/*")]:
        if file.is_file():
            data = file.read_bytes()
            digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
            client.post(f"/api/blobs/{digest}", content=data).raise_for_status()
            files[file.relative_to(folder).as_posix()] = digest
    reply = client.post("/api/create", json={"model": name, "files": files, "stream": False})
    assert reply.is_success, reply.text


def check_meaning(shop):
    assert [shop.names(query) for query in BY_MEANING] == [[], []]  # they share no word
    status = shop.catch_up()
    assert (status.problem, status.embedded) == (None, status.total)
    assert {query: shop.names(query)[0] for query in BY_MEANING} == BY_MEANING
    assert shop.names("volcanic glacier penguins") == []


def test_the_local_model_finds_by_meaning_from_the_hub_and_from_a_folder(tmp_path):
    check_meaning(Searchable(SHOP, tmp_path))
    folder = shutil.move(cache_dir() / "models" / DEFAULT_MODEL, tmp_path / "mine")
    save_user_settings(UserSettings(local_model=str(folder)))
    (tmp_path / "other").mkdir()
    check_meaning(Searchable(SHOP, tmp_path / "other"))


def test_a_program_that_ends_while_embedding_does_not_crash(repository, monkeypatch):
    monkeypatch.delenv("CONTEXTSHRINKER_EMBEDDINGS")
    text = "".join(f"def step{n}\n  {'weigh(the, parcel) ' * 40}\nend\n" for n in range(40))
    root = repository({f"lib/part{n}.rb": text for n in range(40)})
    script = """
import sys, threading, time
from contextshrinker.core import Project
embedding = threading.Event()
project = Project(sys.argv[1], on_progress=lambda now: now.stage == "Embedding" and embedding.set())
project.watch(language_servers=False)
embedding.wait()
time.sleep(0.05)  # into the next batch
"""
    done = subprocess.run([sys.executable, "-c", script, root], capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr


def approved(ollama, folder, **embeddings):
    urls = {"ollamaUrl": ollama, "openaiUrl": f"{ollama}/v1"}
    for url in urls.values():
        set_approval(str(folder), url, True)
    return urls | {"ollamaModel": "minilm", "openaiModel": "minilm"} | embeddings


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_both_protocols_find_by_meaning(ollama, tmp_path, provider):
    check_meaning(
        Searchable(SHOP, tmp_path, embeddings=approved(ollama, tmp_path, provider=provider))
    )


def test_a_model_that_ollama_lacks_is_explained(ollama, tmp_path):
    embeddings = approved(ollama, tmp_path, provider="ollama", ollamaModel="absent")
    assert (
        "ollama pull absent" in Searchable(SHOP, tmp_path, embeddings=embeddings).catch_up().problem
    )


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_a_chat_model_writes_summaries(ollama, tmp_path, provider):
    project = Searchable(
        {"a.jl": "def add(a, b)\n  a + b\nend\n"},
        tmp_path,
        embeddings=approved(ollama, tmp_path, provider="ollama"),
        contextual={"enabled": True, "provider": provider, "model": "smol"},
    )
    status = project.catch_up()
    assert (status.problem, status.embedded) == (None, 1)
    assert project.semantics.summary_terms(project.index).sizes[0] > 0
