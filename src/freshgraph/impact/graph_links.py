"""Dependents from Graphify's edges, for code whose names no outline resolves."""

from collections.abc import Iterator
from functools import cached_property

from freshgraph import engine
from freshgraph.git.tree import Tree, differences
from freshgraph.graph import Node
from freshgraph.impact.changes import Edit
from freshgraph.impact.links import Link, Sureness
from freshgraph.impact.mentions import words_of
from freshgraph.impact.model import Change, Changed
from freshgraph.impact.program import Symbol
from freshgraph.impact.project import Project
from freshgraph.outline import MODULE, family_of, level_of
from freshgraph.store.snapshot import Snapshot

_RELATIONS = {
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
# Files of other kinds that can use the code of a language that is read in full.
_PARTNERS = {"script": (".vue", ".svelte", ".astro"), "java": (".kt", ".scala", ".groovy")}
_C_FAMILY = {"c", "cpp", "objc"}
_GRAPH_ONLY = (
    *(".astro", ".cbl", ".cl", ".cls", ".cob", ".cobol", ".cshtml", ".dart", ".dm", ".dpr", ".erl"),
    *(".ets", ".hcl", ".hrl", ".lisp", ".lpr", ".lsp", ".ml", ".mli", ".pas", ".pp", ".r"),
    *(".razor", ".robot", ".sol", ".sql", ".svelte", ".tf", ".trigger", ".vb", ".vue"),
)


class Graph:
    """At most one snapshot serves a report, and none is built unless a symbol needs it."""

    def __init__(self, base: Project, head: Project, build: bool) -> None:
        self._base, self._head, self._build = base, head, build
        self.notes: list[str] = []
        self._partnered: dict[str | None, bool] = {}

    @cached_property
    def snapshot(self) -> Snapshot | None:
        ws, head = self._head.ws, self._head.tree
        if found := ws.known(head):
            return found
        commit = head if head.commit else ws.head()
        near = [tree for tree in (commit, self._base.tree) if self._resolves_alike(tree)]
        if found := next(filter(None, map(ws.known, near)), None):
            return found
        if self._build:
            return ws.snapshot(commit if commit in near and commit.files else head)
        self.notes.append("The graph is not built yet, so some dependents may be missing.")
        return None

    def _resolves_alike(self, tree: Tree) -> bool:
        changed = differences(tree.files, self._head.tree.files)
        return not (self._build and any(map(engine.is_resolution_input, changed)))

    def edits(self, paths: list[str]) -> Iterator[Edit]:
        """The changed symbols of files that Graphify reads and no outline does."""
        for path in paths:
            wanted = path.lower().endswith(_GRAPH_ONLY) and self._head.ws.settings.in_scope(path)
            if wanted and self.snapshot and (nodes := self.snapshot.nodes_in(path)):
                yield from self._edits_in(path, sorted(nodes, key=lambda node: node.line))

    def _edits_in(self, path: str, nodes: list[Node]) -> Iterator[Edit]:
        """A node has only a first line, so it is taken to run up to the next one."""
        from difflib import SequenceMatcher

        module = self._head.program.outline(path).module
        old, new = (side.program.text(path).split("\n") for side in (self._base, self._head))
        of_head = path not in self._unseen
        hunks = SequenceMatcher(
            None, [line.strip() for line in old], [line.strip() for line in new]
        )
        lines: dict[str, int] = {}
        nodes = [node for node in nodes if name_of(node).lstrip("$#").isidentifier()]
        for tag, start, end, new_start, new_end in hunks.get_opcodes():
            first, last = (new_start, new_end) if of_head else (start, end)
            for line in range(min(first + 1, last), last + 1) if tag != "equal" else ():
                above = [
                    node for node in nodes if 0 < node.line <= line and node.file_type == "code"
                ]
                lines.setdefault(name_of(above[-1]) if above else MODULE, new_start + 1)
        words = [set(words_of(" ".join(text))) for text in (old, new)]
        for name, line in lines.items():
            there = [name in found or (name == MODULE and bool(found)) for found in words]
            change: Change = "body" if there[0] == there[1] else "added" if there[1] else "removed"
            symbol = Symbol(path, module._replace(name=name, short=name))
            yield Edit(Changed(name, path, line, change), symbol, symbol, line)

    def users(self, symbol: Symbol) -> Iterator[Link]:
        path = symbol.path
        full = level_of(path) == "full"
        if (full and not self._has_partners(path)) or family_of(path) == "markdown":
            return
        if not full:
            yield from self._in_unseen_files(symbol)
        for node in self.nodes(symbol):
            for edge in self.snapshot.edges_into(node.id) if self.snapshot else ():
                usable = edge.relation in _RELATIONS and family_of(edge.path) != "markdown"
                if usable and not (full and level_of(edge.path) == "full"):
                    yield from self._link(
                        edge.source, edge.path, edge.line, edge.relation, edge.confidence
                    )

    def _link(self, source: str, path: str, line: int, relation: str, sure: str) -> Iterator[Link]:
        if path not in self._head.tree.files or not self.snapshot:
            return
        found = self._head.program.outline(path)
        if found.level == "none":
            node = self.snapshot.node(source)
            name = name_of(node) if node else MODULE
            user = found.module._replace(name=name, short=name)
        elif path in self._unseen:
            return
        else:
            user = found.holder(found.at(line))
        evidence: Sureness = "resolved" if sure == "EXTRACTED" else "inferred"
        yield Link(Symbol(path, user), line or user.line, _RELATIONS[relation], evidence)

    def nodes(self, symbol: Symbol) -> list[Node]:
        """The graph's nodes for a definition. Its lines are those of the snapshot's own file."""
        path, definition = symbol
        found = self.snapshot.nodes_in(path) if self.snapshot else []
        named = [
            node for node in found if name_of(node) == definition.short and node.file_type == "code"
        ]
        if len(named) < 2 or not self.snapshot:
            return named
        seen = (
            self._base
            if self.snapshot.files[path] == self._base.tree.files.get(path)
            else self._head
        )
        spans = seen.program.outline(path).named(definition.name)
        return [n for n in named if any(s.start <= n.line <= s.end for s in spans)] or named

    def _in_unseen_files(self, symbol: Symbol) -> Iterator[Link]:
        """The graph's edges are out of date where a file changed, so names stand in for them."""
        name = symbol.definition.short
        if len(self._head.mentions.defining(name)) > 1:
            files = [symbol.path] if symbol.path in self._unseen else []
        else:
            files = [path for path in self._head.mentions.using(name) if path in self._unseen]
        for path in files:
            kin = {family_of(path), family_of(symbol.path)}
            if level_of(path) == "basic" and (len(kin) == 1 or kin <= _C_FAMILY):
                for user in self._head.program.outline(path).code():
                    for use in user.uses_of(name) if user.short != name else ():
                        yield Link(Symbol(path, user), use.line, "uses", "name")

    @cached_property
    def _unseen(self) -> set[str]:
        files = self._head.tree.files
        return set(differences(self.snapshot.files, files) if self.snapshot else files)

    def _has_partners(self, path: str) -> bool:
        family = family_of(path)
        if family not in self._partnered:
            endings = _PARTNERS.get(family or "", ())
            self._partnered[family] = any(p.endswith(endings) for p in self._head.visible.files)
        return self._partnered[family]


def name_of(node: Node) -> str:
    """Graphify writes `.save()` for a method, and a file's own name for the file."""
    if node.path.endswith(node.label):
        return MODULE
    return node.label.removesuffix("()").replace("::", ".").rpartition(".")[2]
