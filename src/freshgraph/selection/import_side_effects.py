"""What importing a file sets off, and under which conditions its definitions can then run."""

import re
from functools import cached_property

from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages import nodes
from freshgraph.languages.nodes import (
    AT_IMPORT,
    EVERY,
    PACKAGE,
    SCRIPT,
    CallGraph,
    Extent,
    Node,
    node_of,
)
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import MODULE
from freshgraph.outline.name_index import words_of

_EXPRESSION = re.compile(r"[{$][{%]([^{}]*)")
_WORD_END = re.compile(r"(?<=\w\w_)(?=\w)|(?<=\w\w[a-z])(?=[A-Z])")


class TemplateWords:
    """The names in the expressions of a tree's templates."""

    def __init__(self, index: CodeIndex) -> None:
        self._index = index

    def has(self, word: str) -> bool:
        return word in self._words

    @cached_property
    def _words(self) -> set[str]:
        texts = self._index.texts(list(filter(file_kinds.is_template, self._index.visible.files)))
        expressions = (code for text in texts for code in _EXPRESSION.findall(text))
        return {word for code in expressions for word in words_of(code)}


class ImportSideEffects:
    def __init__(self, index: CodeIndex, graph: CallGraph, templates: TemplateWords) -> None:
        self._index, self._graph, self._templates = index, graph, templates

    def load(self, path: str) -> None:
        node, outline = (path, MODULE), self._index.outline(path)
        rules = self._index.selection_rules(path)
        if file_kinds.is_code(path) and (outline.problem or outline.level != "full"):
            reason = outline.problem or "its language is not analysed in full"
            is_unread_test = outline.level != "full" and self._index.is_test(path)
            extent: Extent = "programs" if is_unread_test else "process"
            self._graph.edge(node, nodes.blind(path, 1, reason, extent))
        if package := rules.compiled_with(path):
            self._graph.edge(node, (package[0], PACKAGE))
        for target in rules.loaded_with(path):
            self._graph.edge(node, target)
        script = rules.script_lines(path)
        for definition in outline.code():
            if definition is outline.module:
                continue
            if definition.line in script:
                self._graph.edge((path, SCRIPT), (path, definition.name))
            else:
                self._add_conditions(rules, Symbol(path, definition))
                self._add_defining_calls(node, Symbol(path, definition))

    def load_package(self, first: str) -> None:
        files = self._index.selection_rules(first).compiled_with(first)
        self._index.load(files)
        for path in files:
            self._graph.edge((first, PACKAGE), (path, MODULE))

    def expose(self, path: str) -> None:
        """Let code that holds a module as a value reach all that it defines and imports."""
        node, outline = (path, EVERY), self._index.outline(path)
        self._graph.edge(node, (path, SCRIPT))
        for definition in outline.code():
            self._graph.edge(node, (path, definition.name))
        for imported in outline.imports:
            if imported.name == "*":
                for other in self._index.import_files(path, imported):
                    self._graph.edge(node, (other, EVERY))
            elif not imported.scope and not imported.type_only:
                for symbol in self._index.imported(path, imported).symbols:
                    self._graph.edge(node, node_of(symbol))

    def owner(self, symbol: Symbol) -> Symbol | None:
        """What must be in use for a member to run; None for what stands in a file or namespace."""
        path, definition = symbol
        if not definition.parent:
            return None
        if around := self._index.names(path).definitions(definition.parent):
            return Symbol(path, around[0]) if around[0].kind != "module" else None
        return self._index.owner(symbol)

    # The conditions under which a definition runs

    def _add_conditions(self, rules: SelectionRules, symbol: Symbol) -> None:
        node, loaded = node_of(symbol), (symbol.path, MODULE)
        for trigger in rules.triggers(symbol):
            self._graph.gate(loaded, trigger, node)
        if owner := self.owner(symbol):
            self._add_member_conditions(rules, owner, symbol)
            return
        self._graph.gate(loaded, nodes.name_event(symbol.definition.short), node)
        if symbol.definition.parent:
            self._graph.gate(loaded, nodes.member_event(symbol.definition.short), node)
        if self._runs_on_import(rules, symbol):
            self._graph.edge(loaded, node)

    def _add_member_conditions(self, rules: SelectionRules, owner: Symbol, member: Symbol) -> None:
        in_use, node, name = node_of(owner), node_of(member), member.definition.short
        # A member that no code names is there for a library or a template to call.
        from_outside = not self._index.mentions.is_used(name) or self._templates.has(name)
        if from_outside or rules.comes_with_class(owner, member.definition):
            self._graph.edge(in_use, node)
            return
        starts = (nodes.member_event(name[: end.start()] + "*") for end in _WORD_END.finditer(name))
        for event in (nodes.member_event(name), nodes.every_member(owner), *starts):
            self._graph.gate(in_use, event, node)

    def _runs_on_import(self, rules: SelectionRules, symbol: Symbol) -> bool:
        definition = symbol.definition
        if definition.kind == "variable":  # one that nobody reads is there for what its value does
            unread = definition.short == "_" or not self._index.mentions.is_used(definition.short)
            return unread and definition.makes_calls
        # A method or an `impl` with no owner is for a foreign type, which any code may hold.
        return definition.kind in ("method", "impl") or rules.runs_on_import(symbol)

    # Calls that are made while a file loads

    def load_only(self, path: str) -> None:
        """Follow the loading of a file and its imports, but put none of their code to work."""
        node, outline = (path, AT_IMPORT + MODULE), self._index.outline(path)
        for imported in outline.imports:
            if not imported.scope and not imported.type_only:
                for other in self._index.import_files(path, imported):
                    self._graph.edge(node, (other, AT_IMPORT + MODULE))
        self.add_calls(node, Symbol(path, outline.module))
        for definition in outline.code():
            self._add_defining_calls(node, Symbol(path, definition))

    def _add_defining_calls(self, node: Node, symbol: Symbol) -> None:
        path, definition = symbol
        for name in definition.decorator_names:
            self.add_call(node, self._index.lookup(path, definition, name))
        if definition.kind in ("variable", "attribute") and definition.makes_calls:
            self.add_calls(node, symbol)

    def add_calls(self, node: Node, symbol: Symbol) -> None:
        for use in symbol.definition.uses:
            if use.kind == "call":
                self.add_call(node, self._index.resolve(*symbol, use))

    def add_call(self, node: Node, target: Target) -> None:
        called = list(target.symbols)
        for each in target.symbols:
            if each.definition.kind == "class":
                for name in self._index.language(each.path).constructors:
                    called += self._index.member(each, name).symbols
        for path, definition in called:
            self._graph.edge(node, (path, AT_IMPORT + definition.name))
