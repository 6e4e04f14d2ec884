"""A review in Markdown, to post on a pull request. Names from the repository stay text in it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from contextshrinker.core.analysis.results import Review
from contextshrinker.core.model import AffectedSymbol, Impact, Neighbor, Symbol
from contextshrinker.core.query.symbols import bare_name
from contextshrinker.render import words
from contextshrinker.render.impact import doubts
from contextshrinker.render.markdown import code

_MOST_ITEMS = 20  # of a list, which keeps a review under the 65,536 characters of a comment
_WIDEST_ITEM = 200
_OPEN_ITEMS = 8  # a longer list is folded
_MOST_ARROWS = 12


def render_review(review: Review) -> str:
    impact = review.impact
    if not (impact.changed or impact.removed or impact.other_files):
        return "## Impact\n\nNothing has changed."
    broken = dict.fromkeys(user for each in impact.removed for user in each.possible_users)
    likely = [each for each in impact.possible if each.is_likely and each not in broken]
    mentions = [each for each in impact.account.lines if each.kind not in ("comment", "doc")]
    sections = {
        "Still using a removed name": list(dict.fromkeys(map(_user, broken))),
        "New import cycles": [_cycle(cycle) for cycle in review.cycles],
        "New boundary violations": [
            f"{_code(f'{each.file}:{each.line}')} {each.kind} {_code(each.target)}"
            for each in review.violations
        ],
        "Newly dead code": list(map(_symbol, review.dead_code)),
        "Changed, and reached by no test": list(map(_symbol, impact.untested)),
        "Changed": [
            *map(_symbol, impact.changed),
            *(f"{_code(each.name)} was removed from {_code(each.file)}" for each in impact.removed),
            *(f"{_code(path)}, outside the graph" for path in impact.other_files),
        ],
        "Affected": list(map(_user, impact.affected)),
        "May be affected, by name only": [
            *map(_user, likely),
            *(f"{_code(f'{m.file}:{m.line}')}: {_code(m.text.strip())}" for m in mentions),
        ],
        "Routes affected": [_code(f"{each.method} {each.path}".lstrip()) for each in impact.routes],
        "Tests to run": _test_files(impact.tests),
        "Not known": [_code(note) for note in (*impact.notes, *doubts(impact))],
    }
    parts = ["## Impact", _summary(impact), *_diagram(impact)]
    parts += [_section(title, items) for title, items in sections.items() if items]
    return "\n\n".join(parts)


def _summary(impact: Impact) -> str:
    changed = words.count(len(impact.changed) + len(impact.removed), "symbol")
    if impact.other_files:
        changed += f" and {words.count(len(impact.other_files), 'other file')}"
    within = words.count(impact.depth, "step")
    tests = words.count(len(impact.tests), "test")
    if impact.tests:
        tests += f" in {words.count(len({test.symbol.file for test in impact.tests}), 'file')}"
    return (
        f"{changed} changed, {len(impact.affected):,} affected within {within}, "
        f"{words.count(len(impact.routes), 'known route')}, {tests}."
    )


def _section(title: str, items: Sequence[str]) -> str:
    lines = [f"- {item}" for item in items[:_MOST_ITEMS]]
    if len(items) > _MOST_ITEMS:
        lines.append(f"- and {len(items) - _MOST_ITEMS:,} more")
    title, body = f"{title} ({len(items):,})", "\n".join(lines)
    if len(items) <= _OPEN_ITEMS:
        return f"### {title}\n\n{body}"
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _code(text: str) -> str:
    return code(words.clip(text, _WIDEST_ITEM))


def _symbol(symbol: Symbol, lines: Sequence[int] = ()) -> str:
    place = f"{symbol.file}:{words.numbers(lines or [symbol.line or 1])}"
    return f"{_code(symbol.name)} in {_code(place)}" if symbol.name else _code(place)


def _user(user: AffectedSymbol | Neighbor) -> str:
    return _symbol(user.symbol, user.lines) + (f", by {_code(user.via)}" if user.via else "")


def _cycle(files: Sequence[str]) -> str:
    return words.listing([_code(file) for file in (*files, files[0])], 6, " → ")


def _test_files(tests: Iterable[AffectedSymbol]) -> list[str]:
    files = defaultdict(list)
    for test in tests:
        files[test.symbol.file].append(test.is_possible)
    return [
        f"{_code(file)}: {words.count(len(marks), 'test')}{', possibly' if all(marks) else ''}"
        for file, marks in files.items()
    ]


def _diagram(impact: Impact) -> list[str]:
    """The nearest users, each with an arrow to what it uses. Changed code has a thick border."""
    shown = impact.affected[:_MOST_ARROWS]
    if not shown:
        return []
    used = {each.symbol: _used(each, impact) for each in shown}
    ends = (symbol for each in shown for symbol in (used[each.symbol], each.symbol))
    numbers = {symbol: number for number, symbol in enumerate(dict.fromkeys(ends))}
    lines = ["```mermaid", "flowchart LR"]
    for symbol, number in numbers.items():
        mark = ":::changed" if symbol in impact.changed else ""
        lines.append(f'  n{number}["{_label(symbol.name or symbol.file)}"]{mark}')
    for each in shown:
        label = f'|"{_label(each.via)}"|' if each.via else ""
        lines.append(f"  n{numbers[each.symbol]} -->{label} n{numbers[used[each.symbol]]}")
    lines += ["  classDef changed stroke-width:3px", "```"]
    left = len(impact.affected) - len(shown)
    legend = "An arrow leads from a user to what it uses. Changed code has a thick border."
    return ["\n".join(lines), legend + (f" {left:,} more are left out." if left else "")]


def _used(user: AffectedSymbol, impact: Impact) -> Symbol:
    """A caller by dispatch names the overridden method, and its arrow leads on to the override."""
    nearer = (each.symbol for each in impact.affected if each.distance <= user.distance)
    listed = [*impact.changed, *nearer]
    if user.through in listed:
        return user.through
    name = bare_name(user.through)
    return next((symbol for symbol in listed if bare_name(symbol) == name), user.through)


def _label(text: str) -> str:
    """Mermaid reads `#38;` as a character, and nothing in that form as markup."""
    return re.sub(r"[^A-Za-z0-9 ./]", lambda found: f"#{ord(found[0])};", words.clip(text, 60))
