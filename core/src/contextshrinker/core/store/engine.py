"""Kùzu, or its fork Ladybug on the platforms for which Kùzu has no wheel."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

from contextshrinker.core.errors import ContextShrinkerError

if TYPE_CHECKING:
    from types import ModuleType


def engine() -> ModuleType:
    """It is imported on first use, since a question that needs no graph should not wait for it."""
    if find_spec("kuzu") is None:
        return import_module("ladybug")
    import kuzu

    return kuzu


def forgo_asyncio() -> None:
    """Kùzu's asyncio half takes most of its import's time. Only our own processes may drop it."""
    unused = "kuzu.async_connection"
    sys.modules.setdefault(unused, cast("ModuleType", SimpleNamespace(AsyncConnection=None)))


def preload() -> None:
    """Import the engine in a worker."""
    forgo_asyncio()
    engine()


def open_database(path: Path, **options: object) -> Any:
    return engine().Database(_spelt_for_engine(path), **options)


def _spelt_for_engine(path: Path) -> str:
    """On Windows it hands UTF-8 to an ANSI function, so it can only be given ASCII."""
    if sys.platform == "win32" and not str(path).isascii():
        import ctypes

        short = ctypes.create_unicode_buffer(32_768)
        ctypes.windll.kernel32.GetShortPathNameW(str(path.parent), short, len(short))
        if not short.value or not short.value.isascii():
            raise ContextShrinkerError(
                f"The graph cannot be opened in {path.parent}: its path is not ASCII, and the drive"
                " has no short names. Give --db a folder with an ASCII path."
            )
        return str(Path(short.value, path.name))
    return str(path)
