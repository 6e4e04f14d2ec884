"""The reply to `search_code`: the best functions whole, how they connect, and what comes next."""

from collections import defaultdict
from collections.abc import Sequence

from contextshrinker.core.search.results import CodeHit, CodeSearch, HitCall
from contextshrinker.render import words
from contextshrinker.render.budget import fit, tokens
from contextshrinker.render.excerpts import Excerpt

_DOUBTFUL = 0.6  # of the best hit's strength; a weaker hit gets no source
_SHARES = 0.6, 0.7  # of the room that is left, for the best hit and the next if they must be cut
_FEWEST_TOKENS = 120  # of an excerpt; less would be shreds
_MOST_ALSO = 6
_HOW_TO_GET_MORE = "For a hit or a gap in full, ask get_symbol for path:FROM-TO."


def render_code_search(result: CodeSearch, max_tokens: int = 1500) -> str:
    if not result.results:
        return result.note or "No code matches. Try other words, or grep for an exact string."
    frame = fit(lambda most: _reply(result, {}, most), 2 * _MOST_ALSO, max_tokens)
    room = max_tokens - min(tokens(frame), max_tokens // 4)
    sources: dict[CodeHit, list[str]] = {}
    for place, hit in enumerate(_in_order_of_need(result)):
        if lines := _source(hit, room, place):
            sources[hit] = lines
            room -= tokens("\n".join(lines)) + 4
    if not sources:
        return frame
    return fit(lambda most: _reply(result, sources, most), 2 * _MOST_ALSO, max_tokens)


def _in_order_of_need(result: CodeSearch) -> list[CodeHit]:
    """What the best hits lean on comes before the hits that are weaker than it."""
    hits = [hit for hit in (*result.results, *result.helpers) if hit.strength >= _DOUBTFUL]
    return [result.results[0], *sorted(hits[1:], key=lambda hit: -hit.strength)]


def _source(hit: CodeHit, room: int, place: int) -> list[str]:
    """All of it, or all of its logic, or if it is one of the best, the part that matches."""
    excerpt = Excerpt(hit)
    share = _SHARES[place] if place < len(_SHARES) else 0
    most = int(room * max(share, 0.75)) if share else room
    for count, limit in ((excerpt.size, room // 3), (excerpt.logic, most)):
        if tokens("\n".join(lines := excerpt.text(count))) <= limit:
            return lines
    if room * share < (_FEWEST_TOKENS if place else _FEWEST_TOKENS / 3):
        return []
    part = fit(lambda count: "\n".join(excerpt.text(count)), excerpt.logic, int(room * share))
    return part.split("\n")


def _reply(result: CodeSearch, sources: dict[CodeHit, list[str]], most: int) -> str:
    text = [result.note] if result.note else []
    for hit, lines in sources.items():
        text += [_heading(hit), *lines]
    rest = [hit for hit in result.results if hit not in sources]
    for hit in rest[: most + 1]:
        text += [_heading(hit), *_best_line(hit)]
    if len(rest) > most + 1:
        text.append(f"{len(rest) - most - 1} more hits; raise max_tokens to see them.")
    also = [hit for hit in (*result.helpers, *result.more) if hit not in sources]
    also = [hit for hit in also if hit.strength >= _DOUBTFUL / 2][: most // 2]
    named = {hit.symbol for hit in (*sources, *rest, *also)}
    if calls := [call for call in result.calls if {call.caller, call.callee} <= named][: most // 3]:
        text += ["Calls:", *map(_call, calls)]
    if also:
        text += ["Also:", *_by_file(also)]
    if not sources or any(line.startswith("… ") for lines in sources.values() for line in lines):
        text.append(_HOW_TO_GET_MORE)
    return "\n".join(text)


def _heading(hit: CodeHit) -> str:
    return f"{hit.file}:{hit.start_line}-{hit.end_line} {hit.name}".rstrip()


def _best_line(hit: CodeHit) -> list[str]:
    lines = hit.source.split("\n")
    numbers = [number for number in hit.matched_lines[:1] if number != hit.line]
    return [f"{n} {words.clip(lines[n - hit.start_line].strip(), 110)}" for n in numbers]


def _call(call: HitCall) -> str:
    file, _, caller = call.caller.partition("::")
    return f"{caller} -> {call.callee.partition('::')[2]} at {file}:{call.line}"


def _by_file(hits: Sequence[CodeHit]) -> list[str]:
    files = defaultdict(list)
    for hit in hits:
        files[hit.file].append(f"{hit.start_line}-{hit.end_line} {hit.name}".rstrip())
    return [f"{file}:{', '.join(places)}" for file, places in files.items()]
