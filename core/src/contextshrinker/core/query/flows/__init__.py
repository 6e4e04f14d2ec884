"""The chain of calls behind a feature that is described in words.

Search gives the functions that bear on the words. `interest` says what each would add to a chain,
and `ways` how they call each other. `trees` joins them, and `asides` adds what else they call.
"""

import re
from collections.abc import Sequence

from contextshrinker.core.facts import TYPE_KINDS
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import CallChain, CallTree, Neighbor, Symbol
from contextshrinker.core.query.calls import RUNNING
from contextshrinker.core.query.details import members
from contextshrinker.core.query.edges import neighbors, routes_of
from contextshrinker.core.query.flows.asides import Asides
from contextshrinker.core.query.flows.interest import MOST_WORDS, Interest
from contextshrinker.core.query.flows.trees import grow_trees
from contextshrinker.core.query.flows.ways import DEEPEST, Ways, runs
from contextshrinker.core.query.symbols import bearing, columns, to_symbol
from contextshrinker.core.search.query import code_names
from contextshrinker.core.search.results import CodeHit

MOST_HITS = 50
_SAYS_ONLY = re.compile(r"(?i)^(#|//|\*)|\b(log(ger|ging)?|console)\.|\bprint|error|exception")
_MOST_NAMESAKES, _MOST_METHODS, _MOST_QUOTES = 6, 30, 2


def flow(snapshot: Snapshot, words: str, found: Sequence[CodeHit]) -> CallChain:
    words = words.encode(errors="replace").decode()  # JSON takes no lone surrogate
    by_id = {hit.symbol: hit for hit in found if hit.symbol}
    rows = snapshot.graph().for_each("(s:Symbol)", columns("s"), by_id)
    hits = {symbol: by_id[symbol.id] for symbol in map(to_symbol, rows) if runs(symbol)}
    interest = Interest(words, hits)
    goals = interest.best_first({*hits, *_named_in(snapshot, words)})
    ways = Ways(snapshot, {goal: interest.alone(goal) for goal in goals})
    grown = grow_trees(goals, ways, interest)
    asides = Asides(snapshot, grown, interest)
    trees = []
    for tree in grown:
        nodes, routes = asides.nodes(tree.root), routes_of(snapshot, tree.root)
        trees.append(CallTree(tree.root, nodes, (), (), (), 0, False, routes=routes))
    ends = interest.best_first(end for tree in grown for end in tree.ends() if end in hits)
    quotes = _quotes(snapshot, {end: hits[end] for end in ends[:_MOST_QUOTES]})
    answered = interest.answered(each for tree in grown for each in tree.functions())
    is_weak = 2 * int((answered > 0).sum()) < len(answered)
    return CallChain("callees", DEEPEST, tuple(trees), False, words, quotes, is_weak)


def _named_in(snapshot: Snapshot, words: str) -> list[Symbol]:
    """The functions that some words name, or whose class, by a name too rare to be a mere word."""
    functions = []
    for name in code_names(words)[:MOST_WORDS]:
        bearers = bearing(snapshot, name.rpartition(".")[2])
        namesakes = [s for s in bearers if not s.is_test and f".{s.name}".endswith(f".{name}")]
        if len(namesakes) > _MOST_NAMESAKES:
            continue
        for symbol in namesakes:
            inside = members(snapshot, symbol) if symbol.kind in TYPE_KINDS else [symbol]
            functions += list(filter(runs, inside))[:_MOST_METHODS]
    return functions


def _quotes(snapshot: Snapshot, ends: dict[Symbol, CodeHit]) -> dict[str, str]:
    calls = neighbors(snapshot, list(ends), RUNNING, incoming=False)
    lines = {end.id: _telling_line(hit, calls[end.id]) for end, hit in ends.items()}
    return {id: line for id, line in lines.items() if line}


def _telling_line(hit: CodeHit, calls: list[Neighbor]) -> str:
    """The call of a library that best fits the words: at the end of a chain, the work leaves us."""
    ours = {line for call in calls for line in call.lines}
    lines = hit.source.split("\n")
    for number in hit.matched_lines:
        text = lines[number - hit.start_line].strip()
        if number in ours or number <= hit.line:
            continue
        if re.search(r"\w\(", text) and not _SAYS_ONLY.search(text):
            return f"{number} {text}"
    return ""
