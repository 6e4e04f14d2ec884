"""What every command shares: the global options, and the project that they name."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

if TYPE_CHECKING:
    from contextshrinker.core.project import Project
    from contextshrinker.core.state import Progress

_BAR_WIDTH = 24
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 10


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    if value:
        context.meta[f"contextshrinker.{option.name}"] = value


def _global(name: str, **settings: Any) -> click.Option:
    return click.Option([name], expose_value=False, callback=_remember, **settings)


GLOBAL_OPTIONS = (
    _global("--workspace", metavar="PATH", help="Default: the enclosing project."),
    _global("--db", metavar="DIR", help="Where the index lives. Default: .contextshrinker/db."),
    _global("--reindex", is_flag=True, help="Discard the index and build it again."),
)


def command(name: str | None = None) -> Callable[[Callable[..., None]], click.Command]:
    """Make a command that also takes the global options after its name."""

    def decorate(function: Callable[..., None]) -> click.Command:
        made = click.command(name)(function)
        made.params += GLOBAL_OPTIONS
        return made

    return decorate


def given(option: str) -> Any:
    return click.get_current_context().meta.get(f"contextshrinker.{option}")


def workspace() -> Path:
    from contextshrinker.core.workspace.root import find_root

    return find_root(given("workspace"))


def project(progress: ProgressLine | None = None) -> Project:
    """The project, open until the command ends."""
    from contextshrinker.core.project import Project
    from contextshrinker.core.store.engine import forgo_asyncio

    forgo_asyncio()
    context, progress = click.get_current_context(), progress or ProgressLine()
    context.call_on_close(progress.clear)
    opened = Project(workspace(), given("db"), reindex=bool(given("reindex")), on_progress=progress)
    return context.with_resource(opened)


def end_serving() -> NoReturn:
    """Exit once all is closed. A request that is still in native code would abort a usual exit."""
    sys.stderr.flush()
    os._exit(0)


class ProgressLine:
    """A bar on a terminal. Elsewhere, a line now and then, so that a quick run prints nothing."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._last = time.monotonic()
        self._width = 0

    def __call__(self, progress: Progress) -> None:
        is_notice = progress.stage.startswith("Downloading")
        pause = _REDRAW_SECONDS if self._is_terminal else _LOG_SECONDS
        if time.monotonic() - self._last < pause and progress.total and not is_notice:
            return
        if is_notice or (not self._is_terminal and time.monotonic() - self._last >= pause):
            self.clear()
            click.echo(progress, err=True)
        elif self._is_terminal:
            filled = _BAR_WIDTH * progress.done // max(progress.total, 1)
            bar = f"[{'#' * filled:-<{_BAR_WIDTH}}] " if progress.total else ""
            line = f"{bar}{progress}"[:79]
            click.echo(f"\r{line:<{self._width}}", err=True, nl=False)
            self._width = len(line)
        else:
            return
        self._last = time.monotonic()

    def clear(self) -> None:
        if self._width:
            click.echo(f"\r{'':<{self._width}}\r", err=True, nl=False)
            self._width = 0
