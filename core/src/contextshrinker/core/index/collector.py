"""Spares a question most of Python's garbage collections.

A wide question builds a million objects and frees few. At the default threshold, going through
them again and again takes up to half of its time.
"""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_THRESHOLD = 50_000  # new objects between two collections

_raised = threading.Lock()


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """The threshold is the whole process's, so the thread that has raised it puts it back."""
    if not _raised.acquire(blocking=False):
        yield
        return
    threshold = gc.get_threshold()[0]
    try:
        gc.set_threshold(threshold and max(threshold, _THRESHOLD))  # zero is for no collections
        yield
    finally:
        gc.set_threshold(threshold)
        _raised.release()
