"""Dependents from Graphify's edges, for code whose names no outline resolves."""

from collections.abc import Iterator
from functools import cached_property

from freshgraph import engine
from freshgraph.git.tree import Tree, differences
from freshgraph.graph import Edge, Node
from freshgraph.impact.changes.lines import first_difference
from freshgraph.impact.changes.rows import Edit
from freshgraph.impact.model import Change, Changed
from freshgraph.index.basic_links import BasicLinks
from freshgraph.index.code_index import Project
from freshgraph.index.references import Link, Sureness
from freshgraph.languages.program import Symbol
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
# Graphify reads these and no outline does. Each row is one language.
_GRAPH_ONLY = (
    (".cbl", ".cob", ".cobol"),
    (".cl", ".lisp", ".lsp"),
    (".cls", ".trigger"),
    (".dm",),
    (".dpr", ".lpr", ".pas", ".pp"),
    (".erl", ".hrl"),
    (".ets",),
    (".hcl", ".tf"),
    (".ml", ".mli"),
    (".r",),
    (".robot",),
    (".sol",),
    (".sql",),
    (".cshtml", ".razor", ".vb"),
)
# Languages that call each other. Between others, an edge only joins two things of one name.
_PLATFORMS = {
    **dict.fromkeys(("cpp", "objc", "swift"), "c"),
    **dict.fromkeys(("groovy", "kotlin", "scala"), "java"),
    ".cshtml": "csharp",
}


class Graph:
    """At most one snapshot serves a report, and none is built unless a symbol needs it."""

    def __init__(self, base: Project, head: Project, build: bool) -> None:
        self._base, self._head, self._build = base, head, build
        self._basic = BasicLinks(base, head)
        self.notes: list[str] = []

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
        """A row for each file that only Graphify reads. Its nodes have no spans to say more by."""
        for path in paths:
            wanted = _graph_only(path) and self._head.ws.settings.in_scope(path)
            if wanted and self.snapshot and (nodes := self.snapshot.nodes_in(path)):
                yield from self._file_edit(path, nodes)

    def _file_edit(self, path: str, nodes: list[Node]) -> Iterator[Edit]:
        old, new = (_code(side.program.text(path)) for side in (self._base, self._head))
        if [text for _, text in old] == [text for _, text in new]:
            return
        change: Change = "added" if not old else "body" if new else "removed"
        line = first_difference(old, new, 1)
        whole = self._symbol(path, MODULE)
        inside = (self._symbol(path, name) for name in sorted(set(map(name_of, nodes))))
        members = tuple((each, each) for each in inside)
        yield Edit(Changed(MODULE, path, line, change, "module"), whole, whole, line, members)

    def _symbol(self, path: str, name: str) -> Symbol:
        module = self._head.program.outline(path).module
        return Symbol(path, module._replace(name=name, short=name))

    def users(self, symbol: Symbol) -> Iterator[Link]:
        path, family = symbol.path, family_of(symbol.path)
        if self._basic.covers(path):
            yield from self._basic.users(symbol)
        elif level_of(path) != "full" and family != "markdown":
            yield from self._in_unseen_files(symbol)
            yield from self._by_edges(symbol)
        elif family == "java" and self._java_has_partners:
            yield from (
                link for link in self._by_edges(symbol) if level_of(link.user.path) != "full"
            )

    def _by_edges(self, symbol: Symbol) -> Iterator[Link]:
        for node in self.nodes(symbol):
            for edge in self.snapshot.edges_into(node.id) if self.snapshot else ():
                usable = edge.relation in _RELATIONS and edge.path in self._head.tree.files
                if usable and _platform(edge.path) == _platform(symbol.path):
                    yield from self._link(edge)

    def _link(self, edge: Edge) -> Iterator[Link]:
        if edge.path in self._unseen or not self.snapshot:
            return
        found = self._head.program.outline(edge.path)
        if found.level == "none":
            node = self.snapshot.node(edge.source)
            user = self._symbol(edge.path, name_of(node) if node else MODULE)
        else:
            user = Symbol(edge.path, found.holder(found.at(edge.line)))
        evidence: Sureness = "resolved" if edge.confidence == "EXTRACTED" else "inferred"
        yield Link(user, edge.line or user.definition.line, _RELATIONS[edge.relation], evidence)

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
            if level_of(path) != "none" and _platform(path) == _platform(symbol.path):
                for user in self._head.program.outline(path).code():
                    for use in user.uses_of(name) if user.short != name else ():
                        yield Link(Symbol(path, user), use.line, "uses", "name")

    @cached_property
    def _unseen(self) -> set[str]:
        files = self._head.tree.files
        return set(differences(self.snapshot.files, files) if self.snapshot else files)

    @cached_property
    def _java_has_partners(self) -> bool:
        return any(path.endswith((".kt", ".scala", ".groovy")) for path in self._head.visible.files)


def _graph_only(path: str) -> str:
    return next((row[0] for row in _GRAPH_ONLY if path.lower().endswith(row)), "")


def _platform(path: str) -> str:
    language = family_of(path) or _graph_only(path)
    return _PLATFORMS.get(language, language)


def _code(text: str) -> list[tuple[int, str]]:
    lines = enumerate(text.splitlines(), 1)
    return [(number, "".join(line.split())) for number, line in lines if line.strip()]


def name_of(node: Node) -> str:
    """Graphify writes `.save()` for a method, and a file's own name for the file."""
    if node.path.endswith(node.label):
        return MODULE
    return node.label.removesuffix("()").replace("::", ".").rpartition(".")[2]
