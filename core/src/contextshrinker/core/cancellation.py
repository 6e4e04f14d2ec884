"""Lets a frontend tell a question's thread that nobody waits for the answer any longer."""

import threading
from contextvars import ContextVar

from contextshrinker.core.errors import ContextShrinkerError

cancellation: ContextVar[threading.Event | None] = ContextVar("cancellation", default=None)


def stop_if_cancelled() -> None:
    """For work that only this question needs. Indexing serves the next one too, and goes on."""
    if (cancelled := cancellation.get()) and cancelled.is_set():
        raise ContextShrinkerError("The question was cancelled.")
