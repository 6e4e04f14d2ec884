"""Trees of callers and callees."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from contextshrinker.core.facts import TYPE_KINDS, Kind
from contextshrinker.core.links import is_frameworks_reference
from contextshrinker.core.model import DECLARES, CallChain, CallNode, CallTree, Symbol
from contextshrinker.render import words
from contextshrinker.render.budget import fit
from contextshrinker.render.uses import render_account

_FEW = 5  # references and unresolved names that are shown
_FEW_TESTS = 10
_TRIVIAL_LINES = 3


class _Rank(NamedTuple):
    """Production first, then what is proven, then the nearest, then each parent's first few."""

    is_test: bool
    is_possible: bool
    depth: int
    position: int


class _Line(NamedTuple):
    node: CallNode
    indent: int
    rank: _Rank
    folded: tuple[CallNode, ...] = ()  # trivial callees that share the line, `node` among them


def render_call_chain(chain: CallChain, max_tokens: int, tests: bool = False) -> str:
    upward = chain.direction == "callers"
    chain = evolve(chain, trees=tuple(sorted(chain.trees, key=_least_called)))
    top = _Rank(False, False, 0, 0)
    proven = [list(_lines(tree.children, 1, top, upward)) for tree in chain.trees]
    likely = [list(_lines(tree.likely, 1, top, upward)) for tree in chain.trees]
    ranked = sorted((line for each in proven + likely for line in each), key=lambda e: e.rank)
    if not tests and not all(tree.symbol.is_test for tree in chain.trees):
        # A few direct callers among the tests show how it is used. More would bury the rest.
        nearest = [line for line in ranked if line.rank.is_test and line.rank.depth == 1]
        ranked = [line for line in ranked if not line.rank.is_test] + nearest[:_FEW_TESTS]
    wanted = set(map(id, ranked))

    def render(most: int) -> str:
        trees = chain.trees[: 1 + most // 6]
        shown = set(map(id, ranked[:most]))
        few = most if tests else min(most, _FEW)
        text = [_heading(chain)]
        for tree, sure, unsure in zip(trees, proven, likely, strict=False):
            place = (
                f":{words.span(tree.symbol)}" if tree.symbol.file else "(where imports prove it)"
            )
            text.append(f"{words.clip(tree.symbol.id, 400)} {place}")
            text += _section(tree, sure, shown, wanted, upward) + _ending(tree, upward)
            followed = {node.symbol for node in tree.children if node.relation == "references"}
            named = [each for each in tree.references if each.symbol not in followed]
            text += words.uses("Named without a call", named, few)
            if unsure:
                title = words.possible_title([each for each in tree.possible if each.is_likely])
                text.append(f"{title} ({len(tree.likely)}):")
                text += _section(tree, unsure, shown, wanted, upward)
            doubtful = [each for each in tree.possible if not each.is_likely]
            if tests:
                text += words.uses("Unlikely, by name only", doubtful, few)
            else:
                text += words.unlikely(doubtful)
            if tree.unresolved:
                text.append(f"Unresolved calls: {words.listing(tree.unresolved, 3 * few)}")
        if len(trees) < len(chain.trees):
            text.append(f"+{len(chain.trees) - len(trees)} namesakes: qualify the name.")
        if upward and trees[0].symbol.line:
            text += render_account(trees[0].account, min(most, _FEW), trees[0].symbol.name)
        return "\n".join(text)

    return fit(render, max(len(ranked), 6 * len(chain.trees), _FEW, max_tokens * tests), max_tokens)


def _least_called(tree: CallTree) -> tuple[bool, int]:
    calls = sum(each.relation == "calls" and not each.symbol.is_test for each in tree.children)
    return tree.symbol.is_test, -calls


def _heading(chain: CallChain) -> str:
    depth = f"to depth {chain.depth}" + ("" if chain.complete else " (too many to go deeper)")
    several = f" of {len(chain.trees)} namesakes" if len(chain.trees) > 1 else ""
    if chain.direction == "callers":
        return f"Callers{several} {depth}, at the lines of their calls. No file = same as above."
    return (
        f"Callees{several} {depth}, as `line of call: callee definition`. No file = same as above."
    )


def _lines(nodes: Sequence[CallNode], indent: int, outer: _Rank, upward: bool) -> Iterator[_Line]:
    trivial = [] if upward else [node for node in nodes if _is_trivial(node)]
    if len(trivial) > 1:
        nodes = [node for node in nodes if not _is_trivial(node)]
    for position, node in enumerate(nodes):
        is_possible = outer.is_possible or node.evidence in ("name", "pending")
        rank = _Rank(outer.is_test or node.symbol.is_test, is_possible, outer.depth + 1, position)
        yield _Line(node, indent, rank)
        if node.relation in ("overrides", DECLARES):
            rank = rank._replace(depth=outer.depth)
        yield from _lines([*node.children, *node.possible], indent + 1, rank, upward)
    if len(trivial) > 1:
        rank = outer._replace(depth=outer.depth + 2, position=0)
        yield _Line(trivial[0], indent, rank, tuple(trivial))


def _is_trivial(node: CallNode) -> bool:
    """An accessor, a constructor or a small helper that leads nowhere."""
    if node.relation != "calls" or node.repeated or not all(map(_is_trivial, node.children)):
        return False
    symbol = node.symbol
    if symbol.kind in TYPE_KINDS or symbol.kind in (Kind.CONSTRUCTOR, Kind.PROPERTY):
        return True
    name = symbol.name.rpartition(".")[2].lower()
    is_short = symbol.end_line - symbol.line < _TRIVIAL_LINES
    return is_short and "." in symbol.name and name.startswith(("get", "set", "is", "has", "with"))


def _with_parents(lines: list[_Line], shown: set[int]) -> list[_Line]:
    kept: list[_Line] = []
    for line in reversed(lines):
        if id(line) in shown or (kept and kept[-1].indent > line.indent):
            kept.append(line)
    return kept[::-1]


def _section(
    tree: CallTree, lines: list[_Line], shown: set[int], wanted: set[int], upward: bool
) -> list[str]:
    file, text = tree.symbol.file, []
    for node, indent, _, folded in _with_parents(lines, shown):
        if folded:
            entry = f"trivial: {words.listing(_names([each.symbol for each in folded]), _FEW)}"
        else:
            place = "" if node.symbol.file == file else node.symbol.file
            file = node.symbol.file
            entry = _caller(node, place, indent) if upward else _callee(node, place)
            if node.repeated:
                entry += " (expanded elsewhere)"
        text.append(" " * indent + entry)
    return text + _left_out(lines, shown, wanted)


def _names(symbols: list[Symbol]) -> list[str]:
    """A constructor goes by the name of its class."""
    names = (s.name.rpartition(".")[0] if s.kind == Kind.CONSTRUCTOR else s.name for s in symbols)
    return list(dict.fromkeys(map(words.clip, names)))


def _caller(node: CallNode, place: str, indent: int) -> str:
    name = words.name(node.symbol)
    if node.relation == "overrides":
        return f"by dispatch from {name} {place}:{node.symbol.line}"
    entry = f"{name} {place}:{words.numbers(node.lines)}{words.by(node.via)}"
    if node.evidence in ("name", "pending"):
        under_heading = (
            f"{node.symbol.file}: {name} :{words.numbers(node.lines)}{words.by(node.via)}"
        )
        entry = f"possibly {entry}" if indent > 1 else under_heading
    elif node.relation == DECLARES:
        entry = f"callback in {entry}"
    elif is_frameworks_reference(node.relation, node.evidence):
        entry = f"run for {entry}"
    elif node.relation == "references":
        entry = f"named in {entry}"
    unlikely = words.count(node.unlikely, "unlikely possible caller")
    return f"{entry} (+{unlikely})" if node.unlikely else entry


def _callee(node: CallNode, place: str) -> str:
    entry = f"{words.name(node.symbol)} {place}:{node.symbol.line}"
    if node.relation == "overrides":
        return f"dispatches to {entry}"
    if node.relation == DECLARES:
        return f"callback {entry}"
    verb = "passes " if _is_only_named(node) else ""
    if node.evidence == "name":
        verb = "possibly "
    return f"{words.numbers(node.lines)}: {verb}{entry}{words.by(node.via)}"


def _ending(tree: CallTree, upward: bool) -> list[str]:
    kind = tree.symbol.kind
    if kind == "file" or (kind in TYPE_KINDS and not upward):
        other = "get_impact" if upward else "its outline"
        return [f" What it declares is not followed: name a function, or see {other}."]
    if any(not upward or not _is_only_named(node) for node in tree.children):
        return []
    unsure = "proven " if tree.possible or tree.unresolved or tree.references else ""
    if upward:
        return [f" {words.no_callers(unsure, tree.account, tree.called_unseen)}"]
    return [f" No {unsure}calls into this workspace."]


def _is_only_named(node: CallNode) -> bool:
    is_run = is_frameworks_reference(node.relation, node.evidence)
    return node.relation == "references" and not is_run


def _left_out(lines: list[_Line], shown: set[int], wanted: set[int]) -> list[str]:
    kept = set(map(id, _with_parents(lines, shown)))
    missing = [line for line in lines if id(line) not in kept]
    cut = sum(id(line) in wanted for line in missing)
    notes = [f"+{cut} more (raise max_tokens)"] if cut else []
    notes += [f"+{len(missing) - cut} in tests (tests=true)"] if len(missing) > cut else []
    return [f" {', '.join(notes)}"] if notes else []
