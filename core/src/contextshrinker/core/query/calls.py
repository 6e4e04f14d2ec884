"""Trees of callers and callees, and the paths between two functions."""

from itertools import chain

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.links import EdgeKind
from contextshrinker.core.model import (
    DECLARES,
    Account,
    CallChain,
    CallNode,
    CallTree,
    Direction,
)
from contextshrinker.core.query.account import account_of, subjects_of
from contextshrinker.core.query.edges import may_be_called_unseen, neighbors, unresolved_calls
from contextshrinker.core.query.libraries import Libraries, Users, stand_in
from contextshrinker.core.query.lookup import UnknownNameError, find
from contextshrinker.core.query.possible import PossibleUses
from contextshrinker.core.query.walk import Visit, Walk

DEEPEST = 5
RUNNING = [EdgeKind.CALLS, EdgeKind.SENDS]
_MOST_JUDGED = 20  # namesakes whose possible callers are weighed; the rest share the last list


def call_chain(
    snapshot: Snapshot,
    libraries: Libraries,
    name: str,
    depth: int,
    direction: Direction,
    limit: int | None,
) -> CallChain:
    if direction not in ("callers", "callees"):
        raise ContextShrinkerError(f"The direction is `callers` or `callees`, not {direction!r}.")
    depth, upward = min(max(depth, 1), DEEPEST), direction == "callers"
    try:
        symbols = find(snapshot, name)
    except UnknownNameError as error:
        if upward and any(users := libraries.users(name)):
            return _library_chain(snapshot, name, users, depth, limit)
        raise libraries.explained(name, error) from None
    walk = Walk(snapshot, symbols, upward=upward, limit=limit and limit + len(symbols))
    while walk.depth < depth and walk.advance(RUNNING):
        pass
    named = neighbors(snapshot, symbols if upward else (), [EdgeKind.REFERENCES], incoming=True)
    possible = PossibleUses(snapshot).listed(symbols[:_MOST_JUDGED] if upward else [])
    subjects = subjects_of(snapshot, symbols) if upward else []
    elsewhere = (
        account_of(snapshot, subjects, chain.from_iterable(possible)) if upward else Account()
    )
    unresolved = unresolved_calls(snapshot, () if upward else symbols)
    trees = []
    for number, root in enumerate(walk.roots):
        symbol = root.symbol
        children, likely = _nodes(walk, root, upward)
        tree = CallTree(
            symbol,
            children,
            possible=tuple(possible[min(number, _MOST_JUDGED - 1)]) if upward else (),
            references=tuple(named[symbol.id]),
            unresolved=tuple(unresolved[symbol.id]),
            unread_files=len(elsewhere.unread),
            called_unseen=upward
            and not children
            and may_be_called_unseen(snapshot, symbol, named[symbol.id]),
            likely=likely,
            account=elsewhere,
        )
        trees.append(tree)
    return CallChain(direction, depth if walk.complete else walk.depth, tuple(trees), walk.complete)


def _library_chain(
    snapshot: Snapshot, name: str, users: Users, depth: int, limit: int | None
) -> CallChain:
    walk = Walk(snapshot, [stand_in(name)], upward=True, limit=limit)
    (root,), walk.depth = walk.roots, 1
    callers = [each for each in users.proven if each.relation == EdgeKind.CALLS]
    callers += [each for each in users.possible if each.is_likely]
    walk.frontier = [visit for caller in callers for visit in walk.step(root, caller)]
    while walk.depth < depth and walk.advance(RUNNING):
        pass
    references = tuple(each for each in users.proven if each.relation != EdgeKind.CALLS)
    children, likely = _nodes(walk, root, True)
    possible = tuple(users.possible)
    tree = CallTree(root.symbol, children, possible, references, (), 0, False, likely=likely)
    return CallChain("callers", depth if walk.complete else walk.depth, (tree,), walk.complete)


def _nodes(
    walk: Walk, parent: Visit, upward: bool
) -> tuple[tuple[CallNode, ...], tuple[CallNode, ...]]:
    """The children that a proven step leads to, and those that a possible one does."""
    proven: list[CallNode] = []
    possible: list[CallNode] = []
    is_sent_to = any(visit.step.relation == EdgeKind.SENDS for visit in parent.children)
    for visit in sorted(parent.children, key=lambda each: each.step.relation not in RUNNING):
        step, first = visit.step, walk.first[visit.symbol.id]
        if upward and visit.is_dispatch and not _is_called(walk, first, set()):
            continue
        if upward and is_sent_to and step.relation == DECLARES:
            continue  # the router that holds a handler is not what runs it
        children, likely = _nodes(walk, visit, upward)
        repeated = visit.repeated and bool(first.children)
        unlikely = sum(not use.symbol.is_test for use in visit.unlikely)
        node = CallNode(
            step.symbol,
            step.relation,
            step.lines,
            step.evidence,
            children,
            repeated,
            likely,
            unlikely,
            step.via,
        )
        (possible if upward and step.is_by_name else proven).append(node)
    return tuple(proven), tuple(possible)


def _is_called(walk: Walk, method: Visit, seen: set[Visit]) -> bool:
    """Whether anything calls the method, or one that it overrides."""
    seen.add(method)
    return any(
        not child.is_dispatch
        or ((first := walk.first[child.symbol.id]) not in seen and _is_called(walk, first, seen))
        for child in method.children
    )
