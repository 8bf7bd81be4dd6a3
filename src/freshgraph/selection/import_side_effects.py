"""What importing a file sets off, and under which conditions its definitions can then run."""

import re
from functools import cached_property

from freshgraph.index import file_kinds
from freshgraph.index.code_index import CodeIndex
from freshgraph.languages.registry import language_of
from freshgraph.languages.target import Symbol, Target
from freshgraph.outline import MODULE
from freshgraph.outline.name_index import words_of
from freshgraph.paths import nearest
from freshgraph.selection import implicit, nodes
from freshgraph.selection.nodes import (
    AT_IMPORT,
    EVERY,
    PACKAGE,
    SCRIPT,
    folders_above,
    node_of,
    suggests_test,
)
from freshgraph.selection.reachability import Flow, Node

_COMPONENTS = (".vue", ".svelte", ".astro", ".mdx", ".marko")
_SCRIPT = re.compile(r"""^if __name__ == ["']__main__["']:.*\n(?:(?:[ \t].*)?\n)*""", re.MULTILINE)
_TEMPLATE = re.compile(r"(?:^|/)templates?/.*\.(?:html?|txt|xml|md)$|\.(?:jinja2?|j2|mako)$")
_EXPRESSION = re.compile(r"[{$][{%]([^{}]*)")
_WORD_END = re.compile(r"(?<=\w\w_)(?=\w)|(?<=\w\w[a-z])(?=[A-Z])")


class Loading:
    def __init__(self, project: CodeIndex, flow: Flow) -> None:
        self._project, self._program, self._flow = project, project, flow

    def load(self, path: str) -> None:
        node, found = (path, MODULE), self._program.outline(path)
        is_code = file_kinds.is_code(path) or path.endswith(_COMPONENTS)
        if is_code and (found.problem or found.level != "full"):
            self._flow.edge(node, nodes.BLIND)
        if package := self._package_of(path):
            self._flow.edge(node, (package, PACKAGE))
        for folder in folders_above(path) if path.endswith(".py") else ():
            if f"{folder}__init__.py" in self._program.files:
                self._flow.edge(node, (f"{folder}__init__.py", MODULE))
        script = self.script_lines(path)
        for definition in found.code():
            if definition.line in script and definition is not found.module:
                self._flow.edge((path, SCRIPT), (path, definition.name))
            elif definition is not found.module:
                self._offer(Symbol(path, definition))
                self._define(Symbol(path, definition))

    def load_package(self, name: str) -> None:
        folder = folders_above(name)[0]
        if name.endswith(".go"):
            files = [p for p in self._program.folders[folder[:-1]] if p.endswith(".go")]
        else:
            files = self._crates.get(name, [])
        self._program.load(files)
        for path in files:
            if name.endswith("_test.go") or not path.endswith("_test.go"):
                self._flow.edge((name, PACKAGE), (path, MODULE))

    @cached_property
    def _crates(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._program.files:
            if path.endswith(".rs") and not suggests_test(path):
                found.setdefault(self._package_of(path), []).append(path)
        return found

    def _package_of(self, path: str) -> str:
        """A name for the files that are compiled with this one, or ""."""
        if path.endswith(".go"):
            return folders_above(path)[0] + ("_test.go" if path.endswith("_test.go") else ".go")
        if path.endswith(".rs"):
            return nearest(self._project.files, path, "Cargo.toml") or "Cargo.toml"
        return ""

    def open_up(self, path: str) -> None:
        """Whoever holds a module as a value can get at all that it defines and imports."""
        node, found = (path, EVERY), self._program.outline(path)
        self._flow.edge(node, (path, SCRIPT))
        for definition in found.code():
            self._flow.edge(node, (path, definition.name))
        for imported in found.imports:
            if imported.name == "*":
                for other in self._program.import_files(path, imported):
                    self._flow.edge(node, (other, EVERY))
            elif not imported.scope and not imported.type_only:
                for symbol in self._program.imported(path, imported).symbols:
                    self._flow.edge(node, node_of(symbol))

    def script_lines(self, path: str) -> range:
        """The lines under `if __name__ == "__main__"`, which an import does not run."""
        if not path.endswith(".py") or "__main__" not in self._program.outline(path).module.strings:
            return range(0)
        text = self._program.text(path)
        match = _SCRIPT.search(text)
        first = text.count("\n", 0, match.start()) + 1 if match else 0
        return range(first, first + match[0].count("\n")) if match else range(0)

    def owner(self, symbol: Symbol) -> Symbol | None:
        path, definition = symbol
        if not definition.parent:
            return None
        if around := self._program.names(path).definitions(definition.parent):
            return Symbol(path, around[0]) if around[0].kind != "module" else None
        return self._program.owner(symbol)

    # The conditions

    def _offer(self, symbol: Symbol) -> None:
        node, loaded = node_of(symbol), (symbol.path, MODULE)
        if fixture := implicit.fixture_of(symbol.definition):
            self._flow.gate(loaded, nodes.fixture_event(fixture), node)
        if owner := self.owner(symbol):
            self._offer_member(owner, symbol)
            return
        self._flow.gate(loaded, nodes.name_event(symbol.definition.short), node)
        if symbol.definition.parent:
            self._flow.gate(loaded, nodes.member_event(symbol.definition.short), node)
        if self._is_at_work(symbol):
            self._flow.edge(loaded, node)
        for base in implicit.collectors(self._program, symbol):
            self._flow.gate(loaded, node_of(base), node)

    def _offer_member(self, owner: Symbol, member: Symbol) -> None:
        held, node, name = node_of(owner), node_of(member), member.definition.short
        from_outside = not self._project.mentions.using(name) or name in self._in_templates
        if from_outside or implicit.comes_with_class(self._program, owner, member.definition):
            self._flow.edge(held, node)
            return
        starts = (nodes.member_event(name[: end.start()] + "*") for end in _WORD_END.finditer(name))
        for event in (nodes.member_event(name), nodes.every_member(owner), *starts):
            self._flow.gate(held, event, node)

    def _is_at_work(self, symbol: Symbol) -> bool:
        definition = symbol.definition
        if definition.kind == "variable":  # one that nobody reads is there for what its value does
            unread = definition.short == "_" or not self._project.mentions.using(definition.short)
            return unread and definition.makes_calls
        # Here a method or an `impl` is one for a type that is not ours.
        return definition.kind in ("method", "impl") or implicit.runs_on_import(
            self._program, symbol
        )

    @cached_property
    def _in_templates(self) -> set[str]:
        paths = [path for path in self._project.visible.files if _TEMPLATE.search(path)]
        texts = self._program.texts(paths)
        return {
            word for text in texts for code in _EXPRESSION.findall(text) for word in words_of(code)
        }

    # Calls that are made while a file loads

    def _define(self, symbol: Symbol) -> None:
        path, definition = symbol
        for name in definition.decorator_names:
            self.call((path, MODULE), self._program.lookup(path, definition, name))
        if definition.name in ("__getattr__", "__dir__"):  # whatever scans all modules calls it
            self._flow.edge((path, MODULE), (path, AT_IMPORT + definition.name))
        if definition.kind in ("variable", "attribute") and definition.makes_calls:
            self.calls_of((path, MODULE), symbol)

    def calls_of(self, node: Node, symbol: Symbol) -> None:
        for use in symbol.definition.uses:
            if use.kind == "call":
                self.call(node, self._program.resolve(*symbol, use))

    def call(self, node: Node, target: Target) -> None:
        for called in target.symbols:
            is_class = called.definition.kind == "class"
            made = (
                self._program.member(called, name)
                for name in language_of(called.path).constructors
                if is_class
            )
            for path, found in (called, *(each for one in made for each in one.symbols)):
                self._flow.edge(node, (path, AT_IMPORT + found.name))
