"""The table of HTTP routes."""

from collections import Counter
from collections.abc import Sequence

from contextshrinker.core.model import Route
from contextshrinker.render import words
from contextshrinker.render.budget import fit


def render_routes(routes: Sequence[Route], asked: str, max_tokens: int) -> str:
    if not routes:
        return f"No route is known for {words.clip(asked)!r}." if asked else "No route is known."

    def render(most: int) -> str:
        text, file = [f"{words.count(len(routes), 'route')}. No file = same as above."], ""
        for route in routes[:most]:
            handler = route.handler
            place = "" if handler.file == file else handler.file
            file = handler.file
            name = "" if "/" in handler.name else f"{words.name(handler)} "
            text.append(
                f"{route.method or '*'} {words.clip(route.path)} {name}{place}:{handler.line}"
            )
        if left := routes[most:]:
            text.append(f"+{len(left)} more, under: {words.listing(prefixes(left), 3 + most // 3)}")
        return "\n".join(text)

    return fit(render, len(routes), max_tokens)


def prefixes(routes: Sequence[Route]) -> list[str]:
    """The routes in groups, by their paths up to the first word that is no `api` or version."""
    groups: Counter[str] = Counter()
    for route in routes:
        steps = route.path.strip("/").split("/")
        count = next((n for n, step in enumerate(steps, 1) if not _is_base(step)), len(steps))
        groups["/" + "/".join(steps[:count])] += 1
    return [f"{prefix} {count}" for prefix, count in groups.most_common()]


def _is_base(step: str) -> bool:
    return step in ("api", "rest", "{}") or (step[:1] == "v" and step[1:].isdigit())
