"""A snapshot as lines of JSON: a header, then one row for each node and each link.

Whoever can push wrote what `loads` reads, so it is checked row by row and rebuilt in our own form.
"""

import io
import json
import math
from collections.abc import Iterator
from typing import Any, Literal, NoReturn

from pydantic import BaseModel, ConfigDict, ValidationError

from freshgraph.graph import Build, Json, into_shards

FORMAT = 1
_DEEPEST = 32


class Damaged(ValueError):
    """Says what is wrong with a snapshot from a remote."""


class _Header(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    format: Literal[1]
    key: str
    nodes: int
    links: int
    community_names: list[str]
    graph: Json
    hyperedges: list[Json]
    left_out: dict[str, str]


def dumps(key: str, build: Build) -> bytes:
    nodes = [line for shard in build.shards for line in shard.nodes]
    links = [line for shard in build.shards for line in shard.links]
    header = {
        "format": FORMAT,
        "key": key,
        "nodes": len(nodes),
        "links": len(links),
        "community_names": build.community_names,
        "graph": build.header,
        "hyperedges": build.hyperedges,
        "left_out": build.left_out,
    }
    rows = (f"[{number},{line}]" for number, line in zip(build.communities, nodes, strict=True))
    return "\n".join([json.dumps(header, sort_keys=True), *rows, *links, ""]).encode()


def loads(key: str, data: bytes) -> Build:
    """Raises Damaged unless the data is a whole, well-formed snapshot with that key."""
    rows = _rows(data)
    try:
        header = _Header.model_validate(next(rows, None))
    except ValidationError as error:
        raise Damaged("its header is not one of ours") from error
    if header.key != key:
        raise Damaged("it belongs to another tree")
    if min(header.nodes, header.links) < 0 or data.count(b"\n") != 1 + header.nodes + header.links:
        raise Damaged("it has too few or too many rows")
    community_of: dict[str, int] = {}
    groups = len(header.community_names)
    nodes = (_node(next(rows), community_of, groups) for _ in range(header.nodes))
    shards, communities = into_shards(nodes, map(_link, rows), community_of)
    names = header.community_names
    return Build(shards, communities, names, header.graph, header.hyperedges, header.left_out)


def _rows(data: bytes) -> Iterator[Any]:
    if not data.endswith(b"\n"):
        raise Damaged("it is cut short")
    decode = json.JSONDecoder(parse_constant=_refuse, parse_float=_finite).decode
    for number, line in enumerate(io.BytesIO(data), 1):
        try:
            row = decode(line.decode())
        except (ValueError, RecursionError) as error:
            raise Damaged(f"row {number} is not JSON") from error
        if line.count(b"[") + line.count(b"{") > _DEEPEST and _too_deep(row, _DEEPEST):
            raise Damaged(f"row {number} is nested too deeply")
        yield row


def _node(row: Any, community_of: dict[str, int], communities: int) -> Json:
    match row:
        case [int(number), dict(node)] if _has_text(node, "id") and not isinstance(number, bool):
            if node["id"] in community_of or not 0 <= number < communities:
                raise Damaged("a node comes twice or has no community")
            community_of[node["id"]] = number
            return node
    raise Damaged("a node is malformed")


def _link(row: Any) -> Json:
    if isinstance(row, dict) and _has_text(row, "source", "target"):
        return row
    raise Damaged("a link is malformed")


def _has_text(item: Json, *keys: str) -> bool:
    """Whether these keys, and `source_file` if it is set, hold text that can be stored."""
    for value in (*map(item.get, keys), item.get("source_file") or ""):
        if not isinstance(value, str):
            return False
        if not value.isascii() and value.encode(errors="replace").decode() != value:
            return False
    return True


def _too_deep(value: Any, room: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return room == 0 or any(_too_deep(child, room - 1) for child in children)


def _finite(text: str) -> float:
    return number if math.isfinite(number := float(text)) else _refuse(text)


def _refuse(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a number")
