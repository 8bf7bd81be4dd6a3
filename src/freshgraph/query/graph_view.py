"""The code index as questions see it: within the user's scope, and with the semantic layer."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

from freshgraph.index.code_index import CodeIndex
from freshgraph.index.concepts import Concepts
from freshgraph.index.file_references import FileReferences
from freshgraph.languages.registry import language_of
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE
from freshgraph.paths import folder_of, within
from freshgraph.query.model import Link, Place, SymbolRow
from freshgraph.query.routes import Routes
from freshgraph.settings import matcher
from freshgraph.workspace import Workspace

# Answers use Graphify's words for relations, which are fewer than the index's.
_RELATIONS = {
    "sets": "uses",
    "stores": "uses",
    "requests": "calls",
    "runs": "calls",
    "renders": "uses",
    "includes": "uses",
    "names": "references",
    "mentions": "references",
    "reexports": "re_exports",
}
_EVIDENCE = ("resolved", "inferred", "semantic", "name")  # strongest first
_VAGUENESS = {"inherits": 0, "overrides": 0, "calls": 0, "references": 2}  # others have 1
IMPORTS = ("imports", "imports_from", "re_exports")


class Step(NamedTuple):
    """A reference in the words of an answer. `line` is in the source's file."""

    source: Symbol
    target: Symbol
    line: int
    relation: str
    evidence: str

    @property
    def ends(self) -> tuple[str, str]:
        return self.source.key, self.target.key


class GraphView:
    """It builds no graph unless `wait_for` is given a file that only Graphify resolves."""

    def __init__(self, ws: Workspace, rev: str | None = None, *, wait: bool = True) -> None:
        self.ws, self._wait = ws, wait
        # Names resolve through files outside the scope too, and tests may lie there.
        self.index = CodeIndex(ws, ws.tree(rev) if rev else ws.worktree())
        self.index.graph.may_build = False
        self.tree = ws.scoped(self.index.tree)
        self.files = FileReferences(self.index)
        self.routes = Routes(self.index)

    @cached_property
    def concepts(self) -> Concepts:
        return Concepts(self.index)

    @property
    def revision(self) -> str:
        return self.ws.key(self.index.tree)

    def is_searched(self, path: str) -> bool:
        """Whether words and bare names are looked for in a file."""
        if path not in self.tree.files or "node_modules/" in path:
            return False
        return not any(ignores(path) for ignores in self._ignore_rules)

    @cached_property
    def _ignore_rules(self) -> list[Callable[[str], bool]]:
        return [_rule(path, self.index.text(path)) for path in self.index.called(".graphifyignore")]

    # What only a build gives

    @cached_property
    def graph_only_files(self) -> set[str]:
        """The files that have no outline, so that only the graph knows their symbols."""
        languages = self.index.languages.items()
        lists = (files for each, files in languages if each.uses_graph and each.level == "none")
        return {path for files in lists for path in files if self.is_searched(path)}

    def unseen(self, paths: Iterable[str]) -> list[str]:
        """The files whose links to or from these are unknown until the graph is built."""
        platforms = {language_of(path).platform for path in paths if self.index.needs_graph(path)}
        unseen: set[str] = set()
        for language, files in self.index.languages.items() if platforms else ():
            if language.uses_graph and language.platform in platforms:
                unseen.update(self.index.graph.unseen.intersection(files))
        if self.concepts.by_id and not self.index.graph.snapshot.files:
            unseen.update(self.concepts.by_path)
        return sorted(unseen & self.tree.files.keys())

    def wait_for(self, paths: Iterable[str]) -> bool:
        """Build the graph if an answer about these files rests on it. Returns whether it did."""
        needy = [path for path in paths if language_of(path).uses_graph]
        if not (self._wait and needy and self.unseen(needy)):
            return False
        self.index.build_graph()
        del self.concepts
        return True

    # Symbols

    def file(self, path: str) -> Symbol:
        return Symbol(path, self.index.outline(path).module)

    def place(self, symbol: Symbol) -> Place:
        path, definition = symbol
        if definition.name == MODULE:
            return Place(path, path, 1)
        name = definition.short if self.concepts.of(symbol) else definition.name
        return Place(name, path, definition.line)

    def row(self, symbol: Symbol) -> SymbolRow:
        place, definition = self.place(symbol), symbol.definition
        kind = "file" if definition.name == MODULE else definition.kind
        row = SymbolRow(*place, kind, definition.signature, definition.doc, end_line=definition.end)
        if concept := self.concepts.of(symbol):
            return row._replace(
                kind=concept.kind, semantic=True, source_changed=concept.source_changed
            )
        return row

    def link(self, step: Step) -> Link:
        source, target = self.place(step.source), self.place(step.target)
        return Link(source, step.relation, target, source.path, step.line, step.evidence)

    def members(self, symbol: Symbol) -> list[Symbol]:
        """What is defined directly in a file or a definition."""
        path, definition = symbol
        if definition.name == MODULE and language_of(path).level == "none":
            return self.index.symbols_in(path)[1:]
        paths = [path]
        if definition.kind in ("class", "type") and language_of(path).folder_is_module:
            paths = [p for p in self.index.folders[folder_of(path)] if p in self.tree.files]
        parent = "" if definition.name == MODULE else definition.name
        members = (Symbol(p, each) for p in paths for each in self.index.names(p).members(parent))
        return list({member.key: member for member in members}.values())

    def holder(self, symbol: Symbol) -> Symbol | None:
        """What has the symbol among its `members`."""
        path, definition = symbol
        if definition.name == MODULE or self.concepts.of(symbol):
            return None
        if not definition.parent:
            return self.file(path)
        if around := self.index.names(path).named(definition.parent):
            return Symbol(path, around[0])
        return self.index.owner(symbol) if language_of(path).folder_is_module else None

    # Links

    def steps_into(self, symbol: Symbol) -> list[Step]:
        """One step for each user."""
        references = []
        if not self.concepts.of(symbol) and not symbol.definition.local:
            references = self.index.references_to(symbol, imports=True)
        semantic = (step for step in self._semantic(symbol) if step.target.key == symbol.key)
        return _strongest([*self.steps(references), *semantic])

    def steps_from(self, symbol: Symbol, *, overrides: bool = True) -> list[Step]:
        """One step for each thing that it uses."""
        path, definition = symbol
        references = []
        if definition.local:
            holder = Symbol(path, self.index.outline(path).holder(definition))
            references = [
                each._replace(source=symbol)
                for each in self.index.references_from(holder, overrides=False)
                if definition.start <= each.line <= definition.end
            ]
        elif not self.concepts.of(symbol):
            references = self.index.references_from(symbol, overrides=overrides)
        semantic = (step for step in self._semantic(symbol) if step.source.key == symbol.key)
        return _strongest([*self.steps(references), *semantic])

    def named_by(self, symbol: Symbol) -> list[Symbol]:
        """What its names resolve to. It is far quicker than `steps_from`, and finds less."""
        path, definition = symbol
        targets = (self.index.resolve(path, definition, use) for use in definition.uses)
        return [each for target in targets for each in target.symbols]

    def steps(self, references: Iterable[Reference]) -> list[Step]:
        """The strongest reference of each pair of symbols in the user's scope, as a step."""
        steps = []
        for each in references:
            if each.source.path in self.tree.files and each.target.path in self.tree.files:
                evidence = "name" if each.confidence == "guess" else each.confidence
                steps.append(Step(*each[:3], self._relation(each), evidence))
        return _strongest(steps)

    def _relation(self, reference: Reference) -> str:
        if reference.kind == "imports" and reference.target.definition.name == MODULE:
            imports = self.index.outline(reference.source.path).imports
            for each in imports:
                if each.line == reference.line and each.name:
                    return "re_exports" if each.reexport else "imports_from"
        return _RELATIONS.get(reference.kind, reference.kind)

    def _semantic(self, symbol: Symbol) -> list[Step]:
        references = self.concepts.references_at(symbol)
        return [Step(r.source, r.target, r.line, r.kind, "semantic") for r in references]


def _rule(file: str, text: str) -> Callable[[str], bool]:
    """A test of paths against the patterns of an ignore file, which apply below its folder."""
    folder, matches = folder_of(file), matcher(tuple(text.splitlines()))
    return lambda path: within(path, folder) and matches(path.removeprefix(folder).lstrip("/"))


def _strongest(steps: Iterable[Step]) -> list[Step]:
    """One step for each pair of ends, in the order of their lines."""

    def strength(step: Step) -> tuple[bool, int, int, int]:
        vagueness = _VAGUENESS.get(step.relation, 1)
        return step.relation in IMPORTS, _EVIDENCE.index(step.evidence), vagueness, step.line

    chosen: dict[tuple[str, str], Step] = {}
    for step in sorted(steps, key=strength):
        chosen.setdefault(step.ends, step)
    return sorted(chosen.values(), key=lambda step: (step.source.path, step.line, step.ends))
