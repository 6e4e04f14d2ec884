"""A project's settings, which come with a clone, and the user's, which alone are trusted."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.text import decode
from contextshrinker.core.workspace.folders import PROJECT_DIR, config_dir

T = TypeVar("T")

CONFIG = f"{PROJECT_DIR}/config.json"
DEFAULT_CONFIG = """\
{
  "embeddings": { "provider": "local" },
  "search": { "topK": 5 },
  "ignore": [],
  "extensions": []
}
"""
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOP_K = 50
_MAX_BYTES = 1_000_000


class _Section(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    pass


class Embeddings(_Section, frozen=True):
    provider: Literal["local", "ollama", "openai", "none"] = "local"
    ollama_url: str = "http://127.0.0.1:11434"  # on Windows, `localhost` first waits for IPv6
    ollama_model: str = "nomic-embed-text"
    openai_url: str = "https://api.openai.com/v1"
    openai_model: str = "text-embedding-3-small"
    openai_api_key: str = ""

    def __repr__(self) -> str:
        return f"Embeddings(provider={self.provider!r}, ...)"  # the key stays out of logs


class Contextual(_Section, frozen=True):
    """A chat model's summaries of chunks. It is reached at the provider's URL in `Embeddings`."""

    enabled: bool = False
    provider: Literal["ollama", "openai"] = "ollama"
    model: str = ""

    def __post_init__(self) -> None:
        if self.enabled and not self.model:
            raise ValueError("`model` must name a chat model")


class Search(_Section, frozen=True):
    top_k: Annotated[int, Meta(ge=1, le=MAX_TOP_K)] = 5
    min_score: Annotated[float, Meta(ge=0, le=1)] = 0.1


class Settings(_Section, frozen=True):
    embeddings: Embeddings = Embeddings()
    contextual: Contextual = Contextual()
    search: Search = Search()
    ignore: tuple[str, ...] = ()
    extensions: tuple[str, ...] = ()  # searched as text, beside the usual ones


class LanguageServers(_Section, frozen=True):
    download: bool = True
    commands: dict[str, Annotated[tuple[str, ...], Meta(min_length=1)]] = {}


class UserSettings(_Section, frozen=True, omit_defaults=True):
    approved_endpoints: dict[str, tuple[str, ...]] = {}  # by project root, or "*" for all
    local_model: str = DEFAULT_MODEL  # a Hugging Face repository, or a folder
    language_servers: LanguageServers = msgspec.field(default_factory=LanguageServers)


def load_settings(root: Path) -> Settings:
    path = root / CONFIG
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root)):
        raise ContextShrinkerError(f"{path} leads out of the project through a link. Remove it.")
    settings = read_json(path, Settings) or Settings()
    if provider := os.environ.get("CONTEXTSHRINKER_EMBEDDINGS"):
        try:
            chosen = msgspec.to_builtins(settings.embeddings) | {"provider": provider}
            embeddings = msgspec.convert(chosen, Embeddings)
        except msgspec.ValidationError as error:
            raise ContextShrinkerError(
                f"CONTEXTSHRINKER_EMBEDDINGS is {provider!r}. Use local, ollama, openai or none."
            ) from error
        return msgspec.structs.replace(settings, embeddings=embeddings)
    return settings


def user_settings_path() -> Path:
    return config_dir() / "settings.json"


def load_user_settings() -> UserSettings:
    return read_json(user_settings_path(), UserSettings) or UserSettings()


def save_user_settings(settings: UserSettings) -> None:
    path = user_settings_path().resolve()  # a dotfile manager's link stays a link
    draft = path.with_suffix(f".{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(settings)) + b"\n")
        draft.replace(path)
    except OSError as error:
        raise ContextShrinkerError(f"Cannot write {path}: {error.strerror}.") from error


def read_json(path: Path, type: type[T]) -> T | None:
    """A settings file as `type`, or None if there is none. A fault is reported with its line."""
    if not os.path.exists(path):
        return None
    try:
        if not path.is_file() or path.stat().st_size > _MAX_BYTES:
            raise ContextShrinkerError(f"{path} must be a JSON file of at most 1 MB.")
        text = decode(path.read_bytes())
    except OSError as error:
        raise ContextShrinkerError(f"Cannot read {path}: {error.strerror}.") from error
    import json

    try:
        return msgspec.convert(json.loads(text), type)
    except json.JSONDecodeError as error:
        line, cause = error.lineno, f"not valid JSON: {error.msg}"
    except msgspec.ValidationError as error:
        line, cause = _line_of(str(error), text), str(error).replace("`$.", "`")
    except (RecursionError, ValueError) as error:
        line, cause = 1, f"not valid JSON: {error}"
    raise ContextShrinkerError(f"{path}, line {line}: {cause}. Correct it, or delete the file.")


def _line_of(message: str, text: str) -> int:
    """The line of the value that msgspec's message names, as in "... - at `$.search.topK`"."""
    where = message.partition(" - at `$")[2]
    wanted = re.findall(r"\w+", where) + re.findall(r"unknown field `(.*?)`", message)
    trail: list[int | str] = []  # the key or index at each open level
    previous = ""
    for token in re.finditer(r'"(?:[^"\\]|\\.)*"|[][{},:]|[^][{},:\s]+', text):
        mark = token[0]
        if mark == ":":
            trail[-1] = previous[1:-1]
        elif mark in "]}":
            trail.pop()
        elif mark == ",":
            trail[-1] = trail[-1] + 1 if isinstance(trail[-1], int) else ""
        elif list(map(str, trail)) == wanted:
            return text.count("\n", 0, token.start()) + 1
        elif mark in "[{":
            trail.append(0 if mark == "[" else "")
        previous = mark
    return 1
