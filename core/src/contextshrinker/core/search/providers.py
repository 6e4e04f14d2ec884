"""Models behind an Ollama or OpenAI-compatible endpoint."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, TypeAlias, TypeVar

import numpy as np
from msgspec import Struct

from contextshrinker.core.search.endpoints import Endpoint, ProviderError, RefusedError
from contextshrinker.core.search.index import Array

Result = TypeVar("Result")
Stop: TypeAlias = Callable[[], bool]

MAX_CHARACTERS = 2_000
"""At worst four tokens each, so a text is within OpenAI's 8,192 and a batch within its 300,000."""
BATCH = 32

_FOR_PASSAGES = "Represent this sentence for searching relevant passages: "
_INSTRUCTION = "Instruct: Given a question, retrieve code that answers it\nQuery: "
# For each family of models, what precedes a chunk and what precedes a query. The first match holds.
_PREFIXES = {
    "nomic-embed": ("search_document: ", "search_query: "),
    "qwen3-embedding|e5-.*instruct": ("", _INSTRUCTION),
    "e5-": ("passage: ", "query: "),
    "embeddinggemma": ("title: none | text: ", "task: code retrieval | query: "),
    "arctic-embed(2|.*v2)": ("", "query: "),
    "arctic-embed|mxbai-embed|bge-(small|base|large)(?!-zh)": ("", _FOR_PASSAGES),
}
_SHORTEST_TEXT = 64
_PLAIN_TEXT = "code"  # an endpoint that refuses this refuses everything
_PROMPT = (
    "Say in one short sentence what this code is for, in plain words that someone might search "
    "with. Reply with the sentence only.\n\n"
)
_MAX_SUMMARY = 300


class Embedder(Protocol):
    @property
    def model(self) -> str: ...

    def identity(self) -> str | None:
        """All that decides the vectors, or None if the model has yet to be fetched."""

    def prepare(self) -> None:
        """Get ready for background work, which alone may download."""

    def embed(self, texts: list[str], stop: Stop | None) -> Array:
        """A row for each text. Without `stop`, the text is a question that someone waits on."""

    def close(self) -> None: ...


def prefixed(model: str, texts: list[str], is_query: bool) -> list[str]:
    """The texts as a model was trained to get them."""
    matching = (pair for family, pair in _PREFIXES.items() if re.search(family, model.lower()))
    prefixes = next(matching, ("", ""))
    return [(prefixes[is_query] + text)[:MAX_CHARACTERS] for text in texts]


def _shortening(ask: Callable[[str], Result], text: str) -> Result | None:
    """Ask with ever less of a text until it is taken. None if the endpoint takes no part of it."""
    text = text[:MAX_CHARACTERS]
    while True:
        with suppress(RefusedError):
            return ask(text)
        if len(text) <= _SHORTEST_TEXT:
            return None
        text = text[: len(text) // 2]


class _OllamaVectors(Struct):
    embeddings: list[list[float]]


class _OpenAiVector(Struct):
    embedding: list[float]
    index: int = 0


class _OpenAiVectors(Struct):
    data: list[_OpenAiVector]


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message


class _Choices(Struct):
    choices: list[_Choice]


class RemoteEmbedder(Endpoint):
    def identity(self) -> str:
        return ascii([self.provider, self.url, self.model, prefixed(self.model, [""], False)])

    def prepare(self) -> None:
        self.check()

    def embed(self, texts: list[str], stop: Stop | None) -> Array:
        """A chunk that is refused whole and in part gets zeros, and holds up no other."""
        if stop is None:
            return self._vectors(texts, stop)
        if len(texts) == 1:
            vectors = _shortening(lambda text: self._vectors([text], stop), texts[0])
            return np.zeros_like(self._vectors([_PLAIN_TEXT], stop)) if vectors is None else vectors
        with suppress(RefusedError):
            return self._vectors(texts, stop)
        half = len(texts) // 2
        return np.concatenate([self.embed(texts[:half], stop), self.embed(texts[half:], stop)])

    def _vectors(self, texts: list[str], stop: Stop | None) -> Array:
        body: dict[str, object] = {"input": prefixed(self.model, texts, is_query=stop is None)}
        if self.provider == "ollama":
            vectors = self.post("/api/embed", body, _OllamaVectors, stop).embeddings
        else:
            data = self.post("/embeddings", body, _OpenAiVectors, stop).data
            vectors = [each.embedding for each in sorted(data, key=lambda each: each.index)]
        if len(vectors) != len(texts) or len(set(map(len, vectors))) != 1 or not vectors[0]:
            raise ProviderError(
                f"{self.model} did not give one vector for each text. Choose an embedding model."
            )
        return np.array(vectors, np.float32)


class Summariser(Endpoint):
    def identity(self) -> str:
        return ascii([self.provider, self.url, self.model, _PROMPT])

    def summarise(self, text: str, stop: Stop) -> str:
        summary = _shortening(lambda part: self._summary(part, stop), text)
        if summary is None:
            self._summary(_PLAIN_TEXT, stop)  # raises if the fault is not this chunk's
        return summary or ""

    def _summary(self, text: str, stop: Stop) -> str:
        body: dict[str, object] = {
            "messages": [{"role": "user", "content": _PROMPT + text}],
            "stream": False,
        }
        if self.provider == "ollama":
            body |= {"think": False, "options": {"temperature": 0, "num_predict": 60}}
            choices = [self.post("/api/chat", body, _Choice, stop)]
        else:
            # A small model may never stop. OpenAI's do, and some of them refuse this limit.
            body |= {} if "//api.openai.com" in self.url else {"max_tokens": 200}
            choices = self.post("/chat/completions", body, _Choices, stop).choices
        reply = "".join(each.message.content or "" for each in choices[:1])
        return reply.rpartition("</think>")[2].strip().partition("\n")[0][:_MAX_SUMMARY]
