"""The chain of calls behind a feature that is described in words.

Search gives the functions that bear on the words. `interest` says what each would add to a chain,
and `ways` how they call each other. `trees` joins them, `asides` adds what else they call, and
`quotes` the lines at which the work leaves the project.
"""

import re
from collections.abc import Sequence

from contextshrinker.core.facts import TYPE_KINDS
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import CallChain, CallTree, Symbol
from contextshrinker.core.query.details import members
from contextshrinker.core.query.edges import routes_of
from contextshrinker.core.query.flows.asides import Asides
from contextshrinker.core.query.flows.interest import MOST_WORDS, Interest
from contextshrinker.core.query.flows.quotes import quotes_for
from contextshrinker.core.query.flows.trees import grow_trees
from contextshrinker.core.query.flows.ways import DEEPEST, Ways, runs
from contextshrinker.core.query.symbols import bearing, columns, to_symbol
from contextshrinker.core.search.query import FILLER_WORDS, code_names
from contextshrinker.core.search.results import CodeHit
from contextshrinker.core.search.terms import parts_of

MOST_HITS = 50
_MOST_NAMESAKES, _MOST_METHODS = 6, 30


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
    quotes = quotes_for(snapshot, words, grown, interest, hits)
    answered = interest.answered(each for tree in grown for each in tree.functions())
    is_weak = 2 * int((answered > 0).sum()) < len(answered)
    return CallChain("callees", DEEPEST, tuple(trees), False, words, quotes, is_weak)


def _named_in(snapshot: Snapshot, words: str) -> list[Symbol]:
    """The functions that some words name, or whose class, by a name too rare to be a mere word."""
    functions = []
    plain = [word for word in re.findall(r"\w+", words) if word.lower() not in FILLER_WORDS]
    for name in list(dict.fromkeys(code_names(words) + plain))[:MOST_WORDS]:
        bearers = bearing(snapshot, name.rpartition(".")[2])
        namesakes = [s for s in bearers if not s.is_test and f".{s.name}".endswith(f".{name}")]
        if len(namesakes) > _MOST_NAMESAKES:
            continue
        for symbol in namesakes:
            is_class = symbol.kind in TYPE_KINDS and len(parts_of(name)) > 1
            inside = members(snapshot, symbol) if is_class else [symbol]
            functions += list(filter(runs, inside))[:_MOST_METHODS]
    return functions
