"""The phrases that several replies share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from contextshrinker.core.model import Account, Neighbor, Symbol


_LINES_SHOWN = 4
_FEW_UNLIKELY = 3
_WIDEST = 200


class Paths:
    """Spells each path once. After that its file's name will do, unless another has it too."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._names = {path: path.rpartition("/")[2] for path in paths}
        self._bearers = Counter(self._names.values())
        self._spelt: set[str] = set()

    def of(self, path: str) -> str:
        if path in self._spelt and self._bearers[self._names.get(path, "")] == 1:
            return self._names[path]
        self._spelt.add(path)
        return path


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clip(text: str, width: int = _WIDEST) -> str:
    return text if len(text) <= width else f"{text[:width]}…"


def name(symbol: Symbol) -> str:
    """What names it within its file, beside a line that tells overloads apart."""
    exact = exact_name(symbol)
    return symbol.name if symbol.name and exact.startswith(f"{symbol.name}(") else exact


def exact_name(symbol: Symbol) -> str:
    """With the parameters of an overload."""
    return clip(symbol.id[len(symbol.file) + 2 :]) or "(top level)"


def brief_place(symbol: Symbol, beside: Symbol) -> str:
    """Its file's name is enough to ask for it by, and even that is left out if they share it."""
    file = "" if symbol.file == beside.file else symbol.file.rpartition("/")[2]
    return f"{file}:{symbol.line or 1}"


def span(symbol: Symbol) -> str:
    first = symbol.line or 1
    return f"{first}-{symbol.end_line}" if symbol.end_line > first else str(first)


def numbers(lines: Sequence[int]) -> str:
    more = f"+{len(lines) - _LINES_SHOWN}" if len(lines) > _LINES_SHOWN else ""
    return ",".join(map(str, lines[:_LINES_SHOWN])) + more


def by(via: str) -> str:
    """How a request, a task or an event gets to its handler."""
    return f" (by {clip(via.rpartition('::')[2], 100)})" if via else ""


def listing(items: Sequence[str], most: int, separator: str = ", ") -> str:
    more = [f"+{len(items) - most} more"] if len(items) > most else []
    return separator.join([*items[:most], *more])


def by_file(places: Iterable[tuple[str, str]], indent: str = " ") -> list[str]:
    """One line for each run of entries that share a file."""
    runs = groupby(places, key=lambda place: place[0])
    return [f"{indent}{file}: {', '.join(text for _, text in run)}" for file, run in runs]


def uses(title: str, found: Sequence[Neighbor], most: int) -> list[str]:
    """A section of users, each with the lines where it uses the symbol."""
    if not found:
        return []
    tests = sum(each.symbol.is_test for each in found)
    total = f"{len(found)}, {tests} in tests" if tests and len(found) > most else len(found)
    places = [
        (each.symbol.file, f"{name(each.symbol)} :{numbers(each.lines)}{by(each.via)}")
        for each in found[:most]
    ]
    more = [f" +{len(found) - most} more"] if len(found) > most > 0 else []
    return [f"{title} ({total}){':' if most else ''}", *by_file(places), *more]


def possible(found: Sequence[Neighbor], most: int) -> list[str]:
    """The likely ones by place, and the rest as a count."""
    likely = [each for each in found if each.is_likely]
    text = uses(possible_title(likely), likely, most)
    return text + unlikely([each for each in found if not each.is_likely])


def possible_title(found: Sequence[Neighbor]) -> str:
    noun = "callers" if all(each.relation in ("call", "sends") for each in found) else "uses"
    pending = ", second pass pending" if any(each.evidence == "pending" for each in found) else ""
    return f"Possible {noun}, by name only{pending}"


def unlikely(found: Sequence[Neighbor]) -> list[str]:
    """A few are quicker to look at than to ask for."""
    total, where = sum([len(use.lines) for use in found]), "get_uses lists them"
    if total <= _FEW_UNLIKELY:
        where = ", ".join(f"{use.symbol.file}:{line}" for use in found for line in use.lines)
    return [f"{count(total, 'unlikely possible use')}, by name only: {where}"] if found else []


def no_callers(qualifier: str, account: Account, called_unseen: bool) -> str:
    """It is said without a qualifier only when nothing else could be a caller."""
    is_open = any(each.kind not in ("comment", "doc") for each in account.lines)
    if not qualifier and (is_open or account.unread or account.unsorted_files):
        qualifier = "proven "
    if called_unseen:
        ending = "A runtime, framework or library may call it."
        return f"No {qualifier or 'explicit '}callers in this workspace. {ending}"
    return f"No {qualifier}callers in this workspace."


def namesakes(symbols: Sequence[Symbol], most: int) -> list[str]:
    kinds = {each.kind for each in symbols}
    lines = by_file(
        (each.file, f"{exact_name(each)} :{span(each)}{f' {each.kind}' if len(kinds) > 1 else ''}")
        for each in symbols[:most]
    )
    return lines + ([f" +{len(symbols) - most} more"] if len(symbols) > most else [])


def definitions(title: str, symbols: Sequence[Symbol], most: int) -> list[str]:
    """A section of symbols, each with the line where it is defined."""
    if not symbols:
        return []
    shown = sorted(symbols[:most], key=lambda each: (each.is_test, each.file, each.line))
    places = [(each.file, f"{name(each)} :{each.line or 1}") for each in shown]
    more = [f" +{len(symbols) - most} more"] if len(symbols) > most > 0 else []
    return [f"{title} ({len(symbols)}){':' if most else ''}", *by_file(places), *more]
