"""JavaScript's rules for test selection: set-up files, and imports that lead out of sight."""

import json
import re
from collections.abc import Iterator
from functools import cached_property

from freshgraph.languages.javascript.computed_imports import computed_imports, computed_members
from freshgraph.languages.javascript.jsx_runtimes import JsxRuntimes
from freshgraph.languages.javascript.specifiers import loose_json
from freshgraph.languages.manifests import drop, table
from freshgraph.languages.nodes import EVERY, CallGraph, Node, blind, node_of
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.languages.target import Reference, Symbol
from freshgraph.outline import MODULE, Import, Use
from freshgraph.paths import base_name, folder_of, stem_of
from freshgraph.text import word_set

_RUNNER_SETTINGS = re.compile(r"(?:vitest|vite|jest)\.(?:config|workspace)\.")
_SETUP = re.compile(
    r"""(?:setupFiles\w*|globalSetup|testEnvironment|moduleNameMapper)["']?\s*:"""
    r"\s*(\[[^\]]*|\{[^}]*|.*)"
)
_MOCKING = frozenset(("doMock", "importMock", "mock", "requireMock", "unstable_mockModule"))
_QUOTED = re.compile(r"""["']([\w<>./-]{3,200})["']""")
_NOT_FOR_TESTS = word_set("""
    author bugs commitlint contributors dependencies description devDependencies eslintConfig
    funding homepage keywords license lint-staged maintainers optionalDependencies peerDependencies
    prettier private publishConfig release repository simple-git-hooks stylelint version
""")
_UPKEEP_SCRIPT = re.compile(r"bench|clean|docs|fmt|format|lint|prettier|publish|release|version")
_ASSET = re.compile(r"\.(?:s?css|less|json|svg|png|jpe?g|txt|html|wasm)\b")


class JavaScriptSelection(SelectionRules):
    TEST_TOOLS = (
        r"(?:.*-)?jest(?:-.*)?|@(?:babel|jest|swc|vitest)/.*|happy-dom|jsdom|mocha|ts-node|tsx"
        r"|typescript|vite|vitest"
    )
    OTHER_TOOLS = (
        r"@(?:biomejs|changesets|commitlint|types)/.*|.*(?:eslint|prettier|stylelint).*|husky|knip"
        r"|lefthook|lint-staged|oxlint|semantic-release|typedoc.*"
    )
    LOADS_PACKAGES_BY_NAME = True
    LISTING = word_set("""
        fastGlob fg glob globSync globby globbySync opendir opendirSync readdir readdirSync
    """)
    OWN_PLACE_WORDS = word_set("__dirname __filename dirname url")
    ENVIRONMENT_LOADERS = word_set("dotenv vite")
    PROCESS_MODULES = r"(?:node:)?(?:child_process|worker_threads)|execa"
    BROWSER_MODULES = r"selenium|playwright|@playwright/test|cypress|puppeteer|webdriverio|@wdio"
    MODULES_ARE_VALUES = True

    def harness(self, folder: str) -> Iterator[Node]:
        for path in self.program.folders[folder]:
            name = base_name(path)
            is_settings = _RUNNER_SETTINGS.match(name)
            is_loaded = is_settings or name.startswith("setupTests.")
            if is_loaded and self.program.language(path).is_code:
                yield path, EVERY
            if is_settings or name == "package.json":
                for text in _QUOTED.findall(" ".join(_SETUP.findall(self.program.text(path)))):
                    files = self.files_at(path, text.replace("<rootDir>", ""))
                    yield from ((other, EVERY) for other in files)

    def test_settings(self, name: str, text: str) -> object:
        if not name.endswith(".json"):
            return text
        try:
            document = loose_json(text)
        except ValueError:
            return text
        if name == "package.json":
            drop(document, _NOT_FOR_TESTS)
            upkeep = filter(_UPKEEP_SCRIPT.search, list(table(document, "scripts")))
            drop(document, upkeep, "scripts")
        return json.dumps(document)  # the order of `exports` matters

    def is_mock(self, path: str) -> bool:
        return "__mocks__/" in path

    def runs_on_import(self, symbol: Symbol) -> bool:
        return bool(symbol.definition.decorators)

    def uses_and_strings(self, symbol: Symbol) -> tuple[list[Use], list[str]]:
        # A runner's settings also name the files that it leaves out. `harness` reads the others.
        if _RUNNER_SETTINGS.match(base_name(symbol.path)):
            return symbol.definition.uses, []
        return super().uses_and_strings(symbol)

    def loaded_with(self, path: str) -> Iterator[Node]:
        yield from self._jsx.of(path)
        if self._mocks and self._mocks_everything:
            yield from self._mocks_of(path)

    def loaders_of(self, path: str) -> Iterator[Symbol]:
        for other in self.program.mentioning(["import"], path):
            for definition in self.program.outline(other).code():
                symbol = Symbol(other, definition)
                if definition.has("loader") and any(
                    path in (files or ()) for _, files in computed_imports(self.program, symbol)
                ):
                    yield symbol

    def computed_uses(self, symbol: Symbol) -> Iterator[Reference]:
        if symbol.definition.name != MODULE:
            yield from computed_members(self.program, symbol)
            return
        for loader in self.loaders_of(symbol.path):
            for line, files in computed_imports(self.program, loader):
                if symbol.path in (files or ()):
                    yield Reference(loader, symbol, line, "imports", "guess")

    def add_edges(self, graph: CallGraph, symbol: Symbol) -> None:
        node, definition = node_of(symbol), symbol.definition
        if definition.has("loader"):
            for line, files in computed_imports(self.program, symbol):
                if files is None:
                    graph.edge(node, blind(symbol.path, line, "it imports a computed name"))
                for other in files or ():
                    graph.edge(node, (other, EVERY))
        if self._mocks and _MOCKING.intersection(definition.attributes):
            for text in definition.strings:
                for mock in self._mocks_of(text):
                    graph.edge(node, mock)

    def of_import(self, path: str, imported: Import, files: list[str]) -> Iterator[Node]:
        yield from super().of_import(path, imported, files)
        if files and files[0].endswith((".mdx", ".marko")):
            yield blind(path, imported.line, f"the code in `{imported.module}` is not read")
        if not files:  # Jest puts in the mock of an outside package unasked
            yield from self._mocks_of(imported.module.removeprefix("node:"))
        if files or imported.type_only or _ASSET.search(imported.module):
            return
        if self.program.imported(path, imported).kind == "unknown":
            yield blind(path, imported.line, f"`{imported.module}` cannot be found")

    def _mocks_of(self, module: str) -> list[Node]:
        """The manual mocks that are named like a module."""
        name = stem_of(module)
        return self._mocks.get(base_name(folder_of(module)) if name == "index" else name, [])

    @cached_property
    def _jsx(self) -> JsxRuntimes:
        return JsxRuntimes(self.program)

    @cached_property
    def _mocks(self) -> dict[str, list[Node]]:
        mocks: dict[str, list[Node]] = {}
        for path in filter(self.is_mock, self.program.files):
            name = self.program.language(path).module_name(path.replace("__mocks__/", ""))
            mocks.setdefault(name, []).append((path, EVERY))
        return mocks

    @cached_property
    def _mocks_everything(self) -> bool:
        names = ((path, base_name(path)) for path in self.program.files)
        paths = [p for p, name in names if name == "package.json" or _RUNNER_SETTINGS.match(name)]
        is_asked = self.program.mentions.using("enableAutomock")
        return bool(is_asked) or any("automock" in text for text in self.program.texts(paths))
