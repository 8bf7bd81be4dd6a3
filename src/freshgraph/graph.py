"""The graph as the engine hands it over and as the store keeps it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Json = dict[str, Any]

COMMUNITY_KEYS = ("community", "community_name")
_encode = json.JSONEncoder(separators=(",", ":"), sort_keys=True, check_circular=False).encode


class Shard(NamedTuple):
    """One source file's part of the graph, as sorted lines of canonical JSON.

    Snapshots share the shards that did not change, and publishing joins the lines unparsed.
    Stubs that belong to no file have the path "".
    """

    path: str
    nodes: list[str]
    links: list[str]


@dataclass
class Build:
    """The whole graph of one tree."""

    shards: list[Shard]  # sorted by path
    communities: list[int]  # one for each node, in shard order
    community_names: list[str]  # by community number
    header: Json = field(default_factory=dict)  # the "graph" key of graph.json
    hyperedges: list[Json] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # path: reason
    # What the engine needs to revise this graph later. Empty if it cannot.
    trace: str = field(default="", compare=False, repr=False)


class Base(NamedTuple):
    """An earlier graph, of a tree with the same paths, which the engine may revise."""

    trace: str
    blobs: dict[str, str]  # for each file that has changed since, its earlier blob id
    read_shards: Callable[[Iterable[str]], list[Shard]]


class Revision(NamedTuple):
    """How a tree's graph differs from its base: in positions alone."""

    shards: list[Shard]  # those that replace the base's
    reordered: bool  # whether the node ids now sort otherwise, which can change communities
    trace: str


class Node(NamedTuple):
    id: str
    label: str
    path: str  # "" for a stub
    line: int  # 0 when unknown
    file_type: str
    semantic: bool = False

    @classmethod
    def of(cls, item: Json, *, semantic: bool = False) -> "Node":
        label = str(item.get("label") or item["id"])
        kind = str(item.get("file_type") or "")
        return cls(item["id"], label, source_of(item), line_of(item), kind, semantic)


class Edge(NamedTuple):
    source: str
    target: str
    relation: str
    confidence: str
    path: str
    line: int
    semantic: bool = False

    @classmethod
    def of(cls, item: Json, *, semantic: bool = False) -> "Edge":
        relation, confidence = str(item.get("relation") or ""), str(item.get("confidence") or "")
        ends = item["source"], item["target"]
        return cls(*ends, relation, confidence, source_of(item), line_of(item), semantic)


def source_of(item: Json) -> str:
    return str(item.get("source_file") or "")


def line_of(item: Json) -> int:
    """The first line of a location such as `L58` or `L58-L60`."""
    digits = str(item.get("source_location") or "").removeprefix("L").partition("-")[0]
    return int(digits) if digits.isdecimal() and len(digits) < 10 else 0


def canonical(item: Json) -> str:
    """A node or link as one line of ASCII JSON, without its community."""
    if not item.keys().isdisjoint(COMMUNITY_KEYS):
        item = {key: value for key, value in item.items() if key not in COMMUNITY_KEYS}
    return _encode(item)


def into_shards(
    nodes: Iterable[Json], links: Iterable[Json], community_of: Mapping[str, int]
) -> tuple[list[Shard], list[int]]:
    """Split a graph by source file. Returns `Build.shards` and `Build.communities`."""
    node_lines: dict[str, list[tuple[str, str]]] = defaultdict(list)
    link_lines: dict[str, list[str]] = defaultdict(list)
    for node in nodes:
        node_lines[source_of(node)].append((node["id"], canonical(node)))
    for link in links:
        link_lines[source_of(link)].append(canonical(link))
    shards, communities = [], []
    for path in sorted({*node_lines, *link_lines}):
        rows = sorted(node_lines[path])
        shards.append(Shard(path, [line for _, line in rows], sorted(link_lines[path])))
        communities += [community_of[node_id] for node_id, _ in rows]
    return shards, communities
