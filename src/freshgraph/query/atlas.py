"""One state's graph as questions see it: the snapshot, the semantic layer and the outlines."""

from collections import defaultdict
from copy import copy
from functools import cached_property
from typing import NamedTuple

from freshgraph.git.tree import Tree
from freshgraph.graph import Edge, Json, Node
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import dialect_of
from freshgraph.outline import MODULE, Definition
from freshgraph.query.model import Symbol
from freshgraph.refresh import semantic_import
from freshgraph.refresh.semantic import FLAG
from freshgraph.workspace import View, Workspace

_PROSE = ("summary", "description", "rationale")


class Subject(NamedTuple):
    """A thing to ask about: a file, a definition, or a node that no outline has."""

    symbol: Symbol
    definition: Definition | None = None  # a file's is its module
    node: Node | None = None  # only where there is no definition

    @property
    def key(self) -> tuple[str, str]:
        return ("", self.node.id) if self.node else (self.symbol.path, self.symbol.name)

    @property
    def is_file(self) -> bool:
        return self.node is None and self.symbol.kind == "file"

    @property
    def target(self) -> str:
        """What to type to name it."""
        path, name = self.key
        return name if self.node or self.is_file else f"{path}::{name}"


class Atlas:
    def __init__(self, ws: Workspace, view: View) -> None:
        self.ws, self.view = ws, view
        self.tree, self.snapshot = view.tree, view.snapshot
        overlay = semantic_import.overlay(ws, view.snapshot)
        self.project = CodeIndex(ws, _whole(ws, view.tree))
        self.items: dict[str, Json] = {item["id"]: item for item in overlay.nodes}
        self.concepts = {name: Node.of(item, semantic=True) for name, item in self.items.items()}
        self._into: dict[str, list[Edge]] = defaultdict(list)
        self._from: dict[str, list[Edge]] = defaultdict(list)
        for item in overlay.links:
            edge = Edge.of(item, semantic=True)
            self._into[edge.target].append(edge)
            self._from[edge.source].append(edge)
        self._matched: dict[str, dict[str, Subject]] = {}

    @property
    def program(self) -> CodeIndex:
        return self.project

    def apart(self) -> "Atlas":
        """The same graph, keeping what it reads to itself."""
        other = copy(self)
        other.project, other._matched = CodeIndex(self.ws, self.project.tree), {}
        return other

    def edges_into(self, subject: Subject) -> list[Edge]:
        ids = self.ids_of(subject)
        return [e for i in ids for e in (*self.snapshot.edges_into(i), *self._into.get(i, ()))]

    def edges_from(self, subject: Subject) -> list[Edge]:
        ids = self.ids_of(subject)
        return [e for i in ids for e in (*self.snapshot.edges_from(i), *self._from.get(i, ()))]

    @cached_property
    def covered(self) -> set[str]:
        """The graph's files, and those too new for it. Graphify skips some, such as `dist/`."""
        unseen = filter(dialect_of, self.view.unseen)
        return self.tree.files.keys() & {*self.snapshot.shards, *unseen}

    @cached_property
    def concepts_by_path(self) -> dict[str, list[Node]]:
        grouped: dict[str, list[Node]] = {}
        for node in self.concepts.values():
            grouped.setdefault(node.path, []).append(node)
        return grouped

    def file(self, path: str) -> Subject:
        found = self.program.outline(path)
        return Subject(Symbol(path, path, 1, "file", "", found.doc), found.module)

    def defined(self, path: str, found: Definition) -> Subject:
        if found.name == MODULE:
            return self.file(path)
        symbol = Symbol(found.name, path, found.line, found.kind, found.signature, found.doc)
        return Subject(symbol, found)

    def subject(self, node_id: str) -> Subject | None:
        """None for what is no thing of this project, such as an import stub."""
        if node := self.concepts.get(node_id):
            item = self.items[node_id]
            prose = " ".join(str(item[key]) for key in _PROSE if item.get(key))
            kind, changed = node.file_type or "concept", bool(item.get(FLAG))
            symbol = Symbol(node.label, node.path, node.line, kind, "", prose, True, changed)
            return Subject(symbol, node=node)
        node = self.snapshot.node(node_id)
        return self.in_file(node.path).get(node_id) if node else None

    def ids_of(self, subject: Subject) -> list[str]:
        if subject.node:
            return [subject.node.id]
        key = subject.key
        return [i for i, each in self.in_file(subject.symbol.path).items() if each.key == key]

    def in_file(self, path: str) -> dict[str, Subject]:
        """What each of a file's nodes stands for, by id."""
        if path not in self._matched:
            self._matched[path] = self._match(path) if path in self.tree.files else {}
        return self._matched[path]

    def _match(self, path: str) -> dict[str, Subject]:
        by_name = defaultdict(list)
        for found in self.program.outline(path).definitions:
            for name in {found.short, found.name}:
                by_name[name].append(found)
        matched = {}
        for node in self.snapshot.nodes_in(path):
            name = bare(node.label)
            if _is_file(node):
                matched[node.id] = self.file(path)
            elif same := by_name.get(name):
                # By name first, since lines shift in a file that the snapshot has not seen.
                nearest = min(same, key=lambda each: abs(each.line - node.line))
                matched[node.id] = self.defined(path, nearest)
            # A rationale repeats a docstring, and in Dart Graphify takes calls for definitions.
            elif node.file_type != "rationale" and dialect_of(path) != "dart":
                kind = "function" if name != node.label else node.file_type
                matched[node.id] = Subject(Symbol(name, path, node.line, kind), node=node)
        return matched


def _is_file(node: Node) -> bool:
    # TypeScript's `declare module ".."` takes over the node of the file that holds it.
    named = node.line <= 1 and f"/{node.path}".endswith(f"/{node.label}")
    return named or not node.label.strip("./")


def _whole(ws: Workspace, tree: Tree) -> Tree:
    """Names resolve through files outside the scope too, and tests may lie there."""
    if not ws.settings.narrows:
        return tree
    return ws.tree(tree.commit) if tree.commit else ws.worktree()


def bare(label: str) -> str:
    return label.removesuffix("()").removeprefix(".") if label.endswith("()") else label
