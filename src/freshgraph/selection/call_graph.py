"""What may run once a piece of code does. It errs towards more, since test selection rests on it.

A function is reached when something reached names it. A method needs two things: that its class
is reached, and that its name is used on some value. A file's own node stands for its import.
"""

from collections import defaultdict

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import family_of
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE, Import, Use
from freshgraph.outline.model import SELF, SUPER, UNKNOWN
from freshgraph.outline.name_index import words_of
from freshgraph.selection import implicit, nodes
from freshgraph.selection.dynamic_imports import Named, loads_by_name
from freshgraph.selection.harness import is_runner_settings
from freshgraph.selection.import_side_effects import Loading
from freshgraph.selection.nodes import AT_IMPORT, EVERY, PACKAGE, SCRIPT, node_of, suggests_test
from freshgraph.selection.opaque_calls import Escapes
from freshgraph.selection.reachability import Flow, Node

_NAMESPACE = frozenset(("globals", "eval", "exec"))


class Wiring:
    def __init__(self, project: CodeIndex) -> None:
        self._project, self._program = project, project
        self.flow = Flow(self._expand)
        self.named, self.escapes = Named(project), Escapes(project)
        self._loading = Loading(project, self.flow)
        self._imports: dict[str, dict[str, list[Import]]] = {}

    def _expand(self, node: Node) -> None:
        path, name = node
        if node == nodes.DYNAMIC:
            for other, word in self.named.loadable():
                self.flow.gate(node, nodes.string_event(word) if word else node, (other, EVERY))
        elif name == MODULE:
            self._loading.load(path)
            self._definition(Symbol(path, self._program.outline(path).module))
        elif name == EVERY:
            self._loading.open_up(path)
        elif name == PACKAGE:
            self._loading.load_package(path)
        elif name.startswith(AT_IMPORT):
            for definition in self._program.names(path).definitions(name.removeprefix(AT_IMPORT)):
                self._loading.calls_of(node, Symbol(path, definition))
        elif path:
            self.flow.edge(node, (path, MODULE))
            for definition in self._program.names(path).definitions(name):
                self._definition(Symbol(path, definition))

    def _definition(self, symbol: Symbol) -> None:
        path, definition = symbol
        node, python = node_of(symbol), family_of(path) == "python"
        for imported in self._imports_of(symbol):
            self._import(node, imported)
        uses = definition.uses
        typed = not python or self._reads_annotations(symbol)
        self._uses(symbol, [use for use in uses if typed or use.kind != "type"])
        quoted = {use.chain for use in uses if use.kind == "type" and not typed}
        for text in () if is_runner_settings(path) else definition.strings:
            if text not in quoted:
                self._string(symbol, text)
        if owner := self._loading.owner(symbol):
            self.flow.edge(node, node_of(owner))
        for event in self.escapes.of_code(symbol):
            self.flow.edge(node, event)
        if python:
            self._python(symbol, owner)

    # Imports

    def _imports_of(self, symbol: Symbol) -> list[Import]:
        path = symbol.path
        if path not in self._imports:
            scopes = self._imports[path] = defaultdict(list)
            for imported in self._program.outline(path).imports:
                if not imported.type_only or family_of(path) != "python":
                    scopes[imported.scope or MODULE].append(imported)
        return self._imports[path].get(symbol.definition.name, [])

    def _import(self, node: Node, imported: Import) -> None:
        path = node[0]
        files = self._program.import_files(path, imported)
        whole = imported.has("dynamic") or (imported.has("require") and not imported.bound)
        for other in files:
            self.flow.edge(node, (other, EVERY if whole else MODULE))
            if other.endswith(".py") and not self._program.imported(path, imported).found:
                self.flow.edge(node, (other, "__getattr__"))
        for event in () if files else self.escapes.of_import(path, imported):
            self.flow.edge(node, event)

    # Names

    def _uses(self, symbol: Symbol, uses: list[Use]) -> None:
        node = node_of(symbol)
        qualifiers = {(use.receiver, use.line) for use in uses}
        is_module = symbol.definition.name == MODULE and symbol.path.endswith(".py")
        keepers = self._keepers(symbol, uses) if is_module else {}
        distinct: dict[tuple[Node, str, bool], Use] = {}
        for use in uses:
            source, chain = keepers.get(use.line, node), use.chain
            if use.kind == "call" and source not in (node, (symbol.path, SCRIPT)):
                self._loading.call(node, self._program.resolve(*symbol, use))
            distinct[source, chain, (chain, use.line) not in qualifiers] = use
        for (source, _, is_value), use in distinct.items():
            self._use(source, symbol, use, is_value)

    def _keepers(self, module: Symbol, uses: list[Use]) -> dict[int, Node]:
        """After `table.add(f)` or `Class.hook = f`, only `table` or `Class` leads to `f`."""
        found = dict.fromkeys(self._loading.script_lines(module.path), (module.path, SCRIPT))
        for use in uses:
            if use.kind in ("call", "write") and use.receiver and "(" not in use.receiver:
                for holder in self._program.lookup(*module, use.receiver.partition(".")[0]).symbols:
                    if self._keeps(holder, use):
                        found.setdefault(use.line, node_of(holder))
        return found

    def _keeps(self, holder: Symbol, use: Use) -> bool:
        if holder.definition.kind != "variable":
            return use.kind == "write" or holder.definition.kind == "function"
        ours = self._program.lookup(*holder, holder.definition.result).instance
        return ours and use.name.startswith(("add", "append", "register"))

    def _use(self, node: Node, symbol: Symbol, use: Use, is_value: bool) -> None:
        path = symbol.path
        target = self._program.resolve(*symbol, use)
        is_member = any(found.definition.parent for found in target.symbols)
        # An annotation does not make an object: some code has to name its class.
        for found in () if is_member and path.endswith(".py") else target.symbols:
            self.flow.edge(node, node_of(found))
        if target.module and target.kind == "module":
            held = is_value and family_of(path) in ("python", "javascript")
            for other in target.module.files:
                self.flow.edge(node, (other, EVERY if held else MODULE))
        elif target.kind != "foreign":
            if is_member or (not target.symbols and (use.receiver or path.endswith(".java"))):
                self.flow.edge(node, nodes.member_event(use.name))
            if not target.found:
                self._unresolved(node, symbol, use)

    def _unresolved(self, node: Node, symbol: Symbol, use: Use) -> None:
        """A name after a value is a member; alone or after a path, it may be any definition."""
        if use.receiver.partition(".")[0] in (UNKNOWN, SELF, SUPER) or "(" in use.receiver:
            return
        python = bool(use.receiver) and symbol.path.endswith(".py")
        module = self._program.lookup(*symbol, use.receiver).module if python else None
        if module or not python:
            self.flow.edge(node, nodes.name_event(use.name))
        for other in module.files if module else ():
            self.flow.edge(node, (other, "__getattr__"))

    def _reads_annotations(self, symbol: Symbol) -> bool:
        """Frameworks build values from the annotations of fields and of what they register."""
        definition = symbol.definition
        if definition.kind == "attribute" and (owner := self._loading.owner(symbol)):
            return implicit.is_open(self._program, owner) or bool(owner.definition.decorators)
        return definition.kind == "type" or implicit.runs_on_import(self._program, symbol)

    def _string(self, symbol: Symbol, text: str) -> None:
        path, node = symbol.path, node_of(symbol)
        for word in words_of(text):
            self.flow.edge(node, nodes.member_event(word))
            self.flow.edge(node, nodes.member_event(f"{word}*"))
        for named in self.named.by(path, text):
            self.flow.edge(node, named)
        if not path.endswith(".py"):
            return
        if self.named.may_feed_loader(path):
            module = text.partition(":")[0].removesuffix(".py").rpartition(".")[2]
            self.flow.edge(node, nodes.string_event(module))
        if text.isidentifier():
            for found in self._program.lookup(*symbol, text).symbols:
                self.flow.edge(node, node_of(found))
            if suggests_test(path):
                self.flow.edge(node, nodes.fixture_event(text))

    def _python(self, symbol: Symbol, owner: Symbol | None) -> None:
        path, definition = symbol
        node = node_of(symbol)
        if suggests_test(path) or self._project.is_test(path) or implicit.fixture_of(definition):
            for parameter in definition.parameters:
                self.flow.edge(node, nodes.fixture_event(parameter.name))
        if _NAMESPACE.intersection(definition.names):
            self.flow.edge(node, (path, EVERY))
        if loads_by_name(symbol):
            self.flow.edge(node, nodes.DYNAMIC)
            for other in self.named.discovered_by(symbol):
                self.flow.edge(node, (other, EVERY))
        if owner and self.escapes.computes_own_members(symbol):
            self.flow.edge(node, nodes.every_member(owner))
        if definition.kind == "class":
            self._class(symbol)

    def _class(self, symbol: Symbol) -> None:
        node, own = node_of(symbol), nodes.every_member(symbol)
        if self._project.is_test(symbol.path) or implicit.is_open(self._program, symbol):
            self.flow.edge(node, own)
        for ancestor in self._program.ancestors(symbol)[0]:
            self.flow.edge(own, nodes.every_member(ancestor))
            if self.escapes.looks_itself_up(ancestor):
                self.flow.gate(node, nodes.every_member(ancestor), own)
