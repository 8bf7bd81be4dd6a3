"""What may run once a piece of code does. It errs towards more, since test selection rests on it.

This is rapid type analysis, done for each test file apart. A function is reached when reached code
names it. A method needs two things: that its class is reached, and that its name is used on some
value. A file's own node stands for its import. Each language adds its `SelectionRules`.
"""

from freshgraph.index.code_index import CodeIndex
from freshgraph.languages import nodes
from freshgraph.languages.nodes import AT_IMPORT, EVERY, PACKAGE, SCRIPT, CallGraph, Node, node_of
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.languages.target import Symbol
from freshgraph.outline import MODULE, Import, Use
from freshgraph.outline.model import SELF, SUPER, UNKNOWN
from freshgraph.outline.name_index import words_of
from freshgraph.selection.import_side_effects import ImportSideEffects, TemplateWords


class CallGraphBuilder:
    def __init__(self, index: CodeIndex, graph: CallGraph, templates: TemplateWords) -> None:
        self._index, self._graph = index, graph
        self._edge = graph.edge
        self._loading = ImportSideEffects(index, graph, templates)
        self._imports: dict[str, dict[str, list[Import]]] = {}

    def names_in(self, path: str) -> list[str]:
        """The names of a file's nodes for which `expand` may add something."""
        names = [MODULE, *self._index.names(path).defined]
        names += [*(AT_IMPORT + name for name in names), EVERY]
        if path in self._index.selection_rules(path).compiled_with(path)[:1]:
            names.append(PACKAGE)
        return names

    def expand(self, node: Node) -> None:
        """Add what follows once a node of a file is reached, beside the loading of that file."""
        path, name = node
        if name == MODULE:
            self._loading.load(path)
            self._add_definition(Symbol(path, self._index.outline(path).module))
        elif name == EVERY:
            self._loading.expose(path)
        elif name == PACKAGE:
            self._loading.load_package(path)
        elif name == AT_IMPORT + MODULE:
            self._loading.load_only(path)
        elif name.startswith(AT_IMPORT):
            for definition in self._index.names(path).definitions(name.removeprefix(AT_IMPORT)):
                self._loading.add_calls(node, Symbol(path, definition))
        else:
            for definition in self._index.names(path).definitions(name):
                self._add_definition(Symbol(path, definition))

    def _add_definition(self, symbol: Symbol) -> None:
        node, rules = node_of(symbol), self._index.selection_rules(symbol.path)
        for imported in self._imports_of(rules, symbol):
            self._add_import(rules, node, imported)
        uses, strings = rules.uses_and_strings(symbol)
        self._add_uses(rules, symbol, uses)
        for text in strings:
            for word in words_of(text):  # it may be the name of a member, or the start of one
                self._edge(node, nodes.member_event(word))
                self._edge(node, nodes.member_event(f"{word}*"))
            for target in rules.of_string(symbol, text):
                self._edge(node, target)
        if owner := self._loading.owner(symbol):
            self._edge(node, node_of(owner))
        rules.add_edges(self._graph, symbol)

    # Imports

    def _imports_of(self, rules: SelectionRules, symbol: Symbol) -> list[Import]:
        path = symbol.path
        if path not in self._imports:
            scopes = self._imports[path] = {}
            for imported in self._index.outline(path).imports:
                if not (imported.type_only and rules.TYPES_ARE_HINTS):
                    scopes.setdefault(imported.scope or MODULE, []).append(imported)
        return self._imports[path].get(symbol.definition.name, [])

    def _add_import(self, rules: SelectionRules, node: Node, imported: Import) -> None:
        path = node[0]
        files = self._index.import_files(path, imported)
        is_value = imported.has("dynamic") or (imported.has("require") and not imported.bound)
        for other in files:
            self._edge(node, (other, EVERY if is_value else MODULE))
        for target in rules.of_import(path, imported, files):
            self._edge(node, target)

    # Names

    def _add_uses(self, rules: SelectionRules, symbol: Symbol, uses: list[Use]) -> None:
        node, script = node_of(symbol), (symbol.path, SCRIPT)
        holders: dict[int, Node] = {}
        if symbol.definition.name == MODULE:
            holders = rules.holders(symbol) | dict.fromkeys(rules.script_lines(symbol.path), script)
        qualifiers = {(use.receiver, use.line) for use in uses}
        distinct: dict[tuple[Node, str, bool], Use] = {}
        for use in uses:
            source, chain = holders.get(use.line, node), use.chain
            if use.kind == "call" and source not in (node, script):
                self._loading.add_call(node, self._index.resolve(*symbol, use))
            is_value = (chain, use.line) not in qualifiers
            distinct[source, chain, is_value] = use
        for (source, _, is_value), use in distinct.items():
            for target in self._targets(rules, symbol, use, is_value):
                self._edge(source, target)

    def _targets(
        self, rules: SelectionRules, symbol: Symbol, use: Use, is_value: bool
    ) -> list[Node]:
        """What a use leads to. It is a value unless it only qualifies a longer name."""
        target = self._index.resolve(*symbol, use)
        if target.module and target.kind == "module":
            part = EVERY if is_value and rules.MODULES_ARE_VALUES else MODULE
            return [(other, part) for other in target.module.files]
        if target.kind == "foreign":
            return []
        targets = [node_of(each) for each in target.symbols]
        if any(each.definition.parent for each in target.symbols):
            if rules.TYPES_ARE_HINTS:  # the member runs only if some code makes its class
                targets.clear()
            targets.append(nodes.member_event(use.name))
        elif not targets and (use.receiver or rules.IMPLICIT_RECEIVER):
            targets.append(nodes.member_event(use.name))
        if not target.found and not _follows_value(use):
            candidates = rules.of_unresolved(symbol, use)
            targets += [nodes.name_event(use.name)] if candidates is None else candidates
        return targets


def _follows_value(use: Use) -> bool:
    """Whether the name can only be a member. Alone or after a path, it may be any definition."""
    return use.receiver.partition(".")[0] in (UNKNOWN, SELF, SUPER) or "(" in use.receiver
