"""Python's rules for test selection."""

import re
from collections.abc import Iterable, Iterator

from freshgraph.languages import nodes
from freshgraph.languages.nodes import AT_IMPORT, EVERY, CallGraph, Node, node_of
from freshgraph.languages.program import Program
from freshgraph.languages.python import docstrings, implicit, processes
from freshgraph.languages.python.django_tests import SETUP, DjangoTests
from freshgraph.languages.python.dynamic_imports import DynamicImports, loads_by_name
from freshgraph.languages.python.project_settings import test_settings
from freshgraph.languages.python.pytest_settings import is_outside_testpaths
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE, Definition, Import, Use
from freshgraph.outline.draft import DOC_CHARACTERS
from freshgraph.paths import ancestors, base_name, join
from freshgraph.text import word_set

_SCRIPT = re.compile(r"""^if __name__ == ["']__main__["']:.*\n(?:(?:[ \t].*)?\n)*""", re.MULTILINE)
_OWN_LOOKUP = re.compile(
    r"""\bgetattr\(\s*(?:self|cls|type\(self\))\s*,\s*(?!\s*["']\w+["']\s*[,)])"""
)
_READ_NAMESPACE = frozenset(("globals", "eval", "exec"))


class PythonSelection(SelectionRules):
    TEST_TOOLS = r"pytest.*|coverage|nose2?|tzdata|aiosqlite|asyncpg|mysqlclient|psycopg.*|pymysql"
    OTHER_TOOLS = (
        r"(?:autoflake|bandit|black|build|codespell|flake8|isort|mkdocs|mypy|pre-commit|prek|pylint"
        r"|pyrefly|(?:based)?pyright|ruff|sphinx|twine|ty|types|typos|zizmor)(?:-.*)?|.*-stubs.*"
    )
    LOADS_PACKAGES_BY_NAME = True
    LISTING = word_set("copytree glob iglob iterdir listdir rglob scandir walk")
    OWN_PLACE_WORDS = word_set("__file__")
    ENVIRONMENT_LOADERS = word_set("decouple dotenv flask read_env")
    BROWSER_MODULES = "playwright|selenium|splinter"
    MODULES_ARE_VALUES = TYPES_ARE_HINTS = EXPORTS_EVERY_NAME = FOLLOWS_PROCESSES = True

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._dynamic = DynamicImports(program)
        self._django = DjangoTests(program)
        self._lookups: dict[str, list[Definition]] = {}

    # Where tests start

    def test_roots(self, test: str) -> Iterator[Node]:
        yield from super().test_roots(test)
        if self.program.mentions.may_generate_tests(test):
            yield from docstrings.examples(self.program, test)

    def harness(self, folder: str) -> Iterator[Node]:
        if folder in self._django.roots:
            yield SETUP
        if (conftest := join(folder, "conftest.py")) in self.program.files:
            yield conftest, MODULE
        yield from ((path, MODULE) for path in self._dynamic.pytest_plugins(folder))

    def is_harness(self, path: str) -> bool:
        return base_name(path) == "conftest.py"

    def is_shared_setup(self, definition: Definition) -> bool:
        return implicit.is_shared_fixture(definition)

    def isolated_folder(self, test: str) -> str:
        sample = self.program.sample_of(test)
        return sample if sample and is_outside_testpaths(self.program, sample) else ""

    def add_tree_edges(self, graph: CallGraph) -> None:
        if self._django.roots:
            self._django.add_edges(graph)

    def programs(self) -> Iterator[Node]:
        return processes.programs(self.program, self._dynamic)

    def test_settings(self, name: str, text: str) -> object:
        return test_settings(name, text)

    # Loading a file

    def loaded_with(self, path: str) -> Iterator[Node]:
        for folder in ancestors(path):
            if (package := join(folder, "__init__.py")) in self.program.files:
                yield package, MODULE
        for name in ("__getattr__", "__dir__"):  # whatever scans all modules calls them
            if self.program.names(path).definitions(name):
                yield path, AT_IMPORT + name

    def joins_folder(self, path: str) -> bool:
        return base_name(path) == "__init__.py"

    def script_lines(self, path: str) -> range:
        if "__main__" not in self.program.outline(path).module.strings:
            return range(0)
        text = self.program.text(path)
        if not (match := _SCRIPT.search(text)):
            return range(0)
        first = text.count("\n", 0, match.start()) + 1
        return range(first, first + match[0].count("\n"))

    def holders(self, symbol: Symbol) -> dict[int, Node]:
        return implicit.holders(self.program, symbol)

    def loadable(self) -> Iterable[tuple[str, str]]:
        return self._dynamic.loadable()

    def is_loadable(self, path: str) -> bool:
        return True

    def computed_uses(self, symbol: Symbol) -> Iterable[Reference]:
        from freshgraph.languages.python.computed_names import computed_uses

        return computed_uses(self.program, symbol)

    # When a definition runs

    def runs_on_import(self, symbol: Symbol) -> bool:
        return implicit.runs_on_import(self.program, symbol)

    def triggers(self, symbol: Symbol) -> Iterator[Node]:
        if fixture := self.fixture_name(symbol.definition):
            yield _fixture_event(fixture)
        if not symbol.definition.parent:
            yield from map(node_of, implicit.collectors(self.program, symbol))

    def comes_with_class(self, owner: Symbol, member: Definition) -> bool:
        return implicit.comes_with_class(self.program, owner, member)

    def fixture_name(self, definition: Definition) -> str | None:
        return implicit.fixture_of(definition)

    def is_memoised(self, definition: Definition) -> bool:
        names = definition.decorator_names
        return any(name.endswith(("cache", "cached", "memoize")) for name in names)

    def active_doc(self, symbol: Symbol) -> str | None:
        return symbol.definition.doc if implicit.is_registered(symbol.definition) else None

    def readable_doc(self, definition: Definition) -> str:
        is_clipped = len(definition.doc) >= DOC_CHARACTERS
        return definition.docs_hash if is_clipped else definition.doc

    # What a definition runs

    def uses_and_strings(self, symbol: Symbol) -> tuple[list[Use], list[str]]:
        uses, strings = super().uses_and_strings(symbol)
        annotations = {use.chain for use in uses if use.kind == "type"}
        if not annotations or implicit.annotations_are_read(self.program, symbol):
            return uses, strings
        uses = [use for use in uses if use.kind != "type"]
        return uses, [text for text in strings if text not in annotations]

    def add_edges(self, graph: CallGraph, symbol: Symbol) -> None:
        path, definition = symbol
        node, program = node_of(symbol), self.program
        if program.looks_like_test(path) or program.is_test(path) or self.fixture_name(definition):
            for parameter in definition.parameters:
                graph.edge(node, _fixture_event(parameter.name))
        if _READ_NAMESPACE.intersection(definition.names):
            graph.edge(node, (path, EVERY))
        if loads_by_name(symbol):
            graph.edge(node, nodes.DYNAMIC)
            for target in self._dynamic.discovered_by(symbol):
                graph.edge(node, (target, EVERY))
        targets = [*processes.started_by(program, symbol), *docstrings.read_by(program, symbol)]
        if self._django.roots:
            targets += self._django.of_code(symbol)
        for target_node in targets:
            graph.edge(node, target_node)
        looks_up = "getattr" in definition.names and definition in self._looking_up_members(path)
        if looks_up and (owner := program.owner(symbol)):
            graph.edge(node, nodes.every_member(owner))
        if definition.kind == "class":
            self._add_class_edges(graph, symbol)

    def _add_class_edges(self, graph: CallGraph, symbol: Symbol) -> None:
        node, members = node_of(symbol), nodes.every_member(symbol)
        if self.program.is_test(symbol.path) or implicit.is_open(self.program, symbol):
            graph.edge(node, members)
        for ancestor in self.program.ancestors(symbol)[0]:
            graph.edge(members, nodes.every_member(ancestor))
            methods = self._looking_up_members(ancestor.path)
            if any(each.parent == ancestor.definition.name for each in methods):
                graph.gate(node, nodes.every_member(ancestor), members)

    def _looking_up_members(self, path: str) -> list[Definition]:
        """The methods of a file that call `getattr(self, ...)` with more than a plain string."""
        if not self._lookups:
            self.program.load_texts(self.program.mentions.using("getattr"))
        if path not in self._lookups:
            uses = self.program.names(path).uses_of("getattr")
            members = dict.fromkeys(each for each, use in uses if each.parent and not use.receiver)
            lines = self.program.text(path).split("\n") if members else []
            self._lookups[path] = [
                each
                for each in members
                if _OWN_LOOKUP.search("\n".join(lines[each.line - 1 : each.end]))
            ]
        return self._lookups[path]

    def of_import(self, path: str, imported: Import, files: list[str]) -> Iterator[Node]:
        yield from super().of_import(path, imported, files)
        if not files:
            yield from self._django.of_import(path, imported)
            yield from docstrings.of_import(path, imported)
            if imported.module.startswith("multiprocessing"):
                yield nodes.FORKS
        elif not self.program.imported(path, imported).found:
            yield from ((other, "__getattr__") for other in files)

    def of_unresolved(self, symbol: Symbol, use: Use) -> Iterable[Node] | None:
        if not use.receiver:
            return None
        module = self.program.lookup(*symbol, use.receiver).module
        if module is None:
            return ()
        return [nodes.name_event(use.name), *((other, "__getattr__") for other in module.files)]

    def of_string(self, symbol: Symbol, text: str) -> Iterator[Node]:
        path = symbol.path
        files = self.files_at(path, text)
        yield from ((other, EVERY) for other in files if base_name(other) != "__init__.py")
        yield from self._dynamic.named_by(path, text)
        if self._dynamic.may_feed_loader(path):
            module = text.partition(":")[0].removesuffix(".py").rpartition(".")[2]
            yield nodes.string_event(module)
        if text.isidentifier():
            yield from map(node_of, self.program.lookup(*symbol, text).symbols)
            if self.program.looks_like_test(path):
                yield _fixture_event(text)


def _fixture_event(name: str) -> Node:
    return "", f"@{name}"
