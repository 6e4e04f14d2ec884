"""Findings that come from the graph's shape: cycles, deep chains and communities."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from posixpath import dirname

import networkx as nx

from contextshrinker.core.analysis.communities import communities
from contextshrinker.core.analysis.production import Production
from contextshrinker.core.analysis.results import CandidateModule, ChainStep, DeepChain
from contextshrinker.core.facts import TYPE_KINDS, Kind
from contextshrinker.core.links import SUPER, EdgeKind
from contextshrinker.core.workspace.kinds import extension

_CHAINS_SHOWN = 5
_BOUNDARY_SHOWN = 3
_LEAST_COHESION = 0.5
_ANY = "\0"  # after a method's ID: that method, or any that overrides it
_ENTITY = re.compile(
    r"(?m)^\s*@(Entity|Table|Embeddable|MappedSuperclass|PersistenceCapable)\b"
    r"|= (pg|mysql|sqlite)Table\("
)
_NOT_AT_LOAD = ("type-only", "late")


def load_time_imports(code: Production) -> nx.DiGraph[str]:
    """From file to file, each with its `line`. An ORM's entities name each other by design."""
    imports: nx.DiGraph[str] = nx.DiGraph()
    imports.add_edges_from(
        (code.file_of[each.source], each.target_file, {"line": each.line})
        for each in code.edges[EdgeKind.IMPORTS]
        if each.evidence not in _NOT_AT_LOAD and code.file_of[each.source] != each.target_file
    )
    tangles = (files for files in nx.strongly_connected_components(imports) if len(files) > 1)
    tangled = set().union(*tangles)
    entities = [path for path in tangled if _ENTITY.search(code.snapshot.text(path))]
    imports.remove_edges_from(list(imports.subgraph(entities).edges))
    imports.remove_edges_from(_to_no_file_in_particular(code, imports.subgraph(tangled).edges))
    return imports


def _to_no_file_in_particular(
    code: Production, imports: Iterable[tuple[str, str]]
) -> set[tuple[str, str]]:
    """An import of a package leads to its first file, if it uses nothing that the graph knows."""
    package = {path: (module, extension(path)) for path, module in code.modules.items()}
    sizes = Counter(package.values())
    doubted = {(file, target) for file, target in imports if sizes[package[target]] > 1}
    for kind in set(EdgeKind) - {EdgeKind.IMPORTS} if doubted else ():
        doubted -= {(code.file_of[edge.source], edge.target_file) for edge in code.edges[kind]}
    return doubted


def import_cycles(code: Production) -> list[tuple[str, ...]]:
    """Short cycles that between them pass through every file that is in any."""
    imports = load_time_imports(code)
    found = []
    for tangle in nx.strongly_connected_components(imports):
        uncovered = set(tangle) if len(tangle) > 1 else set()
        cycles = []
        for start in sorted(uncovered):
            if start in uncovered:
                steps = (each for each in imports[start] if each in tangle)
                cycle = min((nx.shortest_path(imports, each, start) for each in steps), key=len)
                first = cycle.index(min(cycle))
                cycles.append((*cycle[first:], *cycle[:first]))
                uncovered -= set(cycle)
        found += [(rank, -len(tangle), each) for rank, each in enumerate(sorted(cycles, key=len))]
    return [
        cycle for _, _, cycle in sorted(found)
    ]  # one from each tangle, before a second from any


def chain_depths(code: Production) -> tuple[list[int], list[DeepChain]]:
    """The depth of the longest chain from each entry point, and the deepest of those chains."""
    costs = _steps(code)
    calls: nx.DiGraph[str] = nx.DiGraph()
    calls.add_edges_from(costs)

    # Tarjan's order puts each component after all that it calls.
    components = list(nx.strongly_connected_components(calls))
    number_of = {id: number for number, ids in enumerate(components) for id in ids}
    depths: list[int] = []
    onward: list[tuple[str, int] | None] = []  # where the longest chain goes next, at what cost
    called = set()
    for number, ids in enumerate(components):
        exits = [
            (depths[number_of[target]] + costs[id, target], target, costs[id, target])
            for id in ids
            for target in calls[id]
            if number_of[target] != number
        ]
        called |= {number_of[target] for _, target, _ in exits}
        depth, target, cost = max(exits, default=(0, "", 0))
        depths.append(depth)
        onward.append((target, cost) if depth else None)

    def walk(start: str) -> Iterator[tuple[str, int]]:
        """Each step with its cost. A method and its dispatch are one step."""
        step: tuple[str, int] | None = start, 1
        last = ""
        while step:
            if (id := step[0].removesuffix(_ANY)) != last:
                yield step
            step, last = onward[number_of[step[0]]], id

    def described(node: str, cost: int) -> ChainStep:
        cycle = len({member.removesuffix(_ANY) for member in components[number_of[node]]})
        return ChainStep(code.symbol(node.removesuffix(_ANY)), not cost, cycle)

    entries = sorted(
        (-depths[number], min(ids))
        for number, ids in enumerate(components)
        if number not in called and depths[number]
    )
    chains: list[DeepChain] = []
    shown: set[str] = set()
    for depth, start in entries:
        steps = list(walk(start))
        ids = {node.removesuffix(_ANY) for node, _ in steps}
        if len(ids & shown) * 2 <= len(ids):  # most deep chains are one chain with several starts
            chains.append(DeepChain(-depth, tuple(described(*step) for step in steps)))
            shown |= ids
        if len(chains) == _CHAINS_SHOWN:
            break
    return [-depth for depth, _ in entries], chains


def _steps(code: Production) -> dict[tuple[str, str], int]:
    """Each way from one function to another, and the depth that it adds."""
    overrides = code.within(EdgeKind.OVERRIDES)
    overridden = {base for _, base in overrides}

    def dispatched(id: str) -> str:
        return id + _ANY if id in overridden else id

    costs = {}
    for method, base in overrides:
        costs[base + _ANY, base] = costs[base + _ANY, dispatched(method)] = 0
    for source, target, _, _, evidence in code.edges[EdgeKind.CALLS]:
        if (callee := code.declarations.get(target)) and callee.kind not in TYPE_KINDS:
            costs[source, target if evidence == SUPER else dispatched(target)] = 1
    return costs


def candidate_modules(code: Production) -> list[CandidateModule]:
    """Louvain communities of files, where an edge weighs as much as the uses that it stands for."""
    uses = code.within(EdgeKind.CALLS, EdgeKind.REFERENCES, EdgeKind.EXTENDS)
    ends = ((code.file_of[a], code.file_of[b]) for a, b in uses)
    weights = Counter((min(a, b), max(a, b)) for a, b in ends if a != b)
    groups = communities(weights)
    if len(groups) < 2:
        return []
    home = {file: number for number, each in enumerate(groups) for file in each}

    inside, touching, degree = Counter[int](), Counter[int](), Counter[str]()
    for (first, second), weight in weights.items():
        touching.update(dict.fromkeys((home[first], home[second]), weight))
        if home[first] == home[second]:
            inside[home[first]] += weight
            degree.update({first: weight, second: weight})
    doors: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for source, target in code.within(EdgeKind.CALLS):
        there = home.get(code.file_of[target], -1)
        is_function = target in code.declarations and code.declarations[target].kind not in (
            *TYPE_KINDS,
            Kind.CONSTRUCTOR,
        )
        if is_function and there != home.get(code.file_of[source], -1):
            doors[there][target] += 1

    # Templates, settings and migrations cluster too, and are no module.
    programs = {code.file_of[id] for id in code.functions if not code.is_boilerplate(id)}
    found = []
    for number, members in enumerate(groups):
        paths = sorted(members, key=lambda p: (-degree[p], p))
        cohesion = inside[number] / touching[number]
        is_code = len(programs.intersection(paths)) >= len(paths) / 2
        if is_code and cohesion >= _LEAST_COHESION:
            folders = Counter(dirname(path) or "." for path in paths)
            boundary = doors[number].most_common(_BOUNDARY_SHOWN)
            found.append(
                CandidateModule(
                    tuple(folder for folder, _ in folders.most_common()),
                    tuple(paths),
                    round(cohesion, 2),
                    tuple(code.symbol(id) for id, _ in boundary),
                )
            )
    return sorted(found, key=lambda each: (-each.cohesion * len(each.files), each.files))
