"""References from Graphify's edges, for code whose names no outline resolves."""

from collections.abc import Iterator
from functools import cached_property

from freshgraph import engine
from freshgraph.git.tree import Tree, differences
from freshgraph.graph import Edge, Node
from freshgraph.languages.program import Program
from freshgraph.languages.registry import language_of, level_of
from freshgraph.languages.target import Confidence, Reference, Symbol
from freshgraph.outline import MODULE
from freshgraph.outline.model import Kind
from freshgraph.store.snapshot import Snapshot
from freshgraph.workspace import Workspace

_KINDS = {
    "calls": "calls",
    "indirect_call": "calls",
    "instantiates": "calls",
    "inherits": "inherits",
    "extends": "inherits",
    "implements": "inherits",
    "mixes_in": "inherits",
    "imports": "imports",
    "imports_from": "imports",
    "includes": "imports",
    "references": "uses",
    "uses": "uses",
}
_DISPATCH = "dispatches_to"  # from an interface's method to each that implements it


class GraphEdges:
    """At most one snapshot serves an index, and none is built unless a symbol needs it."""

    def __init__(self, ws: Workspace, program: Program) -> None:
        self._ws, self._program = ws, program
        self.base: Program | None = None  # the other side of a change, whose graph may serve
        self.may_build = True  # if not, an older graph or an empty one serves: see `unseen`

    @cached_property
    def snapshot(self) -> Snapshot:
        """The tree's own graph or, to spare a build, that of a tree which resolves alike."""
        ws, tree = self._ws, self._program.tree
        if own := ws.known(tree):
            return own
        commit = tree if tree.commit else ws.head()
        others = [commit, self.base.tree] if self.base else [commit]
        alike = list(filter(self._resolves_alike, others))
        for other in alike:
            if known := ws.known(other):
                return known
        if not self.may_build:
            return ws.latest() or Snapshot.empty(ws.store.cache)
        return ws.snapshot(commit if commit in alike and commit.files else tree)

    @property
    def was_read(self) -> bool:
        return "snapshot" in vars(self)

    def build(self) -> None:
        """Answer from the tree's own graph from now on."""
        self.snapshot = self._ws.snapshot(self._program.tree)
        self.unseen = set()

    def _resolves_alike(self, tree: Tree) -> bool:
        changed = differences(tree.files, self._program.files)
        return not any(map(engine.is_resolution_input, changed))

    @cached_property
    def unseen(self) -> set[str]:
        """The files that have changed since the snapshot, whose edges are out of date."""
        return set(differences(self.snapshot.files, self._program.files))

    def references_to(self, symbol: Symbol) -> Iterator[Reference]:
        if language_of(symbol.path).uses_graph and self.unseen:
            yield from self._in_unseen_files(symbol)
        for node in self.nodes_of(symbol):
            for edge in self.snapshot.edges_into(node.id):
                if self._counts(edge, symbol):
                    yield self._reference(edge, symbol)
                elif edge.relation == _DISPATCH:
                    yield from self._through_interface(edge.source, symbol)

    def _through_interface(self, declared: str, symbol: Symbol) -> Iterator[Reference]:
        """A call of an interface's method may run any method that implements it."""
        for edge in self.snapshot.edges_into(declared):
            if _KINDS.get(edge.relation) == "calls" and self._counts(edge, symbol):
                yield self._reference(edge, symbol)._replace(confidence="inferred")

    def targets_in(self, path: str) -> Iterator[Symbol]:
        """What the edges of a file lead to."""
        for edge in self.snapshot.edges_in(path):
            if edge.relation in _KINDS and (node := self.snapshot.node(edge.target)):
                yield from self.symbols_of(node)
                for onward in self.snapshot.edges_from(node.id):
                    if onward.relation == _DISPATCH and (end := self.snapshot.node(onward.target)):
                        yield from self.symbols_of(end)

    def _counts(self, edge: Edge, target: Symbol) -> bool:
        if edge.relation not in _KINDS or edge.path not in self._program.files:
            return False
        if edge.path in self.unseen:
            return False
        ours, theirs = language_of(target.path), language_of(edge.path)
        # Between other languages, an edge only joins two things of one name.
        return ours.platform == theirs.platform and (ours.uses_graph or theirs.uses_graph)

    def _reference(self, edge: Edge, target: Symbol) -> Reference:
        outline = self._program.outline(edge.path)
        if outline.level == "none":
            node = self.snapshot.node(edge.source)
            user = self._of_node(node) if node else self.stand_in(edge.path, MODULE)
        else:
            user = Symbol(edge.path, outline.holder(outline.at(edge.line)))
        confidence: Confidence = "resolved" if edge.confidence == "EXTRACTED" else "inferred"
        line = edge.line or user.definition.line
        return Reference(user, target, line, _KINDS[edge.relation], confidence)

    def _in_unseen_files(self, symbol: Symbol) -> Iterator[Reference]:
        """Where the edges are out of date, matching names stand in for them."""
        name, mentions = symbol.definition.short, self._program.mentions
        paths = [symbol.path] if len(mentions.defining(name)) > 1 else mentions.using(name)
        for path in paths:
            if path not in self.unseen or level_of(path) == "none":
                continue
            if language_of(path).platform == language_of(symbol.path).platform:
                for user, use in self._program.names(path).uses_of(name):
                    if user.short != name:
                        yield Reference(Symbol(path, user), symbol, use.line, "uses", "name")

    # Nodes and definitions

    def nodes_of(self, symbol: Symbol) -> list[Node]:
        """The graph's nodes for a definition."""
        path, definition = symbol
        code = (node for node in self.snapshot.nodes_in(path) if node.file_type != "rationale")
        named = [node for node in code if name_of(node) == definition.short]
        if len(named) < 2 or path not in self.snapshot.files:
            return named
        # Namesakes are told apart by their lines, in the file as the snapshot saw it.
        seen = self._program
        if self.base and self.snapshot.files[path] == self.base.files.get(path):
            seen = self.base
        spans = seen.names(path).named(definition.name)
        return [n for n in named if any(s.start <= n.line <= s.end for s in spans)] or named

    def symbols_of(self, node: Node) -> list[Symbol]:
        """The definitions that a node stands for."""
        path, name = node.path, name_of(node)
        if path not in self._program.files:
            return []
        if name == MODULE or level_of(path) == "none":
            return [self._of_node(node)]
        symbols = (Symbol(path, each) for each in self._program.names(path).called(name))
        return [symbol for symbol in symbols if node in self.nodes_of(symbol)]

    def symbols_in(self, path: str) -> list[Symbol]:
        """The symbols that the graph has for a file with no outline."""
        nodes = (node for node in self.snapshot.nodes_in(path) if node.file_type == "code")
        return [self._of_node(node) for node in nodes if name_of(node) != MODULE]

    def _of_node(self, node: Node) -> Symbol:
        path, definition = self.stand_in(node.path, name_of(node))
        if definition.name == MODULE:
            return Symbol(path, definition)
        kind: Kind = "function" if node.label.endswith("()") else "type"
        line = node.line
        return Symbol(path, definition._replace(kind=kind, line=line, start=line, end=line))

    def stand_in(self, path: str, name: str) -> Symbol:
        """A symbol for a node in a file that has no outline."""
        return Symbol(path, self._program.outline(path).module._replace(name=name, short=name))


def name_of(node: Node) -> str:
    """Graphify writes `.save()` for a method, and a file's own name for the file."""
    # A declaration of the module ".." takes over the node of the file that holds it.
    if f"/{node.path}".endswith(f"/{node.label}") or not node.label.strip("./"):
        return MODULE
    if node.file_type != "code":
        return node.label
    return node.label.removesuffix("()").replace("::", ".").rpartition(".")[2]
