"""A sentence-embedding model on ONNX Runtime, from Hugging Face or a folder."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64_hexdigest

from contextshrinker.core.registry import describe
from contextshrinker.core.search.endpoints import ProviderError
from contextshrinker.core.search.index import Array
from contextshrinker.core.search.providers import Stop, prefixed
from contextshrinker.core.workspace.folders import cache_dir
from contextshrinker.core.workspace.settings import DEFAULT_MODEL, user_settings_path

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the ranking is fitted to it
_TOKENIZER = "tokenizer.json"
_MAX_TOKENS = 128  # a chunk's name and opening say the most, and time grows with length
_SAMPLE = 1 << 18


class LocalModel:
    """The user chooses the model, never a project, so a clone cannot cause a download."""

    def __init__(self, model: str) -> None:
        self.model = model
        given = Path(os.path.expanduser(model))
        self._is_folder = given.is_absolute()
        self._folder = given if self._is_folder else cache_dir() / "models" / model
        self._identity: str | None = None
        self._loaded: tuple[Any, Any] | None = None
        self._lock = threading.Lock()
        self.threads = 1

    def identity(self) -> str | None:
        if self._identity is None and (weights := self._weights()):
            with weights.open("rb") as file:
                size = file.seek(0, os.SEEK_END)
                file.seek(size // 2)
                self._identity = f"local {size} {xxh3_64_hexdigest(file.read(_SAMPLE))}"
        return self._identity

    def prepare(self) -> None:
        if find_spec("onnxruntime") is None:
            raise ProviderError(
                "Local embeddings are off, because ONNX Runtime has no wheel for this platform. "
                "Search goes by words. Ollama can serve in its place."
            )
        if not self._weights() and not self._is_folder:
            self._download()
        if not self._weights():
            raise self._failure(f"needs {_TOKENIZER} and model.onnx in {self._folder}")

    def embed(self, texts: list[str], stop: Stop | None) -> Array:
        try:
            tokenizer, session = self._load()
            names = [each.name for each in session.get_inputs()]

            # One at a time: padding wastes time, and a quantised batch blurs its members.
            def vector(text: str) -> Array:
                ids = np.array([tokenizer.encode(text).ids], np.int64)
                inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
                feed = {name: inputs.get(name, np.zeros_like(ids)) for name in names}
                return np.asarray(np.atleast_2d(session.run(None, feed)[0][0]).mean(axis=0))

            first, *rest = prefixed(self.model, texts, is_query=stop is None)
            with ThreadPoolExecutor(self.threads) as pool:
                vectors = [vector(first), *pool.map(vector, rest)]
        except Exception as error:  # both libraries raise plain exceptions
            raise self._failure(f"in {self._folder} cannot be run ({describe(error)})") from error
        return np.array(vectors, np.float32)

    def close(self) -> None:
        self._loaded = None

    def _weights(self) -> Path | None:
        found = [self._folder / each for each in _WEIGHTS if os.path.isfile(self._folder / each)]
        return found[0] if found and os.path.isfile(self._folder / _TOKENIZER) else None

    def _download(self) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # which keeps logs in the user's home
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import RemoteEntryNotFoundError

        fetch = partial(hf_hub_download, self.model, local_dir=self._folder)
        if self.model == DEFAULT_MODEL:  # another may be private, and need the user's token
            fetch = partial(fetch, revision=_DEFAULT_REVISION, token=False)
        try:
            fetch(_TOKENIZER)
            for name in _WEIGHTS:
                try:
                    fetch(name)
                    return
                except RemoteEntryNotFoundError:
                    continue
        except Exception as error:
            raise self._failure(f"cannot be downloaded ({describe(error)})") from error

    def _load(self) -> tuple[Any, Any]:
        with self._lock:
            if self._loaded is None:
                # Only this, before the import, stops its device ID and its uploads.
                os.environ["ORT_DISABLE_TELEMETRY"] = "1"
                import onnxruntime  # type: ignore[import-untyped]
                from tokenizers import Tokenizer, Truncation

                tokenizer = Tokenizer.from_file(str(self._folder / _TOKENIZER))
                tokenizer.padding = None
                tokenizer.truncation = Truncation(max_length=_MAX_TOKENS)
                onnxruntime.disable_telemetry_events()
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = 1  # a thread for each text is quicker
                options.log_severity_level = 4
                session = onnxruntime.InferenceSession(
                    str(self._weights()), options, providers=["CPUExecutionProvider"]
                )
                self._loaded = tokenizer.compile(), session
            return self._loaded

    def _failure(self, what: str) -> ProviderError:
        return ProviderError(
            f"The model {self.model} {' '.join(what.split())[:300]}. "
            f"Set `localModel` in {user_settings_path()} to the full path of a model's folder."
        )
