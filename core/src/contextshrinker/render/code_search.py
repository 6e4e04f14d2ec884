"""The reply to `search_code`: the best functions, then the lines that match in the next ones.

The budget is a ceiling. A reply spends more of it only where several hits are about as good.
"""

from contextshrinker.core.search.results import CodeHit, CodeSearch, HitCall
from contextshrinker.render import words
from contextshrinker.render.budget import fit, tokens
from contextshrinker.render.excerpts import Excerpt

_RIVAL = 0.8  # of the best hit's strength; a weaker hit gives only its best line
_QUOTED, _DOUBTFUL = 0.55, 0.45  # below the first, a hit is only named; below the second, left out
# Of the budget: for the best hit if that shows it whole, for a part of it, and for its rivals.
_WHOLE, _PART, _RIVALS = 0.28, 0.18, 0.18
_SMALL_BUDGET = 1500  # at and below it, those shares are of this many tokens, as far as they fit
_FEWEST_TOKENS = 70  # of an excerpt; less would be shreds
_MOST_RIVALS, _MOST_QUOTED, _MOST_BESIDE = 2, 4, 2
_NEAR_LINES, _WIDTH, _CLOSER = 3, 100, 3  # lines, and characters


def render_code_search(result: CodeSearch, max_tokens: int = 1500) -> str:
    if not result.results:
        return result.note or "No code matches. Try other words, or grep for an exact string."
    scale = max(max_tokens, min(_SMALL_BUDGET, 2.5 * max_tokens))
    best, *others = result.results
    helpers = [hit for hit in result.helpers if len(hit.matched_lines) > _NEAR_LINES]
    others = sorted([*others, *helpers], key=lambda hit: -hit.strength)
    whole = _WHOLE if others and others[0].strength >= _RIVAL else _WHOLE + _RIVALS / 2
    ceiling = 0.8 * max_tokens
    sources = {best: _source(best, int(min(scale * whole, ceiling)), int(scale * _PART))}
    room = int(min(scale * _RIVALS, ceiling - tokens("\n".join(sources[best]))))
    for hit in others:
        is_rival = hit.strength >= _RIVAL * _SMALL_BUDGET / scale
        if (
            is_rival
            and room >= _FEWEST_TOKENS
            and len(sources) <= _MOST_RIVALS * scale / _SMALL_BUDGET
        ):
            sources[hit] = _source(hit, room, max(room // 2, _FEWEST_TOKENS))
            room -= tokens("\n".join(sources[hit]))
    # A hit that `top_k` asks for is named, however weak it is.
    rest = [hit for hit in result.results if hit not in sources]
    extra = sorted([*result.helpers, *result.more], key=lambda hit: -hit.strength)
    extra = [hit for hit in extra if hit.strength >= _DOUBTFUL and hit not in sources]
    rest += extra[: max(_MOST_QUOTED - len(rest), 0)]
    return fit(lambda most: _reply(result, sources, rest, most), len(rest) + 1, max_tokens)


def _source(hit: CodeHit, whole: int, part: int) -> list[str]:
    """All of it, or all of its logic, or else the part that matches."""
    excerpt = Excerpt(hit)
    for count, limit in ((excerpt.size, whole // 3), (excerpt.logic, whole)):
        if tokens("\n".join(lines := excerpt.text(count))) <= limit:
            return lines
    return fit(lambda count: "\n".join(excerpt.text(count)), excerpt.logic, part).split("\n")


def _reply(
    result: CodeSearch, sources: dict[CodeHit, list[str]], rest: list[CodeHit], most: int
) -> str:
    text = [result.note] if result.note else []
    for hit, lines in list(sources.items())[: most + 1]:
        text += [_heading(hit), *lines]
    for place, hit in enumerate(rest[:most]):
        lines = _best_lines(hit, _NEAR_LINES if place < _MOST_RIVALS and hit.symbol else 1)
        # Translations and copies hold the same line.
        text += [_heading(hit), *(line for line in lines if line not in text)]
    if len(rest) > most:
        text.append(f"{len(rest) - most} more hits; raise max_tokens to see them.")
    if most:
        text += _surroundings(result, [*sources, *rest[:most]], "\n".join(text))
    return "\n".join(text)


def _surroundings(result: CodeSearch, hits: list[CodeHit], shown: str) -> list[str]:
    """The constants, callers and links between hits that their lines do not show."""
    named = {hit.symbol for hit in hits}
    constants = [e for e in result.constants if e.caller in named and e.source not in shown]
    callers = [call for call in result.callers if call.source[:_WIDTH] not in shown]
    told = {call.caller for call in callers}
    links = [
        call
        for call in result.calls
        if {call.caller, call.callee} <= named
        and call.caller not in told
        and f"\n{call.line} " not in shown
    ]
    return [
        *_beside("Constants:", [_constant(each) for each in constants]),
        *_beside("Calls:", [_link(each) for each in links[:1]]),
        *_beside("The first is also called at:", [_caller(each) for each in callers]),
    ]


def _heading(hit: CodeHit) -> str:
    return f"{hit.file}:{hit.start_line}-{hit.end_line} {hit.name}".rstrip()


def _best_lines(hit: CodeHit, count: int) -> list[str]:
    """Its best line, and up to `count` with those around it."""
    matched = [number for number in hit.matched_lines if number != hit.line]
    if hit.strength < _QUOTED or not matched:
        return []
    lines = dict(enumerate(map(str.strip, hit.source.split("\n")), hit.start_line))
    telling = [
        n for n, line in lines.items() if len(line) > _CLOSER and abs(n - matched[0]) < count
    ]
    nearest = sorted(telling, key=lambda number: (abs(number - matched[0]), -number))[:count]
    return [f"{number} {words.clip(lines[number], _WIDTH)}" for number in sorted(nearest)]


def _beside(title: str, lines: list[str]) -> list[str]:
    more = [f"+{len(lines) - _MOST_BESIDE} more"] if len(lines) > _MOST_BESIDE else []
    return [title, *lines[:_MOST_BESIDE], *more] if lines else []


def _link(call: HitCall) -> str:
    file, _, caller = call.caller.partition("::")
    return f"{caller} -> {call.callee.partition('::')[2]} at {file}:{call.line}"


def _constant(read: HitCall) -> str:
    return f"{read.callee.partition('::')[0]}:{read.line} {words.clip(read.source, _WIDTH)}"


def _caller(call: HitCall) -> str:
    file, _, caller = call.caller.partition("::")
    return f"{file}:{call.line} {caller}: {words.clip(call.source, _WIDTH)}"
