"""Groups nodes by the Louvain method, with Graphify's rules for splitting and naming.

Graphify's own result depends on which libraries are installed. This one has no randomness and
counts in integers, so it is a function of the graph alone.
"""

from collections import deque
from collections.abc import Iterable, Mapping

Adjacency = list[dict[int, int]]  # for each node, the weight to each neighbour

_MIN_SPLIT = 10
_MIN_LOOSE = 50


def communities(
    labels: Mapping[str, str], edges: Iterable[tuple[str, str]]
) -> tuple[dict[str, int], list[str]]:
    """Each node's community, numbered from the largest, and each community's name."""
    ids = sorted(labels)
    index = {node: number for number, node in enumerate(ids)}
    neighbours: list[list[int]] = [[] for _ in ids]
    for source, target in edges:
        neighbours[index[source]].append(index[target])
        neighbours[index[target]].append(index[source])
    graph = [{n: 1 for n in sorted(row) if n != own} for own, row in enumerate(neighbours)]
    largest = max(_MIN_SPLIT, len(ids) // 4)
    groups = _louvain(graph)
    groups = [p for g in groups for p in (_split(graph, g) if len(g) > largest else [g])]
    groups = [p for g in groups for p in (_split(graph, g) if _is_loose(graph, g) else [g])]
    groups.sort(key=lambda group: (-len(group), group[0]))
    hubs = [ids[max(group, key=lambda node: len(neighbours[node]))] for group in groups]
    names = [(labels[hub] or hub).strip().removesuffix("()") for hub in hubs]
    return (
        {ids[node]: number for number, group in enumerate(groups) for node in group},
        [name or f"Community {number}" for number, name in enumerate(names)],
    )


def _is_loose(graph: Adjacency, group: list[int]) -> bool:
    """Whether a large group holds under a twentieth of the edges that it could."""
    if len(group) < _MIN_LOOSE:
        return False
    members = set(group)
    ends = sum(len(members.intersection(graph[node])) for node in group)
    return 20 * ends < len(group) * (len(group) - 1)


def _split(graph: Adjacency, group: list[int]) -> list[list[int]]:
    local = {node: number for number, node in enumerate(group)}
    inner = [{local[n]: 1 for n in graph[node] if n in local} for node in group]
    return [[group[number] for number in part] for part in _louvain(inner)]


def _louvain(graph: Adjacency) -> list[list[int]]:
    groups = [[node] for node in range(len(graph))]
    degrees = [len(row) for row in graph]
    while True:
        homes = _move_nodes(graph, degrees)
        numbers = {home: number for number, home in enumerate(dict.fromkeys(homes))}
        if len(numbers) == len(graph):
            return [sorted(group) for group in groups]
        homes = [numbers[home] for home in homes]
        merged: list[list[int]] = [[] for _ in numbers]
        merged_degrees = [0] * len(numbers)
        for home, group, degree in zip(homes, groups, degrees, strict=True):
            merged[home] += group
            merged_degrees[home] += degree
        graph, groups, degrees = _contract(graph, homes, len(numbers)), merged, merged_degrees


def _move_nodes(graph: Adjacency, degrees: list[int]) -> list[int]:
    """Move each node to where modularity gains most, revisiting the neighbours that it left."""
    total = sum(degrees)
    homes = list(range(len(graph)))
    volumes = degrees.copy()
    queue = deque(sorted(homes, key=degrees.__getitem__))
    queued = [True] * len(graph)
    while queue:
        node = queue.popleft()
        queued[node] = False
        best = old = homes[node]
        degree = degrees[node]
        pulls = {old: 0}
        for neighbour, weight in graph[node].items():
            home = homes[neighbour]
            pulls[home] = pulls.get(home, 0) + weight
        volumes[old] -= degree
        most = pulls[old] * total - volumes[old] * degree
        for home, pull in pulls.items():
            gain = pull * total - volumes[home] * degree
            if gain > most:
                best, most = home, gain
        volumes[best] += degree
        if best != old:
            homes[node] = best
            for neighbour in graph[node]:
                if not queued[neighbour] and homes[neighbour] != best:
                    queued[neighbour] = True
                    queue.append(neighbour)
    return homes


def _contract(graph: Adjacency, homes: list[int], count: int) -> Adjacency:
    contracted: Adjacency = [{} for _ in range(count)]
    for home, row in zip(homes, graph, strict=True):
        merged = contracted[home]
        for neighbour, weight in row.items():
            other = homes[neighbour]
            if other != home:
                merged[other] = merged.get(other, 0) + weight
    return contracted
