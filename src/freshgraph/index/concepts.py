"""The semantic layer as symbols and references."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from freshgraph.graph import Edge, Json, Node
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline.draft import empty
from freshgraph.refresh import semantic_import
from freshgraph.refresh.semantic import FLAG

_PROSE_KEYS = ("summary", "description", "rationale")


class Concept(NamedTuple):
    """A node that a model made. Its symbol is named by the node's id, since labels may repeat."""

    symbol: Symbol
    kind: str
    source_changed: bool


class Concepts:
    def __init__(self, index: CodeIndex) -> None:
        self._graph = index.graph
        layer = semantic_import.current_layer(index.ws)
        self._overlay = layer.over(index.visible.files, self._is_in_graph)
        self.by_id = {item["id"]: _concept(item) for item in self._overlay.nodes}

    def of(self, symbol: Symbol) -> Concept | None:
        concept = self.by_id.get(symbol.definition.name)
        return concept if concept and concept.symbol == symbol else None

    @cached_property
    def by_path(self) -> dict[str, list[Symbol]]:
        grouped: dict[str, list[Symbol]] = {}
        for concept in self.by_id.values():
            grouped.setdefault(concept.symbol.path, []).append(concept.symbol)
        return grouped

    def symbol(self, node_id: str) -> Symbol | None:
        """What a node of the layer or of the graph stands for."""
        if concept := self.by_id.get(node_id):
            return concept.symbol
        node = self._graph.snapshot.node(node_id)
        return next(iter(self._graph.symbols_of(node)), None) if node else None

    def references_at(self, symbol: Symbol) -> list[Reference]:
        """The layer's links that start or end at a symbol."""
        if not self._edges:
            return []
        if self.of(symbol):
            ids = [symbol.definition.name]
        else:
            ids = [node.id for node in self._graph.nodes_of(symbol)]
        references = []
        for edge in (edge for node_id in ids for edge in self._edges.get(node_id, ())):
            source, target = self.symbol(edge.source), self.symbol(edge.target)
            if source and target:
                references.append(Reference(source, target, edge.line, edge.relation, "inferred"))
        return references

    def _is_in_graph(self, node_id: str) -> bool:
        return self._graph.snapshot.node(node_id) is not None

    @cached_property
    def _edges(self) -> dict[str, list[Edge]]:
        edges = defaultdict(list)
        for edge in map(Edge.of, self._overlay.links):
            edges[edge.source].append(edge)
            edges[edge.target].append(edge)
        return edges


def _concept(item: Json) -> Concept:
    node = Node.of(item)
    prose = " ".join(str(item[key]) for key in _PROSE_KEYS if item.get(key))
    definition = empty("", "").module._replace(
        name=node.id, short=node.label, line=node.line, start=node.line, end=node.line, doc=prose
    )
    return Concept(Symbol(node.path, definition), node.file_type or "concept", bool(item.get(FLAG)))
