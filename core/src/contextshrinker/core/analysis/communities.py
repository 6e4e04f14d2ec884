"""Louvain's method, in integers. That of networkx 3.6 rounds, and on a tie may never end.

Each node moves to the neighbouring community that gains the most modularity. Then each community
becomes one node, and that is repeated until nothing moves:

    edges          a-b  b-c  c-a    c-d    d-e  e-f  f-d
    first round    {a, b, c} and {d, e, f}
    second round   to join those two for one edge would lose, so they are the answer
"""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from typing import TypeAlias

_Links: TypeAlias = Mapping[int, Counter[int]]  # what a community holds inside is a link to itself


def communities(weights: Mapping[tuple[int, int], int]) -> list[list[int]]:
    """Those of an undirected graph. They do not depend on the order of its edges."""
    links: _Links = defaultdict(Counter)
    for (first, second), weight in weights.items():
        links[first][second] += weight
        links[second][first] += weight
    members = {node: [node] for node in sorted(links)}
    while len(set((home := _homes(links)).values())) < len(links):
        merged: _Links = defaultdict(Counter)
        joined: dict[int, list[int]] = defaultdict(list)
        for node, held in members.items():
            joined[home[node]] += held
            for neighbor, weight in links[node].items():
                merged[home[node]][home[neighbor]] += weight
        links, members = merged, joined
    return list(members.values())


def _homes(links: _Links) -> dict[int, int]:
    """Each node's community. A node is looked at again when a neighbour has moved elsewhere."""
    degrees = {node: links[node].total() for node in sorted(links)}
    home, mass, total = {node: node for node in degrees}, dict(degrees), sum(degrees.values())
    pending, is_pending = deque(sorted(degrees, key=degrees.__getitem__)), set(degrees)
    while pending:
        node = pending.popleft()
        is_pending.remove(node)
        old, degree = home[node], degrees[node]
        mass[old] -= degree
        ties = {old: 0}
        for neighbor, weight in links[node].items():
            if neighbor != node:
                ties[home[neighbor]] = ties.get(home[neighbor], 0) + weight
        # The gain in modularity, times a constant. At a tie the node stays, so every move gains.
        gains = [(tie * total - degree * mass[to], to == old, to) for to, tie in ties.items()]
        new = home[node] = max(gains)[2]
        mass[new] += degree
        if new != old:
            stirred = {each for each in links[node] if home[each] != new} - is_pending
            pending += sorted(stirred)
            is_pending |= stirred
    return home
