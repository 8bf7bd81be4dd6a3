"""Importing what other tools wrote to `graph.json` into the semantic layer."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from freshgraph import limits
from freshgraph.errors import FreshgraphError
from freshgraph.files import lock, read_json, remove_leftovers, signature, write_atomic, write_json
from freshgraph.git.tracked import staged_under, whole_blob
from freshgraph.graph import Json, source_of
from freshgraph.refresh import semantic
from freshgraph.refresh.semantic import Layer, Overlay
from freshgraph.store.database import digest
from freshgraph.store.snapshot import Snapshot
from freshgraph.text import decode
from freshgraph.workspace import Workspace

GRAPH_PATH = "graphify-out/graph.json"
LABELS_FILE = ".graphify_labels.json"


def layer_file(ws: Workspace) -> Path:
    return ws.keep / semantic.FILE_NAME


def read_graph(path: Path) -> Json | None:
    """The graph in a file; None when it cannot be read as one."""
    if path.stat().st_size > limits.GRAPH_BYTES:
        raise FreshgraphError(
            f"{path} is larger than {limits.GRAPH_BYTES // limits.MIB} MiB.", "Move it away."
        )
    return _parse(path.read_bytes())


def overlay(ws: Workspace, snapshot: Snapshot) -> Overlay:
    """The part of the semantic layer that applies to a snapshot."""
    return current_layer(ws).over(snapshot.files, lambda key: snapshot.node(key) is not None)


def current_layer(ws: Workspace) -> Layer:
    """The semantic layer, with what others have written since we published."""
    try:
        import_external_edits(ws)
    except (FreshgraphError, OSError) as error:  # a read must work on a read-only disk
        ws.progress(f"warning: new semantic data in graph.json was not taken in: {error}")
    return load_layer(ws)


def import_external_edits(ws: Workspace) -> None:
    """Bring the layer up to date with `graph.json`, if anyone else has written that."""
    published, seen_file = ws.state.published(), ws.state.folder / "taken-in"
    graph, labels = signature(ws.graph_file), signature(ws.output / LABELS_FILE)
    now = [graph, labels, signature(layer_file(ws))]
    ours = [published.graph, published.labels, published.layer]
    if not any(now) or now == ours or now == read_json(seen_file).get("signatures"):
        return
    # If only the layer changed, another worktree added to it, or it is damaged.
    output_changed = (graph, labels) != (published.graph, published.labels)
    graphs = []
    if graph and (output_changed or _read_layer(layer_file(ws)) is None):
        graphs = _graphs_on_disk(ws)
    absorb(ws, graphs, read_json(ws.output / LABELS_FILE) if labels != published.labels else {})
    write_json(seen_file, {"version": 1, "signatures": [graph, labels, signature(layer_file(ws))]})


def absorb(
    ws: Workspace,
    graphs: list[Json],
    labels: Json | None = None,
    *,
    read: Mapping[str, str] | None = None,
) -> None:
    """Add the semantic items of graphs made from the working tree.

    `labels` go by community number. `read` holds the blobs that a model has just read, by path.
    """
    with lock(ws.keep.parent / "semantic.lock"):
        layer, version_of = load_layer(ws), _versions(ws, read or {})
        for graph in graphs:
            _make_sources_relative(graph, ws.root)
            layer.absorb(graph, version_of, reread=read is not None)
            layer.relabel(_labels(graph, labels or {}))
        for path in _copies(ws):
            stored = _read_layer(path)
            if stored is None and path.exists():
                _keep_unreadable(ws, path)
            if stored != layer and (layer or path.exists()):
                remove_leftovers(path)
                layer.save(path)


def load_layer(ws: Workspace) -> Layer:
    return next((layer for path in _copies(ws) if (layer := _read_layer(path))), Layer())


def _copies(ws: Workspace) -> tuple[Path, Path]:
    """The layer is kept twice, so that damage to one file loses nothing."""
    return layer_file(ws), layer_file(ws).with_suffix(".copy")


def _read_layer(path: Path) -> Layer | None:
    with suppress(ValueError, FileNotFoundError):
        return semantic.load(path)
    return None


def _graphs_on_disk(ws: Workspace) -> list[Json]:
    if (graph := read_graph(ws.graph_file)) is not None:
        return [graph]
    _keep_unreadable(ws, ws.graph_file)
    # In a merge conflict the index still holds both sides whole.
    sides = (_parse(whole_blob(ws.repo, e.blob)) for e in staged_under(ws.repo, GRAPH_PATH))
    return [side for side in sides if side is not None]


def _parse(data: bytes) -> Json | None:
    try:
        graph = json.loads(decode(data))
    except (ValueError, RecursionError):
        return None
    return graph if isinstance(graph, dict) and isinstance(graph.get("nodes"), list) else None


def _keep_unreadable(ws: Workspace, path: Path) -> None:
    data = path.read_bytes()
    copy = ws.keep / "unreadable" / f"{digest(data)[:12]}-{path.name}"
    if data and not copy.exists():
        write_atomic(copy, data, durable=True)
        ws.progress(f"warning: {path.name} cannot be read; a copy is kept at {copy}")


def _versions(ws: Workspace, read: Mapping[str, str]) -> Callable[[str], str]:
    worktree = cache(ws.worktree)

    def version_of(source: str) -> str:
        if blob := read.get(source) or worktree().files.get(source):
            return blob
        elsewhere = not source or "://" in source or os.path.isabs(source)
        on_disk = os.path.exists(ws.root / source)
        return semantic.UNTRACKED if elsewhere or on_disk else semantic.ABSENT

    return version_of


def _make_sources_relative(graph: Json, root: Path) -> None:
    for item in (*semantic.nodes_of(graph), *semantic.links_of(graph)):
        source = source_of(item)
        if os.path.isabs(source) and Path(source).is_relative_to(root):
            item["source_file"] = Path(source).relative_to(root).as_posix()


def _labels(graph: Json, by_number: Json) -> dict[str, list[str]]:
    """Labels that someone chose. Graphify names every other community after one of its nodes."""
    nodes = semantic.nodes_of(graph)
    automatic = {str(node.get("label") or node["id"]).strip().removesuffix("()") for node in nodes}
    if all(str(name) in automatic for name in by_number.values()):
        by_number = {}
    members = defaultdict(list)
    for node in nodes:
        name = by_number.get(str(node.get("community")))
        if name is None and str(node.get("community_name")) not in automatic:
            name = node.get("community_name")
        if name and isinstance(name, str) and not re.fullmatch(r"Community \d+", name):
            members[name].append(node["id"])
    return members
