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

_Adjacency: TypeAlias = Mapping[str, Counter[str]]  # the edges inside a community become a loop


def communities(weights: Mapping[tuple[str, str], int]) -> list[list[str]]:
    """The communities of an undirected graph. They do not depend on the order of its edges."""
    graph: _Adjacency = defaultdict(Counter)
    for (first, second), weight in weights.items():
        graph[first][second] += weight
        graph[second][first] += weight
    members = {node: [node] for node in sorted(graph)}
    while True:
        community = _move_nodes(graph)
        if len(set(community.values())) == len(graph):
            return list(members.values())
        aggregated: _Adjacency = defaultdict(Counter)
        joined: dict[str, list[str]] = defaultdict(list)
        for node, held in members.items():
            joined[community[node]] += held
            for neighbor, weight in graph[node].items():
                aggregated[community[node]][community[neighbor]] += weight
        graph, members = aggregated, joined


def _move_nodes(graph: _Adjacency) -> dict[str, str]:
    """Each node's community. A node is looked at again when a neighbour has moved elsewhere."""
    degrees = {node: graph[node].total() for node in sorted(graph)}
    community = {node: node for node in degrees}
    volume, total = dict(degrees), sum(degrees.values())  # a volume is its members' degrees
    queue, queued = deque(sorted(degrees, key=degrees.__getitem__)), set(degrees)
    while queue:
        node = queue.popleft()
        queued.remove(node)
        old, degree = community[node], degrees[node]
        volume[old] -= degree
        weight_to = defaultdict(int, {old: 0})
        for neighbor, weight in graph[node].items():
            if neighbor != node:
                weight_to[community[neighbor]] += weight
        # The gain in modularity, times a constant. At a tie the node stays, so every move gains.
        _, _, new = max(
            (weight * total - degree * volume[target], target == old, target)
            for target, weight in weight_to.items()
        )
        community[node] = new
        volume[new] += degree
        if new != old:
            outsiders = {each for each in graph[node] if community[each] != new} - queued
            queue += sorted(outsiders)
            queued |= outsiders
    return community
