"""What may run once a piece of code does. It errs towards more, since test selection rests on it.

A function is reached when something reached names it. A method needs two things: that its class
is reached, and that its name is used on some value. A file's own node stands for its import.
"""

from collections import defaultdict
from functools import cached_property

from freshgraph.impact import entries, implicit
from freshgraph.impact.conventions import suggests_test
from freshgraph.impact.flow import Flow, Node
from freshgraph.impact.links import CONSTRUCTORS
from freshgraph.impact.mentions import words_of
from freshgraph.impact.program import Symbol, Target
from freshgraph.impact.project import Project
from freshgraph.outline import MODULE, Definition, Import, Use, family_of

EVERY = "<every name>"  # of a file, for code that holds the module as a value
SCRIPT = "<as a script>"  # what stands under `if __name__ == "__main__"`
PACKAGE = "<package>"  # files that are compiled together
AT_IMPORT = "<at import>"  # before a name: it is called while a file loads, and no more
SPAWNS: Node = ("", "<starts a process>")
BLIND: Node = ("", "<runs code that cannot be followed>")
DYNAMIC: Node = ("", "<imports a computed name>")

_TYPES = ("class", "interface", "type")
_NAMESPACE = frozenset(("globals", "eval", "exec"))
_SHORTEST_PREFIX = 3


def member_event(name: str) -> Node:
    return "", f".{name}"


def name_event(name: str) -> Node:
    return "", f":{name}"


def string_event(word: str) -> Node:
    return "", f"'{word}"


def fixture_event(name: str) -> Node:
    return "", f"@{name}"


class Wiring:
    def __init__(self, project: Project) -> None:
        self.project, self.program = project, project.program
        self.flow = Flow(self._expand)
        self.entries = entries.Entries(project)

    def _expand(self, node: Node) -> None:
        path, name = node
        if node == DYNAMIC:
            for other, word in self.entries.loadable():
                self.flow.gate(node, string_event(word) if word else node, (other, EVERY))
        elif not path:
            return
        elif name == MODULE:
            self._load(path)
        elif name == EVERY:
            self._every(path)
        elif name.startswith(AT_IMPORT):
            for definition in self.program.names(path).definitions(name.removeprefix(AT_IMPORT)):
                self._calls_on_import(node, Symbol(path, definition))
        elif name == PACKAGE:
            for other in self.entries.package(path):
                self.flow.edge(node, (other, MODULE))
        else:
            self.flow.edge(node, (path, MODULE))
            for definition in self.program.names(path).definitions(name):
                self._definition(Symbol(path, definition))

    # Files

    def _load(self, path: str) -> None:
        node, found = (path, MODULE), self.program.outline(path)
        if found.problem or found.level != "full":
            self.flow.edge(node, BLIND)
        if package := self.entries.package_of(path):
            self.flow.edge(node, (package, PACKAGE))
        for other in self.entries.loaded_with(path):
            self.flow.edge(node, (other, MODULE))
        script = self.entries.script_lines(path)
        for definition in found.code():
            symbol = Symbol(path, definition)
            if definition is found.module:
                self._definition(symbol)
            elif definition.line in script:
                self.flow.edge((path, SCRIPT), (path, definition.name))
            elif not definition.test or found.language != "rust":
                self._offer(symbol)
                self._on_import(symbol)

    def _every(self, path: str) -> None:
        node, found = (path, EVERY), self.program.outline(path)
        self.flow.edge(node, (path, SCRIPT))
        for definition in found.code():
            self.flow.edge(node, (path, definition.name))
        for imported in found.imports:
            if imported.name == "*":
                for other in self.program.import_files(path, imported):
                    self.flow.edge(node, (other, EVERY))
            elif not imported.scope and not imported.type_only:
                self._reach(node, self.program.imported(path, imported))

    def _import(self, node: Node, imported: Import) -> None:
        path = node[0]
        files = self.program.import_files(path, imported)
        whole = imported.has("dynamic") or (imported.has("require") and not imported.bound)
        for other in files:
            if family_of(other) or entries.is_component(other):
                self.flow.edge(node, (other, EVERY if whole else MODULE))
        if not files and self.entries.hides_our_code(path, imported):
            self.flow.edge(node, BLIND)
        if suggests_test(path) and entries.starts_processes(imported):
            self.flow.edge(node, SPAWNS)

    def _offer(self, symbol: Symbol) -> None:
        """Say under which conditions a definition of a loaded file is reached."""
        path, definition = symbol
        node, loaded, short = (path, definition.name), (path, MODULE), definition.short
        if fixture := implicit.fixture_of(definition):
            self.flow.gate(loaded, fixture_event(fixture), node)
        owner = self._owner(symbol)
        if owner is None:
            self.flow.gate(loaded, name_event(short), node)
            if definition.parent:
                self.flow.gate(loaded, member_event(short), node)
            if definition.kind in ("method", "impl") or self._is_at_work(symbol):
                self.flow.edge(loaded, node)
            for other, base in implicit.collectors(self.program, symbol):
                self.flow.gate(loaded, (other, base.name), node)
            return
        held = owner.path, owner.definition.name
        if implicit.comes_with_class(self.program, owner, definition) or self._unnamed(short):
            self.flow.edge(held, node)
            return
        self.flow.gate(held, member_event(short), node)
        self.flow.gate(held, (held[0], f"{held[1]}.{EVERY}"), node)
        for end in range(_SHORTEST_PREFIX, len(short)):
            if short[end - 1] == "_" or (short[end].isupper() and short[end - 1].islower()):
                self.flow.gate(held, member_event(short[:end] + "*"), node)

    def _owner(self, symbol: Symbol) -> Symbol | None:
        path, definition = symbol
        if not definition.parent:
            return None
        around = self.program.names(path).definitions(definition.parent)
        if around:
            return Symbol(path, around[0]) if around[0].kind != "module" else None
        return self.program.owner(symbol)

    def _is_at_work(self, symbol: Symbol) -> bool:
        definition = symbol.definition
        if definition.kind == "variable":  # one that nobody reads is there for what its value does
            return ",c" in definition.packed_uses and self._unnamed(definition.short)
        return implicit.runs_on_import(self.program, symbol)

    def _unnamed(self, name: str) -> bool:
        return not self.project.mentions.using(name)

    def _on_import(self, symbol: Symbol) -> None:
        """The calls that defining something makes: its decorators, and a variable's value."""
        path, definition = symbol
        for name in definition.decorator_names:
            self._call_on_import((path, MODULE), self.program.lookup(path, definition, name))
        if definition.kind in ("variable", "attribute") and ",c" in definition.packed_uses:
            self._calls_on_import((path, MODULE), symbol)

    def _calls_on_import(self, node: Node, symbol: Symbol) -> None:
        for use in symbol.definition.uses:
            if use.kind == "call":
                self._call_on_import(node, self.program.resolve(*symbol, use))

    def _call_on_import(self, node: Node, target: Target) -> None:
        for called in target.symbols:
            is_class = called.definition.kind == "class"
            made = (self.program.member(called, name) for name in CONSTRUCTORS if is_class)
            for path, found in (called, *(each for one in made for each in one.symbols)):
                self.flow.edge(node, (path, AT_IMPORT + found.name))

    # Definitions

    def _definition(self, symbol: Symbol) -> None:
        path, definition = symbol
        node, python = (path, definition.name), family_of(path) == "python"
        for imported in self._imports(path).get(definition.name, ()):
            self._import(node, imported)
        uses = definition.uses
        typed = not python or self._reads_annotations(symbol)
        qualifiers = {(use.receiver, use.line) for use in uses}
        keepers = self._keepers(symbol, uses) if python and definition.name == MODULE else {}
        for use in uses:
            if use.kind == "call" and keepers.get(use.line, (path, SCRIPT)) != (path, SCRIPT):
                self._call_on_import(node, self.program.resolve(path, definition, use))
            if use.kind != "type" or typed or _is_default_too(definition, use):
                source = keepers.get(use.line, node)
                self._use(source, symbol, use, (_chain(use), use.line) not in qualifiers)
        quoted = () if typed else {_chain(use) for use in uses if use.kind == "type"}
        for text in () if entries.is_runner_settings(path) else definition.strings:
            if text not in quoted:
                self._string(symbol, text)
        if owner := self._owner(symbol):
            self.flow.edge(node, (owner.path, owner.definition.name))
        if python:
            self._python(symbol)
        if entries.loads_by_name(path, definition):
            self.flow.edge(node, DYNAMIC if python else BLIND)
            for other in self.entries.discovered_by(symbol):
                self.flow.edge(node, (other, EVERY))

    def _keepers(self, module: Symbol, uses: list[Use]) -> dict[int, Node]:
        """After `table.add(f)` or `Class.hook = f`, only `table` or `Class` leads to `f`."""
        found = dict.fromkeys(self.entries.script_lines(module.path), (module.path, SCRIPT))
        for use in uses:
            if use.kind in ("call", "write") and use.receiver and "(" not in use.receiver:
                for holder in self.program.lookup(*module, use.receiver.partition(".")[0]).symbols:
                    if self._keeps(holder, use):
                        found.setdefault(use.line, (holder.path, holder.definition.name))
        return found

    def _keeps(self, holder: Symbol, use: Use) -> bool:
        if holder.definition.kind != "variable":
            return use.kind == "write" or holder.definition.kind == "function"
        ours = self.program.lookup(*holder, holder.definition.result).instance
        return ours and use.name.startswith(("add", "append", "register"))

    def _reads_annotations(self, symbol: Symbol) -> bool:
        """Frameworks build values from the annotations of fields and of what they register."""
        if symbol.definition.kind == "attribute" and (owner := self._owner(symbol)):
            return implicit.is_open(self.program, owner) or bool(owner.definition.packed_decorators)
        return symbol.definition.kind == "type" or implicit.runs_on_import(self.program, symbol)

    def _use(self, node: Node, symbol: Symbol, use: Use, is_value: bool) -> None:
        path, definition = symbol
        target = self.program.resolve(path, definition, use)
        is_member = any(found.definition.parent for found in target.symbols)
        # An annotation does not make an object: some code has to name its class.
        if not (is_member and path.endswith(".py")):
            self._reach(node, target)
        if target.module and target.kind == "module":
            for other in target.module.files:
                self.flow.edge(node, (other, EVERY if is_value else MODULE))
        elif target.kind != "foreign":
            if is_member or (not target.symbols and (use.receiver or path.endswith(".java"))):
                self.flow.edge(node, member_event(use.name))
            if not target.found and not (use.receiver and family_of(path) == "python"):
                self.flow.edge(node, name_event(use.name))

    def _reach(self, node: Node, target: Target) -> None:
        for found in target.symbols:
            self.flow.edge(node, (found.path, found.definition.name))

    def _string(self, symbol: Symbol, text: str) -> None:
        path, definition = symbol
        node = path, definition.name
        for word in words_of(text):
            self.flow.edge(node, member_event(word))
            self.flow.edge(node, member_event(word + "*"))
        if suggests_test(path) or self.entries.has_loader(path):
            self.flow.edge(
                node, string_event(text.partition(":")[0].removesuffix(".py").rpartition(".")[2])
            )
        if text.isidentifier() and family_of(path) == "python":
            self._reach(node, self.program.lookup(path, definition, text))
            if suggests_test(path):
                self.flow.edge(node, fixture_event(text))
        for other, name in self.entries.named_by(path, text):
            self.flow.edge(node, (other, name or EVERY))

    def _python(self, symbol: Symbol) -> None:
        path, definition = symbol
        node = path, definition.name
        if self.project.is_test(path) or implicit.fixture_of(definition):
            for parameter in definition.parameters:
                self.flow.edge(node, fixture_event(parameter.name))
        if _NAMESPACE.intersection(definition.names):
            self.flow.edge(node, (path, EVERY))
        if definition.kind == "class" and (
            self.project.is_test(path) or implicit.is_open(self.program, symbol)
        ):
            for each in (symbol, *self.program.ancestors(symbol)[0]):
                self.flow.edge(node, (each.path, f"{each.definition.name}.{EVERY}"))

    def _imports(self, path: str) -> dict[str, list[Import]]:
        if path not in self._scopes:
            scopes = self._scopes[path] = defaultdict(list)
            for imported in self.program.outline(path).imports:
                if not imported.type_only or family_of(path) != "python":
                    scopes[imported.scope or MODULE].append(imported)
        return self._scopes[path]

    @cached_property
    def _scopes(self) -> dict[str, dict[str, list[Import]]]:
        return {}


def _chain(use: Use) -> str:
    return f"{use.receiver}.{use.name}" if use.receiver else use.name


def _is_default_too(definition: Definition, use: Use) -> bool:
    """An outline keeps one use of a name for each line, as in `kind: type[Kind] = Kind`."""
    return use.name in definition.signature.partition("=")[2].partition("->")[0] and (
        definition.kind in ("variable", "attribute")
        or any(use.name in parameter.default for parameter in definition.parameters)
    )
