"""One JSON Lines file a project and day, in the user's data folder and never in the index."""

import hashlib
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from attrs import frozen

from contextshrinker.core.search.secrets import redact
from contextshrinker.core.workspace.folders import data_dir
from contextshrinker.usage import hook

_QUESTION = "question"
_DAY_SECONDS = 86400
_MEASURED_SAVING = 0.5  # of an agent's tokens, in benchmarks/agent
METHOD = (
    f"Saved is an estimate: in our benchmark, an agent spends {_MEASURED_SAVING:.0%} fewer tokens "
    "with these replies than with a shell alone. Your own agent and tasks will differ."
)


@frozen
class Event:
    """One reply of ours, or one read or search by the agent itself."""

    format: int
    time: Annotated[float, msgspec.Meta(ge=0, le=2**35)]  # seconds since the epoch
    kind: str  # "question" or "agent"
    tool: str
    client: str
    arguments: str
    seconds: float
    tokens: int
    failed: bool = False

    @property
    def saved(self) -> int:
        """The estimate of `METHOD`."""
        if self.kind != _QUESTION:
            return 0
        return round(self.tokens * _MEASURED_SAVING / (1 - _MEASURED_SAVING))


@frozen
class Row:
    """The sums over some events."""

    key: str
    calls: int
    tokens: int
    saved: int
    seconds: float


@frozen
class Summary:
    """Our replies in all, by tool and by local day, and the agent's own reads by tool."""

    days: int
    total: Row
    by_tool: tuple[Row, ...]
    by_day: tuple[Row, ...]
    agent: tuple[Row, ...]
    method: str = METHOD


def history_folder(root: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:12]
    return data_dir() / "usage" / f"{root.name[:40]}-{digest}"


def record(
    root: Path,
    *,
    tool: str,
    client: str,
    arguments: Mapping[str, object],
    seconds: float,
    tokens: int,
    failed: bool = False,
) -> None:
    """Note one reply. A history that cannot be written never fails a question."""
    with suppress(Exception):
        given = " ".join(f"{key}={_spelt(value)}" for key, value in arguments.items() if value)
        fields = {
            "kind": _QUESTION,
            "tool": tool,
            "client": client[:60].encode(errors="replace").decode(),
            "arguments": redact("", given)[:200].encode(errors="replace").decode(),
            "seconds": round(seconds, 4),
            "tokens": tokens,
            "failed": failed,
        }
        hook.append(str(history_folder(root)), fields)


def _spelt(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def recent(
    root: Path, since: float = 0.0, limit: int = 100, *, only_questions: bool = False
) -> list[Event]:
    """The last `limit` events after the time `since`, from every process, oldest first."""
    events: list[Event] = []
    for file in reversed(_files(root, since)):
        events += (
            event
            for event in _read(file)
            if event.time > since and (event.kind == _QUESTION or not only_questions)
        )
        if len(events) >= limit:
            break
    return sorted(events, key=lambda event: event.time)[max(len(events) - limit, 0) :]


def summarize(root: Path | None, days: int = 30) -> Summary:
    """Add up today and the days before it, for one project or, given None, for all."""
    midnight = time.mktime((*time.localtime()[:3], 0, 0, 0, 0, 0, -1))
    since = max(midnight - (days - 1) * _DAY_SECONDS, 0)
    events = [each for file in _files(root, since) for each in _read(file) if each.time >= since]
    questions = [each for each in events if each.kind == _QUESTION]
    reads = [each for each in events if each.kind == hook.AGENT]
    return Summary(
        days=days,
        total=_row("total", questions),
        by_tool=_rows(questions, lambda event: event.tool),
        by_day=_rows(questions, lambda each: time.strftime("%Y-%m-%d", time.localtime(each.time))),
        agent=_rows(reads, lambda event: event.tool),
    )


def _files(root: Path | None, since: float) -> list[Path]:
    first = time.strftime("%Y-%m-%d", time.gmtime(min(max(since, 0), time.time())))
    found = history_folder(root).glob("*.jsonl") if root else data_dir().glob("usage/*/*.jsonl")
    return sorted(file for file in found if file.stem >= first)


def _read(file: Path) -> Iterator[Event]:
    """The events of one file, without the lines that are damaged or of a later format."""
    decoder = msgspec.json.Decoder(Event)
    with suppress(OSError):
        for line in filter(None, file.read_bytes().splitlines()):
            with suppress(msgspec.DecodeError, UnicodeError):
                if (event := decoder.decode(line)).format == hook.FORMAT:
                    yield event


def _rows(events: Iterable[Event], key: Callable[[Event], str]) -> tuple[Row, ...]:
    groups = defaultdict(list)
    for event in events:
        groups[key(event)].append(event)
    return tuple(_row(name, groups[name]) for name in sorted(groups))


def _row(key: str, events: Sequence[Event]) -> Row:
    return Row(
        key=key,
        calls=len(events),
        tokens=sum(event.tokens for event in events),
        saved=sum(event.saved for event in events),
        seconds=round(sum(event.seconds for event in events), 3),
    )
