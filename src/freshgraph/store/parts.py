"""The content-addressed parts that snapshots share."""

import json
import zlib
from collections.abc import Iterable, Mapping

from freshgraph.graph import Edge, Node, Shard
from freshgraph.store.database import Database, StoreDamaged, digest, encode

# A shard is kept three ways under one key: whole, as short rows, and as hashes of its node ids.
LINES, ROWS, MENTIONS, PART = "shard-lines", "shard-rows", "shard-mentions", "part"
KINDS = (LINES, ROWS, MENTIONS, PART)

_BUCKETS = 32


def require(database: Database, kind: str, keys: Iterable[str]) -> list[bytes]:
    wanted = list(keys)
    found = database.get_many(kind, wanted)
    if not found.keys() >= set(wanted):
        raise StoreDamaged("part of a snapshot is missing")
    return [found[key] for key in wanted]


def put_values(database: Database, values: Iterable[object]) -> list[str]:
    encoded = [encode(value) for value in values]
    keys = [digest(data) for data in encoded]
    new = database.missing(PART, keys)
    database.put_many(PART, {k: data for k, data in zip(keys, encoded, strict=True) if k in new})
    return keys


def put_map(database: Database, by_path: Mapping[str, str]) -> list[str]:
    """Keep a map in buckets, so that a commit adds only the buckets that it touches."""
    buckets: list[dict[str, str]] = [{} for _ in range(_BUCKETS)]
    for path, value in by_path.items():
        buckets[zlib.crc32(path.encode()) % _BUCKETS][path] = value
    return put_values(database, filter(None, buckets))


def get_map(database: Database, keys: list[str]) -> dict[str, str]:
    merged: dict[str, str] = {}
    for bucket in require(database, PART, keys):
        merged.update(json.loads(bucket))
    return merged


def shard_bytes(shard: Shard) -> bytes:
    return "\t".join(("\n".join(shard.nodes), "\n".join(shard.links))).encode()


def shard_from(path: str, data: bytes) -> Shard:
    nodes, _, links = data.decode().partition("\t")
    return Shard(path, nodes.split("\n") if nodes else [], links.split("\n") if links else [])


def put_shards(database: Database, shards: Iterable[Shard]) -> dict[str, str]:
    """Keep the shards that are new. Returns each path's key."""
    whole = {shard.path: (shard, shard_bytes(shard)) for shard in shards}
    keys = {path: digest(data) for path, (_, data) in whole.items()}
    new = database.missing(LINES, keys.values())
    forms: dict[str, dict[str, bytes]] = {LINES: {}, ROWS: {}, MENTIONS: {}}
    for path, (shard, data) in whole.items():
        if (key := keys[path]) in new:
            forms[LINES][key] = data
            forms[ROWS][key], forms[MENTIONS][key] = _index(shard)
    for kind, values in forms.items():
        database.put_many(kind, values)
    return keys


def mention(node_id: str) -> bytes:
    return zlib.crc32(node_id.encode(errors="replace")).to_bytes(4)


def rows_from(path: str, data: bytes) -> tuple[list[Node], list[Edge]]:
    nodes, edges = json.loads(data)
    return (
        [Node(node_id, label, path, line, kind) for node_id, label, line, kind in nodes],
        [Edge(a, b, relation, sure, path, line) for a, b, relation, sure, line in edges],
    )


def _index(shard: Shard) -> tuple[bytes, bytes]:
    nodes = [Node.of(item) for item in json.loads(f"[{','.join(shard.nodes)}]")]
    edges = [Edge.of(item) for item in json.loads(f"[{','.join(shard.links)}]")]
    rows = (
        [(node.id, node.label, node.line, node.file_type) for node in nodes],
        [(edge.source, edge.target, edge.relation, edge.confidence, edge.line) for edge in edges],
    )
    ids = {node.id for node in nodes} | {end for edge in edges for end in edge[:2]}
    return encode(rows), b"".join(sorted(map(mention, ids)))
