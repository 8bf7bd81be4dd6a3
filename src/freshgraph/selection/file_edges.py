"""The edges of the call graph, kept in parts so that an edit redoes few of them."""

from collections.abc import Iterable
from sys import intern

from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.index.reuse import Parts, Result, Results
from freshgraph.languages.nodes import CallGraph, Node
from freshgraph.selection.call_graph import CallGraphBuilder
from freshgraph.selection.import_side_effects import TemplateWords
from freshgraph.selection.reach import FORMAT

# What follows from one node, as numbers of nodes: two for each edge, and three for each gate.
# They are kept as text, since many are never needed and a list would take ten times the memory.
_Expansion = tuple[str, str]


class FileEdges:
    def __init__(self, index: CodeIndex) -> None:
        templates = TemplateWords(index)

        def parts(kind: str, paths: Iterable[str]) -> Parts[TemplateWords]:
            return Parts(Results(index, kind, templates, FORMAT), paths, _find_edges)

        # Tests seldom reach a file that is not code, so those are kept apart.
        self._code = parts("code-edges", filter(file_kinds.is_code, index.files))
        self._data = parts("data-edges", (p for p in index.files if not file_kinds.is_code(p)))

    def part_with(self, path: str) -> Result:
        return (self._code if file_kinds.is_code(path) else self._data).holding(path)


class Replay:
    """Adds the stored edges of a node to a graph."""

    def __init__(self, edges: FileEdges, graph: CallGraph) -> None:
        self._edges, self._graph = edges, graph
        self._files: dict[str, tuple[list[Node], dict[str, _Expansion]]] = {}

    def expand(self, node: Node) -> None:
        path, name = node
        if path not in self._files:
            part = self._edges.part_with(path).value()
            nodes = [(intern(file), intern(name)) for file, name in part["nodes"]]
            self._files.update({each: (nodes, rows) for each, rows in part["files"].items()})
        nodes, expansions = self._files[path]
        edges, gates = (
            [nodes[int(number)] for number in text.split()]
            for text in expansions.pop(name, ("", ""))
        )
        for source, target in zip(edges[::2], edges[1::2], strict=True):
            self._graph.edge(source, target)
        for first, second, target in zip(gates[::3], gates[1::3], gates[2::3], strict=True):
            self._graph.gate(first, second, target)


class _Recorder:
    def __init__(self) -> None:
        self.numbers: dict[Node, int] = {}
        self._edges: set[tuple[Node, ...]] = set()
        self._gates: set[tuple[Node, ...]] = set()

    def edge(self, source: Node, target: Node) -> None:
        self._edges.add((source, target))

    def gate(self, first: Node, second: Node, target: Node) -> None:
        self._gates.add((first, second, target))

    def take(self) -> _Expansion:
        """What was added since the last call. It is sorted, so that equal parts look equal."""
        expansion = self._numbered(self._edges), self._numbered(self._gates)
        self._edges, self._gates = set(), set()
        return expansion

    def _numbered(self, rows: set[tuple[Node, ...]]) -> str:
        nodes = (node for row in sorted(rows) for node in row)
        return " ".join([str(self.numbers.setdefault(node, len(self.numbers))) for node in nodes])


def _find_edges(paths: list[str], index: CodeIndex, templates: TemplateWords) -> object:
    recorder = _Recorder()
    builder = CallGraphBuilder(index, recorder, templates)
    index.load(paths)
    files: dict[str, dict[str, _Expansion]] = {path: {} for path in paths}
    for path in paths:
        for name in builder.names_in(path):
            builder.expand((path, name))
            if any(expansion := recorder.take()):
                files[path][name] = expansion
    return {"nodes": list(recorder.numbers), "files": files}
