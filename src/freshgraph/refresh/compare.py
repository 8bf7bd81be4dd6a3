"""Comparing `graph.json`, whoever wrote it, with a snapshot."""

from collections import defaultdict

from freshgraph.git.tree import differences
from freshgraph.graph import Json, into_shards
from freshgraph.refresh.publish import published_snapshot
from freshgraph.refresh.semantic import is_semantic, links_of, nodes_of
from freshgraph.refresh.semantic_import import read_graph
from freshgraph.store.database import digest
from freshgraph.store.parts import shard_bytes
from freshgraph.store.snapshot import Snapshot
from freshgraph.workspace import Workspace

STUBS = "(imported names)"


def differing_files(ws: Workspace, snapshot: Snapshot) -> list[str] | None:
    """The files whose nodes or edges differ; None when `graph.json` cannot be read."""
    if published := published_snapshot(ws):
        shards = published.shards
    elif (graph := read_graph(ws.graph_file)) is not None:
        shards = _shard_keys(graph)
    else:
        return None
    paths = differences(shards, snapshot.shards)
    return [path for path in paths if path] or [STUBS for _ in paths]


def _shard_keys(graph: Json) -> dict[str, str]:
    nodes = [node for node in nodes_of(graph) if not is_semantic(node)]
    links = [link for link in links_of(graph) if not is_semantic(link)]
    shards, _ = into_shards(nodes, links, defaultdict(int))
    return {shard.path: digest(shard_bytes(shard)) for shard in shards}
