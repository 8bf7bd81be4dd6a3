"""JavaScript's rules for test selection: set-up files, and imports that lead out of sight."""

import re
from collections.abc import Iterator

from freshgraph.languages.nodes import BLIND, EVERY, Node
from freshgraph.languages.selection_rules import SelectionRules
from freshgraph.languages.target import Symbol
from freshgraph.outline import Import, Use
from freshgraph.paths import base_name

_RUNNER_SETTINGS = re.compile(r"(?:vitest|vite|jest)\.(?:config|workspace)\.")
_SETUP = re.compile(r"""(?:setupFiles\w*|globalSetup|testEnvironment)["']?\s*:\s*(\[[^\]]*|.*)""")
_QUOTED = re.compile(r"""["']([\w<>./-]{3,200})["']""")
_ASSET = re.compile(r"\.(?:s?css|less|json|svg|png|jpe?g|txt|html|wasm)\b")


class JavaScriptSelection(SelectionRules):
    PROCESS_MODULES = r"(?:node:)?(?:child_process|worker_threads)|execa"
    DRIVER_MODULES = r"selenium|playwright|@playwright/test|cypress|puppeteer"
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

    def is_mock(self, path: str) -> bool:
        return "__mocks__/" in path

    def runs_on_import(self, symbol: Symbol) -> bool:
        return bool(symbol.definition.decorators)

    def uses_and_strings(self, symbol: Symbol) -> tuple[list[Use], list[str]]:
        # A runner's settings also name the files that it leaves out. `harness` reads the others.
        if _RUNNER_SETTINGS.match(base_name(symbol.path)):
            return symbol.definition.uses, []
        return super().uses_and_strings(symbol)

    def of_import(self, path: str, imported: Import, files: list[str]) -> Iterator[Node]:
        yield from super().of_import(path, imported, files)
        if files and files[0].endswith((".mdx", ".marko")):  # they hold code that no reader sees
            yield BLIND
        if files or imported.type_only or _ASSET.search(imported.module):
            return
        if self.program.imported(path, imported).kind == "unknown":
            yield BLIND
