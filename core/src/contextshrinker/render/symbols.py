"""Search results, and one declaration in full."""

import re
import textwrap
from collections.abc import Container
from itertools import groupby

from contextshrinker.core.model import SymbolDetail, SymbolHit, SymbolReport, SymbolSearch
from contextshrinker.render import words
from contextshrinker.render.budget import fit, fits, tokens
from contextshrinker.render.outline import fit_outline
from contextshrinker.render.uses import render_account

_LARGE_CLASS = 60  # lines
_NEAR_LINES = 20  # around a line that is in no function
_FEW_TESTS = 2
_TOKENS_PER_ENTRY = 480  # of the budget, for each entry that a list may have


def render_search(found: SymbolSearch, max_tokens: int) -> str:
    if not found.results:
        advice = found.note or "Try other words, or grep."
        return f"No declaration matches {words.clip(found.query)!r}. {advice}"

    def render(most: int) -> str:
        left = found.total - most
        more = [f"+{left} weaker matches (add words, a path or a higher limit)"] if left > 0 else []
        return "\n".join(filter(None, [*map(_hit, found.results[:most]), *more, found.note]))

    return fit(render, len(found.results), max_tokens)


def _hit(hit: SymbolHit) -> str:
    symbol = hit.symbol
    about = ", ".join(hit.routes) or re.split(r"(?<=\.)\s", " ".join(hit.doc.split()))[0]
    about = about.removeprefix(f"{symbol.name.rpartition('.')[2]} ") or symbol.signature
    line = f"{words.clip(symbol.id, 400)} :{words.span(symbol)} {symbol.kind}"
    return f"{line}: {words.clip(about, 80)}" if about else line


def render_symbol(report: SymbolReport, max_tokens: int) -> str:
    others = report.namesakes
    if not report.matches:
        heading = (
            f"{len(others)} symbols are named {words.clip(report.name)}. Ask for one as path::name."
        )
        most = min(len(others), max_tokens // 40)
        return fit(lambda n: "\n".join([heading, *words.namesakes(others, n)]), most, max_tokens)
    footer = ["Also of this name:", *words.namesakes(others, 3)] if others else []
    footer += report.unknown
    room = max_tokens - tokens("\n".join(footer))
    # The short ones go first, and leave what they do not need to the long ones.
    parts: dict[int, str] = {}
    for detail in sorted(report.matches, key=lambda each: len(each.source)):
        share = room // (len(report.matches) - len(parts)) - 2
        parts[id(detail)] = _detail(detail, max(share, 20), len(report.matches))
        room -= tokens(parts[id(detail)]) + 2
    sections = [*(parts[id(each)] for each in report.matches), "\n".join(footer)]
    return fit(lambda _: "\n\n".join(filter(None, sections)), 0, max_tokens)


def _detail(detail: SymbolDetail, max_tokens: int, among: int) -> str:
    symbol, asked = detail.symbol, detail.asked_lines
    heading = [f"{words.clip(symbol.id, 400)} :{words.span(symbol)} {symbol.kind}"]
    source = textwrap.dedent(detail.source).split("\n")
    lines = {n: line for n, line in enumerate(source, symbol.start_line) if line.strip()}
    if len(asked) > 1:  # a range is a request for just those lines
        wanted = {n: line for n, line in lines.items() if asked[0] <= n <= asked[1]}
        return _source(heading, wanted, asked[0], max_tokens)

    heading += [f"Routes: {words.listing(detail.routes, 8)}"] if detail.routes else []
    entries = max(max_tokens // _TOKENS_PER_ENTRY // among, 2)
    relations = fit(lambda most: _relations(detail, most, among), entries, max_tokens // 2)
    room = max_tokens - tokens(relations) - 1
    owner = symbol if symbol.line else None
    whole = "\n".join(heading + _numbered(lines, lines))
    outside = [
        m
        for m in detail.members
        if m.file != symbol.file or not symbol.start_line <= m.line <= symbol.end_line
    ]
    is_large = len(source) > _LARGE_CLASS or not fits(whole, room)
    if asked and is_large and (detail.members or not symbol.line):
        near = {n: line for n, line in lines.items() if abs(n - asked[0]) <= _NEAR_LINES}
        body = _source(heading, near, asked[0], room)
    elif detail.members and is_large:
        about = [words.clip(symbol.signature, 400)] if symbol.signature else []
        about += [words.clip(" ".join(detail.doc.split()), 300)] if detail.doc else []
        body = fit_outline([*heading, *about, "Members:"], detail.members, room, owner)
    elif outside and fits(whole, room - 40):
        body = fit_outline([whole, "Members:"], outside, room, owner)
    else:
        body = _source(heading, lines, asked[0] if asked else symbol.start_line, room)
    return f"{body}\n{relations}".rstrip()


def _source(heading: list[str], lines: dict[int, str], focus: int, max_tokens: int) -> str:
    """As many lines as fit, from the first one and the one in focus outwards."""
    first = min(lines, default=0)
    order = sorted(lines, key=lambda n: (n != focus, n != first, abs(n - focus)))
    return fit(
        lambda n: "\n".join(heading + _numbered(lines, set(order[:n]))), len(order), max_tokens
    )


def _numbered(lines: dict[int, str], kept: Container[int]) -> list[str]:
    text = []
    for is_kept, run in groupby(lines, kept.__contains__):
        numbers = list(run)
        if is_kept:
            text += [f"{number} {words.clip(lines[number], 400)}" for number in numbers]
        else:
            text.append(f"… lines {numbers[0]}-{numbers[-1]}: ask for path:FROM-TO")
    return text


def _relations(detail: SymbolDetail, most: int, among: int) -> str:
    """Where several symbols are read at once, their source shows what they call."""
    is_method = any(e.relation == "overrides" for e in detail.supertypes + detail.subtypes)
    production = sum(not caller.symbol.is_test for caller in detail.callers)
    # Tests show how it is used where nothing else does. Only a raised budget lists more.
    with_tests = max(production, _FEW_TESTS) + max(most - 5, 0)
    text = words.uses("Callers", detail.callers, min(most, with_tests))
    if not text and detail.package:
        text = ["No call of it is proven by an import."]
    elif not text and detail.symbol.kind in ("function", "method", "constructor"):
        dispatched = is_method and detail.supertypes
        unsure = detail.possible_callers or any(e.relation != "imports" for e in detail.references)
        kind = "direct " if dispatched else "proven " if unsure else ""
        hint = " The call chain follows dispatch from what it overrides." if dispatched else ""
        text = [words.no_callers(kind, detail.account, detail.called_unseen) + hint]
    text += words.possible(detail.possible_callers, most)
    # Beside its callers, the tests that only name it are mocks.
    are_mocks = detail.callers and all(each.symbol.is_test for each in detail.references)
    text += words.uses("References", detail.references, 0 if are_mocks else (most + 1) // 2)
    if detail.callees and among == 1:
        callees = [
            f"{words.name(each.symbol)} {words.brief_place(each.symbol, detail.symbol)}"
            for each in detail.callees
        ]
        text.append(f"Calls ({len(callees)}): {words.listing(callees, most)}")
    for title, found in (
        ("Overrides" if is_method else "Supertypes", detail.supertypes),
        ("Overridden by" if is_method else "Subtypes", detail.subtypes),
    ):
        text += words.definitions(title, [each.symbol for each in found], most)
    own, short = f" {detail.symbol.file}: ", f" {detail.symbol.file.rpartition('/')[2]}: "
    text = [short + line.removeprefix(own) if line.startswith(own) else line for line in text]
    if detail.symbol.line and not detail.package:
        text += render_account(detail.account, min(most, 3), detail.symbol.name)
    return "\n".join(text)
