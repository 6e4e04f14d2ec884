"""The reply to `search_code`: each hit gets tokens by its chance of being the answer.

A sure hit is shown whole, and the others are only named. Where several are about as good, each
shows the lines that match. The budget is a ceiling, and a larger one raises every share.
"""

import math

from contextshrinker.core.search.results import CodeHit, CodeSearch, HitCall
from contextshrinker.render import words
from contextshrinker.render.budget import fit, tokens
from contextshrinker.render.excerpts import Excerpt

# Measured on fixed bugs: a hit that is a tenth weaker is half as often the one to change.
_SHARPNESS = 7
# The logarithms of what else multiplies its odds.
_FIRST, _SAME_FILE, _LINKED, _NAMED, _TINY, _HELPER = 0.7, 0.9, 0.9, 0.7, -1.2, -1.8
_TINY_LINES = 4
_SHARE = 0.23  # of the budget, divided among the hits
_STRETCH = 2  # times its share, for a hit that it then shows whole
_BEST_PART, _BEST_WHOLE = 200, 340  # tokens that the best hit may take, however unsure it is
_ASKED_WHOLE = 260  # and one more, if the query names it
_SMALL_BUDGET = 1500  # at and below it, shares are of this many tokens, as far as they fit
_FEWEST_TOKENS = 100  # of an excerpt; less would be shreds
_LINE_TOKENS = 18  # a smaller share than this quotes nothing
_NAMED_TOKENS = 6  # a smaller share leaves out a hit that `top_k` does not ask for
_MOST_NAMED, _MOST_BESIDE = 7, 2
_WIDTH = 100


def render_code_search(result: CodeSearch, max_tokens: int = 1500) -> str:
    if not result.results:
        return result.note or "No code matches. Try other words, or grep for an exact string."
    shares = _shares(result, max(max_tokens, min(_SMALL_BUDGET, 2.5 * max_tokens)))
    ceiling = int(0.8 * max_tokens)
    asked_for = [hit for hit in list(shares)[1:] if hit.is_named][:1]
    sources = {}
    for place, (hit, share) in enumerate(shares.items()):
        is_likely = share >= _NAMED_TOKENS and place < _MOST_NAMED
        if hit in result.results or hit.is_named or is_likely:
            share, whole = _limits(place, share, is_asked_for=hit in asked_for)
            sources[hit] = _source(hit, min(share, ceiling), min(whole, ceiling))
    return fit(lambda most: _reply(result, sources, most), len(sources), max_tokens)


def _shares(result: CodeSearch, budget: float) -> dict[CodeHit, int]:
    """The tokens of each hit, the best first."""
    sharpness = _SHARPNESS * min(_SMALL_BUDGET / budget, 1) ** 0.5
    best, *others = *result.results, *result.helpers, *result.more
    odds = {hit: math.exp(sharpness * hit.strength + _leaning(hit, result)) for hit in others}
    odds = {best: math.exp(sharpness + _FIRST)} | dict(sorted(odds.items(), key=lambda o: -o[1]))
    total = sum(odds.values())
    return {hit: int(_SHARE * budget * odds[hit] / total) for hit in odds}


def _leaning(hit: CodeHit, result: CodeSearch) -> float:
    """Where the best hit is not at fault, its neighbour in the file or in the graph often is."""
    best = result.results[0]
    is_helper = hit in result.helpers
    is_linked = any(
        {call.caller, call.callee} == {best.symbol, hit.symbol} for call in result.calls
    )
    signs = (
        (_SAME_FILE, hit.file == best.file),
        (_LINKED, is_linked or is_helper),
        (_NAMED, hit.is_named),
        (_TINY, hit.end_line - hit.start_line < _TINY_LINES),
        (_HELPER, is_helper),  # whose strength has been raised for being called
    )
    return sum(weight for weight, holds in signs if holds)


def _limits(place: int, share: int, *, is_asked_for: bool) -> tuple[int, int]:
    """The tokens that a hit may take in part, and whole.

    An agent reads the best hit again unless it is whole, and so one that it has named.
    """
    if place == 0:
        return max(share, _BEST_PART), max(share * _STRETCH, _BEST_WHOLE)
    whole = share * _STRETCH if place == 1 and share >= _FEWEST_TOKENS else share
    if is_asked_for:
        return max(share, 2 * _LINE_TOKENS), max(whole, _ASKED_WHOLE)
    return share, whole


def _source(hit: CodeHit, share: int, whole: int) -> list[str]:
    """All of it, or all of its logic, or the part that matches, or just its best lines."""
    excerpt = Excerpt(hit)
    for count, limit in ((excerpt.size, whole // 3), (excerpt.logic, whole)):
        if tokens("\n".join(lines := excerpt.text(count))) <= limit:
            return lines
    if share < _FEWEST_TOKENS:
        return excerpt.best_lines(share // _LINE_TOKENS, _WIDTH)
    return fit(lambda count: "\n".join(excerpt.text(count)), excerpt.logic, share).split("\n")


def _reply(result: CodeSearch, sources: dict[CodeHit, list[str]], most: int) -> str:
    """The best hit, and all that goes with it only if there is room for more."""
    text = [result.note] if result.note else []
    hits = list(sources)[: max(most, 1)]
    paths = words.Paths([hit.file for hit in hits])
    for hit in hits:
        text.append(f"{paths.of(hit.file)}:{hit.start_line}-{hit.end_line} {hit.name}".rstrip())
        # Translations and copies hold the same line.
        if len(sources[hit]) > 1 or not set(sources[hit]) <= set(text):
            text += sources[hit]
    if len(sources) > len(hits):
        text.append(f"{len(sources) - len(hits)} more hits; raise max_tokens to see them.")
    if most:
        text += _surroundings(result, {hit: sources[hit] for hit in hits}, paths)
    return "\n".join(text)


def _surroundings(
    result: CodeSearch, sources: dict[CodeHit, list[str]], paths: words.Paths
) -> list[str]:
    """The constants, callers and links between hits that their lines do not show."""
    shown = "\n".join(f"\n{line}" for lines in sources.values() for line in lines)
    quoted = {hit.symbol for hit, lines in sources.items() if lines}
    constants = [
        read for read in result.constants if read.caller in quoted and read.source not in shown
    ]
    callers = [call for call in result.callers if call.source[:_WIDTH] not in shown]
    told = {call.caller for call in callers}
    links = [
        call
        for call in result.calls
        if {call.caller, call.callee} <= quoted
        and call.caller not in told
        and f"\n{call.line} " not in shown
    ]
    return [
        *_beside("Constants:", [_constant(read, paths) for read in constants]),
        *_beside("Calls:", [_link(call, paths) for call in links[:1]]),
        *_beside("The first is also called at:", [_caller(call, paths) for call in callers]),
    ]


def _beside(title: str, lines: list[str]) -> list[str]:
    more = [f"+{len(lines) - _MOST_BESIDE} more"] if len(lines) > _MOST_BESIDE else []
    return [title, *lines[:_MOST_BESIDE], *more] if lines else []


def _link(call: HitCall, paths: words.Paths) -> str:
    return f"{_name(call.caller)} -> {_name(call.callee)} at {_place(call.caller, call, paths)}"


def _constant(read: HitCall, paths: words.Paths) -> str:
    return f"{_place(read.callee, read, paths)} {words.clip(read.source, _WIDTH)}"


def _caller(call: HitCall, paths: words.Paths) -> str:
    place = _place(call.caller, call, paths)
    return f"{place} {_name(call.caller)}: {words.clip(call.source, _WIDTH)}"


def _place(id: str, call: HitCall, paths: words.Paths) -> str:
    return f"{paths.of(id.partition('::')[0])}:{call.line}"


def _name(id: str) -> str:
    """Without the parameters of an overload, which the line tells apart."""
    return id.partition("::")[2].partition("(")[0]
