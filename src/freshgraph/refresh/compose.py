"""The text of `graph.json`: a snapshot with the semantic layer laid over it."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from freshgraph.graph import Build, Json, canonical, source_of
from freshgraph.refresh.semantic import Layer, Overlay
from freshgraph.store.snapshot import Snapshot


@dataclass
class Document:
    build: Build  # without its shards
    texts: list[tuple[bytes, bytes]]  # for each shard, the lines of its nodes and of its links
    overlay: Overlay
    communities: list[int]  # one for each node, the build's first
    names: list[str]
    labelled: dict[int, list[str]]  # the members of each community that has a chosen label

    @property
    def edge_count(self) -> int:
        stored = sum(links.count(b"\n") + 1 for _, links in self.texts if links)
        return stored + len(self.overlay.links)

    def graph_json(self) -> Iterator[bytes]:
        """One item a line, grouped by file, so that a tracked copy has readable diffs."""
        header = canonical(self.build.header)
        yield f'{{"directed":false,"multigraph":false,"graph":{header},"nodes":[\n'.encode()
        nodes = [*(nodes for nodes, _ in self.texts), _lines(self.overlay.nodes)]
        yield from _items(self._with_communities(filter(None, nodes)))
        yield b'\n],"links":[\n'
        # Graphify keeps the last link between two nodes, which has to be the exact one.
        yield from _items([_lines(self.overlay.links), *(links for _, links in self.texts)])
        yield b'\n],"hyperedges":[\n'
        yield from _items([_lines(self.build.hyperedges + self.overlay.hyperedges)])
        yield b"\n]}\n"

    def _with_communities(self, texts: Iterable[bytes]) -> Iterator[bytes]:
        tails = [
            f',"community":{number},"community_name":{json.dumps(name)}}}'.encode()
            for number, name in enumerate(self.names)
        ]
        numbers = iter(self.communities)
        for text in texts:
            yield b"\n".join([line[:-1] + tails[next(numbers)] for line in text.split(b"\n")])

    def labels(self) -> dict[str, str]:
        return {str(number): self.names[number] for number in self.labelled}

    def label_signatures(self) -> dict[str, str]:
        """What Graphify compares to trust that a label still fits its community."""
        joined = {n: "".join(f"{m}\0" for m in sorted(ids)) for n, ids in self.labelled.items()}
        return {
            str(number): hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
            for number, text in joined.items()
        }


def _lines(items: list[Json]) -> bytes:
    return "\n".join(map(canonical, items)).encode()


def _items(texts: Iterable[bytes]) -> Iterator[bytes]:
    """Groups of lines, as the inside of one JSON array."""
    separator = b""
    for text in filter(None, texts):
        yield separator + text.replace(b"\n", b",\n")
        separator = b",\n"


def compose(snapshot: Snapshot, layer: Layer) -> Document:
    build, texts = snapshot.without_shards(), list(snapshot.shard_texts())
    if not layer:
        nothing = Overlay([], [], [], {})
        return Document(build, texts, nothing, build.communities, build.community_names, {})
    ids = snapshot.node_ids()
    community = dict(zip(ids, build.communities, strict=True))
    overlay = layer.over(snapshot.files, community.__contains__)
    names = list(build.community_names)
    _place_semantic_nodes(overlay, community, names)
    label_of = _follow_labels(overlay.labels, community)
    # Chosen labels are numbered first, then what remains of the computed communities.
    groups = [(0, label_of[i]) if i in label_of else (1, number) for i, number in community.items()]
    numbers = {group: number for number, group in enumerate(sorted(set(groups)))}
    final_names = [name if isinstance(name, str) else names[name] for _, name in numbers]
    labelled = defaultdict(list)
    for node_id, name in label_of.items():
        labelled[numbers[0, name]].append(node_id)
    communities = [numbers[group] for group in groups]
    return Document(build, texts, overlay, communities, final_names, dict(sorted(labelled.items())))


def _place_semantic_nodes(overlay: Overlay, community: dict[str, int], names: list[str]) -> None:
    """A semantic node joins the code that it is linked to, or else the others from its file."""
    beside: dict[str, int] = {}
    for link in overlay.links:
        for end, other in ((link["source"], link["target"]), (link["target"], link["source"])):
            if other in community:
                beside.setdefault(end, community[other])
    of_file: dict[str, int] = {}
    for node in overlay.nodes:
        if node["id"] not in beside and source_of(node) not in of_file:
            of_file[source_of(node)] = len(names)
            names.append(str(node.get("label") or node["id"]).strip().removesuffix("()"))
        community[node["id"]] = beside.get(node["id"], of_file.get(source_of(node), 0))


def _follow_labels(labels: Mapping[str, list[str]], community: dict[str, int]) -> dict[str, str]:
    """Members keep their label. Others take the one that at least half their community has."""
    label_of = {m: name for name, members in labels.items() for m in members if m in community}
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for member, name in label_of.items():
        votes[community[member]][name] += 1
    sizes = Counter(community.values())
    for node_id, number in community.items():
        if node_id not in label_of and number in votes:
            name, backers = votes[number].most_common(1)[0]
            if backers * 2 >= sizes[number]:
                label_of[node_id] = name
    return label_of
