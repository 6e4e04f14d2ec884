"""The lines that a chain quotes: a library's calls are no steps of it, yet it ends in them."""

import re
from collections.abc import Iterator, Mapping

from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Neighbor, Symbol
from contextshrinker.core.query.calls import RUNNING
from contextshrinker.core.query.edges import neighbors
from contextshrinker.core.query.flows.interest import MOST_WORDS, Interest
from contextshrinker.core.query.flows.trees import Tree
from contextshrinker.core.search.query import code_names
from contextshrinker.core.search.results import CodeHit

_SAYS_ONLY = re.compile(r"(?i)^(#|//|\*)|\b(log(ger|ging)?|console)\.|\bprint|error|exception")
_MOST = 2


def quotes_for(
    snapshot: Snapshot,
    words: str,
    trees: list[Tree],
    interest: Interest,
    hits: Mapping[Symbol, CodeHit],
) -> dict[str, str]:
    """By the ID of its function. A line that spells a name of the query comes first."""
    functions = [function for tree in trees for function in tree.functions()]
    quotes = dict(list(_spelt(snapshot, words, functions))[:_MOST])
    ends = interest.best_first(end for tree in trees for end in tree.ends() if end in hits)
    ends = [end for end in ends if end.id not in quotes][: _MOST - len(quotes)]
    calls = neighbors(snapshot, ends, RUNNING, incoming=False)
    lines = {end.id: _telling_line(hits[end], calls[end.id]) for end in ends}
    return quotes | {id: line for id, line in lines.items() if line}


def _spelt(snapshot: Snapshot, words: str, functions: list[Symbol]) -> Iterator[tuple[str, str]]:
    """For each name that no function of the chain bears, the last of them to use it, and where."""
    borne = " ".join(function.id for function in functions).lower()
    names = [name.rpartition(".")[2] for name in code_names(words)[:MOST_WORDS]]
    sources = {file: snapshot.text(file).split("\n") for file in {f.file for f in functions}}
    for name in (name for name in names if name.lower() not in borne):
        found = (
            (function.id, f"{number} {text.strip()}")
            for function in reversed(functions)
            for number, text in enumerate(
                sources[function.file][function.line : function.end_line], function.line + 1
            )
            if name in text and not _SAYS_ONLY.search(text.strip())
        )
        if quote := next(found, None):
            yield quote


def _telling_line(hit: CodeHit, calls: list[Neighbor]) -> str:
    """The call of a library that best fits the words."""
    ours = {line for call in calls for line in call.lines}
    lines = hit.source.split("\n")
    for number in hit.matched_lines:
        text = lines[number - hit.start_line].strip()
        if number in ours or number <= hit.line:
            continue
        if re.search(r"\w\(", text) and not _SAYS_ONLY.search(text):
            return f"{number} {text}"
    return ""
