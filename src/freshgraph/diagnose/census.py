"""Counts the ids in `graph.json` without holding the graph in memory."""

import json
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from freshgraph.graph import Json
from freshgraph.refresh.semantic import links_of, nodes_of

_LINES_AT_ONCE = 2000


@dataclass
class Census:
    nodes: Counter[str] = field(default_factory=Counter)  # how many nodes have each id
    ends: set[str] = field(default_factory=set)  # the ids that links name
    links: int = 0

    def add(self, graph: Json) -> None:
        """Count a graph, or a part of one."""
        self.nodes.update(node["id"] for node in nodes_of(graph))
        links = links_of(graph)
        self.ends.update(link[end] for link in links for end in ("source", "target"))
        self.links += len(links)


def census_by_lines(path: Path) -> Census | None:
    """The census of a file that has one item a line, as we publish it; None for any other."""
    census = Census()
    with path.open("rb") as file:
        opening = file.readline()
        if not opening.endswith(b'"nodes":[\n'):
            return None
        frame = [opening]  # all lines but the items
        part = "nodes"
        try:
            while lines := list(islice(file, _LINES_AT_ONCE)):
                items: dict[str, list[bytes]] = {}
                for line in lines:
                    if line.startswith(b"]"):
                        frame.append(line)
                        part = line.strip(b'],":[}\n').decode()
                    elif line != b"\n":
                        items.setdefault(part, []).append(line)
                census.add({name: _parse(texts) for name, texts in items.items()})
            json.loads(b"".join(frame))
        except (ValueError, RecursionError):
            return None
    return census


def _parse(lines: list[bytes]) -> object:
    return json.loads(b"[" + b"".join(lines).removesuffix(b",\n") + b"]")
