"""The semantic layer: what a model added to the graph. It cost money, so it is never dropped."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

from freshgraph.errors import FreshgraphError
from freshgraph.files import write_json
from freshgraph.graph import COMMUNITY_KEYS, Json, source_of

FORMAT = 1
FILE_NAME = "semantic.json"
FLAG = "source_changed"

# In `Layer.sources`, in place of a blob id:
UNTRACKED = "untracked"  # git does not see the source (a URL, an ignored file): always shown
CHANGED = "changed"  # the source had already changed when we first saw the node
ABSENT = "absent"  # the source was gone when we first saw the node

_LINE = re.compile(r"L\d")


class Overlay(NamedTuple):
    """The part of the layer that applies to one tree."""

    nodes: list[Json]
    links: list[Json]
    hyperedges: list[Json]
    labels: dict[str, list[str]]


@dataclass
class Layer:
    nodes: dict[str, Json] = field(default_factory=dict)
    links: dict[str, Json] = field(default_factory=dict)
    hyperedges: dict[str, Json] = field(default_factory=dict)
    labels: dict[str, list[str]] = field(default_factory=dict)  # name: its members' ids
    sources: dict[str, str] = field(default_factory=dict)  # path: the blob that the model read
    retired: list[Json] = field(default_factory=list)  # replaced by newer work; kept, not shown

    def __bool__(self) -> bool:
        return bool(self.nodes or self.links or self.hyperedges or self.labels)

    def save(self, path: Path) -> None:
        write_json(path, {"version": FORMAT, **asdict(self)}, durable=True)

    def absorb(self, graph: Json, version_of: Callable[[str], str], *, reread: bool) -> None:
        """Take in a graph's semantic items. `version_of` gives a path's entry for `sources`.

        Nodes that we know are no sign of a new reading of their file, unless `reread` says so.
        """
        by_source: dict[str, list[Json]] = {}
        for node in filter(is_semantic, nodes_of(graph)):
            by_source.setdefault(source_of(node), []).append(node)
        for source, nodes in by_source.items():
            if reread or not all(_same(self.nodes.get(node["id"]), node) for node in nodes):
                self._absorb_nodes(source, nodes, version_of(source))
        for link in filter(is_semantic, links_of(graph)):
            key = json.dumps([link["source"], link["target"], link.get("relation")])
            self.links[key] = _bare(link)
        for hyperedge in _objects(graph.get("hyperedges")):
            members = hyperedge.get("nodes")
            if hyperedge.get("_origin") != "ast" and isinstance(members, list):
                self.hyperedges[str(hyperedge.get("id") or json.dumps(members))] = hyperedge

    def relabel(self, labels: Mapping[str, Iterable[str]]) -> None:
        """Give members their labels. A member has one label: the newest."""
        owner = {member: name for name, members in self.labels.items() for member in members}
        owner.update((member, name) for name, members in labels.items() for member in members)
        new: dict[str, list[str]] = {}
        for member, name in sorted(owner.items()):
            new.setdefault(name, []).append(member)
        self._retire({"label": n, "members": m} for n, m in self.labels.items() if n not in new)
        self.labels = dict(sorted(new.items()))

    def over(self, files: Mapping[str, str], in_graph: Callable[[str], bool]) -> Overlay:
        """What applies to a tree with these files, whose own nodes `in_graph` knows."""
        nodes = {}
        for node_id, node in sorted(self.nodes.items()):
            source = source_of(node)
            read = self.sources.get(source, UNTRACKED)
            if (read == UNTRACKED or source in files) and not in_graph(node_id):
                changed = read not in (UNTRACKED, ABSENT, files.get(source))
                nodes[node_id] = {**node, FLAG: True} if changed else node

        def present(*ids: object) -> bool:
            return all(isinstance(each, str) and (each in nodes or in_graph(each)) for each in ids)

        links = [e for _, e in sorted(self.links.items()) if present(e["source"], e["target"])]
        hyperedges = [h for _, h in sorted(self.hyperedges.items()) if present(*h["nodes"])]
        return Overlay(list(nodes.values()), links, hyperedges, self.labels)

    def _absorb_nodes(self, source: str, nodes: list[Json], version: str) -> None:
        fresh = {node["id"]: _bare(node) for node in nodes}
        if any(node.get(FLAG) for node in nodes):
            self.sources.setdefault(source, CHANGED)
        else:
            if self.sources.get(source, version) != version:  # the model read a newer file
                old = [i for i, node in self.nodes.items() if source_of(node) == source]
                self._retire([self.nodes.pop(node_id) for node_id in old if node_id not in fresh])
            self.sources[source] = version
        self.nodes.update(fresh)

    def _retire(self, items: Iterable[Json]) -> None:
        self.retired += [item for item in items if item not in self.retired]


def load(path: Path) -> Layer:
    """Raises ValueError for a damaged file."""
    try:
        stored = json.loads(path.read_bytes())
        version = stored.pop("version")
        if version > FORMAT:
            raise FreshgraphError(f"{path} is from a newer freshgraph.", "Upgrade freshgraph.")
        layer = Layer(**stored)
        layer.over({}, lambda node_id: False)
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"{path} is not a semantic layer") from error
    return layer


def is_semantic(item: Json) -> bool:
    if origin := item.get("_origin"):
        return bool(origin != "ast")
    # Older Graphify versions set no origin, and import stubs never have one.
    stub = item.get("external") or (item.get("file_type") == "code" and not source_of(item))
    return not stub and not _LINE.match(str(item.get("source_location") or ""))


def nodes_of(graph: Json) -> list[Json]:
    return [node for node in _objects(graph.get("nodes")) if isinstance(node.get("id"), str)]


def links_of(graph: Json) -> list[Json]:
    links = _objects(graph.get("links", graph.get("edges")))
    return [
        e for e in links if isinstance(e.get("source"), str) and isinstance(e.get("target"), str)
    ]


def _objects(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _bare(item: Json) -> Json:
    return {key: value for key, value in item.items() if key not in (*COMMUNITY_KEYS, FLAG)}


def _same(old: Json | None, new: Json) -> bool:
    """Graphify stamps attributes on nodes that it rewrites; that is no new reading of the file."""
    said = ("label", "source_file", "source_location", "rationale", "summary", "description")
    return old is not None and all(old.get(key) == new.get(key) for key in said)
