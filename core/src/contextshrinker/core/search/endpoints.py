"""The only way that code is sent anywhere: to an endpoint that this user has approved."""

import ipaddress
import os
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

import msgspec

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.workspace.settings import (
    Embeddings,
    Settings,
    load_user_settings,
    save_user_settings,
)

if TYPE_CHECKING:
    import httpx2

T = TypeVar("T")

EVERYWHERE = "*"
_USUAL_OLLAMA = (Embeddings().ollama_url, "http://localhost:11434")
_QUESTION_TIMEOUT, _BACKGROUND_TIMEOUT = 5, 120
_PAUSES = (0.5, 2, 8)
_MAX_PAUSE = 60
_PASSING = (408, 429, 500, 502, 503, 504)
_REFUSING = (400, 413, 422)


class ProviderError(ContextShrinkerError):
    """A model cannot be used now. Keyword search goes on without it."""


class RefusedError(ProviderError):
    """An endpoint will not take a request's texts, though it may take others."""


def normalise(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    # What a user is asked to approve must read as what it is.
    if not valid or not (url.isascii() and url.isprintable()) or set(url) & set("@?#\\"):
        raise ProviderError(
            "An endpoint must be a plain http or https URL, with no user name, password or query."
        )
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def configured(settings: Settings) -> list[str]:
    """The endpoints that a project's settings ask for."""
    providers = [settings.embeddings.provider]
    providers += [settings.contextual.provider] if settings.contextual.enabled else []
    urls = _urls(settings.embeddings)
    return list(dict.fromkeys(normalise(urls[each]) for each in providers if each in urls))


def set_approval(project: str, url: str, approved: bool) -> None:
    """Record the user's choice for one project's root, or for `EVERYWHERE`."""
    user, url = load_user_settings(), normalise(url)
    chosen = {each: set(urls) for each, urls in user.approved_endpoints.items()}
    if approved:
        chosen.setdefault(project, set()).add(url)
    else:
        for each in chosen if project == EVERYWHERE else chosen.keys() & {project}:
            chosen[each].discard(url)
    kept = {each: tuple(sorted(urls)) for each, urls in chosen.items() if urls}
    save_user_settings(msgspec.structs.replace(user, approved_endpoints=kept))


def _urls(settings: Embeddings) -> dict[str, str]:
    return {"ollama": settings.ollama_url, "openai": settings.openai_url}


class Endpoint:
    """One model at an Ollama or OpenAI-compatible server."""

    def __init__(self, root: Path, settings: Embeddings, provider: str, model: str) -> None:
        self.provider, self.model = provider, model
        self.url = _urls(settings)[provider]
        self._root = root
        key = os.environ.get("OPENAI_API_KEY") or settings.openai_api_key
        self._key = key.strip() if provider == "openai" else ""

    def check(self) -> None:
        """Refuse what is not approved. It is asked anew each time, so revoking acts at once."""
        url = normalise(self.url)
        # Ollama passes a cloud model's requests on, so they leave the machine.
        if self.provider == "ollama" and url in _USUAL_OLLAMA and "cloud" not in self.model.lower():
            return
        approved = load_user_settings().approved_endpoints
        if url not in (*approved.get(str(self._root), ()), *approved.get(EVERYWHERE, ())):
            raise ProviderError(
                f"The settings ask to send code to {url}, which the user has not approved. "
                "To allow it, the user runs `contextshrinker approve`."
            )

    def post(
        self, route: str, body: dict[str, object], reply: type[T], stop: Callable[[], bool] | None
    ) -> T:
        """Background work passes `stop` and is retried. A question gets one short try."""
        import httpx2

        self.check()
        for pause in (*_PAUSES, None) if stop else (None,):
            try:
                response = self._client.post(
                    normalise(self.url) + route,
                    json={"model": self.model, **body},
                    timeout=_BACKGROUND_TIMEOUT if stop else _QUESTION_TIMEOUT,
                )
            except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, OSError) as error:
                failure = self._failure(f"cannot be reached ({type(error).__name__}: {error})")
                if not isinstance(error, httpx2.ReadError | httpx2.RemoteProtocolError):
                    break
            else:
                if response.is_success:
                    try:
                        return msgspec.json.decode(response.content, type=reply)
                    except msgspec.DecodeError as error:
                        raise self._failure(f"gave an unexpected reply ({error})") from None
                failure = self._failure(f"answered {response.status_code}: {response.text}")
                # llama.cpp gives a text that is too long the status of a server's error.
                if response.status_code in _REFUSING or "input is too large" in response.text:
                    raise RefusedError(str(failure))
                if response.status_code not in _PASSING:
                    break
                if pause and (asked := response.headers.get("retry-after", "")).isdecimal():
                    pause = min(int(asked), _MAX_PAUSE)
            if pause is None or stop is None or not _wait(pause, stop):
                break
        raise failure

    @cached_property
    def _client(self) -> "httpx2.Client":
        import httpx2

        if not (self._key.isascii() and self._key.isprintable()):
            raise ProviderError("The API key holds characters that no key has. Copy it again.")
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        # Redirects are not followed: they would lead to an endpoint that nobody approved.
        return httpx2.Client(headers=headers, trust_env=not _is_loopback(self.url))

    def _failure(self, what: str) -> ProviderError:
        what = " ".join((what.replace(self._key, "***") if self._key else what).split())[:300]
        fix = (
            f"Check that Ollama runs, and `ollama pull {self.model}`."
            if self.provider == "ollama"
            else "Check the URL, the model and OPENAI_API_KEY."
        )
        return ProviderError(f"{normalise(self.url)} {what}. {fix}")

    def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            client.close()


def _wait(seconds: float, stop: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and not stop():
        time.sleep(0.05)
    return not stop()


def _is_loopback(url: str) -> bool:
    host = urlsplit(url.strip()).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
