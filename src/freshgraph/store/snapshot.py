"""The graph of one tree. It never changes, and loads only the shards that a question needs."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from freshgraph.graph import Build, Edge, Json, Node, Shard
from freshgraph.store import parts
from freshgraph.store.database import Database

# Each look-up scans every shard's mentions; past this many, loading everything is cheaper.
_MOST_LOOKUPS = 150
_SHARDS_AT_ONCE = 200


class Snapshot:
    def __init__(self, database: Database, key: str, record: Json) -> None:
        self.key = key
        self.imported: bool = record["imported"]  # pulled from a remote, not built here
        self.left_out: dict[str, str] = record["left_out"]  # path: the engine's reason
        self._database, self.record = database, record
        self._loaded: dict[str, tuple[list[Node], list[Edge]]] = {}
        self._nodes: dict[str, Node] = {}
        self._into: dict[str, list[Edge]] = defaultdict(list)
        self._from: dict[str, list[Edge]] = defaultdict(list)
        self._looked_up: set[str] = set()

    @classmethod
    def empty(cls, database: Database) -> "Snapshot":
        """The graph of no files, which stands in before the first build."""
        return cls(database, "", {"imported": False, "left_out": {}, "files": [], "shards": []})

    @cached_property
    def files(self) -> dict[str, str]:
        """Path to blob id, for every file that the engine was given."""
        return parts.get_map(self._database, self.record["files"])

    @cached_property
    def shards(self) -> dict[str, str]:
        """Path to content key, for every file with a node or an edge; "" holds the stubs."""
        return dict(sorted(parts.get_map(self._database, self.record["shards"]).items()))

    def node(self, node_id: str) -> Node | None:
        if node_id not in self._nodes:
            self._look_up(node_id)
        return self._nodes.get(node_id)

    def edges_into(self, node_id: str) -> list[Edge]:
        self._look_up(node_id)
        return sorted(self._into.get(node_id, ()))

    def edges_from(self, node_id: str) -> list[Edge]:
        self._look_up(node_id)
        return sorted(self._from.get(node_id, ()))

    def nodes_in(self, path: str) -> list[Node]:
        self.load([path])
        return self._loaded.get(path, ([], []))[0]

    def edges_in(self, path: str) -> list[Edge]:
        """The edges that a line of this file makes."""
        self.load([path])
        return self._loaded.get(path, ([], []))[1]

    def nodes(self) -> list[Node]:
        self.load(self.shards)
        return [node for path in self.shards for node in self._loaded[path][0]]

    def edges(self) -> list[Edge]:
        self.load(self.shards)
        return [edge for path in self.shards for edge in self._loaded[path][1]]

    def load(self, paths: Iterable[str]) -> None:
        """Read these files' rows in one go."""
        new = [p for p in dict.fromkeys(paths) if p not in self._loaded and p in self.shards]
        found = parts.require(self._database, parts.ROWS, (self.shards[path] for path in new))
        for path, data in zip(new, found, strict=True):
            nodes, edges = self._loaded[path] = parts.rows_from(path, data)
            self._nodes.update((node.id, node) for node in nodes)
            for edge in edges:
                self._from[edge.source].append(edge)
                self._into[edge.target].append(edge)

    def whole(self) -> Build:
        """The graph with every attribute, as the engine built it."""
        return replace(self.without_shards(), shards=self.read_shards(self.shards))

    def without_shards(self) -> Build:
        """All of `whole` but its shards."""
        rest = parts.require(self._database, parts.PART, self.record["rest"])
        communities, names, header, hyperedges = map(json.loads, rest)
        return Build([], communities, names, header, hyperedges, self.left_out)

    def read_shards(self, paths: Iterable[str]) -> list[Shard]:
        """The shards of those of these files that have one."""
        present = [path for path in paths if path in self.shards]
        found = parts.require(self._database, parts.LINES, map(self.shards.__getitem__, present))
        return [parts.shard_from(*pair) for pair in zip(present, found, strict=True)]

    def shard_texts(self) -> Iterator[tuple[bytes, bytes]]:
        """For each shard, the lines of its nodes and those of its links, unparsed."""
        for data in self._each_shard(parts.LINES):
            nodes, _, links = data.partition(b"\t")
            yield nodes, links

    def raw_rows(self) -> Iterator[tuple[list[Any], list[Any]]]:
        """For each shard, rows that start with a node's id and label, and with an edge's ends."""
        return map(json.loads, self._each_shard(parts.ROWS))

    def node_ids(self) -> list[str]:
        """In the order of `Build.communities`."""
        return [row[0] for nodes, _ in self.raw_rows() for row in nodes]

    def parts(self) -> set[str]:
        """The keys of all that this snapshot needs."""
        listed = (key for name in ("files", "shards", "rest") for key in self.record[name])
        return {*listed, *self.shards.values()}

    @cached_property
    def _mentions(self) -> list[tuple[str, bytes]]:
        found = parts.require(self._database, parts.MENTIONS, self.shards.values())
        return list(zip(self.shards, found, strict=True))

    def _each_shard(self, kind: str) -> Iterator[bytes]:
        keys = list(self.shards.values())
        for start in range(0, len(keys), _SHARDS_AT_ONCE):
            yield from parts.require(self._database, kind, keys[start : start + _SHARDS_AT_ONCE])

    def _look_up(self, node_id: str) -> None:
        if node_id in self._looked_up or len(self._loaded) == len(self.shards):
            return
        self._looked_up.add(node_id)
        if len(self._looked_up) > _MOST_LOOKUPS:
            self.load(self.shards)
        else:
            mark = parts.mention(node_id)
            self.load(path for path, marks in self._mentions if mark in marks)
