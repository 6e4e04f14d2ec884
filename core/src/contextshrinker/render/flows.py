"""The chain of calls that was asked for in words."""

from collections.abc import Iterator, Sequence

from contextshrinker.core.model import DECLARES, CallChain, CallNode, Symbol
from contextshrinker.render import words
from contextshrinker.render.budget import fit

_HEADING = "Main calls, as `line: callee definition`. No file, or ./ for its folder = as above."
_QUOTE_WIDTH = 80


def render_flow(chain: CallChain, max_tokens: int) -> str:
    if not chain.trees:
        return f"No function fits {words.clip(chain.words)!r}. Try other words, or a name."
    text, places = [_HEADING], _Places()
    if chain.is_weak:
        text[0] += " Weak matches: most of the words are not in this code."
    for tree in chain.trees:
        routes = [route for route in tree.routes if route != tree.symbol.name]
        handles = f" (handles {words.listing(routes, 2)})" if routes else ""
        text.append(f"{_name(tree.symbol)} {places.of(tree.symbol)}{handles}")
        text += _lines(tree.symbol, tree.children, 1, places, chain.quotes)

    def render(most: int) -> str:
        """Whole lines only, since a number that is cut short reads as another line's."""
        left = len(text) - 1 - most
        more = [f"+{words.count(left, 'line')} (raise max_tokens)"] if left else []
        return "\n".join([*text[: most + 1], *more])

    return fit(render, len(text) - 1, max_tokens)


class _Places:
    """Writes each place without what the one before it has said."""

    def __init__(self) -> None:
        self._file = ""

    def of(self, symbol: Symbol) -> str:
        last, self._file = self._file, symbol.file
        folder, _, name = symbol.file.rpartition("/")
        if symbol.file == last:
            return f":{symbol.line}"
        if folder and folder == last.rpartition("/")[0]:
            return f"./{name}:{symbol.line}"
        return f"{symbol.file}:{symbol.line}"


def _lines(
    caller: Symbol, nodes: Sequence[CallNode], depth: int, places: _Places, quotes: dict[str, str]
) -> Iterator[str]:
    indent = " " * depth
    if asides := [_aside(node, caller) for node in nodes if node.is_aside]:
        yield f"{indent}also calls {', '.join(asides)}"
    for node in nodes:
        if not node.is_aside:
            quote = quotes.get(node.symbol.id)
            ending = f" | {words.clip(quote, _QUOTE_WIDTH)}" if quote else ""
            callee = f"{_name(node.symbol)} {places.of(node.symbol)}"
            yield f"{indent}{_lead(node)} {callee}{_via(node)}{ending}"
            yield from _lines(node.symbol, node.children, depth + 1, places, quotes)


def _lead(node: CallNode) -> str:
    if node.relation == "overrides":
        return "dispatches to"
    if node.relation == DECLARES:
        return "callback"
    lines = words.numbers(node.lines)
    if node.evidence in ("name", "pending"):
        return f"{lines}: possibly"
    return f"{lines}: passes" if node.relation == "references" else f"{lines}:"


def _via(node: CallNode) -> str:
    if node.via and node.via == node.symbol.name:  # a task or an inline handler is its own key
        return " (sent)"
    return words.by(node.via)


def _aside(node: CallNode, caller: Symbol) -> str:
    """Its class is left out where its file's name says it."""
    name, file = _name(node.symbol), node.symbol.file.rpartition("/")[2]
    if node.repeated:
        return f"{name} (at {words.numbers(node.lines)})" if node.lines else name
    name = name.removeprefix(file.partition(".")[0] + ".")
    return f"{name} {words.brief_place(node.symbol, caller)}"


def _name(symbol: Symbol) -> str:
    return words.clip(words.name(symbol), 100)
